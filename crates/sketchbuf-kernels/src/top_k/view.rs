//! Reading a state.

use super::index::{self, Found, Slot};
use super::{Entry, Label, Layout, Whole, Width, Word};

/// A state to read.
#[derive(Clone, Copy)]
pub struct View<'a, W> {
    pub(super) layout: Layout<W>,
    pub(super) index: &'a [Slot],
    pub(super) entries: &'a [u8],
    /// The sum of all weights, up to `u64::MAX`.
    pub total: u64,
    /// A key without an entry weighs at most this.
    pub floor: u64,
    pub(super) len: usize,
}

impl<'a, W: Width> View<'a, W> {
    /// `state` has the layout's length.
    #[inline(always)]
    pub fn new(state: &'a [u8], layout: Layout<W>) -> Self {
        let (index, rest) = (state.split_at_checked(layout.index_bytes())).unwrap_or_default();
        let (entries, words) = rest.split_last_chunk().unwrap_or((&[], &[0; 24]));
        let [total, floor, len] = read_words(words);
        Self {
            layout,
            index: index.as_chunks().0,
            entries,
            total,
            floor,
            len: usize::try_from(len).unwrap_or(usize::MAX),
        }
    }

    /// The entries, oldest first.
    #[inline(always)]
    pub fn entries(self) -> impl ExactSizeIterator<Item = Entry<&'a [u8]>> + Clone {
        let all = self.entries.chunks_exact(self.layout.entry_bytes());
        all.take(self.len).map(Entry::read)
    }

    /// A key's entry.
    #[inline(always)]
    pub fn get(self, hash: u32, key: impl Label) -> Option<Entry<&'a [u8]>> {
        match self.search(hash, key)? {
            Found::Entry(number) => self.entry(number),
            Found::Free(_) => None,
        }
    }

    #[inline(always)]
    fn entry(self, number: usize) -> Option<Entry<&'a [u8]>> {
        let len = self.layout.entry_bytes();
        // A number has at most 24 bits, and a valid one is inside the state.
        let start = number.wrapping_mul(len);
        (self.entries.get(start..)?.get(..len)).map(Entry::read)
    }

    #[inline(always)]
    pub(super) fn search(self, hash: u32, key: impl Label) -> Option<Found> {
        index::search(
            self.index,
            self.layout.number_limit,
            hash,
            #[inline(always)]
            |number| self.entry(number).is_some_and(|entry| key.is_in(entry.key)),
        )
    }

    /// What shows that no table left this state. `hash_of` gives the short hash of the key in a
    /// cell, or `None` if there is no key that is written so.
    pub fn validate(self, hash_of: impl Fn(&[u8]) -> Option<u32>) -> Result<(), &'static str> {
        if self.len >= self.layout.capacity() {
            return Err("there are too many keys");
        }
        let mut unused = (self.entries.iter()).skip(self.len * self.layout.entry_bytes());
        if unused.any(|&byte| byte != 0) {
            return Err("an unused entry is not zero");
        } else if index::used_slots(self.index) != self.len {
            return Err("the index does not have one slot for each key");
        }
        let mut accounted = self.floor.saturating_mul(self.layout.k() as u64);
        for (number, entry) in self.entries().enumerate() {
            if hash_of(entry.key).ok_or("a key is malformed")? != entry.hash {
                return Err("a key does not have its hash under this seed");
            }
            let found = self.search(entry.hash, Whole(entry.key));
            if !matches!(found, Some(Found::Entry(found)) if found == number) {
                return Err("a key is repeated, or is not in the index");
            }
            let is_above_floor = entry.upper() > self.floor || entry.upper() == u64::MAX;
            if entry.count == 0 || entry.missed > self.floor || !is_above_floor {
                return Err("a key's counts do not suit the floor");
            }
            accounted = accounted.saturating_add(entry.upper() - self.floor);
        }
        if accounted > self.total {
            return Err("the counts exceed the total");
        }
        Ok(())
    }
}

#[inline(always)]
fn read_words(bytes: &[u8; 24]) -> [u64; 3] {
    let words: &[Word] = bytes.as_chunks().0;
    [words[0], words[1], words[2]].map(u64::from_le_bytes)
}
