//! The task as the registry knows it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use benchclaim_corpus::{Clip, Content, Corpus, Draft, DraftClip, Split};
use benchclaim_gate::{Metric, Metrics, Spend};
use benchclaim_scoring::{
    Case, Definition, Driver, DriverRequest, Flaw, Input, Options, Resampler, ScoreError, Scored,
    Scorer, Task, TaskError, metrics, parse_options,
};
use serde::Deserialize;
use serde_json::Value as Json;

use super::confine::Unrunnable;
use super::formats::BadFile;
use super::language::Language;
use super::lint::{Filed, Targets};
use super::problem::Problem;
use super::sample::Sample;
use super::tally::Counts;
use super::tool::Tool;

/// The task `codegen`.
pub const CODEGEN: Definition = Definition {
    name: "codegen",
    build,
    import,
    score: Some(super::score::score),
};

/// The task's options.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Settings {
    /// Samples of each problem, which are the rounds of a claim.
    samples: Option<std::num::NonZeroU32>,
    /// The values of k for pass@k.
    #[serde(default, deserialize_with = "numbers")]
    k: Vec<u64>,
    #[serde(default)]
    footprint: Footprint,
    #[serde(default)]
    pub lint: Targets,
    /// For import and score: the language that problems must allow.
    pub language: Option<String>,
    /// For import and score: the ids to keep.
    #[serde(default, deserialize_with = "words")]
    pub problems: Vec<String>,
    /// For score: the `[[language]]` tables, and the folder of the file that holds them.
    #[serde(default)]
    pub declared: Vec<Language>,
    #[serde(default = "here")]
    pub project: PathBuf,
}

/// What the footprint gate compares.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Footprint {
    #[default]
    Tokens,
    OutputTokens,
    Cost,
}

fn here() -> PathBuf {
    ".".into()
}

/// A list, or one value with commas in it, as a command line gives it.
fn words<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let word = |json: &Json| {
        json.as_str()
            .map_or_else(|| json.to_string(), str::to_owned)
    };
    Ok(match Json::deserialize(from)? {
        Json::Array(items) => items.iter().map(word).collect(),
        one => word(&one)
            .split(',')
            .map(|word| word.trim().to_owned())
            .collect(),
    })
}

fn numbers<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<u64>, D::Error> {
    let number = |word: &String| word.parse().ok().filter(|&k| k > 0);
    let numbers: Option<Vec<u64>> = words(from)?.iter().map(number).collect();
    numbers
        .ok_or_else(|| serde::de::Error::custom("`k` must be whole numbers from 1, such as 1,10"))
}

impl Settings {
    /// The k that were asked for, or else the usual ones that `samples` can measure.
    pub(super) fn ks(&self, samples: u64) -> Vec<u64> {
        if !self.k.is_empty() {
            return self.k.clone();
        }
        let usual = [1, 5, 10, 100, samples].into_iter();
        usual.filter(|k| (1..=samples).contains(k)).collect()
    }

    /// Leaves out the problems that the options do not choose.
    pub(super) fn choose(
        &self,
        problems: &mut Vec<(PathBuf, Problem)>,
        path: &Path,
    ) -> Result<(), TaskError> {
        let chosen: BTreeSet<&String> = self.problems.iter().collect();
        let ids: BTreeSet<&String> = problems.iter().map(|(_, problem)| &problem.id).collect();
        if let Some(unknown) = chosen.difference(&ids).next() {
            return Err(TaskError::input(
                path.display(),
                format!("there is no problem {unknown:?}"),
            ));
        }
        problems.retain(|(_, problem)| {
            (chosen.is_empty() || chosen.contains(&problem.id))
                && self
                    .language
                    .as_ref()
                    .is_none_or(|language| problem.allows(&language.to_lowercase()))
        });
        if problems.is_empty() {
            return Err(TaskError::input(
                path.display(),
                "no problem here may be asked in that language",
            ));
        }
        Ok(())
    }
}

struct Codegen {
    settings: Settings,
    problems: BTreeMap<String, Problem>,
    /// The files that hold hidden tests.
    files: Vec<PathBuf>,
}

