//! A loss outlives merges, reverts and failed appends, and the machine's fault is no loss.

use crate::support::{BENCH, BUDGETS, Project, Ran, shell_tool};

/// A committed project whose engine is wrong while `../flake` exists, with a claim that holds.
fn flaky() -> Project {
    let tool = shell_tool(
        "engine",
        "ours",
        r#"[ -e ../flake ] && echo wrong; cat "$1""#,
    );
    let project = Project::with_corpus(1, &format!("{tool}{BUDGETS}[release]\nrequire = ['c']\n"));
    project.write(".gitattributes", "ledger.jsonl merge=union\n");
    project.commit("the tool");
    claim(&project, true).exits(0);
    project.commit("a claim");
    project
}

fn claim(project: &Project, holds: bool) -> Ran {
    if !holds {
        project.write("../flake", "");
    }
    let ran = project.claim(&["--rounds", "1"]);
    benchclaim_types::fs::remove(&project.path("../flake")).unwrap();
    ran
}

#[test]
fn of_two_branches_the_later_run_counts_whichever_is_merged_into_the_other() {
    for (is_loss_later, into) in [
        (true, "main"),
        (true, "side"),
        (false, "main"),
        (false, "side"),
    ] {
        let project = flaky();
        project.git(&["checkout", "-b", "side"]);
        claim(&project, is_loss_later);
        project.commit("the earlier run");
        project.git(&["checkout", "main"]);
        let later = claim(&project, !is_loss_later).json();
        project.commit("the later run");
        project.git(&["checkout", into]);
        project.git(&["merge", "--no-edit", "main", "side"]);
        assert_eq!(project.ledger().len(), 3);
        project.write(
            "R.md",
            "<!-- bench:claim corpus=c -->\n<!-- /bench:claim -->\n",
        );
        project.bench(&["report", "--update", "R.md"]);
        let check = project.bench(&["report", "--check", "R.md"]);
        check.exits(i32::from(is_loss_later));
        let report = project.bench(&["report", "--format", "md"]).exits(0);
        report.says(&later["id"].as_str().unwrap()[7..19]);
    }
}

#[test]
fn a_reverted_line_blocks_the_gate_until_it_is_restored_with_its_evidence() {
    let project = flaky();
    let loss = claim(&project, false).exits(1).json();
    let id = &loss["id"].as_str().unwrap()[7..19];
    project.commit("a loss");
    project.git(&["revert", "--no-edit", "HEAD"]);
    claim(&project, true).exits(0);
    project.commit("a claim after it");
    project.bench(&["verify", "--deep"]).exits(0);
    let blocked = project.bench(&["gate"]).exits(1);
    blocked
        .says(&format!("lost 1 line that git's history has ({id})"))
        .says("→ bench ledger restore");

    project
        .bench(&["ledger", "restore"])
        .exits(0)
        .says("Restored 1 line");
    project
        .bench(&["verify", "--deep"])
        .exits(0)
        .says("Lines read: 3");
    project
        .bench(&["gate"])
        .exits(1)
        .says("fails this very claim");
    project
        .bench(&["ledger", "retract", id, "--why", "a flake"])
        .exits(0);
    project.bench(&["gate"]).exits(0);
    project
        .bench(&["ledger", "restore"])
        .exits(0)
        .says("every line");
}

#[test]
fn a_line_that_a_merge_discarded_or_a_deleted_ledger_held_is_lost_too() {
    let project = flaky();
    project.git(&["checkout", "-b", "side"]);
    claim(&project, false).exits(1);
    project.commit("a loss");
    project.git(&["checkout", "main"]);
    project.bench(&["gate"]).exits(0);
    project.git(&["merge", "--no-edit", "--no-ff", "-s", "ours", "side"]);
    project.bench(&["gate"]).exits(1).says("lost 1 line");
    project.git(&["rm", "-r", "ledger.jsonl", "evidence"]);
    project.commit("a new start");
    project.bench(&["gate"]).exits(1).says("lost 2 lines");
    project.bench(&["ledger", "restore"]).exits(0);
    project
        .bench(&["verify", "--deep"])
        .exits(0)
        .says("Lines read: 2");
}

