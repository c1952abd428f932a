//! `bench ledger retract` and `attest`.

use std::path::PathBuf;

use benchclaim_claim::{Judgement, Remarks, rejudge};
use benchclaim_ledger::{Id, Kind, LedgerError, Line, Signer};
use serde_json::Map;

use super::{SignArgs, now};
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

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
    #[arg(long, alias = "key", value_name = "KEY")]
    sign: PathBuf,
}

pub fn retract(args: RetractArgs, context: &Context) -> Result {
    let target = own_line(&args.line, context)?;
    let id = target.id().short();
    if args.why.trim().is_empty() {
        return Err(Failure::new(
            "--why is empty; say why the line is withdrawn",
        ));
    }
    if target.kind() == Some(Kind::Retract) {
        return Err(Failure::new(format_args!(
            "line {id} is a retraction, which stands; make the claim again instead"
        )));
    }
    if let Some((by, why)) = Remarks::in_ledger(&context.ledger())?.retraction(target.id()) {
        return Err(Failure::new(format_args!(
            "line {id} is already withdrawn, by line {0}: {why}; to sign that, run `bench ledger attest {0} --sign KEY`",
            by.short()
        )));
    }
    append(
        Kind::Retract,
        target.id(),
        Some(args.why.trim()),
        args.sign.signer().as_ref(),
        context,
    )?;
    Ok(Exit::Yes)
}

pub fn attest(args: AttestArgs, context: &Context) -> Result {
    let targets: Vec<Line> = args
        .lines
        .iter()
        .map(|line| own_line(line, context))
        .collect::<Result<_>>()?;
    for target in &targets {
        if let Judgement::Refuted(why) = rejudge(target) {
            return Err(Failure::of(
                true,
                format_args!(
                    "line {} does not verify, so it was not attested: {why}",
                    target.id().short()
                ),
            ));
        }
    }
    let signer = Signer::new(args.sign);
    targets
        .iter()
        .try_for_each(|target| append(Kind::Attest, target.id(), None, Some(&signer), context))?;
    Ok(Exit::Yes)
}

/// The line that `argument` names, which must be in the ledger.
fn own_line(argument: &str, context: &Context) -> Result<Line> {
    Ok(context
        .existing_ledger()?
        .find(&context.line(argument)?.id().to_string())?)
}

/// A remark is cheap to make again, so if it cannot be signed it is not written.
fn append(
    kind: Kind,
    target: Id,
    why: Option<&str>,
    signer: Option<&Signer>,
    context: &Context,
) -> Result<()> {
    let ledger = context.ledger();
    let mut fields = Map::from_iter([
        ("target".into(), target.to_string().into()),
        ("time".into(), now().into()),
    ]);
    fields.extend(why.map(|why| ("why".into(), why.into())));
    let mut line = Line::seal(kind, &ledger.heads()?, fields).map_err(LedgerError::Unwritable)?;
    if let Some(signer) = signer {
        signer.sign_line(&mut line).map_err(LedgerError::from)?;
    }
    ledger.append_line(&line)?;
    if context.json {
        return print::exact(line);
    }
    let verb = if kind == Kind::Retract {
        "withdraws"
    } else {
        "vouches for"
    };
    print::text(format_args!(
        "Appended line {}, which {verb} {}.",
        line.id().short(),
        target.short()
    ))
}
