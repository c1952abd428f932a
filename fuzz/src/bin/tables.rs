//! Truths, predictions and corpora in every format of text: tables, subtitles, boxes, pages and requests.
#![no_main]

#[path = "../../../crates/cli/tests/cli/limits/files.rs"]
mod files;

libfuzzer_sys::fuzz_target!(|text: &str| {
    files::check(text);
});
