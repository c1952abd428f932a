//! `bench repair`.

use serde_json::{Value, json};

use crate::support::{BENCH, Project};

const GOOD: &str = "// Greets once.\nnew greet, ack in {\n  greet!(*ack) |\n  for (reply <- greet) { reply!(1) }\n}\n";

fn broken() -> String {
    GOOD.replace("for", "fro").replace("*ack", "ack")
}

#[test]
fn a_file_and_standard_input_get_the_same_repair() {
    let project = Project::new();
    project.write("a.rho", broken());
    for ran in [
        project.bench(&["repair", "a.rho"]),
        project.pipe(&["repair"], broken()),
        project.pipe(&["repair", "-"], broken()),
    ] {
        assert_eq!((ran.code, &*ran.stdout), (Some(0), GOOD));
    }
}

#[test]
fn every_change_is_summed_up_and_a_valid_program_gets_no_word() {
    let project = Project::new();
    let expected = "\
<stdin>:3:10: insert `*`: `ack` is a name, used as a process [types]
<stdin>:4:3: replace `fro` with `for`: `fro` is misspelt [spelling]
";
    assert_eq!(
        project.pipe(&["repair"], broken()).exits(0).stderr,
        expected
    );
    assert_eq!(project.pipe(&["repair"], GOOD).exits(0).stderr, "");
}

#[test]
fn a_doubtful_repair_is_offered_with_exit_1() {
    let (project, program) = (Project::new(), "@0!([1].nth(0, 7))");
    let ran = project.pipe(&["repair"], program).exits(1);
    assert_eq!(ran.stdout, "@0!([1].nth(0))");
    ran.says("<stdin>:1:14: offered: delete `, 7`")
        .says("only offered, since nothing in the program");
    let report = project.pipe(&["repair", "--json"], program).exits(1).json();
    assert_eq!(
        [
            &report["outcome"],
            &report["text"],
            &report["doubt"],
            &report["offers"][0]["text"]
        ],
        [
            &json!("unrepaired"),
            &json!(null),
            &json!("guess"),
            &json!("@0!([1].nth(0))")
        ]
    );
    project.write("a.rho", program);
    let request = "{\"id\":1,\"input\":\"a.rho\"}\n";
    let served = project
        .pipe(&["repair", "--serve", "--json"], request)
        .exits(0)
        .stdout;
    let reply: Value = serde_json::from_str(served.lines().last().unwrap()).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(reply["text"].as_str().unwrap()).unwrap(),
        json!({"candidates": [program, "@0!([1].nth(0))"], "line": 1})
    );
}

#[test]
fn text_that_is_not_understood_is_reported_and_nothing_is_printed() {
    let ran = Project::new().pipe(&["repair"], "@0!(0xff)").exits(1);
    assert_eq!(ran.stdout, "");
    ran.says("error: <stdin>:1:5: `0xff` is not understood");
}

#[test]
fn a_program_that_compiles_gets_a_suggestion_and_no_change() {
    let prize = "new c, get in { c!(1) | contract get(r) = { for (@p <- c) { r!(p) } } }";
    let ran = Project::new()
        .pipe(&["repair", "--mode", "accurate"], prize)
        .exits(0);
    assert_eq!(ran.stdout, prize);
    ran.says("warning: <stdin>:1:56: the state in `c` is taken")
        .says("suggestion: replace `<-` with `<<-`");
}

#[test]
fn fast_mode_leaves_type_errors() {
    let ran = Project::new()
        .pipe(&["repair", "--mode", "fast"], broken())
        .exits(0);
    assert_eq!(ran.stdout, GOOD.replace("*ack", "ack"));
}

#[test]
fn a_program_keeps_its_encoding_and_line_ends() {
    let project = Project::new();
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| text.replace('\n', "\r\n").into_bytes(),
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for (encode, input) in encodings
        .iter()
        .flat_map(|encode| [(encode, broken()), (encode, GOOD.into())])
    {
        project.write("a.rho", encode(&input));
        assert_eq!(
            project
                .command(BENCH, &["repair", "a.rho"])
                .output()
                .unwrap()
                .stdout,
            encode(GOOD)
        );
    }
}

#[test]
fn an_explanation_points_at_each_edit() {
    let ran = Project::new()
        .pipe(&["repair", "--explain"], broken())
        .exits(0);
    let expected = "\
<stdin>:3:10: `ack` is a name, used as a process [types]
    3 |   greet!(ack) |
      |          ^ insert `*`
<stdin>:4:3: `fro` is misspelt [spelling]
    4 |   fro (reply <- greet) { reply!(1) }
      |   ^^^ replace `fro` with `for`
";
    assert_eq!((&*ran.stdout, &*ran.stderr), (GOOD, expected));
}

