//! Records from the ledger of FFai (<https://github.com/Remade-With-Rust/FFAI>).
//!
//! They hold no samples, so they can never be claims. They do hold each tool's headline figures, and
//! [`audit`] asks whether FFai's own rules lead from those to the recorded gate results.

use std::fmt;

use benchclaim_gate::GateName;
use benchclaim_types::schemars;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// FFai's quality band: within 5% of the best reference's loss or, in later records, 0.25 points.
const BAND: (f64, f64) = (1.05, 0.0025);

/// A gate result that the record's own figures do not bear out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Flag {
    /// The gate.
    pub gate: GateName,
    /// What is wrong.
    pub fault: Fault,
}

/// How a gate result and the figures part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The figures give the opposite outcome.
    Opposite,
    /// The result quotes a figure that is not the engine's.
    Misquoted,
    /// The engine or its references lack the figure that the gate compares.
    Unmeasured,
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = match self.fault {
            Fault::Opposite => "is the opposite of what its figures give",
            Fault::Misquoted => "quotes figures that are not the engine's",
            Fault::Unmeasured => "is decided on figures that it does not have",
        };
        write!(f, "{} {fault}", self.gate)
    }
}

/// Whether a record's verdict follows from its figures.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "result", rename_all = "snake_case")]
pub enum Audit {
    /// Every gate that was decided follows.
    Supported,
    /// Gates were decided, but the record has no engine and so nothing to check them by.
    Uncheckable,
    /// Some gate does not follow.
    Unsupported {
        /// Each such gate.
        flags: Vec<Flag>,
    },
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Supported => f.write_str("its verdict follows from its figures"),
            Self::Uncheckable => f.write_str("it has a verdict, and no figures to check that by"),
            Self::Unsupported { flags } => {
                let flags: Vec<String> = flags.iter().map(Flag::to_string).collect();
                write!(
                    f,
                    "its own figures do not support its verdict: {}",
                    flags.join("; ")
                )
            }
        }
    }
}

/// Works out each decided gate again. Returns `None` if `record` is not one of FFai's.
pub(crate) fn audit(record: &Value) -> Option<Audit> {
    record["id"].as_str()?;
    let results = record["gates"]["results"].as_array()?;
    let decided = results
        .iter()
        .filter(|result| result["outcome"] == "pass" || result["outcome"] == "fail");
    let decided: Vec<&Value> = decided.collect();
    if record["engine"].is_null() && !decided.is_empty() {
        return Some(Audit::Uncheckable);
    }
    let flag = |result: &&Value| {
        let gate = GateName::deserialize(&result["kind"]).ok()?;
        let fault = match reckon(gate, record, result) {
            None => Fault::Unmeasured,
            Some(Reckoning { passes, .. }) if passes != (result["outcome"] == "pass") => {
                Fault::Opposite
            }
            Some(Reckoning {
                quoted_rightly: false,
                ..
            }) => Fault::Misquoted,
            Some(_) => return None,
        };
        Some(Flag { gate, fault })
    };
    let flags: Vec<Flag> = decided.iter().filter_map(flag).collect();
    Some(if flags.is_empty() {
        Audit::Supported
    } else {
        Audit::Unsupported { flags }
    })
}

struct Reckoning {
    passes: bool,
    quoted_rightly: bool,
}

