//! The text normalisers.
#![no_main]

use benchclaim_tasks::normalize::Mode;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for mode in [Mode::English, Mode::Basic, Mode::Unicode, Mode::None] {
        let normal = mode.apply(text);
        assert!(
            !normal.contains("  ") && !normal.contains('\n'),
            "{normal:?}"
        );
    }
});
