//! Prints the counts of `data/habits.txt` for the Rholang files named as arguments.

use std::io::{self, Write};

fn main() -> io::Result<()> {
    let programs = std::env::args_os()
        .skip(1)
        .map(std::fs::read_to_string)
        .collect::<io::Result<Vec<_>>>()?;
    let counts = benchclaim_pipeline::tabulate_habits(programs.iter().map(String::as_str));
    io::stdout().write_all(counts.as_bytes())
}