/// What the figures say of one gate, if the record has them.
fn reckon(gate: GateName, record: &Value, result: &Value) -> Option<Reckoning> {
    let (engine, detail) = (
        &record["engine"],
        result["detail"].as_str().unwrap_or_default(),
    );
    let references = || record["references"].as_array().into_iter().flatten();
    let (figure, passes) = match gate {
        GateName::Correctness => return correctness(engine, detail),
        GateName::Quality => {
            let loss = |tool: &Value| match record["task"].as_str() {
                Some("ocr") => tool["cer"].as_f64(),
                Some("detect") => tool["map50"].as_f64().map(|map| 1.0 - map),
                _ => tool["wer"].as_f64(),
            };
            let matched =
                references().filter(|tool| tool["config"]["decode"] == engine["config"]["decode"]);
            let (ours, best) = (loss(engine)?, matched.filter_map(loss).reduce(f64::min)?);
            let slack = if detail.contains("pp absolute") {
                BAND.1
            } else {
                0.0
            };
            (ours, ours <= best * BAND.0 || ours <= best + slack)
        }
        GateName::Speed => {
            let speed = |tool: &Value| tool["rtf_warm"].as_f64();
            let ours = speed(engine)?;
            (
                ours,
                ours >= references().filter_map(speed).reduce(f64::max)?,
            )
        }
        GateName::Footprint => {
            let key = if engine["steady_bytes"].is_number() {
                "steady_bytes"
            } else {
                "peak_bytes"
            };
            let mib = |tool: &Value| tool[key].as_f64().map(|bytes| bytes / f64::from(1 << 20));
            let ours = mib(engine)?;
            (ours, ours <= references().filter_map(mib).reduce(f64::min)?)
        }
    };
    let close = |quoted: f64| (quoted - figure).abs() <= 1e-6 * figure.abs();
    Some(Reckoning {
        passes,
        quoted_rightly: result["metric"].as_f64().is_none_or(close),
    })
}

fn correctness(engine: &Value, detail: &str) -> Option<Reckoning> {
    let (ok, total) = (
        engine["clips_ok"].as_u64()?,
        engine["clips_total"].as_u64()?,
    );
    let quoted = detail.split_once(" holdout clips").map(|(count, _)| count);
    Some(Reckoning {
        passes: ok == total && total > 0,
        quoted_rightly: quoted.is_none_or(|count| count == format!("{ok}/{total}")),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn record() -> Value {
        let result = |kind, metric: Value, detail| json!({ "kind": kind, "outcome": "pass", "metric": metric, "detail": detail });
        json!({
            "id": "bench-asr-1", "task": "asr",
            "engine": { "clips_ok": 4, "clips_total": 4, "wer": 0.012, "rtf_warm": 30.0, "peak_bytes": 1 << 20 },
            "references": [
                { "wer": 0.01, "rtf_warm": 20.0, "peak_bytes": 2 << 20 },
                { "wer": 0.001, "config": { "decode": "larger" } },
            ],
            "gates": { "results": [
                result("correctness", Value::Null, "4/4 holdout clips processed"),
                result("quality", json!(0.012), "band +5% relative or +0.25 pp absolute"),
                result("speed", json!(30.0), ""),
                result("footprint", json!(1.0), ""),
            ] },
        })
    }

    #[test]
    fn each_way_for_a_gate_to_part_from_the_figures_is_flagged() {
        assert_eq!(audit(&record()), Some(Audit::Supported));
        for (pointer, value, gate, fault) in [
            (
                "/engine/clips_ok",
                json!(3),
                GateName::Correctness,
                Fault::Opposite,
            ),
            (
                "/gates/results/0/detail",
                json!("9/9 holdout clips"),
                GateName::Correctness,
                Fault::Misquoted,
            ),
            (
                "/gates/results/1/detail",
                json!("band +5% relative"),
                GateName::Quality,
                Fault::Opposite,
            ),
            (
                "/engine/wer",
                Value::Null,
                GateName::Quality,
                Fault::Unmeasured,
            ),
            (
                "/engine/rtf_warm",
                json!(25.0),
                GateName::Speed,
                Fault::Misquoted,
            ),
            (
                "/gates/results/2/outcome",
                json!("fail"),
                GateName::Speed,
                Fault::Opposite,
            ),
            (
                "/references/0/peak_bytes",
                json!(5),
                GateName::Footprint,
                Fault::Opposite,
            ),
        ] {
            let mut edited = record();
            *edited.pointer_mut(pointer).unwrap() = value;
            let flags = vec![Flag { gate, fault }];
            assert_eq!(
                audit(&edited),
                Some(Audit::Unsupported { flags }),
                "{pointer}"
            );
        }
    }

    #[test]
    fn a_verdict_without_an_engine_cannot_be_checked_and_other_json_is_no_record() {
        let mut edited = record();
        edited["engine"] = Value::Null;
        assert_eq!(audit(&edited), Some(Audit::Uncheckable));
        assert_eq!(audit(&json!([1])), None);
    }
}
