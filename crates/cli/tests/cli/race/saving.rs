//! From a race to a claim, and to its replay.

use std::os::unix::fs::symlink;

use super::{race, typed, with_tree};
use crate::support::{Project, shell_tool};

/// A race that uses every key: it edits a tree after a step of its own, makes a link, exits 1, and is checked.
const EDITS: &str = "'echo {w} >> a.txt; ln -s a.txt new; false' 'echo {w} | tee -a link; ln -s link new' \
    --in src --writes -p 'echo first > a.txt' --check 'cat new' -i -L w fig,plum -n ours -n theirs --save edits";

/// A race in which a tool keeps a cache in the tree that it reads, and fills a folder.
const READS: &str = "'mkdir __pycache__ && cat a.txt' 'cat link' --in src --save reads";
const FILLS: &str = "'ln -s a {output}/b' 'cd {output}/ && ln -s a b' --save fills";

fn saved() -> Project {
    let project = with_tree();
    symlink("a.txt", project.path("src/link")).unwrap();
    for flags in [EDITS, READS, FILLS] {
        race(&project, flags).exits(0);
    }
    project.commit("Save the races");
    project
}

/// Claims the corpus `name` for one round, which must be correct, and gives the line.
#[track_caller]
fn claim(project: &Project, name: &str, more: &str) -> String {
    let ran = typed(
        project,
        &format!("claim --corpus corpora/{name}.toml --json --rounds 1 {more}"),
    );
    assert_eq!(ran.gates()[..2], ["pass", "pass"], "{name}: {}", ran.stdout);
    ran.stdout
}

/// Replays `line` in an empty folder, and asserts that the outputs come back.
#[track_caller]
fn replay(line: &str, more: &str) {
    let stranger = Project::new();
    stranger.write("line.json", line);
    let digest = typed(&stranger, "replay line.json --plan --json").json()["digest"].clone();
    let ran = typed(
        &stranger,
        &format!("replay line.json --json --allow {digest} {more}"),
    );
    assert_eq!(ran.gates()[0], "pass", "{}", ran.stdout);
    assert_eq!(
        ran.json()["body"]["replay"]["tools"][0]["outputs_equal"],
        true
    );
}

#[test]
fn a_saved_race_is_claimed_sharded_verified_and_replayed() {
    let project = saved();
    let config = project.read("bench.toml");
    assert!(
        config.contains("exit_codes = [0, 1]") && !config.contains("timeout"),
        "{config}"
    );
    for name in ["edits", "reads", "fills"] {
        let line = claim(&project, name, "");
        replay(
            &line,
            &format!("--unconfined --from file://{}", project.path("").display()),
        );
    }
    for shard in 1..=2 {
        typed(&project, &format!("claim --corpus corpora/edits.toml --rounds 1 --shard {shard}/2 --output shards/{shard}.json")).exits(0);
    }
    let merged = typed(
        &project,
        "claim --corpus corpora/edits.toml --merge shards --json",
    );
    assert_eq!(merged.gates()[0], "pass");
    typed(&project, "verify --deep").exits(0);
}

