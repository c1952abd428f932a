//! Embeddings, final answers, and bounds on further metrics.

use crate::support::{BUDGETS, Project, shell_tool};

#[test]
fn vectors_agree_by_their_cosine_and_the_mean_can_have_a_bound_of_its_own() {
    let project = Project::new();
    project.write("data/a.txt", "3");
    project.write("data/b.txt", "0");
    project.import("output");
    let tools = shell_tool("engine", "ours", r#"echo "[4, $(cat "$1")]""#)
        + &shell_tool("reference", "theirs", r#"echo "$(cat "$1")1 0""#);
    let claim = |gate: &str, tolerance: &str| {
        project.write("bench.toml", format!("{tools}[gate]\n{gate}"));
        let options = ["--option", "compare=cosine", "--option", tolerance];
        project.claim(&[&["--rounds", "1"], &options[..]].concat())
    };
    let near = claim("", "tolerance=0.25");
    assert_eq!(near.gates()[..2], ["pass", "pass"]);
    assert_eq!(near.tool(0)["metrics"]["least_cosine"], 0.8);
    assert_eq!(near.tool(0)["metrics"]["cosine"], 0.9);
    let show = || {
        project.bench(&[
            "show",
            project.ledger().last().unwrap()["id"].as_str().unwrap(),
        ])
    };
    show().says("vectors at a mean cosine of 0.9 (the least is 0.8)");

    let far = claim("", "tolerance=0.1").exits(1);
    far.says("the cosine of vector 1 is 0.2000 below 1");
    let low = claim("quality.metrics.cosine.floor = 0.95", "tolerance=0.25");
    assert_eq!(low.gates()[..2], ["pass", "fail"]);
    show().says("cosine 0.9000 (out of bound)");
    let misspelt = claim("quality.metrics.cosin.floor = 0.5", "tolerance=0.25");
    assert_eq!(misspelt.gates()[1], "skipped");
    show().says("name one of: clips, cosine, least_cosine");
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn a_wrong_final_answer_costs_accuracy_and_a_further_metric_is_tested_against_the_rival() {
    let project = Project::new();
    for number in 0..12 {
        project.write(&format!("data/{number}.txt"), number.to_string());
        let truth = format!("It is 2 * {number}.\n#### {}", 2 * number);
        project.write(&format!("data/{number}.expected"), truth);
    }
    project.import("output");
    let doubled = r#"n=$(cat "$1"); echo "Twice $n makes $((2 * n)).""#;
    let unsure = format!(r#"[ "$(cat "$1")" -lt 9 ] && exec echo "Who knows?"; {doubled}"#);
    let tools = shell_tool("engine", "ours", &unsure) + &shell_tool("reference", "theirs", doubled);
    let bound = "quality.metrics.unanswered.max_rise = 1\n";
    project.write("bench.toml", tools + BUDGETS + bound);
    let ran = project.claim(&["--rounds", "1", "--option", "compare=answer"]);
    assert_eq!(ran.gates()[0], "pass");
    assert_eq!(ran.tool(0)["metrics"]["accuracy"], 0.25);
    assert_eq!(ran.tool(1)["metrics"]["accuracy"], 1);
    let line = ran.json();
    let mut checks = line["body"]["verdict"]["gates"]["quality"]["checks"]
        .as_array()
        .unwrap()
        .iter();
    let gap = checks.find(|it| it["check"] == "metric_gap").unwrap();
    assert!(gap["outcome"] == "fail" && gap["excess"]["low"].as_f64().unwrap() > 0.0);
    let shown = project.bench(&["show", line["id"].as_str().unwrap(), "--worst", "1"]);
    shown.says("(no answer)");
    let shown = project.bench(&["show", line["id"].as_str().unwrap()]);
    shown.says("unanswered 9 against 0 for theirs; at most 1 passes");
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn a_number_within_an_expression_is_not_the_answer() {
    #[rustfmt::skip]
    let wrong = [
        r"\boxed{2\sqrt{3}}", r"\boxed{\sqrt{2}}", r"\boxed{2\pi}", r"\boxed{x^2}", r"\boxed{\frac{\pi}{2}}",
        r"\boxed{\frac{2}{\pi}}", r"\boxed{(2, 4)}", r"\boxed{2 + i}", r"\boxed{2 \times 10^{3}}", "The answer is 2^10",
        "The answer is 2e5", "The answer is 2:30", "The answer is not 2, it is 20", "It is √2", "It is 3^2",
    ];
    #[rustfmt::skip]
    let right = [
        r"\boxed{2^\circ}", r"\boxed{2 \text{ cm}^3}", r"\boxed{x = 2}", r"\boxed{\mathbf{2}}", r"So it is \(2\).",
        "The area is 2 cm^3.", "The answer is 2, as 1 + 1 shows.", "The answer is 2!", "The answer is 2/day",
    ];
    for (replies, accuracy) in [(&wrong[..], 0), (&right[..], 1)] {
        let project = Project::new();
        for (number, reply) in replies.iter().enumerate() {
            project.write(&format!("data/{number}.txt"), reply);
            project.write(&format!("data/{number}.expected"), "2");
        }
        project.import("output");
        project.write(
            "bench.toml",
            shell_tool("engine", "ours", r#"cat "$1""#) + BUDGETS,
        );
        let ran = project.claim(&["--rounds", "1", "--option", "compare=answer"]);
        assert_eq!(ran.tool(0)["metrics"]["accuracy"], accuracy);
        assert_eq!(ran.tool(0)["metrics"]["unanswered"], 0);
        // A tool that is never right is broken, so it is neither a winner nor a rival to be beaten.
        let correctness = &ran.json()["body"]["verdict"]["gates"]["correctness"]["outcome"];
        assert_eq!(correctness, ["fail", "pass"][accuracy]);
    }
}

#[test]
fn any_of_several_truths_is_a_right_answer() {
    let project = Project::new();
    project.write("t.csv", "reply,name,alias\nParis,Paris,\nSo it is 7.,seven,7\nRome,Oslo,Christiania\nBern,Berne,Bern\n");
    let import = "corpus import t.csv --name c --task output --holdout 1 --input reply --truth name --truth alias";
    project.bench(&Vec::from_iter(import.split(' '))).exits(0);
    project.write(
        "bench.toml",
        shell_tool("engine", "ours", r#"cat "$1""#) + BUDGETS,
    );
    let ran = project.claim(&["--rounds", "1", "--option", "compare=answer"]);
    assert_eq!(ran.tool(0)["metrics"]["accuracy"], 0.75);
}
