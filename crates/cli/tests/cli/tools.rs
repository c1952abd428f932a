//! The three ways to drive a tool, and tools that misbehave in each.

use serde_json::Value;

use crate::support::{Project, shell_tool};

fn driven(key: &str, script: &str) -> String {
    let arguments = if key == "batch_command" {
        ", '{filelist}', '{outdir}'"
    } else {
        ""
    };
    format!(
        "[[engine]]\nname = 'ours'\ntask = 'output'\n{key} = ['sh', '-c', '''{script}''', 'sh'{arguments}]\n"
    )
}

/// A served tool that runs `answer` for each request, with `$id`, `$input` and `$output` set.
fn served(before: &str, answer: &str) -> String {
    let field = |name| format!(r#"{name}=${{line#*'"{name}":"'}}; {name}=${{{name}%%'"'*}}"#);
    let fields = ["id", "input", "output"].map(field).join("; ");
    driven(
        "serve_command",
        &format!(
            r#"{before} echo '{{"ready":true}}'; while read -r line; do {fields}; {answer}; done"#
        ),
    )
}

const TEXT: &str = r#"echo "{\"id\":\"$id\",\"text\":\"$(cat "$input")\"}""#;

/// The engine's evidence after one round on three clips.
fn engine(config: &str) -> Value {
    Project::with_corpus(3, config)
        .claim(&["--rounds", "1"])
        .tool(0)
}

/// Asserts that clip 1 alone failed, in this way.
#[track_caller]
fn only_clip_1_fails(config: &str, fault: &str, detail: &str) {
    let project = Project::with_corpus(3, config);
    let tool = project.claim(&[]).exits(1).says(detail).tool(0);
    let first = &tool["faults"][0];
    assert_eq!(
        (&tool["clips"]["good"], &first["clip"], &first["fault"]),
        (&2.into(), &"1".into(), &fault.into()),
        "{tool}"
    );
    project
        .bench(&["corpus", "verify", "corpora/c.toml"])
        .exits(0);
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn a_command_may_use_its_streams_or_files() {
    for command in [
        "['cat']",
        "['cat', '{input}']",
        "['cp', '{input}', '{output}']",
        "['dd', 'of={output}']",
    ] {
        assert_eq!(
            engine(&format!(
                "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = {command}"
            ))["clips"]["good"],
            3,
            "{command}"
        );
    }
}

#[test]
fn output_is_really_captured() {
    let lazy = r#"[ /dev/stdout -ef /dev/null ] && touch skipped || cat "$1""#;
    let project = Project::with_corpus(1, &shell_tool("engine", "ours", lazy));
    assert_eq!(project.claim(&["--rounds", "3"]).gates()[0], "pass");
    assert!(!project.path("skipped").exists());
}

#[test]
fn a_command_that_prints_nothing_never_wins() {
    let config =
        shell_tool("engine", "ours", "true") + &shell_tool("reference", "theirs", r#"cat "$1""#);
    let ran = Project::with_corpus(1, &config)
        .claim(&[])
        .exits(1)
        .says("the output is empty");
    assert_eq!(ran.gates(), ["fail", "fail", "skipped", "skipped"]);
}

#[test]
fn a_command_that_misbehaves_fails_that_clip_alone() {
    for (deed, settings, fault, detail) in [
        (
            "echo last words >&2; kill -SEGV $$",
            "",
            "crashed",
            "last words",
        ),
        (
            "echo stuck >&2; sleep 60 & sleep 60",
            "timeout = '2s'",
            "timed_out",
            "stuck",
        ),
        ("yes", "max_output = '1MiB'", "flooded", "max_output"),
        (r"printf '\377\376\375'", "", "malformed", "UTF-8"),
        (
            r#"cat "$1"; echo oops >&2; rm "$1""#,
            "",
            "changed_input",
            "oops",
        ),
        (
            r#"cat "$1"; echo 'clip X' > "$1""#,
            "",
            "changed_input",
            "rewrote",
        ),
    ] {
        let script = format!(r#"case "$1" in *1.txt) {deed};; *) cat "$1";; esac"#);
        only_clip_1_fails(
            &(shell_tool("engine", "ours", &script) + settings),
            fault,
            detail,
        );
    }
}

#[test]
fn what_a_tool_does_to_other_inputs_does_not_reach_the_next() {
    let vandal = r#"[ ! -e "$1.left" ] && cat "$1" && touch "$1.left"; for f in "${1%/*}"/../*/*.txt; do [ "$f" -ef "$1" ] || echo x > "$f"; done"#;
    let config =
        shell_tool("engine", "ours", r#"cat "$1""#) + &shell_tool("reference", "vandal", vandal);
    let ran = Project::with_corpus(3, &config).claim(&["--rounds", "3"]);
    assert_eq!(
        [0, 1].map(|tool| ran.tool(tool)["clips"]["good"].clone()),
        [3, 3]
    );
}

#[test]
fn output_must_be_the_same_in_every_round_unless_declared() {
    let drifting = shell_tool(
        "engine",
        "ours",
        r#"echo >> runs; [ $(wc -l < runs) = 3 ] && echo other || cat "$1""#,
    );
    let ran = Project::with_corpus(1, &drifting)
        .claim(&["--rounds", "4"])
        .exits(1);
    assert_eq!(ran.tool(0)["faults"][0]["fault"], "unstable");
    let ran =
        Project::with_corpus(1, &(drifting + "deterministic = false")).claim(&["--rounds", "4"]);
    assert_eq!(
        ran.tool(0)["metrics"]["mismatch_rate"],
        0.25,
        "one of four rounds was wrong"
    );
}

#[test]
fn odd_file_names_just_work() {
    let project = Project::new();
    for name in [
        "two words",
        "it's \"quoted\"",
        "-n",
        "naïve 日本",
        "$(touch ran);{output}",
    ] {
        project.write(&format!("data/{name}.txt"), name);
        project.write(&format!("data/{name}.gt.txt"), name);
    }
    project.import("output");
    for command in ["['cat', '{input}']", "['sh', '-c', 'cat {input}']"] {
        project.write(
            "bench.toml",
            format!("[[engine]]\nname = \"a \\u001b[2J/b\"\ntask = 'output'\ncommand = {command}"),
        );
        let ran = project
            .bench(&["claim", "--corpus", "corpora/c.toml", "--rounds", "1"])
            .says("5 of 5 clips good");
        ran.says(r"a \u{1b}[2J/b");
    }
    assert!(!project.path("ran").exists());
}

#[test]
fn a_served_tool_s_loading_is_timed_apart_from_its_answers() {
    let tool = engine(&served("echo a banner; sleep 0.3;", TEXT));
    let time = |name: &str| tool["timing"][name].as_u64().unwrap();
    assert_eq!(tool["clips"]["good"], 3);
    assert!(time("load_ns") >= 300_000_000);
    assert_eq!(time("load_ns") + time("warm_ns"), time("end_to_end_ns"));
    assert_eq!(tool["rounds_ns"][0], time("end_to_end_ns"));
}

#[test]
fn a_served_tool_may_write_the_output_file() {
    assert_eq!(
        engine(&served(
            "",
            r#"cp "$input" "$output"; echo "{\"id\":\"$id\"}""#
        ))["clips"]["good"],
        3
    );
}

#[test]
fn a_served_tool_that_misbehaves_is_started_again() {
    for (deed, fault, detail) in [
        (
            r#"echo '{"id":"1","error":"too long"}'"#,
            "refused",
            "too long",
        ),
        (r#"echo '{"id":"1"}'"#, "no_output", "no output file"),
        (r#"echo '{"id":"7","text":""}'"#, "protocol", "id"),
        ("echo debugging", "protocol", "standard error"),
        (r"printf '\377\n'", "protocol", "UTF-8"),
        ("echo dying >&2; exit 3", "crashed", "dying"),
        ("sleep 60", "timed_out", "2.00 s"),
    ] {
        let answer = format!("if [ $id = 1 ]; then {deed}; else {TEXT}; fi");
        only_clip_1_fails(&(served("", &answer) + "timeout = '2s'"), fault, detail);
    }
}

#[test]
fn a_served_tool_that_is_never_ready_fails_every_clip() {
    let config = driven("serve_command", "echo no model >&2; exit 1");
    let ran = Project::with_corpus(3, &config).claim(&["--rounds", "1"]);
    let ran = ran.says("before it was ready, exited with status 1: no model");
    assert_eq!(ran.tool(0)["clips"]["failed"], 3);
}

#[test]
fn a_batch_tool_s_own_times_are_kept_and_never_gate() {
    let script = r#"echo '{"load_secs":900}'; sort -r "$1" | while read -r f; do echo "{\"path\":\"$f\",\"text\":\"$(cat "$f")\",\"transcribe_secs\":100}"; done"#;
    let tool = engine(&driven("batch_command", script));
    assert_eq!(tool["clips"]["good"], 3);
    assert_eq!(
        tool["timing"]["self_reported"],
        serde_json::json!({"load_secs": 900, "transcribe_secs": 300})
    );
    assert!(
        tool["rounds_ns"][0].as_u64().unwrap() < 100_000_000_000
            && tool["timing"]["latency"].is_null()
    );
}

#[test]
fn a_batch_tool_fails_the_clips_that_it_leaves_out() {
    let script =
        r#"grep -v 1.txt "$1" | while read -r f; do cp "$f" "$2"; echo "{\"path\":\"$f\"}"; done"#;
    only_clip_1_fails(
        &driven("batch_command", script),
        "no_output",
        "printed no line",
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_footprint_is_the_whole_tree_s_and_not_the_last_tool_s() {
    let hog = "dd if=/dev/zero bs=100M count=1 2>/dev/null | sleep 1.5";
    let config = shell_tool("engine", "ours", r#"cat "$1""#)
        + &shell_tool(
            "reference",
            "hog",
            &format!(r#"[ -e once ] || {{ touch once; {hog} & {hog} & wait; }}; cat "$1""#),
        );
    let ran = Project::with_corpus(1, &config).claim(&["--rounds", "1"]);
    let mib = |tool| ran.tool(tool)["peak_bytes"].as_u64().unwrap() >> 20;
    assert!(
        mib(0) < 16 && (150..260).contains(&mib(1)),
        "{} and {} MiB",
        mib(0),
        mib(1)
    );
}

#[test]
fn a_wrong_output_comes_with_the_command_that_shows_it() {
    let project = Project::with_corpus(1, &shell_tool("engine", "ours", "echo other"));
    let ran = project.bench(&["claim", "--corpus", "corpora/c.toml"]);
    let advice = ran.stdout.split('`').nth(1).unwrap();
    let arguments: Vec<&str> = advice.split(' ').skip(1).collect();
    project.bench(&arguments).exits(0).says("other");
}

#[test]
fn batch_outputs_that_are_named_after_inputs_of_one_name_are_not_mixed_up() {
    let script = r#"while read -r f; do cp "$f" "$2"; echo "{\"path\":\"$f\"}"; done <"$1""#;
    let project = Project::new();
    for file in ["a/x.txt", "a/x.expected", "b/x.txt", "b/x.expected"] {
        project.write(&format!("data/{file}"), &file[..1]);
    }
    project.import("output");
    project.write("bench.toml", driven("batch_command", script));
    let ran = project.claim(&["--rounds", "1"]).says("has the same name");
    assert_eq!(ran.tool(0)["clips"]["failed"], 2);
}
