//! The tool's side of the serve protocol, for the tools that are built in.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use benchclaim_types::fs::read_encoded;
use benchclaim_types::text::Encoding;
use benchclaim_types::{Bytes, Limit};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::exit::{Exit, Failure, Result};
use crate::print;

/// A request names its files, so no real one comes near this.
const REQUEST: Limit = Limit {
    most: Bytes::mib(1),
    remedy: "send one line for each request, and name its input by path",
};

#[derive(Deserialize)]
struct Request {
    id: Value,
    input: PathBuf,
}

/// Answers each request with what `answer` makes of the text of its input, until standard input ends.
pub fn serve(encoding: Encoding, mut answer: impl FnMut(&str) -> io::Result<Value>) -> Result {
    let mut requests = io::stdin().lock();
    let send = |reply: Value| print::bytes(format!("{reply}\n").as_bytes());
    let mut is_read = send(json!({"ready": true}))?;
    for number in 1u64.. {
        let (mut line, mut request) = (Vec::new(), requests.by_ref().take(REQUEST.most.0 + 1));
        if !is_read
            || request
                .read_until(b'\n', &mut line)
                .map_err(Failure::stdin)?
                == 0
        {
            break;
        }
        REQUEST
            .check(line.len() as u64)
            .map_err(|error| Failure::new(format_args!("request {number}: {error}")))?;
        if line.trim_ascii().is_empty() {
            continue;
        }
        let Request { id, input } = serde_json::from_slice(&line).map_err(|error| {
            Failure::new(format_args!(
                r#"request {number}: {error}; send one line of {{"id":...,"input":PATH}} for each"#
            ))
        })?;
        is_read = send(
            match read_encoded(&input, encoding).and_then(|text| answer(&text)) {
                Ok(text) => json!({"id": id, "text": text}),
                Err(error) => json!({"id": id, "error": format!("{}: {error}", input.display())}),
            },
        )?;
    }
    Ok(Exit::Yes)
}