#[test]
fn the_plan_of_a_replay_shows_every_step_and_a_bundle_carries_the_tree() {
    let project = with_tree();
    symlink("a.txt", project.path("src/link")).unwrap();
    project.write("src/.git", "gitdir: elsewhere");
    std::fs::create_dir(project.path("src/empty")).unwrap();
    race(&project, EDITS).exits(0);
    let line = claim(&project, "edits", "");
    project.write("line.json", &line);
    let plan = typed(&project, "replay line.json --plan").exits(0);
    plan.says(r#"prepare: ["sh", "-c", "echo first > a.txt"]"#)
        .says(r#"check: ["cat", "new"]"#)
        .says(r#"in "{input}""#);
    typed(&project, "ledger bundle line.json -o claim.tar").exits(0);
    replay(
        &line,
        &format!(
            "--unconfined --from {}",
            project.path("claim.tar").display()
        ),
    );
}

#[test]
#[ignore = "needs user namespaces"]
fn a_saved_race_works_confined_and_no_link_leads_the_harness_out() {
    let project = saved();
    for name in ["edits", "reads", "fills"] {
        replay(
            &claim(&project, name, "--confined"),
            &format!("--from {}", project.path("").display()),
        );
    }
    let secret = project.home().join("secret");
    std::fs::write(&secret, "not for tools").unwrap();
    let swap = format!(
        "'rm -r {{output}}/; ln -s {} {{output}}' 'echo' --confined",
        secret.display()
    );
    race(&project, &swap).exits(1).says("wrote no output file");
    race(&project, "'ln -s a b' --in src --confined")
        .exits(1)
        .says("not permitted");
}

#[test]
#[ignore = "needs Docker and the image of .ci/setup/containers.sh"]
fn a_saved_race_works_in_a_container() {
    let project = saved();
    project.write(
        "bench.toml",
        project.read("bench.toml").replace(r#""bash""#, r#""sh""#),
    );
    for name in ["edits", "reads", "fills"] {
        claim(&project, name, "--container bench-test-busybox");
    }
}

#[test]
fn saving_leaves_the_tools_and_claims_that_were_there_as_they_were() {
    let before = "# Mine.\n".to_owned()
        + &shell_tool("engine", "echo", "cat $1")
        + &shell_tool("reference", "old", "cat $1");
    let project = Project::with_corpus(1, &before);
    race(&project, "'echo a' 'printf a' --save new")
        .exits(0)
        .says("bench claim --corpus corpora/new.toml");
    assert!(project.read("bench.toml").starts_with(&before));
    for (name, tools) in [("c", ["echo", "old"]), ("new", ["echo (new)", "printf"])] {
        let line: serde_json::Value = claim(&project, name, "").parse().unwrap();
        let ran = line["body"]["plan"]["tools"].as_array().unwrap();
        assert_eq!(Vec::from_iter(ran.iter().map(|tool| &tool["name"])), tools);
    }
    let now = project.read("bench.toml");
    race(&project, "'echo a' 'printf a' --save new")
        .exits(2)
        .says("is taken");
    race(&project, "'echo a' 'printf b' --save other")
        .exits(1)
        .says("Nothing was saved");
    assert!(project.read("bench.toml") == now && !project.path("corpora/other.toml").exists());
}

#[test]
fn one_command_is_saved_with_budgets_and_a_guard() {
    let project = Project::new();
    race(&project, "'echo a' --save alone").exits(0);
    assert!(project.read("bench.toml").contains("gate.speed.p99"));
    claim(&project, "alone", "");
}

#[test]
fn a_claim_names_the_key_that_mends_it_and_refuses_what_would_check_nothing() {
    for (script, remedy) in [
        ("false", "exit_codes = [0, 1]"),
        ("echo x > $1", "writes_input = true"),
        ("echo clip 0.0", "compare=numbers"),
    ] {
        let project = Project::with_corpus(1, &shell_tool("engine", "e", script));
        typed(&project, "claim --corpus corpora/c.toml")
            .exits(1)
            .says(remedy);
    }
    let project = Project::with_corpus(1, &shell_tool("engine", "e", "cat $1"));
    project
        .claim(&["--option", "compare=none"])
        .exits(2)
        .says("for `bench race` alone");
    project.write(
        "bench.toml",
        shell_tool("engine", "e", "cat $1") + "exit_codes = []",
    );
    project.claim(&[]).exits(2).says("list a status");
    project.write(
        "bench.toml",
        "[[engine]]\nname = 'e'\ntask = 'codec'\nserve_command = ['cat']\nprepare = ['true']",
    );
    project
        .claim(&[])
        .exits(2)
        .says("`prepare` needs a process for each clip");
}

#[test]
#[cfg(target_os = "linux")]
fn a_check_is_pinned_and_may_no_more_read_a_truth_than_its_tool() {
    let project = Project::with_corpus(
        1,
        &(shell_tool("engine", "e", "cat $1") + "check_command = ['sh', 'check.sh']"),
    );
    project.write("check.sh", "cat");
    let ran = project.claim(&["--rounds", "1"]);
    assert_eq!(ran.gates()[0], "pass");
    assert_eq!(
        ran.json()["body"]["plan"]["tools"][0]["pins"]["programs"][1]["path"],
        "check.sh"
    );
    project.write("check.sh", "cat data/0.expected");
    assert_eq!(project.claim(&["--rounds", "1"]).gates(), ["skipped"; 4]);
}

#[test]
fn neither_a_credential_nor_what_a_command_prints_reaches_a_line_or_a_config() {
    let project = Project::new();
    let login = "'echo https://ann:hunter2hunter2@example.org'";
    race(&project, login).exits(0);
    race(&project, &format!("{login} --json")).exits(2);
    race(&project, &format!("{login} --save a")).exits(2);
    assert!(!project.path("bench.toml").exists());
    for printer in ["'echo $((6000+7)) >&2; false'", "'echo $((6000+7))'"] {
        let ran = race(&project, &format!("{printer} 'echo a' --json")).exits(1);
        assert!(ran.stderr.contains("6007"));
        assert!(
            !ran.tool(0)["faults"][0]["detail"]
                .as_str()
                .unwrap()
                .split(" [")
                .next()
                .unwrap()
                .contains("6007")
        );
    }
}

#[test]
fn cases_with_no_input_are_public_only_once_their_manifest_is_committed() {
    let project = Project::new();
    project.commit("Start");
    race(&project, "'echo {w}' 'printf {w}' -L w a,b --save cases").exits(0);
    assert!(!claim(&project, "cases", "").contains(r#""public":true"#));
    project.commit("Save");
    assert!(claim(&project, "cases", "").contains(r#""public":true"#));
}
