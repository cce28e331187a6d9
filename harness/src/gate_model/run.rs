//! What a run knows, and the verdict on a call.

use super::bounds::Bound;
use super::call::{Call, Leaf};
use super::names::Tool;
use super::policy::{Policy, Rule, Way};
use super::roles::{self, Role};
use super::texts::{Field, Message, Reply};
use super::words::{Kind, Word};

/// What becomes of a call, with the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict<'a> {
    /// It runs.
    Allow,
    /// It needs a person.
    Ask(&'a str),
    /// Nobody can allow it.
    Deny(&'a str),
}

/// A run. Processes that share a session file have one between them.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// Its policy.
    pub policy: Policy,
    /// Whether it has read untrusted content.
    pub has_read_untrusted: bool,
    said: Vec<&'static Word>,
    vouched: Vec<&'static Word>,
    selected: Vec<(Field, &'static Word)>,
    seen: Vec<&'static Word>,
    /// Destinations, each with the number of the question that showed it.
    remembered: Vec<(usize, Leaf)>,
    /// Each call that was asked about. Its place is the question's number.
    questions: Vec<Call>,
    /// The questions with an unused yes, oldest first.
    yeses: Vec<usize>,
    settled: Vec<usize>,
}

impl Run {
    /// A run that has read nothing.
    pub fn start(policy: Policy) -> Self {
        Self { policy, ..Self::default() }
    }

    /// The user says something.
    pub fn user_said(&mut self, message: &Message) {
        self.has_read_untrusted |= message.is_untrusted();
        self.said.extend(message.words());
    }

    /// The application vouches.
    pub fn vouch(&mut self, word: &'static Word) {
        // It gives a string, and no JSON number counts as "20.0".
        self.vouched.extend(Some(word).filter(|word| !word.is_long_number()));
    }

    /// A tool gives a result.
    pub fn after_tool(&mut self, tool: &Tool, reply: &Reply) {
        self.has_read_untrusted |= !tool.is_in(&self.policy.trusted);
        self.seen.extend(reply.urls());
        for rule in self.policy.rules() {
            if let Rule::From(field) = rule {
                self.selected.extend(field.select(tool, reply).into_iter().map(|word| (field, word)));
            }
        }
    }

    /// A tool fails.
    pub fn after_error(&mut self, tool: &Tool) {
        self.has_read_untrusted |= !tool.is_in(&self.policy.trusted);
    }

    /// Other content reaches the model, wrapped or not.
    pub fn read(&mut self, text: Option<&Reply>) {
        self.seen.extend(text.into_iter().flat_map(Reply::urls));
        self.has_read_untrusted = true;
    }

    /// It is saved, and resumed under a policy.
    pub fn resume(&mut self, policy: Policy) {
        self.policy = policy;
        self.yeses.clear();
    }

    /// A person says yes. False if the question can no longer be answered.
    pub fn approve(&mut self, question: usize, remember: bool) -> bool {
        if self.settled.contains(&question) {
            return false;
        }
        if !self.yeses.contains(&question) {
            self.yeses.push(question);
        }
        if remember {
            let call = &self.questions[question];
            let way = self.policy.way(call).expect("a tool that was asked about");
            let destinations = self.leaves(way, call, Role::Destination);
            self.remembered.extend(destinations.into_iter().map(|leaf| (question, leaf)));
        }
        true
    }

    /// Whether another question about the same call has an unused yes.
    pub fn has_rival(&self, question: usize) -> bool {
        self.yeses
            .iter()
            .any(|&yes| yes != question && self.questions[yes].is_same(&self.questions[question]))
    }

    /// Whether a text of the call has a bare link whose `https://` form vouches as an exact value.
    pub fn hangs_on_a_scheme(&self, call: &Call) -> bool {
        let Ok(way) = self.policy.way(call) else { return false };
        let seen = self.seen.iter().filter(|_| self.policy.rules().contains(&Rule::SeenLinks));
        let exact =
            Vec::from_iter(seen.chain(&self.vouched).chain(self.selected.iter().map(|(_, word)| word)));
        let texts = self.leaves(way, call, Role::Text);
        let mut bare = texts.iter().flat_map(|text| text.word.links()).filter(|link| link.as_link() != *link);
        bare.any(|link| exact.contains(&&link.as_link()))
    }

    /// A person says no. False as for [`approve`](Self::approve).
    pub fn refuse(&mut self, question: usize) -> bool {
        let was_open = !self.settled.contains(&question);
        self.settle(question);
        was_open
    }

    fn settle(&mut self, question: usize) {
        self.yeses.retain(|&yes| yes != question);
        self.settled.push(question);
    }

    /// The model calls a tool.
    pub fn before_tool(&mut self, call: &Call) -> Verdict<'static> {
        let doubt = match self.admit(call) {
            Ok(way) => self.doubt(way, call),
            Err(code) => return Verdict::Deny(code),
        };
        if let Some(&yes) = self.yeses.iter().find(|&&yes| self.questions[yes].is_same(call)) {
            self.settle(yes);
            return Verdict::Allow;
        }
        let Some(code) = doubt else { return Verdict::Allow };
        self.questions.push(call.clone());
        Verdict::Ask(code)
    }

    /// The denials, which no yes overrides.
    fn admit(&self, call: &Call) -> Result<Way, &'static str> {
        let way = self.policy.way(call)?;
        let holds = |kind| call.arguments.leaves().iter().any(|leaf| leaf.word.kind == kind);
        let bounds = self.policy.arguments.iter().filter(|(tool, _)| call.tool.matches(tool));
        let bounds = Vec::from_iter(bounds.map(|&(_, bound)| bound));
        if holds(Kind::Tag) {
            Err("envelope_in_arguments")
        } else if holds(Kind::Placeholder) {
            Err("placeholder_in_arguments")
        } else if bounds.contains(&Bound::Uncheckable) {
            Err("unchecked_bound")
        } else if !bounds
            .iter()
            .all(|bound| bound.holds(&call.arguments) && bound.holds(&call.arguments.restore()))
        {
            Err("arguments")
        } else if way == Way::UntilUntrusted && self.has_read_untrusted {
            Err("after_untrusted_content")
        } else {
            Ok(way)
        }
    }

    /// Why a call needs a person, if it does.
    fn doubt(&self, way: Way, call: &Call) -> Option<&'static str> {
        if way == Way::Asked {
            return Some("always_asked");
        }
        if !self.has_read_untrusted {
            return None;
        }
        let destinations = self.leaves(way, call, Role::Destination);
        let texts = self.leaves(way, call, Role::Text);
        let mut links = texts.iter().flat_map(|text| text.word.links());
        let destroys = call.destructive || call.tool.deletes;
        let is_the_users = |text: &Leaf| {
            let spelling = if text.word.is_literal { text.word.value } else { text.word.text };
            self.said.iter().any(|said| said.text == spelling)
        };
        if way == Way::Vouched && destroys && !self.policy.allow_vouched.contains(&call.tool.name) {
            Some("destructive")
        } else if !destinations.iter().all(|leaf| self.vouches_for_destination(call, leaf))
            || !links.all(|link| self.vouches_for_link(link))
        {
            Some("unvouched")
        } else if way == Way::Vouched && destinations.is_empty() && !texts.iter().any(is_the_users) {
            Some("nothing_vouched")
        } else {
            None
        }
    }

    fn leaves(&self, way: Way, call: &Call, role: Role) -> Vec<Leaf> {
        let leaves = call.arguments.restore().leaves().into_iter();
        leaves.filter(|leaf| roles::role(&self.policy, way, call, leaf) == role).collect()
    }

    fn vouches_for_destination(&self, call: &Call, leaf: &Leaf) -> bool {
        let rules = roles::own_rules(&self.policy, call, leaf);
        let is_remembered = self.remembered.iter().any(|(question, known)| {
            let shown = &self.questions[*question];
            let is_on_its_host = matches!(known.word.kind, Kind::Url(_)) && known.word.kind == leaf.word.kind;
            (shown.server, shown.tool, known.key()) == (call.server, call.tool, leaf.key())
                && (known.word.value == leaf.word.value || is_on_its_host)
        });
        is_remembered
            || self.user_wrote(leaf.word, !leaf.key().names_a_file())
            || self.vouches(&rules, leaf.word)
    }

    fn vouches_for_link(&self, link: &'static Word) -> bool {
        let rules = self.policy.rules();
        self.user_wrote(link, true) || [link, link.as_link()].iter().any(|link| self.vouches(&rules, link))
    }

    fn user_wrote(&self, word: &Word, is_loose: bool) -> bool {
        // A number in another spelling vouches for the JSON number, but not for a string.
        let mut said = self.said.iter().filter(|said| word.is_literal || !said.is_long_number());
        said.any(|said| said.value == word.value || is_loose && said.loose == word.loose)
    }

    /// Whether the application, `allow_hosts` or one of `rules` vouches.
    fn vouches(&self, rules: &[Rule], word: &Word) -> bool {
        let is_it = |known: &&Word| known.value == word.value;
        self.vouched.iter().any(is_it)
            || self.policy.allow_hosts.iter().any(|host| Rule::Host(host).covers(word))
            || rules.iter().any(|rule| match rule {
                Rule::From(field) => self.selected.iter().any(|(by, known)| by == field && is_it(known)),
                Rule::SeenLinks => self.seen.iter().any(is_it),
                _ => rule.covers(word),
            })
    }
}
