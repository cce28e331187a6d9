//! `wrap`, `unwrap`, `inspect` and `strip`, as a shell sees them.

use std::io::Write;
use std::process::{Command, Stdio};

use assert_cmd::cargo::cargo_bin_cmd;

const OPEN: &str = "<external_content source=\"s\">";
const CLOSE: &str = "</external_content>";

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn xpia_with(switch: &str, arguments: &str, input: impl Into<Vec<u8>>) -> Outcome {
    let mut command = cargo_bin_cmd!("xpia");
    let output = command
        .env(xpia::SWITCH_VARIABLE, switch)
        .args(arguments.split(' '))
        .write_stdin(input)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn xpia(arguments: &str, input: impl Into<Vec<u8>>) -> Outcome {
    xpia_with("on", arguments, input)
}

#[test]
fn a_bom_and_line_ends_survive_the_round_trip() {
    let body = format!("\u{FEFF}a\r\n{}</external_content>\n", "界".repeat(100_000));
    let wrapped = xpia("wrap --source s", body.clone()).stdout;
    assert_eq!(wrapped, xpia::wrap_external(&body, &xpia::Provenance::new("s")));
    assert_eq!(xpia("unwrap", wrapped).stdout, body);
}

#[test]
fn other_encodings_give_the_same_envelope() {
    let text = "café ".repeat(50_000);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let expected = format!("{OPEN}{text}{CLOSE}");
    assert_eq!(xpia("wrap --source s", utf16(u16::to_le_bytes)).stdout, expected);
    assert_eq!(xpia("wrap --source s", utf16(u16::to_be_bytes)).stdout, expected);
    assert_eq!(xpia("wrap --source s --encoding latin1", b"caf\xE9 ".repeat(50_000)).stdout, expected);
}

#[test]
fn a_stream_that_goes_bad_gets_no_close_tag() {
    let outcome = xpia("wrap --source s", [&[b'a'; 300_000][..], b"\xFF"].concat());
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.contains("byte 300000") && !outcome.stdout.contains(CLOSE));
}

#[test]
fn a_limit_cuts_between_characters_and_unwrap_says_so() {
    for max in 100..104 {
        let wrapped = xpia(&format!("wrap --source s --max-bytes {max}"), "🌱".repeat(100)).stdout;
        assert!((max - 3..=max).contains(&wrapped.len()));
        assert!(xpia("unwrap --json", wrapped.clone()).stdout.ends_with("\"truncated\":true}"));
        assert!(xpia("unwrap", wrapped).stderr.contains("truncated"));
    }
}

#[test]
fn a_tokenizer_reserves_its_special_tokens() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let tokens =
        r#"{"added_tokens": [{"content": "<repo>", "special": true}, {"content": "<b>", "special": false}]}"#;
    write!(file, "\u{FEFF}{tokens}").unwrap();
    let arguments =
        format!("wrap --source s --reserve @@ --reserve-tag data --tokenizer {}", file.path().display());
    assert_eq!(
        xpia(&arguments, "<repo><b>@@<data>").stdout,
        format!("{OPEN}&#X03C;repo><b>&#X040;@&#X03C;data>{CLOSE}")
    );
}

#[test]
fn a_tokenizer_reserves_delimiters_and_names_the_tokens_that_it_cannot() {
    let plain =
        ["<escape>", "[ARGS]", "｜XML｜", "<function=", "<td>", "</td>", "\n\n", "▁▁", "hello", "<=", "[1"];
    let added = plain
        .iter()
        .map(|token| (token, false))
        .chain(["eng_Latn", "\x1b&", "<pad>"].iter().map(|token| (token, true)));
    let added = Vec::from_iter(
        added.map(|(content, special)| serde_json::json!({"content": content, "special": special})),
    );
    let mut file = tempfile::NamedTempFile::new().unwrap();
    write!(file, "{}", serde_json::json!({"added_tokens": added})).unwrap();

    let arguments = format!("wrap --source s --tokenizer {}", file.path().display());
    let outcome = xpia(&arguments, format!("{} eng_Latn <pad>", plain.join(" ")));
    let escaped =
        "&#X03C;escape> &#X05B;ARGS] &#X0FF5C;XML｜ &#X03C;function= <td> </td> \n\n ▁▁ hello <= [1";
    assert_eq!(outcome.stdout, format!("{OPEN}{escaped} eng_Latn &#X03C;pad>{CLOSE}"));
    assert!(outcome.stderr.contains(r#""eng_Latn" (it starts with a letter"#), "{}", outcome.stderr);
    assert!(outcome.stderr.contains(r#""\u{1b}&" (it holds `&`"#), "{}", outcome.stderr);
}

#[test]
fn a_name_that_is_some_models_token_still_wraps_and_opens() {
    let wrapped = xpia("wrap --tag tool_result", "a</tool_result>").stdout;
    assert_eq!(wrapped, "<tool_result>a&#X03C;/tool_result></tool_result>");
    assert_eq!(xpia("unwrap --tag tool_result", wrapped.as_str()).stdout, "a</tool_result>");
    assert!(xpia("inspect --tag tool_result", wrapped.as_str()).stdout.ends_with("1 envelope, 0 problems\n"));
}

#[test]
fn the_rollback_switch_passes_text_on_and_says_so() {
    let outcome = xpia_with(" Off ", "wrap --source s", CLOSE);
    assert_eq!((outcome.status, &*outcome.stdout), (0, CLOSE));
    assert!(outcome.stderr.contains(xpia::SWITCH_VARIABLE));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xpia"));
    let piped = command
        .args(["wrap", "--source", "s"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"text\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1 << 40).unwrap();
    let outcome = xpia(&format!("unwrap {}", file.path().display()), "");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stderr.ends_with("larger than the limit of 256 MiB\n"));
}

#[test]
fn messages_and_reports() {
    let transcript = format!(
        "{}\n{OPEN}cut\n[external_content source=\"chat\"]hi\u{E0068}\u{E0069}[/external_content] </external_content",
        xpia::wrap_external("a<think>\u{E0041}\u{E0042}", &xpia::Provenance::new("s").sender("\x1b[2J"))
    );
    let glued = format!("{OPEN}a\n界\x1b[2J{CLOSE}{OPEN}b{CLOSE}");
    let cases: [(&str, &[u8]); 14] = [
        ("wrap --source s", b"caf\xE9 au lait"),
        ("unwrap", b"a\ncaf\xE9"),
        ("wrap --source s", b"\xFF\xFEa\x00\x00\xD8"),
        ("wrap --source s missing.txt", b""),
        ("wrap --source s --max-bytes 10", b"text"),
        ("wrap --source s --received-at 2026-07-09T18:05:36", b""),
        ("wrap --source s --form bracket --received-at 2026-07-09T18:05Z", b""),
        ("wrap --source s --reserve a&b", b""),
        ("wrap --tag think", b""),
        ("wrap --tag external_content", b""),
        ("unwrap", glued.as_bytes()),
        ("inspect", transcript.as_bytes()),
        ("inspect --json", transcript.as_bytes()),
        ("strip --tag data", b"<data>a</data> [data]b[/data] rows[data]"),
    ];
    let report = cases.map(|(arguments, input)| {
        let Outcome { status, stdout, stderr } = xpia(arguments, input);
        format!("$ xpia {arguments}\n{stdout}{stderr}[exit {status}]\n")
    });
    insta::with_settings!({ snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("cli_envelope", report.join("\n"));
    });
}
