//! Runs the `console` blocks of the README and the manual, and compares what they print.

#![cfg(unix)]

use std::path::Path;
use std::process::Command;

/// Each command of a block with its output. A command goes on after `\` and through a here-document.
fn steps(block: &str) -> Vec<(String, String)> {
    let mut steps: Vec<(String, String)> = Vec::new();
    let mut lines = block.lines();
    while let Some(line) = lines.next() {
        let Some(first) = line.strip_prefix("$ ") else {
            steps.last_mut().expect("a block starts with a command").1 += &format!("{line}\n");
            continue;
        };
        let mut command = first.to_owned();
        let end = first
            .split_once("<<'")
            .and_then(|(_, rest)| rest.split_once('\''))
            .map(|(word, _)| format!("\n{word}"));
        while command.ends_with('\\') || end.as_ref().is_some_and(|end| !command.ends_with(end)) {
            command += &format!("\n{}", lines.next().expect("the command goes on"));
        }
        steps.push((command, String::new()));
    }
    steps
}

#[test]
fn console_blocks_print_what_they_show() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let binaries = Path::new(env!("CARGO_BIN_EXE_xpia")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in
        pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md"))
    {
        let (text, scratch) = (std::fs::read_to_string(&page).unwrap(), tempfile::tempdir().unwrap());
        let blocks = text.split("```console\n").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
        for (command, shown) in blocks.flat_map(steps) {
            let mut shell = Command::new("sh");
            shell.arg("-c").arg(format!("exec 2>&1\n{command}")).current_dir(&scratch);
            let printed = shell.env("PATH", &path).env_remove(xpia::SWITCH_VARIABLE).output().unwrap().stdout;
            assert_eq!(
                String::from_utf8(printed).unwrap().trim_end(),
                shown.trim_end(),
                "{}: {command}",
                page.display()
            );
            commands += 1;
        }
    }
    assert!(commands > 0);
}
