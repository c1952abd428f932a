//! The ledger in real repositories.

use super::{append, without_line};
use crate::support::{Project, Ran};

const BRANCHES: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Settings {
    /// As in a clone where `bench init` was run.
    Driver,
    /// As in any other clone.
    Union,
    /// As on GitHub, which leaves conflicts.
    None,
}

/// A repository with one line on `main`, and two more on each of three branches.
fn forked(settings: Settings) -> Project {
    let project = Project::new();
    if settings == Settings::Driver {
        project.commit("start");
    }
    if settings != Settings::None {
        project.bench(&["init"]).exits(0);
    }
    append(&project, "base");
    project.commit("base");
    for branch in BRANCHES {
        project.git(&["checkout", "-q", "-b", branch, "main"]);
        for step in ["1", "2"] {
            append(&project, &format!("{branch}{step}"));
            project.commit(step);
        }
        project.git(&["tag", &format!("was-{branch}")]);
    }
    project.git(&["checkout", "-q", "main"]);
    project
}

/// Runs a git command to its end, resolving each conflict as a user would.
fn integrate(project: &Project, settings: Settings, arguments: &[&str]) {
    let git = |arguments: &[&str]| {
        Ran::from(
            project
                .command("git", arguments)
                .env("GIT_EDITOR", "true")
                .output()
                .unwrap(),
        )
    };
    let mut ran = git(arguments);
    while ran.code != Some(0) {
        assert_eq!(settings, Settings::None, "{ran:?}");
        project.bench(&["verify"]).exits(4).says("conflict marker");
        project
            .bench(&["ledger", "merge"])
            .exits(0)
            .says("conflict markers");
        project.git(&["add", "ledger.jsonl"]);
        if arguments[0] != "rebase" {
            return;
        }
        ran = git(&["rebase", "--continue"]);
    }
}

fn three_branches_come_together(join: impl Fn(&Project, Settings, &str)) {
    for settings in [Settings::Driver, Settings::Union, Settings::None] {
        let project = forked(settings);
        for branch in BRANCHES {
            join(&project, settings, branch);
            project.commit("join");
            project
                .bench(&["verify", "--since", &format!("was-{branch}")])
                .exits(0);
        }
        append(&project, "after");
        let report = project
            .bench(&["verify", "--since", "was-a", "--json"])
            .exits(0)
            .json();
        assert_eq!(report["lines"], 8, "{settings:?}");
        assert_eq!(
            project.ledger().pop().unwrap()["body"]["parents"]
                .as_array()
                .unwrap()
                .len(),
            3
        );
    }
}

#[test]
fn merges_of_three_branches_verify() {
    three_branches_come_together(|project, settings, branch| {
        integrate(project, settings, &["merge", "--no-edit", branch])
    });
}

#[test]
fn squashes_of_three_branches_verify() {
    three_branches_come_together(|project, settings, branch| {
        integrate(project, settings, &["merge", "--squash", branch])
    });
}

#[test]
fn rebases_of_three_branches_verify() {
    three_branches_come_together(|project, settings, branch| {
        integrate(project, settings, &["rebase", "main", branch]);
        project.git(&["checkout", "-q", "-B", "main"]);
    });
}

#[test]
fn the_driver_brings_a_picked_line_s_ancestors_and_keeps_a_reverted_one() {
    let project = forked(Settings::Driver);
    project.git(&["merge", "a"]);
    project.git(&["cherry-pick", "b"]);
    project.git(&["revert", "--no-commit", "a"]);
    assert_eq!(
        project.bench(&["verify", "--json"]).exits(0).json()["lines"],
        5
    );
}

#[test]
fn a_driver_in_git_s_usual_argument_order_works_too() {
    let project = forked(Settings::Driver);
    let driver = format!("'{}' ledger merge %O %A %B", crate::support::BENCH);
    project.git(&["config", "merge.bench-ledger.driver", &driver]);
    project.git(&["merge", "a"]);
    project.git(&["merge", "--no-edit", "b"]);
    assert_eq!(
        project.bench(&["verify", "--json"]).exits(0).json()["lines"],
        5
    );
}

#[test]
fn the_removal_of_any_one_line_or_of_the_file_is_caught_since_a_commit() {
    let project = Project::new();
    let ids = ["a", "b", "c"].map(|note| append(&project, note));
    project.commit("three lines");
    // A file must not stand in for the branch of that name.
    project.write("main", without_line(&project.read("ledger.jsonl"), 2));
    let whole = project.read("ledger.jsonl");
    for (at, id) in ids.iter().enumerate() {
        project.write("ledger.jsonl", without_line(&whole, at));
        project
            .bench(&["verify", "--since", "main"])
            .exits(4)
            .says(&format!("{} is gone", &id[7..19]));
    }
    std::fs::remove_file(project.path("ledger.jsonl")).unwrap();
    project.bench(&["verify", "--since", "main"]).exits(4);
    project.write("ledger.jsonl", whole.replace('\n', "\r\n"));
    project
        .bench(&["verify", "--since", "main"])
        .exits(0)
        .says("Nothing is gone since main");
}

#[test]
fn since_finds_a_ledger_in_a_subfolder_and_refuses_an_unknown_revision() {
    let project = Project::new();
    project.commit("no ledger");
    append(&project, "a");
    project.write("sub folder/l.jsonl", project.read("ledger.jsonl"));
    project.commit("a ledger");
    project.write("sub folder/l.jsonl", "");
    let since = |name: &str| {
        project.bench(&[
            "verify",
            "--ledger",
            "sub folder/l.jsonl",
            &format!("--since={name}"),
        ])
    };
    since("HEAD").exits(4);
    since("HEAD~1").exits(0).says("nothing to compare with");
    since("mian").exits(2).says("neither a commit");
    since("--all").exits(2);
}
