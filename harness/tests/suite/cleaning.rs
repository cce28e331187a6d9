//! Every short row of pieces of terminal sequences, at each place where cleaning it could do harm.

use std::panic::{AssertUnwindSafe, catch_unwind};

use xpia_harness::case::{Origin, Setting};
use xpia_harness::judge::cleaning;
use xpia_harness::laws;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\x1B", "\x1B[0m", "\x1B[", "\x1B]", "\x1BP", "\x1Bk", "\x1B7", "\x1B(", "\x1B\\", "\x07", "\u{9B}", "\u{9C}",
    "\u{9D}", "\0", "\u{200B}", "a", "1", ";", " ", "［", "界", "\u{301}",
];

/// `@` stands for the row.
const PLACES: [&str; 5] = ["@", "@\u{338}", "</external_@content>", "<thin@k>", "@<think>"];

fn rows(length: usize) -> Vec<String> {
    let extend = |rows: Vec<String>, _| {
        Vec::from_iter(rows.iter().flat_map(|row| PIECES.iter().map(move |piece| format!("{row}{piece}"))))
    };
    (0..length).fold(vec![String::new()], extend)
}

fn assert_laws_hold(rows: &[String]) {
    let breaks_a_law = |body: &String| {
        catch_unwind(AssertUnwindSafe(|| laws::all(Setting::standard(), body, &Origin::of("s")))).is_err()
    };
    let bodies = rows.iter().flat_map(|row| PLACES.map(|place| place.replace('@', row)));
    let broken = Vec::from_iter(bodies.filter(breaks_a_law));
    assert!(broken.is_empty(), "{} break a law: {:?}", broken.len(), &broken[..broken.len().min(40)]);
}

#[test]
fn no_two_pieces_break_a_law() {
    assert_laws_hold(&[rows(1), rows(2)].concat());
}

#[test]
#[ignore = "takes too long without optimisation"]
fn no_four_pieces_break_a_law() {
    assert_laws_hold(&[rows(3), rows(4)].concat());
}

/// Cleaners that changed nothing would pass every other test.
#[test]
fn the_cleaners_disagree_and_run_in_any_order() {
    let cases: [(&str, &[&str]); 6] = [
        ("a\x1B[1 qb", &["ab", "a qb", "a[1 qb"]),
        ("a\x1B]0;t\x07b", &["ab", "a0;t\x07b"]),
        ("a\x1B[1;cd\x07b", &["ab", "ad\x07b"]),
        ("a\x1B]P1234567b", &["ab"]),
        ("a\x1B\x1B[0m[0mb", &["a\x1B[0mb", "ab"]),
        ("a\x1B\u{200B}［0mｂ\u{E000}", &["ab\u{E000}", "ab"]),
    ];
    for (text, expected) in cases {
        let results = Vec::from_iter(cleaning::results(text).into_iter().map(|cleaned| cleaned.text));
        assert!(
            expected.iter().all(|one| results.contains(&(*one).to_owned())),
            "{text:?} gives {results:?}"
        );
    }
    assert!(cleaning::results("plain <b>\ttext\n界").is_empty());
}

/// Each `[A` and `[C` could start a token, so the judge would excuse an escape.
#[test]
fn a_line_editor_moves_the_cursor_unescaped() {
    for log in [format!("x\n\x1B[A{}ls", "\x1B[C".repeat(40)), format!("x\x1B[C{}ls", "\x1B[A".repeat(8))] {
        assert_eq!(xpia::escape(&log), log);
    }
}
