//! The policy reader.

use serde_json::json;
use xpia::guard::Policy;

use crate::case::{Input, Origin, Setting};
use crate::laws;

/// Any text is a policy or an error with a real line; a policy allows and trusts only what it names.
pub fn policy(data: &[u8]) {
    #[rustfmt::skip]
    const LINES: &[&str] = &[
        "goal = @", "allow = [@]", "allow = [\"read_*\", @]", "allow_until_untrusted = [@]", "trusted = [@]",
        "typed_results = [@]", "allow_read_only = true", "notice = true", "redact = true", "[arguments.@]",
        "required = [@]", "properties.to = { type = \"string\", pattern = @ }", "\"$ref\" = @", "[[rules]]",
        "[[rules]]\nname = \"r\"\nphrase = @", "[[rules]]\nname = @\nregex = @", "weak = true", "@ = 1",
    ];
    let mut input = Input::new(data);
    let text = input.text();
    let quoted = |text: &str| json!(text).to_string();
    let mut built = String::new();
    for _ in 0..input.below(5) {
        let value = if input.take() { input.text() } else { text.clone() };
        built.extend([&input.pick(LINES).replace('@', &quoted(&value)), "\n"]);
    }
    for toml in [&text, &built] {
        match Policy::from_toml(toml) {
            Ok(policy) => keeps_its_word(&policy, toml, &text),
            Err(error) => {
                let lines = 1..=toml.split('\n').count();
                assert!(error.line().is_none_or(|line| lines.contains(&line)), "{error} in {toml:?}");
                let message = error.to_string();
                assert!(
                    !message.contains(|c| c != '\n' && laws::breaks_line(c)),
                    "a control character in {message:?}"
                );
            }
        }
    }
}

fn keeps_its_word(policy: &Policy, toml: &str, text: &str) {
    // TOML's escapes can spell any name, and a glob can match any.
    let could_name = |tool: &str| toml.contains(tool) || toml.contains(['*', '?', '\\']);
    let run = policy.start();
    for tool in ["send_email", text] {
        match run.before_tool(tool, &json!({ "to": text })) {
            Ok(()) => assert!(could_name(tool), "{tool:?} is allowed by {toml:?}"),
            Err(denial) => {
                assert_eq!(Setting::standard().reserved.live(&denial.to_string()), [0; 0], "{denial}")
            }
        }
        let guarded = run.after_tool(tool, text);
        if policy.trusts(tool) {
            assert!(could_name(tool), "{tool:?} is trusted by {toml:?}");
        } else {
            let source =
                xpia::unwrap_external(&guarded.content).expect("an envelope").source.expect("a source");
            laws::no_forgery(Setting::standard(), &Origin::of(&source), &guarded.content);
            assert_eq!(Setting::standard().reserved.live(&guarded.into_text()).len(), 2, "under {toml:?}");
        }
    }
}
