//! The built-in claim, its corpora and its rivals.

use serde_json::Value;

use crate::support::{Project, repository};

#[test]
fn a_generated_corpus_is_fetched_from_its_manifest_alone() {
    let project = Project::new();
    project.write("r.toml", "seed = 9\nclips = 3\nlines = [1, 10]");
    project
        .bench(&[
            "corpus",
            "import",
            "r.toml",
            "--task",
            "repair",
            "--name",
            "c",
            "--holdout",
            "1",
        ])
        .exits(0);
    project.write("elsewhere/c.toml", project.read("corpora/c.toml"));
    assert!(
        !project
            .command(
                crate::support::BENCH,
                &["corpus", "verify", "elsewhere/c.toml"]
            )
            .output()
            .unwrap()
            .status
            .success()
    );
    project
        .bench(&["corpus", "fetch", "elsewhere/c.toml"])
        .exits(0);
    project
        .bench(&["corpus", "verify", "elsewhere/c.toml"])
        .exits(0);
}

#[test]
fn a_corpus_of_broken_copies_is_made_again_from_the_fetched_programs() {
    let project = Project::new();
    let run = |words: &str| project.bench(&Vec::from_iter(words.split(' ')));
    project.write(
        "theirs/a/b.rho",
        "new a, b in { a!(1) | for (@x <- a) { b!(x + 1) } }",
    );
    run("corpus import theirs --task repair --name valid --holdout 1").exits(0);
    let source = "\n[[source]]\nurl = 'https://example.org/programs/'\n";
    project.write(
        "corpora/valid.toml",
        project.read("corpora/valid.toml") + source,
    );
    project.write("r.toml", "seed = 9\nclips = 3\nfrom = 'corpora/valid.toml'");
    run("corpus import r.toml --task repair --name c --holdout 1").exits(0);
    let manifest = project.read("corpora/c.toml");
    assert!(manifest.contains("https://example.org/programs/"));
    project.write("elsewhere/c.toml", manifest);
    run("corpus fetch elsewhere/c.toml --offline --cache none").exits(2);
    run("corpus fetch elsewhere/c.toml --offline --cache none --mirror theirs").exits(0);
    run("corpus verify elsewhere/c.toml").exits(0);
}

#[test]
fn the_built_in_tools_are_served_and_scored() {
    let project = Project::new();
    let original = "new counter in { counter!(1) }\n";
    for (name, broken) in [
        ("typo", "new counter in { cuonter!(1) }"),
        ("bracket", "new counter in { counter!(1) "),
    ] {
        project.write(&format!("data/{name}.rho"), broken);
        project.write(&format!("data/{name}.expected"), original);
    }
    project.import("repair");
    // Only this task's section, since the other tasks may not be compiled in.
    let config = std::fs::read_to_string(repository("bench.toml")).unwrap();
    let section =
        config.find("# Rholang repair.").unwrap()..config.find("[corpus.rholang-small]").unwrap();
    project.write("bench.toml", &config[section]);
    let tools = "--engine repair-fast --reference cpct+ --reference spellbook --reference identity --rounds 1";
    let line: Value =
        serde_json::from_str(&project.claim(&tools.split(' ').collect::<Vec<_>>()).stdout).unwrap();
    let tools = line["body"]["evidence"]["tools"].as_array().unwrap();
    let exact: Vec<_> = tools
        .iter()
        .map(|tool| tool["metrics"]["exact"].as_f64().unwrap())
        .collect();
    assert_eq!(exact, [1.0, 0.5, 0.5, 0.0]);
    assert_eq!(
        line["body"]["verdict"]["gates"]["correctness"]["outcome"],
        "pass"
    );
}

#[test]
fn the_first_diagnostic_is_gated_against_a_parsers() {
    let project = Project::new();
    project.write("data/a.rho", "new c in {\n  c!(1)\n  c!(2)\n}\n");
    project.write("data/a.expected", "new c in {\n  c!(1) |\n  c!(2)\n}\n");
    project.write("data/b.rho", "new count in {\n  cuont!(1)\n}\n");
    project.write("data/b.expected", "new count in {\n  count!(1)\n}\n");
    project.import("repair");
    let config = std::fs::read_to_string(repository("benchmarks/pipeline/bench.toml")).unwrap();
    project.write("bench.toml", config);
    let flags = "--engine repair-balanced --reference parser --rounds 1 --option gated=first_line";
    let line: Value =
        serde_json::from_str(&project.claim(&flags.split(' ').collect::<Vec<_>>()).stdout).unwrap();
    let placed =
        |tool: usize| line["body"]["evidence"]["tools"][tool]["metrics"]["first_line"].as_f64();
    assert_eq!([placed(0), placed(1)], [Some(1.0), Some(0.5)]);
    // By `exact` the parser, which repairs nothing, would lose every clip.
    let gated = &line["body"]["verdict"]["gates"]["quality"]["checks"][0];
    assert_eq!(gated["theirs"], 0.5);
}

#[test]
fn a_served_rival_reports_a_missing_file_and_goes_on() {
    let project = Project::new();
    project.write("p.rho", "Nil");
    let requests = "{\"id\":1,\"input\":\"absent\"}\n\n{\"id\":2,\"input\":\"p.rho\"}\n";
    let replies = project
        .pipe(&["reference", "identity"], requests)
        .exits(0)
        .stdout;
    let replies: Vec<Value> = replies
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(replies[0]["ready"] == true && replies[1]["error"].is_string());
    assert_eq!(replies[2]["text"]["candidates"][0], "Nil");
    assert!(
        project
            .pipe(&["reference", "identity"], "nonsense")
            .exits(2)
            .stderr
            .contains("request 1")
    );
}

#[test]
fn a_cache_that_holds_every_program_misses_each_only_once() {
    let project = Project::new();
    (0..4)
        .for_each(|number| project.write(&format!("data/{number}.rho"), format!("@0!({number})")));
    project.import("repair");
    let load = "repair-load --corpus corpora/c.toml --cache 1,4 --requests 100 --json";
    let sizes: Value = serde_json::from_str(
        &project
            .bench(&load.split(' ').collect::<Vec<_>>())
            .exits(0)
            .stdout,
    )
    .unwrap();
    let rate = |index: usize| sizes["sizes"][index]["hit_rate"].as_f64().unwrap();
    assert!(rate(0) < 0.6 && rate(1) == 0.96, "{sizes}");
}
