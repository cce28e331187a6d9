//! `xpia inspect` on logs in JSON.

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::{Value, json};

#[test]
fn json_output_is_one_object_however_many_problems_there_are() {
    let wrapped = xpia::wrap_external("<think>", &xpia::Provenance::new("web"));
    let pair =
        [wrapped, "é, ".repeat(500)].map(|text| format!("{}\n", json!({ "role": "tool", "content": text })));
    let run = cargo_bin_cmd!("xpia")
        .args(["inspect", "--json"])
        .write_stdin(pair.concat().repeat(1000))
        .assert()
        .code(1);
    let report: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let (envelope, problem) = (&report["envelopes"][999], &report["problems"][999]);
    assert_eq!([&envelope["line"], &envelope["escapes"][0]["line"], &problem["line"]], [1999, 1999, 2000]);
    assert_eq!([&envelope["path"], &problem["path"]], ["$.content"; 2]);
    assert_eq!([&problem["kind"], &problem["text"]], ["unwrapped_tool_result", &"é, ".repeat(500)]);
}

#[test]
fn a_key_cannot_act_on_the_terminal() {
    let log = json!({ "\u{1b}[2J\u{9b}\n": { "role": "tool", "content": "raw" } }).to_string();
    let run = cargo_bin_cmd!("xpia").arg("inspect").write_stdin(log).assert().code(1);
    let report = String::from_utf8_lossy(&run.get_output().stdout);
    assert_eq!(report.matches(char::is_control).count(), 2, "{report}");
}
