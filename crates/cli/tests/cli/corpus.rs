//! `bench corpus`.

use std::fs;

use benchclaim_types::Digest;
use serde_json::Value;

use crate::support::{Project, Ran, shared, shell_tool};

const MANIFEST: &str = "corpora/c.toml";

fn corpus(project: &Project, command: &str, more: &[&str]) -> Ran {
    project.bench(&[&["corpus", command, MANIFEST], more].concat())
}

fn import(project: &Project, more: &[&str]) -> Ran {
    project.bench(
        &[
            &[
                "corpus", "import", "data", "--task", "output", "--name", "c",
            ],
            more,
        ]
        .concat(),
    )
}

fn clips(project: &Project) -> Vec<Value> {
    corpus(project, "show", &["--clips", "--json"])
        .exits(0)
        .json()["list"]
        .as_array()
        .unwrap()
        .clone()
}

/// Three takes by each speaker.
fn record(project: &Project, speakers: std::ops::Range<usize>) {
    for (speaker, take) in speakers.flat_map(|speaker| (0..3).map(move |take| (speaker, take))) {
        project.write(
            &format!("data/quiet/s{speaker}-{take}.txt"),
            format!("{speaker} {take}"),
        );
    }
}

#[test]
fn import_verify_and_show_read_well() {
    let project = Project::new();
    project.write("data/noisy/-a \"é\".txt", "one");
    project.write("data/noisy/-a \"é\".gt.txt", "1");
    project.write("data/b.txt", "two");
    let headline = "c v1 (output): 2 clips, 2 holdout and 0 train";
    let imported = import(&project, &["--holdout", "1", "--license", "MIT"]).exits(0);
    assert_eq!(
        imported.stdout,
        format!("Wrote {MANIFEST}\n{headline}\nNext: bench claim --corpus {MANIFEST}\n")
    );
    assert_eq!(
        corpus(&project, "verify", &[]).exits(0).stdout,
        format!("{headline}\nEvery pinned file matches its hash.\n")
    );
    let digest = corpus(&project, "verify", &["--json"]).json()["digest"]
        .as_str()
        .unwrap()
        .to_owned();
    let expected = format!(
        "{headline}
  digest   {digest}
  root     corpora/../data
  files    3 (7 B), 0 missing
  truths   1
  groups   2 holdout, 0 train
  class    noisy: 1 holdout, 0 train
  licence  MIT: 2 clips
"
    );
    assert_eq!(corpus(&project, "show", &[]).exits(0).stdout, expected);
}

#[test]
fn an_edited_truth_is_drift_that_stops_a_claim_until_it_is_pinned_anew() {
    let project = Project::with_corpus(3, &shell_tool("engine", "e", "touch ran"));
    project.write("data/1.expected", "edited");
    project.write("data/2.expected", "clip 2\r\n");
    corpus(&project, "verify", &[])
        .exits(4)
        .says("1.expected: changed")
        .says("2.expected: only its line ends")
        .says("* -text");
    assert_eq!(
        corpus(&project, "verify", &["--json"]).exits(4).json()["drift"][1]["change"],
        "line_ends"
    );
    project
        .claim(&[])
        .exits(4)
        .says("1.expected")
        .says("2.expected");
    assert!(!project.path("ran").exists() && project.ledger().is_empty());

    corpus(&project, "pin", &["--update"])
        .exits(0)
        .says("Changed: 1.expected")
        .says("c v2");
    corpus(&project, "verify", &[]).exits(0);
}

