//! Races and claims of real functions, through each adapter.

use super::{race, typed};
use crate::support::{Project, shell_tool};

#[test]
#[ignore = "needs Python"]
fn expressions_are_timed_by_the_call_and_their_values_compared() {
    let project = Project::new();
    project.write("words.txt", "b a b");
    let setup =
        "--python --in words.txt -s \"words = open('{input}').read().split() * {n}\" -L n 1,9";
    race(
        &project,
        &format!("{setup} 'set(words)' 'sorted({{*words}})'"),
    )
    .exits(0)
    .says("as sorted per call")
    .says("with the same output")
    .says("function a call ± sd best input a second");
    race(&project, &format!("{setup} 'set(words)' 'sorted(words)'"))
        .exits(1)
        .says("the output of set differs from that of sorted on 2 of 2 cases");
}

#[test]
#[ignore = "needs Python"]
fn work_that_is_put_off_or_changes_its_argument_or_fails_gives_no_result() {
    let project = Project::new();
    for (expression, words) in [
        ("map(abs, a)", "whose work is yet to be done"),
        ("[map(abs, a)]", "whose work is yet to be done"),
        ("a[0] += 1; a", "differs from run to run"),
        (
            "__import__(\"re\").compile(\"a\")",
            "may not show all that it holds",
        ),
        ("{1: 1, str(1): 2}", "two keys are spelt alike"),
        ("\" [3]\"", "differs from that of"),
        ("nobody(a)", "NameError"),
        ("a b", "SyntaxError"),
    ] {
        race(
            &project,
            &format!("--python -s 'a = [2]' '{expression}' '[a[0] + 1]'"),
        )
        .exits(1)
        .says(words);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_cached_function_is_named_and_its_saved_claim_does_not_hold() {
    let project = Project::new();
    let setup = "-s 'import functools, time' -s 'slow = lambda x: time.sleep(0.01) or x' -s 'kept = functools.cache(slow)'";
    race(
        &project,
        &format!("--python {setup} 'kept(7)' 'slow(7)' --save c"),
    )
    .exits(0)
    .says("kept keeps results between calls");
    let claimed = project.claim(&["--rounds", "9"]).exits(3);
    assert_eq!(claimed.gates()[..3], ["pass", "pass", "skipped"]);
}

#[test]
#[ignore = "needs Python, a C compiler and a sandbox"]
fn the_c_header_and_the_python_module_agree_in_a_sandbox() {
    let project = Project::new();
    project.write(r#"data/a "b",é.txt"#, "1\n2\n");
    project.write("data/d.txt", "\n".repeat(999));
    project.import("output");
    project.bench(&["init", "--recipe", "c-function"]).exits(0);
    project.write(
        "lines.py",
        "from benchclaim import serve\nserve(lambda data: data.count(10))",
    );
    let rival = "[[reference]]\nname = 'python'\ntask = 'output'\nfunction_command = ['python3', 'lines.py']";
    project.write("bench.toml", project.read("bench.toml") + rival);
    let claimed = project.claim(&["--rounds", "2", "--confined"]);
    assert_eq!(claimed.gates()[..2], ["pass", "pass"], "{claimed:?}");
    assert_eq!(claimed.tool(0)["timing"]["repeats"], 1000);
    assert!(
        claimed.tool(0)["timing"]["bytes_per_second"]
            .as_f64()
            .unwrap()
            > 0.0
    );
}

#[test]
fn a_served_tool_is_told_that_it_needs_an_adapter_for_functions() {
    let script =
        r#"echo '{"ready":true}'; while read l; do echo '{"id":"0","text":"clip 0"}'; done"#;
    let project = Project::with_corpus(
        1,
        "[[engine]]\nname = 'a'\ntask = 'output'\nfunction_command = ['sh', 'a.sh']",
    );
    project.write("a.sh", script);
    project
        .claim(&[])
        .exits(1)
        .says("needs an adapter for functions");
}

#[test]
fn a_race_that_is_mostly_starts_says_so_and_points_to_functions() {
    let tools = shell_tool("engine", "a", "cat $1") + &shell_tool("reference", "b", "cat $1");
    let project = Project::with_corpus(1, &tools);
    let mut line = project.claim(&["--rounds", "1", "--no-append"]).json();
    assert!(line["body"]["evidence"]["tools"][0]["timing"]["idle_start_ns"].is_u64());
    for (idle, is_said) in [(1_000_000, true), (999_999, false)] {
        for tool in line["body"]["evidence"]["tools"].as_array_mut().unwrap() {
            (tool["timing"]["idle_start_ns"], tool["timing"]["warm_ns"]) =
                (idle.into(), 2_000_000.into());
        }
        project.write("line.json", crate::support::resealed(&line));
        let shown = typed(&project, "show line.json").stdout;
        assert_eq!(
            shown.contains("mostly overhead: a takes 2.00 ms a run"),
            is_said,
            "{shown}"
        );
        assert_eq!(shown.contains("bench race --python"), is_said);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_quick_function_is_seen_to_keep_results_in_a_cache_or_in_its_argument() {
    let project = Project::new();
    project.write(
        "kept.py",
        "import functools\ntotal = functools.cache(lambda n: sum(range(n)))\nmemo, log = {}, []\n\
         by_hand = lambda n: memo.get(n) or memo.setdefault(n, sum(range(n)))\n\
         def last(n):\n global kept\n kept = kept or sum(range(n))\n return kept\nkept = 0\n\
         logged = lambda n: log.append(n) or sum(range(n))",
    );
    let setup = "-s 'import kept, random; a = random.Random(1).sample(range(999), 999)'";
    for (expression, is_kept) in [
        ("kept.total(999)", true),
        ("kept.by_hand(999)", true),
        ("kept.last(999)", true),
        ("kept.logged(999)", false),
        ("a.sort(); 498501", true),
        ("sum(a)", false),
    ] {
        let ran = race(
            &project,
            &format!("--python {setup} '{expression}' 'sum(range(999))'"),
        )
        .exits(0);
        assert_eq!(
            ran.stdout.contains("it keeps results between calls"),
            is_kept,
            "{ran:?}"
        );
    }
}

#[test]
#[ignore = "needs Python and pandas"]
fn the_labels_of_a_pandas_index_are_compared_and_the_numbers_of_rows_are_not() {
    let project = Project::new();
    let setup = "-s 'from pandas import DataFrame as F, Series as S'";
    for (pair, code) in [
        (r#"'S([1], ["x"])' 'S([1], ["y"])'"#, 1),
        (r#"'F({"n": [1]}, ["x"])' 'F({"n": [1]}, ["y"])'"#, 1),
        ("'S([3]).value_counts()' 'S([4]).value_counts()'", 1),
        ("'S([1], [5])' '[1]'", 0),
    ] {
        race(&project, &format!("--python {setup} {pair}")).exits(code);
    }
}
