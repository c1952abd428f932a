//! A run's progress, on standard error. Off a terminal only the estimate and warnings are printed.

use std::sync::Mutex;
use std::time::Instant;

use benchclaim_runner::{Event, Step};
use benchclaim_types::Nanos;
use benchclaim_types::text::{head, printable};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::print;

/// It is drawn only between jobs, and has no thread of its own that could disturb a timing.
pub struct Progress {
    bar: ProgressBar,
    /// When the present step began, and the time that was then left of all rounds.
    step: Mutex<(Instant, Option<Nanos>)>,
}

impl Progress {
    pub fn new() -> Self {
        let bar = ProgressBar::with_draw_target(Some(1), ProgressDrawTarget::stderr_with_hz(10));
        let style = ProgressStyle::with_template("  {bar:24.cyan/dim} {prefix}  {wide_msg:.dim}");
        bar.set_style(
            style
                .unwrap_or_else(|_| ProgressStyle::default_bar())
                .progress_chars("━╸─"),
        );
        Self {
            bar,
            step: Mutex::new((Instant::now(), None)),
        }
    }

    pub fn watch(&self, event: Event<'_>) {
        match event {
            Event::Warning(warning) => self.bar.suspend(|| print::warning(warning)),
            Event::Estimate { round, least, most } => {
                let total = |rounds: u32| Nanos(round.0.saturating_mul(rounds.into()));
                let estimate = match least == most {
                    true => format!("{most} will take about {}", total(most)),
                    false => format!(
                        "{least} to {most} will take {} to {}",
                        total(least),
                        total(most)
                    ),
                };
                self.bar.suspend(|| {
                    print::note(format_args!("A round takes about {round}; {estimate}."))
                });
            }
            Event::Scenario(name) => self.note(&format!("Scenario {}", printable(name))),
            Event::Resuming(line) => self.note(&line.map_or("Resuming.".into(), |line| {
                format!("Resuming the interrupted line {}.", line.short())
            })),
            Event::Shards {
                done,
                running,
                total,
            } => {
                let state = format!("{done} of {total} shards done, {running} running");
                if self.bar.prefix() != state {
                    self.note(&state);
                    self.bar.set_prefix(state);
                    self.advance(done.into(), total.into());
                }
            }
            _ if self.bar.is_hidden() => {}
            Event::Step(step) => self.begin(&step),
            Event::Advance { done, total } => self.advance(done, total),
            _ => {}
        }
    }

    fn note(&self, text: &str) {
        self.bar.suspend(|| print::note(text));
    }

    fn begin(&self, step: &Step<'_>) {
        let name = |name: &str| head(&printable(name), 40);
        let (title, left) = match step {
            Step::Verifying => ("Hashing the corpus".into(), None),
            Step::Fetching(what) => (format!("Getting {}", name(what)), None),
            Step::Setup(tool) => (format!("Setting up {}", name(tool)), None),
            Step::Warmup(tool) => (format!("Warm-up: {}", name(tool)), None),
            Step::Round {
                tool,
                number,
                most,
                left,
            } => (
                format!("Round {number} of at most {most}: {}", name(tool)),
                Some(*left),
            ),
            Step::Scoring(tool) => (format!("Scoring {}", name(tool)), None),
            _ => ("Copying the inputs".into(), None),
        };
        if let Ok(mut step) = self.step.lock() {
            *step = (Instant::now(), left);
        }
        self.bar.set_prefix(title);
        self.advance(0, 1);
    }

    fn advance(&self, done: u64, total: u64) {
        let Ok((began, of_rounds)) = self.step.lock().map(|step| *step) else {
            return;
        };
        let of_step = Nanos::from(began.elapsed())
            .0
            .checked_div(done)
            .map(|each| Nanos(each.saturating_mul(total.saturating_sub(done))));
        self.bar.update(|state| {
            state.set_len(total);
            state.set_pos(done);
        });
        self.bar.set_message(match (of_rounds, of_step) {
            (Some(left), _) => format!("at most {left} left"),
            (None, Some(left)) if left > Nanos::secs(1) => format!("{left} left"),
            _ => String::new(),
        });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
