//! Turns a plan into a measured record.
//!
//! A claim, a race and a replay differ only in where the plan comes from. There is one run loop for all
//! tasks: stage the inputs, warm up, run shuffled rounds, score, pool, judge. Only a tool's own
//! process is ever timed.
//!
//! A [`Config`] is a project's `bench.toml`, and a [`Choice`] is what the flags of one claim add to
//! it. A [`Runner`] makes a run of them in a [`Project`], tells its [`Watcher`] how that goes, and
//! gives a [`Finished`] run to append. [`reaggregate`] works a record's figures out again.
//!
//! The source is six folders, of which each imports only those before it: `base`, `site` (where
//! tools run), `plan`, `measure` (passes and rounds), `record` and `flows`. Start reading at
//! `flows/run.rs`, which takes one plan through all of them.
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

mod base;
mod flows;
mod measure;
mod plan;
mod record;
mod site;

pub use base::{Event, MOST_SHARDS, RunError, Shard, Step, Warning, Watcher};
pub use benchclaim_exec::launcher_entry;
pub use flows::Runner;
pub use flows::replay::{
    BundleOptions, Bundled, Consent, ReplayOptions, bundled_evidence, bundled_line, write_bundle,
    write_bundle_with,
};
pub use flows::shards::{Merge, Slurm};
pub use plan::{Axis, Choice, Config, Pinning};
pub use record::{DeepError, Depth, Finished, Leaks, Verification, reaggregate};
pub use site::Project;
#[cfg(fuzzing)]
pub use {
    flows::replay::check_bundle, measure::drive::check_reply, plan::race::check_command_line,
    site::publish::secrets::check_masking,
};

// These shape what the program prints, and change with it.
#[doc(hidden)]
pub use flows::{Needed, ReleaseOptions};
#[doc(hidden)]
pub use plan::config::ConfigFile;
#[doc(hidden)]
pub use plan::race::{Cases, Entrants, Race, Requests};
#[doc(hidden)]
pub use record::{
    Inspection, WorstClip, contrast, inspect, inspect_for_report, kept_answers, kept_tallies,
    revealed,
};
