//! Values of every type, in each built-in language.

use serde_json::{Value, json};

use super::column;
use crate::support::{Project, Ran};

const EVERY_TYPE: &str = r#"problem:
  id: same
  signature:
    function_name: same
    inputs:
      - { name: value, type: "Result[(List[Float], Map[String, Option[Int]], Bool), String]" }
    output: { type: "Result[(List[Float], Map[String, Option[Int]], Bool), String]" }
  examples:
    hidden:
      - input: [&all { Ok: [[1, -0.5, 1.0e-7], { a: { Some: -3 }, b: None }, true] }]
        output: *all
      - input: [&text { Err: "\"quoted\" \\ é {x}\n\ttabbed" }]
        output: *text
      - input: [&none { Ok: [[], {}, false] }]
        output: *none
"#;

/// Scores a right answer, one that does not parse, and one that does not type-check.
fn passes_every_type(language: &str, answers: [&str; 3], type_checked: Value) {
    let project = Project::new();
    project.write("same.yaml", EVERY_TYPE);
    let completions = answers.map(|text| {
        json!({"task_id": "same", "completion": text, "language": language}).to_string()
    });
    project.write("samples.jsonl", completions.join("\n"));
    // A version manager finds its toolchains through the real home folder.
    let mut command = project.command(
        crate::support::BENCH,
        &[
            "score",
            "codegen",
            "--json",
            "--truth",
            "same.yaml",
            "--predictions",
            "samples.jsonl",
        ],
    );
    let scored = Ran::from(
        command
            .env("HOME", std::env::home_dir().unwrap())
            .output()
            .unwrap(),
    )
    .exits(0);
    assert_eq!(
        column(&scored, "passed"),
        json!([true, false, false]),
        "{}",
        scored.stdout
    );
    assert_eq!(column(&scored, "parsed"), json!([true, false, true]));
    assert_eq!(column(&scored, "type_checked"), type_checked);
}

#[test]
#[ignore = "needs a sandbox and Python"]
fn values_of_every_type_reach_python_and_come_back() {
    passes_every_type(
        "python",
        [
            "def same(value): return value",
            "def same(",
            "def same(value): return {1}",
        ],
        json!([null, null, null]),
    );
}

#[test]
#[ignore = "needs a sandbox and rustfmt"]
fn values_of_every_type_reach_rust_and_come_back() {
    let right = "fn same<T>(value: T) -> T { value }\nfn main() { panic!() }";
    passes_every_type(
        "rust",
        [right, "fn same(", "fn same() {}"],
        json!([true, false, false]),
    );
}

#[test]
#[ignore = "needs a sandbox and Geno"]
fn values_of_every_type_reach_geno_and_come_back() {
    let of = "Result[(List[Float], Map[String, Option[Int]], Bool), String]";
    let right = format!(
        "func same(value: {of}) -> {of}\n example Err(\"\") -> Err(\"\")\n return value\nend func\nfunc main() -> Int\n return 1\nend func main"
    );
    passes_every_type(
        "geno",
        [
            &right,
            "func same(",
            &right.replace("return value", "return 1"),
        ],
        json!([true, false, false]),
    );
}
