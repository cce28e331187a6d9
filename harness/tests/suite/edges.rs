//! Exact answers where the judges leave room, or where random input seldom lands.

use std::borrow::Cow;
use std::io::Write;

use xpia::grammar::{Attribute, Marker, Timestamp};
use xpia::{Fence, LOOK_AHEAD, Provenance, Reason};
use xpia_harness::judge::characters::{is_mark, look_alikes};

fn hazards(fence: &Fence, text: &str) -> Vec<(usize, usize, Reason)> {
    fence.hazards(text).map(|hazard| (hazard.offset, hazard.len, hazard.reason)).collect()
}

#[test]
fn what_is_a_marker_and_what_is_not() {
    let cases: [(&str, &[&str], &[&str]); 4] = [
        (
            "external_content",
            &[
                "<externalcontent a =",
                "<externalcontent a\u{200B}b=",
                r"<external_\\content>",
                "</external_conten™",
            ],
            &[
                "<ex/external_content>",
                "<externalcontent ab c=",
                "<externalcontent =",
                "<ex_ternalcontent>",
                "<external content>",
            ],
        ),
        (
            "data",
            &["<\u{200B}data>", "<da ta>", "<data >", "＜data＞"],
            &["< data>", "<_data>", "<da >", "«data»", "</database>"],
        ),
        ("note_body", &[r"<\note_body>", r"<\nnote_body>"], &[r"<\tote_body>"]),
        // The name is complete after one letter of the ligature, and again after both.
        ("a_ll", &["</a|Ⅱ"], &["</a|"]),
    ];
    for (name, markers, ordinary) in cases {
        let fence = Fence::new(name).unwrap();
        for text in markers {
            assert_ne!(fence.escape(text), *text, "under {name}");
        }
        for text in ordinary {
            assert_eq!(fence.escape(text), *text, "under {name}");
        }
    }
}

/// The whole marker fits in the few bytes that the scan looks at.
#[test]
fn the_scan_finds_the_markers_of_the_shortest_names() {
    let alphabet = ["", "a", "b", "/", " ", "_", ">", "=", "2", "z"];
    let extend = |texts: Vec<String>, _| {
        Vec::from_iter(texts.iter().flat_map(|text| alphabet.map(|next| format!("{text}{next}"))))
    };
    let texts = (0..3).fold(vec!["<".to_owned(), "</".to_owned(), "[".to_owned()], extend).join("zz");
    for fence in ["a", "ab", "a_b"].map(|name| Fence::new(name).unwrap()) {
        assert!(fence.hazards(&texts).eq(xpia::internals::hazards_unscanned(&fence, &texts)), "{fence:?}");
    }
}

/// The scan merges four vectors before it tests them, so these share a lane.
#[test]
fn hazards_64_bytes_apart_do_not_hide_each_other() {
    let pieces = ["", "&#X00;", "<think>", "【/external_content", "＜/external_content"];
    let blocks = pieces.map(|piece| piece.to_owned() + &"x".repeat(64 - piece.len()));
    for choice in 0..blocks.len().pow(4) {
        let chosen = [0, 1, 2, 3].map(|place| choice / blocks.len().pow(place) % blocks.len());
        let text = chosen.map(|index| &*blocks[index]).concat() + &blocks[0];
        let expected = chosen.iter().filter(|&&index| index > 0).count();
        assert_eq!(Fence::standard().hazards(&text).count(), expected, "{text}");
    }
}

#[test]
fn a_hazard_is_found_at_the_end_of_a_text_of_any_length() {
    for (before, after) in (0..600).flat_map(|before| (0..3).map(move |after| (before, after))) {
        let text = format!("{}<|a|>{}", "x".repeat(before), "x".repeat(after));
        assert_eq!(hazards(Fence::standard(), &text), [(before, 5, Reason::ControlToken)]);
    }
}

/// Some marks also read as letters. Starting at each of a long run of them would take quadratic time.
#[test]
fn no_spelling_starts_with_a_mark() {
    for letter in 'a'..='z' {
        let fence = Fence::new(&format!("{letter}q_q")).unwrap();
        for mark in look_alikes(letter).iter().copied().chain('\u{300}'..'\u{370}').filter(|&c| is_mark(c)) {
            let body = format!("{mark}q_q");
            assert!(fence.wrap_for_channel(&body, &Provenance::default()).contains(&body), "{body:?}");
        }
    }
}

#[test]
fn overlapping_spellings_are_respelled_once() {
    let wrapped = Fence::new("a_a").unwrap().wrap_for_channel("a_a_a_a", &Provenance::default());
    assert_eq!(wrapped, "[a_a]a a_a a[/a_a]");
}

#[test]
fn a_name_shorter_than_the_scans_window_is_respelled() {
    let wrapped = Fence::new("a_b").unwrap().wrap_for_channel("abzzz", &Provenance::default());
    assert_eq!(wrapped, "[a_b]a bzzz[/a_b]");
}

#[test]
fn a_marker_ends_where_it_is_decided() {
    let (marker, rest) = Marker::parse("<  /  &#101;xternal  content  x").unwrap();
    let reading: String = marker.parts().iter().map(|part| &*part.reading).collect();
    assert_eq!((&*reading, rest), ("  /  external  content", "  x"));
    let fence = Fence::standard();
    assert_eq!(hazards(fence, "a</external_content >b"), [(1, 20, Reason::CloseTag)]);
    assert_eq!(hazards(fence, "a<external_content"), [(1, 17, Reason::OpenMarker)]);
    assert_eq!(hazards(fence, "<think>a&#X00;b"), [(0, 7, Reason::ControlToken), (8, 6, Reason::Escape)]);
}

