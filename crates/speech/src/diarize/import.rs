//! A folder of recordings and RTTM files as a corpus.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use benchclaim_corpus::import::plain_folder;
use benchclaim_corpus::{Content, Draft};
use benchclaim_scoring::{Options, TaskError, TextPath, parse_options};
use benchclaim_types::saved::canonical;

use super::rttm::{files_ending, read_rttm, read_uem};
use super::settings::{REGIONS, Settings};
use crate::audio::is_audio;
use crate::truths::TRUTH_ID;

/// A recording's truth is `NAME.gt.txt` or `NAME.rttm` beside it, or else the RTTM that names it.
pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let settings: Settings = parse_options(options)?;
    settings.rules()?;
    let uem = settings.uem.as_deref().map(|uem| read_uem(path.at(uem)));
    let uem = uem.transpose()?;
    let mut draft = plain_folder(&path, is_audio)?;
    let labels = Labels::find(path.at(&draft.root))?;
    for clip in &mut draft.clips {
        let Content::File(audio) = &clip.input else {
            continue;
        };
        let mut recording =
            canonical(&audio.file_stem().unwrap_or_default().to_string_lossy()).into_owned();
        if clip.truth.is_none() {
            let (file, id) = labels.of(audio, &recording)?;
            clip.truth = Some(Content::File(file.to_owned()));
            if let Some(id) = id {
                clip.meta.insert(TRUTH_ID.into(), id.into());
                recording = id.to_owned();
            }
        }
        if let Some(uem) = &uem {
            let unmapped = || {
                TaskError::input(
                    audio.display(),
                    "the UEM does not name this recording; add a line for it",
                )
            };
            let spans = uem.get(&recording).ok_or_else(unmapped)?;
            clip.meta.insert(
                REGIONS.into(),
                spans.iter().map(|span| span.seconds().to_vec()).collect(),
            );
        }
    }

    Ok(draft)
}

/// The RTTM files of a folder.
#[derive(Default)]
struct Labels {
    recordings_in: BTreeMap<PathBuf, Vec<String>>,
    files_of: BTreeMap<String, Vec<PathBuf>>,
}

impl Labels {
    fn find(folder: TextPath<'_>) -> Result<Self, TaskError> {
        let mut labels = Self::default();
        for file in files_ending(&folder, "rttm")? {
            let ids: Vec<String> = read_rttm(folder.at(&file))?.into_keys().collect();
            for id in &ids {
                labels
                    .files_of
                    .entry(id.clone())
                    .or_default()
                    .push(file.clone());
            }
            labels.recordings_in.insert(file, ids);
        }
        Ok(labels)
    }

    /// The file with a recording's turns, and its id there unless the file is empty.
    fn of<'a>(
        &'a self,
        audio: &Path,
        name: &'a str,
    ) -> Result<(&'a Path, Option<&'a str>), TaskError> {
        if let Some((file, ids)) = self
            .recordings_in
            .get_key_value(&audio.with_extension("rttm"))
        {
            return Ok((
                file,
                if ids.len() > 1 {
                    Some(name)
                } else {
                    ids.first().map(|id| &**id)
                },
            ));
        }
        let problem = match self.files_of.get(name).map_or(&[][..], Vec::as_slice) {
            [file] => return Ok((file, Some(name))),
            [] => {
                "no RTTM file names this recording; put NAME.rttm beside it, empty if nobody speaks"
                    .into()
            }
            [a, b, ..] => format!(
                "both {} and {} name this recording; keep only the truth",
                a.display(),
                b.display()
            ),
        };
        Err(TaskError::input(audio.display(), problem))
    }
}
