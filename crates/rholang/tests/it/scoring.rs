use benchclaim_scoring::{ScoreRequest, Scores, TaskError};
use serde_json::{Value, json};

use super::{options, write};

const ORIGINAL: &str = "new a, b in { // two\n  a!(1) | b!(*a) }";
const BROKEN: &str = "new a, b { // two\n  a!(1) | b!(a) }";

fn score_with(input: &str, output: &str, settings: Value) -> Result<Scores, TaskError> {
    let folder = tempfile::tempdir().unwrap();
    let (truth, predictions) = (&folder.path().join("truth"), &folder.path().join("out"));
    write(truth, "p.rho", input);
    write(truth, "p.expected", ORIGINAL);
    write(predictions, "p.rho", output);
    benchclaim_rholang::REPAIR.score(&ScoreRequest {
        truth,
        predictions,
        options: &options(settings),
        worst: 0,
    })
}

fn figures<const N: usize>(input: &str, output: &str, names: [&str; N]) -> [f64; N] {
    let metrics = score_with(input, output, json!({})).unwrap().metrics;
    names.map(|name| metrics[name].unwrap())
}

#[test]
fn exact_ignores_layout_and_comments_but_idiom_wants_the_comments() {
    let names = ["exact", "f1", "mrr", "meaning_preserved", "idiom_preserved"];
    assert_eq!(figures(BROKEN, ORIGINAL, names), [1.0; 5]);
    assert_eq!(
        figures(BROKEN, "new a,b in{a!(1)|b!(*a)}", names),
        [1.0, 1.0, 1.0, 1.0, 0.0]
    );
}

#[test]
fn a_partial_repair_gets_credit_for_each_right_edit() {
    let names = [
        "exact",
        "precision",
        "recall",
        "edit_ratio",
        "compile_rate",
        "types_pass",
        "meaning_pass",
    ];
    let one_right_two_wrong = "new a, b in { a!(2) | b!!(a) }";
    assert_eq!(
        figures(BROKEN, one_right_two_wrong, names),
        [0.0, 1.0 / 3.0, 0.5, 1.5, 1.0, 0.0, 1.0]
    );
}

#[test]
fn a_correction_counts_only_if_all_its_neighbouring_edits_are_right() {
    let names = ["recall", "correction_precision", "correction_recall"];
    let broken = "new a, b { // two\n  a 1) | b!(*a) }";
    let half_of_one = "new a, b in { a!1) | b!(*a) }";
    assert_eq!(figures(broken, half_of_one, names), [2.0 / 3.0, 0.5, 0.5]);
}

#[test]
fn the_first_diagnostic_must_be_on_a_line_of_a_mistake() {
    let on = |broken: &str, line: Value| {
        let output = json!({"candidates": [], "line": line}).to_string();
        figures(broken, &output, ["first_line"])[0]
    };
    let typo = ORIGINAL.replace("b!", "c!");
    assert_eq!(
        [json!(1), json!(2), json!(null)].map(|line| on(&typo, line)),
        [0.0, 1.0, 0.0]
    );
    // A token that is lost between two lines is a mistake on either.
    let lost = ORIGINAL.replace("{ //", "//");
    assert_eq!(
        [1, 2, 3].map(|line| on(&lost, line.into())),
        [1.0, 1.0, 0.0]
    );
    let silent = score_with(BROKEN, ORIGINAL, json!({})).unwrap().metrics;
    assert!(!silent.contains_key("first_line") && !silent.contains_key("heap_mb"));
}

#[test]
fn the_heap_that_a_tool_reports_is_given_in_megabytes() {
    let output = json!({"candidates": [ORIGINAL], "heap": 1_500_000}).to_string();
    assert_eq!(figures(BROKEN, &output, ["heap_mb"]), [1.5]);
}

#[test]
fn an_unrepaired_program_is_scored_and_not_refused() {
    for output in [BROKEN, r#"{"candidates": []}"#] {
        assert_eq!(
            figures(
                BROKEN,
                output,
                ["exact", "recall", "compile_rate", "types_pass"]
            ),
            [0.0; 4]
        );
    }
}

#[test]
fn the_reciprocal_rank_is_that_of_the_first_exact_candidate() {
    let output = json!({"candidates": [BROKEN, "Nil", ORIGINAL, ORIGINAL]}).to_string();
    assert_eq!(figures(BROKEN, &output, ["exact", "mrr"]), [0.0, 1.0 / 3.0]);
}

#[test]
fn meaning_survives_renaming_and_reordering_only() {
    for (output, same) in [
        ("new b, a in { {b!(*a)} | a!((1)) }", 1.0),
        ("new p, q in { q!(*p) | p!(1) }", 1.0),
        ("new a, b in { a!(1) | b!(*b) }", 0.0),
    ] {
        assert_eq!(
            figures(BROKEN, output, ["exact", "meaning_preserved"]),
            [0.0, same],
            "{output}"
        );
    }
}

#[test]
fn any_change_to_a_valid_program_is_counted() {
    assert_eq!(figures(ORIGINAL, ORIGINAL, ["valid_changed"]), [0.0]);
    assert_eq!(
        figures(
            ORIGINAL,
            &ORIGINAL.replace(", ", ","),
            ["valid_changed", "exact"]
        ),
        [1.0; 2]
    );
}

#[test]
fn empty_output_and_a_bad_list_are_malformed_but_a_map_is_a_program() {
    assert!(score_with(BROKEN, "\n", json!({})).is_err());
    assert!(score_with(BROKEN, r#"{"candidates": [1]}"#, json!({})).is_err());
    assert!(score_with(BROKEN, r#"{"candidates": ["Nil", "#, json!({})).is_err());
    assert_eq!(figures(BROKEN, r#"{"a": 1}"#, ["compile_rate"]), [1.0]);
}

#[test]
fn an_outside_scorer_gives_one_number_for_each_clip() {
    let scorer = |script| json!({"similarity": ["sh", "-c", script]});
    let scores = score_with(
        BROKEN,
        ORIGINAL,
        scorer("grep -q '\"repair\":\"new' && echo 0.25"),
    );
    assert_eq!(scores.unwrap().metrics["similarity"], Some(0.25));
    let error = score_with(BROKEN, ORIGINAL, scorer("echo 1 2")).unwrap_err();
    assert!(error.to_string().contains("one number for each"), "{error}");
}
