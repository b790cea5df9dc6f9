//! Many keys in one call.

use core::marker::PhantomData;
use core::slice;

use sketchbuf::{Backend, Direct, HashFunction, Packed, Seed, foreign};
use sketchbuf_kernels::hash::{HashKeys, KeyLanes};
use sketchbuf_kernels::{Lanes, Scalar, Vector};

use crate::Key;
use crate::key::{Equals, TakesStrings};

/// The keys of a batch call: a reference to a slice, array or `Vec` of [`Key`]s, or [`Packed`]
/// strings where strings are keys.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a batch of this system's keys",
    note = "a batch is `&[K]`, `&[K; N]`, `&Vec<K>` or `Packed`"
)]
pub trait Batch<H: HashFunction, Via = Direct>: Copy {
    /// The same keys, for the sketch underneath.
    #[doc(hidden)]
    fn adapted(self) -> impl sketchbuf::Batch<H, Outcome = ()>;

    /// [`Key::equals`] for each key, or for none if there is nothing to tell.
    #[doc(hidden)]
    fn equals(self) -> impl Iterator<Item = Equals>;
}

impl<'a, T: ?Sized, K: Key<H, Via> + 'a, Via, H: HashFunction> Batch<H, Via> for &'a T
where
    &'a T: IntoIterator<IntoIter = slice::Iter<'a, K>>,
{
    #[inline(always)]
    fn adapted(self) -> impl sketchbuf::Batch<H, Outcome = ()> {
        Keys(self.into_iter().as_slice(), PhantomData)
    }

    #[inline(always)]
    fn equals(self) -> impl Iterator<Item = Equals> {
        self.into_iter().as_slice().iter().map(K::equals)
    }
}

impl<H: TakesStrings, O> Batch<H> for Packed<'_, O>
where
    Self: sketchbuf::Batch<H, Outcome = ()>,
{
    #[inline(always)]
    fn adapted(self) -> impl sketchbuf::Batch<H, Outcome = ()> {
        self
    }

    #[inline(always)]
    fn equals(self) -> impl Iterator<Item = Equals> {
        core::iter::empty()
    }
}

/// One key's hash.
#[inline(always)]
pub(crate) fn hash_one<H: HashFunction, K: Key<H, Via>, Via>(key: &K, seed: Seed<H>) -> u64 {
    K::hash_lanes(Scalar, foreign::secret(seed), [key])
}

struct Keys<'a, K, Via>(&'a [K], PhantomData<Via>);

impl<K, Via> Clone for Keys<'_, K, Via> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, Via> Copy for Keys<'_, K, Via> {}

impl<K, Via> foreign::SealedBatch for Keys<'_, K, Via> {}

impl<K: Key<H, Via>, Via, H: HashFunction> sketchbuf::Batch<H> for Keys<'_, K, Via> {
    type Outcome = ();

    fn outcome(_: Result<(), sketchbuf::Error>) {}

    #[inline(always)]
    fn key_count(self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn hash_at(self, index: usize, seed: Seed<H>) -> u64 {
        hash_one(&self.0[index], seed)
    }

    #[inline]
    fn hash_from(self, start: usize, seed: Seed<H>, backend: Backend, hashes: &mut [u64]) {
        let keys = Seeded(Keys(&self.0[start..], self.1), seed);
        foreign::run(backend, HashKeys { keys, hashes });
    }
}

struct Seeded<'a, K, Via, H>(Keys<'a, K, Via>, Seed<H>);

impl<K: Key<H, Via>, Via, H: HashFunction> KeyLanes for Seeded<'_, K, Via, H> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.0.0.len()
    }

    #[inline(always)]
    fn prefetch<L: Lanes>(&self, lanes: L, start: usize) {
        foreign::prefetch_keys(lanes, self.0.0, start, K::pointee);
    }

    #[inline(always)]
    fn hash<L: Lanes>(&self, lanes: L, start: usize) -> L::Words {
        let keys = &self.0.0[start..][..L::Words::LANES];
        let group = L::group(
            #[inline(always)]
            |lane| &keys[lane],
        );
        K::hash_lanes(lanes, foreign::secret(self.1), group)
    }
}
