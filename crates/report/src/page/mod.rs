//! The report as HTML: one file, or a `site` with a page for each run. A page loads nothing from
//! elsewhere, and reads whole without its script.
//!
//! `whole` is the report, and `single` is the page of one run. Both are put in a `frame`.

mod boards;
mod browser;
mod challenges;
mod charts;
mod checking;
mod claim;
mod curves;
mod frame;
mod lines;
mod parts;
mod single;
mod site;
mod tiles;
mod trends;
mod whole;

pub use parts::{Beside, PageOptions, SiteFile};
pub use site::Site;
