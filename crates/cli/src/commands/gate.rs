//! `bench gate`. It reads and hashes, and runs no tool.

use std::path::{Path, PathBuf};

use benchclaim_claim::{ReleaseHistory, Requirement, Support};
use benchclaim_ledger::AllowedSigners;
use benchclaim_runner::{Config, Needed};
use benchclaim_types::Nanos;
use benchclaim_types::fs::folder_of;
use chrono::Utc;
use serde::Serialize;

use super::ledger::git::Revision;
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// Know the engine by the source tree, for builds that are not reproducible
    #[arg(long)]
    by_source: bool,
    /// The greatest age of a claim, such as 30d
    #[arg(long, value_name = "DURATION")]
    max_age: Option<Nanos>,
    /// How many imported replays by different people must agree
    #[arg(long, value_name = "N")]
    replays: Option<usize>,
    /// Trust only what a key in this file vouches for. It is read as it is at --base
    #[arg(long, value_name = "FILE", requires = "base")]
    allowed_signers: Option<PathBuf>,
    /// The git ref that the change is based on. Trusted signers are read from it, and not from the change
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

/// One requirement, and what the ledger says to it.
#[derive(Serialize)]
struct Answer {
    corpus: String,
    engine: String,
    met: bool,
    #[serde(flatten)]
    support: Support,
    /// The command that makes the claim.
    command: String,
    /// The blockers in words, each with its remedy.
    messages: Vec<String>,
}

