//! Writes manifests one value to a line, which diffs well and is the form that parses fastest.

use std::fmt::{self, Display, Formatter, Write};
use std::io;
use std::path::Path;

use benchclaim_types::fs::Replacement;
use serde_json::Value;

use super::Manifest;
use super::raw_clip::{BlobKeys, INPUT, TRUTH};
use crate::{Blob, Clip, CorpusError, Map, Origin, Problem, Source, Tree, limits};

impl Manifest {
    /// The manifest as TOML. One that was parsed reads back the same.
    ///
    /// TOML has no null: such a key is left out, and an array must hold none.
    pub fn to_toml(&self) -> String {
        Toml(self).to_string()
    }

    /// Writes the file as it is made, and refuses one that would be too large to read again.
    pub(crate) fn save(&self, path: &Path) -> Result<(), CorpusError> {
        let write = || {
            let mut file = Measured(Replacement::of(path)?, 0);
            io::Write::write_fmt(&mut file, format_args!("{}", Toml(self)))?;
            Ok(file)
        };
        let Measured(file, size) = write().map_err(CorpusError::io(path))?;
        if size > limits::MANIFEST.0 {
            let problem = Problem::too_large("the manifest", limits::MANIFEST, "split the corpus");
            return Err(CorpusError::manifest(path, None, problem));
        }
        file.commit().map_err(CorpusError::io(path))
    }
}

/// A file, and how many bytes have been written to it.
struct Measured(Replacement, u64);

impl io::Write for Measured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.0.write(bytes)).inspect(|&count| self.1 += count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

struct Toml<'a>(&'a Manifest);

impl Display for Toml<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(manifest) = self;
        text(f, "name", &manifest.name)?;
        writeln!(f, "version = {}", manifest.version)?;
        text(f, "task", &manifest.task)?;
        optional(f, "root", manifest.root.as_deref())?;
        optional(f, "table", manifest.table.as_deref())?;
        let table = manifest.table_sha256.map(|it| it.to_string());
        optional(f, "table_sha256", table.as_deref())?;
        if !manifest.options.is_empty() {
            f.write_str("\n[options]\n")?;
            for (key, value) in present(&manifest.options) {
                writeln!(f, "{} = {}", Key(key), Inline(value))?;
            }
        }
        if let Some(gate) = &manifest.gate {
            let table = toml::Table::from_iter([("gate".to_owned(), gate.clone().into())]);
            write!(f, "\n{table}")?;
        }
        for each in &manifest.sources {
            source(f, each)?;
        }
        manifest.clips.iter().try_for_each(|each| clip(f, each))
    }
}

fn source(f: &mut Formatter<'_>, source: &Source) -> fmt::Result {
    f.write_str("\n[[source]]\n")?;
    match &source.origin {
        Origin::Url { url } => text(f, "url", url)?,
        Origin::Archive {
            url,
            sha256,
            member,
        } => {
            text(f, "archive", url)?;
            optional(f, "sha256", sha256.map(|hash| hash.to_string()).as_deref())?;
            unless_empty(f, "member", member)?;
        }
        Origin::Git {
            url,
            commit,
            member,
        } => {
            text(f, "git", url)?;
            text(f, "commit", commit)?;
            unless_empty(f, "member", member)?;
        }
        Origin::Generator { name, seed, params } => {
            text(f, "generator", name)?;
            writeln!(f, "seed = {seed}")?;
            table(f, "params", params)?;
        }
    }
    unless_empty(f, "path", &source.path)
}

fn clip(f: &mut Formatter<'_>, clip: &Clip) -> fmt::Result {
    f.write_str("\n[[clips]]\n")?;
    text(f, "id", &clip.id)?;
    if !clip.input.is_nothing() {
        blob(f, INPUT, &clip.input)?;
    }
    optional(f, "tree", clip.input.tree.map(Tree::as_str))?;
    if let Some(truth) = &clip.truth {
        blob(f, TRUTH, truth)?;
    }
    optional(f, "part", clip.part.as_deref())?;
    text(f, "split", clip.split.as_str())?;
    if clip.group != clip.id {
        text(f, "group", &clip.group)?;
    }
    optional(f, "class", clip.class.as_deref())?;
    optional(f, "license", clip.license.as_deref())?;
    table(f, "meta", &clip.meta)
}

fn blob(f: &mut Formatter<'_>, [path, hash, offset, length]: BlobKeys, blob: &Blob) -> fmt::Result {
    text(f, path, &blob.path)?;
    if let Some((start, size)) = blob.range {
        writeln!(f, "{offset} = {start}\n{length} = {size}")?;
    }
    if blob.is_pinned() {
        writeln!(f, "{hash} = \"{}\"", blob.sha256)?;
    }
    Ok(())
}

fn text(f: &mut Formatter<'_>, key: &str, value: &str) -> fmt::Result {
    writeln!(f, "{key} = {}", Quoted(value))
}

fn optional(f: &mut Formatter<'_>, key: &str, value: Option<&str>) -> fmt::Result {
    value.map_or(Ok(()), |value| text(f, key, value))
}

fn unless_empty(f: &mut Formatter<'_>, key: &str, value: &str) -> fmt::Result {
    optional(f, key, Some(value).filter(|value| !value.is_empty()))
}

fn table(f: &mut Formatter<'_>, key: &str, map: &Map) -> fmt::Result {
    if map.is_empty() {
        return Ok(());
    }
    write!(f, "{key} = ")?;
    inline_table(f, map)?;
    f.write_char('\n')
}

/// TOML has no null, so such a key is left out.
fn present(map: &Map) -> impl Iterator<Item = (&String, &Value)> {
    map.iter().filter(|(_, value)| !value.is_null())
}

fn inline_table(f: &mut Formatter<'_>, map: &Map) -> fmt::Result {
    let entries: Vec<_> = present(map)
        .map(|(key, value)| format!("{} = {}", Key(key), Inline(value)))
        .collect();
    write!(f, "{{ {} }}", entries.join(", "))
}

struct Inline<'a>(&'a Value);

impl Display for Inline<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::String(text) => Quoted(text).fmt(f),
            Value::Object(map) => inline_table(f, map),
            Value::Array(items) => {
                let items: Vec<_> = items.iter().map(|item| Inline(item).to_string()).collect();
                write!(f, "[{}]", items.join(", "))
            }
            // Numbers and booleans are spelled as in JSON.
            other => other.fmt(f),
        }
    }
}

struct Key<'a>(&'a str);

impl Display for Key<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let bare = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        if !self.0.is_empty() && self.0.bytes().all(bare) {
            f.write_str(self.0)
        } else {
            Quoted(self.0).fmt(f)
        }
    }
}

/// A basic string on one line, so that a change of the file's line ends cannot change it.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let mut written = 0;
        let is_special = |c: char| c.is_control() || matches!(c, '"' | '\\');
        for (at, special) in self.0.match_indices(is_special) {
            f.write_str(&self.0[written..at])?;
            written = at + special.len();
            match special {
                "\"" | "\\" => write!(f, "\\{special}")?,
                "\n" => f.write_str("\\n")?,
                _ => special
                    .chars()
                    .try_for_each(|c| write!(f, "\\u{:04X}", u32::from(c)))?,
            }
        }
        f.write_str(&self.0[written..])?;
        f.write_char('"')
    }
}
