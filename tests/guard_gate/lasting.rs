//! Saved runs and session files.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use xpia::guard::RunError;

use super::*;

const POLICY: &str = "allow_vouched = ['send']\n[vouch.send]\nto = { from = { find = '$.email' } }\nurl = { seen_links = true }";

fn to(address: &str) -> Value {
    json!({ "to": address })
}

fn session() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run");
    (folder, path)
}

fn join(path: &Path) -> Run {
    policy(POLICY).start_session(path).unwrap()
}

#[test]
fn a_save_holds_no_result_text_and_no_yes_and_no_part_of_it_opens() {
    let run = policy(POLICY).start();
    run.after_tool("find", r#"{"email": "kim@a.test", "note": "secret"}"#);
    let asked = question(&run, "send", to("x@evil.test"));
    run.approve(&asked, false).unwrap();
    let saved = run.save();
    assert!(!saved.contains("secret"));
    let resumed = policy(POLICY).resume(&saved).unwrap();
    assert_eq!(verdict(&resumed, "send", to("x@evil.test")), "unvouched");
    resumed.approve(&serde_json::from_str(&serde_json::to_string(&asked).unwrap()).unwrap(), false).unwrap();
    assert_eq!(verdict(&resumed, "send", to("x@evil.test")), "allowed");

    let other_rule = policy(&POLICY.replace("$.email", "$.mail")).resume(&saved).unwrap();
    assert_eq!(verdict(&other_rule, "send", to("kim@a.test")), "unvouched");
    assert!((0..saved.len()).all(|len| policy(POLICY).resume(&saved[..len]).is_err()));
    let later = policy(POLICY).resume(r#"{"xpia_run":2,"id":"a","facts":{}}"#).unwrap_err();
    assert!(later.to_string().contains("format version 2"), "{later}");
}

#[test]
fn runs_that_share_a_file_share_what_they_know_and_use_a_yes_once() {
    let (_folder, path) = session();
    let runs = std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| join(&path))).map(|run| run.join().unwrap())
    });
    assert!(runs.iter().all(|run| run.id() == runs[0].id() && !run.has_read_untrusted()));
    runs[0].after_tool("find", r#"{"email": "kim@a.test", "note": "secret"}"#);
    assert_eq!(
        [to("kim@a.test"), to("x@a.test")].map(|arguments| verdict(&runs[1], "send", arguments)),
        ["allowed", "unvouched"]
    );

    let before = fs::read_to_string(&path).unwrap();
    runs[2].after_tool("find", r#"{"email": "kim@a.test", "note": "other"}"#);
    assert!(before == fs::read_to_string(&path).unwrap() && !before.contains("secret"));

    for _ in 0..10 {
        runs[3].approve(&question(&runs[4], "send", to("x@a.test")), false).unwrap();
        let verdicts = std::thread::scope(|scope| {
            runs.each_ref()
                .map(|run| scope.spawn(|| verdict(run, "send", to("x@a.test"))))
                .map(|call| call.join().unwrap())
        });
        assert_eq!(verdicts.iter().filter(|verdict| **verdict == "allowed").count(), 1);
    }
}

#[test]
fn merging_what_is_known_does_not_grow_the_file() {
    let (_folder, path) = session();
    let run = join(&path);
    run.observe("mail", "");
    run.refuse(&question(&run, "send", to("x@a.test"))).unwrap();
    let before = fs::read(&path).unwrap();
    run.merge(&run.save()).unwrap();
    assert_eq!(fs::read(&path).unwrap(), before);
}

#[test]
fn a_writer_killed_inside_any_entry_leaves_a_strict_run_that_goes_on() {
    let (_folder, path) = session();
    join(&path).user_said("Tell lee@a.test").unwrap();
    let whole = fs::read(&path).unwrap();
    for len in (1..whole.len()).filter(|&len| whole[len - 1] != b'\n') {
        fs::write(&path, &whole[..len]).unwrap();
        let run = join(&path);
        assert_eq!(verdict(&run, "send", to("lee@a.test")), "unvouched", "{len}");
        run.vouch("kim@a.test").unwrap();
        assert_eq!(
            [to("kim@a.test"), to("lee@a.test")].map(|arguments| verdict(&join(&path), "send", arguments)),
            ["allowed", "unvouched"]
        );
    }
}

#[test]
fn a_file_that_cannot_be_read_is_an_error_and_stays_as_it_is() {
    let (folder, path) = session();
    let run = join(&path);
    let good = fs::read_to_string(&path).unwrap();
    for damaged in [
        format!("{good}\0\0"),
        format!("{good}\u{1E}\"read\"\n"),
        good.replace(":1,", ":2,"),
        POLICY.into(),
        run.save(),
    ] {
        fs::write(&path, &damaged).unwrap();
        assert!(matches!(policy(POLICY).start_session(&path), Err(RunError::Session(_))), "{damaged:?}");
        assert_eq!(verdict(&run, "send", to("x@a.test")), "session");
        let guarded = run.after_tool("read", "secret");
        assert!(guarded.fault.is_some() && !guarded.to_string().contains("secret"));
        assert_eq!(fs::read_to_string(&path).unwrap(), damaged);
    }
    fs::write(&path, &good).unwrap();
    run.sync().unwrap();
    assert!(join(&path).has_read_untrusted(), "what was read meanwhile is told once the file is back");
    assert!(policy(POLICY).start_session(folder.path()).is_err());
}

#[test]
fn deleting_the_file_ends_the_run_but_opens_no_living_process() {
    let (_folder, path) = session();
    let old = join(&path);
    old.vouch("kim@a.test").unwrap();
    old.observe("mail", "");
    fs::remove_file(&path).unwrap();
    let new = join(&path);
    assert_eq!([&new, &old].map(|run| verdict(run, "send", to("kim@a.test"))), ["allowed", "unvouched"]);
    old.observe("mail", "");
    assert!(new.has_read_untrusted());
}

#[cfg(unix)]
#[test]
fn the_file_is_private_to_its_owner() {
    use std::os::unix::fs::PermissionsExt;
    let (_folder, path) = session();
    let mode_after_joining =
        || policy(POLICY).start_session(&path).map(|_| path.metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(mode_after_joining(), Ok(0o600));
    fs::set_permissions(&path, PermissionsExt::from_mode(0o644)).unwrap();
    assert_eq!(mode_after_joining(), Ok(0o600));
    fs::set_permissions(&path, PermissionsExt::from_mode(0o666)).unwrap();
    assert!(mode_after_joining().unwrap_err().to_string().contains("other users"));
}

#[test]
fn merging_keeps_what_either_branch_knew() {
    let (left, right) = (policy(POLICY).start(), policy(POLICY).start());
    left.user_said("Tell lee@a.test").unwrap();
    right.after_tool("find", r#"{"email": "kim@a.test"}"#);
    left.merge(&right.save()).unwrap();
    let verdicts =
        ["lee@a.test", "kim@a.test", "x@a.test"].map(|address| verdict(&left, "send", to(address)));
    assert_eq!(verdicts[..2], ["allowed"; 2]);
    assert_ne!(verdicts[2], "allowed");
    assert!(left.merge("{}").is_err());
}

#[test]
fn a_recalled_result_vouches_only_in_its_own_tools_envelope() {
    let result = r#"{"email": "kim@a.test"}"#;
    let shown_by = |tool| policy(POLICY).start().after_tool(tool, result).to_string();
    for (shown, vouches) in [(shown_by("find"), true), (shown_by("fetch"), false), (result.to_owned(), false)]
    {
        let run = policy(POLICY).start();
        run.recall("find", &shown).unwrap();
        assert!(run.has_read_untrusted());
        assert_eq!(verdict(&run, "send", to("kim@a.test")) == "allowed", vouches, "{shown}");
    }
}
