use super::*;
use crate::Fence;

/// The best level of this processor, and each lesser one.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels
        .extend([best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)].into_iter().flatten());
    levels
}

fn fences() -> [Fence; 3] {
    let reserving = Fence::new("data").unwrap().reserve_tokens(["@@é", "\x7F!", "“", "<b>", "<ul "]).unwrap();
    let fences = [Fence::default(), reserving, Fence::new("span_x").unwrap()];
    fences.iter().for_each(Fence::warm_up);
    fences
}

fn sieves(fence: &Fence) -> [&Sieve; 3] {
    [&fence.scanner().sieve, fence.body_items(), fence.bare_names()]
}

fn text(random: &mut fastrand::Rng, size: usize) -> String {
    #[rustfmt::skip]
    const PIECES: &[&str] = &[
        "</external_content>", "</ext", "<e x", "< /", "</ ", "<>", "<|", "[INST]", "&lt;/", "&#X0", "«e", "«я", "＜", "【/",
        "⟨", "\u{1438}", "\u{E0041}", "🏴", "[  /", "<é", "@@", "\x7F!", "<b>", "<ul ", "“", "]~", "]\u{200B}", "\x1B[", "<think>",
        "</bos>", "<sop>", "<a|>", "<span>", "</span>", "<span x", "<data>", "</data", "<ab:think>", "<", "/", "a", ">", " ",
        "｜", "\u{9B}", "˂", "<\0", "&é",
    ];
    let plain = ["x", "界", "<p>a</p>", "の。", "a[i] &b "][random.usize(..5)];
    let (mut text, spread) = (String::new(), [1, 4, 40, 700][random.usize(..4)]);
    while text.len() < size {
        text += &plain.repeat(random.usize(..spread).min(size - text.len()));
        text += PIECES[random.usize(..PIECES.len())];
    }
    text
}

/// What the table passes when it is asked about each position on its own.
fn passing(sieve: &Sieve, text: &str) -> Vec<usize> {
    let (table, _) = sieve.table.get().unwrap();
    let mut first = Batch::EMPTY;
    first.extend(&[(!1_u64).to_le_bytes()], 0);
    let passes = |&at: &usize| table.sift(&text.as_bytes()[at..], None, &first, &mut Tally::default()) == 1;
    (0..text.len()).filter(passes).collect()
}

fn marks(level: Level, sieve: &Sieve, stages: Stages, text: &str) -> Vec<usize> {
    let (further, mut masks) = (sieve.table.get().map(|(_, filters)| (filters, stages)), [NO_MARKS; BLOCKS]);
    let len = text.len().min(BLOCKS * BLOCK);
    let masks =
        dispatch!(level, simd => mark(simd, &sieve.firsts, further, text.as_bytes(), len, &mut masks));
    let is_marked = |at: &usize| masks.as_flattened()[at / 8] >> (at % 8) & 1 == 0;
    (0..masks.len() * BLOCK).filter(is_marked).collect()
}

#[test]
fn every_test_marks_all_that_the_table_passes_on_every_level() {
    let (fences, mut random) = (fences(), fastrand::Rng::with_seed(1));
    for size in (0..400).chain([4000; 20]) {
        let (text, sieve) = (text(&mut random, size), sieves(&fences[size % 3])[random.usize(..3)]);
        let expected = passing(sieve, &text);
        for bits in 0..8 {
            let stages = Stages { pairs: bits & 1 != 0, triples: bits & 2 != 0, tags: bits & 4 != 0 };
            let marked = marks(Level::new(), sieve, stages, &text);
            let lost = expected.iter().find(|&&at| at < BLOCKS * BLOCK && !marked.contains(&at));
            assert_eq!(lost, None, "{stages:?} on {text:?}");
            assert!(marked.iter().all(|&at| at < text.len()), "{stages:?} on {text:?}");
            assert!(
                levels().into_iter().all(|level| marks(level, sieve, stages, &text) == marked),
                "{stages:?} on {text:?}"
            );
        }
    }
}

#[test]
fn the_candidates_are_what_the_table_passes_on_every_level() {
    let (fences, mut random) = (fences(), fastrand::Rng::with_seed(2));
    for size in (0..600).step_by(3).chain([4096, 4400, 9000, 13_000, 40_000]) {
        let (text, sieve) = (text(&mut random, size), sieves(&fences[random.usize(..3)])[random.usize(..3)]);
        let expected = passing(sieve, &text);
        for level in levels() {
            let (mut candidates, mut found) = (sieve.candidates(&text), Vec::new());
            while candidates.end < text.len() {
                candidates.search_at(level);
                found.extend(std::iter::from_fn(|| candidates.next_in_stretch()));
            }
            assert_eq!(found, expected, "{level:?} on {text:?}");
        }
    }
}

/// A filter that passes everything is correct, so only this notices when one stops filtering.
#[test]
fn each_test_is_chosen_for_its_kind_of_text_and_marks_none_of_it() {
    let fence = Fence::default();
    fence.warm_up();
    let sieve = &fence.scanner().sieve;
    for (unit, stages) in [
        ("Plain words, с буквами. ", Stages::NONE),
        ("#[cfg(a)]\nfn f(a: &mut b) ", Stages { pairs: true, ..Stages::NONE }),
        ("今日は、“晴れ”です。它（好），’\u{A0}—", Stages { triples: true, ..Stages::NONE }),
        ("<div id=a><span>a</span><code>b</code></div>", Stages { tags: true, ..Stages::NONE }),
        ("<td>の、の、の。</td>", Stages { tags: true, triples: true, ..Stages::NONE }),
    ] {
        let text = unit.repeat(8000 / unit.len());
        let mut candidates = sieve.candidates(&text);
        assert_eq!((candidates.next(), candidates.stages), (None, stages), "{unit}");
        // A name may end beyond the last block.
        assert_eq!(
            marks(Level::new(), sieve, stages, &text).into_iter().find(|&at| at < 4000),
            None,
            "{unit}"
        );
    }
}

#[test]
fn the_table_turns_down_what_ordinary_text_holds_and_is_built_when_it_pays() {
    let fence = Fence::new("a_b").unwrap();
    let ordinary = "Vec<T> <span> [\n        {\"a\": [\\fI] «слово» « mot » &lt;b a < b <https://a.example> "
        .repeat(100);
    let counts = (0..100).map(|_| fence.scanner().sieve.candidates(&ordinary).count());
    let counts = Vec::from_iter(counts);
    assert!(counts[0] > 1000 && counts[99] <= 100, "{counts:?}");
}
