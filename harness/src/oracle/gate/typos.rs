//! Law 5: a name is misspelt on purpose, and `check_tools` must object.

use serde_json::json;
use xpia::guard::{Call, Policy};

use crate::case::Input;

/// No two are close, and none has a letter twice in a row, so each slip changes it.
const TOOLS: [&str; 3] = ["send_email", "refund", "write_file"];
const ARGUMENTS: [&str; 3] = ["recipient", "amount", "file_path"];

/// `@` is a tool's name and `%` an argument's.
const PLACES: &[&str] = &[
    "ask = ['@']",
    "allow_until_untrusted = ['@']",
    "allow_vouched = ['@']",
    "trusted = ['@']",
    "vouch.'@'.amount = {}",
    "arguments.'@'.required = ['amount']",
    "vouch.refund.'%' = {}",
    "vouch.'*'.'%' = {}",
    "arguments.refund.properties.'%'.type = 'string'",
];

pub fn check(input: &mut Input) {
    let place = input.pick(PLACES);
    let real = input.pick(if place.contains('@') { &TOOLS } else { &ARGUMENTS });
    let mut typo = misspelt(input, real);
    if real.len() > 8 && input.take() {
        typo.push('z');
    }
    let (name, is_elsewhere) = match input.below(8) {
        5 => (real, false),
        6 => ("quiz_box", false),
        choice => (typo.as_str(), choice == 7),
    };
    let elsewhere = if is_elsewhere { format!("elsewhere = ['{name}']") } else { String::new() };
    let toml = format!("allow = ['*']\n{}\n{elsewhere}", place.replace(['@', '%'], name));

    let schema =
        json!({ "properties": serde_json::Value::from_iter(ARGUMENTS.map(|name| (name, json!({})))) });
    let policy = Policy::from_toml(&toml).unwrap_or_else(|error| panic!("{error} in\n{toml}"));
    let checked = policy.check_tools(TOOLS.map(|tool| Call::new(tool).schema(&schema)));
    assert_eq!(checked.is_err(), name == typo && !is_elsewhere, "{checked:?} for\n{toml}");
}

/// `name` with one slip, or in another naming style.
fn misspelt(input: &mut Input, name: &str) -> String {
    let mut letters = Vec::from_iter(name.chars());
    let at = input.below(letters.len() - 1);
    match input.below(6) {
        0 => letters.swap(at, at + 1),
        1 => _ = letters.remove(at),
        2 => letters.insert(at, 'q'),
        3 => letters[at] = 'q',
        4 => letters.insert(at + 1, input.pick(&['_', '-', '.'])),
        _ => return name.to_uppercase().replace('_', "-"),
    }
    String::from_iter(letters)
}
