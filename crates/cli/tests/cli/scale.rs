//! Scenarios, the guard, resumed runs, shards and Slurm.

use serde_json::Value;

use crate::interrupted::{signal, wait_until};
use crate::support::{BENCH, BUDGETS, Project, Ran, shell_tool};

fn project(clips: usize, script: &str, more: &str) -> Project {
    let engine = shell_tool("engine", "ours", script);
    Project::with_corpus(clips, &format!("{engine}{BUDGETS}{more}"))
}

fn quality(tool: &Value) -> [Value; 4] {
    ["metrics", "interval", "clips", "outputs"].map(|key| tool[key].clone())
}

#[test]
fn a_cold_scenario_empties_the_cache_and_a_warm_one_seeds_it() {
    let script = r#"[ -e "$2/k" ] && printf h >> log || printf m >> log; : > "$2/k"; cat "$1""#;
    let scenario =
        |name| format!("[[scenario]]\nname = '{name}'\ncache = '{name}'\nargs = ['{{cache}}']\n");
    let project = project(1, script, &(scenario("cold") + &scenario("warm")));
    let ran = project
        .claim(&["--rounds", "2", "--output", "r.json"])
        .exits(0);
    // The log is a file that is left behind, so the cold scenario ends with one more traced pass.
    assert_eq!(project.read("log"), "mmmmmhhh");
    assert_eq!(
        ran.json()["body"]["evidence"]["speedups"][0]["over"],
        "cold"
    );
    assert!(project.read("r.json").contains("\n  \"schema_version\": 1"));
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn the_guard_catches_a_random_number_until_its_field_is_left_out() {
    let claim = |digest: &str| {
        let project = project(
            1,
            r#"echo "{\"n\":1,\"luck\":$$}""#,
            &format!("[corpus.c]\ndigest = {digest}\n"),
        );
        let import = "corpus import data --whole --fresh --task output --name c --holdout 1";
        project
            .bench(&import.split(' ').collect::<Vec<_>>())
            .exits(0);
        project.claim(&["--rounds", "2"])
    };
    assert_eq!(
        claim("'output'").exits(1).says("at /luck").gates()[0],
        "fail"
    );
    claim("{ pointer = '/none' }")
        .exits(1)
        .says("digest is missing")
        .says("stdout: ");
    claim("{ without = ['luck'] }").exits(0);
}

#[test]
fn a_killed_run_resumes_with_its_whole_rounds_and_names_its_line() {
    let script =
        r#"echo >> runs; [ $(wc -l < runs) = 8 ] && : > hanging && exec sleep 60; cat "$1""#;
    let project = project(2, script, "");
    project.claim(&["--resume"]).exits(2);
    let arguments = ["claim", "--corpus", "corpora/c.toml", "--rounds", "4"];
    let mut child = project.command(BENCH, &arguments).spawn().unwrap();
    wait_until(|| project.path("hanging").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    project
        .claim(&["--rounds", "5", "--resume"])
        .exits(2)
        .says("speed.rounds");
    let ran = project.claim(&["--rounds", "4", "--resume", "--public"]);
    assert_eq!(ran.tool(0)["conduct"]["state"][0], "runs");
    let killed = &project.ledger()[0];
    assert_eq!(ran.json()["body"]["resumes"], killed["id"]);
    let rounds = |tool: &Value| tool["rounds_ns"].as_array().unwrap().clone();
    assert_eq!(
        rounds(&ran.tool(0))[..2],
        rounds(&killed["body"]["evidence"]["tools"][0])
    );
    assert_eq!(
        project.read("runs").len(),
        8 + 2 * 4,
        "one warm-up, two rounds, and the pass that looks for kept results"
    );
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn shards_merge_to_a_local_run_s_quality_and_a_bad_set_is_refused() {
    let project = project(5, r#"sed s/3/x/ "$1""#, "");
    project.commit("Begin");
    let run = |more: &[&str]| project.claim(&[&["--rounds", "2", "--seed", "1"], more].concat());
    run(&["--shard", "1/2", "--output", "s/a.json"]).exits(0);
    project
        .claim(&["--merge", "s"])
        .exits(2)
        .says("missing 2/2");
    run(&["--shard", "2/2", "--warmups", "2", "--output", "s/b.json"]).exits(0);
    project
        .claim(&["--merge", "s"])
        .exits(2)
        .says("plan.warmups");
    run(&["--shard", "2/2", "--output", "s/b.json"]).exits(0);
    project
        .claim(&["--merge", "s", "s/a.json"])
        .exits(2)
        .says("repeated");
    project.write("bad.json", project.read("s/b.json").replace("ours", "ourz"));
    project.claim(&["--merge", "s/a.json", "bad.json"]).exits(4);
    let merged = project.claim(&["--merge", "s"]).exits(1);
    assert_eq!(quality(&merged.tool(0)), quality(&run(&[]).tool(0)));
    assert_eq!(merged.json()["body"]["shards"][1]["clips"], 2);
    assert_eq!(merged.json()["body"]["replayable"]["is"], true);
    project.claim(&["--merge", "s"]).exits(2).says("already");
    let id = merged.json()["id"].as_str().unwrap().to_owned();
    let plan = project.bench(&["replay", &id, "--plan", "--json"]).json();
    let allow = plan["digest"].as_str().unwrap();
    project
        .bench(&["replay", &id, "--allow", allow, "--unconfined"])
        .exits(0);
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
#[ignore = "needs Slurm"]
fn ctrl_c_cancels_the_jobs_and_appends_an_interrupted_line() {
    let project = project(1, "echo $$ > pid; mv pid hanging; exec sleep 50", "");
    let arguments = [
        "claim",
        "--corpus",
        "corpora/c.toml",
        "--executor",
        "slurm",
        "--shards",
        "1",
    ];
    let mut child = project.command(BENCH, &arguments).spawn().unwrap();
    wait_until(|| project.path("hanging").exists());
    assert!(signal(&project, "INT", &child.id().to_string()));
    assert_eq!(child.wait().unwrap().code(), Some(3));
    wait_until(|| !signal(&project, "0", &project.read("hanging")));
    assert_eq!(
        project.ledger()[0]["body"]["verdict"]["outcome"],
        "interrupted"
    );
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
#[ignore = "needs Slurm"]
fn slurm_runs_a_killed_shard_again_and_gives_a_local_run_s_quality() {
    let script = r#"grep -q 2 "$1" && mkdir once 2>/dev/null && scancel "${SLURM_ARRAY_JOB_ID}_3" && sleep 60; sed s/3/x/ "$1""#;
    let engine = shell_tool("engine", "ours", script);
    let project = Project::with_corpus(
        8,
        &format!("{engine}secrets = ['SLURM_ARRAY_JOB_ID', 'SLURM_CONF']\n"),
    );
    let flags = ["--rounds", "2", "--seed", "1"];
    let mut claim = project.command(BENCH, &["claim", "--corpus", "corpora/c.toml", "--json"]);
    claim
        .args(flags)
        .args(["--executor", "slurm", "--shards", "4"]);
    // A secret must be set here too. Slurm gives each job its own value.
    let ran = Ran::from(claim.env("SLURM_ARRAY_JOB_ID", "0").output().unwrap());
    let ran = ran.exits(1).says("shard 3/4 gave no result");
    assert_eq!(project.ledger().len(), 1);
    project.write("bench.toml", engine);
    assert_eq!(ran.json()["body"]["shards"][3]["node"], "localhost");
    assert_eq!(
        quality(&ran.tool(0)),
        quality(&project.claim(&flags).tool(0))
    );
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn a_late_merge_hides_no_newer_loss_and_uses_no_shard_twice() {
    let engine = crate::support::shell_tool("engine", "ours", r#"[ -e broken ] || cat "$1""#);
    let project = Project::with_corpus(2, &(engine + crate::support::BUDGETS));
    let shard = |number: u32| {
        let (shard, file) = (format!("{number}/2"), format!("parts/{number}.json"));
        project
            .claim(&["--rounds", "1", "--shard", &shard, "--output", &file])
            .exits(0)
    };
    shard(1);
    shard(2);
    project.write("broken", "");
    project.claim(&[]).exits(1);
    project
        .claim(&["--merge", "parts", "--baseline", "main"])
        .exits(2);
    project.claim(&["--merge", "parts"]).exits(0);
    project.write(
        "README.md",
        "<!-- bench:claim corpus=c -->\n<!-- /bench:claim -->\n",
    );
    project.bench(&["report", "--update", "README.md"]).exits(1);
    shard(1);
    project
        .claim(&["--merge", "parts"])
        .exits(2)
        .says("shard 2/2");
}

#[test]
fn output_never_replaces_a_file_that_the_claim_needs() {
    let project = Project::with_corpus(1, &crate::support::shell_tool("engine", "ours", "true"));
    for file in ["./ledger.jsonl", "bench.toml", "corpora/../corpora/c.toml"] {
        project
            .claim(&["--output", file])
            .exits(2)
            .says("cannot replace");
    }
}
