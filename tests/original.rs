//! What entrabot's `xpia` module returns, observed by running it. Ours returns the same bytes.

use serde::Deserialize;
use xpia::Provenance;
use xpia::chrono::DateTime;

#[derive(Deserialize)]
struct Case {
    call: String,
    body: String,
    source: Option<String>,
    sender: Option<String>,
    received_at: Option<String>,
    output: String,
}

#[test]
fn every_observed_call_gives_the_same_bytes() {
    for line in include_str!("data/original.jsonl").lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let mut from = case.source.map(Provenance::new).unwrap_or_default();
        if let Some(sender) = case.sender {
            from = from.sender(sender);
        }
        if let Some(time) = case.received_at {
            from = from.received_at(DateTime::parse_from_rfc3339(&time).unwrap());
        }
        let output = match case.call.as_str() {
            "wrap_external" => {
                let content = xpia::unwrap_external(&case.output).unwrap();
                assert_eq!((&*content.body, &content.provenance()), (&*case.body, &from));
                xpia::wrap_external(&case.body, &from)
            }
            "wrap_for_channel" => xpia::wrap_for_channel(&case.body, &from),
            "channel_safe_text" => xpia::channel_safe_text(&case.body),
            other => panic!("unknown call {other}"),
        };
        assert_eq!(output, case.output);
    }
}
