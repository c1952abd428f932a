//! What `core.autocrlf` does to pinned files, and the remedy that the message gives.

use std::fs;

use benchclaim_types::Digest;

use crate::support::{BUDGETS, Project, Ran, shell_tool};

/// Commits with `autocrlf` set, and checks every file out again.
fn pass_through_git(project: &Project, autocrlf: &str) {
    project.git(&["init", "-q", "-b", "main"]);
    project.git(&["config", "core.autocrlf", autocrlf]);
    project.commit("files");
    check_out_again(project);
}

fn check_out_again(project: &Project) {
    for file in project.git(&["ls-files"]).lines() {
        fs::remove_file(project.path(file)).unwrap();
    }
    project.git(&["checkout", "."]);
}

fn blames_git(ran: Ran) {
    ran.exits(4)
        .says("only its line ends")
        .says("core.autocrlf")
        .says("`* -text`");
}

#[test]
fn converted_clips_are_named_as_such_and_the_remedy_works() {
    for (autocrlf, [a, b]) in [
        ("true", ["a\nb\n", "c\n"]),
        ("input", ["a\r\nb\r\n", "c\r\n"]),
        ("true", ["a\r\nb\r\n", "c\n"]),
        ("input", ["a\nb\n", "c\r\n"]),
    ] {
        let packed = |id: &str, offset: usize, text: &str| {
            format!(
                "[[clips]]\nid = '{id}'\npath = 'c.pack'\noffset = {offset}\nlength = {}\nsha256 = '{}'\nsplit = 'holdout'\n",
                text.len(),
                Digest::of(text)
            )
        };
        let project = Project::new();
        let originals = || {
            project.write("data/a.txt", a);
            project.write("data/b.txt", b);
            project.write("data/c.pack", [a, b].concat());
        };
        originals();
        project.import("output");
        let clips = [packed("a", 0, a), packed("b", a.len(), b)].concat();
        project.write(
            "data/p.toml",
            format!("name = 'p'\ntask = 'output'\n{clips}"),
        );
        let verify = |manifest| project.bench(&["corpus", "verify", manifest]);
        pass_through_git(&project, autocrlf);
        blames_git(verify("corpora/c.toml"));
        blames_git(verify("data/p.toml"));

        originals();
        project.write("data/.gitattributes", "* -text\n");
        project.git(&["add", "--renormalize", "."]);
        project.commit("keep line ends");
        check_out_again(&project);
        verify("corpora/c.toml").exits(0);
        verify("data/p.toml").exits(0);
    }
}

#[test]
fn converted_evidence_and_tool_files_are_named_as_such() {
    let pinned = format!(
        "files = [{{ path = 'words', sha256 = '{}' }}]\n",
        Digest::of("a\n")
    );
    let tool = shell_tool("engine", "cat", "cat \"$1\"");
    let project = Project::with_corpus(2, &[&tool, &pinned, BUDGETS].concat());
    project.write("words", "a\n");
    project.write("data/.gitattributes", "* -text\n");
    project.claim(&["--rounds", "1"]).exits(0);
    pass_through_git(&project, "true");
    project.bench(&["verify"]).exits(0);
    blames_git(project.bench(&["verify", "--deep"]));
    blames_git(project.claim(&["--rounds", "1"]));
}

#[test]
fn a_replacement_that_is_killed_leaves_nothing_for_git_to_add() {
    let project = Project::new();
    let git = |arguments: &[&str]| project.command("git", arguments).output().unwrap();
    assert!(git(&["init"]).status.success());
    let before = git(&["status", "--porcelain", "-uall"]).stdout;
    let unfinished = benchclaim_types::fs::Replacement::of(&project.path("ledger.jsonl"));
    assert!(unfinished.is_ok());
    assert_eq!(git(&["status", "--porcelain", "-uall"]).stdout, before);
}
