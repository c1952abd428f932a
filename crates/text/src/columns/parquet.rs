//! Tables in Parquet. Only the columns that are asked for are read, a few rows at a time.
//!
//! The library's reader of whole records panics on schemas that it does not expect, so rows are put
//! together here from the leaves of the schema.

use std::cell::Cell as Slot;
use std::fmt;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use benchclaim_corpus::limits;
use benchclaim_scoring::TaskError;
use parquet::basic::{ConvertedType, LogicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};
use serde_json::Value;

use super::cell::{Cell, is_media};
use super::reader::{Reader, Visit};
use crate::keyed::shown;

/// So many rows are read at once.
const BATCH: usize = 64;
/// A value counts as at least so many bytes, since a few bytes of a file can stand for billions of nulls.
const LEAST_A_VALUE: u64 = 16;

pub(super) struct Parquet<'a> {
    path: &'a Path,
    file: SerializedFileReader<File>,
    names: Vec<String>,
    leaves: Vec<Leaf>,
}

/// A column of plain values, or of lists of them.
struct Leaf {
    column: ColumnDescPtr,
    /// The names down to it, less the levels that only spell a list.
    name: String,
}

impl<'a> Parquet<'a> {
    pub(super) fn open(path: &'a Path) -> Result<Self, TaskError> {
        guarded(path, || Self::with_schema(path))
    }

    fn with_schema(path: &'a Path) -> Result<Self, TaskError> {
        let file = File::open(path).map_err(TaskError::reading(path))?;
        let file = SerializedFileReader::new(file).map_err(damaged(path))?;
        let schema = file.metadata().file_metadata().schema_descr();
        let leaves = Vec::from_iter(schema.columns().iter().map(|column| {
            let mut name = column.path().parts().join(".");
            for level in [".list.element", ".list.item", ".bag.array"] {
                if column.max_rep_level() > 0 {
                    name = name.replace(level, "");
                }
            }
            let column = column.clone();
            Leaf { column, name }
        }));
        let mut names = Vec::new();
        for (at, leaf) in leaves.iter().enumerate() {
            let outer = schema.get_column_root(at).name();
            let is_first = at == 0 || schema.get_column_root(at - 1).name() != outer;
            names.extend((is_first && outer != leaf.name).then(|| outer.to_owned()));
            names.push(leaf.name.clone());
        }
        Ok(Self {
            path,
            file,
            names,
            leaves,
        })
    }

    fn refuse(&self, name: &str, problem: &str) -> TaskError {
        TaskError::input(
            self.path.display(),
            format_args!("`{}` {problem}", shown(name)),
        )
    }

    /// The leaves of the column `name`, each with its name within that column.
    fn parts(&self, name: &str) -> Result<Vec<(usize, &str)>, TaskError> {
        let leaves = || self.leaves.iter().enumerate();
        let within = leaves()
            .filter_map(|(at, leaf)| Some((at, leaf.name.strip_prefix(name)?.strip_prefix('.')?)));
        let parts = match leaves().find(|(_, leaf)| leaf.name == name) {
            Some((at, _)) => vec![(at, "")],
            None => within.collect(),
        };
        if !parts
            .iter()
            .all(|&(at, _)| is_plain(&self.leaves[at].column))
        {
            return Err(self.refuse(name, "holds dates, decimals, lists of lists or the like, which are not read; convert it to text"));
        }
        let size = |&(at, _): &(usize, &str)| {
            let groups = self.file.metadata().row_groups().iter();
            groups
                .filter_map(|it| it.columns().get(at))
                .map(|it| {
                    it.uncompressed_size()
                        .max(it.num_values().saturating_mul(LEAST_A_VALUE as i64))
                })
                .max()
        };
        if parts
            .iter()
            .filter_map(size)
            .any(|size| size > limits::PACK.0 as i64)
        {
            let problem = format!(
                "is larger than the limit of {}; split the table",
                limits::PACK
            );
            return Err(self.refuse(name, &problem));
        }
        Ok(parts)
    }
}

thread_local! {
    /// The file that this thread is reading.
    static READING: Slot<Option<PathBuf>> = const { Slot::new(None) };
}

/// What a panic on this thread means, if it is reading Parquet. The library asserts that pages are
/// sound, so a program in which a panic aborts must give this error from its panic hook.
pub fn parquet_fault() -> Option<TaskError> {
    READING.take().map(|path| unsound(&path))
}

