//! A truth and its predictions that are each a column of a table, or a file with one on each line.

use benchclaim_corpus::import::TABLE_ENDINGS;
use benchclaim_scoring::{Options, Scoring, TaskError, TextPath, json_text};
use benchclaim_types::fs::has_ending;

use super::cell::Cell;
use super::delimited::Header;
use super::table::Table;
use crate::formats::Format;
use crate::keyed::{Entry, Keyed, Keys, Side, shown};
use crate::sides::{Named, read_sides};
use crate::source::{Fit, Source, Wanted};

/// The columns that hold an id and nothing else.
const ID_NAMES: [&str; 8] = [
    "id",
    "idx",
    "index",
    "clip",
    "key",
    "path",
    "file_name",
    "filename",
];

/// So much of a file shows whether its lines have ids.
const SAMPLE_LINES: usize = 1000;

/// What a task's columns are usually called, best first.
pub struct Names {
    /// The names of the truth's column.
    pub truth: &'static [&'static str],
    /// The names that only predictions have. In a file of their own they may also have a truth's.
    pub predictions: &'static [&'static str],
}

/// Reads the sides of `request`, for [`match_ids`](crate::match_ids), and gives the task's own options.
pub fn read_answers(
    request: &Scoring<'_>,
    names: &Names,
) -> Result<([Keyed; 2], Options), TaskError> {
    let (named, mut options) = Named::among(&request.options)?;
    let [truth, said] = ["truth_column", "predictions_column"]
        .map(|key| options.remove(key).as_ref().map(json_text));
    let (truth, said) = rayon::join(
        || read_side(request.truth, Side::Truth, truth.as_deref(), names, named),
        || {
            read_side(
                request.predictions,
                Side::Predictions,
                said.as_deref(),
                names,
                named,
            )
        },
    );
    let (mut truth, mut said) = (truth?, said?);
    let real = |file: TextPath<'_>| file.canonicalize().ok();
    if let (
        Some(Read {
            column: Some(own), ..
        }),
        Some(Read {
            column: Some(other),
            ..
        }),
    ) = (&truth, &said)
        && own == other
        && real(request.truth) == real(request.predictions)
    {
        return Err(request.predictions.refuse(format_args!(
            "`{}` would be both the truth and the predictions; give --predictions-column",
            shown(own)
        )));
    }
    if let (Some(truth), Some(said)) = (&mut truth, &mut said)
        && let (Some(own), Some(other)) = (truth.first.take(), said.first.take())
        && own.reappears_shuffled_in(other)
    {
        return Err(request.predictions.refuse(
            "its first column has the values of the truth's in another order; name it `id` in both files to pair the rows by it, or remove it to pair them by order",
        ));
    }
    if let (Some(Read { keyed: truth, .. }), Some(Read { keyed: said, .. })) =
        (&mut truth, &mut said)
        && truth.keys != said.keys
    {
        let warning = "only one of the files has ids, so their rows are paired by order";
        truth.warnings.push(warning.into());
        for side in [truth, said] {
            let ordered = Keyed::in_order(std::mem::take(&mut side.entries));
            (side.entries, side.keys) = (ordered.entries, Keys::Order);
        }
    }
    let known = [truth, said].map(|side| side.map(|it| it.keyed));
    let sides = read_sides(request, named, Wanted::Utterances, known, &str::to_owned)?;
    if sides[0].entries.is_empty() {
        return Err(request
            .truth
            .refuse("it holds no answers; check that it is the right file"));
    }
    Ok((sides, options))
}

/// The lines of a file that has one text on each, blank ones too.
pub fn read_lines(file: TextPath<'_>) -> Result<Vec<String>, TaskError> {
    let text = file.text()?;
    let source = Source::new(file.path, &text, Side::Truth, Wanted::Utterances);
    let entries = Format::named("lines")?.read(&source)?.entries;
    Ok(entries.into_iter().map(|entry| entry.text).collect())
}

/// One side, and the name of its column if it is in a table.
struct Read {
    keyed: Keyed,
    column: Option<String>,
    first: Option<FirstColumn>,
}

/// The first column of a table with no ids. It may be a key under another name, or pandas's index.
struct FirstColumn {
    name: String,
    cells: Vec<String>,
}

impl FirstColumn {
    /// A column that cannot be read as text is no key.
    fn of(table: &Table<'_>) -> Option<Self> {
        let mut cells = Vec::new();
        let read = table.read(&[0], &mut |place, row| {
            for cell in row {
                cells.push(cell.into_text().map_err(|it| table.refuse(place, 0, it))?);
            }
            Ok(())
        });
        let name = table.name(0).to_owned();
        read.is_ok().then_some(Self { name, cells })
    }

