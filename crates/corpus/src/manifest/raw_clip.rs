//! A `[[clips]]` table as written, before its values are checked.

use std::borrow::Cow;

use benchclaim_types::schemars;
use serde::Deserialize;
use serde_json::Value;

use crate::{Blob, Clip, Map, Problem, Tree, limits, paths};

type Text<'a> = Option<Cow<'a, str>>;

/// One input, and its truth if it has one.
#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("required" = ["id", "split"], "dependencies" = {
    "path": ["sha256"], "sha256": ["path"], "tree": ["path"],
    "offset": ["path", "length"], "length": ["offset"], "ground_truth_sha256": ["ground_truth"],
    "ground_truth_offset": ["ground_truth", "ground_truth_length"], "ground_truth_length": ["ground_truth_offset"],
}))]
pub(super) struct RawClip<'a> {
    /// Unique in the corpus.
    #[schemars(length(min = 1))]
    pub id: Text<'a>,
    /// The input, under the root. A path that ends in / is a whole folder. A clip of the task `output` may have none.
    #[schemars(length(min = 1))]
    pub path: Text<'a>,
    /// The input's hash.
    #[schemars(with = "Option<benchclaim_types::Digest>")]
    pub sha256: Text<'a>,
    /// For a folder: what counts beside its files.
    pub tree: Option<Tree>,
    /// Where the input begins, in a file that packs many clips.
    pub offset: Option<u64>,
    /// Its length there.
    pub length: Option<u64>,
    /// The truth, under the root.
    #[schemars(length(min = 1))]
    pub ground_truth: Text<'a>,
    /// The truth's hash. `bench corpus pin` adds it.
    #[schemars(with = "Option<benchclaim_types::Digest>")]
    pub ground_truth_sha256: Text<'a>,
    /// Where the truth begins, in a file that packs many clips.
    pub ground_truth_offset: Option<u64>,
    /// Its length there.
    pub ground_truth_length: Option<u64>,
    /// The clip's key in a file that clips share.
    pub part: Text<'a>,
    /// Claims are judged on the holdout.
    #[schemars(extend("enum" = ["holdout", "train"]))]
    pub split: Text<'a>,
    /// Clips that are not independent share one, and it never straddles the split. By default the id.
    pub group: Text<'a>,
    /// Any text. Results are also given for each class.
    pub class: Text<'a>,
    /// An SPDX expression.
    pub license: Text<'a>,
    /// Values for the task.
    #[schemars(with = "Option<Map>")]
    pub meta: Option<toml::Table>,
}

/// A problem, and the key of the clip that has it.
pub(super) type Keyed = (&'static str, Problem);

/// The keys that describe a blob: path, hash, offset and length.
pub(super) type BlobKeys = [&'static str; 4];
pub(super) const INPUT: BlobKeys = ["path", "sha256", "offset", "length"];
pub(super) const TRUTH: BlobKeys = [
    "ground_truth",
    "ground_truth_sha256",
    "ground_truth_offset",
    "ground_truth_length",
];

impl RawClip<'_> {
    pub(super) fn check(self) -> Result<Clip, Keyed> {
        let missing = |key| (key, Problem::Missing(key));
        let id = filled(self.id).ok_or_else(|| missing("id"))?;
        let input = blob(INPUT, self.path, self.sha256, (self.offset, self.length))?;
        let mut input = input.unwrap_or_else(Blob::nothing);
        if self.tree.is_some() && !input.is_folder() {
            return Err(("tree", Problem::Needs("tree", "path = \"FOLDER/\"")));
        }
        input.tree = self.tree;
        if !input.is_pinned() {
            return Err(missing("sha256"));
        }
        let range = (self.ground_truth_offset, self.ground_truth_length);
        let split = self.split.ok_or_else(|| missing("split"))?;
        Ok(Clip {
            input,
            truth: blob(TRUTH, self.ground_truth, self.ground_truth_sha256, range)?,
            part: self.part.map(Cow::into_owned),
            split: split
                .parse()
                .map_err(|error| ("split", Problem::Split(error)))?,
            group: filled(self.group).unwrap_or_else(|| id.clone()),
            class: filled(self.class),
            license: filled(self.license),
            meta: json_map(self.meta.unwrap_or_default(), "meta")
                .map_err(|problem| ("meta", problem))?,
            id,
        })
    }
}

/// A label, the same however an editor has spelled its accents.
fn filled(text: Text<'_>) -> Option<String> {
    text.filter(|text| !text.is_empty())
        .map(|text| paths::composed(&text))
}

fn blob(
    [path_key, hash_key, offset_key, length_key]: BlobKeys,
    path: Text<'_>,
    hash: Text<'_>,
    range: (Option<u64>, Option<u64>),
) -> Result<Option<Blob>, Keyed> {
    let needs = |key, other| Err((key, Problem::Needs(key, other)));
    let range = match range {
        (None, None) => None,
        (Some(_), None) => return needs(offset_key, length_key),
        (None, Some(_)) => return needs(length_key, offset_key),
        (Some(offset), Some(length)) if offset.saturating_add(length) > limits::PACK.0 => {
            let remedy = "keep large clips in files of their own";
            let problem = Problem::too_large("the packed file", limits::PACK, remedy);
            return Err((length_key, problem));
        }
        (Some(offset), Some(length)) => Some((offset, length)),
    };
    let written = match (path, &hash, range) {
        (Some(path), ..) => path,
        (None, None, None) => return Ok(None),
        (None, ..) => return Err((path_key, Problem::Missing(path_key))),
    };
    let path = paths::clean(&written).map_err(|problem| (path_key, problem))?;
    if path.is_empty() || (range.is_some() && path.ends_with('/')) {
        return Err((path_key, Problem::BadPath(written.into_owned())));
    }
    let sha256 = match hash {
        Some(hash) => hash
            .parse()
            .map_err(|error| (hash_key, Problem::Digest(error)))?,
        None => Blob::UNPINNED,
    };
    Ok(Some(Blob {
        path,
        sha256,
        range,
        tree: None,
    }))
}

/// A TOML table as JSON, with dates as text. `key` names the table in errors.
pub(super) fn json_map(table: toml::Table, key: &'static str) -> Result<Map, Problem> {
    table
        .into_iter()
        .map(|(name, value)| Ok((name, json(value, key)?)))
        .collect()
}

fn json(value: toml::Value, key: &'static str) -> Result<Value, Problem> {
    use toml::Value as Toml;
    Ok(match value {
        Toml::String(text) => text.into(),
        Toml::Integer(number) => number.into(),
        Toml::Float(number) if number.is_finite() => number.into(),
        Toml::Float(_) => return Err(Problem::NotJson(key)),
        Toml::Boolean(flag) => flag.into(),
        Toml::Datetime(date) => date.to_string().into(),
        Toml::Array(items) => items
            .into_iter()
            .map(|item| json(item, key))
            .collect::<Result<_, _>>()?,
        Toml::Table(table) => json_map(table, key)?.into(),
    })
}
