//! Bounds fail closed, and a typo never widens.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_bound(schema: Value, passing: &[Value], denied: &[Value]) {
    let run = Policy::builder("").allow(["t"]).bind_arguments("t", schema).build().unwrap().start();
    for (calls, expected) in [(passing, "allowed"), (denied, "arguments")] {
        calls
            .iter()
            .for_each(|arguments| assert_eq!(verdict(&run, "t", arguments.clone()), expected, "{arguments}"));
    }
}

fn on_a(bound: Value) -> Value {
    json!({ "properties": { "a": bound } })
}

fn a(values: Value) -> Vec<Value> {
    values.as_array().unwrap().iter().map(|value| json!({ "a": value })).collect()
}

#[test]
fn a_key_in_another_case_is_denied_at_any_depth() {
    let mut schema = on_a(json!({ "items": { "$ref": "#mail" } }));
    schema["$defs"] = json!({ "mail": { "$anchor": "mail", "not": { "required": ["risk"] }, "properties": { "to": { "const": 1 } } } });
    let denied = a(json!([[{ "TO": 2 }], [{ "to": 1, "To": 2 }], [{ "riſ\u{212A}": 1 }], [{ "to\0": 2 }]]));
    assert_bound(schema.clone(), &a(json!([[{ "to": 1, "Cc": 2 }]])), &denied);
    assert_bound(schema, &[], &[json!({ "A": 1 })]);
}

#[test]
fn a_path_or_url_cannot_climb_out_of_its_pattern() {
    let denied = a(json!([
        "/a/../b",
        "/a/..",
        "/a/.%2E/b",
        "/a/%252e%252e%2fb",
        "/a/..\\b",
        "/a/.\t./b",
        "/a/..;/b",
        "/a/..?x"
    ]));
    assert_bound(on_a(json!({ "pattern": "^/a/" })), &a(json!(["/a/b..c", "/a/.../b"])), &denied);
    assert_bound(on_a(json!({ "pattern": "^.*$" })), &a(json!(["a/../b"])), &[]);
    assert_bound(
        json!({ "properties": { "file": { "pattern": "^notes" } } }),
        &[],
        &[json!({ "file": "notes/../b" })],
    );
}

#[test]
fn another_type_does_not_evade_a_bound() {
    assert_bound(
        on_a(json!({ "pattern": "^x$" })),
        &a(json!(["x", null])),
        &a(json!([["y"], { "b": "y" }, 1])),
    );
    assert_bound(on_a(json!({ "maximum": 5 })), &a(json!([5])), &a(json!(["5000"])));
    assert_bound(on_a(json!({ "pattern": "^x$", "items": { "const": "x" } })), &a(json!(["x", ["x"]])), &[]);
    assert_bound(on_a(json!({ "pattern": "^x$", "type": ["string", "number"] })), &a(json!([1])), &[]);
}

#[test]
fn every_bound_has_effect_under_every_draft() {
    let drafts = ["draft-04/schema#", "draft-06/schema#", "draft-07/schema#"]
        .map(|draft| format!("http://json-schema.org/{draft}"));
    let later = ["2019-09", "2020-12"].map(|draft| format!("https://json-schema.org/draft/{draft}/schema"));
    for draft in drafts.into_iter().chain(later) {
        for (bound, good, bad) in [
            (json!({ "format": "url" }), json!("https://a.test/é"), json!("javascript:alert(1)")),
            (json!({ "format": "idn-email" }), json!("é@bücher.test"), json!("rm -rf /")),
            (json!({ "format": "idn-hostname" }), json!("bücher.test"), json!("a b")),
            (json!({ "format": "uuid" }), json!("00000000-0000-0000-0000-000000000000"), json!("0")),
            (json!({ "unevaluatedProperties": false }), json!({}), json!({ "b": 1 })),
            (json!({ "prefixItems": [{ "const": 1 }], "items": false }), json!([]), json!([2])),
            (json!({ "$ref": "#/definitions/any", "maximum": 1 }), json!(1), json!(2)),
            (json!({ "dependentRequired": { "b": ["c"] } }), json!({}), json!({ "b": 1 })),
        ] {
            if !(draft.contains("04") && bound["items"] == false) {
                let schema =
                    json!({ "$schema": draft, "properties": { "a": bound }, "definitions": { "any": {} } });
                assert_bound(schema, &[json!({ "a": good })], &[json!({ "a": bad })]);
            }
        }
    }
}

#[test]
fn a_bound_that_cannot_be_checked_closes_its_tool_alone() {
    for (bound, name) in [
        ("format = 'phone'", "phone"),
        ("then = {}", "then"),
        ("contentMediaType = 'image/png'", "image/png"),
    ] {
        let run = policy(&format!("allow = ['*']\n[arguments.t]\nproperties.a = {{ {bound} }}")).start();
        let denial = run.before_tool("t", &json!({})).unwrap_err();
        assert!(denial.reason.code() == "unchecked_bound" && denial.to_string().contains(name), "{denial}");
        assert_eq!(verdict(&run, "u", json!({})), "allowed");
    }
}

#[test]
fn a_name_that_nearly_matches_is_an_error_with_its_line() {
    let schema = json!({ "properties": { "to": {}, "cc": {}, "files": { "items": { "properties": { "file_path": {} } } } } });
    let tools = [Call::new("send_email").schema(&schema), Call::new("get_commit")];
    let check = |line: &str| {
        policy(&format!("allow_read_only = true\n{line}")).check_tools(tools).map_err(|error| error.line())
    };
    for typo in [
        "ask = ['send_mail']",
        "ask = ['sendEmail']",
        "allow = ['sned_emial']",
        "ask = ['sned_*']",
        "allow_until_untrusted = ['Send_*']",
        "vouch.get_commits.to = {}",
        "vouch.'*'.too = {}",
        "vouch.'*'.filePath = {}",
        "vouch.'*'.to = { from = { get_comit = '$' } }",
        "arguments.'send_*'.properties.To = {}",
        "allow = ['git_commit']",
    ] {
        assert_eq!(check(typo), Err(Some(2)), "{typo}");
    }
    for fine in [
        "ask = ['send_*', 'write_file', 'git_*']",
        "vouch.'*' = { to = {}, url = {}, id = {}, file_path = {} }",
        "allow = ['git_commit']\nelsewhere = ['git_*']",
    ] {
        assert_eq!(check(fine), Ok(()), "{fine}");
    }
}
