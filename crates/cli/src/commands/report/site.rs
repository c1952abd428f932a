//! `bench report --site`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use benchclaim_claim::{Contrast, Run};
use benchclaim_ledger::BlobRef;
use benchclaim_report::{Beside, Piece, Site, SiteFile};
use benchclaim_runner::{Leaks, contrast};
use benchclaim_types::Bytes;
use benchclaim_types::fs::{entries, folder_of, read_text};
use benchclaim_types::text::counted;
use serde_json::json;

use crate::context::Context;
use crate::exit::{Failure, Result};
use crate::print;
use crate::stored::{corpus_of, worst_of};

/// The file that lists what `bench` has written in a site's folder.
const LIST: &str = ".bench-site";
/// How many differing clips a page shows unasked.
const CLIPS: usize = 20;
/// A line with more evidence than this has none of it in the site.
const MOST_EVIDENCE: Bytes = Bytes::mib(16);

/// The folder of a site. Only files that an earlier site listed are ever replaced or removed.
pub(super) struct Folder {
    path: PathBuf,
    /// The files of the earlier site.
    earlier: BTreeSet<String>,
    written: BTreeSet<String>,
}

impl Folder {
    /// Refuses a folder with other contents, unless it holds a site already. Nothing is written yet.
    pub(super) fn open(path: &Path) -> Result<Self> {
        let list = path.join(LIST);
        let listed = list.exists().then(|| read_text(&list)).transpose();
        let listed = listed.map_err(Failure::io(&list))?;
        let present = (path.exists() && listed.is_none()).then(|| entries(path));
        let present = present.transpose().map_err(Failure::io(path))?;
        // A host's own settings, such as `.git`, `.nojekyll` and `CNAME`, may be there first.
        let mut names = present.iter().flatten().filter_map(|file| file.file_name());
        if let Some(name) =
            names.find(|name| *name != "CNAME" && !name.as_encoded_bytes().starts_with(b"."))
        {
            return Err(Failure::new(format_args!(
                "{}: the folder holds {} and no site of bench; name a new or empty folder",
                path.display(),
                name.display()
            )));
        }
        let is_plain = |name: &&str| {
            let mut parts = Path::new(name).components();
            !name.starts_with('.') && parts.all(|part| matches!(part, Component::Normal(_)))
        };
        let names = listed.iter().flat_map(|text| text.lines());
        let names = names.filter(|name| !name.is_empty()).filter(is_plain);
        Ok(Self {
            path: path.to_owned(),
            earlier: names.map(str::to_owned).collect(),
            written: BTreeSet::new(),
        })
    }

    /// The path of the file `name`, unless a link on the way to it leads out of the site.
    fn place(&self, name: &str) -> Result<PathBuf> {
        let mut folders = Path::new(name).ancestors().skip(1);
        let is_link =
            |folder: &&Path| *folder != Path::new("") && self.path.join(folder).is_symlink();
        match folders.find(is_link) {
            Some(link) => Err(Failure::new(format_args!(
                "{}: a site is not written through a link; remove the link",
                self.path.join(link).display()
            ))),
            None => Ok(self.path.join(name)),
        }
    }

    /// Writes a file with `fill`, unless this site has it already. It is listed first, so a run that is stopped leaves no stray file.
    fn write(
        &mut self,
        name: &str,
        fill: impl FnOnce(&mut dyn Write, &Path) -> Result<()>,
    ) -> Result<()> {
        if !self.written.insert(name.to_owned()) {
            return Ok(());
        }
        let (path, list) = (self.place(name)?, self.path.join(LIST));
        let is_there = path.symlink_metadata().is_ok();
        fs::create_dir_all(folder_of(&path)).map_err(Failure::io(&path))?;
        match (is_there, self.earlier.contains(name)) {
            (true, true) => fs::remove_file(&path).map_err(Failure::io(&path))?,
            (true, false) => {
                return Err(Failure::new(format_args!(
                    "{}: bench did not write this file, and the site needs its name; move it",
                    path.display()
                )));
            }
            (false, true) => {}
            (false, false) => (File::options().create(true).append(true).open(&list))
                .and_then(|mut list| writeln!(list, "{name}"))
                .map_err(Failure::io(&list))?,
        }
        let mut file = BufWriter::new(File::create_new(&path).map_err(Failure::io(&path))?);
        fill(&mut file, &path)?;
        file.flush().map_err(Failure::io(&path))
    }

    fn put(&mut self, SiteFile { name, bytes }: SiteFile) -> Result<()> {
        self.write(&name, |file, path| {
            file.write_all(&bytes).map_err(Failure::io(path))
        })
    }

