use super::*;

fn with_open_ping() -> Link {
    let mut link = Link::with(Proxy::new(&Policy::read_only()).max_message_bytes(2000));
    link.client(request(3, "ping", json!({}))).server_got::<1>();
    link
}

#[track_caller]
fn assert_failed(link: &mut Link, id: u32) {
    let [got] = link.client_got();
    assert_eq!((&got["id"], &got["error"]["code"]), (&json!(id), &json!(-32603)), "{got}");
    assert!(!got.to_string().contains("LEAK"), "{got}");
}

#[test]
fn what_is_not_changed_keeps_its_bytes() {
    let mut link = Link::allowing_all();
    let call = r#"{"params": {"name": "t", "arguments": {"n": 1.50, "s": "\u00e9\/"}}, "id": 1e0, "method": "tools/call", "jsonrpc": "2.0"}"#;
    assert_eq!(link.client(call).output.to_server, format!("{call}\n"));
    link.server(r#"{"result":{"z":12345678901234567890123,"a":-0.0E+1,"\u0062":"\u0041","content":"x"},"id":1,"jsonrpc":"2.0"}"#);
    let kept = r#"{"result":{"z":12345678901234567890123,"a":-0.0E+1,"\u0062":"\u0041","content":["#;
    assert!(link.output.to_client.starts_with(kept), "{}", link.output.to_client);
    assert!(link.output.to_client.ends_with("\"id\":1e0,\"jsonrpc\":\"2.0\"}\n"));
}

#[test]
fn a_reply_matches_once_and_gets_the_clients_id() {
    for id in [json!("3"), json!(3.0), json!(" 3")] {
        let mut link = with_open_ping();
        link.server(reply(4, json!({}))).server(reply(Value::Null, json!({}))).client_got::<0>();
        assert_eq!(link.server(reply(id, json!({}))).client_got(), [reply(3, json!({}))]);
        link.server(reply(3, json!({}))).client_got::<0>();
    }
}

#[test]
fn ids_of_both_types_can_be_open_but_not_one_id_twice() {
    let mut link = Link::allowing_all();
    link.client(call(3, "number", json!({}))).client(call("3", "string", json!({}))).server_got::<2>();
    link.client(request(3, "initialize", json!({}))).server_got::<0>();
    assert_eq!(link.client_got::<1>()[0]["error"]["code"], -32600);
    let got = link.server(json!([reply("3", text("")), reply(3, text(""))])).client_got();
    assert_eq!(
        got,
        [reply("3", text(&envelope("tool:string", ""))), reply(3, text(&envelope("tool:number", "")))]
    );
}

#[test]
fn a_batch_is_judged_message_by_message() {
    let mut link = Link::new("allow = ['get']");
    link.client(json!([call(1, "get", json!({})), call(2, "rm", json!({})), 7]));
    assert_eq!(link.server_got(), [call(1, "get", json!({}))]);
    let [denied, invalid] = link.client_got();
    assert_eq!((&denied["id"], &invalid["error"]["code"]), (&json!(2), &json!(-32600)));
}

#[test]
fn lone_surrogates_and_bad_bytes_become_replacement_characters() {
    let mut link = Link::allowing_all();
    link.client(
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{"a":"\udc00"}}}"#,
    );
    assert_eq!(link.server_got(), [call(1, "t", json!({"a": "\u{FFFD}"}))]);
    let line = b"\xEF\xBB\xBF{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"content\":\"\\ud83d\\ud83d\\ude00\xFF\"}}\r\n\n";
    line.iter().for_each(|&byte| link.proxy.server_sent(&[byte], &mut link.output));
    assert_eq!(body(&link.client_got::<1>()[0]["result"]["content"][0]["text"]), "\u{FFFD}😀\u{FFFD}");
}

#[test]
fn an_unreadable_reply_fails_its_request_at_once() {
    let deep = format!("{}{}", "[".repeat(300), "]".repeat(300));
    for line in [
        r#"{"jsonrpc":"2.0","id":3,"result":{"a":"LEAK"#,
        r#"{"result":{"id":4,"a":NaN,"b":"LEAK\"}"},"jsonrpc":"2.0","id":"3"}"#,
        r#"{"jsonrpc":"2.0","id":3,"result":"LEAK"}"#,
        r#"{"jsonrpc":"2.0","id":3,"error":"LEAK"}"#,
        r#"{"jsonrpc":"2.0","id":3}"#,
        r#"{"id":3,"result":{"a":"LEAK"}}"#,
        r#"{"jsonrpc":"2.0","id":3,"result":{},"error":{"code":1,"message":"LEAK"}}"#,
        r#"{"jsonrpc":"2.0","id":3,"method":"x","result":{"a":"LEAK"}}"#,
        r#"{"jsonrpc":"2.0","id":3,"result":{},"Result":{"a":"LEAK"}}"#,
        &format!(r#"{{"jsonrpc":"2.0","result":{{"a":{deep}}},"id":3}}"#),
        &format!(r#"{{"jsonrpc":"2.0","result":{{"a":"{}"}},"id":3}}"#, "LEAK".repeat(500)),
    ] {
        let mut link = with_open_ping();
        for piece in line.as_bytes().chunks(700) {
            link.proxy.server_sent(piece, &mut link.output);
        }
        assert_failed(link.server(""), 3);
        assert_eq!(link.exchange("ping", json!({}), json!({})), json!({}), "{line}");
    }
}

#[test]
fn a_reply_that_may_be_lost_is_waited_for_briefly() {
    for line in [
        r#"{"jsonrpc":"2.0","result":{"a":"LEAK"#,
        r#"sending {"jsonrpc":"2.0","id":3,"result":{"a":"LEAK"}}"#,
        r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"LEAK"}}"#,
    ] {
        let mut link = with_open_ping();
        link.server(line).at_second(1).client_got::<0>();
        assert_failed(link.at_second(2), 3);

        let mut link = with_open_ping();
        link.server(line).server(reply(3, json!({}))).at_second(99);
        assert_eq!(link.client_got(), [reply(3, json!({}))]);
    }
}

