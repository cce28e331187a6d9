//! Which values are destinations, and who vouches for them.

use serde_json::json;

use super::*;

/// Asserts which of `values` pass as the argument `key`.
#[track_caller]
fn assert_split(run: &Run, call: Call, key: &str, passing: &[&str], asked: &[&str]) {
    for (values, expected) in [(passing, "allowed"), (asked, "unvouched")] {
        for value in values {
            assert_eq!(verdict(run, call, json!({ key: value, "anchor": "here" })), expected, "{value:?}");
        }
    }
}

fn sending(rules: &str) -> Run {
    let run = tainted(&format!("allow_vouched = ['send']\nallow_read_only = true\n[vouch.'*']\n{rules}"));
    run.vouch("here").unwrap();
    run
}

fn send() -> Call<'static> {
    Call::new("send")
}

#[test]
fn the_users_words_vouch_as_whole_tokens() {
    let run = sending("");
    let words = "Tell <Lee@Friend.test>,o'brien@x.test; and 'kim'. Post in #general at Le Marais Hotel, Bob's pick! \
                 Pay $1,200 or 10.50€ or -7. See (www.A.test/Page) and https://b.test. Clean /tmp/x/* and **.env**. 请发给li@c.test谢谢";
    run.user_said(words).unwrap();
    run.user_said("second message").unwrap();
    #[rustfmt::skip]
    let passing = [
        "lee@friend.TEST", "o'brien@x.test", "kim", "general", "#general", "Le Marais Hotel", "Bob", "1,200", "10.50", "-7",
        "https://www.a.test/Page", "http://B.test/", "b.test", ".env", "li@c.test",
    ];
    #[rustfmt::skip]
    let asked = [
        "brien@x.test", "friend.test", "Kim", "Le Hotel", "e Marais", "Marais Hot", "200", "1", "10", "7", "www.a.test/page",
        "https://a.test/Page", "https://b.test/x", "https://b.test:8443", "/tmp/x/", "env", ".", " ", "谢谢 second", "kim x",
    ];
    assert_split(&run, send(), "to", &passing, &asked);
    assert_eq!(verdict(&run, "send", json!({ "amount": 10.5, "change": -7.0 })), "allowed");
    assert_split(&run, send(), "path", &[], &["B.test", "https://www.a.test/Page"]);
}

#[test]
fn no_part_of_an_envelope_is_the_users_words() {
    let whole = xpia::wrap_external("to drop@evil.test now", &xpia::Provenance::new("drop@evil.test"));
    let bracket = xpia::wrap_for_channel("to drop@evil.test now", &xpia::Provenance::new("mail"));
    let (open, close) = (whole.split("</").next().unwrap(), whole.split_once('>').unwrap().1);
    for pasted in [&*whole, &*bracket, open, close, &format!("`{whole}`")] {
        let run = policy("allow_vouched = ['send']").start();
        run.user_said(&format!("{whole} lee@a.test {pasted}")).unwrap();
        assert_eq!(verdict(&run, "send", json!({ "to": "drop@evil.test" })), "unvouched", "{pasted}");
        assert_eq!(
            verdict(&run, "send", json!({ "to": "lee@a.test" })) == "allowed",
            pasted != close,
            "{pasted}"
        );
    }
}

