//! What of the host a container sees, as `--mount` arguments.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::platform::wire::HIDDEN_ARGUMENT;
use crate::{Engine, ExecError, Sandbox};

/// Where the launcher's libraries are in the container.
const LIBRARIES: &str = "/.bench";

/// Each costs the engine a mount and the command line some room.
const MOST_HIDDEN: usize = 2000;

/// The launcher's program with the host's own loader and libraries, so that it runs in an image
/// with another C library or none.
pub(super) struct Runtime {
    pub program: PathBuf,
    loader: Option<PathBuf>,
    libraries: Vec<PathBuf>,
}

impl Runtime {
    pub(super) fn of(program: &Path) -> io::Result<Self> {
        // This makes glibc's loader list the libraries and exit. A static program is started as
        // a launcher with no input instead, and prints nothing.
        let listing = Command::new(program)
            .arg(HIDDEN_ARGUMENT)
            .env("LD_TRACE_LOADED_OBJECTS", "1")
            .env_remove("LD_PRELOAD")
            .output()?;
        let mut runtime = Self {
            program: path::absolute(program)?,
            loader: None,
            libraries: Vec::new(),
        };
        for line in String::from_utf8_lossy(&listing.stdout).lines() {
            let entry = line
                .trim()
                .rsplit_once(" (0x")
                .map_or("", |(entry, _)| entry);
            let (name, file) = entry.split_once(" => ").unwrap_or((entry, entry));
            if name.starts_with('/') {
                runtime.loader = Some(file.into());
            } else if file.starts_with('/') {
                runtime.libraries.push(file.into());
            }
        }
        Ok(runtime)
    }

    /// The words to put before a program so that it gets these libraries in the container.
    pub(super) fn loader(&self) -> impl Iterator<Item = OsString> {
        self.loader.iter().flat_map(|loader| {
            [
                inside(loader).into(),
                "--library-path".into(),
                LIBRARIES.into(),
            ]
        })
    }
}

fn inside(library: &Path) -> PathBuf {
    Path::new(LIBRARIES).join(library.file_name().unwrap_or_default())
}

#[derive(PartialEq)]
enum Mount {
    Read(PathBuf),
    Write(PathBuf),
    EmptyFolder,
}

/// Everything keeps the path that it has on the host, so commands need no translation.
pub(super) fn arguments(
    engine: Engine,
    runtime: &Runtime,
    sandbox: &Sandbox,
) -> Result<Vec<String>, ExecError> {
    let locate = |path: &PathBuf| Some((path::absolute(path).ok()?, fs::canonicalize(path).ok()?));
    let readable: Vec<_> = sandbox
        .read
        .iter()
        .chain([&runtime.program])
        .filter_map(locate)
        .collect();
    let missing = |path: &PathBuf| ExecError::Refused(format!("{} does not exist", path.display()));
    let writable = sandbox
        .write
        .iter()
        .map(|path| locate(path).ok_or_else(|| missing(path)));
    let writable: Vec<_> = writable.collect::<Result<_, _>>()?;

    let mut mounts = BTreeMap::new();
    let libraries = runtime.loader.iter().chain(&runtime.libraries);
    mounts.extend(libraries.map(|file| (inside(file), Mount::Read(file.clone()))));
    mounts.extend(
        readable
            .iter()
            .cloned()
            .map(|(at, real)| (at, Mount::Read(real))),
    );
    mounts.extend(
        writable
            .iter()
            .cloned()
            .map(|(at, real)| (at, Mount::Write(real))),
    );
    let shown = mounts.len();
    for (_, hidden) in sandbox.hide.iter().filter_map(locate) {
        for (at, real) in readable.iter().chain(&writable) {
            if let Ok(below) = hidden.strip_prefix(real) {
                let cover = if hidden.is_dir() {
                    Mount::EmptyFolder
                } else {
                    Mount::Read("/dev/null".into())
                };
                mounts.insert(at.components().chain(below.components()).collect(), cover);
            }
        }
    }
    if mounts.len() - shown > MOST_HIDDEN {
        return Err(ExecError::Refused(format!(
            "a container can hide {MOST_HIDDEN} files at most; keep the corpus in a folder of its own"
        )));
    }
    mounts
        .iter()
        .map(|(at, mount)| argument(engine, at, mount))
        .collect()
}

fn argument(engine: Engine, at: &Path, mount: &Mount) -> Result<String, ExecError> {
    let target = field("target", at)?;
    Ok(match (mount, engine) {
        (Mount::Read(file), _) => format!(
            "--mount=type=bind,{},{target},readonly",
            field("source", file)?
        ),
        (Mount::Write(file), _) => format!("--mount=type=bind,{},{target}", field("source", file)?),
        (Mount::EmptyFolder, Engine::Docker) => format!("--mount=type=tmpfs,{target}"),
        // Podman would fill it with what it covers.
        (Mount::EmptyFolder, Engine::Podman) => format!("--mount=type=tmpfs,{target},notmpcopyup"),
    })
}

/// Both engines read the argument as a row of CSV.
fn field(key: &str, path: &Path) -> Result<String, ExecError> {
    let refuse = || {
        ExecError::Refused(format!(
            "{} cannot be mounted in a container; give it a name in UTF-8",
            path.display()
        ))
    };
    Ok(format!(
        "\"{key}={}\"",
        path.to_str().ok_or_else(refuse)?.replace('"', "\"\"")
    ))
}
