//! Truths, predictions and lists of clips.

use super::{CR, DECOMPOSED, ENCODINGS, Form, NAMED, decomposed};
use crate::support::Project;

const SPACED: Form = ("spaced", |text| text.replace('\n', "\n\n").into());
const BACKSLASHES: Form = ("backslashes", |text| text.replace("dir/", r"dir\").into());
const ESCAPED: Form = ("backslashes", |text| text.replace("dir/", r"dir\\").into());
const TITLE: Form = ("title", |text| format!("Results of May\n\n{text}").into());

const JSON: &[Form] = &[ESCAPED];
const TABS: &[Form] = &[
    BACKSLASHES,
    TITLE,
    ("close title", |text| {
        format!("Results of May\n{text}").into()
    }),
    ("padded title", |text| {
        format!("Results of May\t\n\t\n{text}").into()
    }),
    ("header", |text| format!("ID\tText\n{text}").into()),
    ("commas", |text| text.replace('\t', ",").into()),
    ("semicolons", |text| text.replace('\t', ";").into()),
    ("bars", |text| text.replace('\t', "|").into()),
];
const NUMBERS: &[Form] = &[
    TITLE,
    ("header", |text| format!("name a b c d\n{text}").into()),
    ("tabs", |text| text.replace(' ', "\t").into()),
    ("commas", |text| text.replace(' ', ",").into()),
    ("decimal commas", |text| text.replace('.', ",").into()),
    ("semicolons", |text| {
        text.replace(' ', ";").replace('.', ",").into()
    }),
];

/// A file's name, its clean text, and the forms that are its own.
type File = (&'static str, &'static str, &'static [Form]);

/// Six words, of which one is wrong in the predictions.
const TRUTH: File = ("t.tsv", "dir/é-1\tun café noir\nu-2\tthe cat sat\n", TABS);
const SAID: File = ("p.tsv", "dir/é-1\tun café noir\nu-2\tthe hat sat\n", TABS);
const COCO: File = (
    "t.json",
    r#"{"images": [{"id": 1, "file_name": "dir/é.gif"}],
"categories": [{"id": 1, "name": "bébé"}, {"id": 2, "name": "dog"}],
"annotations": [{"image_id": 1, "category_id": 1, "bbox": [10, 10, 40, 40]},
{"image_id": 1, "category_id": 2, "bbox": [60, 60, 20, 20]}]}
"#,
    JSON,
);
/// One of the two categories is found.
const FOUND: File = (
    "p.json",
    r#"[{"image_id": "dir/é.gif", "category_id": "bébé",
"bbox": [10, 10, 40, 40], "score": 0.9}]
"#,
    JSON,
);
const ITEMS: File = (
    "t.jsonl",
    r#"{"id": "dir/é", "image": "dir/é.gif", "prompt": "What?", "answers": ["café"]}
{"id": "2", "image": "dir/é.gif", "prompt": "Who?", "answers": ["nobody"]}
"#,
    JSON,
);
/// The header of a picture of 100 by 100.
const PICTURE: &[u8] = b"GIF89a\x64\0\x64\0\0\0\0;";

/// Calls `check` with each of `files` in each form, and the others clean.
fn in_every_form(project: &Project, files: &[File], check: impl Fn(&str)) {
    for (name, text, _) in files {
        project.write(name, text);
    }
    for (name, text, own) in files {
        let forms = ENCODINGS
            .iter()
            .chain(&[CR, SPACED, DECOMPOSED])
            .chain(*own);
        for (form, save) in forms {
            project.write(name, save(text));
            check(&format!("{name}, {form}"));
        }
        project.write(name, text);
    }
}

#[track_caller]
fn scores(project: &Project, arguments: &str, metric: &str, right: f64, case: &str) {
    let arguments = format!("score {arguments} --json");
    let ran = project.bench(&arguments.split(' ').collect::<Vec<_>>());
    assert_eq!(ran.code, Some(0), "{case}: {}", ran.stderr);
    let found = ran.json()["metrics"][metric].as_f64().unwrap();
    assert!((found - right).abs() < 1e-9, "{case}: {found}\n{ran:?}");
}

