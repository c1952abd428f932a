//! A copy of the original's project, in a folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_claim::{FilePin, Pins, Plan, Provenance, Source, Spec, UsedFile};
use benchclaim_corpus::FetchOptions;
use benchclaim_ledger::{Ledger, Store};
use benchclaim_types::Digest;
use benchclaim_types::git::{self, git};
use tempfile::TempDir;

use super::archive;
use super::lacks::{is_in_environment, needs_in};
use super::redirect::{named_part, redirect};
use crate::base::RunError;
use crate::base::paths::{confined_join, copy_tree};
use crate::site::Context;
use crate::site::checkout::{check_out, work_folder};
use crate::site::download::download;
use crate::site::pins::pinnable;
use crate::site::publish::Private;
use crate::site::remote::public_url;

/// The files of a replay. They are removed with it.
pub(super) struct Checkout {
    pub(super) work: TempDir,
    pub(super) provenance: Provenance,
    /// The top of the copy.
    pub(super) top: PathBuf,
    /// The folder of `bench.toml` within it.
    pub(super) project: PathBuf,
    /// The same folder in the user's own checkout, which may have files that git does not.
    pub(super) lender: Option<PathBuf>,
}

impl Checkout {
    /// A project with no files yet.
    pub(super) fn empty() -> Result<Self, RunError> {
        let work = work_folder()?;
        let top = work.path().join(archive::SOURCE);
        fs::create_dir(&top).map_err(RunError::io(&top))?;
        Ok(Self {
            work,
            provenance: Provenance::Folder,
            project: top.clone(),
            top,
            lender: None,
        })
    }

    /// Gets the project of `plan`: from `from`, else from the repository at `here`, else from its remote.
    pub(super) fn obtain(plan: &Plan, from: Option<&str>, here: &Path) -> Result<Self, RunError> {
        let Self { work, top, .. } = Self::empty()?;
        let local = from.and_then(|from| Path::new(from).canonicalize().ok());
        let (provenance, lender) = match (&local, &plan.source) {
            (Some(file), _) if archive::bundled_line(file).is_some() => (
                archive::unpack(file, work.path()).map(|()| Provenance::Bundle)?,
                None,
            ),
            (_, Some(source)) => (
                Provenance::Commit,
                Self::from_git(plan, source, from, local.as_deref(), here, &top)?,
            ),
            (_, None) => {
                let has_manifest = plan
                    .corpus
                    .manifest
                    .as_ref()
                    .is_some_and(|manifest| here.join(manifest).exists());
                let folder = local
                    .as_deref()
                    .or((from.is_none() && has_manifest).then_some(here))
                    .filter(|folder| folder.is_dir());
                let folder = folder.ok_or_else(|| {
                    RunError::unreplayable(
                        "it was made outside git; give its folder, or a bundle, with --from",
                    )
                })?;
                if top.starts_with(folder) {
                    return Err(RunError::unreplayable(format!(
                        "{} holds the folder for temporary files; give the project's own folder",
                        folder.display()
                    )));
                }
                copy_tree(folder, &top, &[".git", ".bench"])?;
                (Provenance::Folder, Some(folder.to_owned()))
            }
        };
        let folder = plan.source.as_ref().map_or("", |source| &source.folder);
        let project = confined_join(&top, &top, folder.as_ref())
            .ok_or_else(|| RunError::unreplayable("its folder lies outside its repository"))?;
        fs::create_dir_all(&project).map_err(RunError::io(&project))?;
        Ok(Self {
            work,
            provenance,
            top,
            project,
            lender,
        })
    }

    /// Checks the commit out, and gives the project's folder in the work tree that it came from.
    fn from_git(
        plan: &Plan,
        source: &Source,
        from: Option<&str>,
        local: Option<&Path>,
        here: &Path,
        top: &Path,
    ) -> Result<Option<PathBuf>, RunError> {
        let commit = &source.commit;
        let by_url = from
            .and_then(|from| from.strip_prefix("file://"))
            .map(Path::new);
        let local =
            local.or((from.is_none() && git::commit(here, commit).is_some()).then_some(here));
        let work_tree = local
            .or(by_url)
            .and_then(|local| git(local, ["rev-parse", "--show-toplevel"]).ok());
        let remote = match (local, from) {
            (Some(local), _) => work_tree
                .clone()
                .unwrap_or_else(|| local.to_string_lossy().into_owned()),
            (None, Some(url)) => url.to_owned(),
            (None, None) => source
                .repository
                .as_deref()
                .and_then(public_url)
                .ok_or_else(|| {
                    RunError::unreplayable(
                        "it names no remote; give a checkout, a git URL or a bundle with --from",
                    )
                })?,
        };
        check_out(&remote, commit, top)?;
        if let Some(at) = plan.tools.iter().find_map(|tool| tool.spec.at.as_ref()) {
            check_out(&remote, &at.commit, &top.with_file_name(archive::BASELINE))?;
        }
        Ok(work_tree.map(|tree| Path::new(&tree).join(&source.folder)))
    }

    /// The top of the copy of a baseline's commit.
    pub(super) fn baseline(&self) -> PathBuf {
        self.work.path().join(archive::BASELINE)
    }

