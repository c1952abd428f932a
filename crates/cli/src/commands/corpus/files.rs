//! `bench corpus verify`, `fetch` and `pin`: the commands that hash a corpus's files.

use std::path::PathBuf;

use benchclaim_corpus::{
    Change, Corpus, CorpusError, FetchOptions, Fetched, Generator, Repinned, Split, default_cache,
};
use benchclaim_tasks::TaskError;
use benchclaim_types::fs::write_atomic;
use serde_json::json;

use super::meter::metered;
use super::summary::{self, warned};
use super::{answer, counted};
use crate::context::Context;
use crate::exit::{Exit, Failure, Result};
use crate::print;

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// The corpus's manifest
    manifest: PathBuf,
}

#[derive(clap::Args)]
pub struct FetchArgs {
    /// The corpus's manifest
    manifest: PathBuf,
    /// A folder in which to find files by hash, under any names
    #[arg(long, value_name = "DIR")]
    mirror: Vec<PathBuf>,
    /// Put this variable in place of {secret:NAME} in the sources' addresses; repeat for more
    #[arg(long = "secret", value_name = "NAME")]
    secrets: Vec<String>,
    /// Use no network
    #[arg(long)]
    offline: bool,
    /// Where downloads are kept by hash [default: $BENCH_CACHE, or bench in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// List the sources that would be used, and fetch nothing
    #[arg(long)]
    plan: bool,
}

#[derive(clap::Args)]
pub struct PinArgs {
    /// The corpus's manifest
    manifest: PathBuf,
    /// Also accept files that have changed, and raise the version
    #[arg(long)]
    update: bool,
}

/// The generators that a manifest's sources may name.
pub fn generators() -> Vec<&'static dyn Generator> {
    vec![
        #[cfg(feature = "repair")]
        &benchclaim_tasks::repair::Generator,
    ]
}

pub(super) fn verify(args: &VerifyArgs, context: &Context) -> Result {
    let corpus = warned(Corpus::load(&args.manifest)?);
    match benchclaim_tasks::find(&corpus.manifest().task) {
        Err(absent @ TaskError::NotBuilt(..)) => print::warning(absent),
        Err(unknown) => return Err(TaskError::input(args.manifest.display(), unknown).into()),
        Ok(_) => {}
    }
    corpus
        .require(Split::Holdout)
        .err()
        .into_iter()
        .for_each(print::warning);
    let drift = metered(|progress| corpus.verify_with(progress)).err();
    let files = drift.as_ref().map_or(&[][..], |drift| &drift.files);
    if files.iter().any(|file| file.change == Change::Escapes) {
        corpus.refuse_links_out()?;
    }
    if context.json {
        let mut json = summary::identity(corpus.manifest());
        json["ok"] = json!(drift.is_none());
        json["drift"] = json!(files);
        print::json(&json)?;
    } else if drift.is_none() {
        print::text(format_args!(
            "{}\nEvery pinned file matches its hash.",
            summary::headline(corpus.manifest())
        ))?;
    }
    drift.map_or(Ok(Exit::Yes), |drift| Err(CorpusError::from(drift).into()))
}

pub(super) fn fetch(args: FetchArgs, context: &Context) -> Result {
    let corpus = warned(Corpus::open(&args.manifest)?);
    if args.plan {
        let planned = corpus.planned_fetches();
        let mut lines: Vec<_> = planned.iter().map(ToString::to_string).collect();
        lines.extend(
            planned
                .is_empty()
                .then(|| "No source would be used.".to_owned()),
        );
        return answer(context, &lines, &json!({ "planned": planned }));
    }
    let (mirrors, cache) = (args.mirror, args.cache.or_else(default_cache));
    let secret = |name: String| match std::env::var(&name) {
        Ok(value) => Ok((name, value.trim().to_owned())),
        Err(_) => Err(Failure::new(
            "--secret takes the name of a variable that is set; export it",
        )),
    };
    let secrets: Vec<_> = args
        .secrets
        .into_iter()
        .map(secret)
        .collect::<Result<_>>()?;
    let result = metered(|progress| {
        let options = FetchOptions {
            mirrors,
            cache,
            generators: generators(),
            progress,
            offline: args.offline,
        };
        corpus.fetch_with_secrets(&options, &secrets)
    });
    if let Err(CorpusError::Fetch(unfetched)) = &result {
        let failures: Vec<_> = unfetched.failures.iter().map(ToString::to_string).collect();
        answer(
            context,
            &[],
            &json!({ "ok": false, "drift": unfetched.drift.files, "failures": failures }),
        )?;
    }
    let fetched @ Fetched {
        present,
        cached,
        mirrored,
        sourced,
    } = result?;
    let lines = [
        format!(
            "Fetched {} into {}",
            counted(cached + mirrored + sourced, "file"),
            corpus.root().display()
        ),
        format!(
            "{cached} from the cache, {mirrored} from mirrors, {sourced} from sources; {present} already there."
        ),
    ];
    answer(context, &lines, &json!({ "ok": true, "fetched": fetched }))
}

pub(super) fn pin(args: &PinArgs, context: &Context) -> Result {
    let Repinned {
        manifest,
        text,
        added,
        updated,
        ..
    } = Repinned::of(&args.manifest, args.update)?;
    let mut lines: Vec<_> = updated
        .iter()
        .map(|path| format!("Changed: {path}"))
        .collect();
    if added.is_empty() && updated.is_empty() {
        let hint = if args.update {
            ""
        } else {
            "; --update accepts files that have changed"
        };
        lines.push(format!(
            "Nothing to pin in {}{hint}.",
            args.manifest.display()
        ));
    } else {
        write_atomic(&args.manifest, text.as_bytes()).map_err(Failure::io(&args.manifest))?;
        lines.push(format!(
            "Pinned {} in {}",
            counted(added.len() + updated.len(), "file"),
            args.manifest.display()
        ));
        lines.push(summary::headline(&manifest));
    }
    let mut json = summary::identity(&manifest);
    json["added"] = json!(added);
    json["updated"] = json!(updated);
    answer(context, &lines, &json)
}
