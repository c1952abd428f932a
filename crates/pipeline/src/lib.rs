//! A five-layer repair engine for Rholang.
