//! What every view says of a run in its ledger. It is plain text: each view escapes it.

use benchclaim_claim::{
    Agreement, Attempt, Comparison, Entry, Outline, Record, Run, Shift, Status, Trend,
};
use benchclaim_gate::{GateName, GateOutcome, RULE};
use chrono::{DateTime, Utc};

use crate::challenged;
use crate::figures::{counted, part, quality, shown, spent};
use crate::pace::clock_name;
use crate::prose::{Findings, headline};
use crate::sentence::{Statement, sentences};

pub(crate) fn time(time: DateTime<Utc>) -> String {
    time.format("%Y-%m-%d %H:%M").to_string()
}

/// A ratio to three significant digits.
pub(crate) fn times(ratio: f64) -> String {
    let decimals = if ratio > 0.0 {
        (2.0 - ratio.log10().floor()).clamp(0.0, 9.0)
    } else {
        0.0
    };
    format!("{ratio:.*}×", decimals as usize)
}

/// The engine, or what stands in its place.
pub(crate) fn subject(run: &Outline) -> &str {
    run.engine().unwrap_or("Baseline")
}

pub(crate) fn title(run: &Outline) -> String {
    format!("{} on {}", subject(run), run.subject.corpus)
}

pub(crate) fn references(run: &Outline) -> String {
    run.subject.references.join(", ")
}

/// Who was measured against whom, on what.
pub(crate) fn matchup(run: &Outline) -> String {
    let (references, corpus) = (references(run), &run.subject.corpus);
    let lead = match (run.imported, run.replay) {
        (true, _) if run.challenge.is_some() => "imported challenge of ",
        (false, _) if run.challenge.is_some() => "challenge of ",
        (true, Some(_)) => "imported replay of ",
        (true, None) => "imported claim of ",
        (false, Some(_)) => "replay of ",
        (false, None) => "",
    };
    match run.engine() {
        Some(engine) if references.is_empty() => format!("{lead}{engine} on {corpus}"),
        Some(engine) => format!("{lead}{engine} against {references} on {corpus}"),
        None => format!("{lead}baseline of {references} on {corpus}"),
    }
}

/// The verdict as it stands today.
pub(crate) fn verdict(run: &Run) -> String {
    match (&run.refutation, &run.retraction) {
        (Some(why), _) => format!("This line does not verify: {why}"),
        (_, Some((by, why))) => format!("Retracted by line {}: {why}", by.short()),
        _ => match (run.departure, run.challenge) {
            (Some(why), _) => {
                format!("This line says nothing of the claim that it names, since {why}")
            }
            (None, Some((_, fared))) => challenged::outcome(fared).to_owned(),
            (None, None) => headline(&run.record).to_owned(),
        },
    }
}

pub(crate) fn attempt(Attempt { number, of, held }: Attempt) -> String {
    format!("attempt {number} of {of}, {held} held")
}

pub(crate) fn agreement(run: &Outline) -> Option<&'static str> {
    Some(match run.replay.filter(|_| run.is_sound())?.1 {
        Agreement::Agrees => "agrees",
        Agreement::PartlyAgrees => "partly agrees",
        Agreement::Disagrees => "disagrees",
        Agreement::Undecided => "undecided",
    })
}

/// Whether a stranger could replay `record`, if it says.
pub(crate) fn replayable(record: &Record) -> Option<&'static str> {
    Some(match (record.replayable.as_ref()?.is, record.rehearsed) {
        (false, _) => "not replayable",
        (true, false) => "replayable",
        (true, true) => "replayable, and rehearsed",
    })
}

/// The mark of a line that an earlier rule judged.
pub(crate) fn earlier_rule(rule: u32, has_lapsed: bool) -> Option<String> {
    (rule < RULE).then(|| match has_lapsed {
        true => format!("by rule {rule}, and rule {RULE} would not pass it"),
        false => format!("by rule {rule}"),
    })
}

