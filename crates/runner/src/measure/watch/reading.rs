//! From the trace of a pass to what it shows.

use std::collections::{BTreeSet, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use benchclaim_claim::Spec;
use benchclaim_corpus::{Clip, Corpus};
use benchclaim_exec::{Access, Trace, Tracing};

use super::leftovers::{Leftovers, is_bytecode, is_code};
use super::sight::Sight;
use super::traces::Traces;
use super::wrapper::wrapper;
use crate::base::RunError;
use crate::base::paths::relative;
use crate::site::Site;
use crate::site::installations::Installations;
use crate::site::packages::{Packages, python_source};
use crate::site::source::Repository;
use crate::site::used::{Hashes, Mark, is_newer};

/// A file's times come from a coarser clock than the system's.
pub(super) const CLOCK_LAG: Duration = Duration::from_millis(20);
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

/// The folders in which even a confined tool may write.
const TEMPORARY: [&str; 2] = ["/tmp", "/dev"];

/// Whose pass was traced.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Watched {
    /// A measured tool. What it leaves behind is remembered.
    Tool,
    /// A tool's decoder, to which the inputs are right answers.
    Decoder,
    /// A tool's check, which must no more read the truths than the tool may.
    Check,
    /// A judge or a scorer, of which only the files matter.
    Helper,
}

/// What is known in one run of the files around the tools.
pub(crate) struct Watch<'a> {
    pub(super) site: &'a Site<'a>,
    pub(crate) repository: Option<&'a Repository>,
    pub(super) corpus: &'a Corpus,
    pub(super) clips: &'a [&'a Clip],
    pub(super) scratch: PathBuf,
    /// When the setup commands began.
    pub(super) prepared: SystemTime,
    pub(super) began: SystemTime,
    pub(super) hashes: Hashes,
    pub(super) packages: Packages,
    /// The installations of each tool's programs, by the tool's name.
    pub(super) installations: HashMap<String, Installations>,
    pub(super) leftovers: Leftovers,
    /// The files that tools have written in their containers, where the harness cannot look.
    in_image: BTreeSet<PathBuf>,
}

pub(super) fn was_changed_since(path: &Path, time: SystemTime) -> bool {
    path.is_file() && is_newer(path, time - CLOCK_LAG)
}

