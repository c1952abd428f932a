//! Checks the quality of a problem set.

mod complete;
mod right;
mod rules;
mod set;
mod thorough;

use std::collections::{BTreeMap, BTreeSet};

use benchclaim_corpus::Corpus;
use benchclaim_scoring::{Finding, Options, PastTally, TaskError, parse_options};
use benchclaim_types::text::Encoding;
use rayon::prelude::*;

use self::rules::{Rule, Said};
use self::set::History;
use crate::confine::Unrunnable;
use crate::grader::Grader;
use crate::language::Language;
use crate::set::{Filed, files, load};
use crate::settings::{Settings, Targets};

/// Checks the problems of `corpus`, and runs their solutions.
pub(super) fn check(
    corpus: &Corpus,
    options: &Options,
    encoding: Encoding,
    past: &[PastTally],
) -> Result<Vec<Finding>, TaskError> {
    let (settings, history): (Settings, _) = (parse_options(options)?, History::of_tallies(past)?);
    let clips = &corpus.manifest().clips;
    // What is said, after the id and the file of its problem.
    let (mut found, mut problems) = (BTreeMap::<(String, String), Said>::new(), Vec::new());
    let mut say = |id: &String, file: &String, said: Said| {
        found
            .entry((id.clone(), file.clone()))
            .or_default()
            .extend(said);
    };
    for (clip, loaded) in clips.iter().zip(load(corpus, clips, encoding)) {
        match loaded {
            Ok(filed) => problems.push(filed),
            Err(TaskError::Input { problem, .. }) => {
                say(&clip.id, &clip.input.path, vec![(Rule::Fields, problem)])
            }
            Err(error) => return Err(error),
        }
    }
    let mut each = read(&problems, &settings.lint, &history);
    let mut whole = set::whole(&problems, &settings.lint, &history);

    let all: Vec<_> = problems.iter().map(|(_, problem)| problem).collect();
    let (files, only) = (files(corpus, clips), &settings.lint.languages);
    for name in solved(&problems)
        .into_iter()
        .filter(|name| only.is_empty() || only.contains(name))
    {
        let language = Language::find(name, &settings.declared).map_err(Unrunnable::from);
        match language.and_then(|language| Grader::new(language, &settings.project, &all, &files)) {
            Ok(grader) => (all.par_iter().zip(&mut each))
                .try_for_each(|(problem, said)| right::check(problem, &grader, said))?,
            Err(error) => {
                let message = format!("the {name} solutions were not run: {error}");
                whole.push((Rule::NotRun, message));
            }
        }
    }
    for ((file, problem), said) in problems.iter().zip(each) {
        say(&problem.id, file, said);
    }
    let found = found.into_iter().map(|(place, said)| (Some(place), said));
    let found = found.chain([(None, whole)]).flat_map(|(place, mut said)| {
        said.sort_by_key(|&(rule, _)| rule);
        said.into_iter()
            .map(move |it| finding(corpus, place.as_ref(), it))
    });
    Ok(found.collect())
}

fn finding(
    corpus: &Corpus,
    problem: Option<&(String, String)>,
    (rule, message): (Rule, String),
) -> Finding {
    let (rule, severity) = rule.describe();
    let (file, message) = match problem {
        Some((id, file)) => (Some(corpus.root().join(file)), format!("{id}: {message}")),
        None => (corpus.manifest_path().map(Into::into), message),
    };
    Finding {
        file: file.unwrap_or_default().display().to_string(),
        line: None,
        severity,
        rule: rule.into(),
        message,
        clips: Vec::from_iter(problem.map(|(id, _)| id.clone())),
    }
}

/// The languages that some problem has a solution in.
fn solved(problems: &[Filed]) -> BTreeSet<&String> {
    problems
        .iter()
        .flat_map(|(_, it)| it.solutions.keys())
        .collect()
}

/// What the checks that run no code say of each problem.
fn read(problems: &[Filed], targets: &Targets, history: &History) -> Vec<Said> {
    let languages = match &targets.languages[..] {
        [] => solved(problems),
        named => named.iter().collect(),
    };
    let mut files = BTreeMap::new();
    let each = problems.iter().map(|(file, problem)| {
        let mut said = set::versioned(problem, targets, history);
        if let Some(other) = files.insert(&problem.id, file) {
            let message = format!("{other} has this id too; give each problem its own");
            said.push((Rule::Id, message));
        }
        if problem.about.retired.is_none() {
            said.extend(complete::check(problem, targets, &languages));
            said.extend(right::tests(problem));
            said.extend(thorough::check(problem));
            said.extend(set::calibrated(problem, targets, history));
        }
        said
    });
    each.collect()
}
