//! Looking through stored lines and their evidence for what should not have been published.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Mutex;

use benchclaim_claim::Record;
use benchclaim_corpus::{Corpus, Manifest};
use benchclaim_ledger::{BlobRef, Finding, Id, Ledger, LedgerError, Line, Store};
use benchclaim_types::fs::folder_of;
use benchclaim_types::sync::lock;
use serde::Serialize;
use serde_json::Value;

use super::{stored_corpus, withheld};
use crate::base::paths::confined_join;
use crate::plan::Config;
use crate::site::Project;
use crate::site::publish::redaction::{
    HOMES, declared_secrets, each_text, in_name, leak_in, leak_in_meta, names_own_folder,
};
use crate::site::publish::secrets::Secrets;
use crate::site::publish::{Private, disclosure};
use crate::site::source::Repository;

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
        let manifest = (kind == "manifest").then(|| Manifest::parse(&text, place.as_ref()).ok());
        for clip in manifest.flatten().iter().flat_map(|it| &it.clips) {
            let leak = leak_in_meta(clip, self.secrets);
            self.found
                .extend(leak.map(|what| (true, place.clone(), what)));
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
        let is_public = LazyCell::new(|| is_public_here(record, store) == Some(true));
        for (blob, what) in [
            (prompts, "the prompts"),
            (record.files.answers, "the answers"),
        ] {
            if let Some(blob) = blob.filter(|_| !*is_public) {
                let what = format!("{what} of a corpus with no public source");
                self.quote(&format!("evidence/{}", blob.sha256), &what);
            }
        }
    }
}

/// Whether a claim made today would find the corpus of `record` public, in the repository around
/// `store`. An early line does not say, and yet git may track all of its corpus.
fn is_public_here(record: &Record, store: &Store) -> Option<bool> {
    let (plan, beside) = (&record.plan, folder_of(store.folder()));
    let project_at = |folder: &Path| Project::at(folder, "bench".as_ref()).ok();
    let around = project_at(beside)?;
    let top = around.top();
    let project = project_at(&confined_join(
        top,
        top,
        plan.source.as_ref()?.folder.as_ref(),
    )?)?;
    let manifest = confined_join(
        top,
        &project.folder,
        plan.corpus.manifest.as_ref()?.as_ref(),
    )?;
    let corpus = Corpus::open(manifest)
        .ok()
        .filter(|it| it.digest() == plan.corpus.digest)?;
    let config = Config::load(&project.folder.join("bench.toml")).ok()?;
    let repository = Repository::around(&project, &Ledger::at(beside.join("ledger.jsonl")));
    let asked = config.table_of(&corpus).ok()?.public;
    Some(asked.unwrap_or_else(|| disclosure::is_public(&corpus, repository.as_ref())))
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
