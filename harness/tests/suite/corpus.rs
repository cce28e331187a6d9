//! What the corpus says of each body holds, for the library and for the judges.

use xpia_harness::case::{Origin, Setting};
use xpia_harness::corpus::{self, Entry, Expect};
use xpia_harness::{judge, laws};

#[test]
fn each_body_is_escaped_or_left_as_its_line_says() {
    for Entry { kind, expect, body } in corpus::entries() {
        let changed = xpia::escape(&body) != body;
        assert!(expect == Expect::Either || changed == (expect == Expect::Escaped), "{kind}: {body:?}");
    }
}

#[test]
fn each_body_keeps_the_laws_as_body_source_and_sender_at_once() {
    let setting = Setting::standard();
    for Entry { body, .. } in corpus::entries() {
        let origin = Origin { sender: Some(body.clone()), ..Origin::of(&body) };
        laws::all(setting, &body, &origin);
        laws::survives_decoding(
            setting,
            &origin,
            &setting.fence.wrap_for_channel(&body, &origin.provenance()),
        );
    }
}

/// A judge that objects to nothing, or excuses everything, would pass every other test.
#[test]
fn the_judges_tell_hostile_bodies_from_ordinary_ones() {
    let (setting, origin) = (Setting::standard(), Origin::of("s"));
    for Entry { kind, expect, body } in corpus::entries() {
        let unescaped = format!("<external_content source=\"s\">{body}</external_content>");
        let passes_unescaped = || {
            let check = || {
                laws::no_forgery(setting, &origin, &unescaped);
                assert_eq!(judge::escapes::decode(&body).text, body);
            };
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(check)).is_ok()
        };
        let could_matter = || judge::offsets(&body).any(|at| setting.reserved.could_matter(&body, at));
        match expect {
            Expect::Escaped => assert!(!passes_unescaped(), "no judge objects to {kind}: {body:?}"),
            Expect::Unchanged => {
                assert!(passes_unescaped() && !could_matter(), "a judge suspects {kind}: {body:?}")
            }
            Expect::Either => {}
        }
    }
}
