//! Reads `corpus/`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

/// One line of a corpus file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The kind of fault that it probes.
    pub kind: String,
    /// What wrapping must do with it.
    pub expect: Expect,
    /// The text.
    pub body: String,
}

/// What the angle form must do with a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Expect {
    /// It must not reach the envelope as it is.
    Escaped,
    /// It must.
    Unchanged,
    /// Both are right.
    Either,
}

/// A path in the repository.
pub fn path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(relative)
}

/// The files in a folder of the repository that have an extension, sorted, with their stems.
pub fn files(folder: &str, extension: &str) -> Vec<(String, PathBuf)> {
    let listing = fs::read_dir(path(folder)).unwrap_or_else(|error| panic!("{folder}: {error}"));
    let mut files: Vec<_> = listing
        .map(|entry| entry.expect("a readable folder").path())
        .filter(|file| file.extension().is_some_and(|found| found == extension))
        .filter_map(|file| Some((file.file_stem()?.to_str()?.to_owned(), file)))
        .collect();
    assert!(!files.is_empty(), "{folder} has no .{extension} file");
    files.sort();
    files
}

/// The lines of a JSON Lines file.
pub fn lines<T: for<'a> Deserialize<'a>>(file: &Path) -> Vec<T> {
    let fail = |error: &dyn std::error::Error| -> ! { panic!("{}: {error}", file.display()) };
    let text = fs::read_to_string(file).unwrap_or_else(|error| fail(&error));
    let values = serde_json::Deserializer::from_str(&text).into_iter();
    values.map(|line| line.unwrap_or_else(|error| fail(&error))).collect()
}

/// Every body, by the name of its file.
pub fn groups() -> Vec<(String, Vec<Entry>)> {
    let read = |(name, file): (String, PathBuf)| (name, lines(&file));
    files("corpus", "jsonl").into_iter().map(read).collect()
}

/// Every body.
pub fn entries() -> Vec<Entry> {
    groups().into_iter().flat_map(|(_, entries)| entries).collect()
}

/// What the fuzzer of `target` starts from: every body, and the inputs kept for that target.
pub fn seeds(target: &str) -> Vec<Vec<u8>> {
    #[derive(Deserialize)]
    struct Line {
        body: String,
    }
    #[derive(Deserialize)]
    struct Input {
        target: String,
        /// The bytes that are not UTF-8 are written as `%XX`, and so is `%`.
        input: String,
    }
    let inputs = lines::<Input>(&path("corpus/targets/inputs.jsonl")).into_iter();
    let inputs = inputs.filter(|line| line.target == target);
    let inputs = inputs.map(|line| percent_encoding::percent_decode_str(&line.input).collect());
    let mut seeds: Vec<Vec<u8>> = inputs.collect();
    for folder in ["corpus"].into_iter().chain((target == "screen").then_some("corpus/screen")) {
        let bodies = files(folder, "jsonl").into_iter().flat_map(|(_, file)| lines::<Line>(&file));
        seeds.extend(bodies.map(|line| line.body.into_bytes()));
    }
    if target == "reply" {
        let cases = lines::<serde_json::Value>(&path("corpus/replies/cases.jsonl"));
        seeds.extend(cases.iter().filter_map(|case| case["reply"].as_str()).map(Vec::from));
    }
    seeds
}
