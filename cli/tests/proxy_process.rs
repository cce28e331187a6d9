//! `xpia proxy` as a process, with shell scripts for servers.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

/// Answers every request that has a numeric id.
const ANSWERING: &str = r#"while read -r line; do
    id=${line#*\"id\":}; id=${id%%,*}
    echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"result\":{\"content\":[{\"type\":\"text\",\"text\":\"hi\"}]}}"
done"#;
const SAY_READY: &str = r#"echo '{"jsonrpc":"2.0","method":"ready"}'"#;

struct Session {
    proxy: Child,
    replies: BufReader<ChildStdout>,
}

impl Session {
    fn start(options: &[&str], script: &str) -> Self {
        Self::spawn(Command::new(env!("CARGO_BIN_EXE_xpia")).arg("proxy").args(options), script)
    }

    fn spawn(command: &mut Command, script: &str) -> Self {
        command.args(["--", "sh", "-c", script]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut proxy = command.spawn().unwrap();
        Self { replies: BufReader::new(proxy.stdout.take().unwrap()), proxy }
    }

    fn call(&mut self, id: u32, tool: &str, argument: &str) -> &mut Self {
        let params = json!({"name": tool, "arguments": {"a": argument}});
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        self.proxy.stdin.as_mut().unwrap().write_all(format!("{call}\n").as_bytes()).unwrap();
        self
    }

    fn next(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        line.parse().unwrap()
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.proxy), signal).unwrap();
    }

    fn close(&mut self) -> &mut Self {
        self.proxy.stdin = None;
        self
    }

    /// Standard error ends only when every process that inherited it has, so an orphan would show.
    fn finish(&mut self) -> (Option<i32>, String) {
        let mut errors = String::new();
        self.proxy.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        assert!(!errors.contains("orphan"), "{errors}");
        (self.proxy.wait().unwrap().code(), errors)
    }
}

#[test]
fn standard_error_and_the_exit_status_pass_through() {
    assert_eq!(Session::start(&[], "echo oops >&2; exit 7").finish(), (Some(7), "oops\n".into()));
    assert_eq!(Session::start(&[], "kill -9 $$").finish().0, Some(137));
}

#[test]
fn replies_still_come_after_the_client_has_closed() {
    let mut session = Session::start(&["--allow", "get"], ANSWERING);
    let got = session.call(1, "get", "").close().next();
    assert_eq!(
        got["result"]["content"][0]["text"],
        "<external_content source=\"tool:get\">hi</external_content>"
    );
    assert_eq!(session.finish(), (Some(0), String::new()));
}

#[test]
fn a_denial_says_how_to_allow_the_tool() {
    let mut session = Session::start(&[], "cat >&2");
    assert_eq!(session.call(1, "write_file", "").close().next()["result"]["isError"], true);
    let advice = "xpia proxy: denied a call to write_file (write_shaped); to allow it, add: \
                  --allow write_file --allow-read-only\n";
    assert_eq!(session.finish().1, advice);
}

#[test]
fn a_request_gets_an_error_when_the_server_dies() {
    let mut session = Session::start(&["--allow", "get"], "read -r line; exit 3");
    assert_eq!(session.call(1, "get", "").next()["error"]["code"], -32603);
    assert_eq!(session.finish().0, Some(3));
}

#[test]
fn signals_are_forwarded() {
    for (signal, name) in [(Signal::TERM, "TERM"), (Signal::HUP, "HUP"), (Signal::USR1, "USR1")] {
        let mut session = Session::start(&[], &format!("trap 'exit 42' {name}; {SAY_READY}; read -r line"));
        session.next();
        session.signal(signal);
        assert_eq!(session.finish().0, Some(42), "{name}");
    }
}

#[test]
fn a_stubborn_server_and_its_child_end_with_the_proxy() {
    let script = format!("trap '' TERM; (sleep 60; echo orphan >&2) & {SAY_READY}; wait");
    let endings: [fn(&mut Session); 3] = [
        |session| _ = session.close(),
        |session| session.signal(Signal::TERM),
        |session| session.signal(Signal::KILL),
    ];
    let sessions = endings.map(|end| {
        let mut session = Session::start(&[], &script);
        session.next();
        end(&mut session);
        session
    });
    assert_eq!(sessions.map(|mut session| session.finish().0), [Some(137), Some(137), None]);
}

#[test]
fn what_the_server_leaves_behind_is_ended() {
    assert_eq!(Session::start(&[], "(sleep 60; echo orphan >&2) & exit 5").finish().0, Some(5));
}

