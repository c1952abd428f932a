//! The flags that choose lines, for `log` and `report`.

use benchclaim_claim::{Filter, Status};
use benchclaim_ledger::Kind;
use benchclaim_types::Nanos;
use chrono::{DateTime, Days, NaiveDate, NaiveTime, Utc};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters (repeat one to allow more values)")]
pub struct FilterArgs {
    /// Only this corpus, by its name or its manifest's path
    #[arg(long, value_name = "NAME")]
    corpus: Vec<String>,
    /// Only this engine
    #[arg(long, value_name = "NAME")]
    engine: Vec<String>,
    /// Only runs with this reference
    #[arg(long, value_name = "NAME")]
    reference: Vec<String>,
    /// Only this task
    #[arg(long)]
    task: Vec<String>,
    /// Only runs of the commit with these first digits
    #[arg(long, value_name = "HASH")]
    commit: Vec<String>,
    /// Only runs that stand so today: pass, fail, undecided, interrupted, baseline, retracted or unverified
    #[arg(long,  value_parser = status)]
    outcome: Vec<Status>,
    /// Only this kind of line: claim, replay, challenge, retract, attest or import
    #[arg(long, value_parser = kind)]
    kind: Vec<Kind>,
    /// Only lines from this time on: a UTC date, an RFC 3339 time, or an age such as 36h or 7d
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, 0))]
    since: Option<DateTime<Utc>>,
    /// Only lines before this time, or up to the end of this date
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| moment(text, 1))]
    until: Option<DateTime<Utc>>,
}

fn status(text: &str) -> Result<Status, &'static str> {
    Ok(match text.to_lowercase().as_str() {
        "pass" => Status::Holds,
        "fail" => Status::Fails,
        "undecided" => Status::Undecided,
        "interrupted" => Status::Interrupted,
        "baseline" => Status::Baseline,
        "retracted" => Status::Retracted,
        "unverified" => Status::Unverified,
        _ => {
            return Err(
                "choose pass, fail, undecided, interrupted, baseline, retracted or unverified",
            );
        }
    })
}

fn kind(text: &str) -> Result<Kind, String> {
    serde_json::from_value(text.to_lowercase().into()).map_err(|error| error.to_string())
}

/// A time. A date stands for the midnight `days_after` days after its start.
fn moment(text: &str, days_after: u64) -> Result<DateTime<Utc>, &'static str> {
    let date = || {
        Some(
            text.parse::<NaiveDate>()
                .ok()?
                .checked_add_days(Days::new(days_after))?
                .and_time(NaiveTime::MIN)
                .and_utc(),
        )
    };
    let days_ago = || Utc::now().checked_sub_days(Days::new(text.strip_suffix('d')?.parse().ok()?));
    let age = || Some(Utc::now() - std::time::Duration::from(text.parse::<Nanos>().ok()?));
    let found = text
        .parse()
        .ok()
        .or_else(date)
        .or_else(days_ago)
        .or_else(age);
    found.ok_or("write it like 2026-03-01, 2026-03-01T09:30:00Z or 7d")
}

impl From<FilterArgs> for Filter {
    fn from(args: FilterArgs) -> Self {
        Self {
            corpora: args.corpus,
            engines: args.engine,
            references: args.reference,
            tasks: args.task,
            commits: args.commit,
            statuses: args.outcome,
            kinds: args.kind,
            since: args.since,
            until: args.until,
        }
    }
}
