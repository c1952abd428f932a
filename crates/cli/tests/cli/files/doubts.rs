//! Files that could be misread are read rightly, warned of, or refused.

use crate::support::{Project, Ran};

const TWO: &str = "a1\thello world\na2\tbye now\n";

fn score(task: &str, extension: &str, truth: &str, predictions: &str) -> Ran {
    let (project, names) = (
        Project::new(),
        ["t", "p"].map(|it| format!("{it}.{extension}")),
    );
    project.write(&names[0], truth);
    project.write(&names[1], predictions);
    project.bench(&[
        "score",
        task,
        "--json",
        "--truth",
        &names[0],
        "--predictions",
        &names[1],
    ])
}

#[test]
fn a_column_added_to_a_copy_of_the_truth_is_refused_unless_it_holds_numbers() {
    let added = |cell| {
        score(
            "asr",
            "csv",
            TWO,
            &format!("id,text,whisper\na1,hello world,{cell}\n"),
        )
    };
    added("hello word").exits(2).says("if `whisper` holds the");
    assert!(!added("0.9").exits(0).stderr.contains("whisper"));
}

#[test]
fn a_third_column_is_refused() {
    for separator in ["|", ";"] {
        let rows = "a1|anna|hello world\na2|bo|bye now\n".replace('|', separator);
        score("asr", "csv", &rows, TWO)
            .exits(2)
            .says("more than two columns");
    }
    let prose = score("asr", "csv", "a1,hello, world\na2,bye, now\n", TWO).exits(0);
    assert_eq!(prose.stderr, "");
}

#[test]
fn an_unknown_header_above_plain_words_is_refused() {
    let text = "recording\twords\nfoo\thello world\nbar\tbye\n";
    score("asr", "tsv", text, text)
        .exits(2)
        .says("`recording` may be an id");
}

#[test]
fn the_line_that_tells_excel_the_separator_is_no_clip() {
    let clean = score("asr", "csv", TWO, TWO).json();
    for top in ["sep=;\n", "sep=;\r\nid;text\n"] {
        let truth = format!("{top}a1;hello world\na2;bye now\n");
        let ran = score("asr", "csv", &truth, TWO).exits(0);
        assert_eq!(ran.json()["metrics"], clean["metrics"]);
        assert_eq!(ran.stderr, "");
    }
}

#[test]
fn utf16_appended_to_utf8_is_refused_at_its_line() {
    let mixed = "a1\thello world\na\x002\0\t\0b\0\n\0";
    score("asr", "tsv", mixed, TWO)
        .exits(2)
        .says("line 2")
        .says("UTF-16");
}

#[test]
fn turns_keep_their_quoted_decimal_commas_and_numbered_speakers() {
    let turns = |one: &str, two: &str| {
        format!("SPEAKER r 1 0.5 2.25 <NA> <NA> {one}\nSPEAKER r 1 3 2.5 <NA> <NA> {two}\n")
    };
    let truth = turns("A <NA> <NA>", "B <NA> <NA>");
    let wrapped: String = truth
        .replace(' ', ",")
        .lines()
        .map(|line| format!("\"{line}\"\n"))
        .collect();
    for said in [
        truth
            .replace(' ', ",")
            .replace("0.5", "\"0,5\"")
            .replace("2.25", "\"2,25\""),
        wrapped,
        turns("Speaker 0", "Speaker 1"),
        turns("Guest 1 <NA>", "Guest 2 <NA>"),
    ] {
        let ran = score("diarize", "rttm", &truth, &said).exits(0);
        assert_eq!(ran.json()["metrics"]["der"], 0.0, "{said}");
    }
    let confident = score(
        "diarize",
        "rttm",
        &turns("A", "A"),
        &turns("X 1", "X 0.9 <NA>"),
    );
    assert_eq!(confident.exits(0).json()["metrics"]["der"], 0.0);
}

#[test]
fn an_open_document_s_lock_file_is_no_clip() {
    let project = Project::new();
    project.write("data/a.txt", "one");
    project.write("data/~$a.txt", "two");
    project.import("codec");
    let manifests = std::fs::read_dir(project.path("corpora")).unwrap();
    let manifests = manifests.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
    assert_eq!(
        manifests.collect::<String>().matches("[[clips]]").count(),
        1
    );
}

#[test]
fn a_folder_s_truths_are_never_taken_for_predictions_in_silence() {
    let project = Project::new();
    let score = || {
        project
            .bench(&[
                "score",
                "asr",
                "--json",
                "--truth",
                "d",
                "--predictions",
                "d",
            ])
            .exits(0)
    };
    project.write("d/1-2.trans.txt", "1-2-3 hello world\n");
    score().says("is named as a truth");
    project.write("d/1-2-3.hyp.txt", "hello there");
    assert_eq!(score().json()["metrics"]["wer"], 0.5);
}

#[test]
fn a_blank_answer_is_no_answer() {
    score(
        "vlm",
        "jsonl",
        "{\"id\":\"q\",\"answer\":\" \"}\n",
        "{\"id\":\"q\",\"text\":\"\"}\n",
    )
    .exits(2)
    .says("no answer");
}

#[test]
fn decimal_commas_do_not_make_a_turn_into_csv() {
    let commas = "SPEAKER f 1 0,5 4,5 <NA> <NA> A 0,9 <NA>\nSPEAKER f 1 5 5 <NA> <NA> B 0,8 <NA>\n";
    let ran = score("diarize", "rttm", &commas.replace(',', "."), commas).exits(0);
    assert_eq!(ran.json()["metrics"]["der"], 0.0);
}
