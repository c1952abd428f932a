//! `bench claim`, from a folder to a verdict.

use crate::support::Project;

#[test]
fn three_commands_lead_from_a_folder_to_a_line_that_verifies() {
    let project = Project::new();
    for clip in 0..6 {
        project.write(
            &format!("texts/{clip}.txt"),
            format!("line {clip}\n").repeat(500),
        );
    }
    project.bench(&["init"]).exits(0);
    project
        .bench(&[
            "corpus", "import", "texts", "--task", "codec", "--name", "c",
        ])
        .exits(0);
    let ran = project.claim(&["--rounds", "2"]).exits(3);
    assert_eq!(ran.gates(), ["pass", "pass", "inconclusive", "pass"]);
    assert_eq!(ran.stdout, project.read("ledger.jsonl"));
    project
        .bench(&["verify", "--deep"])
        .exits(0)
        .says("re-aggregated");
}
