//! Writes the corpus as one file a seed, which is what libFuzzer reads.
//!
//! `cargo run -p xpia-harness --example seeds -- FOLDER MUTANTS TARGET...` fills `FOLDER/TARGET/` with the seeds, and
//! with that many mutants of them. The mutants depend on nothing but the seeds.

use std::path::Path;
use std::{env, fs, io};

use fastrand::Rng;

const LONGEST: usize = 4096;

fn main() -> io::Result<()> {
    let usage = || io::Error::other("usage: seeds FOLDER MUTANTS TARGET...");
    let mut arguments = env::args().skip(1);
    let folder = arguments.next().ok_or_else(usage)?;
    let mutants: u64 = arguments.next().and_then(|count| count.parse().ok()).ok_or_else(usage)?;
    for target in arguments {
        let folder = Path::new(&folder).join(&target);
        fs::create_dir_all(&folder)?;
        let seeds = xpia_harness::corpus::seeds(&target);
        let mutants = (0..mutants).map(|number| mutant(&seeds, &mut Rng::with_seed(number)));
        for (index, input) in seeds.iter().cloned().chain(mutants).enumerate() {
            fs::write(folder.join(index.to_string()), input)?;
        }
    }
    Ok(())
}

/// A seed with a few of its pieces dropped, doubled, or replaced by random bytes or by pieces of other seeds.
fn mutant(seeds: &[Vec<u8>], random: &mut Rng) -> Vec<u8> {
    let piece_of = |input: &[u8], longest: usize, random: &mut Rng| {
        let start = random.usize(..=input.len());
        start..input.len().min(start + random.usize(..=longest))
    };
    let mut input = seeds[random.usize(..seeds.len())].clone();
    for _ in 0..random.usize(1..6) {
        let (piece, other) = (piece_of(&input, 4, random), &seeds[random.usize(..seeds.len())]);
        let new = match random.u8(..5) {
            0 => input[piece.clone()].repeat(random.usize(..3)),
            1 => Vec::from_iter((0..random.usize(1..24)).map(|_| random.u8(..))),
            2 => vec![0xFF, random.u8(..)],
            3 => other[piece_of(other, 40, random)].to_vec(),
            _ => other.clone(),
        };
        input.splice(piece, new);
    }
    input.truncate(LONGEST);
    input
}
