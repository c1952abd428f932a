//! The release rules, on claims whose times are scripted.

#![allow(
    clippy::unwrap_used,
    reason = "in a test's helper, a panic is the report"
)]

use benchclaim_claim::{
    Blocker, ChangedFile, Mismatch, Pins, Plan, Present, Record, ReleaseHistory, Requirement,
    Revision, Source, Spec,
};
use benchclaim_gate::{
    Evidence, Metric, MetricKind, Outcome, Policy, Standing, Summary, ToolEvidence,
};
use benchclaim_ledger::{Id, Kind, Ledger};
use benchclaim_types::{Bytes, Digest, Nanos};
use chrono::{DateTime, TimeDelta};
use serde_json::{from_value, json};

/// The engine's time in a round that it wins, and in one that it loses. The rival takes 100 ms.
const WON: u64 = 50;
const LOST: u64 = 150;

/// A plan whose engine is the build called `build`.
fn plan(build: &str) -> Plan {
    let tool = |name: &str, role: &str, standing: &str, build: &str| {
        json!({
            "name": name, "role": role, "standing": standing, "drive": "command", "command": [name],
            "timeout_ns": 1, "load_timeout_ns": 1, "max_output": 1, "optional": false, "deterministic": true,
            "pins": { "programs": [{ "path": name, "sha256": Digest::of(build), "size": 1 }] },
        })
    };
    let plan = json!({
        "corpus": { "name": "c", "version": 1, "task": "output", "digest": Digest::of("c"), "split": "holdout" },
        "tools": [tool("ours", "engine", "engine", build), tool("theirs", "reference", "rival", "1")],
        "policy": Policy::default(), "harness": { "version": "0" }, "seeds": { "order": 1, "bootstrap": 1 },
        "resamples": 1, "warmups": 1, "conditions": {},
    });
    from_value(plan).unwrap()
}

/// The same plan with the baseline `main`, which stands for `commit`, in the rival's place.
fn against_main(build: &str, commit: &str) -> Plan {
    let (mut plan, name, commit) = (plan(build), "main".into(), commit.into());
    plan.tools[1].standing = Standing::Baseline;
    plan.tools[1].spec.at = Some(Revision { name, commit });
    plan
}

fn record(plan: &Plan, engine_ms: &[u64]) -> Record {
    let mut evidence = Evidence::new(Metric::lower("error"), 10);
    evidence.metric_kind = MetricKind::Exact;
    for (tool, times) in plan
        .tools
        .iter()
        .zip([engine_ms, &vec![100; engine_ms.len()]])
    {
        let mut seen = ToolEvidence::new(&tool.spec.name, tool.role, tool.standing);
        seen.clips.good = 10;
        seen.metrics.insert("error".into(), Some(0.0));
        seen.rounds_ns = times.iter().map(|&ms| Nanos::millis(ms)).collect();
        (seen.peak_bytes, seen.memory_method) = (Some(Bytes::mib(1)), Some("scripted".into()));
        seen.timing.rounds = Summary::of(&seen.rounds_ns);
        evidence.tools.push(seen);
    }
    Record::new(
        plan.clone(),
        Default::default(),
        DateTime::UNIX_EPOCH,
        evidence,
    )
}

/// These claims have neither traced files nor a source.
struct Unchanged;

impl Present for Unchanged {
    fn changed_files(&self, _: &Record, _: &Spec, _: &Pins) -> Vec<ChangedFile> {
        Vec::new()
    }

    fn changed_source(&self, _: &Source) -> Option<Vec<String>> {
        None
    }
}

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn ledger(&self) -> Ledger {
        Ledger::at(self.0.path().join("ledger.jsonl"))
    }

    fn append(&self, record: &Record) -> Id {
        let line = self.ledger().append(Kind::Claim, record.fields().unwrap());
        line.unwrap().id()
    }

    fn claim(&self, plan: &Plan, engine_ms: &[u64]) -> Id {
        self.append(&record(plan, engine_ms))
    }

    fn retract(&self, target: Id) {
        let fields = from_value(json!({ "target": target, "why": "noise" })).unwrap();
        self.ledger().append(Kind::Retract, fields).unwrap();
    }

    /// What blocks a release of `today`, `days` after the claims, which may be 30 days old.
    fn blockers_after(&self, days: i64, today: &Plan) -> Vec<Blocker> {
        let now = DateTime::UNIX_EPOCH + TimeDelta::days(days);
        let requirements = [Requirement {
            replayable: false,
            today,
            present: &Unchanged,
            by_source: false,
            max_age: Some((now, Nanos::secs(30 * 86_400))),
            replays: 0,
        }];
        let history = ReleaseHistory::read(&self.ledger(), &requirements, None).unwrap();
        assert_eq!(history.faults, [""; 0]);
        history.support().next().unwrap().blockers
    }

    fn blockers(&self, today: &Plan) -> Vec<Blocker> {
        self.blockers_after(0, today)
    }
}

