//! `bench init --example`.

use std::fs;

use benchclaim_corpus::Corpus;
use toml::{Table, Value};

use crate::support::{Project, repository, shell_tool};

const MANIFEST: &str = "corpora/rholang-small.toml";

fn example() -> Project {
    let project = Project::new();
    project
        .bench(&["init", "--example"])
        .exits(0)
        .says(&format!("Next:\n  bench claim --corpus {MANIFEST}\n"));
    project
}

#[test]
fn the_example_is_the_corpus_and_the_claim_of_this_repository() {
    let project = example();
    let [written, committed] =
        [project.path(MANIFEST), repository(MANIFEST)].map(|path| Corpus::load(&path).unwrap());
    assert_eq!(written.manifest(), committed.manifest());
    written.verify().unwrap();
    committed.verify().unwrap();

    let [written, ours] = [project.path("bench.toml"), repository("bench.toml")]
        .map(|path| fs::read_to_string(path).unwrap().parse::<Table>().unwrap());
    let tools = |config: &Table| -> Vec<Value> {
        let lists = ["engine", "reference"].map(|role| config[role].as_array().unwrap().clone());
        lists.concat()
    };
    for tool in tools(&written) {
        assert!(tools(&ours).contains(&tool), "{tool}");
    }
    assert_eq!(
        written["corpus"]["rholang-small"],
        ours["corpus"]["rholang-small"]
    );
}

#[test]
fn the_example_adds_to_a_config_and_leaves_other_files_as_they_are() {
    let project = Project::new();
    let mine = shell_tool("engine", "mine", "cat");
    project.write("bench.toml", &mine);
    project.write(MANIFEST, "mine");
    project
        .bench(&["init", "--example"])
        .exits(0)
        .says("rholang-small.toml is there already");
    assert_eq!(project.read(MANIFEST), "mine");
    let config = project.read("bench.toml");
    assert!(config.starts_with(&mine) && config.contains("repair-balanced"));

    let edited = config.replace("45s", "10s");
    project.write("bench.toml", &edited);
    let again = project.bench(&["init", "--example", "--json"]).exits(0);
    assert_eq!(again.json()["written"], serde_json::json!([]));
    assert_eq!(project.read("bench.toml"), edited);
}

#[test]
fn the_example_writes_nothing_if_a_tool_has_one_of_its_names() {
    let project = Project::new();
    let mine = shell_tool("engine", "identity", "cat");
    project.write("bench.toml", &mine);
    project
        .bench(&["init", "--example"])
        .exits(2)
        .says("the example cannot be added");
    assert_eq!(project.read("bench.toml"), mine);
    assert!(!project.path("corpora").exists());
}

#[test]
fn the_corpus_is_kept_from_git_s_line_ends_wherever_the_ledger_is() {
    let project = Project::new();
    project
        .bench(&["init", "--ledger", "results/l.jsonl"])
        .exits(0)
        .says("--ledger results/l.jsonl");
    assert!(
        project
            .read(".gitattributes")
            .contains("/corpora/*.pack -text")
    );
    assert!(project.read("results/.gitattributes").contains("/l.jsonl"));
}
