//! The task `vlm`.

use benchclaim_corpus::Split;
use benchclaim_gate::Metrics;
use serde_json::{Value, json};

use crate::support::{Files, Run, assert_close, score};

fn metrics_of(mut item: Value, reply: &str) -> Metrics {
    let files = Files::new();
    item["id"] = "q".into();
    let (truth, replies) = (
        files.put("t.jsonl", item.to_string()),
        files.put("r.tsv", format!("q\t{reply}")),
    );
    score("vlm", &truth, &replies, json!({})).unwrap().metrics
}

#[test]
fn anls_takes_the_nearest_answer_and_cuts_off_at_half() {
    let anls = |answers: Value, reply| metrics_of(json!({"answers": answers}), reply)["anls"];
    assert_close(anls(json!(["hello", "bye"]), "hallo"), 0.8, "hallo");
    assert_eq!(anls(json!(["Coca  Cola"]), "coca cola"), Some(1.0));
    assert_eq!(anls(json!(["café"]), "cafe\u{301}"), Some(1.0));
    assert_eq!(anls(json!(["abcd"]), "abxy"), Some(0.0));
}

#[test]
fn a_yes_that_goes_on_is_a_yes() {
    let choice =
        |answer| metrics_of(json!({"answer": answer}), "Yes, as you notice")["multiple_choice"];
    assert_eq!((choice("yes"), choice("No")), (Some(1.0), Some(0.0)));
    let listed = json!({"answer": "yes", "choices": ["no", "yes"]});
    assert_eq!(
        metrics_of(listed, "Yes, as you notice")["multiple_choice"],
        Some(1.0)
    );
}

#[test]
fn exact_match_forgives_only_case_spacing_and_a_full_stop() {
    let exact = |reply| metrics_of(json!({"answer": "red bus"}), reply)["exact_match"];
    assert_eq!(
        (exact("Red  bus."), exact("a red bus")),
        (Some(1.0), Some(0.0))
    );
}

#[test]
fn a_metric_that_does_not_fit_the_truth_is_not_measured() {
    let metrics = metrics_of(json!({"answer": "red bus"}), "red bus");
    assert_eq!(
        (metrics["vqa_accuracy"], metrics["multiple_choice"]),
        (None, None)
    );
}

#[test]
fn the_vqa_challenges_own_files_are_read() {
    let files = Files::new();
    let answers = ["2", "two", "3", "3"].map(|answer| json!({"answer": answer}));
    let annotation = |id| json!({"question_id": id, "image_id": 9, "answers": answers});
    let truth = files.put(
        "t.json",
        json!({"annotations": [annotation(1), annotation(2)]}).to_string(),
    );
    let replies = files.put(
        "r.json",
        json!([{"question_id": 1, "answer": "Two."}]).to_string(),
    );
    let scores = score("vlm", &truth, &replies, json!({})).unwrap();
    assert_eq!(scores.metrics["vqa_accuracy"], Some(0.25));
    assert!(scores.warnings.concat().contains("missing"));

    let twice = files.put(
        "r.json",
        "{\"id\": 1, \"text\": \"a\"}\n{\"id\": 1, \"text\": \"b\"}",
    );
    let message = score("vlm", &truth, &twice, json!({}))
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("record 2: the id \"1\" is repeated"),
        "{message}"
    );
}

#[test]
fn import_pins_prompts_and_keeps_a_pictures_questions_together() {
    let files = Files::new();
    files.put("images/a.png", "a");
    let item = |id, answer| json!({"id": id, "image": "a.png", "question": "What?", "choices": ["cat", "dog"], "answer": answer});
    files.put(
        "questions.jsonl",
        format!("{}\n{}\n", item("one", "B"), item("two", "cat")),
    );
    let settings = json!({"metric": "multiple_choice", "prompt": "{question}\nGive a letter."});
    let run = Run::import("vlm", &files.path(""), settings).unwrap();
    let clips = run.corpus.clips(Split::Holdout);
    assert_eq!(
        run.task.fields(clips[0])["prompt"],
        "What?\nA. cat\nB. dog\nGive a letter."
    );
    assert_eq!(clips[0].group, clips[1].group);
    assert_eq!(
        run.task
            .metric()
            .value(&run.metrics(&run.tallies(|_| "A dog.".into()))),
        Some(0.5)
    );
    assert!(run.tally("one", " \n").unwrap().flaw.is_some());

    let refusal = Run::import("vlm", &files.path(""), json!({"metric": "vqa_accuracy"}))
        .err()
        .unwrap();
    assert!(refusal.to_string().contains("at least four people"));
}

#[test]
fn a_plain_folder_needs_a_prompt_and_has_an_answer_on_each_line() {
    let files = Files::new();
    files.put("a.jpg", "a");
    files.put("a.gt.txt", "sofa\r\ncouch\r\n");
    let refusal = Run::import("vlm", &files.path(""), json!({}))
        .err()
        .unwrap();
    assert!(refusal.to_string().contains("no prompt"));
    let run = Run::import("vlm", &files.path(""), json!({"prompt": "What is it?"})).unwrap();
    assert_eq!(
        run.metrics(&run.tallies(|_| "Couch".into()))["exact_match"],
        Some(1.0)
    );
}

#[test]
fn a_truth_copied_into_the_replies_is_not_scored_in_silence() {
    let files = Files::new();
    let truth = files.put("t.jsonl", r#"{"id":"q","answer":"cat"}"#);
    let scored = |more: &str| {
        let replies = files.put("r.jsonl", format!(r#"{{"id":"q","answer":"cat",{more}}}"#));
        let scores = score("vlm", &truth, &replies, json!({})).unwrap();
        (
            scores.metrics["exact_match"].unwrap(),
            scores.warnings.concat(),
        )
    };
    for name in [
        "prediction",
        "output",
        "model_answer",
        "model_output",
        "reply",
        "response",
    ] {
        for reply in ["null", "\"dog\""] {
            assert_eq!(scored(&format!("\"{name}\":{reply}")), (0.0, String::new()));
        }
    }
    assert_eq!(scored(r#""question":"What?""#), (1.0, String::new()));
    let refusal = |replies: &str| {
        let replies = files.put("r.jsonl", replies);
        let scores = score("vlm", &truth, &replies, json!({}));
        scores.unwrap_err().to_string()
    };
    assert!(refusal(r#"{"id":"q","answer":"cat","mine":"dog"}"#).contains("if `mine` holds"));
    let uneven = refusal(r#"{"id":"q","answer":"cat"} {"id":"r","output":"dog"}"#);
    assert!(uneven.contains("other records have `output`"));
}
