//! What the targets share.

use std::sync::LazyLock;

use benchclaim_tasks::{Options, ScoreRequest, Scores};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// What `bench score TASK` makes of two files that end in `ending`, unless it refuses them.
pub fn score(task: &str, ending: &str, truth: &[u8], predictions: &[u8]) -> Option<Scores> {
    let [truth, predictions] =
        [("truth", truth), ("predictions", predictions)].map(|(name, bytes)| {
            let path = FOLDER.path().join(name).with_extension(ending);
            std::fs::write(&path, bytes).unwrap();
            path
        });
    let request = ScoreRequest {
        truth: &truth,
        predictions: &predictions,
        options: &Options::new(),
        worst: 2,
    };
    let scores = benchclaim_tasks::find(task).unwrap().score(&request).ok()?;
    assert!(scores.metrics.values().flatten().all(|it| it.is_finite()));
    Some(scores)
}
