//! 64-bit arithmetic for Cortex-M0, which has no long multiply, no long shift and no count of
//! leading zeros. The compiler calls a general routine for each; these inline, so that constant and
//! zero halves fold away.

use core::hint::cold_path;

use super::frugal::{afresh, keep_shape};

/// Whether to use these. Stable Rust cannot ask for the instruction set, but the Arm cores that
/// lack compare-and-swap are the small ones. The results are the same either way.
pub const NARROW: bool = cfg!(all(target_arch = "arm", not(target_has_atomic = "32")));

#[inline(always)]
const fn halves(word: u64) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}

#[inline(always)]
const fn join(low: u32, high: u32) -> u64 {
    (high as u64) << 32 | low as u64
}

/// The products of 16-bit digits: low by low, the two mixed ones, and high by high.
#[inline(always)]
const fn digit_products(left: u32, right: u32) -> [u32; 4] {
    let (left_low, left_high) = (left & 0xffff, left >> 16);
    let (right_low, right_high) = (right & 0xffff, right >> 16);
    [
        left_low * right_low,
        left_low * right_high,
        left_high * right_low,
        left_high * right_high,
    ]
}

/// The whole product.
#[inline(always)]
pub fn mul_halves(left: u32, right: u32) -> u64 {
    let [low, first, second, high] = digit_products(left, right);
    // On its own, the compiler would know `mul`'s chain of carries, and call its routine after all.
    join(low, high) + (u64::from(first) << 16) + (u64::from(second) << 16)
}

/// The low 64 bits of the product.
#[inline(always)]
pub const fn mul(left: u64, right: u64) -> u64 {
    if NARROW {
        mul_by_digits(left, right)
    } else {
        left.wrapping_mul(right)
    }
}

#[inline(always)]
const fn mul_by_digits(left: u64, right: u64) -> u64 {
    let ((left_low, left_high), (right_low, right_high)) = (halves(left), halves(right));
    let [low, first, second, high] = digit_products(left_low, right_low);
    // Neither sum can carry: (2^16 - 1)^2 + 2^16 - 1 < 2^32.
    let second = second + (low >> 16);
    let first = first + (second & 0xffff);
    let cross = (left_low.wrapping_mul(right_high)).wrapping_add(left_high.wrapping_mul(right_low));
    let high = high + (second >> 16) + (first >> 16);
    join(left_low.wrapping_mul(right_low), high.wrapping_add(cross))
}

/// The high 64 bits of the product.
#[inline(always)]
pub fn scale(word: u64, range: u64) -> u64 {
    // Out of line, to spare the registers and the flash of the usual case.
    #[cold]
    #[inline(never)]
    fn to_longest_range(word: u64, range: u64) -> u64 {
        mul_wide(word, range).1
    }
    #[cold]
    #[inline(never)]
    fn to_long_range(word: u64, range: u64) -> u64 {
        let (range, 0) = halves(range) else {
            return to_longest_range(word, range);
        };
        let step = |carry: u32, digit: u32| {
            let low = u64::from(digit * (range & 0xffff)) + u64::from(carry);
            digit * (range >> 16) + (low >> 16) as u32
        };
        by_digits(word, step)
    }
    match u16::try_from(range) {
        Ok(range) => by_digits(word, |carry, digit| {
            (digit * u32::from(range) + carry) >> 16
        }),
        Err(_) => to_long_range(word, range),
    }
}

/// The carry that `step` leaves after a word's four digits, from the lowest up.
#[inline(always)]
fn by_digits(word: u64, step: impl Fn(u32, u32) -> u32) -> u64 {
    let (low, high) = halves(word);
    let carry = step(step(0, low & 0xffff), low >> 16);
    step(step(carry, high & 0xffff), high >> 16).into()
}

/// The low and the high half of the whole product, a digit of `right` at a time. That is slower than
/// four [`mul_halves`], and takes less stack.
#[inline(always)]
pub fn mul_wide(left: u64, right: u64) -> (u64, u64) {
    // The product's low half moves in as the digits move out.
    let (mut low, mut high) = (right, 0);
    // Knowing the number of digits, the compiler would unroll the loop.
    for _ in 0..afresh(&4) {
        keep_shape();
        let digit = low as u32 & 0xffff;
        // No sum can carry: (2^16 - 1)^2 + 2 * (2^16 - 1) < 2^32.
        let row = |left: u32, high: u32, carry: u32| {
            let first = (left & 0xffff) * digit + (high & 0xffff) + carry;
            (first, (left >> 16) * digit + (high >> 16) + (first >> 16))
        };
        let ((left_low, left_high), (high_low, high_high)) = (halves(left), halves(high));
        let (first, second) = row(left_low, high_low, 0);
        let (third, fourth) = row(left_high, high_high, second >> 16);
        low = low >> 16 | u64::from(first) << 48;
        high = join(second & 0xffff | third << 16, fourth);
    }
    (low, high)
}

