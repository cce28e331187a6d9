//! Whole runs of the tool gate, against the [model](crate::gate_model).

mod cast;
mod folder;
mod typos;

use std::sync::LazyLock;
use std::{fmt, fs};

use serde_json::{Value, json};
use xpia::Provenance;
use xpia::guard::{Call, Policy, Question, Run};

use self::cast::Cast;
use self::folder::Folder;
use crate::case::{Input, padded};
use crate::gate_model::run::Verdict;
use crate::gate_model::{self as model, names};

/// Enough for a policy and about 25 steps.
const LEAST_BYTES: usize = 320;
const MOST_STEPS: usize = 64;

/// Through any run, the gate allows, asks and denies exactly as the model does, and it objects to typos.
pub fn gate(data: &[u8]) {
    let data = padded(data, LEAST_BYTES);
    let mut cast = Cast::new(Input::new(&data));
    if cast.once_in(8) {
        return typos::check(&mut cast.input);
    }
    let mut pair = Pair::start(&mut cast);
    for _ in 0..MOST_STEPS {
        if !cast.input.0.is_empty() {
            pair.step(&mut cast);
        }
    }
    pair.damage_the_file();
}

/// The library and the model, in step.
struct Pair {
    model: model::run::Run,
    /// One, or two that share the file in `folder`.
    runs: Vec<Run>,
    folder: Option<Folder>,
    /// In the order of the model's numbers.
    questions: Vec<(Question, model::call::Call)>,
    /// What has happened, for the panic.
    story: Vec<String>,
}

impl Pair {
    fn start(cast: &mut Cast) -> Self {
        let terms = cast.policy();
        let policy = open(&terms);
        let folder = cast.once_in(16).then(Folder::new);
        let runs = match &folder {
            Some(folder) => vec![join(&policy, folder), join(&policy, folder)],
            None => vec![policy.start()],
        };
        let story = vec![terms.toml(), format!("{} run(s)", runs.len())];
        Self { model: model::run::Run::start(terms), runs, folder, questions: Vec::new(), story }
    }

    fn step(&mut self, cast: &mut Cast) {
        let which = cast.input.below(self.runs.len());
        let run = &self.runs[which].clone();
        match (cast.input.below(20), self.question(cast)) {
            (0..5, _) => self.tell(cast, run),
            (5, _) => self.restart(cast, which),
            // The docs leave open which of two yeses for one call is used first.
            (6..10, Some(number)) if !self.model.has_rival(number) => self.answer(cast, run, number),
            (6..15, Some(number)) => self.call(run, cast.near(&self.questions[number].1)),
            _ => self.call(run, cast.call()),
        }
        // Asking makes a run catch up with the file, so the other is left to do that by itself.
        self.agree(
            self.runs[which].has_read_untrusted(),
            self.model.has_read_untrusted,
            "has_read_untrusted",
        );
    }

    /// Mostly the latest.
    fn question(&self, cast: &mut Cast) -> Option<usize> {
        let latest = self.questions.len().checked_sub(1)?;
        Some(latest.saturating_sub(cast.input.pick(&[0, 0, 0, 0, 1, 1, 2, 5])))
    }

    /// Something reaches the run that is no call and no answer.
    fn tell(&mut self, cast: &mut Cast, run: &Run) {
        match cast.input.below(12) {
            0..3 => {
                let message = cast.message();
                self.story.push(format!("user_said {:?}", message.text()));
                self.model.user_said(&message);
                run.user_said(&message.text()).expect("a run that can be written");
            }
            3 => {
                let word = cast.word();
                self.story.push(format!("vouch {:?}", word.text));
                self.model.vouch(word);
                run.vouch(word.text).expect("a run that can be written");
            }
            choice => {
                let (tool, reply) = (cast.tool(), cast.reply());
                let text = reply.text();
                let door = match choice {
                    4 => {
                        self.model.read(Some(&reply));
                        _ = run.read(&text, &Provenance::new("mail"));
                        "read"
                    }
                    5 => {
                        let has_text = cast.once_in(2);
                        self.model.read(has_text.then_some(&reply));
                        _ = run.observe("image", if has_text { &text } else { "" });
                        if has_text { "observe" } else { "observe without the text" }
                    }
                    6 => {
                        self.model.after_error(tool);
                        _ = run.after_error(tool.name, &text);
                        "after_error"
                    }
                    _ => {
                        self.model.after_tool(tool, &reply);
                        _ = run.after_tool(tool.name, &text);
                        "after_tool"
                    }
                };
                self.story.push(format!("{door} {} {text}", tool.name));
            }
        }
    }

