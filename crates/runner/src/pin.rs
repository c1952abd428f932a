//! Building a tool, and hashing what it is made of.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use benchclaim_claim::{Drive, FilePin, Pins, Spec};
use benchclaim_corpus::import::files_under;
use benchclaim_exec::{End, Executor};
use benchclaim_types::{Bytes, Digest, Hasher, Nanos, saved, text};

use crate::program::Program;
use crate::source::relative;
use crate::venue::Venue;
use crate::{Project, RunError};

/// What setup commands get of the user's environment, beside what tools get: enough to find a
/// toolchain and reach a package registry.
const FOR_SETUP: [&str; 14] = [
    "HOME",
    "TMPDIR",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "REQUESTS_CA_BUNDLE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];
const SETUP_TIMEOUT: Nanos = Nanos::secs(4 * 3600);

/// Runs `spec`'s setup commands, and adds the end of what they print to `log`.
pub(crate) fn set_up(
    executor: &mut dyn Executor,
    project: &Project,
    spec: &Spec,
    log: &mut String,
) -> Result<(), RunError> {
    for command in &spec.setup {
        let mut job = Program::find(&Venue::host(), project, spec, command)?.job(&|_| None);
        let passed = FOR_SETUP
            .iter()
            .filter(|name| !spec.env.contains_key(**name));
        job.env
            .extend(passed.filter_map(|name| Some((name.into(), env::var_os(name)?))));
        job.timeout = SETUP_TIMEOUT;
        job.max_output = Bytes::mib(1 << 20);
        let seen = executor.run(&job)?;
        let printed = project.scrub(spec, &(seen.stdout_tail + &seen.stderr_tail));
        log.push_str(&format!(
            "{:?}: {command:?} {}\n{printed}\n",
            spec.name, seen.end
        ));
        match seen.end {
            End::Interrupted => return Err(RunError::Interrupted),
            end if end.is_success() => {}
            end => {
                return Err(RunError::tool(
                    &spec.name,
                    format!(
                        "its setup command {command:?} {end}; mend it\n{}",
                        printed.trim_end()
                    ),
                ));
            }
        }
    }
    Ok(())
}

/// Hashes files, each once.
#[derive(Default)]
pub(crate) struct Pinner(HashMap<PathBuf, (Digest, Bytes)>);

impl Pinner {
    /// Hashes `spec`'s programs, scripts and declared files. It runs nothing, so there is no version.
    pub(crate) fn pin(
        &mut self,
        venue: &Venue,
        project: &Project,
        spec: &Spec,
    ) -> Result<Pins, RunError> {
        let mut pins = Pins::default();
        let own = Some(&spec.command).filter(|_| spec.drive != Drive::Api);
        for command in own.into_iter().chain(&spec.decode_command) {
            let program = Program::find(venue, project, spec, command)?;
            self.0
                .extend(program.hashed.map(|hashed| (program.path.clone(), hashed)));
            let script = program
                .script()
                .filter(|(name, _)| !spec.files.contains_key(*name));
            for (name, path) in [(command[0].as_str(), program.path)]
                .into_iter()
                .chain(script)
            {
                if pins.programs.iter().all(|pin| pin.path != name) {
                    pins.programs.push(self.file(name, &path)?);
                }
            }
        }
        for (name, demanded) in &spec.files {
            let path = project.locate(spec, name);
            if !path.exists() {
                return Err(RunError::tool(
                    &spec.name,
                    format!("its file {name:?} is not there; get it, or mend `files`"),
                ));
            }
            let pin = self.file(name, &path)?;
            if let Some(pinned) = demanded.filter(|pinned| *pinned != pin.sha256) {
                if saved::is_converted(&path, &pinned) {
                    return Err(RunError::LineEnds(pin.path));
                }
                return Err(RunError::FileChanged {
                    tool: spec.name.clone(),
                    path: pin.path,
                    pinned,
                    found: pin.sha256,
                });
            }
            pins.files.push(pin);
        }
        Ok(pins)
    }

    pub(crate) fn file(&mut self, name: &str, path: &Path) -> Result<FilePin, RunError> {
        let (sha256, size) = match self.0.get(path) {
            Some(known) => *known,
            None if path.is_dir() => folder(path)?,
            None => Digest::of_file(path).map_err(RunError::io(path))?,
        };
        self.0.insert(path.to_owned(), (sha256, size));
        Ok(FilePin {
            path: name.to_owned(),
            sha256,
            size,
        })
    }
}

/// The digest of a folder is that of the lines `HASH  PATH` of its files, sorted by path.
fn folder(path: &Path) -> Result<(Digest, Bytes), RunError> {
    let mut names: Vec<String> = files_under(path)?
        .iter()
        .map(|file| relative(path, file))
        .collect();
    names.retain(|name| !name.split('/').any(|part| part == "__pycache__"));
    names.sort_unstable();
    let (mut listing, mut total) = (Hasher::default(), Bytes(0));
    for name in names {
        let file = path.join(&name);
        let (digest, size) = Digest::of_file(&file).map_err(RunError::io(&file))?;
        listing.update(format!("{digest}  {name}\n"));
        total += size;
    }
    Ok((listing.finish(), total))
}

/// The first line that a version command prints, on either stream, if it succeeds.
pub(crate) fn version(
    executor: &mut dyn Executor,
    program: &Program<'_>,
    folder: &Path,
) -> Result<Option<String>, RunError> {
    let mut job = program.job(&|_| None);
    let file = folder.join("version");
    job.stdout = Some(file.clone());
    // The cap covers every file, and some tools size large shared memory even to print a version.
    job.max_output = Bytes::mib(128);
    job.timeout = job.timeout.max(Nanos::secs(10));
    let seen = executor.run(&job)?;
    let printed = String::from_utf8_lossy(&std::fs::read(&file).unwrap_or_default()).into_owned();
    let lines = printed.lines().chain(seen.stderr_tail.lines());
    let first = lines
        .map(str::trim)
        .find(|line| !line.is_empty())
        .filter(|_| seen.end.is_success());
    Ok(first.map(|line| text::head(&program.project.scrub(program.spec, line), 200)))
}