#[test]
fn transcripts_score_the_same_in_every_form() {
    const HEADER: Form = ("header", |text| format!("utt_id text\n{text}").into());
    let others: [File; 5] = [
        (
            "t.csv",
            "id,text\ndir/é-1,un café noir\nu-2,\"the cat sat\"\n",
            &[BACKSLASHES, TITLE],
        ),
        (
            "text",
            "dir/é-1 un café noir\nu-2 the cat sat\n",
            &[BACKSLASHES, TITLE, HEADER],
        ),
        (
            "t.trn",
            "un café noir (dir/é-1)\nthe cat sat (u-2)\n",
            &[BACKSLASHES, TITLE],
        ),
        (
            "t.jsonl",
            "{\"id\":\"dir/é-1\",\"text\":\"un café noir\"}\n{\"id\":\"u-2\",\"text\":\"the cat sat\"}\n",
            JSON,
        ),
        ("t/dir/e\u{301}-1.txt", "un café noir\n", &[]),
    ];
    let project = Project::new();
    project.write("t/u-2.txt", "the cat sat");
    in_every_form(&project, &[TRUTH, SAID], |case| {
        let arguments = "asr --truth t.tsv --predictions p.tsv";
        scores(&project, arguments, "wer", 1.0 / 6.0, case);
    });
    for file in others {
        let truth = file.0.split('/').next().unwrap();
        let arguments = format!("ocr --truth {truth} --predictions p.tsv");
        in_every_form(&project, &[file], |case| {
            scores(&project, &arguments, "cer", 1.0 / 23.0, case);
        });
    }
}

#[test]
fn a_spreadsheet_s_quotes_between_tabs_are_not_text() {
    let project = Project::new();
    project.write("p.csv", "id,text\nu1,\"a, b\"\nu2,\"c, d\"\nu3,e f\n");
    for saved in [
        "u1\t\"a, b\"\nu2\t\"c, d\"\nu3\te f\n",
        "u1\ta, b\nu2\tc, d\nu3\t\"e\n\nf\"\n",
    ] {
        project.write("t.tsv", saved);
        let arguments = "ocr --truth t.tsv --predictions p.csv";
        scores(&project, arguments, "cer", 0.0, saved);
    }
}

#[test]
fn a_first_row_that_may_be_a_header_is_not_scored_in_silence() {
    let project = Project::new();
    for text in ["Datei\tWortlaut\nu1\ta b\n", "Datei Wortlaut\nu1 a b\n"] {
        project.write("t.txt", text);
        let ran = project.bench(&["score", "asr", "--truth", "t.txt", "--predictions", "t.txt"]);
        ran.exits(2).says("--format");
    }
}

#[test]
fn speaker_turns_score_the_same_in_every_form() {
    let files: [File; 3] = [
        (
            "t.rttm",
            "SPEAKER ré 1 0.5 4 <NA> <NA> a <NA> <NA>\nSPEAKER ré 1 6 2 <NA> <NA> b <NA> <NA>\n",
            NUMBERS,
        ),
        (
            "p.rttm",
            "SPEAKER ré 1 1.5 3 <NA> <NA> x <NA> <NA>\nSPEAKER ré 1 6 2 <NA> <NA> y <NA> <NA>\n",
            NUMBERS,
        ),
        ("u.uem", "ré 1 0 2.5\nré 1 2.5 7\n", NUMBERS),
    ];
    let project = Project::new();
    in_every_form(&project, &files, |case| {
        let arguments = "diarize --truth t.rttm --predictions p.rttm --uem u.uem";
        scores(&project, arguments, "der", 1.0 / 5.0, case);
    });
}

