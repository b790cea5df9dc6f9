//! Many keys in one call.

use core::marker::PhantomData;
use core::ops::Range;
use core::slice;

use sketchbuf_kernels::hash::{HashKeys, KEYS_AHEAD, KeyLanes, Run, Texts};
use sketchbuf_kernels::{CHUNK, Feed, HOSTED, Lanes, Scratch, Vector};

use crate::key::Form;
use crate::{Backend, Direct, Error, HashFunction, Key, Mix64, Seed};

/// The keys of a batch call: a reference to a slice, array or `Vec` of [`Key`]s, or
/// [`Packed`](crate::Packed) strings, or [`Hashes`](crate::Hashes).
///
/// A batch leaves the same bytes and gives the same answers as its keys one at a time, in order.
/// Only this crate implements it.
#[diagnostic::on_unimplemented(
    note = "a batch is `&[K]`, `&[K; N]`, `&Vec<K>`, `Packed` or `Hashes`"
)]
pub trait Batch<H: HashFunction, Via = Direct>: Copy + SealedBatch {
    /// What [`insert_all`](crate::Sketch::insert_all) returns: a `Result` for
    /// [`Hashes`](crate::Hashes), whose seed may be wrong, and `()` for the rest.
    type Outcome;

    #[doc(hidden)]
    fn outcome(result: Result<(), Error>) -> Self::Outcome;

    #[doc(hidden)]
    fn key_count(self) -> usize;

    /// Whether a sketch with this seed can take the batch.
    #[doc(hidden)]
    #[inline(always)]
    fn check(self, _: Seed<H>) -> Result<(), Error> {
        Ok(())
    }

    #[doc(hidden)]
    fn hash_at(self, index: usize, seed: Seed<H>) -> u64;

    /// All its hashes, if they need no pass of their own.
    #[doc(hidden)]
    #[inline(always)]
    fn feed<'a>(self, _: Seed<H>) -> Option<Feed<'a>>
    where
        Self: 'a,
    {
        None
    }

    /// Fills `hashes`, at most a chunk, from the keys that begin at `start`.
    #[doc(hidden)]
    fn hash_from(self, start: usize, seed: Seed<H>, backend: Backend, hashes: &mut [u64]);
}

/// Keeps other crates from implementing [`Batch`], whose methods are not stable.
pub trait SealedBatch {}

impl<'a, T: ?Sized, K: 'a> SealedBatch for &'a T where
    &'a T: IntoIterator<IntoIter = slice::Iter<'a, K>>
{
}
impl<O> SealedBatch for crate::Packed<'_, O> {}
impl<H> SealedBatch for crate::Hashes<'_, H> {}

// `slice::Iter` identifies `Vec` and its like without naming them.
impl<'a, T: ?Sized, K: Key<Via> + 'a, Via, H: HashFunction> Batch<H, Via> for &'a T
where
    &'a T: IntoIterator<IntoIter = slice::Iter<'a, K>>,
{
    type Outcome = ();

    fn outcome(_: Result<(), Error>) {}

    #[inline(always)]
    fn key_count(self) -> usize {
        self.into_iter().len()
    }

    #[inline(always)]
    fn hash_at(self, index: usize, seed: Seed<H>) -> u64 {
        self.into_iter().as_slice()[index].hash_with(seed).value
    }

    #[inline(always)]
    fn feed<'b>(self, seed: Seed<H>) -> Option<Feed<'b>>
    where
        Self: 'b,
    {
        let integers = K::as_integers(self.into_iter().as_slice()).filter(|_| H::IS_MIX64)?;
        Some(Feed::mixing(seed.secret, integers))
    }

    #[inline]
    fn hash_from(self, start: usize, seed: Seed<H>, backend: Backend, hashes: &mut [u64]) {
        let keys = &self.into_iter().as_slice()[start..];
        backend.run(HashKeys {
            keys: SliceKeys {
                keys,
                seed,
                via: PhantomData,
            },
            hashes,
        });
    }
}

struct SliceKeys<'a, K, Via, H> {
    keys: &'a [K],
    seed: Seed<H>,
    via: PhantomData<Via>,
}

