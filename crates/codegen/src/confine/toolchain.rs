//! Finds a language's programs, and works out the little that a sandbox must show to run them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs, io};

use benchclaim_exec::{ExecError, Local, Sandbox, confinement, find_program, install_roots};
use benchclaim_scoring::TaskError;
use benchclaim_types::slots::fill;
use tempfile::TempDir;

use crate::language::{BadLanguage, Language};

/// Why code could not be run at all.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unrunnable {
    #[error(transparent)]
    Toolchain(#[from] BadLanguage),
    #[error("problem {0}: {1}")]
    Problem(String, String),
    #[error("{0}, and generated code never runs unconfined")]
    Exec(#[from] ExecError),
    #[error("cannot write a working file: {0}")]
    Scratch(#[from] io::Error),
    #[error("interrupted")]
    Interrupted,
}

impl From<Unrunnable> for TaskError {
    fn from(error: Unrunnable) -> Self {
        Self::input("cannot run the code", error)
    }
}

/// A language whose programs have been found on this machine.
pub(crate) struct Toolchain {
    pub language: Language,
    pub(super) project: PathBuf,
    /// By the first word of a command. One that is not here is built by an earlier command.
    pub programs: BTreeMap<String, PathBuf>,
    pub(super) read: Vec<PathBuf>,
    pub(super) hide: Vec<PathBuf>,
    pub(super) idle: Mutex<Vec<Station>>,
    /// What `version_command` printed.
    pub version: Option<String>,
}

/// A launcher with a folder of its own. One runs one sample at a time.
pub(super) struct Station {
    pub(super) executor: Local,
    pub(super) sandbox: Arc<Sandbox>,
    pub(super) folder: TempDir,
}

impl Toolchain {
    /// Finds the language's programs and tries them in the sandbox, so that a broken installation
    /// is never scored as wrong code. `secrets` are files that the code must not read.
    pub(crate) fn find(
        language: Language,
        project: &Path,
        secrets: &[PathBuf],
    ) -> Result<Self, Unrunnable> {
        confinement().map_err(ExecError::from)?;
        let project = fs::canonicalize(project)?;
        let mut programs = BTreeMap::new();
        let commands = [
            &language.parse,
            &language.check,
            &language.run,
            &language.version_command,
        ];
        for word in commands.into_iter().filter_map(|command| command.first()) {
            if word.starts_with("./") || programs.contains_key(word) {
                continue;
            }
            let name = expand(word, &project);
            let absent = format!("`{word}` was not found; install it, or put its folder on PATH");
            let found = find_program(&name, &project, &search_path());
            let found = found.ok_or_else(|| language.bad(absent))?;
            programs.insert(word.clone(), behind_shim(&found).unwrap_or(found));
        }
        let mut read: Vec<PathBuf> = programs
            .values()
            .flat_map(|program| install_roots(program))
            .collect();
        for file in &language.files {
            read.push(
                needed(file, &project).map_err(|why| language.bad(format!("{file}: {why}")))?,
            );
        }
        read.sort();
        read.dedup();
        let secrets = secrets
            .iter()
            .filter_map(|file| fs::canonicalize(file).ok());
        let hide = secrets.filter(|file| file.is_file()).collect();
        let mut toolchain = Self {
            language,
            project,
            programs,
            read,
            hide,
            idle: Mutex::default(),
            version: None,
        };
        toolchain.version = toolchain.ask_version()?;
        Ok(toolchain)
    }
}

/// Where one of a language's `files` lies. The project may be a stranger's, so a link in it must
/// not bring another folder into the sandbox.
fn needed(file: &str, project: &Path) -> Result<PathBuf, String> {
    let named = project.join(expand(file, project));
    let real = fs::canonicalize(&named).map_err(|error| error.to_string())?;
    if named.starts_with(project) && !real.starts_with(project) {
        return Err("it leads out of the project; name it by its full path".into());
    }
    Ok(real)
}

fn search_path() -> OsString {
    env::var_os("PATH").unwrap_or_default()
}

/// `text` with the folders that a plan names by word.
fn expand(text: &str, project: &Path) -> String {
    let home = env::home_dir().unwrap_or_default();
    let (project, home) = (project.to_string_lossy(), home.to_string_lossy());
    fill(text, &[("project", &project), ("home", &home)])
}

pub(super) fn environment(language: &Language, project: &Path) -> Vec<(OsString, OsString)> {
    let fixed = [
        ("TZ", "UTC"),
        ("LC_ALL", "C.UTF-8"),
        ("LANG", "C.UTF-8"),
        ("PYTHONHASHSEED", "0"),
        ("HOME", "/tmp"),
    ];
    let mut variables: BTreeMap<OsString, OsString> = fixed
        .map(|(name, value)| (name.into(), value.into()))
        .into();
    variables.insert("PATH".into(), search_path());
    for (name, value) in &language.env {
        variables.insert(name.into(), expand(value, project).into());
    }
    variables.into_iter().collect()
}

/// The real program behind a version manager's stand-in, which needs the user's home folder and
/// may take longer to start than a sample takes to run.
fn behind_shim(program: &Path) -> Option<PathBuf> {
    let name = program.file_name()?.to_str()?;
    let rustup = program.with_file_name("rustup");
    let mut start = [0; 2];
    fs::File::open(program).ok()?.read_exact(&mut start).ok()?;
    let (asked, args) = match name {
        "python" | "python3" if &start == b"#!" => {
            (program, ["-Sc", "import sys; print(sys.executable)"])
        }
        "rustc" | "rustfmt" if rustup.is_file() => (rustup.as_path(), ["which", name]),
        _ => return None,
    };
    let printed = Command::new(asked)
        .args(args)
        .stdin(Stdio::null())
        .output()
        .ok()?
        .stdout;
    Some(PathBuf::from(String::from_utf8(printed).ok()?.trim())).filter(|real| real.is_file())
}
