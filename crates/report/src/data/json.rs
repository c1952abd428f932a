//! A report as JSON.

use benchclaim_claim::{Board, Place, Run, Shift, Trend};
use serde_json::{Map, Value, json};

use super::columns::{RUN, TOOL, ToolRow, tool_rows};
use crate::{Report, words};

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
    RUN.map(|(name, value)| (name, value(run)))
        .into_iter()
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
        "tools": board.places.iter().map(place).collect::<Value>(),
    })
}

impl Report<'_> {
    /// The paired ratios of each claim over time, with their change points.
    pub fn trends_json(&self) -> Value {
        let trend = |trend: &Trend| {
            let point = |(run, ratio): &(&Run, f64)| json!({ "line": run.id, "ratio": ratio, "best_of_n": run.is_best_of_n() });
            let shift = |shift: &Shift| json!({ "line": trend.points[shift.at].0.id, "before": shift.before, "after": shift.after });
            json!({
                "corpus": trend.corpus, "engine": trend.engine, "reference": trend.reference, "scenario": trend.scenario,
                "measure": trend.measure,
                "points": trend.points.iter().map(point).collect::<Value>(),
                "changes": trend.shifts.iter().map(shift).collect::<Value>(),
            })
        };
        Trend::all(&self.runs).iter().map(trend).collect()
    }

    /// Every run, the ids of the current claims, the leaderboards and the trends, on one line.
    pub fn json(&self) -> String {
        // Each run is made into text at once, since a tree of them all would be ten times the size.
        let runs: Vec<String> = self.runs.iter().map(|one| run(one).to_string()).collect();
        format!(
            "{{\"problems\":{},\"current\":{},\"runs\":[{}],\"leaderboards\":{},\"trends\":{}}}\n",
            json!(self.history.problems()),
            self.featured
                .iter()
                .map(|run| json!(run.id))
                .collect::<Value>(),
            runs.join(","),
            Board::all(&self.runs).iter().map(board).collect::<Value>(),
            self.trends_json(),
        )
    }
}
