//! Whether one policy asks at least as much as another.

use crate::{MetricBounds, Policy, QualityPolicy};

/// Whether the upper bound `own` lets through what `asked` would not. No bound lets all through.
fn above<T: PartialOrd>(own: Option<T>, asked: Option<T>) -> bool {
    asked.is_some_and(|asked| own.is_none_or(|own| own > asked))
}

fn below(own: Option<f64>, asked: Option<f64>) -> bool {
    above(own.map(|own| -own), asked.map(|asked| -asked))
}

/// The tighter of two upper bounds. No bound lets all through.
fn least<T: PartialOrd>(own: Option<T>, other: Option<T>) -> Option<T> {
    if above(own.as_ref(), other.as_ref()) {
        other
    } else {
        own
    }
}

/// The tighter of two lower bounds.
fn greatest(own: Option<f64>, other: Option<f64>) -> Option<f64> {
    if below(own, other) { other } else { own }
}

impl MetricBounds {
    fn tightened_by(self, other: Self) -> Self {
        Self {
            floor: greatest(self.floor, other.floor),
            ceiling: least(self.ceiling, other.ceiling),
            max_drop: least(self.max_drop, other.max_drop),
            max_rise: least(self.max_rise, other.max_rise),
        }
    }
}

impl Policy {
    /// This policy, with each bound of `other` that is stricter, and with the clock of `other`.
    #[doc(hidden)]
    pub fn tightened_by(&self, other: &Self) -> Self {
        let mut own = self.clone();
        let (q, s, f) = (&mut own.quality, &mut own.speed, &mut own.footprint);
        let (oq, os, of) = (&other.quality, &other.speed, &other.footprint);
        if oq.has_ratio() {
            (q.max_ratio, q.slack) = match q.has_ratio() {
                true => (q.max_ratio.min(oq.max_ratio), q.slack.min(oq.slack)),
                false => (oq.max_ratio, oq.slack),
            };
        }
        let has_ratio = q.has_ratio() || oq.has_ratio();
        q.margin = least(q.margin, oq.margin);
        q.max_ratio_is_set |= has_ratio && q.margin.is_some();
        q.confidence = greatest(q.confidence, oq.confidence);
        (q.floor, q.ceiling) = (greatest(q.floor, oq.floor), least(q.ceiling, oq.ceiling));
        for (name, bounds) in &oq.metrics {
            let own = q.metrics.entry(name.clone()).or_default();
            *own = own.tightened_by(*bounds);
        }
        s.max_ratio = s.max_ratio.min(os.max_ratio);
        s.baseline_ratio = s.baseline_ratio.min(os.baseline_ratio);
        (s.clock, s.confidence) = (os.clock, s.confidence.max(os.confidence));
        (s.p50, s.p99) = (least(s.p50, os.p50), least(s.p99, os.p99));
        f.max_ratio = f.max_ratio.min(of.max_ratio);
        f.baseline_ratio = f.baseline_ratio.min(of.baseline_ratio);
        f.slack = f.slack.min(of.slack);
        f.max_memory = least(f.max_memory, of.max_memory);
        f.max_program = least(f.max_program, of.max_program);
        f.max_spend = least(f.max_spend, of.max_spend);
        let names = self.scenarios.keys().chain(other.scenarios.keys());
        let of_name = |name: &String| {
            (
                name.clone(),
                self.of_scenario(name)
                    .flat()
                    .tightened_by(&other.of_scenario(name).flat()),
            )
        };
        own.scenarios = names.map(of_name).collect();
        own
    }

    /// These bounds, less those of any scenario.
    fn flat(&self) -> Self {
        Self {
            scenarios: Default::default(),
            ..self.clone()
        }
    }

