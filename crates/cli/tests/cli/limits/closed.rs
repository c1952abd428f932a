//! Every command, with an output that is closed or full.

use std::fs::File;
use std::process::Stdio;

use crate::support::{BENCH, Project, Ran, shell_tool};

/// Each command, and what it answers in [`project`].
const COMMANDS: &[(&str, i32)] = &[
    ("claim --corpus corpora/c.toml --rounds 1", 1),
    ("claim --corpus corpora/c.toml --rounds 1 --json", 1),
    (
        "sweep --corpus corpora/c.toml --rounds 1 --property bytes",
        0,
    ),
    ("init", 0),
    ("schema line", 0),
    ("completions bash", 0),
    ("man", 0),
    ("--help", 0),
    ("corpus import data --task output --name d --holdout 1", 0),
    ("corpus verify corpora/c.toml", 0),
    ("corpus verify drifted.toml --json", 4),
    ("corpus show corpora/c.toml --clips", 0),
    ("corpus fetch corpora/c.toml --offline", 0),
    ("corpus lint corpora/c.toml --strict", 1),
    ("corpus pin corpora/c.toml", 0),
    ("verify --deep", 0),
    ("verify --ledger altered.jsonl", 4),
    ("verify --ledger altered.jsonl --json", 4),
    ("replay line.json --plan", 0),
    ("gate", 1),
    ("gate --json", 1),
    ("log", 0),
    ("show line.json", 0),
    ("show line.json --worst", 0),
    ("show altered.jsonl", 4),
    ("diff line.json line.json", 0),
    ("report --format html", 0),
    ("report --ledger altered.jsonl --format csv", 4),
    ("ledger merge line.json", 0),
    ("ledger repair", 0),
    ("ledger checkpoint", 0),
    ("ledger import altered.jsonl", 4),
    ("ledger export --format sql", 0),
    ("ledger bundle line.json -o bundle.tar", 0),
    #[cfg(feature = "repair")]
    ("repair", 1),
    #[cfg(feature = "repair")]
    ("repair --top 2 mendable.rho", 0),
    #[cfg(feature = "repair")]
    ("reference identity mendable.rho", 0),
    #[cfg(feature = "repair")]
    ("repair-load --corpus corpora/c.toml --requests 3", 0),
    #[cfg(feature = "speech")]
    ("normalize", 0),
    #[cfg(feature = "speech")]
    ("score asr --truth data/0.txt --predictions data/0.txt", 0),
    #[cfg(feature = "codegen")]
    ("codegen prompt problem.json", 0),
    ("ledger retract line.json --why slip", 0),
    ("no-such-command", 2),
];

/// A project whose one claim fails.
fn project() -> Project {
    let engine = shell_tool("engine", "ours", "echo wrong");
    let project = Project::with_corpus(1, &(engine + "[release]\nrequire = ['c']\n"));
    let line = project.claim(&["--rounds", "1"]).exits(1).stdout;
    project.write("altered.jsonl", line.replace("ours", "mine"));
    project.write("line.json", line);
    let manifest = project.read("corpora/c.toml").replace("../data", "data");
    project.write("drifted.toml", manifest.replace("0.txt", "gone.txt"));
    project.write("mendable.rho", "new x in { x!(1 }");
    let problem = r#"[{"task_id":7,"prompt":"Negate.","code":"def neg(x): return -x","test_list":["assert neg(1) == -1"]}]"#;
    project.write("problem.json", problem);
    project.write("input", ") ] } in in => ... ".repeat(40));
    project
}

fn pipe_with_no_reader() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn full() -> Stdio {
    let device = File::options().write(true).open("/dev/full");
    device.unwrap().into()
}

/// Runs every command with these streams, and gives `check` how it ended and what it should answer.
fn each_command(stdout: fn() -> Stdio, stderr: fn() -> Stdio, check: fn(&Ran, i32) -> bool) {
    let project = project();
    let mut wrong = Vec::new();
    for &(arguments, answer) in COMMANDS {
        let lines = project.ledger().len();
        let mut command = project.command(BENCH, &Vec::from_iter(arguments.split(' ')));
        command.stdin(File::open(project.path("input")).unwrap());
        command.stdout(stdout()).stderr(stderr());
        let ran = Ran::from(command.output().unwrap());
        let appends = arguments.contains("--rounds") || arguments.contains("retract");
        if !check(&ran, answer) || project.ledger().len() != lines + usize::from(appends) {
            wrong.push((arguments, ran.code, ran.stderr));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_closed_standard_output_changes_no_answer_and_loses_no_claim() {
    each_command(pipe_with_no_reader, Stdio::piped, |ran, answer| {
        ran.code == Some(answer) && !ran.stderr.contains("pipe")
    });
}

#[test]
fn a_closed_or_full_standard_error_changes_no_answer() {
    for stderr in [pipe_with_no_reader, full] {
        each_command(Stdio::null, stderr, |ran, answer| ran.code == Some(answer));
    }
}

#[test]
fn a_full_standard_output_is_told_and_loses_no_claim() {
    each_command(full, Stdio::piped, |ran, answer| {
        match ran.stderr.contains("standard output: ") {
            true => ran.code == Some(2),
            // It had nothing to print there.
            false => ran.code == Some(answer),
        }
    });
}

#[test]
#[cfg(all(feature = "repair", feature = "speech"))]
fn an_endless_filter_stops_when_its_reader_has_gone() {
    for filter in ["normalize", "repair --serve"] {
        let script = format!(r#"yes '{{"id":1,"input":"none"}}' | "$0" {filter}"#);
        let project = Project::new();
        let mut command = project.command("sh", &["-c", &script, BENCH]);
        Ran::from(command.stdout(pipe_with_no_reader()).output().unwrap()).exits(0);
    }
}
