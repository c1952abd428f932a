//! Credentials that a user writes down, and what is public already.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::{bench_with, stored};
use crate::support::{BUDGETS, Project, resealed, shell_tool};

fn cat(more: &str) -> String {
    format!(
        "{}{more}\n{BUDGETS}",
        shell_tool("engine", "ours", r#"touch ran; cat "$1""#)
    )
}

#[test]
fn a_plain_credential_stops_the_claim_before_it_runs_and_is_not_repeated() {
    for (more, place) in [
        (
            "env.OPENAI_API_KEY = 'sk-made-up-1'",
            "its env.OPENAI_API_KEY holds a key or token",
        ),
        (
            "env.DB = 'postgres://bob:made-up-1@db.invalid/x'",
            "its env.DB holds a password in a URL",
        ),
        (
            "setup = [['tool', '--password', 'made-up-1']]",
            "its setup.0 holds a password",
        ),
        (
            "version_command = ['echo', 'bWFkZS11cC0xMjM0']",
            "holds the value of the variable MY_TOKEN",
        ),
        (
            "[[scenario]]\nname = 's'\nargs = ['--token=made-up-1']",
            "scenarios.0.args holds a key",
        ),
    ] {
        let project = Project::with_corpus(1, &cat(more));
        let claim = ["claim", "--corpus", "corpora/c.toml"];
        let ran = bench_with(&project, &claim, &[("MY_TOKEN", "made-up-1234")]);
        let ran = ran.exits(2).says(place).says("`secrets`");
        assert!(
            !ran.stderr.contains("made-up") && !project.path("ran").exists(),
            "{ran:?}"
        );
    }
}

#[test]
fn a_signed_source_is_refused_and_fetches_with_its_secret_in_a_variable() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = Project::with_corpus(1, &cat(""));
    let (manifest, address) = (project.read("corpora/c.toml"), server.local_addr().unwrap());
    let signed = |signature| {
        let source =
            format!("[[source]]\nurl = 'http://{address}/a?sig={signature}'\npath = '0.txt'");
        project.write("corpora/c.toml", format!("{manifest}\n{source}"));
    };
    signed("made-up-1");
    project
        .claim(&[])
        .exits(2)
        .says("source 1: its URL holds a signed URL")
        .says("--secret NAME");
    signed("{secret:SIG}");
    std::fs::remove_file(project.path("data/0.txt")).unwrap();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: String = head.take_while(|line| !line.is_empty()).collect();
            let status = if head.contains("?sig=made-up-1 ") {
                200
            } else {
                403
            };
            write!(
                stream,
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: 7\r\n\r\nclip 0\n"
            )
            .unwrap();
        }
    });
    let fetch = |more: &[&str], value| {
        let arguments = [&["corpus", "fetch", "corpora/c.toml"], more].concat();
        bench_with(
            &project,
            &arguments,
            &[("SIG", value), ("NO_PROXY", "127.0.0.1")],
        )
    };
    fetch(&[], "made-up-1").exits(2).says("it needs a secret");
    let refused = fetch(&["--secret", "SIG"], "made-up-2")
        .exits(2)
        .says("?sig={secret:SIG}");
    assert!(!refused.stderr.contains("made-up"), "{refused:?}");
    fetch(&["--secret", "SIG"], "made-up-1").exits(0);
    project.claim(&["--rounds", "1"]).exits(0);
    assert!(!stored(&project).contains("made-up"));
}

#[test]
fn a_report_quotes_clips_only_if_they_are_public_or_the_user_asks() {
    let source = "\n[[source]]\nurl = 'https://example.org/data/'\n";
    let quotes = |prepare: &dyn Fn(&Project), claim: &[&str], report: &[&str]| {
        let project = Project::with_corpus(1, &shell_tool("engine", "ours", "echo wrong"));
        project.write(".gitignore", "data\n");
        project.commit("the tool");
        prepare(&project);
        project.claim(claim).exits(1);
        let page = project.bench(&[&["report", "--format", "html"], report].concat());
        page.exits(0).stdout.contains("expected: clip 0")
    };
    let track = |project: &Project| {
        project.write(".gitignore", "");
        project.commit("the clips");
    };
    let add = |project: &Project, path, text| project.write(path, project.read(path) + text);
    assert!(!quotes(&|_| (), &[], &[]));
    assert!(quotes(&|_| (), &[], &["--worst", "1"]));
    assert!(quotes(&|_| (), &["--public"], &[]));
    assert!(quotes(&track, &[], &[]));
    assert!(quotes(
        &|project| add(project, "corpora/c.toml", source),
        &[],
        &[]
    ));
    let git = format!(
        "\n[[source]]\ngit = 'https://example.org/data.git'\ncommit = '{}'\n",
        "1".repeat(40)
    );
    let from_git =
        |project: &Project| project.write("corpora/c.toml", project.read("corpora/c.toml") + &git);
    assert!(!quotes(&from_git, &[], &[]));
    let stage = |project: &Project| drop(project.git(&["add", "-f", "data"]));
    assert!(!quotes(&stage, &[], &[]));
    let deny = |project: &Project| {
        add(project, "bench.toml", "[corpus.c]\npublic = false");
        track(project);
    };
    assert!(!quotes(&deny, &[], &[]));
}