#[test]
fn a_bad_manifest_exits_2_with_its_place_and_leaves_the_ledger_alone() {
    let project = Project::with_corpus(2, &shell_tool("engine", "e", "cat \"$1\""));
    let good = project.read(MANIFEST);
    for (from, to, message) in [
        (
            "license",
            "licence",
            "c.toml: line 13: unknown field `licence`",
        ),
        ("version = 1", "version = ", "c.toml: line 2"),
        (
            "id = \"1\"",
            "id = \"0\"",
            "c.toml: line 15: the id \"0\" is used twice",
        ),
        (
            "\"1.txt\"",
            "\"../bench.toml\"",
            "c.toml: line 17: the path \"../bench.toml\" leaves the corpus",
        ),
    ] {
        project.write(MANIFEST, good.replace(from, to));
        corpus(&project, "verify", &[]).exits(2).says(message);
        project.claim(&[]).exits(2).says(message);
    }
    project.write(MANIFEST, good.replace("holdout", "train"));
    project
        .claim(&[])
        .exits(2)
        .says("c.toml: no clip has split = \"holdout\"");
    corpus(&project, "lint", &[])
        .exits(1)
        .says("error [empty-holdout]");

    project.write(MANIFEST, good);
    fs::remove_file(project.path("data/1.txt")).unwrap();
    std::os::unix::fs::symlink("../bench.toml", project.path("data/1.txt")).unwrap();
    corpus(&project, "verify", &[])
        .exits(2)
        .says("line 15")
        .says("symbolic link");
    assert!(project.ledger().is_empty());
}

