//! Every operation that takes outside text.

use std::hint::black_box;
use std::io::{self, Write};
use std::sync::LazyLock;

use serde_json::json;
use xpia::grammar::{Marker, Token};
use xpia::guard::{Policy, ReplyFilter, screen};
use xpia::internals::CodePointEncoder;
use xpia::mcp::{Output, Proxy};
use xpia::{Fence, Provenance};

/// One that reserves nothing, and one with names and tokens that repeated text can start again and again.
pub fn fences() -> [Fence; 2] {
    let other = Fence::new("tool_output").and_then(|fence| fence.reserve_names(["data"]));
    [Fence::default(), other.and_then(|fence| fence.reserve_tokens(["@@END@@", "\u{200B}!", ">>>"])).unwrap()]
}

pub struct Operation {
    pub name: &'static str,
    /// Whether it takes the fence.
    pub is_fenced: bool,
    pub run: fn(&Fence, &str),
    /// The size of what it is given for a text.
    pub input_len: fn(&str) -> usize,
}

const fn fenced(name: &'static str, run: fn(&Fence, &str)) -> Operation {
    Operation { name, is_fenced: true, run, input_len: str::len }
}

const fn alone(name: &'static str, run: fn(&Fence, &str)) -> Operation {
    Operation { name, is_fenced: false, run, input_len: str::len }
}

fn keep<T>(result: T) {
    black_box(result);
}

pub const ALL: &[Operation] = &[
    fenced("wrap", |fence, text| keep(fence.wrap(text, &Provenance::default()))),
    fenced("wrap a value", |fence, text| keep(fence.wrap("", &Provenance::new(text)))),
    fenced("wrap within a limit", |fence, text| {
        keep(fence.wrap_within(text, &Provenance::default(), text.len()))
    }),
    fenced("stream", stream),
    fenced("code points", |fence, text| {
        keep(CodePointEncoder::new(fence).edits(&Vec::from_iter(text.chars().map(u32::from))))
    }),
    fenced("unwrap", |fence, text| {
        keep(fence.unwrap(&format!("<{0} source=\"\">{text}</{0}>", fence.name())).is_ok())
    }),
    fenced("unwrap any text", |fence, text| keep(fence.unwrap(text).is_ok())),
    fenced("bracket form", |fence, text| keep(fence.wrap_for_channel(text, &Provenance::default()))),
    fenced("bracket value", |fence, text| keep(fence.wrap_for_channel("", &Provenance::new(text)))),
    fenced("bracket form within a limit", |fence, text| {
        keep(fence.wrap_for_channel_within(text, &Provenance::default(), text.len()));
    }),
    fenced("channel field", |fence, text| keep(fence.channel_safe_text(text))),
    fenced("JSON", |fence, text| keep(fence.dumps_for_envelope(text))),
    fenced("inspect", inspect),
    Operation { input_len: |text| log_of(text).len(), ..fenced("inspect a log", inspect_log) },
    fenced("strip", |fence, text| keep(fence.strip(text))),
    fenced("reply", |fence, text| keep(ReplyFilter::for_fence(fence).clean(text))),
    fenced("reply in chunks", reply_in_chunks),
    alone("unescape", |_, text| keep(xpia::unescape(text))),
    alone("trees", |_, text| keep((Marker::parse(text).is_ok(), Token::parse(text).is_ok()))),
    alone("screen", |_, text| keep(screen(text).redact(text))),
    Operation { input_len: |text| 4 * text.len(), ..alone("gate", gate) },
    Operation { input_len: |text| json!(text).to_string().len(), ..alone("proxy", proxy) },
];

fn stream(fence: &Fence, text: &str) {
    let mut writer = fence.writer(io::sink(), &Provenance::default());
    text.as_bytes().chunks(100).for_each(|chunk| writer.write_all(chunk).unwrap());
    writer.finish().unwrap();
}

fn reply_in_chunks(fence: &Fence, mut text: &str) {
    let mut filter = ReplyFilter::for_fence(fence);
    while !text.is_empty() {
        let (chunk, rest) = text.split_at(text.ceil_char_boundary(16));
        keep(filter.push(chunk));
        text = rest;
    }
    keep(filter.finish());
}

fn inspect(fence: &Fence, text: &str) {
    let inspection = fence.inspection(text);
    keep(inspection.envelopes().map(|envelope| inspection.escapes(&envelope).count()).sum::<usize>());
    keep(inspection.problems().count());
}

/// The text as lines of a log, and as a tool's result in it.
fn log_of(text: &str) -> String {
    format!("{}\n{text}", json!({ "role": "tool", "content": text }))
}

fn inspect_log(fence: &Fence, text: &str) {
    for record in fence.inspect_log(log_of(text).as_bytes()) {
        record.unwrap().passages().for_each(|passage| keep(passage.inspection().transcript()));
    }
}

/// The text as the user's words, as a result, and in each role of an argument.
fn gate(_: &Fence, text: &str) {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| {
        let rule = "{ from = { t = '$' }, seen_links = true, under = ['/'], except = ['.env'] }";
        Policy::from_toml(&format!("allow_vouched = ['t']\nvouch.t.to = {rule}")).unwrap()
    });
    let run = POLICY.start();
    run.user_said(text).unwrap();
    keep(run.after_tool("t", text));
    for key in ["to", "body"] {
        keep(run.before_tool("t", &json!({ key: format!("/{text}") })).is_ok());
    }
}

/// A call whose argument, and one whose result, holds the text.
fn proxy(_: &Fence, text: &str) {
    let (mut proxy, mut output) =
        (Proxy::new(&Policy::from_toml("allow = ['*']").unwrap()), Output::default());
    // The first may be denied.
    for (id, argument) in [(2, text), (1, "")] {
        let params = json!({"name": "t", "arguments": {"a": argument}});
        let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
        proxy.client_sent(format!("{call}\n").as_bytes(), &mut output);
    }
    let result = json!({"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": text}]}});
    proxy.server_sent(format!("{result}\n").as_bytes(), &mut output);
    assert!(output.to_client.len() > text.len(), "the result was not passed on");
}