fn unsound(path: &Path) -> TaskError {
    damaged(path)(ParquetError::General("it is damaged".into()))
}

/// Does `work` on the file at `path`, and takes a panic for a fault of that file.
fn guarded<T>(path: &Path, work: impl FnOnce() -> Result<T, TaskError>) -> Result<T, TaskError> {
    READING.set(Some(path.to_owned()));
    let done = catch_unwind(AssertUnwindSafe(work));
    READING.set(None);
    done.unwrap_or_else(|_| Err(unsound(path)))
}

#[derive(Debug)]
struct TooLarge;

impl std::error::Error for TooLarge {}

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "its cells hold more than the limit of {}; split the table",
            limits::PACK
        )
    }
}

fn damaged(path: &Path) -> impl Fn(ParquetError) -> TaskError {
    move |error| {
        if matches!(&error, ParquetError::External(cause) if cause.is::<TooLarge>()) {
            return TaskError::input(path.display(), TooLarge);
        }
        let cause = shown(&error.to_string());
        let problem = format!(
            "it cannot be read as Parquet ({cause}); get it again, or write it again with Snappy or Zstandard"
        );
        TaskError::input(path.display(), problem)
    }
}

/// Whether the stored values of `column` mean just what they are.
fn is_plain(column: &ColumnDescriptor) -> bool {
    use ConvertedType as Old;
    let is_encoded = matches!(
        column.converted_type(),
        Old::DECIMAL
            | Old::DATE
            | Old::TIME_MILLIS
            | Old::TIME_MICROS
            | Old::TIMESTAMP_MILLIS
            | Old::TIMESTAMP_MICROS
            | Old::INTERVAL
    );
    let is_known = matches!(
        column.logical_type_ref(),
        None | Some(
            LogicalType::String
                | LogicalType::Enum
                | LogicalType::Json
                | LogicalType::Unknown
                | LogicalType::Integer(_)
        )
    );
    is_known
        && !is_encoded
        && column.max_rep_level() <= 1
        && column.physical_type() != parquet::basic::Type::INT96
}

/// The next `count` rows of one leaf. Their size is taken from `room`.
fn next_cells(
    reader: &mut ColumnReader,
    column: &ColumnDescriptor,
    count: usize,
    room: &mut u64,
) -> Result<Vec<Cell>, ParquetError> {
    let kind = column.converted_type();
    let number = |value: Value| {
        if value.is_null() {
            Cell::Null
        } else {
            Cell::Json(value)
        }
    };
    let bytes = |bytes: &[u8]| match str::from_utf8(bytes) {
        Ok(text) if kind != ConvertedType::NONE => Cell::Text(text.to_owned()),
        _ => Cell::Bytes(bytes.to_owned()),
    };
    match reader {
        ColumnReader::BoolColumnReader(it) => rows(it, column, count, room, |it| number(it.into())),
        ColumnReader::Int32ColumnReader(it) if kind == ConvertedType::UINT_32 => {
            rows(it, column, count, room, |it| {
                number(it.cast_unsigned().into())
            })
        }
        ColumnReader::Int32ColumnReader(it) => {
            rows(it, column, count, room, |it| number(it.into()))
        }
        ColumnReader::Int64ColumnReader(it) if kind == ConvertedType::UINT_64 => {
            rows(it, column, count, room, |it| {
                number(it.cast_unsigned().into())
            })
        }
        ColumnReader::Int64ColumnReader(it) => {
            rows(it, column, count, room, |it| number(it.into()))
        }
        ColumnReader::FloatColumnReader(it) => {
            rows(it, column, count, room, |it| number(it.into()))
        }
        ColumnReader::DoubleColumnReader(it) => {
            rows(it, column, count, room, |it| number(it.into()))
        }
        ColumnReader::ByteArrayColumnReader(it) => {
            rows(it, column, count, room, |it| bytes(it.data()))
        }
        ColumnReader::FixedLenByteArrayColumnReader(it) => {
            rows(it, column, count, room, |it| bytes(it.data()))
        }
        ColumnReader::Int96ColumnReader(_) => Err(ParquetError::NYI("INT96".into())),
    }
}

