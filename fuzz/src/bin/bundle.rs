//! A bundle whose entries have odd names, kinds and sizes.
#![no_main]

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    benchclaim_runner::check_bundle(choices);
});