impl<K: Key<Via>, Via, H: HashFunction> KeyLanes for SliceKeys<'_, K, Via, H> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    fn prefetch<L: Lanes>(&self, lanes: L, start: usize) {
        prefetch_keys(lanes, self.keys, start, K::pointee);
    }

    #[inline(always)]
    fn try_fill<L: Lanes>(&self, lanes: L, hashes: &mut [u64]) -> bool {
        let (keys, seed, via) = (self.keys, self.seed.with_hash(), PhantomData);
        let (keys, secret) = (SliceKeys { keys, seed, via }, seed.secret);
        match keys.keys.first().map(|key| key.form(seed)) {
            _ if !H::IS_MIX64 || !HOSTED => return false,
            // Wide types mostly hold one width, such as IPv4 in `IpAddr`.
            Some(Form::Reduced(_))
                if keys
                    .keys
                    .iter()
                    .take(8)
                    .all(|key| key.as_integer().is_some()) =>
            {
                Mix64::hash_reduced(lanes, secret, hashes, MostlyIntegers(keys));
            }
            Some(Form::Reduced(_)) => Mix64::hash_reduced(lanes, secret, hashes, keys),
            Some(Form::String(_)) => Mix64::hash_strings(lanes, secret, hashes, keys),
            _ => return false,
        }
        true
    }

    #[inline(always)]
    fn hash<L: Lanes>(&self, lanes: L, start: usize) -> L::Words {
        let keys = &self.keys[start..start + L::Words::LANES];
        K::hash_lanes(
            lanes,
            self.seed,
            L::group(
                #[inline(always)]
                |lane| &keys[lane],
            ),
        )
    }
}

impl<K, Via, H: Copy> Clone for SliceKeys<'_, K, Via, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, Via, H: Copy> Copy for SliceKeys<'_, K, Via, H> {}

impl<'a, K: Key<Via>, Via, T: TryFrom<Form<'a>> + Default> Run<T> for SliceKeys<'a, K, Via, Mix64> {
    #[inline(always)]
    fn get(self, index: usize) -> T {
        self.keys[index]
            .form(self.seed)
            .try_into()
            .unwrap_or_default()
    }

    #[inline(always)]
    fn take(self, len: usize) -> Self {
        let keys = &self.keys[..len];
        Self { keys, ..self }
    }

    #[inline(always)]
    fn skip(self, len: usize) -> Self {
        let keys = &self.keys[len..];
        Self { keys, ..self }
    }

    #[inline(always)]
    fn prefetch<L: Lanes>(self, lanes: L) {
        prefetch_keys(lanes, self.keys, 0, K::pointee);
    }
}

#[derive(Clone, Copy)]
struct MostlyIntegers<R>(R);

impl<K: Key<Via>, Via> Run<u64> for MostlyIntegers<SliceKeys<'_, K, Via, Mix64>> {
    #[inline(always)]
    fn get(self, index: usize) -> u64 {
        let Some(integer) = self.0.keys[index].as_integer() else {
            core::hint::cold_path();
            return self.0.get(index);
        };
        integer
    }

    #[inline(always)]
    fn take(self, len: usize) -> Self {
        Self(Run::<u64>::take(self.0, len))
    }

    #[inline(always)]
    fn skip(self, len: usize) -> Self {
        Self(Run::<u64>::skip(self.0, len))
    }

    #[inline(always)]
    fn prefetch<L: Lanes>(self, lanes: L) {
        Run::<u64>::prefetch(self.0, lanes);
    }
}

impl<'a, K: Key<Via>, Via> Texts<'a> for SliceKeys<'a, K, Via, Mix64> {}

/// [`KeyLanes::prefetch`] for a slice, given where each key points.
#[inline(always)]
pub fn prefetch_keys<L: Lanes, K>(
    lanes: L,
    keys: &[K],
    start: usize,
    pointee: impl Fn(&K) -> Option<*const u8>,
) {
    let width = L::Words::LANES;
    // Twice as far, so that a pointer has arrived by the time it is followed.
    let slots = keys
        .as_ptr()
        .wrapping_add(start + 2 * KEYS_AHEAD)
        .cast::<u8>();
    for line in 0..(width * size_of::<K>()).div_ceil(64).min(width) {
        lanes.prefetch(slots.wrapping_add(64 * line));
    }
    let keys = keys.get(start..).unwrap_or_default();
    let ends = (
        keys.first().and_then(&pointee),
        keys.get(width - 1).and_then(&pointee),
    );
    let (Some(first), Some(last)) = ends else {
        return;
    };
    if last.addr().wrapping_sub(first.addr()) <= 256 {
        prefetch_text(lanes, first);
    } else if let Some(ahead) = keys.get(KEYS_AHEAD..KEYS_AHEAD + width) {
        for key in ahead {
            lanes.prefetch(pointee(key).unwrap_or(first));
        }
    }
}

