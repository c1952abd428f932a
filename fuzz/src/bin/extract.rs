//! Finding the code in a model's reply.
#![no_main]

libfuzzer_sys::fuzz_target!(|reply: &str| benchclaim_tasks::codegen::check_extraction(reply));
