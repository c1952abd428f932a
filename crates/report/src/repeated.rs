//! The words for functions and servers, whose times are those of one call or one request, and for
//! races that should have been of functions.

use benchclaim_claim::{Drive, Record};
use benchclaim_gate::{Clock, ToolEvidence, Traffic};
use benchclaim_types::{Bytes, Nanos};

use crate::figures::{counted, percent, shown};

/// A request to a served tool takes up to half of this time with no work at all.
const BARE_REQUESTS: Nanos = Nanos(60_000);

/// A rate to three digits, as `41,200` or `3.75`.
pub(crate) fn rate(value: f64) -> String {
    if value < 99.95 {
        return format!("{value:.*}", if value < 9.995 { 2 } else { 1 });
    }
    let unit = 10_f64.powf(value.log10().floor() - 2.0).max(1.0);
    let digits = format!("{:.0}", (value / unit).round() * unit);
    let groups = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy);
    Vec::from_iter(groups).join(",")
}

/// The requests a second, with their interval.
pub(crate) fn requests_a_second(traffic: &Traffic) -> Option<String> {
    let interval = traffic
        .interval
        .map(|it| (rate(it.low), rate(it.high), percent(it.level)));
    let interval = interval.map(|(low, high, level)| format!(" ({low} to {high}, {level})"));
    Some(rate(traffic.requests_per_second?) + &interval.unwrap_or_default())
}

/// The input that a tool gets through in a second, if its clips have a size.
pub(crate) fn input_a_second(tool: &ToolEvidence) -> Option<String> {
    let rate = tool.timing.bytes_per_second.filter(|rate| *rate > 0.0);
    rate.map(|rate| Bytes(rate as u64).to_string())
}

/// What follows a ratio of the times of `tool`, if they are not the usual ones.
pub(crate) fn basis(tool: &ToolEvidence) -> &'static str {
    match &tool.timing.traffic {
        Some(Traffic { rate: Some(_), .. }) => " in mean latency",
        None if tool.timing.repeats.is_some() => " per call",
        _ => "",
    }
}

/// The figures of `engine` that its ratio does not tell, each beside that of any `rival`.
pub(crate) fn figures(
    engine: &ToolEvidence,
    rival: Option<&ToolEvidence>,
    clips: u64,
) -> Option<String> {
    let both = |(before, after): (&str, &str), figure: &dyn Fn(&ToolEvidence) -> Option<String>| {
        let against = rival.and_then(figure).map(|it| format!(" against {it}"));
        Some(format!(
            "{before}{}{after}{}",
            figure(engine)?,
            against.unwrap_or_default()
        ))
    };
    let of_traffic = |words, figure: fn(&Traffic) -> Option<String>| {
        both(words, &|tool| figure(tool.timing.traffic.as_ref()?))
    };
    let all = match &engine.timing.traffic {
        Some(traffic) if traffic.first_token.is_some() => vec![
            of_traffic(("", " tokens a second"), |it| {
                it.tokens_per_second.map(rate)
            }),
            of_traffic(("first token in ", ""), |it| {
                Some(it.first_token?.p50_ns.to_string())
            }),
        ],
        Some(traffic) => vec![
            of_traffic(("", " requests a second"), |it| {
                it.requests_per_second.map(rate)
            })
            .filter(|_| traffic.rate.is_none()),
            of_traffic(("p50 ", ""), |it| Some(it.latency?.p50_ns.to_string())),
            of_traffic(("p99 ", ""), |it| Some(it.latency?.p99_ns.to_string())),
        ],
        None if engine.timing.repeats.is_some() && clips == 1 && rival.is_some() => {
            vec![both(("", ""), &|tool| {
                Some(tool.timing.rounds?.median_ns.to_string())
            })]
        }
        None => Vec::new(),
    };
    let all = Vec::from_iter(all.into_iter().flatten());
    (!all.is_empty()).then(|| all.join(", "))
}

/// What a reader must know of the load or the calls of `tool`.
pub(crate) fn conditions(tool: &ToolEvidence) -> Vec<String> {
    let load = tool
        .timing
        .traffic
        .as_ref()
        .map(|traffic| match traffic.rate {
            Some(fixed) => format!("at {} requests a second", rate(fixed)),
            None => format!("on {}", counted(traffic.connections, "connection")),
        });
    let remembers = (tool.conduct.first_call_ns)
        .map(|first| format!("it keeps results between calls, and a first call takes {first}"));
    load.into_iter().chain(remembers).collect()
}

