//! A copy of the original's project, in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_claim::{Pins, Plan, Provenance, Source, Spec, UsedFile};
use benchclaim_ledger::{Ledger, Store};
use benchclaim_types::Digest;
use benchclaim_types::git::{self, git};
use tempfile::TempDir;

use super::archive;
use crate::base::RunError;
use crate::base::paths::{confined_join, copy_tree};
use crate::site::Project;
use crate::site::checkout::{check_out, work_folder};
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

    /// Puts in place the pinned files that the commit lacks, such as a model that git ignores: from
    /// the user's checkout, or for a file outside the project from the bundle.
    pub(super) fn supply(&self, project: &Project, plan: &mut Plan) -> Result<(), RunError> {
        for (spec, pins) in pinnable(plan).filter(|(spec, _)| spec.at.is_none()) {
            let Some(Pins {
                programs,
                files,
                traced,
                ..
            }) = &*pins
            else {
                continue;
            };
            // What setup builds is built again, not borrowed.
            let has_setup = !spec.setup.is_empty();
            let built = |path: &str| has_setup && programs.iter().any(|pin| pin.path == path);
            let seen = traced.iter().flat_map(|traced| &traced.files);
            for file in seen.filter(|file| file.is_own() && !has_setup) {
                self.borrow(file)?;
            }
            for pin in programs.iter().chain(files).filter(|pin| !built(&pin.path)) {
                let path = project.locate(spec, &pin.path);
                let relative = path.strip_prefix(&self.project).ok();
                let to = relative.and_then(|it| confined_join(&self.top, &self.project, it));
                let bundled = self.work.path().join(archive::outside_name(pin));
                match (to.zip(relative), &self.lender) {
                    (Some((to, relative)), Some(lender))
                        if !to.exists() && lender.join(relative).exists() =>
                    {
                        copy_tree(&lender.join(relative), &to, &[])?;
                    }
                    (None, _) if bundled.exists() => {
                        let place = Path::new(".bundled").join(archive::outside_name(pin));
                        let to =
                            confined_join(&self.top, &self.project, &place).ok_or_else(|| {
                                RunError::unreplayable("its source has a link called .bundled")
                            })?;
                        copy_tree(&bundled, &to, &[])?;
                        redirect(spec, &pin.path, &format!("{{project}}/{}", place.display()));
                    }
                    _ => {}
                }
            }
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

/// Makes `spec` use the file at `to` in place of the one at `from`.
fn redirect(spec: &mut Spec, from: &str, to: &str) {
    spec.texts_mut()
        .for_each(|text| *text = text.replace(from, to));
    if let Some(pin) = spec.files.remove(from) {
        spec.files.insert(to.to_owned(), pin);
    }
}
