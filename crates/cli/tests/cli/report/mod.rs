//! History, reports, documents and exports, on ledgers made by varying one real claim.

mod ci;
mod documents;
mod formats;
mod history;
mod page;
mod site;

use benchclaim_claim::Record;
use benchclaim_gate::{Summary, judge};
use benchclaim_ledger::{Id, Line};
use benchclaim_types::Nanos;

use crate::support::{Project, Ran, repository};

/// A name that means something to HTML, XML, Markdown, SQL, a spreadsheet and a terminal.
const HOSTILE: &str =
    "=1+1 </noscript><img src=x onerror=alert(1)> | [a](http://b) @you '); \"--> \x1b[2J\0\n# x";

/// A claim of `engine` against gzip-9 on `numbers`, which takes `ratio` of its time. It holds if that is below 1.
fn claim(engine: &str, ratio: f64) -> Record {
    static REAL: std::sync::LazyLock<Record> = std::sync::LazyLock::new(|| {
        let text = std::fs::read_to_string(repository(
            "crates/cli/tests/fixtures/format-1/ledger.jsonl",
        ))
        .unwrap();
        let line = text.lines().find(|line| line.contains("gzip-5")).unwrap();
        let mut record = Record::of(&Line::parse(line).unwrap()).unwrap();
        (record.evidence, record.plan.policy) =
            (record.present_evidence(), record.present_policy());
        record
    });
    let mut record = REAL.clone();
    record.plan.tools[0].spec.name = engine.into();
    record.evidence.tools[0].name = engine.into();
    record.plan.policy.speed.rounds = None;
    for (tool, factor) in record.evidence.tools.iter_mut().zip([ratio, 1.0]) {
        tool.rounds_ns = (100..109)
            .map(|millis| Nanos((f64::from(millis) * 1e6 * factor) as u64))
            .collect();
        tool.timing.rounds = Summary::of(&tool.rounds_ns);
    }
    judged(record)
}

fn judged(mut record: Record) -> Record {
    record.verdict = judge(&record.plan.policy, &record.evidence);
    record
}

/// A loss that carries the verdict of a win.
fn forged(engine: &str) -> Record {
    let mut record = claim(engine, 2.0);
    record.verdict = claim(engine, 0.5).verdict;
    record
}

/// Appends `records`, and gives their short ids.
fn append(project: &Project, records: impl IntoIterator<Item = Record>) -> Vec<String> {
    let mut text = std::fs::read_to_string(project.path("ledger.jsonl")).unwrap_or_default();
    let mut parent: Option<Id> = text
        .lines()
        .last()
        .map(|line| Line::parse(line).unwrap().id());
    let mut ids = Vec::new();
    for record in records {
        let line = Line::seal(record.kind(), parent.as_slice(), record.fields().unwrap()).unwrap();
        text += &format!("{line}\n");
        parent = Some(line.id());
        ids.push(line.id().short());
    }
    project.write("ledger.jsonl", text);
    ids
}

fn project_with(records: impl IntoIterator<Item = Record>) -> (Project, Vec<String>) {
    let project = Project::new();
    let ids = append(&project, records);
    (project, ids)
}

/// Runs `bench` with arguments that have no spaces.
fn bench(project: &Project, arguments: &str) -> Ran {
    project.bench(&arguments.split(' ').collect::<Vec<_>>())
}

fn run(project: &Project, program: &str, arguments: &[&str]) -> Ran {
    project.command(program, arguments).output().unwrap().into()
}
