//! Starting a server only to list its tools.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use xpia::Visible;
use xpia::mcp::ListedTool;

use super::supervisor::start_server;
use crate::Failure;

/// A server may have to install itself first.
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub fn list_tools(command: &[OsString]) -> Result<Vec<ListedTool>, Failure> {
    let listed = start_server(command).and_then(|(mut server, input, output)| {
        let (sender, listing) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || sender.send(xpia::mcp::list_tools(BufReader::new(output), input)))?;
        let listed = listing.recv_timeout(TIME_LIMIT);
        server.signal(super::platform::KILL);
        server.child.wait()?;
        listed.map_err(|_| io::Error::other(format!("no list came within {} s", TIME_LIMIT.as_secs())))?
    });
    listed.map_err(|error| {
        Failure::usage(format!(
            "cannot list the tools of {}: {error}",
            Visible(&command[0].to_string_lossy())
        ))
    })
}
