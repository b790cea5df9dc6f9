//! A block's bits, set and tested a word at a time. Without vector registers, all eight words at
//! once would spill to the stack.

use super::frugal::{afresh, keep_shape};
use super::narrow::NARROW;
use crate::split_block::SALTS;

/// These CPUs read a word of unknown alignment byte by byte, so it pays to look at the address.
const STRICT: bool = NARROW || cfg!(any(target_arch = "riscv32", target_arch = "riscv64"));

/// A little-endian word in memory.
trait Stored: Copy {
    fn get(self) -> u32;
    fn new(word: u32) -> Self;
}

impl Stored for u32 {
    #[inline(always)]
    fn get(self) -> u32 {
        Self::from_le(self)
    }
    #[inline(always)]
    fn new(word: u32) -> Self {
        word.to_le()
    }
}

impl Stored for [u8; 4] {
    #[inline(always)]
    fn get(self) -> u32 {
        u32::from_le_bytes(self)
    }
    #[inline(always)]
    fn new(word: u32) -> Self {
        word.to_le_bytes()
    }
}

/// One load, where all but Cortex-M0 would build each constant in two instructions.
#[inline(always)]
fn salt(at: usize) -> u32 {
    if NARROW {
        SALTS[at]
    } else {
        afresh(&SALTS[at])
    }
}

/// The number of a hash's bit in the word with this salt.
#[inline(always)]
fn pick(hash: u32, salt: u32) -> u32 {
    hash.wrapping_mul(salt) >> 27
}

/// A stranger fails at each word about half of the time, so few come to the last four, and those
/// share their branches where two words load as one.
#[inline(always)]
fn has(words: &[impl Stored], hash: u32) -> bool {
    let mut found = 1;
    keep_shape();
    for (at, word) in words.iter().enumerate() {
        found &= word.get() >> pick(hash, salt(at));
        if at < 4 || at == 5 || (NARROW && at < 7) {
            if found == 0 {
                return false;
            }
            found = 1;
            keep_shape();
        }
    }
    found == 1
}

/// Tests words until one lacks its bit, and from there on only sets. That is cheaper than gathering
/// the answer from all eight.
#[inline(always)]
fn set<W: Stored>(words: &mut [W], hash: u32) -> bool {
    let mut is_new = false;
    for at in 0..8 {
        if is_new {
            words[at] = W::new(words[at].get() | 1 << pick(hash, salt(at)));
            continue;
        }
        keep_shape();
        // A constant that both arms share would be loaded early, and crowd the registers.
        let (word, bit) = (words[at].get(), 1 << pick(hash, afresh(&SALTS[at])));
        if word & bit == 0 {
            (words[at], is_new) = (W::new(word | bit), true);
        }
    }
    is_new
}

#[inline(always)]
pub fn set_bits(block: &mut [u8; 32], hash: u32) -> bool {
    let words = block.as_mut_ptr().cast::<[u32; 8]>();
    if STRICT && words.is_aligned() {
        // SAFETY: the pointer is aligned and comes from a unique borrow of as many bytes, and both
        // types take any bits.
        set(unsafe { &mut *words }, hash)
    } else {
        set(block.as_chunks_mut().0, hash)
    }
}

#[inline(always)]
pub fn has_bits(block: &[u8; 32], hash: u32) -> bool {
    let words = block.as_ptr().cast::<[u32; 8]>();
    if STRICT && words.is_aligned() {
        // SAFETY: the pointer is aligned and comes from a borrow of as many bytes, and any bits
        // are a `u32`.
        has(unsafe { &*words }, hash)
    } else {
        has(block.as_chunks::<4>().0, hash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scalar;
    use crate::hash::mix;
    use crate::lanes::{set_whole_block, words_of};
    use crate::split_block::picks;

    #[test]
    fn a_word_at_a_time_is_the_same_as_all_at_once() {
        let (mut whole, mut as_bytes, mut as_words) = ([0; 32], [0; 32], [0u32; 8]);
        // Each key comes twice, and the last ones find most of their bits set.
        for key in 0..200 {
            let hash = mix(key / 2) as u32;
            let picks = picks(Scalar, hash.into());
            let found = has_bits(&as_bytes, hash);
            let is_new = set_whole_block(Scalar, &mut whole, picks);
            let answers = [
                !found,
                set_bits(&mut as_bytes, hash),
                set(&mut as_words, hash),
            ];
            assert_eq!(answers, [is_new; 3]);
            assert_eq!(
                (as_bytes, as_words.map(Stored::get)),
                (whole, words_of(&whole))
            );
        }
    }
}
