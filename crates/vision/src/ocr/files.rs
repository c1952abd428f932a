//! Importing a folder of scans, and scoring files with no run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use benchclaim_corpus::import::{Content, files_under, plain_folder};
use benchclaim_corpus::{Draft, DraftClip};
use benchclaim_scoring::{Options, ScoreRequest, Scores, Tally, TaskError, parse_options};
use benchclaim_text::{Entry, Keyed, Pair, Side, aligned_view, are_plain_texts, match_ids};
use benchclaim_types::fs::{folder_of, has_ending, read_text};
use benchclaim_types::text::printable;
use rayon::prelude::*;
use serde_json::json;

use super::tally::{PageTally, prepare};
use super::{Ocr, SHOWN_BLOCKS, layout, markup};
use crate::pictures::{is_picture, name_from, without_ending};

const MARKUP: [&str; 4] = ["xml", "hocr", "html", "alto"];

/// The endings of each side's files. Where a page has several, the earliest here is read.
const TRUTH_ENDINGS: &[&str] = &[
    ".gt.txt",
    ".expected",
    ".gt.xml",
    ".gt.page.xml",
    ".gt.alto.xml",
    ".page.xml",
    ".alto.xml",
    ".xml",
    ".alto",
    ".txt",
    ".hocr",
];
const PREDICTION_ENDINGS: &[&str] = &[
    ".hyp.txt",
    ".pred.txt",
    ".hocr",
    ".hocr.html",
    ".html",
    ".txt",
    ".alto.xml",
    ".alto",
    ".page.xml",
    ".xml",
];

fn is_text_truth(file: &Path) -> bool {
    file.to_string_lossy()
        .to_ascii_lowercase()
        .ends_with(".gt.txt")
}

/// The file of `side` for each page in `folder`, by the page's name.
fn page_files(folder: &Path, side: Side) -> Result<BTreeMap<String, PathBuf>, TaskError> {
    let own = if side == Side::Truth {
        TRUTH_ENDINGS
    } else {
        PREDICTION_ENDINGS
    };
    let mut found = Vec::new();
    for file in files_under(folder)? {
        let name = name_from(folder, &file);
        let lower = name.to_ascii_lowercase();
        let endings = TRUTH_ENDINGS
            .iter()
            .chain(PREDICTION_ENDINGS)
            .filter(|&ending| lower.ends_with(ending));
        let Some(ending) = endings.max_by_key(|ending| ending.len()) else {
            continue;
        };
        let is_index = matches!(lower.rsplit('/').next(), Some("mets.xml" | "metadata.xml"));
        if let Some(rank) = own.iter().position(|it| it == ending).filter(|_| !is_index) {
            found.push((rank, name[..name.len() - ending.len()].to_owned(), file));
        }
    }
    found.sort_by_key(|&(rank, ..)| std::cmp::Reverse(rank));
    Ok(found
        .into_iter()
        .map(|(_, name, file)| (name, file))
        .collect())
}

/// The truth for the scan `name`: beside it, in `page/` or `alto/`, or the only one of that name.
fn truth_for<'a>(
    name: &str,
    truths: &'a BTreeMap<String, PathBuf>,
    by_stem: &BTreeMap<&str, Vec<&'a PathBuf>>,
) -> Option<&'a PathBuf> {
    let name = without_ending(name);
    let (folder, stem) = name.split_at(name.rfind('/').map_or(0, |at| at + 1));
    let near = ["", "page/", "alto/"]
        .into_iter()
        .find_map(|it| truths.get(&format!("{folder}{it}{stem}")));
    near.or_else(|| {
        by_stem
            .get(stem)
            .filter(|files| files.len() == 1)?
            .first()
            .copied()
    })
}

pub(super) fn import(path: &Path, options: &Options) -> Result<Draft, TaskError> {
    parse_options::<Ocr>(options)?;
    let mut draft = plain_folder(path, |file| is_picture(file) || has_ending(file, &["pdf"]))?;
    let truths = page_files(
        if path.is_dir() { path } else { folder_of(path) },
        Side::Truth,
    )?;
    let mut by_stem = BTreeMap::<_, Vec<_>>::new();
    // A stray `.txt` may be a tool's output, so only `.gt.txt` and markup count as truth here.
    let is_truth = |file: &PathBuf| has_ending(file, &MARKUP) || is_text_truth(file);
    let scan_name = |clip: &DraftClip| match &clip.input {
        Content::File(scan) => Some(without_ending(&name_from(&draft.root, scan)).to_owned()),
        Content::Text(_) => None,
    };
    let scans: BTreeSet<String> = draft.clips.iter().filter_map(scan_name).collect();
    let is_taken = |name: &str| {
        ["", "page/", "alto/"]
            .iter()
            .any(|it| scans.contains(&name.replacen(it, "", 1)))
    };
    for (name, file) in truths.iter().filter(|(name, _)| !is_taken(name)) {
        by_stem
            .entry(name.rsplit('/').next().unwrap_or(name))
            .or_default()
            .push(file);
    }
    let mut owners = BTreeMap::new();
    for clip in draft.clips.iter_mut().filter(|clip| clip.truth.is_none()) {
        let Content::File(scan) = &clip.input else {
            continue;
        };
        let name = name_from(&draft.root, scan);
        let own = without_ending(&name);
        let truth = truth_for(&name, &truths, &by_stem).filter(|file| {
            is_truth(file) && *owners.entry(*file).or_insert_with(|| own.to_owned()) == own
        });
        let remedy = "it has no truth; put NAME.gt.txt, or PAGE XML or ALTO as NAME.xml, beside it";
        let truth = truth.ok_or_else(|| TaskError::input(scan.display(), remedy))?;
        clip.truth = Some(Content::File(truth.clone()));
    }
    draft.options = options.clone();
    Ok(draft)
}

