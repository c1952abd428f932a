//! A five-layer repair engine for Rholang.
//!
//! It takes a broken program and returns ranked corrections, each with a trace of its edits.
//! Comments and layout are kept, and the search is bounded by steps, so that the same program and
//! settings give the same answer on every machine.
//!
//! A correction rests on evidence of a slip. A repair that does not is only one of the report's
//! [`offers`](Report::offers), and one that would destroy text is not made at all.
//!
//! ```
//! use benchclaim_pipeline::{Mode, Repairer, Settings};
//!
//! let mut repairer = Repairer::new(Settings::new(Mode::Balanced));
//! let report = repairer.repair("new ack in { fro (_ <- ack) { Nil } | ack!(ack) }")?;
//! let best = &report.corrections[0];
//! assert_eq!(best.text, "new ack in { for (_ <- ack) { Nil } | ack!(*ack) }");
//! assert_eq!(best.edits[1].reason.message(), "`ack` is a name, used as a process");
//! # Ok::<(), benchclaim_pipeline::Refusal>(())
//! ```

mod caution;
mod check;
mod cost;
mod engine;
mod fix;
mod patch;
mod present;
mod problem;
mod report;
mod search;
mod settings;
mod spelling;
mod splice;
mod stats;
mod style;
mod syntax;

use std::sync::Arc;

use lru::LruCache;

pub use problem::{Layer, Problem};
pub use report::{
    Correction, Diagnostic, Doubt, Edit, MAX_BYTES, MAX_DEPTH, Outcome, Refusal, Report, Span,
};
pub use settings::{Mode, Settings, UnknownMode};
pub use stats::Stats;
pub use style::tabulate_habits;

/// The cache forgets its oldest entries when their texts come to more than this.
const MAX_CACHED_BYTES: usize = 64 << 20;

/// Whether Rholang's grammar accepts `program`.
pub fn parses(program: &str) -> bool {
    engine::parses(program)
}

/// Repairs programs, and remembers its latest answers.
pub struct Repairer {
    settings: Settings,
    cache: LruCache<String, Arc<Report>>,
    cached_bytes: usize,
    stats: Stats,
}

impl Repairer {
    /// Makes a repairer. A setting beyond its limit is taken as that limit.
    pub fn new(settings: Settings) -> Self {
        Repairer {
            settings: settings.within_limits(),
            cache: LruCache::unbounded(),
            cached_bytes: 0,
            stats: Stats::default(),
        }
    }

    /// Finds what is wrong with `program`, and the likeliest corrections.
    pub fn repair(&mut self, program: &str) -> Result<Arc<Report>, Refusal> {
        if let Some(report) = self.cache.get(program) {
            self.stats.cache_hits += 1;
            return Ok(report.clone());
        }
        self.stats.cache_misses += 1;
        let report = Arc::new(self.run(program, true)?);
        if self.settings.cache > 0 {
            self.remember(program, &report);
        }
        Ok(report)
    }

    /// Finds what is wrong with `program`, and no more.
    pub fn check(&mut self, program: &str) -> Result<Vec<Diagnostic>, Refusal> {
        Ok(self.run(program, false)?.diagnostics)
    }

    /// Cache hits and time per layer, over all calls so far.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    fn run(&mut self, text: &str, mend: bool) -> Result<Report, Refusal> {
        // Lines that end in a bare CR would make one comment of all that follows the first.
        if text.contains('\r') && !text.contains('\n') {
            let mut report = self.run(&text.replace('\r', "\n"), mend)?;
            for correction in report.corrections.iter_mut().chain(&mut report.offers) {
                let edits = correction
                    .edits
                    .iter_mut()
                    .map(|edit| &mut edit.replacement);
                edits
                    .chain([&mut correction.text])
                    .for_each(|text| *text = text.replace('\n', "\r"));
            }
            return Ok(report);
        }
        let mut clock = stats::Clock::start(self.stats);
        let report = engine::Job {
            text,
            settings: &self.settings,
            clock: &mut clock,
            mend,
        }
        .run();
        clock.enter(Layer::Syntax);
        self.stats = clock.stats;
        report
    }

    fn remember(&mut self, program: &str, report: &Arc<Report>) {
        let weight = |program: &str, report: &Report| {
            program.len() * (1 + report.corrections.len() + report.offers.len())
        };
        self.cached_bytes += weight(program, report);
        self.cache.put(program.to_owned(), report.clone());
        while self.cache.len() > self.settings.cache || self.cached_bytes > MAX_CACHED_BYTES {
            let Some((program, report)) = self.cache.pop_lru() else {
                break;
            };
            self.cached_bytes -= weight(&program, &report);
        }
    }
}
