//! Whether a claim knows that a stranger could replay it, and what a replay builds to make that so.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use benchclaim_claim::{Agreement, Provenance, Record, Replay};
use benchclaim_types::Digest;
use serde_json::{Value, json};

use crate::support::{BENCH, BUDGETS, Project, Ran, shell_tool, with_rounds};

/// The words of a claim of one round, which prints its line.
const ONE_ROUND: [&str; 6] = [
    "claim",
    "--corpus",
    "corpora/c.toml",
    "--json",
    "--rounds",
    "1",
];

/// A committed project whose engine runs `script`, with `more` keys, and in which git ignores `ignored/`.
fn project(script: &str, more: &str) -> Project {
    let engine = shell_tool("engine", "ours", script);
    let author = Project::with_corpus(2, &format!("{engine}{more}\n{BUDGETS}"));
    author.write(".gitignore", "/ignored\n/.venv\n/ledger.jsonl\n/evidence");
    author.commit("the tool");
    author
}

fn claim(author: &Project, more: &[&str]) -> Ran {
    author.claim(&[&["--rounds", "1"], more].concat())
}

/// The reasons that `line` gives against its replay.
fn why(line: &Value) -> String {
    let replayable = &line["body"]["replayable"];
    assert_eq!(
        replayable["is"],
        replayable["why"].is_null(),
        "{replayable}"
    );
    replayable["why"].to_string()
}

/// Runs `bench` in `folder` with these `variables`.
fn bench_with(folder: &Project, arguments: &[&str], variables: &[(&str, String)]) -> Ran {
    let mut command = folder.command(BENCH, arguments);
    command.envs(variables.iter().cloned());
    command.output().unwrap().into()
}

/// Replays `line` from `source` in an empty folder, with no file that git lacks.
fn replay(line: &Value, source: &str, more: &[&str], with: &[(&str, String)]) -> (Ran, Project) {
    let stranger = Project::new();
    stranger.write("line.json", line.to_string());
    let plan = stranger
        .bench(&["replay", "line.json", "--plan", "--json"])
        .json();
    let digest = plan["digest"].as_str().unwrap();
    let words = [
        "replay",
        "line.json",
        "--commit-only",
        "--from",
        source,
        "--allow",
        digest,
    ];
    (
        bench_with(&stranger, &[&words, more].concat(), with),
        stranger,
    )
}

fn place(folder: &Project, name: &str) -> String {
    folder.path(name).display().to_string()
}

/// The `PATH` of this process, after `folder`.
fn path_with(folder: String) -> (&'static str, String) {
    (
        "PATH",
        format!("{folder}:{}", std::env::var("PATH").unwrap()),
    )
}

#[cfg(unix)]
fn write_program(folder: &Project, name: &str, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    folder.write(name, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(folder.path(name), std::fs::Permissions::from_mode(0o755)).unwrap();
}

/// Answers every request with `body`, and gives its address.
fn serve(body: Vec<u8>) -> String {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut peer in server.incoming().flatten() {
            let lines = BufReader::new(&peer).lines().map_while(Result::ok);
            lines.take_while(|line| !line.is_empty()).for_each(drop);
            let size = body.len();
            let _ = write!(
                peer,
                "HTTP/1.1 200 OK\r\nContent-Length: {size}\r\nConnection: close\r\n\r\n"
            );
            let _ = peer.write_all(&body);
        }
    });
    url
}

const UNCONFINED: &[&str] = &["--unconfined"];