#[test]
fn a_diff_is_unified_and_empty_for_a_valid_program() {
    let project = Project::new();
    let ran = project
        .pipe(&["repair", "--diff"], "new x in {\n  x!(1\n}\n")
        .exits(0);
    assert_eq!(
        ran.stdout,
        "--- <stdin>\n+++ <stdin>\n@@ -1,3 +1,3 @@\n new x in {\n-  x!(1\n+  x!(1)\n }\n"
    );
    assert_eq!(
        project.pipe(&["repair", "--diff"], GOOD).exits(0).stdout,
        ""
    );
}

#[test]
fn json_lists_ranked_corrections_with_their_edits() {
    let report = Project::new()
        .pipe(
            &["repair", "--json", "--top", "3"],
            "new x in { x!(\"a\" true) }",
        )
        .exits(0)
        .json();
    assert_eq!(
        (&report["outcome"], &report["text"]),
        (&json!("repaired"), &json!("new x in { x!(\"a\", true) }"))
    );
    assert_eq!(
        report["diagnostics"][0]["span"],
        json!({"start": 18, "end": 22, "line": 1, "column": 19})
    );
    let corrections = report["corrections"].as_array().unwrap();
    assert_eq!(corrections.len(), 3);
    assert!(corrections.is_sorted_by_key(|correction| correction["cost"].as_f64()));
    assert_eq!(corrections[0]["edits"][0]["replacement"], ",");
}

#[test]
fn a_program_with_no_repair_exits_1_with_diagnostics() {
    let ran = Project::new().pipe(&["repair"], "nowhere!(1)").exits(1);
    assert_eq!(ran.stdout, "");
    ran.says("error: <stdin>:1:1: `nowhere` is not bound here");
}

#[test]
fn a_race_is_a_warning_and_changes_nothing() {
    let racy = "new c in { c!(1) | for (_ <- c) { Nil } | for (_ <- c) { Nil } }";
    let ran = Project::new()
        .pipe(&["repair", "--mode", "accurate"], racy)
        .exits(0);
    assert_eq!(
        ran.says("warning: <stdin>:1:53: processes race on `c`")
            .stdout,
        racy
    );
}

#[test]
fn what_is_not_a_program_is_refused_with_the_cause() {
    let project = Project::new();
    project
        .pipe(&["repair"], "")
        .exits(2)
        .says("there is no program");
    project
        .pipe(&["repair"], b"\x7fELF\x02\x01\x00\xff")
        .exits(2)
        .says("binary data");
    project
        .pipe(&["repair"], b"// caf\xe9\nNil")
        .exits(2)
        .says("line 1 is not valid UTF-8");
    project
        .pipe(&["repair"], "{".repeat(100_000))
        .exits(2)
        .says("brackets deep");
    project
        .pipe(&["repair"], " ".repeat(5 << 20))
        .exits(2)
        .says("over the limit");
    project
        .bench(&["repair", "gone.rho"])
        .exits(2)
        .says("gone.rho");
    project
        .bench(&["repair", "--beam", "0"])
        .exits(2)
        .says("--beam");
}

#[test]
fn diagnostics_cannot_steer_a_terminal() {
    let ran = Project::new()
        .pipe(&["repair", "--explain"], "@\"\x1b[2J\"!(1 \x1b)")
        .exits(0);
    assert!(
        ran.stderr.contains("delete") && !ran.stderr.contains('\x1b'),
        "{}",
        ran.stderr
    );
}

#[test]
fn served_answers_are_repairs_or_the_input_and_repeats_hit_the_cache() {
    let project = Project::new();
    project.write("a.rho", broken());
    project.write("empty.rho", "");
    let requests = ["a.rho", "empty.rho", "a.rho"]
        .map(|input| format!("{}\n", json!({"id": 7, "input": input})))
        .concat();
    let texts = |arguments: &[&str]| -> Vec<String> {
        let ran = project
            .pipe(&[&["repair", "--serve"], arguments].concat(), &requests)
            .exits(0);
        let text = |line| {
            serde_json::from_str::<Value>(line).unwrap()["text"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        ran.stdout.lines().skip(1).map(text).collect()
    };
    assert_eq!(texts(&["--stats", "stats.json"]), [GOOD, "", GOOD]);
    let stats: Value = serde_json::from_str(&project.read("stats.json")).unwrap();
    assert_eq!(
        (&stats["requests"], &stats["cache_hits"]),
        (&json!(3), &json!(1))
    );
    assert!(stats["layer_ns"]["syntax"].as_u64() > Some(0));
    let ranked: Value = serde_json::from_str(&texts(&["--top", "2", "--json"])[0]).unwrap();
    assert_eq!(
        (
            &ranked["candidates"][0],
            ranked["candidates"].as_array().unwrap().len()
        ),
        (&json!(GOOD), 2)
    );
}
