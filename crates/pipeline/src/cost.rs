//! The scale on which repairs are ranked.
//!
//! A cost is a negative natural logarithm of a probability, so costs add. A repair costs the
//! mistakes that it supposes, plus how oddly the result reads, plus the faults that it leaves.

pub(crate) type Cost = f32;

/// Any one mistake, before the choice of what went wrong.
pub(crate) const SLIP: Cost = 6.0;
/// A token typed twice.
pub(crate) const DOUBLED: Cost = SLIP + 1.5;
/// Two neighbours in the wrong order.
pub(crate) const SWAPPED: Cost = SLIP + 1.0;
/// A token in place of one that looks or works like it.
pub(crate) const CONFUSED: Cost = SLIP + 2.0;
/// A token in place of any other.
pub(crate) const REPLACED: Cost = SLIP + 5.0;
/// A token that should not be there.
pub(crate) const STRAY: Cost = SLIP + 5.5;
/// What it is expected to cost to mend a fault.
pub(crate) const MENDING: Cost = SLIP + 0.5;
/// An error that the program still has.
pub(crate) const FAULT: Cost = 20.0;

/// The cost of a probability. It uses only arithmetic that IEEE 754 fixes, unlike `f32::ln`,
/// so that every machine ranks alike.
pub(crate) fn of(probability: f32) -> Cost {
    let bits = probability.max(1e-12).to_bits();
    let exponent = (bits >> 23) as f32 - 127.0;
    let mantissa = f32::from_bits(bits & 0x007f_ffff | 0x3f80_0000);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    -(exponent * std::f32::consts::LN_2 + 2.0 * z * (1.0 + z * z * (1.0 / 3.0 + z * z / 5.0)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn cost_is_the_negative_logarithm() {
        for probability in [1.0f32, 0.99, 0.5, 0.3, 1e-4, 7.0] {
            assert!((super::of(probability) + probability.ln()).abs() < 1e-3);
        }
    }
}
