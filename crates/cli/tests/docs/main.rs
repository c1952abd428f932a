//! The README and `docs/`: their commands run, their TOML loads and their links lead somewhere.
//!
//! `docs/testing.md` describes the markers by which a page says how a block is to be run.

#![cfg(all(
    unix,
    feature = "codegen",
    feature = "repair",
    feature = "speech",
    feature = "vision"
))]
#![allow(
    clippy::unwrap_used,
    reason = "in a test's helper, a panic is the report"
)]

mod arguments;
mod data;
mod links;
mod page;
mod shell;
#[path = "../cli/support.rs"]
mod support;

use rayon::prelude::*;

use crate::page::Page;

/// Fails with all that `check` finds on any page.
#[track_caller]
fn check_pages(check: impl Fn(&Page) -> Vec<String> + Sync) {
    let only = std::env::var("BENCH_TEST_PAGE").unwrap_or_default();
    let mut pages = Page::all();
    pages.retain(|page| page.name.contains(&only));
    assert!(!pages.is_empty(), "no page's name has {only:?}");
    let problems: Vec<String> = pages.par_iter().flat_map_iter(&check).collect();
    assert!(problems.is_empty(), "\n{}\n", problems.join("\n\n"));
}
