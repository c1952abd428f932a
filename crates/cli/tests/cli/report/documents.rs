//! `bench report --update` and `--check`.

use super::{HOSTILE, append, bench, claim, forged, project_with};
use crate::support::Project;

fn block(settings: &str) -> String {
    format!("# Title\n\n<!-- bench:claim {settings} -->\n<!-- /bench:claim -->\n\nThe end.\n")
}

fn updated(project: &Project, settings: &str) -> String {
    project.write("R.md", block(settings));
    bench(project, "report --update R.md").exits(0);
    bench(project, "report --check R.md").exits(0);
    project.read("R.md")
}

#[test]
fn a_block_gets_the_id_the_interval_and_the_attempt_count() {
    let (project, ids) = project_with([claim("ours", 2.0), claim("ours", 0.5)]);
    let text = updated(&project, "corpus=numbers engine=ours");
    let sentence = "On numbers (4 holdout clips), ours has ratio 0.3062 (95% interval 0.3017 to 0.3174). Against gzip-9 (ratio 0.3086), \
                    it takes 0.500× its time (won 9 of 9 rounds) and 0.937× its memory. The claim holds";
    assert!(
        text.contains(&format!(
            "-->\n\n{sentence} (line `{}`; attempt 2 of 2, 1 held",
            ids[1]
        )),
        "{text}"
    );
    assert!(text.starts_with("# Title\n") && text.ends_with("<!-- /bench:claim -->\n\nThe end.\n"));
    for style in ["table", "summary"] {
        let text = updated(&project, &format!("style={style}"));
        assert!(
            ["| --- |", &ids[1], "95% interval", "2 of 2"]
                .iter()
                .all(|part| text.contains(part)),
            "{text}"
        );
    }
}

#[test]
fn an_edited_block_fails_the_check_which_writes_nothing() {
    let (project, _) = project_with([claim("ours", 0.5)]);
    let flattering = updated(&project, "engine=ours").replace("0.500×", "0.050×");
    project.write("R.md", &flattering);
    bench(&project, "report --check R.md")
        .exits(1)
        .says("R.md:3: the block was edited");
    assert_eq!(project.read("R.md"), flattering);
}

#[test]
fn a_superseded_lost_retracted_or_forged_claim_fails_the_check_even_after_an_update() {
    let fails = |project: &Project, why: &str| {
        for command in ["--check", "--update", "--check"] {
            bench(project, &format!("report {command} R.md"))
                .exits(1)
                .says(why);
        }
    };
    let (project, ids) = project_with([claim("ours", 0.5)]);
    updated(&project, &format!("line={}", ids[0]));
    let later = append(&project, [claim("ours", 0.6)]);
    fails(&project, &format!("superseded by line {}", later[0]));

    updated(&project, "engine=ours");
    append(&project, [claim("ours", 2.0)]);
    fails(&project, "does not hold");
    assert!(updated(&project, "engine=ours outcome=any").contains("The claim fails"));

    let other = append(&project, [claim("other", 0.5)]);
    updated(&project, "engine=other outcome=any");
    bench(
        &project,
        &format!("ledger retract {} --why mistaken", other[0]),
    )
    .exits(0);
    fails(&project, "Retracted");

    append(&project, [forged("forged")]);
    project.write("R.md", block("engine=forged outcome=any"));
    fails(&project, "does not verify");
    assert!(!project.read("R.md").contains("holds"));
}

#[test]
fn a_badge_is_written_and_checked_with_its_block() {
    let (project, _) = project_with([claim("ours", 0.5)]);
    assert!(
        updated(&project, "style=badge file=img/b.svg")
            .contains("![1 of 1 claim holds](img/b.svg)")
    );
    project.write(
        "img/b.svg",
        project.read("img/b.svg").replace("holds", "wins"),
    );
    bench(&project, "report --check R.md")
        .exits(1)
        .says("the badge img/b.svg");
}

#[test]
fn a_bad_marker_is_named_by_line_and_the_file_is_left_alone() {
    let (project, _) = project_with([claim("a", 0.5), claim("b", 0.5)]);
    let cases = [
        (block("corpsu=numbers"), 2, "line 3: \"corpsu\" is unknown"),
        (block("engine=\"a"), 2, "never closed"),
        (block("style=badge file=../b.svg"), 2, "in or below"),
        (
            block("engine=a").replace("<!-- /bench:claim -->\n", ""),
            2,
            "line 3: this block is never closed",
        ),
        (
            block("engine=a").replace("\n<!-- bench", "\nSee <!-- bench"),
            2,
            "stand alone",
        ),
        (
            format!(
                "```\n{}```\nOr `<!-- bench:claim -->`.\n",
                block("engine=a")
            ),
            2,
            "no marked block",
        ),
        (block("engine=c"), 1, "no such claim"),
        (block("corpus=numbers"), 1, "several claims"),
    ];
    for (text, code, message) in cases {
        project.write("R.md", &text);
        bench(&project, "report --update R.md")
            .exits(code)
            .says(message);
        assert_eq!(project.read("R.md"), text);
    }
}

#[test]
fn a_document_with_no_mark_is_left_alone_until_its_encoding_is_named() {
    let (project, _) = project_with([claim(HOSTILE, 0.5)]);
    let clean = updated(&project, "style=table");
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_be_bytes));
    project.write("R.md", wide(&block("style=table")));
    bench(&project, "report --update R.md")
        .exits(2)
        .says("--encoding");
    bench(&project, "report --update R.md --encoding utf-16be").exits(0);
    assert_eq!(std::fs::read(project.path("R.md")).unwrap(), wide(&clean));
}

#[test]
fn a_document_keeps_its_encoding_and_line_ends() {
    let (project, _) = project_with([claim(HOSTILE, 0.5)]);
    let clean = updated(&project, "style=table");
    let encodings: [fn(&str) -> Vec<u8>; 2] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for encode in encodings {
        project.write("R.md", encode(&block("style=table")));
        bench(&project, "report --update R.md").exits(0);
        assert_eq!(std::fs::read(project.path("R.md")).unwrap(), encode(&clean));
        bench(&project, "report --check R.md").exits(0);
    }
}
