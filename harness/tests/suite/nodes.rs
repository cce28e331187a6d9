//! The constructors of the grammar's nodes refuse parts that would print as something else.

use xpia::grammar::{JsonEscape, Marker, Reference, Sequence, Spelling, Token};

fn literals(text: &str) -> impl Iterator<Item = Spelling<'_>> {
    text.chars().map(Spelling::Literal)
}

#[test]
fn references() {
    assert!(Reference::number(Some('X'), "3c", false).is_some() && Reference::name("lt", false).is_some());
    for (hex, digits) in
        [(None, ""), (None, "3c"), (Some('x'), "g"), (Some('y'), "1"), (None, "+1"), (None, "１")]
    {
        assert_eq!(Reference::number(hex, digits, true), None);
    }
    for (name, semicolon) in [("", true), ("nope", true), ("sol", false), ("lt;", false), ("#60", true)] {
        assert_eq!(Reference::name(name, semicolon), None);
    }
}

#[test]
fn json_escapes() {
    assert!(JsonEscape::short('n').is_some() && JsonEscape::units("d83c", Some("DF00")).is_some());
    assert_eq!(['u', 'N', 'a', '\''].map(JsonEscape::short), [None; 4]);
    let singles = ["", "03c", "0003c", "+03c", "00g0"].map(|first| (first, None));
    let pairs = [("003c", "df00"), ("d83c", "003c"), ("df00", "d83c"), ("d83c", "+df00")];
    for (first, second) in singles.into_iter().chain(pairs.map(|(first, second)| (first, Some(second)))) {
        assert_eq!(JsonEscape::units(first, second), None);
    }
}

#[test]
fn sequences() {
    assert!(Sequence::command('\x1B', "[0m").is_some() && Sequence::string("\x1B]", "a", "\x07").is_some());
    let long = format!("[{}m", "0".repeat(128));
    for (introducer, arguments) in
        [('a', "[0m"), ('\u{9D}', "0m"), ('\x1B', "[0mx"), ('\x1B', "[\x1B[m"), ('\x1B', &long)]
    {
        assert_eq!(Sequence::command(introducer, arguments), None);
    }
    let strings = [
        ("", "a", "\x07"),
        ("\x1B[", "a", "\x07"),
        ("\x1B", "]a", "\x07"),
        ("\x1B]", "a", ""),
        ("\x1B]", "a\x07", "\x07"),
        ("\x1B]", "\x1B[0m", "\x07"),
        ("\x1BP", "a", "\x07"),
    ];
    for (start, content, terminator) in strings {
        assert_eq!(Sequence::string(start, content, terminator), None);
    }
}

#[test]
fn markers() {
    assert!(Marker::new('<', literals("/external_content")).is_some());
    for (opener, text) in [
        ('(', "/external_content"),
        ('<', ""),
        ('<', "/external"),
        ('<', "/external_content>"),
        ('<', "/&#101;xternal_content"),
    ] {
        assert_eq!(Marker::new(opener, literals(text)), None);
    }
}

#[test]
fn tokens() {
    assert_eq!(Token::new(literals("＜think>")).map(|token| token.cleaned()).as_deref(), Some("<think>"));
    for text in ["", "<think", "<think> ", " <think>", "<THINK>", "<s>", "<thi\x1B[0mnk>"] {
        assert_eq!(Token::new(literals(text)), None);
    }
}
