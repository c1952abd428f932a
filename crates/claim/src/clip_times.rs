//! Each clip's own time, from a line's evidence file of clips.

use benchclaim_ledger::Store;
use benchclaim_types::Nanos;
use serde::Deserialize;

use crate::Record;

/// The part of a row of the evidence file that is about time.
#[derive(Deserialize)]
struct Row {
    clip: String,
    time_ns: Option<Nanos>,
}

/// The median times of the engine and of one reference on one clip, by the wall clock.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClipTime {
    /// The clip's id.
    pub clip: String,
    /// The engine's time.
    pub engine: Nanos,
    /// The reference's time.
    pub reference: Nanos,
}

impl ClipTime {
    /// The engine's time over the reference's.
    pub fn ratio(&self) -> f64 {
        self.engine.0 as f64 / self.reference.0 as f64
    }
}

impl Record {
    /// For each of its [`comparisons`](Self::comparisons), the clips on which both tools were timed,
    /// with the engine's worst first. There are none unless `evidence` has its file of clips.
    pub fn clip_times(&self, evidence: &Store) -> Option<Vec<Vec<ClipTime>>> {
        self.plan.engine()?;
        let bytes = evidence.get(&self.files.clips?).ok()?;
        let rows = serde_json::Deserializer::from_slice(&bytes).into_iter();
        let rows: Vec<Row> = rows.collect::<Result<_, _>>().ok()?;
        let of_tools: Vec<&[Row]> = rows.chunks(self.evidence.clips.max(1) as usize).collect();
        let time = |row: &Row| row.time_ns.filter(|time| time.0 > 0);
        let pair = |(own, other): (&Row, &Row)| {
            Some(ClipTime {
                clip: own.clip.clone(),
                engine: time(own)?,
                reference: time(other)?,
            })
        };
        let mut all = Vec::new();
        for scenario in of_tools.chunks(self.plan.tools.len()) {
            let (engine, references) = scenario.split_first()?;
            for reference in references {
                let mut times: Vec<_> = engine.iter().zip(*reference).filter_map(pair).collect();
                times.sort_by(|a, b| b.ratio().total_cmp(&a.ratio()));
                all.push(times);
            }
        }
        Some(all)
    }
}