#[test]
fn a_claim_of_committed_files_is_replayable_and_a_rehearsal_proves_it() {
    let author = project(r#"cat "$1""#, "");
    let line = claim(&author, &[]).exits(0).json();
    assert_eq!(line["body"]["replayable"], json!({ "is": true }));
    assert!(line["body"]["rehearsed"].is_null());
    let line = claim(&author, &["--rehearse"]).exits(0).json();
    assert_eq!(line["body"]["replayable"], json!({ "is": true }));
    let shown = author.bench(&["show", line["id"].as_str().unwrap()]);
    shown.says("replayable, and rehearsed");
    assert_eq!(author.ledger().len(), 2);
}

#[test]
fn a_claim_names_each_thing_that_a_stranger_would_lack() {
    let outside = Project::new();
    outside.write("table", "far");
    let table = place(&outside, "table");
    let script = format!(r#"cat ignored/model {table} >/dev/null; cat "$1""#);
    let author = project(&script, "files = ['ignored/declared']");
    author.write("ignored/model", "weights");
    author.write("ignored/declared", "more");
    author.git(&["rm", "-q", "--cached", "data/0.txt"]);
    author.git(&["commit", "-qm", "less data"]);
    let line = claim(&author, &[]).exits(0).json();
    for reason in [
        "reads what is in no commit (ignored/model)",
        "uses what is outside the repository (",
        "the file ignored/declared of ours is in no commit",
        "the corpus c has files that are in no commit",
    ] {
        assert!(why(&line).contains(reason), "{reason}: {}", why(&line));
    }
    author.bench(&["log"]).says("not replayable");
    let shown = author.bench(&["show", line["id"].as_str().unwrap()]);
    shown.says("A stranger could not replay this");

    let loose = Project::with_corpus(1, &(shell_tool("engine", "ours", "cat $1") + BUDGETS));
    assert!(why(&claim(&loose, &[]).json()).contains("no git commit"));
}

/// What `bench ledger bundle` says of `line`.
fn bundled(author: &Project, line: &Value) -> String {
    let id = line["id"].as_str().unwrap();
    let ran = author.bench(&["ledger", "bundle", id, "-o", "../b.tar"]);
    ran.exits(0).stdout
}

#[test]
#[cfg(target_os = "linux")]
fn a_claim_that_works_only_in_its_authors_folder_is_not_replayable() {
    let refused = |author: &Project, reason: &str| {
        let line = claim(author, &[]).exits(0).json();
        assert!(why(&line).contains(reason), "{reason}: {}", why(&line));
        assert!(!bundled(author, &line).contains("Anybody"), "{reason}");
    };
    let author = project(r#"echo 1 >ignored/run.log && cat "$1""#, "");
    author.write("ignored/unread", "");
    refused(&author, "ours writes into the repository, or");

    let author = project(r#"cat "$1""#, "cwd = 'ignored'");
    author.write("ignored/unread", "");
    refused(&author, "a folder that is in no commit (ignored)");
    author.git(&["add", "-f", "ignored/unread"]);
    author.commit("the folder");
    assert_eq!(why(&claim(&author, &[]).json()), "null");

    let author = project(r#"sh tool.sh "$1""#, "");
    author.write("table", "1");
    let table = author.path("table").canonicalize().unwrap();
    let reading = |name: &str| {
        author.write("tool.sh", format!(r#"cat {name} >/dev/null && cat "$1""#));
        author.commit("the script");
    };
    reading(table.to_str().unwrap());
    refused(&author, "by its path on this machine (in tool.sh)");
    std::os::unix::fs::symlink(&table, author.path("link")).unwrap();
    reading("link");
    refused(&author, "by its path on this machine (in link)");
    reading("table");
    assert_eq!(why(&claim(&author, &[]).json()), "null");
}

#[test]
#[ignore = "needs a sandbox"]
fn a_write_that_confinement_forbids_refutes_nothing() {
    let script = r#"case "$1" in *0.txt) echo 1 >run.log || exit 1;; esac; cat "$1""#;
    let author = project(script, "");
    let line = claim(&author, &[]).exits(0).json();
    let (ran, stranger) = replay(&line, &place(&author, ""), &[], &[]);
    ran.exits(2).says("use --unconfined");
    assert!(stranger.ledger().is_empty());

    let author = project(r#"(echo 1 >run.log) 2>/dev/null; cat "$1""#, "");
    let line = claim(&author, &["--rehearse"]).exits(0).json();
    assert_eq!(why(&line), "null");
}

#[test]
fn a_rehearsal_fails_if_other_outputs_cost_a_gate() {
    let author = Project::new();
    (0..2).for_each(|clip| author.write(&format!("data/{clip}.txt"), format!("clip {clip}\n")));
    author.import("output");
    let script = r#"if test -d ignored; then cat "$1"; else echo nothing; fi"#;
    let tools = shell_tool("engine", "ours", script) + &shell_tool("reference", "theirs", script);
    let bounds = "[gate]\nspeed = { max_ratio = 1000, confidence = 0 }\nfootprint.max_ratio = 1000";
    author.write("bench.toml", tools + bounds);
    author.write(".gitignore", "/ignored");
    author.write("ignored/unread", "");
    author.commit("the tools");
    let line = claim(&author, &["--rehearse"]).exits(3).json();
    assert!(why(&line).contains("gave other results: ours, theirs"));
    assert!(bundled(&author, &line).contains("whatever its rehearsal lacked"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_that_is_only_probed_for_is_not_required() {
    let tools = Project::new();
    write_program(&tools, "kit/bin/lscpu", "true");
    write_program(&tools, "kit/bin/helper", "true");
    let author = project(r#"sh tool.sh "$1""#, "");
    author.write("tool.sh", r#"lscpu; helper; cat "$1""#);
    author.commit("the script");
    let path = [path_with(place(&tools, "kit/bin"))];
    let line = bench_with(&author, &ONE_ROUND, &path).json();
    assert!(line.to_string().contains("lscpu"));
    let plan = author.bench(&["replay", line["id"].as_str().unwrap(), "--plan"]);
    assert!(!plan.says("helper").stdout.contains("lscpu"));
}

#[test]
fn a_replay_lists_few_of_the_used_files_that_differ() {
    let author = project(r#"cat "$1""#, "");
    let mut line = claim(&author, &[]).json();
    let id = line["id"].as_str().unwrap().parse().unwrap();
    let was = Record::from_json(&line["body"].to_string()).unwrap();
    let mut traced = json!({ "count": 20, "sha256": Digest::of(""), "system": 0 });
    let file = |n| json!({ "used_as": "file", "path": format!("m{n}.py"), "sha256": Digest::of(""), "size": 0 });
    traced["files"] = (0..20).map(file).collect();
    line["body"]["plan"]["tools"][0]["pins"]["traced"] = traced;
    let mut now = Record::from_json(&line["body"].to_string()).unwrap();
    now.replay = Some(Replay::compare(id, &was, &now, Provenance::Commit));
    let text = benchclaim_report::replayed(&now);
    assert_eq!(text.matches(": used ").count(), 6, "{text}");
    assert!(text.contains("more of the files"), "{text}");
}

#[test]
fn a_release_may_demand_a_replayable_claim() {
    let author = project(r#"cat ignored/model >/dev/null; cat "$1""#, "");
    author.write("ignored/model", "weights");
    let config = author.read("bench.toml") + "[release]\nrequire = ['c']\n";
    author.write("bench.toml", &config);
    author.commit("a release");
    claim(&author, &[]).exits(0);
    author.bench(&["gate"]).exits(0);
    author.write("bench.toml", config + "replayable = true\n");
    author.commit("a stricter one");
    author
        .bench(&["gate"])
        .exits(1)
        .says("is not replayable")
        .says("ignored/model");
    author.git(&["add", "-f", "ignored/model"]);
    author.commit("the model");
    claim(&author, &[]).exits(0);
    author.bench(&["gate"]).exits(0);
}

#[test]
fn a_rehearsal_settles_what_setup_makes_and_keeps_the_line_if_it_fails() {
    let script = r#"cat ignored/table >/dev/null && cat "$1""#;
    let author = project(script, "setup = [['sh', 'make.sh']]");
    author.write(
        "make.sh",
        "mkdir -p ignored; test -e ignored/table || echo 1 >ignored/table",
    );
    author.write("ignored/table", "1\n");
    author.commit("a lazy build");
    assert!(why(&claim(&author, &[]).json()).contains("--rehearse"));
    assert_eq!(
        why(&claim(&author, &["--rehearse"]).exits(0).json()),
        "null"
    );

    author.write("make.sh", "true");
    author.commit("a build that forgets");
    let ran = claim(&author, &["--rehearse"])
        .exits(3)
        .says("ours: ignored/table");
    assert!(why(&ran.json()).contains("could not be run in a clean checkout"));
    assert_eq!(ran.json()["body"]["verdict"]["outcome"], "pass");
    assert_eq!(author.ledger().len(), 3);
}

#[test]
#[ignore = "needs a sandbox"]
fn a_rehearsal_shows_whether_the_authors_own_settings_matter() {
    for (script, exit) in [
        (
            r#"cat {home}/.toolrc {home}/.gitconfig >/dev/null; cat "$1""#,
            0,
        ),
        (r#"grep -q on {home}/.toolrc && cat "$1"; true"#, 3),
    ] {
        let author = project(script, "");
        std::fs::write(author.home().join(".toolrc"), "on").unwrap();
        std::fs::write(author.home().join(".gitconfig"), "# none").unwrap();
        let reasons = why(&claim(&author, &[]).json());
        assert!(reasons.contains("settings ({home}/.toolrc)"), "{reasons}");
        let line = claim(&author, &["--rehearse"]).exits(exit).json();
        std::fs::remove_file(author.home().join(".toolrc")).unwrap();
        let replayed = replay(&line, &place(&author, ""), &[], &[]).0;
        replayed.exits(if exit == 0 { 0 } else { 2 });
    }
}

#[test]
#[ignore = "needs a sandbox"]
fn a_confined_replay_sees_the_repository_above_its_project() {
    let author = project(r#"sh ../tools/tool.sh "$1""#, "");
    author.write("tools/tool.sh", r#"cat "$1""#);
    author.write("suite/bench.toml", author.read("bench.toml"));
    author.commit("a suite");
    claim(&author, &["--config", "suite/bench.toml", "--rehearse"]).exits(0);
}

#[test]
fn a_replay_that_lacks_a_file_or_gets_no_output_refutes_nothing() {
    // This tool goes on without its file, and then prints something else.
    let author = project(r#"cat ignored/model >/dev/null && cat "$1"; true"#, "");
    author.write("ignored/model", "weights");
    let line = claim(&author, &[]).exits(0).json();
    let (ran, stranger) = replay(&line, &place(&author, ""), UNCONFINED, &[]);
    ran.exits(2)
        .says("could not run")
        .says("ours: ignored/model");
    assert!(stranger.ledger().is_empty());

    let author = project(
        r#"test -d ignored || { echo no folder >&2; exit 1; }; cat "$1""#,
        "",
    );
    author.write("ignored/unread", "");
    let line = claim(&author, &[]).exits(0).json();
    let (ran, stranger) = replay(&line, &place(&author, ""), UNCONFINED, &[]);
    ran.exits(2).says("gave no output").says("no folder");
    let evidence = std::fs::read_dir(stranger.path("evidence"));
    assert_eq!(evidence.into_iter().flatten().count(), 0);
    // No journal is left from which the next writer would record the run.
    for name in [
        "bench.toml",
        "corpora/c.toml",
        "data/0.txt",
        "data/0.expected",
        "data/1.txt",
        "data/1.expected",
    ] {
        stranger.write(name, author.read(name));
    }
    claim(&stranger, &[]);
    assert_eq!(stranger.ledger().len(), 1);
}

#[test]
#[cfg(unix)]
fn missing_programs_are_listed_together_before_anything_runs() {
    let tools = Project::new();
    write_program(
        &tools,
        "kit/bin/first",
        r#"cat "$(dirname "$0")/../lib/data" >/dev/null; second"#,
    );
    write_program(&tools, "kit/bin/second", "cat");
    tools.write("kit/lib/data", "1");
    let marker = place(&tools, "marker");
    let author = Project::with_corpus(
        1,
        &format!(
            "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['first']\nversion_command = ['echo', 'first 1.2']\n\
         [[reference]]\nname = 'theirs'\ntask = 'output'\ncommand = ['cat']\nsetup = [['touch', '{marker}']]\n{BUDGETS}[release]\nrequire = ['c']"
        ),
    );
    author.commit("the tool");
    let path = [path_with(place(&tools, "kit/bin"))];
    let line = bench_with(&author, &ONE_ROUND, &path).json();
    assert_eq!(why(&line), "null");
    let traced = line["body"]["plan"]["tools"][0]["pins"]["traced"].to_string();
    assert!(traced.contains("{install:first}/kit/lib/data"), "{traced}");
    assert!(!traced.contains(&place(&tools, "")), "{traced}");
    let gate = || bench_with(&author, &["gate"], &path).stdout;
    assert!(!gate().contains("lib/data"));
    tools.write("kit/lib/data", "2");
    assert!(gate().contains("lib/data"));

    std::fs::remove_file(&marker).unwrap();
    let (ran, stranger) = replay(&line, &place(&author, ""), UNCONFINED, &[]);
    ran.exits(2)
        .says(r#"first, which was "first 1.2", for ours"#)
        .says("second, of which only the hash");
    assert!(stranger.ledger().is_empty() && !std::path::Path::new(&marker).exists());
}

#[test]
fn a_model_is_fetched_by_its_hash_for_a_claim_and_for_a_replay() {
    let entry = |url: &str| {
        let hash = Digest::of("weights");
        format!("files = [{{ path = 'ignored/model.bin', sha256 = '{hash}', source = '{url}/' }}]")
    };
    let (script, url) = (
        r#"grep -q weights ignored/model.bin && cat "$1""#,
        serve(b"weights".into()),
    );
    let author = project(script, &entry(&url));
    let line = claim(&author, &[]).exits(0).json();
    assert_eq!(
        (why(&line), author.read("ignored/model.bin")),
        ("null".into(), "weights".into())
    );
    let (ran, stranger) = replay(&line, &place(&author, ""), UNCONFINED, &[]);
    ran.exits(0);
    let plan = stranger.bench(&["replay", "line.json", "--plan"]);
    plan.says(&format!("{url}/model.bin"));

    let author = project(script, &entry(&serve(b"other weights".into())));
    claim(&author, &[]).exits(4).says("another hash");
    assert!(!author.path("ignored/model.bin").exists());
    let author = project(script, &entry("ftp://example.org"));
    claim(&author, &[]).exits(2).says("no web address");
}

#[test]
fn a_folder_is_fetched_from_an_archive() {
    let packer = Project::new();
    packer.write("v1/model/a", "weights");
    assert!(
        packer
            .command("tar", &["cf", "m.tar", "v1"])
            .status()
            .unwrap()
            .success()
    );
    let url = serve(std::fs::read(packer.path("m.tar")).unwrap());
    let entry = |hash: Digest| {
        format!(
            "files = [{{ path = 'ignored/model', sha256 = '{hash}', source = {{ archive = '{url}/m.tar', member = 'v1/model' }} }}]"
        )
    };
    let script = r#"grep -q weights ignored/model/a && cat "$1""#;
    let author = project(
        script,
        &entry(Digest::of(format!("{}  a\n", Digest::of("weights")))),
    );
    assert_eq!(
        why(&claim(&author, &["--rehearse"]).exits(0).json()),
        "null"
    );
    claim(&project(script, &entry(Digest::of("other"))), &[]).exits(4);
}

#[test]
fn a_bundle_carries_traced_files_and_says_when_it_lacks_one() {
    let outside = Project::new();
    outside.write("lib/deep/table", "far");
    let script = r#"grep -q near ignored/model && grep -q far "$LIB/deep/table" && cat "$1""#;
    let author = project(script, &format!("env.LIB = '{}'", place(&outside, "lib")));
    author.write("ignored/model", "near");
    let line = claim(&author, &[]).exits(0).json();
    let post = Project::new();
    let bundle = |name: &str| {
        author.bench(&[
            "ledger",
            "bundle",
            line["id"].as_str().unwrap(),
            "-o",
            &place(&post, name),
        ])
    };
    bundle("whole.tar").exits(0).says("Anybody can check it");
    drop(outside);
    let ran = bundle("part.tar")
        .exits(0)
        .says("It lacks")
        .says("lib/deep/table");
    assert!(!ran.stdout.contains("Anybody"));
    replay(&line, &place(&post, "whole.tar"), UNCONFINED, &[])
        .0
        .exits(0);
    replay(&line, &place(&post, "part.tar"), UNCONFINED, &[])
        .0
        .exits(2);
}

#[test]
fn a_bundle_has_the_meta_of_private_clips_only_on_request() {
    let author = project(r#"cat "$1""#, "");
    author.git(&["rm", "-rq", "--cached", "data", "corpora"]);
    author.write(".gitignore", "/data\n/corpora");
    author.commit("private data");
    let manifest = author.read("corpora/c.toml") + "meta = { speaker = 'a made-up name' }\n";
    author.write("corpora/c.toml", manifest);
    let line = claim(&author, &[]).exits(0).json();
    let words = [
        "ledger",
        "bundle",
        line["id"].as_str().unwrap(),
        "-o",
        "b.tar",
    ];
    let has_it = || author.read("b.tar").contains("a made-up name");
    author.bench(&words).exits(0).says("--private-meta");
    assert!(!has_it());
    author
        .bench(&[&words[..], &["--private-meta"]].concat())
        .exits(0)
        .says("Anybody");
    assert!(has_it());
    replay(&line, &place(&author, "b.tar"), UNCONFINED, &[])
        .0
        .exits(0);
}

#[test]
fn bench_is_pinned_and_built_wherever_it_stands() {
    let author = project(r#"{bench} --version >/dev/null; cat "$1""#, "");
    let line = claim(&author, &[]).exits(0).json();
    let programs = &line["body"]["plan"]["tools"][0]["pins"]["programs"];
    assert!(programs.to_string().contains("{bench}"));
    let plan = author.bench(&["replay", line["id"].as_str().unwrap(), "--plan"]);
    plan.says("build {bench}");
}

#[test]
fn the_same_verdict_with_a_far_smaller_lead_only_partly_agrees() {
    let rival = shell_tool("reference", "theirs", r#"cat "$1""#);
    let author = project(r#"cat "$1""#, &rival);
    author.write(
        "bench.toml",
        author.read("bench.toml") + "footprint.max_ratio = 100",
    );
    let mut line = author.claim(&["--rounds", "12"]).json();
    // The real rounds' waits for a processor are not those of the scripted ones.
    for tool in line["body"]["evidence"]["tools"].as_array_mut().unwrap() {
        tool["waits_ns"] = json!([]);
    }
    let record = |millis: u64| {
        let line = with_rounds(line.clone(), [&[millis; 12], &[1000; 12]]);
        Record::from_json(&line.parse::<Value>().unwrap()["body"].to_string()).unwrap()
    };
    let id = line["id"].as_str().unwrap().parse().unwrap();
    let found = |now: u64| Replay::compare(id, &record(40), &record(now), Provenance::Commit);
    for (now, wanted) in [
        (10, Agreement::Agrees),
        (49, Agreement::Agrees),
        (51, Agreement::PartlyAgrees),
        (800, Agreement::PartlyAgrees),
        (2000, Agreement::Disagrees),
    ] {
        assert_eq!(found(now).agreement, wanted, "{now} ms");
    }
    let mut replayed = record(800);
    replayed.replay = Some(found(800));
    assert!(replayed.check().is_ok());
    let text = benchclaim_report::replayed(&replayed);
    assert!(
        ["partly agrees", "25× as fast", "1.25× as fast"]
            .iter()
            .all(|it| text.contains(it)),
        "{text}"
    );
}

/// Writes the wheel of a package `shout`, with a module and a program, at the version that it is given.
const WHEEL: &str = r#"
import sys, zipfile
version = sys.argv[1]
info = f"shout-{version}.dist-info"
files = {
    "shout.py": f"import sys\ndef main(): sys.stdout.write(sys.stdin.read() if '{version}' == '1.0' else 'new')\n",
    f"{info}/METADATA": f"Metadata-Version: 2.1\nName: shout\nVersion: {version}\n",
    f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    f"{info}/entry_points.txt": "[console_scripts]\nshout = shout:main\n",
}
files[f"{info}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{info}/RECORD"])
with zipfile.ZipFile(f"shout-{version}-py3-none-any.whl", "w") as wheel:
    for name, text in files.items():
        wheel.writestr(name, text)
"#;

#[test]
#[ignore = "needs Python with pip, and a sandbox"]
fn python_packages_are_installed_at_their_recorded_versions() {
    let (index, elsewhere) = (Project::new(), Project::new());
    let run = |folder: &Project, words: &[&str]| {
        Ran::from(folder.command("python3", words).output().unwrap()).exits(0);
    };
    ["1.0", "2.0"]
        .iter()
        .for_each(|version| run(&index, &["-c", WHEEL, version]));
    let links = place(&index, "");
    let settings = [
        ("PIP_NO_INDEX", "1".into()),
        ("PIP_FIND_LINKS", links.clone()),
    ];
    let author = project("", "");
    for folder in [place(&author, ".venv"), place(&elsewhere, "env")] {
        run(&author, &["-m", "venv", "--without-pip", &folder]);
        let python = format!("{folder}/bin/python");
        run(
            &author,
            &[
                "-m",
                "pip",
                "--python",
                &python,
                "install",
                "--no-index",
                "-f",
                &links,
                "shout==1.0",
            ],
        );
    }
    let mut lines = Vec::new();
    for (command, path) in [
        ("['shout']", Some(path_with(place(&elsewhere, "env/bin")))),
        (
            "['.venv/bin/python', '-c', 'import shout; shout.main()']",
            None,
        ),
    ] {
        let engine = format!("[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = {command}\n");
        author.write("bench.toml", engine + BUDGETS);
        author.commit("the tool");
        lines.push(
            bench_with(&author, &ONE_ROUND, path.as_slice())
                .exits(0)
                .json(),
        );
    }
    assert!(!lines[0].to_string().contains(&place(&elsewhere, "")));
    drop(elsewhere);
    for line in &lines {
        assert_eq!(why(line), "null");
        let (ran, stranger) = replay(line, &place(&author, ""), &[], &settings);
        ran.exits(0);
        stranger
            .bench(&["replay", "line.json", "--plan"])
            .says("shout==1.0");
    }
    let nothing = [("PIP_NO_INDEX", "1".to_owned())];
    let (ran, stranger) = replay(&lines[0], &place(&author, ""), &[], &nothing);
    ran.exits(2).says("(shout==1.0) could not be installed");
    assert!(stranger.ledger().is_empty());
}
