//! One sample's folder, and the commands that run in it, confined.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fs, io};

use benchclaim_exec::{End, Executor, Job, Limits, Local, LocalOptions, Sandbox, own_scratch_root};
use benchclaim_types::fs::{entries, remove};
use benchclaim_types::slots::fill;
use benchclaim_types::sync::lock;
use benchclaim_types::{Bytes, Nanos, text};
use tempfile::TempDir;

use super::toolchain::Station;
use super::toolchain::environment;
use super::{Toolchain, Unrunnable};
use crate::formats::time_limits;
use crate::problem::{Kind, Problem, Run};

/// The largest file that a compiler may write.
const MAX_BUILT: Bytes = Bytes::mib(512);

/// What a command did.
pub(crate) struct Ran {
    pub end: End,
    pub wall: Nanos,
    cpu: Option<Nanos>,
    pub stdout: String,
    /// Its end, with no path of this machine.
    pub stderr: String,
}

impl Ran {
    /// What a parser or a compiler had to say.
    pub(crate) fn complaint(&self) -> String {
        match (&self.end, self.stderr.trim()) {
            (End::Exited(_), said) if !said.is_empty() => said.to_owned(),
            (end, said) => format!("The check {end}.\n{said}").trim_end().to_owned(),
        }
    }
}

impl Toolchain {
    /// A folder that holds `code` and its `driver`, and nothing else.
    pub(crate) fn workspace(
        &self,
        problem: &Problem,
        code: &str,
        driver: Option<String>,
    ) -> Result<Workspace<'_>, Unrunnable> {
        let mut space = self.empty_workspace()?;
        space.time = Nanos(space.time.0.saturating_mul(time_limits(problem)));
        space.is_roomy = time_limits(problem) > 1;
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

