//! The `codegen` task. What runs code needs a sandbox; the language `sh` needs nothing more.

mod claims;
mod lint;
mod models;
mod problems;
#[path = "../../../../models/tests/it/provider.rs"]
pub(crate) mod provider;
mod scoring;
mod values;

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// A language of our own, which takes integers as a shell function's arguments.
pub(crate) const SHELL: &str = r#"
[[language]]
name = "sh"
extension = "sh"
primer = "You write POSIX shell."
parse = ["sh", "-n", "{solution}"]
run = ["sh", "{file}", "{args}"]

[language.functions]
definition = "{function}()"
signature = "{function}() # {parameters}"
parameter = "{name}"
call = "{function} {arguments}"
argument = "{value}"
test = 'result=$({call}) && echo "{mark} [$result]"'
driver = "{code}\n{tests}\n"
"#;

pub(crate) const DOUBLE: &str = r#"problem:
  id: PROB-001
  name: Double
  difficulty: trivial
  domain: math
  description: Return twice the number.
  signature:
    function_name: double
    inputs: [{ name: n, type: Int }]
    output: { type: Int }
  examples:
    visible:
      - { input: [2], output: 4 }
      - { input: 5, output: 10 }
    hidden:
      - { input: [0], output: 0 }
      - { input: [-3], output: -6 }
      - { input: [1], output: 2 }
      - { input: [987654], output: 1975308 }
  canonical_solutions:
    sh: "double() { echo $(($1 * 2)); }"
    python: "def double(n: int) -> int: return 2 * n"
  metadata: { constructs_tested: [arithmetic] }
"#;

const ECHO: &str = r#"id: PROB-002
description: Echo
languages: [sh, python]
difficulty: easy
expected_gain: low
prompt: In <LANG>, print the file that the argument names, and then standard input.
args: [in/a b.txt]
files: { in/a b.txt: "from the file\n" }
stdin: "from the pipe\n"
expected_stdout: |
  from the file
  from the pipe
canonical_solutions:
  sh: cat "$1" -
  python: import sys; print(open(sys.argv[1]).read() + sys.stdin.read())
"#;

/// A project with `problems` in `data/`, imported, and `sh` declared before `config`.
fn project(problems: &[&str], config: &str) -> Project {
    let project = Project::new();
    for (number, problem) in (1..).zip(problems) {
        project.write(&format!("data/{number}.yaml"), problem);
    }
    project.write("bench.toml", format!("{SHELL}\n{config}"));
    project.import("codegen");
    project
}

/// Scores `completions`, each beside its problem's id.
fn score(project: &Project, truth: &str, completions: &[(&str, &str)], options: &[&str]) -> Ran {
    let lines = completions
        .iter()
        .map(|(id, text)| format!("{}\n", json!({"task_id": id, "completion": text})));
    project.write("samples.jsonl", lines.collect::<String>());
    let mut arguments = vec![
        "score",
        "codegen",
        "--json",
        "--truth",
        truth,
        "--predictions",
        "samples.jsonl",
    ];
    arguments.extend(options);
    project.bench(&arguments)
}

/// One field of each result.
fn column(scored: &Ran, field: &str) -> Value {
    scored.json()["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result[field].clone())
        .collect()
}
