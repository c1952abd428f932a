//! What a server sends: a response in HTTP, and a model's stream of events.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    benchclaim_load::check_response(bytes);
    benchclaim_models::check_stream(bytes);
});
