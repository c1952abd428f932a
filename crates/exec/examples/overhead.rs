//! Prints what the launcher itself costs: `cargo run --release -p benchclaim-exec --example overhead`.
#![allow(clippy::print_stdout)]

use std::env;
use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use benchclaim_exec::{Answer, Executor, Job, Local, LocalOptions, Sandbox, Tracing, confinement};
use benchclaim_types::Nanos;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    benchclaim_exec::launcher_entry();
    let mut local = Local::start(&env::current_exe()?, LocalOptions::default())?;
    println!(
        "{:<26}{:>15}{:>17}{:>14}",
        "", "reported best", "reported median", "whole median"
    );

    let mut job = Job::new(["/bin/true"], "/");
    job.watch_waits = true;
    row("/bin/true", 200, || time(&mut local, &job))?;

    let mut cat = Job::new(["/bin/cat", "/etc/passwd"], "/");
    cat.watch_memory = true;
    row("cat, its memory watched", 500, || time(&mut local, &cat))?;
    cat.tracing = Tracing::Opens;
    row("cat, traced too", 500, || time(&mut local, &cat))?;

    let mut echo = local.serve(&Job::new(["/bin/cat"], "/"))?;
    let request = r#"{"id":"a/intro","input":"/tmp/in/intro.flac","output":"/tmp/out/intro"}"#;
    row("a request to cat", 20_000, || {
        match echo.ask(Some(request), Nanos::secs(10))? {
            Answer::Line { wall, .. } => Ok(wall),
            Answer::Ended(seen) => Err(seen.end.to_string().into()),
        }
    })?;
    echo.close()?;

    confinement()?;
    let mut sandbox = Sandbox::default();
    job.sandbox = Some(Arc::new(sandbox.clone()));
    row("/bin/true, confined", 200, || time(&mut local, &job))?;
    let mut variant = 1000;
    row("/bin/true, a new sandbox", 200, || {
        variant += 1;
        sandbox.limits.processes = Some(variant);
        job.sandbox = Some(Arc::new(sandbox.clone()));
        time(&mut local, &job)
    })
}

fn time(local: &mut Local, job: &Job) -> Outcome<Nanos> {
    let seen = local.run(job)?;
    if seen.end.is_success() {
        Ok(seen.wall)
    } else {
        Err(seen.end.to_string().into())
    }
}

/// `step` returns the time that the launcher reported, and is itself timed as a whole.
fn row(name: &str, runs: usize, mut step: impl FnMut() -> Outcome<Nanos>) -> Outcome<()> {
    let (mut reported, mut whole) = (Vec::new(), Vec::new());
    for _ in 0..runs {
        let began = Instant::now();
        reported.push(step()?);
        whole.push(Nanos::from(began.elapsed()));
    }
    reported.sort_unstable();
    whole.sort_unstable();
    println!(
        "{name:<26}{:>15}{:>17}{:>14}",
        reported[0],
        reported[runs / 2],
        whole[runs / 2]
    );
    Ok(())
}
