//! `bench replay`.

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use benchclaim_claim::{Agreement, Plan};
use benchclaim_ledger::Signer;
use benchclaim_runner::{Consent, ReplayOptions, bundled_line};
use benchclaim_types::Digest;

use crate::context::{Context, record_of, require_sound};
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// An id or its prefix, a file that holds one line, a bundle, or -
    pub(super) line: String,
    /// A checkout, git URL or bundle that has the source [default: this repository, or the line's remote]
    #[arg(long, value_name = "PATH")]
    from: Option<String>,
    /// Show every command, fetch and mount, and run nothing
    #[arg(long)]
    plan: bool,
    /// Agree to the plan with this digest, in place of a yes at the terminal
    #[arg(long, value_name = "DIGEST")]
    allow: Option<Digest>,
    /// Run the tools and their setup with no confinement; the line records that
    #[arg(long)]
    unconfined: bool,
    /// Take only the commit from --from or this repository, as a stranger would, and no file that git lacks
    #[arg(long)]
    commit_only: bool,
    /// A folder in which to find corpus files and models by hash; repeat for more
    #[arg(long = "mirror", value_name = "DIR")]
    mirrors: Vec<PathBuf>,
    #[command(flatten)]
    sign: crate::signing::SignArgs,
}

fn obtain(consent: &Consent, args: &Args) -> Result<()> {
    let again = format!(
        "read it with --plan, and agree with --allow {}",
        consent.digest
    );
    match args.allow {
        Some(digest) if digest == consent.digest => Ok(()),
        Some(_) => Err(Failure::new(
            "--allow names another plan than this line's; read the plan with --plan",
        )),
        None if args.line == "-" || !stdin().is_terminal() => Err(Failure::new(format_args!(
            "a replay runs somebody else's commands, so it needs your consent to its plan; {again}"
        ))),
        None => {
            print::note(format_args!(
                "{consent}\n\nRun this{}? [y/N]",
                if args.unconfined { ", UNCONFINED" } else { "" }
            ));
            let mut answer = String::new();
            stdin().read_line(&mut answer).map_err(Failure::stdin)?;
            let yes = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
            yes.then_some(())
                .ok_or_else(|| Failure::new("nothing was run"))
        }
    }
}

impl Args {
    /// Obtains the user's consent to `plan`, and gives the options and the signer of its run. With `--plan` it only prints the plan.
    pub(super) fn agreed(
        self,
        consent: &Consent,
        plan: &Plan,
        context: &Context,
    ) -> Result<Option<(ReplayOptions<'static>, Option<Signer>)>> {
        if self.plan {
            context.answer(consent, consent)?;
            return Ok(None);
        }
        if let Some(why) = (!self.unconfined
            && (consent.has_setup() || plan.conditions.container.is_none()))
        .then(benchclaim_exec::confinement)
        .and_then(std::result::Result::err)
        {
            return Err(Failure::new(format_args!(
                "{why}; if you trust the line's commands, run them with --unconfined"
            )));
        }
        obtain(consent, &self)?;
        let signer = self.sign.proven_signer()?;

        let mut options = ReplayOptions {
            from: self
                .from
                .or_else(|| bundled_line(Path::new(&self.line)).map(|_| self.line.clone())),
            unconfined: self.unconfined,
            commit_only: self.commit_only,
            ..ReplayOptions::default()
        };
        options.fetch.mirrors = self.mirrors;
        options.fetch.cache = benchclaim_corpus::default_cache();
        options.fetch.generators = super::corpus::generators();
        Ok(Some((options, signer)))
    }
}

pub fn run(args: Args, context: &Context) -> Result {
    let line = context.line(&args.line)?;
    require_sound(&line)?;
    let original = record_of(&line)?;
    let consent = Consent::of(line.id(), &original.plan);
    let Some((options, signer)) = args.agreed(&consent, &original.plan, context)? else {
        return Ok(Exit::Yes);
    };
    let mut finished =
        context.with_runner(true, |runner| runner.replay(line.id(), &original, &options))?;
    let appended = context.append(&mut finished, signer.as_ref())?;
    let record = &finished.record;
    crate::job_summary::add_run(&appended, None, true);
    context.tell(&appended, record, |it| {
        benchclaim_report::summary(it, Some(appended.id()), None) + &benchclaim_report::replayed(it)
    })?;
    Ok(
        match record.replay.as_ref().map(|replay| replay.agreement) {
            Some(Agreement::Agrees) => Exit::Yes,
            Some(Agreement::Disagrees) => Exit::No,
            _ => Exit::Undecided,
        },
    )
}
