//! Times xpia beside its peers in one run, and prints the tables of `docs/speed.md`.
//!
//! Arguments select tables by name: `first wrap unwrap bracket screen hostile others`.

#[path = "../../common/mod.rs"]
mod common;
mod others;

use std::time::Duration;

use common::texts::{HOSTILE, SAMPLES, SIZES, real, repeated, slices};
use common::{baselines, geometric_mean, provenance, time};
use ironclaw_safety::{SafetyConfig, SafetyLayer};

const ROUNDS: usize = 25;
const ROUND_TIME: Duration = Duration::from_micros(1500);

/// Takes a number of passes over its inputs, and gives the time that they took.
type Contender<'a> = &'a dyn Fn(u64) -> Duration;

/// The seconds that each contender takes for one pass. They take turns, and each keeps its best round.
fn race<const N: usize>(contenders: [Contender; N]) -> [f64; N] {
    let passes = contenders.map(|run| ROUND_TIME.div_duration_f64(run(1).min(run(1))).ceil().max(1.0) as u64);
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for ((run, passes), best) in contenders.iter().zip(passes).zip(&mut best) {
            *best = best.min(run(passes).as_secs_f64() / passes as f64);
        }
    }
    best
}

fn gigabytes(inputs: &[String]) -> f64 {
    inputs.iter().map(String::len).sum::<usize>() as f64 / 1e9
}

/// One row for each kind of text. `cell` gives our time, then those of `rivals`.
fn table<const N: usize>(title: &str, rivals: &[&str], cell: impl Fn(&[String]) -> [f64; N]) {
    println!("\n### {title}\n\nGB/s, then times the speed of: {}.\n", rivals.join("; "));
    println!(
        "| Text | {} |\n|{}",
        SIZES.map(|(label, _)| label).join(" | "),
        " --- |".repeat(SIZES.len() + 1)
    );
    let mut ratios = vec![Vec::new(); rivals.len()];
    for (kind, _) in SAMPLES {
        let text = real(kind);
        let cells = SIZES.map(|(_, size)| {
            let inputs = slices(&text, size);
            let times = cell(&inputs);
            let row = times[1..].iter().zip(&mut ratios).map(|(rival, all)| {
                all.push(rival / times[0]);
                format!("{:.2}", rival / times[0])
            });
            format!("**{:.1}** {}", gigabytes(&inputs) / times[0], row.collect::<Vec<_>>().join(" / "))
        });
        println!("| {kind} | {} |", cells.join(" | "));
    }
    println!();
    for (rival, all) in rivals.iter().zip(ratios) {
        let mean = geometric_mean(&all);
        println!(
            "- {title} beside {rival}: geometric mean {mean:.2}, least {:.2}",
            all.into_iter().fold(f64::INFINITY, f64::min)
        );
    }
}

fn wrap() {
    let from = provenance();
    table("Wrap", &["the exact-match fence", "lc-guardrails", "md-tmpl-core", "a copy"], |bodies| {
        race([
            &|passes| time(bodies, passes, |body| xpia::wrap_external(body, &from)),
            &|passes| time(bodies, passes, baselines::exact_match_fence),
            &|passes| time(bodies, passes, lc_guardrails::spotlight),
            &|passes| time(bodies, passes, |body| md_tmpl_core::quarantine_untrusted_str(body, None)),
            &|passes| time(bodies, passes, str::to_owned),
        ])
    });
}

fn unwrap() {
    let ironclaw =
        SafetyLayer::new(&SafetyConfig { max_output_length: usize::MAX, injection_check_enabled: false });
    table("Unwrap", &["the faster of lc-guardrails and ironclaw_safety", "a copy"], |bodies| {
        let wrapped =
            |wrap: &dyn Fn(&str) -> String| bodies.iter().map(|body| wrap(body)).collect::<Vec<_>>();
        let ours = wrapped(&|body| xpia::wrap_external(body, &provenance()));
        let spotlit = wrapped(&lc_guardrails::spotlight);
        let clawed = wrapped(&|body| ironclaw.wrap_for_llm("email", body));
        assert!(
            ours.iter()
                .zip(bodies)
                .all(|(wrapped, body)| xpia::unwrap_external(wrapped).unwrap().body == *body)
        );
        let [ours, first, second, copy] = race([
            &|passes| time(&ours, passes, xpia::unwrap_external),
            &|passes| time(&spotlit, passes, |wrapped| lc_guardrails::roundtrip(wrapped).unwrap()),
            &|passes| time(&clawed, passes, |wrapped| SafetyLayer::unwrap_tool_output(wrapped).unwrap()),
            &|passes| time(bodies, passes, str::to_owned),
        ]);
        [ours, first.min(second), copy]
    });
}

fn bracket() {
    let from = provenance();
    table("Bracket form", &["the plain way", "a copy"], |bodies| {
        race([
            &|passes| time(bodies, passes, |body| xpia::wrap_for_channel(body, &from)),
            &|passes| time(bodies, passes, baselines::plain_bracket_form),
            &|passes| time(bodies, passes, str::to_owned),
        ])
    });
}

fn screen() {
    table("Screen", &["eight regexes", "a copy"], |texts| {
        race([
            &|passes| time(texts, passes, xpia::guard::screen),
            &|passes| time(texts, passes, baselines::eight_regexes),
            &|passes| time(texts, passes, str::to_owned),
        ])
    });
}

fn hostile() {
    let from = provenance();
    println!("\n### Hostile text\n\nns per byte at 64 KiB → at 640 KiB.\n");
    println!(
        "| Text | wrap | unwrap | bracket form | inspect | screen | wrap, times the regex | wrap, times a copy |\n|{}",
        " --- |".repeat(8)
    );
    for (kind, _) in HOSTILE {
        let [small, large] = [64 << 10, 640 << 10].map(|size| {
            let body = &[repeated(kind, size)];
            let wrapped = &[xpia::wrap_external(&body[0], &from)];
            let times = race([
                &|passes| time(body, passes, |body| xpia::wrap_external(body, &from)),
                &|passes| time(wrapped, passes, |wrapped| xpia::unwrap_external(wrapped).unwrap()),
                &|passes| time(body, passes, |body| xpia::wrap_for_channel(body, &from)),
                &|passes| time(body, passes, xpia::inspect),
                &|passes| time(body, passes, xpia::guard::screen),
                &|passes| time(body, passes, baselines::regex_replace),
                &|passes| time(body, passes, str::to_owned),
            ]);
            times.map(|seconds| seconds / gigabytes(body))
        });
        let cells: Vec<String> =
            (0..5).map(|index| format!("{:.2} → {:.2}", small[index], large[index])).collect();
        let beside_regex =
            if kind.starts_with("dense") { format!("{:.2}", small[5] / small[0]) } else { String::new() };
        println!("| {kind} | {} | {beside_regex} | {:.3} |", cells.join(" | "), small[6] / small[0]);
    }
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let tables: [(&str, fn()); 7] = [
        ("first", others::first_calls),
        ("wrap", wrap),
        ("unwrap", unwrap),
        ("bracket", bracket),
        ("screen", screen),
        ("hostile", hostile),
        ("others", others::table),
    ];
    for (name, print) in tables {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            print();
        }
        common::warm_up();
    }
}
