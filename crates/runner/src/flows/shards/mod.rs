//! One claim in parts, each run on a machine of its own.
//!
//! A shard runs every tool on its share of the clips, so that ratios stay paired, and writes what it
//! saw to a file. The merge pools and judges those as a run on one machine does its own.

mod file;
mod merge;
mod single;
mod slurm;

pub use self::merge::Merge;
pub use self::slurm::Slurm;