/// `text` as one word of a POSIX shell.
fn quoted(text: &str) -> String {
    let plain = !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./@:+".contains(c));
    if plain {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

fn command(needed: &Needed, engine: &str, context: &Context) -> String {
    let path = |path: &Path| quoted(&path.to_string_lossy());
    let unusual = |flag: &str, given: &Path, usual: &str| {
        (given != Path::new(usual)).then(|| format!(" {flag} {}", path(given)))
    };
    let flags = [
        needed
            .names_engine
            .then(|| format!(" --engine {}", quoted(engine))),
        unusual("--config", &context.config_path, "bench.toml"),
        unusual("--ledger", &context.ledger_path, "ledger.jsonl"),
    ];
    format!(
        "bench claim --corpus {}{}",
        path(&needed.manifest),
        flags.into_iter().flatten().collect::<String>()
    )
}

/// The keys that the base trusts. The base's own `bench.toml` names their file, if no flag does, so
/// that a change can neither add a key nor drop the demand.
fn allowed_signers(args: &Args, config: &Config) -> Result<Option<AllowedSigners>> {
    let at_base = |base: &str, path: &Path| {
        let revision = Revision::find(base, path);
        revision
            .ok_or_else(|| {
                Failure::new(format_args!(
                    "--base {base}: this is no commit here; git must be installed, and a shallow clone must fetch it first"
                ))
            })?
            .copy()
    };
    let named = |config: &Config| config.release().allowed_signers.clone();
    let Some(base) = &args.base else {
        let problem = "[release] allowed_signers is read from the base of a change; name that with --base, such as --base origin/main";
        return named(config).map_or(Ok(None), |_| Err(Failure::new(problem)));
    };
    let then = at_base(base, config.path())?
        .map(|copy| Config::load(copy.path()))
        .transpose()?;
    let in_config = then
        .as_ref()
        .and_then(named)
        .or_else(|| named(config))
        .map(|path| folder_of(config.path()).join(path));
    let Some(path) = args.allowed_signers.clone().or(in_config) else {
        return Ok(None);
    };
    let copy = at_base(base, &path)?.ok_or_else(|| {
        Failure::new(format_args!(
            "{base} has no {}; commit it there first",
            path.display()
        ))
    })?;
    let read = AllowedSigners::read(copy.path(), Utc::now());
    read.map(Some)
        .map_err(|error| Failure::new(format_args!("{} at {base}: {error}", path.display())))
}

pub fn run(args: Args, context: &Context) -> Result {
    let (config, ledger) = (context.config()?, context.ledger());
    let (release, needed) = (
        config.release(),
        config.needed_claims(&context.project()?, &ledger)?,
    );
    // A run that was killed is an attempt too.
    let progress = crate::progress::Progress::new();
    benchclaim_runner::record_abandoned(&ledger, &|event| progress.watch(event))?;
    let by_source = args.by_source || release.by_source;
    let max_age = args.max_age.into_iter().chain(release.max_age).min();
    let requirements: Vec<_> = needed
        .iter()
        .map(|needed| Requirement {
            today: &needed.plan,
            by_source,
            max_age: max_age.map(|age| (Utc::now(), age)),
            replays: release.replays.max(args.replays.unwrap_or(0)),
        })
        .collect();
    let allowed = allowed_signers(&args, &config)?;
    let history = ReleaseHistory::read(&ledger, &requirements, allowed.as_ref())?;
    if !history.faults.is_empty() {
        return Err(Failure::of(
            true,
            format_args!(
                "the ledger cannot support a release until it verifies:\n{}",
                history.faults.join("\n")
            ),
        ));
    }
    if let Some(why) = history.unjudged() {
        return Err(Failure::new(format_args!(
            "{}: {why}; it may be a loss, so gate with the release of bench that wrote it",
            context.ledger_path.display()
        )));
    }
    let answer = |(needed, support): (&Needed, Support)| {
        let engine = needed
            .plan
            .engine()
            .map(|engine| engine.spec.name.clone())
            .unwrap_or_default();
        let command = command(needed, &engine, context);
        let unhashed = needed
            .unhashed
            .iter()
            .filter(|_| !by_source)
            .map(|why| format!("{why}\n    → build it first, or use --by-source"));
        let blockers = support
            .blockers
            .iter()
            .map(|blocker| benchclaim_report::blocker(blocker, &command));
        let messages = unhashed
            .chain(blockers.map(|said| {
                format!(
                    "{}\n    → {}",
                    said.finding,
                    said.advice.unwrap_or_default()
                )
            }))
            .collect();
        Answer {
            corpus: needed.plan.corpus.name.clone(),
            engine,
            met: support.blockers.is_empty(),
            support,
            command,
            messages,
        }
    };
    let answers: Vec<Answer> = needed.iter().zip(history.support()).map(answer).collect();
    let ok = answers.iter().all(|answer| answer.met);
    crate::job_summary::add(|| in_markdown(&answers, ok));
    if context.json {
        print::json(&serde_json::json!({ "ok": ok, "requirements": answers }))?;
    } else {
        print::text(in_words(&answers, ok))?;
    }
    Ok(if ok { Exit::Yes } else { Exit::No })
}

fn in_markdown(answers: &[Answer], ok: bool) -> String {
    let row = |answer: &Answer| {
        let (status, detail) = match answer.support.claim.filter(|_| answer.met) {
            Some(line) => ("✅ met", format!("line {} holds", line.short())),
            None => ("❌ blocked", answer.messages.join(" ").replace("\n   ", "")),
        };
        vec![
            format!("{} on {}", answer.engine, answer.corpus),
            status.into(),
            detail,
            answer.support.attempts.to_string(),
        ]
    };
    let table = benchclaim_report::markdown::table(
        &["requirement", "status", "why", "attempts"],
        3,
        answers.iter().map(row),
    );
    format!(
        "## The release {}\n\n{table}",
        if ok { "may go" } else { "is blocked" }
    )
}

fn in_words(answers: &[Answer], ok: bool) -> String {
    let row = |Answer {
                   corpus,
                   engine,
                   met,
                   support,
                   messages,
                   ..
               }: &Answer| match support.claim.filter(|_| *met) {
        Some(line) => format!(
            "✓ {engine} on {corpus}: line {} holds (attempts: {})\n",
            line.short(),
            support.attempts
        ),
        None => format!("✗ {engine} on {corpus}:\n  {}\n", messages.join("\n  ")),
    };
    answers.iter().map(row).collect::<String>()
        + if ok {
            "The release may go."
        } else {
            "The release is blocked."
        }
}
