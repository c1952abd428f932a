//! `bench ledger import`.

use std::path::{Path, PathBuf};

use benchclaim_claim::{ImportNote, Imported};
use benchclaim_ledger::Ledger;
use benchclaim_types::Limit;
use benchclaim_types::text::counted;

use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::options::EncodingFlag;
use crate::print;
use crate::signing::SignArgs;

#[derive(clap::Args)]
pub struct Args {
    /// The other ledger, a file that holds one line, or -
    file: PathBuf,
    /// The tool that wrote it
    #[arg(long, value_name = "TOOL", default_value = "bench")]
    from: Tool,
    #[command(flatten)]
    encoding: EncodingFlag,
    #[command(flatten)]
    sign: SignArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Tool {
    /// Replays and challenges, which keep their ids and signatures
    Bench,
    /// FFai's records, which never count as claims
    Ffai,
}

pub fn run(args: Args, context: &Context) -> Result {
    let (ledger, signer, file) = (context.ledger(), args.sign.signer(), args.file.as_path());
    let (report, remedy) = match args.from {
        Tool::Bench => {
            let theirs = match file == Path::new("-") {
                true => Ledger::of_bytes(file, read(file)?),
                false => file
                    .metadata()
                    .map(|_| Ledger::at(file))
                    .map_err(Failure::io(file))?,
            };
            let report = Imported::replays(&theirs, &ledger, signer.as_ref())?;
            (report, "for FFai's ledger add --from ffai")
        }
        Tool::Ffai => {
            let bytes = read(file)?;
            let text = args.encoding.get().decode(&bytes);
            let text = text.map_err(Failure::at(file.display()))?;
            let report = Imported::ffai(&text, &ledger, signer.as_ref())?;
            (report, "for a ledger of bench leave out --from")
        }
    };
    let name = file.display();
    if report.imported + report.already == 0 && !report.tampered {
        let why = match report.refused.first() {
            Some(first) if first.message.contains("it challenges line") => {
                format!(": {}", first.message)
            }
            Some(first) => format!(": {}; {remedy}", first.message),
            None => "; for lines other than replays and challenges use `bench ledger merge`".into(),
        };
        return Err(Failure::new(format!("{name} holds nothing to import{why}")));
    }
    for ImportNote { message, .. } in &report.refused {
        print::error(format_args!("{name}: {message}"));
    }
    context.answer(&report, summary(&report))?;
    Ok(match (report.tampered, report.refused.is_empty()) {
        (true, _) => Exit::Integrity,
        (false, false) => Exit::CouldNot,
        (false, true) => Exit::Yes,
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    if path != Path::new("-") {
        return Limit::FILE.read(path).map_err(Failure::io(path));
    }
    let piped = Limit::FILE.read_from(std::io::stdin());
    piped.map_err(Failure::stdin)
}

fn summary(report: &Imported) -> String {
    let mut text = format!("Imported {}.", counted(report.imported, "line"));
    for (count, label) in [
        (report.already, "Already in the ledger"),
        (
            report.passed_over,
            "Passed over, as neither replays nor challenges, or as withdrawn",
        ),
        (
            report.uncheckable.len(),
            "With a verdict, and no figures to check it by",
        ),
    ] {
        text.extend((count > 0).then(|| format!("\n{label}: {count}.")));
    }
    for ImportNote { line, message } in &report.flagged {
        text += &format!("\nFlagged line {line}: {message}.");
    }
    text
}