fn read_page(id: &str, file: &Path) -> Result<Entry, TaskError> {
    let document = read_text(file).map_err(TaskError::reading(file))?;
    let text =
        layout::text_of(&document).map_err(|error| TaskError::input(file.display(), error))?;
    Ok(Entry {
        id: id.to_owned(),
        text: text.into_owned(),
        line: 1,
    })
}

fn read_pages(path: &Path, side: Side) -> Result<Keyed, TaskError> {
    let files = if path.is_dir() {
        page_files(path, side)?
    } else {
        BTreeMap::new()
    };
    if files.values().any(|file| has_ending(file, &MARKUP)) {
        let entries = files.par_iter().map(|(id, file)| read_page(id, file));
        return Ok(Keyed {
            entries: entries.collect::<Result<_, _>>()?,
            warnings: Vec::new(),
        });
    }
    let mut keyed = Keyed::read(path, side)?;
    for entry in &mut keyed.entries {
        let place =
            |error| TaskError::input(format_args!("{}, id {:?}", path.display(), entry.id), error);
        entry.text = layout::text_of(&entry.text).map_err(place)?.into_owned();
    }
    Ok(keyed)
}

/// Whether a file is the text of one page, with no ids in it.
fn is_one_page(path: &Path) -> bool {
    let is_markup = || read_text(path).is_ok_and(|text| markup::root_name(&text).is_some());
    path.is_file() && (is_text_truth(path) || is_markup())
}

fn are_plain_pages(truth: &Path, prediction: &Path) -> bool {
    let texts = read_text(truth).ok().zip(read_text(prediction).ok());
    texts.is_some_and(|texts| are_plain_texts((truth, &texts.0), (prediction, &texts.1)))
}

fn read_both(request: &ScoreRequest<'_>) -> Result<(Keyed, Keyed), TaskError> {
    let paths = [request.truth, request.predictions];
    let are_files = paths.iter().all(|path| path.is_file());
    let is_declared = paths.into_iter().any(is_one_page);
    if are_files && (is_declared || are_plain_pages(request.truth, request.predictions)) {
        let page = |path: &Path| {
            let warning = format!("{} has no ids, and is read as one page", path.display());
            Ok::<_, TaskError>(Keyed {
                entries: vec![read_page("page", path)?],
                warnings: Vec::from_iter((!is_declared).then_some(warning)),
            })
        };
        return Ok((page(request.truth)?, page(request.predictions)?));
    }
    Ok((
        read_pages(request.truth, Side::Truth)?,
        read_pages(request.predictions, Side::Predictions)?,
    ))
}

fn worst_pages(pairs: &[Pair<'_>], tallies: &[PageTally], count: usize) -> Vec<String> {
    let mut pages: Vec<_> = pairs
        .iter()
        .zip(tallies)
        .filter(|(_, it)| it.characters.errors() > 0)
        .collect();
    pages.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.characters.errors()));
    let mut lines = Vec::new();
    for (pair, tally) in pages.into_iter().take(count) {
        let (errors, length) = (tally.characters.errors(), tally.characters.reference_len());
        lines.extend([
            String::new(),
            format!(
                "{}: {errors} wrong in {length} characters",
                printable(pair.id)
            ),
        ]);
        let view = aligned_view(
            &prepare(pair.truth),
            &prepare(pair.prediction),
            SHOWN_BLOCKS,
        );
        lines.extend(view.lines().map(String::from));
    }
    lines
}

pub(super) fn score(request: &ScoreRequest<'_>) -> Result<Scores, TaskError> {
    let Ocr { characters } = parse_options(request.options)?;
    let (truth, predictions) = read_both(request)?;
    if truth.entries.is_empty() {
        let problem = "it holds no truth; give `id<TAB>text` lines, or a folder of .gt.txt, PAGE or ALTO files";
        return Err(TaskError::input(request.truth.display(), problem));
    }
    let matched = match_ids(&truth, &predictions);
    let pages = matched.pairs.par_iter();
    let tallies: Vec<_> = pages
        .map(|pair| PageTally::new(pair.truth, pair.prediction, characters))
        .collect();
    let mut total = PageTally::default();
    tallies.iter().for_each(|tally| total.merge(tally));
    let confusions = total.confusions().into_iter().take(100);
    let confusions = confusions
        .map(|(truth, output, count)| json!({"truth": truth, "output": output, "count": count}));
    let mut scores = Scores {
        metrics: total.metrics(),
        warnings: [truth.warnings.clone(), predictions.warnings.clone()].concat(),
        notes: [
            total.confusion_table(),
            worst_pages(&matched.pairs, &tallies, request.worst),
        ]
        .concat(),
        more: Options::from_iter([("confusions".to_owned(), confusions.collect())]),
    };
    matched.report(&mut scores);
    Ok(scores)
}
