//! `bench claim` with a model behind a loopback provider.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::{Value, json};

use super::provider::{Provider, Request, reply, response};
use super::{DOUBLE, ECHO, project};
use crate::support::{BENCH, Project, Ran};

const CLAIM: [&str; 4] = [
    "claim",
    "--corpus=corpora/c.toml",
    "--model=m",
    "--language=sh",
];
const RIGHT: &str = "```sh\ndouble() { echo $(($1 * 2)); }\n```";

pub(super) fn model(name: &str, api: &str, provider: &Provider) -> String {
    format!(
        "[[model]]\nname = '{name}'\napi = '{api}'\nbase_url = '{}'\nretries = 0\n",
        provider.url
    )
}

/// Answers both problems rightly.
fn able(_: usize, request: &Request) -> String {
    reply(
        request,
        if request.body.to_string().contains("twice") {
            RIGHT
        } else {
            "cat \"$1\" -"
        },
        false,
    )
}

fn samples(project: &Project, claim: &Ran) -> Vec<Value> {
    let printed = project
        .pipe(&["codegen", "samples", "-"], &claim.stdout)
        .exits(0)
        .stdout;
    printed
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
#[ignore = "needs a sandbox"]
fn a_claim_asks_once_for_each_sample_and_can_be_scored_again_with_no_provider() {
    let terse = Provider::start(able);
    let wordy = Provider::start(|number, request| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        match request.body.to_string().contains("twice") {
            true => reply(
                request,
                &format!("Gladly, here is what you asked for:\n{RIGHT}"),
                false,
            ),
            false => able(number, request),
        }
    });
    let gate = "[gate]\nquality.confidence = 0\nspeed.confidence = 0\nspeed.max_ratio = 1000\n";
    let project = project(
        &[DOUBLE, ECHO],
        &(model("terse", "openai", &terse) + &model("wordy", "anthropic", &wordy) + gate),
    );
    let claim = project
        .claim(&[
            "--model",
            "terse,wordy",
            "--language",
            "sh",
            "--samples",
            "2",
            "--seed",
            "40",
        ])
        .exits(0);

    let mut seeds: Vec<_> = terse
        .requests()
        .iter()
        .map(|request| request.body["seed"].as_u64().unwrap())
        .collect();
    seeds.sort_unstable();
    assert_eq!((seeds, wordy.requests().len()), (vec![40, 40, 41, 41], 4));
    let engine = claim.tool(0);
    assert_eq!(
        engine["spend"],
        json!({"unit": "tokens", "amount": 2 * (20 + 40 + 10)})
    );
    assert_eq!(
        [&engine["metrics"]["pass@1"], &engine["metrics"]["pass@2"]],
        [1, 1]
    );
    assert_eq!(engine["metrics"]["token_reduction"], 1.0 - 50.0 / 86.0);
    assert_eq!(engine["rounds_ns"].as_array().unwrap().len(), 2);
    project.bench(&["verify", "--deep"]).exits(0);

    project.write(
        "kept.jsonl",
        project
            .pipe(&["codegen", "samples", "-"], &claim.stdout)
            .stdout,
    );
    let scored = project
        .bench(&[
            "score",
            "codegen",
            "--json",
            "--truth",
            "data",
            "--predictions",
            "kept.jsonl",
        ])
        .exits(0);
    assert_eq!(
        [
            &scored.json()["metrics"]["passed"],
            &scored.json()["metrics"]["tokens"]
        ],
        [4.0, 140.0]
    );
    assert_eq!(terse.requests().len(), 4);

    project
        .bench(&["codegen", "leaderboard"])
        .exits(0)
        .says("| 1 | terse/sh | terse | sh | 1 | 100.0% |")
        .says("| 41.9% |");
    assert_eq!(
        project
            .bench(&["codegen", "summary"])
            .exits(0)
            .says(r#","wordy/sh","wordy","sh",1,false,"#)
            .stdout
            .lines()
            .count(),
        3
    );
}

#[test]
#[ignore = "needs a sandbox"]
fn an_outage_is_unchecked_and_the_next_run_asks_only_for_what_is_missing() {
    let down = Arc::new(AtomicBool::new(true));
    let is_down = Arc::clone(&down);
    let provider = Provider::start(move |number, request| {
        match is_down.load(SeqCst) && request.body.to_string().contains("twice") {
            true => response(500, "", "busy"),
            false => able(number, request),
        }
    });
    let project = project(
        &[DOUBLE, ECHO],
        &(model("m", "openai", &provider) + "[gate]\nquality.floor = 1.0"),
    );
    let claim = || {
        project
            .claim(&["--model", "m", "--language", "sh"])
            .exits(3)
    };
    let broken = claim();
    assert_eq!(broken.gates()[..2], ["skipped", "skipped"]);
    assert_eq!(
        broken.tool(0)["clips"],
        json!({"good": 1, "failed": 0, "wrong": 0, "unstable": 0, "unchecked": 1})
    );

    down.store(false, SeqCst);
    assert_eq!(
        claim().says("resumes with 1 replies").gates()[..2],
        ["pass", "pass"]
    );
    assert_eq!(provider.requests().len(), 3);
    claim();
    assert_eq!(
        provider.requests().len(),
        5,
        "a finished run leaves nothing to reuse"
    );
}

#[test]
#[ignore = "needs a sandbox"]
fn a_model_sees_its_errors_and_never_a_hidden_test() {
    let leaky =
        "double() { [ $1 -lt 9 ] || { echo cannot do $1 >&2; return 1; }; echo $(($1 * 2)); }";
    let answers = ["double() {", "double() { echo 4; }", leaky, RIGHT];
    let provider =
        Provider::start(move |number, request| reply(request, answers[number], number == 0));
    let project = project(&[DOUBLE], &model("m", "anthropic", &provider));
    let claim = project
        .claim(&["--model", "m", "--language", "sh", "--attempts", "5"])
        .exits(3);

    let last = provider.requests().pop().unwrap().body;
    let told = |turn: usize| last["messages"][2 * turn]["content"].as_str().unwrap();
    assert!(
        told(1).contains("cut off") && told(1).contains("solution.sh"),
        "{}",
        told(1)
    );
    assert!(told(2).starts_with("double 5 returned 4, and should return 10."));
    assert!(told(3).starts_with("A hidden test failed: runtime error."));
    let sample = samples(&project, &claim).remove(0);
    assert!(!last.to_string().contains("987654") && !sample.to_string().contains("do 987654"));
    assert_eq!(
        sample["tokens"],
        json!({"input": 40, "output": answers.concat().len()})
    );
    let metrics = &claim.tool(0)["metrics"];
    assert_eq!(
        ["pass@1", "passed_first_turn", "turns", "cut_off"].map(|name| metrics[name].clone()),
        [1, 0, 4, 1]
    );
}

#[test]
#[ignore = "needs a sandbox"]
fn a_key_reaches_the_provider_and_neither_the_code_nor_any_file() {
    let key = "made-up-key-4567";
    let provider =
        Provider::start(|_, request| reply(request, "double() { env >&2; return 1; }", false));
    let project = project(
        &[DOUBLE],
        &(model("m", "openai", &provider) + "key_env = 'TEST_MODEL_KEY'"),
    );
    project
        .bench(&CLAIM)
        .exits(2)
        .says("set the environment variable TEST_MODEL_KEY");
    let ran = Ran::from(
        project
            .command(BENCH, &CLAIM)
            .env("TEST_MODEL_KEY", key)
            .output()
            .unwrap(),
    )
    .exits(3);
    assert!(provider.requests()[0].head.contains(key) && !format!("{ran:?}").contains(key));
    let found = |text| {
        project
            .command("grep", &["-rq", text, "."])
            .status()
            .unwrap()
            .success()
    };
    assert!(found("PYTHONHASHSEED=0") && !found(key));
}

#[test]
fn tools_that_ask_one_model_share_its_spending_cap() {
    let provider = Provider::start(|_, request| reply(request, "clip 0\n", false));
    // A reply costs 7, so the cap allows one.
    let priced = "max_tokens = 7\nprice = { input = 0, output = 1e6 }\nspend_cap = 10\n";
    let tool = |name| {
        format!("[[reference]]\nname = '{name}'\ntask = 'output'\nmodel = 'm'\nprompt = '{name}'\n")
    };
    let project = Project::with_corpus(
        1,
        &(model("m", "openai", &provider) + priced + &tool("a") + &tool("b")),
    );
    project.claim(&[]).exits(3).says("could pass `spend_cap`");
    assert_eq!(provider.requests().len(), 1);
}

#[test]
#[ignore = "needs a sandbox"]
fn a_replay_grades_the_kept_replies_and_asks_nobody() {
    let provider = Provider::start(able);
    let project = project(
        &[DOUBLE, ECHO],
        &(model("m", "openai", &provider) + "key_env = 'TEST_MODEL_KEY'"),
    );
    project.bench(&["init"]).exits(0);
    project.commit("Add the problems");
    Ran::from(
        project
            .command(BENCH, &CLAIM)
            .env("TEST_MODEL_KEY", "made-up")
            .output()
            .unwrap(),
    )
    .exits(3);
    let id = project.ledger()[0]["id"].as_str().unwrap().to_owned();
    let plan = project
        .bench(&["replay", &id, "--plan", "--json"])
        .exits(0)
        .json();
    project
        .bench(&[
            "replay",
            &id,
            "--from",
            ".",
            "--allow",
            plan["digest"].as_str().unwrap(),
        ])
        .exits(3)
        .says("outputs equal");
    let replayed = &project.ledger()[1]["body"]["evidence"]["tools"][0];
    assert_eq!(
        [&replayed["metrics"]["passed"], &replayed["rounds_ns"]],
        [&json!(2), &json!([])]
    );
    assert_eq!(provider.requests().len(), 2);
}

#[test]
#[ignore = "needs a sandbox"]
fn a_mock_is_marked_and_cannot_hold_or_rank() {
    let config = "[[model]]\nname = 'm'\napi = 'mock'\n[[engine]]\nname = 'e'\ntask = 'codegen'\nmodel = 'm'\nlanguage = 'sh'";
    let project = project(&[DOUBLE, ECHO], config);
    let claim = project.claim(&[]).exits(3);
    assert_eq!(claim.tool(0)["metrics"]["pass@1"], 1);
    assert_eq!(claim.json()["body"]["evidence"]["caveats"], json!(["mock"]));
    project
        .bench(&["codegen", "leaderboard"])
        .exits(0)
        .says("No results of a real model");
    assert_eq!(
        project.claim(&["--problem", "PROB-002"]).exits(3).tool(0)["metrics"]["problems"],
        1
    );
    project
        .claim(&["--rounds", "9"])
        .exits(2)
        .says("never asked again");
}

#[test]
#[ignore = "needs a sandbox"]
fn results_on_another_version_get_a_table_of_their_own() {
    let provider = Provider::start(able);
    let project = project(&[DOUBLE], &model("a|b", "openai", &provider));
    project
        .claim(&["--model", "a|b", "--language", "sh"])
        .exits(3);
    project.write("data/1.yaml", DOUBLE.replace("number.", "integer."));
    project.import("codegen");
    project
        .claim(&["--model", "a|b", "--language", "sh"])
        .exits(3);
    let page = project
        .bench(&["codegen", "leaderboard"])
        .exits(0)
        .says("cannot be compared")
        .stdout;
    assert_eq!(page.matches(r"| 1 | a\|b/sh |").count(), 2);
}
