//! The folds of a chunk of strings of mixed lengths, in ordinary registers.

use super::Run;
use super::one::{LONG, block_fold, last_fold, later_folds, masks_of, only_fold, word_fold};
use crate::{CHUNK, Lanes, Vector};

/// Some of a chunk's indexes.
struct List<'a>(&'a mut [u8; CHUNK], usize);

impl List<'_> {
    /// Takes no branch.
    #[inline(always)]
    fn push_if(&mut self, is_wanted: bool, index: usize) {
        const { assert!(CHUNK <= 256, "an index fits in a byte") };
        self.0[self.1 % CHUNK] = index as u8;
        self.1 += usize::from(is_wanted);
    }

    /// Keeps the indexes that `keep` takes.
    #[inline(always)]
    fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for at in 0..core::mem::take(&mut self.1).min(CHUNK) {
            let index = self.0[at].into();
            self.push_if(keep(index), index);
        }
    }
}

/// Branches on mixed lengths would be mispredicted. So this sorts the strings into three lists, and
/// then goes through the longest ones again for each further block.
#[inline(always)]
pub(super) fn sums<'a, L: Lanes>(
    lanes: L,
    secret: [u64; 2],
    sums: &mut [u64],
    all: impl Run<&'a [u8]>,
) {
    let ([short, single, longer], strings) = (&mut [[0; CHUNK]; 3], all.take(sums.len()));
    let (mut short, mut single, mut longer) = (List(short, 0), List(single, 0), List(longer, 0));
    for start in (0..sums.len()).step_by(L::Words::LANES) {
        all.skip(start).prefetch(lanes);
    }
    for index in 0..sums.len() {
        let len = strings.get(index).len();
        short.push_if(len < 8, index);
        single.push_if((8..=16).contains(&len), index);
        longer.push_if(len > 16, index);
    }
    for &index in short.0.iter().take(short.1) {
        let string = strings.get(index.into());
        sums[usize::from(index)] = word_fold(secret, string).add(string.len() as u64);
    }
    for &index in single.0.iter().take(single.1) {
        let string = strings.get(index.into());
        sums[usize::from(index)] = only_fold(secret, string).add(string.len() as u64);
    }
    longer.retain(
        #[inline(always)]
        |index| {
            let (string, sum) = (strings.get(index), &mut sums[index]);
            let len = string.len();
            let Some(first) = string.first_chunk().filter(|_| (17..=LONG).contains(&len)) else {
                *sum = later_folds(lanes, secret, string, 0).add(len as u64);
                return false;
            };
            *sum = block_fold(first, secret)
                .add(last_fold(secret, string))
                .add(len as u64);
            len > 32
        },
    );
    let mut number = 2;
    while longer.1 > 0 {
        let masks = masks_of(secret, number);
        longer.retain(
            #[inline(always)]
            |index| {
                let string = strings.get(index);
                if let Some(block) = string.get(..16 * number).and_then(<[u8]>::last_chunk) {
                    sums[index] = sums[index].add(block_fold(block, masks));
                }
                string.len() > 16 * number + 16
            },
        );
        number += 1;
    }
}