/// What a run found, and then what its challengers found. The figures of a line that does not verify are nobody's finding.
pub(crate) fn sentence(run: &Run) -> Option<String> {
    (run.status() != Status::Unverified).then(|| {
        [sentences(&run.record), challenged::findings(run)]
            .concat()
            .join(" ")
    })
}

/// What a reader must know beside the status.
pub(crate) fn cautions(run: &Outline) -> Vec<String> {
    let subject = &run.subject;
    let cautions = [
        (subject.split != "holdout").then(|| subject.split.clone()),
        (!subject.whole).then(|| "chosen clips".into()),
        run.is_best_of_n().then(|| "best-of-N".into()),
        run.dirty.then(|| "dirty tree".into()),
        (run.replayable == Some(false)).then(|| "not replayable".into()),
        earlier_rule(run.rule, run.has_lapsed),
        challenged::mark(run),
    ];
    cautions.into_iter().flatten().collect()
}

/// The attempt count, a replay's finding, and the cautions.
pub(crate) fn notes(run: &Outline) -> Vec<String> {
    let replay = run.replay.zip(agreement(run));
    let replay =
        replay.map(|((of, _), agreement)| format!("{agreement} (original {})", of.short()));
    let challenge = run.challenge.map(|(of, _)| match run.departure {
        Some(_) => format!("not the claim of line {}", of.short()),
        None => format!("original {}", of.short()),
    });
    let superseded = run.superseded_by.map(|_| "superseded".to_owned());
    run.attempt
        .map(attempt)
        .into_iter()
        .chain(replay)
        .chain(challenge)
        .chain(cautions(run))
        .chain(superseded)
        .collect()
}

/// A line's status, or else its kind.
pub(crate) fn label(entry: &Entry) -> String {
    match entry {
        Entry::Run(run) => run.status().to_string(),
        _ => entry
            .kind()
            .map_or("unread".into(), |kind| kind.to_string()),
    }
}

/// A line in a phrase.
pub(crate) fn what(entry: &Entry) -> String {
    match entry {
        Entry::Run(run) => [vec![matchup(run)], notes(run)].concat().join("; "),
        Entry::Remark(_, remark) => remark.says.to_string(),
        Entry::Unread(_, why) => why.clone(),
        _ => String::new(),
    }
}

/// One gate of one scenario, in words.
pub(crate) struct GateWords<'a> {
    pub(crate) scenario: Option<&'a str>,
    pub(crate) name: GateName,
    pub(crate) outcome: GateOutcome,
    pub(crate) findings: Vec<String>,
}

impl GateWords<'_> {
    pub(crate) fn title(&self) -> String {
        within(&self.name.to_string(), self.scenario)
    }
}

pub(crate) fn within(name: &str, scenario: Option<&str>) -> String {
    scenario.map_or_else(
        || name.to_owned(),
        |scenario| format!("{name} in {scenario}"),
    )
}

/// Whether a run's gates may be shown. Those of a line that does not verify are nobody's finding.
pub(crate) fn has_gates(run: &Outline) -> bool {
    run.engine().is_some() && run.status() != Status::Unverified
}

pub(crate) fn gates(run: &Run) -> Vec<GateWords<'_>> {
    let (record, mut all) = (&run.record, Vec::new());
    for (scenario, gates) in record
        .verdict
        .parts()
        .into_iter()
        .filter(|_| has_gates(run))
    {
        let findings = Findings::of(record, scenario);
        all.extend(gates.each().map(|(name, gate)| {
            let findings = gate
                .checks
                .iter()
                .map(|check| findings.of_check(name, check).text);
            GateWords {
                scenario,
                name,
                outcome: gate.outcome,
                findings: findings.collect(),
            }
        }));
    }
    all
}

/// The ratios of a run, unless it does not verify.
pub(crate) fn comparisons(run: &Run) -> Vec<Comparison<'_>> {
    if has_gates(run) {
        run.record.comparisons()
    } else {
        Vec::new()
    }
}

/// What a run says of each rival, unless it does not verify.
pub(crate) fn statements(run: &Run) -> Vec<Statement<'_>> {
    match has_gates(run) {
        true => Statement::all(&run.record),
        false => Vec::new(),
    }
}

