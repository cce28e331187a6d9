//! Law 6: each operation's instructions and memory, on a repeated unit at one size and at ten times that.
//!
//! Usage: `growth [UNITS]`, the number to take from the corpus and from the fuzzer. It runs itself under Valgrind,
//! which writes a count each time [`counted`] returns.

mod operations;
mod units;

use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, thread};

use operations::Operation;
use units::Unit;
use xpia::Fence;

/// Well over the look-ahead, since the end of a text has less of it and costs less.
const SIZES: [usize; 2] = [6000, 60_000];
/// Linear work grows 10 times, sorting a little more, and quadratic work 100 times.
const MOST_GROWTH: u64 = 14;
/// Allocators and tables do not cost the same at each call.
const SLACK: u64 = 100_000;
/// Times the text, at the larger size. An escape can be six times the size of its character.
const MOST_MEMORY: u64 = 40;
const SHARD: &str = "XPIA_GROWTH_SHARD";

struct Case<'a> {
    unit: &'a Unit,
    fence: &'a Fence,
    operation: &'a Operation,
}

#[inline(never)]
fn counted(case: &Case, text: &str) {
    (case.operation.run)(case.fence, text);
}

fn main() -> ExitCode {
    let others = env::args().find_map(|argument| argument.parse().ok()).unwrap_or(0);
    let (units, fences) = (units::chosen(others), operations::fences());
    let mut cases = Vec::new();
    for (unit, operation) in
        units.iter().flat_map(|unit| operations::ALL.iter().map(move |operation| (unit, operation)))
    {
        let fences = &fences[..if operation.is_fenced { fences.len() } else { 1 }];
        cases.extend(fences.iter().map(|fence| Case { unit, fence, operation }));
    }
    warm_up(&fences);
    let shards = thread::available_parallelism().map_or(1, usize::from);
    let shard = |index: usize| cases.iter().skip(index).step_by(shards);
    if let Some(index) = env::var(SHARD).ok().and_then(|index| index.parse().ok()) {
        shard(index).for_each(|case| SIZES.iter().for_each(|&size| counted(case, &case.unit.repeated(size))));
        return ExitCode::SUCCESS;
    }
    let counts = thread::scope(|scope| {
        let runs = Vec::from_iter((0..shards).map(|index| scope.spawn(move || instructions(index, others))));
        Vec::from_iter(runs.into_iter().map(|run| run.join().unwrap()))
    });
    let mut worst = Worst::default();
    for (index, counts) in counts.iter().enumerate() {
        assert_eq!(counts.len(), 2 * shard(index).count(), "Valgrind wrote another number of counts");
        shard(index).zip(counts.as_chunks().0).for_each(|(case, &counts)| worst.judge(case, counts));
    }
    worst.report(cases.len())
}

/// Builds the tables that are built on use.
fn warm_up(fences: &[Fence]) {
    fences.iter().for_each(xpia::internals::warm_up);
    let unit = "<&amp\u{200B}; &#X03C; é ";
    let text = format!("{}{}", unit.repeat(4), "&.(]".repeat(70_000));
    operations::ALL.iter().for_each(|operation| (operation.run)(&fences[0], &text));
}

fn instructions(shard: usize, others: usize) -> Vec<u64> {
    let file = format!("{}/growth-{shard}.out", env!("CARGO_TARGET_TMPDIR"));
    let status = Command::new("valgrind")
        .args([
            "--tool=callgrind",
            "--quiet",
            "--combine-dumps=yes",
            "--dump-line=no",
            "--toggle-collect=growth::counted",
        ])
        .args(["--dump-after=growth::counted", &format!("--callgrind-out-file={file}")])
        .args([env::current_exe().unwrap().as_os_str(), others.to_string().as_ref()])
        // Valgrind counts each byte of a `rep movsb`, which the C library uses from some size on.
        .env(
            "GLIBC_TUNABLES",
            "glibc.cpu.x86_rep_movsb_threshold=0x10000000:glibc.cpu.x86_rep_stosb_threshold=0x10000000",
        )
        .env(SHARD, shard.to_string())
        .stdin(Stdio::null())
        .status();
    assert!(status.expect("Valgrind is installed").success());
    let profile = fs::read_to_string(&file).unwrap();
    fs::remove_file(file).unwrap();
    let totals = profile.lines().filter_map(|line| line.strip_prefix("totals: ")?.trim().parse().ok());
    // The last is written at the exit.
    totals.filter(|&count| count > 0).collect()
}

/// The greatest growth, instructions a byte and memory, each with its case.
#[derive(Default)]
struct Worst {
    figures: [(f64, String); 3],
    failures: usize,
}

impl Worst {
    fn judge(&mut self, case: &Case, [small, large]: [u64; 2]) {
        let text = case.unit.repeated(SIZES[1]);
        let memory = allocation_counter::measure(|| counted(case, &text)).bytes_max;
        let name = format!("{} under {} on {:?}", case.operation.name, case.fence.name(), case.unit);
        let len = (case.operation.input_len)(&text) as u64;
        if large > MOST_GROWTH * small + SLACK || memory > MOST_MEMORY * len {
            println!("FAILED: {small} then {large} instructions, and {memory} bytes, for {name}");
            self.failures += 1;
        }
        let figures = [(large.saturating_sub(SLACK), small), (large, len), (memory, len)];
        for (worst, (count, base)) in self.figures.iter_mut().zip(figures) {
            if count as f64 / base as f64 > worst.0 {
                *worst = (count as f64 / base as f64, name.clone());
            }
        }
    }

    fn report(self, cases: usize) -> ExitCode {
        for (label, (figure, name)) in
            ["growth", "instructions a byte", "memory, times the text"].iter().zip(self.figures)
        {
            println!("most {label}: {figure:.1}, for {name}");
        }
        println!("growth: {} passed, {} failed", cases - self.failures, self.failures);
        ExitCode::from(u8::from(self.failures > 0))
    }
}
