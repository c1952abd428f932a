//! The progress of hashing and fetching, drawn only on a terminal.

use std::sync::Mutex;

use benchclaim_corpus::{OnProgress, Progress, Stage};
use benchclaim_types::text::{printable, tail};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Runs `job` with a progress bar, which is cleared afterwards.
pub(super) fn metered<T>(job: impl FnOnce(Option<OnProgress<'_>>) -> T) -> T {
    let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr_with_hz(10));
    if bar.is_hidden() {
        return job(None);
    }
    let showing = Mutex::new((None, String::new()));
    let result = job(Some(&|progress: Progress<'_>| {
        // A thread that finds another drawing goes back to its work.
        let Ok(mut showing) = showing.try_lock() else {
            return;
        };
        if (showing.0, showing.1.as_str()) != (Some(progress.stage), progress.subject) {
            *showing = (Some(progress.stage), progress.subject.to_owned());
            begin(&bar, &progress);
        }
        bar.set_position(progress.done);
    }));
    bar.finish_and_clear();
    result
}

fn begin(bar: &ProgressBar, progress: &Progress<'_>) {
    let (verb, amount) = match progress.stage {
        Stage::Hashing => ("Hashing", "{pos}/{len} files, {eta} left"),
        Stage::Searching => ("Searching", "{pos}/{len} files, {eta} left"),
        Stage::Downloading if progress.total.is_some() => {
            ("Downloading", "{bytes}/{total_bytes}, {eta} left")
        }
        Stage::Downloading => ("Downloading", "{bytes}"),
        Stage::Unpacking => ("Unpacking", "{pos} files"),
        _ => ("Waiting for", ""),
    };
    if let Ok(style) =
        ProgressStyle::with_template(&format!("  {{bar:24.cyan/dim}} {{prefix}}  {amount}"))
    {
        bar.set_style(style.progress_chars("━╸─"));
    }
    bar.update(|state| {
        state.set_pos(progress.done);
        state.set_len(progress.total.unwrap_or(u64::MAX));
    });
    bar.reset_eta();
    bar.set_prefix(format!("{verb} {}", tail(&printable(progress.subject), 24)));
}
