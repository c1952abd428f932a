//! What the present rules make of a line that an earlier rule judged.

use benchclaim_gate::{Evidence, MetricKind, Outcome, Policy, RULE, Spread, Verdict, judge};

use crate::Record;

impl Record {
    /// Whether an earlier rule judged it. Its verdict stands, and supports no release or document.
    pub fn is_of_earlier_rule(&self) -> bool {
        self.plan.policy.rule < RULE
    }

    /// Its own bounds, under the present rules.
    pub fn present_policy(&self) -> Policy {
        let mut policy = self.plan.policy.clone();
        if self.is_of_earlier_rule() {
            let usual = Policy::default().quality.confidence;
            for own in policy.scenarios.values_mut() {
                (own.rule, own.quality.confidence) = (RULE, own.quality.confidence.or(usual));
            }
            (policy.rule, policy.quality.confidence) = (RULE, policy.quality.confidence.or(usual));
        }
        policy
    }

    /// What sort of figure its gated metric is. A line of rule 1 does not say, and its task tells.
    pub fn metric_kind(&self) -> MetricKind {
        let corpus = &self.plan.corpus;
        let has = |option: &str| corpus.options.contains_key(option);
        match corpus.task.as_str() {
            _ if self.plan.policy.rule > 1 => self.evidence.metric_kind,
            _ if has("scorer") && has("scale") => MetricKind::Share,
            _ if has("scorer") => MetricKind::Open,
            "output" => MetricKind::Exact,
            "codec" => MetricKind::Size,
            _ => MetricKind::Share,
        }
    }

    /// Its evidence, with all that the present rules read and that its line lets one work out.
    pub fn present_evidence(&self) -> Evidence {
        let mut evidence = self.evidence.clone();
        if !self.is_of_earlier_rule() {
            return evidence;
        }
        evidence.metric_kind = self.metric_kind();
        let (scale, groups) = (evidence.metric.scale, evidence.groups);
        let (kind, clips) = (evidence.metric_kind, evidence.clips);
        for tools in evidence.parts_mut() {
            if let Some((engine, references)) = tools.split_first_mut() {
                for tool in references.iter_mut().filter(|tool| tool.spread.is_none()) {
                    let intervals =
                        || Some([engine.interval?, tool.interval?, tool.paired?.difference]);
                    tool.spread = intervals()
                        .and_then(|all| Spread::of_intervals(all, scale, groups))
                        .map(|spread| spread.for_kind(kind, clips, groups));
                }
            }
        }
        evidence.summarize();
        evidence
    }

    /// Whether it held under an earlier rule, and would not under the present one.
    pub fn has_lapsed(&self) -> bool {
        self.verdict.outcome == Outcome::Pass
            && (self.present_verdict()).is_some_and(|verdict| verdict.outcome != Outcome::Pass)
    }

    /// The verdict that the present rules would give, if an earlier rule gave its own.
    pub fn present_verdict(&self) -> Option<Verdict> {
        (self.is_of_earlier_rule()).then(|| judge(&self.present_policy(), &self.present_evidence()))
    }
}
