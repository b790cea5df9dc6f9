//! The default hash. Stored sketches depend on it, so it never changes.
//!
//! ```text
//! integer(x) = x += k0; x ^= x >> 33; x *= A; x ^= x >> 33; x ^= k1; x *= B; x ^= x >> 33
//! fold(x, y) = the low half of the 128-bit x * y, xor its high half
//! string(s)  = integer(len + sum over blocks j = 1, 2, ... of fold(a_j ^ j * k0, b_j ^ j * k1))
//! pair(a, b) = integer(fold(a ^ k0, b ^ k1) - 1)
//! ```
//!
//! `k0` is added, not xored, so that its carries decide what the first shift does. Otherwise that
//! shift would cancel half of a key such as `id << 48 | id << 15`, under every seed.
//!
//! A block is 16 bytes as two words, zero-padded; the empty string has one. Both factors of a fold
//! are secret, so no difference between two keys cancels for more than a chance share of seeds.

mod across;
mod many;
mod one;

pub use many::{Run, Texts};

use super::HashFunction;
use crate::frugal::afresh;
use crate::narrow::{self, NARROW};
use crate::{HOSTED, Lanes, OneString, Scalar, Strings, Vector, Words};

/// The multipliers and the shift are those of MurmurHash3's finaliser.
const MULTIPLIERS: [u64; 2] = [0xff51_afd7_ed55_8ccd, 0xc4ce_b9fe_1a85_ec53];
const SHIFT: u32 = 33;

/// The default hash: fast on every target, and keyed, but not cryptographic.
#[derive(Clone, Copy, Debug)]
pub struct Mix64;

/// [`Mix64`]'s integer hash with a zero secret, for constant expressions.
pub const fn mix(mut value: u64) -> u64 {
    value = (value ^ value >> SHIFT).wrapping_mul(MULTIPLIERS[0]);
    value = (value ^ value >> SHIFT).wrapping_mul(MULTIPLIERS[1]);
    value ^ value >> SHIFT
}

impl HashFunction for Mix64 {
    const NAME: &'static str = "Mix64";
    const IS_MIX64: bool = true;

    #[inline(always)]
    fn integers<L: Lanes>(lanes: L, secret: [u64; 2], values: L::Words) -> L::Words {
        let first = spread(values.add(lanes.words(secret[0]))).mul(lanes.words(MULTIPLIERS[0]));
        spread(
            spread(first)
                .xor(lanes.words(secret[1]))
                .mul(lanes.words(MULTIPLIERS[1])),
        )
    }

    #[inline(always)]
    fn strings<L: Lanes>(lanes: L, secret: [u64; 2], strings: &L::Group<&[u8]>) -> L::Words {
        let sum = if L::FOLDS_ON_LANES {
            across::sums(
                lanes,
                secret,
                #[inline(always)]
                |lane| strings.as_ref()[lane],
            )
        } else {
            lanes.collect(
                #[inline(always)]
                |lane| Self::reduce_string(secret, strings.as_ref()[lane]),
            )
        };
        Self::integers(lanes, secret, sum)
    }

    #[inline(always)]
    fn pairs<L: Lanes>(lanes: L, secret: [u64; 2], pairs: [L::Words; 2]) -> L::Words {
        Self::integers(lanes, secret, Self::reduce_pairs(secret, pairs))
    }
}

/// Every hash is [`integers`](HashFunction::integers) of one word. These give that word.
impl Mix64 {
    /// A string's.
    #[inline(always)]
    pub fn reduce_string(secret: [u64; 2], string: &[u8]) -> u64 {
        if HOSTED {
            one::sum(secret, string)
        } else {
            sum_of_folds(Scalar, secret, &[string])
        }
    }

    /// A pair's.
    #[inline(always)]
    pub fn reduce_pairs<W: Words>(secret: [u64; 2], pairs: [W; 2]) -> W {
        let like = pairs[0];
        // No string has the length -1.
        fold(pairs, [like.splat(secret[0]), like.splat(secret[1])]).sub(like.splat(1))
    }
}

#[inline(always)]
fn sum_of_folds<L: Lanes>(lanes: L, secret: [u64; 2], strings: &L::Group<&[u8]>) -> L::Words {
    if NARROW && let &[string] = strings.as_ref() {
        return lanes.words(narrow_sum_of_folds(secret, string));
    }
    let mut strings = L::Strings::new(lanes, *strings);
    let lens = strings.lens();
    let step = [lanes.words(secret[0]), lanes.words(secret[1])];
    // Firmware leaves the first block to the loop, which halves the code.
    let (mut sum, mut masks, mut offset) = if HOSTED {
        (lens.add(fold(strings.words(0), step)), step, 16)
    } else {
        (lens, [lanes.words(0); 2], 0)
    };
    while (!HOSTED && offset == 0) || strings.any_longer(offset) {
        masks = [masks[0].add(step[0]), masks[1].add(step[1])];
        let next = sum.add(fold(strings.words(offset), masks));
        sum = if L::Words::LANES == 1 {
            next
        } else {
            lanes.words(offset as u64).if_less(lens, next, sum)
        };
        offset += 16;
    }
    sum
}

/// For Cortex-M0, where the loop above has no room on the stack for the quickest multiply. A string
/// of one whole block needs no loop, and so gets it.
#[inline(always)]
fn narrow_sum_of_folds(secret: [u64; 2], string: &[u8]) -> u64 {
    #[inline(always)]
    fn words(string: &[u8]) -> [u64; 2] {
        Strings::<Scalar>::words(&mut OneString(string), 0)
    }
    let (mut sum, mut masks) = (string.len() as u64, secret);
    if string.len() == 16 {
        return sum.add(fold(words(string), masks));
    }
    let mut rest = string;
    loop {
        let [first, second] = words(afresh(&rest));
        let (low, high) = narrow::mul_wide(first ^ masks[0], second ^ masks[1]);
        sum = sum.add(low ^ high);
        match afresh(&rest).get(16..) {
            Some(more @ [_, ..]) => rest = more,
            _ => return sum,
        }
        masks = [masks[0].add(secret[0]), masks[1].add(secret[1])];
    }
}

#[inline(always)]
fn spread<W: Words>(words: W) -> W {
    words.xor(words.shr(SHIFT))
}

#[inline(always)]
fn fold<W: Words>(words: [W; 2], masks: [W; 2]) -> W {
    let (low, high) = words[0].xor(masks[0]).mul_wide(words[1].xor(masks[1]));
    low.xor(high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sum_for_cortex_m0_is_the_same() {
        let secret = [mix(1), mix(2)];
        let message: [u8; 70] = core::array::from_fn(|at| mix(at as u64 + 3) as u8);
        for string in (0..=message.len()).map(|len| &message[..len]) {
            assert_eq!(
                narrow_sum_of_folds(secret, string),
                sum_of_folds(Scalar, secret, &[string])
            );
        }
    }
}