fn no_claim(nearest: Id, mismatch: Mismatch) -> [Blocker; 1] {
    let (nearest, mismatches) = (Some(nearest), vec![mismatch]);
    [Blocker::NoClaim {
        nearest,
        mismatches,
    }]
}

#[test]
fn a_claim_supports_only_its_own_build_and_only_until_it_is_old_or_retracted() {
    let (project, today) = (Project::new(), plan("1"));
    let line = project.claim(&today, &[WON; 9]);
    assert_eq!(project.blockers_after(30, &today), []);
    assert_eq!(
        project.blockers(&plan("2")),
        no_claim(
            line,
            Mismatch::Engine {
                files: vec!["ours".into()]
            }
        )
    );
    let age_ns = Nanos::secs(31 * 86_400);
    assert_eq!(
        project.blockers_after(31, &today),
        no_claim(line, Mismatch::TooOld { age_ns })
    );
    project.retract(line);
    let why = "noise".into();
    assert_eq!(
        project.blockers(&today),
        no_claim(line, Mismatch::Retracted { why })
    );
}

#[test]
fn an_undecided_claim_supports_nothing() {
    let (project, today) = (Project::new(), plan("1"));
    let (line, outcome) = (
        project.claim(&today, &[WON; 8]),
        record(&today, &[WON; 8]).verdict.outcome,
    );
    assert_ne!(outcome, Outcome::Pass);
    assert_eq!(
        project.blockers(&today),
        no_claim(line, Mismatch::Outcome { outcome })
    );
}

#[test]
fn a_loss_blocks_a_later_win_until_it_is_retracted() {
    let (project, today) = (Project::new(), plan("1"));
    let line = project.claim(&today, &[LOST; 9]);
    project.claim(&today, &[WON; 9]);
    assert_eq!(project.blockers(&today), [Blocker::FailedAttempt { line }]);
    project.retract(line);
    assert_eq!(project.blockers(&today), []);
}

#[test]
fn a_pass_under_a_looser_bound_is_a_loss_under_today_s() {
    let (project, today, mut loose) = (Project::new(), plan("1"), plan("1"));
    loose.policy.speed.max_ratio = 3.0;
    let line = project.claim(&loose, &[LOST; 9]);
    assert_eq!(project.blockers(&loose), []);
    assert_eq!(project.blockers(&today)[0], Blocker::FailedAttempt { line });
}

#[test]
fn the_rounds_of_undecided_attempts_count_against_a_lucky_one_until_more_wins_outweigh_them() {
    let (project, today) = (Project::new(), plan("1"));
    let attempts = vec![
        project.claim(&today, &[LOST; 2]),
        project.claim(&today, &[WON; 9]),
    ];
    let (reference, scenario) = ("theirs".into(), None);
    let short = Blocker::Rounds {
        reference,
        scenario,
        attempts,
        wins: 9,
        rounds: 11,
    };
    assert_eq!(project.blockers(&today), [short]);
    project.claim(&today, &[WON; 9]);
    assert_eq!(project.blockers(&today), []);
}

#[test]
fn the_rounds_of_a_run_that_was_resumed_count_once() {
    let today = plan("1");
    let mut resumed = record(&today, &[&[LOST][..], &[WON; 13]].concat());
    for (is_resumed, blockers) in [(true, 0), (false, 1)] {
        let project = Project::new();
        resumed.resumes = Some(project.claim(&today, &[LOST])).filter(|_| is_resumed);
        project.append(&resumed);
        assert_eq!(project.blockers(&today).len(), blockers);
    }
}

#[test]
fn a_loss_to_the_baseline_stands_until_that_very_commit_is_beaten() {
    let project = Project::new();
    let line = project.claim(&against_main("slow", "old"), &[LOST; 9]);
    let today = against_main("mended", "new");
    project.claim(&today, &[WON; 9]);
    let commit = "old".into();
    assert_eq!(
        project.blockers(&today),
        [Blocker::BaselineLost { line, commit }]
    );
    project.claim(&against_main("mended", "old"), &[WON; 9]);
    assert_eq!(project.blockers(&today), []);
}
