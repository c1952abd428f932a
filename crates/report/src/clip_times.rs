//! The engine's ratio to each reference, clip by clip.

use benchclaim_claim::{ClipTime, Comparison, Record};
use benchclaim_gate::ClipTimes;
use benchclaim_ledger::Store;

use crate::pace::pace;
use crate::style::{heading, paint, table};
use crate::words::within;

/// The times of the engine and of one reference on each clip.
pub(crate) struct ClipTable {
    pub(crate) title: String,
    pub(crate) header: [String; 4],
    /// The clips that are shown, with the engine's worst first.
    pub(crate) rows: Vec<Vec<String>>,
    /// The geometric mean, and how many clips the engine lost.
    pub(crate) summary: String,
}

impl ClipTable {
    /// A table of up to `limit` rows for each reference that the engine's time can be compared with.
    pub(crate) fn all(record: &Record, evidence: &Store, limit: usize) -> Vec<Self> {
        let times = record.clip_times(evidence).unwrap_or_default();
        let pairs = record.comparisons().into_iter().zip(times);
        let timed = pairs.filter(|(pair, times)| pair.median.is_some() && times.len() > 1);
        timed
            .filter_map(|(pair, times)| Self::of(&pair, &times, limit))
            .collect()
    }

    fn of(pair: &Comparison, times: &[ClipTime], limit: usize) -> Option<Self> {
        let both: Vec<_> = times
            .iter()
            .map(|time| (time.engine, time.reference))
            .collect();
        let (all, rival) = (ClipTimes::of(&both)?, &pair.reference.name);
        let row = |time: &ClipTime| {
            let (own, other) = (time.engine.to_string(), time.reference.to_string());
            vec![time.clip.clone(), own, other, pace(time.ratio())]
        };
        let cut = (times.len() > limit)
            .then(|| format!(" These are the worst {limit}, and `bench show --clips` gives all."));
        Some(Self {
            title: within(&format!("Each clip against {rival}"), pair.scenario),
            header: ["clip", &pair.engine.name, rival, "ratio"].map(str::to_owned),
            rows: times.iter().take(limit).map(row).collect(),
            summary: format!(
                "The geometric mean is {}, by the wall clock; slower on {} of {}.{}",
                pace(all.geometric_mean),
                all.slower,
                all.clips,
                cut.unwrap_or_default()
            ),
        })
    }
}

/// Each clip's ratio to each reference, for a terminal: the worst `limit`, and the geometric mean of all.
/// It is empty unless `evidence` has the line's file of clips.
pub fn clip_times(record: &Record, evidence: &Store, limit: usize) -> String {
    let show = |clips: ClipTable| {
        let rows = table(&clips.header.each_ref().map(String::as_str), 1, clips.rows);
        let summary = paint(anstyle::Style::new(), clips.summary);
        format!("{}{rows}  {summary}\n", heading(clips.title))
    };
    ClipTable::all(record, evidence, limit)
        .into_iter()
        .map(show)
        .collect()
}
