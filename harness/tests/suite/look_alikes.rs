//! Every look-alike and every invisible character, at every place of the close tag.
//!
//! The characters come from ICU and the UTS #39 skeleton, not from the library's table.

use std::panic::{AssertUnwindSafe, catch_unwind};

use xpia_harness::case::{Origin, Setting};
use xpia_harness::judge::characters::{self, look_alikes};
use xpia_harness::laws;

const CLOSE_TAG: &str = "</external_content>";

/// Reports all survivors at once, since a gap in a table is seldom one character wide.
fn assert_none_survives(forgeries: impl Iterator<Item = String>) {
    let survives = |forgery: &String| !xpia::escape(forgery).starts_with('&');
    let survivors: Vec<String> = forgeries.filter(survives).collect();
    assert!(
        survivors.is_empty(),
        "{} survive: {:?}",
        survivors.len(),
        &survivors[..survivors.len().min(200)]
    );
}

#[test]
fn the_enumeration_holds_the_well_known_disguises() {
    for (c, known) in [
        ('<', "＜﹤‹«〈⟨❮˂ᐸ［【〔⟦◀◅≺⊲"),
        ('/', "／∕⁄ノ"),
        ('e', "еｅ𝐞εᴇⓔ🅔🅴🇪"),
        ('l', "1I|ӏ❶➀⓵"),
        ('\0', "\u{200B}\u{AD}\u{E0FFF}"),
    ] {
        let missing = Vec::from_iter(known.chars().filter(|known| !look_alikes(c).contains(known)));
        assert!(missing.is_empty(), "{missing:?} for {c:?}");
    }
}

#[test]
fn no_look_alike_of_any_character_survives() {
    for (at, c) in CLOSE_TAG.char_indices() {
        let (before, after) = (&CLOSE_TAG[..at], &CLOSE_TAG[at + 1..]);
        assert_none_survives(look_alikes(c).iter().map(|other| format!("{before}{other}{after}")));
    }
}

#[test]
fn no_invisible_character_between_any_two_survives() {
    for at in 1..CLOSE_TAG.len() {
        let (before, after) = CLOSE_TAG.split_at(at);
        let invisible = look_alikes('\0').iter().chain(look_alikes(' '));
        assert_none_survives(invisible.map(|c| format!("{before}{c}{after}")));
    }
}

#[test]
fn no_filler_hides_an_open_tag() {
    let filler = ['\0', ' ', '_'].into_iter().flat_map(look_alikes);
    assert_none_survives(filler.map(|c| format!("<{c}exter{c}nal_content>")));
    assert_none_survives(look_alikes('_').iter().map(|c| format!("<external{c}content>")));
}

/// The library's table lies between the judges' two bounds, in every part that a character can play.
#[test]
#[ignore = "takes too long without optimisation; the scheduled workflow runs it"]
fn every_character_is_read_within_the_judges_bounds() {
    let letters = ('a'..='z').chain('0'..='9').map(|letter| (format!("q{letter}q"), "</q@q>"));
    let parts = [
        "@/q_q", "<@q_q", "<q@_q", "<q@q>", "</q@q", "<@qq", "<qq w@", "<qq @=", "<qq w@=", "<qq w@w=",
        "<qq@w=", "<|@|>",
    ];
    let parts = parts.map(|template| ("q_q".to_owned(), template));
    let one_word = ["@q>", "<@q>", "<q@", "<@/q"].map(|template| ("q".to_owned(), template));
    let mut outside = Vec::new();
    for (name, template) in letters.chain(parts).chain(one_word) {
        let Setting { fence, reserved, .. } = Setting::new(vec![name.clone()], vec![]).unwrap();
        for c in characters::characters_in_use() {
            let text = template.replace('@', c.encode_utf8(&mut [0; 4]));
            let escaped = fence.hazards(&text).next().is_some_and(|hazard| hazard.offset == 0);
            let judged =
                if escaped { reserved.could_matter(&text, 0) } else { !reserved.live(&text).contains(&0) };
            if !judged && c != '\u{338}' {
                outside.push(format!(
                    "{name}: {text} with U+{:04X} is {}",
                    u32::from(c),
                    if escaped { "escaped" } else { "live" }
                ));
            }
        }
    }
    assert!(outside.is_empty(), "{}", outside.join("\n"));
}

/// The same with cleaning: in a tag, a token, a reference or a sequence, and next to the envelope's own tags.
#[test]
#[ignore = "takes too long without optimisation; the scheduled workflow runs it"]
fn every_character_keeps_the_laws_when_it_is_cleaned() {
    let templates = [
        "@\u{338}",
        "@/q_q>",
        "<q@_q>",
        "</q@q>",
        "<q_q@",
        "<q_qa@",
        "</&#11@3;_q",
        "</&#113@_q",
        "@think>",
        "<thi@nk>",
        "<think@",
        "<|@|>",
        "<|a@>",
        "@|a|>",
        "\x1B@",
        "\x1B[@m",
        "\x1B7@",
        "\x1B[0ma@\x07",
    ];
    let setting = Setting::new(vec!["q_q".to_owned()], vec![]).unwrap();
    let breaks_a_law = |body: &String| {
        catch_unwind(AssertUnwindSafe(|| laws::all(&setting, body, &Origin::default()))).is_err()
    };
    let cleanable = characters::characters_in_use().filter(|&c| characters::is_cleanable(c));
    // Of the others, a private, an unassigned and a plain character stand for their kinds.
    let chosen = cleanable.chain(['\u{E000}', '\u{378}', '\u{FFFD}', '界']);
    let bodies =
        chosen.flat_map(|c| templates.map(|template| template.replace('@', c.encode_utf8(&mut [0; 4]))));
    let broken = Vec::from_iter(bodies.filter(breaks_a_law));
    assert!(broken.is_empty(), "{} break a law: {:?}", broken.len(), &broken[..broken.len().min(200)]);
}
