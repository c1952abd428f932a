//! The steps of a scenario that find out what its tools do: the comparison with a baseline, the search
//! for kept results, and the last look at the files.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use benchclaim_claim::{Cache, Pins, Spec, UsedAs};
use benchclaim_exec::Tracing;
use benchclaim_gate::{Kinship, Standing};
use benchclaim_types::Nanos;

use super::drive::{Items, Rules, Work, time_idle};
use super::padding::Padding;
use super::pass::{Pass, Phase};
use super::stage::{Original, Stage};
use super::watch::Sight;
use super::{Contest, Rig};
use crate::base::paths::relative;
use crate::base::{RunError, scratch};
use crate::site::pins::{Pinner, pinned};

/// No interpreter takes half of this time to start.
const QUICK: Nanos = Nanos::millis(400);

impl Contest<'_> {
    /// After the rounds, runs one more traced pass of each tool that could have used what earlier passes left behind.
    pub(super) fn look_for_state(&mut self, rig: &mut Rig<'_>) -> Result<(), RunError> {
        let is_moot = self.is_over() || self.has_nothing_to_time();
        let anybody = self.observed.iter().any(|seen| seen.sight.leaves_files);
        for tool in 0..self.drivers.len() {
            let sight = &self.observed[tool].sight;
            let is_engine = self.plan.tools[tool].standing == Standing::Engine;
            let may_keep = sight.leaves_files || (is_engine && anybody);
            let may_have_kept = is_engine && sight.used.iter().any(|used| used.is_loose);
            let is_open = !is_moot
                && sight.is_traced
                && sight.conduct.state.is_empty()
                && self.cache() != Some(Cache::Warm);
            let step = format!("{} state {tool}", self.part);
            if !is_open
                || !(may_keep || may_have_kept)
                || rig.interrupted
                || !self.can_run(tool)
                || self.recall(rig, &step, &[tool], false)?.is_some()
            {
                continue;
            }
            let mut passes: Vec<_> = self.drivers.iter().map(|_| None).collect();
            let mut pass = match may_keep {
                true => self.traced(rig, tool, &[Phase::Probe])?.unwrap_or_default(),
                false => Pass::default(),
            };
            let sight = pass.sight.get_or_insert_default();
            if may_have_kept && sight.conduct.state.is_empty() && !rig.interrupted {
                sight.conduct.state = self.filled_earlier(rig, tool)?;
            }
            passes[tool] = Some(pass);
            self.note(rig, &step, &passes)?;
            self.absorb(passes, false);
        }
        for (tool, seen) in self.plan.tools.iter().zip(&mut self.observed) {
            let mut results = rig.watch.left(&tool.spec);
            results.extend(seen.sight.conduct.state.iter().cloned());
            seen.sight.unpin(&results);
        }
        Ok(())
    }

    /// Times a start that does nothing for each tool that is so quick that its start may be most of its time.
    pub(super) fn time_idle_starts(&mut self, rig: &mut Rig<'_>) -> Result<(), RunError> {
        let allowed = Nanos(QUICK.0.saturating_mul(rig.stage.len() as u64));
        let is_raced = self.drivers.len() > 1 && !rig.interrupted && self.plan.policy.rule > 1;
        // Tools that share an interpreter and its variables share its time.
        let mut known = HashMap::new();
        for (driver, seen) in self.drivers.iter().zip(&mut self.observed) {
            let is_quick = is_raced && seen.rounds.iter().any(|times| times.wall < allowed);
            let Some(job) = driver
                .iter()
                .find_map(|it| it.idle_job().filter(|_| is_quick))
            else {
                continue;
            };
            seen.idle_start = match known.entry((job.argv.clone(), job.env.clone())) {
                Entry::Occupied(time) => *time.get(),
                Entry::Vacant(place) => *place.insert(time_idle(&job, &mut *rig.executor)?),
            };
        }
        Ok(())
    }

    /// The loose files of `tool` that belong to a cache which was filled before this run.
    ///
    /// Such a cache is only read, as a model is. So the tool gets an input that it cannot have seen,
    /// and a cache shows itself by taking in the answer.
    fn filled_earlier(&mut self, rig: &mut Rig<'_>, tool: usize) -> Result<Vec<String>, RunError> {
        let (spec, subject) = (&self.plan.tools[tool].spec, rig.subject);
        let with_input = (0..rig.stage.len()).filter(|&clip| rig.stage.has_input(clip));
        let smallest = with_input.min_by_key(|&clip| rig.stage.size(clip));
        let Some((clip, driver)) = smallest.zip(self.drivers[tool].as_mut()) else {
            return Ok(Vec::new());
        };
        rig.stage.restore(clip)?;
        let (path, began) = (rig.stage.path(clip), SystemTime::now());
        // Most formats pass over white space at the end, and the clock makes this run of it new.
        let stamp = began
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_micros();
        let ending = (0..32).map(|bit| if stamp >> bit & 1 == 0 { b' ' } else { b'\t' });
        let ending: Vec<u8> = ending.chain([b'\n']).collect();
        let input = |_| {
            let (path, ending) = (path.to_owned(), ending.clone());
            Ok(Original::Lengthened { path, ending })
        };
        let folder = rig.site.aside.join("unseen");
        let pass = driver.pass(Work {
            executor: &mut *rig.executor,
            stage: &mut Stage::new(folder.clone(), 1, false, Box::new(input))?,
            items: Items {
                id: &|_| "unseen",
                fields: &|_| subject.task.fields(subject.clips[clip]),
                extension: subject.task.output_extension(),
            },
            rules: Rules {
                tracing: Tracing::Opens,
                padding: Some(Padding::default()),
                ..Rules::default()
            },
        })?;
        scratch::remove(&folder)?;
        rig.stage.forget();
        rig.interrupted |= pass.interrupted;

        // A cache may spread its entries over two levels of folders. A folder that every pass writes to holds logs.
        let project = rig.site.context.project;
        let is_shared = |folder: &&std::path::Path| {
            project.folder.starts_with(folder)
                || project.home.iter().any(|home| home.starts_with(folder))
                || std::env::temp_dir().starts_with(folder)
        };
        let mut written = rig
            .watch
            .lasting(&pass.traces.whole.unwrap_or_default(), began);
        written.retain(|path| {
            path.parent()
                .is_some_and(|folder| !rig.watch.has_leftovers_in(folder))
        });
        let is_beside = |path: &PathBuf| {
            written.iter().any(|new| {
                let is_alike = new.extension() == path.extension()
                    && new.iter().count() == path.iter().count();
                let mut folders = new
                    .ancestors()
                    .skip(2)
                    .take(2)
                    .take_while(|it| !is_shared(it));
                is_alike
                    && (new.parent() == path.parent()
                        || folders.any(|folder| path.starts_with(folder)))
            })
        };
        let loose = self.observed[tool]
            .sight
            .used
            .iter()
            .filter(|used| used.is_loose);
        let kept: Vec<_> = loose
            .filter_map(|used| project.place_of(spec, &used.file))
            .filter(is_beside)
            .collect();
        let kept: Vec<_> = kept
            .iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        written.extend(kept.iter().cloned());
        rig.watch.remember(&written)?;
        Ok(kept.iter().map(|path| rig.watch.name(spec, path)).collect())
    }

    /// Marks a baseline whose race with the engine would show nothing.
    pub(super) fn compare_with_baseline(&mut self, rig: &Rig<'_>) {
        let tools = &self.plan.tools;
        let Some((index, at)) = (tools.iter().enumerate())
            .find_map(|(index, tool)| Some((index, tool.spec.at.as_ref()?)))
        else {
            return;
        };
        let Some((own, other)) = tools[0]
            .pins
            .as_ref()
            .zip(tools[index].pins.as_ref())
            .filter(|_| self.plan.policy.rule > 1)
        else {
            return;
        };
        let (engine, now, then) = (
            &tools[0].spec,
            &self.observed[0].sight,
            &self.observed[index].sight,
        );
        let is_traced = [now, then]
            .iter()
            .all(|sight| sight.is_traced && sight.conduct.untraced.is_none());
        let files = |sight: &Sight| -> Vec<_> {
            let files = sight.used.iter().map(|used| used.file.clone());
            files
                .filter(|file| file.used_as != UsedAs::System)
                .collect()
        };
        let same_work =
            engine.has_work_of(&tools[index].spec) && engine.setup == tools[index].spec.setup;
        let same_pins = (&own.programs, &own.files) == (&other.programs, &other.files);
        let project = rig.site.context.project;
        let changes =
            (rig.watch.repository).and_then(|it| it.source_changes_since(&at.commit, is_traced));
        // A file that has come or gone changes the listing of its folder, or of one above it.
        let is_listed = |path: &PathBuf| {
            let name = relative(&project.folder, path);
            let earlier = project.locate(&tools[index].spec, &name);
            let new = path.ancestors().zip(earlier.ancestors());
            let new = new.take_while(|(now, then)| now.exists() != then.exists());
            let mut folders = new.filter_map(|(path, _)| path.parent());
            folders.any(|folder| now.listed.contains(&relative(&project.folder, folder)))
        };
        let same_files = same_work
            && same_pins
            && (!is_traced || files(now) == files(then))
            && !changes.iter().flatten().any(is_listed);
        // Markdown is no part of the source, so it must be the same wherever the engine reads it.
        let same_texts = || {
            let texts = |sight| {
                Vec::from_iter(
                    files(sight)
                        .into_iter()
                        .filter(|file| file.is_own() && file.path.to_lowercase().ends_with(".md")),
                )
            };
            texts(now) == texts(then)
        };
        let same_source =
            same_work && changes.is_some_and(|files| files.is_empty()) && same_texts();

        let is_own = |name: &String| {
            name == "{bench}"
                || (project.locate(engine, name).canonicalize())
                    .is_ok_and(|path| path.starts_with(project.top()))
        };
        let uses_project = files(now).iter().any(|file| file.is_own())
            || own
                .programs
                .iter()
                .chain(&own.files)
                .any(|pin| is_own(&pin.path))
            || engine.drive.is_paid();
        let is_installed = now.used.iter().any(|used| used.is_installed);
        self.observed[index].sight.conduct.kinship = match () {
            () if then.reads_today || (same_files && !uses_project) => Some(Kinship::Outside),
            () if same_source
                && now.untracked.is_empty()
                && !self.plan.source.iter().any(|it| it.dirty && !same_files) =>
            {
                Some(Kinship::Unchanged)
            }
            () if same_files && is_installed => Some(Kinship::Outside),
            () if same_files && is_traced && !engine.drive.is_paid() => Some(Kinship::Unchanged),
            () => None,
        };
    }

    /// Hashes all files again after the last round, and notes those that have changed.
    pub(super) fn hash_again(&mut self, rig: &mut Rig<'_>) -> Result<(), RunError> {
        if self.plan.policy.rule == 1 {
            return Ok(());
        }
        rig.watch.remember(&Default::default())?;
        let (site, mut pinner) = (rig.site, Pinner::default());
        let project = site.context.project;
        let mut named = |(spec, was): (&Spec, &Pins)| match pinner.pin(&site.venue, project, spec) {
            Ok(now) => {
                let all = was.programs.iter().chain(&was.files);
                let gone =
                    all.filter(|pin| !now.programs.contains(pin) && !now.files.contains(pin));
                gone.map(|pin| pin.path.clone()).collect()
            }
            Err(RunError::FileChanged { path, .. }) => vec![path],
            Err(_) => vec![format!("a file of {}", spec.name)],
        };
        let mut changed: Vec<String> = pinned(self.plan)
            .filter(|(spec, _)| !spec.drive.is_paid())
            .flat_map(&mut named)
            .collect();
        for (tool, seen) in self.plan.tools.iter().zip(&mut self.observed) {
            seen.sight.hash_again(project, &tool.spec);
            for helper in &self.plan.helpers {
                if let Some(sight) = seen.helpers.get_mut(&helper.spec.name) {
                    sight.hash_again(project, &helper.spec);
                    changed.append(&mut sight.conduct.changed);
                }
            }
        }
        // Where a tool's files were not seen, the source tree stands in for them.
        let is_unseen = self
            .observed
            .iter()
            .any(|seen| seen.sight.conduct.untraced.is_some());
        let code = self.plan.source.as_ref().and_then(|source| source.code);
        if let Some((repository, code)) = rig.watch.repository.zip(code).filter(|_| is_unseen) {
            changed.extend((repository.code()? != code).then(|| "the source tree".to_owned()));
        }
        if let Some(first) = self.observed.first_mut() {
            first.sight.conduct.changed.append(&mut changed);
        }
        Ok(())
    }
}
