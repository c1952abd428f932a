//! Adds a race to `bench.toml`, and writes its corpus. Nothing that is there already is changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use benchclaim_claim::race::Raced;
use benchclaim_corpus::Corpus;
use benchclaim_tasks::Compare;
use benchclaim_types::fs::{folder_of, read_text, write_atomic};
use benchclaim_types::{Nanos, saved};
use toml::Value;

use super::bounds;
use crate::base::RunError;
use crate::plan::race::{Entrant, Race};
use crate::plan::{Config, as_key};

/// A saved tool may take this many times its slowest run, if that is beyond the usual minute.
const PATIENCE: u64 = 10;

/// Where a race will be saved.
pub(super) struct Saving<'a> {
    pub(super) name: &'a str,
    config: &'a Path,
    pub(super) manifest: PathBuf,
    /// The keys of its table that do not depend on the result.
    keys: Vec<String>,
    /// Whether the config has tools of the same task, whose claims must not take in the new ones.
    is_shared: bool,
}

fn existing(config: &Path) -> Result<String, RunError> {
    let text = config.exists().then(|| read_text(config)).transpose();
    Ok(text.map_err(RunError::io(config))?.unwrap_or_default())
}

impl<'a> Saving<'a> {
    /// Finds out, before anything is timed, whether `race` can be saved as `name`. It renames those of
    /// `entrants` whose names `config` has already.
    pub(super) fn plan(
        race: &Race,
        name: &'a str,
        config: &'a Path,
        entrants: &mut [Entrant],
    ) -> Result<Self, RunError> {
        let refuse = |problem: String| Err(RunError::config("--save", problem));
        let manifest = folder_of(config)
            .join("corpora")
            .join(format!("{name}.toml"));
        let manifest = manifest.strip_prefix(".").unwrap_or(&manifest).to_owned();
        let before = Config::parse(&existing(config)?, config)?;
        if race.comparer()?.mode == Compare::None {
            return refuse("a claim checks its outputs; choose another mode than --compare none, or add --check".into());
        }
        if manifest.exists()
            || before
                .corpora
                .keys()
                .any(|it| saved::composed(it) == saved::composed(name))
        {
            let (manifest, config) = (manifest.display(), config.display());
            return refuse(format!(
                "{name:?} is taken; choose another name, or remove {manifest} and its tables in {config}"
            ));
        }
        let project = folder_of(config)
            .canonicalize()
            .map_err(RunError::io(config))?;
        let holds = |input: &PathBuf| project.join("corpora").starts_with(input);
        if let Some(input) = race.clip_input()?.filter(holds) {
            return refuse(format!(
                "{} would hold its own manifest and ledger, and change with every claim; race in a folder within it, or from the folder above",
                input.display()
            ));
        }

        let is_shared =
            (before.engines.iter().chain(&before.references)).any(|it| it.task == race.task());
        for entrant in entrants.iter_mut() {
            if before.place_of(&entrant.name).is_some() {
                entrant.name += &format!(" ({name})");
            }
        }
        let names: Vec<&str> = entrants.iter().map(|it| it.name.as_str()).collect();
        let mut keys = vec![
            format!("engine = {}", Value::from(names[0])),
            format!("references = {}", Value::from(names[1..].to_vec())),
        ];
        keys.extend((!before.scenarios.is_empty()).then(|| "scenario = []".to_owned()));
        let saving = Self {
            name,
            config,
            manifest,
            keys,
            is_shared,
        };
        saving.text(entrants, &[])?;
        Ok(saving)
    }

    /// The config with the tables of the race at its end, and `more` keys for its corpus.
    fn text(&self, entrants: &[Entrant], more: &[String]) -> Result<String, RunError> {
        let before = existing(self.config)?;
        let tools = entrants
            .iter()
            .enumerate()
            .map(|(at, it)| it.table(at == 0));
        let keys = [&self.keys, more].concat().join("\n");
        let tables = format!(
            "{}\n[corpus.{}]\n{keys}\n",
            tools.collect::<String>(),
            as_key(self.name)
        );
        let text = match before.as_str() {
            "" => tables.trim_start().to_owned(),
            _ if before.contains("\r\n") => before + &tables.replace('\n', "\r\n"),
            _ => before + &tables,
        };
        let unfit = |error| {
            format!(
                "the race does not fit at the end of the config ({error}); name another file with --config"
            )
        };
        Config::parse(&text, self.config)
            .map_err(|error| RunError::config("--save", unfit(error)))?;
        Ok(text)
    }

    /// Writes both files, with the bounds that `raced` supports, and gives the manifest.
    pub(super) fn write(
        self,
        race: &Race,
        mut entrants: Vec<Entrant>,
        corpus: &Corpus,
        raced: &Raced,
        warmups: Option<u32>,
    ) -> Result<PathBuf, RunError> {
        for (tool, entrant) in entrants.iter_mut().enumerate() {
            let runs = || raced.cases.iter().flat_map(|case| &case.lanes[tool].runs);
            let slowest = runs().map(|run| run.wall.as_secs_f64().ceil() as u64).max();
            let needed = Some(slowest.unwrap_or(0) * PATIENCE).filter(|seconds| *seconds > 60);
            entrant.set("on_request", self.is_shared.then_some(true));
            entrant.set_timeout(race.timeout.or(needed.map(Nanos::secs)));
            // A claim is not made with every failure ignored, but with the statuses that were seen.
            if race
                .exit_codes
                .as_ref()
                .is_some_and(|codes| codes.len() > usize::from(u8::MAX))
            {
                let seen: BTreeSet<i32> = runs().filter_map(|run| run.status).chain([0]).collect();
                entrant.set("exit_codes", (seen.len() > 1).then(|| Vec::from_iter(seen)));
            }
        }
        let mut keys = Vec::from_iter(
            warmups
                .filter(|it| *it > 1)
                .map(|it| format!("warmups = {it}")),
        );
        keys.extend(bounds::of(&raced.record));
        let text = self.text(&entrants, &keys)?;
        // A config that is a link stays one.
        let config = self.config.canonicalize().unwrap_or(self.config.to_owned());
        for (path, text) in [
            (&self.manifest, corpus.manifest().to_toml()),
            (&config, text),
        ] {
            write_atomic(path, text.as_bytes()).map_err(RunError::io(path))?;
        }
        Ok(self.manifest)
    }
}
