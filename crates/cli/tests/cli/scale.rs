//! Scenarios, the guard, resumed runs, shards and Slurm.

use serde_json::Value;

use crate::support::{BUDGETS, Project, shell_tool};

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
    let scenario = |name| format!("[[scenario]]\nname = '{name}'\ncache = '{name}'\nargs = ['{{cache}}']\n");
    let project = project(1, script, &(scenario("cold") + &scenario("warm")));
    let ran = project.claim(&["--rounds", "2", "--output", "r.json"]).exits(0);
    assert_eq!(project.read("log"), "mmmmhhh");
    assert_eq!(ran.json()["body"]["evidence"]["speedups"][0]["over"], "cold");
    assert!(project.read("r.json").contains("\n  \"schema_version\": 1"));
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn the_guard_catches_a_random_number_until_its_field_is_left_out() {
    let claim = |digest: &str| {
        let project = project(1, r#"echo "{\"n\":1,\"luck\":$$}""#, &format!("[corpus.c]\ndigest = {digest}\n"));
        let import = "corpus import data --whole --fresh --task output --name c --holdout 1";
        project.bench(&import.split(' ').collect::<Vec<_>>()).exits(0);
        project.claim(&["--rounds", "2"])
    };
    assert_eq!(claim("'output'").exits(1).says("at /luck").gates()[0], "fail");
    claim("{ pointer = '/none' }").exits(1).says("digest is missing").says("stdout: ");
    claim("{ without = ['luck'] }").exits(0);
}

#[test]
fn a_killed_run_resumes_with_its_whole_rounds_and_names_its_line() {
    let script = r#"echo >> runs; [ $(wc -l < runs) = 8 ] && : > hanging && exec sleep 60; cat "$1""#;
    let project = project(2, script, "");
    project.claim(&["--resume"]).exits(2);
    let arguments = ["claim", "--corpus", "corpora/c.toml", "--rounds", "4"];
    let mut child = project.command(crate::support::BENCH, &arguments).spawn().unwrap();
    while !project.path("hanging").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    project.claim(&["--rounds", "5", "--resume"]).exits(2).says("speed.rounds");
    let ran = project.claim(&["--rounds", "4", "--resume"]).exits(0);
    let killed = &project.ledger()[0];
    assert_eq!(ran.json()["body"]["resumes"], killed["id"]);
    let rounds = |tool: &Value| tool["rounds_ns"].as_array().unwrap().clone();
    assert_eq!(rounds(&ran.tool(0))[..2], rounds(&killed["body"]["evidence"]["tools"][0]));
    assert_eq!(project.read("runs").len(), 8 + 2 * 3, "one warm-up and two rounds");
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn shards_merge_to_a_local_run_s_quality_and_a_bad_set_is_refused() {
    let project = project(5, r#"sed s/3/x/ "$1""#, "");
    let run = |more: &[&str]| project.claim(&[&["--rounds", "2", "--seed", "1"], more].concat());
    run(&["--shard", "1/2", "--output", "s/a.json"]).exits(0);
    project.claim(&["--merge", "s"]).exits(2).says("missing 2/2");
    run(&["--shard", "2/2", "--warmups", "2", "--output", "s/b.json"]).exits(0);
    project.claim(&["--merge", "s"]).exits(2).says("plan.warmups");
    run(&["--shard", "2/2", "--output", "s/b.json"]).exits(0);
    project.claim(&["--merge", "s", "s/a.json"]).exits(2).says("repeated");
    project.write("bad.json", project.read("s/b.json").replace("ours", "ourz"));
    project.claim(&["--merge", "s/a.json", "bad.json"]).exits(4);
    let merged = project.claim(&["--merge", "s"]).exits(1);
    assert_eq!(quality(&merged.tool(0)), quality(&run(&[]).tool(0)));
    assert_eq!(merged.json()["body"]["shards"][1]["clips"], 2);
    project.claim(&["--merge", "s"]).exits(2).says("already");
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
#[ignore = "needs Slurm"]
fn slurm_runs_a_killed_shard_again_and_gives_a_local_run_s_quality() {
    let script = r#"grep -q 2 "$1" && mkdir once 2>/dev/null && scancel "$SLURM_JOB_ID" && sleep 60; sed s/3/x/ "$1""#;
    let engine = shell_tool("engine", "ours", script);
    let project = Project::with_corpus(8, &format!("{engine}secrets = ['SLURM_JOB_ID', 'SLURM_CONF']\n"));
    let flags = ["--rounds", "2", "--seed", "1"];
    let ran = project.claim(&[&flags[..], &["--executor", "slurm", "--shards", "4"]].concat());
    let ran = ran.exits(1).says("shard 3/4 gave no result");
    assert_eq!(project.ledger().len(), 1);
    project.write("bench.toml", engine);
    assert_eq!(quality(&ran.tool(0)), quality(&project.claim(&flags).tool(0)));
    project.bench(&["verify", "--deep"]).exits(0);
}