impl<'a> Watch<'a> {
    pub(crate) fn new(
        site: &'a Site<'a>,
        repository: Option<&'a Repository>,
        corpus: &'a Corpus,
        clips: &'a [&'a Clip],
        prepared: Option<SystemTime>,
    ) -> Result<Self, RunError> {
        Ok(Self {
            site,
            repository,
            corpus,
            clips,
            scratch: site.scratch()?,
            prepared: prepared.unwrap_or_else(SystemTime::now),
            began: SystemTime::now(),
            in_image: BTreeSet::new(),
            hashes: Hashes::default(),
            packages: Packages::default(),
            installations: HashMap::new(),
            leftovers: Leftovers::open(site.context.ledger),
        })
    }

    /// How closely a pass must be traced. A file that was left behind can be used by its mere presence.
    pub(crate) fn tracing(&self) -> Tracing {
        if self.leftovers.is_empty() && self.in_image.is_empty() {
            Tracing::Opens
        } else {
            Tracing::Probes
        }
    }

    /// How a line names `path`.
    pub(crate) fn name(&self, spec: &Spec, path: &Path) -> String {
        let project = self.site.context.project;
        match path.strip_prefix(&self.scratch) {
            Ok(inside) => {
                project.lightly_scrubbed(spec, &format!("{{scratch}}/{}", inside.display()))
            }
            Err(_) => match self.installations.get(&spec.name) {
                Some(own) => own.name_of(project, spec, project.of(spec).top(), path),
                None => project.name_of(spec, project.of(spec).top(), path),
            },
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
        if self.site.venue.is_container() {
            self.in_image.extend(more.iter().cloned());
            return Ok(());
        }
        self.leftovers.add(more.iter().map(PathBuf::as_path))
    }

    /// The files that the traced pass changed, and that outlive it. In a container any of them may.
    pub(crate) fn lasting(&self, trace: &Trace, began: SystemTime) -> BTreeSet<PathBuf> {
        let lasts = |(path, access): &(&PathBuf, &Access)| {
            access.written
                && !path.starts_with(&self.scratch)
                && !is_bytecode(path)
                && (self.site.venue.is_container() || was_changed_since(path, began))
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

    pub(super) fn declared(&self, spec: &Spec) -> Vec<PathBuf> {
        let project = self.site.context.project;
        spec.files
            .keys()
            .filter_map(|name| project.locate(spec, name).canonicalize().ok())
            .collect()
    }

    /// Stops the run if a tool has reached past its copy of an input folder, and changed the user's own.
    fn refuse_changed_originals(&self, spec: &Spec, trace: &Trace) -> Result<(), RunError> {
        let inputs = self.clips.iter().map(|clip| &clip.input);
        let folders = inputs.filter(|input| input.is_folder());
        let originals: BTreeSet<_> = folders
            .flat_map(|input| self.corpus.locate(input).canonicalize())
            .collect();
        let changed = trace.files.iter().find(|(path, access)| {
            (access.removed || (access.written && was_changed_since(path, self.began)))
                && !is_bytecode(path)
                && !path.starts_with(&self.scratch)
                && path.ancestors().any(|folder| originals.contains(folder))
        });
        let Some((path, _)) = changed else {
            return Ok(());
        };
        let problem = format!(
            "it changed {}, which is in your own input folder and not in its copy, so the run was stopped; check that file, and have the tool use relative paths. --confined forbids such writes",
            path.display()
        );
        Err(RunError::tool(&spec.name, problem))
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
            self.pin(spec, &Trace::default(), &self.named(spec), &mut found)?;
            return Ok(found);
        };
        found.is_traced = true;
        self.refuse_changed_originals(spec, &trace)?;
        // A module whose bytecode is cached is not opened, and is used all the same.
        let opened = trace.files.iter().filter(|(_, access)| access.read);
        let read: Vec<_> = opened
            .map(|(path, access)| (python_source(path).unwrap_or(path.clone()), *access))
            .collect();

        self.note_installations(spec, &trace);
        let (declared, caches) = (self.declared(spec), self.scratch.join("cache"));
        let lasting = self.lasting(&trace, began);
        let is_kept = |(path, access): &(&PathBuf, &Access)| {
            let is_encoders = watched == Watched::Decoder
                && path.starts_with(&caches)
                && !path.starts_with(caches.join("other"));
            let is_left = (self.leftovers.has(path)
                || self.in_image.contains(*path)
                || lasting.contains(*path))
                && !declared.iter().any(|it| path.starts_with(it));
            // An empty file that is opened is a lock, and one that is looked at and then rewritten is an output.
            let holds_something = || match self.site.venue.is_container() && !is_encoders {
                true => path.extension().is_none_or(|ending| ending != "lock"),
                false => Mark::of(path).is_some_and(|mark| mark.size > 0),
            };
            let is_used =
                || (access.read && holds_something()) || (access.probed && !access.written);
            // Some languages open a log for reading too, and never read it.
            let is_log = access.written && path.extension().is_some_and(|ending| ending == "log");
            (is_encoders || (is_left && !is_log)) && is_used()
        };
        let kept = trace
            .files
            .iter()
            .filter(is_kept)
            .map(|(path, _)| self.name(spec, path));
        // What a first pass deletes of the user's files, no later one has to.
        let project = self.site.context.project;
        let (top, own) = (project.of(spec).top(), &project.of(spec).folder);
        let is_used_up = |(path, access): &(&PathBuf, &Access)| {
            let is_users = path.starts_with(top) && !path.starts_with(&self.scratch);
            access.removed && !access.written && is_users && !self.leftovers.has(path)
        };
        let used_up = trace.files.iter().filter(is_used_up);
        let used_up = used_up.map(|(path, _)| format!("the lack of {}", self.name(spec, path)));
        found.conduct.state = kept.chain(used_up).collect();
        let is_forbidden = |(path, access): (&PathBuf, &Access)| {
            let is_users =
                path.starts_with(top) || project.home.iter().any(|it| path.starts_with(it));
            let is_free = self.site.venue.is_container() && !path.starts_with(top);
            let is_temporary = !is_users && TEMPORARY.iter().any(|it| path.starts_with(it));
            let is_gits = path.iter().any(|part| part == ".git");
            let is_allowed = is_free || is_temporary || path.starts_with(&self.scratch);
            access.written && !is_allowed && !is_gits && !is_bytecode(path)
        };
        found.writes_repository = trace.files.iter().any(is_forbidden);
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
        let gpus = trace
            .devices
            .iter()
            .filter(|it| benchclaim_exec::is_gpu(it));
        let gpus = gpus.map(|path| path.to_string_lossy().into_owned());
        // Another process must be at the far end of a named pipe that is older than this run.
        let is_old_pipe = |path: &&PathBuf| {
            let is_old =
                |found: Metadata| found.created().is_ok_and(|it| it + CLOCK_LAG < self.began);
            !path.starts_with("/dev") && path.metadata().is_ok_and(is_old)
        };
        let pipes = trace.devices.iter().filter(is_old_pipe);
        // An interpreter lists the folders that it finds modules in.
        let has_modules = |folder: &Path| {
            read.iter()
                .any(|(it, _)| it.parent() == Some(folder) && is_code(it))
        };
        let listed = trace
            .folders
            .iter()
            .filter(|it| it.starts_with(top) && !has_modules(it));
        found.listed = listed.map(|folder| relative(own, folder)).collect();
        found.conduct.outside = servers
            .map(|name| server_name(&project.scrub(spec, name)))
            .chain(gpus)
            .chain(pipes.map(|path| self.name(spec, path)))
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
