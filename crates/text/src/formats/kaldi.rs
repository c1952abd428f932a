//! Kaldi's `text`: an id, a space and the words.

use benchclaim_scoring::TaskError;

use super::{table, titles};
use crate::fields::text_names;
use crate::keyed::{Entry, Keyed};
use crate::lines::{ID_NAMES, Line, MANY_FIRST_WORDS, is_surely_id, lines_of, looks_like_id};
use crate::source::{Fit, Source, Wanted};

pub(super) fn fit(source: &Source) -> Fit {
    let rows = rows(source).1;
    let sample = &rows[..rows.len().min(1000)];
    let count = |test: fn(&str) -> bool| sample.iter().filter(|it| test(it.first_word())).count();
    let (possible, sure, all) = (count(looks_like_id), count(is_surely_id), sample.len());
    // A page may well number its lines, and one sentence may well begin with a number.
    let shape = |line: &Line| line.first_word().replace(char::is_numeric, "");
    let are_alike = sample.iter().all(|it| shape(it) == shape(&sample[0]));
    let is_telling = are_alike || all >= MANY_FIRST_WORDS || source.wanted != Wanted::Utterances;
    let numbers_will_do = all > 1 && is_telling && source.wanted != Wanted::Pages;
    let has_words = sample.iter().any(|it| it.text.trim().contains([' ', '\t']));
    if !has_words || table::fit(source) != Fit::No {
        Fit::No
    } else if possible == all && (sure * 2 > all || numbers_will_do) {
        Fit::Likely
    } else {
        let has_its_name = source.path.ends_with("text") && source.wanted != Wanted::Clips;
        Fit::Maybe.when(possible * 2 > all || sure * 2 >= all || has_its_name)
    }
}

pub(super) fn read(source: &Source) -> Result<Keyed, TaskError> {
    let (above, rows) = rows(source);
    let mut keyed = Keyed::from(Vec::from_iter(rows.iter().map(entry)));
    keyed.warnings = titles::taken(source.path, above);
    Ok(keyed)
}

/// Reads a file that has no title and no header.
pub(super) fn every_line(text: &str) -> Keyed {
    Vec::from_iter(lines_of(text).iter().map(entry)).into()
}

/// The title and the header, and then the lines that are entries.
fn rows<'a, 'b>(source: &'a Source<'b>) -> (&'a [Line<'b>], &'a [Line<'b>]) {
    let has_id = |line: &Line| looks_like_id(line.first_word());
    let (title, below) = titles::split(&source.lines, has_id);
    let title = match title.len() {
        0 => 0,
        lines => lines * usize::from(below.iter().all(has_id)),
    };
    let header = source.lines.get(title).map(entry).filter(|first| {
        ID_NAMES.contains(&&*first.id.to_lowercase())
            && text_names(source.side).contains(&&*first.text.to_lowercase())
    });
    source.lines.split_at(title + header.iter().count())
}

fn entry(line: &Line) -> Entry {
    let whole = line.text.trim();
    let (id, text) = whole.split_once(char::is_whitespace).unwrap_or((whole, ""));
    Entry::new(id, text.trim_start(), line.number)
}
