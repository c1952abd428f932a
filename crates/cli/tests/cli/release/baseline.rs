//! Claims against an earlier commit.

use super::{ENGINE, REQUIRE, gate, retract};
use crate::support::{BENCH, Project, Ran, shell_tool};

#[test]
fn a_baseline_finds_its_own_build_on_the_path() {
    let engine = "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['our-tool']\n";
    let project = Project::with_corpus(1, engine);
    for script in ["#!/bin/sh\necho old", "#!/bin/sh\nexec cat"] {
        project.write("script", script);
        let install = "mkdir -p bin && cp script bin/our-tool && chmod +x bin/our-tool";
        Ran::from(project.command("sh", &["-c", install]).output().unwrap()).exits(0);
        project.commit("a change");
    }
    let path = format!(
        "{}:{}",
        project.path("bin").canonicalize().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let mut claim = project.command(BENCH, &["claim", "--corpus", "corpora/c.toml", "--json"]);
    claim.args(["--rounds", "1", "--baseline", "HEAD~1"]);
    let ran = Ran::from(claim.env("PATH", path).output().unwrap());
    assert_eq!(
        [0, 1].map(|tool| ran.tool(tool)["clips"]["good"].clone()),
        [1, 0]
    );
}

#[test]
fn an_engine_from_outside_the_project_is_said_to_race_itself() {
    for (command, races_itself) in [("['cat']", true), ("['sh', 'tool.sh']", false)] {
        let engine = format!("[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = {command}\n");
        let project = Project::with_corpus(1, &engine);
        project.write("tool.sh", "cat");
        project.commit("a tool");
        let ran = project.claim(&["--rounds", "1", "--baseline", "HEAD"]);
        assert_eq!(ran.tool(1)["name"], "ours@HEAD");
        assert_eq!(ran.stderr.contains("races itself"), races_itself);
    }
}

#[test]
fn a_loss_never_becomes_the_baseline() {
    let policy =
        "[gate]\nspeed.confidence = 0.7\nspeed.baseline_ratio = 2\nfootprint.slack = '64MiB'\n";
    let project = Project::with_corpus(
        1,
        &format!(
            "{ENGINE}setup = [['cp', 'source.sh', 'tool.sh']]\n{policy}{REQUIRE}baseline = 'HEAD~1'\n"
        ),
    );
    project.write(".gitignore", "/tool.sh");
    let commit = |script: &str| {
        project.write("source.sh", script);
        project.commit("a change");
    };
    let (quick, slow) = (r#"cat "$1""#, r#"sleep 0.4; cat "$1""#);
    commit(quick);
    commit(slow);
    assert_eq!(
        project.claim(&["--no-append"]).exits(1).tool(1)["name"],
        "ours@HEAD~1"
    );
    assert!(project.ledger().is_empty() && !project.path("evidence").exists());
    let loss = project.claim(&[]).exits(1).json();
    assert_eq!(loss["body"]["plan"]["source"]["dirty"], false);

    commit(slow);
    project.claim(&[]).exits(0);
    gate(&project, &[]).exits(1).says("fails this very claim");
    commit(&format!("{slow} # another build"));
    project.claim(&[]).exits(0);
    gate(&project, &[]).exits(1).says("lost to its baseline");
    commit(&format!("{slow} # and another"));
    project.claim(&[]).exits(0);
    gate(&project, &[]).exits(1).says("--baseline");
    retract(&project, &loss);
    gate(&project, &[]).exits(0);
    project
        .claim(&["--baseline", "no-such-ref"])
        .exits(2)
        .says("no commit");

    let id = loss["id"].as_str().unwrap();
    let digest = project.bench(&["replay", id, "--plan", "--json"]).json()["digest"]
        .as_str()
        .unwrap()
        .to_owned();
    project
        .bench(&["replay", id, "--allow", &digest, "--unconfined"])
        .exits(0)
        .says("ratio to ours@HEAD~1");
}

#[test]
fn a_repository_with_sha256_ids_can_give_a_baseline() {
    let project = Project::with_corpus(1, &shell_tool("engine", "ours", "cat \"$1\""));
    project.git(&["init", "-q", "--object-format=sha256"]);
    project.commit("the first");
    let ran = project.claim(&["--rounds", "1", "--baseline", "HEAD"]);
    assert_eq!(ran.tool(1)["clips"]["good"], 1);
}

#[test]
fn a_renamed_engine_still_races_its_own_old_arguments() {
    let project = Project::with_corpus(1, &shell_tool("engine", "old", "echo wrong"));
    project.commit("the first");
    project.write("bench.toml", shell_tool("engine", "new", "cat \"$1\""));
    project.commit("the second");
    let ran = project.claim(&["--rounds", "1", "--baseline", "HEAD~1"]);
    assert_eq!(
        [0, 1].map(|tool| ran.tool(tool)["clips"]["good"].clone()),
        [1, 0]
    );
}