/// Puts `count` rows together from values, and from the levels that say where nulls and lists are.
fn rows<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    column: &ColumnDescriptor,
    count: usize,
    room: &mut u64,
    cell: impl Fn(T::T) -> Cell,
) -> Result<Vec<Cell>, ParquetError> {
    let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (.., levels) =
        reader.read_records(count, Some(&mut defined), Some(&mut repeated), &mut values)?;
    // The values of a dictionary are shared until they become cells, so they are counted first.
    let beyond_least = |it: &T::T| (it.as_bytes().len() as u64).saturating_sub(LEAST_A_VALUE);
    let size = levels as u64 * LEAST_A_VALUE + values.iter().map(beyond_least).sum::<u64>();
    *room = room
        .checked_sub(size)
        .ok_or_else(|| ParquetError::External(Box::new(TooLarge)))?;
    let (mut values, mut rows) = (values.into_iter().map(cell), Vec::with_capacity(count));
    let fault = |what: &str| ParquetError::General(what.into());
    for at in 0..levels {
        let level = defined.get(at).copied().unwrap_or(0);
        let value = (level == column.max_def_level()).then(|| values.next());
        let value = value.flatten().unwrap_or(Cell::Null);
        if column.max_rep_level() == 0 {
            rows.push(value);
            continue;
        }
        let of_items = column.repeated_ancestor_def_level();
        if repeated.get(at) == Some(&0) {
            let is_list = level + 1 >= of_items;
            rows.push(if is_list {
                Cell::Json(Value::Array(Vec::new()))
            } else {
                Cell::Null
            });
        }
        if let Some(Cell::Json(Value::Array(items))) = rows.last_mut().filter(|_| level >= of_items)
        {
            items.push(value.into_json().map_err(|_| fault("a list holds bytes"))?);
        }
    }
    match rows.len() == count {
        true => Ok(rows),
        false => Err(fault("a column has too few rows")),
    }
}

/// One cell from the cells of its `parts`.
fn joined(mut parts: Vec<(&str, Cell)>) -> Result<Cell, &'static str> {
    if let [("", only)] = &mut parts[..] {
        return Ok(std::mem::replace(only, Cell::Null));
    }
    if !is_media(parts.iter().map(|part| part.0)) {
        let entry = |(name, cell): (&str, Cell)| Ok((name.to_owned(), cell.into_json()?));
        return parts
            .into_iter()
            .map(entry)
            .collect::<Result<_, _>>()
            .map(|it| Cell::Json(Value::Object(it)));
    }
    let (mut bytes, mut path) = (None, None);
    for part in parts {
        match part {
            ("bytes", Cell::Bytes(own)) => bytes = Some(own),
            ("path", Cell::Text(own)) => path = Some(own),
            (_, Cell::Null) => {}
            _ => {
                return Err(
                    "holds several files in a row, and a tool is given one; name another column",
                );
            }
        }
    }
    Ok(Cell::of_media(bytes, path))
}

impl Reader for Parquet<'_> {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn unit(&self) -> &'static str {
        "row"
    }

    fn read(&self, columns: &[usize], visit: Visit<'_>) -> Result<(), TaskError> {
        guarded(self.path, || self.visit_rows(columns, visit))
    }
}

impl Parquet<'_> {
    fn visit_rows(&self, columns: &[usize], visit: Visit<'_>) -> Result<(), TaskError> {
        let parts = columns.iter().map(|&at| self.parts(&self.names[at]));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        let (damaged, mut place, mut room) = (damaged(self.path), 0, limits::PACK.0);
        for group in 0..self.file.num_row_groups() {
            let group = self.file.get_row_group(group).map_err(&damaged)?;
            let mut readers = Vec::new();
            for &(at, _) in parts.iter().flatten() {
                readers.push((
                    group.get_column_reader(at).map_err(&damaged)?,
                    &self.leaves[at].column,
                ));
            }
            let mut left = usize::try_from(group.metadata().num_rows()).unwrap_or(0);
            while left > 0 {
                let count = left.min(BATCH);
                let next = readers.iter_mut().map(|(reader, column)| {
                    next_cells(reader, column, count, &mut room).map(Vec::into_iter)
                });
                let mut batch = next.collect::<Result<Vec<_>, _>>().map_err(&damaged)?;
                for _ in 0..count {
                    let mut cells = batch.iter_mut().filter_map(Iterator::next);
                    let row = parts.iter().zip(columns).map(|(parts, &at)| {
                        joined(parts.iter().map(|part| part.1).zip(&mut cells).collect())
                            .map_err(|problem| self.refuse(&self.names[at], problem))
                    });
                    place += 1;
                    visit(place, row.collect::<Result<_, _>>()?)?;
                }
                left -= count;
            }
        }
        Ok(())
    }
}
