//! Commands in a copy of a tree, and trees as outputs.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{race, typed, with_tree};

#[test]
fn a_tree_is_staged_with_its_links_modes_and_empty_folders() {
    let project = with_tree();
    fs::create_dir(project.path("src/empty")).unwrap();
    symlink("../a.txt", project.path("src/deep/link")).unwrap();
    project.write("src/.git/HEAD", "ref");
    project.write(
        "src/run",
        "#!/bin/sh\nfind . -type l; find . -type d -name empty; find . -perm 550; find .git",
    );
    fs::set_permissions(project.path("src/run"), fs::Permissions::from_mode(0o550)).unwrap();
    let seen = r"./deep/link\n./empty\n./run\n.git";
    race(&project, &format!("./run 'printf \"{seen}\"' --in src")).exits(0);
    race(
        &project,
        &format!("./run 'printf \"{seen}\\n.git/HEAD\"' --in src --with-git"),
    )
    .exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_tree_that_is_only_read_is_copied_once_for_all_cases_and_runs() {
    let identity = "'stat -c %z a.txt; : {n}'";
    race(
        &with_tree(),
        &format!("{identity} {identity} --in src -L n 1,2"),
    )
    .exits(0);
    let line = race(
        &with_tree(),
        "pwd 'pwd -P' --in src -L n 1,2,3 --check 'grep -c /0/src' --json",
    )
    .exits(0);
    assert_eq!(line.gates()[0], "pass");
}

#[test]
fn no_write_reaches_the_users_files_with_or_without_writes() {
    let project = with_tree();
    project.write("outside.txt", "mine");
    symlink(project.path("src/a.txt"), project.path("src/absolute")).unwrap();
    symlink(project.path("outside.txt"), project.path("src/out")).unwrap();
    symlink(project.path("unmade.txt"), project.path("src/dangling")).unwrap();
    let up = "../".repeat(30) + project.path("outside.txt").to_str().unwrap();
    symlink(up, project.path("src/up")).unwrap();
    let before = project
        .path("outside.txt")
        .metadata()
        .unwrap()
        .modified()
        .unwrap();

    let writer = "'for f in deep/b.txt absolute out dangling up; do echo x > $f || true; done'";
    race(&project, &format!("{writer} --in src"))
        .exits(1)
        .says("add --writes")
        .says("lead nowhere in its copy (dangling, out, up)");
    race(
        &project,
        &format!("{writer} 'echo x | tee a.txt deep/b.txt' --in src --writes"),
    )
    .exits(0);
    let own = project.path("src/a.txt");
    race(&project, &format!("'rm {}' --in src", own.display()))
        .exits(2)
        .says("your own folder");
    race(&project, "'echo x >src/a.txt' --in src/a.txt")
        .exits(2)
        .says("write {input}");
    race(&project, "'echo x > {input}' --in src/a.txt")
        .exits(1)
        .says("add --writes");

    assert_eq!(
        ["src/a.txt", "src/deep/b.txt", "outside.txt"].map(|it| project.read(it)),
        ["pear\napple\n", "fig\n", "mine"]
    );
    assert!(!project.path("unmade.txt").exists());
    assert_eq!(
        project
            .path("outside.txt")
            .metadata()
            .unwrap()
            .modified()
            .unwrap(),
        before
    );
}

#[test]
fn each_run_that_writes_gets_a_fresh_copy_and_the_trees_are_compared() {
    let project = with_tree();
    let appends = |theirs: &str| {
        race(
            &project,
            &format!("'echo x >> a.txt' '{theirs}' -n one -n two --in src --writes"),
        )
    };
    appends("printf \"x\\n\" | tee -a a.txt")
        .exits(0)
        .says("the same output");
    appends("echo y >> a.txt")
        .exits(1)
        .says("at a.txt, line 3: two y one x");
    appends("true")
        .exits(1)
        .says("at a.txt, line 3: two (the end) one x");
    appends("echo x >> a.txt; chmod +x a.txt")
        .exits(1)
        .says("two an executable file");
    appends("echo x >> a.txt; mkdir new")
        .exits(1)
        .says("at new: two a folder one (nothing)");
    race(
        &project,
        "'sort -o {input} {input}' 'printf \"apple\\npear\" > {input}' --in src/a.txt --writes",
    )
    .exits(0);
}

#[test]
fn commands_that_leave_all_as_it_was_have_not_agreed_on_anything() {
    let project = with_tree();
    for idle in [
        "true 'touch a.txt' --in src --writes",
        "true 'sleep 0' --in src --writes -p 'touch new'",
        "true 'touch {input}' --in src/a.txt --writes",
        "'ls {output}/' 'test -d {output}/'",
    ] {
        assert_eq!(
            race(&project, &format!("{idle} --json")).exits(0).gates()[0],
            "skipped",
            "{idle}"
        );
    }
}

#[test]
fn a_cache_in_the_tree_is_no_change_and_no_later_run_finds_it() {
    let cached =
        "mkdir .lint_cache __pycache__ && touch .lint_cache/CACHEDIR.TAG __pycache__/a.pyc";
    let project = with_tree();
    race(
        &project,
        &format!("'{cached} && cat a.txt' 'cat a.txt' --in src"),
    )
    .exits(0);
    race(
        &project,
        &format!("'{cached} && rm a.txt' 'rm a.txt' --in src --writes"),
    )
    .exits(0);
    race(
        &project,
        "'mkdir target && touch target/CACHEDIR.TAG' --in src",
    )
    .exits(1);
}

#[test]
fn a_folder_may_be_the_output_and_a_folder_its_truth() {
    let project = with_tree();
    let copies = "'cp -R . {output}' 'cp -R a.txt deep {output}/' --in src --compare tree";
    race(&project, &format!("{copies} --save copy")).exits(0);
    race(
        &project,
        "'cp -R . {output}' 'cp a.txt {output}/a.txt' --in src",
    )
    .exits(1)
    .says("at deep:");

    let manifest = project.read("corpora/copy.toml") + "ground_truth = 'right/'\n";
    project.write("corpora/copy.toml", manifest);
    project.write("right/a.txt", "pear\napple\n");
    for (text, outcome) in [("fig\n", "pass"), ("date\n", "fail")] {
        project.write("right/deep/b.txt", text);
        let claim = typed(
            &project,
            "claim --corpus corpora/copy.toml --rounds 1 --json",
        );
        assert_eq!(claim.gates()[0], outcome);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_cache_that_was_filled_long_ago_shows_itself_on_a_changed_tree() {
    let project = with_tree();
    let cached = "'f={project}/kept/$(cksum < a.txt | tr \" \" _).txt; test -f $f || sort a.txt > $f; cat $f' 'sort a.txt' --in src";
    fs::create_dir(project.path("kept")).unwrap();
    for _ in ["cold", "filled"] {
        race(&project, cached)
            .exits(0)
            .says("earlier runs left: kept/");
    }
}