    fn put_pieces(&mut self, name: &str, mut pieces: impl Iterator<Item = Piece>) -> Result<()> {
        self.write(name, |file, path| {
            pieces
                .try_for_each(|piece| file.write_all(piece?.as_bytes()).map_err(Failure::io(path)))
        })
    }

    /// Removes what is left of the earlier site. A page that stayed could show a withdrawn claim as holding.
    fn finish(self) -> Result<()> {
        for name in self.earlier.difference(&self.written) {
            let path = self.place(name)?;
            if path.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
                fs::remove_file(&path).map_err(Failure::io(&path))?;
            }
        }
        let names: String = self
            .written
            .iter()
            .map(|name| format!("{name}\n"))
            .collect();
        let list = self.path.join(LIST);
        benchclaim_types::fs::write_atomic(&list, names.as_bytes()).map_err(Failure::io(&list))
    }
}

/// The clips on which the tools of `run` differ, unless its evidence is not at hand.
fn contrast_of(run: &Run, asked: Option<usize>, context: &Context) -> Option<Contrast> {
    let corpus = corpus_of(&run.record, None, context).ok().flatten();
    let place = (&context.project().ok()?, &context.ledger());
    contrast(
        &run.record,
        place,
        corpus.as_ref(),
        asked.unwrap_or(CLIPS),
        asked.is_some(),
    )
    .ok()
}

/// Copies the evidence of `run` to the site and names its files, if it is all at hand and not too large.
fn copy_evidence(run: &Run, folder: &mut Folder, context: &Context) -> Result<Vec<BlobRef>> {
    let blobs: Vec<_> = run.record.files.each().map(|(_, blob)| blob).collect();
    let size = blobs
        .iter()
        .fold(0_u64, |sum, blob| sum.saturating_add(blob.size.0));
    let store = context.ledger().evidence();
    let read = || {
        blobs
            .iter()
            .map(|blob| store.get(blob).ok())
            .collect::<Option<Vec<_>>>()
    };
    let Some(files) = (size <= MOST_EVIDENCE.0).then(read).flatten() else {
        return Ok(Vec::new());
    };
    for (blob, bytes) in blobs.iter().zip(files) {
        let name = format!("evidence/{}", blob.sha256);
        folder.put(SiteFile { name, bytes })?;
    }
    Ok(blobs)
}

/// Writes all of `site`. `worst` is the number of clips that were asked for, with all that is known of them.
pub(super) fn write(
    site: &Site,
    mut folder: Folder,
    worst: Option<usize>,
    context: &Context,
) -> Result<()> {
    let (secrets, mut withheld) = (context.secrets(), Vec::new());
    folder.put_pieces(Site::INDEX, site.index()?)?;
    if let Some(history) = site.history()? {
        folder.put_pieces(Site::HISTORY, history)?;
    }
    for run in site.runs() {
        let ((run, line), mut beside) = (site.load(run)?, Beside::default());
        let is_verified = run.refutation.is_none();
        if is_verified && worst != Some(0) && run.superseded_by.is_none() {
            beside.contrast = contrast_of(&run, worst, context);
            let is_alike = beside
                .contrast
                .as_ref()
                .is_some_and(|it| it.clips.is_empty());
            beside.worst = is_alike.then(|| worst_of(&run, context, worst)).flatten();
        }
        beside.has_line =
            is_verified && Leaks::of_line(&line, &context.ledger().evidence(), &secrets).is_clean();
        match beside.has_line {
            true => beside.evidence = copy_evidence(&run, &mut folder, context)?,
            false => withheld.extend(is_verified.then(|| run.id.short())),
        }
        (site.files_of(&run, &line, beside)?.into_iter()).try_for_each(|file| folder.put(file))?;
    }
    site.lasting()?
        .into_iter()
        .try_for_each(|file| folder.put(file))?;
    let (index, pages) = (folder.path.join(Site::INDEX), site.runs().len());
    folder.finish()?;
    if let Some(first) = withheld.first() {
        print::warning(format_args!(
            "{} may hold private text, and cannot be downloaded from the site; see `bench verify {first} --secrets`",
            counted(withheld.len(), "line")
        ));
    }
    print::note(format_args!(
        "Wrote {} and {}",
        index.display(),
        counted(pages, "page")
    ));
    match context.json {
        true => print::json(
            &json!({ "index": index.to_string_lossy(), "pages": pages, "withheld": withheld }),
        ),
        false => Ok(()),
    }
}