#[test]
fn the_look_ahead_is_exactly_4096_bytes() {
    let padded =
        |spaces: usize, end: &str| hazards(Fence::standard(), &format!("<{}{end}", " ".repeat(spaces)));
    assert_eq!(padded(LOOK_AHEAD - 2, "x"), []);
    assert_eq!(padded(LOOK_AHEAD - 2, ""), []);
    assert_eq!(padded(LOOK_AHEAD - 1, "x"), [(0, 4096, Reason::Undecided)]);
    assert_eq!(padded(LOOK_AHEAD - 1, ""), [(0, 4096, Reason::Undecided)]);
    assert_eq!(padded(LOOK_AHEAD - 19, "/external_content>"), [(0, 4096, Reason::CloseTag)]);
    assert_eq!(padded(LOOK_AHEAD - 18, "/external_content>"), [(0, 4096, Reason::Undecided)]);
}

#[test]
fn a_stream_may_be_cut_inside_any_reference() {
    let (fence, from) = (Fence::standard(), Provenance::new("s"));
    for body in
        ["<&sol;external&lowbar;content>", "<&#47;&#x65xternal_content>", r"</\ud835\udc1external_content"]
    {
        let mut writer = fence.writer(Vec::new(), &from);
        for byte in body.bytes() {
            writer.write_all(&[byte]).and_then(|()| writer.flush()).unwrap();
        }
        assert_eq!(String::from_utf8(writer.finish().unwrap()).unwrap(), fence.wrap(body, &from));
    }
}

#[test]
fn a_long_body_is_wrapped_like_its_parts() {
    let (fence, from) = (Fence::standard(), Provenance::new("s"));
    let flag = "🏴\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}";
    for part in [flag, "</external_content>", "界\u{338}"] {
        for padding in (16 * 1024 - part.len()..=16 * 1024).map(|length| "x".repeat(length)) {
            let wrapped = fence.wrap(&format!("{padding}{part}."), &from);
            assert!(wrapped.ends_with(&format!("x{}.</external_content>", fence.escape(part))), "{part:?}");
        }
    }
}

#[test]
fn the_bracket_form_changes_no_more_than_it_must() {
    let fence = Fence::standard().clone().reserve_tokens(["]]"]).unwrap();
    let cases = [
        ("\u{338}a", "\u{338}a"),
        ("e&nbspxternal_content", "external content"),
        ("a\u{345}external_content", "a\u{345}external content"),
        ("_ e\u{200B}xternal-content ｅｘternalContent", "_ external content external content"),
        ("« « /external.content", "( ( /external.content"),
        ("« a « /external.content « /external.content", "« a ( /external.content ( /external.content"),
    ];
    for (body, expected) in cases {
        let wrapped = fence.wrap_for_channel(body, &Provenance::new(""));
        assert_eq!(wrapped, format!("[external_content source=\"\"]{expected}[/external_content]"));
    }
}

#[test]
fn unwrap_reads_any_case_and_borrows_what_it_can() {
    let content =
        xpia::unwrap_external("<External_Content SOURCE=\"a\" Truncated=\"TRUE\">b</external_CONTENT>")
            .unwrap();
    assert!(matches!((content.source, content.body), (Some(Cow::Borrowed("a")), Cow::Borrowed("b"))));
    assert!(content.truncated);
    let error = xpia::unwrap_external("<external_content>b</external_content>").unwrap_err();
    assert_eq!(error.expected(), "a `source` attribute");
    assert!(Attribute::parse(" a\u{7F}=\"\"").is_err() && Attribute::parse(" é=\"\"").is_err());
}

#[test]
fn timestamps_beyond_rfc_3339() {
    let cases = [
        ("+10000-01-02T03:04:05Z", Some("+10000-01-02 03:04:05 +00:00")),
        ("-0001-01-02T03:04:05+0130", Some("-0001-01-02 03:04:05 +01:30")),
        ("1900-01-02T03:04:05-00:25:21", Some("1900-01-02 03:04:05 -00:25:21")),
        ("2016-12-31T23:59:60.5Z", Some("2016-12-31 23:59:60.500 +00:00")),
        ("2026-01-02T03:04:05.123456789987654321Z", Some("2026-01-02 03:04:05.123456789 +00:00")),
        ("2026-01-02T03:04:05+00:00:60", None),
        ("2026-01-02T03:04:05+00:60", None),
        ("2026-01-02T03:04:05+24:00", None),
        ("+2026-01-02T03:04:05Z", None),
        ("-0000-01-02T03:04:05Z", None),
        ("-02026-01-02T03:04:05Z", None),
    ];
    for (text, expected) in cases {
        let moment = Timestamp::parse(text).ok().and_then(|(timestamp, _)| timestamp.to_datetime());
        assert_eq!(moment.map(|moment| moment.to_string()).as_deref(), expected, "{text}");
    }
}

/// A leap second that the offset moves away from the end of a minute has no local spelling.
#[test]
fn a_leap_second_is_printed_in_utc_only_when_it_must_be() {
    let leap = chrono::DateTime::parse_from_rfc3339("2016-12-31T23:59:60Z").unwrap();
    for (east, expected) in [(3600, "2017-01-01T00:59:60+01:00"), (1, "2016-12-31T23:59:60+00:00")] {
        let moment = leap.with_timezone(&chrono::FixedOffset::east_opt(east).unwrap());
        assert_eq!(Timestamp::from(moment).to_string(), expected);
    }
}
