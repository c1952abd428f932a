//! Questions to Docker or Podman.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use benchclaim_types::Digest;

use crate::{ContainerError, Engine, Image};

/// An engine that has answered.
pub(super) struct Running {
    pub engine: Engine,
    version: String,
    /// Whether the container's root is the host's user.
    pub rootless: bool,
}

/// The engine's client, in a group of its own: Ctrl-C must not stop it from removing a container.
pub(super) fn client(engine: Engine) -> Command {
    let mut command = Command::new(engine.to_string());
    command.process_group(0);
    command
}

/// What the client prints, or else why it printed nothing.
fn ask(engine: Engine, arguments: &[&str]) -> Result<String, String> {
    let output = client(engine)
        .args(arguments)
        .output()
        .map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => "not installed".to_owned(),
            _ => error.to_string(),
        })?;
    let printed = String::from_utf8_lossy(&output.stdout);
    if output.status.success() && printed.starts_with(|first: char| !first.is_whitespace()) {
        return Ok(printed.into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(said
        .lines()
        .find(|line| !line.trim().is_empty())
        .unwrap_or("no answer")
        .to_owned())
}

/// A name that no other container has.
pub(super) fn fresh_name() -> String {
    format!("bench-{:016x}", RandomState::new().hash_one(()))
}

/// The id that this machine gives to the first process of the container `name`.
pub(super) fn first_process(engine: Engine, name: &str) -> Option<i32> {
    let printed = ask(engine, &["inspect", "--format", "{{.State.Pid}}", name]).ok()?;
    printed.trim().parse().ok().filter(|&pid| pid > 0)
}

impl Running {
    pub(super) fn find(wanted: Option<Engine>) -> Result<Self, ContainerError> {
        let mut reasons = Vec::new();
        for engine in wanted.map_or(vec![Engine::Docker, Engine::Podman], |engine| vec![engine]) {
            let format = match engine {
                Engine::Docker => "{{.ServerVersion}} {{.SecurityOptions}}",
                Engine::Podman => {
                    "{{.Version.Version}} {{if .Host.Security.Rootless}}rootless{{end}}"
                }
            };
            match ask(engine, &["info", "--format", format]) {
                Ok(info) => {
                    let (version, rest) = info.split_once(' ').unwrap_or((&info, ""));
                    return Ok(Self {
                        engine,
                        version: version.to_owned(),
                        rootless: rest.contains("rootless"),
                    });
                }
                Err(why) => reasons.push(format!("{engine}: {why}")),
            }
        }
        Err(ContainerError::NoEngine(reasons.join("; ")))
    }

    /// The first of `names` that the engine has.
    pub(super) fn image(&self, names: &[String]) -> Result<Image, ContainerError> {
        names
            .iter()
            .find_map(|name| self.inspect(name))
            .ok_or_else(|| ContainerError::NoImage {
                engine: self.engine,
                image: names
                    .iter()
                    .find(|name| !name.starts_with("sha256:"))
                    .or(names.first())
                    .cloned()
                    .unwrap_or_default(),
            })
    }

    fn inspect(&self, name: &str) -> Option<Image> {
        let printed = ask(self.engine, &["image", "inspect", "--", name]).ok()?;
        let images: serde_json::Value = serde_json::from_str(&printed).ok()?;
        let text = |pointer| images.pointer(pointer)?.as_str();
        // Podman leaves the algorithm out.
        let id = text("/0/Id")?.trim_start_matches("sha256:");
        let env = images
            .pointer("/0/Config/Env")
            .and_then(|env| env.as_array());
        let env = env
            .into_iter()
            .flatten()
            .filter_map(|entry| entry.as_str()?.split_once('='));
        let layers = images
            .pointer("/0/RootFS/Layers")
            .filter(|it| it.is_array());
        let content =
            serde_json::json!([layers.unwrap_or(&id.into()), Vec::from_iter(env.clone())]);
        Some(Image {
            content: Digest::of(content.to_string()),
            engine: self.engine,
            engine_version: self.version.clone(),
            digest: format!("sha256:{id}").parse().ok()?,
            registry_digest: text("/0/RepoDigests/0")
                .filter(|name| !name.starts_with("localhost/"))
                .map(str::to_owned),
            env: env
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect(),
        })
    }
}
