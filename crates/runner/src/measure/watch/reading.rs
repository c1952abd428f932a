//! From the trace of a pass to what it shows.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use benchclaim_claim::{Spec, UsedAs, UsedFile};
use benchclaim_corpus::{Blob, Clip, Corpus};
use benchclaim_exec::{Access, Trace, Tracing};
use benchclaim_types::{Bytes, Digest};
use rayon::prelude::*;

use super::leftovers::{Leftovers, is_bytecode};
use super::sight::{Sight, Used};
use super::traces::Traces;
use super::wrapper::wrapper;
use crate::base::RunError;
use crate::site::Site;
use crate::site::packages::{Packages, python_source};
use crate::site::source::Repository;
use crate::site::used::{Hashes, Mark, is_system};

/// A file's times come from a coarser clock than the system's.
const CLOCK_LAG: Duration = Duration::from_millis(20);
/// A smaller file may equal a truth by chance.
const TELLING: Bytes = Bytes(16);
/// The system's own services, which look up names and take logs, and do no tool's work.
const SERVICES: [&str; 7] = [
    "/nscd/",
    "/run/systemd/",
    "/dev/log",
    "/dbus/",
    "/var/lib/sss/",
    "/winbindd/",
    "/avahi-daemon/",
];
const GPUS: [&str; 6] = [
    "/dev/nvidia",
    "/dev/dri/",
    "/dev/kfd",
    "/dev/dxg",
    "/dev/accel",
    "/dev/apex",
];
/// The names, less any version, of programs that only run what they are given.
const RUNTIMES: [&str; 16] = [
    "bash", "bun", "dash", "deno", "dotnet", "env", "java", "julia", "lua", "node", "perl", "php",
    "pypy", "python", "ruby", "sh",
];
const CODE: [&str; 14] = [
    "cfg", "cjs", "class", "jar", "js", "jsa", "mjs", "pl", "pm", "pth", "py", "rb", "sh", "so",
];

/// Whose pass was traced.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Watched {
    /// A measured tool. What it leaves behind is remembered.
    Tool,
    /// A tool's decoder, to which the inputs are right answers.
    Decoder,
    /// A judge or a scorer, of which only the files matter.
    Helper,
}

/// What is known in one run of the files around the tools.
pub(crate) struct Watch<'a> {
    site: &'a Site<'a>,
    pub(crate) repository: Option<&'a Repository>,
    corpus: &'a Corpus,
    clips: &'a [&'a Clip],
    scratch: PathBuf,
    began: SystemTime,
    hashes: Hashes,
    packages: Packages,
    leftovers: Leftovers,
}

fn was_changed_since(path: &Path, time: SystemTime) -> bool {
    path.metadata().is_ok_and(|found| {
        let (_, seconds, nanos) = benchclaim_exec::change_mark(&found);
        found.is_file()
            && UNIX_EPOCH + Duration::new(seconds.unsigned_abs(), nanos as u32) + CLOCK_LAG >= time
    })
}

/// Whether a file is not text, and so is something that a build made.
fn is_binary(path: &Path) -> bool {
    use std::io::Read;
    let mut head = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head));
    read.is_ok() && head.contains(&0)
}

