//! Reading a whole ledger into a history.

use benchclaim_ledger::{Checked, Id, Ledger, LedgerError, Line, Located, Store};
use foldhash::{HashMap, HashMapExt};

use super::entry::record_in;
use super::links;
use super::outline::Subjects;
use crate::{Entry, Outline, Record, Run};

/// Every intact line of a ledger: parents before children, and otherwise in the order of their times.
///
/// It keeps an [`Outline`] of each run, and reads a record again when it is asked for.
#[derive(Debug)]
pub struct History {
    entries: Vec<Entry>,
    places: HashMap<Id, usize>,
    problems: Vec<String>,
    located: Located,
    evidence: Store,
    more: HashMap<Id, Line>,
}

impl History {
    /// Reads and judges all of `ledger`, and after it those of `more` that it lacks.
    pub fn read(ledger: &Ledger, more: &[Line]) -> Result<Self, LedgerError> {
        let subjects = Subjects::default();
        let read = ledger.check_and_locate(|line| Some(Entry::of(line, &subjects)))?;
        Self::of(ledger, read, more, &subjects)
    }

    /// Gives what [`read`](Self::read) gives, but takes from a cache what this very program has
    /// already made of a line's text. It is for showing a ledger, and never for passing one.
    pub fn recall(ledger: &Ledger) -> Result<Self, LedgerError> {
        let subjects = Subjects::default();
        Self::of(ledger, ledger.recall(&subjects)?, &[], &subjects)
    }

    fn of(
        ledger: &Ledger,
        (mut checked, located): (Checked<(Entry, Option<String>)>, Located),
        more: &[Line],
        subjects: &Subjects,
    ) -> Result<Self, LedgerError> {
        let entry = |line: &Line| Entry::of(line, subjects);
        checked.order_by_time(|(entry, _)| entry.run().map(|run| run.ended).or(entry.time()));
        let mut history = Self {
            entries: Vec::with_capacity(checked.lines + more.len()),
            places: HashMap::with_capacity(checked.lines + more.len()),
            problems: checked.problems.iter().map(ToString::to_string).collect(),
            located,
            evidence: ledger.evidence(),
            more: more.iter().map(|line| (line.id(), line.clone())).collect(),
        };
        let forged = more.iter().filter_map(|line| {
            let problem = line.authenticate(1).err()?;
            Some(format!(
                "line {} does not verify: {problem}",
                line.id().short()
            ))
        });
        history.problems.extend(forged);
        // A line's signatures are those of all its copies.
        let found =
            checked
                .found
                .into_iter()
                .map(|(_, id, first)| match history.located.is_repeated(id) {
                    true => history.located.line(id).map(|line| entry(&line)),
                    false => Ok(first),
                });
        for found in found.chain(more.iter().map(entry).map(Ok)) {
            let (entry, refutation) = found?;
            let (id, place) = (entry.id(), history.entries.len());
            if *history.places.entry(id).or_insert(place) == place {
                history.problems.extend(
                    refutation.map(|why| format!("line {} does not verify: {why}", id.short())),
                );
                history.entries.push(entry);
            }
        }
        history.note_departures()?;
        links::tie(&mut history.entries);
        Ok(history)
    }

    /// Compares each challenge with its claim, since a line that was merged in was never checked as an import is.
    fn note_departures(&mut self) -> Result<(), LedgerError> {
        for place in 0..self.entries.len() {
            let pair = self.entries[place]
                .run()
                .and_then(|run| Some((run, self.get(run.challenge?.0)?.run()?)));
            let Some((run, original)) = pair else {
                continue;
            };
            let departure = self
                .record(run.id)?
                .departure_from(&self.record(original.id)?);
            if let Entry::Run(run) = &mut self.entries[place] {
                run.departure = departure;
            }
        }
        Ok(())
    }

    fn record(&self, id: Id) -> Result<Record, LedgerError> {
        record_in(&self.line(id)?).ok_or_else(|| self.located.lacks(id))
    }

    /// The lines.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The claims and replays among them.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = &Outline> {
        self.entries.iter().filter_map(Entry::run)
    }

    /// One line.
    pub fn get(&self, id: Id) -> Option<&Entry> {
        self.entries.get(*self.places.get(&id)?)
    }

    /// One line's own text, read again.
    pub fn line(&self, id: Id) -> Result<Line, LedgerError> {
        match self.more.get(&id) {
            Some(line) => Ok(line.clone()),
            None => self.located.line(id),
        }
    }

    /// One of its runs in full.
    pub fn load(&self, run: &Outline) -> Result<Run, LedgerError> {
        let challengers = run.standing_challengers().into_iter().take(3);
        let challenges: Vec<_> = challengers
            .filter_map(|it| self.get(it.id)?.run())
            .collect();
        Ok(Run {
            outline: run.clone(),
            record: self.record(run.id)?,
            challenges: self.load_all(&challenges)?,
        })
    }

    /// Some of its runs in full.
    pub fn load_all(&self, runs: &[&Outline]) -> Result<Vec<Run>, LedgerError> {
        runs.iter().map(|run| self.load(run)).collect()
    }

    /// The evidence files beside its ledger.
    pub fn evidence(&self) -> &Store {
        &self.evidence
    }

    /// All that `bench verify` would find wrong, in words.
    pub fn problems(&self) -> &[String] {
        &self.problems
    }
}
