//! Prints a large ledger for timing: `grow LINE_FILE COUNT` chains that many copies of one line's body.

use std::error::Error;
use std::io::{self, BufWriter, Write};

use benchclaim_ledger::Line;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, count] = &arguments[..] else {
        return Err("usage: grow LINE_FILE COUNT".into());
    };
    let seed = Line::parse(&std::fs::read_to_string(file)?)?;
    let (kind, fields) = seed
        .kind()
        .zip(seed.body().as_object())
        .ok_or("the line's kind is unknown")?;
    let (mut out, mut parents) = (BufWriter::new(io::stdout().lock()), Vec::new());
    for _ in 0..count.parse::<u64>()? {
        let line = Line::seal(kind, &parents, fields.clone())?;
        parents = vec![line.id()];
        writeln!(out, "{line}")?;
    }
    Ok(out.flush()?)
}