#[test]
fn no_text_of_a_tool_or_a_clip_begins_a_line_of_the_log_with_a_command() {
    let script = r"printf 'a\n  ::error::said\n##[error]said' >&2; exit 1";
    let project = Project::new();
    project.write("data/a\n::error::named.txt", "x");
    project.write("data/a\n::error::named.expected", "x");
    project.import("output");
    project.write("tool.sh", script);
    project.write("bench.toml", shell_tool("engine", "ours", ". ./tool.sh"));
    for command in [
        "claim --corpus corpora/c.toml --output line.json",
        "claim --corpus corpora/c.toml --json",
        "show line.json",
        "show line.json --worst",
        "corpus show corpora/c.toml",
        "report --format html --worst 1",
        "report --format md",
        "report --format junit",
    ] {
        let ran = project.bench(&Vec::from_iter(command.split(' ')));
        assert!(matches!(ran.code, Some(0 | 1)), "{ran:?}");
        let log = ran.stdout + &ran.stderr;
        let commands = |line: &&str| line.trim_start().starts_with("::") || line.contains("##[");
        assert_eq!(log.lines().find(commands), None, "{command}");
    }
    project
        .bench(&["show", "line.json"])
        .says(r"\::error::said");
}

#[test]
fn stored_lines_that_look_like_leaks_are_named_and_not_repeated() {
    let project = Project::with_corpus(1, &shell_tool("engine", "ours", "echo no >&2; exit 1"));
    let line = project.claim(&[]).exits(1).json();
    project.bench(&["verify", "--secrets"]).exits(0);
    let with = |detail: &str| {
        let mut line = line.clone();
        line["body"]["evidence"]["tools"][0]["faults"][0]["detail"] = detail.into();
        project.write("ledger.jsonl", resealed(&line));
        let ran = bench_with(
            &project,
            &["verify", "--secrets"],
            &[("MY_TOKEN", "made-up-1234")],
        );
        assert!(!ran.stdout.contains("made-up"), "{ran:?}");
        ran.says("line 1 (")
            .says("evidence.tools.0.faults.0.detail holds")
    };
    with("exited with status 1: ValueError")
        .exits(3)
        .says("what a tool printed");
    with("no route to http://ann:made-up@proxy")
        .exits(1)
        .says("a password in a URL");
    with("bad key ade-up-123")
        .exits(1)
        .says("a part of the value of the variable MY_TOKEN");
    with("no /home/ann/model").exits(1).says("a user's folder");

    let log = format!(
        "\"ours\": [\"make\"] exited with status 0\nusing ghp_{}\n",
        "a1".repeat(18)
    );
    let (mut line, hash) = (line, benchclaim_types::Digest::of(&log));
    project.write(&format!("evidence/{hash}"), &log);
    line["body"]["files"]["log"] = serde_json::json!({ "sha256": hash, "size": log.len() });
    project.write("ledger.jsonl", resealed(&line));
    let found = project.bench(&["verify", "--secrets"]).exits(1);
    found
        .says(&format!("evidence/{hash} holds a service's token"))
        .says("what setup printed");
}

#[test]
fn a_credential_in_a_clip_s_meta_is_refused_where_it_would_be_published_and_found_where_it_was() {
    for meta in [
        "{ headers = { X-Api-Key = 'q8Zr2LmX9vKp4Tn7Wc' } }",
        "{ headers = { Cookie = 'a=1; id=q8Zr2LmX9vKp4Tn7Wc' } }",
        "{ args = ['--token', 'q8Zr2LmX9vKp4Tn7Wc'] }",
    ] {
        let project = Project::with_corpus(1, &cat(""));
        let manifest = project.read("corpora/c.toml") + &format!("meta = {meta}\n");
        project.write("corpora/c.toml", &manifest);
        let refused = project.claim(&["--public"]).exits(2);
        assert!(!refused.says("its `meta` holds").stderr.contains("q8Zr"));

        let mut line = project.claim(&["--rounds", "1"]).json();
        project.bench(&["verify", "--secrets"]).exits(0);
        let hash = benchclaim_types::Digest::of(&manifest);
        project.write(&format!("evidence/{hash}"), &manifest);
        line["body"]["files"]["manifest"] =
            serde_json::json!({ "sha256": hash, "size": manifest.len() });
        project.write("ledger.jsonl", resealed(&line));
        let found = project.bench(&["verify", "--secrets"]).exits(1);
        assert!(
            !found
                .says(&format!("evidence/{hash} holds a"))
                .stdout
                .contains("q8Zr")
        );
    }
}

