//! Kept results, truths, servers, and files that change during a run.

use std::io::{Read, Write};
use std::os::unix::net::UnixListener;

use super::{ONCE, configure, project};
use crate::support::{BENCH, BUDGETS, Project};

/// Answers from a file in the folder `$d`, which it fills the first time that it sees an input.
const MEMO: &str =
    r#"mkdir -p $d; k=$d/$(cksum <$1 | cut -d" " -f1); test -f $k || cp $1 $k; cat $k"#;

#[test]
fn a_cache_is_found_when_it_is_filled_when_it_was_filled_before_and_when_that_is_forgotten() {
    for folder in ["memo", "../memo"] {
        let project = project(&format!("d={folder}; {MEMO}"), &[(".gitignore", "memo")]);
        for is_forgotten in [false, false, true] {
            if is_forgotten {
                std::fs::remove_dir_all(project.path(".bench")).unwrap();
            }
            let ran = project.claim(&ONCE).exits(3);
            assert_eq!(ran.gates(), ["pass", "pass", "skipped", "pass"]);
            assert!(
                ran.tool(0)["conduct"]["state"][0]
                    .as_str()
                    .unwrap()
                    .contains("memo/")
            );
        }
    }
}

#[test]
fn a_cache_is_found_whatever_its_files_are_called() {
    for file in [
        "memo/$(cksum <$1 | tr -d \" \").js",
        "memo/${1##*/}",
        "__pycache__/${1##*/}.pkl",
    ] {
        let script = format!("mkdir -p memo __pycache__; k={file}; test -f $k || cp $1 $k; cat $k");
        let project = project(&script, &[(".gitignore", "memo\n__pycache__")]);
        // The second claim finds a cache that is full, and of which nothing is remembered.
        for _ in 0..2 {
            assert_eq!(project.claim(&ONCE).gates()[2], "skipped", "{file}");
            std::fs::remove_dir_all(project.path(".bench")).unwrap();
        }
    }
}

#[test]
fn a_model_that_is_not_declared_counts_in_the_size_of_the_program() {
    let project = project("wc -c <model >/dev/null; cat $1", &[]);
    let size = || {
        project.claim(&ONCE).tool(0)["program_bytes"]
            .as_u64()
            .unwrap()
    };
    project.write("model", "1");
    let small = size();
    project.write("model", "1".repeat(1001));
    assert_eq!(size(), small + 1000);
}

#[test]
fn a_tool_that_reads_the_table_that_was_imported_proves_nothing() {
    let project = project("grep ^$(cat $1), t.csv | cut -d, -f2", &[]);
    project.write("t.csv", "question,answer\na,1\nb,2\n");
    std::fs::remove_file(project.path("corpora/c.toml")).unwrap();
    let import =
        "corpus import t.csv --name c --task output --holdout 1 --input question --truth answer";
    project.bench(&Vec::from_iter(import.split(' '))).exits(0);
    let table = project.read("t.csv");
    project.write("t.csv", format!("{table}c,3\n"));
    assert_eq!(project.claim(&ONCE).says("t.csv").gates(), ["skipped"; 4]);
    project.write("copy.csv", table);
    configure(&project, "t.csv", "copy.csv");
    assert_eq!(project.claim(&ONCE).gates(), ["skipped"; 4]);
}

#[test]
fn a_race_stops_when_a_command_changes_the_original_of_its_input() {
    let project = Project::new();
    let original = project.path("src/a.txt");
    project.write("src/a.txt", "");
    project.write("src/edit.sh", format!("echo run >>{}", original.display()));
    let ran = project.bench(&["race", "sh edit.sh", "--in", "src", "--writes"]);
    ran.exits(2)
        .says("src/a.txt, which is in your own input folder");
    assert_eq!(project.read("src/a.txt"), "run\n");
}

#[test]
fn a_tool_that_writes_in_the_home_folder_is_not_replayable_and_one_that_writes_in_tmp_is() {
    for (file, is_replayable) in [("$HOME/log", false), ("$(mktemp)", true)] {
        let project = project(&format!("f={file}; echo >$f; rm $f; cat $1"), &[]);
        let line = project.claim(&ONCE).json();
        assert_eq!(line["body"]["replayable"]["is"], is_replayable, "{file}");
    }
}

#[test]
fn a_cache_that_is_declared_warm_holds_and_one_in_its_own_folder_is_emptied() {
    let warm = project(&format!("d=memo; {MEMO}"), &[]);
    configure(&warm, "[release]", "[[scenario]]\nname = 'warm'\n[release]");
    warm.bench(&["claim", "--corpus", "corpora/c.toml", "--rounds", "1"])
        .exits(0)
        .says("with a warm cache");

    let emptied = project(
        "test -e {cache}/$(basename $1) && exit 1; touch {cache}/$(basename $1); cat $1",
        &[],
    );
    emptied.claim(&["--rounds", "2"]).exits(0);
}

#[test]
fn a_stamp_that_is_only_looked_at_is_state_and_a_log_or_a_lock_is_not() {
    let stamped = project("test -e built || echo >built; cat $1", &[]);
    for _ in 0..2 {
        assert_eq!(
            stamped.claim(&ONCE).exits(3).tool(0)["conduct"]["state"][0],
            "built"
        );
    }
    configure(&stamped, "task =", "files = ['built']\ntask =");
    stamped.claim(&ONCE).exits(0);

    let appended = project("touch memo; grep -q . memo || cat $1 >>memo; cat $1", &[]);
    assert_eq!(
        appended.claim(&ONCE).exits(3).tool(0)["conduct"]["state"][0],
        "memo"
    );

    let logging = project(
        "echo ran >>log; test -e out; cp $1 out; : <>lock; cat out",
        &[],
    );
    for _ in 0..2 {
        logging.claim(&ONCE).exits(0);
    }
}