/// The doubt about a server whose figures are those of the load generator.
pub(crate) fn generator_bound(tool: &ToolEvidence) -> Option<String> {
    (tool.is_generator_bound())
        .then(|| format!("the load generator was the limit for {}", tool.name))
}

pub(crate) const GENERATOR_ADVICE: &str = "pin the servers to fewer processors than the machine has, use requests that are more work, or compare latencies at a lower fixed rate";
pub(crate) const REMEMBERS_ADVICE: &str = "turn its cache off, or give it a copy if it changes its argument; or, if that time is a one-off start, call it once on other data while it loads";

/// A header and a row for each of `tools`, if they are servers. The first column is text.
pub(crate) fn traffic_table(tools: &[ToolEvidence]) -> Option<Vec<Vec<String>>> {
    let mut all = tools
        .iter()
        .filter_map(|tool| tool.timing.traffic.as_ref())
        .peekable();
    all.peek()?;
    let has_tokens = all.any(|traffic| traffic.first_token.is_some());
    let header = match has_tokens {
        true => [
            "server",
            "requests a second",
            "first token",
            "tokens a second",
            "errors",
        ],
        false => ["server", "requests a second", "p50", "p99", "errors"],
    };
    let row = |tool: &ToolEvidence| {
        let own = tool.timing.traffic.clone().unwrap_or_default();
        let [first, second] = match has_tokens {
            true => [
                shown(own.first_token.map(|it| it.p50_ns)),
                shown(own.tokens_per_second.map(rate)),
            ],
            false => [
                own.latency.map(|it| it.p50_ns),
                own.latency.map(|it| it.p99_ns),
            ]
            .map(shown),
        };
        vec![
            tool.name.clone(),
            shown(requests_a_second(&own)),
            first,
            second,
            own.errors.to_string(),
        ]
    };
    Some(
        [header.map(Into::into).into()]
            .into_iter()
            .chain(tools.iter().map(row))
            .collect(),
    )
}

pub(crate) const OVERHEAD_ADVICE: &str =
    "to time a function alone, use `bench race --python`, or give the tools a function_command";

/// Says which of `tools` spend most of their time on being started or asked, if any does.
pub(crate) fn overhead(
    record: &Record,
    scenario: Option<&str>,
    tools: &[ToolEvidence],
) -> Option<String> {
    let (clips, clock) = (
        record.evidence.clips.max(1),
        record.plan.policy.of_part(scenario).speed.clock,
    );
    let own = |(tool, planned): (&ToolEvidence, &benchclaim_claim::Tool)| {
        let (name, timing) = (&tool.name, &tool.timing);
        let (whole, warm) = (timing.end_to_end_ns?, timing.warm_ns?);
        let a_clip = Nanos(warm.0 / clips);
        match (planned.spec.drive, timing.idle_start_ns, timing.load_ns) {
            (Drive::Command, Some(idle), _) if idle + idle >= a_clip => Some(format!(
                "{name} takes {a_clip} a run, and a start that does nothing takes {idle}"
            )),
            (Drive::Serve, _, Some(load)) if clock != Clock::Warm && load + load >= whole => Some(
                format!("{name} takes {whole} a round, and {load} of that is loading"),
            ),
            (Drive::Serve, ..) if a_clip <= BARE_REQUESTS => Some(format!(
                "{name} takes {a_clip} a request, of which most is the asking"
            )),
            _ => None,
        }
    };
    let is_raced = tools.len() > 1 && !record.is_of_earlier_rule();
    let raced = (tools.iter().zip(&record.plan.tools))
        .filter(|(tool, _)| tool.standing != benchclaim_gate::Standing::Context);
    let all = Vec::from_iter(raced.filter_map(own));
    (is_raced && !all.is_empty())
        .then(|| format!("This race is mostly overhead: {}.", all.join("; ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_has_three_digits() {
        let said = [0.5, 37.46, 99.96, 999.7, 41_249.0, 1_234_567.0].map(rate);
        assert_eq!(
            said,
            ["0.50", "37.5", "100", "1,000", "41,200", "1,230,000"]
        );
    }
}