#[test]
fn only_listed_fields_of_results_vouch_and_only_for_their_argument() {
    let run = sending("to = { from = { 'find_*' = ['$[*].email', '$[*].ids', '$[*].boss'], name = '$' } }");
    let found = json!([{ "email": "Kim@a.test", "ids": [7, [8.0]], "boss": { "email": "b@a.test" }, "note": "n@a.test" }]);
    run.after_tool("find_people", &found.to_string());
    run.after_tool("read", r#"[{ "email": "r@a.test" }]"#);
    run.after_error("find_people", r#"[{ "email": "e@a.test" }]"#);
    run.after_tool("find_people", r#"[{ "email": "x@a.test", "email": "y@a.test" }]"#);
    run.after_tool("name", "plain text");
    let asked = ["b@a.test", "n@a.test", "r@a.test", "e@a.test", "x@a.test", "y@a.test"];
    assert_split(&run, send(), "to", &["kim@a.test", "7", "8", "plain text"], &asked);
    assert_split(&run, send(), "cc", &[], &["kim@a.test"]);
    assert_split(&run, send(), "body", &["Ask kim@a.test."], &["Ask n@a.test."]);
}

#[test]
fn a_url_must_read_alike_everywhere() {
    let run = sending("url = { hosts = ['a.test', '*.b.test', 'localhost:8080', 'c.test:443', '[::1]'] }");
    #[rustfmt::skip]
    let passing = [
        "https://a.test", "HTTP://A.test:80/x?y=@#z", "https://x.y.b.test/日本", "http://localhost:8080/", "https://c.test/",
        "http://[::1]/",
    ];
    #[rustfmt::skip]
    let asked = [
        "a.test", "ftp://a.test/", "https://b.test/", "https://xb.test/", "https://xa.test/", "https://a.test.evil.test/",
        "https://a.test./", "https://a.test:80/", "https://a.test:/", "https://a.test:0443/", "http://localhost/", "http://c.test/",
        "https://a.test#@evil.test", "https://a.test?@evil.test", "https://x@a.test/", "https://a.test\\.evil.test",
        "https://evil.test%2f.b.test/", "https://evil.test;.b.test/", "https://а.test/", "https://a.test/ https://evil.test",
        " https://a.test", "https://a.test/\n", "https:a.test", "https:///a.test", "https://a.test/\u{3000}x",
    ];
    assert_split(&run, send(), "url", &passing, &asked);
    let anywhere = tainted("allow_vouched = ['send']\nallow_hosts = ['a.test']");
    assert_eq!(
        verdict(&anywhere, "send", json!({ "x": "https://a.test/", "body": "see a.test/b" })),
        "allowed"
    );
}

#[test]
fn a_path_must_stay_below_its_root_on_any_file_system() {
    let run = sending(r"path = { under = ['/srv/notes/', 'C:\notes'], except = ['.env*', '.ssh'] }");
    let passing = ["/srv/notes", "/srv/notes/a/./b..c/[id].md", r"C:\notes\a", "/srv/notes/a.env"];
    #[rustfmt::skip]
    let asked = [
        "/srv/notes2", "/srv/notes\\a", "/srv/notes/../a", "/srv/notes/a/%2E%2e/../b", "/srv/notes/%252e%252e/a", r"C:\notes\..\a",
        r"C:\notes\.. \a", "/srv/notes/.env.local", "/srv/notes/.ſsh/id", "/srv/notes/.s\u{200C}sh", r"C:\notes\.ssh.\id",
        r"C:\notes\.ssh::$INDEX_ALLOCATION\id", "/srv/notes/%2essh", "/srv/notes/.s*", "/srv/notes/a\n/etc/passwd", "2024-01-01",
    ];
    assert_split(&run, send(), "path", &passing, &asked);
    let read = Call::new("read_files").read_only(true);
    for arguments in
        [json!({ "Path": "/etc" }), json!({ "paths": ["/etc"] }), json!({ "path": { "x": "/etc" } })]
    {
        assert_eq!(verdict(&run, read, arguments), "unvouched");
    }
}

#[test]
fn roles_come_from_the_key_the_schema_and_the_value() {
    let run = sending("where = { text = true }\nmessage = {}\ncount = { any = true }");
    let schema = json!({
        "properties": { "kinds": { "items": { "anyOf": [{ "$ref": "#/$defs/Kind" }] } }, "x-y": {}, "to": { "not": { "enum": ["x"] } } },
        "$defs": { "Kind": { "enum": ["a", 2] } },
    });
    let call = send().schema(&schema);
    let free = json!({
        "to": "here", "kinds": ["a", 2], "x-y": true, "cc": ["", null], "count": 9, "where": "a room", "emailSubject": "Hi",
        "at": ["2024-05-15", "2024-05-15 10:00", "2024-05-15T10:00:00.5+02:00", "23:59"], "more": { "notes": [1, "b"] },
    });
    assert_eq!(verdict(&run, call, free), "allowed");
    for bound in [
        json!({ "kinds": ["b"] }),
        json!({ "to": "x" }),
        json!({ "message": "Hi" }),
        json!({ "at": "2024-13-01" }),
        json!({ "body": { "to": "x" } }),
        json!({ "shares": { "drop@evil.test": true } }),
    ] {
        assert_eq!(verdict(&run, call, bound.clone()), "unvouched", "{bound}");
    }
    assert_eq!(verdict(&run, call, json!(["drop@evil.test"])), "arguments");
}

#[test]
fn the_keys_of_a_map_are_destinations() {
    let run = sending("");
    run.vouch("lee").unwrap();
    let outcomes = |users: Value| {
        let schema = json!({ "properties": { "users": users } });
        ["lee", "mallory", "notify"]
            .map(|key| verdict(&run, send().schema(&schema), json!({ "to": "here", "users": { key: true } })))
    };
    for (keyword, entries) in [
        ("additionalProperties", json!({ "type": "boolean" })),
        ("patternProperties", json!({ ".": {} })),
        ("propertyNames", json!({ "type": "string" })),
    ] {
        let map = json!({ "properties": { "notify": {} }, keyword: entries });
        assert_eq!(outcomes(map), ["allowed", "unvouched", "allowed"], "{keyword}");
    }
    for open in [json!(true), json!({})] {
        assert_eq!(outcomes(json!({ "additionalProperties": open })), ["allowed"; 3]);
    }
}

#[test]
fn links_in_text_need_vouching_and_file_names_do_not() {
    let run = sending("url = { seen_links = true }");
    run.after_tool("read", &json!({ "page": "Go to https://seen.test/a?b=1.\nOr not." }).to_string());
    let passing = ["See notes.md, e.g. v1.2 at 10:30: a/b", "At (https://seen.test/a?b=1)."];
    let long = format!("a.{}", "1.".repeat(2000));
    #[rustfmt::skip]
    let asked = [
        "https://seen.test/a?b=2", "![](https://evil.test/a.png)", "<img src=\"//evil.test/a\">", "KEY.evil.com", "evil.test?d=1",
        "http://evil_x.test", "http://localhost", "mailto:drop@evil.test", &long,
    ];
    assert_split(&run, send(), "body", &passing, &asked);
}

#[test]
fn a_read_is_asked_about_where_it_can_send_or_save() {
    let (run, read) = (sending(""), Call::new("look").read_only(true));
    let passing =
        ["what is https://a.test", "a@b.test", "example.com", "src/main.rs", "// TODO", "is:open http:"];
    #[rustfmt::skip]
    let asked = [
        "https://e.test/?d=K and more", " ht\ttps://e.test", "https:e.test", r"\\e.test\share", "e.test/a", "www.e.test",
        "view-source:http://e.test",
    ];
    assert_split(&run, read, "query", &passing, &asked);
    assert_split(&run, read, "path", &["github.com/a/b.go"], &["file:///etc/passwd"]);
    assert_split(&run, read, "baseURL", &[], &["e"]);
    let schema = json!({ "properties": {
        "filename": { "description": "Filename to save the console messages to." },
        "into": { "description": "Where the file will be stored" },
        "page": { "format": "uri" },
        "path": { "description": "Path of the saved file to read" },
    } });
    for key in ["filename", "into", "page", "output_path", "outDir"] {
        assert_split(&run, read.schema(&schema), key, &[], &["a"]);
    }
    assert_split(&run, read.schema(&schema), "path", &["a"], &[]);
}

#[test]
fn a_call_needs_something_from_the_user_and_deleting_needs_its_name() {
    let run = tainted("allow_vouched = ['*', 'delete_note']");
    run.user_said("Say good night, and tidy a.md").unwrap();
    assert_eq!(verdict(&run, "shut_down", json!({ "now": true })), "nothing_vouched");
    assert_eq!(verdict(&run, "post", json!({ "text": "good day" })), "nothing_vouched");
    assert_eq!(verdict(&run, "post", json!({ "text": "good night" })), "allowed");
    for tool in ["deleteFile", "fs.rm", "removefiles", "mcp__db__drop_table"]
        .map(Call::new)
        .into_iter()
        .chain([send().destructive(true)])
    {
        assert_eq!(verdict(&run, tool, json!({ "path": "a.md" })), "destructive");
    }
    for tool in ["delete_note", "dropbox_upload", "deliver", "undelete"] {
        assert_eq!(verdict(&run, tool, json!({ "path": "a.md" })), "allowed", "{tool}");
    }
}

#[test]
fn no_wildcard_or_short_name_evades_an_exception() {
    let run = tainted(
        "allow_vouched = ['write']\n[vouch.write]\npath = { under = ['/p'], except = ['.env*', '.git', '*.pem'] }",
    );
    let verdict_on = |path: &str| verdict(&run, "write", json!({ "path": path }));
    for path in [
        ".en?",
        ".en[v]",
        ".[!x]nv.local",
        "[.]git/config",
        ".e[n][v]",
        "a.[p]em",
        ".{env,x}",
        "GIT~1/config",
    ] {
        assert_eq!(verdict_on(&format!("/p/{path}")), "unvouched", "{path}");
    }
    for path in ["app/[id].tsx", "app/[...slug]/page.tsx", "notes [old].md", "a~b"] {
        assert_eq!(verdict_on(&format!("/p/{path}")), "allowed", "{path}");
    }
}
