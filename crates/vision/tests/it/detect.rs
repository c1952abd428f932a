//! The task `detect`.

use benchclaim_corpus::Split;
use benchclaim_gate::{Fault, Metrics};
use benchclaim_scoring::{ScoreError, Scores};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Files, Run, assert_close, oracle, score, shared};

fn scored(truth: &Value, results: &Value, settings: Value) -> Scores {
    let files = Files::new();
    let (truth, results) = (
        files.put("t.json", truth.to_string()),
        files.put("r.json", results.to_string()),
    );
    score("detect", &truth, &results, settings).unwrap()
}

fn assert_stats(metrics: &Metrics, stats: &Value, what: &str) {
    assert_eq!(stats.as_object().unwrap().len(), 12);
    for (name, value) in stats.as_object().unwrap() {
        match (metrics[&name.to_lowercase()], value.as_f64().unwrap()) {
            (got, -1.0) => assert_eq!(got, None, "{what} {name}"),
            (got, wanted) => assert_close(got, wanted, &format!("{what} {name}")),
        }
    }
}

/// The results for the image whose id is `id`.
fn results_for(results: &Value, id: &str) -> String {
    let id: u64 = id.parse().unwrap();
    Value::from_iter(
        results
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["image_id"] == id)
            .cloned(),
    )
    .to_string()
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn real_sets_equal_pycocotools_overall_and_per_category() {
    for set in oracle("detect-real.json")["sets"].as_array().unwrap() {
        let [truth, results] = ["ground_truth", "detections"]
            .map(|key| shared("data").join(set[key].as_str().unwrap()));
        let scores = score("detect", &truth, &results, json!({})).unwrap();
        assert_stats(&scores.metrics, &set["stats"], &results.to_string_lossy());
        let (got, wanted) = (
            &scores.more["ap_per_category"],
            set["AP_per_category"].as_object().unwrap(),
        );
        assert_eq!(got.as_object().unwrap().len(), wanted.len());
        for (category, ap) in wanted {
            assert_close(got[category].as_f64(), ap.as_f64().unwrap(), category);
        }
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn edge_cases_equal_pycocotools_where_it_is_right() {
    for case in oracle("detect-edge-cases.json")["cases"]
        .as_array()
        .unwrap()
    {
        let stats = case.get("stats_with_ids_from_1").unwrap_or(&case["stats"]);
        let scores = scored(&case["ground_truth"], &case["detections"], json!({}));
        assert_stats(&scores.metrics, stats, case["id"].as_str().unwrap());
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn tallies_of_an_imported_corpus_pool_to_the_figures_of_pycocotools() {
    let set = &oracle("detect-real.json")["sets"][1];
    let results = std::fs::read(shared("data").join(set["detections"].as_str().unwrap())).unwrap();
    let results: Value = serde_json::from_slice(&results).unwrap();
    let run = Run::import("detect", &shared("data/detect/val2017"), json!({})).unwrap();
    assert_stats(
        &run.metrics(&run.tallies(|id| results_for(&results, id))),
        &set["stats"],
        "val2017",
    );
}

/// Three images and two categories, with boxes given as image, category and rectangle.
fn instances(boxes: &[(u32, u32, [u32; 4])]) -> Value {
    let image =
        |id| json!({"id": id, "file_name": format!("{id}.jpg"), "width": 200, "height": 100});
    let annotation = |(id, it): (usize, &(u32, u32, [u32; 4]))| json!({"id": id, "image_id": it.0, "category_id": it.1, "bbox": it.2});
    json!({
        "images": Vec::from_iter([1, 2, 3].map(image)),
        "categories": [{"id": 1, "name": "cat"}, {"id": 5, "name": "dog"}],
        "annotations": Vec::from_iter(boxes.iter().enumerate().map(annotation)),
    })
}

fn result(
    image: impl Into<Value>,
    category: impl Into<Value>,
    bbox: [u32; 4],
    score: f64,
) -> Value {
    json!({"image_id": image.into(), "category_id": category.into(), "bbox": bbox, "score": score})
}

const LEFT: [u32; 4] = [0, 0, 50, 50];
const RIGHT: [u32; 4] = [100, 50, 50, 50];

fn ap(truth: &Value, results: Value, settings: Value) -> Option<f64> {
    scored(truth, &results, settings).metrics["ap"]
}

#[test]
fn annotation_id_zero_is_a_box_like_any_other() {
    let results = json!([result(1, 1, LEFT, 0.9), result(1, 1, RIGHT, 0.8)]);
    assert_eq!(
        ap(
            &instances(&[(1, 1, LEFT), (1, 1, RIGHT)]),
            results,
            json!({})
        ),
        Some(1.0)
    );
}

#[test]
fn no_results_score_zero_and_no_truth_scores_nothing() {
    let metrics = scored(&instances(&[(1, 1, LEFT)]), &json!([]), json!({})).metrics;
    assert_eq!((metrics["ap"], metrics["ap_small"]), (Some(0.0), None));
    assert_eq!(
        ap(&instances(&[]), json!([result(1, 1, LEFT, 1.0)]), json!({})),
        None
    );
}

#[test]
fn any_cap_keeps_the_best_detections() {
    let truth = instances(&[(1, 1, LEFT)]);
    assert_eq!(
        ap(
            &truth,
            json!([result(1, 1, LEFT, 0.5)]),
            json!({"max_detections": 50})
        ),
        Some(1.0)
    );
    let second = json!([result(1, 1, LEFT, 0.5), result(1, 1, RIGHT, 0.9)]);
    assert_eq!(
        ap(&truth, second.clone(), json!({"max_detections": 2})),
        Some(0.5)
    );
    assert_eq!(ap(&truth, second, json!({"max_detections": 1})), Some(0.0));
}

#[test]
fn unknown_images_and_categories_are_reported_and_names_are_known() {
    let results = json!([
        result("1.jpg", "cat", LEFT, 0.9),
        result(77, 1, LEFT, 1.0),
        result(1, 9, LEFT, 1.0)
    ]);
    let scores = scored(&instances(&[(1, 1, LEFT)]), &results, json!({}));
    for name in ["ap", "unknown_image", "unknown_category"] {
        assert_eq!(scores.metrics[name], Some(1.0), "{name}");
    }
    assert!(scores.warnings[0].contains("image 77") && scores.warnings[1].contains("category 9"));
}

#[test]
fn a_bad_result_is_placed_by_file_and_line() {
    let files = Files::new();
    let truth = files.put("t.json", instances(&[]).to_string());
    let results = files.put(
        "r.json",
        "[\n{\"image_id\": 1, \"category_id\": 1, \"bbox\": [1, 2, 3, 4]}]",
    );
    let message = score("detect", &truth, &results, json!({}))
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("r.json: missing field `score` at line 2"),
        "{message}"
    );
}

fn coco_run(files: &Files, truth: &Value) -> Run {
    for id in 1..=3 {
        files.put(&format!("val2017/{id}.jpg"), [id]);
    }
    let file = files.put("annotations/instances_val2017.json", truth.to_string());
    Run::import("detect", &file, json!({})).unwrap()
}

#[test]
fn a_tool_that_prints_nothing_or_prose_is_malformed_and_an_unknown_category_is_counted() {
    let files = Files::new();
    let run = coco_run(&files, &instances(&[(1, 1, LEFT)]));
    for output in ["", "\n", "no such file", "[{}]"] {
        assert!(
            matches!(run.tally("1", output), Err(ScoreError::Flaw(flaw)) if flaw.fault == Fault::Malformed)
        );
    }
    let tallies =
        run.tallies(|_| json!([{"category": "bird", "bbox": LEFT, "score": 1}]).to_string());
    assert_eq!(run.metrics(&tallies)["unknown_category"], Some(3.0));
    assert!(
        run.pool(&tallies)
            .notes()
            .concat()
            .contains("0.000  cat (1)")
    );
}

/// The header of a picture of 200 by 100 pixels, made distinct by `mark`.
fn picture(mark: u8) -> Vec<u8> {
    [b"P5\n200 100\n255\n".as_slice(), &[mark; 16]].concat()
}

#[test]
fn a_yolo_data_set_keeps_its_split_names_and_background_pictures() {
    let files = Files::new();
    for (name, mark) in [("train/a", 1), ("val/b", 2), ("val/empty", 3)] {
        files.put(&format!("set/images/{name}.pgm"), picture(mark));
    }
    files.put("set/labels/train/a.txt", "0 0.5 0.5 0.1 0.1");
    files.put("set/labels/val/b.txt", "\u{feff}1 0.125 0.25 0.25 0.5\r\n");
    files.put("set/data.yaml", "names:\n  0: cat\n  1: dog\n");
    let run = Run::import("detect", &files.path("set"), json!({})).unwrap();
    assert_eq!(
        (run.ids(), run.corpus.clips(Split::Train).len()),
        (vec!["val/b", "val/empty"], 1)
    );
    let metrics = run.metrics(&run.tallies(|id| {
        json!([{"category": "dog", "bbox": LEFT, "score": if id == "val/b" { 0.5 } else { 0.9 }}]).to_string()
    }));
    assert_eq!(
        (metrics["ap_medium"], metrics["ap_small"]),
        (Some(0.5), None)
    );

    files.put("out/b.txt", "1 0.125 0.25 0.25 0.5 0.9");
    files.put("out/other.txt", "1 0.125 0.25 0.25 0.5 0.9");
    let metrics = score(
        "detect",
        &files.path("set/labels/val"),
        &files.path("out"),
        json!({}),
    )
    .unwrap()
    .metrics;
    assert_eq!(
        [metrics["ap"], metrics["images"], metrics["unknown_image"]],
        [1.0, 2.0, 1.0].map(Some)
    );
}

fn any_box() -> impl Strategy<Value = (u32, u32, [u32; 4])> {
    (
        1..=3_u32,
        prop::sample::select(vec![1, 5]),
        0..12_u32,
        28..40_u32,
    )
        .prop_map(|(image, category, x, side)| (image, category, [x, 0, side, side]))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn a_file_merged_tallies_and_the_resampler_all_agree(
        boxes in prop::collection::vec(any_box(), 1..8),
        found in prop::collection::vec((any_box(), 0.0..1.0), 0..20),
        drawn in prop::collection::vec(0..3_usize, 1..6),
    ) {
        let truth = instances(&boxes);
        let results = Value::from_iter(found.iter().map(|&(it, score)| result(it.0, it.1, it.2, score)));
        let files = Files::new();
        let run = coco_run(&files, &truth);
        let tallies = run.tallies(|id| results_for(&results, id));
        let whole = scored(&truth, &results, json!({})).metrics;
        for (name, value) in run.metrics(&tallies) {
            prop_assert_eq!(value, whole[&name], "{}", name);
        }
        let (pool, metric) = (run.pool(&tallies), run.task.metric());
        prop_assert_eq!(pool.resampler(&metric)(&drawn), pool.metrics(&drawn)["ap"]);
    }
}

#[test]
fn a_tool_that_numbers_classes_otherwise_gets_no_figure_in_a_run() {
    let files = Files::new();
    files.put("d/classes.txt", "cat\ndog\n");
    for number in 0..10 {
        files.put(
            &format!("d/images/{number}.pgm"),
            format!("P5\n10 10\n255\n{number:0100}"),
        );
        files.put(&format!("d/labels/{number}.txt"), "0 0.5 0.5 0.2 0.2\n");
    }
    let run = Run::import("detect", &files.path("d"), json!({})).unwrap();
    let ap = |class: u8| {
        let found = json!([{"category_id": class, "bbox": [4, 4, 2, 2], "score": 1}]);
        run.metrics(&run.tallies(|_| found.to_string()))["ap"].map(f64::round)
    };
    assert_eq!([0, 1].map(ap), [Some(1.0), None]);
}
