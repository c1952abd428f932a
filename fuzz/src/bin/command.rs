//! A command as it is typed for a race, and the masking of secrets in such text.
#![no_main]

libfuzzer_sys::fuzz_target!(|line: &str| {
    benchclaim_runner::check_command_line(line);
    let (before, after) = line.rsplit_once('\n').unwrap_or((line, ""));
    benchclaim_runner::check_masking(before, after);
});
