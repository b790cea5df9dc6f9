//! Which slots of a window's buffer hold which generations.
//!
//! Going round from the current slot, there are zeros, then expired bytes that wait to be cleared,
//! then the older generations from the oldest on. A generation in which the clock was never read
//! takes no slot, so however far the clock jumps, only one slot must be ready.

use core::ops::Range;

use super::WindowShape;
use crate::Error;

/// The fields of [`Ring`] as little-endian words, after the slots so that those stay aligned.
pub(super) const RING_BYTES: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Ring {
    /// The number of the current generation: the time over a generation's length.
    epoch: u64,
    /// Bit `a` is set if a slot holds the generation `epoch - a`. Zero until the clock is first read.
    ages: u64,
    current: usize,
    /// The bytes that wait to be cleared.
    expired: usize,
}

/// The dimensions of a window's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slots {
    pub(super) shape: WindowShape,
    /// The length of one.
    pub(super) bytes: usize,
}

impl Slots {
    pub(super) const fn new(len: usize, shape: WindowShape) -> Result<Self, Error> {
        let bytes = match len.saturating_sub(RING_BYTES) / shape.slots() {
            0 => 1,
            bytes => bytes,
        };
        match Error::check_buffer(len, bytes * shape.slots() + RING_BYTES) {
            Ok(()) => Ok(Self { shape, bytes }),
            Err(error) => Err(error),
        }
    }

    #[inline(always)]
    fn ring_start(self) -> usize {
        self.shape.slots() * self.bytes
    }

    #[inline(always)]
    pub(super) fn range(self, slots: Range<usize>) -> Range<usize> {
        slots.start * self.bytes..slots.end * self.bytes
    }
}

impl Ring {
    #[inline(always)]
    pub(super) fn read(state: &[u8]) -> Self {
        let bytes: &[u8; RING_BYTES] = state.last_chunk().unwrap_or(&[0; _]);
        let word = |at: usize| u64::from_le_bytes(bytes.as_chunks().0[at]);
        Self {
            epoch: word(0),
            ages: word(1),
            current: usize::try_from(word(2)).unwrap_or(usize::MAX),
            expired: usize::try_from(word(3)).unwrap_or(usize::MAX),
        }
    }

    pub(super) fn write(self, state: &mut [u8]) {
        let words = [
            self.epoch,
            self.ages,
            self.current as u64,
            self.expired as u64,
        ];
        if let Some(bytes) = state.last_chunk_mut::<RING_BYTES>() {
            bytes.copy_from_slice(words.map(u64::to_le_bytes).as_flattened());
        }
    }

    pub(super) fn validate(self, state: &[u8], slots: Slots) -> Result<(), Error> {
        let invalid = |reason| Err(Error::InvalidState { reason });
        let is_unstarted = (self.epoch, self.ages, self.current, self.expired) == (0, 0, 0, 0);
        if !is_unstarted && (self.ages & 1 == 0 || self.ages > Self::all_ages(slots)) {
            return invalid("a generation's age is outside the window");
        } else if self.current >= slots.shape.slots() || self.expired > self.free_bytes(slots) {
            return invalid("a position is outside the window's buffer");
        }
        let (before, after) = state[..slots.ring_start()].split_at(self.current(slots).end);
        let mut cleared = after.iter().chain(before).take(self.cleared_bytes(slots));
        if cleared.any(|&byte| byte != 0) {
            return invalid("a cleared generation is not zero");
        }
        Ok(())
    }

    fn all_ages(slots: Slots) -> u64 {
        u64::MAX >> (63 - slots.shape.generations())
    }

    #[inline(always)]
    fn older_count(self) -> usize {
        (self.ages >> 1).count_ones() as usize
    }

    fn free_bytes(self, slots: Slots) -> usize {
        (slots.shape.slots() - 1 - self.older_count()) * slots.bytes
    }

    fn cleared_bytes(self, slots: Slots) -> usize {
        self.free_bytes(slots) - self.expired
    }

    /// The bytes of the current generation.
    #[inline(always)]
    pub(super) fn current(self, slots: Slots) -> Range<usize> {
        slots.range(self.current..self.current + 1)
    }

    /// The bytes of the live generations, oldest first, in two runs. The current one ends the second.
    #[inline(always)]
    pub(super) fn live(self, state: &[u8], slots: Slots) -> [&[u8]; 2] {
        let (older, end) = (self.older_count(), slots.shape.slots());
        let wrapped = end - older.saturating_sub(self.current)..end;
        let rest = self.current.saturating_sub(older)..self.current + 1;
        [wrapped, rest].map(|run| state.get(slots.range(run)).unwrap_or_default())
    }

    /// The bytes of each live generation, newest first, but for the `skipped` newest: none or one.
    #[inline(always)]
    pub(super) fn newest_first(
        self,
        state: &[u8],
        slots: Slots,
        skipped: usize,
    ) -> impl Iterator<Item = &[u8]> {
        let mut end = (self.current + 1 - skipped) * slots.bytes;
        (skipped..self.older_count() + 1).map(
            #[inline(always)]
            move |_| {
                let last = if end == 0 { slots.ring_start() } else { end };
                end = last.wrapping_sub(slots.bytes);
                state.get(end..last).unwrap_or_default()
            },
        )
    }

    /// Whether `now` is before the current generation's end, and the clock has been read before.
    #[inline(always)]
    pub(super) fn covers(self, now: u64, slots: Slots) -> bool {
        let length = slots.shape.generation_length();
        self.ages != 0 && now.saturating_sub(self.epoch.saturating_mul(length)) < length
    }

    /// The first tick of the current generation.
    pub(super) fn start(self, slots: Slots) -> Option<u64> {
        (self.ages != 0).then(|| self.epoch.saturating_mul(slots.shape.generation_length()))
    }

    /// Renumbers the current generation.
    pub(super) fn set_epoch(&mut self, epoch: u64) {
        (self.epoch, self.ages) = (epoch, self.ages | 1);
    }

    /// Opens a generation for an `epoch` after the current one.
    pub(super) fn open(&mut self, state: &mut [u8], slots: Slots, epoch: u64) {
        let unready = slots.bytes.saturating_sub(self.cleared_bytes(slots));
        self.sweep(state, slots, unready);
        let live = self.older_count() + 1;
        let shift = (epoch - self.epoch).min(64) as u32;
        self.ages = self.ages.unbounded_shl(shift) & Self::all_ages(slots) | 1;
        self.expired += (live - self.older_count()) * slots.bytes;
        self.current = (self.current + 1) % slots.shape.slots();
        self.epoch = epoch;
    }

    /// Clears up to `most` expired bytes, and returns how many are left.
    pub(super) fn sweep(&mut self, state: &mut [u8], slots: Slots, most: usize) -> usize {
        let (count, end) = (most.min(self.expired), slots.ring_start());
        let start = (self.current(slots).end + self.cleared_bytes(slots)) % end.max(1);
        for run in [
            start..end.min(start + count),
            0..(start + count).saturating_sub(end),
        ] {
            state.get_mut(run).unwrap_or_default().fill(0);
        }
        self.expired -= count;
        self.expired
    }
}
