//! `bench log` and `bench diff`.

use serde_json::json;

use super::{append, bench, claim, forged, judged, project_with};
use crate::support::{BUDGETS, Project, shell_tool};

#[test]
fn each_filter_keeps_only_its_lines() {
    let (project, ids) = project_with([claim("a", 0.5), claim("a", 2.0), claim("b", 0.5)]);
    bench(
        &project,
        &format!("ledger retract {} --why mistaken", ids[2]),
    )
    .exits(0);
    let count = |filter: &str| {
        bench(&project, &format!("log --json {filter}"))
            .exits(0)
            .stdout
            .lines()
            .count()
    };
    let filters = [
        ("--engine a", 2),
        ("--engine b", 2),
        ("--engine a --engine b", 4),
        ("--outcome pass", 1),
        ("--outcome retracted", 1),
        ("--engine a --outcome fail", 1),
        ("--kind retract", 1),
        ("--corpus numbers -n 3", 3),
        ("--corpus other", 0),
        ("--reference gzip-9 --task codec", 4),
        ("--reference a", 0),
        ("--until 2026-12-25 --kind claim", 3),
        ("--until 2026-12-24 --kind claim", 0),
        ("--since 2026-12-26 --kind claim", 0),
        ("--commit zz", 0),
    ];
    for (filter, wanted) in filters {
        assert_eq!(count(filter), wanted, "{filter}");
    }
    bench(&project, "log --since yesterday")
        .exits(2)
        .says("write it like");
}

#[test]
fn a_lasting_slowdown_is_marked_at_the_line_where_it_began() {
    let (project, ids) =
        project_with([0.5, 0.51, 0.49, 0.5, 0.65, 0.66, 0.65].map(|ratio| claim("a", ratio)));
    let change = format!("time rose from 0.500× to 0.650× at line {}", ids[4]);
    for view in ["log --trend", "report --format md", "report --format html"] {
        bench(&project, view).exits(0).says(&change);
    }
    let trends = bench(&project, "log --trend --json").json();
    let changes: Vec<_> = trends
        .as_array()
        .unwrap()
        .iter()
        .map(|trend| trend["changes"].as_array().unwrap().len())
        .collect();
    assert_eq!(changes, [1, 0, 0]);
}

#[test]
fn the_leaderboard_ranks_only_what_is_comparable() {
    let with = |engine: &str, change: fn(&mut benchclaim_claim::Record)| {
        let mut record = claim(engine, 0.25);
        change(&mut record);
        judged(record)
    };
    let (project, _) = project_with([
        with("old-data", |record| {
            record.plan.corpus.digest = benchclaim_types::Digest::of("old")
        }),
        with("other-options", |record| {
            drop(record.plan.corpus.options.insert("x".into(), json!(1)))
        }),
        with("worse", |record| {
            record.evidence.tools[0]
                .metrics
                .extend([("ratio".into(), Some(0.9))])
        }),
        claim("a", 0.5),
    ]);
    append(&project, [forged("forged")]);
    let boards = bench(&project, "report --json").exits(4).json()["leaderboards"].clone();
    let board = boards
        .as_array()
        .unwrap()
        .iter()
        .find(|board| board["options"].get("x").is_none())
        .unwrap();
    let places = board["tools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|place| json!([place["rank"], place["tool"], place["time_ratio"]]));
    assert_eq!(
        json!(places.collect::<Vec<_>>()),
        json!([[1, "a", 0.5], [2, "gzip-9", 1.0], [3, "worse", 0.25]])
    );
}

#[test]
fn diff_gives_what_changed_then_the_figures_then_the_clips_that_got_worse() {
    let config = |script: &str| shell_tool("engine", "ours", script) + BUDGETS;
    let project = Project::with_corpus(3, &config(r#"cat "$1""#));
    project.write("was.json", project.claim(&["--rounds", "1"]).stdout);
    project.write("bench.toml", config(r#"sed s/1/one/ "$1""#));
    project.write("now.json", project.claim(&["--rounds", "2"]).stdout);

    let text = bench(&project, "diff was.json now.json").exits(0).stdout;
    let places = [
        "ours: command",
        "speed.rounds",
        "correctness gate",
        "1 clip got worse",
        "ours, clip 1:",
    ]
    .map(|part| text.find(part).unwrap_or_else(|| panic!("{part}: {text}")));
    assert!(places.is_sorted(), "{text}");
    assert_eq!(
        bench(&project, "diff now.json was.json --json").json()["worse"],
        json!([])
    );
    let ids = append(&project, [forged("x")]);
    bench(&project, &format!("diff was.json {}", ids[0])).exits(4);
}
