//! The claims that a release needs, as `bench.toml` would make them now. No tool is built, and only version commands are run.

use std::path::PathBuf;

use benchclaim_claim::Plan;
use benchclaim_corpus::Corpus;
use benchclaim_ledger::Ledger;

use crate::base::RunError;
use crate::plan::{Choice, Config};
use crate::site::pins::{Pinner, pinnable, pinned};
use crate::site::{Context, Project, Site, Venue};

/// One claim that a release needs.
pub struct Needed {
    /// Its plan. A tool that cannot be hashed here has no pins.
    pub plan: Plan,
    /// The manifest of its corpus.
    pub manifest: PathBuf,
    /// Whether `bench claim` must be told the engine.
    pub names_engine: bool,
    /// Why the engine cannot be hashed, if it cannot.
    pub unhashed: Option<RunError>,
}

impl Config {
    /// A claim for each corpus under `[release] require`, and for each engine unless the corpus names one.
    pub(super) fn needed_claims(&self, context: Context<'_>) -> Result<Vec<Needed>, RunError> {
        let (project, ledger) = (context.project, context.ledger);
        if self.release().require.is_empty() {
            return Err(self.refuse("it names no claim that a release needs; add `[release]` with `require = [\"NAME\"]`, where NAME is a corpus",
            ));
        }
        let (repository, mut pinner, mut needed) = (
            self.repository(project, ledger),
            Pinner::default(),
            Vec::new(),
        );
        for name in &self.release().require {
            let (corpus, manifest) = self.required_corpus(name, ledger)?;
            let engines: Vec<_> = match self
                .corpora
                .get(name)
                .and_then(|table| table.engine.as_ref())
            {
                Some(engine) => vec![engine],
                None => self
                    .engines
                    .iter()
                    .filter(|tool| tool.task == corpus.manifest().task)
                    .map(|tool| &tool.spec.name)
                    .collect(),
            };
            if engines.is_empty() {
                return Err(self.refuse(format!(
                    "{name:?} is required, and no engine does its task; add an [[engine]]"
                )));
            }
            for &engine in &engines {
                let choice = Choice {
                    engine: Some(engine.clone()),
                    ..Choice::default()
                };
                let mut plan = self.plan(project, &corpus, &choice)?;
                let unhashed = hash_tools(&mut plan, project, &mut pinner)?;
                if pinned(&plan).any(|(spec, _)| spec.version_command.is_some()) {
                    let site = Site::open(context, &plan, &corpus)?;
                    site.ask_versions(&mut plan, &mut *context.executor(&site.venue)?)?;
                }
                if let Some(repository) = &repository {
                    repository.describe(project, &mut plan, &self.path, Some(&manifest))?;
                }
                plan.tools.extend(self.baseline(project, &plan, &choice)?);
                needed.push(Needed {
                    plan,
                    manifest: manifest.clone(),
                    names_engine: engines.len() > 1,
                    unhashed,
                });
            }
        }
        Ok(needed)
    }

    /// The corpus called `name`: in `corpora/`, or else where the latest claim on it found it.
    fn required_corpus(&self, name: &str, ledger: &Ledger) -> Result<(Corpus, PathBuf), RunError> {
        let folder = self.path.parent().unwrap_or("".as_ref());
        let usual = folder.join("corpora").join(format!("{name}.toml"));
        let manifest = |values: &[serde_json::Value]| {
            values
                .get(1)?
                .as_str()
                .filter(|_| values[0] == name)
                .map(|path| folder.join(path))
        };
        let recorded = match usual.is_file() {
            true => Vec::new(),
            false => ledger.sift(&["/plan/corpus/name", "/plan/corpus/manifest"], manifest)?,
        };
        let found = [usual.clone()]
            .into_iter()
            .chain(recorded.into_iter().rev().map(|(_, path)| path))
            .find(|path| path.is_file());
        let lacking = || {
            format!(
                "{name:?} is required, and {} is not there; import it, or mend [release] require",
                usual.display()
            )
        };
        let path = found.ok_or_else(|| self.refuse(lacking()))?;
        let corpus = Corpus::load(&path)?;
        let own = &corpus.manifest().name;
        if own != name {
            let problem = format!(
                "{name:?} is required, and the corpus in {} is called {own:?}; write that name under [release] require, or rename the corpus",
                path.display()
            );
            return Err(self.refuse(problem));
        }
        Ok((corpus, path))
    }
}

/// Pins each tool that can be hashed, and gives the reason if the engine cannot.
fn hash_tools(
    plan: &mut Plan,
    project: &Project,
    pinner: &mut Pinner,
) -> Result<Option<RunError>, RunError> {
    let venue = Venue::of(plan, project, &project.bench)?;
    venue.record(&mut plan.conditions);
    let mut unhashed = None;
    for (index, (spec, pins)) in pinnable(plan).enumerate() {
        // Hashing needs no secret. Of any tool but the engine, the files that are at hand will do.
        let mut at_hand = benchclaim_claim::Spec {
            secrets: Vec::new(),
            ..spec.clone()
        };
        at_hand
            .files
            .retain(|path, _| index == 0 || project.locate(spec, path).exists());
        match pinner.pin(&venue, project, &at_hand) {
            Ok(found) => *pins = Some(found),
            Err(error @ RunError::Tool { .. }) => {
                unhashed = unhashed.or((index == 0).then_some(error))
            }
            Err(error) => return Err(error),
        }
    }
    Ok(unhashed)
}
