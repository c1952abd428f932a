//! Turns a plan into a measured record.
//!
//! A claim and a replay differ only in where the plan comes from. There is one run loop for all
//! tasks: stage the inputs, warm up, run shuffled rounds, score, pool, judge. Only a tool's own
//! process is ever timed.
//!
//! ```standalone_crate
//! use benchclaim_corpus::{Corpus, PinOptions, import};
//! use benchclaim_gate::Outcome;
//! use benchclaim_ledger::Ledger;
//! use benchclaim_runner::{Choice, Config, Project, Runner, launcher_entry, reaggregate};
//!
//! const CONFIG: &str = r#"
//! engine = [{ name = "shout", task = "output", command = ["tr", "a-z", "A-Z"] }]
//! gate = { quality.ceiling = 0, speed.p99 = "60s", footprint.max_memory = "1GiB" }
//! "#;
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     // Tools are started by a copy of this program, which never returns from here.
//!     launcher_entry();
//! #   let folder = tempfile::tempdir()?;
//! #   std::env::set_current_dir(&folder)?;
//!     std::fs::write("word.txt", "hello")?;
//!     std::fs::write("word.expected", "HELLO")?;
//!     let manifest = import::plain_folder(".".as_ref(), |_| true)?.pin(&PinOptions {
//!         name: "words".into(),
//!         task: "output".into(),
//!         holdout: 1.0,
//!         license: None,
//!         manifest_path: "words.toml".into(),
//!     })?;
//!     let corpus = Corpus::new(manifest, ".".into());
//!     let config = Config::parse(CONFIG, "bench.toml".as_ref())?;
//!     let project = Project::of_config(config.path(), &std::env::current_exe()?)?;
//!     let ledger = Ledger::at("ledger.jsonl");
//!
//!     let mut run = Runner::new(&project, &ledger).claim(&config, &corpus, &Choice::default())?;
//!     run.append(&ledger, None)?;
//!     assert_eq!(run.record.verdict.outcome, Outcome::Pass);
//!     reaggregate(&run.record, &ledger.evidence())?;
//!     Ok(())
//! }
//! ```

#![warn(unreachable_pub)]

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

pub use benchclaim_exec::launcher_entry;
pub use config::{Config, Pinning};
pub use deep::{DeepError, reaggregate};
#[cfg(fuzzing)]
pub use drive::check_reply;
pub use error::RunError;
pub use event::{Event, Step, Warning, Watcher};
pub use journal::Finished;
pub use planning::Choice;
pub use project::Project;
pub use replay::{Consent, ReplayOptions};
pub use run::Runner;

// For the other crates of bench alone.
#[doc(hidden)]
pub use config::release::Release;
#[doc(hidden)]
pub use deep::kept_tallies;
#[doc(hidden)]
pub use driven::kept_answers;
#[doc(hidden)]
pub use inspect::{Inspection, WorstClip, inspect};
#[doc(hidden)]
pub use journal::record_abandoned;
#[doc(hidden)]
pub use parameter::Parameter;
#[doc(hidden)]
pub use replay::{Bundled, bundled_evidence, bundled_line, write_bundle};
#[doc(hidden)]
pub use shard::{MOST_SHARDS, Merge, Shard, Slurm};
#[doc(hidden)]
pub use today::Needed;