    fn call(&mut self, run: &Run, call: model::call::Call) {
        static SCHEMA: LazyLock<Value> = LazyLock::new(names::schema);
        // The docs leave open whether a bare link, "judged as `https://`", is then that exact value.
        if self.model.hangs_on_a_scheme(&call) {
            return;
        }
        let mut arguments = call.arguments.json();
        let model::call::Call { tool, server, read_only, destructive, has_schema, .. } = call;
        self.story.push(format!(
            "call {} {arguments} server={server:?} read_only={read_only} destructive={destructive} schema={has_schema}",
            tool.name
        ));
        let known = Call::new(tool.name).server(server).read_only(read_only).destructive(destructive);
        let denial = run.before_tool(known.schema(has_schema.then(|| &*SCHEMA)), &arguments).err();
        let verdict = match &denial {
            None => Verdict::Allow,
            Some(denial) if denial.question().is_some() => Verdict::Ask(denial.reason.code()),
            Some(denial) => Verdict::Deny(denial.reason.code()),
        };
        let expected = self.model.before_tool(&call);
        self.agree(verdict, expected, "the verdict");
        if verdict == Verdict::Allow {
            run.restore(&mut arguments);
            self.agree(arguments, call.arguments.restore().json(), "write-back");
        }
        if let Some(question) = denial.as_ref().and_then(|denial| denial.question()) {
            self.story.push(format!("  is question {}", self.questions.len()));
            self.questions.push((question.clone(), call));
        }
    }

    fn answer(&mut self, cast: &mut Cast, run: &Run, number: usize) {
        let mut question = self.questions[number].0.clone();
        if cast.once_in(8) {
            question = serde_json::from_value(json!(question)).expect("a stored question");
        }
        let (what, got, expected) = match cast.input.below(8) {
            0..4 => ("approve", run.approve(&question, false), self.model.approve(number, false)),
            4 | 5 => ("remember", run.approve(&question, true), self.model.approve(number, true)),
            6 => ("refuse", run.refuse(&question), self.model.refuse(number)),
            _ => ("approve in another run", run.policy().start().approve(&question, true), false),
        };
        self.story.push(format!("{what} {number}"));
        self.agree(got.is_ok(), expected, "whether it can be answered");
    }

    /// A process ends, and another goes on with its run.
    fn restart(&mut self, cast: &mut Cast, which: usize) {
        let mut policy = self.runs[which].policy().clone();
        if let Some(folder) = &self.folder {
            self.story.push("join again".into());
            self.runs[which] = join(&policy, folder);
            return;
        }
        let mut terms = self.model.policy.clone();
        if cast.once_in(8) {
            terms = cast.other_policy(&terms);
            policy = open(&terms);
            self.story.push(format!("change the policy to\n{}", terms.toml()));
        }
        let saved = self.runs[which].save();
        self.story.push("save and resume".into());
        let part = String::from_utf8_lossy(&saved.as_bytes()[..cast.input.below(saved.trim_end().len())]);
        self.agree(policy.resume(&part).is_ok(), false, "whether a part can be resumed");
        self.runs[which] = policy.resume(&saved).expect("what was saved");
        self.model.resume(terms);
    }

    fn damage_the_file(&self) {
        let Some(folder) = &self.folder else { return };
        let file = fs::read(folder.file()).expect("a session file");
        fs::write(folder.file(), [b"damage\n", &file[..]].concat()).expect("a session file");
        let joined = self.runs[0].policy().start_session(folder.file());
        self.agree(joined.is_ok(), false, "whether a damaged file can be joined");
    }

    fn agree<T: PartialEq + fmt::Debug>(&self, got: T, expected: T, what: &str) {
        assert!(
            got == expected,
            "{what}: the gate has {got:?}, the model {expected:?}, after\n{}",
            self.story.join("\n")
        );
    }
}

fn open(terms: &model::policy::Policy) -> Policy {
    let toml = terms.toml();
    Policy::from_toml(&toml).unwrap_or_else(|error| panic!("{error} in\n{toml}"))
}

fn join(policy: &Policy, folder: &Folder) -> Run {
    policy.start_session(folder.file()).expect("a sound session file")
}
