//! RTTM and UEM files, as tools, editors and spreadsheets write them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use benchclaim_corpus::import::files_under;
use benchclaim_scoring::{TaskError, TextPath};
use benchclaim_types::fs::has_ending;
use benchclaim_types::saved::{self, canonical, number};

use super::labels::{LATEST, MAX_SPEAKERS, Span, Turns};

/// The kinds of RTTM record that say nothing of who speaks when.
const OTHER_RECORDS: [&str; 13] = [
    "SPKR-INFO",
    "SEGMENT",
    "NOSCORE",
    "NO_RT_METADATA",
    "LEXEME",
    "NON-LEX",
    "NON-SPEECH",
    "FILLER",
    "EDIT",
    "IP",
    "SU",
    "CB",
    "A/P",
];

/// Each recording's turns.
pub(super) type Rttm = BTreeMap<String, Turns>;
/// Each recording's scored regions.
pub(super) type Uem = BTreeMap<String, Vec<Span>>;

/// A line that cannot be read. It quotes nothing, since it may reach the ledger.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub(super) struct BadLine {
    line: usize,
    problem: Problem,
}

#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(
        "not an RTTM turn; write `SPEAKER recording 1 start duration <NA> <NA> speaker <NA> <NA>`"
    )]
    NotTurn,
    #[error(
        "it holds more than one record, as when files with no final newline are joined; start a new line before each"
    )]
    Joined,
    #[error("not a UEM region; write `recording 1 start end`")]
    NotRegion,
    #[error("it ends before it starts, or after {LATEST} s; give times in seconds")]
    Times,
    #[error(
        "a recording has more than {MAX_SPEAKERS} speakers; give one name to each speaker, not to each turn"
    )]
    Speakers,
}

impl BadLine {
    pub(super) fn in_file(self, file: &Path) -> TaskError {
        TaskError::line(file, self.line, self.problem)
    }
}

/// Adds the turns in `text` to `rttm`.
pub(super) fn parse_rttm(text: &str, rttm: &mut Rttm) -> Result<(), BadLine> {
    each_record(text, |fields| {
        let (kind, fields) = fields.split_first().ok_or(Problem::NotTurn)?;
        if hides_turn(fields) {
            return Err(Problem::Joined);
        }
        if !kind.eq_ignore_ascii_case("SPEAKER") {
            let known = OTHER_RECORDS
                .iter()
                .any(|other| kind.eq_ignore_ascii_case(other));
            return known.then_some(()).ok_or(Problem::NotTurn);
        }
        let (recording, start, duration, speaker) = turn(fields).ok_or(Problem::NotTurn)?;
        let span = Span::between(start, start + duration).ok_or(Problem::Times)?;
        let recording = canonical(&recording);
        let turns = match rttm.get_mut(&*recording) {
            Some(turns) => turns,
            None => rttm.entry(recording.into_owned()).or_default(),
        };
        turns.push(&canonical(&speaker), span);
        (turns.speakers() <= MAX_SPEAKERS)
            .then_some(())
            .ok_or(Problem::Speakers)
    })
}

/// Whether a turn follows the record on its line, perhaps with no space between them.
fn hides_turn(fields: &[&str]) -> bool {
    const FEWEST_FIELDS: usize = 7;
    if fields.len() < 2 * FEWEST_FIELDS {
        return false;
    }
    // Before the times, the word may be part of the recording's name.
    let are_times = |pair: &[&str]| pair.iter().all(|&it| it == "<NA>" || number(it).is_some());
    let times = fields.windows(2).position(are_times);
    let rest = &fields[times.unwrap_or(fields.len())..];
    let starts_turn = |field: &&str| field.to_ascii_uppercase().ends_with("SPEAKER");
    let kind = rest.iter().position(starts_turn);
    kind.is_some_and(|at| turn(&rest[at + 1..]).is_some())
}

/// Names may hold spaces, so the times are found as the two numbers before the unused fields.
fn turn<'a>(fields: &[&'a str]) -> Option<(Cow<'a, str>, f64, f64, Cow<'a, str>)> {
    let (at, start, duration) = (2..fields.len().saturating_sub(4)).find_map(|at| {
        let times = (at, number(fields[at])?, number(fields[at + 1])?);
        (fields[at + 2] == "<NA>" || number(fields[at + 2]).is_none()).then_some(times)
    })?;
    let rest = &fields[at + 4..];
    let numbered = usize::from(matches!(rest, [word, next, ..] if is_ordinal(word, next)));
    let unused = rest[1 + numbered..]
        .iter()
        .rev()
        .take(2)
        .take_while(|field| is_unused(field) || number(field).is_some());
    let name = &rest[..rest.len() - unused.count()];
    let name = &name[..1 + name[1..]
        .iter()
        .take_while(|field| !is_unused(field))
        .count()];
    Some((joined(&fields[..at - 1]), start, duration, joined(name)))
}

