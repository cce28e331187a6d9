//! The texts that are repeated.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use xpia::arbitrary::{Script, Vocabulary};

/// A longer unit repeats too seldom to show anything.
const LONGEST: usize = 120;

#[derive(Debug, Deserialize)]
pub struct Unit {
    #[serde(default)]
    start: String,
    body: String,
    #[serde(default)]
    end: String,
}

impl Unit {
    pub fn repeated(&self, size: usize) -> String {
        format!("{}{}{}", self.start, self.body.repeat(size.div_ceil(self.body.len())), self.end)
    }
}

/// Those that once grew too fast or were made to, then `others` from all over the corpus and as many from the fuzzer.
pub fn chosen(others: usize) -> Vec<Unit> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let corpus =
        files(&root.join("corpus")).filter(|file| file.extension().is_some_and(|found| found == "jsonl"));
    let mut units = lines(&root.join("corpus/repeats/units.jsonl"));
    units.extend(spread(corpus.flat_map(|file| lines(&file)), others));
    units.extend(spread(from_the_fuzzer(&root.join("fuzz/corpus"), others), others));
    units
}

/// The inputs that fuzzing has kept, if it has run here, and seeded ones from its generator.
fn from_the_fuzzer(folder: &Path, seeded: usize) -> impl Iterator<Item = Unit> {
    let kept = files(folder).flat_map(|target| files(&target)).map(|file| fs::read(file).unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    let seeded =
        (0..2 * seeded).map(move |_| [0x80].into_iter().chain((0..12).map(|_| random.u8(..))).collect());
    let unit = |script: Vec<u8>| Unit {
        start: String::new(),
        body: Script(&script).text(&Vocabulary::default()),
        end: String::new(),
    };
    kept.chain(seeded).map(unit)
}

fn spread(units: impl Iterator<Item = Unit>, count: usize) -> impl Iterator<Item = Unit> {
    let units: Vec<Unit> = units.filter(|unit| (1..=LONGEST).contains(&unit.body.len())).collect();
    let step = (units.len() / count.max(1)).max(1);
    units.into_iter().step_by(step).take(count)
}

fn files(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let mut files: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.into_iter()
}

fn lines(file: &Path) -> Vec<Unit> {
    fs::read_to_string(file).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
