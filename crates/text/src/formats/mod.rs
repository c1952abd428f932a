//! The formats of text, each with a test of whether a file fits it, and a reader.

mod json;
mod kaldi;
mod plain;
mod sclite;
mod subtitles;
mod table;
mod titles;

use std::borrow::Cow;
use std::path::Path;

use benchclaim_scoring::TaskError;
use benchclaim_types::fs::has_ending;

pub use self::table::{Row, table_rows};
pub(crate) use self::table::{SEPARATORS, records, unquote};
pub(crate) use self::titles::MAX_TITLE_ROWS;
use crate::keyed::{Keyed, Side};
use crate::source::{Fit, Source, Wanted, flag};

pub(crate) struct Format {
    /// What `--format` calls it. Messages use the first name.
    names: &'static [&'static str],
    /// The endings that no other format has.
    endings: &'static [&'static str],
    fit: fn(&Source) -> Fit,
    read: fn(&Source) -> Result<Keyed, TaskError>,
}

const fn format(
    names: &'static [&'static str],
    endings: &'static [&'static str],
    fit: fn(&Source) -> Fit,
    read: fn(&Source) -> Result<Keyed, TaskError>,
) -> Format {
    Format {
        names,
        endings,
        fit,
        read,
    }
}

#[rustfmt::skip]
static FORMATS: [Format; 11] = [
    format(&["table", "tsv", "csv"], &[], table::fit, table::read),
    format(&["json", "jsonl", "nemo"], &["json", "jsonl"], json::fit, json::read),
    format(&["kaldi"], &[], kaldi::fit, kaldi::read),
    format(&["trn"], &["trn"], sclite::fit_trn, sclite::read_trn),
    format(&["stm"], &["stm"], sclite::fit_stm, sclite::read_stm),
    format(&["ctm"], &["ctm"], sclite::fit_ctm, sclite::read_ctm),
    format(&["srt"], &["srt"], subtitles::fit_srt, subtitles::read),
    format(&["vtt"], &["vtt"], subtitles::fit_vtt, subtitles::read),
    format(&["tesseract"], &[], plain::fit_tesseract, plain::read_tesseract),
    format(&["lines"], &[], plain::fit_lines, plain::read_lines),
    format(&["text"], &[], plain::fit_text, plain::read_text),
];

/// The name of each format of text.
fn format_names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(Format::name)
}

impl Format {
    pub(crate) fn named(name: &str) -> Result<&'static Self, TaskError> {
        let is_named = |it: &&Self| it.names.iter().any(|own| own.eq_ignore_ascii_case(name));
        FORMATS.iter().find(is_named).ok_or_else(|| {
            let known = Vec::from_iter(format_names()).join(", ");
            let problem = format!("there is no format {name:?}; choose one of: {known}");
            TaskError::input("--format", problem)
        })
    }

    pub(crate) fn name(&self) -> &'static str {
        self.names[0]
    }

    pub(crate) fn read(&self, source: &Source) -> Result<Keyed, TaskError> {
        (self.read)(source)?.distinct(source.path)
    }

    /// The formats that `source` fits best, and how well.
    pub(crate) fn fitting(source: &Source) -> (Fit, Vec<&'static Self>) {
        let ends_so = |it: &&Self| has_ending(source.path, it.endings);
        if let Some(format) = FORMATS.iter().find(ends_so) {
            return (Fit::Marked, vec![format]);
        }
        let fits = Vec::from_iter(FORMATS.iter().map(|it| ((it.fit)(source), it)));
        let best = fits.iter().map(|it| it.0).max().unwrap_or(Fit::No);
        let fitting = fits.iter().filter(|it| it.0 == best && best > Fit::No);
        (best, fitting.map(|it| it.1).collect())
    }
}

/// The ways in which one file can be read, no two of them alike.
pub(crate) struct Readings(pub(crate) Vec<(&'static str, Keyed)>);

impl Readings {
    /// Reads `source` in each of `formats`. It is an error if all of them refuse it.
    pub(crate) fn of(source: &Source, formats: &[&'static Format]) -> Result<Self, TaskError> {
        let (mut readings, mut refusal) = (Vec::<(_, Keyed)>::new(), None);
        for format in formats {
            match format.read(source) {
                Ok(keyed) if readings.iter().any(|it| it.1.entries == keyed.entries) => {}
                Ok(keyed) => readings.push((format.name(), keyed)),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        match refusal {
            Some(error) if readings.is_empty() => Err(error),
            _ => Ok(Self(readings)),
        }
    }

    /// The only reading.
    pub(crate) fn only(mut self, source: &Source) -> Result<Keyed, TaskError> {
        if self.0.len() == 1 {
            return Ok(self.0.swap_remove(0).1);
        }
        let names = Vec::from_iter(self.0.iter().map(|it| it.0));
        Err(undecided(source, &names))
    }
}

/// The error for a file that fits all the formats `names`, or none.
pub(crate) fn undecided(source: &Source, names: &[&str]) -> TaskError {
    let (problem, names) = match names {
        [] => {
            let problem = "its lines have no ids that fit a known format";
            (problem.to_owned(), Vec::from_iter(format_names()))
        }
        _ => {
            let listed = names.join(" and ");
            let problem = format!("it fits the formats {listed}, which give different figures");
            (problem, names.to_vec())
        }
    };
    let remedy = match source.wanted {
        Wanted::Clips => "write `id<TAB>text` on each line".to_owned(),
        _ => format!(
            "give {}, where NAME is one of: {}",
            flag(source.side, "NAME"),
            names.join(", ")
        ),
    };
    TaskError::input(source.path.display(), format_args!("{problem}; {remedy}"))
}

impl Keyed {
    /// Reads a list of clips in the one format that it fits.
    pub fn parse(path: &Path, text: &str, side: Side) -> Result<Self, TaskError> {
        let source = Source::new(path, text, side, Wanted::Clips);
        if source.lines.is_empty() {
            return Ok(Self::default());
        }
        Readings::of(&source, &Format::fitting(&source).1)?.only(&source)
    }

    /// Reads text that is known to be in Kaldi's form.
    pub fn parse_kaldi(path: &Path, text: &str) -> Result<Self, TaskError> {
        kaldi::every_line(text).distinct(path)
    }
}

/// The words of one clip's text: `text` itself, or what it holds if it is subtitles or Tesseract's table.
pub fn running_text<'a>(path: &Path, text: &'a str) -> Result<Cow<'a, str>, TaskError> {
    let read = if subtitles::are_marked(text) {
        subtitles::read
    } else if plain::is_tesseract(text) {
        plain::read_tesseract
    } else {
        return Ok(text.into());
    };
    let source = Source::new(path, text, Side::Truth, Wanted::Clips);
    Ok(read(&source)?.joined().into())
}
