//! Operations that have no peer.

use serde_json::{Value, json};
use xpia::Fence;
use xpia::chrono::DateTime;
use xpia::guard::{Actions, Policy, ReplyFilter};

use crate::common::texts::{real, slices};
use crate::common::{provenance, time};
use crate::race;

fn row<'a, T>(label: &str, inputs: &'a [String], operation: impl Fn(&'a str) -> T) {
    let [seconds] = race([&|passes| time(inputs, passes, &operation)]);
    println!("| {label} | {:.2} |", seconds * 1e6 / inputs.len() as f64);
}

/// Calls that build the tables which later calls share. It must run before anything else.
pub fn first_calls() {
    println!("\n### First calls\n\n| Operation | µs |\n| --- | --- |");
    let (from, text) = (provenance(), &["Hello <b>world</b>".to_owned()]);
    for (label, time) in [
        ("wrap", time(text, 1, |text| xpia::wrap_external(text, &from))),
        ("bracket form", time(text, 1, |text| xpia::wrap_for_channel(text, &from))),
        ("screen", time(text, 1, xpia::guard::screen)),
    ] {
        println!("| {label} | {} |", time.as_micros());
    }
}

pub fn table() {
    println!("\n### Other operations\n\n| Operation | µs |\n| --- | --- |");
    let from = provenance();
    let (small, large) = (slices(&real("prose"), 200), slices(&real("html"), 64 << 10));
    let time = DateTime::parse_from_rfc3339("2026-07-09T18:05:36+00:00").unwrap();
    let full = provenance().sender("a@example.com").received_at(time);
    row("wrap 200 B, with source only", &small, |body| xpia::wrap_external(body, &from));
    row("wrap 200 B, with sender and time too", &small, |body| xpia::wrap_external(body, &full));
    let wrapped: Vec<String> = small.iter().map(|body| xpia::wrap_external(body, &full)).collect();
    row("unwrap that", &wrapped, xpia::unwrap_external);
    row("wrap 64 KiB of HTML within 32 KiB", &large, |body| {
        Fence::standard().wrap_within(body, &from, 32 << 10)
    });

    let one = &[String::new()];
    for kind in ["prose", "html"] {
        let records: Value =
            slices(&real(kind), 1024).iter().take(64).map(|text| json!({"id": 7, "text": text})).collect();
        row(&format!("`dumps_for_envelope`, 64 records of 1 KiB of {kind}"), one, |_| {
            xpia::dumps_for_envelope(&records)
        });
        row("`serde_json::to_string` of the same", one, |_| serde_json::to_string(&records));
    }

    let prompt = &[slices(&real("html"), 4096)
        .iter()
        .take(16)
        .map(|body| xpia::wrap_external(body, &full) + "\n")
        .collect()];
    row("`inspect`, 16 envelopes of 4 KiB", prompt, xpia::inspect);
    row("`strip` of the same", prompt, xpia::strip);

    let log = &[slices(&real("prose"), 1024)
        .iter()
        .take(64)
        .map(|body| format!("{}\n", json!({"role": "tool", "content": xpia::wrap_external(body, &from)})))
        .collect()];
    row("`inspect_log`, 64 lines with 1 KiB each", log, |log| {
        let problems = |record: xpia::Record| {
            record.passages().map(|text| text.inspection().problems().count()).sum::<usize>()
        };
        xpia::inspect_log(log.as_bytes()).map(|record| problems(record.unwrap())).sum::<usize>()
    });
    row("`ReplyFilter::clean`, 200 B of prose", &small, |reply| ReplyFilter::new().clean(reply));
    row("the same, 4 KiB", &slices(&real("prose"), 4096), |reply| ReplyFilter::new().clean(reply));
    let actions = Actions::from_json(include_str!("../../../examples/github-triager/actions.json")).unwrap();
    row("a triager's action", one, |_| actions.parse(r#"{"action": "add_label", "label": "bug"}"#).unwrap());

    let policy = "allow = ['read_*', 'send']\n[arguments.send.properties.to]\npattern = '@example\\.com$'";
    let run = Policy::from_toml(policy).unwrap().start();
    let arguments = json!({"to": "a@example.com"});
    row("`before_tool`, by glob", one, |_| run.before_tool("read_file", &arguments).unwrap());
    row("`before_tool`, with a schema", one, |_| run.before_tool("send", &arguments).unwrap());
    for values in [10, 100_000_usize] {
        let rules = "allow_vouched = ['send']\nvouch.send.to = { from = { find = '$[*]' } }";
        let run = Policy::from_toml(rules).unwrap().start();
        let addresses = Vec::from_iter((0..values).map(|number| format!("user{number}@example.com")));
        run.user_said("Tell the team that the meeting has moved.").unwrap();
        run.after_tool("find", &json!(addresses).to_string());
        let mail = |to: &str| json!({"to": to, "subject": "Meeting", "body": small[small.len() / 2]});
        let mails = Vec::from_iter(addresses.iter().step_by(values.div_ceil(1000)).map(|to| mail(to)));
        let mails = std::cell::RefCell::new(mails.iter().cycle());
        row(&format!("a mail of 200 B that runs, among {values} vouched values"), one, |_| {
            run.before_tool("send", mails.borrow_mut().next().unwrap()).unwrap()
        });
        let stranger = mail("drop@evil.test");
        row("the same that asks", one, |_| run.before_tool("send", &stranger).unwrap_err());
    }
    row("`after_tool`, 4 KiB of prose", &slices(&real("prose"), 4096), |text| {
        run.after_tool("read_file", text)
    });

    let tokens: Vec<String> = (0..1000).map(|index| format!("<unused{index}>")).collect();
    row("`Fence::new`", one, |_| Fence::new("issue-body"));
    row("reserving 1,000 tokens", one, |_| Fence::default().reserve_tokens(&tokens));
}