    pub(super) fn empty_workspace(&self) -> Result<Workspace<'_>, Unrunnable> {
        let idle = lock(&self.idle).pop();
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
            time: self.language.limits.time,
            is_roomy: false,
        })
    }

    pub(super) fn ask_version(&self) -> Result<Option<String>, Unrunnable> {
        let (command, limits) = (&self.language.version_command, &self.language.limits);
        if command.is_empty() {
            return Ok(None);
        }
        let mut space = self.empty_workspace()?;
        let ran = space.execute(command, None, limits.check_time, limits.output)?;
        if !ran.end.is_success() {
            let why = format!(
                "`version_command` {} in the sandbox; name what it needs under `files`. {}",
                ran.end, ran.stderr
            );
            return Err(self.language.bad(why).into());
        }
        let first = ran.stdout.lines().chain(ran.stderr.lines()).next();
        Ok(first.map(|line| text::head(line.trim(), 200)))
    }

    fn new_station(&self) -> Result<Station, Unrunnable> {
        let folder = TempDir::with_prefix_in("code-", own_scratch_root()?)?;
        let limits = &self.language.limits;
        let sandbox = Sandbox {
            read: self.read.clone(),
            write: vec![folder.path().to_owned()],
            hide: self.hide.clone(),
            links: false,
            gpu: false,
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
pub(crate) struct Workspace<'a> {
    toolchain: &'a Toolchain,
    station: Option<Station>,
    folder: PathBuf,
    file: String,
    entrypoint: String,
    caps: String,
    /// How long the program may run.
    time: Nanos,
    /// Whether it may use twice the memory, as some of EvalPlus's own solutions must.
    is_roomy: bool,
}

impl Workspace<'_> {
    /// Runs `parse` or `check`, if the language has that command, and gives the run if it fails.
    pub(crate) fn refusal(&mut self, command: &[String]) -> Result<Option<Ran>, Unrunnable> {
        let language = &self.toolchain.language;
        if command.is_empty() {
            return Ok(None);
        }
        let mut ran = self.execute(command, None, language.limits.check_time, MAX_BUILT)?;
        if ran.stderr.trim().is_empty() {
            ran.stderr = self.without_paths(&text::head(&ran.stdout, 2000));
        }
        Ok((!ran.end.is_success()).then_some(ran))
    }

    /// Runs the program, on the input of `test` if there is one.
    pub(crate) fn run(&mut self, test: Option<&Run>) -> Result<Ran, Unrunnable> {
        let limit = self.time;
        let first = self.run_for(test, limit)?;
        let used = first.cpu.filter(|_| first.end == End::TimedOut);
        match used.and_then(|cpu| fair_time(limit, cpu)) {
            Some(longer) => self.run_for(test, longer),
            None => Ok(first),
        }
    }

    fn run_for(&mut self, test: Option<&Run>, time: Nanos) -> Result<Ran, Unrunnable> {
        let language = &self.toolchain.language;
        let files = || test.into_iter().flat_map(|test| &test.files);
        for (name, content) in files() {
            self.write(name, content)?;
        }
        let ran = self.execute(&language.run, test, time, language.limits.output);
        files().for_each(|(name, _)| _ = remove(&self.folder.join(name)));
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
            .for_each(|part| _ = remove(part));
        fs::create_dir_all(benchclaim_types::fs::folder_of(&path))?;
        fs::write(path, content)
    }

    pub(super) fn execute(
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
        // What cannot be removed shows up as an error when its path is next used.
        let _ = remove(&stdin);
        let _ = remove(&stdout);
        if let Some(test) = test {
            fs::write(&stdin, &test.stdin)?;
            job.stdin = Some(stdin);
        }
        job.env = environment(&self.toolchain.language, &self.toolchain.project);
        (job.stdout, job.timeout, job.max_output) = (Some(stdout.clone()), timeout, max_output);
        let station = self.station.as_mut().ok_or(Unrunnable::Interrupted)?;
        let mut sandbox = Arc::clone(&station.sandbox);
        if self.is_roomy {
            let memory = &mut Arc::make_mut(&mut sandbox).limits.memory;
            *memory = memory.map(|usual| usual + usual);
        }
        job.sandbox = Some(sandbox);
        let seen = station.executor.run(&job)?;
        match &seen.end {
            End::Interrupted => return Err(Unrunnable::Interrupted),
            End::NotStarted(why)
                if command.first().is_some_and(|word| !word.starts_with("./"))
                    && self.folder.is_dir() =>
            {
                return Err(self.toolchain.language.bad(why.clone()).into());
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
            cpu: seen.cpu,
            stdout,
            stderr: self.without_paths(&seen.stderr_tail),
        })
    }

    fn argv(&self, command: &[String], args: &[String]) -> Vec<OsString> {
        let solution = self.toolchain.language.solution_file();
        let project = self.toolchain.project.to_string_lossy();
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
            match self.toolchain.programs.get(word) {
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
        let left = || entries(station.folder.path());
        left().iter().flatten().for_each(|path| _ = remove(path));
        if left().is_ok_and(|left| left.is_empty()) {
            lock(&self.toolchain.idle).push(station);
        }
    }
}

/// A busy machine is not the code's fault. If a program ran out of `limit` while it had only a part
/// of a processor, this is the time in which it would get the whole `limit` at that pace.
fn fair_time(limit: Nanos, cpu: Nanos) -> Option<Nanos> {
    // Below this a program is taken to be waiting, and above it to have had its turn.
    const STARVED: std::ops::Range<f64> = 0.05..0.8;
    let share = cpu.0 as f64 / limit.0 as f64;
    STARVED
        .contains(&share)
        .then(|| Nanos((limit.0 as f64 / share) as u64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_program_that_was_kept_from_the_processor_gets_more_time() {
        let after = |cpu| fair_time(Nanos::secs(10), Nanos::millis(cpu));
        assert_eq!(
            [after(20), after(2500), after(9900)],
            [None, Some(Nanos::secs(40)), None]
        );
    }
}
