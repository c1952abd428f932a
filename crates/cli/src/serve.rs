//! The tool's side of the serve protocol, for the tools that are built in.

use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;

use benchclaim_types::fs::read_text;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::exit::{Exit, Failure, Result};

/// A request names its files, so no real one comes near this.
const MAX_REQUEST_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
struct Request {
    id: Value,
    input: PathBuf,
}

/// Answers each request with what `answer` makes of the text of its input, until standard input ends.
pub fn serve(mut answer: impl FnMut(&str) -> io::Result<Value>) -> Result {
    let (mut requests, mut replies) = (io::stdin().lock(), io::stdout().lock());
    let mut send = |reply: Value| {
        replies.write_all(format!("{reply}\n").as_bytes())?;
        replies.flush()
    };
    send(json!({"ready": true}))?;
    for number in 1.. {
        let mut line = Vec::new();
        if requests
            .by_ref()
            .take(MAX_REQUEST_BYTES)
            .read_until(b'\n', &mut line)?
            == 0
        {
            break;
        }
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Request { id, input } = serde_json::from_slice(&line).map_err(|error| {
            Failure::new(format_args!(
                r#"request {number}: {error}; send one line of {{"id":...,"input":PATH}} for each"#
            ))
        })?;
        send(match read_text(&input).and_then(|text| answer(&text)) {
            Ok(text) => json!({"id": id, "text": text}),
            Err(error) => json!({"id": id, "error": format!("{}: {error}", input.display())}),
        })?;
    }
    Ok(Exit::Yes)
}
