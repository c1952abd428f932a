//! Reports for programs.

mod bencher;
mod columns;
mod csv;
mod in_toto;
mod json;
mod junit;
mod sql;

pub use in_toto::envelope;
