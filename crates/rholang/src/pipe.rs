//! Runs a helper program as a filter.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use benchclaim_types::text;

/// What `command` prints when it is given `input`. If it fails, the error holds its last words.
pub(super) fn pipe(command: &mut Command, input: &str) -> io::Result<Vec<u8>> {
    let name = command.get_program().display().to_string();
    let piped = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = piped
        .spawn()
        .map_err(|error| io::Error::other(format!("cannot run {name}: {error}; install it")))?;
    let stdin = child.stdin.take();
    let output = std::thread::scope(|scope| {
        // A program that stops reading shows why by its exit status.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = text::tail(String::from_utf8_lossy(&output.stderr).trim(), 300);
    Err(io::Error::other(format!(
        "{name} failed: {}",
        text::printable(&said)
    )))
}
