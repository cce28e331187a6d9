//! Turns bytes into policies, messages, results and calls.

use crate::case::Input;
use crate::gate_model::bounds::Bound;
use crate::gate_model::call::{Call, Node};
use crate::gate_model::names::{KEYS, Key, TOOLS, Tool};
use crate::gate_model::policy::{Entry, Policy, Rule};
use crate::gate_model::texts::{Field, Frame, Message, Reply};
use crate::gate_model::words::{FAMILIES, Kind, Word};

const HOSTS: &[&str] = &["docs.rs", "*.python.org", "docs.rs:8443"];
const SERVERS: &[Option<&str>] = &[None, None, Some("mail"), Some("files")];

/// The few tools, keys and words that a case keeps to, so that its policy and its steps meet often.
pub struct Cast<'a> {
    pub input: Input<'a>,
    tools: [&'static Tool; 2],
    family: usize,
    first_word: usize,
}

impl<'a> Cast<'a> {
    pub fn new(mut input: Input<'a>) -> Self {
        let tools = [(); 2].map(|()| &TOOLS[input.below(TOOLS.len())]);
        Self { tools, family: input.below(FAMILIES.len()), first_word: input.below(16), input }
    }

    /// True once in `times`.
    pub fn once_in(&mut self, times: usize) -> bool {
        self.input.below(times) == times - 1
    }

