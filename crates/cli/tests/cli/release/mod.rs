//! `bench gate`.

mod baseline;

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{BUDGETS, Project, Ran, resealed, shell_tool, with_rounds};

const ENGINE: &str =
    "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['sh', 'tool.sh', '{input}']\n";
const REQUIRE: &str = "[release]\nrequire = ['c']\n";

fn gate(project: &Project, more: &[&str]) -> Ran {
    project.bench(&[&["gate"], more].concat())
}

fn retract(project: &Project, line: &Value) {
    project
        .bench(&[
            "ledger",
            "retract",
            line["id"].as_str().unwrap(),
            "--why",
            "a noisy machine",
        ])
        .exits(0);
}

/// A committed project whose claim holds on budgets alone, with that claim made.
fn released() -> (Project, Value) {
    let project = Project::with_corpus(1, &format!("{ENGINE}{BUDGETS}{REQUIRE}"));
    project.write("tool.sh", r#"cat "$1""#);
    project.commit("release 1");
    gate(&project, &[])
        .exits(1)
        .says("bench claim --corpus corpora/c.toml");
    let line = project.claim(&["--rounds", "1"]).exits(0).json();
    project.commit("the ledger");
    (project, line)
}

#[test]
fn a_release_may_go_until_its_claim_is_retracted() {
    let (project, line) = released();
    gate(&project, &[]).exits(0).says("The release may go");
    project.write("tool.sh", r#"cat -u "$1""#);
    gate(&project, &[])
        .exits(1)
        .says("other hashes")
        .says("bench claim --corpus corpora/c.toml");
    project.write("tool.sh", r#"cat "$1""#);
    retract(&project, &line);
    gate(&project, &[])
        .exits(1)
        .says("was retracted (a noisy machine)");
}

#[test]
fn the_rounds_of_all_attempts_are_named_when_they_block() {
    let rival = shell_tool("reference", "rival", r#"cat "$1""#);
    let policy =
        "[gate]\nspeed.confidence = 0.7\nspeed.max_ratio = 1000\nfootprint.slack = '64MiB'\n";
    let project = Project::with_corpus(1, &format!("{ENGINE}{rival}{policy}{REQUIRE}"));
    project.write("tool.sh", r#"cat "$1""#);
    let line = project.claim(&["--rounds", "2"]).exits(3).json();
    project.write(
        "ledger.jsonl",
        with_rounds(line, [&[5000; 2], &[1; 2]]) + "\n",
    );
    project.claim(&["--rounds", "3"]).exits(0);
    gate(&project, &[])
        .exits(1)
        .says("together won 3 of 5 rounds against rival");
}

#[test]
fn each_change_since_the_claim_is_named() {
    let (project, _) = released();
    gate(&project, &[]).exits(0);
    for (file, from, to, said) in [
        ("tool.sh", "cat", "cat -u", "other hashes"),
        (
            "bench.toml",
            "'{input}']",
            "'{input}', '-x']",
            "other arguments",
        ),
        (
            "bench.toml",
            "'{input}']",
            "'{input}']\nenv.FAST = '1'",
            "other arguments",
        ),
        (
            "bench.toml",
            "ceiling = 1",
            "ceiling = 0.5",
            "a weaker quality.ceiling",
        ),
        (
            "bench.toml",
            "[gate]",
            "[[reference]]\nname = 'cat'\ntask = 'output'\ncommand = ['cat']\n[gate]",
            "today's cat",
        ),
        (
            "bench.toml",
            "[release]",
            "[release]\nbaseline = 'HEAD'",
            "the baseline HEAD",
        ),
        (
            "corpora/c.toml",
            "id = \"0\"",
            "id = \"1\"",
            "another digest",
        ),
    ] {
        let old = project.read(file);
        project.write(file, old.replacen(from, to, 1));
        gate(&project, &[]).exits(1).says(said);
        project.write(file, old);
    }
    std::thread::sleep(Duration::from_millis(5));
    gate(&project, &["--max-age", "1ms"]).exits(1).says("old");
    assert_eq!(
        gate(&project, &["--max-age", "1d", "--json"])
            .exits(0)
            .json()["requirements"][0]["met"],
        true
    );
}

#[test]
fn every_file_of_the_engine_is_known_by_its_name_and_hash() {
    let engine = ENGINE.replace("'sh', ", "'sh', '-o', 'noglob', ") + "files = ['a', 'b']\n";
    let project = Project::with_corpus(1, &format!("{engine}{BUDGETS}{REQUIRE}"));
    let write = |files: [&str; 3]| {
        ["tool.sh", "a", "b"]
            .into_iter()
            .zip(files)
            .for_each(|(name, text)| project.write(name, text))
    };
    write([r#"cat "$1""#, "1", "2"]);
    project.claim(&["--rounds", "1"]).exits(0);
    gate(&project, &[]).exits(0);
    for changed in [["echo no", "1", "2"], [r#"cat "$1""#, "2", "1"]] {
        write(changed);
        gate(&project, &[]).exits(1).says("other hashes");
    }
}

#[test]
fn by_source_the_tree_less_the_ledger_is_what_counts() {
    let (project, _) = released();
    gate(&project, &["--by-source"]).exits(0);
    project.write("notes.txt", "more");
    project.commit("notes");
    gate(&project, &["--by-source"])
        .exits(1)
        .says("another source tree (notes.txt)");
}

#[test]
fn a_failed_attempt_blocks_until_it_is_retracted() {
    let (project, _) = released();
    let script = r#"[ -e flake ] || cat "$1""#;
    project.write("tool.sh", script);
    project.write("flake", "");
    let failed = project.claim(&[]).exits(1).json();
    std::fs::remove_file(project.path("flake")).unwrap();
    project.claim(&["--rounds", "1"]).exits(0);
    gate(&project, &[]).exits(1).says("bench ledger retract");
    retract(&project, &failed);
    gate(&project, &[]).exits(0).says("attempts: 2");
}

#[test]
fn a_ledger_that_does_not_verify_supports_nothing() {
    let (project, mut line) = released();
    line["body"]["evidence"]["tools"][0]["peak_bytes"] = json!(1);
    project.write(
        "ledger.jsonl",
        project.read("ledger.jsonl") + &resealed(&line) + "\n",
    );
    gate(&project, &[]).exits(4).says("line 2");
    project.write("bench.toml", ENGINE);
    gate(&project, &[])
        .exits(2)
        .says("add `[release]` with `require");
}

#[test]
fn only_imported_replays_that_agree_are_independent() {
    let (project, line) = released();
    let replay = |ledger: &str| {
        let id = line["id"].as_str().unwrap();
        project.write("line.json", line.to_string());
        let digest = project.bench(&["replay", id, "--plan", "--json"]).json()["digest"]
            .as_str()
            .unwrap()
            .to_owned();
        project
            .bench(&[
                "replay",
                "line.json",
                "--allow",
                &digest,
                "--unconfined",
                "--ledger",
                ledger,
            ])
            .exits(0);
    };
    replay("ledger.jsonl");
    gate(&project, &["--replays", "1"])
        .exits(1)
        .says("0 of the 1 independent replays");
    std::fs::create_dir(project.path("theirs")).unwrap();
    replay("theirs/ledger.jsonl");
    replay("theirs/ledger.jsonl");
    project
        .bench(&["ledger", "import", "theirs/ledger.jsonl"])
        .exits(0);
    gate(&project, &["--replays", "1"]).exits(0);
    gate(&project, &["--replays", "2"]).exits(1);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn trusted_signers_are_those_of_the_base_and_not_of_the_change() {
    let (project, line) = released();
    let trust = |name: &str| {
        let key = project.home().join(name).display().to_string();
        Ran::from(
            project
                .command("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", &key])
                .output()
                .unwrap(),
        )
        .exits(0);
        project.write(
            "signers",
            format!(
                "{name} {}",
                std::fs::read_to_string(format!("{key}.pub")).unwrap()
            ),
        );
        project.commit("signers");
        key
    };
    let attest = |key: &str| {
        project
            .bench(&[
                "ledger",
                "attest",
                line["id"].as_str().unwrap(),
                "--sign",
                key,
            ])
            .exits(0)
    };
    let config = project.read("bench.toml");
    project.write(
        "bench.toml",
        format!("{config}allowed_signers = 'signers'\n"),
    );
    let maintainer = trust("maintainer");
    project.git(&["tag", "base"]);
    gate(&project, &[]).exits(2).says("--base");

    project.write("bench.toml", config);
    attest(&trust("contributor"));
    gate(&project, &["--base", "base"])
        .exits(1)
        .says("has no allowed signer");
    attest(&maintainer);
    gate(&project, &["--base", "base"]).exits(0);
}

#[test]
fn a_rival_whose_files_are_absent_is_still_known_by_those_at_hand() {
    let rival = shell_tool("reference", "rival", r#"cat "$1""#);
    let policy =
        "[gate]\nspeed.confidence = 0\nspeed.max_ratio = 1000\nfootprint.slack = '64MiB'\n";
    let config = format!("{ENGINE}{rival}files = ['weights', 'settings']\n{policy}{REQUIRE}");
    let project = Project::with_corpus(1, &config);
    for (file, text) in [
        ("tool.sh", r#"cat "$1""#),
        ("weights", "1"),
        ("settings", "1"),
    ] {
        project.write(file, text);
    }
    project.claim(&["--rounds", "1"]).exits(0);
    std::fs::remove_file(project.path("weights")).unwrap();
    gate(&project, &[]).exits(0);
    project.write("settings", "2");
    gate(&project, &[]).exits(1).says("today's rival");
}

#[test]
fn a_claim_of_an_earlier_rule_supports_no_release() {
    let (project, mut line) = released();
    line["body"]["plan"]["policy"]["rule"] = json!(1);
    line["body"]["verdict"]
        .as_object_mut()
        .unwrap()
        .remove("against");
    project.write("ledger.jsonl", resealed(&line) + "\n");
    project.bench(&["verify"]).exits(0);
    gate(&project, &[]).exits(1).says("an earlier rule");
}

#[test]
fn a_claim_of_a_later_rule_may_be_a_loss() {
    let (project, mut line) = released();
    line["body"]["parents"] = json!([line["id"]]);
    let later = line.to_string().replace("\"rule\":2", "\"rule\":99");
    let later = resealed(&serde_json::from_str(&later).unwrap());
    project.write("ledger.jsonl", project.read("ledger.jsonl") + &later + "\n");
    gate(&project, &[]).exits(2).says("cannot be judged");
}

#[test]
fn a_corpus_is_required_by_its_own_name() {
    let (project, _) = released();
    project.git(&["mv", "corpora/c.toml", "corpora/d.toml"]);
    project.write(
        "bench.toml",
        project.read("bench.toml").replace("['c']", "['d']"),
    );
    gate(&project, &[]).exits(2).says("is called \"c\"");
}

#[test]
fn a_link_in_the_ledger_s_place_hides_no_lost_line() {
    let (project, _) = released();
    std::fs::remove_file(project.path("ledger.jsonl")).unwrap();
    project.write("other.jsonl", "");
    std::os::unix::fs::symlink("other.jsonl", project.path("ledger.jsonl")).unwrap();
    project.bench(&["verify", "--since", "HEAD"]).exits(4);
}

#[test]
fn a_demanded_hash_holds_though_its_file_is_named_again() {
    let files = format!(
        "files = [{{ path = 'tool.sh', sha256 = '{:064}' }}, 'tool.sh']\n",
        0
    );
    let project = Project::with_corpus(1, &format!("{ENGINE}{files}{BUDGETS}"));
    project.write("tool.sh", r#"cat "$1""#);
    let ran = project.claim(&["--rounds", "1"]).says("tool.sh");
    assert_ne!(ran.code, Some(0));
}
