//! Reading problems, and the prompts that are made of them.

use benchclaim_tasks::codegen::Problem;
use serde_json::json;

use super::{DOUBLE, ECHO, project};
use crate::support::{Project, Ran};

fn prompts(project: &Project, path: &str) -> Ran {
    project.bench(&["codegen", "prompt", path, "--language", "python"])
}

#[test]
fn a_prompt_has_the_signature_and_the_visible_tests_and_nothing_hidden() {
    let project = project(&[DOUBLE, ECHO], "");
    let expected = "\
# PROB-001

Return twice the number.

Write it in Python, with this signature:

```python
def double(n: int) -> int:
```

double(2) returns 4
double(5) returns 10

Reply with the complete code in one code block.

# PROB-002

In Python, print the file that the argument names, and then standard input.

Reply with the complete code in one code block.

";
    assert_eq!(prompts(&project, "data").exits(0).stdout, expected);
    let mbpp = json!([{"task_id": 7, "prompt": "Negate.", "code": "def neg(x): return -x", "test_list": ["assert neg(1) == -1", "assert neg(77) == -77"]}]);
    project.write("mbpp.json", mbpp.to_string());
    assert!(
        !prompts(&project, "mbpp.json")
            .exits(0)
            .says("assert neg(1) == -1")
            .stdout
            .contains("77")
    );
}

#[test]
fn a_problem_saved_on_windows_is_the_same_problem() {
    let digest = |bytes: &[u8]| Problem::parse(bytes).unwrap()[0].digest();
    for text in [DOUBLE, ECHO] {
        let windows = format!("\u{feff}\r\n{}", text.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(
            [digest(windows.as_bytes()), digest(&wide)],
            [digest(text.as_bytes()); 2]
        );
    }
}

#[test]
fn a_bad_problem_is_refused_with_its_file_and_place() {
    let project = Project::new();
    for (text, complaint) in [
        (DOUBLE.replace("name: Double", "name: [Double"), "at line 4"),
        (
            DOUBLE.replace("type: Int }]", "type: Integer }]"),
            "problem.signature: `Integer` is not a type",
        ),
        (
            format!("id: {}", "[".repeat(100_000)),
            "brackets are open at once",
        ),
        (ECHO.replace("{ in/", "{ ../"), "must be a relative path"),
        (
            ECHO.replace("expected_stdout", "expected"),
            "it needs `expected_stdout`",
        ),
        ("{\"task_id\": 1, \"prompt\": \"\"}\n{".into(), "at line 2"),
    ] {
        project.write("bad.yaml", text);
        prompts(&project, "bad.yaml")
            .exits(2)
            .says("bad.yaml: ")
            .says(complaint);
    }
}
