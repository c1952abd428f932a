//! Hashing the files that a tool read, and telling what each is to it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use benchclaim_claim::{Spec, UsedAs, UsedFile};
use benchclaim_exec::{Access, Trace};
use rayon::prelude::*;

use super::leftovers::is_bytecode;
use super::reading::Watch;
use super::sight::{Sight, Used};
use crate::base::RunError;
use crate::site::used::is_system;

/// The names, less any version, of programs that only run what they are given.
const RUNTIMES: [&str; 16] = [
    "bash", "bun", "dash", "deno", "dotnet", "env", "java", "julia", "lua", "node", "perl", "php",
    "pypy", "python", "ruby", "sh",
];
/// The endings of code and of its settings, which are no kept results.
const CODE: [&str; 14] = [
    "cfg", "cjs", "class", "jar", "js", "jsa", "mjs", "pl", "pm", "pth", "py", "rb", "sh", "so",
];

/// Whether a file is not text, and so is something that a build made.
fn is_binary(path: &Path) -> bool {
    use std::io::Read;
    let mut head = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head));
    read.is_ok() && head.contains(&0)
}

impl Watch<'_> {
    /// Hashes and sorts the files that `spec` has `read`.
    pub(super) fn pin(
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
}
