//! Mistakes of the user's: each is named with its place, and the ledger is untouched.

use crate::support::{Project, shell_tool};

const HEAD: &str = "[[engine]]\nname = 'ours'\ntask = 'output'\n";

#[test]
fn a_mistake_in_the_config_is_placed_and_has_a_remedy() {
    let project = Project::with_corpus(1, "");
    let cat = format!("{HEAD}command = ['cat']\n");
    for (config, place, remedy) in [
        (
            format!("{HEAD}command = ['no-such-program']"),
            "bench.toml:1:1",
            "install it",
        ),
        (
            format!("{HEAD}command = ['bench.toml']"),
            "bench.toml:1:1",
            "put ./ before its name",
        ),
        (
            format!("{HEAD}command = ['./bench.toml']"),
            "bench.toml:1:1",
            "chmod +x",
        ),
        (
            format!("{HEAD}comand = ['cat']"),
            "bench.toml:4:1",
            "expected one of",
        ),
        (
            format!("{HEAD}command = ['cat'"),
            "bench.toml:4:",
            "mend that line",
        ),
        (
            format!("{HEAD}command = 'cat x'"),
            "bench.toml:4:11",
            "list of strings",
        ),
        (HEAD.to_owned(), "bench.toml:1:1", "exactly one of"),
        (format!("{cat}timeout = 60"), "bench.toml:5:11", "\"60s\""),
        (
            format!("{cat}files = ['gone']"),
            "bench.toml:1:1",
            "mend `files`",
        ),
        (format!("{cat}{cat}"), "bench.toml:5:1", "give each its own"),
        (
            cat.clone() + &cat.replace("ours", "other"),
            "bench.toml",
            "--engine",
        ),
        (
            cat.replace("output", "outptu"),
            "bench.toml:1:1",
            "choose one of",
        ),
        (
            format!("{cat}[gate]\nspeed.confidence = 99"),
            "bench.toml:6:20",
            "such as 0.99",
        ),
        (
            format!("{cat}[gate]\nspeed.max_ration = 1"),
            "bench.toml:6:7",
            "max_ratio",
        ),
        (String::new(), "bench.toml", "add an [[engine]]"),
    ] {
        project.write("bench.toml", config);
        project.claim(&[]).exits(2).says(place).says(remedy);
    }
    project
        .claim(&["--config", "other.toml"])
        .exits(2)
        .says("bench init");
    assert!(!project.path("ledger.jsonl").exists());
}

#[test]
fn a_mistake_in_the_manifest_stops_a_claim() {
    let project = Project::with_corpus(2, &shell_tool("engine", "ours", "touch ran"));
    let manifest = project.read("corpora/c.toml");
    for (from, to, word) in [
        ("id = \"1\"", "id = \"0\"", "\"0\""),
        (
            "path = \"1.txt\"",
            "path = \"../bench.toml\"",
            "../bench.toml",
        ),
        ("\"holdout\"", "\"train\"", "holdout"),
        ("split =", "spilt =", "spilt"),
    ] {
        assert!(manifest.contains(from));
        project.write("corpora/c.toml", manifest.replace(from, to));
        project
            .claim(&[])
            .exits(2)
            .says("corpora/c.toml")
            .says(word);
    }
    assert!(!project.path("ran").exists() && !project.path("ledger.jsonl").exists());
}

#[test]
fn drift_lists_every_file_before_anything_runs() {
    let project = Project::with_corpus(
        3,
        &(shell_tool("engine", "ours", "true") + "setup = [['touch', 'ran']]"),
    );
    project.write("data/0.expected", "an edited truth");
    project.write("data/2.txt", "an edited input");
    project.claim(&[]).exits(4).says("0.expected").says("2.txt");
    assert!(!project.path("ran").exists() && !project.path("ledger.jsonl").exists());
}

#[test]
fn a_file_with_another_hash_than_its_pin_is_an_integrity_failure() {
    let pin = format!(
        "files = [{{ path = 'model', sha256 = '{}' }}]",
        benchclaim_types::Digest::of("1")
    );
    let project = Project::with_corpus(1, &(shell_tool("engine", "ours", r#"cat "$1""#) + &pin));
    project.write("model", "2");
    project.claim(&[]).exits(4).says("model");
    project.write("model", "1");
    project.claim(&["--rounds", "1"]).exits(3);
}

#[test]
fn a_config_saved_on_windows_reads_like_a_clean_one() {
    let project = Project::with_corpus(1, "");
    let text = format!("\u{feff}{HEAD}command = ['cat']\n").replace('\n', "\r\n");
    project.write(
        "bench.toml",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(project.claim(&["--rounds", "1"]).gates()[0], "pass");
}

#[test]
fn init_overwrites_nothing() {
    let project = Project::new();
    project.write("bench.toml", "# mine\n");
    project.write(".gitignore", "mine");
    for arguments in [
        &["init"][..],
        &["init", "--recipe", "gzip"],
        &["init", "--recipe", "gzip"],
    ] {
        project.bench(arguments).exits(0);
    }
    assert!(
        project.read("bench.toml").starts_with("# mine\n")
            && project.read(".gitignore").starts_with("mine\n")
    );
    assert_eq!(
        project.read("bench.toml").matches("[[reference]]").count(),
        1
    );
    assert_eq!(
        project
            .read(".gitattributes")
            .matches("ledger.jsonl")
            .count(),
        1
    );
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
#[cfg(all(feature = "speech", feature = "vision"))]
fn ffai_s_references_load() {
    let config =
        benchclaim_runner::Config::load(&crate::support::shared("data/ffai/references.toml"))
            .unwrap();
    assert!(
        config
            .place_of("faster-whisper-tiny")
            .unwrap()
            .ends_with("references.toml:15:1")
    );
}
