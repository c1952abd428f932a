//! Looking through stored lines and their evidence for what should not have been published.

use std::collections::BTreeSet;
use std::sync::Mutex;

use benchclaim_claim::Record;
use benchclaim_ledger::{BlobRef, Finding, Id, Ledger, LedgerError, Line, Store};
use benchclaim_types::sync::lock;
use serde::Serialize;
use serde_json::Value;

use super::{stored_corpus, withheld};
use crate::site::publish::redaction::{
    HOMES, declared_secrets, each_text, in_name, leak_in, names_own_folder,
};
use crate::site::publish::secrets::Secrets;
use crate::site::publish::{Private, disclosure};

/// What `bench verify --secrets` found. No message repeats what it found.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Leaks {
    /// Credentials, the values of secret variables, and users' folders.
    pub leaks: Vec<Finding>,
    /// What tools printed, and prompts and answers. Only a person can tell whether these are private.
    pub quotes: Vec<Finding>,
}

/// What is said of an evidence file that is not at hand.
const UNREAD: &str = "what cannot be read here";

/// The findings in one line and its files: whether each is a leak, its place, and what is there.
struct Search<'a> {
    secrets: &'a Secrets,
    found: BTreeSet<(bool, String, String)>,
}

impl Search<'_> {
    fn text(&mut self, place: &str, text: &str) {
        let names_a_home =
            |homes: &&str| text.split(homes).skip(1).any(|it| it.starts_with(in_name));
        let part = || {
            let (_, name) = self.secrets.parts(text).into_iter().next()?;
            Some(format!("a part of the value of the variable {name}"))
        };
        let folder = HOMES.iter().any(names_a_home) || names_own_folder(text);
        let folder = folder.then(|| "the name of a user's folder".to_owned());
        for what in leak_in(text, self.secrets)
            .or_else(part)
            .into_iter()
            .chain(folder)
        {
            self.found.insert((true, place.to_owned(), what));
        }
    }

    fn quote(&mut self, place: &str, what: &str) {
        self.found
            .insert((false, place.to_owned(), what.to_owned()));
    }

    /// Looks through `value`. Within a `file`, no closer place is given.
    fn value(&mut self, value: &Value, file: Option<&str>) {
        each_text(value, "", &mut |pointer, text| {
            // A place must not repeat the name of a member that is itself a leak.
            let own = pointer.split('/').skip(1).take_while(|name| {
                name.chars().all(in_name) && leak_in(name, self.secrets).is_none()
            });
            let place = file.map_or(Vec::from_iter(own).join("."), str::to_owned);
            self.text(&place, text);
            let is_quoting = text.contains(": ") || text.contains('\n');
            if pointer.ends_with("/detail") && is_quoting && Private::name_in(text).is_none() {
                self.quote(&place, "what a tool printed");
            }
        });
    }

    fn file(&mut self, kind: &str, blob: BlobRef, store: &Store) {
        let place = format!("evidence/{}", blob.sha256);
        let Ok(bytes) = store.get(&blob) else {
            return self.quote(&place, UNREAD);
        };
        let text = String::from_utf8_lossy(&bytes);
        if matches!(kind, "manifest" | "log") {
            self.text(&place, &text);
        } else {
            let rows = text
                .lines()
                .filter_map(|row| serde_json::from_str(row).ok());
            rows.for_each(|row| self.value(&row, Some(&place)));
        }
        let is_ours =
            |row: &str| row.is_empty() || (row.starts_with('"') && row.contains("\": [\""));
        if kind == "log" && !text.lines().all(is_ours) {
            self.quote(&place, "what setup printed");
        }
    }

    /// Notes the prompts and answers of a corpus that is not known to be public.
    fn content(&mut self, record: &Record, store: &Store) {
        let corpus = (!record.public).then(|| stored_corpus(record, store, "".into()).ok());
        let Some(corpus) = corpus
            .flatten()
            .filter(|it| !disclosure::unsourced(it.manifest()).is_empty())
        else {
            return;
        };
        let manifest = corpus.manifest();
        let has_prompts = manifest
            .clips
            .iter()
            .any(|it| it.meta.contains_key("prompt"));
        let prompts =
            (record.files.manifest).filter(|_| has_prompts && !withheld::lacks_texts(manifest));
        for (blob, what) in [
            (prompts, "the prompts"),
            (record.files.answers, "the answers"),
        ] {
            if let Some(blob) = blob {
                let what = format!("{what} of a corpus with no public source");
                self.quote(&format!("evidence/{}", blob.sha256), &what);
            }
        }
    }
}

impl Leaks {
    /// Whether nothing was found in the lines, and in those of their files that are at hand.
    pub fn is_clean(&self) -> bool {
        self.leaks.is_empty() && self.quotes.iter().all(|it| it.message.ends_with(UNREAD))
    }

    /// Looks through one line and its files in `store`. `secrets` names variables beside the line's own.
    pub fn of_line(line: &Line, store: &Store, secrets: &[String]) -> Self {
        let mut all = Self::default();
        all.add(
            None,
            line.id(),
            search(line, store, secrets, &Mutex::default()),
        );
        all
    }

    /// Looks through every line of `ledger`, and each evidence file that they name, once.
    pub fn of_ledger(ledger: &Ledger, secrets: &[String]) -> Result<Self, LedgerError> {
        let (store, seen, mut all) = (ledger.evidence(), Mutex::default(), Self::default());
        for (number, id, found) in ledger
            .check(|_, it| Some(search(it, &store, secrets, &seen)))?
            .found
        {
            all.add(Some(number), id, found);
        }
        Ok(all)
    }

    fn add(&mut self, number: Option<usize>, id: Id, found: BTreeSet<(bool, String, String)>) {
        for (is_leak, place, what) in found {
            let list = if is_leak {
                &mut self.leaks
            } else {
                &mut self.quotes
            };
            let message = |line: &str| format!("line {line}: {place} holds {what}");
            list.push(Finding::about(number, id, message));
        }
    }
}

/// What `line` holds, and those of its files that are not yet `seen`.
fn search(
    line: &Line,
    store: &Store,
    more: &[String],
    seen: &Mutex<BTreeSet<BlobRef>>,
) -> BTreeSet<(bool, String, String)> {
    let wrapped = line.wrapped().and_then(Result::ok);
    let record = Record::of(wrapped.as_ref().unwrap_or(line)).ok();
    let declared = record.as_ref().map(|record| declared_secrets(&record.plan));
    let secrets = &Secrets::with(&[&declared.unwrap_or_default(), more].concat());
    let mut search = Search {
        secrets,
        found: BTreeSet::new(),
    };
    search.value(line.body(), None);
    if let Some(record) = &record {
        for (kind, blob) in record.files.each() {
            let is_new = lock(seen).insert(blob);
            if is_new {
                search.file(kind, blob, store);
            }
        }
        search.content(record, store);
    }
    search.found
}