    /// Puts in place the files that the commit lacks, such as a model that git ignores: from the user's
    /// checkout, from the bundle, or from their sources. `used` gives all that a tool read.
    pub(super) fn supply(
        &self,
        context: Context<'_>,
        plan: &mut Plan,
        used: &dyn Fn(&Spec, &Pins) -> Vec<UsedFile>,
        fetch: &FetchOptions<'_>,
    ) -> Result<(), RunError> {
        for (spec, pins) in pinnable(plan).filter(|(spec, _)| spec.at.is_none()) {
            let Some(pins) = pins else { continue };
            // What setup builds is built again, not borrowed, and so is a Python environment.
            let has_setup = !spec.setup.is_empty();
            let needs = needs_in(pins).cloned().unwrap_or_default();
            let is_borrowed = |path: &str| !has_setup && !is_in_environment(&needs, path);
            let mut files = used(spec, pins);
            files.retain(|file| is_borrowed(&file.path));
            for file in files.iter().chain(&needs.files).filter(|it| it.is_own()) {
                self.borrow(file)?;
            }
            let programs = pins.programs.iter().filter(|pin| is_borrowed(&pin.path));
            for pin in programs.chain(&pins.files) {
                self.supply_named(context, spec, pin, fetch)?;
            }
            self.supply_traced(spec, pins)?;
        }
        Ok(())
    }

    /// The folder of the project into which files from outside the repository go, at `place` in a bundle.
    fn taken_in(&self, place: &Path) -> Result<(PathBuf, String), RunError> {
        let place = Path::new(".bundled").join(place);
        let to = confined_join(&self.top, &self.project, &place)
            .ok_or_else(|| RunError::unreplayable("its source has a link called .bundled"))?;
        Ok((to, format!("{{project}}/{}", place.display())))
    }

    /// Supplies a program, script or declared file of `spec`.
    fn supply_named(
        &self,
        context: Context<'_>,
        spec: &mut Spec,
        pin: &FilePin,
        fetch: &FetchOptions<'_>,
    ) -> Result<(), RunError> {
        let path = context.project.locate(spec, &pin.path);
        let relative = path.strip_prefix(&self.project).ok();
        let to = relative.and_then(|it| confined_join(&self.top, &self.project, it));
        if let Some((to, relative)) = to.zip(relative) {
            let lent = self.lender.as_ref().map(|lender| lender.join(relative));
            return match lent.filter(|lent| lent.exists()) {
                _ if to.exists() => Ok(()),
                Some(lent) => copy_tree(&lent, &to, &[]),
                None => download(context, spec, &pin.path, &to, fetch),
            };
        }
        let bundled = self.work.path().join(archive::outside_name(pin));
        let is_named = named_part(spec, &pin.path) == Some(&pin.path);
        if !bundled.exists() && is_named && (!path.exists() || self.lender.is_none()) {
            download(context, spec, &pin.path, &bundled, fetch)?;
        }
        if bundled.exists() {
            let (to, word) = self.taken_in(&archive::outside_name(pin))?;
            copy_tree(&bundled, &to, &[])?;
            redirect(spec, &pin.path, &word);
        }
        Ok(())
    }

    /// Supplies from a bundle the files that `spec` read outside the repository, and strikes them off its `pins`.
    fn supply_traced(&self, spec: &mut Spec, pins: &mut Pins) -> Result<(), RunError> {
        let (recorded, mut moved) = (spec.clone(), BTreeMap::new());
        let named = |file: &UsedFile| {
            let mut programs = pins.programs.iter().filter(|pin| pin.sha256 == file.sha256);
            programs.any(|pin| self.work.path().join(archive::outside_name(pin)).exists())
        };
        let needs = pins.traced.iter().flat_map(|traced| &traced.needs.files);
        let mut lacking = Vec::new();
        for file in needs {
            let place = archive::traced_name(&file.path).filter(|_| !file.is_own());
            let place = place.filter(|place| self.work.path().join(place).is_file());
            let part = named_part(&recorded, &file.path);
            match place.zip(part.and_then(|part| Some((part, archive::traced_name(part)?)))) {
                Some((place, (part, its_place))) => {
                    copy_tree(
                        &self.work.path().join(&place),
                        &self.taken_in(&place)?.0,
                        &[],
                    )?;
                    moved.insert(part.to_owned(), self.taken_in(&its_place)?.1);
                }
                None if named(file) => {}
                None => lacking.push(file.clone()),
            }
        }
        // A path goes before the folders above it.
        (moved.iter().rev()).for_each(|(from, to)| redirect(spec, from, to));
        if let Some(traced) = &mut pins.traced {
            traced.needs.files = lacking;
        }
        Ok(())
    }

    /// Copies a traced `file` that the commit lacks from the user's checkout, if it has the line's hash there.
    fn borrow(&self, file: &UsedFile) -> Result<(), RunError> {
        let to =
            confined_join(&self.top, &self.project, file.path.as_ref()).filter(|to| !to.exists());
        let is_it = |from: &PathBuf| {
            from.is_file() && Digest::of_file(from).is_ok_and(|(digest, _)| digest == file.sha256)
        };
        let from = self.lender.as_ref().map(|lender| lender.join(&file.path));
        (to.zip(from).filter(|(_, from)| is_it(from)))
            .map_or(Ok(()), |(to, from)| copy_tree(&from, &to, &[]))
    }

    /// Where the original's evidence may be: in a bundle, the source, the user's checkout or `ledger`.
    pub(super) fn evidence(&self, ledger: &Ledger) -> impl Iterator<Item = Store> {
        let beside = [self.work.path(), &self.project]
            .into_iter()
            .chain(self.lender.as_deref());
        beside
            .map(|folder| Store::at(folder.join(archive::EVIDENCE)))
            .chain([ledger.evidence(), Private(ledger).store()])
            .chain(
                self.lender
                    .iter()
                    .map(|folder| Private(&Ledger::at(folder.join("ledger.jsonl"))).store()),
            )
    }
}
