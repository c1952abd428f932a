//! Does a problem have all its parts?

use std::collections::BTreeSet;

use super::rules::{Rule, Said};
use super::set::BANDS;
use crate::problem::{Kind, Problem};
use crate::settings::Targets;

const MIN_VISIBLE: usize = 2;
const MIN_HIDDEN: usize = 4;

pub(super) fn check(problem: &Problem, targets: &Targets, languages: &BTreeSet<&String>) -> Said {
    let about = &problem.about;
    let mut said = Said::new();
    if !fits(&problem.id, &targets.id_pattern) {
        said.push((
            Rule::Id,
            format!(
                "the id does not fit {}; change it, or set lint.id_pattern",
                targets.id_pattern
            ),
        ));
    }
    let fields = [
        (
            "name",
            about
                .name
                .as_ref()
                .is_some_and(|name| !name.trim().is_empty()),
        ),
        ("difficulty", about.difficulty.is_some()),
        ("domain", about.domain.is_some()),
        ("description", !problem.statement.trim().is_empty()),
        ("constructs_tested", !about.constructs.is_empty()),
    ];
    let missing: Vec<&str> = fields
        .iter()
        .filter(|(_, given)| !given)
        .map(|(name, _)| *name)
        .collect();
    if !missing.is_empty() {
        said.push((Rule::Fields, format!("add {}", missing.join(", "))));
    }
    let levels = BANDS.map(|band| band.name);
    if let Some(level) = about
        .difficulty
        .as_deref()
        .filter(|level| !levels.contains(level))
    {
        said.push((
            Rule::Fields,
            format!(
                "the difficulty `{level}` is not one of {}",
                levels.join(", ")
            ),
        ));
    }
    for key in &about.unknown_keys {
        said.push((
            Rule::UnknownKey,
            format!("the key `{key}` has no effect; check its spelling"),
        ));
    }
    if matches!(problem.kind, Kind::Script { .. }) {
        said.push((
            Rule::Signature,
            "this format has no typed signature, so only Python can be asked".into(),
        ));
    }
    let (visible, hidden) = problem.test_counts();
    for (rule, kind, count, least) in [
        (Rule::VisibleTests, "visible", visible, MIN_VISIBLE),
        (Rule::HiddenTests, "hidden", hidden, MIN_HIDDEN),
    ] {
        if count < least {
            said.push((
                rule,
                format!("{kind} tests: {count}; write at least {least}"),
            ));
        }
    }
    let wanted: Vec<&String> = if problem.languages.is_empty() {
        languages.iter().copied().collect()
    } else {
        problem.languages.iter().collect()
    };
    if wanted.is_empty() {
        said.push((
            Rule::Solutions,
            "add a solution under canonical_solutions".into(),
        ));
    }
    for language in wanted
        .into_iter()
        .filter(|language| problem.solution(language).is_none())
    {
        said.push((
            Rule::Solutions,
            format!("add a {language} solution under canonical_solutions"),
        ));
    }
    said
}

fn fits(id: &str, pattern: &str) -> bool {
    let mut chars = id.chars();
    let fixed = pattern.strip_suffix('*');
    let same = |wanted| {
        chars.next().is_some_and(|c| {
            if wanted == '#' {
                c.is_ascii_digit()
            } else {
                c == wanted
            }
        })
    };
    fixed.unwrap_or(pattern).chars().all(same) && (fixed.is_some() || chars.next().is_none())
}