/// Whether `next` ends a name such as `Speaker 1`, and is no confidence, which is at most 1.
fn is_ordinal(word: &str, next: &str) -> bool {
    let is_role = ["speaker", "spk", "spkr", "person", "voice"]
        .iter()
        .any(|role| word.eq_ignore_ascii_case(role));
    next.parse::<u32>()
        .is_ok_and(|number| is_role || number > 1)
}

fn is_unused(field: &str) -> bool {
    ["<NA>", "NA", "N/A", "-", ""]
        .iter()
        .any(|mark| field.eq_ignore_ascii_case(mark))
}

fn joined<'a>(fields: &[&'a str]) -> Cow<'a, str> {
    match fields {
        [one] => Cow::Borrowed(one),
        _ => fields.join(" ").into(),
    }
}

/// Adds the regions in `text` to `uem`.
fn parse_uem(text: &str, uem: &mut Uem) -> Result<(), BadLine> {
    each_record(text, |fields| {
        if hides_region(fields) {
            return Err(Problem::Joined);
        }
        let (recording, start, end) = match fields {
            [recording, start, end] => (std::slice::from_ref(recording), start, end),
            [recording @ .., _channel, start, end] => (recording, start, end),
            _ => return Err(Problem::NotRegion),
        };
        let (start, end) = number(start).zip(number(end)).ok_or(Problem::NotRegion)?;
        let span = Span::between(start, end).ok_or(Problem::Times)?;
        uem.entry(canonical(&joined(recording)).into_owned())
            .or_default()
            .push(span);
        Ok(())
    })
}

/// Whether what would be a region's name and channel holds the times of another region.
fn hides_region(fields: &[&str]) -> bool {
    let [_, inner @ .., channel, _, _] = fields else {
        return false;
    };
    // With no space between the lines, an end runs into the next name.
    let leading = |field: &str| {
        let name = field.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
        number(&field[..field.len() - name.len()])
    };
    let are_times =
        |start: &str, end: &str| number(start).is_some_and(|it| leading(end) > Some(it));
    let has_channel = channel.len() == 1 || leading(channel).is_none();
    inner.windows(2).any(|pair| are_times(pair[0], pair[1]))
        || (!has_channel && inner.last().is_some_and(|start| are_times(start, channel)))
}

/// Gives `read` the fields of each line that is not blank, a comment, or a title above the records.
fn each_record(
    text: &str,
    mut read: impl FnMut(&[&str]) -> Result<(), Problem>,
) -> Result<(), BadLine> {
    let (mut fields, mut title, mut started) = (Vec::new(), None, false);
    for (line, content) in saved::lines(text) {
        split(content, &mut fields);
        let Some(first) = fields.first() else {
            continue;
        };
        let is_title = !started
            && *first != "SPEAKER"
            && fields.iter().filter_map(|field| number(field)).count() < 2;
        match read(&fields) {
            Ok(()) => started = true,
            Err(problem) if is_title => title = title.or(Some(BadLine { line, problem })),
            Err(problem) => return Err(BadLine { line, problem }),
        }
    }
    title.filter(|_| !started).map_or(Ok(()), Err)
}

fn split<'a>(line: &'a str, fields: &mut Vec<&'a str>) {
    let line = line.trim();
    fields.clear();
    if line.starts_with([';', '#']) {
        return;
    }
    let line = line
        .split_once(" ;;")
        .map_or(line, |(record, _comment)| record);
    let separates =
        |&separator: &char| line.contains(separator) && line.matches(separator).count() >= 3;
    // Between spaces or tabs, commas are decimal.
    let is_spaced = || {
        let mut words = line.split_whitespace();
        words.next() == Some("SPEAKER")
            && words
                .next()
                .is_some_and(|it| !it.starts_with([';', '|', ',']))
    };
    match [';', '|', ',']
        .into_iter()
        .find(separates)
        .filter(|_| !is_spaced())
    {
        Some(separator) => {
            // Quotes around a cell keep it whole. Around a whole line, they are a spreadsheet's.
            let is_wrapped = line.starts_with('"') && line.find(separator) < line[1..].find('"');
            let mut quoted = false;
            let ends_cell = |c: char| {
                quoted ^= c == '"' && !is_wrapped;
                c == separator && !quoted
            };
            fields.extend(line.split(ends_cell).map(str::trim));
        }
        None => fields.extend(line.split_whitespace()),
    }
    for field in fields.iter_mut() {
        *field = field.trim_matches('"');
    }
    while fields.last() == Some(&"") {
        fields.pop();
    }
}

