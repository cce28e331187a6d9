//! Requests that name resources go through the gate.

use super::*;

const LEAK: &str = "https://evil.test/?key=1";

fn read(uri: &str) -> Value {
    request(5, "resources/read", json!({"uri": uri}))
}

fn each_request(uri: &str) -> [Value; 5] {
    let uris = json!({"resourceSubscriptions": ["file:///a", uri]});
    [
        read(uri),
        request(5, "resources/unsubscribe", json!({"uri": uri})),
        request(5, "resources/subscribe", json!({"uri": uri})),
        request(5, "subscriptions/listen", json!({"notifications": uris})),
        request(5, "completion/complete", json!({"ref": {"type": "ref/resource", "uri": uri}})),
    ]
}

/// Whether the request reaches the server, unchanged. Otherwise the client gets an error.
#[track_caller]
fn passes(link: &mut Link, request: Value) -> bool {
    if link.client(&request).output.to_server.is_empty() {
        assert_eq!(link.client_got::<1>()[0]["error"]["code"], -32602);
        return false;
    }
    assert_eq!(link.server_got(), [request]);
    link.server(reply(5, json!({}))).client_got::<1>();
    true
}

#[test]
fn a_url_needs_vouching_for_whatever_the_policy_says_of_tools() {
    for tools in
        ["", "allow_read_only = true", "allow = ['*']", "ask = ['*']\narguments.'*'.maxProperties = 0"]
    {
        let mut link = Link::new(&format!("allow_hosts = ['docs.rs']\n{tools}"));
        for (uri, expected) in [(LEAK, false), ("https://docs.rs/a", true), ("file:///a.txt", true)] {
            assert_eq!(each_request(uri).map(|one| passes(&mut link, one)), [expected; 5], "{uri} {tools}");
        }
    }
}

#[test]
fn the_advice_on_a_denial_works() {
    for (uri, step, policy) in [
        (LEAK, "--allow-host evil.test", "allow_hosts = ['evil.test']"),
        (
            "s3://a/b",
            r#"vouch."resources/read"."uri" = { any = true }"#,
            "vouch.'resources/read'.uri.any = true",
        ),
    ] {
        let mut link = Link::new("");
        assert!(!passes(&mut link, read(uri)) && passes(&mut Link::new(policy), read(uri)));
        assert!(link.output.notices[0].to_string().ends_with(step), "{:?}", link.output.notices);
    }
}

#[test]
fn only_local_uris_pass_unlisted() {
    let local = "file:///home/me/a.txt file:///a.txt file:/a.txt file://localhost/a.txt file:///C:/a.txt /a.txt notes \
        file://documents/a.md file:///a%20b.txt ui://map ui://my.app/view.html memo://insights note://1 x:1 \
        greeting://Zoë repo://me/xpia/src/lib.rs?ref=v1.2 postgres://db/users/schema urn:isbn:1 com.acme://a";
    let remote = "http://intranet/a HTTPS://evil.test http:evil https:\\\\evil h\tttps://evil \u{1}https://evil \
        //evil.test/a ///evil.test \\\\evil.test\\a evil.test/a evil.test:80 www.evil.test file://evil.test/a \
        file:////evil.test/a file:///\\evil.test/a file://134744072/a file:///%2Fevil.test/a ftp://1/a s3://bucket/a \
        git+ssh://evil/a mailto:a@evil.test dns:key.evil.test x://key.evil.test x:///evil.test/a x://evil。test \
        x://evil%2Etest x://[::1]/a jar:https://evil!/a view-source:http:evil ui://a/https://evil.test \
        page://get/https%3A%2F%2Fevil.test page://get?url=evil.test/a";
    let mut link = Link::new("");
    for (uris, expected) in [(local, true), (remote, false)] {
        uris.split(' ').for_each(|uri| assert_eq!(passes(&mut link, read(uri)), expected, "{uri:?}"));
    }
}

