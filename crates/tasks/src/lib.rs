//! Importers and scorers for each kind of benchmark.

pub mod text;
