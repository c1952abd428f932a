//! Runs a page's blocks in order, as one shell script in an empty folder.

use std::fs;

use serde_json::Value;

use crate::check_pages;
use crate::page::{Block, Page};
use crate::support::{BENCH, Project, Ran, repository};

const PRELUDE: &str = r#"
. "$CHECKOUT/crates/cli/tests/docs/reader.sh"
. "$CHECKOUT/crates/cli/tests/docs/fixtures.sh"
"#;

/// Ends the script's here-documents.
const END: &str = "END_OF_THE_BLOCK";

#[derive(Clone, Copy, PartialEq)]
enum Blocks {
    Plain,
    All,
}

fn script_of(block: &Block) -> String {
    let Block { markers, text, .. } = block;
    let mut script = format!("block={} any_verdict={}\n", block.line, markers.any_verdict);
    script.extend(markers.given.iter().map(|call| format!("given_{call}\n")));
    if let Some(file) = &markers.file {
        script += &format!("cat >> {file} <<'{END}'\n{text}{END}\n");
    } else if block.language == "console" {
        for exchange in format!("\n{}", text.trim_end()).split("\n$ ").skip(1) {
            let (command, output) = exchange.split_once('\n').unwrap_or((exchange, ""));
            if !block.skips(command) {
                script += &format!("{{ {command}\n}} > \"$NOTES/printed\" 2>&1\n");
                script += &format!("expect_printed <<'{END}'\n{output}\n{END}\n");
            }
        }
    } else if block.is_shell() {
        for line in block.lines().iter().filter(|line| !block.skips(line)) {
            let remark = line.split_once("# exits ").map(|(_, remark)| remark);
            script += &match remark.and_then(|remark| remark.chars().next()) {
                Some(code) => format!("expected={code}\n{line}\nexpected=0\n"),
                None => format!("{line}\n"),
            };
        }
    }
    script
}

/// A verdict may depend on the machine, but a tool that is missing or broken is the page's fault.
fn check_tools(line: &str) -> Result<(), String> {
    let line: Value = serde_json::from_str(line).unwrap();
    let tools = line["body"]["evidence"]["tools"].as_array().unwrap();
    let is_good = |tool: &&Value| tool["clips"]["good"] == line["body"]["evidence"]["clips"];
    match tools.iter().find(|tool| !is_good(tool)) {
        Some(tool) => Err(format!("a tool is missing or failed a clip: {tool}")),
        None => Ok(()),
    }
}

fn run(page: &Page, which: Blocks) -> Result<(), String> {
    let blocks = page.blocks.iter();
    let chosen = blocks.filter(|block| which == Blocks::All || !block.markers.needs_more);
    let script: String = chosen.map(script_of).collect();

    let (project, notes) = (Project::new(), tempfile::tempdir().unwrap());
    let path = notes.path().join("page.sh");
    fs::write(&path, format!("{PRELUDE}{script}")).unwrap();
    let mut shell = project.command("sh", &["-e", path.to_str().unwrap()]);
    shell.env("BENCH", BENCH).env("NOTES", notes.path());
    let ran = Ran::from(shell.env("CHECKOUT", repository("")).output().unwrap());

    let note = |name| fs::read_to_string(notes.path().join(name)).unwrap_or_default();
    let line = note("block").trim().parse().unwrap_or(1);
    let faults = note("faults");
    if ran.code != Some(0) || !faults.is_empty() {
        let printed: Vec<&str> = ran.stdout.lines().collect();
        let last = printed[printed.len().saturating_sub(30)..].join("\n");
        return Err(page.at(line, format_args!("this block failed\n{faults}{last}")));
    }
    let claims = note("claims");
    (claims.lines().try_for_each(check_tools)).map_err(|problem| page.at(1, problem))
}

#[test]
fn the_commands_of_each_page_run() {
    check_pages(|page| Vec::from_iter(run(page, Blocks::Plain).err()));
}

#[test]
#[ignore = "needs BENCH_TEST_DATA, a sandbox, Docker, Slurm and the programs of .ci/setup"]
fn the_commands_that_need_more_run_too() {
    check_pages(|page| {
        let needs_more = page.blocks.iter().any(|block| block.markers.needs_more);
        Vec::from_iter(needs_more.then(|| run(page, Blocks::All).err()).flatten())
    });
}

#[test]
fn a_block_that_goes_wrong_is_noticed() {
    for text in [
        "```sh\nfalse\ntrue\n```",
        "```sh\nbench verify | cat\n```",
        "```sh\nbench --version   # exits 1\n```",
        "```sh\ncargo build\n```",
        "```console\n$ echo one\ntwo\n```",
        "<!-- test: any verdict -->\n```sh\nbench claim --corpus none.toml\n```",
        "<!-- test: given project; any verdict -->\n```sh\necho 'exit 1' > ours.sh\n\
            bench claim --corpus corpora/mine.toml --rounds 1\n```",
    ] {
        let page = Page::parse("page", text).unwrap();
        assert!(run(&page, Blocks::Plain).is_err(), "{text}");
    }
}
