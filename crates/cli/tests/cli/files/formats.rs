//! Other tools' files give those tools' figures, or are refused with the remedy.

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// A file's name and its text.
type File<'a> = (&'a str, &'a str);

/// Scores `said` against `truth`. A name with a slash is given as its folder.
fn score(project: &Project, task: &str, truth: File, said: File) -> Ran {
    let mut arguments = vec!["score", "--json"];
    arguments.extend(task.split(' '));
    for (flag, (name, text)) in [("--truth", truth), ("--predictions", said)] {
        project.write(name, text);
        arguments.extend([flag, name.split('/').next().unwrap()]);
    }
    project.bench(&arguments)
}

#[track_caller]
fn figure(ran: Ran, name: &str) -> f64 {
    ran.exits(0).json()["metrics"][name].as_f64().unwrap()
}

#[track_caller]
fn errors_and_words(task: &str, truth: File, said: File) -> [f64; 2] {
    let metrics = &score(&Project::new(), task, truth, said).exits(0).json()["metrics"];
    let [rate, words] = ["wer", "words"].map(|name| metrics[name].as_f64().unwrap());
    [(rate * words).round(), words]
}

const LINES: &str = "the cat sat\ndogs bark loudly\n";
const HEARD: &str = "the cat sat\ndogs bark proudly\n";
const KALDI: &str = "r1 the cat sat\nr2 dogs bark proudly\n";
const STM: &str = "r1 1 ann 0.0 2.5 <o,f0> the cat sat\nr2 1 bo 0.0 3.1 dogs bark loudly\n";
const SRT: &str = "1\n00:00:00,000 --> 00:00:02,000\n<i>the cat</i> sat\n\n2\n00:00:02,000 --> 00:00:04,000\n{\\an8}dogs bark\nproudly\n";
const VTT: &str = "WEBVTT\nKind: captions\n\nNOTE not\nspoken\n\nintro\n00:00.000 --> 00:02.000 align:start\n<v Ann>the cat&nbsp;sat\n\nNOTE nor this\n\nnext\n00:02.000 --> 00:04.000\ndogs bark proudly\n";

#[test]
fn every_format_of_transcripts_gives_one_error_in_six_words() {
    let both =
        "reference,hypothesis\nthe cat sat,the cat sat\ndogs bark loudly,dogs bark proudly\n";
    let broken = "ref\thyp\n\"the\ncat sat\"\tthe cat sat\ndogs bark loudly\tdogs bark proudly\n";
    let nemo = r#"{"audio_filepath": "a.wav", "offset": 0, "text": "the cat sat", "pred_text": "the cat sat"}
{"audio_filepath": "a.wav", "offset": 2, "text": "dogs bark loudly", "pred_text": "dogs bark proudly"}"#;
    let ctm = "r1 A 0.1 0.2 the\nr1 A 0.4 0.2 cat 0.9\nr1 A 0.8 0.2 sat\nr2 A 0.9 0.2 proudly\nr2 A 0.1 0.2 dogs\nr2 A 0.4 0.2 bark\n";
    let choices = "the { cat / kat } sat;tag { um / @ } (R1)\n{dogs/a { big / small } dog} bark loudly (R2)\n";
    let whisper = "{\n\"text\": \"the cat sat dogs bark proudly\",\n\"segments\": []\n}";
    let timed = "start\tend\ttext\n0\t2000\tthe cat sat\n2000\t4000\tdogs bark proudly\n";
    for (truth, said) in [
        (("t.txt", LINES), ("p.txt", HEARD)),
        (("x.csv", both), ("x.csv", both)),
        (("x.tsv", broken), ("x.tsv", broken)),
        (("x.csv", both), ("p.txt", HEARD)),
        (("x.json", nemo), ("x.json", nemo)),
        (
            ("x.json", nemo),
            ("p.tsv", "a@2\tdogs bark proudly\na@0\tthe cat sat\n"),
        ),
        (("t.trn", choices), ("p.txt", KALDI)),
        (("t.stm", STM), ("p.txt", KALDI)),
        (("t.txt", STM), ("p.txt", ctm)),
        (("t.txt", LINES), ("p.srt", SRT)),
        (("t.txt", LINES), ("p.txt", SRT)),
        (("t.txt", LINES), ("p.vtt", VTT)),
        (("t.txt", LINES), ("p.json", whisper)),
        (("t.txt", LINES), ("p.tsv", timed)),
        (("t/a.txt", LINES), ("p/a.srt", SRT)),
        (
            ("t.tsv", "ann\tthe cat sat\nbo\tdogs bark loudly\n"),
            ("p.txt", "bo dogs bark proudly\nann the cat sat\n"),
        ),
    ] {
        assert_eq!(
            errors_and_words("asr", truth, said),
            [1.0, 6.0],
            "{truth:?} {said:?}"
        );
    }
}