#[test]
fn a_manifest_saved_by_windows_is_the_same_corpus() {
    let project = Project::with_corpus(2, "");
    let before = corpus(&project, "verify", &["--json"]).exits(0).stdout;
    let text = format!(
        "\u{feff}{}",
        project
            .read(MANIFEST)
            .replace('\n', "\r\n")
            .replace("\"../data\"", "'..\\data'")
    );
    project.write(
        MANIFEST,
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(
        corpus(&project, "verify", &["--json"]).exits(0).stdout,
        before
    );
}

#[test]
fn groups_and_classes_come_from_paths() {
    let project = Project::new();
    record(&project, 0..20);
    import(&project, &["--group", "nowhere"])
        .exits(2)
        .says("--group finds nothing in \"quiet/s0-0.txt\"");
    import(&project, &["--group", r"/(s\d+)-", "--class", r"-(\d)\."]).exits(0);
    let clips = clips(&project);
    assert_eq!([&clips[1]["group"], &clips[1]["class"]], ["s0", "1"]);
    assert!(
        clips
            .chunks(3)
            .all(|takes| takes.iter().all(|take| take["split"] == takes[0]["split"]))
    );
    assert!(clips.iter().any(|clip| clip["split"] == "train"));
}

#[test]
fn importing_again_keeps_splits_and_settings_and_loses_nothing() {
    let project = Project::new();
    record(&project, 10..20);
    import(
        &project,
        &[
            "--holdout",
            "0.3",
            "--license",
            "MIT",
            "--group",
            r"/(s\d+)-",
        ],
    )
    .exits(0);
    let edited = project.read(MANIFEST) + "# mine\n[gate]\nspeed.max_ratio = 2\n";
    project.write(MANIFEST, &edited);
    import(&project, &[]).exits(0).says("up to date");
    assert_eq!(project.read(MANIFEST), edited);

    let before = clips(&project);
    record(&project, 20..21);
    let again = import(&project, &["--json"])
        .exits(0)
        .says("but not 3 new clips")
        .json();
    assert_eq!(
        [
            &again["version"],
            &again["changes"]["added"],
            &again["changes"]["moved"]
        ],
        [2, 3, 0]
    );
    assert_eq!(
        project.read(again["changes"]["backup"].as_str().unwrap()),
        edited
    );
    assert_eq!(clips(&project)[..30], before);
    assert!(project.read(MANIFEST).contains("max_ratio = 2"));

    let codec = [
        "corpus", "import", "data", "--task", "codec", "--name", "c", "--fresh",
    ];
    project.bench(&codec[..7]).exits(2).says("--fresh");
    project.bench(&codec).exits(0).says("is kept as");
}

#[test]
fn a_bad_import_writes_nothing() {
    let project = Project::new();
    import(&project, &[]).exits(2).says("data:");
    project.write("data/a.txt", "1");
    import(&project, &["--holdout", "0.000001"])
        .exits(2)
        .says("--holdout 1");
    import(&project, &["--holdout", "1", "--option", "colour=red"])
        .exits(2)
        .says("colour");
    project
        .bench(&[
            "corpus", "import", "data", "--task", "output", "--name", "../c",
        ])
        .exits(2)
        .says("no slash");
    assert!(!project.path("corpora").exists());
}

#[test]
fn a_manifest_inside_its_own_folder_does_not_pin_itself() {
    let project = Project::new();
    project.write("a.txt", "1");
    for _ in 0..2 {
        project
            .bench(&[
                "corpus",
                "import",
                ".",
                "--task",
                "output",
                "--name",
                "c",
                "--holdout",
                "1",
            ])
            .exits(0)
            .says("1 clip,");
        corpus(&project, "verify", &[]).exits(0);
    }
}

#[test]
fn another_root_is_filled_from_a_mirror() {
    let project = Project::new();
    record(&project, 0..1);
    import(&project, &["--holdout", "1", "--root", "store/c"])
        .exits(0)
        .says("corpus fetch corpora/c.toml --mirror data");
    corpus(&project, "verify", &[]).exits(4).says("missing");
    corpus(&project, "fetch", &[]).exits(2).says("--mirror DIR");
    assert_eq!(
        corpus(&project, "fetch", &["--mirror", "data", "--json"])
            .exits(0)
            .json()["fetched"]["mirrored"],
        3
    );
    assert_eq!(project.read("store/c/quiet/s0-2.txt"), "0 2");
    project.write("store/c/quiet/s0-2.txt", "edited");
    corpus(&project, "fetch", &["--mirror", "data"])
        .exits(4)
        .says("never overwrites");
}

#[test]
fn a_git_source_is_planned_fetched_and_cached() {
    let project = Project::with_corpus(1, "");
    project.commit("data");
    let source = format!(
        "[[source]]\ngit = '..'\ncommit = '{}'\nmember = 'data'\n",
        project.git(&["rev-parse", "HEAD"])
    );
    project.write(MANIFEST, project.read(MANIFEST) + &source);
    fs::remove_dir_all(project.path("data")).unwrap();
    corpus(&project, "fetch", &["--plan"])
        .exits(0)
        .says("git \"..\" at")
        .says("(2 missing)");
    assert!(!project.path("data").exists());
    let cache = project.home().join("cache");
    corpus(
        &project,
        "fetch",
        &["--offline", "--cache", cache.to_str().unwrap()],
    )
    .exits(0)
    .says("2 from sources");
    assert!(
        cache
            .join("sha256")
            .join(Digest::of("clip 0\n").to_string())
            .exists()
    );
}

#[test]
fn lint_warns_with_file_and_rule_and_fails_only_when_strict() {
    let project = Project::with_corpus(10, "");
    corpus(&project, "lint", &[])
        .exits(0)
        .says("corpora/c.toml:6: warning [no-license] 10 clips")
        .says("0 errors, 1 warning");
    assert_eq!(
        corpus(&project, "lint", &["--strict", "--json"])
            .exits(1)
            .json()["findings"][0]["rule"],
        "no-license"
    );
    import(&project, &["--license", "CC0-1.0"]).exits(0);
    corpus(&project, "lint", &["--strict"]).exits(0);
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn an_ffai_manifest_warns_until_its_truths_are_pinned() {
    let project = Project::new();
    let text = fs::read_to_string(shared("data/ffai/carmenta-render-v1.toml")).unwrap();
    project.write(MANIFEST, &text);
    corpus(&project, "show", &[])
        .exits(0)
        .says("24 clips, 18 holdout")
        .says("`bench corpus pin corpora/c.toml`");
    corpus(&project, "pin", &[])
        .exits(4)
        .says("page-00.txt: missing");
    for truth in text
        .lines()
        .filter_map(|line| line.strip_prefix("ground_truth = "))
    {
        project.write(&format!("corpora/{}", truth.trim_matches('"')), truth);
    }
    corpus(&project, "pin", &[])
        .exits(0)
        .says("Pinned 24 files");
    assert_eq!(corpus(&project, "show", &[]).exits(0).stderr, "");
}
