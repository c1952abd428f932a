//! A report as JSON.

use std::iter::once_with;

use benchclaim_claim::{Board, Outline, Place, Run, Shift, Trend};
use serde_json::{Map, Value, json};

use super::columns::{FOUND, RUN, TOOL, ToolRow, tool_rows};
use crate::{Piece, Report, words};

fn run(run: &Run) -> Value {
    let tool = |row: &ToolRow| {
        TOOL.iter()
            .map(|(name, value)| ((*name).to_owned(), value(row)))
            .collect::<Map<_, _>>()
    };
    let gate = |gate: &words::GateWords| json!({ "scenario": gate.scenario, "gate": gate.name, "outcome": gate.outcome, "findings": gate.findings });
    let more = [
        ("verdict", json!(words::verdict(run))),
        ("replay_command", json!(words::replay_command(run))),
        ("replays", json!(run.replays)),
        ("signers", json!(run.signers)),
        ("gates", words::gates(run).iter().map(gate).collect()),
        ("tools", tool_rows(run).iter().map(tool).collect()),
    ];
    (RUN.into_iter().chain(FOUND))
        .map(|(name, value)| (name, value(run)))
        .chain(more)
        .collect()
}

fn board(board: &Board) -> Value {
    let record = &board.latest.record;
    let place = |place: &Place| {
        json!({
            "rank": place.rank, "tool": place.tool.name, "line": place.run.id,
            "quality": record.evidence.metric.value(&place.tool.metrics),
            "time_ratio": place.time, "footprint_ratio": place.footprint,
        })
    };
    json!({
        "corpus": record.plan.corpus.name, "corpus_digest": record.plan.corpus.digest, "options": record.plan.corpus.options,
        "scenario": board.scenario, "metric": record.evidence.metric.name, "relative_to": board.anchor,
        "clock": record.plan.policy.of_part(board.scenario).speed.clock,
        "tools": board.places.iter().map(place).collect::<Value>(),
    })
}

/// The pieces of `items` between `open` and `close`, with commas between the items.
fn list<'a, I: IntoIterator<Item = Piece> + 'a>(
    open: String,
    items: impl Iterator<Item = I> + 'a,
    close: String,
) -> impl Iterator<Item = Piece> + 'a {
    let item = |(at, item): (usize, I)| (at > 0).then(|| Ok(",".into())).into_iter().chain(item);
    [Ok(open)]
        .into_iter()
        .chain(items.enumerate().flat_map(item))
        .chain([Ok(close)])
}

fn trend(trend: Trend<'_>) -> impl Iterator<Item = Piece> {
    let shift = |shift: &Shift| json!({ "line": trend.points[shift.at].0.id, "before": shift.before, "after": shift.after });
    let open = format!(
        r#"{{"changes":{},"clock":{},"corpus":{},"engine":{},"measure":{},"points":["#,
        trend.shifts.iter().map(shift).collect::<Value>(),
        json!(trend.clock),
        json!(trend.corpus),
        json!(trend.engine),
        json!(trend.measure),
    );
    let (reference, scenario) = (json!(trend.reference), json!(trend.scenario));
    let close = format!(r#"],"reference":{reference},"scenario":{scenario}}}"#);
    let point = |(run, ratio): (&Outline, f64)| {
        [Ok(
            json!({ "line": run.id, "ratio": ratio, "best_of_n": run.is_best_of_n() }).to_string(),
        )]
    };
    list(open, trend.points.into_iter().map(point), close)
}

impl Report<'_> {
    fn trends(&self, close: &str) -> impl Iterator<Item = Piece> {
        list(
            "[".into(),
            Trend::all(&self.runs).into_iter().map(trend),
            close.into(),
        )
    }

    /// The paired ratios of each claim over time, with their change points, on one line.
    pub fn trends_json(&self) -> impl Iterator<Item = Piece> {
        self.trends("]\n")
    }

    /// Every run, the ids of the current claims, the leaderboards and the trends, on one line.
    pub fn json(&self) -> impl Iterator<Item = Piece> {
        let open = format!(
            r#"{{"problems":{},"current":{},"runs":["#,
            json!(self.history.problems()),
            self.featured
                .iter()
                .map(|run| json!(run.id))
                .collect::<Value>(),
        );
        let runs = self
            .runs
            .iter()
            .map(|one| [self.history.load(one).map(|one| run(&one).to_string())]);
        let boards = || {
            let sources = self.history.load_all(&Board::sources(&self.runs))?;
            let boards: Value = Board::all(&sources).iter().map(board).collect();
            Ok(format!(r#","leaderboards":{boards},"trends":"#))
        };
        list(open, runs, "]".into())
            .chain(once_with(boards))
            .chain(self.trends("]}\n"))
    }
}
