//! `bench man`: manual pages, made from the same text as `--help`.

use std::io;
use std::path::{Path, PathBuf};

use benchclaim_types::fs::write_atomic;
use clap::Command;
use clap_mangen::Man;

use crate::context::Context;
use crate::exit::{EXIT_CODES, Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// Write a page for every command into this folder [default: the main page, to standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The file name and the text of the page for `command`.
fn page(command: &Command) -> io::Result<(String, String)> {
    let name = command.get_display_name().unwrap_or(command.get_name());
    // An empty date would be dropped from the title line, and the source would take its place.
    let man = Man::new(command.clone().after_help(None::<&str>))
        .title(name.to_uppercase())
        .date("\"\"")
        .source(concat!("bench ", env!("CARGO_PKG_VERSION")));
    let mut roff = Vec::new();
    man.render(&mut roff)?;
    let mut text = String::from_utf8_lossy(&roff).into_owned() + ".SH \"EXIT STATUS\"\n";
    let codes = EXIT_CODES.lines().skip(1);
    for (code, meaning) in codes.filter_map(|line| line.trim().split_once("  ")) {
        text += &format!(".TP\n.B {code}\n{meaning}\n");
    }
    Ok((man.get_filename(), text))
}

fn write_pages(command: &Command, folder: &Path, written: &mut Vec<PathBuf>) -> Result<()> {
    let (name, text) = page(command)?;
    let path = folder.join(name);
    write_atomic(&path, text.as_bytes()).map_err(Failure::io(&path))?;
    written.push(path);
    command
        .get_subcommands()
        .filter(|inner| !inner.is_hide_set())
        .try_for_each(|inner| write_pages(inner, folder, written))
}

pub fn run(args: &Args, program: Command, context: &Context) -> Result {
    let mut command = program.disable_help_subcommand(true);
    command.build();
    let Some(folder) = &args.out else {
        return print::exact(page(&command)?.1.trim_end()).map(|()| Exit::Yes);
    };
    let mut written = Vec::new();
    write_pages(&command, folder, &mut written)?;
    let written: Vec<_> = written.iter().map(|path| path.to_string_lossy()).collect();
    let text = format!("Wrote {} pages in {}", written.len(), folder.display());
    context.answer(&serde_json::json!({ "written": written }), text)?;
    Ok(Exit::Yes)
}
