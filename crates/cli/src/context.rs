//! The flags that every command takes, and what they name.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use benchclaim_claim::Record;
use benchclaim_ledger::{Ledger, Line, LineError, MAX_LINE_BYTES};
use benchclaim_runner::{Config, Project};
use benchclaim_types::fs::folder_of;
use benchclaim_types::{Bytes, Limit, text};

use crate::exit::{Failure, Result};
use crate::print;

/// In UTF-16 a line is twice its own length, and it may have a mark and a fence around it.
const LINE_FILE: Limit = Limit {
    most: Bytes(4 * MAX_LINE_BYTES as u64),
    remedy: "give one ledger line, or name a ledger with --ledger",
};

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Context {
    /// The file of recorded claims; evidence/ is kept beside it
    #[arg(
        long = "ledger",
        global = true,
        value_name = "PATH",
        default_value = "ledger.jsonl"
    )]
    pub ledger_path: PathBuf,
    /// The file that declares the tools and their bounds
    #[arg(
        long = "config",
        global = true,
        value_name = "PATH",
        default_value = "bench.toml"
    )]
    pub config_path: PathBuf,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// One for the whole command, so that a piped ledger is read once.
    #[arg(skip)]
    ledger: OnceLock<Ledger>,
}

/// The running program.
pub fn this_program() -> Result<PathBuf> {
    std::env::current_exe().map_err(Failure::at("cannot find the bench program itself"))
}

/// The record in `line`.
pub fn record_of(line: &Line) -> Result<Record> {
    Record::of(line).map_err(Failure::at(format!("line {}", line.id().short())))
}

/// Refuses a line with a bad signature, or one that contradicts itself.
pub fn require_sound(line: &Line) -> Result<()> {
    let broken = |why: &dyn std::fmt::Display| {
        Failure::of(
            true,
            format_args!("line {} does not verify: {why}", line.id().short()),
        )
    };
    line.authenticate(1).map_err(|problem| broken(&problem))?;
    match benchclaim_claim::rejudge(line) {
        benchclaim_claim::Judgement::Refuted(why) => Err(broken(&why)),
        _ => Ok(()),
    }
}

/// Whether two paths name one file, which need not exist yet.
pub fn is_same(a: &Path, b: &Path) -> bool {
    let real = |path: &Path| {
        let unmade = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(unmade)
    };
    a == b || real(a).is_some_and(|a| Some(a) == real(b))
}

/// `text` as one word of a POSIX shell.
fn quoted(text: &str) -> String {
    let plain = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./@:+".contains(c));
    if plain {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

impl Context {
    /// The command that makes a claim on `manifest`, with this command's config and ledger.
    pub fn claim_command(&self, manifest: &Path, engine: Option<&str>) -> String {
        let mut command = format!(
            "bench claim --corpus {}",
            quoted(&manifest.to_string_lossy())
        );
        command.extend(engine.map(|name| format!(" --engine {}", quoted(name))));
        for (flag, path, usual) in [
            ("config", &self.config_path, "bench.toml"),
            ("ledger", &self.ledger_path, "ledger.jsonl"),
        ] {
            if path != Path::new(usual) {
                command += &format!(" --{flag} {}", quoted(&path.to_string_lossy()));
            }
        }
        command
    }

    pub fn ledger(&self) -> Ledger {
        let open = || Ledger::at(&self.ledger_path);
        self.ledger.get_or_init(open).clone()
    }

    /// The ledger, for a command that has nothing to do without one.
    pub fn existing_ledger(&self) -> Result<Ledger> {
        if !self.ledger_path.exists() {
            let path = self.ledger_path.display();
            return Err(Failure::new(format_args!(
                "{path}: there is no ledger here; make a claim first, or name one with --ledger"
            )));
        }
        Ok(self.ledger())
    }

    /// Refuses to write a result over a folder, the ledger, the config or the command's `manifest`.
    pub fn check_output(&self, path: &Path, manifest: Option<&Path>) -> Result<()> {
        let what = match manifest {
            _ if path.is_dir() => "a folder",
            _ if is_same(path, &self.ledger_path) => "the ledger itself",
            _ if is_same(path, &self.config_path) => "the config",
            Some(manifest) if is_same(path, manifest) => "the manifest",
            _ => return Ok(()),
        };
        Err(Failure::new(format_args!(
            "{}: a result cannot replace {what}; name another file",
            path.display()
        )))
    }

    /// Prints a result: `json` if that was asked for, and otherwise `text`.
    pub fn answer(&self, json: &impl serde::Serialize, text: impl std::fmt::Display) -> Result<()> {
        match self.json {
            true => print::json(json),
            false => print::text(text),
        }
    }

    /// Says so if lost lines cannot be looked for here.
    pub fn warn_if_shallow(&self) {
        self.whole_history().unwrap_or_else(print::warning);
    }

    /// Fails in a shallow clone, with the reason and the remedy.
    pub fn whole_history(&self) -> std::result::Result<(), &'static str> {
        match benchclaim_types::git::is_shallow(folder_of(&self.ledger_path)) {
            true => Err(
                "this clone is shallow, so a line that an earlier commit dropped cannot be seen; run `git fetch --unshallow`",
            ),
            false => Ok(()),
        }
    }

    pub fn config(&self) -> Result<Config> {
        Ok(Config::load(&self.config_path)?)
    }

    /// The secrets that the config declares, if there is one.
    pub fn secrets(&self) -> Vec<String> {
        self.config().map_or(Vec::new(), |config| config.secrets())
    }

    pub fn project(&self) -> Result<Project> {
        Ok(Project::of_config(&self.config_path, &this_program()?)?)
    }

    /// The line that a LINE argument names: `-`, a file, or an id or its prefix.
    pub fn line(&self, argument: &str) -> Result<Line> {
        let path = Path::new(argument);
        let is_id = benchclaim_types::Digest::digits(argument)
            .chars()
            .all(|c| c.is_ascii_hexdigit());
        let (name, source): (&str, Box<dyn Read>) = match argument {
            "-" => ("standard input", Box::new(std::io::stdin())),
            _ if is_id && !path.is_file() => return Ok(self.existing_ledger()?.find(argument)?),
            _ => (
                argument,
                match benchclaim_runner::bundled_line(path) {
                    Some(line) => Box::new(std::io::Cursor::new(line)),
                    None => Box::new(std::fs::File::open(path).map_err(Failure::io(path))?),
                },
            ),
        };
        let bytes = LINE_FILE.read_from(source).map_err(Failure::at(name))?;
        let text = text::decode(&bytes).map_err(Failure::at(name))?;
        Line::parse_pasted(&text).map_err(|error| match error {
            LineError::IdMismatch { .. } => Failure::of(true, format_args!("{name}: {error}")),
            _ => Failure::new(format_args!(
                "{name}: {error}; give one whole ledger line, or name a ledger with --ledger"
            )),
        })
    }
}
