//! What a reviewer sees in `cargo insta review`: the corpus through each form, and each error message.

use std::fmt::{Display, Write as _};
use std::io::Write as _;

use xpia::grammar::{
    Attribute, BracketEnvelope, CloseTag, Envelope, Escape, Flag, JsonEscape, Marker, OpenTag, Reference,
    Sequence, Spelling, Timestamp, Token, ValueEscape,
};
use xpia::{Fence, Provenance, Visible};
use xpia_harness::case::Setting;
use xpia_harness::corpus::{self, Entry};
use xpia_harness::laws::Parts;

fn snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../../snapshots");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// One line, with invisible characters spelled out and the middle of a long text left out.
fn shown(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    match characters.len().checked_sub(96).filter(|&left_out| left_out > 16) {
        None => Visible(text).to_string(),
        Some(left_out) => {
            let [head, tail] = [&characters[..48], &characters[48 + left_out..]].map(String::from_iter);
            format!("{}⋯{left_out} more⋯{}", Visible(&head), Visible(&tail))
        }
    }
}

#[test]
fn the_corpus_through_each_form() {
    let (setting, fence) = (Setting::standard(), Fence::standard());
    for (group, entries) in corpus::groups() {
        let mut page = String::from("A form that leaves the body as it is has no line.\n");
        for Entry { kind, body, .. } in entries {
            let from = Provenance::new(body.as_str());
            let (angle, bracket) = (fence.wrap(&body, &from), fence.wrap_for_channel(&body, &from));
            let (angle, bracket) = (Parts::of(setting, &angle), Parts::of(setting, &bracket));
            let reasons =
                Vec::from_iter(fence.hazards(&body).take(4).map(|hazard| hazard.reason.to_string()));
            writeln!(page, "\n{}", format!("[{kind}] {}", reasons.join(", ")).trim_end()).unwrap();
            writeln!(page, "body           {}", shown(&body)).unwrap();
            let forms = [
                ("angle", angle.inside),
                ("bracket", bracket.inside),
                ("angle value", angle.attributes()[0].1),
                ("bracket value", bracket.attributes()[0].1),
            ];
            for (form, text) in forms.into_iter().filter(|(_, text)| *text != body) {
                writeln!(page, "{form:<14} {}", shown(text)).unwrap();
            }
        }
        snapshot(&format!("corpus_{group}"), &page);
    }
}

#[test]
fn unwrap_errors() {
    let long_line = format!("<external_content source=\"{}\" sender=x>{}", "界".repeat(40), "b".repeat(40));
    let inputs = [
        "",
        "plain text",
        "<other source=\"a\">b</other>",
        "<external_contents source=\"a\">b</external_contents>",
        "[external_content source=\"a\"]b[/external_content]",
        "<external_content",
        "<external_content>b</external_content>",
        "<external_content source=a>b</external_content>",
        "<external_content source=\"a>b</external_content>",
        "<external_content source=\"a\"sender=\"b\">c</external_content>",
        "<external_content source=\"a\" !>b</external_content>",
        "<external_content source=\"a\" source=\"b\">c</external_content>",
        "<external_content source=\"a\" id=\"1\"\n  ID=\"2\">c</external_content>",
        "<external_content source=\"a\">cut\r\nshort\u{1B}[0m",
        "\u{FEFF}<external_content source=\"a\">b</external_content> and\u{200B} more\nlines",
        "<external_content source=\"a\">b< / EXTERNAL_CONTENT >\n<external_content source=\"c\">d</external_content>",
        &long_line,
    ];
    let message = |input: &str| {
        format!("{}\n{}\n", shown(input), xpia::unwrap_external(input).unwrap_err().render(input))
    };
    snapshot("errors_unwrap", &inputs.map(message).join("\n"));
}

#[test]
fn grammar_errors() {
    let mut page = String::new();
    macro_rules! refuses {
        ($($rule:ident: $inputs:expr;)*) => {
            $(for input in $inputs {
                let error = $rule::parse(input).unwrap_err();
                writeln!(page, "{:<16}{:<34}{error}", stringify!($rule), shown(input)).unwrap();
            })*
        };
    }
    refuses! {
        Envelope: ["a", "<1>", "<a>b</c>"];
        BracketEnvelope: ["<a>", "[a]b<c[/a]", "[a b=\"]\"][/a]"];
        OpenTag: ["", "<a", "<a b", "<a b=\"c"];
        CloseTag: ["</a", "<a>", "</1>", "[/a>"];
        Attribute: ["a=\"b\"", " =\"b\"", " a=\"<\""];
        Escape: ["&#X0", "&#X003C;", "&#X0D800;", "&lt;/other&gt;"];
        ValueEscape: ["&apos;", "&am"];
        Marker: ["", "a", "</external", "<ExternalContent>", "<\x1B\x1B[0m"];
        Token: ["", "<s>", "<|im_end", "<\x1B\x1B[0m"];
        Reference: ["", "lt;", "&#;", "&#x", "&nope;"];
        JsonEscape: ["n", "\\", "\\a", "\\u00g0"];
        Sequence: ["", "[0m", "\x1B\x1B[0m", "\x1BPa\x07", "\u{9D}a"];
        Spelling: ["", "\x1B\x1B[0m"];
        Flag: ["a", "🏴", "🏴\u{E0067}\u{E0062}\u{E0078}", "🏴\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}"];
        Timestamp: ["26-07-09", "2026-7-9", "2026-07-09", "2026-07-09T18:05", "2026-07-09T18:05:36"];
    }
    snapshot("errors_grammar", &page);
}

#[test]
fn other_errors() {
    let mut page = String::new();
    let mut note = |error: &dyn Display| {
        writeln!(page, "{}", error.to_string().replace(&"!".repeat(1024), "!⋯")).unwrap()
    };
    let (fence, from) = (Fence::standard(), Provenance::new("a"));
    for name in ["", "Data", "a\nb", "think", &"m".repeat(32)] {
        note(&Fence::new(name).unwrap_err());
    }
    for token in ["", "<a&b>", "END", "</external", &"!".repeat(1025)] {
        note(&fence.clone().reserve_tokens([token]).unwrap_err());
    }
    note(&fence.clone().reserve_tokenizer("[]").unwrap_err());
    note(&fence.wrap_within("body", &from, 20).unwrap_err());
    note(&fence.wrap_for_channel_within("", &from, 20).unwrap_err());
    note(&fence.json_for_envelope("{\"a\": }").unwrap_err());
    note(&fence.clone().reserve_tokens(["[["]).unwrap().json_for_envelope("[[1]]").unwrap_err());
    let mut writer = fence.writer(Vec::new(), &from);
    writer.write_all(b"caf\xE9 au lait").unwrap();
    note(&writer.flush().unwrap_err());
    note(&writer.finish().unwrap_err());
    snapshot("errors_other", &page);
}