#[test]
fn the_answers_of_an_early_line_are_no_finding_if_git_tracks_its_corpus() {
    let project = Project::with_corpus(1, &cat(""));
    project.commit("Add a corpus");
    let mut line = project.claim(&["--rounds", "1"]).json();
    line["body"]
        .as_object_mut()
        .unwrap()
        .remove("public")
        .unwrap();
    line["body"]["files"]["answers"] = line["body"]["files"]["clips"].clone();
    project.write("ledger.jsonl", resealed(&line));
    let search = || project.bench(&["verify", "--secrets"]);
    search().exits(0);

    project.write("bench.toml", cat("[corpus.c]\npublic = false"));
    search()
        .exits(3)
        .says("the answers of a corpus with no public source");
    project.write("bench.toml", cat(""));
    project.git(&["rm", "-rq", "--cached", "data"]);
    project.git(&["commit", "-qm", "Keep the clips out of git"]);
    search()
        .exits(3)
        .says("the answers of a corpus with no public source");
}

#[test]
fn a_bundle_leaves_out_files_of_credentials_and_says_so() {
    let project = Project::with_corpus(1, &cat("secrets = ['TOKEN']"));
    project.write(".env", "KEY=made-up-1");
    project.write("conf/tool.ini", "key = made-up-2");
    // The secret lies across the end of the first piece that is searched.
    project.write("large", "-".repeat((1 << 20) - 4) + "made-up-2");
    project.write("deploy", format!("ghp_{}", "a1".repeat(18)));
    project.write(".env.example", "KEY=stand-in");
    project.commit("all");
    let env = [("TOKEN", "made-up-2")];
    let claim = "claim --corpus corpora/c.toml --rounds 1 --output line.json";
    bench_with(&project, &Vec::from_iter(claim.split(' ')), &env).exits(0);
    let ran = bench_with(
        &project,
        &["ledger", "bundle", "line.json", "-o", "b.tar"],
        &env,
    );
    ran.exits(0).says(
        "may hold credentials: source/.env, source/conf/tool.ini, source/deploy, source/large",
    );
    let bundle = super::texts(&project, "b.tar");
    assert!(!bundle.contains("made-up") && bundle.contains("stand-in"));
}

#[test]
fn a_reason_loses_a_declared_secret_and_a_plain_word_is_not_taken_for_one() {
    let project = Project::with_corpus(1, &cat("secrets = ['MINE']\nenv.DIALECT = 'postgres'"));
    let env = [("MINE", "made-up-1"), ("POSTGRES_PASSWORD", "postgres")];
    let claim = "claim --corpus corpora/c.toml --rounds 1 --output line.json";
    bench_with(&project, &Vec::from_iter(claim.split(' ')), &env).exits(0);
    bench_with(
        &project,
        &[
            "ledger",
            "retract",
            "line.json",
            "--why",
            "made-up-1 expired",
        ],
        &env,
    )
    .exits(0);
    assert_eq!(project.ledger()[1]["body"]["why"], "{secret:MINE} expired");
}

#[test]
fn the_change_that_takes_a_credential_out_can_be_held_to_its_base() {
    let project = Project::with_corpus(1, &cat("env.API_KEY = 'made-up-1'"));
    project.commit("with a key");
    project.write("bench.toml", cat(""));
    let ran = project.claim(&["--baseline", "HEAD", "--rounds", "1"]);
    assert_eq!(ran.tool(1)["clips"]["good"], 1, "{ran:?}");
    assert!(!stored(&project).contains("made-up"));
}

#[test]
fn a_sweep_does_not_publish_the_texts_of_private_clips() {
    let project = Project::with_corpus(1, &cat(""));
    project.write(
        "corpora/c.toml",
        project.read("corpora/c.toml") + "meta = { prompt = 'made-up' }\n",
    );
    let sweep = "sweep --corpus corpora/c.toml --property prompt --rounds 1";
    project
        .bench(&Vec::from_iter(sweep.split(' ')))
        .exits(0)
        .says("prompt made-up:");
    assert!(!stored(&project).contains("made-up"));
}