#[test]
fn boxes_score_the_same_in_every_form() {
    let project = Project::new();
    in_every_form(&project, &[COCO, FOUND], |case| {
        let arguments = "detect --truth t.json --predictions p.json";
        scores(&project, arguments, "ap", 0.5, case);
    });
    project.write(&decomposed("y/images/dir/é.gif"), PICTURE);
    let yolo: [File; 2] = [
        (
            "y/labels/dir/é.txt",
            "0 0.3 0.3 0.4 0.4\n1 0.7 0.7 0.2 0.2\n",
            NUMBERS,
        ),
        ("y/classes.txt", "bébé\ndog\n", &[]),
    ];
    in_every_form(&project, &yolo, |case| {
        scores(
            &project,
            "detect --truth y --predictions p.json",
            "ap",
            0.5,
            case,
        );
    });
    let found: File = ("p/dir/é.txt", "0 0.3 0.3 0.4 0.4 0.9\n", NUMBERS);
    in_every_form(&project, &[found], |case| {
        scores(
            &project,
            "detect --truth y --predictions p",
            "ap",
            0.5,
            case,
        );
    });
}

#[test]
fn answers_score_the_same_in_every_form() {
    let replies = "{\"id\":\"dir/é\",\"text\":\"café\"}\n{\"id\":2,\"text\":\"I\"}\n";
    let project = Project::new();
    in_every_form(&project, &[ITEMS, ("p.jsonl", replies, JSON)], |case| {
        let arguments = "vlm --truth t.jsonl --predictions p.jsonl";
        scores(&project, arguments, "anls", 0.5, case);
    });
}

#[test]
fn lists_find_their_files_however_either_is_spelt() {
    let nemo = "{\"audio_filepath\": \"dir/é.wav\", \"text\": \"a\"}\n";
    let lists: [(&str, File); 5] = [
        ("detect", COCO),
        ("vlm", ITEMS),
        (
            "asr",
            (
                "l.tsv",
                "path\tsentence\ndir/é.wav\ta\n",
                &[BACKSLASHES, TITLE],
            ),
        ),
        ("asr", ("l.jsonl", nemo, JSON)),
        ("asr", ("wav.scp", "é dir/é.wav\n", &[BACKSLASHES])),
    ];
    for on_disk in ["dir/é".to_owned(), decomposed("dir/é")] {
        let project = Project::new();
        project.write(&format!("{on_disk}.gif"), PICTURE);
        project.write(&format!("{on_disk}.wav"), "never decoded");
        project.write("text", "é a\n");
        for (task, (name, text, own)) in lists {
            for (form, save) in [ENCODINGS[0], ENCODINGS[4], DECOMPOSED].iter().chain(own) {
                project.write(name, save(text));
                let import = [
                    "corpus", "import", name, "--task", task, "--name", "c", "--fresh",
                ];
                let ran = project.bench(&import);
                assert_eq!(ran.code, Some(0), "{name}, {form}: {}", ran.stderr);
                let manifest = decomposed(&project.read("corpora/c.toml"));
                assert!(manifest.contains("path = \"dir/e\u{301}."), "{manifest}");
            }
        }
    }
}

#[test]
fn what_is_not_json_is_refused_by_its_cause() {
    let project = Project::new();
    project.write(COCO.0, COCO.1);
    project.write(TRUTH.0, TRUTH.1);
    for (text, cause) in [
        ("// exported\n[]", "no comments"),
        ("[{\"id\": \"a\" /* first */}]", "no comments"),
        ("[{\"id\": \"a\",}]", "no trailing comma"),
        ("```json\n[]\n```", "no code fence"),
        ("[{'id': 'a'}]", "double quotes"),
        ("[{\"id\": NaN}]", "no NaN"),
        ("[{\"id\": \"dir\\a\"}]", "backslash"),
    ] {
        project.write("p.json", text);
        for (task, truth) in [("detect", COCO.0), ("asr", TRUTH.0), ("vlm", TRUTH.0)] {
            let ran = project.bench(&["score", task, "--truth", truth, "--predictions", "p.json"]);
            ran.exits(2).says("p.json").says(cause);
        }
    }
}

