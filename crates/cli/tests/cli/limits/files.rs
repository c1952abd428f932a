//! What holds of any file of truths, predictions or rows. A fuzz target shares this file.

use std::fs;
use std::path::{Path, PathBuf};

use benchclaim_tasks::{Columns, Options, ScoreRequest, find};

const SCORED: [&str; 6] = ["asr", "classify", "detect", "ocr", "translate", "vlm"];
const ENDINGS: [&str; 12] = [
    "csv", "ctm", "json", "jsonl", "srt", "stm", "trn", "tsv", "txt", "vtt", "xml", "yolo",
];
/// The header of a picture of 64 by 64 pixels, which is all that is read of it.
const PICTURE: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0@\0\0\0@\x08\0\0\0\0\0\0\0\0";

/// Saves `text` as a file, or as the labels in a folder of YOLO's layout.
fn saved(place: &Path, ending: &str, text: &str) -> PathBuf {
    let path = place.with_extension(ending);
    let mut file = path.clone();
    if ending == "yolo" && place.ends_with("truth") {
        fs::create_dir_all(path.join("images")).unwrap();
        fs::write(path.join("images/a.png"), PICTURE).unwrap();
        file.push("labels");
    }
    if ending == "yolo" {
        fs::create_dir_all(&file).unwrap();
        file.push("a.txt");
    }
    fs::write(file, text).unwrap();
    path
}

/// The figures or the clips that `text` gives, unless it is refused. Each file is first passed through `resave`.
fn outcome(text: &str, resave: fn(&str) -> String) -> Option<String> {
    let (kind, files) = text.split_once('\n')?;
    let (job, endings) = kind.split_once(' ')?;
    let (own, other) = endings.split_once(' ').unwrap_or((endings, endings));
    (ENDINGS.contains(&own) && ENDINGS.contains(&other)).then_some(())?;
    let (truth, predictions) = files.split_once("\n--\n").unwrap_or((files, files));
    let (folder, options) = (tempfile::tempdir().unwrap(), Options::new());
    let truth = saved(&folder.path().join("truth"), own, &resave(truth));
    let columns = Columns {
        input: vec!["text".into()],
        truth: vec!["label".into()],
        no_files: true,
        ..Columns::default()
    };
    let draft = match job {
        "rows" => find("output")
            .unwrap()
            .import_rows(&truth, &columns, &options),
        "requests" => find("http").unwrap().import(&truth, &options),
        _ => {
            let task = find(job).ok().filter(|_| SCORED.contains(&job))?;
            let predictions = saved(&folder.path().join("said"), other, &resave(predictions));
            let request = ScoreRequest {
                worst: 2,
                ..ScoreRequest::new(&truth, &predictions, &options)
            };
            let metrics = task.score(&request).ok()?.metrics;
            assert!(
                metrics.values().flatten().all(|it| it.is_finite()),
                "{metrics:?}"
            );
            return Some(format!("{metrics:?}"));
        }
    };
    Some(format!("{:?}", draft.ok()?.clips))
}

/// Panics if the files in `text` give figures that are not finite, or other figures or clips once they have
/// Windows's mark and line ends. Says whether they were read.
///
/// The first line names a task, or `rows` or `requests` for an import, and then the endings of the files.
/// The predictions follow a line of `--`, or are the truth itself.
pub fn check(text: &str) -> bool {
    let plain = outcome(text, str::to_owned);
    if !text.contains(['\r', '\u{feff}']) {
        let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(plain, outcome(text, from_windows), "{text:?}");
    }
    plain.is_some()
}
