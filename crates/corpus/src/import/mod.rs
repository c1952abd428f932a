//! From files to a manifest. A task's importer lists clips in a [`Draft`]; pinning does the rest.

mod destination;
mod draft;
mod folder;
mod pack;
mod pin;
mod splits;

pub use destination::{Changes, Destination};
pub use draft::{Content, Draft, DraftClip, PinExtras, PinOptions};
#[doc(hidden)]
pub use folder::TABLE_ENDINGS;
pub use folder::{files_under, plain_folder, whole_folder};