/// The statements that come nearest to their bound on time and have the highest footprint, each with its ratio.
pub(crate) fn worst<'a>(all: &[Statement<'a>]) -> [Option<(Statement<'a>, f64)>; 2] {
    let slowest = Statement::worst(all, Statement::share_of_time_bound);
    [
        slowest.and_then(|(one, _)| Some((one, one.time_ratio()?))),
        Statement::worst(all, |one| one.pair.footprint),
    ]
}

/// A header and a row for each tool. The first two columns are text.
pub(crate) fn tool_table(run: &Run) -> (Vec<String>, Vec<Vec<String>>) {
    let metric = &run.record.evidence.metric;
    let header = [
        "tool",
        "part",
        &metric.name,
        "best round",
        "median",
        "clip p50",
        "clip p99",
        "footprint",
    ];
    let mut rows = Vec::new();
    for (scenario, tools) in run.record.evidence.parts() {
        rows.extend(tools.iter().map(|tool| {
            let (rounds, latency) = (tool.timing.rounds, tool.timing.latency);
            let spans = [
                rounds.map(|r| r.best_ns),
                rounds.map(|r| r.median_ns),
                latency.map(|l| l.p50_ns),
                latency.map(|l| l.p99_ns),
            ];
            [
                &[
                    within(&tool.name, scenario),
                    part(tool),
                    quality(tool, metric),
                ][..],
                &spans.map(shown),
                &[shown(spent(tool))],
            ]
            .concat()
        }));
    }
    (header.map(str::to_owned).into(), rows)
}

pub(crate) fn replay_command(run: &Outline) -> String {
    let original = (run.replay.map(|(of, _)| of)).or(run.challenge.map(|(of, _)| of));
    let original = original.unwrap_or(run.id);
    format!("bench replay {}", original.short())
}

/// `2 of 3 claims hold`, and whether that is all of at least one.
pub(crate) fn tally(runs: &[&Outline]) -> (String, bool) {
    let claims = runs.iter().filter(|run| run.engine().is_some()).count();
    let held = runs
        .iter()
        .filter(|run| run.status() == Status::Holds)
        .count();
    let verb = if claims == 1 { "holds" } else { "hold" };
    let text = match claims {
        0 => "No claims yet".to_owned(),
        _ => format!("{held} of {} {verb}", counted(claims as u64, "claim")),
    };
    (text, held > 0 && held == claims)
}

pub(crate) fn trend_title(trend: &Trend) -> String {
    within(
        &format!(
            "{} against {} on {}",
            trend.engine, trend.reference, trend.corpus
        ),
        trend.scenario,
    )
}

/// What a trend follows, with its clock.
pub(crate) fn measure(trend: &Trend) -> String {
    (trend.clock).map_or_else(
        || trend.measure.to_string(),
        |clock| clock_name(clock).into(),
    )
}

/// The trends of each engine against each reference.
pub(crate) fn matchups<'t, 'a>(trends: &'t [Trend<'a>]) -> impl Iterator<Item = &'t [Trend<'a>]> {
    trends.chunk_by(|a, b| trend_title(a) == trend_title(b))
}

pub(crate) fn trend_caution(trends: &[Trend]) -> Option<&'static str> {
    let mut points = trends.iter().flat_map(|trend| &trend.points);
    let caution = "Some of these runs were judged by plain best-of-N.";
    points.any(|(run, _)| run.is_best_of_n()).then_some(caution)
}

pub(crate) fn shift(trend: &Trend, shift: &Shift) -> String {
    let run = trend.points[shift.at].0;
    let commit = run
        .commit
        .as_ref()
        .map(|commit| format!(", commit {commit:.10}"));
    format!(
        "{} {} from {} to {} at line {}{}",
        measure(trend),
        if shift.after > shift.before {
            "rose"
        } else {
            "fell"
        },
        times(shift.before),
        times(shift.after),
        run.id.short(),
        commit.unwrap_or_default()
    )
}
