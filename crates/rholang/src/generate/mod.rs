//! Writes well-formed, well-typed programs from the idioms of the language.
//!
//! Corpora are pinned by digest, so any change to what is written here is a new generator version.

mod channels;
mod contracts;
mod later;
mod layout;
mod steps;
mod values;
mod words;
mod writer;

use std::ops::RangeInclusive;

use benchclaim_types::Rng;
use steps::Goal;

use self::writer::Writer;
use super::dice::Dice;
use super::lang::Dialect;

type Idiom = fn(&mut Writer, usize) -> Vec<String>;

const IDIOMS: [(usize, Idiom); 13] = [
    (14, Writer::function),
    (9, Writer::procedure),
    (6, Writer::recursion),
    (13, Writer::cell),
    (6, Writer::object),
    (12, Writer::message),
    (9, Writer::join),
    (1, Writer::choice),
    (6, Writer::capability),
    (3, Writer::locks),
    (6, Writer::stages),
    (2, Writer::registry),
    (10, Writer::client),
];

/// The idioms that today's dialect adds. They make up about two parts in five of a program.
const LATER_IDIOMS: [(usize, Idiom); 4] = [
    (18, Writer::agent),
    (20, Writer::guarded),
    (16, Writer::paths),
    (10, Writer::typed_numbers),
];

/// A program whose number of lines is in `lines`, which must reach 3 or more.
pub(super) fn program(dialect: Dialect, rng: &mut Rng, lines: &RangeInclusive<usize>) -> String {
    let idioms = match dialect {
        Dialect::Rchain => IDIOMS.to_vec(),
        Dialect::F1r3fly => [&IDIOMS[..], &LATER_IDIOMS].concat(),
    };
    loop {
        let target = rng.between(*lines.start(), *lines.end());
        let mut writer = Writer::new(rng);
        let (mut parts, mut written) = (Vec::new(), 2);
        while parts.is_empty() || written + 3 < target {
            let room = target.saturating_sub(written) / 10;
            let (idiom, depth) = (
                writer.rng.weighted(&idioms),
                writer.rng.between(0, room.min(4)),
            );
            let more = writer.scoped(|writer| idiom(writer, depth));
            written += writer.style.parallel(&more).lines().count();
            parts.extend(more);
        }
        let text = writer.close(&parts);
        if lines.contains(&text.lines().count()) {
            return text;
        }
    }
}

/// A program whose blocks nest at least `levels` deep.
pub(super) fn nested(rng: &mut Rng, levels: usize) -> String {
    loop {
        let mut writer = Writer::new(rng);
        let mut parts = writer.function(0);
        parts.push(writer.body(Goal::Print, levels * 2 / 3));
        let text = writer.close(&parts);
        let depths = text.chars().scan(0_usize, |depth, c| {
            *depth = (*depth + usize::from(c == '{')).saturating_sub(usize::from(c == '}'));
            Some(*depth)
        });
        if depths.max() >= Some(levels) {
            return text;
        }
    }
}
