//! Signing with keys that `ssh-keygen` makes.

use serde_json::json;

use super::{claim, claimable};
use crate::support::{Project, Ran};

/// Makes the keys `ours` and `theirs`, and `allowed`, which lists only the first.
fn with_keys() -> Project {
    let project = claimable();
    for name in ["ours", "theirs"] {
        let made = project
            .command("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", name])
            .output();
        Ran::from(made.unwrap()).exits(0);
    }
    project.write(
        "allowed",
        format!("release-key {}", project.read("ours.pub")),
    );
    project
}

fn verify(project: &Project, more: &[&str]) -> Ran {
    project.bench(&[&["verify", "--allowed-signers", "allowed"], more].concat())
}

#[test]
fn a_key_that_cannot_sign_stops_a_claim_before_it_runs() {
    let project = claimable();
    project
        .claim(&["--sign", "no-such-key"])
        .exits(2)
        .says("sign");
    assert!(project.ledger().is_empty());
}

#[test]
#[ignore = "needs ssh-keygen and jq"]
fn a_signed_line_verifies_alone_here_and_by_the_documented_commands() {
    let project = with_keys();
    claim(&project, &["--sign", "ours"]);
    let stranger = Project::new();
    stranger.write(
        "line.json",
        format!("{:#}", project.ledger()[0]).replace('\n', "\r\n"),
    );
    stranger.write("allowed_signers", project.read("allowed"));
    stranger
        .bench(&[
            "verify",
            "line.json",
            "--allowed-signers",
            "allowed_signers",
        ])
        .exits(0)
        .says("Signed by release-key");

    let manual = std::fs::read_to_string(crate::support::repository("docs/ledger.md")).unwrap();
    let script = manual
        .split("```sh\n")
        .find(|block| block.starts_with("jq"))
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let checked = stranger.command("sh", &["-ec", script]).output();
    Ran::from(checked.unwrap()).exits(0).says("Good");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn only_an_allowed_key_vouches_whether_it_signs_or_attests() {
    let project = with_keys();
    let ids = [claim(&project, &[]), claim(&project, &["--sign", "theirs"])];
    project.bench(&["verify"]).exits(0);
    project
        .bench(&["ledger", "attest", &ids[0], "--sign", "theirs"])
        .exits(0);
    verify(&project, &[])
        .exits(4)
        .says("vouches for line 1")
        .says("vouches for line 2");
    verify(&project, &[&ids[1]]).exits(4);

    project
        .bench(&["ledger", "attest", &ids[0], &ids[1], "--sign", "ours"])
        .exits(0);
    verify(&project, &[]).exits(0);
    verify(&project, &[&ids[1]]).exits(0);
    project
        .bench(&["show", &ids[1]])
        .exits(0)
        .says("Signed by SHA256:")
        .says("Attested by SHA256:");

    project
        .bench(&["ledger", "retract", &ids[0], "--why", "by a stranger"])
        .exits(0);
    verify(&project, &[]).exits(4).says("vouches for line 6");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_signature_that_is_stripped_or_moved_is_caught() {
    let project = with_keys();
    claim(&project, &["--sign", "ours"]);
    claim(&project, &[]);
    project.commit("signed");
    let mut lines = project.ledger();
    let sigs = std::mem::replace(&mut lines[0]["sigs"], json!([]));
    project.write("ledger.jsonl", format!("{}\n{}\n", lines[0], lines[1]));
    project.bench(&["verify"]).exits(0);
    project
        .bench(&["verify", "--since", "HEAD"])
        .exits(4)
        .says("lost its signature");

    lines[1]["sigs"] = sigs;
    project
        .pipe(&["verify", "-"], lines[1].to_string())
        .exits(4)
        .says("bad signature");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_checkpoint_counts_only_if_an_allowed_key_signed_it() {
    let project = with_keys();
    claim(&project, &[]);
    for (sign, exit) in [
        (&[][..], 4),
        (&["--sign", "theirs"], 4),
        (&["--sign", "ours"], 0),
    ] {
        project
            .bench(&[&["ledger", "checkpoint", "-o", "point"], sign].concat())
            .exits(0);
        verify(&project, &["--since", "point"]).exits(exit);
    }
}

#[test]
#[ignore = "needs ssh-keygen and ssh-agent"]
fn a_key_with_a_passphrase_signs_when_asked_for_it_or_through_the_agent() {
    let project = with_keys();
    let id = claim(&project, &[]);
    let script = r#"
        ssh-keygen -q -p -P '' -N 'open sesame' -f ours
        printf '#!/bin/sh\necho open sesame\n' > ask && chmod +x ask
        export SSH_ASKPASS="$PWD/ask" SSH_ASKPASS_REQUIRE=force
        env -u SSH_AUTH_SOCK "$0" ledger attest "$1" --sign ours
        ssh-agent sh -ec 'ssh-add -q ours; rm ours ask; "$0" ledger retract "$1" --why test --sign ours.pub' "$0" "$1"
    "#;
    Ran::from(
        project
            .command("sh", &["-ec", script, crate::support::BENCH, &id])
            .output()
            .unwrap(),
    )
    .exits(0);
    assert_eq!(project.ledger().len(), 3);
    verify(&project, &[]).exits(0);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_piped_ledger_is_held_to_its_signers_like_a_file() {
    let project = with_keys();
    let piped = || {
        let arguments = "verify --ledger /dev/stdin --allowed-signers allowed";
        project.pipe(
            &Vec::from_iter(arguments.split(' ')),
            project.read("ledger.jsonl"),
        )
    };
    claim(&project, &["--sign", "ours"]);
    piped().exits(0);
    claim(&project, &[]);
    piped().exits(4).says("vouches for line 2");
}

#[test]
#[ignore = "needs ssh-keygen"]
fn a_report_weighs_the_signatures_of_every_copy_of_a_line() {
    let project = with_keys();
    claim(&project, &["--sign", "ours"]);
    claim(&project, &["--sign", "ours"]);
    let lines = project.ledger();
    let with_sigs = |sigs| {
        let mut line = lines[0].clone();
        line["sigs"] = sigs;
        line
    };
    let (bare, forged) = (with_sigs(json!([])), with_sigs(lines[1]["sigs"].clone()));
    let report = |more: &[&str]| project.bench(&[&["report", "--json"], more].concat());
    project.write("ledger.jsonl", format!("{bare}\n{}\n", lines[0]));
    report(&[]).exits(0).says("SHA256:");
    project.write("ledger.jsonl", format!("{bare}\n{forged}\n"));
    report(&[]).exits(4).says("unverified");
    project.write("ledger.jsonl", "");
    project.write("line.json", forged.to_string());
    report(&["line.json"]).exits(4);
}
