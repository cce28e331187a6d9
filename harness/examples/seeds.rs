//! Writes the corpus as one file a seed, which is what libFuzzer reads.
//!
//! `cargo run -p xpia-harness --example seeds -- FOLDER TARGET...` fills `FOLDER/TARGET/`.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut arguments = env::args().skip(1);
    let folder = arguments.next().ok_or_else(|| io::Error::other("usage: seeds FOLDER TARGET..."))?;
    for target in arguments {
        let folder = Path::new(&folder).join(&target);
        fs::create_dir_all(&folder)?;
        for (index, seed) in xpia_harness::corpus::seeds(&target).into_iter().enumerate() {
            fs::write(folder.join(index.to_string()), seed)?;
        }
    }
    Ok(())
}
