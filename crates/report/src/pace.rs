//! Ratios in the words that people use: "3.4× as fast", and not "0.294× the time".

use benchclaim_gate::{Clock, TimeRatio};

use crate::figures::percent;

/// A factor to about two digits, and to three near 1. `round` says which way.
fn rounded(factor: f64, round: fn(f64) -> f64) -> String {
    let decimals = match factor {
        10.0.. => 0,
        2.0.. => 1,
        0.1.. => 2,
        _ => (1.0 - factor.log10().floor()).clamp(0.0, 12.0) as usize,
    };
    let scale = 10_f64.powi(decimals as i32);
    // An inverse such as 1 / 0.2 must not be rounded past the factor that it stands for.
    let digits = (factor * scale * 1e6).round() / 1e6;
    format!("{:.decimals$}×", round(digits) / scale)
}

pub(crate) fn factor(ratio: f64) -> String {
    rounded(ratio, f64::round)
}

/// A factor that the user set, with no digits added.
pub(crate) fn setting(ratio: f64) -> String {
    format!("{}×", (ratio * 1e4).round() / 1e4)
}

/// `3.4× as fast`, or `1.8× as long`.
pub(crate) fn pace(ratio: f64) -> String {
    match ratio <= 1.0 {
        true => format!("{} as fast", factor(1.0 / ratio)),
        false => format!("{} as long", factor(ratio)),
    }
}

/// The bound on a ratio of times, as `at least 2× as fast`.
pub(crate) fn bound(ratio: f64) -> String {
    match ratio <= 1.0 {
        true => format!("at least {} as fast", setting(1.0 / ratio)),
        false => format!("at most {} as long", setting(ratio)),
    }
}

/// What a clock measures.
pub(crate) fn clock_name(clock: Clock) -> &'static str {
    match clock {
        Clock::Wall => "time",
        Clock::Cpu => "CPU time",
        Clock::Warm => "warm time",
    }
}

/// What follows a figure that is not by the wall clock.
pub(crate) fn by_clock(clock: Clock) -> &'static str {
    match clock {
        Clock::Wall => "",
        Clock::Cpu => " in CPU time",
        Clock::Warm => " in warm time, loading left out",
    }
}

/// The better and the worse end of the interval, rounded outwards, in the terms of the figure's [`pace`].
fn ends(time: &TimeRatio) -> Option<[String; 2]> {
    let (low, high) = (time.low?, time.high?);
    Some(match time.ratio <= 1.0 {
        true => [
            rounded(1.0 / low, f64::ceil),
            rounded(1.0 / high, f64::floor),
        ],
        false => [rounded(low, f64::floor), rounded(high, f64::ceil)],
    })
}

/// The end of the interval that is certified, as `at least 3.1×, 99%`.
pub(crate) fn assurance(time: &TimeRatio) -> Option<String> {
    let [_, worse] = ends(time)?;
    let side = if time.ratio <= 1.0 { "least" } else { "most" };
    Some(format!("at {side} {worse}, {}", percent(time.confidence)))
}

/// The worse end of an interval, as a number of times as fast.
pub(crate) fn at_least(high: f64) -> String {
    format!("at least {} as fast", rounded(1.0 / high, f64::floor))
}

/// Both ends, as `3.1× to 3.6×, 99%`.
pub(crate) fn interval(time: &TimeRatio) -> Option<String> {
    let [better, worse] = ends(time)?;
    let level = percent(time.confidence);
    match time.ratio <= 1.0 {
        _ if better == worse => assurance(time),
        true => Some(format!("{worse} to {better}, {level}")),
        false => Some(format!("{better} to {worse}, {level}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_reads_as_people_say_it() {
        let said = [0.294, 0.009, 0.96, 1.0, 1.849, 12.4].map(pace);
        let wanted = [
            "3.4× as fast",
            "111× as fast",
            "1.04× as fast",
            "1.00× as fast",
            "1.85× as long",
            "12× as long",
        ];
        assert_eq!(said, wanted);
        assert_eq!(factor(0.0812), "0.081×");
        assert_eq!(bound(0.5), "at least 2× as fast");
        assert_eq!(bound(1.1), "at most 1.1× as long");
    }

    #[test]
    fn a_bound_is_never_rounded_in_the_engines_favour() {
        assert_eq!(rounded(3.19, f64::floor), "3.1×");
        assert_eq!(rounded(1.001, f64::ceil), "1.01×");
        assert_eq!(rounded(1.0 / (1.0 / 4.9), f64::floor), "4.9×");
    }
}
