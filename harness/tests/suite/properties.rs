//! Every oracle, on the corpus and on seeded random input.

use std::panic::catch_unwind;

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use xpia_harness::{corpus, oracle};

/// `XPIA_CASES` overrides it, for a longer run.
const CASES: u64 = 1500;

/// A few short scripts, since a case is a body and then further fields.
fn random_input(seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut data = Vec::new();
    for longest in [24, 40, 16, 16] {
        data.push(random.u8(0x80..0xC0));
        data.extend((0..random.usize(..longest)).map(|_| random.u8(..0xFF)));
        data.push(0xFF);
        data.push(random.u8(..));
    }
    data
}

fn holds(target: &str, oracle: fn(&[u8])) {
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'"').add(b'\\');
    let cases =
        std::env::var("XPIA_CASES").map_or(CASES, |cases| cases.parse().expect("XPIA_CASES is a number"));
    for data in corpus::seeds(target).into_iter().chain((0..cases).map(random_input)) {
        if catch_unwind(|| oracle(&data)).is_err() {
            let input = percent_encode(&data, ESCAPED);
            panic!(r#"for corpus/targets/inputs.jsonl: {{"target": "{target}", "input": "{input}"}}"#);
        }
    }
}

macro_rules! properties {
    ($($(#[$gate:meta])* $target:ident)*) => {
        $(
            $(#[$gate])*
            #[test]
            fn $target() {
                holds(stringify!($target), oracle::$target);
            }
        )*

        #[test]
        fn every_fuzz_target_is_a_property_here() {
            let mut properties = [$(stringify!($target)),*];
            properties.sort_unstable();
            let targets = corpus::files("fuzz/fuzz_targets", "rs");
            assert_eq!(Vec::from_iter(targets.iter().map(|(name, _)| name)), properties);
        }
    };
}

properties! {
    body attributes fences size_limit bracket_form json side_by_side any_input
    grammar_text grammar_tree plain_grammar streaming fast_path log
    #[cfg(feature = "agent")] screen
    #[cfg(feature = "agent")] policy
    #[cfg(feature = "agent")] action
    #[cfg(feature = "agent")] gate
    #[cfg(feature = "agent")] proxy
    #[cfg(feature = "agent")] reply
}
