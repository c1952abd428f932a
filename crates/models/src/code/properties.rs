//! What holds of the code that is found in any reply. A seeded test and a fuzz target both check it.

use super::extract::extract;
use super::outline::Wanted;
use super::stub::complete;

const STUB: &str = "def add(a, b):\n    \"\"\"Adds.\"\"\"\n";
const ADD: Wanted<'_> = Wanted {
    tags: &["python", "py"],
    definition: Some("def add"),
    function: Some("add"),
};

/// Panics if the code in `reply` is found wrongly.
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_extraction(reply: &str) {
    let code = extract(reply, ADD);
    assert!(code.lines().all(|line| reply.contains(line)), "invented");

    let program = complete(STUB, &code, ADD);
    let is_kept = |line: &str| program.contains(line.trim());
    assert!(program.contains(STUB) && code.lines().all(is_kept), "lost");

    if reply.contains('\r') {
        return;
    }
    assert_eq!(extract(&reply.replace('\n', "\r\n"), ADD), code);
    if !reply.contains("```") {
        let fenced = format!("Here it is:\n```python\n{reply}\n```\nDone.");
        assert_eq!(extract(&fenced, ADD), format!("{reply}\n"));
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(proptest::prelude::ProptestConfig::with_cases(2000))]

    #[test]
    fn extraction_invents_nothing_and_keeps_fenced_code_whole(
        reply in "(```|~~~|\"\"\"|python|def add|add =|return|Hi there.|<think>|[ \t\n\n\ré`:]){0,24}",
    ) {
        check_extraction(&reply);
    }
}
