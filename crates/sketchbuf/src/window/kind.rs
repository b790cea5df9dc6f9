//! A window as a kind: inserts go to the current generation, and answers come from all.

use sketchbuf_kernels::frugal::afresh;
use sketchbuf_kernels::{CHUNK, Chunk};

use super::ring::{Ring, Slots};
use crate::kind::{
    Bitmap, Distinct, Insert, Kind, Merge, Query, Ranked, Smallest, Unite, sealed::Sealed,
};
use crate::{Backend, Estimate, HashFunction};

/// The kind of a [`Window`](crate::Window) whose generations are of kind `K`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Windowed<K> {
    /// What it has learned about a state is true of the current generation only.
    pub(super) inner: K,
    pub(super) slots: Slots,
}

impl<K> Windowed<K> {
    /// The states of the live generations, oldest first.
    #[inline(always)]
    pub(super) fn live<'a>(
        &self,
        state: &'a [u8],
    ) -> impl DoubleEndedIterator<Item = &'a [u8]> + Clone + use<'a, K> {
        let ([first, second], len) = (Ring::read(state).live(state, self.slots), self.slots.bytes);
        first.chunks(len.max(1)).chain(second.chunks(len.max(1)))
    }

    /// The same, newest first, for answers that take them in any order: it needs fewer registers.
    #[inline(always)]
    fn newest_first<'a>(
        &self,
        state: &'a [u8],
        skipped: usize,
    ) -> impl Iterator<Item = &'a [u8]> + use<'a, K> {
        Ring::read(state).newest_first(state, self.slots, skipped)
    }

    /// All of those but the current one.
    #[inline(always)]
    pub(super) fn older<'a>(&self, state: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a, K> {
        self.newest_first(state, 1)
    }

    #[inline(always)]
    pub(super) fn current<'a>(&self, state: &'a mut [u8]) -> &'a mut [u8] {
        let range = Ring::read(state).current(self.slots);
        state.get_mut(range).unwrap_or_default()
    }
}

/// An answer about a key that adds up over generations.
pub trait Tally: Copy + Default {
    /// A query's answer, given that of one more generation.
    fn and_found(self, found: Self) -> Self;
    /// An insert's answer, given what a query found in an older generation.
    fn and_found_before(self, found: Self) -> Self;
}

impl Tally for bool {
    #[inline(always)]
    fn and_found(self, found: bool) -> bool {
        self | found
    }

    #[inline(always)]
    fn and_found_before(self, found: bool) -> bool {
        self & !found
    }
}

impl Tally for u64 {
    #[inline(always)]
    fn and_found(self, found: u64) -> u64 {
        self.saturating_add(found)
    }

    #[inline(always)]
    fn and_found_before(self, found: u64) -> u64 {
        self.and_found(found)
    }
}

/// Brings what each of `states` has for a key into its answer.
#[inline(always)]
fn ask<'a, K: Query>(
    (kind, backend): (&K, Backend),
    states: impl Iterator<Item = &'a [u8]>,
    hash: u64,
    mut answer: K::Answer,
    join: impl Fn(K::Answer, K::Answer) -> K::Answer,
) -> K::Answer {
    for state in states {
        answer = join(answer, kind.query(state, backend, afresh(&hash)));
    }
    answer
}

/// [`ask`] for each of `hashes`. `scratch` is overwritten.
#[inline(always)]
fn ask_each<'a, K: Query<Answer: Tally>>(
    (kind, backend): (&K, Backend),
    states: impl Iterator<Item = &'a [u8]>,
    (hashes, scratch): (&[u64], &mut Chunk),
    answers: &mut [K::Answer],
    join: impl Fn(K::Answer, K::Answer) -> K::Answer,
) {
    let found = &mut [K::Answer::default(); CHUNK][..hashes.len().min(CHUNK)];
    for state in states {
        scratch.refill(found.len()).copy_from_slice(hashes);
        kind.query_chunk(state, backend, scratch, found);
        for (answer, &found) in answers.iter_mut().zip(&*found) {
            *answer = join(*answer, found);
        }
    }
}

/// Kernels use a chunk's hashes up, and each generation needs them again.
#[inline(always)]
fn saved<'a>(chunk: &Chunk, room: &'a mut [u64; CHUNK]) -> &'a [u64] {
    let hashes = &mut room[..chunk.hashes().len()];
    hashes.copy_from_slice(chunk.hashes());
    hashes
}

