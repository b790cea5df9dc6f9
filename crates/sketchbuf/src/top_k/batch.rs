//! Batches whose keys can be read as well as hashed.

use core::marker::PhantomData;
use core::{ptr, slice};

use sketchbuf_kernels::hash::{KEYS_AHEAD, KeyLanes};
use sketchbuf_kernels::{Lanes, Vector};

use super::{Bounded, KeyOf, StoredKey};
use crate::batch::SealedBatch;
use crate::{HashFunction, Key, Packed, Seed};

/// The keys of a batch call on a [`TopK`](crate::TopK) of `T`: a reference to a slice, array or
/// `Vec` of [`KeyOf<T>`], or [`Packed`] strings. Hashes will not do, since the keys are stored.
pub trait BatchOf<T: StoredKey>: Copy + SealedBatch {
    #[doc(hidden)]
    fn count(self) -> usize;

    #[doc(hidden)]
    fn key_at<'a>(self, index: usize) -> &'a T::Key
    where
        Self: 'a;
}

impl<'s, C: ?Sized, K: KeyOf<T> + 's, T: StoredKey> BatchOf<T> for &'s C
where
    &'s C: IntoIterator<IntoIter = slice::Iter<'s, K>>,
{
    #[inline(always)]
    fn count(self) -> usize {
        self.into_iter().len()
    }

    #[inline(always)]
    fn key_at<'a>(self, index: usize) -> &'a T::Key
    where
        Self: 'a,
    {
        self.into_iter().as_slice()[index].as_key()
    }
}

impl<O: Copy + TryInto<usize>, const N: usize> BatchOf<Bounded<N>> for Packed<'_, O> {
    #[inline(always)]
    fn count(self) -> usize {
        self.string_count()
    }

    #[inline(always)]
    fn key_at<'a>(self, index: usize) -> &'a [u8]
    where
        Self: 'a,
    {
        self.string(index)
    }
}

/// The keys from `start` on, hashed as they are stored whatever type holds them.
pub(super) struct Rest<B, T, H> {
    pub(super) keys: B,
    pub(super) start: usize,
    pub(super) seed: Seed<H>,
    pub(super) stored: PhantomData<T>,
}

impl<B: BatchOf<T>, T: StoredKey, H: HashFunction> KeyLanes for Rest<B, T, H> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.keys.count() - self.start
    }

    #[inline(always)]
    fn hash<L: Lanes>(&self, lanes: L, start: usize) -> L::Words {
        let keys = L::group(
            #[inline(always)]
            |lane| self.keys.key_at(self.start + start + lane),
        );
        T::Key::hash_lanes(lanes, self.seed, keys)
    }

    #[inline(always)]
    fn prefetch<L: Lanes>(&self, lanes: L, start: usize) {
        let ahead = self.start + start + KEYS_AHEAD;
        if T::IS_BORROWED && ahead + L::Words::LANES <= self.keys.count() {
            for index in ahead..ahead + L::Words::LANES {
                lanes.prefetch(ptr::from_ref(self.keys.key_at(index)).cast());
            }
        }
    }
}
