//! The inputs of NIST's sclite: transcripts (trn), timed segments (STM) and timed words (CTM).

use benchclaim_scoring::TaskError;
use benchclaim_types::saved::{canonical, number};

use super::titles;
use crate::keyed::{Entry, Keyed, Span, Times, shown};
use crate::lines::{Line, is_surely_id, looks_like_id};
use crate::source::{Fit, Source};
use crate::timed::by_recording;

/// The two spellings of the word that leaves a segment out.
const NOT_SCORED: [&str; 2] = [
    "IGNORE_TIME_SEGMENT_IN_SCORING",
    "IGNORETIMESEGMENTINSCORING",
];

/// The lines by which a file's fit is judged.
fn sample<'a, 'b>(lines: &'a [Line<'b>]) -> impl Iterator<Item = &'a Line<'b>> {
    lines.iter().take(1000)
}

fn split_title<'a, 'b>(source: &'a Source<'b>) -> (&'a [Line<'b>], &'a [Line<'b>]) {
    titles::split(&source.lines, |line| trn_entry(line).is_ok())
}

pub(super) fn fit_trn(source: &Source) -> Fit {
    let rows = split_title(source).1;
    let ids = sample(rows).filter_map(|line| Some(trn_entry(line).ok()?.id));
    let (ids, all) = (Vec::from_iter(ids), sample(rows).count());
    let count = |test: fn(&str) -> bool| ids.iter().filter(|id| test(id)).count();
    // Most lines are enough, so that one that has lost its id is refused by its number.
    let has_ids = count(is_surely_id) * 2 > all || (all > 1 && count(looks_like_id) == all);
    Fit::Likely
        .when(has_ids)
        .max(Fit::Maybe.when(all > 0 && ids.len() == all))
}

pub(super) fn read_trn(source: &Source) -> Result<Keyed, TaskError> {
    let (title, lines) = split_title(source);
    let mut keyed = Keyed::from(source.each(lines, trn_entry)?);
    keyed.warnings = titles::taken(source.path, title);
    keyed.has_alternatives = true;
    for entry in keyed.entries.iter_mut().filter(|it| it.text.contains(';')) {
        // A semicolon that only ends a word is punctuation.
        let bare = |word: &str| match word.trim_end_matches(';').contains(';') {
            true => untagged(word),
            false => word.to_owned(),
        };
        entry.text = Vec::from_iter(entry.text.split(' ').map(bare)).join(" ");
    }
    Ok(keyed)
}

fn trn_entry(line: &Line) -> Result<Entry, String> {
    let unclosed = line.text.trim_end().strip_suffix(')');
    let parts = unclosed.and_then(|rest| rest.rsplit_once('('));
    // Sphinx writes a score after the id.
    let id_of = |inner| match str::rsplit_once(inner, ' ') {
        Some((id, score)) if score.parse::<i64>().is_ok_and(|score| score < 0) => id,
        _ => inner,
    };
    match parts {
        Some((text, id)) if !id.trim().is_empty() => {
            Ok(Entry::new(id_of(id), text.trim(), line.number))
        }
        _ => Err(format!(
            "`{}` has no id; end the line with `(id)`",
            shown(line.text)
        )),
    }
}

/// Spoken digits could stand where times do, but would have no fractions and no speaker.
fn fit_timed(source: &Source, is_row: fn(&Line) -> bool, times: usize) -> Fit {
    let has_fraction = |line: &Line| {
        let mut fields = line.text.split_whitespace().skip(times).take(2);
        fields.any(|field| field.contains(['.', ',']))
    };
    let has_name = |line: &Line| {
        let mut fields = line.text.split_whitespace().skip(1);
        fields.any(|field| number(field).is_none())
    };
    let rows = Vec::from_iter(sample(&source.lines).filter(|line| is_row(line)));
    if rows.len() * 2 <= sample(&source.lines).count() {
        Fit::No
    } else if rows.iter().any(|line| has_fraction(line)) {
        Fit::Marked
    } else {
        let is_all = rows.len() == sample(&source.lines).count();
        Fit::Likely.when(is_all && rows.iter().all(|line| has_name(line)))
    }
}

pub(super) fn fit_stm(source: &Source) -> Fit {
    fit_timed(source, |line| segment(line).is_ok(), 3)
}

