//! `[[model]]` tables, and models as tools of other tasks.

use serde_json::{Value, json};

use super::claims::model;
use super::provider::{Provider, Request, reply, response};
use super::{DOUBLE, ECHO, project};
use crate::support::Project;

#[test]
fn a_mistake_in_a_model_or_a_language_is_placed() {
    let tool = "[[engine]]\nname = 'e'\ntask = 'codegen'\n";
    for (config, complaint) in [
        (
            "[[model]]\nname = 'm'\napi = 'mock'\ntemprature = 1".to_owned(),
            "unknown field `temprature`",
        ),
        (
            "[[model]]\nname = 'm'\napi = 'mock'\nspend_cap = 1".into(),
            "`spend_cap` needs `price",
        ),
        ("[language.limits]\ntime = 5".into(), "is not a duration"),
        (
            format!("{tool}command = ['cat']"),
            "has a `model` and a `language`",
        ),
        (
            format!("{tool}model = 'm'\nlanguage = 'sh'"),
            "no [[model]] is called \"m\"",
        ),
        (
            format!("{tool}model = 'm'\nlanguage = 'cobol'"),
            "declare it in a [[language]] table",
        ),
    ] {
        project(&[DOUBLE], &config)
            .claim(&[])
            .exits(2)
            .says("bench.toml:")
            .says(complaint);
    }
}

#[test]
fn the_recipes_fit_in_one_config() {
    let project = Project::new();
    for recipe in [
        "python",
        "geno",
        "rust",
        "ailang",
        "openai",
        "anthropic",
        "llama-server",
        "mock-model",
    ] {
        project.bench(&["init", "--recipe", recipe]).exits(0);
    }
    project.write("p.yml", ECHO);
    project
        .bench(&["codegen", "prompt", "p.yml", "--language", "ailang"])
        .exits(0)
        .says("In AILANG, print");
}

/// Answers with the last line of the question, in a code block.
fn parrot(_: usize, request: &Request) -> String {
    let question = request.body["messages"][0]["content"].as_str().unwrap();
    reply(
        request,
        &format!(
            "<think>Hm.</think>```\n{}\n```",
            question.lines().last().unwrap()
        ),
        false,
    )
}

#[test]
fn a_model_is_a_reference_for_another_task_and_is_asked_once_however_many_rounds_run() {
    let provider = Provider::start(parrot);
    let tools = "[[engine]]\nname = 'cat'\ntask = 'output'\ncommand = ['cat']\n\
                 [[reference]]\nname = 'llm'\ntask = 'output'\nmodel = 'm'\nprompt = \"Repeat:\\n{input}\"\nconfig = 'model'\n";
    let project = Project::with_corpus(2, &(model("m", "openai", &provider) + tools));
    let claim = project.claim(&["--rounds", "3"]).exits(3);
    let rounds = |tool| claim.tool(tool)["rounds_ns"].as_array().unwrap().len();
    assert_eq!((rounds(0), rounds(1), provider.requests().len()), (3, 1, 2));
    assert_eq!(claim.tool(1)["clips"]["good"], 2);
}

#[test]
fn a_model_is_given_each_input_as_the_corpus_encodes_it() {
    let provider = Provider::start(parrot);
    let tool = "[[reference]]\nname = 'llm'\ntask = 'output'\nmodel = 'm'\nprompt = '{input}'\n";
    let project = Project::new();
    project.write("data/a.txt", b"caf\xe9");
    project.import("output");
    project.write("bench.toml", model("m", "openai", &provider) + tool);
    project.claim(&["--encoding", "windows-1252"]).exits(3);
    assert_eq!(
        provider.requests()[0].body["messages"][0]["content"],
        "café"
    );
}

#[test]
fn a_served_model_answers_each_request_or_says_why_not() {
    let provider = Provider::start(|number, request| {
        if number == 0 {
            parrot(0, request)
        } else {
            response(503, "", "busy")
        }
    });
    let project = Project::with_corpus(1, &model("m", "anthropic", &provider));
    let request = "{\"id\":\"a\",\"input\":\"data/0.txt\"}\n";
    let served = project
        .pipe(
            &["model", "serve", "m", "--prompt", "Repeat:"],
            request.repeat(2),
        )
        .exits(0);
    let answers: Vec<Value> = served
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let failed = json!({"id": "a", "error": "data/0.txt: the provider answered 503: busy"});
    assert_eq!(
        answers,
        [
            json!({"ready": true}),
            json!({"id": "a", "text": "clip 0\n"}),
            failed
        ]
    );
}

/// Two models on `provider` as the engine and its rival in the task `output`.
fn two_models(provider: &Provider) -> Project {
    let tool = |(table, name): (&str, &str)| {
        model(name, "openai", provider)
            + &format!(
                "[[{table}]]\nname = '{name}'\ntask = 'output'\nmodel = '{name}'\nprompt = '{{input}}'\n"
            )
    };
    Project::with_corpus(
        1,
        &[("engine", "ours"), ("reference", "theirs")]
            .map(tool)
            .concat(),
    )
}

#[test]
fn a_model_can_hold_in_another_task_with_its_tokens_as_its_footprint() {
    let provider = Provider::start(|_, request| match request.body["model"] == "ours" {
        true => reply(request, "clip 0", false),
        false => reply(request, "A draft.</think>clip 0", false),
    });
    let project = two_models(&provider);
    project.write(
        "bench.toml",
        project.read("bench.toml") + "[gate]\nspeed.max_ratio = 1e6",
    );
    project.claim(&["--rounds", "9"]).exits(2).says("--samples");
    let ran = project.claim(&["--samples", "9"]).exits(0);
    let spent = [0, 1].map(|tool| ran.tool(tool)["spend"].clone());
    assert_eq!(
        spent,
        [16, 32].map(|each| json!({"unit": "tokens", "amount": 9 * each}))
    );
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn replies_from_before_an_outage_count_for_quality_and_never_for_time() {
    let is_down = std::sync::atomic::AtomicBool::new(true);
    let provider = Provider::start(move |_, request| {
        let is_ours = request.body["model"] == "ours";
        match is_ours && is_down.swap(false, std::sync::atomic::Ordering::SeqCst) {
            true => response(503, "", "busy"),
            false => reply(request, "clip 0", false),
        }
    });
    let project = two_models(&provider);
    project.claim(&[]).exits(3);
    let ran = project.claim(&[]).exits(3).says("so it is not timed");
    assert_eq!(ran.gates(), ["pass", "pass", "skipped", "pass"]);
    assert_eq!(provider.requests().len(), 3);
}

fn refusing() -> Provider {
    let refusal = json!({"choices": [{"message": {"content": null, "refusal": "No."}}]});
    Provider::start(move |_, _| response(200, "", &refusal.to_string()))
}

#[test]
fn a_refusal_of_a_prompt_is_the_model_s_fault_and_is_not_resumed() {
    let provider = refusing();
    let project = two_models(&provider);
    for _ in 0..2 {
        let ran = project.claim(&[]).exits(1);
        assert_eq!(ran.tool(0)["faults"][0]["fault"], "refused");
    }
    assert_eq!(provider.requests().len(), 4);
}

#[test]
#[ignore = "needs a sandbox"]
fn a_refusal_to_write_code_is_counted_as_one() {
    let project = project(&[DOUBLE], &model("m", "openai", &refusing()));
    let metrics = &project.claim(&["--model=m", "--language=sh"]).tool(0)["metrics"];
    assert_eq!([&metrics["refused"], &metrics["compile_error"]], [1, 0]);
}
