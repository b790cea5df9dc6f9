//! A table on its way to storage, and back from a crash.

use super::{EMPTY, MAX_K, NO_THRESHOLD, Samples, Scale, Table, Word, read, validate};
use crate::frugal::swap;

/// One for each power of two up to twice the most slots.
const LEVELS: usize = MAX_K.ilog2() as usize + 3;

/// The words that a state would have after [`Table::trim`], in order, without writing to it.
///
/// A sample's place depends on those above it, yet the lowest comes first. So this keeps how far
/// down the samples reach from the next multiple of each power of two on, and works out the nearer
/// multiples again from the farther: `n log n` steps in `log n` words.
pub struct Trimming<'a> {
    header: core::array::IntoIter<u64, 2>,
    slots: &'a [Word],
    scale: Scale,
    /// For each level, where the first sample from that multiple on would lie if slots went on
    /// below 0.
    reach: [i32; LEVELS],
    slots_read: usize,
    slots_written: usize,
    rank: usize,
    /// The next sample's place, and the sample.
    next: Option<(usize, u64)>,
}

impl<'a> Trimming<'a> {
    /// `None` if the state, which is valid, is trimmed already.
    pub fn of(state: &'a [u8]) -> Option<Self> {
        let kept = Samples::of(state);
        let slots = kept.slots.as_slice();
        (Samples::stored(state).count > kept.count).then(|| Self {
            header: [NO_THRESHOLD - kept.threshold, kept.count as u64].into_iter(),
            slots,
            scale: Scale::new(slots.len() / 2, kept.threshold),
            reach: [slots.len() as i32; LEVELS],
            slots_read: 0,
            slots_written: 0,
            rank: 0,
            next: None,
        })
    }

    fn is_kept(&self, sample: u64) -> bool {
        sample != 0 && sample < self.scale.threshold
    }

    /// How far down the samples reach once those in `start..end` join the ones above.
    fn reach_with(&self, start: usize, end: usize, above: i32) -> i32 {
        let slots = self.slots.get(start..end.min(self.slots.len()));
        let samples = slots.unwrap_or_default().iter().rev().map(read);
        let kept = samples.filter(|&sample| self.is_kept(sample));
        kept.fold(above, |reach, sample| {
            (self.scale.home(sample) as i32).min(reach - 1)
        })
    }

    fn next_sample(&mut self) -> Option<(usize, u64)> {
        loop {
            let at = self.slots_read;
            let sample = read(self.slots.get(at)?);
            if sample >= self.scale.threshold {
                return None;
            }
            self.slots_read += 1;
            let top = (at.trailing_zeros() as usize).min(LEVELS - 2);
            self.reach[top] = self.reach[top + 1];
            for level in (0..top).rev() {
                let (start, end) = (at + (1 << level), at + (2 << level));
                self.reach[level] = self.reach_with(start, end, self.reach[level + 1]);
            }
            if sample != 0 {
                let reach = self.reach_with(at, at + 1, self.reach[0]);
                let place = (reach.max(0) as usize).max(self.rank);
                self.rank += 1;
                return Some((place, sample));
            }
        }
    }
}

impl Iterator for Trimming<'_> {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        if let Some(word) = self.header.next() {
            return Some(word);
        }
        let slot = self.slots_written;
        if slot == self.slots.len() {
            return None;
        }
        self.slots_written += 1;
        self.next = self.next.or_else(|| self.next_sample());
        let here = self.next.take_if(|&mut (place, _)| place == slot);
        Some(here.map_or(0, |(_, sample)| sample))
    }
}

/// Mends a state of 16 to [`MAX_K`] samples in which an insert or a trim was cut short. It leaves
/// alone one that is valid, or that has lost more than they can.
///
/// At any moment of either, the slots hold the `k` smallest samples, some perhaps twice, but for one
/// on its way between slots. Larger ones may be gone though the threshold has not dropped yet, so
/// it drops to the last sample that is sure to have all smaller ones beside it.
pub fn repair(state: &mut [u8]) {
    let stored = Samples::stored(state);
    let (k, threshold) = (stored.slots.len() / 2, stored.threshold);
    let is_sample = |slot: &&Word| (1..threshold).contains(&read(slot));
    let found = stored.slots.filter(is_sample).count();
    if validate(state).is_ok() || threshold == 0 || found + 1 < stored.count.min(k) {
        return;
    }
    let slots = state.as_chunks_mut().0.get_mut(2..).unwrap_or_default();
    heapsort(slots);
    let (mut last, mut count) = (0, 0);
    for slot in &mut *slots {
        if count < k && (last + 1..threshold).contains(&read(slot)) {
            (last, count) = (read(slot), count + 1);
        } else {
            *slot = EMPTY;
        }
    }
    let threshold = if count == 0 { threshold } else { last };
    if let Some(slot) = slots.iter_mut().find(|slot| read(slot) == threshold) {
        *slot = EMPTY;
    }
    if let Some(mut table) = Table::new(state, &mut Scale::new(k, threshold)) {
        table.trim();
    }
}

/// The library's sort would bring a panic path and kilobytes of code into firmware.
#[inline(always)]
pub(crate) fn heapsort(mut heap: &mut [Word]) {
    // The roots from this one on are heaps already.
    let mut root = heap.len() / 2;
    while let [largest, .., last] = heap {
        if root > 0 {
            root -= 1;
        } else {
            swap(largest, last);
            heap = heap.split_last_mut().map_or(&mut [], |(_, heap)| heap);
        }
        sink(heap, root);
    }
}

#[inline(always)]
fn sink(heap: &mut [Word], mut at: usize) {
    loop {
        let mut child = 2 * at + 1;
        if let Some([left, right, ..]) = heap.get(child..) {
            child += usize::from(read(right) > read(left));
        }
        match heap.get_disjoint_mut([at, child]) {
            Ok([above, below]) if read(above) < read(below) => swap(above, below),
            _ => return,
        }
        at = child;
    }
}