/// A kind whose [`Window`](crate::Window) takes keys as it does itself.
pub trait Generation: Insert + Merge {
    /// An insert's answer, once the older generations have had their say.
    #[doc(hidden)]
    #[inline(always)]
    fn revise<'a>(
        &self,
        _older: impl Iterator<Item = &'a [u8]>,
        _: Backend,
        _hash: u64,
        answer: Self::Answer,
    ) -> Self::Answer {
        answer
    }

    #[doc(hidden)]
    fn revise_each<'a>(
        &self,
        _older: impl Iterator<Item = &'a [u8]>,
        _: Backend,
        _hashes_and_scratch: (&[u64], &mut Chunk),
        _answers: &mut [Self::Answer],
    ) {
    }
}

impl<M: Unite> Generation for Ranked<M> {}
impl Generation for Bitmap {}
impl Generation for Smallest {}

impl<K: Query<Answer: Tally> + Merge> Generation for K {
    #[inline(always)]
    fn revise<'a>(
        &self,
        older: impl Iterator<Item = &'a [u8]>,
        backend: Backend,
        hash: u64,
        answer: K::Answer,
    ) -> K::Answer {
        ask(
            (self, backend),
            older,
            hash,
            answer,
            Tally::and_found_before,
        )
    }

    fn revise_each<'a>(
        &self,
        older: impl Iterator<Item = &'a [u8]>,
        backend: Backend,
        keys: (&[u64], &mut Chunk),
        answers: &mut [K::Answer],
    ) {
        ask_each(
            (self, backend),
            older,
            keys,
            answers,
            Tally::and_found_before,
        );
    }
}

impl<K> Sealed for Windowed<K> {}

impl<K: Merge> Kind for Windowed<K> {
    fn cleared(&mut self) {
        self.inner.cleared();
    }

    fn is_empty(&self, state: &[u8]) -> bool {
        self.live(state).all(|state| self.inner.is_empty(state))
    }
}

impl<K: Generation> Insert for Windowed<K> {
    type Answer = K::Answer;

    #[inline(always)]
    fn insert<H: HashFunction>(
        &mut self,
        state: &mut [u8],
        backend: Backend,
        hash: u64,
    ) -> K::Answer {
        let current = self.current(state);
        let answer = self.inner.insert::<H>(current, backend, hash);
        self.inner.revise(self.older(state), backend, hash, answer)
    }

    #[inline]
    fn insert_chunk<H: HashFunction>(
        &mut self,
        state: &mut [u8],
        backend: Backend,
        chunk: &mut Chunk,
        answers: Option<&mut [K::Answer]>,
    ) {
        let current = self.current(state);
        let Some(answers) = answers else {
            return self.inner.insert_chunk::<H>(current, backend, chunk, None);
        };
        let mut room = [0; CHUNK];
        let hashes = saved(chunk, &mut room);
        (self.inner).insert_chunk::<H>(current, backend, chunk, Some(answers));
        (self.inner).revise_each(self.older(state), backend, (hashes, chunk), answers);
    }
}

impl<K: Query<Answer: Tally> + Merge> Query for Windowed<K> {
    #[inline(always)]
    fn query(&self, state: &[u8], backend: Backend, hash: u64) -> K::Answer {
        let none = K::Answer::default();
        ask(
            (&self.inner, backend),
            self.newest_first(state, 0),
            hash,
            none,
            Tally::and_found,
        )
    }

    #[inline]
    fn query_chunk(
        &self,
        state: &[u8],
        backend: Backend,
        chunk: &mut Chunk,
        answers: &mut [K::Answer],
    ) {
        let mut room = [0; CHUNK];
        let keys = (saved(chunk, &mut room), chunk);
        answers.fill(K::Answer::default());
        ask_each(
            (&self.inner, backend),
            self.live(state),
            keys,
            answers,
            Tally::and_found,
        );
    }
}

/// A longer run of registers is read as a higher precision, and folding that is a merge.
impl<M: Unite> Distinct for Windowed<Ranked<M>> {
    fn estimate<H: HashFunction>(&self, state: &[u8], backend: Backend) -> Estimate {
        let [first, second] = Ring::read(state).live(state, self.slots);
        M::union_estimate::<H>(first, second, self.inner.precision, backend)
    }
}
