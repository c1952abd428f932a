//! Runs a language's commands on untrusted code, in a sandbox that shows only the toolchain and
//! the sample's own folder.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::{env, fs, io};

use benchclaim_exec::{End, ExecError, Executor, Job, Limits, Local, LocalOptions, Sandbox};
use benchclaim_exec::{confinement, find_program, install_roots, own_scratch_root};
use benchclaim_types::{Bytes, Nanos, text};
use tempfile::TempDir;

use super::language::Language;
use super::problem::{Kind, Problem, Run};
use crate::model::template::fill;

/// The largest file that a compiler may write.
const MAX_BUILT: Bytes = Bytes::mib(512);

/// Why code could not be run at all.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unrunnable {
    #[error("language `{0}`: {1}")]
    Toolchain(String, String),
    #[error("problem {0}: {1}")]
    Problem(String, String),
    #[error("{0}, and generated code never runs unconfined")]
    Exec(#[from] ExecError),
    #[error("cannot write a working file: {0}")]
    Scratch(#[from] io::Error),
    #[error("interrupted")]
    Interrupted,
}

/// A language whose programs have been found on this machine.
pub(super) struct Toolchain {
    language: Language,
    project: PathBuf,
    /// By the first word of a command. One that is not here is built by an earlier command.
    programs: BTreeMap<String, PathBuf>,
    read: Vec<PathBuf>,
    hide: Vec<PathBuf>,
    idle: Mutex<Vec<Station>>,
    /// What `version_command` printed.
    pub version: Option<String>,
}

/// A launcher with a folder of its own. One runs one sample at a time.
struct Station {
    executor: Local,
    sandbox: Arc<Sandbox>,
    folder: TempDir,
}

/// A command of a language that runs before the tests.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Parse,
    Check,
}

/// What a command did.
pub(super) struct Ran {
    pub end: End,
    pub wall: Nanos,
    pub stdout: String,
    /// Its end, with no path of this machine.
    pub stderr: String,
}

impl Ran {
    /// What a parser or a compiler had to say.
    pub(super) fn complaint(&self) -> String {
        match (&self.end, self.stderr.trim()) {
            (End::Exited(_), said) if !said.is_empty() => said.to_owned(),
            (end, said) => format!("The check {end}.\n{said}").trim_end().to_owned(),
        }
    }
}

impl Toolchain {
    /// Finds the language's programs and tries them in the sandbox, so that a broken installation
    /// is never scored as wrong code. `secrets` are files that the code must not read.
    pub(super) fn find(
        language: Language,
        project: &Path,
        secrets: &[PathBuf],
    ) -> Result<Self, Unrunnable> {
        confinement().map_err(ExecError::from)?;
        let project = fs::canonicalize(project)?;
        let broken = |why: String| Unrunnable::Toolchain(language.name.clone(), why);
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
            let found = find_program(&name, &project, &search_path()).ok_or_else(|| {
                broken(format!(
                    "`{word}` was not found; install it, or put its folder on PATH"
                ))
            })?;
            programs.insert(word.clone(), behind_shim(&found).unwrap_or(found));
        }
        let mut read: Vec<PathBuf> = programs
            .values()
            .flat_map(|program| install_roots(program))
            .collect();
        for file in &language.files {
            read.push(
                fs::canonicalize(project.join(expand(file, &project)))
                    .map_err(|error| broken(format!("{file}: {error}")))?,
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

    fn ask_version(&self) -> Result<Option<String>, Unrunnable> {
        let Language {
            name,
            version_command,
            limits,
            ..
        } = &self.language;
        if version_command.is_empty() {
            return Ok(None);
        }
        let ran = self.empty_workspace()?.execute(
            version_command,
            None,
            limits.check_time,
            limits.output,
        )?;
        if !ran.end.is_success() {
            let why = format!(
                "`version_command` {} in the sandbox; name what it needs under `files`. {}",
                ran.end, ran.stderr
            );
            return Err(Unrunnable::Toolchain(name.clone(), why));
        }
        Ok(ran
            .stdout
            .lines()
            .chain(ran.stderr.lines())
            .next()
            .map(|line| text::head(line.trim(), 200)))
    }

    pub(super) fn language(&self) -> &Language {
        &self.language
    }

    /// The programs that the language's commands start.
    pub(super) fn programs(&self) -> impl Iterator<Item = (&String, &PathBuf)> {
        self.programs.iter()
    }

    /// A folder that holds `code` and its `driver`, and nothing else.
    pub(super) fn workspace(
        &self,
        problem: &Problem,
        code: &str,
        driver: Option<String>,
    ) -> Result<Workspace<'_>, Unrunnable> {
        let mut space = self.empty_workspace()?;
        space.write(&space.file, code)?;
        if let Some(driver) = driver {
            space.file = self.language.driver_file();
            space.write(&space.file, &driver)?;
        }
        if let Kind::Program {
            entrypoint, caps, ..
        } = &problem.kind
        {
            (space.entrypoint, space.caps) = (entrypoint.clone(), caps.join(","));
        }
        Ok(space)
    }

    fn empty_workspace(&self) -> Result<Workspace<'_>, Unrunnable> {
        let idle = self
            .idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop();
        let station = idle.map_or_else(|| self.new_station(), Ok)?;
        let folder = station.folder.path().join("sample");
        fs::create_dir(&folder)?;
        Ok(Workspace {
            toolchain: self,
            station: Some(station),
            folder,
            file: self.language.solution_file(),
            entrypoint: "main".into(),
            caps: String::new(),
        })
    }

