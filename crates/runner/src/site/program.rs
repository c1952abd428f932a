//! One of a tool's commands, resolved on this machine and ready to become jobs.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_claim::Spec;
use benchclaim_exec::{Job, Sandbox};
use benchclaim_types::{Bytes, Digest};

use super::venue::Found;
use super::{Project, Venue};
use crate::base::RunError;

/// What every tool gets beside `PATH` and its own variables.
const FIXED: [(&str, &str); 4] = [
    ("TZ", "UTC"),
    ("LC_ALL", "C.UTF-8"),
    ("LANG", "C.UTF-8"),
    ("PYTHONHASHSEED", "0"),
];

const SHELLS: [&str; 4] = ["bash", "dash", "sh", "zsh"];

const SCRIPT_ENDINGS: [&str; 13] = [
    "awk", "bash", "jar", "jl", "js", "lua", "mjs", "pl", "py", "R", "rb", "sh", "ts",
];

/// A command whose program has been found.
pub(crate) struct Program<'a> {
    pub(crate) project: &'a Project,
    pub(crate) spec: &'a Spec,
    arguments: &'a [String],
    pub(crate) path: PathBuf,
    /// The program's name, if it is within the input or the output. `path` then says nothing.
    pub(crate) within_data: Option<&'a str>,
    /// Its hash and size, if `path` is a place in a container.
    pub(crate) hashed: Option<(Digest, Bytes)>,
    env: Vec<(OsString, OsString)>,
    /// The folder that `{cache}` names.
    pub(crate) cache: Option<PathBuf>,
    pub(crate) sandbox: Option<Arc<Sandbox>>,
}

/// Why no program `name` was found. `local` is the file that it would name in the project.
fn why_unfound(name: &str, local: &Path, venue: &Venue) -> String {
    let problem = if venue.is_container() {
        "was not found in the image, or is not executable; install it, or mend the command"
    } else if !local.is_file() {
        "was not found; install it, build it with `setup`, or mend the command"
    } else if name.contains(['/', '\\']) || name.starts_with('{') {
        "is not executable; run `chmod +x` on it, or put its interpreter first in the command"
    } else {
        "was not found on PATH; for the file beside bench.toml, put ./ before its name"
    };
    format!("the program {name:?} {problem}")
}

impl<'a> Program<'a> {
    /// Looks for the program of `command`, which is one of `spec`'s.
    pub(crate) fn find(
        venue: &Venue,
        project: &'a Project,
        spec: &'a Spec,
        command: &'a [String],
    ) -> Result<Self, RunError> {
        let search = venue.path().map(|path| project.search_path(spec, path));
        let project = project.of(spec);
        let plain = |text: &str| project.expand(spec, text, &|_| None);
        let mut env: BTreeMap<&str, OsString> = FIXED
            .into_iter()
            .map(|(name, value)| (name, value.into()))
            .collect();
        env.extend(search.map(|path| ("PATH", path)));
        env.extend(
            spec.env
                .iter()
                .map(|(name, value)| (name.as_str(), plain(value))),
        );
        for name in &spec.secrets {
            let unset = || {
                RunError::tool(
                    &spec.name,
                    format!("its secret {name} is not set; export it"),
                )
            };
            env.insert(name, env::var_os(name).ok_or_else(unset)?);
        }
        let (name, arguments) = command
            .split_first()
            .ok_or_else(|| RunError::tool(&spec.name, "its command is empty"))?;
        let search = env.get("PATH").cloned().unwrap_or_default();
        let within_data = Some(name.as_str())
            .filter(|name| name.starts_with("{input}") || name.starts_with("{output}"));
        let found = match within_data {
            Some(_) => Some(Found::default()),
            None => venue.find(&plain(name).to_string_lossy(), &project.folder, &search)?,
        };
        let Some(found) = found else {
            let problem = why_unfound(name, &project.locate(spec, name), venue);
            return Err(RunError::tool(&spec.name, problem));
        };
        let env = env
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect();
        Ok(Self {
            project,
            spec,
            arguments,
            path: found.path,
            within_data,
            hashed: found.hashed,
            env,
            cache: None,
            sandbox: None,
        })
    }

