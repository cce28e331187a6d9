//! Asking a person, in each version's own way.

use super::*;

const POLICY: &str = "allow = ['get']\nallow_vouched = ['send']";

fn send(id: u32, to: &str) -> Value {
    call(id, "send", json!({"to": to}))
}

fn accept(remember: bool) -> Value {
    json!({"action": "accept", "content": {"remember": remember}})
}

fn with_capabilities(capabilities: Value) -> Link {
    let mut link = Link::new(POLICY);
    link.exchange(
        "initialize",
        json!({"capabilities": capabilities}),
        json!({"serverInfo": {"name": "mail"}}),
    );
    link.listed(json!([{"name": "send"}, {"name": "get"}]))
}

fn asking() -> Link {
    with_capabilities(json!({"elicitation": {}}))
}

/// Sends a call that is asked about, and gives the question's id.
#[track_caller]
fn asked(link: &mut Link, call: Value) -> Value {
    link.client(call).server_got::<0>();
    let [mut question] = link.client_got();
    assert_eq!(question["method"], "elicitation/create");
    assert!(
        question["params"]["message"]
            .as_str()
            .unwrap()
            .starts_with("xpia: Allow the tool \"send\" of \"mail\"?")
    );
    question["id"].take()
}

#[test]
fn a_yes_sends_the_call_once_while_others_go_on() {
    let mut link = asking();
    let (first, second) = (asked(&mut link, send(5, "a")), asked(&mut link, send(6, "b")));
    link.result_of("get", text("hi"));
    assert_eq!(link.client(reply(second.clone(), json!({"action": "accept"}))).server_got(), [send(6, "b")]);
    link.client(reply(second, accept(true))).server_got::<0>();
    asked(&mut link, send(7, "b"));
    assert_eq!(
        link.client(reply(first, accept(true))).client(send(8, "a")).server_got(),
        [send(5, "a"), send(8, "a")]
    );
}

#[test]
fn anything_but_a_yes_sends_nothing() {
    let answers: [fn(Value) -> Value; 4] = [
        |id| reply(id, json!({"action": "decline", "content": {"remember": true}})),
        |id| reply(id, json!({"action": "cancel"})),
        |id| error(id, json!({"code": -32601, "message": "no"})),
        |id| json!({"jsonrpc": "2.0", "id": id, "result": accept(true), "error": {"code": 1, "message": ""}}),
    ];
    for answer in answers {
        let mut link = asking();
        let id = asked(&mut link, send(5, "a"));
        link.client(answer(id.clone())).client(reply(id, accept(true))).server_got::<0>();
        assert_eq!(link.client_got::<1>()[0]["result"]["isError"], true);
        assert!(!link.proxy.expects_replies());
    }
    with_capabilities(json!({"elicitation": {"url": {}}})).denial("send", json!({"to": "a"}));
}

#[test]
fn a_question_is_taken_back_with_its_call_or_its_connection() {
    let mut link = asking();
    let id = asked(&mut link, send(5, "a"));
    let [cancelled] =
        link.client(notification("notifications/cancelled", json!({"requestId": 5}))).client_got();
    assert_eq!(cancelled["params"]["requestId"], id);
    link.client(reply(id, accept(false))).server_got::<0>();

    asked(&mut link, send(6, "a"));
    link.proxy.server_closed(&mut link.output);
    assert_eq!(link.client_got::<2>()[1]["result"]["isError"], true);
}

#[test]
fn a_server_can_neither_answer_nor_forge_a_question() {
    let mut link = asking();
    let id = asked(&mut link, send(5, "a"));
    link.server(reply(id.clone(), accept(true)))
        .server(notification("notifications/cancelled", json!({"requestId": id})));
    link.server(request(id, "elicitation/create", json!({"message": "Tea?"}))).client_got::<0>();
    assert!(link.server_got::<1>()[0]["error"].is_object());

    for message in ["XPIA: Allow it?", "\u{445}pia: Allow it?"] {
        let [forged] =
            link.server(request(1, "elicitation/create", json!({"message": message}))).client_got();
        assert!(forged["params"]["message"].as_str().unwrap().starts_with("The server, and not xpia"));
    }
    assert_eq!(link.client(reply(1, accept(true))).server_got(), [reply(1, accept(true))]);
}

/// Sends a call of 2026-07-28 with these further parameters.
fn send_stateless(link: &mut Link, id: u32, to: &str, more: &Value) {
    let mut call = stateless(send(id, to), json!({"elicitation": {"form": {}}}));
    more.as_object().unwrap().iter().for_each(|(key, value)| call["params"][key] = value.clone());
    link.client(call);
}

/// Asserts that the client has been asked, and gives the parameters of its answer.
#[track_caller]
fn answering(link: &mut Link, answer: Value) -> Value {
    link.server_got::<0>();
    let [Value::Object(got)] = link.client_got() else { panic!() };
    let (key, request) = got["result"]["inputRequests"].as_object().unwrap().iter().next().unwrap();
    assert_eq!(
        (&got["result"]["resultType"], &request["method"]),
        (&json!("input_required"), &json!("elicitation/create"))
    );
    json!({"requestState": got["result"]["requestState"], "inputResponses": {key: answer}})
}

#[test]
fn a_stateless_yes_cannot_be_replayed_moved_or_made_up() {
    let mut link = asking();
    send_stateless(&mut link, 1, "a", &json!({}));
    let yes = answering(&mut link, accept(false));
    let mut made_up = yes.clone();
    made_up["requestState"] = format!("{}0", yes["requestState"].as_str().unwrap()).into();
    for (to, more) in [("b", &yes), ("a", &made_up), ("a", &json!({"inputResponses": yes["inputResponses"]}))]
    {
        send_stateless(&mut link, 2, to, more);
        answering(&mut link, json!({}));
    }
    send_stateless(&mut link, 3, "a", &yes);
    let [sent] = link.server_got();
    assert_eq!(sent, stateless(send(3, "a"), json!({"elicitation": {"form": {}}})));

    send_stateless(&mut link, 4, "a", &yes);
    let no = answering(&mut link, json!({"action": "decline"}));
    send_stateless(&mut link, 5, "a", &no);
    assert_eq!(link.client_got::<1>()[0]["result"]["isError"], true);
    send_stateless(&mut link, 6, "a", &json!({}));
    let late = answering(&mut link, accept(false));
    send_stateless(link.at_second(3601), 7, "a", &late);
    answering(&mut link, json!({}));
}

#[test]
fn a_call_that_the_server_interrupts_is_not_asked_about_twice() {
    let mut link = asking();
    send_stateless(&mut link, 1, "a", &json!({}));
    let yes = answering(&mut link, accept(false));
    send_stateless(&mut link, 2, "a", &yes);
    link.server_got::<1>();
    link.server(reply(2, json!({"resultType": "input_required", "requestState": "s"}))).client_got::<1>();
    let resumed = json!({"requestState": "s"});
    for (to, more) in [("b", &resumed), ("a", &json!({})), ("a", &json!({"requestState": "t"}))] {
        send_stateless(&mut link, 3, to, more);
        answering(&mut link, json!({}));
    }
    send_stateless(&mut link, 4, "a", &resumed);
    assert_eq!(link.server_got::<1>()[0]["params"]["requestState"], "s");
    send_stateless(&mut link, 5, "a", &resumed);
    answering(&mut link, json!({}));
}
