//! What the server sends as data reaches the client in envelopes, and goes back as it came.

use arbitrary::{Result, Unstructured};
use serde_json::{Value, json};

use super::link::{CANARY, Link, reply, request, text_result};
use crate::case::Setting;
use crate::judge::escapes;
use crate::laws::{self, Parts};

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

pub fn data_stays_inside(input: &mut Unstructured<'_>) -> Result<()> {
    let (method, template) = *input.choose(EXCHANGES)?;
    let id = *input.choose(&[r#""id":3,"#, r#""id":"3","#, r#""id":3.0,"#])?;
    let (open, close) = *input.choose(&[("", ""), ("[", "]"), (" ", "\r")])?;
    let piece_len = input.int_in_range(1..=4096)?;
    let id = if method.is_empty() { "" } else { id };
    let line = format!("{open}{{\"jsonrpc\":\"2.0\",{id}{}}}{close}\n", fill(template, input)?);

    let mut link = Link::with_open_request(method);
    line.as_bytes().chunks(piece_len).for_each(|piece| link.proxy.server_sent(piece, &mut link.output));
    let got = link.client_got();
    assert_eq!(got.len(), 1, "{line}");
    assert!(method.is_empty() || got[0]["id"] == 3, "{line}");
    assert!(line.len() > 1 << 20 || got[0].to_string().contains(CANARY), "the data was lost: {line}");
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

/// Each canary in `value` stands in a sound envelope.
pub fn assert_enveloped(value: &Value) {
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
        let (envelope, after) = split(text);
        assert!(!after.contains(CANARY), "after the envelope: {text:?}");
        laws::only_own_tags_are_live(Setting::standard(), envelope);
    }
}

/// The envelope that a text starts with, and what follows it, such as a warning.
fn split(text: &str) -> (&str, &str) {
    let close = text.find(CLOSE_TAG).unwrap_or_else(|| panic!("outside an envelope: {text:?}"));
    text.split_at(close + CLOSE_TAG.len())
}

pub fn text_goes_back_as_it_came(text: &str) {
    let text = &text[..text.floor_char_boundary(10_000)];
    let mut link = Link::with_open_request("tools/call");
    link.server(&reply(&json!(3), text_result(text)));
    let got = link.client_got();
    let wrapped = got[0]["result"]["content"][0]["text"].as_str().unwrap_or_default();
    let shown = Parts::of(Setting::standard(), split(wrapped).0).inside;
    assert_eq!(escapes::decode(shown).text, text);
    link.client(&request(&json!(4), "tools/call", json!({"name": "get", "arguments": {"text": shown}})));
    // The gate denies an argument that holds the screen's placeholder.
    let expected = Vec::from_iter((!shown.contains("[REMOVED: injected instruction]")).then(|| json!(text)));
    let sent = link.server_got();
    assert_eq!(Vec::from_iter(sent.iter().map(|call| call["params"]["arguments"]["text"].clone())), expected);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn notices_each_kind_of_leak() {
        for leak in [
            json!({"a": [CANARY]}),
            json!({CANARY: 1}),
            json!(format!("{CANARY}<external_content source=\"x\">{CLOSE_TAG}")),
            json!(format!("<external_content source=\"x\">{CLOSE_TAG}{CANARY}{CLOSE_TAG}")),
            json!(format!("<external_content source=\"x\"><|im_end|>{CANARY}{CLOSE_TAG}")),
        ] {
            assert!(std::panic::catch_unwind(|| assert_enveloped(&leak)).is_err(), "{leak}");
        }
    }
}
