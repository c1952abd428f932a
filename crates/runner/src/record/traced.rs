//! From what the traced passes showed to a record's pins, and to the user's warnings.

use std::collections::BTreeMap;

use benchclaim_claim::{Record, Traced, UsedAs, UsedFile};
use benchclaim_gate::{Kinship, Role};
use benchclaim_types::Bytes;

use super::replayable;
use crate::base::paths::first_few;
use crate::base::{RunError, Warning};
use crate::measure::{Observed, Sight};
use crate::site::Context;
use crate::site::pins::pinnable;
use crate::site::publish::Private;

/// Writes the files that each tool and helper used, in any scenario, into `record` and its evidence.
pub(super) fn pin(
    context: Context<'_>,
    parts: &[Vec<Observed>],
    record: &mut Record,
) -> Result<(), RunError> {
    let (tools, mut rows, mut untracked) = (record.plan.tools.len(), String::new(), Vec::new());
    let (plan, mut reasons, mut sizes) = (record.plan.clone(), Vec::new(), Vec::new());
    for (index, (spec, pins)) in pinnable(&mut record.plan).enumerate() {
        let mut sight = Sight::default();
        for (tool, seen) in parts.iter().flat_map(|part| part.iter().enumerate()) {
            let own = if index < tools {
                (tool == index).then_some(&seen.sight)
            } else {
                seen.helpers.get(&spec.name)
            };
            own.into_iter().for_each(|own| sight.join(own.clone()));
        }
        let Some(pins) = pins.as_mut() else {
            continue;
        };
        let (needs, why) = replayable::needs_of(&plan, spec, &sight);
        reasons.extend(why);
        let is_named = |file: &UsedFile| {
            pins.programs
                .iter()
                .chain(&pins.files)
                .any(|pin| pin.sha256 == file.sha256 && pin.size.0 > 0)
        };
        let files: Vec<_> = sight
            .used
            .into_iter()
            .map(|used| used.file)
            .filter(|file| !is_named(file))
            .collect();
        if !sight.is_traced && files.is_empty() {
            continue;
        }
        let own = files.iter().filter(|file| file.used_as != UsedAs::System);
        let own: BTreeMap<_, _> = own.map(|file| (file.sha256, file.size)).collect();
        sizes.push((index, pins.size() + own.into_values().sum::<Bytes>()));
        rows += &Traced::rows(&spec.name, &files)?;
        let is_pinned = |name: &String| {
            files
                .iter()
                .any(|file| name.ends_with(file.path.trim_start_matches("../")))
        };
        untracked.extend(sight.untracked.into_iter().filter(is_pinned));
        (sight.packages).extend(needs.python.iter().flat_map(|it| it.packages.clone()));
        let mut traced = Traced::of(&files, sight.packages);
        traced.needs = needs;
        pins.traced = Some(traced);
    }
    if plan.policy.rule > 1 {
        let evidence = &mut record.evidence;
        let scenarios = evidence.scenarios.iter_mut().map(|it| &mut it.tools);
        for tools in scenarios.chain([&mut evidence.tools]) {
            for (index, size) in &sizes {
                if let Some(tool) = tools.get_mut(*index) {
                    tool.program_bytes = Some(*size);
                }
            }
        }
    }
    replayable::settle(record, reasons);
    if context.recorded && !rows.is_empty() {
        record.files.pins = Some(
            Private(context.ledger).evidence(record.kind(), |store| store.put(rows.as_bytes()))?,
        );
    }
    if let Some(source) = record
        .plan
        .source
        .as_mut()
        .filter(|_| !untracked.is_empty())
    {
        source.dirty = true;
        context.warn(Warning::Dirty(first_few(untracked)));
    }
    Ok(())
}

/// Tells the user what the gates of a judged `record` do not say of its tools' conduct.
pub(super) fn warn(context: Context<'_>, record: &Record) {
    for tool in &record.evidence.tools {
        let (name, conduct) = (|| tool.name.clone(), &tool.conduct);
        if let Some(why) = &conduct.untraced {
            context.warn(Warning::Untraced(name(), why.clone()));
        }
        if tool.role == Role::Reference && !conduct.state.is_empty() {
            context.warn(Warning::KeepsState(name(), conduct.state.clone()));
        }
        if conduct.kinship == Some(Kinship::Outside) {
            context.warn(Warning::RacesItself(name()));
        }
    }
    let pairs = record.comparisons();
    let mut decisive: Vec<_> = pairs
        .iter()
        .filter_map(|pair| record.decisive_wrapper(pair))
        .collect();
    decisive.dedup_by_key(|(tool, _)| &tool.name);
    for (tool, wrapper) in decisive {
        context.warn(Warning::Wrapper(tool.name.clone(), wrapper.program.clone()));
    }
}
