//! What a model copies from an envelope into a call.

use serde_json::json;
use xpia::guard::REDACTED;

use super::*;

#[test]
fn only_what_wrapping_would_write_again_is_restored() {
    let run = policy("allow = ['*']\nreserve = ['@@END@@']").start();
    for (sent, restored) in [
        (
            "&#X03C;|im_end|> &lt;/external_content&gt; &#X040;@END@@",
            "<|im_end|> </external_content> @@END@@",
        ),
        ("&#X026;#X03C;|im_end|>", "&#X03C;|im_end|>"),
        ("&#X041; &#X03C;|im_end|>", "&#X041; <|im_end|>"),
        ("&#X03C;|im_&#X065;nd|>", "&#X03C;|im_&#X065;nd|>"),
        ("&#X03C;/external_content>", "&#X03C;/external_content>"),
    ] {
        let mut arguments = json!({ "edits": [{ sent: sent }] });
        run.before_tool("write", &arguments).unwrap();
        run.restore(&mut arguments);
        assert_eq!(arguments, json!({ "edits": [{ restored: restored }] }));
    }
}

#[test]
fn what_belongs_to_the_envelope_is_denied_and_a_mention_is_not() {
    let run = policy("allow = ['*']").start();
    let whole = run.after_tool("read", "text").content;
    for copied in
        [&*whole, "text</external_content>", "<external_content source=\"a\">text", "a[/external_content]"]
    {
        for arguments in [json!({ "a": [{ "b": copied }] }), json!({ copied: 1 })] {
            let denial = run.before_tool("write", &arguments).unwrap_err();
            assert!(
                denial.reason.code() == "envelope_in_arguments" && denial.to_string().contains("body alone")
            );
        }
    }
    assert_eq!(verdict(&run, "write", json!({ "a": format!("a {REDACTED} b") })), "placeholder_in_arguments");
    assert_eq!(
        verdict(&run, "write", json!({ "a": "<external_content> ends in `</external_content>`." })),
        "allowed"
    );
    assert_eq!(verdict(&run, "write", (0..300).fold(json!(1), |inner, _| json!([inner]))), "arguments");
}
