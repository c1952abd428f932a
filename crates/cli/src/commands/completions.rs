//! `bench completions`.

use clap_complete::Shell;

use crate::exit::{Exit, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: &Args, mut program: clap::Command) -> Result {
    // The generators panic if a write fails, so they are given no pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "bench", &mut script);
    print::exact(String::from_utf8_lossy(&script).trim())?;
    Ok(Exit::Yes)
}
