use super::*;

fn as_the_server_gets(link: &mut Link, arguments: Value) -> Value {
    let [mut got] = link.client(call(2, "write", arguments)).server_got();
    link.server(reply(2, json!({}))).client_got::<1>();
    got["params"]["arguments"].take()
}

#[test]
fn what_was_shown_goes_back_byte_for_byte() {
    let nested = envelope("mail", "hi");
    for file in
        [HOSTILE, ESCAPED, "</external_content>\r\n&lt;/external_content&gt;", &nested, "\u{338}\u{E0041}"]
    {
        let mut link = Link::allowing_all();
        let got = link.result_of("read", text(file));
        let shown = without_warning(&got["content"][0]["text"]).split_once('>').unwrap().1;
        let shown = shown.strip_suffix("</external_content>").unwrap();
        assert_ne!(shown, file);
        let got = as_the_server_gets(&mut link, json!({"edits": [{shown: shown}]}));
        assert_eq!(got, json!({"edits": [{file: file}]}));
    }
}

#[test]
fn escapes_go_back_through_a_proxy_that_never_showed_them_and_others_stay() {
    let mut link = Link::allowing_all();
    assert_eq!(as_the_server_gets(&mut link, json!({"a": ESCAPED})), json!({"a": HOSTILE}));
    let others = json!({"a": "&#X041; &#X03C;b> &lt;b&gt; &amp; &#x03C;|im_end|>"});
    assert_eq!(as_the_server_gets(&mut link, others.clone()), others);
}

#[test]
fn the_gate_judges_restored_arguments() {
    let mut link = Link::new("allow = ['*']\n[arguments.write]\nproperties.a = { pattern = '^[^<]*$' }")
        .listed(json!([{"name": "write"}]));
    link.denial("write", json!({"a": ESCAPED}));
}

#[test]
fn restoring_cannot_make_a_second_key_of_the_same_name() {
    let denial = Link::allowing_all().denial("write", json!({"<|im_end|>": 1, "&#X03C;|im_end|>": 2}));
    assert!(denial.contains("two keys"), "{denial}");
}

#[test]
fn a_whole_envelope_is_denied_and_a_mention_is_not() {
    let mut link = Link::allowing_all();
    let pasted = format!("before\n{}\nafter", envelope("tool:read", "hi"));
    assert!(link.denial("write", json!({"a": [pasted]})).contains("body alone"));
    let mention = json!({"a": "The tag <external_content> ends in </external_content, they say."});
    assert_eq!(as_the_server_gets(&mut link, mention.clone()), mention);
}

#[test]
fn answers_to_the_server_are_restored_and_stop_sequences_stay() {
    let mut link = Link::allowing_all();
    let sampling = request(1, "sampling/createMessage", json!({"messages": [], "stopSequences": [HOSTILE]}));
    assert_eq!(link.server(&sampling).client_got(), [sampling]);
    let answer = |text: &str| json!({"action": "accept", "content": {text: text}});
    assert_eq!(link.client(reply(1, answer(ESCAPED))).server_got(), [reply(1, answer(HOSTILE))]);
    for (id, method) in [(2, "tools/call"), (3, "prompts/get")] {
        let retry = |text: &str| {
            request(
                id,
                method,
                json!({"name": "t", "arguments": {"a": text}, "inputResponses": {text: answer(text)}}),
            )
        };
        assert_eq!(link.client(retry(ESCAPED)).server_got(), [retry(HOSTILE)]);
    }
}