    fn reappears_shuffled_in(mut self, mut other: Self) -> bool {
        if self.name != other.name || self.cells == other.cells {
            return false;
        }
        self.cells.sort_unstable();
        other.cells.sort_unstable();
        self.cells == other.cells
    }
}

/// One side, unless it is left to the formats of transcripts.
fn read_side(
    file: TextPath<'_>,
    side: Side,
    column: Option<&str>,
    names: &Names,
    named: Named,
) -> Result<Option<Read>, TaskError> {
    let format = named.of(side);
    let is_table = match format {
        Some(name) => matches!(name, "table" | "json"),
        None => has_ending(file.path, &TABLE_ENDINGS) || has_ending(file.path, &["json"]),
    };
    if column.is_some() || (is_table && !file.is_dir()) {
        return read_column(file, side, column, names);
    }
    if format.is_some() || !file.is_file() {
        return Ok(None);
    }
    let text = file.text()?;
    let sample = text.split_inclusive('\n').take(SAMPLE_LINES).map(str::len);
    let sample = &text[..sample.sum()];
    let source = |text| Source::new(file.path, text, side, Wanted::Utterances);
    // A lone word such as `LABEL_1` is an answer, and no id.
    if sample.contains([' ', '\t', ',', '{']) && Format::fitting(&source(sample)).0 >= Fit::Likely {
        return Ok(None);
    }
    let keyed = Format::named("lines")?.read(&source(&text))?;
    Ok(Some(Read {
        keyed,
        column: None,
        first: None,
    }))
}

fn read_column(
    file: TextPath<'_>,
    side: Side,
    given: Option<&str>,
    names: &Names,
) -> Result<Option<Read>, TaskError> {
    let (flag, usual) = match side {
        Side::Truth => ("--truth-column", names.truth.to_vec()),
        Side::Predictions => (
            "--predictions-column",
            [names.predictions, names.truth].concat(),
        ),
    };
    let wanted = given.map_or(usual, |name| vec![name]);
    let table = Table::open(file, Header::With(&[&wanted[..], &ID_NAMES].concat()))?;
    let present = Vec::from_iter(wanted.iter().copied().filter(|name| table.has(name)));
    let id = ID_NAMES.into_iter().find(|name| table.has(name));
    let Some(name) = given.or(present.first().copied()) else {
        if table.is_bare_pairs() {
            return Ok(None);
        }
        let names = table.listed();
        return Err(file.refuse(format_args!(
            "no column has a usual name; give {flag} one of: {names}; or give --format lines if each line is an answer"
        )));
    };
    let mut columns = vec![table.column(name, flag)?];
    columns.extend(id.map(|id| table.column(id, flag)).transpose()?);
    let mut entries = Vec::new();
    table.read(&columns, &mut |place, cells| {
        let text = |(cell, &column): (Cell, &usize)| {
            cell.into_text()
                .map_err(|it| table.refuse(place, column, it))
        };
        let mut texts = cells.into_iter().zip(&columns).map(text);
        let answer = texts.next().transpose()?.unwrap_or_default();
        let id = texts.next().transpose()?.unwrap_or_default();
        entries.push(Entry::new(&id, answer, place));
        Ok(())
    })?;
    let mut keyed = match id {
        Some(_) => Keyed::from(entries).distinct(file.path)?,
        None => Keyed::in_order(entries),
    };
    keyed.warnings = table.warnings();
    let rivals = match side {
        Side::Predictions if names.predictions.contains(&name) => names.predictions,
        _ => names.truth,
    };
    if present.iter().filter(|it| rivals.contains(it)).count() > 1 {
        let path = file.display();
        keyed.warnings.push(format!(
            "{path}: the column `{name}` is read; give {flag} to read another"
        ));
    }
    // Scripts copy the truth's rows and add a column, so a truth's name here may hold the truth.
    if side == Side::Predictions && given.is_none() && names.truth.contains(&name) {
        let is_other = |other: &&String| ![Some(name), id].contains(&Some(&other.to_lowercase()));
        keyed.unread = table.names().iter().rfind(is_other).cloned();
    }
    let column = Some(table.name(columns[0]).to_owned());
    let first = (id.is_none() && columns[0] != 0).then(|| FirstColumn::of(&table));
    Ok(Some(Read {
        keyed,
        column,
        first: first.flatten(),
    }))
}
