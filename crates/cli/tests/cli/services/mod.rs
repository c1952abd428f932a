//! Git, web servers, container engines and Slurm, as they really are.

mod fetching;
mod git;
#[cfg(target_os = "linux")]
mod machines;

use crate::support::{BENCH, Project, Ran};

/// Runs a shell script, which must succeed, in `project`.
fn sh(project: &Project, script: &str) {
    Ran::from(project.command("sh", &["-ec", script]).output().unwrap()).exits(0);
}

/// Runs `bench` with these words and variables, and with none of the user's proxies.
fn bench(project: &Project, words: &str, env: &[(&str, &str)]) -> Ran {
    let mut command = project.command(BENCH, &Vec::from_iter(words.split(' ')));
    for name in [
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "no_proxy",
        "ssl_cert_file",
    ] {
        command.env_remove(name).env_remove(name.to_uppercase());
    }
    command.envs(env.iter().copied()).output().unwrap().into()
}