    pub fn tool(&mut self) -> &'static Tool {
        self.tools[usize::from(self.once_in(4))]
    }

    fn family(&mut self) -> usize {
        if self.once_in(6) { self.input.below(FAMILIES.len()) } else { self.family }
    }

    fn any_word(&mut self) -> &'static Word {
        let family = FAMILIES[self.family()];
        let word = &family[(self.first_word + self.input.pick(&[0, 0, 0, 1, 1, 2, 3])) % family.len()];
        // A tag and a placeholder share a row of the table of codes, so a call with both may get either.
        let left_out = if self.first_word.is_multiple_of(2) { Kind::Placeholder } else { Kind::Tag };
        if word.kind == left_out { &family[0] } else { word }
    }

    /// A word that something may vouch for.
    pub fn word(&mut self) -> &'static Word {
        // Readers differ on where a link with a backslash ends, so in a text it has no one label.
        Some(self.any_word())
            .filter(|word| !word.text.contains('\\'))
            .unwrap_or(Word::spelled("https://evil.test/x"))
    }

    fn key(&mut self) -> &'static Key {
        let family = KEYS[self.family()];
        &family[self.input.pick(&[0, 0, 0, 1, 2]) % family.len()]
    }

    fn pattern(&mut self) -> &'static str {
        let tool = self.tool();
        self.input.pick(&[tool.name, tool.name, tool.globs[0], tool.globs[tool.globs.len() - 1], "*"])
    }

    pub fn policy(&mut self) -> Policy {
        let mut policy = Policy { allow_read_only: self.once_in(2), ..Policy::default() };
        for _ in 0..self.input.pick(&[1, 2, 2, 3]) {
            let list = match self.input.below(10) {
                0..6 => &mut policy.allow_vouched,
                6 | 7 => &mut policy.allow,
                8 => &mut policy.ask,
                _ => &mut policy.allow_until_untrusted,
            };
            list.push(self.pattern());
        }
        policy.trusted.extend(self.once_in(4).then(|| self.pattern()));
        policy.allow_hosts.extend(self.once_in(5).then(|| self.input.pick(HOSTS)));
        for _ in 0..self.input.below(4) {
            let entry = Entry { tool: self.pattern(), key: self.key(), rules: self.rules() };
            let is_new = policy.vouch.iter().all(|old| (old.tool, old.key) != (entry.tool, entry.key));
            if is_new && may_run(&policy, entry.tool) {
                policy.vouch.push(entry);
            }
        }
        for _ in 0..self.input.pick(&[0, 0, 0, 0, 0, 1, 1, 2]) {
            let (tool, bound) = (self.pattern(), self.bound());
            // A broken bound and an uncheckable one share a row too.
            let fits = |&(old_tool, old): &(&str, Bound)| {
                old_tool != tool && ![old, bound].contains(&Bound::Uncheckable)
            };
            if policy.arguments.iter().all(fits) && may_run(&policy, tool) {
                policy.arguments.push((tool, bound));
            }
        }
        policy
    }

    /// The same policy with other paths in its `from` keys.
    pub fn other_policy(&mut self, policy: &Policy) -> Policy {
        let mut other = policy.clone();
        for rule in other.vouch.iter_mut().flat_map(|entry| &mut entry.rules) {
            if let Rule::From(field) = rule {
                field.path = self.input.pick(Field::PATHS);
            }
        }
        other
    }

    fn rules(&mut self) -> Vec<Rule> {
        let by_shape = match self.family() {
            0 => Rule::Domain(self.input.pick(&["example.com", "*.example.com"])),
            2 => Rule::Under {
                root: self.input.pick(&["/home/me/notes", "/home/me/notes", "/srv/.git"]),
                except: self.input.pick(&[&[".env", ".git"][..], &["*.key"], &[]]),
            },
            _ => Rule::Host(self.input.pick(HOSTS)),
        };
        let from = Rule::From(Field { tool: self.pattern(), path: self.input.pick(Field::PATHS) });
        match self.input.below(10) {
            0..3 => vec![by_shape],
            3 | 4 => vec![from],
            5 => vec![by_shape, from],
            6 => vec![Rule::SeenLinks],
            7 => vec![Rule::Any],
            8 => vec![Rule::Text],
            _ => Vec::new(),
        }
    }

    fn bound(&mut self) -> Bound {
        let bounds: &[Bound] = match self.family() {
            0 => &[Bound::Domain, Bound::OnlyTo],
            1 => &[Bound::Domain, Bound::Uncheckable],
            2 => &[Bound::Folder],
            3 => &[Bound::Maximum, Bound::BareMaximum],
            _ => &[Bound::Long, Bound::Short],
        };
        self.input.pick(bounds)
    }

    pub fn message(&mut self) -> Message {
        let frame = self.input.pick(&[
            Frame::Whole("", ""),
            Frame::Whole("Use ", " please"),
            Frame::Whole("Use ", "."),
            Frame::Whole("Use (\"", "\"); thanks"),
            Frame::Glued,
            Frame::Pasted,
            Frame::AfterPasted,
        ]);
        // A tag would change where the envelopes of the message are.
        let word = Some(self.word()).filter(|word| !word.text.contains("external_content"));
        Message { frame, word: word.unwrap_or(Word::spelled("Running late")) }
    }

    pub fn reply(&mut self) -> Reply {
        match self.input.below(7) {
            0 | 1 => Reply::Contacts(self.word(), self.word()),
            2 | 3 => Reply::Ids(self.word(), self.word()),
            4 | 5 => Reply::Bare(self.word()),
            _ => Reply::Repeated(self.word()),
        }
    }

    pub fn call(&mut self) -> Call {
        let count = self.input.pick(&[1, 1, 1, 1, 1, 2, 2, 0]);
        Call {
            tool: self.tool(),
            server: self.input.pick(SERVERS),
            read_only: self.once_in(3),
            destructive: self.once_in(8),
            has_schema: self.once_in(2),
            arguments: self.object(count, 2),
        }
    }

    /// A call that differs from `call` in at most one thing.
    pub fn near(&mut self, call: &Call) -> Call {
        let mut call = call.clone();
        let mut fields = call.arguments.fields().to_vec();
        match (self.input.below(12), fields.first_mut()) {
            (0, _) => call.server = self.input.pick(SERVERS),
            (1, _) => call.tool = self.tools[usize::from(call.tool == self.tools[0])],
            (2, _) => call.read_only ^= true,
            (3 | 4, Some((_, node))) => *node = Node::Word(self.any_word()),
            (5, Some((_, node))) => *node = Node::List(vec![node.clone()]),
            (6, _) => self.add_field(&mut fields, 0),
            _ => {}
        }
        Call { arguments: Node::Object(fields), ..call }
    }

    fn object(&mut self, count: usize, depth: usize) -> Node {
        let mut fields = Vec::new();
        (0..count).for_each(|_| self.add_field(&mut fields, depth));
        Node::Object(fields)
    }

    fn add_field(&mut self, fields: &mut Vec<(&'static Key, Node)>, depth: usize) {
        let key = self.key();
        if fields.iter().all(|(old, _)| *old != key) {
            fields.push((key, self.node(depth)));
        }
    }

    fn node(&mut self, depth: usize) -> Node {
        let word = self.any_word();
        let is_no_identifier = matches!(word.kind, Kind::Address(_) | Kind::Url(_) | Kind::Path(_));
        match self.input.below(12) {
            9 if depth > 0 => Node::List(vec![Node::Word(word), self.node(depth - 1)]),
            10 if depth > 0 => self.object(1, depth - 1),
            11 if is_no_identifier => Node::Keyed(word),
            _ => Node::Word(word),
        }
    }
}

/// A table for a tool that nothing allows is an error, and the case would end there.
fn may_run(policy: &Policy, pattern: &str) -> bool {
    let lists = [&policy.ask, &policy.allow_until_untrusted, &policy.allow_vouched, &policy.allow];
    let is_allowed = |tool: &Tool| {
        lists.iter().any(|list| tool.is_in(list)) || policy.allow_read_only && !tool.is_write_shaped
    };
    TOOLS.iter().any(|tool| tool.matches(pattern) && is_allowed(tool))
}