#[test]
fn sclite_s_normaliser_folds_case_and_nothing_else() {
    let (truth, said) = (
        ("t.trn", "ANN'S { TWO / 2 } HENS (a)\n"),
        ("p.trn", "anns two hens (a)\n"),
    );
    assert_eq!(
        errors_and_words("asr --normalize lower", truth, said),
        [1.0, 3.0]
    );
}

#[test]
fn a_blank_line_keeps_its_place() {
    let counts = errors_and_words("asr", ("t.txt", LINES), ("p.txt", "\ndogs bark loudly\n"));
    assert_eq!(counts, [3.0, 6.0]);
}

#[test]
fn timed_words_go_to_the_segment_that_holds_their_middle() {
    let truth = "r A s 0.0 1.0 red fox\nr A s 1.0 2.0 IGNORE_TIME_SEGMENT_IN_SCORING\nr A s 2.0 3.0 blue hen\nr B s 0.0 3.0 owl\n";
    let said = "r a 0.1 0.2 red\nr a 1.2 0.2 noise\nr a 1.9 0.4 fox\nr a * * <ALT_BEGIN>\nr a 2.3 0.1 blew\nr a * * <ALT>\nr a 2.3 0.1 blue\nr a * * <ALT_END>\nr a 5.0 0.2 hen\n";
    assert_eq!(
        errors_and_words("asr", ("t.stm", truth), ("p.ctm", said)),
        [3.0, 5.0]
    );
    let untimed = score(
        &Project::new(),
        "asr",
        ("t.stm", truth),
        ("p.txt", "r-A red fox\n"),
    );
    untimed.exits(2).says("t.stm, line 2").says("CTM");
}

#[test]
fn a_file_that_fits_two_formats_is_refused_until_one_is_named() {
    let bracketed = "u1 red fox (laughs)\nu2 blue hen (music)\n";
    let verses = "1 red fox\n2 blue hen\n";
    for (task, truth, said, candidates, format, counts) in [
        (
            "asr",
            "u1 red fox (a-1)\nu2 hen (a-2)\n",
            "u1 red box (a-1)\nu2 hen (a-2)\n",
            "kaldi and trn",
            "trn",
            [1.0, 5.0],
        ),
        (
            "asr",
            "ann red fox\nbo hen\n",
            "bo hen\nann red box\n",
            "kaldi and lines",
            "kaldi",
            [1.0, 3.0],
        ),
        (
            "asr",
            "12 red foxes\n",
            "12 red boxes\n",
            "kaldi and lines",
            "lines",
            [1.0, 3.0],
        ),
        ("ocr", verses, verses, "kaldi and text", "text", [0.0, 6.0]),
    ] {
        let (truth, said) = (("t.txt", truth), ("p.txt", said));
        score(&Project::new(), task, truth, said)
            .exits(2)
            .says(candidates)
            .says("--format");
        let named = match task {
            "asr" => format!("asr --normalize none --format {format}"),
            _ => format!("{task} --format {format}"),
        };
        assert_eq!(errors_and_words(&named, truth, said), counts, "{truth:?}");
    }
    assert_eq!(
        errors_and_words("asr", ("t.txt", bracketed), ("p.txt", bracketed)),
        [0.0, 4.0]
    );
}

