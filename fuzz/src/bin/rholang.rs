//! The engine's repairs, as the suite's own parser reads them.
#![no_main]

use benchclaim_pipeline::{Mode, Repairer, Settings};
use benchclaim_rholang as repair;

libfuzzer_sys::fuzz_target!(|program: &str| {
    let Ok(report) = Repairer::new(Settings::new(Mode::Accurate)).repair(program) else {
        return;
    };
    for correction in report.corrections.iter().chain(&report.offers) {
        let text = correction.text.trim_start_matches('\u{feff}');
        assert!(repair::parses(text), "{text:?}");
        let mut edited = program.to_owned();
        for edit in correction.edits.iter().rev() {
            edited.replace_range(edit.span.bytes.clone(), &edit.replacement);
        }
        assert_eq!(edited, correction.text);
    }
});
