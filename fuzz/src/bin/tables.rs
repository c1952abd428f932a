//! Truths and predictions: tables, JSON lines, COCO and OCR markup.
//!
//! The first line names a task and a file ending. The predictions follow a line of `--`, or are
//! the truth itself.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((kind, files)) = text.split_once('\n') else {
        return;
    };
    let Some((task @ ("asr" | "ocr" | "detect" | "vlm"), ending)) = kind.split_once(' ') else {
        return;
    };
    if !["csv", "json", "jsonl", "trn", "tsv", "txt", "xml"].contains(&ending) {
        return;
    }
    let (truth, predictions) = files.split_once("\n--\n").unwrap_or((files, files));
    let scores = benchclaim_fuzz::score(task, ending, truth.as_bytes(), predictions.as_bytes());
    if let Some(scores) = scores.filter(|_| task == "asr" && truth == predictions) {
        assert!(scores.metrics["wer"].is_none_or(|wer| wer == 0.0));
    }
});