pub(super) fn fit_ctm(source: &Source) -> Fit {
    fit_timed(source, |line| word(line).is_ok(), 2)
}

fn timed(spans: Vec<Span>, times: fn(Vec<Span>) -> Times) -> Keyed {
    let mut keyed = Keyed::from(by_recording(&spans));
    (keyed.times, keyed.has_alternatives) = (times(spans), true);
    keyed
}

pub(super) fn read_stm(source: &Source) -> Result<Keyed, TaskError> {
    Ok(timed(source.each(&source.lines, segment)?, Times::Segments))
}

fn span(line: &Line, place: [&str; 2], (start, end): (f64, f64), text: Option<String>) -> Span {
    Span {
        recording: canonical(place[0]).into_owned(),
        channel: place[1].to_owned(),
        start,
        end,
        text,
        line: line.number,
    }
}

fn segment(line: &Line) -> Result<Span, String> {
    let form = "write `recording channel speaker start end words`, with the times in seconds";
    let fields = Vec::from_iter(line.text.split_whitespace());
    let [recording, channel, _, start, end, ref words @ ..] = fields[..] else {
        return Err(form.into());
    };
    let times = number(start).zip(number(end));
    let times = times.filter(|(start, end)| start <= end).ok_or(form)?;
    let words = match words {
        [label, words @ ..] if label.starts_with('<') && label.ends_with('>') => words,
        _ => words,
    };
    let is_scored = !words
        .iter()
        .any(|it| NOT_SCORED.iter().any(|mark| it.eq_ignore_ascii_case(mark)));
    let text = is_scored.then(|| Vec::from_iter(words.iter().map(|it| untagged(it))).join(" "));
    Ok(span(line, [recording, channel], times, text))
}

/// A word less the tags that follow a semicolon. A backslash keeps a semicolon in the word.
fn untagged(word: &str) -> String {
    let mut marks = word.match_indices(';').map(|it| it.0);
    let end = marks.find(|&at| !word[..at].ends_with('\\'));
    word[..end.unwrap_or(word.len())].replace("\\;", ";")
}

/// A word, or one of the marks around alternatives, which have no times and become `{`, `/` and `}`.
fn word(line: &Line) -> Result<Span, String> {
    let form = "write `recording channel start duration word`, with the times in seconds";
    let fields = Vec::from_iter(line.text.split_whitespace());
    let [recording, channel, start, duration, word, ref more @ ..] = fields[..] else {
        return Err(form.into());
    };
    let is_confidence = |it: &&str| number(it).is_some() || it.contains("NA") || *it == "*";
    if !more.first().is_none_or(is_confidence) {
        return Err(format!("{form}, and one word on each line"));
    }
    let (text, times) = match &*word.to_ascii_uppercase() {
        "<ALT_BEGIN>" => ("{".into(), (0.0, 0.0)),
        "<ALT>" => ("/".into(), (0.0, 0.0)),
        "<ALT_END>" => ("}".into(), (0.0, 0.0)),
        "@" if start == "*" => ("@".into(), (0.0, 0.0)),
        _ => {
            let (start, duration) = number(start).zip(number(duration)).ok_or(form)?;
            (untagged(word), (start, start + duration))
        }
    };
    Ok(span(line, [recording, channel], times, Some(text)))
}

/// A set of alternatives becomes one span, with the times of its latest word, as sclite places it.
pub(super) fn read_ctm(source: &Source) -> Result<Keyed, TaskError> {
    let (mut spans, mut is_open) = (Vec::<Span>::new(), false);
    for next in source.each(&source.lines, word)? {
        let text = next.text.clone().unwrap_or_default();
        match spans.last_mut().filter(|_| is_open) {
            Some(set) => {
                set.text.get_or_insert_default().extend([" ", &text]);
                if next.start + next.end > set.start + set.end {
                    (set.start, set.end) = (next.start, next.end);
                }
            }
            None => spans.push(next),
        }
        is_open = text == "{" || (is_open && text != "}");
    }
    match spans.last().filter(|_| is_open) {
        Some(set) => Err(source.error(set.line, "<ALT_BEGIN> has no <ALT_END>; add one")),
        None => Ok(timed(spans, Times::Words)),
    }
}
