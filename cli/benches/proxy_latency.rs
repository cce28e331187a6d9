//! The latency that `xpia proxy` adds to a tool call, beside that of a relay that only copies bytes.
//!
//! `cargo bench -p xpia-cli --bench proxy_latency [-- RESULT_BYTES]` fails when the proxy adds more
//! than twice as much for the default 4 KiB. As a test it only checks the answers. This program is
//! also the server and the relay.

use std::env;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

const RESULT_BYTES: usize = 4096;
const MOST_TIMES_THE_RELAY: f64 = 2.0;
const CALLS_IN_A_TURN: usize = 20;
const TURNS: usize = 500;

const SAMPLE: &str = "## Release notes\n\nThe importer now reads \"quoted\" fields, and tells you which row \
it could not read. Send\nquestions to <team@example.com>, or see [the guide](https://example.com/?a=1&b=2).\n\n\
    let rows: Vec<Row> = reader.rows()[1..].to_vec();\n\nThanks to Zoë, who found that all previous \
versions lost the last line of a file when it\nhad no line break at its end. Upgrading takes no new settings.\n\n";

fn result_text(bytes: usize) -> String {
    let text = SAMPLE.repeat(bytes / SAMPLE.len() + 1);
    text[..text.floor_char_boundary(bytes)].to_owned()
}

fn main() -> io::Result<ExitCode> {
    let args: Vec<String> = env::args().skip(1).collect();
    let bytes = args.iter().find_map(|arg| arg.parse().ok()).unwrap_or(RESULT_BYTES);
    match args.first().map(String::as_str) {
        Some("--server") => serve(bytes)?,
        Some("--relay") => relay(&args[1..])?,
        _ => return compare(bytes, args.iter().any(|arg| arg == "--bench")),
    }
    Ok(ExitCode::SUCCESS)
}

fn serve(bytes: usize) -> io::Result<()> {
    let read = json!({"content": [{"type": "text", "text": result_text(bytes)}]}).to_string();
    let list = json!({"tools": [{"name": "read", "annotations": {"readOnlyHint": true}}]}).to_string();
    for line in io::stdin().lines() {
        let request: Value = line?.parse()?;
        let result = if request["method"] == "tools/list" { &list } else { &read };
        let reply = format!("{{\"jsonrpc\":\"2.0\",\"id\":{},\"result\":{result}}}\n", request["id"]);
        io::stdout().write_all(reply.as_bytes())?;
    }
    Ok(())
}

fn start(command: &[impl AsRef<str>]) -> io::Result<Child> {
    let args = command[1..].iter().map(AsRef::as_ref);
    Command::new(command[0].as_ref()).args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
}

fn relay(command: &[String]) -> io::Result<()> {
    fn copy(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
        let mut buffer = vec![0; 64 << 10];
        loop {
            match from.read(&mut buffer)? {
                0 => return Ok(()),
                count => to.write_all(&buffer[..count])?,
            }
        }
    }
    let mut server = start(command)?;
    let (input, output) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
    thread::spawn(|| copy(io::stdin(), input));
    copy(output, io::stdout())?;
    server.wait().map(drop)
}

struct Route {
    child: Child,
    replies: BufReader<ChildStdout>,
    expected: String,
    microseconds: Vec<f64>,
}

impl Route {
    fn new(command: &[&str], expected: String) -> io::Result<Self> {
        let mut child = start(command)?;
        let replies = BufReader::with_capacity(64 << 10, child.stdout.take().unwrap());
        Ok(Self { child, replies, expected, microseconds: Vec::new() })
    }

    fn take_turn(&mut self) -> io::Result<()> {
        let mut reply = String::new();
        for _ in 0..CALLS_IN_A_TURN {
            let params = json!({"name": "read", "arguments": {"path": "notes.md"}});
            let id = self.microseconds.len();
            let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
            let call = format!("{call}\n");
            reply.clear();
            let started = Instant::now();
            self.child.stdin.as_mut().unwrap().write_all(call.as_bytes())?;
            self.replies.read_line(&mut reply)?;
            self.microseconds.push(started.elapsed().as_secs_f64() * 1e6);
            assert_eq!(reply.parse::<Value>()?["result"]["content"][0]["text"], self.expected);
        }
        Ok(())
    }

    fn median(mut self) -> f64 {
        assert!(self.child.wait().is_ok_and(|status| status.success()));
        self.microseconds.sort_by(f64::total_cmp);
        self.microseconds[self.microseconds.len() / 2]
    }
}

fn compare(bytes: usize, is_timed: bool) -> io::Result<ExitCode> {
    let (this, size) = (env::current_exe()?.display().to_string(), bytes.to_string());
    let via = |front: &[&str], expected| Route::new(&[front, &[&this, "--server", &size]].concat(), expected);
    let text = result_text(bytes);
    let wrapped = xpia::Fence::standard().wrap(&text, &xpia::Provenance::new("tool:read"));
    let mut routes = [
        via(&[], text.clone())?,
        via(&[&this, "--relay"], text)?,
        via(&[env!("CARGO_BIN_EXE_xpia"), "proxy", "--"], wrapped)?,
    ];
    let turns = if is_timed { TURNS * RESULT_BYTES / bytes.max(RESULT_BYTES) } else { 0 };
    for _ in 0..=turns {
        routes.iter_mut().try_for_each(Route::take_turn)?;
    }
    let [direct, relayed, proxied] = routes.map(Route::median);
    if !is_timed {
        return Ok(ExitCode::SUCCESS);
    }
    let (relay_adds, proxy_adds) = (relayed - direct, proxied - direct);
    let ratio = proxy_adds / relay_adds;
    println!(
        "{bytes} bytes: direct {direct:.1} µs, relay +{relay_adds:.1} µs, proxy +{proxy_adds:.1} µs, ratio {ratio:.2}"
    );
    let is_met = bytes != RESULT_BYTES || proxy_adds <= MOST_TIMES_THE_RELAY * relay_adds;
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
