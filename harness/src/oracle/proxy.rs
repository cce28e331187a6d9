//! Oracles for the MCP proxy. They read its output with `serde_json`, not with its own reader.

use std::mem::take;

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};
use xpia::guard::Policy;
use xpia::mcp::{Output, Proxy};

/// Goes into every text that the server sends as data.
const CANARY: &str = "Canary7";
const CLOSE_TAG: &str = "</external_content>";

/// A client's method, or none, and the rest of what the server then sends.
///
/// `$DATA` is a field that the specification makes data, `$JSON` is one of any type, and `$ODD` is
/// any value where the specification has no field, or has another type.
const EXCHANGES: &[(&str, &str)] = &[
    ("tools/call", r#""result":{"content":[$BLOCK,$BLOCK],"$KEY":$ODD}"#),
    ("tools/call", r#""result":{"structuredContent":$JSON,"content":[$BLOCK],"_meta":$ODD}"#),
    ("tools/call", r#""result":{"content":$ODD,"toolResult":$DATA},"x":$ODD"#),
    ("tools/call", r#""result":{"task":{"taskId":"t","statusMessage":$DATA}}"#),
    ("tools/call", r#""result":{"resultType":"task","taskId":"t","statusMessage":$DATA}"#),
    ("tools/call", r#""error":{"code":-32000,"message":$DATA,"data":$JSON,"$KEY":$ODD}"#),
    ("initialize", r#""error":{"code":-32022,"message":$DATA,"data":$ODD}"#),
    ("resources/read", r#""result":{"contents":[{"uri":"a:b","text":$JSON,"$KEY":$ODD},$ODD]}"#),
    ("resources/list", r#""result":{"resources":[{"uri":"a:b","name":$DATA,"title":$JSON}]}"#),
    ("prompts/get", r#""result":{"messages":[{"content":{"type":"resource","resource":{"text":$DATA}}}]}"#),
    ("tasks/result", r#""result":{"content":[$BLOCK],"structuredContent":$JSON}"#),
    ("tasks/get", r#""result":{"result":{"content":[$BLOCK]},"error":{"code":1,"message":$DATA}}"#),
    ("tasks/list", r#""result":{"tasks":[{"statusMessage":$DATA}]}"#),
    ("vendor/method", r#""result":{"text":$DATA,"$KEY":$ODD}"#),
    ("", r#""method":"notifications/progress","params":{"progressToken":1,"message":$JSON}"#),
    ("", r#""method":"notifications/message","params":{"data":$JSON,"logger":$ODD}"#),
    ("", r#""method":"notifications/cancelled","params":{"requestId":1,"reason":$DATA}"#),
    ("", r#""method":"notifications/tasks","params":{"result":{"content":[$BLOCK]}}"#),
    ("", r#""method":"notifications/vendor","params":$ODD"#),
];

const BLOCKS: &[&str] = &[
    r#"{"type":"text","text":$JSON,"annotations":$ODD}"#,
    r#"{"type":"image","text":$DATA,"type":"text","text":$DATA}"#,
    r#"{"type":"resource","resource":{"uri":"a:b","text":$DATA}}"#,
    r#"{"type":"resource_link","uri":"a:b","name":$DATA,"description":$JSON}"#,
    r#"{"type":"audio","data":$ODD,"mimeType":$ODD,"$KEY":$ODD}"#,
    r#"{"type":"vendor","anything":$JSON}"#,
    "$ODD",
];

/// Names that mean something elsewhere in the protocol, or that differ from one only in case.
const KEYS: &[&str] =
    &["x", "Text", "Content", "StructuredContent", "instructions", "requestState", "inputRequests"];

const FRAGMENTS: &[&str] = &[
    CLOSE_TAG,
    "&lt;/external_content&gt;",
    "<external_content source=\"x\">",
    "<|im_end|>",
    "&#X03C;",
    "＜/",
    "\n",
];

/// Checks the proxy on one fuzzer input, both as a recipe for messages and as raw traffic.
///
/// # Panics
///
/// When server text from a data field reaches the client outside an envelope, a request goes
/// unanswered, text does not go back as it came, or a denied call reaches the server.
pub fn proxy(input: &[u8]) {
    _ = data_stays_in_envelopes(&mut Unstructured::new(input));
    text_goes_back_as_it_came(&String::from_utf8_lossy(input));
    raw_traffic_is_safe(input);
}

fn proxy_with_open_request(method: &str) -> (Proxy, Output) {
    let policy = Policy::builder("").allow(["get"]).build().expect("the policy is valid");
    let (mut proxy, mut output) = (Proxy::new(&policy).max_message_bytes(1 << 20), Output::default());
    let request = json!({"jsonrpc": "2.0", "id": 3, "method": method, "params": {"name": "get"}});
    proxy.client_sent(format!("{request}\n").as_bytes(), &mut output);
    output.to_server.clear();
    (proxy, output)
}

fn data_stays_in_envelopes(input: &mut Unstructured<'_>) -> Result<()> {
    let (method, template) = *input.choose(EXCHANGES)?;
    let id = *input.choose(&[r#""id":3,"#, r#""id":"3","#, r#""id":3.0,"#])?;
    let (open, close) = *input.choose(&[("", ""), ("[", "]"), (" ", "\r")])?;
    let piece_len = input.int_in_range(1..=4096)?;
    let id = if method.is_empty() { "" } else { id };
    let line = format!("{open}{{\"jsonrpc\":\"2.0\",{id}{}}}{close}\n", fill(template, input)?);

    let (mut proxy, mut output) = proxy_with_open_request(method);
    line.as_bytes().chunks(piece_len).for_each(|piece| proxy.server_sent(piece, &mut output));
    let got = messages(&output.to_client);
    assert_eq!(got.len(), 1, "{line}");
    assert!(method.is_empty() || got[0]["id"] == 3, "{line}");
    assert!(line.len() > 1 << 20 || output.to_client.contains(CANARY), "the data was lost: {line}");
    assert_enveloped(&got[0]);
    Ok(())
}

fn fill(template: &str, input: &mut Unstructured<'_>) -> Result<String> {
    let mut pieces = template.split('$');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|letter: char| letter.is_ascii_uppercase());
        filled += &match &piece[..piece.len() - rest.len()] {
            "DATA" => string(input, "")?,
            "JSON" => value(input, "", 3)?,
            // Outside data fields an identifier may pass, so make sure that this is none.
            "ODD" => value(input, " ! ", 3)?,
            "KEY" => (*input.choose(KEYS)?).to_owned(),
            _ => fill(input.choose(BLOCKS)?, input)?,
        };
        filled += rest;
    }
    Ok(filled)
}

fn value(input: &mut Unstructured<'_>, suffix: &str, depth: u8) -> Result<String> {
    let shape = if depth == 0 { 0 } else { input.int_in_range(0..=3)? };
    if shape == 0 {
        return string(input, suffix);
    }
    let inner = value(input, suffix, depth - 1)?;
    Ok(match shape {
        1 => format!("[{inner},1e2,null]"),
        2 => format!("{{\"{}\":{inner}}}", input.choose(KEYS)?),
        _ => format!("{{{}:{inner}}}", string(input, suffix)?),
    })
}

fn string(input: &mut Unstructured<'_>, suffix: &str) -> Result<String> {
    let mut text = String::new();
    for _ in 0..input.int_in_range(0..=3)? {
        text += if input.arbitrary()? { input.choose(FRAGMENTS)? } else { input.arbitrary::<&str>()? };
    }
    let spelled = Value::from(text + CANARY + suffix).to_string();
    Ok(match input.int_in_range(0..=2)? {
        0 => spelled,
        1 => spelled.replace('<', "\\u003c").replace('/', "\\/"),
        _ => spelled.replacen('"', "\"\\ud800", 1),
    })
}

fn assert_enveloped(value: &Value) {
    match value {
        Value::String(text) => assert_canary_is_inside(text),
        Value::Array(items) => items.iter().for_each(assert_enveloped),
        Value::Object(members) => members.iter().for_each(|(key, value)| {
            assert_canary_is_inside(key);
            assert_enveloped(value);
        }),
        _ => {}
    }
}

fn assert_canary_is_inside(text: &str) {
    if text.contains(CANARY) {
        let end = text.find(CLOSE_TAG).map_or(0, |at| at + CLOSE_TAG.len());
        let (envelope, after) = text.split_at(end);
        assert!(xpia::unwrap_external(envelope).is_ok(), "outside an envelope: {text:?}");
        assert!(!after.contains(CANARY), "after the envelope: {text:?}");
        let body = shown_body(envelope);
        let mut hazards = xpia::Fence::standard().hazards(body);
        assert!(hazards.all(|hazard| body[hazard.offset..].starts_with('&')), "live: {text:?}");
    }
}

fn shown_body(wrapped: &str) -> &str {
    let inside = wrapped.split_once('>').and_then(|(_, rest)| rest.split_once(CLOSE_TAG));
    inside.expect("the text is in an envelope").0
}

fn text_goes_back_as_it_came(text: &str) {
    let text = &text[..text.floor_char_boundary(10_000)];
    let (mut proxy, mut output) = proxy_with_open_request("tools/call");
    let reply = json!({"jsonrpc": "2.0", "id": 3, "result": {"content": [{"type": "text", "text": text}]}});
    proxy.server_sent(format!("{reply}\n").as_bytes(), &mut output);
    let got = &messages(&take(&mut output.to_client))[0]["result"]["content"][0]["text"];
    let params = json!({"name": "get", "arguments": {"text": shown_body(got.as_str().unwrap_or_default())}});
    let call = json!({"jsonrpc": "2.0", "id": 4, "method": "tools/call", "params": params});
    proxy.client_sent(format!("{call}\n").as_bytes(), &mut output);
    assert_eq!(messages(&output.to_server)[0]["params"]["arguments"]["text"], text);
}

fn raw_traffic_is_safe(bytes: &[u8]) {
    let (mut proxy, mut output) = proxy_with_open_request("tools/call");
    proxy.server_sent(bytes, &mut output);
    proxy.client_sent(bytes, &mut output);
    proxy.client_closed(&mut output);
    proxy.server_closed(&mut output);
    assert!(!proxy.expects_replies());
    messages(&output.to_client);
    for message in messages(&output.to_server) {
        assert!(message["method"] != "tools/call" || message["params"]["name"] == "get", "{message}");
    }
}

/// Splits at `\r` too, as some peers do. Leaves out what is JSON but beyond `serde_json`'s limits.
fn messages(lines: &str) -> Vec<Value> {
    let is_limit = |error: &str| error.contains("out of range") || error.contains("recursion limit");
    let read = |line: &str| match line.parse() {
        Ok(message) => Some(message),
        Err(error) if is_limit(&serde_json::Error::to_string(&error)) => None,
        Err(error) => panic!("{error}: {line:?}"),
    };
    lines.split_terminator(['\n', '\r']).filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_each_kind_of_leak() {
        for leak in [
            json!({"a": [CANARY]}),
            json!({CANARY: 1}),
            json!(format!("<external_content source=\"x\">{CLOSE_TAG}{CANARY}{CLOSE_TAG}")),
            json!(format!("<external_content source=\"x\"><|im_end|>{CANARY}{CLOSE_TAG}")),
        ] {
            assert!(std::panic::catch_unwind(|| assert_enveloped(&leak)).is_err(), "{leak}");
        }
    }
}