    /// The same program, with the words in its arguments taken from `project`.
    pub(crate) fn within(self, project: &'a Project) -> Self {
        Self { project, ..self }
    }

    /// What follows each placeholder `word` in the command. `word` has its braces.
    pub(crate) fn mentions(&self, word: &str) -> impl Iterator<Item = &'a str> {
        let words = self
            .arguments
            .iter()
            .map(String::as_str)
            .chain(self.within_data);
        words.flat_map(move |text| text.split(word).skip(1))
    }

    /// Whether the command holds the placeholder `word`.
    pub(crate) fn takes(&self, word: &str) -> bool {
        self.mentions(word).next().is_some()
    }

    /// The programs on `PATH` that it may start by name, if it is a shell with a script or is `env`.
    pub(crate) fn named_programs(&self) -> Vec<PathBuf> {
        let name = self.path.file_name().unwrap_or_default();
        let is_shell =
            SHELLS.iter().any(|it| name == *it) && self.arguments.iter().any(|it| it == "-c");
        let search = self.env.iter().find(|(name, _)| name == "PATH");
        let Some((_, search)) = search.filter(|_| is_shell || name == "env") else {
            return Vec::new();
        };
        let ends_word = |c: char| c.is_whitespace() || "|&;<>()`'\"".contains(c);
        let words = self.arguments.iter().flat_map(|text| text.split(ends_word));
        (words.filter(|word| !word.is_empty() && !word.contains('/')))
            .filter_map(|word| benchclaim_exec::find_program(word, &self.project.folder, search))
            .collect()
    }

    /// The script that an interpreter is given: the first argument that is no flag, if it is a file,
    /// and otherwise the first file that is named like a script.
    pub(crate) fn script(&self) -> Option<(&'a str, PathBuf)> {
        let plain = self
            .arguments
            .iter()
            .filter(|argument| !argument.starts_with('-'));
        // In another folder, a relative name means another file. The traced pass pins that.
        let is_placed = |name: &str| self.spec.cwd.is_none() || name.starts_with(['/', '{']);
        let like_script = |name: &str| {
            name.rsplit_once('.')
                .is_some_and(|(_, ending)| SCRIPT_ENDINGS.contains(&ending))
        };
        let candidates = plain
            .enumerate()
            .filter(|(index, name)| (*index == 0 || like_script(name)) && is_placed(name));
        candidates
            .map(|(_, name)| (name.as_str(), self.project.locate(self.spec, name)))
            .find(|(_, path)| path.is_file())
    }

    /// A job of this command, with `words` for its own placeholders.
    pub(crate) fn job(&self, words: &dyn Fn(&str) -> Option<OsString>) -> Job {
        let words = |word: &str| match word {
            "cache" => self.cache.as_deref().map(Path::as_os_str).map(Into::into),
            _ => words(word),
        };
        let expand = |text: &str| self.project.expand(self.spec, text, &words);
        let arguments = self.arguments.iter().map(|argument| expand(argument));
        let program = self
            .within_data
            .map_or_else(|| self.path.clone().into(), expand);
        let mut job = Job::new([program].into_iter().chain(arguments), &self.project.folder);
        job.env = self.env.clone();
        for (name, template) in self
            .spec
            .env
            .iter()
            .filter(|(_, template)| template.contains('{'))
        {
            job.env.retain(|(other, _)| other != name.as_str());
            job.env.push((name.into(), expand(template)));
        }
        job.timeout = self.spec.timeout_ns;
        job.max_output = self.spec.max_output;
        job.sandbox = self.sandbox.clone();
        job
    }

    /// The folder in which the tool works on a clip, with `words` for the placeholders of its `cwd`.
    pub(crate) fn working_folder(&self, words: &dyn Fn(&str) -> Option<OsString>) -> PathBuf {
        let own = self
            .spec
            .cwd
            .iter()
            .map(|cwd| self.project.expand(self.spec, cwd, words));
        own.fold(self.project.folder.clone(), |project, cwd| {
            project.join(cwd)
        })
    }
}