/// Starts fetching a later vector's bytes, where short strings lie end to end. Long ones keep the
/// hardware's prefetcher going.
#[inline(always)]
pub(crate) fn prefetch_text<L: Lanes>(lanes: L, here: *const u8) {
    for line in 0..3 {
        lanes.prefetch(here.wrapping_add(16 * KEYS_AHEAD + 64 * line));
    }
}

/// Below this many keys, entering a kernel costs more than it saves.
const FEWEST_FOR_KERNEL: usize = 24;

/// Some of a batch's keys, hashed.
pub(crate) enum Piece<'a> {
    /// The hash of the key at an index.
    One(usize, u64),
    /// The hashes of the keys in a range.
    Many(Range<usize>, Feed<'a>),
}

/// Hashes a batch and hands it to `work`, in order. Fails before any work is done.
#[inline(always)]
pub(crate) fn for_each_piece<H: HashFunction, Via>(
    keys: impl Batch<H, Via>,
    seed: Seed<H>,
    backend: Backend,
    mut work: impl FnMut(Piece<'_>),
) -> Result<(), Error> {
    try_each_piece(
        keys,
        seed,
        backend,
        #[inline(always)]
        |piece| {
            work(piece);
            Ok(())
        },
    )
}

/// [`for_each_piece`], which also stops where `work` fails.
#[inline(always)]
pub(crate) fn try_each_piece<H: HashFunction, Via>(
    keys: impl Batch<H, Via>,
    seed: Seed<H>,
    backend: Backend,
    mut work: impl FnMut(Piece<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    keys.check(seed)?;
    let count = keys.key_count();
    // Without vectors a kernel saves nothing, and costs flash and stack.
    if HOSTED && count >= FEWEST_FOR_KERNEL {
        return try_each_feed(keys, seed, backend, work);
    }
    for index in 0..count {
        work(Piece::One(index, keys.hash_at(index, seed)))?;
    }
    Ok(())
}

/// Out of line, so that a short batch doesn't pay for its stack.
#[inline(never)]
fn try_each_feed<H: HashFunction, Via>(
    keys: impl Batch<H, Via>,
    seed: Seed<H>,
    backend: Backend,
    mut work: impl FnMut(Piece<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let count = keys.key_count();
    if let Some(feed) = keys.feed(seed) {
        return work(Piece::Many(0..count, feed));
    }
    // Several chunks at a time, since a kernel takes a while to reach its pace.
    const FEED: usize = 4 * CHUNK;
    let mut scratch = Scratch::<u64, FEED>::new();
    let hashes = scratch.zeros(count);
    for start in (0..count).step_by(FEED) {
        let hashes = &mut hashes[..(count - start).min(FEED)];
        hash_into(keys, start, seed, backend, hashes);
        work(Piece::Many(start..start + hashes.len(), Feed::new(hashes)))?;
    }
    Ok(())
}

/// Fills `hashes` from the keys that begin at `start`.
#[inline(always)]
pub(crate) fn hash_into<H: HashFunction, Via>(
    keys: impl Batch<H, Via>,
    start: usize,
    seed: Seed<H>,
    backend: Backend,
    hashes: &mut [u64],
) {
    for (number, hashes) in hashes.chunks_mut(CHUNK).enumerate() {
        keys.hash_from(start + number * CHUNK, seed, backend, hashes);
    }
}

/// Answers a batch, by `one` for a short one and by `many` for a long one.
#[inline(always)]
pub(crate) fn answer_each<H: HashFunction, Via, A>(
    keys: impl Batch<H, Via>,
    seed: Seed<H>,
    backend: Backend,
    answers: &mut [A],
    one: impl Fn(u64) -> A,
    many: impl Fn(Feed, &mut [A]),
) -> Result<(), Error> {
    Error::check_length(keys.key_count(), answers.len())?;
    for_each_piece(
        keys,
        seed,
        backend,
        #[inline(always)]
        |piece| match piece {
            Piece::One(index, hash) => answers[index] = one(hash),
            Piece::Many(range, feed) => many(feed, &mut answers[range]),
        },
    )
}
