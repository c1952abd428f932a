//! Quantiles from the four operations and square roots alone, so that every machine gets the same bits.

/// More degrees of freedom than this count as this many, which widens a bound by under 2%.
const MOST_FREEDOM: u64 = 60;

/// The chance that Student's t with `2 * half_freedom` degrees of freedom is below the value
/// whose sine is `sine`: Abramowitz and Stegun, 26.7.4.
fn student_below(sine: f64, half_freedom: u64) -> f64 {
    let cosine_squared = 1.0 - sine * sine;
    let (mut term, mut sum) = (1.0, 1.0);
    for k in (1..half_freedom).map(|k| k as f64) {
        term *= cosine_squared * (k - 0.5) / k;
        sum += term;
    }
    0.5 + sine * sum / 2.0
}

/// The `level` quantile of Student's t, or 0 below the median. An odd `freedom` counts as the even
/// number below it, which needs no arc tangent, and errs on the wide side.
pub(crate) fn student(level: f64, freedom: u64) -> f64 {
    let half_freedom = freedom.clamp(2, MOST_FREEDOM) / 2;
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        if student_below(middle, half_freedom) < level {
            low = middle;
        } else {
            high = middle;
        }
    }
    low * (2.0 * half_freedom as f64 / (1.0 - low * low)).sqrt()
}

/// The `level` quantile of the exponential distribution, which is -ln(1 - `level`).
pub(crate) fn exponential(level: f64) -> f64 {
    const ROOTS: u32 = 24;
    let root = (0..ROOTS).fold(1.0 - level, |rest, _| rest.sqrt());
    (1.0 - root) * f64::from(1u32 << ROOTS)
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, StudentsT};

    use super::*;

    #[test]
    fn quantiles_equal_those_of_a_library() {
        for level in [0.6, 0.9, 0.95, 0.99, 0.9999] {
            for freedom in [2, 4, 10, 60] {
                let exact = StudentsT::new(0.0, 1.0, freedom as f64).unwrap();
                let reached = exact.cdf(student(level, freedom));
                assert!((reached - level).abs() < 1e-9, "{level} {freedom}");
            }
            assert!((exponential(level) + (1.0 - level).ln()).abs() < 1e-5);
        }
        assert_eq!(student(0.95, 11), student(0.95, 10));
        assert_eq!(student(0.3, 10), 0.0);
    }
}
