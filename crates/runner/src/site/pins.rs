//! Hashing what a tool is made of.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use benchclaim_claim::{FilePin, Pins, Plan, Spec};
use benchclaim_corpus::import::files_under;
use benchclaim_types::{Bytes, Digest, Hasher, saved};

use super::{Program, Project, Venue};
use crate::base::RunError;
use crate::base::paths::relative;

/// The word for the running program.
pub(crate) const BENCH: &str = "{bench}";

/// Hashes files, each once.
#[derive(Default)]
pub(crate) struct Pinner(HashMap<PathBuf, (Digest, Bytes)>);

impl Pinner {
    /// Hashes `spec`'s programs, scripts and declared files. It runs nothing, so there is no version.
    pub(crate) fn pin(
        &mut self,
        venue: &Venue,
        project: &Project,
        spec: &Spec,
    ) -> Result<Pins, RunError> {
        let mut pins = Pins::default();
        for command in spec.commands() {
            let program = Program::find(venue, project, spec, command)?;
            if program.within_data.is_some() {
                continue;
            }
            self.0
                .extend(program.hashed.map(|hashed| (program.path.clone(), hashed)));
            let script = program
                .script()
                .filter(|(name, _)| !spec.files.contains_key(*name));
            for (name, path) in [(command[0].as_str(), program.path)]
                .into_iter()
                .chain(script)
            {
                if pins.programs.iter().all(|pin| pin.path != name) {
                    pins.programs.push(self.file(name, &path)?);
                }
            }
        }
        // The traced pass leaves out the harness's own program, so it is pinned wherever it is named.
        let mut texts = spec.commands().flatten().chain(spec.env.values());
        if texts.any(|text| text.contains(BENCH))
            && pins.programs.iter().all(|pin| pin.path != BENCH)
        {
            pins.programs
                .push(self.file(BENCH, &project.locate(spec, BENCH))?);
        }
        for (name, demanded) in &spec.files {
            let path = project.locate(spec, name);
            if !path.exists() {
                return Err(RunError::tool(
                    &spec.name,
                    format!("its file {name:?} is not there; get it, or mend `files`"),
                ));
            }
            let pin = self.file(name, &path)?;
            if let Some(pinned) = demanded.filter(|pinned| *pinned != pin.sha256) {
                if saved::is_converted(&path, &pinned) {
                    return Err(RunError::LineEnds(pin.path));
                }
                return Err(RunError::FileChanged {
                    tool: spec.name.clone(),
                    path: pin.path,
                    pinned,
                    found: pin.sha256,
                });
            }
            pins.files.push(pin);
        }
        Ok(pins)
    }

    pub(crate) fn file(&mut self, name: &str, path: &Path) -> Result<FilePin, RunError> {
        let (sha256, size) = match self.0.get(path) {
            Some(known) => *known,
            None if path.is_dir() => folder(path)?,
            None => Digest::of_file(path).map_err(RunError::io(path))?,
        };
        self.0.insert(path.to_owned(), (sha256, size));
        Ok(FilePin {
            path: name.to_owned(),
            sha256,
            size,
        })
    }
}

/// The digest of a folder is that of the lines `HASH  PATH` of its files, sorted by path.
fn folder(path: &Path) -> Result<(Digest, Bytes), RunError> {
    let mut names: Vec<String> = files_under(path)?
        .iter()
        .map(|file| relative(path, file))
        .collect();
    names.retain(|name| !name.split('/').any(|part| part == "__pycache__"));
    names.sort_unstable();
    let (mut listing, mut total) = (Hasher::default(), Bytes(0));
    for name in names {
        let file = path.join(&name);
        let (digest, size) = Digest::of_file(&file).map_err(RunError::io(&file))?;
        listing.update(format!("{digest}  {name}\n"));
        total += size;
    }
    Ok((listing.finish(), total))
}

/// Every tool and helper of `plan` that was found.
pub(crate) fn pinned(plan: &Plan) -> impl Iterator<Item = (&Spec, &Pins)> {
    let tools = plan.tools.iter().map(|tool| (&tool.spec, &tool.pins));
    let helpers = plan
        .helpers
        .iter()
        .map(|helper| (&helper.spec, &helper.pins));
    tools
        .chain(helpers)
        .filter_map(|(spec, pins)| Some((spec, pins.as_ref()?)))
}

/// Every tool of `plan` and then every helper, each with the place for its pins.
pub(crate) fn pinnable(plan: &mut Plan) -> impl Iterator<Item = (&mut Spec, &mut Option<Pins>)> {
    let tools = plan.tools.iter_mut().map(|it| (&mut it.spec, &mut it.pins));
    let helpers = plan.helpers.iter_mut();
    tools.chain(helpers.map(|it| (&mut it.spec, &mut it.pins)))
}
