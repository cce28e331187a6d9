//! `xpia prompt`, and size limits in a pipeline.

use std::io::Write;
use std::process::{Command, Stdio};

use xpia::guard::Prompt;

/// Writes all of `input`, which fails if the command closes its end first. Gives status, output and errors.
fn xpia(arguments: &str, input: &[u8]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine"), "\u{FEFF}Triage\r\nthis.\r\n").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_xpia"));
    command.args(arguments.split(' ')).current_dir(&folder).env("TITLE", "a</body>").env_remove("UNSET");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn fields_keep_their_order_and_each_its_limit() {
    let body = "界</title>".repeat(300_000);
    let arguments = "prompt --instructions-file mine --field title=env:TITLE --field body=file:- \
                     --field title=env:TITLE --max-bytes body=100 --max-bytes 40";
    let (status, prompt, _) = xpia(arguments, body.as_bytes());
    let expected = Prompt::new("Triage\nthis.")
        .field("title", "a</body>")
        .field("body", &body)
        .field("title", "a</body>");
    assert_eq!((status, &prompt), (0, &expected.limit("body", 100).build().unwrap()));
    let field = prompt.split("\n\n").nth(3).unwrap();
    assert!(field.starts_with("<body truncated=\"true\">界&#X03C;/title>") && field.len() <= 100, "{field}");

    let (_, prompt, _) = xpia("prompt --field body=file:- --max-bytes 33", body.as_bytes());
    assert!(prompt.ends_with("\n\n<body truncated=\"true\">界</body>"), "{prompt}");
}

#[test]
fn a_limit_on_wrap_does_not_close_the_pipe() {
    let (status, wrapped, _) = xpia("wrap --source s --max-bytes 100", &vec![b'a'; 4 << 20]);
    assert_eq!((status, wrapped.len()), (0, 100));
}

#[test]
fn slips_are_named() {
    for (arguments, cause) in [
        ("--field a=env:UNSET", "the variable UNSET is not set"),
        ("--field a=TITLE", "expected NAME=env:VARIABLE or NAME=file:FILE"),
        ("--field a=file:absent", "cannot read absent"),
        ("--field A=env:TITLE", "cannot use \"A\" as a tag name"),
        ("--field a=file:- --field b=file:-", "standard input can be read only once"),
        ("--instructions-file - --field b=file:-", "standard input can be read only once"),
        ("--field a=env:TITLE --max-bytes b=90", "no field is named b"),
        ("--field a=env:TITLE --max-bytes a=9", "a: a limit of 9 bytes is too small"),
    ] {
        let (status, prompt, errors) = xpia(&format!("prompt {arguments}"), b"");
        assert!(status == 2 && prompt.is_empty() && errors.contains(cause), "{arguments}: {errors}");
    }
}