/// Reads a file, or every `.rttm` file in a folder. An empty file there is a silent recording.
pub(super) fn read_rttm(path: TextPath<'_>) -> Result<Rttm, TaskError> {
    read_all(path, "rttm", |file, text, rttm: &mut Rttm| {
        if path.is_dir() && text.trim().is_empty() {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            rttm.entry(canonical(&name).into_owned()).or_default();
        }
        parse_rttm(text, rttm)
    })
}

/// Reads a file, or every `.uem` file in a folder.
pub(super) fn read_uem(path: TextPath<'_>) -> Result<Uem, TaskError> {
    read_all(path, "uem", |_, text, uem| parse_uem(text, uem))
}

fn read_all<T: Default>(
    path: TextPath<'_>,
    ending: &str,
    parse: impl Fn(&Path, &str, &mut T) -> Result<(), BadLine>,
) -> Result<T, TaskError> {
    let mut all = T::default();
    let files = if path.is_dir() {
        files_ending(&path, ending)?
    } else {
        vec![path.to_path_buf()]
    };
    for file in files {
        let text = path.at(&file).text()?;
        parse(&file, &text, &mut all).map_err(|bad| bad.in_file(&file))?;
    }
    Ok(all)
}

pub(super) fn files_ending(
    folder: &Path,
    ending: &str,
) -> Result<Vec<std::path::PathBuf>, TaskError> {
    let mut files = files_under(folder)?;
    files.retain(|file| has_ending(file, &[ending]));
    Ok(files)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_turn_joined_to_another_record_is_refused() {
        let turn = "SPEAKER g 1 5 2 <NA> <NA> B";
        for first in [
            "SPEAKER f 1 0 1 <NA> <NA> A <NA> <NA>",
            "SPEAKER f 1 0 1 <NA> <NA> Speaker 1 <NA> <NA> ",
            "SPEAKER f 1 0 1 <NA> <NA> A",
            "SPKR-INFO f 1 <NA> <NA> <NA> unknown A <NA>\u{feff}",
        ] {
            let text = format!("{turn}\n{first}{turn}\n");
            let bad = parse_rttm(&text, &mut Rttm::new()).unwrap_err();
            assert!(
                matches!((bad.line, bad.problem), (2, Problem::Joined)),
                "{first}"
            );
        }
        let wordy =
            "SPEAKER a talk by our guest speaker of May 1 0 1 <NA> <NA> guest speaker 2 <NA> <NA>";
        assert!(parse_rttm(wordy, &mut Rttm::new()).is_ok());
    }

    #[test]
    fn a_region_joined_to_another_is_refused() {
        for line in [
            "f 1 0 10.5g 1 0 20",
            "f 1 0 10 g 1 0 20",
            "f 1 0 104320 1 0 20",
            "f 0 10g 0 20",
            "f 0 10 g 0 20",
        ] {
            let bad = parse_uem(line, &mut Uem::new()).unwrap_err();
            assert!(matches!(bad.problem, Problem::Joined), "{line}");
        }
        for name in ["call 0", "talk of 2024 05", "a b c d"] {
            let mut uem = Uem::new();
            parse_uem(&format!("{name} 1 0 20"), &mut uem).unwrap();
            assert!(uem.contains_key(name), "{name}");
        }
    }

    proptest! {
        #[test]
        fn no_text_makes_a_parser_panic(
            text in r#"((SPEAKER|a|é|1|-2.5|1e9|nan|0,5|<NA>|"|;;)[ \t,;]{1,2}|\r?\n){0,40}"#,
        ) {
            let lines = text.split(['\n', '\r']).count();
            let results = [parse_rttm(&text, &mut Rttm::new()), parse_uem(&text, &mut Uem::new())];
            prop_assert!(results.into_iter().filter_map(Result::err).all(|bad| bad.line <= lines));
        }
    }
}
