//! Shell completions and manual pages.

use std::fs;

use crate::support::{Project, Ran};

fn run(project: &Project, program: &str, arguments: &[&str]) -> Ran {
    Ran::from(project.command(program, arguments).output().unwrap()).exits(0)
}

fn with_script(shell: &str) -> Project {
    let project = Project::new();
    let script = project.bench(&["completions", shell]).exits(0).stdout;
    project.write("script", script);
    project
}

#[test]
fn every_shell_is_told_of_nested_flags() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(
            with_script(shell).read("script").contains("holdout"),
            "{shell}"
        );
    }
}

#[test]
#[ignore = "needs bash, fish and zsh"]
fn real_shells_complete_commands_flags_and_values() {
    let (bash, fish) = (with_script("bash"), with_script("fish"));
    for (typed, completed) in [
        ("bench cla", "claim"),
        ("bench corpus import --hol", "--holdout"),
        ("bench corpus import --task outp", "output"),
        ("bench init --recipe zs", "zstd"),
    ] {
        let script = format!(
            r#"source ./script; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _bench bench "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(
            run(&bash, "bash", &["-c", &script]).stdout.trim(),
            completed
        );
        let script = format!("source ./script; complete -C '{typed}'");
        let offered = run(&fish, "fish", &["--no-config", "-c", &script]).stdout;
        assert_eq!(offered.split_whitespace().next(), Some(completed));
    }
    run(&with_script("zsh"), "zsh", &["-n", "script"]);
}

#[test]
fn each_page_that_a_page_names_is_written() {
    let project = Project::new();
    project.bench(&["man", "--out", "man1"]).exits(0);
    let main = project.bench(&["man"]).exits(0).stdout;
    assert_eq!(main, project.read("man1/bench.1"));
    assert!(main.contains(".SH \"EXIT STATUS\"") && main.contains(".B 4\nintegrity"));
    let pages = main + &project.read("man1/bench-corpus.1");
    let named: Vec<_> = pages
        .lines()
        .filter_map(|line| line.strip_suffix("(1)"))
        .collect();
    assert!(named.contains(&r"bench\-corpus\-import"), "{named:?}");
    for name in named {
        let page = project.read(&format!("man1/{}.1", name.replace('\\', "")));
        assert!(page.contains(r"\-\-ledger"), "{name}");
    }
}

#[test]
#[ignore = "needs mandoc"]
fn mandoc_finds_no_error_in_any_page() {
    let project = Project::new();
    project.bench(&["man", "--out", "."]).exits(0);
    for page in fs::read_dir(project.path("")).unwrap() {
        let page = page.unwrap().file_name().into_string().unwrap();
        run(&project, "mandoc", &["-Tlint", "-Werror", &page]);
    }
    run(&project, "mandoc", &["-Thtml", "bench-claim.1"]).says("--corpus");
}