    /// The keys of `bench.toml` in which this policy is weaker than `asked`, in any scenario, and `rule`
    /// if its rules are older.
    ///
    /// The number of rounds and the precision are not among them: they change the chance of a decision, and not its level.
    #[doc(hidden)]
    pub fn weaker_keys(&self, asked: &Self) -> Vec<&'static str> {
        let names = self.scenarios.keys().chain(asked.scenarios.keys());
        let pairs = names
            .map(|name| (self.of_scenario(name), asked.of_scenario(name)))
            .chain([(self, asked)]);
        let mut keys: Vec<_> = pairs
            .flat_map(|(own, asked)| own.weaker_at_top(asked))
            .collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn weaker_at_top(&self, asked: &Self) -> impl Iterator<Item = &'static str> {
        let ((q, s, f), (aq, as_, af)) = (
            (&self.quality, &self.speed, &self.footprint),
            (&asked.quality, &asked.speed, &asked.footprint),
        );
        let ratio = |quality: &QualityPolicy| quality.has_ratio().then_some(quality.max_ratio);
        let is_looser = |(name, asked): (&String, &MetricBounds)| {
            let own = q.metrics.get(name).copied().unwrap_or_default();
            own.tightened_by(*asked) != own
        };
        let checks = [
            ("rule", self.rule < asked.rule),
            ("quality.max_ratio", above(ratio(q), ratio(aq))),
            ("quality.slack", aq.has_ratio() && q.slack > aq.slack),
            ("quality.margin", above(q.margin, aq.margin)),
            ("quality.confidence", below(q.level(), aq.level())),
            ("quality.floor", below(q.floor, aq.floor)),
            ("quality.ceiling", above(q.ceiling, aq.ceiling)),
            ("quality.metrics", aq.metrics.iter().any(is_looser)),
            ("speed.max_ratio", s.max_ratio > as_.max_ratio),
            (
                "speed.baseline_ratio",
                s.baseline_ratio > as_.baseline_ratio,
            ),
            ("speed.clock", s.clock != as_.clock),
            ("speed.confidence", s.confidence < as_.confidence),
            ("speed.p50", above(s.p50, as_.p50)),
            ("speed.p99", above(s.p99, as_.p99)),
            ("footprint.max_ratio", f.max_ratio > af.max_ratio),
            (
                "footprint.baseline_ratio",
                f.baseline_ratio > af.baseline_ratio,
            ),
            ("footprint.slack", f.slack > af.slack),
            ("footprint.max_memory", above(f.max_memory, af.max_memory)),
            (
                "footprint.max_program",
                above(f.max_program, af.max_program),
            ),
            ("footprint.max_spend", above(f.max_spend, af.max_spend)),
        ];
        checks
            .into_iter()
            .filter_map(|(key, weaker)| weaker.then_some(key))
    }
}

#[cfg(test)]
mod tests {
    use benchclaim_types::Nanos;

    use super::*;

    #[test]
    fn a_looser_bound_or_a_dropped_budget_is_weaker_and_a_tighter_one_is_not() {
        let usual = Policy::default();
        let mut strict = usual.clone();
        strict.quality.floor = Some(0.5);
        strict.speed.confidence = 0.999;
        strict.speed.p99 = Some(Nanos(1));
        strict.footprint.max_ratio = 0.5;
        assert_eq!(
            usual.weaker_keys(&strict),
            [
                "footprint.max_ratio",
                "quality.floor",
                "speed.confidence",
                "speed.p99"
            ]
        );
        assert!(strict.weaker_keys(&usual).is_empty());

        let mut other = usual.clone();
        (other.quality.margin, other.speed.baseline_ratio) = (Some(0.1), 50.0);
        other.scenarios.insert("cold".into(), strict.clone());
        for (a, b) in [(&usual, &other), (&other, &strict), (&strict, &other)] {
            let both = a.tightened_by(b);
            assert_eq!([both.weaker_keys(a), both.weaker_keys(b)], [[""; 0]; 2]);
        }

        let mut loose_in_one_scenario = strict.clone();
        loose_in_one_scenario.scenarios.insert("cold".into(), usual);
        assert_eq!(loose_in_one_scenario.weaker_keys(&strict).len(), 4);
    }
}
