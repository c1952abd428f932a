//! `bench normalize`.

use std::io::{self, Read};

use benchclaim_tasks::normalize::Mode;
use benchclaim_types::Bytes;
use benchclaim_types::text::Encoding;
use rayon::prelude::*;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::options::EncodingFlag;
use crate::print;

/// How much is read at a time. Less is answered at once, so the command can be driven line by line.
const CHUNK: usize = 1 << 20;
const LONGEST_LINE: Bytes = Bytes::mib(256);

#[derive(clap::Args)]
pub struct Args {
    /// english, basic, unicode, lower or none
    #[arg(long, default_value_t)]
    mode: Mode,
    #[command(flatten)]
    encoding: EncodingFlag,
}

struct Filter {
    mode: Mode,
    encoding: Encoding,
    json: bool,
    lines_done: usize,
    warned: bool,
}

pub fn run(args: Args, context: &Context) -> Result {
    let mut filter = Filter {
        mode: args.mode,
        encoding: args.encoding.get(),
        json: context.json,
        lines_done: 0,
        warned: false,
    };
    let (mut chunk, mut pending) = (vec![0; CHUNK], Vec::new());
    loop {
        let read = io::stdin().read(&mut chunk).map_err(Failure::stdin)?;
        if read == 0 {
            return filter.write(&pending).map(|_| Exit::Yes);
        }
        if (pending.len() + read) as u64 > LONGEST_LINE.0 {
            return Err(Failure::stdin(format_args!(
                "a line is longer than {LONGEST_LINE}; give UTF-8 with a line for each utterance"
            )));
        }
        pending.extend_from_slice(&chunk[..read]);
        if filter.lines_done == 0 {
            (filter.encoding, _) = filter.encoding.of(&pending);
        }
        if filter.encoding.has_plain_lines()
            && let Some(end) = chunk[..read].iter().rposition(|&byte| byte == b'\n')
        {
            let rest = pending.split_off(pending.len() - read + end + 1);
            if !filter.write(&std::mem::replace(&mut pending, rest))? {
                return Ok(Exit::Yes);
            }
        }
    }
}

impl Filter {
    /// Answers some whole lines, and says whether anybody still reads.
    fn write(&mut self, bytes: &[u8]) -> Result<bool> {
        let text = self.encoding.decode(bytes).map_err(|mut error| {
            error.line += self.lines_done;
            Failure::stdin(error)
        })?;
        if !self.warned
            && let Some(warning) = self.mode.warning(&text)
        {
            print::warning(warning);
            self.warned = true;
        }
        let lines: Vec<&str> = text.lines().collect();
        self.lines_done += lines.len();
        let blocks: Vec<String> = lines
            .par_chunks(256)
            .map(|lines| self.normalized(lines))
            .collect();
        print::bytes(blocks.concat().as_bytes())
    }

    fn normalized(&self, lines: &[&str]) -> String {
        let mut block = String::new();
        for line in lines {
            let text = self.mode.apply(line);
            if self.json {
                block.push_str(&serde_json::json!({ "text": text }).to_string());
            } else {
                block.push_str(&text);
            }
            block.push('\n');
        }
        block
    }
}
