//! A stranger, with one line and an empty folder.

use std::io::Write;
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::support::{BENCH, BUDGETS, Project, Ran, resealed, shell_tool};

const SCRIPTED: &str =
    "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['sh', 'tool.sh', '{input}']\n";

/// A committed project, and the line of a claim made in it.
fn claimed(config: &str, prepare: impl FnOnce(&Project)) -> (Project, Value) {
    let author = Project::with_corpus(2, &format!("{config}\n{BUDGETS}"));
    author.write("tool.sh", r#"cat "$1""#);
    prepare(&author);
    author.commit("the tool");
    let line = author.claim(&["--rounds", "2"]).json();
    (author, line)
}

fn url(author: &Project) -> String {
    format!("file://{}", author.path("").display())
}

/// A folder that holds `line.json` and nothing else.
fn sceptic(line: impl ToString) -> Project {
    let sceptic = Project::new();
    sceptic.write("line.json", line.to_string());
    sceptic
}

fn digest(sceptic: &Project) -> String {
    sceptic
        .bench(&["replay", "line.json", "--plan", "--json"])
        .exits(0)
        .json()["digest"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// Replays with consent. Unconfined, so that it works on any machine.
fn replay(sceptic: &Project, from: &str, more: &[&str]) -> Ran {
    sceptic.bench(
        &[
            &[
                "replay",
                "line.json",
                "--from",
                from,
                "--allow",
                &digest(sceptic),
                "--unconfined",
            ],
            more,
        ]
        .concat(),
    )
}

#[test]
#[ignore = "needs jq and a sandbox"]
fn a_line_sent_through_jq_with_crlf_verifies_and_replays_after_the_config_has_changed() {
    let (author, line) = claimed(SCRIPTED, |_| ());
    let pretty = Ran::from(
        author
            .command("jq", &[".", "ledger.jsonl"])
            .output()
            .unwrap(),
    )
    .exits(0)
    .stdout;
    author.write(
        "bench.toml",
        shell_tool("engine", "ours", "echo something else"),
    );
    author.write("tool.sh", "exit 1");
    author.commit("later");

    let sceptic = sceptic(pretty.replace('\n', "\r\n"));
    sceptic
        .bench(&["verify", "line.json"])
        .exits(0)
        .says("re-judged");
    assert_eq!(
        std::fs::read_dir(sceptic.path("")).unwrap().count(),
        1,
        "verify writes nothing"
    );
    let ran = sceptic.bench(&[
        "replay",
        "line.json",
        "--from",
        &url(&author),
        "--allow",
        &digest(&sceptic),
    ]);
    ran.exits(0)
        .says("ours: outputs equal")
        .says("The replay agrees");
    let body = &sceptic.ledger()[0]["body"];
    assert_eq!(
        (&body["kind"], &body["replay"]["of"]),
        (&json!("replay"), &line["id"])
    );
    assert_eq!(
        (&body["plan"]["seeds"], &body["plan"]["policy"]),
        (
            &line["body"]["plan"]["seeds"],
            &line["body"]["plan"]["policy"]
        )
    );
    assert!(body["plan"]["conditions"]["confined"].is_string());
    sceptic.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn nothing_runs_without_consent_to_this_very_plan() {
    let marker = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let setup = format!(
        "{SCRIPTED}setup = [['touch', '{}'], ['echo', \"\\u001b[2J\\n\"]]",
        marker.display()
    );
    let (author, line) = claimed(&setup, |_| ());
    std::fs::remove_file(&marker).unwrap();
    let sceptic = sceptic(&line);
    let plan = sceptic.bench(&["replay", "line.json", "--plan"]).exits(0);
    plan.says("may use the network")
        .says(r#"["echo", "\u{1b}[2J\n"]"#)
        .says(r#"["sh", "tool.sh", "{input}"]"#);
    let from = [
        "replay",
        "line.json",
        "--unconfined",
        "--from",
        &url(&author),
    ];
    sceptic.bench(&from).exits(2).says("--allow");
    sceptic
        .bench(&[&from[..], &["--allow", &"0".repeat(64)]].concat())
        .exits(2);
    assert!(!marker.exists() && sceptic.ledger().is_empty());
    let ran = replay(&sceptic, &url(&author), &["--json"]).exits(0);
    assert!(marker.exists() && ran.json()["body"]["plan"]["conditions"]["confined"].is_null());
}

#[test]
fn a_loss_can_be_reproduced_and_an_open_question_stays_open() {
    let (author, line) = claimed(SCRIPTED, |author| author.write("tool.sh", "echo wrong"));
    replay(&sceptic(line), &url(&author), &[])
        .exits(0)
        .says("was fail, now fail");
    author.write("bench.toml", shell_tool("engine", "ours", r#"cat "$1""#));
    author.commit("no budgets");
    replay(
        &sceptic(author.claim(&[]).exits(3).json()),
        &url(&author),
        &[],
    )
    .exits(3);
}

#[test]
fn a_changed_program_is_reported_and_a_changed_declared_file_stops_the_run() {
    let outside = Project::new();
    let [script, model] = ["tool.sh", "model"].map(|name| outside.path(name).display().to_string());
    outside.write("tool.sh", r#"cat "$1""#);
    outside.write("model", "1");
    let (author, line) = claimed(
        &format!(
            "{}files = ['{model}']",
            SCRIPTED.replace("tool.sh", &script)
        ),
        |_| (),
    );
    let sceptic = sceptic(line);
    outside.write("tool.sh", r#"cat "$1" # the same work"#);
    replay(&sceptic, &url(&author), &[])
        .exits(0)
        .says(&format!("ours: program {script}"));
    outside.write("tool.sh", "echo other work");
    replay(&sceptic, &url(&author), &[])
        .exits(1)
        .says("outputs differ");
    outside.write("model", "2");
    replay(&sceptic, &url(&author), &[]).exits(4).says(&model);
    assert_eq!(sceptic.ledger().len(), 2);
}

#[test]
fn data_outside_git_comes_from_a_mirror_or_the_checkout_and_a_changed_truth_is_exit_4() {
    let (author, line) = claimed(SCRIPTED, |author| author.write(".gitignore", "/data"));
    let (sceptic, bare) = (sceptic(line), Project::new());
    bare.git(&["clone", "-q", "--bare", &url(&author), "."]);
    replay(&sceptic, &url(&bare), &[]).exits(2).says("--mirror");
    replay(
        &sceptic,
        &url(&bare),
        &["--mirror", author.path("data").to_str().unwrap()],
    )
    .exits(0);
    replay(&sceptic, author.path("").to_str().unwrap(), &[]).exits(0);
    author.write("data/1.expected", "another truth");
    replay(&sceptic, &url(&author), &[])
        .exits(4)
        .says("1.expected");
}

#[test]
fn a_forged_quality_figure_verifies_and_does_not_replay() {
    let author = Project::new();
    author.write("data/a.txt", "text ".repeat(200));
    author.import("codec");
    author.write("bench.toml", format!("[[engine]]\nname = 'ours'\ntask = 'codec'\ncommand = ['gzip', '-n']\ndecode_command = ['gzip', '-d']\n{BUDGETS}"));
    author.commit("the tool");
    let mut line = author.claim(&["--rounds", "1"]).exits(0).json();
    line["body"]["evidence"]["tools"][0]["metrics"]["ratio"] = json!(0.001);
    line["body"]["verdict"]["gates"]["quality"]["checks"][0]["value"] = json!(0.001);
    let sceptic = sceptic(resealed(&line));
    sceptic.bench(&["verify", "line.json"]).exits(0);
    replay(&sceptic, &url(&author), &[])
        .exits(1)
        .says("not borne out");

    let mut replayed = sceptic.ledger().remove(0);
    replayed["body"]["replay"]["agreement"] = json!("agrees");
    sceptic.pipe(&["verify", "-"], resealed(&replayed)).exits(4);
}

#[test]
fn a_line_cannot_lead_the_source_or_the_project_elsewhere() {
    let (author, line) = claimed(SCRIPTED, |_| ());
    for (field, value) in [("commit", "--upload-pack=x"), ("folder", "../..")] {
        let mut forged = line.clone();
        forged["body"]["plan"]["source"][field] = json!(value);
        replay(&sceptic(resealed(&forged)), &url(&author), &[])
            .exits(2)
            .says("cannot be replayed");
    }
}

#[test]
fn a_bundle_replays_when_all_else_is_gone() {
    let outside = Project::new();
    outside.write("table", "1");
    let table = outside.path("table").display().to_string();
    let config = shell_tool(
        "engine",
        "ours",
        &format!(r#"cat model {table} > /dev/null && sh tool.sh "$1""#),
    );
    let (author, line) = claimed(&format!("{config}files = ['model', '{table}']"), |author| {
        author.write(".gitignore", "/data\n/model");
        author.write("model", "weights");
    });
    let sceptic = sceptic(&line);
    let bundle = sceptic.path("claim.tar").display().to_string();
    author
        .bench(&[
            "ledger",
            "bundle",
            line["id"].as_str().unwrap(),
            "-o",
            &bundle,
        ])
        .exits(0)
        .says("NOASSERTION")
        .says("model");
    drop((author, outside));
    replay(&sceptic, &bundle, &[]).exits(0);
    sceptic.bench(&["verify", "claim.tar", "--deep"]).exits(0);
    sceptic
        .bench(&[
            "replay",
            "claim.tar",
            "--allow",
            &digest(&sceptic),
            "--unconfined",
        ])
        .exits(0);
}

#[test]
fn bench_itself_is_built_from_the_recorded_commit() {
    let (author, mut line) = claimed(
        "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['{bench}', '--version']",
        |author| {
            author.write(
                "Cargo.toml",
                "[workspace]\nresolver = '2'\nmembers = ['crates/cli']",
            );
            author.write(
                "Cargo.lock",
                "version = 4\n\n[[package]]\nname = \"benchclaim\"\nversion = \"0.0.1\"\n",
            );
            author.write(
                "crates/cli/Cargo.toml",
                "[package]\nname = 'benchclaim'\nversion = '0.0.1'\nedition = '2021'",
            );
            author.write(
                "crates/cli/src/bin/bench.rs",
                r#"fn main() { eprintln!("the old bench"); std::process::exit(1) }"#,
            );
        },
    );
    line["body"]["plan"]["tools"][0]["pins"]["programs"][0]["sha256"] = json!("0".repeat(64));
    let sceptic = sceptic(resealed(&line));
    let mut command = sceptic.command(
        BENCH,
        &[
            "replay",
            "line.json",
            "--unconfined",
            "--from",
            &url(&author),
            "--allow",
            &digest(&sceptic),
        ],
    );
    // The toolchain is found through the real home folder.
    command.envs(std::env::var_os("HOME").map(|home| ("HOME", home)));
    Ran::from(command.output().unwrap())
        .exits(2)
        .says("ours: exited with status 1: the old bench");
}

#[test]
#[ignore = "needs a sandbox and bash"]
fn a_confined_tool_cannot_read_the_truth_write_elsewhere_or_reach_a_server() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    std::thread::spawn(move || {
        server
            .incoming()
            .take(20)
            .flatten()
            .for_each(|mut peer| drop(peer.write_all(b"hi\n")))
    });
    let outside = Project::new();
    let attempts = [
        ("truth", "cat data/0.expected".to_owned()),
        ("history", "git show HEAD:data/0.expected".to_owned()),
        ("project", "touch written".to_owned()),
        (
            "outside",
            format!("touch {}", outside.path("written").display()),
        ),
        (
            "server",
            format!("bash -c 'read line < /dev/tcp/127.0.0.1/{port}'"),
        ),
    ];
    let script: String = attempts
        .iter()
        .map(|(name, attempt)| format!("{attempt} >/dev/null 2>&1 && printf '{name} ' >&2\n"))
        .collect();
    let (author, line) = claimed(SCRIPTED, |author| {
        author.write("tool.sh", script + "echo done >&2; exit 1")
    });
    let shown = author.pipe(&["show", "-"], line.to_string());
    shown.says("exited with status 1: truth history project outside server done");
    std::fs::remove_file(outside.path("written")).unwrap();

    let sceptic = sceptic(line);
    let replayed = sceptic.bench(&[
        "replay",
        "line.json",
        "--json",
        "--from",
        &url(&author),
        "--allow",
        &digest(&sceptic),
    ]);
    for ran in [replayed, author.claim(&["--confined"])] {
        ran.says("exited with status 1: done\n");
    }
    assert!(!outside.path("written").exists());
}
