//! Bounds on what a manifest may ask for, far above real use.

use benchclaim_types::Bytes;

/// Clips in one manifest.
pub const CLIPS: usize = 1_000_000;

/// The size of a manifest.
pub const MANIFEST: Bytes = Bytes::mib(512);

/// TOML that must be parsed in one piece: a clip, or all that is outside `[[clips]]` tables.
pub const PIECE: Bytes = Bytes::mib(2);

/// Values in the `meta` of all clips together. A table counts as ten, for the memory that it takes.
pub const META_VALUES: usize = 20_000_000;

/// The bytes in a path.
pub const PATH: usize = 4096;

/// A file that packs many clips, and so any clip in it.
pub const PACK: Bytes = Bytes::mib(1024);

/// One download.
pub const DOWNLOAD: Bytes = Bytes::mib(256 * 1024);

/// Entries in an archive.
pub const ENTRIES: u64 = 5_000_000;

/// What may be unpacked from the smallest archive.
const UNPACKED: Bytes = Bytes::mib(1024);

/// What may be unpacked from an archive of the given size.
pub fn unpacked(archive: Bytes) -> Bytes {
    UNPACKED + Bytes(archive.0.saturating_mul(200))
}