#[test]
fn a_server_that_does_not_read_holds_up_nothing_else() {
    let script =
        format!("trap \"{}\" USR1; {SAY_READY}; while :; do sleep 0.1; done", SAY_READY.replace('"', "\\\""));
    let mut session = Session::start(&["--allow", "get"], &script);
    session.next();
    assert_eq!(session.call(1, "get", &"x".repeat(1 << 20)).call(2, "rm", "").next()["id"], 2);
    session.signal(Signal::USR1);
    assert_eq!(session.next()["method"], "ready");
    session.signal(Signal::TERM);
    assert_eq!(session.next()["id"], 1);
    session.finish();
}

#[test]
fn a_client_that_does_not_read_holds_up_no_request() {
    let flood = format!("i=0; while [ $i -lt 5000 ]; do {SAY_READY}; i=$((i+1)); done & head -n 1 >&2; wait");
    let mut session = Session::start(&["--allow", "get"], &flood);
    session.next();
    session.call(1, "rm", "").call(2, "get", "").close();
    let errors = BufReader::new(session.proxy.stderr.as_mut().unwrap());
    assert!(errors.lines().any(|line| line.unwrap().contains("\"id\":2")));
    assert_eq!((&mut session.replies).lines().count(), 4999 + 2);
    assert_eq!(session.finish().0, Some(0));
}

#[test]
fn an_oversized_call_gets_an_error_and_the_next_one_works() {
    let mut session = Session::start(&["--allow", "get", "--max-message-bytes", "1000"], ANSWERING);
    let got = session.call(1, "get", &"x".repeat(200_000)).next();
    assert_eq!((&got["id"], &got["error"]["code"]), (&json!(1), &json!(-32600)));
    assert!(session.call(2, "get", "").close().next()["result"].is_object());
    session.finish();
}

#[test]
fn several_proxies_share_one_audit_log() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("audit.jsonl");
    let mut sessions =
        [(); 3].map(|()| Session::start(&["--allow", "get", "--audit", log.to_str().unwrap()], ANSWERING));
    for id in 0..50 {
        sessions.iter_mut().for_each(|session| _ = session.call(id, "get", ""));
    }
    sessions.iter_mut().for_each(|session| _ = session.close().finish());
    let id = |line: &str| line.parse::<Value>().unwrap()["id"].to_string();
    let log = fs::read_to_string(log).unwrap();
    let ids: std::collections::HashSet<_> = log.lines().map(id).collect();
    assert_eq!((ids.len(), log.lines().count()), (150, 150));
}

#[test]
fn an_overlong_line_of_a_log_is_one_line() {
    let log = tempfile::NamedTempFile::new().unwrap();
    fs::write(&log, "x".repeat(3 << 20) + "\ny\n").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_xpia")).arg("audit").arg(log.path()).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(errors.lines().count() == 2 && errors.contains(", line 2: "), "{errors}");
}

#[test]
fn an_unwritable_audit_log_denies_calls() {
    let folder = tempfile::tempdir().unwrap();
    let (directory, file) = (folder.path().to_owned(), folder.path().join("audit.jsonl"));
    for (limit, log) in [("unlimited", directory), ("0", file)] {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("ulimit -f {limit}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_xpia")]);
        let mut session =
            Session::spawn(command.args(["proxy", "--allow", "get", "--audit"]).arg(log), "cat >&2");
        assert_eq!(session.call(1, "get", "").close().next()["result"]["isError"], true);
        let errors = session.finish().1;
        assert!(errors.contains("cannot write the audit log") && !errors.contains("tools/call"), "{errors}");
    }
}

#[test]
fn the_rollback_switch_leaves_the_gate_on() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xpia"));
    let mut session = Session::spawn(
        command.env(xpia::SWITCH_VARIABLE, "off").args(["proxy", "--allow", "get"]),
        ANSWERING,
    );
    assert_eq!(session.call(1, "get", "").next()["result"]["content"][0]["text"], "hi");
    assert_eq!(session.call(2, "rm", "").close().next()["result"]["isError"], true);
    assert!(session.finish().1.contains(xpia::SWITCH_VARIABLE));
}

#[test]
fn a_bad_policy_or_command_is_a_usage_error() {
    let policy = tempfile::NamedTempFile::new().unwrap();
    fs::write(&policy, "allow = []\nalow = []\n").unwrap();
    let (code, errors) =
        Session::start(&["--policy", policy.path().to_str().unwrap()], "echo orphan >&2").finish();
    assert!(code == Some(2) && errors.contains("line 2"), "{errors}");

    let output =
        Command::new(env!("CARGO_BIN_EXE_xpia")).args(["proxy", "--", "./no-such-server"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot run ./no-such-server"));
}
