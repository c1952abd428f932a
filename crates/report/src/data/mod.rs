//! Reports for programs.

mod bencher;
mod columns;
mod csv;
mod json;
mod junit;
mod sql;

pub(crate) use csv::cell;