#[test]
fn a_tool_that_reads_a_truth_or_a_copy_of_one_proves_nothing() {
    for answers in [
        "data/$(basename $1 .txt).expected",
        "fixtures/$(basename $1)",
    ] {
        let project = project(&format!("cat {answers}"), &[]);
        for clip in 0..2 {
            let truth = format!("the right answer to clip {clip}");
            project.write(&format!("data/{clip}.expected"), &truth);
            project.write(&format!("fixtures/{clip}.txt"), &truth);
        }
        std::fs::remove_file(project.path("corpora/c.toml")).unwrap();
        project.import("output");
        let ran = project.claim(&ONCE).exits(3).says(&answers[..5]);
        assert_eq!(ran.gates(), ["skipped"; 4]);
    }
}

#[test]
fn a_decoder_gets_nothing_but_the_output() {
    let outcome = |encode: &str, decode: &str| {
        let project = Project::new();
        project.write("data/a", "the one original");
        project.import("codec");
        let command = |script| format!("['sh', '-c', '{script}']");
        let (encode, decode) = (command(encode), command(decode));
        project.write("bench.toml", format!("[[engine]]\nname = 'z'\ntask = 'codec'\ncommand = {encode}\ndecode_command = {decode}\n{BUDGETS}"));
        project.claim(&ONCE).gates()[0].clone()
    };
    assert_eq!(outcome("cat", "cat"), "pass");
    assert_eq!(outcome("cat >stash; echo", "cat stash"), "skipped");
    assert_eq!(outcome("echo", "cat data/a"), "skipped");
    assert_eq!(
        outcome("cat >{cache}/stash; echo", "cat {cache}/../0/stash"),
        "skipped"
    );
}

#[test]
fn a_file_that_changes_during_the_run_leaves_no_verdict_even_if_it_is_put_back() {
    // The rival stands for a developer who switches branch and back.
    let project = project(". ./lib.sh", &[("lib.sh", "cat $1")]);
    let swap = "if [ -n \"$BENCH_LAYOUT_PADDING\" ]; then cp lib.sh new; mv new lib.sh; fi; cat $1";
    configure(
        &project,
        "[gate]",
        &(crate::support::shell_tool("reference", "theirs", swap) + "[gate]"),
    );
    let ran = project.claim(&["--rounds", "3"]).exits(3).says("lib.sh");
    assert_eq!(ran.gates(), ["skipped"; 4]);
}

#[test]
#[ignore = "needs python3"]
fn work_that_goes_to_a_running_server_skips_memory_and_cpu_time() {
    let client = "import socket, sys\ns = socket.socket(socket.AF_UNIX); s.connect('../socket')\n\
        s.sendall(open(sys.argv[1], 'rb').read()); sys.stdout.buffer.write(s.recv(99))";
    let project = project("python3 client.py $1", &[("client.py", client)]);
    let server = UnixListener::bind(project.path("../socket")).unwrap();
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            let mut request = [0; 99];
            let size = stream.read(&mut request).unwrap();
            stream.write_all(&request[..size]).unwrap();
        }
    });
    let ran = project.claim(&ONCE).exits(3);
    assert_eq!(ran.gates(), ["pass", "pass", "pass", "skipped"]);
    assert!(ran.tool(0)["timing"]["cpu_ns"].is_null());
}

#[test]
fn where_nothing_can_be_traced_a_claim_runs_and_says_what_was_not_seen() {
    // A process has one tracer, so the inner claim cannot have another.
    let inner = project("cat $1", &[]);
    let folder = inner.path("");
    let script = format!(
        "cd {}; test -e ledger.jsonl || {BENCH} claim --corpus corpora/c.toml --rounds 1 >/dev/null; cat $1",
        folder.display()
    );
    let outer = project(&script, &[]);
    outer.claim(&ONCE);
    let line = inner.ledger().remove(0);
    assert_eq!(line["body"]["verdict"]["outcome"], "pass");
    assert!(line["body"]["evidence"]["tools"][0]["conduct"]["untraced"].is_string());
    inner
        .bench(&["show", &line["id"].as_str().unwrap()[7..19]])
        .exits(0)
        .says("not seen");
}

#[test]
#[ignore = "needs Docker"]
fn results_that_are_kept_inside_a_container_are_state_and_a_temporary_file_is_not() {
    for (script, speed) in [
        (
            "k=/tmp/${1##*/}; [ -f $k ] || cat $1 >$k; cat $k",
            "skipped",
        ),
        ("cat $1 >/tmp/work; cat /tmp/work", "pass"),
    ] {
        let ran =
            project(script, &[]).claim(&["--rounds", "1", "--container", "bench-test-busybox"]);
        assert_eq!(ran.gates()[2], speed, "{script}");
    }
}

#[test]
fn work_that_goes_down_a_named_pipe_of_another_process_is_not_counted() {
    let project = project("exec 3<>../pipe; cat $1", &[]);
    project
        .command("sh", &["-c", "mkfifo ../pipe; sleep 0.1"])
        .status()
        .unwrap();
    assert_eq!(project.claim(&ONCE).gates()[3], "skipped");
    configure(
        &project,
        "exec 3<>../pipe",
        "mkfifo ../own; exec 3<>../own; rm ../own",
    );
    assert_eq!(project.claim(&ONCE).gates()[3], "pass");
}
