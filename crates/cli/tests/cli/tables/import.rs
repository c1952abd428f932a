//! `bench corpus import TABLE`.

use benchclaim_corpus::{Corpus, Split};

use super::{bench, engine, import};
use crate::support::Project;

fn corpus(project: &Project) -> Corpus {
    Corpus::open(project.path("corpora/c.toml")).unwrap()
}

#[test]
fn rows_become_clips_in_one_pack() {
    let project = Project::new();
    project.write(
        "t.csv",
        "n,text,label,who,kind (raw\nb,one,1,ann,x\na,two,0,bob,\n",
    );
    let flags = "corpus import t.csv --name c --task classify --holdout 1 --input text --truth label --id n --group who --class";
    let words = Vec::from_iter(flags.split(' ').chain(["kind (raw"]));
    project.bench(&words).exits(0).says("2 clips");
    let corpus = corpus(&project);
    let clips = corpus.clips(Split::Holdout);
    let labels = Vec::from_iter(
        clips
            .iter()
            .map(|it| (&*it.id, &*it.group, it.class.as_deref())),
    );
    assert_eq!(labels, [("a", "bob", None), ("b", "ann", Some("x"))]);
    let texts = Vec::from_iter(clips[0].blobs().map(|it| corpus.read(it).unwrap()));
    assert_eq!(texts, [&b"two"[..], b"0"]);
    assert_eq!(
        std::fs::read_dir(project.path("corpora")).unwrap().count(),
        2
    );
    project.bench(&words).exits(0).says("up to date");
}

#[test]
fn a_table_with_no_columns_named_is_no_clip_to_score() {
    let project = Project::new();
    project.write("t.csv", "text,label\none,1\ntwo,\n");
    for task in ["classify", "translate"] {
        let refused =
            |flags: &str| import(&project, &format!("t.csv --task {task} {flags}")).exits(2);
        refused("").says("give --input and --truth, each with one of its columns: text, label");
        refused("--input text").says("give --truth one of: text, label");
        refused("--input text --truth text").says("would be given the answer");
        refused("--input text --truth label").says("line 3: `label` has no value");
    }
    assert!(!project.path("corpora").exists());
}

#[test]
fn rows_that_move_keep_their_sides_and_take_no_other_row_s_class() {
    let project = Project::new();
    let rows = Vec::from_iter((0..40).map(|n| format!("text {n},{},c{n}\n", n % 2)));
    let by_text = || {
        let corpus = corpus(&project);
        let clips = corpus.manifest().clips.iter();
        let mut all = Vec::from_iter(clips.map(|it| (it.input.sha256, it.split, it.class.clone())));
        all.sort();
        all
    };
    let flags = "t.csv --task classify --input text --truth label";
    project.write("t.csv", format!("text,label,kind\n{}", rows.concat()));
    import(&project, &format!("{flags} --class kind")).exits(0);
    let before = by_text();
    import(&project, flags).exits(0).says("up to date");
    project.write(
        "t.csv",
        format!(
            "text,label,kind\n{}",
            String::from_iter(rows.into_iter().rev())
        ),
    );
    import(&project, flags).exits(0);
    let unclassed = Vec::from_iter(before.iter().map(|it| (it.0, it.1, None)));
    assert_eq!(by_text(), unclassed);
    import(&project, &format!("{flags} --class kind")).exits(0);
    assert_eq!(by_text(), before);
}

#[test]
fn a_tool_gets_a_picture_under_its_format_s_ending_whether_held_or_named() {
    let project = Project::new();
    let held = r#"{"image":{"bytes":"iVBORw0KGgo=","path":null},"label":"png"}"#;
    project.write(
        "set/t.jsonl",
        format!(
            "{held}\n{}",
            r#"{"image":{"bytes":null,"path":"a.jpg"},"label":"jpg"}"#
        ),
    );
    project.write("set/a.jpg", "picture");
    import(
        &project,
        "set/t.jsonl --task classify --holdout 1 --input image --truth label",
    )
    .exits(0);
    bench(&project, "corpus verify corpora/c.toml").exits(0);
    project.write("bench.toml", engine("classify", r#"echo "${1##*.}""#));
    assert_eq!(
        project.claim(&["--rounds", "1"]).exits(0).tool(0)["metrics"]["accuracy"],
        1
    );
}

#[test]
fn a_table_in_another_encoding_is_packed_as_utf_8() {
    let project = Project::new();
    project.write("t.csv", b"text;label\ncaf\xe9;th\xe9\n");
    let flags = "t.csv --task output --holdout 1 --input text --truth label";
    import(&project, flags).exits(2).says("--encoding");
    import(&project, &format!("{flags} --encoding windows-1252")).exits(0);
    let corpus = corpus(&project);
    assert!(corpus.manifest().options.is_empty());
    assert_eq!(
        corpus.read(&corpus.manifest().clips[0].input).unwrap(),
        "café".as_bytes()
    );
}
