//! `bench score codegen`.

use std::net::TcpListener;

use benchclaim_scoring::TextPath;
use benchclaim_tasks::codegen::Problem;
use serde_json::{Value, json};

use super::{DOUBLE, ECHO, column, project, score};
use crate::support::{Project, Ran, repository, shared};

/// A problem of our own in HumanEval's format.
fn area() -> Project {
    let project = Project::new();
    let problem = json!({
        "task_id": "Own/0",
        "prompt": "from typing import List\n\n\ndef area(radius: float) -> List[float]:\n    \"\"\"Of a circle.\"\"\"\n",
        "entry_point": "area",
        "test": "def check(candidate):\n    assert abs(candidate(2)[0] - 12.566) < 0.01\n",
    });
    project.write("problems.jsonl", problem.to_string());
    project
}

fn score_area(completions: &[&str], options: &[&str]) -> Ran {
    let completions: Vec<_> = completions.iter().map(|text| ("Own/0", *text)).collect();
    score(&area(), "problems.jsonl", &completions, options).exits(0)
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn a_body_and_every_form_of_chat_reply_pass() {
    let code =
        "import math\n\ndef area(radius) -> List[float]:\n    return [math.pi * radius ** 2]\n";
    let replies = [
        "    return [3.14159 * radius ** 2]\n".to_owned(),
        format!("```\n{code}```"),
        format!("{code}```"),
        format!(
            "Here you are:\n\n```python\n{code}\nif __name__ == '__main__':\n    input()\n```\nIt uses pi."
        ),
    ];
    let scored = score_area(&replies.each_ref().map(String::as_str), &[]);
    assert_eq!(
        column(&scored, "category"),
        json!(["none", "none", "none", "none"])
    );
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn each_way_to_fail_has_its_category_and_exiting_early_is_no_pass() {
    let bodies = [
        "    return [",
        "    return [1 / 0]",
        "    return [1.0]",
        "    exit(0)",
        "    import os; os._exit(0)",
        "",
    ];
    let scored = score_area(&bodies, &[]);
    let categories = [
        "compile_error",
        "runtime_error",
        "logic_error",
        "runtime_error",
        "runtime_error",
        "compile_error",
    ];
    assert_eq!(column(&scored, "category"), json!(categories));
    assert_eq!(
        column(&scored, "parsed"),
        json!([false, true, true, true, true, false])
    );
    assert_eq!(
        column(&scored, "ran"),
        json!([false, false, true, false, false, false])
    );
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn pass_at_k_beyond_the_samples_is_not_measured() {
    let scored = score_area(&["    pass", "    pass"], &["-k1,2,5"]).says("pass@5 is not measured");
    let metrics = &scored.json()["metrics"];
    assert_eq!([&metrics["pass@1"], &metrics["pass@2"]], [0.0, 0.0]);
    assert_eq!(metrics.get("pass@5"), Some(&Value::Null));
}

fn is_running(word: &str) -> bool {
    let mut processes = std::fs::read_dir("/proc").unwrap().flatten();
    processes.any(|process| {
        let command = std::fs::read(process.path().join("cmdline")).unwrap_or_default();
        String::from_utf8_lossy(&command).contains(word)
    })
}

/// Scores shell programs against a problem that wants `ok`, under `limits`.
fn score_programs(programs: &[&str], limits: &str) -> Ran {
    let project = project(
        &["id: ok\nprompt: Print ok.\nexpected_stdout: ok"],
        &format!("[language.limits]\n{limits}"),
    );
    let truth = project.path("data/1.yaml");
    let programs: Vec<String> = programs
        .iter()
        .map(|text| text.replace("TRUTH", truth.to_str().unwrap()))
        .collect();
    let completions: Vec<_> = programs.iter().map(|text| ("ok", text.as_str())).collect();
    score(&project, "data", &completions, &["--language=sh"]).exits(0)
}

#[test]
#[ignore = "needs a sandbox"]
fn an_endless_program_with_children_times_out_and_leaves_no_process() {
    let seconds = format!("9{}.125", std::process::id());
    let program =
        format!("echo ok; sleep {seconds} & (setsid sleep {seconds} &); while :; do sleep 1; done");
    assert_eq!(
        column(&score_programs(&[&program], "time = '1s'"), "category"),
        json!(["timeout"])
    );
    assert!(!is_running(&seconds));
}

#[test]
#[ignore = "needs a sandbox"]
fn output_memory_and_processes_are_limited() {
    let programs = [
        "echo ok",
        "yes",
        "x=$(head -c 400000000 /dev/zero | tr '\\0' a); echo ok",
        "for n in $(seq 40); do sleep 3 & done; wait; echo ok",
    ];
    let scored = score_programs(
        &programs,
        "output = '64KiB'\nmemory = '64MiB'\nprocesses = 16\ntime = '60s'",
    );
    assert_eq!(
        column(&scored, "category"),
        json!(["none", "runtime_error", "runtime_error", "runtime_error"])
    );
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn code_sees_neither_the_problem_file_nor_a_server_outside() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let body = format!(
        "    import socket; socket.create_connection(('127.0.0.1', {port}), 5); return [12.566]"
    );
    assert_eq!(
        column(&score_area(&[&body], &[]), "category"),
        json!(["runtime_error"])
    );
    let reader = "cat TRUTH > /dev/null && echo ok";
    assert_eq!(
        column(&score_programs(&[reader], ""), "passed"),
        json!([false])
    );
}

#[test]
#[ignore = "needs a sandbox"]
fn visible_and_hidden_tests_are_counted_apart_and_a_missing_answer_fails() {
    let project = project(&[DOUBLE, ECHO], "");
    let learnt = "double() { case $1 in 2) echo 4;; 5) echo 10;; *) echo 0;; esac; }";
    let scored = score(
        &project,
        "data",
        &[("PROB-001", learnt)],
        &["--language=sh"],
    )
    .exits(0)
    .says("1 problems have no sample");
    let first = &scored.json()["results"][0];
    assert_eq!(
        [&first["visible"], &first["hidden"]],
        [
            &json!({"passed": 2, "total": 2}),
            &json!({"passed": 1, "total": 4})
        ]
    );

    let scored = score(
        &project,
        "data",
        &[("PROB-002", "cat \"$1\" -")],
        &["--language=sh"],
    )
    .exits(0);
    let metrics = &scored.json()["metrics"];
    assert_eq!(
        [
            &metrics["pass@1"],
            &metrics["pass@1/difficulty/easy"],
            &metrics["pass@1/domain/math"]
        ],
        [0.5, 1.0, 0.0]
    );
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn a_checker_takes_any_right_answer_and_no_wrong_one() {
    let truth = repository("corpora/codegen-starter/PROB-011.yaml");
    let (_, problem) = Problem::load(TextPath {
        path: &truth,
        encoding: Default::default(),
    })
    .unwrap()
    .remove(0);
    let reversed = problem.solution("python").unwrap().replace(
        "[seen[target - number], position]",
        "[position, seen[target - number]]",
    );
    let wrong = "def pair_with_sum(numbers, target): return [0, 1]";
    let scored = score(
        &Project::new(),
        truth.to_str().unwrap(),
        &[("PROB-011", &reversed), ("PROB-011", wrong)],
        &[],
    )
    .exits(0);
    assert_eq!(column(&scored, "category"), json!(["none", "logic_error"]));
}

#[test]
#[ignore = "needs a sandbox"]
fn a_language_may_live_in_the_project_and_a_broken_one_is_no_wrong_answer() {
    let project = project(&["id: ok\nprompt: Print ok.\nexpected_stdout: ok"], "");
    project.write("lang/run.sh", "cat \"$1\"");
    let with = |keys: &str| {
        let run = "run = ['sh', '{project}/lang/run.sh', '{file}']\nversion_command = ['cat', '{project}/lang/run.sh']";
        project.write(
            "bench.toml",
            format!("[[language]]\nname = 'Own'\nextension = 'own'\n{run}\n{keys}"),
        );
        score(&project, "data", &[("ok", "ok")], &["--language=own"])
    };
    assert_eq!(
        column(&with("files = ['lang']").exits(0), "passed"),
        json!([true])
    );
    with("").exits(2).says("name what it needs under `files`");
    std::os::unix::fs::symlink(project.home(), project.path("link")).unwrap();
    with("files = ['link']")
        .exits(2)
        .says("leads out of the project");
}

fn score_set(file: &str, count: usize, answer: impl Fn(&Problem) -> &str) -> Value {
    let truth = shared(&format!("data/codegen/{file}"));
    let problems = Problem::load(TextPath {
        path: &truth,
        encoding: Default::default(),
    })
    .unwrap();
    assert_eq!(problems.len(), count);
    let project = Project::new();
    // One reference solution of MBPP takes seconds even on an idle machine.
    project.bench(&["init", "--recipe", "python"]).exits(0);
    project.write(
        "bench.toml",
        project.read("bench.toml") + "[language.limits]\ntime = '2m'\n",
    );
    let completions: Vec<_> = problems
        .iter()
        .map(|(_, problem)| (problem.id.as_str(), answer(problem)))
        .collect();
    score(&project, truth.to_str().unwrap(), &completions, &[])
        .exits(0)
        .json()["metrics"]
        .clone()
}

#[test]
#[ignore = "needs a sandbox, Python and BENCH_TEST_DATA"]
fn every_reference_solution_of_humaneval_and_mbpp_passes() {
    for (file, count) in [("HumanEval.jsonl.gz", 164), ("sanitized-mbpp.json", 427)] {
        assert_eq!(
            score_set(file, count, |problem| problem.solution("python").unwrap())["passed"],
            count as f64
        );
    }
}

#[test]
#[ignore = "needs a sandbox, Python and BENCH_TEST_DATA"]
fn every_humaneval_problem_fails_with_the_body_pass() {
    let metrics = score_set("HumanEval.jsonl.gz", 164, |_| "    pass\n");
    assert_eq!([&metrics["passed"], &metrics["parsed"]], [0.0, 1.0]);
}

/// Whether each of `completions` passes `problem`.
fn passes(problem: &str, id: &str, completions: &[&str]) -> Value {
    let project = Project::new();
    project.write("problems.jsonl", problem);
    let completions = Vec::from_iter(completions.iter().map(|text| (id, *text)));
    column(
        &score(&project, "problems.jsonl", &completions, &[]).exits(0),
        "passed",
    )
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn the_whole_suite_of_mbpp_plus_is_run_with_no_numpy() {
    let suite = "import numpy as np\n\ndef assertion(out, exp, atol):\n    assert np.allclose(out, exp, rtol=1e-07, atol=atol)\n\nassertion(halves([-4]), [-2.0], 1e-6)\n";
    let problem = json!({"task_id": 2, "prompt": "Halve them.", "test_list": ["assert halves([]) == []"], "test": suite});
    let answers = ["x / 2 + 1e-9", "abs(x) / 2"]
        .map(|it| format!("def halves(xs):\n    return [{it} for x in xs]\n"));
    let answers = answers.each_ref().map(String::as_str);
    assert_eq!(
        passes(&problem.to_string(), "Mbpp/2", &answers),
        json!([true, false])
    );
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn on_evalplus_s_inputs_an_answer_must_do_as_the_solution_does() {
    let least = r#"{"task_id": "HumanEval/900", "prompt": "def least(xs):\n    \"\"\"Not \\\"Infinity\\\".\"\"\"\n", "entry_point": "least",
        "canonical_solution": "    return min(xs) / 3\n", "test": "def check(f): pass", "base_input": [[[3, 6]]], "plus_input": [[[Infinity, 1]]], "atol": 0}"#;
    let answers = [
        "    return min(xs) * 0.33333333\n",
        "    return xs[0] / 3\n",
    ];
    assert_eq!(
        passes(least, "HumanEval/900", &answers),
        json!([true, false])
    );
    // Problem 2 takes tuples, and its result has no order.
    let shared = json!({"task_id": "Mbpp/2", "prompt": "\"\"\"\nJoin them.\n\"\"\"\n", "entry_point": "join", "atol": 0,
        "canonical_solution": "\ndef join(a, b):\n    return a + b\n", "base_input": [[[1], [2]]], "plus_input": {}});
    let answers = [
        "def join(a, b):\n    return b + () + a\n",
        "def join(a, b):\n    return a\n",
    ];
    assert_eq!(
        passes(&shared.to_string(), "2", &answers),
        json!([true, false])
    );
}

#[test]
fn a_field_of_tests_that_would_not_be_run_is_refused() {
    let problem = json!({"task_id": 1, "text": "?", "test_list": ["assert f()"], "hidden_tests": ["assert not f()"]});
    let error = Problem::parse(problem.to_string().as_bytes()).unwrap_err();
    assert!(error.contains("\"hidden_tests\" may hold tests"), "{error}");
}
