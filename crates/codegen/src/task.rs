//! The task as the registry knows it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use benchclaim_corpus::{Clip, Content, Corpus, Draft, DraftClip, Split};
use benchclaim_gate::{Metric, Metrics, Spend};
use benchclaim_scoring::{
    Case, Definition, Flaw, Input, ModelRequest, Options, Resampler, Respondent, ScoreError,
    Scored, Scorer, Task, TaskError, TextPath, metrics, parse_options,
};
use benchclaim_types::fs::folder_of;
use benchclaim_types::text::Encoding;

use super::problem::Problem;
use super::sample::Sample;
use super::set::{check, files, load};
use super::settings::{Footprint, Settings};
use super::tally::Counts;
use super::tool::Tool;

/// The task `codegen`.
pub const CODEGEN: Definition = Definition {
    rows: benchclaim_scoring::Rows::Refused,
    import,
    import_options: &["language", "problems"],
    score: Some(super::score_files::score),
    lint: Some(super::lint::check),
    runs_code: true,
    ..Definition::new("codegen", build)
};

struct Codegen {
    settings: Settings,
    encoding: Encoding,
    problems: BTreeMap<String, Problem>,
    /// The files that hold hidden tests.
    files: Vec<PathBuf>,
}

fn build(options: &Options, encoding: Encoding) -> Result<Box<dyn Task>, TaskError> {
    Ok(Box::new(Codegen {
        settings: parse_options(options)?,
        encoding,
        problems: BTreeMap::new(),
        files: Vec::new(),
    }))
}

/// A clip for each problem. A retired one stays in the manifest, on the side that is not asked.
fn import(path: TextPath<'_>, options: &Options) -> Result<Draft, TaskError> {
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
    let root = if path.is_dir() {
        &path
    } else {
        folder_of(&path)
    };
    Ok(Draft::of(root, clips.collect()))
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
        let loaded = load(corpus, clips.iter().copied(), self.encoding);
        for (clip, loaded) in clips.iter().zip(loaded) {
            self.problems.insert(clip.id.clone(), loaded?.1);
        }
        check(self.problems.values())?;
        self.files = files(corpus, clips.iter().copied());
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

    fn respondent(
        &self,
        request: &ModelRequest<'_>,
    ) -> Result<Option<Box<dyn Respondent + '_>>, TaskError> {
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
