//! macOS, Windows and the rest: no launcher, so no tracing, pinning or confinement.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use benchclaim_load::{Load, Outcome};

use crate::{ExecError, Executor, Host, Job, LocalOptions, Observation, Portable, Session};

/// Does nothing: only Linux has a launcher.
pub fn launcher_entry() {}

/// Always an error: only Linux can confine jobs.
pub fn confinement() -> Result<&'static str, crate::Unavailable> {
    Err(crate::Unavailable::not_linux())
}

/// Always `None`: the standard library cannot tell how much room a file system has.
pub fn room(_path: &Path) -> Option<benchclaim_types::Bytes> {
    None
}

/// Always `None`: no limit on the size of files is known here.
pub fn largest_file() -> Option<benchclaim_types::Bytes> {
    None
}

/// Runs jobs on this machine, as [`Portable`] does.
pub struct Local(Portable);

impl Local {
    /// Fails if `options` asks for pinning.
    pub fn start(_launcher_program: &Path, options: LocalOptions) -> Result<Self, ExecError> {
        match options.cpuset {
            Some(_) => Err(ExecError::Unsupported("pinning to processors")),
            None => Ok(Self(Portable)),
        }
    }

    /// The same, since no job is confined here.
    pub fn for_builds(self) -> Self {
        self
    }
}

impl Executor for Local {
    fn run(&mut self, job: &Job) -> Result<Observation, ExecError> {
        self.0.run(job)
    }

    fn serve(&mut self, job: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        self.0.serve(job)
    }

    fn load(&mut self, job: &Job, load: &Load) -> Result<(Observation, Outcome), ExecError> {
        self.0.load(job, load)
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        self.0.machine()
    }
}

/// Cannot be made: the program that is mounted into a container must be built for Linux.
pub enum Container {}

impl Container {
    /// Always fails.
    pub fn start(_launcher_program: &Path, _: crate::ContainerOptions) -> Result<Self, ExecError> {
        Err(ExecError::Unsupported("running tools in a container"))
    }

    /// An executor with the same image and options.
    pub fn another(&self) -> Self {
        match *self {}
    }

    /// The image in use.
    pub fn image(&self) -> &crate::Image {
        match *self {}
    }

    /// The image's `PATH`.
    pub fn path(&self) -> &str {
        match *self {}
    }

    /// Finds and hashes a program in the image.
    pub fn find_program(
        &mut self,
        _: &str,
        _: &Path,
        _: &std::ffi::OsStr,
        _: Option<&std::sync::Arc<crate::Sandbox>>,
    ) -> Result<Option<crate::Program>, ExecError> {
        match *self {}
    }
}

impl Executor for Container {
    fn run(&mut self, _: &Job) -> Result<Observation, ExecError> {
        match *self {}
    }

    fn serve(&mut self, _: &Job) -> Result<Box<dyn Session + '_>, ExecError> {
        match *self {}
    }

    fn machine(&mut self) -> Result<Host, ExecError> {
        match *self {}
    }
}

#[cfg(not(target_os = "linux"))]
impl Host {
    /// The machine as this process sees it.
    pub fn here() -> Self {
        Self::portable()
    }
}

pub(crate) fn runnable(path: PathBuf) -> Option<PathBuf> {
    let mut suffixed = path.clone().into_os_string();
    suffixed.push(env::consts::EXE_SUFFIX);
    [suffixed.into(), path]
        .into_iter()
        .find(|path: &PathBuf| path.is_file())
}

/// The temporary folder of macOS and of Windows already belongs to one user.
pub(crate) fn private_folder(temp: &Path) -> io::Result<PathBuf> {
    let folder = temp.join("bench");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_done_is_refused_and_not_pretended() {
        let pinned = LocalOptions {
            cpuset: "0".parse().ok(),
        };
        assert!(Local::start(Path::new(""), pinned).is_err());
        assert!(Container::start(Path::new(""), Default::default()).is_err());
        assert!(confinement().is_err());
        let host = Local::start(Path::new(""), LocalOptions::default())
            .unwrap()
            .machine()
            .unwrap();
        assert_eq!((host.os.as_str(), host.memory), (env::consts::OS, None));
    }
}