#[test]
fn texts_that_cannot_be_paired_are_refused_with_the_cause() {
    let unnamed = ("x.csv", "said,heard\nthe cat,the hat\nred fox,red box\n");
    let named = String::from_iter(('a'..='z').map(|id| format!("{id} red fox\n")));
    for (truth, said, cause) in [
        (unnamed, unnamed, "`the cat` is not like an id"),
        (("t.txt", &named), ("p.txt", &named), "kaldi and lines"),
        (
            ("t.txt", "route 66 is long\n"),
            ("p.txt", "route66 is long\n"),
            "kaldi and text",
        ),
        (
            ("t.txt", LINES),
            ("p.txt", "the cat sat dogs bark loudly\n"),
            "--format text",
        ),
        (("t.txt", LINES), ("p.txt", KALDI), "t.txt: it has no ids"),
        (("t.txt", KALDI), ("p.srt", SRT), "p.srt: it has no ids"),
        (
            ("t.tsv", "0\ta\n1\tb\n"),
            ("p.tsv", "1\ta\n2\tb\n"),
            "one above the truth's",
        ),
        (("t.txt", KALDI), ("p.tsv", "x1\ta\n"), "none of its ids"),
        (
            ("t.trn", "a { b / c (u1)\n"),
            ("p.trn", "a b (u1)\n"),
            "t.trn, line 1: the braces",
        ),
        (
            ("t.csv", "take,text\nb,a\n"),
            ("p.txt", "a\n"),
            "which column holds the ids",
        ),
    ] {
        score(&Project::new(), "asr", truth, said)
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_page_s_first_words_are_never_ids() {
    let counts = errors_and_words(
        "ocr",
        ("t.txt", "Al fox\nBo hen\n"),
        ("p.txt", "A1 fox\nB0 hen\n"),
    );
    assert_eq!(counts, [2.0, 4.0]);
    let (truth, said) = (
        ("t.txt", "Wheat\t18\nRye\t7\n"),
        ("p.txt", "Wheat 18\nRye 1\n"),
    );
    score(&Project::new(), "ocr", truth, said)
        .exits(2)
        .says("--format");
    assert_eq!(
        errors_and_words("ocr --format text", truth, said),
        [1.0, 4.0]
    );
}

#[test]
fn tesseract_s_table_is_a_page() {
    let header = "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\n";
    let row = |level, word| format!("{level}\t1\t1\t1\t1\t1\t0\t0\t9\t9\t96.5\t{word}\n");
    let table = [header.into(), row(4, ""), row(5, "\"red"), row(5, "box")].concat();
    for (truth, said) in [
        ("t.txt", "p.tsv"),
        ("t.gt.txt", "p.tsv"),
        ("t/a.gt.txt", "p/a.tsv"),
    ] {
        assert_eq!(
            errors_and_words("ocr", (truth, "\"red fox\n"), (said, &table)),
            [1.0, 2.0]
        );
    }
}

#[test]
fn tables_of_questions_give_their_choices_and_lists_of_answers() {
    let project = Project::new();
    let table = "index\tquestion\tA\tB\tC\tanswer\timage\tprediction\n\
        1\t\"Which\ncolour?\"\tred\tblue\t\tB\t/9j/AA\tblue\n\
        1000001\tWhich?\tblue\tred\t\tA\t1\tB\n\
        2\tWhich?\tred\tblue\tgrey\tC\t/9j/AA\tC\n";
    let ran = score(&project, "vlm", ("x.tsv", table), ("x.tsv", table))
        .exits(0)
        .json();
    assert_eq!(ran["metrics"]["multiple_choice"], 2.0 / 3.0);
    assert_eq!(ran["metrics"]["circular_accuracy"], 0.5);
    let listed = (
        "t.csv",
        "index,question,answer\n1,Who?,\"['Ann', \"\"O'Neil\"\"]\"\n",
    );
    assert_eq!(
        figure(
            score(&project, "vlm", listed, ("p.tsv", "1\tO'Neil\n")),
            "exact_match"
        ),
        1.0
    );
}

#[test]
fn a_number_is_an_index_or_a_text_only_where_the_file_shows_which() {
    let project = Project::new();
    let quiz = |choices: Value, answer: Value, reply: &str| {
        let truth = json!({"id": "q", "choices": choices, "answer": answer}).to_string();
        score(
            &project,
            "vlm",
            ("t.jsonl", &truth),
            ("p.tsv", &format!("q\t{reply}\n")),
        )
    };
    assert_eq!(
        figure(
            quiz(json!(["red", "blue"]), json!(1), "B"),
            "multiple_choice"
        ),
        1.0
    );
    assert_eq!(
        figure(quiz(json!(["10", "20"]), json!(20), "B"), "multiple_choice"),
        1.0
    );
    quiz(json!(["1", "2", "3"]), json!(2), "C")
        .exits(2)
        .says("index from 0");
    quiz(json!(["red", "blue"]), json!(2), "B")
        .exits(2)
        .says("from 0");
    for (reply, right) in [("2", 1.0), ("2.0", 1.0), ("20", 0.0)] {
        assert_eq!(
            figure(quiz(json!([]), json!(2.0), reply), "exact_match"),
            right
        );
    }
    let problem =
        |split| json!({"question": "?", "choices": ["1", "2", "3"], "answer": 2, "split": split});
    let problems = json!({"1": problem("train"), "2": problem("test"), "3": problem("test")});
    let results = json!({"acc": 50, "results": {"2": 2, "3": 1}}).to_string();
    let ran = score(
        &project,
        "vlm",
        ("t.json", &problems.to_string()),
        ("p.json", &results),
    );
    assert_eq!(figure(ran, "multiple_choice"), 0.5);
}

/// The header of a picture of 100 by 100.
const PICTURE: &[u8] = b"GIF89a\x64\0\x64\0\0\0\0;";
const BOXES: [[u8; 4]; 2] = [[10, 10, 20, 20], [50, 50, 40, 40]];

/// A perfect detection for each of two pictures, under these ids.
fn results(images: [Value; 2], classes: [u8; 2]) -> Value {
    let row = |at: usize| json!({"image_id": images[at], "category_id": classes[at], "bbox": BOXES[at], "score": 0.9});
    json!([row(0), row(1)])
}

#[test]
fn results_under_another_numbering_are_refused_unless_they_are_plainly_ultralytics() {
    let project = Project::new();
    for name in ["val/a", "val/b", "train/c"] {
        project.write(&format!("d/images/{name}.gif"), PICTURE);
    }
    project.write("d/labels/val/a.txt", "0 0.2 0.2 0.2 0.2\n");
    project.write("d/labels/val/b.txt", "1 0.7 0.7 0.4 0.4\n");
    project.write("d/labels/train/c.txt", "1 0.7 0.7 0.4 0.4\n");
    let truth = ("d/pets.yaml", "names: [cat, dog, bird]\n");
    let run = |task, found: &Value| score(&project, task, truth, ("p.json", &found.to_string()));
    let mut found = results(["a".into(), "b".into()], [1, 2]);
    run("detect", &found)
        .exits(2)
        .says("counted from 1")
        .says("--format ultralytics");
    assert_eq!(
        figure(run("detect --format ultralytics", &found), "ap"),
        1.0
    );
    assert_eq!(figure(run("detect --format coco", &found), "ap"), 0.0);
    (found[0]["file_name"], found[1]["file_name"]) = ("a.gif".into(), "b.gif".into());
    assert_eq!(figure(run("detect", &found), "ap"), 1.0);
}

#[test]
fn roboflow_s_project_is_no_class_and_its_images_are_not_numbered_by_their_stems() {
    let image = |id, name| json!({"id": id, "file_name": name, "width": 100, "height": 100});
    let truth = json!({
        "categories": [
            {"id": 0, "name": "pets", "supercategory": "none"},
            {"id": 1, "name": "cat", "supercategory": "pets"},
            {"id": 2, "name": "dog", "supercategory": "pets"},
        ],
        "images": [image(0, "001.jpg"), image(1, "007.jpg")],
        "annotations": [
            {"image_id": 0, "category_id": 1, "bbox": [10, 10, "20.00", "20.00"]},
            {"image_id": 1, "category_id": 2, "bbox": BOXES[1]},
        ],
    })
    .to_string();
    let (project, truth) = (Project::new(), ("t.json", &*truth));
    let by_stem = results([1.into(), 7.into()], [1, 2]).to_string();
    let ran = score(&project, "detect", truth, ("p.json", &by_stem));
    ran.exits(2).says("stem").says("--format ultralytics");
    let centred = r#"{"predictions": [{"x": 70, "y": 70, "width": 40, "height": 40, "confidence": 0.9, "class": "dog"}]}"#;
    let cornered = r#"[{"name": "dog", "class": 1, "confidence": 0.9, "box": {"x1": 50, "y1": 50, "x2": 90, "y2": 90}}]"#;
    project.write("p/001.txt", "0 0.2 0.2 0.2 0.2 0.9\n");
    for found in [centred, cornered, "1 0.7 0.7 0.4 0.4 0.9\n"] {
        assert_eq!(
            figure(
                score(&project, "detect", truth, ("p/007.json", found)),
                "ap"
            ),
            1.0
        );
    }
}

#[test]
fn key_points_are_never_taken_for_an_outline() {
    let project = Project::new();
    project.write("d/images/a.gif", PICTURE);
    let pose = |points: &str| format!("0 0.6 0.6 0.2 0.2 {}", points.repeat(2));
    let (plain, flagged) = (pose("0.55 0.55 0.65 0.65 "), pose("0.55 0.55 2 0 0 0 "));
    let found = ("p/a.txt", "0 0.6 0.6 0.2 0.2 0.9\n");
    let run = |labels, found| score(&project, "detect", ("d/labels/a.txt", labels), found);
    assert_eq!(figure(run(&flagged, found), "ap"), 1.0);
    run(&plain, found).exits(2).says("keypoints");
    project.write("d/data.yaml", "kpt_shape: [4, 2]\nnames: [cat]\n");
    assert_eq!(
        figure(run(&plain, ("p/a.txt", &format!("{plain}0.9"))), "ap"),
        1.0
    );
}

#[test]
fn prose_whose_first_words_could_be_ids_is_refused() {
    for (task, name, text) in [
        ("ocr", "a.txt", "Apples\t12\nPears\t30\n"),
        ("ocr", "a.txt", "Q1 revenue rose\nQ2 revenue fell\n"),
        ("asr", "a.txt", "twenty-one people came\nwell-known facts\n"),
        ("asr", "a.txt", "COVID-19 cases rose\nMP3 players sold\n"),
        ("asr", "a.csv", "Well, that is it\nYes, it is\n"),
    ] {
        score(&Project::new(), task, (name, text), (name, text))
            .exits(2)
            .says("--format");
    }
}

#[test]
fn overlapping_speakers_and_underlined_words_are_no_errors() {
    let meeting = ("a.stm", "c 1 ann 0 5 the cat sat\nc 1 bo 1 2 yes indeed\n");
    assert_eq!(errors_and_words("asr", meeting, meeting), [0.0, 5.0]);
    let cue = |words| format!("00:00:00,000 --> 00:00:01,000\n{words}\n\n");
    let cues = ["<u>no</u> no cat", "no <u>no</u> cat", "no no <u>cat</u>"].map(cue);
    let (truth, said) = (("t.txt", "no no cat"), ("p.srt", &*cues.concat()));
    assert_eq!(errors_and_words("asr", truth, said), [0.0, 3.0]);
}

#[test]
fn boxes_that_are_written_in_another_way_are_refused() {
    let images = (0..3).map(
        |id| json!({"id": id, "file_name": format!("i{id}.png"), "width": 200, "height": 100}),
    );
    let boxes =
        (0..3).map(|id| json!({"image_id": id, "category_id": 1, "bbox": [60, 30, 40, 20]}));
    let truth = json!({"images": Value::from_iter(images), "annotations": Value::from_iter(boxes), "categories": [{"id": 1, "name": "cat"}]});
    let truth = ("t.json", &*truth.to_string());
    for (bbox, cause) in [
        ([60.0, 30.0, 100.0, 50.0], "two corners"),
        ([80.0, 40.0, 40.0, 20.0], "its centre"),
        ([0.3, 0.3, 0.2, 0.2], "in pixels"),
    ] {
        let rows =
            (0..3).map(|id| json!({"image_id": id, "category_id": 1, "bbox": bbox, "score": 1}));
        let rows = Value::from_iter(rows).to_string();
        score(&Project::new(), "detect", truth, ("p.json", &rows))
            .exits(2)
            .says(cause);
    }
    let line = ("p/i0.txt", "0 0.9 0.4 0.4 0.2 0.2");
    score(&Project::new(), "detect", truth, line)
        .exits(2)
        .says("the score comes before");
}

#[test]
fn a_reply_that_is_a_number_picks_a_choice_or_is_refused() {
    let rows = |field: &str, values: [Value; 2]| {
        let row = |(value, id)| json!({"id": id, "choices": ["x", "y"], field: value});
        Value::from_iter(values.into_iter().zip(1..).map(row)).to_string()
    };
    let truth = rows("answer", ["A".into(), "B".into()]);
    let replies = |text: &str| score(&Project::new(), "vlm", ("t.json", &truth), ("p.json", text));
    let numbers = |first: u8| rows("prediction", [first.into(), (first + 1).into()]);
    assert_eq!(figure(replies(&numbers(0)), "multiple_choice"), 1.0);
    replies(&numbers(1)).exits(2).says("from 0 or from 1");
    replies(&truth.replace("\"id\"", "\"picked\":1,\"id\""))
        .exits(2)
        .says("`picked`");
}

#[test]
fn questions_with_choices_are_gated_on_the_choice_unless_a_metric_is_named() {
    let project = Project::new();
    project.write("d/a.png", "");
    let item =
        json!({"id": "q", "image": "a.png", "prompt": "?", "choices": ["x", "y"], "answer": "B"});
    project.write("d/q.jsonl", item.to_string());
    let import = [
        "corpus",
        "import",
        "d/q.jsonl",
        "--task",
        "vlm",
        "--name",
        "c",
    ];
    project.bench(&import).exits(0);
    assert!(project.read("corpora/c.toml").contains("multiple_choice"));
    let named = [&import[..], &["--option", "metric=anls"]].concat();
    project.bench(&named).exits(0);
    assert!(project.read("corpora/c.toml").contains("anls"));
}

#[test]
fn pages_keep_every_line_in_its_order() {
    let text = |words: &str| format!("<TextEquiv><Unicode>{words}</Unicode></TextEquiv>");
    let line = |at: u8, words| {
        let words = text(words);
        format!("<TextLine custom='readingOrder {{index:{at};}}'>{words}</TextLine>")
    };
    let page =
        |inner: String| format!("<PcGts><Page><TextRegion>{inner}</TextRegion></Page></PcGts>");
    let block = |keys: &str, id: &str| {
        format!(
            "<ComposedBlock {keys}><TextBlock ID='{id}'><TextLine><String CONTENT='{id}'/></TextLine></TextBlock></ComposedBlock>"
        )
    };
    let blocks = block("ID='x'", "two") + &block("ID='y' IDNEXT='x'", "one");
    for truth in [
        page(line(1, "two") + &line(0, "one")),
        page(line(0, "one") + &line(1, "two") + &text("one")),
        page("<TextEquiv><PlainText>one two</PlainText><Unicode/></TextEquiv>".into()),
        format!("<alto><Layout><Page>{blocks}</Page></Layout></alto>"),
    ] {
        let ran = score(
            &Project::new(),
            "ocr",
            ("t.xml", &truth),
            ("p.txt", "one two"),
        );
        assert_eq!(figure(ran, "cer"), 0.0, "{truth}");
    }
}