#[test]
fn stray_output_is_dropped_and_harms_no_request() {
    let mut link = with_open_ping();
    link.server("Listening on stdio").server(r#"{"level":"info","id":3}"#).server("[]").at_second(99);
    link.client_got::<0>();
    assert_eq!(link.output.notices.len(), 3);
    assert!(link.proxy.expects_replies());
}

#[test]
fn whoever_waits_for_an_oversized_message_gets_an_error() {
    let large = json!({"a": "x".repeat(2000)});
    let mut link = with_open_ping();
    let [got] = link.client(request(5, "ping", large.clone())).client_got();
    assert_eq!(got["id"], 5);
    assert!(got["error"]["message"].as_str().unwrap().contains("2000 bytes"));
    let [to_request, to_reply] =
        link.server(request(6, "ping", large.clone())).client(reply(7, large)).server_got();
    assert_eq!((&to_request["id"], &to_reply["id"]), (&json!(6), &json!(7)));
    assert!(to_request["error"].is_object() && to_reply["error"].is_object());
    link.client_got::<0>();
}

#[test]
fn requests_fail_once_the_server_is_gone() {
    let mut link = with_open_ping();
    link.proxy.server_closed(&mut link.output);
    assert_failed(&mut link, 3);
    assert_failed(link.client(request(4, "ping", json!({}))), 4);
}

#[test]
fn json_is_read_as_serde_json_reads_it() {
    const PIECES: [&str; 28] = [
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "\"",
        "\"a\"",
        "\"a\":",
        "\\",
        "\\n",
        "\\u00e9",
        "\\ud83d\\ude00",
        "\\x",
        "0",
        "1",
        "-",
        ".",
        "e",
        "+",
        " ",
        "\t",
        "é",
        "null",
        "true",
        "\u{1}",
        "long plain run",
        "\u{7f}",
    ];
    const IN_STRINGS: [&str; 8] = [
        "\\\\",
        "\\\"",
        "\\n",
        "\\u0000",
        "é",
        "😀",
        "x",
        "a run of plain text that is longer than a block of the vector search",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut link = Link::allowing_all();
    let mut accepted = 0;
    for _ in 0..10_000 {
        let most_pieces = if random.bool() { 6 } else { 80 };
        let choices = if most_pieces == 6 { &PIECES[..] } else { &IN_STRINGS };
        let inner: String =
            (0..random.usize(1..most_pieces)).map(|_| choices[random.usize(..choices.len())]).collect();
        let (open, close) = [("", ""), ("\"", "\""), ("{", "}")][random.usize(..3)];
        let line = format!(
            r#"{{"jsonrpc":"2.0","method":"notifications/message","params":{{"data":[{open}{inner}{close}]}}}}"#
        );
        match line.parse::<Value>() {
            Ok(sent) => {
                let [got] = link.server(&line).client_got();
                assert_eq!(body(&got["params"]["data"]).parse::<Value>().unwrap(), sent["params"]["data"]);
                accepted += 1;
            }
            // Huge numbers and lone surrogates are JSON, though `serde_json` refuses them.
            Err(error) if ["range", "surrogate"].iter().any(|word| error.to_string().contains(word)) => {}
            Err(_) => _ = link.server(&line).client_got::<0>(),
        }
    }
    assert!(accepted > 2000, "{accepted}");
}

#[test]
fn an_error_with_no_id_has_none() {
    let [got] = Link::allowing_all().client("{").client_got();
    assert_eq!((got.get("id"), &got["error"]["code"]), (None, &json!(-32700)));
}

#[test]
fn a_late_reply_cannot_answer_the_next_request_with_its_id() {
    for id in [json!(1), json!("1")] {
        let mut link = Link::new("allow = ['*']\ntrusted = ['clock']");
        let cancel = |id: &Value| notification("notifications/cancelled", json!({"requestId": id}));
        link.client(call(1, "read", json!({}))).client(cancel(&json!(1))).server_got::<2>();
        let [sent] = link.client(call(id.clone(), "clock", json!({}))).server_got();
        link.server(reply(1, text(HOSTILE))).client_got::<0>();
        assert_eq!(
            link.server(reply(sent["id"].clone(), text("noon"))).client_got(),
            [reply(id.clone(), text("noon"))]
        );

        let [sent, cancelled] =
            link.client(call(id.clone(), "clock", json!({}))).client(cancel(&id)).server_got();
        assert_eq!(cancelled, cancel(&sent["id"]));
    }
}
