//! A served tool's reply.
#![no_main]

libfuzzer_sys::fuzz_target!(|line: &[u8]| benchclaim_runner::check_reply(line));
