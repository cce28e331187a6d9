//! `xpia clean`.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

fn clean(args: &[&str], input: impl Into<Vec<u8>>) -> (i32, String, String) {
    let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_xpia"));
    let output = command.arg("clean").args(args).write_stdin(input).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn it_keeps_allowed_hosts_and_reports_the_rest_as_text() {
    let reply = "<mail>![](https://a.docs.rs/b) ![](//evil.test/\x1b[2J)";
    let (status, shown, report) = clean(&["--allow-host", "*.docs.rs", "--tag", "mail"], reply);
    assert_eq!((status, &*shown), (0, "![](https://a.docs.rs/b) ![]\\(//evil.test/\x1b[2J)"));
    assert_eq!(report, "xpia: defused image: //evil.test/\\u{1b}[2J\n");
    assert!(clean(&[], "www.a.test ".repeat(1002)).2.ends_with("xpia: defused 2 more\n"));
}

#[test]
fn characters_may_straddle_reads() {
    let long = "€".repeat(100_000);
    assert_eq!(clean(&[], &*long), (0, long, String::new()));
    let utf16 = Vec::from_iter("\u{FEFF}é www.a".encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(clean(&[], utf16).1, "é www[.]a");
}

#[test]
fn bad_input_and_bad_hosts_are_named() {
    for input in [&b"abcd\xFFe"[..], b"abcd\xE2\x82"] {
        let (status, _, error) = clean(&[], input);
        assert!(status == 1 && error.contains("not UTF-8 at byte 4"), "{error}");
    }
    let (status, _, error) = clean(&["--allow-host", "https://docs.rs"], "");
    assert!(status == 2 && error.contains("--allow-host"), "{error}");
}

#[test]
fn it_writes_before_the_input_ends() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xpia"));
    let mut child = command.arg("clean").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(b"It rains. ").unwrap();
    let mut shown = [0; 10];
    child.stdout.as_mut().unwrap().read_exact(&mut shown).unwrap();
    assert_eq!(&shown, b"It rains. ");
    assert!(child.wait().unwrap().success());
}
