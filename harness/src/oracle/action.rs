//! The action parser.

use std::sync::LazyLock;

use serde_json::{Value, json};
use xpia::guard::Actions;

use crate::case::{Input, Setting};
use crate::judge::json::{decoded, pieces};
use crate::laws;

/// A reply is accepted if and only if a reader written for this one schema accepts it.
pub fn action(data: &[u8]) {
    static ACTIONS: LazyLock<Actions> = LazyLock::new(|| {
        let action = |name: &str, field: &str, schema: Value| json!({ "type": "object", "properties": { "action": { "const": name }, field: schema }, "required": ["action", field] });
        let actions = [
            action("add_label", "label", json!({ "enum": ["bug", "docs"] })),
            action("close", "of", json!({ "type": "integer", "minimum": 1 })),
            action("ask", "question", json!({ "type": "string" })),
        ];
        Actions::new(&json!({ "oneOf": actions })).expect("a valid schema")
    });
    #[rustfmt::skip]
    const FIELDS: &[&str] = &[
        r#""label":"bug""#, r#""of":7"#, r#""question":"@""#, r#""label":"@""#, r#""of":@"#, r#""@":1"#, r#""of":true"#,
        r#""of":0"#, r#""\u0061ction":"close""#, r#""question":{"a":[1]}"#, "@",
    ];
    let mut input = Input::new(data);
    let text = input.text();
    let name = input.pick(&["add_label", "close", "ask", "delete"]);
    let fields: Vec<&str> = (0..input.pick(&[1, 1, 2, 3])).map(|_| input.pick(FIELDS)).collect();
    let built = format!(r#"{{"action":"{name}",{}}}"#, fields.join(",")).replace('@', &text);
    for reply in [&text, &built] {
        let verdict = ACTIONS.parse(reply);
        let expected = allowed_action(reply.trim_start_matches('\u{FEFF}').trim());
        match &verdict {
            Ok(value) if reply.contains("```") || reply.contains("~~~") => {
                assert!(allowed_action(&value.to_string()).is_some(), "{reply:?}")
            }
            Ok(value) => assert_eq!(Some(value), expected.as_ref(), "{reply:?} is accepted"),
            Err(rejection) => {
                assert!(
                    expected.is_none() || allowed_action(reply).is_none(),
                    "{reply:?} is rejected: {rejection}"
                );
                let message = rejection.to_string();
                assert!(!message.contains(laws::breaks_line), "a control character in {message:?}");
                assert_eq!(Setting::standard().reserved.live(&message), [0; 0], "in {message:?}");
            }
        }
        if let Some(value) = allowed_action(reply) {
            assert_eq!(
                ACTIONS.parse(&format!("```json\n{reply}\n```\n")).ok(),
                Some(value),
                "fenced, {reply:?}"
            );
            assert!(ACTIONS.parse(&format!("{reply}\n{reply}")).is_err(), "twice, {reply:?}");
        }
    }
}

fn allowed_action(reply: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(reply).ok()?;
    // serde_json keeps the last of two equal keys, so count the keys in the text.
    let keys: usize =
        pieces(reply).iter().step_by(2).map(|between| decoded(between).matches(':').count()).sum();
    let fits = match value.get("action")?.as_str()? {
        "add_label" => matches!(value.get("label")?.as_str()?, "bug" | "docs"),
        "close" => value.get("of")?.as_f64().is_some_and(|number| number >= 1.0 && number.fract() == 0.0),
        "ask" => value.get("question")?.is_string(),
        _ => false,
    };
    (fits && keys == 2).then_some(value)
}
