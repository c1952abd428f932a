//! A few values from every line, without reading every line each time.

use std::collections::BTreeMap;

use benchclaim_types::Digest;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::canonical::{rewrite, value_of};
use crate::index::Place;
use crate::records::Record;
use crate::table::Note;
use crate::{Id, Ledger, LedgerError, graph};

impl Ledger {
    /// What `keep` makes of the values at some JSON pointers into each intact body, in ancestry order.
    ///
    /// A value that a body lacks is null. The values are cached for each list of pointers, so ask for
    /// small ones. `keep` is asked only once about values that many lines share.
    pub fn sift<T: Clone>(
        &self,
        pointers: &[&str],
        keep: impl Fn(&[Value]) -> Option<T>,
    ) -> Result<Vec<(Id, T)>, LedgerError> {
        let failed = LedgerError::io(self.path());
        let snapshot = self.snapshot()?;
        let index = self.index(&snapshot).map_err(&failed)?;
        let topic = format!("{pointers:?}");
        let name = format!("rows-1-{}", Digest::of(&topic).short());
        let paths: Vec<Vec<String>> = pointers.iter().map(|pointer| steps(pointer)).collect();
        let note = |record: &Record| Note {
            shared: cells(record, &paths).into(),
            own: Vec::new(),
        };
        let mut table = self.table(&snapshot, &name, &topic);
        let rows = table.complete(&index, &note).map_err(&failed)?;
        let ask = |text| {
            let cells = str::from_utf8(text).ok()?.split('\t').take(pointers.len());
            keep(&cells.map(value_of).collect::<Vec<_>>())
        };
        let answers: Vec<Option<T>> = table.shared().map(ask).collect();
        let answer = |row| answers[table.row(row).0].clone();
        let mut kept: Vec<Option<T>> = rows.into_iter().map(answer).collect();
        if kept.iter().all(Option::is_none) {
            return Ok(Vec::new());
        }
        let entries: Vec<&Place> = index.intact().collect();
        let row = |at: usize| Some((entries[at].id, kept.get_mut(at)?.take()?));
        Ok(graph::order(&index.nodes())
            .into_iter()
            .filter_map(row)
            .collect())
    }
}

/// The keys that lead from a line to the value at a pointer into its body.
fn steps(pointer: &str) -> Vec<String> {
    let unescape = |step: &str| step.replace("~1", "/").replace("~0", "~");
    format!("body{pointer}").split('/').map(unescape).collect()
}

/// The tab-separated values of a record that the index found intact.
fn cells(record: &Record, paths: &[Vec<String>]) -> String {
    let mut cells = vec!["null"; paths.len()];
    let line = str::from_utf8(&record.bytes).unwrap_or_default();
    // Where the body comes first, as it does when written, finding it need not cost a pass.
    let (json, taken) = match line.strip_prefix(r#"{"body":"#) {
        Some(body) if paths.iter().all(|path| path.len() > 1) => (body, 1),
        _ => (line.trim_start_matches('\u{feff}'), 0),
    };
    let wanted = paths.iter().map(|path| &path[taken..]).enumerate();
    pick(json, wanted.collect(), &mut cells);
    // Canonical JSON holds no tab.
    let cells = cells
        .into_iter()
        .map(|cell| rewrite(cell).unwrap_or_default());
    cells.collect::<Vec<_>>().join("\t")
}

/// Fills each wanted cell with the text at its path below `json`, splitting each level only once.
fn pick<'a>(json: &'a str, wanted: Vec<(usize, &[String])>, cells: &mut [&'a str]) {
    let mut below: BTreeMap<&str, Vec<(usize, &[String])>> = BTreeMap::new();
    for (cell, path) in wanted {
        match path.split_first() {
            Some((step, rest)) => below.entry(step).or_default().push((cell, rest)),
            None => cells[cell] = json,
        }
    }
    if below.is_empty() {
        return;
    }
    let children: BTreeMap<String, &RawValue> = if json.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
        (0_usize..).map(|at| at.to_string()).zip(items).collect()
    } else {
        // Whatever follows the object is left unread.
        BTreeMap::deserialize(&mut serde_json::Deserializer::from_str(json)).unwrap_or_default()
    };
    for (step, wanted) in below {
        if let Some(child) = children.get(step) {
            pick(child.get(), wanted, cells);
        }
    }
}
