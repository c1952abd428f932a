//! What a run tells its caller while it works.

use benchclaim_ledger::Id;
use benchclaim_types::Nanos;

use super::{RunError, Shard};

/// Receives events, from any thread. It is never called within a timed span.
pub type Watcher<'a> = &'a (dyn Fn(Event<'_>) + Sync);

/// Something that happened in a run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A step has begun.
    Step(Step<'a>),
    /// The present step has done `done` of its `total` clips or files.
    Advance {
        /// How many are done.
        done: u64,
        /// How many there are.
        total: u64,
    },
    /// The first round, or else a long warm-up, has shown what a round costs.
    Estimate {
        /// One round of all tools.
        round: Nanos,
        /// The fewest rounds that can end the run.
        least: u32,
        /// The most that will be run.
        most: u32,
    },
    /// A scenario has begun.
    Scenario(&'a str),
    /// The run goes on from one that was stopped, which has this line.
    Resuming(Option<Id>),
    /// How far a cluster has got.
    Shards {
        /// How many shards have a result.
        done: u32,
        /// How many are running.
        running: u32,
        /// How many there are.
        total: u32,
    },
    /// Something that the user should know.
    Warning(Warning),
}

/// A part of a run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Step<'a> {
    /// Hashing the corpus.
    Verifying,
    /// Getting the source or the corpus.
    Fetching(&'a str),
    /// Running a tool's setup commands.
    Setup(&'a str),
    /// Copying inputs for the tools.
    Staging,
    /// A tool's untimed pass.
    Warmup(&'a str),
    /// A tool's timed pass.
    Round {
        /// The tool.
        tool: &'a str,
        /// The round, counted from 1.
        number: u32,
        /// The most rounds that will be run.
        most: u32,
        /// The longest that the rest should take.
        left: Nanos,
    },
    /// Scoring a tool's outputs.
    Scoring(&'a str),
}

/// Something that stops nothing, and that the user should know.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// A reference cannot be run.
    #[error("{0}")]
    Missing(Box<RunError>),
    /// A tool's `version_command` gave no version.
    #[error("the version_command of {0:?} failed, so the line has no version for it")]
    NoVersion(String),
    /// Nothing that the baseline runs was taken from its commit.
    #[error(
        "the baseline {0:?} runs the same files as today's engine, so the engine races itself; build it in the project with `setup`"
    )]
    RacesItself(String),
    /// A tool could not be traced, for this reason.
    #[error(
        "{0:?} could not be traced ({1}), so the line pins only the files that its command names, and its state and servers were not seen"
    )]
    Untraced(String, String),
    /// A reference uses these files from one pass to the next.
    #[error("{:?} keeps results between passes ({}), so its times may be those of a warm cache; have it keep them in {{cache}}", .0, .1.join(", "))]
    KeepsState(String, Vec<String>),
    /// The start-up of a tool's shim or launcher is as large as the gap that decides the race.
    #[error(
        "{0:?} starts through the shim or wrapper {1}, whose start-up could decide the race; name the real program in its command"
    )]
    Wrapper(String, String),
    /// The engine's program is older than this source file.
    #[error(
        "{0} is older than {1}, so the claim may be of a stale build, which a replay would not confirm; build it afresh, best with `setup`"
    )]
    Stale(String, String),
    /// These links of a tree point outside it.
    #[error("links that leave the tree lead nowhere in its copy ({}); take a folder that holds both ends", .0.join(", "))]
    CutLinks(Vec<String>),
    /// The command that was to clean up after a race has failed.
    #[error("{0}")]
    Cleanup(Box<RunError>),
    /// Ctrl-C has stopped that command too.
    #[error("the interruption stopped --cleanup too; run that command yourself")]
    NoCleanup,
    /// The project is not in git.
    #[error(
        "this folder is not in a git commit, so the claim cannot be replayed elsewhere; commit it, or pass the line on with `bench ledger bundle`"
    )]
    NoSource,
    /// Git does not read the project's repository, and says this.
    #[error("the line names no commit, since git refuses to read this repository:\n{0}")]
    GitRefuses(String),
    /// The repository has no remote that a stranger could use.
    #[error(
        "no git remote with a URL holds this commit, so the claim cannot be replayed elsewhere unless `bench replay --from` is given a copy; push it"
    )]
    Unreachable,
    /// Files differ from the commit.
    #[error("the tree is dirty ({}), so the claim cannot be replayed elsewhere; commit first", .0.join(", "))]
    Dirty(Vec<String>),
    /// A replay uses this machine's Python packages for a tool.
    #[error(
        "the Python packages of {0:?} could not be installed, so it runs with those that are here, which have the recorded versions"
    )]
    OwnPackages(String),
    /// A rehearsal failed in this way.
    #[error("the rehearsal failed: {0}")]
    Rehearsal(String),
    /// A run that was killed has been recorded.
    #[error("an earlier run was killed; it is now in the ledger as {}", .0.short())]
    Recovered(Id),
    /// A run that ended, and whose line could not be written then, has been recorded.
    #[error("an earlier run could not be appended when it ended; it is now in the ledger as {}, with its verdict", .0.short())]
    Appended(Id),
    /// The answers of models are not published, for this reason.
    #[error(
        "the models' answers stay in .bench/private, since {0}; others can replay the claim only from a bundle"
    )]
    PrivateAnswers(&'static str),
    /// A run goes on from one that did not finish.
    #[error(
        "{0:?} resumes with {1} replies from an unfinished run, so it is not timed; to ask afresh, delete .bench/replies"
    )]
    Resumed(String, usize),
    /// A shard's job ended with no result. The text is the end of its log.
    #[error("shard {0} gave no result, and is submitted again\n{1}")]
    ShardLost(Shard, String),
    /// The corpus or the task has something to say.
    #[error("{0}")]
    Corpus(String),
}
