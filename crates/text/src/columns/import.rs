//! A clip for each row of a table.

use std::path::{Path, PathBuf};

use benchclaim_corpus::import::TABLE_ENDINGS;
use benchclaim_corpus::{Content, Draft, DraftClip, limits};
use benchclaim_scoring::{Rows, TaskError, TextPath};
use benchclaim_types::fs::{folder_of, has_ending};
use benchclaim_types::saved::composed;
use serde_json::{Map, Value};

use super::cell::Cell;
use super::delimited::Header;
use super::named_files::{SAMPLE, Shelf, are_like_files};
use super::table::Table;
use crate::keyed::shown;

/// Which columns of a table make its clips.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The input. Several make a JSON object.
    pub input: Vec<String>,
    /// The truth. Several make a JSON list of those that are not empty.
    pub truth: Vec<String>,
    /// The id, which is otherwise `row-N`.
    pub id: Option<String>,
    /// The group.
    pub group: Option<String>,
    /// The class.
    pub class: Option<String>,
    /// The folder of the files that the inputs name.
    pub files: Option<PathBuf>,
    /// Whether text is never taken for the name of a file.
    pub no_files: bool,
    /// Whether the first row is data.
    pub no_header: bool,
}

/// The index of each column in a table.
struct Found {
    input: Vec<usize>,
    truth: Vec<usize>,
    /// The id, the group and the class.
    labels: [Option<usize>; 3],
}

/// Makes a clip of each row of `file`. Cells are packed, and files that cells name stay where they are.
pub fn import_rows(file: TextPath<'_>, columns: &Columns, rows: Rows) -> Result<Draft, TaskError> {
    let labels = [
        ("--id", &columns.id),
        ("--group", &columns.group),
        ("--class", &columns.class),
    ];
    let named = columns.input.iter().chain(&columns.truth);
    let named = named.chain(labels.iter().flat_map(|it| it.1));
    let named = Vec::from_iter(named.map(String::as_str));
    let header = if columns.no_header {
        Header::Absent
    } else {
        Header::With(&named)
    };
    let table = Table::open(file, header)?;
    let find = |names: &[String], flag| -> Result<Vec<usize>, TaskError> {
        names.iter().map(|name| table.column(name, flag)).collect()
    };
    let [id, group, class] = labels.map(|(flag, name)| find(name.as_slice(), flag));
    let found = Found {
        input: find(&columns.input, "--input")?,
        truth: find(&columns.truth, "--truth")?,
        labels: [id?.pop(), group?.pop(), class?.pop()],
    };
    if rows == Rows::WithTruths && found.truth.is_empty() {
        let names = table.listed();
        return Err(file.refuse(format_args!(
            "this task needs right answers; give --truth one of: {names}"
        )));
    }
    if let (Rows::WithTruths, Some(&both)) =
        (rows, found.truth.iter().find(|it| found.input.contains(it)))
    {
        let name = shown(table.name(both));
        return Err(file.refuse(format_args!("`{name}` is both the input and the truth, so a tool would be given the answer; name another column")));
    }
    let mut reading = Reading {
        table: &table,
        found: &found,
        rows,
        clips: Vec::new(),
        places: Vec::new(),
        said_to_be_files: [false; 2],
        size: 0,
    };
    let all = [&found.input[..], &found.truth].concat();
    let all = Vec::from_iter(all.into_iter().chain(found.labels.into_iter().flatten()));
    table.read(&all, &mut |place, cells| reading.add(file, place, cells))?;
    if reading.clips.is_empty() {
        return Err(file.refuse("it has no rows; check that it is the right file"));
    }
    reading.refuse_repeated_id()?;
    let root = reading.find_files(file, columns)?;
    // A pipe cannot be read twice, by us or by a tool.
    let has_answers = !found.truth.is_empty() && file.path.is_file();
    Ok(Draft {
        table: has_answers.then(|| file.path.to_owned()),
        warnings: table.warnings(),
        ..Draft::of(&root, reading.clips)
    })
}

