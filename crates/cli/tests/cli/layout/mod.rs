//! Imports run one way: among the folders of `runner`, and among files.

mod files;
mod imports;
