//! The running estimate's two operations, to the last bit, for Cortex-M0. The compiler's routines
//! take any numbers, and up to 132 bytes of stack.

use super::frugal::keep_shape;
use super::narrow::long_division;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const ONE: u64 = 1 << FRACTION_BITS;
const BIAS: u32 = f64::MAX_EXP as u32 - 1;
/// Room for a half, a quarter, and whether anything was below that.
const EXTRA_BITS: u32 = 3;

/// The biased exponent and the significand of a positive number.
#[inline(always)]
fn parts(number: f64) -> (u32, u64) {
    let bits = number.to_bits();
    ((bits / ONE) as u32, bits % ONE + ONE)
}

/// The reverse of [`parts`]. A significand of 2 raises the exponent.
#[inline(always)]
fn number(exponent: u32, significand: u64) -> f64 {
    f64::from_bits((u64::from(exponent.wrapping_sub(1)) << FRACTION_BITS).wrapping_add(significand))
}

/// Shifts right, and keeps in the lowest bit whether anything was lost.
#[inline(always)]
fn halved(bits: u64) -> u64 {
    keep_shape();
    bits >> 1 | bits & 1
}

/// The nearest number to `bits`, a significand of any size with [`EXTRA_BITS`].
#[inline(always)]
fn rounded(mut exponent: u32, mut bits: u64) -> f64 {
    while bits >= (2 * ONE) << EXTRA_BITS {
        (exponent, bits) = (exponent + 1, halved(bits));
    }
    while (1..ONE << EXTRA_BITS).contains(&bits) {
        keep_shape();
        (exponent, bits) = (exponent - 1, bits << 1);
    }
    // From halfway it goes to the even one.
    let rounding = (1 << (EXTRA_BITS - 1)) - 1 + (bits >> EXTRA_BITS & 1);
    number(exponent, (bits + rounding) >> EXTRA_BITS)
}

/// `2^power / divisor as f64`, for both from 1 to 2^64.
#[inline(always)]
pub fn power_of_two_over(power: u32, divisor: u64) -> f64 {
    let (exponent, significand) = parts(rounded(BIAS + FRACTION_BITS + EXTRA_BITS, divisor));
    // One bit more than is kept. No quotient ends just there, so rounding meets no tie.
    let quotient = long_division(ONE / 2, FRACTION_BITS + 3, significand);
    number(
        (power + 2 * BIAS - 1).wrapping_sub(exponent),
        quotient.div_ceil(2),
    )
}

/// The sum of two finite numbers, one at least 1 and the other that or 0.
#[inline(always)]
pub fn add(one: f64, other: f64) -> f64 {
    let (one, other) = (one.to_bits(), other.to_bits());
    let (exponent, larger) = parts(f64::from_bits(one.max(other)));
    let (low_exponent, smaller) = parts(f64::from_bits(one.min(other)));
    let mut smaller = smaller << EXTRA_BITS;
    for _ in 0..(exponent - low_exponent).min(64) {
        smaller = halved(smaller);
    }
    rounded(exponent, (larger << EXTRA_BITS) + smaller)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::mix;

    /// Runs of ones and few bits, which make ties and carries, and random ones.
    fn words() -> impl Iterator<Item = u64> {
        let words = |at: u64| {
            [
                1 << at,
                u64::MAX >> at,
                1 << at | 1,
                1 << at | 3,
                3 << at,
                mix(at + 1) >> at | 1,
            ]
        };
        (0..64).flat_map(words)
    }

    fn numbers() -> impl Iterator<Item = f64> {
        let fractions = (0..200).map(|at| f64::from_bits(1f64.to_bits() + (mix(at) >> 8)));
        words().map(|word| word as f64).chain(fractions)
    }

    #[test]
    fn quotients_are_the_native_ones() {
        for power in 0..64 {
            for divisor in words().chain((1..1000).map(mix)) {
                let quotient = (1u64 << power) as f64 / divisor as f64;
                assert_eq!(
                    power_of_two_over(power, divisor),
                    quotient,
                    "2^{power} / {divisor}"
                );
            }
        }
    }

    #[test]
    fn sums_are_the_native_ones() {
        for one in numbers().chain([0.0, f64::MAX]) {
            for other in numbers() {
                assert_eq!(add(one, other), one + other, "{one} + {other}");
            }
        }
    }
}