fn build(options: &Options) -> Result<Box<dyn Task>, TaskError> {
    Ok(Box::new(Codegen {
        settings: parse_options(options)?,
        problems: BTreeMap::new(),
        files: Vec::new(),
    }))
}

/// A clip for each problem. A retired one stays in the manifest, on the side that is not asked.
fn import(path: &Path, options: &Options) -> Result<Draft, TaskError> {
    let settings: Settings = parse_options(options)?;
    let mut problems = Problem::load(path)?;
    let mut counts: BTreeMap<PathBuf, usize> = BTreeMap::new();
    problems
        .iter()
        .for_each(|(file, _)| *counts.entry(file.clone()).or_default() += 1);
    settings.choose(&mut problems, path)?;
    let mut ids = BTreeSet::new();
    let clips = problems.into_iter().map(|(file, problem)| {
        // A repeated id is for the lint to report, with both files.
        let id = if ids.insert(problem.id.clone()) {
            problem.id.clone()
        } else {
            format!("{}#{}", problem.id, ids.len())
        };
        ids.insert(id.clone());
        DraftClip {
            part: (counts.get(&file) > Some(&1)).then_some(problem.id),
            class: problem.about.difficulty,
            split: problem.about.retired.map(|_| Split::Train),
            ..DraftClip::new(id, Content::File(file))
        }
    });
    let mut options = options.clone();
    options.retain(|key, _| !matches!(key.as_str(), "language" | "problems"));
    let root = if path.is_dir() {
        path
    } else {
        benchclaim_types::fs::folder_of(path)
    };
    Ok(Draft {
        root: root.to_owned(),
        options,
        clips: clips.collect(),
        ..Draft::default()
    })
}

/// The problem of each clip, beside its file's name. A shared file is read once.
pub(super) fn load<'a>(
    corpus: &Corpus,
    clips: impl IntoIterator<Item = &'a Clip>,
) -> Vec<Result<Filed, TaskError>> {
    let mut files: BTreeMap<&str, BTreeMap<String, Problem>> = BTreeMap::new();
    let load = |clip: &'a Clip| {
        let file = clip.input.path.as_str();
        if !files.contains_key(file) {
            let parsed = Problem::parse(&corpus.read(&clip.input)?)
                .map_err(|why| TaskError::input(file, why))?;
            files.insert(
                file,
                parsed
                    .into_iter()
                    .map(|problem| (problem.id.clone(), problem))
                    .collect(),
            );
        }
        let found = files.get(file).and_then(|problems| match &clip.part {
            None if problems.len() == 1 => problems.values().next(),
            part => problems.get(part.as_ref().unwrap_or(&clip.id)),
        });
        let problem = found.ok_or_else(|| {
            TaskError::clip(
                &clip.id,
                format!("{file} has no such problem; import it again"),
            )
        })?;
        Ok((file.to_owned(), problem.clone()))
    };
    clips.into_iter().map(load).collect()
}

/// Refuses problems that cannot be scored.
pub(super) fn check<'a>(problems: impl Iterator<Item = &'a Problem>) -> Result<(), TaskError> {
    let mut ids = BTreeSet::new();
    for problem in problems {
        let repeated = || {
            (!ids.insert(&problem.id))
                .then(|| "two problems have this id; give each its own".into())
        };
        if let Some(why) = problem.flaw().or_else(repeated) {
            return Err(Unrunnable::Problem(problem.id.clone(), why).into());
        }
    }
    Ok(())
}

impl Task for Codegen {
    fn metric(&self) -> Metric {
        Metric::higher("pass@1")
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        if self.settings.language.is_some() || !self.settings.problems.is_empty() {
            return Err(TaskError::Options(
                "a claim chooses with --language and --problem".into(),
            ));
        }
        for (clip, loaded) in clips.iter().zip(load(corpus, clips.iter().copied())) {
            self.problems.insert(clip.id.clone(), loaded?.1);
        }
        check(self.problems.values())?;
        let files: BTreeSet<PathBuf> = clips
            .iter()
            .map(|clip| corpus.locate(&clip.input))
            .collect();
        self.files = files.into_iter().collect();
        let retired = self
            .problems
            .values()
            .filter(|problem| problem.about.retired.is_some());
        Ok(retired
            .map(|problem| {
                format!(
                    "{} is retired; import the set again to leave it out",
                    problem.id
                )
            })
            .collect())
    }

