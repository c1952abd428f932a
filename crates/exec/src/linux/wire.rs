//! The messages between harness and launcher, each a length and a `postcard` body.
//!
//! Both ends are the same build, so the format has no version and promises nothing.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path};

use benchclaim_load::{Load, Outcome};
use benchclaim_types::{Bytes, Nanos};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::confine::Blueprint;
use super::tracer::Fact;
use crate::executor::LONGEST_LINE;
use crate::{Answer, CpuSet, Host, Job, Observation, Program, Tracing};

/// The first argument that makes a program the launcher.
pub(super) const HIDDEN_ARGUMENT: &str = "--internal-launcher";

/// The first message: the conditions for all of this launcher's jobs.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Setup {
    pub cpuset: Option<CpuSet>,
    pub sandbox: Option<Blueprint>,
    /// The launcher runs as another user than the harness, which must be able to remove its files.
    pub guest: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Machine,
    Find {
        name: String,
        cwd: OsString,
        path: OsString,
    },
    Run(Spec),
    /// Has no reply of its own: a failure to start is the reply to the next `Ask` or `Close`.
    Serve(Spec),
    Load(Spec, Box<Load>),
    Ask {
        line: Option<String>,
        timeout: Nanos,
    },
    Close,
    /// Ends the job, if there is one. Has no reply of its own.
    Stop,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Ready,
    Refused(String),
    Machine(Host),
    Found(Option<Program>),
    /// Tells some of what a traced job did. The reply to the request is still to come.
    Facts(Vec<Fact>),
    /// The trace in an observation is empty, and the harness fills it from the facts.
    Answer(Answer),
    Loaded(Observation, Box<Outcome>),
}

/// A [`Job`] with absolute paths, held as `OsString` because serde wants a `PathBuf` to be UTF-8.
#[derive(Serialize, Deserialize)]
pub(super) struct Spec {
    pub argv: Vec<OsString>,
    pub cwd: OsString,
    pub env: Vec<(Text, Text)>,
    pub stdin: Option<OsString>,
    pub stdout: Option<OsString>,
    pub outputs: Vec<OsString>,
    pub timeout: Nanos,
    pub max_output: Bytes,
    pub watch_memory: bool,
    pub watch_waits: bool,
    pub tracing: Tracing,
}

/// A string that is sent in one piece. serde sends an `OsString` byte by byte, and a job's variables are kilobytes long.
pub(super) struct Text(OsString);

impl AsRef<OsStr> for Text {
    fn as_ref(&self) -> &OsStr {
        &self.0
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(self.0.as_bytes())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(OsStr::from_bytes(<&[u8]>::deserialize(from)?).into()))
    }
}

pub(super) fn absolute(path: impl AsRef<Path>) -> OsString {
    let path = path.as_ref();
    path::absolute(path)
        .unwrap_or_else(|_| path.to_owned())
        .into_os_string()
}

impl From<&Job> for Spec {
    fn from(job: &Job) -> Self {
        Self {
            argv: job.argv.clone(),
            cwd: absolute(&job.cwd),
            env: (job.env.iter().cloned())
                .map(|(name, value)| (Text(name), Text(value)))
                .collect(),
            stdin: job.stdin.as_ref().map(absolute),
            stdout: job.stdout.as_ref().map(absolute),
            outputs: job.outputs.iter().map(absolute).collect(),
            timeout: job.timeout,
            max_output: job.max_output,
            watch_memory: job.watch_memory,
            watch_waits: job.watch_waits,
            tracing: job.tracing,
        }
    }
}

/// Sends a message in one write.
pub(super) fn send(to: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = Vec::with_capacity(512);
    frame.extend([0; 4]);
    let mut frame = postcard::to_extend(message, frame).map_err(io::Error::other)?;
    let length = u32::try_from(frame.len() - 4).map_err(io::Error::other)?;
    frame[..4].copy_from_slice(&length.to_le_bytes());
    to.write_all(&frame)
}

pub(super) fn receive<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    if u64::from(length) > 2 * LONGEST_LINE {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut body = vec![0; length as usize];
    from.read_exact(&mut body)?;
    postcard::from_bytes(&body).map_err(io::Error::other)
}