#[cfg(feature = "codegen")]
#[test]
fn problems_ask_the_same_in_every_form() {
    let program = "id: p\ntask_prompt: |\n  Say café.\n  Then stop.\nexpected_stdout: |\n  café\n";
    let function = "problem:\n  id: p\n  description: |\n    Say café.\n    Then stop.\n  signature: {function_name: f, output: {type: Int}}\n  examples: {hidden: [{output: 1}]}\n";
    let script = "{\"task_id\": 1, \"text\": \"Say café.\\nThen stop.\",\n\"test_list\": [\"assert f()\"]}\n";
    let project = Project::new();
    for (name, text) in [
        ("a.yaml", program),
        ("b.yaml", function),
        ("c.jsonl", script),
    ] {
        for (form, save) in ENCODINGS.iter().chain([&CR]) {
            project.write(name, save(text));
            let ran = project.bench(&["codegen", "prompt", name, "--language", "python"]);
            assert!(
                ran.stdout.contains("Say café.\nThen stop."),
                "{name}, {form}: {ran:?}"
            );
        }
    }
    project.write("c.jsonl", format!("// exported\n{script}"));
    let ran = project.bench(&["codegen", "prompt", "c.jsonl", "--language", "python"]);
    ran.exits(2).says("no comments");
}

#[test]
fn every_task_scores_files_with_no_mark_once_their_encoding_is_named() {
    let turns = |name, text| (name, text, NUMBERS);
    let files = [
        TRUTH,
        SAID,
        COCO,
        FOUND,
        ITEMS,
        ("r.tsv", "dir/é\tcafé\n2\tsomebody\n", TABS),
        turns("t.rttm", "SPEAKER ré 1 0 4 <NA> <NA> a <NA> <NA>\n"),
        turns("p.rttm", "SPEAKER ré 1 1 3 <NA> <NA> x <NA> <NA>\n"),
        turns("u.uem", "ré 1 0 2\n"),
    ];
    let project = Project::new();
    for (encoding, save) in NAMED {
        files
            .iter()
            .for_each(|(name, text, _)| project.write(name, save(text)));
        for (arguments, metric, right) in [
            ("asr --truth t.tsv --predictions p.tsv", "wer", 1.0 / 6.0),
            ("ocr --truth t.tsv --predictions p.tsv", "cer", 1.0 / 23.0),
            ("detect --truth t.json --predictions p.json", "ap", 0.5),
            (
                "vlm --truth t.jsonl --predictions r.tsv",
                "exact_match",
                0.5,
            ),
            (
                "diarize --truth t.rttm --predictions p.rttm --uem u.uem",
                "der",
                0.5,
            ),
        ] {
            let bare = format!("score {arguments}");
            let ran = project.bench(&Vec::from_iter(bare.split(' ')));
            ran.exits(2).says("line ").says("--encoding");
            let named = format!("{arguments} --encoding {encoding}");
            scores(&project, &named, metric, right, encoding);
        }
    }
}

#[test]
fn utf8_predictions_are_not_garbled_by_the_truth_s_encoding() {
    let project = Project::new();
    project.write(SAID.0, SAID.1);
    for (encoding, save) in NAMED {
        project.write(TRUTH.0, save(TRUTH.1));
        let arguments = format!("asr --truth t.tsv --predictions p.tsv --encoding {encoding}");
        let ran = project.bench(&Vec::from_iter(
            ["score"].into_iter().chain(arguments.split(' ')),
        ));
        ran.exits(2).says("p.tsv").says("--predictions-encoding");
        let both = format!("{arguments} --predictions-encoding utf-8");
        scores(&project, &both, "wer", 1.0 / 6.0, encoding);
    }
}