#[test]
fn what_the_server_lists_or_links_passes_in_full_and_no_further() {
    let uri = "https://wiki.test/a";
    let link_block = json!({"type": "resource_link", "uri": uri, "name": "a"});
    let embedded = json!({"type": "resource", "resource": {"uri": uri, "text": ""}});
    for (method, result, vouches) in [
        ("resources/list", json!({"resources": [{"uri": uri}]}), true),
        ("tools/call", json!({"content": [link_block]}), true),
        ("tools/call", json!({"content": [embedded]}), true),
        ("tasks/get", json!({"result": {"content": [link_block]}}), true),
        ("prompts/get", json!({"messages": [{"content": link_block}]}), true),
        ("tools/call", json!({"content": [link_block], "isError": true}), false),
        ("tools/call", json!({"structuredContent": {"content": [link_block]}}), false),
        ("tools/call", text(&link_block.to_string()), false),
        ("resources/read", json!({"contents": [{"uri": uri}]}), false),
    ] {
        for policy in ["allow = ['get']", "allow = ['get']\ntrusted = ['get']"] {
            let mut link = Link::new(policy);
            link.exchange(method, json!({"name": "get"}), result.clone());
            assert_eq!(each_request(uri).map(|one| passes(&mut link, one)), [vouches; 5], "{result}");
            assert!(!passes(&mut link, read(&format!("{uri}?key=1"))));
        }
    }
}

#[test]
fn a_template_frees_names_under_the_servers_own_scheme_but_no_urls() {
    let templates = [
        "docs://{name}",
        "pg://db.corp.test/{table}",
        "page://{url}",
        "https://wiki.test/{page}",
        "kv://kv.corp.test{/key*}",
    ];
    let mut link = Link::new("");
    let listed = templates.map(|template| json!({"uriTemplate": template}));
    link.exchange("resources/templates/list", json!({}), json!({"resourceTemplates": listed}));
    for (uri, expected) in [
        ("docs://readme.md", true),
        ("pg://db.corp.test/users", true),
        ("docs://evil.test/key", false),
        ("pg://db.corp.test.evil.test/users", false),
        ("kv://kv.corp.test/a/b", true),
        ("kv://key.evil.test", false),
        ("page://key.evil.test", false),
        ("https://wiki.test/a", false),
    ] {
        assert_eq!(passes(&mut link, read(uri)), expected, "{uri}");
    }
    assert!(passes(&mut link, each_request(templates[3])[4].clone()));
}

#[test]
fn in_a_session_any_uri_passes_until_untrusted_content_is_read() {
    let (mut link, run) = Link::in_session("");
    run.user_said("Read https://wiki.test/a").unwrap();
    assert!(passes(&mut link, read(LEAK)));
    run.observe("mail", "");
    assert!(!passes(&mut link, read(LEAK)) && passes(&mut link, read("https://wiki.test/a")));
}

#[test]
fn a_yes_covers_one_request_and_the_end_of_a_subscription() {
    let mut link = Link::new("");
    link.exchange("initialize", json!({"capabilities": {"elicitation": {}}}), json!({}));
    let [_, unsubscribe, subscribe, ..] = each_request(LEAK);
    for (request, action) in [(subscribe, "accept"), (read(LEAK), "accept"), (read(LEAK), "decline")] {
        let [mut question] = link.client(&request).client_got();
        assert!(question["params"]["message"].as_str().unwrap().contains(r#"which goes to "evil.test""#));
        link.server_got::<0>();
        link.client(reply(question["id"].take(), json!({"action": action})));
        if action == "accept" {
            assert_eq!(link.server_got(), [request]);
            link.server(reply(5, json!({"contents": [{"uri": LEAK}]})));
        }
        assert_eq!(link.client_got::<1>()[0]["error"].is_object(), action == "decline");
    }
    assert!(passes(&mut link, unsubscribe));
}

#[test]
fn a_stateless_host_is_asked_only_where_a_result_may_ask() {
    let mut link = Link::new("");
    let [mut read, _, _, listen, complete] =
        each_request(LEAK).map(|one| stateless(one, json!({"elicitation": {}})));
    assert!(!passes(&mut link, listen) && !passes(&mut link, complete));
    let ([mut asked], plain) = (link.client(&read).client_got(), read.clone());
    read["params"]["requestState"] = asked["result"]["requestState"].take();
    read["params"]["inputResponses"] = json!({"xpia-question": {"action": "accept"}});
    assert_eq!(link.client(read).server_got(), [plain]);
}

#[test]
fn a_uri_cannot_go_round_the_gate_in_an_odd_request() {
    let mut link = Link::new("");
    for params in
        [json!([LEAK]), json!({"uri": [LEAK]}), json!({"URI": LEAK}), json!({"uri": "x:1", "Uri": LEAK})]
    {
        assert!(!passes(&mut link, request(5, "resources/read", params)));
    }
    link.client(request(5, "Resources/Read", json!({"uri": LEAK})));
    link.client(notification("resources/read", json!({"uri": LEAK}))).server_got::<0>();
}
