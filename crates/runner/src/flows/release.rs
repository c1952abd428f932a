//! Whether the ledger supports a release of the project as it is now. It reads and hashes, and runs only the tools' version commands.

use std::path::{Path, PathBuf};

use benchclaim_claim::{Blocker, ReleaseHistory, Requirement, Support};
use benchclaim_ledger::{AllowedSigners, Line};
use benchclaim_types::Nanos;
use benchclaim_types::fs::folder_of;
use benchclaim_types::git::{self, Past};
use chrono::Utc;

use super::present::Here;
use super::{Needed, Runner};
use crate::base::RunError;
use crate::plan::Config;
use crate::record::record_abandoned;

/// What the flags of `bench gate` add to `[release]`. Of two bounds, the stricter counts.
pub struct ReleaseOptions {
    /// Know the project's own programs by the source tree.
    pub by_source: bool,
    /// The greatest age of a claim.
    pub max_age: Option<Nanos>,
    /// How many independent replays must agree.
    pub replays: usize,
    /// The file of the keys that are trusted, as it is at `base`.
    pub allowed_signers: Option<PathBuf>,
    /// The git ref that the change is based on.
    pub base: Option<String>,
}

impl Runner<'_> {
    /// Each claim that a release needs, with what the ledger says to it.
    #[doc(hidden)]
    pub fn release(
        &self,
        config: &Config,
        options: &ReleaseOptions,
    ) -> Result<Vec<(Needed, Support)>, RunError> {
        let (context, release) = (self.context(), config.release());
        git::refusal(&context.project.folder).map_or(Ok(()), Err)?;
        let mut needed = config.needed_claims(context)?;
        let (file, allowed) = allowed_signers(options, config)?.unzip();
        let repository = config.repository(context.project, context.ledger);
        let repository = repository.map(|it| it.ignoring(file.as_slice(), &[]));
        let here = Here::new(context.project, context.ledger, repository)?;
        // A run that was killed is an attempt too.
        record_abandoned(context.ledger, self.watcher)?;
        let by_source = options.by_source || release.by_source;
        let max_age = options.max_age.into_iter().chain(release.max_age).min();
        let mut requirements = Vec::new();
        for Needed { plan, unhashed, .. } in &mut needed {
            unhashed.take_if(|_| by_source);
            requirements.push(Requirement {
                today: plan,
                present: &here,
                by_source,
                max_age: max_age.map(|age| (Utc::now(), age)),
                replays: release.replays.max(options.replays),
                replayable: release.replayable,
            });
        }
        // Git unpacks the earlier versions on one processor, while the lines are weighed.
        let ledger = context.ledger;
        let (lost, history) = std::thread::scope(|scope| {
            let lost = scope.spawn(|| ledger.lost_lines());
            let history = ReleaseHistory::read(ledger, &requirements, allowed.as_ref());
            (
                lost.join()
                    .unwrap_or_else(|it| std::panic::resume_unwind(it)),
                history,
            )
        });
        let lost: Vec<_> = lost?.iter().map(Line::id).collect();
        let mut history = history?;
        if !history.faults.is_empty() {
            let remedy = "git's history has lines that the file has lost; bring them back with `bench ledger restore`";
            history
                .faults
                .extend((!lost.is_empty()).then(|| remedy.to_owned()));
            return Err(RunError::Unverified(history.faults));
        }
        if let Some(why) = history.unjudged() {
            let problem =
                format!("{why}; it may be a loss, so gate with the release of bench that wrote it");
            return Err(RunError::config(context.ledger.path().display(), problem));
        }
        let mut support: Vec<_> = history.support().collect();
        for support in support.iter_mut().filter(|_| !lost.is_empty()) {
            let lines = lost.clone();
            support.blockers.insert(0, Blocker::LostLines { lines });
        }
        Ok(needed.into_iter().zip(support).collect())
    }
}

/// The file of the keys that the base trusts, and those keys. The base's own `bench.toml` names their file, if no flag does, so
/// that a change can neither add a key nor drop the demand.
fn allowed_signers(
    options: &ReleaseOptions,
    config: &Config,
) -> Result<Option<(PathBuf, AllowedSigners)>, RunError> {
    let named = |config: &Config| config.release().allowed_signers.clone();
    let Some(base) = &options.base else {
        let problem = "[release] allowed_signers is read from the base of a change; name that with --base, such as --base origin/main";
        return named(config).map_or(Ok(None), |_| Err(config.refuse(problem)));
    };
    let refuse = |problem| RunError::config(format!("--base {base}"), problem);
    let at_base = |path: &Path| match git::file_at(base, path).map_err(RunError::io(path))? {
        Past::NoCommit => Err(refuse(format!(
            "this is no commit here; {}",
            git::NO_COMMIT
        ))),
        Past::NoFile => Ok(None),
        Past::File(copy) => Ok(Some(copy)),
    };
    let then = at_base(config.path())?.map(|copy| Config::load(copy.path()));
    let in_config = then.transpose()?.as_ref().and_then(named).or(named(config));
    let in_config = in_config.map(|path| folder_of(config.path()).join(path));
    let Some(path) = options.allowed_signers.clone().or(in_config) else {
        return Ok(None);
    };
    let lacking = || {
        refuse(format!(
            "{base} has no {}; commit it there first",
            path.display()
        ))
    };
    let read = AllowedSigners::read(at_base(&path)?.ok_or_else(lacking)?.path(), Utc::now());
    let place = format!("{} at {base}", path.display());
    read.map(|keys| Some((path, keys)))
        .map_err(|why| RunError::config(place, why))
}
