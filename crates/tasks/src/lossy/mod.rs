//! The task `lossy`: each codec runs over its own ladder of settings, which gives a curve of size against quality.
//!
//! `task` tallies the sizes and errors at each setting, and `picture` reads the pictures. The figure
//! between two tools' curves is worked out by the runner, which sees both.

mod picture;
mod task;

#[cfg(fuzzing)]
pub use self::picture::check_picture;
pub(crate) use self::task::LOSSY;
