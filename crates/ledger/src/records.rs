//! Splits a ledger file into records, and works through them in parallel.

use std::io::{self, BufRead};
use std::ops::Range;

use benchclaim_types::Limit;
use rayon::prelude::*;

use crate::{Line, LineError, MAX_LINE_BYTES, Problem};

/// How much is read ahead of the workers. It bounds memory.
pub(crate) const BATCH_BYTES: usize = 2 << 20;

/// Each damaged line is remembered and told, so a file with more than this is taken for no ledger.
const MOST_JUNK: usize = 100_000;

/// The end of a line that is too long is looked for only so far.
const SEARCHED: Limit = Limit {
    remedy: "that is one line of it, so check that it is the right file",
    ..Limit::FILE
};

/// One line of the file, or the several lines of one pretty-printed object.
pub(crate) struct Record {
    /// The first line's number.
    pub number: usize,
    /// Where it lies in the file, without its line end.
    pub span: Range<u64>,
    /// Its text, which stops just past [`MAX_LINE_BYTES`].
    pub bytes: Vec<u8>,
}

impl Record {
    pub(crate) fn parse(&self) -> Result<Line, Problem> {
        let number = self.number;
        let markers = [b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>"];
        if markers.iter().any(|marker| self.bytes.starts_with(*marker)) {
            return Err(Problem::ConflictMarker { number });
        }
        let parsed = match str::from_utf8(&self.bytes) {
            _ if self.bytes.len() > MAX_LINE_BYTES => Err(LineError::too_long()),
            // A power cut can leave a file longer than what reached the disk.
            _ if self.bytes.ends_with(&[0]) => Err(LineError::CutShort),
            Ok(text) => Line::parse(text),
            Err(error) if error.error_len().is_none() => Err(LineError::CutShort),
            Err(_) => Err(LineError::unreadable("it is not UTF-8")),
        };
        parsed.map_err(|error| Problem::of_line(number, error))
    }

    fn text(&self) -> &[u8] {
        let text = self.bytes.trim_ascii_end();
        text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
    }

    fn keep(&mut self, bytes: &[u8]) {
        let room = (MAX_LINE_BYTES + 1).saturating_sub(self.bytes.len());
        self.bytes
            .extend_from_slice(&bytes[..bytes.len().min(room)]);
    }
}

/// Reads records. LF, CRLF and CR all end a line, and blank lines are skipped.
pub(crate) struct Records<R> {
    reader: R,
    offset: u64,
    lines: usize,
    /// How many records were plainly no ledger lines.
    junk: usize,
    held: Option<Record>,
}

impl<R: BufRead> Records<R> {
    pub(crate) fn new(reader: R) -> Self {
        Self {
            reader,
            offset: 0,
            lines: 0,
            junk: 0,
            held: None,
        }
    }

    /// How many lines have been read, blank ones included.
    pub(crate) fn lines(&self) -> usize {
        self.lines
    }

    fn consume(&mut self, bytes: usize) {
        self.reader.consume(bytes);
        self.offset += bytes as u64;
    }

    fn next_line(&mut self) -> io::Result<Option<Record>> {
        if let Some(held) = self.held.take() {
            return Ok(Some(held));
        }
        if self.reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        self.lines += 1;
        let mut line = Record {
            number: self.lines,
            span: self.offset..self.offset,
            bytes: Vec::new(),
        };
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let ended = end < buffer.len() || buffer.is_empty();
            line.keep(&buffer[..end]);
            self.consume(end);
            if ended {
                break;
            }
            SEARCHED.check(self.offset - line.span.start)?;
        }
        line.span.end = self.offset;
        for end in [b'\r', b'\n'] {
            if self.reader.fill_buf()?.first() == Some(&end) {
                self.consume(1);
            }
        }
        Ok(Some(line))
    }

    pub(crate) fn next_record(&mut self) -> io::Result<Option<Record>> {
        while let Some(mut record) = self.next_line()? {
            match record.text() {
                b"" if record.bytes.len() <= MAX_LINE_BYTES => continue,
                b"{" => self.gather(&mut record)?,
                _ => {}
            }
            // An id alone has 64 digits.
            let text = record.text().trim_ascii_start();
            self.junk += usize::from(text.len() < 64 || !text.starts_with(b"{"));
            if self.junk > MOST_JUNK {
                return Err(io::Error::other(format!(
                    "more than {MOST_JUNK} of its lines are no ledger lines; check that it is the right file"
                )));
            }
            return Ok(Some(record));
        }
        Ok(None)
    }

    /// Adds the rest of a pretty-printed object: indented lines, and then a closing brace.
    fn gather(&mut self, record: &mut Record) -> io::Result<()> {
        while let Some(line) = self.next_line()? {
            let last = line.text() == b"}";
            if !last && line.bytes.first().is_some_and(|b| !b.is_ascii_whitespace()) {
                self.held = Some(line);
                break;
            }
            record.keep(b"\n");
            record.keep(&line.bytes);
            record.span.end = line.span.end;
            if last {
                break;
            }
        }
        Ok(())
    }

    fn next_batch(&mut self) -> io::Result<Vec<Record>> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < BATCH_BYTES {
            let Some(record) = self.next_record()? else {
                break;
            };
            bytes += record.bytes.len() + size_of::<Record>();
            batch.push(record);
        }
        Ok(batch)
    }

    /// Gives `take` the result of `work` on each record, in file order.
    pub(crate) fn scan<T: Send>(
        &mut self,
        work: impl Fn(&Record) -> T + Sync,
        mut take: impl FnMut(T),
    ) -> io::Result<()>
    where
        R: Send,
    {
        let mut batch = self.next_batch()?;
        while !batch.is_empty() {
            let (next, done): (_, Vec<T>) = if batch.len() < 64 {
                // Starting threads would cost more than the work.
                (self.next_batch(), batch.iter().map(&work).collect())
            } else {
                rayon::join(
                    || self.next_batch(),
                    || batch.par_iter().map(&work).collect(),
                )
            };
            done.into_iter().for_each(&mut take);
            batch = next?;
        }
        Ok(())
    }
}
