//! `bench ledger retract` and `attest`.

use std::path::PathBuf;

use benchclaim_claim::RemarkError;
use benchclaim_ledger::{Line, Signer};

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;
use crate::signing::SignArgs;

#[derive(clap::Args)]
pub struct RetractArgs {
    /// An id or its prefix, a file that holds one line, or -
    line: String,
    /// The reason, which is shown wherever the line is
    #[arg(long, value_name = "TEXT")]
    why: String,
    #[command(flatten)]
    sign: SignArgs,
}

#[derive(clap::Args)]
pub struct AttestArgs {
    /// An id or its prefix, a file that holds one line, or -
    #[arg(value_name = "LINE", required = true)]
    lines: Vec<String>,
    /// The SSH key: a private key, or the public half of one in ssh-agent
    #[arg(long, value_name = "KEY")]
    sign: PathBuf,
}

pub fn retract(args: RetractArgs, context: &Context) -> Result {
    let (target, signer) = (own_line(&args.line, context)?, args.sign.signer());
    let why = context
        .project()?
        .publishable(&context.secrets(), &args.why);
    let line = benchclaim_claim::retract(&context.ledger(), &target, &why, signer.as_ref());
    tell(&[line.map_err(refused)?], "withdraws", context)
}

pub fn attest(args: AttestArgs, context: &Context) -> Result {
    let targets = args.lines.iter().map(|line| own_line(line, context));
    let targets: Vec<Line> = targets.collect::<Result<_>>()?;
    let lines = benchclaim_claim::attest(&context.ledger(), &targets, &Signer::new(args.sign));
    tell(&lines.map_err(refused)?, "vouches for", context)
}

/// The line that `argument` names, which must be in the ledger.
fn own_line(argument: &str, context: &Context) -> Result<Line> {
    Ok(context
        .existing_ledger()?
        .find(&context.line(argument)?.id().to_string())?)
}

fn refused(error: RemarkError) -> Failure {
    match error {
        RemarkError::Ledger(error) => error.into(),
        error => Failure::of(matches!(error, RemarkError::Refuted(..)), error),
    }
}

fn tell(appended: &[Line], verb: &str, context: &Context) -> Result {
    for line in appended {
        let target = line.target().map(|id| id.short()).unwrap_or_default();
        let id = line.id().short();
        match context.json {
            true => print::exact(line)?,
            false => print::text(format_args!("Appended line {id}, which {verb} {target}."))?,
        }
    }
    Ok(Exit::Yes)
}
