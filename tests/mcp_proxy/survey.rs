//! Listing a server's tools, for `xpia policy`.

use std::io;

use xpia::guard::Call;
use xpia::mcp::list_tools;

use super::*;

#[test]
fn replies_are_read_as_leniently_as_the_proxy_reads_them() {
    let page = reply(2, json!({"tools": [{"name": "get"}]}));
    let from_server = format!("\u{FEFF}{}\r\nstarting\r\n{page}\r\n", reply("1", json!({})));
    let tools = list_tools(from_server.as_bytes(), io::sink()).unwrap();
    assert_eq!(Vec::from_iter(tools.iter().map(|tool| &tool.name)), ["get"]);
}

#[test]
fn a_name_that_is_listed_twice_comes_once_and_its_draft_opens() {
    let put = json!({"name": "put", "inputSchema": {"properties": {"path": {}}}});
    let get = |is_read_only| json!({"name": "get", "annotations": {"readOnlyHint": is_read_only}});
    let page = reply("2", json!({"tools": [put, get(false), put, get(true)]}));
    let tools = list_tools(format!("{}\n{page}\n", reply("1", json!({}))).as_bytes(), io::sink()).unwrap();
    let marks = Vec::from_iter(tools.iter().map(|tool| (&*tool.name, tool.is_read_only)));
    assert_eq!(marks, [("put", false), ("get", false)]);
    Policy::from_toml(&Policy::draft(&Vec::from_iter(tools.iter().map(Call::from)))).unwrap();
}
