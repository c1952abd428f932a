//! What Whisper's normalisers, jiwer and pyannote.metrics gave for real data.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_speech::normalize::Mode;
use benchclaim_text::{Counts, Keyed, Side, count_chars, count_words};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::diarize::rttm;
use super::{Prepared, figure, folder, score_files};

fn shared(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("BENCH_TEST_DATA").expect("set BENCH_TEST_DATA")).join(path)
}

fn rows(name: &str, count: usize) -> Vec<Value> {
    let text = fs::read_to_string(shared(&format!("oracles/speech/{name}.jsonl"))).unwrap();
    let rows: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(rows.len(), count);
    rows
}

fn text<'a>(row: &'a Value, key: &str) -> &'a str {
    row[key].as_str().unwrap()
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn normalisers_equal_whispers() {
    for row in rows("normalize", 1224) {
        for mode in [Mode::English, Mode::Basic] {
            assert_eq!(
                mode.apply(text(&row, "input")),
                text(&row, &mode.to_string()),
                "{row}"
            );
        }
    }
}

fn expected(row: &Value, key: &str) -> Counts {
    let [hits, substitutions, deletions, insertions] = Deserialize::deserialize(&row[key]).unwrap();
    Counts {
        hits,
        substitutions,
        deletions,
        insertions,
    }
}

/// Our counts and jiwer's: of words and characters, before and after normalising.
fn both(row: &Value, truth: &str, heard: &str) -> Vec<(Counts, Counts)> {
    let modes = [(Mode::None, ""), (Mode::English, "_en")].into_iter();
    let counts = modes.flat_map(|(mode, suffix)| {
        let (truth, heard) = (mode.apply(truth), mode.apply(heard));
        [
            ("word", count_words(&truth, &heard)),
            ("char", count_chars(truth.trim(), heard.trim())),
        ]
        .map(|(unit, ours)| (ours, expected(row, &format!("{unit}{suffix}"))))
    });
    counts.collect()
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn every_pair_has_jiwers_counts() {
    let files = ["clean", "other"]
        .into_iter()
        .flat_map(|set| ["ref", "hyp.rnnt"].map(|side| (set, side)));
    let mut texts = HashMap::new();
    for (set, side) in files {
        let path = shared(&format!("data/asr/pairs/test-{set}.{side}.tsv"));
        let text = std::fs::read_to_string(&path).unwrap();
        let keyed = Keyed::parse(&path, &text, Side::Truth).unwrap();
        texts.extend(
            keyed
                .entries
                .into_iter()
                .map(|entry| ((side, entry.id), entry.text)),
        );
    }
    for row in rows("wer_pairs", 4166) {
        let [truth, heard] =
            ["ref", "hyp.rnnt"].map(|side| &texts[&(side, text(&row, "id").to_owned())]);
        for (ours, theirs) in both(&row, truth, heard) {
            assert_eq!(ours, theirs, "{row}");
        }
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn every_long_call_has_jiwers_totals() {
    rows("wer_longform", 18).par_iter().for_each(|row| {
        let read = |side: &str| {
            fs::read_to_string(shared(&format!(
                "data/asr/earnings21/{}.{side}.txt",
                text(row, "id")
            )))
            .unwrap()
        };
        for (ours, theirs) in both(
            row,
            &read("ref"),
            &read(&format!("hyp.{}", text(row, "system"))),
        ) {
            assert_eq!(
                (ours.errors(), ours.reference_len()),
                (theirs.errors(), theirs.reference_len()),
                "{row}"
            );
        }
    });
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn pooled_rates_equal_jiwers() {
    for row in rows("wer_pooled", 5) {
        let (set, system) = (text(&row, "set"), text(&row, "system"));
        let truth = shared(&if set == "clips" {
            "data/asr/LibriSpeech".into()
        } else {
            format!("data/asr/pairs/{set}.ref.tsv")
        });
        let heard = shared(&format!("data/asr/pairs/{set}.hyp.{system}.tsv"));
        for (mode, suffix) in [("none", ""), ("english", "_en")] {
            let metrics = score_files("asr", &truth, &heard, &json!({"normalize": mode}))
                .unwrap()
                .metrics;
            for name in ["wer", "cer"] {
                assert_eq!(
                    metrics[name],
                    row[format!("{name}{suffix}")].as_f64(),
                    "{row}"
                );
            }
        }
    }
}

fn assert_der(ours: &Value, theirs: &Value, row: &Value) {
    let names = [
        ("der", "der"),
        ("speech_seconds", "total"),
        ("missed_seconds", "miss"),
        ("false_alarm_seconds", "fa"),
        ("confusion_seconds", "conf"),
    ];
    for (our, their) in names {
        assert!(
            (ours[our].as_f64().unwrap() - theirs[their].as_f64().unwrap()).abs() < 1e-6,
            "{ours} against {row}"
        );
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn der_equals_pyannotes_on_real_meetings() {
    let mut runs = HashMap::new();
    for row in rows("der", 520) {
        let file = |name: &str| shared(&format!("data/diarize/{}/{name}", text(&row, "set")));
        let options = json!({"collar": row["collar"], "skip_overlap": row["skip_overlap"], "uem": row["uem"].as_str().map(|name| file(&format!("{name}.uem")))});
        let system = file(&format!("sys.{}.rttm", text(&row, "system")));
        let scores = runs
            .entry((system.clone(), options.to_string()))
            .or_insert_with(|| {
                json!(score_files("diarize", &file("ref.rttm"), &system, &options).unwrap())
            });
        let ours = if row["file"] == "ALL" {
            &scores["metrics"]
        } else {
            &scores["recordings"][text(&row, "file")]
        };
        assert_der(ours, &row["pyannote"], &row);
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn der_equals_pyannotes_at_the_edges_and_md_evals_for_self_overlap() {
    for row in rows("der_edge", 44) {
        let [truth, system] =
            ["ref", "sys"].map(|side| rttm("r", &Vec::deserialize(&row[side]).unwrap()));
        let regions = row["uem"].as_array().into_iter().flatten();
        let uem: String = regions
            .map(|span| format!("r 1 {} {}\n", span[0], span[1]))
            .collect();
        let files = folder(&[
            ("truth", truth.as_bytes()),
            ("system", system.as_bytes()),
            ("uem", uem.as_bytes()),
        ]);
        let path = |name| files.path().join(name);
        let options = json!({"collar": row["collar"], "skip_overlap": row["skip_overlap"], "uem": (!uem.is_empty()).then(|| path("uem"))});
        let ours = json!(
            score_files("diarize", &path("truth"), &path("system"), &options)
                .unwrap()
                .metrics
        );
        if text(&row, "case").starts_with("self_overlap") {
            assert_eq!(ours["der"], row["md_eval"]["der"]);
        } else {
            assert_der(&ours, &row["pyannote"], &row);
        }
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn real_corpora_import_and_are_measured() {
    let excerpts =
        Prepared::import("diarize", &shared("data/diarize/excerpts"), &json!({})).unwrap();
    let metrics = excerpts.pooled(&[&b""[..]; 6], None).unwrap();
    assert_eq!(
        (
            figure(&metrics, "der"),
            figure(&metrics, "audio_seconds").round()
        ),
        (1.0, 180.0)
    );
    let books = Prepared::import("asr", &shared("data/asr/LibriSpeech"), &json!({})).unwrap();
    assert_eq!((books.clips().len(), books.warnings.len()), (56, 0));
}