/// The quotient of `numerator * 2^shift` over a `divisor` that is above
/// `numerator` and at most 2^63. The compiler's division takes 160 bytes of stack.
#[inline(always)]
pub const fn long_division(numerator: u64, mut shift: u32, divisor: u64) -> u64 {
    let (mut quotient, mut remainder) = (0, numerator);
    while shift > 0 {
        (quotient, remainder, shift) = (quotient << 1, remainder << 1, shift - 1);
        keep_shape();
        if remainder >= divisor {
            (quotient, remainder) = (quotient | 1, remainder - divisor);
        }
    }
    quotient
}

/// Shifts left, by less than 64.
#[inline(always)]
pub const fn shl(word: u64, count: u32) -> u64 {
    if NARROW {
        shl_by_halves(word, count)
    } else {
        word.wrapping_shl(count)
    }
}

#[inline(always)]
const fn shl_by_halves(word: u64, count: u32) -> u64 {
    let (low, high) = halves(word);
    match count {
        0..32 => join(low << count, high << count | low >> 1 >> (31 - count)),
        _ => join(0, low.wrapping_shl(count)),
    }
}

/// Shifts right. From 64 on, that leaves zero.
#[inline(always)]
pub fn shr(word: u64, count: u32) -> u64 {
    let (low, high) = halves(word);
    match count {
        0..32 => join(low >> count | high << 1 << (31 - count), high >> count),
        32..64 => (high >> (count - 32)).into(),
        _ => 0,
    }
}

/// The leading zeros of a word that is not zero. It is a hash, so they are one on average: a loop is
/// quickest on Cortex-M0, and no firmware need look at the low half.
#[inline(always)]
pub fn zeros_on_top(word: u64) -> u32 {
    let counted = |half: u32| if NARROW { 0 } else { half.leading_zeros() };
    let (mut half, mut zeros) = match halves(word) {
        (low, 0) => {
            cold_path();
            keep_shape();
            (low, 32 + counted(low))
        }
        (_, high) => (high, counted(high)),
    };
    while NARROW && half.cast_signed() > 0 {
        half <<= 1;
        zeros += 1;
        keep_shape();
    }
    zeros
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::hash::mix;

    /// Every mix of 16-bit digits that provoke carries, and some random words.
    fn words() -> impl Iterator<Item = u64> {
        const DIGITS: [u64; 4] = [0, 1, 0x8000, 0xffff];
        let word =
            |choice: usize| (0..4).fold(0, |word, at| word << 16 | DIGITS[choice >> (2 * at) & 3]);
        (0..256).map(word).chain((1..100).map(mix))
    }

    #[test]
    fn products_are_the_native_ones() {
        for (left, right) in words().flat_map(|left| words().map(move |right| (left, right))) {
            assert_eq!(mul_by_digits(left, right), left.wrapping_mul(right));
            assert_eq!(
                mul_halves(left as u32, right as u32),
                (left & 0xffff_ffff) * (right & 0xffff_ffff)
            );
            let product = u128::from(left) * u128::from(right);
            assert_eq!(
                mul_wide(left, right),
                (product as u64, (product >> 64) as u64)
            );
            for range in [right >> 48, right >> 32, right] {
                let scaled = (u128::from(left) * u128::from(range)) >> 64;
                assert_eq!(scale(left, range), scaled as u64);
            }
        }
    }

    #[test]
    fn quotients_are_the_native_ones() {
        for (left, right) in words().flat_map(|left| words().map(move |right| (left, right))) {
            let divisor = (right >> 1) + 1;
            let (numerator, shift) = (left % divisor, (left % 65) as u32);
            let quotient = (u128::from(numerator) << shift) / u128::from(divisor);
            assert_eq!(long_division(numerator, shift, divisor), quotient as u64);
        }
    }

    #[test]
    fn shifts_and_zeros_are_the_native_ones() {
        for (word, count) in words().flat_map(|word| (0..=65).map(move |count| (word, count))) {
            let shifted = word.unbounded_shr(count);
            assert_eq!(shr(word, count), shifted);
            assert_eq!(shl_by_halves(word, count % 64), word.wrapping_shl(count));
            assert_eq!(zeros_on_top(shifted | 1), (shifted | 1).leading_zeros());
        }
    }
}
