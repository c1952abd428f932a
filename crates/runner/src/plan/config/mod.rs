//! `bench.toml`: a file for the whole, and one for each kind of table in it.

mod catalog;
mod file;
mod file_entry;
mod gate;
mod ladder;
mod paths;
mod pinning;
mod placeholders;
mod release;
mod scenario;
mod tool;

pub use self::file::{Config, File as ConfigFile};
pub(crate) use self::file::{CorpusTable, Declared};
pub(crate) use self::gate::GateTable;
pub(crate) use self::ladder::ladder_problem;
pub use self::pinning::Pinning;
pub(crate) use self::placeholders::{PYTHON_EXPRESSIONS, in_longer_text};
pub(crate) use self::release::Release;
pub(crate) use self::scenario::ScenarioTable;
pub(crate) use self::tool::ToolTable;