/// A claim in a shell that allows no file of more than 100 blocks.
fn limited(project: &Project) -> Ran {
    let script = r#"ulimit -f 100; exec "$0" claim --corpus corpora/c.toml --rounds 1"#;
    project
        .command("sh", &["-c", script, BENCH])
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_run_whose_append_failed_is_recorded_later_with_its_verdict() {
    let project = flaky();
    let ledger = project.read("ledger.jsonl");
    project.write("ledger.jsonl", ledger.clone() + &"\n".repeat(200_000));
    project.write("../flake", "");
    limited(&project).exits(2).says("cannot append");
    std::fs::remove_file(project.path("../flake")).unwrap();
    project.write("ledger.jsonl", ledger);
    project.bench(&["gate"]).exits(1).says("with its verdict");
    project.bench(&["gate"]).exits(1);
    let outcomes = project
        .ledger()
        .into_iter()
        .map(|line| line["body"]["verdict"]["outcome"].clone());
    assert_eq!(Vec::from_iter(outcomes), ["pass", "fail"]);
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
#[cfg(feature = "codegen")]
fn paid_replies_are_kept_until_their_line_is_safe() {
    use crate::codegen::provider::{Provider, reply};

    let provider = Provider::start(|_, request| reply(request, "dear words", false));
    let config = format!(
        "[[model]]\nname = 'm'\napi = 'openai'\nbase_url = '{}'\n\
         [[engine]]\nname = 'llm'\ntask = 'output'\nmodel = 'm'\nprompt = '{{input}}'\n",
        provider.url
    );
    let project = Project::with_corpus(1, &config);
    project.write("ledger.jsonl", "\n".repeat(200_000));
    limited(&project).exits(2).says("cannot append");
    assert!(super::texts(&project, ".bench/replies").contains("dear words"));
    // The next claim records that run, and is a new attempt with replies of its own.
    project.write("ledger.jsonl", "");
    project.claim(&[]).exits(1).says("with its verdict");
    assert_eq!((project.ledger().len(), provider.requests().len()), (2, 2));
    assert_eq!(super::texts(&project, ".bench/replies"), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_limit_of_the_shell_is_no_loss_and_a_tool_s_mere_word_is_one() {
    let project =
        Project::with_corpus(1, &shell_tool("engine", "ours", "head -c 200000 /dev/zero"));
    limited(&project).exits(2).says("raise it with `ulimit -f`");
    assert_eq!(project.ledger().len(), 0);
    let excuse = shell_tool("engine", "ours", "echo No space left on device >&2; exit 1");
    project.write("bench.toml", excuse + "max_output = '1MiB'");
    project.claim(&[]).exits(1);
}

#[test]
#[ignore = "needs a sandbox"]
fn a_full_temporary_folder_is_no_loss_however_the_tool_takes_it() {
    for script in [
        "head -c 2000000 /dev/zero",
        "head -c 2000000 /dev/zero; exit 0",
        "head -c 2000000 /dev/zero >${1%/*}/../work || { rm ${1%/*}/../work; exit 1; }",
    ] {
        let project = Project::with_corpus(1, &shell_tool("engine", "ours", script));
        project.write("../small/empty", "");
        let claim = r#"mount -t tmpfs -o size=1m tmpfs ../small && TMPDIR=$PWD/../small "$0" claim --corpus corpora/c.toml"#;
        let mut unshared = project.command("unshare", &["-rm", "sh", "-c", claim, BENCH]);
        Ran::from(unshared.output().unwrap())
            .exits(2)
            .says("is full")
            .says("no fault of a tool");
        assert_eq!(project.ledger().len(), 0, "{script}");
    }
}

#[test]
fn a_run_whose_evidence_could_not_be_written_is_recorded_later_with_its_verdict() {
    let script = "[ -d evidence ] && mv evidence moved && : >evidence; echo wrong";
    let config = shell_tool("engine", "ours", script) + "[release]\nrequire = ['c']";
    let project = Project::with_corpus(1, &config);
    project
        .claim(&[])
        .exits(2)
        .says("The run's verdict is fail");
    std::fs::remove_file(project.path("evidence")).unwrap();
    std::fs::rename(project.path("moved"), project.path("evidence")).unwrap();
    project.bench(&["gate"]).exits(1).says("with its verdict");
    assert_eq!(project.ledger()[0]["body"]["verdict"]["outcome"], "fail");
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn a_lost_line_keeps_a_document_from_being_written_even_after_the_ledger_has_moved() {
    let project = flaky();
    claim(&project, false).exits(1);
    project.commit("a loss");
    project.git(&["revert", "--no-edit", "HEAD"]);
    project.write(
        "sub/R.md",
        "<!-- bench:claim corpus=c -->\n<!-- /bench:claim -->\n",
    );
    project.git(&["mv", "ledger.jsonl", "evidence", "sub"]);
    project.commit("a move");
    let bench =
        |words: &[&str]| project.bench(&[words, &["--ledger", "sub/ledger.jsonl"]].concat());
    bench(&["report", "--update", "sub/R.md"])
        .exits(1)
        .says("bench ledger restore");
    assert!(!project.read("sub/R.md").contains("holds"));
    bench(&["ledger", "restore"]).exits(0);
    bench(&["verify", "--deep"]).exits(0).says("Lines read: 2");
}
