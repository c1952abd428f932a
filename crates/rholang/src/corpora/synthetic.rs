//! Draws the clips of a recipe. Each has its own stream of numbers, so they are made in parallel.

use std::ops::RangeInclusive;

use benchclaim_types::{Digest, Rng};

use super::recipe::{Recipe, Sample, Suite};
use crate::check::{self, Layer};
use crate::dice::Dice;
use crate::generate;
use crate::inject::{self, ErrorKind};
use crate::lang::{self, Dialect};

/// The percentage of errors of each kind.
const KINDS: [(usize, ErrorKind); 6] = [
    (17, ErrorKind::Typo),
    (18, ErrorKind::Syntax),
    (25, ErrorKind::Type),
    (20, ErrorKind::Meaning),
    (10, ErrorKind::Concurrency),
    (10, ErrorKind::Other),
];

/// How many programs are tried for some errors before others are drawn.
const ATTEMPTS: usize = 40;

fn stream(seed: u64, label: &str) -> Rng {
    let [a, b, c, d, e, f, g, h, ..] = Digest::of(format!("{seed} {label}")).0;
    Rng::new(u64::from_be_bytes([a, b, c, d, e, f, g, h]))
}

/// The error count and length of clip number `index`. Any 200 in a row have the exact shares.
fn standard(index: usize, rng: &mut Rng) -> (usize, RangeInclusive<usize>) {
    let slot = index % 200 * 37 % 200;
    let errors = match slot % 10 {
        0..5 => 1,
        5..8 => rng.between(2, 3),
        _ => rng.weighted(&[(5, 4), (3, 5), (2, 6)]),
    };
    let lines = match slot / 10 {
        0..8 => 1..=10,
        8..16 => 11..=50,
        16..19 => 51..=200,
        _ => 201..=1000,
    };
    (errors, lines)
}

fn draw_kinds(count: usize, rng: &mut Rng) -> Vec<ErrorKind> {
    let mut kinds: Vec<_> = (0..count).map(|_| rng.weighted(&KINDS)).collect();
    // The kinds with the fewest places choose first.
    kinds.sort_by(|a, b| b.cmp(a));
    kinds
}

fn sample(
    dialect: Dialect,
    id: String,
    original: String,
    broken: String,
    kinds: Vec<ErrorKind>,
) -> Sample {
    let mut group = Digest::of(lang::words_in(dialect, &original).join(" ")).to_string();
    group.drain(..group.len() - 12);
    let class = match kinds[..] {
        [] => "valid",
        [first, ..] if kinds.iter().all(|&kind| kind == first) => first.name(),
        _ => "mixed",
    };
    Sample {
        id,
        group,
        class,
        original,
        broken,
        kinds,
    }
}

/// Programs from `write`, until one has room for `kinds` or for as many other errors.
fn broken(
    dialect: Dialect,
    id: String,
    mut kinds: Vec<ErrorKind>,
    rng: &mut Rng,
    write: impl Fn(&mut Rng) -> String,
) -> Sample {
    loop {
        for _ in 0..ATTEMPTS {
            let original = write(rng);
            if let Some(broken) = inject::inject(dialect, &original, &kinds, rng) {
                return sample(dialect, id, original, broken, kinds);
            }
        }
        kinds = draw_kinds(kinds.len(), rng);
    }
}

/// Clip number `index`, unless the recipe leaves it out.
pub(super) fn generated(recipe: &Recipe, index: usize) -> Option<Sample> {
    let (dialect, id) = (recipe.dialect, format!("{index:05}"));
    let rng = &mut stream(recipe.seed, &id);
    let (errors, usual) = standard(index, rng);
    let lines = recipe.lines.map_or(usual, |[low, high]| low..=high);
    if index >= recipe.clips {
        let original = generate::program(dialect, rng, &(5..=50));
        return Some(sample(dialect, id, original.clone(), original, Vec::new()));
    }
    if recipe.suite == Suite::Adversarial {
        return Some(adversarial(dialect, id, index, rng));
    }
    let kinds = draw_kinds(errors, rng);
    if !recipe.keep.allows(&kinds, *lines.end()) {
        return None;
    }
    let sample = broken(dialect, id, kinds, rng, |rng| {
        generate::program(dialect, rng, &lines)
    });
    recipe
        .keep
        .allows(&sample.kinds, *lines.end())
        .then_some(sample)
}

fn adversarial(dialect: Dialect, id: String, index: usize, rng: &mut Rng) -> Sample {
    let medium = |rng: &mut Rng| generate::program(dialect, rng, &(20..=60));
    match index % 3 {
        0 => loop {
            let original = medium(rng);
            if let Some((kind, broken)) = inject::inject_ambiguous(dialect, &original, rng) {
                break Sample {
                    class: "ambiguous",
                    ..sample(dialect, id, original, broken, vec![kind])
                };
            }
        },
        1 => {
            let kinds = draw_kinds(rng.between(8, 15), rng);
            Sample {
                class: "many",
                ..broken(dialect, id, kinds, rng, medium)
            }
        }
        _ => {
            let kinds = draw_kinds(rng.between(1, 3), rng);
            Sample {
                class: "deep",
                ..broken(dialect, id, kinds, rng, |rng| generate::nested(rng, 10))
            }
        }
    }
}

/// Up to `recipe.clips` different copies of somebody's program, each with one error.
pub(super) fn variants(recipe: &Recipe, id: &str, group: &str, original: &str) -> Vec<Sample> {
    let (dialect, rng) = (recipe.dialect, &mut stream(recipe.seed, id));
    let mut samples: Vec<Sample> = Vec::new();
    // A tool that also mends a fault of the original is not exact, so these are counted apart.
    let flawed = check::examine(dialect, original).is_ok_and(|faults| {
        faults
            .iter()
            .any(|fault| fault.layer() < Layer::Concurrency)
    });
    for _ in 0..recipe.clips * ATTEMPTS {
        if samples.len() == recipe.clips {
            break;
        }
        let kinds = draw_kinds(1, rng);
        let allowed = recipe.keep.allows(&kinds, original.lines().count());
        let broken = allowed
            .then(|| inject::inject(dialect, original, &kinds, rng))
            .flatten();
        if let Some(broken) = broken.filter(|new| samples.iter().all(|old| old.broken != *new)) {
            let id = format!("{id}#{}", samples.len() + 1);
            let sample = sample(dialect, id, original.into(), broken, kinds);
            let class = if flawed {
                "flawed original"
            } else {
                sample.class
            };
            samples.push(Sample {
                group: group.into(),
                class,
                ..sample
            });
        }
    }
    samples
}
