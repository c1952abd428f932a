//! The files that a release and a document are held to.

use serde_json::json;

use super::{ONCE, configure, project};
use crate::support::Project;

fn blocks(project: &Project, why: &str) {
    project.bench(&["gate"]).exits(1).says(why);
}

fn goes(project: &Project) {
    project.bench(&["gate"]).exits(0);
}

#[test]
fn an_ignored_model_behind_a_shell_is_pinned_and_named_when_it_changes() {
    let project = project(
        "sed -f models/m.sed $1 | cat",
        &[(".gitignore", "models"), ("models/m.sed", "s/x/y/")],
    );
    let line = project.claim(&ONCE).exits(0).json();
    let files = line["body"]["plan"]["tools"][0]["pins"]["traced"]["files"]
        .as_array()
        .unwrap()
        .clone();
    let names: Vec<_> = files
        .iter()
        .map(|file| [&file["used_as"], &file["path"]])
        .collect();
    assert_eq!(
        json!(names),
        json!([
            ["command", "cat"],
            ["command", "sed"],
            ["file", "models/m.sed"]
        ])
    );
    assert_eq!(line["body"]["plan"]["source"]["dirty"], false);
    project.bench(&["verify", "--deep"]).exits(0);
    goes(&project);
    project.write("models/m.sed", "s/.*/garbage/");
    blocks(&project, "models/m.sed");
    std::fs::remove_file(project.path("models/m.sed")).unwrap();
    blocks(&project, "models/m.sed");
}

#[test]
fn a_replay_borrows_a_traced_file_that_git_ignores() {
    let project = project(
        "sed -f m.sed $1",
        &[(".gitignore", "m.sed"), ("m.sed", "s/x/y/")],
    );
    project.write("../line.json", project.claim(&ONCE).exits(0).stdout);
    let replay = ["replay", "../line.json", "--unconfined"];
    let plan = project
        .bench(&[&replay[..], &["--plan", "--json"]].concat())
        .json();
    project
        .bench(&[&replay[..], &["--allow", plan["digest"].as_str().unwrap()]].concat())
        .exits(0);
}

#[test]
fn files_beyond_those_that_a_line_names_are_checked_from_its_evidence() {
    let project = project("cat parts/* $1", &[(".gitignore", "parts")]);
    (0..300).for_each(|part| project.write(&format!("parts/{part}"), ""));
    assert!(project.claim(&ONCE).exits(0).stdout.len() < 12_000);
    goes(&project);
    project.write("parts/299", "more");
    blocks(&project, "parts/299");
    project.write("parts/299", "");
    std::fs::remove_dir_all(project.path("evidence")).unwrap();
    blocks(&project, "evidence");
}

#[test]
fn an_untracked_file_that_was_read_makes_the_tree_dirty_unless_setup_built_it() {
    let project = project("cat prefix $1", &[]);
    project.write("prefix", "");
    let ran = project.claim(&ONCE).exits(0).says("dirty (prefix)");
    assert_eq!(ran.json()["body"]["plan"]["source"]["dirty"], true);

    configure(&project, "cat prefix $1", "./built $1");
    configure(
        &project,
        "task =",
        "setup = [['cp', '/bin/cat', 'built']]\ntask =",
    );
    project.git(&["commit", "-qm", "build it", "bench.toml"]);
    assert_eq!(
        project.claim(&ONCE).exits(0).json()["body"]["plan"]["source"]["dirty"],
        false
    );
}

#[test]
fn the_source_tree_counts_but_for_prose_badges_and_what_is_ignored() {
    let block = "<!-- bench:claim style=badge file=b.svg -->\n<!-- /bench:claim -->\n";
    let project = project("cat $1", &[("src/tool.c", "1"), ("docs/a.txt", "1")]);
    project.claim(&ONCE).exits(0);
    project.write("README.md", block);
    project.bench(&["report", "--update", "README.md"]).exits(0);
    project.commit("quote the claim");
    goes(&project);

    project.write("docs/a.txt", "2");
    blocks(&project, "(docs/a.txt)");
    configure(&project, "[release]", "[release]\nignore = ['docs/']");
    project.commit("docs");
    goes(&project);
    project.bench(&["report", "--check", "README.md"]).exits(0);

    project.write("src/tool.c", "2");
    project.commit("the source of a stale build");
    blocks(&project, "(src/tool.c)");
    project
        .bench(&["report", "--check", "README.md"])
        .exits(1)
        .says("has changed since")
        .says("src/tool.c");
    project.write(
        "README.md",
        block.replace("style=badge file=b.svg", "source=any"),
    );
    project.bench(&["report", "--update", "README.md"]).exits(0);
    assert!(project.read("README.md").contains("Measured at commit "));
}

#[test]
fn the_gate_refuses_a_shallow_clone_since_that_may_hide_a_dropped_loss() {
    let project = project("cat $1", &[("src/tool.c", "1")]);
    project.claim(&ONCE).exits(0);
    project.write("README.md", "Fast.");
    project.commit("record");
    let url = format!("file://{}", project.path("").display());
    project.git(&["clone", "-q", "--depth", "1", &url, "../clone"]);
    let gate = || {
        project
            .command(crate::support::BENCH, &["gate"])
            .current_dir(project.path("../clone"))
            .output()
    };
    assert_eq!(gate().unwrap().status.code(), Some(2));
    project.git(&["-C", "../clone", "fetch", "-q", "--unshallow"]);
    assert!(gate().unwrap().status.success());
    project.write("../clone/src/tool.c", "2");
    assert_eq!(gate().unwrap().status.code(), Some(1));
}

