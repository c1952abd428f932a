//! Turns the files in `data/` into static tables, so that the engine has nothing to load.
#![allow(clippy::print_stdout)]

mod grammar;
mod habits;
#[path = "../src/style/key.rs"]
mod key;
#[path = "../src/syntax/kind.rs"]
#[expect(dead_code, reason = "only the library spells a kind out")]
mod kind;
mod lalr;

use std::{env, error::Error, fs, path::PathBuf};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=data");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let grammar = grammar::Grammar::read(&fs::read_to_string("data/grammar.txt")?)?;
    fs::write(out.join("parser.rs"), lalr::tables(&grammar)?)?;
    let habits = habits::tables(&fs::read_to_string("data/habits.txt")?)?;
    fs::write(out.join("habits.rs"), habits)?;
    Ok(())
}

/// The number of the token that is spelled `text`.
fn terminal(text: &str) -> Result<usize> {
    let found = kind::Kind::spelled(text).map(|kind| kind as usize);
    Ok(found.ok_or_else(|| format!("`{text}` is not a token"))?)
}
