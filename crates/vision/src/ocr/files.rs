//! Importing a folder of scans, and scoring files with no run.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use benchclaim_corpus::Draft;
use benchclaim_corpus::import::{Content, files_under, plain_folder};
use benchclaim_scoring::{Options, Scores, Scoring, Tally, TaskError, TextPath, parse_options};
use benchclaim_text::{
    Entry, Keyed, Named, Side, Wanted, match_ids, most_errors, name_from, read_sides,
};
use benchclaim_types::fs::has_ending;
use benchclaim_types::text::printable;
use rayon::prelude::*;
use serde_json::json;

use super::layout::Regions;
use super::tally::{PageTally, Settings, view};
use super::{layout, markup};
use crate::pictures::{is_picture, without_ending};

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
    ".tsv",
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
        let is_index = matches!(
            lower.rsplit('/').next(),
            Some("mets.xml" | "metadata.xml" | "doc.xml")
        );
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

/// The names that the truth of the scan `name` may have: beside it, or in `page/` or `alto/`.
fn near(name: &str) -> [String; 3] {
    let (folder, stem) = name.split_at(name.len() - stem(name).len());
    ["", "page/", "alto/"].map(|it| format!("{folder}{it}{stem}"))
}

fn stem(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// A scan's truth is near it, or else is the only one of that name that is near no scan.
pub(super) fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
    let Settings { .. } = parse_options(options)?;
    let mut draft = plain_folder(&path, |file| is_picture(file) || has_ending(file, &["pdf"]))?;
    let truths = page_files(&draft.root, Side::Truth)?;
    let scans = draft.clips.iter_mut().filter_map(|clip| match &clip.input {
        Content::File(scan) => Some((name_from(&draft.root, scan), scan, &mut clip.truth)),
        Content::Text(_) => None,
    });
    let scans: Vec<_> = scans.collect();
    let taken = BTreeSet::from_iter(scans.iter().flat_map(|it| near(without_ending(&it.0))));
    let mut spare = BTreeMap::new();
    for (name, file) in truths.iter().filter(|(name, _)| !taken.contains(*name)) {
        (spare.entry(stem(name)))
            .and_modify(|only| *only = None)
            .or_insert(Some(file));
    }
    let mut owners = BTreeMap::new();
    for (name, scan, truth) in scans.into_iter().filter(|it| it.2.is_none()) {
        let name = without_ending(&name);
        let found = near(name).iter().find_map(|it| truths.get(it));
        // A stray `.txt` may be a tool's output, so only `.gt.txt` and markup count as truth here.
        let found = found.or_else(|| *spare.get(stem(name))?).filter(|&file| {
            (has_ending(file, &MARKUP) || is_text_truth(file))
                && owners.entry(file).or_insert(name.to_owned()) == name
        });
        let remedy = "it has no truth; put NAME.gt.txt, or PAGE XML or ALTO as NAME.xml, beside it";
        let found = found.ok_or_else(|| path.at(scan).refuse(remedy))?;
        *truth = Some(Content::File(found.clone()));
    }
    Ok(draft)
}

fn read_page(file: TextPath<'_>, regions: Regions) -> Result<String, TaskError> {
    let document = file.text()?;
    let text = layout::text_of(&document, regions).map_err(|error| file.refuse(error))?;
    Ok(text.into_owned())
}

/// The pages of a folder that holds some in markup, or in Tesseract's table.
fn read_layouts(
    folder: TextPath<'_>,
    side: Side,
    regions: Regions,
) -> Result<Option<Keyed>, TaskError> {
    let files = folder
        .is_dir()
        .then(|| page_files(&folder, side))
        .transpose()?;
    let is_layout = |file: &PathBuf| has_ending(file, &MARKUP) || has_ending(file, &["tsv"]);
    let Some(files) = files.filter(|all| all.values().any(is_layout)) else {
        return Ok(None);
    };
    let page = |(id, file): (&String, &PathBuf)| {
        Ok(Entry::new(id, read_page(folder.at(file), regions)?, 1))
    };
    let entries: Result<Vec<_>, TaskError> = files.par_iter().map(page).collect();
    Ok(Some(entries?.into()))
}

/// Reads both sides. Two files are one page each if either says that it is a page.
fn read_both(
    request: &Scoring<'_>,
    named: Named,
    regions: Regions,
) -> Result<[Keyed; 2], TaskError> {
    let paths = [request.truth, request.predictions];
    let mut is_page = [false; 2];
    for (is_page, path) in is_page.iter_mut().zip(paths).filter(|it| it.1.is_file()) {
        *is_page = is_text_truth(&path) || markup::root_name(&path.text()?).is_some();
    }
    let are_pages =
        named.is_empty() && is_page.contains(&true) && paths.iter().all(|it| it.is_file());
    let read = |path: TextPath<'_>, side| match are_pages {
        true => Ok(Some(Keyed::whole(read_page(path, regions)?))),
        false => read_layouts(path, side, regions),
    };
    let known = [
        read(paths[0], Side::Truth)?,
        read(paths[1], Side::Predictions)?,
    ];
    let are_plain = known.each_ref().map(Option::is_some);
    let mut sides = read_sides(request, named, Wanted::Pages, known, &str::to_owned)?;
    for ((keyed, path), is_plain) in sides.iter_mut().zip(paths).zip(are_plain) {
        for entry in keyed.entries.iter_mut().filter(|_| !is_plain) {
            let place = format!("{}, id {:?}", path.display(), entry.id);
            let text = layout::text_of(&entry.text, regions);
            entry.text = text
                .map_err(|error| TaskError::input(place, error))?
                .into_owned();
        }
    }
    Ok(sides)
}

pub(super) fn score(request: &Scoring<'_>) -> Result<Scores, TaskError> {
    let (named, options) = Named::among(&request.options)?;
    let Settings {
        characters,
        regions,
    } = parse_options(&options)?;
    let [truth, predictions] = read_both(request, named, regions)?;
    if truth.entries.is_empty() {
        let problem = "it holds no truth; give `id<TAB>text` lines, or a folder of .gt.txt, PAGE or ALTO files";
        return Err(request.truth.refuse(problem));
    }
    let matched = match_ids(&truth, &predictions);
    let pages = matched.pairs.par_iter();
    let tallies: Vec<_> = pages
        .map(|pair| PageTally::new(pair.truth, pair.prediction, characters))
        .collect();
    let total = PageTally::sum(&tallies);

    let mut notes = total.confusion_table();
    for index in most_errors(tallies.iter().map(|it| it.characters), request.worst) {
        let (pair, counts) = (&matched.pairs[index], tallies[index].characters);
        let (id, errors, length) = (printable(pair.id), counts.errors(), counts.reference_len());
        notes.push(String::new());
        notes.push(format!("{id}: {errors} wrong in {length} characters"));
        notes.extend(view(pair.truth, pair.prediction).lines().map(String::from));
    }
    let confusions = total.confusions().into_iter().take(100);
    let confusions = confusions
        .map(|(truth, output, count)| json!({"truth": truth, "output": output, "count": count}));
    let mut scores = matched.scores(total.metrics(), notes);
    (scores.more).insert("confusions".into(), confusions.collect());
    Ok(scores)
}