/// Refuses a table whose columns were not named, in a task for which it would be no use as one clip.
pub fn refuse_table(file: TextPath<'_>) -> Result<(), TaskError> {
    if !(file.is_file() && has_ending(file.path, &TABLE_ENDINGS)) {
        return Ok(());
    }
    let names = Table::open(file, Header::With(&[]))?.listed();
    Err(file.refuse(format_args!(
        "it is a table; give --input and --truth, each with one of its columns: {names}"
    )))
}

/// The clips of the rows so far.
struct Reading<'a> {
    table: &'a Table<'a>,
    found: &'a Found,
    rows: Rows,
    clips: Vec<DraftClip>,
    /// The place of each clip in the table.
    places: Vec<usize>,
    /// Whether the table itself says that an input, or a truth, is a file.
    said_to_be_files: [bool; 2],
    /// The bytes in all cells.
    size: u64,
}

impl Reading<'_> {
    fn add(&mut self, file: TextPath<'_>, place: usize, cells: Vec<Cell>) -> Result<(), TaskError> {
        let (table, found) = (self.table, self.found);
        let mut cells = cells.into_iter();
        let mut contents = [None, None];
        for (side, columns) in [&found.input, &found.truth].into_iter().enumerate() {
            let own = columns.iter().copied().zip(&mut cells);
            let cell = match columns.len() {
                0 => continue,
                1 => own.map(|it| it.1).next().unwrap_or(Cell::Null),
                _ => self.several(place, own, side == 1)?,
            };
            let content =
                content(cell).map_err(|problem| table.refuse(place, columns[0], problem))?;
            match &content {
                Content::Text(bytes)
                    if side == 1
                        && self.rows == Rows::WithTruths
                        && bytes.trim_ascii().is_empty() =>
                {
                    return Err(table.refuse(place, columns[0], NO_VALUE));
                }
                Content::Text(bytes) => self.size += bytes.len() as u64,
                Content::File(_) => self.said_to_be_files[side] = true,
            }
            contents[side] = Some(content);
        }
        let [id, group, class] = found.labels.map(|column| {
            let (column, cell) = (column?, cells.next()?);
            let text = cell
                .into_text()
                .map_err(|it| table.refuse(place, column, it));
            Some(text.map(|text| (column, composed(text.trim()).into_owned())))
        });
        let filled = |label: Result<(usize, String), TaskError>| match label? {
            (column, text) if text.is_empty() => Err(table.refuse(place, column, NO_VALUE)),
            (_, text) => Ok(text),
        };
        let (id, group) = (id.map(filled).transpose()?, group.map(filled).transpose()?);
        let class = class.transpose()?.map(|it| it.1);
        let labels = [&id, &group, &class].into_iter().flatten();
        self.size += labels.map(|it| it.len() as u64).sum::<u64>();
        if self.clips.len() == limits::CLIPS {
            return Err(file.refuse(format_args!(
                "it has more than the limit of {} rows; split the table",
                limits::CLIPS
            )));
        }
        if self.size > limits::PACK.0 {
            return Err(file.refuse(format_args!("its cells hold more than the limit of {}; split the table, or save them as files that a column names", limits::PACK)));
        }
        let id = id.unwrap_or_else(|| format!("row-{}", self.clips.len() + 1));
        let [input, truth] = contents;
        self.clips.push(DraftClip {
            truth,
            group,
            class,
            ..DraftClip::new(id, input.unwrap_or(Content::Text(Vec::new())))
        });
        self.places.push(place);
        Ok(())
    }

    /// Several inputs as an object, or several truths as a list.
    fn several(
        &self,
        place: usize,
        cells: impl Iterator<Item = (usize, Cell)>,
        are_truths: bool,
    ) -> Result<Cell, TaskError> {
        let (mut object, mut list) = (Map::new(), Vec::new());
        for (column, cell) in cells {
            let value = cell
                .into_json()
                .map_err(|it| self.table.refuse(place, column, it))?;
            if !are_truths {
                object.insert(self.table.name(column).to_owned(), value);
            } else if !value.is_null() && value != "" {
                list.push(value);
            }
        }
        Ok(match are_truths {
            false => Cell::Json(Value::Object(object)),
            true if list.is_empty() => Cell::Null,
            true => Cell::Json(Value::Array(list)),
        })
    }

    fn refuse_repeated_id(&self) -> Result<(), TaskError> {
        let Some(column) = self.found.labels[0] else {
            return Ok(());
        };
        let id = |at: usize| &self.clips[at].id;
        let mut order = Vec::from_iter(0..self.clips.len());
        order.sort_by_key(|&at| id(at));
        let repeats = order.windows(2).filter(|it| id(it[0]) == id(it[1]));
        let Some(&[first, second]) = repeats.min_by_key(|it| it[1]) else {
            return Ok(());
        };
        let (id, earlier) = (shown(id(first)), self.table.place(self.places[first]));
        let problem = format!(
            "repeats the id `{id}` from {earlier}; leave out --id, or give the column as --group"
        );
        Err(self.table.refuse(self.places[second], column, problem))
    }

    /// Turns the names of files into their paths, and gives the folder that holds them.
    fn find_files(&mut self, file: TextPath<'_>, columns: &Columns) -> Result<PathBuf, TaskError> {
        let folder = columns.files.as_deref().unwrap_or(folder_of(file.path));
        let mut shelf = Shelf::at(folder).map_err(TaskError::reading(folder))?;
        for (side, own) in [&self.found.input, &self.found.truth]
            .into_iter()
            .enumerate()
        {
            let &[column] = &own[..] else {
                continue;
            };
            let first =
                self.clips
                    .iter_mut()
                    .take(SAMPLE)
                    .filter_map(|clip| match side_of(clip, side)? {
                        Content::Text(bytes) => str::from_utf8(bytes).ok(),
                        Content::File(name) => name.to_str(),
                    });
            let sample = Vec::from_iter(first);
            // A list in a data folder often names its files from the project's own.
            if side == 0 && columns.files.is_none() && !shelf.has_most(&sample) {
                let here = Shelf::at(Path::new(".")).ok();
                shelf = here.filter(|it| it.has_most(&sample)).unwrap_or(shelf);
            }
            let are_all_files = !self.said_to_be_files[side]
                && !columns.no_files
                && ((side == 0 && columns.files.is_some())
                    || shelf.has_most(&sample)
                    || are_like_files(&sample));
            for (clip, &place) in self.clips.iter_mut().zip(&self.places) {
                let Some(content) = side_of(clip, side) else {
                    continue;
                };
                let found = match &*content {
                    Content::File(name) => shelf.file(&name.to_string_lossy()),
                    Content::Text(name) if are_all_files => {
                        shelf.file(&String::from_utf8_lossy(name))
                    }
                    Content::Text(_) => continue,
                };
                *content = Content::File(found.map_err(|it| self.table.refuse(place, column, it))?);
            }
        }
        Ok(shelf.folder)
    }
}

const NO_VALUE: &str = "has no value; fill it in, or remove the row";

/// The input for side 0, and the truth for side 1.
fn side_of(clip: &mut DraftClip, side: usize) -> Option<&mut Content> {
    match side {
        0 => Some(&mut clip.input),
        _ => clip.truth.as_mut(),
    }
}

fn content(cell: Cell) -> Result<Content, &'static str> {
    match cell {
        Cell::Null => Err(NO_VALUE),
        Cell::Text(text) if text.starts_with("{'bytes': ") => {
            Err("holds bytes as Python prints them; save the table as Parquet")
        }
        Cell::Bytes(bytes) => Ok(Content::Text(bytes)),
        Cell::File(name) => Ok(Content::File(name.into())),
        other => Ok(Content::Text(other.into_text()?.into_bytes())),
    }
}
