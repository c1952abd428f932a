//! The run loop: for each scenario, warm-ups, then shuffled rounds until the race is decided and its figure is precise.

use benchclaim_gate::SpeedPolicy;
use benchclaim_types::{Nanos, Rng};

use super::pass::Phase;
use super::scoring::{peer_of, score};
use super::stopping::Progress;
use super::{Contest, Rig, Times};
use crate::base::{Event, RunError};

/// After a warm-up that took less than this, the estimate of the run's length can wait for the first round.
const SOON: Nanos = Nanos::secs(20);

/// This is told the scenario and the times of each whole round, a tool each.
type OnRound<'a> = &'a dyn Fn(usize, &[Option<Times>]) -> Result<(), RunError>;

/// Runs `contests` in turn. An interruption, or an engine that gives no output or fails its guard,
/// leaves the later ones unrun.
pub(crate) fn run_each(
    rig: &mut Rig<'_>,
    contests: &mut [Contest<'_>],
    on_round: OnRound<'_>,
) -> Result<(), RunError> {
    for contest in contests {
        if let Some(scenario) = contest.plan.scenarios.first() {
            rig.site.context.tell(Event::Scenario(&scenario.name));
        }
        run(rig, contest, on_round)?;
        if rig.interrupted || (contest.plan.engine().is_some() && contest.observed[0].broken) {
            break;
        }
    }
    Ok(())
}

/// Runs and scores all that one scenario asks for, or as much as comes before an interruption.
fn run(
    rig: &mut Rig<'_>,
    contest: &mut Contest<'_>,
    on_round: OnRound<'_>,
) -> Result<(), RunError> {
    let plan = contest.plan;
    let treatments = contest.treatments.clone();
    let (mut order, mut cost) = (Rng::new(plan.seeds.order), Nanos(0));
    for number in 1..=plan.warmups {
        cost = Nanos(0);
        for tool in draw(contest, &mut order) {
            cost += contest.warm_up(rig, tool, Some(number))?;
        }
        if is_over(rig, contest) {
            break;
        }
    }
    contest.compare_with_baseline(rig);
    // A wrong answer is found before any time is spent on rounds.
    score(rig, contest, &treatments, |spec| spec.deterministic)?;
    if !is_over(rig, contest) {
        rounds(rig, contest, &mut order, cost, on_round)?;
    }
    contest.look_for_state(rig)?;
    contest.time_idle_starts(rig)?;
    score(rig, contest, &treatments, |_| true)?;
    let peer = peer_of(plan).map_or(&[][..], |peer| &contest.observed[peer].clips);
    let peer: Vec<_> = peer
        .iter()
        .map(|run| Some(run.outputs.first()?.blob))
        .collect();
    for treatment in treatments.iter() {
        for (tool, seen) in plan.tools.iter().zip(&mut contest.observed) {
            treatment.after_rounds(rig, &tool.spec, &peer, seen)?;
        }
    }
    contest.hash_again(rig)
}

fn is_over(rig: &Rig<'_>, contest: &Contest<'_>) -> bool {
    rig.interrupted || contest.is_over()
}

/// The tools, in the next order that `order` gives.
fn draw(contest: &Contest<'_>, order: &mut Rng) -> Vec<usize> {
    let mut tools: Vec<usize> = (0..contest.drivers.len()).collect();
    order.shuffle(&mut tools);
    tools
}

/// Runs the rounds, of which the first is expected to take `cost`.
fn rounds(
    rig: &mut Rig<'_>,
    contest: &mut Contest<'_>,
    order: &mut Rng,
    mut cost: Nanos,
    on_round: OnRound<'_>,
) -> Result<(), RunError> {
    // A warm-up is traced, and calls a function only once, so a real round is awaited where it can be.
    let has_repeats = (contest.plan.tools.iter()).any(|tool| tool.spec.drive.is_repeated());
    let estimated_after = u32::from(has_repeats || cost < SOON);
    let (began, mut earlier) = (rig.executor.now(), Nanos(0));
    let mut decided_at = None;
    for done in 0.. {
        let spent = earlier + Nanos::from(rig.executor.now() - began);
        cost = spent.0.checked_div(done.into()).map_or(cost, Nanos);
        let most = contest.most_rounds(done, spent, cost);
        if done == estimated_after && cost > Nanos(0) && most > 0 && !contest.is_race {
            let (round, least) = (cost, contest.least_rounds(most));
            (rig.site.context).tell(Event::Estimate { round, least, most });
        }
        let mut is_decided_for_long = || {
            let allowed = *decided_at.get_or_insert(spent) + SpeedPolicy::USUAL_OVERTIME;
            contest.plan.policy.speed.precision.is_none() && spent + cost > allowed
        };
        let is_done = match contest.is_race {
            true => contest.has_answered(done, spent),
            false => match contest.progress() {
                Progress::Open => false,
                Progress::Decided => is_decided_for_long(),
                Progress::Precise => true,
            },
        };
        if done >= most || is_over(rig, contest) || is_done {
            break;
        }
        let left = Nanos(cost.0.saturating_mul((most - done).into()));
        let (tools, number) = (draw(contest, order), done + 1);
        let step = format!("{} round {number}", contest.part);
        if rig.checkpoint.iter().any(|kept| kept.passed_over(&step)) {
            break;
        }
        let times = match contest.recall(rig, &step, &tools, true)? {
            Some(times) => {
                earlier += times.iter().flatten().map(Times::cost).sum();
                times
            }
            None => contest.round(rig, &step, &tools, Phase::Round { number, most, left })?,
        };
        // A round counts for every tool or for none, so that rounds stay paired.
        if !is_over(rig, contest) {
            for (tool, times) in contest.observed.iter_mut().zip(&times) {
                tool.rounds.extend(*times);
            }
            on_round(contest.part, &times)?;
        }
    }
    Ok(())
}
