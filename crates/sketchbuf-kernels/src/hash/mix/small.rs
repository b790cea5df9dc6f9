//! The folds of one string on firmware, in the least code and stack.

use super::fold;
use crate::frugal::afresh;
use crate::narrow::{self, NARROW};
use crate::{OneString, Scalar, Strings, Vector};

/// A string's length plus all its folds.
#[inline(always)]
pub(super) fn sum(secret: [u64; 2], string: &[u8]) -> u64 {
    if NARROW {
        narrow_sum(secret, string)
    } else {
        plain_sum(secret, string)
    }
}

#[inline(always)]
fn words(string: &[u8], offset: usize) -> [u64; 2] {
    Strings::<Scalar>::words(&mut OneString(string), offset)
}

#[inline(always)]
fn plain_sum(secret: [u64; 2], string: &[u8]) -> u64 {
    let (mut sum, mut masks, mut offset) = (string.len() as u64, [0; 2], 0);
    while offset == 0 || string.len() > offset {
        masks = [masks[0].add(secret[0]), masks[1].add(secret[1])];
        sum = sum.add(fold(words(string, offset), masks));
        offset += 16;
    }
    sum
}

/// For Cortex-M0, where the loop above has no room on the stack for the quickest multiply. A string
/// of one whole block needs no loop, and so gets it.
#[inline(always)]
fn narrow_sum(secret: [u64; 2], string: &[u8]) -> u64 {
    let (mut sum, mut masks) = (string.len() as u64, secret);
    if string.len() == 16 {
        return sum.add(fold(words(string, 0), masks));
    }
    let mut rest = string;
    loop {
        let [first, second] = words(afresh(&rest), 0);
        let (low, high) = narrow::mul_wide(first ^ masks[0], second ^ masks[1]);
        sum = sum.add(low ^ high);
        match afresh(&rest).get(16..) {
            Some(more @ [_, ..]) => rest = more,
            _ => return sum,
        }
        masks = [masks[0].add(secret[0]), masks[1].add(secret[1])];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::mix;

    #[test]
    fn firmware_gets_the_same_sums() {
        let secret = [mix(1), mix(2)];
        let message: [u8; 70] = core::array::from_fn(|at| mix(at as u64 + 3) as u8);
        for string in (0..=message.len()).map(|len| &message[..len]) {
            let sums = [plain_sum(secret, string), narrow_sum(secret, string)];
            assert_eq!(sums, [super::super::one::sum(secret, string); 2]);
        }
    }
}
