//! A task under an outside scorer, given that scorer's replies.
#![allow(clippy::unwrap_used)]

use benchclaim_scoring::{BadReply, OutsideScorer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::support::{Files, Run, options};

#[allow(dead_code)]
#[path = "../../scoring/tests/support/mod.rs"]
mod support;

fn find(task: &str) -> &'static benchclaim_scoring::Definition {
    benchclaim_tasks::find(task).unwrap().definition
}

fn settings() -> Value {
    json!({"scorer": "mine", "metric": "bleu", "direction": "higher", "scale": 100})
}

fn two_clips(files: &Files) -> Run {
    for (name, text) in [("a.txt", "1"), ("a.gt.txt", "one"), ("b.txt", "2")] {
        files.put(name, text);
    }
    Run::import("output", &files.path(""), settings()).unwrap()
}

fn recorded(run: &Run, reply: &str) -> (Vec<Box<RawValue>>, Result<(), BadReply>) {
    let mut tallies = run.tallies(|_| "any".into());
    let scorer = OutsideScorer::named_in(&options(settings()))
        .unwrap()
        .unwrap();
    let outcome = scorer.record(
        reply,
        &[],
        &mut run.ids().into_iter().zip(&mut tallies).collect::<Vec<_>>(),
    );
    (tallies, outcome)
}

#[test]
fn the_scorer_is_told_prediction_and_truth_and_a_mismatch_is_no_fault() {
    let files = Files::new();
    let run = two_clips(&files);
    let scorer = OutsideScorer::named_in(&options(settings()))
        .unwrap()
        .unwrap();
    let request = run
        .with_case("a", "uno", |case| scorer.request(&*run.task, case))
        .unwrap();
    assert_eq!(
        Value::from(request),
        json!({"id": "a", "prediction": "uno", "truth": "one"})
    );
    assert!(run.tally("a", "uno").unwrap().flaw.is_none());
    assert!(run.tally("a", "").unwrap().flaw.is_some());
    assert_eq!(run.task.metric().loss(75.0), 0.25);
}

#[test]
fn subsets_are_scored_only_from_items_whose_mean_is_the_score() {
    let files = Files::new();
    let run = two_clips(&files);
    for (reply, of_second) in [
        (r#"{"score": 30, "items": {"a": 20, "b": 40}}"#, Some(40.0)),
        (
            "loading\n{\"metrics\": {\"bleu\": 30}, \"items\": [{\"id\": \"b\", \"score\": 50}, {\"id\": \"a\", \"score\": 10}]}",
            Some(50.0),
        ),
        (r#"{"score": 30, "items": {"a": 0, "b": 40}}"#, None),
        (r#"{"score": 30, "count": 2}"#, None),
    ] {
        let (tallies, outcome) = recorded(&run, reply);
        outcome.unwrap();
        let (pool, metric) = (run.pool(&tallies), run.task.metric());
        assert_eq!(pool.metrics(&[0, 1])["bleu"], Some(30.0));
        assert_eq!(pool.metrics(&[1])["bleu"], of_second, "{reply}");
        assert_eq!(pool.resampler(&metric)(&[1, 1]), of_second, "{reply}");
    }
}

#[test]
fn a_doubtful_reply_gives_no_score_and_never_zero() {
    let files = Files::new();
    let run = two_clips(&files);
    for (reply, cause) in [
        ("", "is not {"),
        (r#"{"score": NaN}"#, "is not {"),
        ("{\"error\": \"late\"}\n{\"score\": 0}", "is not {"),
        (
            r#"{"score": 0, "error": "no Java"}"#,
            "unknown field `error`",
        ),
        ("{\"score\": 1}\n{\"score\": 2}", "is not {"),
        ("loading\n{\"score\": 1}\n{\"score\": 2}", "is not {"),
        (r#"{"metrics": {"BLEU": 30}}"#, "no number"),
        (
            r#"{"score": 30, "count": 1}"#,
            "scored 1 items, and was given 2",
        ),
        (r#"{"score": 30, "items": {"a": 30}}"#, "scored 1 items"),
        (
            r#"{"score": 30, "items": {"a": 30, "b": null}}"#,
            "scored 1 items",
        ),
        (r#"{"score": 30, "items": {"a": 30, "c": 30}}"#, "not asked"),
        (r#"{"score": 130}"#, "scale of 100"),
        (r#"{"score": -1e300}"#, "values up to"),
    ] {
        let (tallies, outcome) = recorded(&run, reply);
        let message = outcome.unwrap_err().to_string();
        assert!(message.contains(cause), "{reply}: {message}");
        assert_eq!(run.metrics(&tallies)["bleu"], None);
    }
}

#[test]
fn rounds_are_averaged_and_one_unscored_round_leaves_no_score() {
    let files = Files::new();
    let run = two_clips(&files);
    let pooled = |replies: [&str; 2]| {
        let [first, second] = replies.map(|reply| recorded(&run, reply).0);
        let clips: Vec<_> = first
            .iter()
            .zip(&second)
            .map(|(a, b)| vec![&**a, &**b])
            .collect();
        run.task.pool(&clips).unwrap().metrics(&[0, 1])["bleu"]
    };
    assert_eq!(pooled([r#"{"score": 10}"#, r#"{"score": 20}"#]), Some(15.0));
    assert_eq!(pooled([r#"{"score": 10}"#, "crashed"]), None);
}

#[test]
fn a_scorer_needs_a_direction() {
    let refusal =
        OutsideScorer::named_in(&options(json!({"scorer": "mine", "metric": "m"}))).unwrap_err();
    assert!(refusal.to_string().contains("direction"));
}
