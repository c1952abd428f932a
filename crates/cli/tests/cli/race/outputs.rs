//! What a race compares, and the remedy that each failure names.

use super::{race, with_tree};
use crate::support::Project;

#[test]
fn a_race_needs_nothing_else_and_writes_nothing() {
    let project = Project::new();
    race(&project, "'echo hi' 'printf hi'")
        .exits(0)
        .says("as printf (2 rounds, untested), with the same output");
    let line = race(&project, "'echo hi' 'printf hi' --json").exits(0);
    assert_eq!(line.gates()[..2], ["pass", "pass"]);
    project.pipe(&["verify", "-"], &line.stdout).exits(0);
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 0);
}

#[test]
fn one_command_is_only_measured_and_may_print_what_it_likes() {
    race(&Project::new(), "'echo $$'")
        .exits(0)
        .says("(the median of 2 runs)")
        .says("only exit codes were checked");
}

#[test]
fn empty_outputs_give_times_and_pass_no_check() {
    let project = Project::new();
    let ran = race(&project, "true 'sleep 0'")
        .exits(0)
        .says("so only exit codes were checked")
        .says("command time");
    assert!(!ran.stdout.contains("same output"));
    for unchecked in [
        "true 'sleep 0'",
        "'echo a' 'echo b' --compare none",
        "'echo a' 'echo b' --check true",
    ] {
        assert_eq!(
            race(&project, &format!("{unchecked} --json"))
                .exits(0)
                .gates()[0],
            "skipped"
        );
    }
}

#[test]
fn outputs_that_differ_are_shown_with_the_mode_that_would_do() {
    let project = Project::new();
    for (commands, difference, mode) in [
        (
            r#"'printf "a\nb"' 'printf "b\na"'"#,
            "line 1: two b one a",
            "lines",
        ),
        (
            r#"'echo "[1, 2]"' 'echo "[1,2]"'"#,
            "two [1,2] one [1, 2]",
            "json",
        ),
        (
            "'echo pi 3.10' 'echo pi 3.1'",
            "two pi 3.1 one pi 3.10",
            "numbers",
        ),
    ] {
        let commands = format!("{commands} -n one -n two");
        race(&project, &commands)
            .exits(1)
            .says(difference)
            .says(&format!("add --compare {mode}"));
        race(&project, &format!("{commands} --compare {mode}")).exits(0);
    }
    race(&project, "'echo 100' 'echo 101' --tolerance 0.001").exits(1);
    race(&project, "'echo 100' 'echo 101' --tolerance 0.01")
        .exits(0)
        .says("to within 0.01");
    race(&project, "'echo a' 'echo a' 'echo b'")
        .exits(1)
        .says("the output of echo b differs from that of echo a");
}

#[test]
fn an_output_must_stay_the_same_from_run_to_run_in_the_sense_that_is_compared() {
    let project = Project::new();
    let turns =
        "'if rm flag; then echo b; echo a; else echo a; echo b; : > flag; fi' 'printf \"a\\nb\"'";
    race(&project, turns)
        .exits(1)
        .says("from run to run")
        .says("--compare lines");
    race(&project, &format!("{turns} --compare lines"))
        .exits(0)
        .says("uses what its earlier runs left: flag");
    race(&project, "'echo $$' 'echo 1'")
        .exits(1)
        .says("--compare none");
}

#[test]
fn a_failure_anywhere_in_a_pipe_is_one_and_names_its_remedy() {
    let project = with_tree();
    race(&project, "'false | cat' true")
        .exits(1)
        .says("exited with status 1")
        .says("--exit-codes 0,1");
    let cases = "'grep -rh {w} .' 'cat a.txt deep/b.txt | grep {w}' --in src -L w fig,plum";
    race(&project, cases)
        .exits(1)
        .says("grep in the case plum: exited with status 1");
    race(&project, &format!("{cases} --exit-codes 0,1"))
        .exits(0)
        .says("on 2 cases")
        .says("w grep cat fig")
        .says(" plum ");
    race(&project, "'exit 2' true --exit-codes 0,1")
        .exits(1)
        .says("--exit-codes 0,1,2");
    race(&project, "'git log' --in src")
        .exits(1)
        .says("--with-git");
    race(&project, "'sleep 9' true --timeout 50ms")
        .exits(1)
        .says("--timeout");
    race(&project, "'cat src/a.txt' true --in src")
        .exits(1)
        .says("run in a copy of src");
}

