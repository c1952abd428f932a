//! Finding a corpus's table, under its name or a slip of it.

use std::path::Path;

use benchclaim_corpus::Corpus;
use benchclaim_types::fs::folder_of;
use benchclaim_types::saved::composed;

use super::Config;
use super::config::CorpusTable;
use crate::base::RunError;

impl Config {
    /// The `[corpus.NAME]` of `corpus`, which is empty if there is none.
    ///
    /// A table that seems meant for it is an error, or its bounds would be passed over.
    pub(crate) fn table_of(&self, corpus: &Corpus) -> Result<CorpusTable, RunError> {
        let name = &corpus.manifest().name;
        let is_own = |(key, _): &(&String, _)| composed(key) == composed(name);
        if let Some((_, table)) = self.corpora.iter().find(is_own) {
            return Ok(table.clone());
        }
        let manifest = corpus.manifest_path();
        let usual = folder_of(&self.path).join("corpora");
        let is_another = |key: &str| {
            let mut folders = manifest.map(folder_of).into_iter().chain([&*usual]);
            folders.any(|folder| folder.join(format!("{key}.toml")).is_file())
        };
        let is_slip = |key: &&String| {
            manifest.and_then(Path::file_stem) == Some(key.as_ref())
                || (is_near(key, name) && !is_another(key))
        };
        match self.corpora.keys().find(is_slip) {
            None => Ok(CorpusTable::default()),
            Some(key) => Err(RunError::config(
                self.path.display(),
                format!(
                    "[corpus.{}] does not apply to the corpus {name:?}; did you mean [corpus.{own}]? If not, add that table too, empty",
                    as_key(key),
                    own = as_key(name)
                ),
            )),
        }
    }
}

/// Within one slip of the keys, or two in a long name.
fn is_near(a: &str, b: &str) -> bool {
    let slips = strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase());
    slips < b.chars().count() && slips <= b.chars().count().div_ceil(8).min(2)
}

/// `name` as a key of TOML.
pub(crate) fn as_key(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    match name.chars().all(is_bare) {
        true => name.to_owned(),
        false => toml::Value::from(name).to_string(),
    }
}