    fn new_station(&self) -> Result<Station, Unrunnable> {
        let folder = TempDir::with_prefix_in("code-", own_scratch_root()?)?;
        let limits = &self.language.limits;
        let sandbox = Sandbox {
            read: self.read.clone(),
            write: vec![folder.path().to_owned()],
            hide: self.hide.clone(),
            limits: Limits {
                memory: Some(limits.memory),
                processes: Some(limits.processes),
                file_size: None,
            },
        };
        let executor = Local::start(&env::current_exe()?, LocalOptions::default())?;
        Ok(Station {
            executor,
            sandbox: Arc::new(sandbox),
            folder,
        })
    }
}

/// One sample's folder. Dropping it empties the station for the next sample.
pub(super) struct Workspace<'a> {
    toolchain: &'a Toolchain,
    station: Option<Station>,
    folder: PathBuf,
    file: String,
    entrypoint: String,
    caps: String,
}

impl Workspace<'_> {
    /// Runs a step, if the language has it.
    pub(super) fn step(&mut self, step: Step) -> Result<Option<Ran>, Unrunnable> {
        let language = &self.toolchain.language;
        let command = match step {
            Step::Parse => &language.parse,
            Step::Check => &language.check,
        };
        if command.is_empty() {
            return Ok(None);
        }
        let mut ran = self.execute(command, None, language.limits.check_time, MAX_BUILT)?;
        if ran.stderr.trim().is_empty() {
            ran.stderr = self.without_paths(&text::head(&ran.stdout, 2000));
        }
        Ok(Some(ran))
    }

    /// Runs the program, on the input of `test` if there is one.
    pub(super) fn run(&mut self, test: Option<&Run>) -> Result<Ran, Unrunnable> {
        let language = &self.toolchain.language;
        let files = || test.into_iter().flat_map(|test| &test.files);
        for (name, content) in files() {
            self.write(name, content)?;
        }
        let ran = self.execute(
            &language.run,
            test,
            language.limits.time,
            language.limits.output,
        );
        files().for_each(|(name, _)| remove(&self.folder.join(name)));
        ran
    }

    fn write(&self, name: &str, content: &str) -> io::Result<()> {
        let path = self.folder.join(name);
        // An earlier run may have left anything in the way.
        let in_the_way = path
            .ancestors()
            .take_while(|part| part.starts_with(&self.folder));
        in_the_way
            .filter(|part| *part == path || !part.is_dir())
            .for_each(remove);
        fs::create_dir_all(benchclaim_types::fs::folder_of(&path))?;
        fs::write(path, content)
    }

    fn execute(
        &mut self,
        command: &[String],
        test: Option<&Run>,
        timeout: Nanos,
        max_output: Bytes,
    ) -> Result<Ran, Unrunnable> {
        let mut job = Job::new(
            self.argv(command, test.map_or(&[], |test| &test.args)),
            &self.folder,
        );
        let [stdin, stdout] = ["stdin", "stdout"].map(|name| self.folder.with_file_name(name));
        remove(&stdin);
        remove(&stdout);
        if let Some(test) = test {
            fs::write(&stdin, &test.stdin)?;
            job.stdin = Some(stdin);
        }
        job.env = environment(&self.toolchain.language, &self.toolchain.project);
        (job.stdout, job.timeout, job.max_output) = (Some(stdout.clone()), timeout, max_output);
        let station = self.station.as_mut().ok_or(Unrunnable::Interrupted)?;
        job.sandbox = Some(Arc::clone(&station.sandbox));
        let seen = station.executor.run(&job)?;
        match &seen.end {
            End::Interrupted => return Err(Unrunnable::Interrupted),
            End::NotStarted(why)
                if command.first().is_some_and(|word| !word.starts_with("./"))
                    && self.folder.is_dir() =>
            {
                return Err(Unrunnable::Toolchain(
                    self.toolchain.language.name.clone(),
                    why.clone(),
                ));
            }
            _ => {}
        }
        // The program could have put a pipe in its place, which would never end.
        let printed = if stdout.is_file() {
            fs::read(&stdout).unwrap_or_default()
        } else {
            Vec::new()
        };
        let stdout = String::from_utf8_lossy(&printed).into_owned();
        Ok(Ran {
            end: seen.end,
            wall: seen.wall,
            stdout,
            stderr: self.without_paths(&seen.stderr_tail),
        })
    }

    fn argv(&self, command: &[String], args: &[String]) -> Vec<OsString> {
        let Toolchain {
            language,
            project,
            programs,
            ..
        } = self.toolchain;
        let (solution, project) = (language.solution_file(), project.to_string_lossy());
        let home = env::home_dir().unwrap_or_default();
        let home = home.to_string_lossy();
        let slots = [
            ("file", self.file.as_str()),
            ("solution", &solution),
            ("entrypoint", &self.entrypoint),
            ("caps", &self.caps),
            ("project", &project),
            ("home", &home),
        ];
        let mut argv: Vec<OsString> = Vec::new();
        for word in command {
            match programs.get(word) {
                Some(program) if argv.is_empty() => argv.push(program.into()),
                None if argv.is_empty() => argv.push(self.folder.join(fill(word, &slots)).into()),
                _ if word == "{args}" => argv.extend(args.iter().map(Into::into)),
                _ => argv.push(fill(word, &slots).into()),
            }
        }
        argv
    }

    /// Error text goes to models and into evidence, where this machine's folders have no place.
    fn without_paths(&self, said: &str) -> String {
        let local = said.replace(&format!("{}/", self.folder.display()), "");
        let roots = self
            .toolchain
            .read
            .iter()
            .chain([&self.folder, &self.toolchain.project]);
        let roots = roots.filter(|root| root.parent().is_some());
        roots.fold(local, |said, root| {
            said.replace(&*root.to_string_lossy(), "…")
        })
    }
}

impl Drop for Workspace<'_> {
    fn drop(&mut self) {
        let Some(station) = self.station.take() else {
            return;
        };
        let entries = || fs::read_dir(station.folder.path());
        entries()
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|entry| remove(&entry.path()));
        if entries().is_ok_and(|mut left| left.next().is_none()) {
            self.toolchain
                .idle
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push(station);
        }
    }
}

/// Removes whatever is at `path`. What stays shows up as an error when the path is next used.
fn remove(path: &Path) {
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

fn search_path() -> OsString {
    env::var_os("PATH").unwrap_or_default()
}

/// `text` with the folders that a plan names by word.
fn expand(text: &str, project: &Path) -> String {
    let home = env::home_dir().unwrap_or_default();
    fill(
        text,
        &[
            ("project", &project.to_string_lossy()),
            ("home", &home.to_string_lossy()),
        ],
    )
}

fn environment(language: &Language, project: &Path) -> Vec<(OsString, OsString)> {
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
    variables.extend(
        language
            .env
            .iter()
            .map(|(name, value)| (name.into(), expand(value, project).into())),
    );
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
