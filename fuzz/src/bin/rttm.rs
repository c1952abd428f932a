//! RTTM, and the scorer behind it.
#![no_main]

use benchclaim_fuzz::score;

const OTHER: &[u8] =
    b"SPEAKER a 1 0 2 <NA> <NA> A <NA> <NA>\nSPEAKER a 1 1 3 <NA> <NA> B <NA> <NA>\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let der = |truth, predictions| score("diarize", "rttm", truth, predictions)?.metrics["der"];
    assert!(der(bytes, bytes).is_none_or(|der| der == 0.0));
    assert!(der(OTHER, bytes).is_none_or(|der| der >= 0.0));
});
