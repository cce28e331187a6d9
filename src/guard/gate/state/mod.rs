//! A run's record, and where it is kept: in memory, in saved text, or in a session file.

mod record;
mod session;
mod words;

use std::fs::File;
use std::path::Path;
use std::{io, process};

use serde::{Deserialize, Serialize};

pub(super) use self::record::{Fact, Record, voucher};
use self::session::{Entry, Header, Session, append};
use crate::Visible;
use crate::guard::unique_id::unique_id;
use crate::transcript::own_words::{WITHHELD_FOR_AUDIT, WITHHELD_FOR_SESSION};

const FORMAT_VERSION: u32 = 1;

/// A run's state or its audit log cannot be read or written, or an answer does not fit the run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The text is not what [`Run::save`](super::Run::save) gives.
    #[error("not a saved run: {}", Visible(.0))]
    Saved(String),
    /// The session file cannot be used. Holds its path and the cause.
    #[error("cannot use the session file {}", Visible(.0))]
    Session(String),
    /// The audit log cannot be written.
    #[error("cannot write the audit log: {}", Visible(.0))]
    Audit(String),
    /// The question was asked in another run.
    #[error("the question belongs to another run")]
    ForeignQuestion,
    /// The question has been refused, or its yes has been used.
    #[error("the question has already been answered; make the call again for a new one")]
    ClosedQuestion,
}

impl RunError {
    /// What stands in place of content that could not be recorded.
    pub(crate) fn for_the_model(&self) -> &'static str {
        match self {
            Self::Audit(_) => WITHHELD_FOR_AUDIT,
            _ => WITHHELD_FOR_SESSION,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    #[serde(flatten)]
    header: Header,
    facts: Vec<Fact>,
}

#[derive(Debug)]
pub(super) struct State {
    id: String,
    record: Record,
    session: Option<Session>,
    /// This process has read untrusted content, whatever the file says now.
    is_tainted: bool,
    /// The file has yet to be told so.
    owes_taint: bool,
    /// The file could not be read to its end, and the rest could say anything.
    is_in_doubt: bool,
    /// Where the yeses in memory were given. A forked child must not use them too.
    process: u32,
}

fn check_version(version: u32) -> Result<(), String> {
    match version {
        FORMAT_VERSION => Ok(()),
        _ => Err(format!("it has format version {version}, and this release reads {FORMAT_VERSION}")),
    }
}

impl State {
    pub fn new() -> Self {
        Self::with_id(unique_id())
    }

    fn with_id(id: String) -> Self {
        let (record, process) = (Record::default(), process::id());
        Self { id, record, session: None, is_tainted: false, owes_taint: false, is_in_doubt: false, process }
    }

    pub fn in_session(path: &Path) -> Result<Self, RunError> {
        let mut state = Self { session: Some(Session::new(path)), ..Self::with_id(String::new()) };
        state.sync().map(|()| state)
    }

    pub fn resume(saved: &str) -> Result<Self, RunError> {
        let json = saved.trim_start_matches('\u{FEFF}');
        let unreadable = |error: serde_json::Error| RunError::Saved(error.to_string());
        check_version(serde_json::from_str::<Header>(json).map_err(unreadable)?.version)
            .map_err(RunError::Saved)?;
        let saved: Saved = serde_json::from_str(json).map_err(unreadable)?;
        let mut state = Self::with_id(saved.header.id);
        saved.facts.into_iter().for_each(|fact| state.record.learn(fact));
        Ok(state)
    }

    pub fn save(&self) -> String {
        let mut facts = self.record.facts();
        if self.has_read_untrusted() && !self.record.has_read_untrusted {
            facts.push(Fact::ReadUntrusted);
        }
        let header = Header { version: FORMAT_VERSION, id: self.id.clone() };
        serde_json::to_string(&Saved { header, facts }).unwrap_or_default()
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn has_read_untrusted(&self) -> bool {
        self.record.has_read_untrusted || self.is_tainted || self.is_in_doubt
    }

    /// Tells the session file that untrusted content was read, if an earlier attempt has failed.
    #[cfg(feature = "mcp")]
    pub fn pay_debt(&mut self) -> Result<(), RunError> {
        if self.owes_taint { self.sync() } else { Ok(()) }
    }

    /// Catches up with the session file.
    pub fn sync(&mut self) -> Result<(), RunError> {
        self.add([])
    }

    pub fn add(&mut self, facts: impl IntoIterator<Item = Fact>) -> Result<(), RunError> {
        let Some(mut session) = self.session.take() else {
            facts.into_iter().for_each(|fact| self.record.learn(fact));
            return Ok(());
        };
        let mut facts =
            Vec::from_iter(self.owes_taint.then_some(Fact::ReadUntrusted).into_iter().chain(facts));
        self.owes_taint = facts.iter().any(|fact| matches!(fact, Fact::ReadUntrusted));
        self.is_tainted |= self.owes_taint;
        let exchanged = session.open().and_then(|file| {
            self.catch_up(&mut session, &file)?;
            if self.id.is_empty() {
                append(&file, &[Header { version: FORMAT_VERSION, id: unique_id() }])?;
                self.catch_up(&mut session, &file)?;
            }
            facts = facts.drain(..).filter_map(|fact| self.record.unless_known(fact)).collect();
            if !facts.is_empty() {
                append(&file, &facts)?;
                // To lose any other fact with the power only makes the run stricter.
                if facts.iter().any(|fact| matches!(fact, Fact::ReadUntrusted | Fact::Closed { .. })) {
                    file.sync_data()?;
                }
                self.catch_up(&mut session, &file)?;
            }
            Ok(())
        });
        self.owes_taint &= exchanged.is_err();
        self.is_in_doubt |= exchanged.is_err();
        let result =
            exchanged.map_err(|error| RunError::Session(format!("{}: {error}", session.path().display())));
        self.session = Some(session);
        result
    }

    fn catch_up(&mut self, session: &mut Session, file: &File) -> io::Result<()> {
        let entries = session.read(file)?;
        self.is_in_doubt = false;
        for entry in entries {
            match entry {
                Entry::Replaced => {
                    self.is_tainted |= self.record.has_read_untrusted;
                    (self.id, self.record) = Default::default();
                }
                Entry::Header(header) => {
                    if let Err(message) = check_version(header.version) {
                        // It must fail again, and so be read again.
                        *session = Session::new(session.path());
                        return Err(io::Error::other(message));
                    }
                    if self.id.is_empty() {
                        self.id = header.id;
                    }
                }
                Entry::Fact(fact) => self.record.learn(fact),
                // Take it for the strictest that it could have said.
                Entry::Torn => {
                    self.record.learn(Fact::ReadUntrusted);
                    self.record.forget_approvals();
                }
                Entry::Unfinished => self.is_in_doubt = true,
            }
        }
        Ok(())
    }

    /// Drops the yeses that a fork has copied. Those in a session file are shared, not copied.
    pub fn own_approvals(&mut self) {
        if self.session.is_none() && self.process != process::id() {
            self.process = process::id();
            self.record.forget_approvals();
        }
    }

    /// Uses up a yes for the call with this digest, and gives its question.
    pub fn use_approval(&mut self, digest: &str) -> Result<Option<String>, RunError> {
        self.own_approvals();
        while let Some(question) = self.record.approval(digest).map(String::from) {
            let claim = unique_id();
            self.add([Fact::Closed { question: question.clone(), by: claim.clone() }])?;
            if self.record.was_used_by(&question, &claim) {
                return Ok(Some(question));
            }
        }
        Ok(None)
    }
}
