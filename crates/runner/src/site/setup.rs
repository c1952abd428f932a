//! The commands that run before a tool is measured: those that build it, and the one for its version.

use std::env;
use std::path::Path;
use std::sync::Arc;

use benchclaim_claim::Spec;
use benchclaim_exec::{End, Executor, Local, LocalOptions};
use benchclaim_types::{Bytes, Nanos, text};

use super::publish::Private;
use super::venue::limits;
use super::{Context, Program, Project, Venue};
use crate::base::RunError;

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

/// The executor of setup commands. If they are confined, they still have the network.
pub(crate) fn executor(context: Context<'_>) -> Result<Box<dyn Executor>, RunError> {
    match context.executors {
        Some(make) => Ok(make()),
        None => Ok(Box::new(
            Local::start(context.launcher, LocalOptions::default())?.for_builds(),
        )),
    }
}

/// Runs `spec`'s setup commands, and adds to `log` how each ended. What they print stays private.
pub(crate) fn set_up(
    executor: &mut dyn Executor,
    context: Context<'_>,
    spec: &Spec,
    log: &mut String,
) -> Result<(), RunError> {
    let project = context.project;
    for command in &spec.setup {
        // A program that is installed in the user's home is still found there.
        let installed = Project {
            home: env::home_dir(),
            ..project.clone()
        };
        let program = Program::find(&Venue::host(), project, spec, command).or_else(|_| {
            let found = Program::find(&Venue::host(), &installed, spec, command)?;
            Ok::<_, RunError>(found.within(project.of(spec)))
        });
        let mut job = program?.job(&|_| None);
        let passed = FOR_SETUP
            .iter()
            .filter(|name| !spec.env.contains_key(**name));
        job.env
            .extend(passed.filter_map(|name| Some((name.into(), env::var_os(name)?))));
        job.timeout = SETUP_TIMEOUT;
        job.max_output = Bytes::mib(1 << 20);
        if let Some(enclosure) = &project.enclosure {
            enclosure.confine(&mut job, &project.bench, limits());
        }
        if let Some(sandbox) = job.sandbox.as_mut().map(Arc::make_mut) {
            (sandbox.read).extend(project.provided.shown_to_setup.iter().cloned());
        }
        let seen = executor.run(&job)?;
        let printed = project.scrub(spec, &(seen.stdout_tail + &seen.stderr_tail));
        let end = project.scrub(spec, &seen.end.to_string());
        let ended = format!("{:?}: {command:?} {end}", spec.name);
        let whole = format!("{ended}\n{printed}");
        *log += &(Private(context.ledger).withhold(&ended, whole.trim_end())? + "\n");
        let remedy = match project.enclosure {
            Some(_) => {
                "it ran confined, with a home of its own; if you trust it with yours, use --unconfined"
            }
            None => "mend it",
        };
        match seen.end {
            End::Interrupted => return Err(RunError::Interrupted),
            end if end.is_success() => {}
            end => {
                return Err(RunError::tool(
                    &spec.name,
                    format!(
                        "its setup command {command:?} {end}; {remedy}\n{}",
                        printed.trim_end()
                    ),
                ));
            }
        }
    }
    Ok(())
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
