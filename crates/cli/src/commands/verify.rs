//! `bench verify`. It never runs or fetches anything.

use std::path::PathBuf;

use benchclaim_ledger::{AllowedSigners, Since, Trust};
use benchclaim_runner::{Depth, Leaks, Verification, bundled_evidence};
use benchclaim_types::text::printable;
use chrono::Utc;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct Args {
    /// An id or its prefix, a file that holds one line, or - [default: the whole ledger]
    line: Option<String>,
    /// Also work the pooled figures out again from the evidence files
    #[arg(long)]
    deep: bool,
    /// Look for leaks in the lines and their evidence, in place of verifying: exit 1 for a credential or a user's folder, and 3 for quoted text to read
    #[arg(long, conflicts_with_all = ["deep", "since", "allowed_signers"])]
    secrets: bool,
    /// Fail if a line or signature is gone since this git revision, checkpoint file or older copy
    #[arg(long, value_name = "REF", conflicts_with = "line")]
    since: Option<String>,
    /// Fail unless a key in this file, in ssh-keygen's format, vouches for each line
    #[arg(long, value_name = "FILE")]
    allowed_signers: Option<PathBuf>,
}

fn trust(args: &Args, context: &Context) -> Result<Trust> {
    let (mut trust, path) = (Trust::default(), context.ledger_path.display());
    if let Some(file) = &args.allowed_signers {
        trust.allowed = Some(AllowedSigners::read(file, Utc::now()).map_err(Failure::new)?);
    }
    if let Some(name) = &args.since {
        let since = Since::find(name, &context.ledger())
            .map_err(|why| Failure::of(why.is_integrity(), format!("--since {name}: {why}")))?;
        if trust.since.insert(since).is_empty() {
            print::warning(format!(
                "{name} has no {path}, so there is nothing to compare with"
            ));
        }
    }
    Ok(trust)
}

fn secrets(line: Option<&str>, context: &Context) -> Result {
    let found = match line {
        Some(line) => Leaks::of_line(
            &context.line(line)?,
            &context.ledger().evidence(),
            &context.secrets(),
        ),
        None => Leaks::of_ledger(&context.existing_ledger()?, &context.secrets())?,
    };
    let (exit, conclusion) = match (found.leaks.is_empty(), found.quotes.is_empty()) {
        (false, _) => (
            Exit::No,
            "That looks like a leak. Replace each such key: what was pushed stays in every copy.",
        ),
        (true, false) => (
            Exit::Undecided,
            "Nothing looks like a credential. Read the quoted text, which may be private.",
        ),
        (true, true) => (
            Exit::Yes,
            "Nothing looks like a leak. A secret of no known form is found only while its variable is set.",
        ),
    };
    let findings = found.quotes.iter().chain(&found.leaks);
    let findings: String = findings.map(|it| format!("{}\n", it.message)).collect();
    context.answer(&found, findings + conclusion)?;
    Ok(exit)
}

pub fn run(args: Args, context: &Context) -> Result {
    if args.secrets {
        return secrets(args.line.as_deref(), context);
    }
    let ledger = context.ledger();
    let bundle = args.line.as_ref().filter(|_| args.deep);
    let bundle = bundle.map(|path| bundled_evidence(path.as_ref()));
    let (_unpacked, bundled) = bundle.transpose()?.flatten().unzip();
    let evidence = args.deep.then(|| bundled.unwrap_or(ledger.evidence()));
    let (evidence, trust) = (evidence.as_ref(), trust(&args, context)?);
    let found = match &args.line {
        Some(line) => Verification::of_line(&context.line(line)?, &ledger, evidence, &trust)?,
        // Against an earlier state, even a missing ledger can be judged.
        None if args.since.is_some() => Verification::of_ledger(&ledger, evidence, &trust)?,
        None => Verification::of_ledger(&context.existing_ledger()?, evidence, &trust)?,
    };
    if let Some(problem) = &found.damage {
        let path = ledger.path().display();
        print::warning(format!(
            "{path} is damaged, so a retraction may be missed: {problem}"
        ));
    }
    let findings = found.problems.iter().chain(&found.unchecked);
    let findings: String = findings.map(|it| format!("{}\n", it.message)).collect();
    context.answer(&found, findings + &conclusion(&found, &args))?;
    Ok(match (found.ok, found.problems.is_empty()) {
        (true, _) => Exit::Yes,
        (false, true) => Exit::Undecided,
        (false, false) => Exit::Integrity,
    })
}

fn conclusion(found: &Verification, args: &Args) -> String {
    let Verification { lines, upheld, .. } = found;
    let counts = format!("Lines read: {lines}. Verdicts upheld: {upheld}.");
    let mut said = vec![match (
        found.id.map(|id| id.short()),
        found.problems.is_empty(),
        found.outcome,
    ) {
        (None, false, _) => return format!("The ledger does not verify. {counts}"),
        (Some(id), false, _) => return format!("Line {id} does not verify."),
        (None, true, _) => format!("The ledger is intact. {counts}"),
        (Some(id), true, None) => format!("Line {id} is intact."),
        (Some(id), true, Some(it)) => format!("Line {id} is intact. Its verdict, {it}, is upheld."),
    }];
    said.extend(
        (found.retracted.iter()).map(|why| format!("It was RETRACTED: {}", printable(why))),
    );
    said.extend((found.signed_by.iter()).map(|key| format!("Signed by {key}.")));
    said.extend((args.since.iter()).map(|name| format!("Nothing is gone since {name}.")));
    said.extend((args.allowed_signers.iter()).map(|_| "Allowed signers vouch for it.".into()));
    said.extend(found.depth.map(|depth| String::from(match depth {
        Depth::Intact => "Depth: intact only; a verdict could not be judged.",
        Depth::ReJudged => "Depth: re-judged, from the line alone. --deep reads the evidence files; `bench replay` runs the tools.",
        Depth::ReAggregated => "Depth: re-aggregated, from the evidence files. Only `bench replay` runs the tools.",
    })));
    said.join("\n")
}
