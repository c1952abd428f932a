//! The four gates of a benchmark claim, as a pure function.
