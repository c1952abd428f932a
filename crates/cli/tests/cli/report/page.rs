//! The HTML page.

use serde_json::json;

use super::{HOSTILE, bench, claim, project_with, run};
use crate::support::{BUDGETS, Project, repository, shell_tool};

#[test]
fn the_page_has_the_worst_clips_and_sweeps_of_real_runs() {
    let project = Project::with_corpus(
        3,
        &(shell_tool("engine", "ours", r#"sed 's/1/<b>one/' "$1""#) + BUDGETS),
    );
    project.claim(&["--rounds", "1"]).exits(1);
    bench(
        &project,
        "sweep --corpus corpora/c.toml --parameter width --values 1,2 --rounds 1",
    )
    .exits(0);
    bench(&project, "report --format html")
        .exits(0)
        .says("Worst clips of ours")
        .says("&lt;b&gt;one")
        .says("ours on c, by width");
    assert!(
        !bench(&project, "report --format html --worst 0")
            .stdout
            .contains("Worst clips")
    );
}

#[test]
fn the_page_has_replays_and_retractions_and_a_replay_command_for_each_run() {
    let ledger = repository("crates/cli/tests/fixtures/format-1/ledger.jsonl");
    let page = Project::new()
        .bench(&[
            "report",
            "--format",
            "html",
            "--ledger",
            ledger.to_str().unwrap(),
        ])
        .exits(0);
    let page = page
        .says("id=\"replays\"")
        .says("pill agrees")
        .says("cat is no codec")
        .says("1 of 3 claims hold");
    assert_eq!(page.stdout.matches("<code>bench replay ").count(), 7);
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn in_chromium_a_page_of_ten_thousand_claims_is_small_offline_and_fits_a_phone() {
    let engine = |number: u32| {
        if number.is_multiple_of(100) {
            HOSTILE.to_owned()
        } else {
            format!("engine-{}", number % 5)
        }
    };
    let (project, ids) = project_with(
        (0..10_000).map(|number| claim(&engine(number), if number < 5000 { 0.5 } else { 0.7 })),
    );
    bench(
        &project,
        &format!("ledger retract {} --why mistaken", ids[1]),
    )
    .exits(0);
    bench(&project, "report -o report.html").exits(0);
    let script = repository("crates/cli/tests/browser.py");
    let seen = run(
        &project,
        "python3",
        &[script.to_str().unwrap(), "report.html", &ids[0]],
    )
    .exits(0)
    .json();

    assert_eq!(seen["events"], json!([]));
    assert_eq!([&seen["injected"], &seen["phone_overflow"]], [0, 0]);
    assert!(
        seen["text"]
            .as_str()
            .unwrap()
            .contains("<img src=x onerror=alert(1)>")
    );
    assert_eq!(
        [&seen["light"], &seen["dark"]],
        ["rgb(246, 247, 249)", "rgb(14, 17, 22)"]
    );
    for caption in [
        "Rounds",
        "Latency",
        "Quality against speed",
        "Ratio of CPU time",
    ] {
        assert!(
            seen["captions"].to_string().contains(caption),
            "{}",
            seen["captions"]
        );
    }
    // What the browser must lay out does not grow with the ledger.
    assert!(
        seen["elements"].as_u64().unwrap() < 30_000,
        "{}",
        seen["elements"]
    );
    assert_eq!(
        [&seen["rows_after_more"], &seen["rows_after_filter"]],
        [250, 1]
    );
    assert!(
        seen["oldest"]
            .as_str()
            .unwrap()
            .contains(&format!("bench replay {}", ids[0]))
    );
}
