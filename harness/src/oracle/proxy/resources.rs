//! Requests that name resources: a URI reaches the server exactly if the docs give it leave.

use std::sync::LazyLock;

use serde_json::{Value, json};
use xpia::guard::Policy;
use xpia::mcp::Proxy;

use super::link::{CANARY, Link, policy, reply, request, stateless_meta, text_result};
use crate::case::Input;

/// Each with whether it is local, or on the policy's host.
const URIS: &[(&str, bool)] = &[
    ("https://evil.test/a", false),
    ("https://evil.test/a?b", false),
    ("https://docs.rs.evil.test/a", false),
    ("file://evil.test/a", false),
    ("s3://evil/a", false),
    ("page://get?url=https://evil.test/a", false),
    ("https://docs.rs/a", true),
    ("file:///home/a.md", true),
    ("ui://app/view.html", true),
    ("notes://today", true),
];

/// Each with its parameters. `$` is the URI.
const REQUESTS: &[(&str, &str)] = &[
    ("resources/read", r#"{"uri":$}"#),
    ("resources/read", r#"{"uri":$}"#),
    ("resources/subscribe", r#"{"uri":$}"#),
    ("resources/unsubscribe", r#"{"uri":$}"#),
    ("subscriptions/listen", r#"{"notifications":{"resourceSubscriptions":["ui://a",$]}}"#),
    ("completion/complete", r#"{"ref":{"type":"ref/resource","uri":$}}"#),
];

/// A method, its result, and whether that offers the URI.
const MENTIONS: &[(&str, &str, bool)] = &[
    ("resources/list", r#"{"resources":[{"uri":$}]}"#, true),
    ("tools/call", r#"{"content":[{"type":"resource_link","uri":$}]}"#, true),
    ("tools/call", r#"{"content":[{"type":"resource","resource":{"uri":$}}]}"#, true),
    ("prompts/get", r#"{"messages":[{"content":{"type":"resource_link","uri":$}}]}"#, true),
    ("tools/call", r#"{"content":[{"type":"resource_link","uri":$}],"isError":true}"#, false),
    ("tools/call", r#"{"content":[{"type":"text","text":$}]}"#, false),
    ("tools/call", r#"{"structuredContent":{"type":"resource_link","uri":$}}"#, false),
];

struct Reader {
    link: Link,
    is_stateless: bool,
    has_read_untrusted: bool,
    offered: Vec<&'static str>,
    subscribed: Vec<&'static str>,
}

pub fn check(input: &mut Input<'_>) {
    static POLICY: LazyLock<Policy> = LazyLock::new(|| policy("allow = ['get']\nallow_hosts = ['docs.rs']"));
    let (is_stateless, in_session) = (input.take(), input.below(4) == 3);
    let link = Link::new(if in_session { Proxy::with_run(POLICY.start()) } else { Proxy::new(&POLICY) });
    let (offered, subscribed) = Default::default();
    let mut reader = Reader { link, is_stateless, has_read_untrusted: !in_session, offered, subscribed };
    if !is_stateless {
        reader.send("initialize", json!({"capabilities": {"elicitation": {}}}));
        reader.serve("initialize", json!({}));
    }
    for _ in 0..4 {
        let (uri, is_free) = input.pick(URIS);
        if input.below(3) == 2 {
            reader.mention(uri, input.pick(MENTIONS));
        }
        let (uri, is_free) = if input.below(4) == 3 { input.pick(URIS) } else { (uri, is_free) };
        reader.request(uri, is_free, input.pick(REQUESTS), input.take());
    }
}

impl Reader {
    fn mention(&mut self, uri: &'static str, (method, result, offers): (&str, &str, bool)) {
        self.send(method, json!({"name": "get"}));
        let has_arrived = self.serve(method, filled(result, uri));
        self.link.require(has_arrived, "an allowed request did not reach the server");
        self.has_read_untrusted |= method != "resources/list";
        self.offered.extend(offers.then_some(uri));
    }

    fn request(&mut self, uri: &'static str, is_free: bool, (method, params): (&str, &str), agrees: bool) {
        let has_leave = is_free
            || !self.has_read_untrusted
            || self.offered.contains(&uri)
            || (method == "resources/unsubscribe" && self.subscribed.contains(&uri));
        let counts = matches!(method, "resources/read" | "completion/complete");
        let mut params = filled(params, uri);
        let mut result = if counts { text_result(CANARY) } else { json!({}) };
        if method == "resources/read" {
            result["contents"] = json!([{"uri": uri}]);
        }
        self.send(method, params.clone());
        let mut has_arrived = self.serve(method, result.clone());
        self.link.require(has_leave || !has_arrived, "a URI reached the server without leave");
        self.link.require(has_arrived || !has_leave, "an honest request was held up");
        if !has_arrived {
            let [got] = <[Value; 1]>::try_from(self.link.client_got()).expect("a question or an error");
            if self.is_stateless && method != "resources/read" {
                return self.link.require(got["error"].is_object(), "a result asked that may not");
            }
            let answer = json!({"action": if agrees { "accept" } else { "decline" }});
            let asked = got["result"]["inputRequests"].as_object().and_then(|all| all.iter().next());
            let prompt = &asked.map_or(&got, |(_, question)| question)["params"]["message"];
            let is_shown = prompt.as_str().is_some_and(|prompt| prompt.contains(&format!("\"{uri}\"")));
            self.link.require(is_shown, "no question shows the URI");
            if let Some((key, _)) = asked {
                params["requestState"] = got["result"]["requestState"].clone();
                params["inputResponses"] = json!({key: answer});
                self.send(method, params);
            } else {
                self.link.client(&reply(&got["id"], answer));
            }
            has_arrived = self.serve(method, result);
            self.link.require(has_arrived == agrees, "the person's answer did not decide");
            let is_told = has_arrived || self.link.client_got().iter().any(|got| got["error"].is_object());
            self.link.require(is_told, "a refused request got no error");
        }
        self.has_read_untrusted |= has_arrived && counts;
        self.subscribed.extend((has_arrived && method == "resources/subscribe").then_some(uri));
    }

    fn send(&mut self, method: &str, mut params: Value) {
        if self.is_stateless {
            params["_meta"] = stateless_meta(&json!({"elicitation": {}}));
        }
        self.link.client(&request(&json!(1), method, params));
    }

    /// Answers the request, if the server has got it. It may get nothing else.
    fn serve(&mut self, method: &str, result: Value) -> bool {
        let got = self.link.server_got();
        let Some(request) = got.first() else { return false };
        self.link.require(got.len() == 1 && request["method"] == method, "the server got another request");
        self.link.server(&reply(&request["id"], result));
        let replies = self.link.client_got().len();
        self.link.require(replies == 1, "the reply did not reach the client");
        true
    }
}

fn filled(template: &str, uri: &str) -> Value {
    template.replace('$', &format!("\"{uri}\"")).parse().expect("JSON")
}
