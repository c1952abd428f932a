//! Turns a plan into a measured record.
//!
//! A claim and a replay differ only in where the plan comes from. There is one run loop for all
//! tasks: stage the inputs, warm up, run shuffled rounds, score, pool, judge. Only a tool's own
//! process is ever timed.
//!
//! ```
//! use benchclaim_runner::Config;
//!
//! let text = "[[engine]]\nname = 'cat'\ntask = 'output'\ncomand = ['cat']";
//! let error = Config::parse(text, "bench.toml".as_ref()).unwrap_err().to_string();
//! assert!(error.starts_with("bench.toml:4:1: unknown field `comand`"));
//! ```

mod baseline;
mod checkpoint;
mod conclude;
mod config;
mod confine;
mod deep;
mod difference;
mod drive;
mod driven;
mod error;
mod event;
mod git;
mod guard;
mod inspect;
mod journal;
mod observed;
mod outside;
mod parameter;
mod passes;
mod pin;
mod planning;
mod pool;
mod program;
mod project;
mod ready;
mod replay;
mod rounds;
mod rows;
mod run;
mod score;
mod scratch;
mod shard;
mod site;
mod source;
mod stage;
mod today;
mod venue;

pub use config::release::Release;
pub use config::{Config, Pinning};
pub use deep::{DeepError, kept_tallies, reaggregate};
pub use driven::kept_answers;
pub use error::RunError;
pub use event::{Event, Step, Warning, Watcher};
pub use inspect::{Inspection, WorstClip, inspect};
pub use journal::{Finished, record_abandoned};
pub use parameter::Parameter;
pub use planning::Choice;
pub use project::Project;
pub use replay::{Bundled, Consent, ReplayOptions, bundled_evidence, bundled_line, write_bundle};
pub use run::Runner;
pub use shard::{MOST_SHARDS, Merge, Shard, Slurm};
pub use today::Needed;
