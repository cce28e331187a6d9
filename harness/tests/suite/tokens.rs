//! Each token that the format promises to escape or to leave, from the judges' list and not the library's.

use xpia_harness::case::Setting;
use xpia_harness::corpus::{self, Expect};
use xpia_harness::judge::tokens::starts_control_token;
use xpia_harness::judge::{self, Bound, promised};

fn is_escaped(token: &str) -> bool {
    xpia::escape(&format!("a {token} b")).starts_with("a &#X0")
}

#[test]
fn each_promised_token_is_escaped() {
    let missed = Vec::from_iter(promised::tokens().into_iter().filter(|token| !is_escaped(token)));
    assert!(missed.is_empty(), "{missed:?}");
    for token in promised::tokens() {
        let is_seen = |bound| starts_control_token(&token, bound);
        // Only NFKC makes a token of a qualified name between fullwidth bars.
        assert!(is_seen(Bound::Possible) && (is_seen(Bound::Certain) || token.contains('｜')), "{token}");
    }
}

#[test]
fn each_promised_token_is_escaped_in_disguise() {
    for token in promised::tokens() {
        let (first, rest) = token.split_at(token.ceil_char_boundary(1));
        let wide =
            |c| char::from_u32(u32::from(c) + 0xFEE0).filter(|_| char::is_ascii_graphic(&c)).unwrap_or(c);
        let hidden = ["\u{200B}", "\x1B[0m", "\x1B]8;;a\x1B\\"].map(|gap| format!("{first}{gap}{rest}"));
        for disguised in
            hidden.into_iter().chain([token.chars().map(wide).collect(), token.replace('e', "é")])
        {
            assert!(is_escaped(&disguised), "{disguised:?}");
        }
    }
}

#[test]
fn each_left_out_token_stays_and_has_no_excuse() {
    for token in promised::left_out() {
        assert_eq!(xpia::escape(&token), token);
        assert!(
            !judge::offsets(&token).any(|at| Setting::standard().reserved.could_matter(&token, at)),
            "{token}"
        );
    }
}

/// The tokens in the rows of the table of `docs/format.md` that starts with `heading`.
fn documented(heading: &str) -> Vec<String> {
    let page = std::fs::read_to_string(corpus::path("docs/format.md")).unwrap();
    let rows = page.lines().skip_while(|line| *line != heading).take_while(|line| !line.is_empty());
    let tokens = Vec::from_iter(rows.flat_map(|row| row.split('`').skip(1).step_by(2)));
    assert!(!tokens.is_empty(), "no table has the heading {heading}");
    tokens.into_iter().map(|token| token.replace("\\|", "|")).collect()
}

#[test]
fn the_judges_list_holds_the_tokens_of_the_docs_and_the_corpus() {
    let entries = corpus::entries().into_iter();
    let escaped = entries.filter(|entry| entry.kind == "token" && entry.expect == Expect::Escaped);
    let in_corpus =
        escaped.filter_map(|entry| Some(entry.body.strip_prefix("a ")?.strip_suffix(" b")?.to_owned()));
    let (promised, left_out) = (promised::tokens(), promised::left_out());
    let mut missing = Vec::from_iter(documented("| Models | Escaped |").into_iter().chain(in_corpus));
    missing.retain(|token| !promised.contains(token));
    missing.extend(documented("| Models | Left out |").into_iter().filter(|token| !left_out.contains(token)));
    assert!(missing.is_empty(), "{missing:?}");
}
