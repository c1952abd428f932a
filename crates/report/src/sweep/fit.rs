//! Power laws, by least squares on the logarithms.

use serde::Serialize;

/// `y = factor * x ^ exponent`.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Fit {
    /// 1 is linear growth, and 0 is none.
    pub(super) exponent: f64,
    /// The value at `x = 1`.
    pub(super) factor: f64,
    /// The share of the variance of `log y` that the law explains.
    r_squared: f64,
}

impl Fit {
    /// `None` unless there are two different `x` above zero, each with a `y` above zero.
    pub(super) fn of(points: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let logs = points.map(|(x, y)| (x.ln(), y.ln()));
        let logs: Vec<_> = logs
            .filter(|(x, y)| x.is_finite() && y.is_finite())
            .collect();
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            logs.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / logs.len() as f64
        };
        let (mid_x, mid_y) = (mean(&|x, _| x), mean(&|_, y| y));
        let across = mean(&|x, _| (x - mid_x).powi(2));
        let up = mean(&|_, y| (y - mid_y).powi(2));
        let both = mean(&|x, y| (x - mid_x) * (y - mid_y));
        (across > 1e-12).then(|| Self {
            exponent: both / across,
            factor: (mid_y - both / across * mid_x).exp(),
            r_squared: if up > 1e-12 {
                both * both / (across * up)
            } else {
                1.0
            },
        })
    }

    pub(super) fn describe(&self, axis: &str) -> String {
        format!("{axis}^{:.2} (R² {:.2})", self.exponent, self.r_squared)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_law_is_recovered_and_points_at_zero_are_left_out() {
        let fit = Fit::of(
            [0.0, 1.0, 10.0, 400.0_f64]
                .into_iter()
                .map(|x| (x, 3.0 * x.powf(1.5))),
        )
        .unwrap();
        for (got, wanted) in [(fit.exponent, 1.5), (fit.factor, 3.0), (fit.r_squared, 1.0)] {
            assert!((got - wanted).abs() < 1e-9, "{fit:?}");
        }
    }

    #[test]
    fn one_value_of_x_gives_no_law() {
        assert!(Fit::of([(2.0, 1.0), (2.0, 5.0)].into_iter()).is_none());
        assert!(Fit::of(std::iter::empty()).is_none());
    }
}
