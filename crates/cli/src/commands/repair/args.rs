//! The flags of `bench repair`.

use std::path::PathBuf;

use benchclaim_pipeline::{Mode, Settings};
use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

use crate::options::EncodingFlag;

fn between(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

#[derive(clap::Args)]
pub struct Args {
    /// A Rholang program; without one, or with -, standard input
    pub(super) file: Option<PathBuf>,
    /// fast mends spelling and syntax; balanced, types and scope too; accurate, meaning and concurrency too
    #[arg(long, default_value = Mode::default().name(), value_parser = PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse::<Mode>()))]
    pub(super) mode: Mode,
    /// Print the K best repairs
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = between(1, 100))]
    pub(super) top: usize,
    /// Print a unified diff in place of the program
    #[arg(long)]
    pub(super) diff: bool,
    /// Show each edit on standard error under the line that it changes
    #[arg(long)]
    pub(super) explain: bool,
    /// How many readings the search keeps [default: 5, 20 or 50, by mode]
    #[arg(long, value_name = "N", value_parser = between(1, Settings::MAX_BEAM))]
    beam: Option<usize>,
    /// The largest edit distance of a respelling [default: 3]
    #[arg(long, value_name = "N", value_parser = between(0, Settings::MAX_DISTANCE))]
    distance: Option<usize>,
    /// How many programs' answers --serve remembers; 0 for none [default: 1000]
    #[arg(long, value_name = "N")]
    cache: Option<usize>,
    /// Answer requests in the serve protocol until standard input ends
    #[arg(long, conflicts_with_all = ["file", "diff", "explain"])]
    pub(super) serve: bool,
    /// With --serve and --json, give each repair's peak heap; needs a build with the feature `heap`
    #[arg(long, requires = "serve")]
    pub(super) heap: bool,
    /// On exit, write time per layer, cache hits and peak heap here, as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) stats: Option<PathBuf>,
    #[command(flatten)]
    pub(super) encoding: EncodingFlag,
}

impl Args {
    pub(super) fn settings(&self) -> Settings {
        let mut settings = Settings::new(self.mode);
        settings.top = self.top;
        settings.beam = self.beam.unwrap_or(settings.beam);
        settings.distance = self.distance.unwrap_or(settings.distance);
        settings.cache = self.cache.unwrap_or(settings.cache);
        settings
    }
}
