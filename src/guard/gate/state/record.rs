//! What a run knows. Only [`Fact`]s change it, so saving and sharing a run is writing those down.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::words::Words;

/// Its JSON is stored data: later releases must go on reading it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(in crate::guard) enum Fact {
    ReadUntrusted,
    UserSaid(String),
    Vouched {
        by: String,
        values: Vec<String>,
    },
    /// A yes to a question, for the call with this digest.
    Approved {
        question: String,
        call: String,
    },
    /// The question was refused, or its yes was used. The first to say so has used it.
    Closed {
        question: String,
        by: String,
    },
}

/// Who vouches, as [`Fact::Vouched`] names them. A field of a result has the name that its rule gives it.
pub(in crate::guard) mod voucher {
    use serde_json::json;

    pub const APPLICATION: &str = "application";
    pub const SEEN_LINKS: &str = "seen_links";

    /// A person who asked to remember the values of one argument, or the hosts of its URLs.
    pub fn person(server: Option<&str>, tool: &str, argument: &str, is_for_hosts: bool) -> String {
        json!([if is_for_hosts { "person_hosts" } else { "person" }, server, tool, argument]).to_string()
    }
}

#[derive(Debug, Default)]
pub(in crate::guard) struct Record {
    pub has_read_untrusted: bool,
    pub words: Words,
    vouched: HashMap<String, HashSet<Box<str>>>,
    /// The digest of the call that each unused yes is for, by its question.
    approved: BTreeMap<String, String>,
    /// Who used each closed question's yes, if anyone did.
    closed: HashMap<String, Option<String>>,
}

impl Record {
    pub fn learn(&mut self, fact: Fact) {
        match fact {
            Fact::ReadUntrusted => self.has_read_untrusted = true,
            Fact::UserSaid(text) => self.words.add(&text),
            Fact::Vouched { by, values } => {
                self.vouched.entry(by).or_default().extend(values.into_iter().map(Box::from))
            }
            Fact::Approved { question, call } => {
                if !self.is_closed(&question) {
                    self.approved.insert(question, call);
                }
            }
            Fact::Closed { question, by } => {
                let user = self.approved.remove(&question).map(|_| by);
                self.closed.entry(question).or_insert(user);
            }
        }
    }

    /// What is new in `fact`, so that a session file does not grow with repeats.
    pub fn unless_known(&self, fact: Fact) -> Option<Fact> {
        match fact {
            Fact::ReadUntrusted if self.has_read_untrusted => None,
            Fact::UserSaid(text) if self.words.has_message(&text) => None,
            Fact::Closed { question, .. } if self.is_closed(&question) => None,
            Fact::Vouched { by, mut values } => {
                values.retain(|value| !self.vouches(&by, value));
                values.sort_unstable();
                values.dedup();
                (!values.is_empty()).then_some(Fact::Vouched { by, values })
            }
            fact => Some(fact),
        }
    }

    /// All that the record holds but the unused yeses, which a copy could use again.
    pub fn facts(&self) -> Vec<Fact> {
        let mut facts = Vec::from_iter(self.has_read_untrusted.then_some(Fact::ReadUntrusted));
        facts.extend(self.words.messages().map(|text| Fact::UserSaid(text.into())));
        for (by, values) in BTreeMap::from_iter(&self.vouched) {
            let mut values = Vec::from_iter(values.iter().map(|value| value.to_string()));
            values.sort_unstable();
            facts.push(Fact::Vouched { by: by.clone(), values });
        }
        let closed = BTreeMap::from_iter(&self.closed).into_keys();
        facts.extend(closed.map(|question| Fact::Closed { question: question.clone(), by: String::new() }));
        facts
    }

    pub fn vouches(&self, voucher: &str, value: &str) -> bool {
        self.vouched.get(voucher).is_some_and(|values| values.contains(value))
    }

    pub fn has_values(&self) -> bool {
        !self.vouched.is_empty()
    }

    /// A question with an unused yes for the call with this digest.
    pub fn approval(&self, digest: &str) -> Option<&str> {
        self.approved.iter().find(|(_, call)| *call == digest).map(|(question, _)| &**question)
    }

    pub fn has_approvals(&self) -> bool {
        !self.approved.is_empty()
    }

    pub fn forget_approvals(&mut self) {
        self.approved.clear();
    }

    pub fn is_closed(&self, question: &str) -> bool {
        self.closed.contains_key(question)
    }

    pub fn was_used_by(&self, question: &str, claim: &str) -> bool {
        self.closed.get(question).is_some_and(|user| user.as_deref() == Some(claim))
    }
}