impl<'a> Watch<'a> {
    pub(crate) fn new(
        site: &'a Site<'a>,
        repository: Option<&'a Repository>,
        corpus: &'a Corpus,
        clips: &'a [&'a Clip],
    ) -> Result<Self, RunError> {
        Ok(Self {
            site,
            repository,
            corpus,
            clips,
            scratch: site.scratch()?,
            began: SystemTime::now(),
            hashes: Hashes::default(),
            packages: Packages::default(),
            leftovers: Leftovers::open(site.context.ledger),
        })
    }

    /// How closely a pass must be traced. A file that was left behind can be used by its mere presence.
    pub(crate) fn tracing(&self) -> Tracing {
        if self.leftovers.is_empty() {
            Tracing::Opens
        } else {
            Tracing::Probes
        }
    }

    /// How a line names `path`.
    pub(crate) fn name(&self, spec: &Spec, path: &Path) -> String {
        let project = self.site.context.project;
        match path.strip_prefix(&self.scratch) {
            Ok(inside) => format!("{{scratch}}/{}", inside.display()),
            Err(_) => project.name_of(spec, project.of(spec).top(), path),
        }
    }

    /// The names, for `spec`, of all that tools have left behind, less its declared files.
    pub(crate) fn left(&self, spec: &Spec) -> BTreeSet<String> {
        let declared = self.declared(spec);
        let left = self
            .leftovers
            .paths()
            .filter(|path| !declared.iter().any(|it| path.starts_with(it)));
        left.map(|path| self.name(spec, path)).collect()
    }

    /// Writes down the leftovers as they are now, with `more` of them.
    pub(crate) fn remember(&mut self, more: &BTreeSet<PathBuf>) -> Result<(), RunError> {
        self.leftovers.add(more.iter().map(PathBuf::as_path))
    }

    /// The files that the traced pass changed, and that outlive it.
    pub(crate) fn lasting(&self, trace: &Trace, began: SystemTime) -> BTreeSet<PathBuf> {
        let lasts = |(path, access): &(&PathBuf, &Access)| {
            access.written
                && !path.starts_with(&self.scratch)
                && !is_bytecode(path)
                && was_changed_since(path, began)
        };
        trace
            .files
            .iter()
            .filter(lasts)
            .map(|(path, _)| path.clone())
            .collect()
    }

    /// Whether a tool has left a file in `folder` before.
    pub(crate) fn has_leftovers_in(&self, folder: &Path) -> bool {
        self.leftovers
            .paths()
            .any(|path| path.parent() == Some(folder))
    }

    fn declared(&self, spec: &Spec) -> Vec<PathBuf> {
        let project = self.site.context.project;
        spec.files
            .keys()
            .filter_map(|name| project.locate(spec, name).canonicalize().ok())
            .collect()
    }

    /// The files of the corpus that hold what `watched` must work out.
    fn answers(&self, watched: Watched) -> impl Iterator<Item = &'a Blob> {
        self.clips.iter().filter_map(move |clip| match watched {
            Watched::Tool => clip.truth.as_ref(),
            Watched::Decoder => Some(&clip.input),
            Watched::Helper => None,
        })
    }

    /// The answers among the files that were `read`: the corpus's own, the outputs of other tools, and
    /// the copies of either among the files that are `used`.
    fn answers_read(
        &self,
        spec: &Spec,
        watched: Watched,
        read: &[(PathBuf, Access)],
        used: &[Used],
    ) -> Vec<String> {
        let real = |path: &Path| path.canonicalize().ok();
        let names: HashSet<_> = read
            .iter()
            .filter_map(|(path, _)| path.file_name())
            .collect();
        let places = self
            .answers(watched)
            .map(|blob| self.corpus.root().join(&blob.path));
        let suspects =
            places.filter(|path| path.file_name().is_some_and(|name| names.contains(name)));
        let places: HashSet<PathBuf> = suspects.filter_map(|path| real(&path)).collect();
        let outputs = real(self.site.outputs.folder()).filter(|_| watched != Watched::Helper);
        let is_answer = |path: &&PathBuf| {
            places.contains(*path) || outputs.iter().any(|it| path.starts_with(it))
        };
        let direct = read.iter().map(|(path, _)| path).filter(is_answer);
        let digests: HashSet<Digest> = self.answers(watched).map(|blob| blob.sha256).collect();
        let is_copy = |file: &&UsedFile| {
            file.used_as == UsedAs::File && file.size >= TELLING && digests.contains(&file.sha256)
        };
        let copies = used
            .iter()
            .map(|used| &used.file)
            .filter(is_copy)
            .map(|file| file.path.clone());
        direct
            .map(|path| self.name(spec, path))
            .chain(copies)
            .collect()
    }

    /// Hashes and sorts the files that `spec` has `read`.
    fn pin(
        &mut self,
        spec: &Spec,
        trace: &Trace,
        read: &[(PathBuf, Access)],
        sight: &mut Sight,
    ) -> Result<(), RunError> {
        let (project, declared) = (self.site.context.project, self.declared(spec));
        let (top, is_image) = (project.of(spec).top(), self.site.venue.is_container());
        let is_declared = |path: &Path| declared.iter().any(|it| path.starts_with(it));
        let own = [
            self.site.context.ledger.state_dir(),
            project.of(spec).bench.clone(),
        ];
        let own: Vec<_> = own
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        let is_part = |path: &&PathBuf| {
            let is_elsewhere =
                path.starts_with(&self.scratch) || own.iter().any(|it| path.starts_with(it));
            let is_made = is_bytecode(path) || (self.leftovers.has(path) && !is_declared(path));
            // The digest of an image stands for all that is in it.
            let is_ours = !is_image || path.starts_with(top) || is_declared(path);
            is_ours && !is_elsewhere && !is_made && !path.iter().any(|part| part == ".git")
        };
        let paths: Vec<&PathBuf> = read.iter().map(|(path, _)| path).filter(is_part).collect();
        let hashes = &self.hashes;
        let hashed: Vec<_> = paths
            .par_iter()
            .filter_map(|path| Some((*path, hashes.of(path)?)))
            .collect();
        let started: HashMap<&PathBuf, &str> = trace
            .starts
            .iter()
            .map(|it| (&it.path, &*it.name))
            .collect();
        let (now, mut unbuilt) = (SystemTime::now(), Vec::new());
        for (path, (mark, sha256, size)) in hashed {
            let (is_own, installed) = (path.starts_with(top), self.packages.of(path));
            let name = started.get(path).copied();
            let command = name
                .filter(|name| !is_own && project.command_of(spec, name).as_ref() == Some(path));
            let used_as = match (name, command) {
                (_, Some(_)) => UsedAs::Command,
                (Some(_), None) => UsedAs::Program,
                _ if installed.is_some() => UsedAs::Package,
                _ if is_system(path) && !is_own => UsedAs::System,
                _ => UsedAs::File,
            };
            let is_runtime = |name: &str| {
                RUNTIMES.contains(&name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()))
            };
            let is_tracked =
                is_own && (spec.at.is_some() || self.repository.is_some_and(|it| it.tracks(path)));
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_code = file_name
                .split('.')
                .skip(1)
                .any(|ending| CODE.contains(&ending));
            let file = UsedFile {
                used_as,
                path: command.map_or_else(|| project.name_of(spec, top, path), Into::into),
                sha256,
                size,
            };
            if used_as != UsedAs::System && (self.began..=now).contains(&mark.modified) {
                sight.conduct.changed.push(file.path.clone());
            }
            let is_built = !spec.setup.is_empty()
                && (name.is_some() || installed.is_some() || is_binary(path));
            if is_own && !is_tracked && !is_built && !is_declared(path) {
                unbuilt.push(path.as_path());
            }
            sight.reads_today |=
                spec.at.is_some() && !is_own && self.repository.is_some_and(|it| it.tracks(path));
            sight.used.push(Used {
                file,
                mark: Some(mark),
                is_installed: !is_own
                    && (name.is_some_and(|name| !is_system(path) && !is_runtime(name))
                        || installed.as_ref().is_some_and(|it| it.is_local)),
                is_loose: used_as == UsedAs::File && !is_tracked && !is_code && !is_declared(path),
            });
            sight.packages.extend(installed.map(|it| it.package));
        }
        if let Some(repository) = self.repository {
            sight.untracked.extend(repository.untracked(unbuilt)?);
        }
        Ok(())
    }

    /// What the `traces` of a pass of `spec`, which `began` then, show.
    pub(crate) fn read(
        &mut self,
        spec: &Spec,
        watched: Watched,
        traces: Traces,
        began: SystemTime,
    ) -> Result<Sight, RunError> {
        let mut found = Sight::default();
        found.conduct.untraced = traces.hindrance;
        let Some(trace) = traces.whole else {
            return Ok(found);
        };
        found.is_traced = true;
        // A module whose bytecode is cached is not opened, and is used all the same.
        let opened = trace.files.iter().filter(|(_, access)| access.read);
        let read: Vec<_> = opened
            .map(|(path, access)| (python_source(path).unwrap_or(path.clone()), *access))
            .collect();

        let (declared, caches) = (self.declared(spec), self.scratch.join("cache"));
        let lasting = self.lasting(&trace, began);
        let is_kept = |(path, access): &(&PathBuf, &Access)| {
            let is_encoders = watched == Watched::Decoder
                && path.starts_with(&caches)
                && !path.starts_with(caches.join("other"));
            let is_left = (self.leftovers.has(path) || lasting.contains(path))
                && !declared.iter().any(|it| path.starts_with(it));
            // An empty file that is opened is a lock, and one that is looked at and then rewritten is an output.
            let is_used = || {
                (access.read && Mark::of(path).is_some_and(|mark| mark.size > 0))
                    || (access.probed && !access.written)
            };
            // Some languages open a log for reading too, and never read it.
            let is_log = access.written && path.extension().is_some_and(|ending| ending == "log");
            (is_encoders || (is_left && !is_log)) && is_used()
        };
        let kept = trace
            .files
            .iter()
            .filter(is_kept)
            .map(|(path, _)| self.name(spec, path));
        found.conduct.state = kept.collect();
        found.leaves_files = !lasting.is_empty();
        if watched == Watched::Tool {
            self.remember(&lasting)?;
        }

        let unwritten: Vec<_> = read
            .iter()
            .filter(|(path, _)| !lasting.contains(path))
            .cloned()
            .collect();
        self.pin(spec, &trace, &unwritten, &mut found)?;
        found.conduct.truths = self.answers_read(spec, watched, &read, &found.used);
        let is_service = |name: &&String| {
            name.ends_with(":53")
                || name.ends_with(":0")
                || SERVICES.iter().any(|it| name.contains(it))
        };
        let servers = trace.servers.iter().filter(|name| !is_service(name));
        let devices = trace
            .devices
            .iter()
            .map(|path| path.to_string_lossy().into_owned());
        let gpus = devices.filter(|name| GPUS.iter().any(|gpu| name.starts_with(gpu)));
        let project = self.site.context.project;
        found.conduct.outside = servers
            .map(|name| server_name(&project.scrub(spec, name)))
            .chain(gpus)
            .collect();
        found.conduct.wrapper = traces
            .first
            .and_then(|(first, wall)| wrapper(spec, &first, wall));

        let mut sight = Sight::default();
        sight.join(found);
        Ok(sight)
    }
}

/// How a line names a server. The address of another machine may be private, so it gives only the port.
fn server_name(name: &str) -> String {
    match name.parse::<std::net::SocketAddr>() {
        Ok(address) if !address.ip().is_loopback() => {
            format!("port {} of another machine", address.port())
        }
        _ => name.to_owned(),
    }
}
