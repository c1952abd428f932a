//! A whole run of a pinned plan: stage, measure each scenario, conclude.

use std::cell::Cell;
use std::time::SystemTime;

use benchclaim_claim::{Plan, Record};
use benchclaim_corpus::Corpus;
use benchclaim_ledger::{Journal, Kind};
use benchclaim_scoring::Answer;

use crate::base::paths::{first_few, slashed};
use crate::base::{Event, RunError, Shard, Step, Warning};
use crate::measure::{Checkpoint, Contest, Observed, Rig, Subject, Watch, drive, run_each};
use crate::plan::corpus::{clips_of, task_of};
use crate::record::conclude::{conclude, machine, now, unmeasured};
use crate::record::{Finished, answers, journal, record_abandoned};
use crate::site::source::Repository;
use crate::site::{Context, Site};

/// What is asked of one run, beside its plan.
#[derive(Default)]
pub(crate) struct Order<'a> {
    /// How the setup commands ended.
    pub(crate) log: &'a str,
    /// When they began, if it matters which files they wrote.
    pub(crate) prepared: Option<SystemTime>,
    /// Whether the content of the clips may be published.
    pub(crate) public: bool,
    /// The repository that the plan's source names, unless the run is a replay.
    pub(crate) repository: Option<&'a Repository>,
    /// If set, no model is asked: these answers are checked again.
    pub(crate) answers: Option<&'a [Answer]>,
    /// If set, only its clips are run, and nothing is pooled.
    pub(crate) shard: Option<Shard>,
    /// Whether to go on from a run that was stopped.
    pub(crate) resume: bool,
    /// Whether it is a race, which answers soon and keeps what its view shows.
    pub(crate) is_race: bool,
}

/// Runs a pinned plan on a verified corpus, and gives what was seen of each scenario and tool too.
/// `adjust` may add to the record before the run begins.
pub(super) fn run(
    context: Context<'_>,
    mut plan: Plan,
    corpus: &Corpus,
    order: &Order<'_>,
    adjust: &dyn Fn(&mut Record),
) -> Result<(Finished, Vec<Vec<Observed>>), RunError> {
    // This comes first, or a model would resume with the replies of a run that has ended.
    if context.recorded {
        record_abandoned(context.ledger, context.watcher)?;
    }
    let all = clips_of(&plan.corpus, corpus)?;
    let mut task = task_of(&plan.corpus)?;
    for warning in task.prepare(corpus, &all)? {
        context.warn(Warning::Corpus(warning));
    }
    let share = order.shard.map(|shard| shard.pick(&all));
    let subject = Subject {
        task: &*task,
        clips: share.as_ref().unwrap_or(&all),
    };
    let (site, declared) = (Site::open(context, &plan, corpus)?, plan.parts());
    let drivers = drive::start_tools(&site, &mut plan, &declared, subject, order.answers)?;
    let mut executor = context.executor(&site.venue)?;
    site.ask_versions(&mut plan, &mut *executor)?;
    let machine = machine(executor.machine()?)?;
    context.begin(Step::Staging);
    let stage = subject.stage(&declared, corpus, &site.inputs)?;
    let cut = first_few(stage.cut_links().map(|name| slashed(name)));
    if !cut.is_empty() {
        context.warn(Warning::CutLinks(cut));
    }
    if benchclaim_exec::interrupt::requested() {
        return Err(RunError::Interrupted);
    }
    let size = (0..stage.len()).map(|index| stage.size(index)).sum();
    let mut finished = Finished::new(unmeasured(plan, machine, subject, size));
    finished.record.public = order.public;
    adjust(&mut finished.record);
    open(context, &mut finished, corpus, order)?;

    let plans = finished.record.plan.parts();
    let mut contests = Vec::new();
    for (part, (plan, drivers)) in plans.iter().zip(drivers).enumerate() {
        let mut contest = Contest::new(&site, subject, plan, part, drivers)?;
        (contest.is_shard, contest.is_race) = (order.shard.is_some(), order.is_race);
        contests.push(contest);
    }
    let keeps_answers = each_driver(&contests).any(|driver| driver.answers().is_some());
    let mut rig = Rig {
        site: &site,
        executor,
        more_executors: Vec::new(),
        corpus,
        subject,
        stage,
        watch: Watch::new(&site, order.repository, corpus, &all, order.prepared)?,
        is_shard: order.shard.is_some(),
        checkpoint: finished.checkpoint.take_if(|_| !keeps_answers),
        interrupted: false,
    };
    let any_round = Cell::new(false);
    let measured = run_each(&mut rig, &mut contests, &|part, times| {
        any_round.set(true);
        (finished.journal.iter()).try_for_each(|own| journal::note_round(own, part, times))
    });
    // With no round run there is nothing to record. Otherwise the next writer does it.
    if measured.is_err() && !any_round.get() {
        finished.journal.take().map(Journal::finish).transpose()?;
    }
    measured?;

    finished.checkpoint = finished.checkpoint.or(rig.checkpoint);
    let record = &mut finished.record;
    record.evidence.interrupted = rig.interrupted;
    if context.recorded {
        let kept = each_driver(&contests).filter_map(|driver| driver.answers());
        answers::store(context, kept.flatten(), record)?;
    }
    let seen = contests
        .iter_mut()
        .map(|own| std::mem::take(&mut own.observed));
    let seen: Vec<_> = seen.collect();
    if order.shard.is_none() {
        conclude(context, subject, &seen, record)?;
    }
    record.finished = Some(now());
    if !rig.interrupted && each_driver(&contests).all(|driver| driver.is_complete()) {
        finished
            .spent
            .extend(each_driver(&contests).filter_map(|driver| driver.finish()));
    }
    // This uses all cores, since a disk may take milliseconds over each. Any left go with the run's folder.
    let _ = rig.stage.withdraw();
    Ok((finished, seen))
}

fn each_driver<'a>(contests: &'a [Contest<'_>]) -> impl Iterator<Item = &'a dyn drive::Driver> {
    let drivers = contests.iter().flat_map(|contest| &contest.drivers);
    drivers.filter_map(|driver| Some(driver.as_deref()? as _))
}

/// Opens the checkpoint and the journal of a run that is about to begin.
fn open(
    context: Context<'_>,
    run: &mut Finished,
    corpus: &Corpus,
    order: &Order<'_>,
) -> Result<(), RunError> {
    let (record, ledger) = (&mut run.record, context.ledger);
    if order.resume {
        let (checkpoint, started) = Checkpoint::resume(ledger, record, order.shard)?;
        run.checkpoint = Some(checkpoint);
        if context.recorded {
            record.resumes = journal::line_begun_at(ledger, started)?;
        }
        context.tell(Event::Resuming(record.resumes));
    } else if order.shard.is_some() || (context.recorded && record.kind() == Kind::Claim) {
        run.checkpoint = Some(Checkpoint::begin(ledger, record, order.shard)?);
    }
    if context.recorded {
        run.journal = Some(journal::begin(context, record, corpus, order.log)?);
    }
    Ok(())
}
