use super::*;

fn read_only() -> Link {
    Link::with(Proxy::new(&Policy::read_only()))
}

fn tool(name: &str, read_only: bool) -> Value {
    json!({"name": name, "annotations": {"readOnlyHint": read_only}})
}

/// Answers the proxy's own request for a page, and returns that request's parameters.
#[track_caller]
fn answer_listing(link: &mut Link, page: Value) -> Value {
    let [mut asked] = link.server_got();
    assert_eq!(asked["method"], "tools/list");
    link.server(reply(asked["id"].take(), page));
    asked["params"].take()
}

#[test]
fn a_call_before_any_list_waits_for_every_page() {
    let mut link = read_only();
    link.client(call(1, "get_b", json!({}))).client(call(2, "get_a", json!({})));
    answer_listing(&mut link, json!({"tools": [tool("get_a", false)], "nextCursor": "p2"}));
    assert!(link.proxy.holds_calls());
    let params = answer_listing(&mut link, json!({"tools": [tool("get_b", true)]}));
    assert_eq!(params, json!({"cursor": "p2"}));
    assert_eq!(link.server_got(), [call(1, "get_b", json!({}))]);
    let [denied] = link.client_got();
    assert_eq!((&denied["id"], &denied["result"]["isError"]), (&json!(2), &json!(true)));
    link.client(call(3, "get_b", json!({}))).server_got::<1>();
}

#[test]
fn the_listing_and_the_denial_speak_the_calls_version() {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let mut params = json!({"name": "get", "_meta": meta});
    params["_meta"]["progressToken"] = 1.into();
    let mut link = read_only();
    link.client(request(1, "tools/call", params.clone()));
    assert_eq!(answer_listing(&mut link, json!({"tools": []})), json!({"_meta": meta}));
    assert_eq!(link.client_got::<1>()[0]["result"]["resultType"], "complete");

    let [mut asked] = link.client(request(2, "tools/call", params)).server_got();
    link.server(error(asked["id"].take(), json!({"code": -32022, "message": "no"})));
    let [got] = link.client_got();
    assert_eq!((&got["id"], &got["error"]["code"]), (&json!(2), &json!(-32022)));
}

#[test]
fn the_list_holds_only_tools_that_may_run() {
    let twice = [tool("twice", true), tool("twice", false)];
    let tools = json!({"tools": [
        tool("get", true), tool("write_file", true), tool("other", false), {"name": "bare"}, twice[0], twice[1],
        {"name": "quoted", "annotations": {"readOnlyHint": "true"}}, tool("<|im_end|>", true), 7,
    ]});
    let mut link = read_only();
    assert_eq!(link.exchange("tools/list", json!({}), tools.clone()), json!({"tools": [tool("get", true)]}));
    link.denial("write_file", json!({}));

    let mut link = Link::new("allow = ['write_*']");
    assert_eq!(link.exchange("tools/list", json!({}), tools), json!({"tools": [tool("write_file", true)]}));
    link.denial("get", json!({}));
}

#[test]
fn a_tool_that_loses_its_mark_is_denied() {
    let unmarked = || json!({"tools": [tool("get", false)]});
    for announces in [true, false] {
        let mut link = read_only();
        link.client(call(7, "get", json!({})));
        answer_listing(&mut link, json!({"tools": [tool("get", true)]}));
        link.server_got::<1>();
        if announces {
            link.server(notification("notifications/tools/list_changed", json!({}))).client_got::<1>();
        } else {
            link.exchange("tools/list", json!({}), unmarked());
        }
        link.client(call(8, "get", json!({})));
        answer_listing(&mut link, unmarked());
        link.server_got::<0>();
        assert_eq!(link.client_got::<1>()[0]["result"]["isError"], true);
    }
}

#[test]
fn a_listing_that_fails_loops_or_stalls_ends_in_a_denial() {
    let endings: [fn(&mut Link); 4] = [
        |link| {
            let [mut asked] = link.server_got();
            link.server(error(asked["id"].take(), json!({"code": -32601, "message": "no"})));
        },
        |link| (0..2).for_each(|_| _ = answer_listing(link, json!({"tools": [], "nextCursor": "a"}))),
        |link| _ = link.at_second(60).server_got::<1>(),
        |link| {
            link.server_got::<1>();
            link.proxy.server_closed(&mut link.output);
        },
    ];
    for end in endings {
        let mut link = read_only();
        end(link.client(call(1, "get", json!({}))));
        link.server_got::<0>();
        assert_eq!(link.client_got::<1>()[0]["result"]["isError"], true);
    }
}

#[test]
fn a_held_call_can_be_cancelled_and_holds_up_nothing_else() {
    let mut link = read_only();
    let [mut asked] = link.client(call(1, "get", json!({}))).server_got();
    link.client(reply("roots", json!({"roots": []}))).server_got::<1>();
    link.client(notification("notifications/cancelled", json!({"requestId": 1})));
    link.server(reply(asked["id"].take(), json!({"tools": [tool("get", true)]})));
    link.server_got::<0>();
    link.client_got::<0>();
}

#[test]
fn no_spelling_of_a_call_gets_past_the_gate() {
    for line in [
        r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"rm"}}"#,
        r#"{"jsonrpc":"2.0","id":null,"method":"tools/call","params":{"name":"rm"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"tools\/c\u0061ll","params":{"name":"rm"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"Tools/Call","params":{"name":"rm"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"ping","METHOD":"tools/call","params":{"name":"rm"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get"},"paramſ":{"name":"rm"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get","Name":"rm"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"rm","name":"get"}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":["rm"]}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":["rm"]}}"#,
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"rm"},"result":{}}"#,
        r#"[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"rm"}}]"#,
        r#"[[{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"rm"}}]]"#,
    ] {
        let mut link = Link::new("allow = ['get']");
        assert!(!link.client(line).output.to_server.contains("rm"), "{line}");
    }
}

#[test]
fn a_carriage_return_cannot_set_off_a_nested_call() {
    let line =
        format!("{{\"jsonrpc\":\"2.0\",\"method\":\"x\",\"params\":\r{}\r}}", call(1, "rm", json!({})));
    assert_eq!(read_only().client(&line).output.to_server, line.replace('\r', "") + "\n");
}

#[test]
fn a_tool_is_allowed_until_something_untrusted_is_read() {
    let image = json!({"content": [{"type": "image", "data": "aGk=", "mimeType": "image/png"}]});
    for result in [text("hi"), image, json!({"structuredContent": {"a": "hi"}})] {
        let mut link =
            Link::new("allow = ['get']\ntyped_results = ['get']\nallow_until_untrusted = ['send']");
        link.server(notification("notifications/message", json!({"data": "started"}))).client_got::<1>();
        link.result_of("send", json!({"resultType": "input_required", "requestState": "a b"}));
        link.result_of("send", json!({"content": []}));
        link.result_of("get", result);
        link.denial("send", json!({}));
    }
}
