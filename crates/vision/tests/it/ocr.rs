//! The task `ocr`.

use benchclaim_gate::{Fault, Metrics};
use benchclaim_scoring::ScoreError;
use serde_json::{Value, json};

use crate::support::{Files, Run, assert_close, oracle, score, shared};

fn metrics_of(pairs: &[(&str, &str)], characters: &str) -> Metrics {
    let files = Files::new();
    let lines = pairs.iter().enumerate().map(|(id, pair)| {
        format!(
            "{}\n",
            json!({"id": id, "truth": pair.0, "prediction": pair.1})
        )
    });
    let both = files.put("both.jsonl", lines.collect::<String>());
    score("ocr", &both, &both, json!({"characters": characters}))
        .unwrap()
        .metrics
}

/// Compares one pair with the peers' counts. jiwer does not normalise, so it only applies in NFC.
fn assert_counts(item: &Value, is_nfc: bool) {
    let output = item.get("raw_output").unwrap_or(&item["hypothesis"]);
    let pair = [(
        item["reference"].as_str().unwrap(),
        output.as_str().unwrap(),
    )];
    let peers = [
        ("dinglehopper_cer", "graphemes", ["char_errors", "chars"]),
        ("jiwer_cer", "code-points", ["char_errors", "chars"]),
        ("jiwer_wer", "graphemes", ["word_errors", "words"]),
    ];
    for (peer, characters, names) in peers.into_iter().take(if is_nfc { 3 } else { 1 }) {
        // Where the truth is empty, dinglehopper gives infinity and no count.
        let errors = item[peer]["errors"]
            .as_f64()
            .or(item["jiwer_cer"]["errors"].as_f64());
        let metrics = metrics_of(&pair, characters);
        assert_eq!(
            names.map(|name| metrics[name]),
            [errors, item[peer]["n"].as_f64()],
            "{} {peer}",
            item["id"]
        );
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn counts_equal_dinglehopper_and_jiwer_on_every_page_of_four_engines() {
    let mut pages = 0;
    for engine in ["tesseract", "rapidocr", "ocrad", "gocr"] {
        for set in oracle(&format!("ocr-{engine}.json"))["sets"]
            .as_object()
            .unwrap()
            .values()
        {
            let items = set["items"].as_array().unwrap();
            items.iter().for_each(|item| assert_counts(item, true));
            pages += items.len();
        }
    }
    assert!(pages >= 4 * 94);
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn counts_equal_dinglehopper_and_jiwer_on_the_edge_cases() {
    for case in oracle("ocr-edge-cases.json")["cases"].as_array().unwrap() {
        assert_counts(case, case["id"] != "nfc-vs-nfd");
    }
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn an_imported_folder_pools_to_dinglehoppers_rate() {
    for (name, set) in oracle("ocr-tesseract.json")["sets"].as_object().unwrap() {
        let run = Run::import("ocr", &shared("data/ocr").join(name), json!({})).unwrap();
        let item = |id: &str| {
            set["items"]
                .as_array()
                .unwrap()
                .iter()
                .find(|item| item["id"] == id)
                .unwrap()
        };
        let metrics =
            run.metrics(&run.tallies(|id| item(id)["raw_output"].as_str().unwrap().into()));
        assert_close(
            metrics["cer"],
            set["totals"]["dinglehopper_cer"]["rate"].as_f64().unwrap(),
            name,
        );
    }
}

#[test]
fn case_digits_and_punctuation_count_but_spacing_and_composition_do_not() {
    assert_eq!(
        metrics_of(
            &[("Für 10, ja", " Fu\u{308}r\t10,\r\n ja\u{c}")],
            "graphemes"
        )["cer"],
        Some(0.0)
    );
    let metrics = metrics_of(&[("Für 10, ja", "für 1O ja")], "graphemes");
    assert_eq!(
        (metrics["cer"], metrics["wer"]),
        (Some(0.3), Some(2.0 / 3.0))
    );
}

#[test]
fn a_letter_with_its_marks_is_one_character_unless_code_points_are_asked_for() {
    let pair = [("scho\u{364}n", "schon")];
    assert_eq!(metrics_of(&pair, "graphemes")["cer"], Some(1.0 / 5.0));
    assert_eq!(metrics_of(&pair, "code-points")["cer"], Some(1.0 / 6.0));
}

const PAGE: &str = "<PcGts><Page><TextRegion id='r'><TextEquiv><Unicode>ſo ſehr</Unicode></TextEquiv></TextRegion></Page></PcGts>";
const ALTO: &str =
    "<alto><TextLine><String CONTENT='one'/><String CONTENT='two'/></TextLine></alto>";
const HOCR: &str = "<html><body><span class='ocrx_word'>fo</span><span class='ocrx_word'>fehr</span></body></html>";

#[test]
fn folders_of_markup_are_matched_by_name_and_confusions_are_ranked() {
    let files = Files::new();
    files.put("truth/a.page.xml", PAGE);
    files.put("truth/b.xml", ALTO);
    files.put("truth/c.gt.txt", "lost");
    files.put("out/a.hocr", HOCR);
    files.put("out/b.txt", "one two.");
    let scores = score("ocr", &files.path("truth"), &files.path("out"), json!({})).unwrap();
    assert_eq!(
        (scores.metrics["char_errors"], scores.metrics["chars"]),
        (Some(7.0), Some(18.0))
    );
    assert_eq!(scores.notes[1].trim(), "2  ſ U+017F → f");
    assert!(scores.warnings.concat().contains("missing"));

    let one = score(
        "ocr",
        &files.path("truth/b.xml"),
        &files.path("out/b.txt"),
        json!({}),
    )
    .unwrap();
    assert_eq!(one.metrics["cer"], Some(1.0 / 7.0));
}

#[test]
fn import_finds_each_kind_of_truth_and_a_run_reads_each_kind_of_output() {
    let files = Files::new();
    for (name, text) in [
        ("a.png", "1"),
        ("page/a.xml", PAGE),
        ("b.TIF", "2"),
        ("b.alto.xml", ALTO),
        ("c.jpg", "3"),
        ("c.gt.txt", "one too"),
    ] {
        files.put(name, text);
    }
    let run = Run::import("ocr", &files.path(""), json!({})).unwrap();
    let metrics = run.metrics(&run.tallies(|id| if id == "a" { HOCR } else { ALTO }.into()));
    assert_eq!(metrics["cer"], Some(3.0 / 21.0));
    assert!(
        matches!(run.tally("a", &ALTO[..30]), Err(ScoreError::Flaw(flaw)) if flaw.fault == Fault::Malformed)
    );

    files.put("d.png", "4");
    let message = Run::import("ocr", &files.path(""), json!({}))
        .err()
        .unwrap()
        .to_string();
    assert!(message.contains("d.png: it has no truth"), "{message}");
}

#[test]
fn one_blank_page_is_a_reading_but_all_blank_is_a_broken_tool() {
    let files = Files::new();
    for name in ["a.png", "a.gt.txt", "b.png", "b.gt.txt"] {
        files.put(name, name);
    }
    let run = Run::import("ocr", &files.path(""), json!({})).unwrap();
    let is_mute = |reading: &str| {
        run.pool(&run.tallies(|id| if id == "a" { reading } else { "\n" }.into()))
            .is_mute()
    };
    assert_eq!((is_mute("x"), is_mute("")), (false, true));
}

#[test]
fn two_texts_with_no_ids_are_one_page_each() {
    let files = Files::new();
    let counts = |truth: &str, output: &str| {
        let (truth, output) = (files.put("gt.txt", truth), files.put("out.txt", output));
        let metrics = score("ocr", &truth, &output, json!({})).unwrap().metrics;
        ["pages", "char_errors", "chars"].map(|name| metrics[name].unwrap())
    };
    let page = "The cat\nThe dog\n12 hens\n";
    assert_eq!(counts(page, "7he cat The dog\n12 hens"), [1.0, 1.0, 23.0]);
    assert_eq!(counts(page, ""), [1.0, 23.0, 23.0]);
    assert_eq!(counts("1. ab\n2. cd", "1. ab\n2, cd"), [1.0, 1.0, 11.0]);
    assert_eq!(counts("p1 ab\np2 cd", "p2 cd\np1 ax"), [2.0, 1.0, 4.0]);
    assert_eq!(counts("a\tab\nb\tcd", "b\tcd\na\tax"), [2.0, 1.0, 4.0]);
}
