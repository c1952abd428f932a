//! `bench corpus lint` on problem sets.

use super::provider::{Provider, reply};
use super::{DOUBLE, ECHO, project};
use crate::support::{Project, Ran, repository};

/// One problem cannot be balanced, and only `sh` needs nothing installed.
const ALONE: &str = r#"lint={"balance": {}, "languages": ["sh"], "calibration_samples": 3}"#;

fn lint_with(project: &Project, targets: &str) -> Ran {
    project
        .bench(&[
            "corpus",
            "import",
            "data",
            "--task",
            "codegen",
            "--name",
            "c",
            "--holdout",
            "1",
            "--option",
            targets,
        ])
        .exits(0);
    project.bench(&["corpus", "lint", "corpora/c.toml", "--json"])
}

/// The rules for problem sets that fired. `right/not-run` says only that this machine has no sandbox.
fn rules(linted: &Ran) -> Vec<String> {
    let findings = linted.json()["findings"].as_array().unwrap().clone();
    let rules = findings
        .iter()
        .map(|finding| finding["rule"].as_str().unwrap().to_owned());
    rules
        .filter(|rule| rule.contains('/') && rule != "right/not-run")
        .collect()
}

fn rules_of(problem: &str, targets: &str) -> Vec<String> {
    rules(&lint_with(&project(&[problem], ""), targets))
}

#[test]
fn each_flaw_in_a_problems_text_is_found_by_its_own_rule() {
    assert_eq!(rules_of(DOUBLE, ALONE), [""; 0]);
    for (from, to, rule) in [
        ("PROB-001", "PROB-1", "complete/id"),
        ("  domain: math\n", "", "complete/fields"),
        ("trivial", "simple", "complete/fields"),
        (
            "  name: Double",
            "  name: Double\n  unorderd: true",
            "complete/unknown-key",
        ),
        (
            "      - { input: 5, output: 10 }\n",
            "",
            "complete/visible-tests",
        ),
        (
            "      - { input: [1], output: 2 }\n",
            "",
            "complete/hidden-tests",
        ),
        ("    sh:", "    ksh:", "complete/solutions"),
        (
            "    hidden:\n",
            "    hidden:\n      - { input: [1.5], output: 3 }\n",
            "right/values",
        ),
        ("[1], output: 2", "[5], output: 10", "right/repeated-test"),
        ("[-3], output: -6", "[3], output: 6", "thorough/inputs"),
        (
            "the number.",
            "the number. Any valid form will do.",
            "thorough/checker",
        ),
        (
            "the number.",
            "the number, using recursion.",
            "thorough/hint",
        ),
        ("trivial", "hard", "calibrated/length"),
    ] {
        assert_eq!(rules_of(&DOUBLE.replace(from, to), ALONE), [rule], "{from}");
    }
    let excused =
        DOUBLE.replace("[-3], output: -6", "[3], output: 6") + "  not_applicable: [negative]";
    assert_eq!(rules_of(&excused, ALONE), [""; 0]);
    assert!(
        rules_of(&ECHO.replace("from the pipe", "0.25"), ALONE).contains(&"thorough/floats".into())
    );
}

#[test]
fn a_set_is_checked_for_repeated_ids_balance_and_reviews() {
    let twice = project(&[DOUBLE, &DOUBLE.replace("Double", "Twice")], "");
    assert_eq!(
        rules(
            &lint_with(&twice, ALONE)
                .exits(1)
                .says("2.yaml")
                .says("1.yaml has this id too")
        ),
        ["complete/id"]
    );
    let balance = ALONE.replace("{}", r#"{"math/strings": 0.2, "dp": 0.8}"#);
    lint_with(&project(&[DOUBLE], ""), &balance)
        .says("math/strings has 1 of 1 problems (100%), and its target is 20%");

    lint_with(&project(&[DOUBLE], ""), ALONE).says("1 of 1 problems record no review");
    let strict = ALONE.replace("3}", r#"3, "require_review": true}"#);
    assert_eq!(rules_of(DOUBLE, &strict), ["versioned/review"]);
    assert_eq!(
        rules_of(
            &format!("{DOUBLE}  review: {{ by: Test, date: 2026-01-02 }}"),
            &strict
        ),
        [""; 0]
    );
}

#[test]
fn a_language_that_cannot_run_is_an_error_and_not_a_pass() {
    let project = project(&[&DOUBLE.replace("    sh:", "    cobol:")], "");
    lint_with(&project, &ALONE.replace("sh", "cobol"))
        .exits(1)
        .says("the cobol solutions were not run");
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn each_flaw_in_a_solution_is_found_by_its_own_rule() {
    let python = ALONE.replace("sh", "python");
    for (from, to, rule) in [
        ("2 * n", "2 *", "right/parses"),
        ("2 * n", "abs(2 * n)", "right/passes"),
        ("def double", "import numpy\\ndef double", "right/packages"),
        ("n: int", "n", "right/type-hints"),
    ] {
        assert_eq!(rules_of(&DOUBLE.replace(from, to), &python), [rule], "{to}");
    }
    let endless = project(
        &[&DOUBLE.replace("echo $(($1 * 2))", "sleep 60")],
        "[language.limits]\ntime = '200ms'",
    );
    assert_eq!(rules(&lint_with(&endless, ALONE)), ["right/time-limit"]);

    let changed = |key: &str| {
        let project = project(&[DOUBLE], "");
        project.write(
            "bench.toml",
            project
                .read("bench.toml")
                .replace("run = ", &format!("{key}\nrun = ")),
        );
        rules(&lint_with(&project, ALONE))
    };
    assert_eq!(changed("check = ['false']"), ["right/type-checks"]);
    assert_eq!(
        changed("solution_clauses = ['requires']"),
        ["right/specification"]
    );
}

#[test]
#[ignore = "needs a sandbox"]
fn the_ledger_calibrates_problems_and_holds_them_to_their_versions() {
    let provider = Provider::start(|_, request| reply(request, "double() { echo 0; }", false));
    let second = DOUBLE.replace("PROB-001", "PROB-002");
    let model = format!(
        "[[model]]\nname = 'm'\napi = 'openai'\nbase_url = '{}'",
        provider.url
    );
    let project = project(&[DOUBLE, &second], &model);
    project
        .claim(&["--model", "m", "--language", "sh", "--samples", "3"])
        .exits(3);
    let linted = lint_with(&project, ALONE)
        .says("0 of 3 samples in the ledger pass, and `trivial` means 90% to 95%");
    assert_eq!(rules(&linted), ["calibrated/success"; 2]);

    let changed = DOUBLE.replace("number.", "integer.");
    project.write("data/1.yaml", &changed);
    std::fs::remove_file(project.path("data/2.yaml")).unwrap();
    assert_eq!(
        rules(&lint_with(&project, ALONE).exits(1)),
        ["versioned/changed", "versioned/removed"]
    );

    project.write("data/1.yaml", changed + "  version: 2");
    project.write("data/2.yaml", second + "  retired: The same as PROB-001.");
    assert_eq!(rules(&lint_with(&project, ALONE).exits(0)), [""; 0]);
    assert_eq!(
        project
            .claim(&["--model", "m", "--language", "sh"])
            .exits(3)
            .tool(0)["metrics"]["problems"],
        1
    );
}

#[test]
#[ignore = "needs a sandbox, Python and Geno"]
fn the_starter_set_has_no_finding() {
    let manifest = repository("corpora/codegen-starter.toml");
    Project::new()
        .bench(&["corpus", "lint", "--strict", manifest.to_str().unwrap()])
        .exits(0)
        .says("0 errors, 0 warnings");
}
