//! Everything that only Linux can do.
//!
//! The harness's side is [`local`] over a [`link`]; [`wire`] is what passes between them and the
//! [`launcher`], which does the rest.

mod cgroup;
mod confine;
mod container;
mod files;
mod gpu_meter;
mod launcher;
mod link;
mod local;
mod machine;
mod meter;
mod pipes;
mod pool;
mod running;
mod server;
mod shared;
mod sockets;
mod streams;
mod sys;
mod threads;
mod tracer;
mod tree;
mod waits;
mod wire;

pub use container::Container;
pub use files::{largest_file, room};
pub(crate) use files::{private_folder, runnable};
pub use launcher::launcher_entry;
pub use local::{Local, confinement};