    /// Tools are asked from within the harness, so the files that hold the tests are never staged.
    fn input(&self, _corpus: &Corpus, clip: &Clip) -> Result<Option<Input>, TaskError> {
        let statement = self
            .problems
            .get(&clip.id)
            .map(|problem| problem.statement.clone());
        Ok(Some(Input {
            name: "problem.txt".into(),
            bytes: statement.unwrap_or_default().into(),
        }))
    }

    fn relative(&self, engine: &Metrics, reference: &Metrics) -> Metrics {
        let saved = |name: &str| {
            let each =
                |metrics: &Metrics| Some((*metrics.get(name)?)? / (*metrics.get("samples")?)?);
            Some(1.0 - each(engine)? / each(reference)?).filter(|share| share.is_finite())
        };
        let figures = [
            ("token_reduction", saved("output_tokens")),
            ("total_token_reduction", saved("tokens")),
        ];
        if engine.is_empty() {
            Metrics::new()
        } else {
            metrics(figures)
        }
    }

    fn paid_rounds(&self) -> u32 {
        self.settings.samples.map_or(1, Into::into)
    }

    fn driver(
        &self,
        request: &DriverRequest<'_>,
    ) -> Result<Option<Box<dyn Driver + '_>>, TaskError> {
        let tool: Tool = parse_options(request.settings)?;
        let started = tool.start(request, &self.problems, &self.files)?;
        Ok(Some(Box::new(started)))
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let sample = sample(case)?;
        let error = sample.turns.last().and_then(|turn| turn.error.as_deref());
        Ok(error.map(|error| format!("{}\n{error}", sample.code)))
    }
}

fn sample(case: &Case<'_>) -> Result<Sample, ScoreError> {
    serde_json::from_slice(&case.output.bytes()?)
        .map_err(|error| Flaw::malformed(error.to_string()).into())
}

impl Scorer for Codegen {
    type Tally = Counts;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Counts>, ScoreError> {
        let problem = self
            .problems
            .get(&case.clip.id)
            .ok_or_else(|| TaskError::clip(&case.clip.id, "it is not in this run"))?;
        Ok(Counts::of(problem, &sample(case)?).into())
    }

    fn metrics(&self, counts: &Counts) -> Metrics {
        counts.metrics(&self.settings.ks(self.paid_rounds().into()))
    }

    fn spend(&self, counts: &Counts) -> Option<Spend> {
        let (unit, amount) = match self.settings.footprint {
            Footprint::Tokens => ("tokens", counts.tokens()?.total() as f64),
            Footprint::OutputTokens => ("output_tokens", counts.tokens()?.output as f64),
            Footprint::Cost => ("cost", counts.cost()?),
        };
        Some(Spend {
            unit: unit.into(),
            amount,
        })
    }

    /// Merging would count a problem that is drawn twice as one.
    fn resampler<'a>(&'a self, clips: &'a [Counts]) -> Option<Resampler<'a>> {
        let rates: Vec<Option<f64>> = clips.iter().map(|counts| counts.pass_at(1)).collect();
        Some(Box::new(move |drawn| {
            let sum: Option<f64> = drawn.iter().map(|&clip| *rates.get(clip)?).sum();
            sum.filter(|_| !drawn.is_empty())
                .map(|sum| sum / drawn.len() as f64)
        }))
    }
}

impl From<BadFile> for TaskError {
    fn from(bad: BadFile) -> Self {
        Self::input(bad.path.display(), bad.why)
    }
}

impl From<Unrunnable> for TaskError {
    fn from(error: Unrunnable) -> Self {
        Self::input("cannot run the code", error)
    }
}
