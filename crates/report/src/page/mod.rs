//! The report as one HTML file. It loads nothing, and reads whole without its script.

mod boards;
mod charts;
mod claim;
mod lines;
mod parts;
mod trends;
mod whole;

pub use parts::PageOptions;
