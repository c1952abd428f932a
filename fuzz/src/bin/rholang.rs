//! The two readers of Rholang, which share no code, and the repairs of one as the other reads them.
#![no_main]

use benchclaim_pipeline::{Mode, Repairer, Settings};
use benchclaim_tasks::repair;

libfuzzer_sys::fuzz_target!(|program: &str| {
    let Ok(report) = Repairer::new(Settings::new(Mode::Accurate)).repair(program) else {
        return;
    };
    let parses = repair::parses(program);
    assert_eq!(benchclaim_pipeline::parses(program), parses);
    assert!(parses || repair::faults(program).is_none());
    repair::faults(program);
    for correction in &report.corrections {
        assert!(repair::parses(&correction.text), "{:?}", correction.text);
        let mut edited = program.to_owned();
        for edit in correction.edits.iter().rev() {
            edited.replace_range(edit.span.bytes.clone(), &edit.replacement);
        }
        assert_eq!(edited, correction.text);
    }
});
