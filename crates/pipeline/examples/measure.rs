//! Measures time and peak heap per correction, on programs of 40 to 60 lines and on all.
//!
//! Standard input has a JSON object on each line, with a program under `broken`.

use std::error::Error;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use benchclaim_pipeline::{Mode, Repairer, Settings};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// Each program's time is the best of this many runs, so that other work on the machine drops out.
const RUNS: usize = 3;

fn measure(mode: Mode, program: &str) -> (Duration, usize) {
    let run = || {
        HEAP.reset_peak_usage();
        let (heap, start) = (HEAP.current_usage(), Instant::now());
        drop(Repairer::new(Settings::new(mode)).repair(program));
        (start.elapsed(), HEAP.peak_usage() - heap)
    };
    (1..RUNS).fold(run(), |best, _| best.min(run()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut programs = Vec::new();
    for line in io::stdin().lines() {
        let object: serde_json::Value = serde_json::from_str(&line?)?;
        programs.push(
            object["broken"]
                .as_str()
                .ok_or("a line has no text under `broken`")?
                .to_owned(),
        );
    }
    let mut out = io::stdout();
    writeln!(out, "mode\tlines\tprograms\tp50\tp99\tmost heap")?;
    for mode in Mode::ALL {
        let measured: Vec<_> = programs
            .iter()
            .map(|program| (program.lines().count(), measure(mode, program)))
            .collect();
        for (name, lines) in [("40-60", 40..=60), ("all", 0..=usize::MAX)] {
            let (mut times, heaps): (Vec<_>, Vec<_>) = measured
                .iter()
                .filter(|row| lines.contains(&row.0))
                .map(|row| row.1)
                .unzip();
            let Some(heap) = heaps.into_iter().max() else {
                continue;
            };
            times.sort_unstable();
            let [p50, p99] =
                [50, 99].map(|percent| times[(times.len() * percent).div_ceil(100) - 1]);
            writeln!(
                out,
                "{}\t{name}\t{}\t{p50:.2?}\t{p99:.2?}\t{:.2} MB",
                mode.name(),
                times.len(),
                heap as f64 / 1e6
            )?;
        }
    }
    Ok(())
}
