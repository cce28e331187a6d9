//! The ABNF above the parsers is whole, and the same as in the manual. So is the manual's list of tokens.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::Regex;

const MANUAL: &str = include_str!("../docs/format.md");

/// Each rule of the `abnf` blocks in `text`, with its white space folded.
fn rules(text: &str) -> BTreeMap<String, String> {
    let (mut rules, start) = (BTreeMap::new(), Regex::new(r"(?m)^([\w-]+) +=").unwrap());
    for block in text.split("```abnf").skip(1).filter_map(|rest| rest.split("```").next()) {
        let names = start.captures_iter(block).map(|found| found[1].to_owned());
        for (name, rule) in names.zip(start.split(block).skip(1)) {
            let known = rules.insert(name.clone(), Vec::from_iter(rule.split_whitespace()).join(" "));
            assert_eq!(known, None, "{name} is defined twice");
        }
    }
    rules
}

#[test]
fn the_source_and_the_manual_have_the_same_rules() {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/grammar")).unwrap();
    let source: String = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let comments = source.lines().filter_map(|line| line.trim_start().strip_prefix("/// "));
    assert_eq!(rules(&Vec::from_iter(comments).join("\n")), rules(MANUAL));
}

#[test]
fn every_rule_that_is_used_is_defined() {
    let rules = rules(MANUAL);
    assert!(rules.len() > 60);
    let parts = Regex::new(r#"(?:%s)?"[^"]*"|<[^>]*>|%x[\w.-]+|;.*|([A-Za-z][\w-]*)"#).unwrap();
    for (name, rule) in &rules {
        for used in parts.captures_iter(rule).filter_map(|part| part.get(1)).map(|used| used.as_str()) {
            let is_core = ["ALPHA", "DIGIT", "DQUOTE", "HEXDIG"].contains(&used);
            assert!(is_core || rules.contains_key(used), "{name} uses {used}");
        }
    }
}

#[test]
fn the_tables_of_tokens_are_true() {
    for (heading, is_escaped) in [("| Models | Escaped |", true), ("| Models | Left out |", false)] {
        let rows = MANUAL.lines().skip_while(|line| *line != heading).take_while(|line| !line.is_empty());
        let tokens = Vec::from_iter(rows.flat_map(|row| row.split('`').skip(1).step_by(2)));
        assert!(tokens.len() > 30);
        for token in tokens.iter().map(|token| token.replace("\\|", "|")) {
            assert_eq!(xpia::escape(&token).starts_with("&#X0"), is_escaped, "{token}");
        }
    }
}
