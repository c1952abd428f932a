//! Passes and rounds. A pass is one tool's work on all clips, and a round is a timed pass of each tool.
//!
//! Start reading at `rounds`, the run loop. It works on a [`Contest`], which is the tools of one
//! scenario, with a [`Rig`], which is what all scenarios share. It reaches a tool only through the
//! interface in `drive`, and what is done to outputs untimed only through the one in `treat`.

mod checkpoint;
mod contest;
pub(crate) mod drive;
mod first_calls;
mod guard;
mod inspection;
mod observed;
mod padding;
mod pass;
mod rig;
mod rounds;
mod scoring;
mod served;
mod stage;
mod stopping;
mod subject;
mod treat;
mod watch;

pub(crate) use self::checkpoint::Checkpoint;
pub(crate) use self::contest::Contest;
pub(crate) use self::observed::{ClipRun, Judged, Observed, stored};
pub(crate) use self::pass::Times;
pub(crate) use self::rig::Rig;
pub(crate) use self::rounds::run_each;
pub(crate) use self::scoring::{check_whole, peer_of};
pub(crate) use self::subject::Subject;
pub(crate) use self::watch::{Sight, Used, Watch};
