//! The task `translate`: BLEU and chrF, as sacrebleu computes them with its defaults.

mod bleu;
mod chrf;
mod files;
mod grams;
mod tally;
mod task;
mod tokens;

pub(crate) use task::TRANSLATE;
