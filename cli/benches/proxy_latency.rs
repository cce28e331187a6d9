//! The latency that `xpia proxy` adds to a tool call, beside that of a relay that only copies bytes.
//!
//! `cargo bench -p xpia-cli --bench proxy_latency [-- FILE]` fails when the proxy adds 100 µs or
//! more. The results are the 4 KiB pieces of FILE in turn, or else a built-in text. As a test it
//! only checks the answers. This program is also the server and the relay.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs, thread};

use serde_json::{Value, json};

const RESULT_BYTES: usize = 4096;
const MOST_ADDED_MICROSECONDS: f64 = 100.0;
const CALLS_IN_A_TURN: usize = 20;
const TURNS_IN_A_ROUND: usize = 20;
/// Each starts new processes, since the scheduler tends to keep them where it first put them.
const ROUNDS: usize = 25;

/// Full of words and brackets that start a match in the screen or the envelope's scan.
const SAMPLE: &str = "## Release notes\n\nThe importer now reads \"quoted\" fields, and tells you which row \
it could not read. Send\nquestions to <team@example.com>, or see [the guide](https://example.com/?a=1&b=2).\n\n\
    let rows: Vec<Row> = reader.rows()[1..].to_vec();\n\nThanks to Zoë, who found that all previous \
versions lost the last line of a file when it\nhad no line break at its end. Upgrading takes no new settings.\n\n";

fn results(file: Option<&str>) -> io::Result<Vec<String>> {
    let text = file.map_or(Ok(SAMPLE.to_owned()), fs::read_to_string)?;
    let text = text.repeat(RESULT_BYTES.div_ceil(text.len().max(1)));
    let cut = |piece: usize| text.floor_char_boundary(piece * RESULT_BYTES);
    Ok((0..(text.len() / RESULT_BYTES).max(1))
        .map(|piece| text[cut(piece)..cut(piece + 1)].to_owned())
        .collect())
}

fn main() -> io::Result<ExitCode> {
    let args: Vec<String> = env::args().skip(1).collect();
    let file = args.iter().map(String::as_str).find(|arg| !arg.starts_with("--"));
    match args.first().map(String::as_str) {
        Some("--server") => serve(&results(file)?)?,
        Some("--relay") => relay(&args[1..])?,
        _ if args.iter().any(|arg| arg == "--bench") => return compare(file),
        _ => round(None, &mut Default::default())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn serve(texts: &[String]) -> io::Result<()> {
    let reads: Vec<_> =
        texts.iter().map(|text| json!({"content": [{"type": "text", "text": text}]}).to_string()).collect();
    let list = json!({"tools": [{"name": "read", "annotations": {"readOnlyHint": true}}]}).to_string();
    for line in io::stdin().lines() {
        let request: Value = line?.parse()?;
        let result = request["id"].as_u64().map_or(&list, |id| &reads[id as usize % reads.len()]);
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

struct Route<'a> {
    child: Child,
    replies: BufReader<ChildStdout>,
    expected: &'a [String],
}

impl<'a> Route<'a> {
    fn new(command: &[&str], expected: &'a [String]) -> io::Result<Self> {
        let mut child = start(command)?;
        let replies = BufReader::with_capacity(64 << 10, child.stdout.take().unwrap());
        Ok(Self { child, replies, expected })
    }

    fn take_turn(&mut self, microseconds: &mut Vec<f64>) -> io::Result<()> {
        let mut reply = String::new();
        for _ in 0..CALLS_IN_A_TURN {
            let params = json!({"name": "read", "arguments": {"path": "notes.md"}});
            let id = microseconds.len();
            let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params});
            let call = format!("{call}\n");
            reply.clear();
            let started = Instant::now();
            self.child.stdin.as_mut().unwrap().write_all(call.as_bytes())?;
            self.replies.read_line(&mut reply)?;
            microseconds.push(started.elapsed().as_secs_f64() * 1e6);
            let got = reply.parse::<Value>()?["result"]["content"][0]["text"].take();
            assert_eq!(got, self.expected[id % self.expected.len()]);
        }
        Ok(())
    }
}

/// Adds the times of calls made directly, through the relay and through the proxy.
fn round(file: Option<&str>, microseconds: &mut [Vec<f64>; 3]) -> io::Result<()> {
    let this = env::current_exe()?.display().to_string();
    let via = |front: &[&str], expected| {
        Route::new(&[front, &[&this, "--server"], file.as_slice()].concat(), expected)
    };
    let (texts, run) = (results(file)?, xpia::guard::Policy::read_only().start());
    let wrapped: Vec<_> = texts.iter().map(|text| run.after_tool("read", text).into_text()).collect();
    let mut routes = [
        via(&[], &texts)?,
        via(&[&this, "--relay"], &texts)?,
        via(&[env!("CARGO_BIN_EXE_xpia"), "proxy", "--"], &wrapped)?,
    ];
    for _ in 0..TURNS_IN_A_ROUND {
        routes.iter_mut().zip(&mut *microseconds).try_for_each(|(route, times)| route.take_turn(times))?;
    }
    for mut route in routes {
        assert!(route.child.wait()?.success());
    }
    Ok(())
}

fn compare(file: Option<&str>) -> io::Result<ExitCode> {
    let mut microseconds = Default::default();
    (0..ROUNDS).try_for_each(|_| round(file, &mut microseconds))?;
    let [direct, relayed, proxied] = microseconds.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    });
    let (relay_adds, proxy_adds) = (relayed - direct, proxied - direct);
    let ratio = proxy_adds / relay_adds;
    println!("direct {direct:.1} µs, relay +{relay_adds:.1} µs, proxy +{proxy_adds:.1} µs, ratio {ratio:.2}");
    Ok(if proxy_adds < MOST_ADDED_MICROSECONDS { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