#[test]
fn a_check_sees_each_output_in_its_place_and_is_compared_in_its_stead() {
    let project = Project::new();
    let build = |text: &str| {
        format!("'echo \"#!/bin/sh\necho {text} # $$\" > {{output}}; chmod +x {{output}}'")
    };
    let builds = |theirs| {
        format!(
            "{} {} -n one -n two --check {{input}}",
            build("hi"),
            build(theirs)
        )
    };
    race(&project, &builds("hi"))
        .exits(0)
        .says("the same output from a check");
    race(&project, &builds("ho")).exits(1).says("two ho one hi");
    race(&project, "'echo a' 'echo A' --check 'tr a A' --check cat").exits(0);
    race(&project, "'echo a' 'echo a' --check false")
        .exits(1)
        .says("its check command exited with status 1");
}

#[test]
fn a_long_name_is_cut_to_fit() {
    let long = "語".repeat(70);
    race(
        &Project::new(),
        &format!("'echo {long} {{v}}' 'echo {long} {{v}} ' -L v a{long},b"),
    )
    .exits(0)
    .says("語…");
}

#[test]
fn what_cannot_be_raced_is_refused_before_anything_runs() {
    let project = with_tree();
    for (arguments, remedy) in [
        ("no-such-program", "install it"),
        ("true --check no-such-program", "install it"),
        ("\"echo 'a\"", "close it"),
        ("''", "give a program"),
        ("'cat {input}'", "with --in"),
        ("true --in nowhere", "give a file or a folder"),
        ("true --compare tree", "add --writes"),
        (
            "true --compare lines --tolerance 0.1",
            "numbers, json or cosine",
        ),
        ("true true -p a -p b", "once for each"),
        ("true -L input 1", "choose another name"),
        ("true -P n 3 1", "least number first"),
        ("true -L n 1 -s 'echo {n}'", "use --prepare"),
        ("true --env NOT_SET_ANYWHERE", "export it"),
        ("true --compare none --save a", "a claim checks its outputs"),
        ("true --in . --save a", "its own manifest"),
        ("true --export-json src", "name another file"),
    ] {
        race(&project, &format!("'touch ran' {arguments}"))
            .exits(2)
            .says(remedy);
        assert!(!project.path("ran").exists(), "{arguments}");
    }
}

#[test]
fn an_allowed_status_at_the_end_of_a_pipe_hides_no_other() {
    let project = Project::new();
    project.write("crash.sh", "echo 1; kill -SEGV $$");
    let rival = "'echo 1 | grep -c z'";
    for (first, flags, code) in [
        ("echo 2", "--exit-codes 0,1", 0),
        ("ls absent", "--exit-codes 0,1", 1),
        ("sh crash.sh", "--exit-codes 0,1", 1),
        ("ls absent", "-i", 0),
        ("sh crash.sh", "-i", 1),
        ("no-such-program", "-i", 1),
    ] {
        race(&project, &format!("'{first} | grep -c z' {rival} {flags}")).exits(code);
    }
    race(&project, "'cat <(echo 1)' 'echo 1'").exits(0);
}

#[test]
fn a_check_of_nothing_checks_nothing() {
    let project = with_tree();
    for flags in ["--check 'wc -l'", "--in src --writes --check 'cat a.txt'"] {
        race(&project, &format!("true 'sleep 0' {flags}"))
            .exits(0)
            .says("only exit codes were checked");
    }
    race(&project, "'echo 1 >out' 'echo 2 >out' --check 'cat out'").exits(1);
}

#[test]
#[cfg(target_os = "linux")]
fn files_that_the_first_run_deletes_are_named_unless_each_run_gets_its_own() {
    let (project, commands) = (with_tree(), "'rm -f src/a.txt; echo 1' 'echo 1'");
    race(&project, commands).says("the lack of src/a.txt");
    project.write("src/a.txt", "");
    let prepared = race(&project, &format!("{commands} -p 'touch src/a.txt'"));
    assert!(!prepared.exits(0).stdout.contains("lack"));
}

#[test]
fn the_input_and_a_secret_are_kept_from_harm() {
    let project = with_tree();
    for (arguments, remedy) in [
        (
            "'rm {project}/src/a.txt' --in src --writes",
            "your own folder",
        ),
        ("cat --in src/a.txt --export-json src/a.txt", "the input"),
        (
            "'echo {k}' -L k a,db://u:hunter2pw@h/x --save s",
            "its id holds",
        ),
    ] {
        race(&project, arguments).exits(2).says(remedy);
    }
    assert_eq!(project.read("src/a.txt"), "pear\napple\n");
    assert!(!project.path("corpora").exists());
}
