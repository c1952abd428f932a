//! What a release needs, of claims that were made through the run loop.

use std::process::Command;

use benchclaim_claim::{Blocker, Mismatch};
use benchclaim_gate::Outcome;
use benchclaim_runner::{ReleaseOptions, Runner};

use crate::lab::{Lab, RACE};

const REQUIRE: &str = "[release]\nrequire = ['c']\n";

fn blockers(lab: &Lab) -> Vec<Blocker> {
    let options = ReleaseOptions {
        by_source: false,
        max_age: None,
        replays: 0,
        allowed_signers: None,
        base: None,
    };
    let (project, ledger) = (lab.project(), lab.ledger());
    let answers = Runner::new(&project, &ledger).release(&lab.config(), &options);
    answers.unwrap().remove(0).1.blockers
}

fn mismatches(lab: &Lab) -> Vec<Mismatch> {
    match blockers(lab).pop() {
        Some(Blocker::NoClaim { mismatches, .. }) => mismatches,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_regression_blocks_the_release_whatever_else_is_claimed_until_it_is_mended() {
    let config = format!("{RACE}{REQUIRE}");
    let lab = Lab::new(1, &config);
    lab.claim();
    assert_eq!(blockers(&lab), []);

    lab.write("ours", "130");
    assert_eq!(
        mismatches(&lab),
        [Mismatch::Engine {
            files: vec!["./ours".into()]
        }]
    );
    let (line, _) = lab.try_claim().unwrap();
    lab.write("slower", "1000");
    for easier in [
        format!("{config}[gate]\nspeed.max_ratio = 3"),
        config.replace("./theirs", "./slower"),
        config.replace("['./ours']", "['./ours', '--cut-corners']") + "[gate]\nspeed.max_ratio = 3",
    ] {
        lab.write("bench.toml", &easier);
        assert_eq!(lab.claim().verdict.outcome, Outcome::Pass);
        lab.write("bench.toml", &config);
        assert_eq!(blockers(&lab)[0], Blocker::FailedAttempt { line });
    }

    lab.write("ours", "60");
    lab.claim();
    assert_eq!(blockers(&lab), []);
}

#[test]
fn a_baseline_is_built_from_its_commit_and_a_loss_to_it_outlasts_its_name() {
    let engine = RACE.split("[[reference]]").next().unwrap();
    let lab = Lab::new(1, &format!("{engine}{REQUIRE}baseline = 'HEAD~1'"));
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"]);
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .current_dir(lab.path(""));
        assert!(git.args(arguments).status().unwrap().success());
    };
    let commit = |program: &str| {
        lab.write("ours", program);
        git(&["add", "ours", "bench.toml", "corpora"]);
        git(&["commit", "-qm", program]);
    };
    git(&["init", "-q", "-b", "main"]);
    commit("50");
    commit("400");
    let (lost, record) = lab.try_claim().unwrap();
    assert_eq!(record.verdict.outcome, Outcome::Fail);
    assert_eq!(crate::lab::rounds(&record, 1), [50; 9]);

    commit("400 in another build");
    assert_eq!(lab.claim().verdict.outcome, Outcome::Pass);
    assert!(matches!(blockers(&lab)[..], [Blocker::BaselineLost { line, .. }] if line == lost));
}
