//! Finding the code in a model's reply.
#![no_main]

libfuzzer_sys::fuzz_target!(|reply: &str| benchclaim_models::code::check_extraction(reply));
