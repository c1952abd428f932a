//! The job's summary, the composite action and the example workflows.

use super::run;
use crate::support::{BENCH, BUDGETS, Project, Ran, repository, shell_tool};

fn project(script: &str) -> Project {
    let project = Project::with_corpus(2, "");
    std::fs::remove_file(project.path("bench.toml")).unwrap();
    project.bench(&["init"]).exits(0);
    configure(&project, script);
    project
}

fn configure(project: &Project, script: &str) {
    project.write(
        "bench.toml",
        shell_tool("engine", "ours", script) + BUDGETS + "\n[release]\nrequire = ['c']\n",
    );
    project.commit("Change the engine");
}

#[test]
fn the_tables_of_claim_gate_and_report_go_to_the_summary_and_the_log() {
    let project = project(r#"cat "$1""#);
    let with_summary = |arguments: &[&str], file: &str| {
        Ran::from(
            project
                .command(BENCH, arguments)
                .env("GITHUB_STEP_SUMMARY", file)
                .output()
                .unwrap(),
        )
    };
    with_summary(&["gate"], "summary.md")
        .exits(1)
        .says("blocked");
    with_summary(
        &["claim", "--corpus", "corpora/c.toml", "--rounds", "1"],
        "summary.md",
    )
    .exits(0)
    .says("The claim holds");
    with_summary(&["report"], "summary.md")
        .exits(0)
        .says("| correctness |");
    let summary = project.read("summary.md");
    assert!(
        summary.starts_with("## The release is blocked")
            && summary.matches("| correctness | ✅ pass |").count() == 2,
        "{summary}"
    );
    with_summary(&["report"], "no/such/folder")
        .exits(0)
        .says("summary was not written");
}

#[test]
#[ignore = "needs bash"]
fn the_action_judges_without_writing_and_pushes_a_loss_before_it_fails() {
    let project = project(r#"cat "$1""#);
    project.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
    project.git(&["remote", "add", "origin", "../origin.git"]);
    project.git(&["push", "-qu", "origin", "main"]);
    // Bash 3.2 lacks this.
    project.write("../old-bash", "enable -n mapfile readarray");
    let action = |mode: &str, more: &[(&str, &str)]| {
        let mut command = project.command("bash", &[repository("action/run.sh").to_str().unwrap()]);
        command
            .env("BASH_ENV", project.path("../old-bash"))
            .env("RUNNER_TEMP", project.home())
            .env("GITHUB_OUTPUT", project.home().join("output"));
        Ran::from(
            command
                .envs([
                    ("MODE", mode),
                    ("BENCH", BENCH),
                    ("CORPORA", "corpora/c.toml\n"),
                ])
                .envs(more.iter().copied())
                .output()
                .unwrap(),
        )
    };
    let pushed = || {
        project
            .git(&["show", "origin/main:ledger.jsonl"])
            .lines()
            .count()
    };
    action("gate", &[]).exits(1);
    action("append", &[])
        .exits(0)
        .says("The claim holds")
        .says("report.html");
    action("gate", &[("BASE", "origin/main")]).exits(0);

    configure(&project, "echo wrong");
    let judge = [
        ("BASELINE", "origin/main"),
        ("BASE", "origin/main"),
        ("ARGUMENTS", "--rounds\n1"),
    ];
    action("judge", &judge)
        .exits(1)
        .says("ours@origin/main")
        .says("junit.xml");
    assert_eq!(
        (project.git(&["status", "--porcelain"]), pushed()),
        (String::new(), 1)
    );
    action("judge", &[("PUBLISH", "true")]).exits(2);
    action("append", &[("PUBLISH", "true")]).exits(1);
    assert_eq!(pushed(), 2);
    let outputs = std::fs::read_to_string(project.home().join("output")).unwrap();
    let site = outputs.lines().find_map(|line| line.strip_prefix("site="));
    let badge = std::fs::read_to_string(format!("{}/ours-on-c.svg", site.unwrap())).unwrap();
    assert!(badge.contains("fails"), "{badge}");

    // The run of an earlier push ends after this one.
    project.git(&["reset", "-q", "--hard", "HEAD~1"]);
    action("append", &[]).exits(1);
    assert_eq!(pushed(), 3);
}

#[test]
#[ignore = "needs bash"]
fn the_action_cuts_a_long_report_and_allows_the_sandbox_only_on_github_s_own_machines() {
    let project = Project::new();
    for (name, script) in [
        (
            "bench",
            r#"case $1 in claim) echo line;; report) for last; do :; done; yes a row | head -n 30000 >"$last";; esac"#,
        ),
        ("sysctl", "echo 1"),
        ("sudo", r#"echo "$*" >>changed"#),
    ] {
        project.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}"));
    }
    let script = r#"chmod +x bin/*; export PATH=$PWD/bin:$PATH MODE=judge CORPORA=c BENCH=bench RUNNER_TEMP=. GITHUB_OUTPUT=out GITHUB_RUN_ID=9
        for RUNNER_ENVIRONMENT in self-hosted github-hosted; do export RUNNER_ENVIRONMENT; rm -rf reports.*; bash "$0"; done; cat reports.*/report.md"#;
    let ran = run(
        &project,
        "sh",
        &["-ec", script, repository("action/run.sh").to_str().unwrap()],
    );
    let report = ran
        .exits(0)
        .says("a row\n\nThe rest is in report.html")
        .says("/actions/runs/9")
        .stdout;
    assert!(report.len() < 65_536);
    assert_eq!(
        project.read("changed"),
        "-n sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0\n"
    );
}

#[test]
#[ignore = "needs bash and curl"]
fn the_action_takes_a_release_s_program_if_its_hash_is_right_and_else_names_a_build() {
    let project = Project::new();
    project.write(
        "action/install.sh",
        std::fs::read(repository("action/install.sh")).unwrap(),
    );
    for file in ["Cargo.toml", "Cargo.lock", "crates/a.rs", "bench"] {
        project.write(file, "released");
    }
    let release = "o/r/releases/download/v1.0.0";
    let publish = format!(
        "mkdir -p {release}; cd {release}; tar -czf bench-$(uname -m)-unknown-linux-gnu.tar.gz -C $OLDPWD bench; sha256sum *.gz > SHA256SUMS"
    );
    run(&project, "sh", &["-ec", &publish]).exits(0);
    let install = |tag: &str| {
        let script = "export GITHUB_SERVER_URL=file://$PWD REPOSITORY=o/r REF=$0 RUNNER_TEMP=$HOME GITHUB_OUTPUT=$PWD/out
            : > out; bash action/install.sh; cat out";
        run(&project, "sh", &["-ec", script, tag])
    };
    let key = install("main").exits(0).says("key=bench-").stdout;
    assert_eq!(install("v2.0.0").exits(0).stdout, key);
    project.write("crates/a.rs", "changed");
    assert_ne!(install("main").exits(0).stdout, key);

    assert_eq!(install("v1.0.0").exits(0).stdout, "");
    assert_eq!(project.read("../home-of-alice/bench/bin/bench"), "released");
    project.write(&format!("{release}/SHA256SUMS"), "");
    install("v1.0.0").exits(2).says("does not have the hash");
}

#[test]
#[ignore = "needs actionlint and shellcheck"]
fn the_example_workflows_and_their_use_of_the_action_pass_actionlint() {
    let (project, read) = (Project::new(), |path: &str| {
        std::fs::read_to_string(repository(path)).unwrap()
    });
    project.write("action/action.yml", read("action/action.yml"));
    for name in ["pull-request", "main", "release"] {
        // Inputs and outputs are checked only for an action that is at hand.
        let workflow = read(&format!("examples/github/{name}.yml"))
            .replace("OWNER/bench/action@main", "./action");
        project.write(&format!(".github/workflows/{name}.yml"), workflow);
    }
    let own = read(".github/workflows/release.yml");
    project.write(".github/workflows/own-release.yml", own);
    project.commit("Add workflows");
    run(&project, "actionlint", &[]).exits(0);
    run(
        &project,
        "shellcheck",
        &["action/run.sh", "action/install.sh"]
            .map(repository)
            .each_ref()
            .map(|it| it.to_str().unwrap()),
    )
    .exits(0);
    project.write(
        ".github/workflows/main.yml",
        project
            .read(".github/workflows/main.yml")
            .replace("corpora:", "corpus:"),
    );
    run(&project, "actionlint", &[]).exits(1);
}