#[test]
fn markdown_that_the_engine_reads_counts() {
    let project = project("cat prompt.md $1", &[("prompt.md", "")]);
    project.claim(&ONCE).exits(0);
    project.write("prompt.md", "Be brief.");
    blocks(&project, "prompt.md");
}

#[test]
fn the_version_command_must_say_the_same() {
    let project = project("cat $1", &[(".gitignore", "version"), ("version", "1.0")]);
    configure(
        &project,
        "task =",
        "version_command = ['cat', 'version']\ntask =",
    );
    project.claim(&ONCE).exits(0);
    goes(&project);
    project.write("version", "2.0");
    blocks(&project, r#"said "1.0", and it now says "2.0""#);
}

#[test]
fn a_failure_of_an_earlier_build_is_shown_and_blocks_nothing() {
    let project = project(". ./lib.sh", &[("lib.sh", "echo wrong")]);
    let lost = project.claim(&ONCE).exits(1).json();
    project.write("lib.sh", "cat $1");
    project.commit("mend it");
    project.claim(&ONCE).exits(0);
    project
        .bench(&["gate"])
        .exits(0)
        .says("1 earlier attempt failed")
        .says(&lost["id"].as_str().unwrap()[7..19]);
}

#[test]
#[ignore = "needs python3"]
fn python_names_its_packages_and_is_not_troubled_by_bytecode_threads_or_temporary_files() {
    let tool = "import sys, tempfile, threading\nsys.path.insert(0, 'site-packages')\nimport helper, fancy\n\
        def work():\n  with tempfile.NamedTemporaryFile('w+') as f:\n    f.write(open(sys.argv[1]).read()); f.flush(); print(open(f.name).read(), end='')\n\
        t = threading.Thread(target=work); t.start(); t.join()\n";
    let files = [
        (".gitignore", "site-packages"),
        ("tool.py", tool),
        ("helper.py", "A = 1"),
        ("site-packages/fancy.py", "B = 1"),
        ("site-packages/fancy-1.2.dist-info/RECORD", "fancy.py,,"),
    ];
    let project = project("python3 tool.py $1", &files);
    for _cold_and_then_cached in 0..2 {
        let line = project.claim(&ONCE).exits(0).json();
        let packages = &line["body"]["plan"]["tools"][0]["pins"]["traced"]["packages"];
        assert!(
            packages
                .as_array()
                .unwrap()
                .contains(&json!({ "name": "fancy", "version": "1.2" }))
        );
        assert_eq!(line["body"]["plan"]["source"]["dirty"], false);
        goes(&project);
    }
    project.write("site-packages/fancy.py", "B = 2");
    blocks(&project, "site-packages/fancy.py");
}

#[test]
fn a_link_that_is_pointed_at_another_file_blocks() {
    for (script, link, good, bad) in [
        (". m/latest", "m/latest", "1/tool", "2/tool"),
        (". m/2/../now/tool", "m/now", "1", "2"),
        ("m/now/tool $1", "m/now", "1", "2"),
    ] {
        let files = [
            (".gitignore", "m"),
            ("m/1/tool", "#!/bin/sh\ncat $1"),
            ("m/2/tool", "garbage"),
        ];
        let project = project(script, &files);
        let point = |to| project.command("ln", &["-sfn", to, link]).status().unwrap();
        project
            .command("chmod", &["+x", "m/1/tool"])
            .status()
            .unwrap();
        point(good);
        project.claim(&ONCE).exits(0);
        goes(&project);
        point(bad);
        blocks(&project, link);
    }
}

#[test]
fn a_tracked_file_that_was_read_counts_by_source_too_and_so_does_its_mode() {
    let project = project(". ./prompt.md", &[("prompt.md", "cat $1"), ("run.sh", "")]);
    project.claim(&ONCE).exits(0);
    project.bench(&["gate", "--by-source"]).exits(0);
    project.write("prompt.md", "echo garbage");
    project.commit("a change");
    project
        .bench(&["gate", "--by-source"])
        .exits(1)
        .says("prompt.md");
    project.write("prompt.md", "cat $1");
    goes(&project);
    project
        .command("chmod", &["+x", "run.sh"])
        .status()
        .unwrap();
    blocks(&project, "run.sh");
}

#[test]
fn an_engine_that_cannot_be_traced_is_held_to_the_files_that_it_names_and_to_markdown() {
    let script =
        "grep -q 'TracerPid:.0' /proc/$$/status || { echo ptrace >&2; exit 1; }; sed -f m.sed $1";
    let files = [
        (".gitignore", "m.sed"),
        ("m.sed", "s/x/y/"),
        ("prompt.md", ""),
        ("README.md", ""),
    ];
    let project = project(script, &files);
    let ran = project.claim(&ONCE).exits(0);
    assert!(ran.tool(0)["conduct"]["untraced"].is_string());
    project.write("README.md", "It holds.");
    goes(&project);
    for name in ["prompt.md", "m.sed"] {
        let before = project.read(name);
        project.write(name, "changed");
        blocks(&project, name);
        project.write(name, before);
    }
}

#[test]
fn a_program_that_is_older_than_its_source_is_called_stale() {
    let engine = "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['./built']\n";
    let project = Project::with_corpus(1, engine);
    project.write(".gitignore", "built");
    project.write("main.c", "");
    project.commit("the source");
    std::fs::copy("/bin/cat", project.path("built")).unwrap();
    assert!(!project.claim(&ONCE).stderr.contains("stale"));
    project.write("main.c", "changed");
    project.claim(&ONCE).says("./built is older than main.c");
}
