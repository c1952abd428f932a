use serde_json::{Value, json};

use super::{Prepared, figure, folder, score, wav};

pub(super) fn rttm(recording: &str, turns: &[(&str, f64, f64)]) -> String {
    let line = |(speaker, start, length): &(&str, f64, f64)| {
        format!("SPEAKER {recording} 1 {start} {length} <NA> <NA> {speaker} <NA> <NA>\n")
    };
    turns.iter().map(line).collect()
}

/// The error rate, and the seconds of speech.
fn der(truth: &[(&str, f64, f64)], system: &[(&str, f64, f64)], options: &Value) -> (f64, f64) {
    let metrics = score("diarize", &rttm("r", truth), &rttm("r", system), options)
        .unwrap()
        .metrics;
    (figure(&metrics, "der"), figure(&metrics, "speech_seconds"))
}

#[test]
fn the_collar_is_per_side() {
    let (truth, late) = (
        [("A", 0.0, 5.0), ("B", 5.0, 5.0)],
        [("x", 0.0, 5.2), ("y", 5.2, 4.8)],
    );
    assert_eq!(der(&truth, &late, &json!({"collar": 0.25})), (0.0, 9.0));
    assert_eq!(der(&truth, &late, &json!({})), (0.02, 10.0));
}

#[test]
fn the_rate_is_not_clamped() {
    assert_eq!(
        der(&[("A", 5.0, 5.0)], &[("x", 0.0, 15.0)], &json!({})),
        (2.0, 5.0)
    );
}

#[test]
fn overlap_counts_once_for_each_speaker_unless_it_is_skipped() {
    let (truth, system) = (
        [("A", 0.0, 10.0), ("B", 5.0, 10.0)],
        [("x", 0.0, 8.0), ("y", 8.0, 7.0)],
    );
    assert_eq!(der(&truth, &system, &json!({})), (0.25, 20.0));
    assert_eq!(
        der(&truth, &system, &json!({"skip_overlap": true})),
        (0.0, 10.0)
    );
}

#[test]
fn a_speaker_who_overlaps_themself_counts_once() {
    let twice = [("A", 0.0, 7.0), ("A", 4.0, 6.0)];
    assert_eq!(
        der(&twice, &twice[..], &json!({"skip_overlap": true})),
        (0.0, 10.0)
    );
}

#[test]
fn rttm_reads_the_same_however_it_is_written() {
    let truth = rttm("m.1", &[("A", 0.5, 2.0), ("B", 2.5, 2.0)]);
    for system in [
        ";; by hand\r\nSPKR-INFO m.1 1 <NA> <NA> <NA> unknown a <NA>\r\nSPEAKER m.1 1  2.5  2 <NA> <NA> b <NA>\r\n\r\nspeaker m.1 0 .5 2e0 <NA> <NA> a",
        "SPEAKER\tm.1\t1\t0,5\t2\t<NA>\t<NA>\tSpeaker 1\t<NA>\t<NA>\nSPEAKER\tm.1\t1\t2,5\t2\t<NA>\t<NA>\tSpeaker 2\t0,9\t<NA>\t\n",
        "Run 4\ntype,file,channel,start,length\nSPEAKER,m.1,1,0.5,2,,,0,,\nSPEAKER,m.1,1,2.5,2,,,1,,\n,,,,\n",
        "SPEAKER m.1.wav 1 0.5 2 <NA> <NA> 0 <NA> <NA>\rSPEAKER m.1.wav 1 2.5 2 <NA> <NA> 1 <NA> <NA>\r",
    ] {
        let scores = score("diarize", &truth, system, &json!({})).unwrap();
        assert_eq!(figure(&scores.metrics, "der"), 0.0, "{system}");
    }
}

#[test]
fn bad_turns_are_refused_by_line() {
    let good = rttm("r", &[("A", 0.0, 1.0)]);
    for bad in [
        "SPEAKER r 1 0 -1 <NA> <NA> A",
        "SPEAKER r 1 nan 1 <NA> <NA> A <NA> <NA>",
        "SPEAKER r 1 0 1",
        "SPEAKR r 1 0 1 <NA> <NA> A",
        "oops",
    ] {
        let error = score("diarize", &good, &format!("{good}{bad}"), &json!({})).unwrap_err();
        assert!(error.contains("predictions, line 2: "), "{error}");
    }
    assert!(score("diarize", &good, "not rttm at all", &json!({})).is_err());
    assert!(score("diarize", &good, &good, &json!({"collar": -1})).is_err());
}

#[test]
fn a_recording_with_no_prediction_is_missed_and_reported() {
    let [a, b] = ["a", "b"].map(|id| rttm(id, &[("A", 0.0, 1.0)]));
    let scores = score("diarize", &format!("{a}{b}"), &a, &json!({})).unwrap();
    assert_eq!(
        (figure(&scores.metrics, "der"), &scores.more["missing"]),
        (0.5, &json!(["b"]))
    );
}

#[test]
fn a_corpus_pins_its_regions_and_shares_an_rttm() {
    let labels = rttm("a", &[("A", 0.0, 2.0)]) + &rttm("b", &[("B", 0.0, 1.0)]);
    let data = folder(&[
        ("a.wav", &wav(2.0)),
        ("b.wav", &wav(1.0)),
        ("all.rttm", labels.as_bytes()),
        ("all.uem", b"a 1 0 1\nb 1 0 1\n"),
    ]);
    let corpus = Prepared::import(
        "diarize",
        data.path(),
        &json!({"uem": data.path().join("all.uem")}),
    )
    .unwrap();
    let answer = rttm("whatever", &[("x", 0.0, 1.0)]);
    let metrics = corpus.pooled(&[answer.as_bytes(), b""], None).unwrap();
    assert_eq!(
        ["der", "speech_seconds", "audio_seconds"].map(|name| figure(&metrics, name)),
        [0.5, 2.0, 3.0]
    );
    assert!(
        corpus
            .pooled(&[b"hello", b""], None)
            .unwrap_err()
            .detail
            .contains("not an RTTM turn")
    );
    assert!(
        corpus
            .pooled(&[labels.as_bytes(), b""], None)
            .unwrap_err()
            .detail
            .contains("2 recordings")
    );
}
