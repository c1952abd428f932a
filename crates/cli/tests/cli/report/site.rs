//! The site, with a page for each claim.

use serde_json::json;

use super::{HOSTILE, append, bench, claim, forged, project_with, run};
use crate::support::{BUDGETS, Project, repository, shell_tool};

/// A project with one claim, whose engine gets clip 1 wrong and whose rival gets clip 2 wrong; and that claim's id.
fn disputed(import: &str, claim: &[&str]) -> (Project, String) {
    let tools = shell_tool("engine", "ours", r#"sed 's/1/<b>one/' "$1""#)
        + &shell_tool("reference", "theirs", r#"sed 's/2/two/' "$1""#);
    let project = Project::with_corpus(4, &(tools + BUDGETS));
    let import = format!("corpus import data --fresh --task output --name c --holdout 1{import}");
    bench(&project, &import).exits(0);
    let line = project.claim(&[&["--rounds", "2"], claim].concat()).json();
    (project, line["id"].as_str().unwrap()[7..19].to_owned())
}

fn page_of((project, id): &(Project, String), more: &str) -> String {
    bench(project, &format!("report --site site{more}")).exits(0);
    project.read(&format!("site/{id}.html"))
}

#[test]
fn a_page_runs_from_the_sentence_to_the_commands_that_check_it() {
    let (project, ids) = project_with([claim("ours", 0.9), claim("ours", 0.5)]);
    let made = bench(&project, "report --site site --json").exits(0).json();
    assert_eq!(made["pages"], 2);
    let page = project.read(&format!("site/{}.html", ids[1]));
    let mut rest = &page[page.find("<main").unwrap()..];
    for wanted in [
        "<h1>ours is 2.0× as fast as gzip-9",
        "<b>2.0× as fast</b>",
        "interval ",
        " passes",
        "gzip -5",
        "<dt>machine</dt>",
        "Attempts: 2 of 2 held",
        &format!("href=\"{}.html\"", ids[0]),
        "Download the line",
        &format!("bench verify {}.json", ids[1]),
        &format!("bench replay {}.json", ids[1]),
    ] {
        let at = rest.find(wanted);
        rest = &rest[at.unwrap_or_else(|| panic!("no {wanted:?} in {rest}"))..];
    }
    let address = format!("{}.html", ids[1]);
    for file in [
        "index.html",
        "ours-on-numbers.html",
        &format!("{}.html", ids[0]),
    ] {
        assert!(
            project.read(&format!("site/{file}")).contains(&address),
            "{file}"
        );
    }
    assert!(project.read("site/ours-on-numbers.svg").contains(&ids[1]));
    assert!(
        project
            .read(&format!("site/{}.svg", ids[0]))
            .contains("superseded")
    );
}

#[test]
fn the_line_and_the_evidence_in_a_site_verify_by_themselves() {
    let claimed = disputed("", &[]);
    assert!(page_of(&claimed, "").contains("--deep"));
    let (project, id) = claimed;
    bench(
        &project,
        &format!("verify site/{id}.json --deep --ledger site/none.jsonl"),
    )
    .exits(0)
    .says("re-aggregated");
}

#[test]
fn clips_are_quoted_only_if_they_are_public_and_their_inputs_only_under_a_free_licence() {
    let private = disputed(" --license MIT", &[]);
    let page = page_of(&private, "");
    assert!(page.contains("differ on 2 of 4 clips. ours is worse on 1, better on 1."));
    assert!(!page.contains("clip &lt;b&gt;one") && !page.contains("Input"));
    assert!(page_of(&private, " --worst 5").contains("clip &lt;b&gt;one"));
    assert!(!page_of(&private, " --worst 0").contains("differ on"));

    for (import, has_input) in [(" --license MIT", true), ("", false)] {
        let page = page_of(&disputed(import, &["--public"]), "");
        assert!(page.contains("clip &lt;b&gt;one") && page.contains("clip two"));
        assert_eq!(page.contains("Input, "), has_input);
    }
}

#[test]
fn a_picture_is_copied_into_the_site_and_removed_when_it_is_no_longer_shown() {
    let tools =
        shell_tool("engine", "ours", "echo a") + &shell_tool("reference", "theirs", "echo b");
    let project = Project::new();
    project.write("bench.toml", tools + BUDGETS);
    project.write("data/scan.dat", b"\x89PNG\r\n");
    project.write("data/scan.expected", "a\n");
    project.import("output");
    let line = project.claim(&["--rounds", "1"]).json();
    let claimed = (project, line["id"].as_str().unwrap()[7..19].to_owned());
    let picture = format!("clips/{}.png", benchclaim_types::Digest::of(b"\x89PNG\r\n"));
    for (more, is_shown) in [(" --worst 1", true), ("", false)] {
        assert_eq!(
            page_of(&claimed, more).contains(&format!("<img src=\"{picture}\"")),
            is_shown
        );
        assert_eq!(
            claimed.0.path(&format!("site/{picture}")).exists(),
            is_shown
        );
    }
}

#[test]
fn what_says_nothing_is_left_out() {
    let tool = |table, name| shell_tool(table, name, r#"cat "$1""#);
    let config = tool("engine", "a") + &tool("reference", "b") + &tool("reference", "c");
    let project = Project::with_corpus(2, &config);
    project.claim(&["--rounds", "2"]);
    bench(&project, "report --site site").exits(0);
    let id = project.ledger()[0]["id"].as_str().unwrap()[7..19].to_owned();
    for file in ["index".into(), id] {
        let page = project.read(&format!("site/{file}.html"));
        for nothing in [
            "<small>mismatch_rate",
            "<th>mismatch_rate",
            "Quality against speed",
            "id=\"clips\"",
        ] {
            assert!(!page.contains(nothing), "{file} has {nothing}");
        }
    }
    let index = project.read("site/index.html");
    assert_eq!(index.matches("<tr><td>1</td>").count(), 1);
}

#[test]
fn a_new_site_removes_the_old_pages_and_no_file_of_the_user() {
    let (project, ids) = project_with([claim("ours", 0.9), claim("ours", 0.5)]);
    project.write("docs/index.html", "mine");
    bench(&project, "report --site docs")
        .exits(2)
        .says("new or empty folder");
    assert_eq!(project.read("docs/index.html"), "mine");

    project.write("site/CNAME", "example.org");
    bench(&project, "report --site site").exits(0);
    project.write("site/notes.html", "mine");
    let list = project.read("site/.bench-site") + "../ledger.jsonl\n";
    project.write("site/.bench-site", list);
    bench(&project, "report --site site --pages 0").exits(0);
    let exists = |name: &str| project.path(name).exists();
    assert!(!exists(&format!("site/{}.html", ids[0])));
    assert!(["site/notes.html", "site/CNAME", "ledger.jsonl"].map(exists) == [true; 3]);
}

#[test]
fn a_forged_line_has_no_figures_and_one_with_a_credential_is_not_offered() {
    let mut leaky = claim("leaky", 0.5);
    let key = ("PGPASSWORD".into(), "s3cr3t-Tr0ub4dor-99".into());
    leaky.plan.tools[0].spec.env.extend([key]);
    let (project, ids) = project_with([forged("liar"), leaky]);
    bench(&project, "report --site site")
        .exits(4)
        .says("--secrets");
    let page = project.read(&format!("site/{}.html", ids[0]));
    assert!(page.contains("This line does not verify") && !page.contains("as fast"));
    assert!(
        ids.iter()
            .all(|id| !project.path(&format!("site/{id}.json")).exists())
    );
}

#[test]
fn a_badge_links_to_the_page_of_its_claim() {
    let (project, ids) = project_with([claim("ours", 0.5)]);
    let update = |site: &str| {
        let block = format!(
            "<!-- bench:claim style=badge file=b.svg site={site} -->\n<!-- /bench:claim -->\n"
        );
        project.write("README.md", block);
        bench(&project, "report --update README.md")
    };
    update("https://example.org/p/").exits(0);
    let link = format!("](b.svg)](https://example.org/p/{}.html)", ids[0]);
    assert!(project.read("README.md").contains(&link));
    update("javascript:alert")
        .exits(2)
        .says("site is the address");
}

#[test]
fn the_report_stops_growing_and_the_history_goes_beside_it() {
    let claims = || (0..600).map(|_| claim("ours", 0.5));
    let (project, ids) = project_with(claims());
    let size = || {
        bench(&project, "report --plots 1 -o r.html").exits(0);
        project.read("r.html").len()
    };
    let before = size();
    append(&project, claims());
    assert!(size() < before + before / 20);
    assert!(project.read("r.html").contains("href=\"r.history.html\""));
    let history = project.read("r.history.html");
    assert_eq!(history.matches("<details class=\"row\"").count(), 1200);
    assert!(history.contains(&format!("bench replay {}", ids[0])));
}

#[test]
#[ignore = "needs Chromium and Playwright"]
fn in_chromium_a_page_works_offline_on_a_phone_and_in_the_dark() {
    let (project, id) = disputed(" --license MIT", &["--public"]);
    let hostile = append(&project, [claim(HOSTILE, 0.5)]);
    bench(&project, "report --site site").exits(0);
    let script = repository("crates/cli/tests/browser_site.py");
    let arguments = [script.to_str().unwrap(), "site", &id, &hostile[0]];
    let seen = run(&project, "python3", &arguments).exits(0).json();
    assert_eq!(seen["events"], json!([]));
    assert_eq!(seen["overflow"], json!([0, 0, 0]));
    assert_eq!(
        seen["backgrounds"],
        json!(["rgb(246, 247, 249)", "rgb(14, 17, 22)"])
    );
    assert_eq!(seen["clips"], json!([["1", "2"], ["2"]]));
    assert!(
        seen["hostile"]
            .as_str()
            .unwrap()
            .contains("<img src=x onerror=alert(1)>")
    );

    // The page's own commands, as a reader copies them, work in an empty folder.
    let reader = Project::new();
    let commands = seen["commands"]
        .as_str()
        .unwrap()
        .replace("bench verify", "\"$0\" verify");
    run(&reader, "sh", &["-ec", &commands, crate::support::BENCH])
        .exits(0)
        .says("re-aggregated");
}
