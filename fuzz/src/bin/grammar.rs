//! The two readers of Rholang, which share no code, and their checks. With no repair, it runs far more inputs.
#![no_main]

use benchclaim_pipeline::{Mode, Repairer, Settings};
use benchclaim_rholang as repair;

libfuzzer_sys::fuzz_target!(|program: &str| {
    // The engine alone passes over a byte-order mark.
    let program = program.trim_start_matches('\u{feff}');
    // The suite's grammar tells where these are keywords, and the engine judges by their neighbours.
    let contextual = [
        "where",
        "agent",
        "constructor",
        "method",
        "default",
        "private",
    ];
    if contextual.iter().any(|word| program.contains(word)) {
        return;
    }
    let parses = repair::parses(program);
    assert_eq!(benchclaim_pipeline::parses(program), parses);
    assert!(repair::faults(program).is_none() || parses);
    if parses && !program.contains(|c: char| c.is_control() && !c.is_whitespace()) {
        let mut engine = Repairer::new(Settings::new(Mode::Accurate));
        assert!(engine.check(program).is_ok());
    }
});
