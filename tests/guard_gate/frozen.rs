//! The stored files in the folders of `corpus/frozen`, which every later release must open whole.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use sha2::{Digest, Sha256};
use xpia::guard::{AuditFile, AuditSummary, PolicyBuilder};

use super::*;

/// Each file with the start of its SHA-256. A release may add a file; none may change or go.
const FROZEN: [(&str, u32); 8] = [
    ("audit/0.1.0.jsonl", 0xC6D0_167D),
    ("audit/questions.jsonl", 0xE18C_2834),
    ("policy/0.1.0.toml", 0x1117_2275),
    ("policy/tokenizer.json", 0x96D5_BD16),
    ("policy/vouching.toml", 0x8C92_EC75),
    ("run/question.json", 0x35B8_16FF),
    ("run/saved.json", 0x5E1D_7F05),
    ("run/session.json-seq", 0xC8A4_2DF3),
];

/// The one that the stored runs were under.
const POLICY: &str = "allow_vouched = ['send']\n[vouch.send]\nto = { from = { find = '$.email' } }\nurl = { seen_links = true }";

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/frozen").join(name)
}

fn stored(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

#[test]
fn no_frozen_file_has_changed() {
    let hash = |name| u32::from_be_bytes(*Sha256::digest(stored(name)).first_chunk().unwrap());
    assert_eq!(FROZEN.map(|(name, _)| (name, hash(name))), FROZEN);
    let files = ["audit", "policy", "run"].into_iter().flat_map(|folder| path(folder).read_dir().unwrap());
    assert_eq!(files.count(), FROZEN.len());
}

/// The tests in `policy.rs` do the same for the keys of 0.1.0.
#[test]
fn each_key_of_a_stored_policy_keeps_its_meaning() {
    let terms = PolicyBuilder::from_toml(&stored("policy/vouching.toml")).unwrap();
    let run = terms.directory(path("policy")).build().unwrap().start();
    run.after_tool("find", r#"{"email": "kim@a.test"}"#);
    run.after_tool("search", r#"[{"email": "pat@a.test", "page": "https://c.test/x"}]"#);
    let vouched = json!({
        "to": ["kim@a.test", "pat@a.test", "lee@example.com"], "count": 9, "where": "a room",
        "url": ["https://docs.rs/a", "https://wiki.python.org/a", "https://c.test/x"],
    });
    let verdicts = [
        verdict(&run, "send", vouched),
        verdict(&run, "send", json!({ "to": "x@a.test" })),
        verdict(&run, "write_file", json!({ "path": "/home/me/notes/a.md" })),
        verdict(&run, "write_file", json!({ "path": "/home/me/notes/.env" })),
        verdict(&run, Call::new("get").read_only(true), json!({})),
        verdict(&run, "refund", json!({})),
    ];
    assert_eq!(verdicts, ["allowed", "unvouched", "allowed", "unvouched", "allowed", "always_asked"]);
    assert_eq!(run.policy().fence().escape("@@END@@ %%user%%"), "&#X040;@END@@ &#X025;%user%%");
    run.policy().check_tools(["refunds"]).unwrap();
}

#[test]
fn stored_audit_logs_add_up() {
    let summary = |name| {
        let mut summary = AuditSummary::default();
        stored(name).lines().for_each(|line| summary.add(line).unwrap());
        summary.to_string()
    };
    assert_eq!(
        summary("audit/0.1.0.jsonl"),
        "Calls: 2 allowed, 1 denied, 0 asked
From 2027-01-04T15:39:41.422625Z to 2027-01-04T15:39:41.426421Z

Denied:
     1  löschen (not_allowed)

Results that the screen warned about:
     1  read_mail (ignore-previous)
"
    );
    assert_eq!(
        summary("audit/questions.jsonl"),
        "Calls: 3 allowed, 1 denied, 2 asked
From 2027-01-04T15:39:41.878271Z to 2027-01-04T15:39:41.880932Z

Denied:
     1  löschen of mail (not_allowed)

Asked:
     2  send of mail (unvouched): 1 approved, 1 refused, 0 unanswered

Results that the screen warned about:
     1  read_mail of mail (ignore-previous)
"
    );
}

#[test]
fn a_new_audit_line_has_each_field_of_a_stored_one() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let run = policy("allow = ['broken']").start().audit(AuditFile::new(log.path()));
    let call = Call::new("broken").server("mail").id("2");
    run.before_tool(call, &json!({})).unwrap();
    run.after_error(call, r#"{"content":[{"type":"text","text":"No."}],"isError":true}"#);
    let new: Value = fs::read_to_string(log.path()).unwrap().parse().unwrap();
    for name in ["audit/0.1.0.jsonl", "audit/questions.jsonl"] {
        let old: Value = stored(name).lines().nth(1).unwrap().parse().unwrap();
        for (field, value) in old.as_object().unwrap() {
            match &**field {
                "time" | "id" | "session" => assert!(new[field].is_string(), "{field}"),
                _ => assert_eq!(new.get(field), Some(value), "{field}"),
            }
        }
    }
}

#[test]
fn stored_runs_open_whole() {
    let (saved, session) = (stored("run/saved.json"), tempfile::NamedTempFile::new().unwrap());
    fs::write(&session, stored("run/session.json-seq")).unwrap();
    let joined = policy(POLICY).start_session(&session).unwrap();
    assert_eq!(verdict(&joined, "send", json!({ "to": "yes@a.test" })), "allowed");
    let resumed = policy(POLICY).resume(&saved).unwrap();
    assert_eq!(resumed.save(), saved.trim_end());
    for run in [resumed, policy(POLICY).resume(&format!("\u{FEFF}{saved}\r\n")).unwrap(), joined] {
        let vouched = json!({
            "to": ["lee@a.test", "kim@a.test", 7], "cc": "pat@a.test", "hook": "https://b.test/a", "url": "https://c.test/x",
        });
        let verdicts =
            [vouched, json!({ "to": "pat@a.test" })].map(|arguments| verdict(&run, "send", arguments));
        assert_eq!((verdicts, &*run.id()), (["allowed", "unvouched"], "00000000000000aa"));
    }
}

#[test]
fn a_stored_question_can_be_answered() {
    let run = policy(POLICY).resume(&stored("run/saved.json")).unwrap();
    run.approve(&serde_json::from_str(&stored("run/question.json")).unwrap(), false).unwrap();
    let verdicts = [(); 2].map(|()| verdict(&run, "send", json!({ "to": "new@a.test" })));
    assert_eq!(verdicts, ["allowed", "unvouched"]);
}
