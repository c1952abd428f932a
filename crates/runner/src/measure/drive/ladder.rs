//! A tool with a `ladder`: a pass of its own driver at each setting, which together make one pass.

use benchclaim_claim::Pins;
use benchclaim_exec::Waits;
use benchclaim_ledger::{BlobRef, Store};
use benchclaim_scoring::Flaw;
use benchclaim_types::Nanos;

use super::{Driver, Items, Rules, Work};
use crate::base::RunError;
use crate::measure::pass::{Pass, Phase, Reply};

/// A clip's output is the list of its outputs at each setting. Times are the mean over the settings,
/// so that a longer ladder is no slower.
pub(super) struct Ladder<'a> {
    pub(super) driver: Box<dyn Driver + 'a>,
    pub(super) settings: &'a [String],
    pub(super) store: &'a Store,
}

/// Stores the list of `rungs`, in the form that `Output::rungs` reads.
pub(crate) fn put_rungs(store: &Store, rungs: &[BlobRef]) -> Result<BlobRef, RunError> {
    Ok(store.put(&serde_json::to_vec(rungs)?)?)
}

/// The outputs that `list` names.
pub(crate) fn rungs_of(store: &Store, list: BlobRef) -> Result<Vec<BlobRef>, RunError> {
    Ok(serde_json::from_slice(&store.get(&list)?)?)
}

/// `flaw`, with the setting at which it was found.
pub(crate) fn at_setting(flaw: &Flaw, setting: &str) -> Flaw {
    Flaw {
        fault: flaw.fault,
        detail: format!("{} (at the setting {setting})", flaw.detail.trim_end()),
    }
}

/// Adds to `whole` all of `later` but its replies.
fn join(whole: &mut Pass, later: Pass) {
    whole.times.wall += later.times.wall;
    whole.times.load = whole
        .times
        .load
        .zip(later.times.load)
        .map(|(own, more)| own + more);
    whole.times.add_use(later.times.cpu, later.times.waits);
    whole.memory.extend(later.memory);
    whole.max_rss = whole.max_rss.max(later.max_rss);
    whole.lacks_cpu |= later.lacks_cpu;
    whole.interrupted |= later.interrupted;
    whole.traces.extend(later.traces);
    for (name, seconds) in later.self_reported {
        *whole.self_reported.entry(name).or_default() += seconds;
    }
}

impl Ladder<'_> {
    fn mean(&self, total: Nanos) -> Nanos {
        Nanos(total.0 / self.settings.len() as u64)
    }

    /// One reply for `clip`, from the replies at each setting that was run.
    fn reply(&self, rungs: &[Vec<Reply>], clip: usize) -> Result<Reply, RunError> {
        let replies = || rungs.iter().filter_map(|rung| rung.get(clip));
        let outputs = replies().zip(self.settings).map(|(reply, setting)| {
            (reply.output.as_ref().copied()).map_err(|flaw| at_setting(flaw, setting))
        });
        let output = match outputs.collect::<Result<Vec<_>, _>>() {
            Ok(all) if all.len() == self.settings.len() => Ok(put_rungs(self.store, &all)?),
            Ok(_) => Err(Flaw::unchecked("its ladder was given up")),
            Err(flaw) => Err(flaw),
        };
        let wall: Option<Nanos> = replies().map(|reply| reply.wall).sum();
        Ok(Reply {
            output,
            wall: wall.map(|wall| self.mean(wall)),
        })
    }
}

impl Driver for Ladder<'_> {
    fn pass(&mut self, work: Work<'_, '_>) -> Result<Pass, RunError> {
        let (mut whole, mut rungs) = (None, Vec::new());
        for setting in self.settings {
            let fields = |clip| {
                let mut fields = (work.items.fields)(clip);
                fields.insert("setting".into(), setting.clone());
                fields
            };
            let mut pass = self.driver.pass(Work {
                executor: &mut *work.executor,
                stage: &mut *work.stage,
                items: Items {
                    id: &|clip| (work.items.id)(clip),
                    fields: &fields,
                    extension: work.items.extension,
                },
                // Earlier outputs are lists, and it is the lists that must stay the same.
                rules: Rules {
                    guard: None,
                    seen: &[],
                    ..work.rules
                },
            })?;
            let is_cut_short = pass.interrupted || pass.replies.len() < work.stage.len();
            rungs.push(std::mem::take(&mut pass.replies));
            match &mut whole {
                Some(whole) => join(whole, pass),
                None => whole = Some(pass),
            }
            if is_cut_short {
                break;
            }
        }
        let mut whole = whole.unwrap_or_default();
        if !whole.interrupted {
            let replies =
                (0..rungs.first().map_or(0, Vec::len)).map(|clip| self.reply(&rungs, clip));
            whole.replies = replies.collect::<Result<_, _>>()?;
        }
        let (times, mean) = (&mut whole.times, |total| self.mean(total));
        (times.wall, times.cpu, times.load) =
            (mean(times.wall), times.cpu.map(mean), times.load.map(mean));
        times.waits = times.waits.map(|waits| Waits {
            whole: mean(waits.whole),
            loading: mean(waits.loading),
        });
        (whole.self_reported.values_mut()).for_each(|it| *it /= self.settings.len() as f64);
        Ok(whole)
    }

    fn takes(&self, phase: Phase) -> bool {
        self.driver.takes(phase)
    }

    fn pin(&self, pins: &mut Pins) -> Result<(), RunError> {
        self.driver.pin(pins)
    }
}
