//! What holds in every format, and the formats for programs.

use serde_json::{Value, json};

use super::{HOSTILE, bench, claim, forged, judged, project_with, run};
use crate::support::{Project, repository};

const VIEWS: [&str; 9] = [
    "log",
    "report --format html",
    "report --format md",
    "report --format csv",
    "report --format json",
    "report --format junit",
    "report --format badge",
    "ledger export --format sql",
    "ledger export --format bencher",
];

fn database(project: &Project) -> rusqlite::Connection {
    bench(project, "ledger export --format sqlite").exits(0);
    rusqlite::Connection::open(project.path("ledger.sqlite")).unwrap()
}

#[test]
fn a_line_that_does_not_verify_holds_in_no_format() {
    let signs = [
        "  pass  ",
        "pill holds",
        "✅",
        "\"holds\"",
        "\"holds\":true",
        "<system-out>",
        "holds ·",
        "'holds'",
        "claim-holds",
    ];
    let (honest, forged) = (
        project_with([claim("a", 0.5)]).0,
        project_with([forged("a")]).0,
    );
    for (view, sign) in VIEWS.iter().zip(signs) {
        bench(&honest, view).exits(0).says(sign);
        let ran = bench(&forged, view)
            .exits(if *view == "log" { 0 } else { 4 })
            .says("does not verify");
        assert!(
            !ran.stdout.contains(sign) && !ran.stdout.contains("The claim holds"),
            "{view}: {}",
            ran.stdout
        );
    }
    assert_eq!(bench(&forged, "log --json").stdout, "");
}

#[test]
fn best_of_n_is_named_in_every_format() {
    let mut plain = claim("a", 0.5);
    plain.plan.policy.speed.confidence = 0.0;
    let (project, _) = project_with([judged(plain)]);
    let signs = [
        "best-of-N",
        "best-of-N",
        "best-of-N",
        "\"holds\",true,true",
        "\"best_of_n\":true",
        "best-of-N",
        "best-of-N",
        "best-of-N",
        "\"best-of-n\":{\"value\":1}",
    ];
    for (view, sign) in VIEWS.iter().zip(signs) {
        bench(&project, view).exits(0).says(sign);
    }
}

#[test]
fn a_name_stays_text_in_every_format() {
    let (project, _) = project_with([claim(HOSTILE, 0.5), claim(HOSTILE, 0.6)]);
    for view in VIEWS.iter().chain(&["log --trend"]) {
        let text = bench(&project, view).exits(0).stdout;
        assert!(!text.contains(['\x1b', '\0']), "{view}: {text}");
        assert!(
            text.starts_with('<') || !text.contains("\n# x"),
            "{view}: {text}"
        );
        let is_markup = ["html", "md", "junit", "badge"]
            .iter()
            .any(|format| view.ends_with(format));
        assert!(
            !is_markup || (text.contains("&lt;img") && !text.contains("<img")),
            "{view}: {text}"
        );
    }
    bench(&project, "report --format md").says(r"\| \[a\](http\://b) @&#8288;you");
    assert!(
        !bench(&project, "report --format csv")
            .says(",\"'=1+1")
            .stdout
            .contains(",\"=1")
    );
    let name: String = database(&project)
        .query_row("SELECT engine FROM bench_runs", [], |row| row.get(0))
        .unwrap();
    assert_eq!(name, benchclaim_types::text::printable(HOSTILE));
}

#[test]
fn junit_fails_a_claim_whose_gate_was_only_inconclusive() {
    let mut short = claim("a", 0.5);
    for tool in &mut short.evidence.tools {
        tool.rounds_ns.truncate(2);
        tool.timing.rounds = benchclaim_gate::Summary::of(&tool.rounds_ns);
    }
    let (project, _) = project_with([judged(short)]);
    bench(&project, "report --format junit")
        .exits(0)
        .says(r#"tests="5" failures="1" errors="0" skipped="1""#);
}

#[test]
fn bencher_gets_the_latest_figures_as_numbers() {
    let (project, _) = project_with([claim("a", 0.25), claim("a", 0.5)]);
    let benchmarks = bench(&project, "ledger export --format bencher")
        .exits(0)
        .json();
    assert_eq!(
        benchmarks["numbers / a"]["cpu-latency"],
        json!({ "value": 52_000_000, "lower_value": 50_000_000, "upper_value": 54_000_000 })
    );
    assert_eq!(
        benchmarks["numbers / a against gzip-9"]["cpu-time-ratio"],
        json!({ "value": 0.5, "lower_value": 0.5, "upper_value": 0.5 })
    );
    let mut measures = benchmarks
        .as_object()
        .unwrap()
        .values()
        .flat_map(|measures| measures.as_object().unwrap());
    assert!(measures.all(|(slug, metric)| slug.len() <= 64 && metric["value"].is_number()));
}

fn dashboard_queries() -> Vec<String> {
    let dashboard: Value = serde_json::from_str(
        &std::fs::read_to_string(repository("examples/grafana/dashboard.json")).unwrap(),
    )
    .unwrap();
    dashboard["panels"]
        .as_array()
        .unwrap()
        .iter()
        .map(|panel| {
            panel["targets"][0]["rawQueryText"]
                .as_str()
                .unwrap()
                .to_owned()
        })
        .collect()
}

#[test]
fn the_database_answers_every_query_of_the_dashboard() {
    let (project, _) = project_with([claim("a", 0.5), claim("a", 2.0)]);
    let database = database(&project);
    let rows = |query: &str| {
        database
            .query_row(&format!("SELECT count(*) FROM ({query})"), [], |row| {
                row.get::<_, i64>(0)
            })
            .unwrap()
    };
    assert_eq!(
        dashboard_queries()
            .iter()
            .map(|query| rows(query))
            .collect::<Vec<_>>(),
        [1, 2, 2, 2, 1]
    );
    assert_eq!(rows("SELECT * FROM bench_rounds"), 2 * 2 * 9);
    assert_eq!(
        rows(
            "SELECT * FROM bench_tools JOIN bench_runs USING (line) WHERE holds AND time_ratio = 0.5"
        ),
        1
    );
    bench(&project, "ledger export --format sqlite -o ledger.jsonl")
        .exits(2)
        .says("the ledger itself");
}

#[test]
#[ignore = "needs PostgreSQL and xmllint"]
fn the_sql_loads_twice_into_postgresql_and_the_xml_is_well_formed() {
    let (project, _) = project_with([claim(HOSTILE, 0.5), claim("back\\slash\\", 2.0)]);
    bench(&project, "ledger export --format sql -o ledger.sql").exits(0);
    project.write(
        "queries.sql",
        dashboard_queries().join(";\n") + ";\nSELECT 'rounds', count(*) FROM bench_rounds;\n",
    );
    // Debian's pg_virtualenv runs a command beside a server of its own, and then removes that.
    let psql = "-t psql -XAt -v ON_ERROR_STOP=1 -f ledger.sql -f ledger.sql -f queries.sql";
    run(
        &project,
        "pg_virtualenv",
        &psql.split(' ').collect::<Vec<_>>(),
    )
    .exits(0)
    .says("rounds|36")
    .says("|back\\slash\\|fails|");
    for file in ["junit.xml", "badge.svg"] {
        bench(&project, &format!("report -o {file}")).exits(0);
        run(&project, "xmllint", &["--noout", file]).exits(0);
    }
}
