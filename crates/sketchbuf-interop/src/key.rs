//! What can be a key in each system.

use core::marker::PhantomData;
use core::ops::Deref;

use sketchbuf::{Direct, HashFunction};
use sketchbuf_kernels::Lanes;

/// Something that the system whose hash is `H` can count, hashed as that system would.
///
/// Each system's module lists its keys. A type that the system lacks, or that its implementations
/// hash differently, is not one. Whatever dereferences to a key is a key too: `Via` records how, as
/// in [`sketchbuf::Key`], and is always inferred. Only this crate implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key of this system",
    note = "the documentation of the system's module lists its keys"
)]
pub trait Key<H: HashFunction, Via = Direct> {
    /// The hashes of one key to a lane.
    #[doc(hidden)]
    fn hash_lanes<L: Lanes>(lanes: L, secret: [u64; 2], keys: L::Group<&Self>) -> L::Words;

    /// Where the key's bytes are, if it only points to them.
    #[doc(hidden)]
    #[inline(always)]
    fn pointee(&self) -> Option<*const u8> {
        None
    }

    /// What else a filter must look for.
    #[doc(hidden)]
    #[inline(always)]
    fn equals(&self) -> Equals {
        Equals::Nothing
    }
}

/// The values that compare equal to a key, yet hash differently.
#[derive(Clone, Copy, Debug)]
pub enum Equals {
    Nothing,
    /// The one with this hash.
    One(u64),
    /// Too many to try.
    Many,
}

/// The `Via` of a pointer to a key.
#[derive(Debug)]
pub struct Pointer<Via>(PhantomData<Via>);

impl<H: HashFunction, P: Deref<Target: Key<H, Via>> + ?Sized, Via> Key<H, Pointer<Via>> for P {
    #[inline(always)]
    fn hash_lanes<L: Lanes>(lanes: L, secret: [u64; 2], keys: L::Group<&Self>) -> L::Words {
        let targets = L::group(
            #[inline(always)]
            |lane| &**keys.as_ref()[lane],
        );
        P::Target::hash_lanes(lanes, secret, targets)
    }

    #[inline(always)]
    fn pointee(&self) -> Option<*const u8> {
        Some(core::ptr::from_ref(&**self).cast())
    }

    #[inline(always)]
    fn equals(&self) -> Equals {
        (**self).equals()
    }
}

/// A hash whose keys include strings of any length.
pub trait TakesStrings: HashFunction {}

/// Implements [`Key`] for types that are hashed as their bytes.
macro_rules! string_keys {
    ($([$($generics:tt)*] $hash:ty: $string:ty),*) => {$(
        impl<$($generics)*> Key<$hash> for $string {
            #[inline(always)]
            fn hash_lanes<L: Lanes>(lanes: L, secret: [u64; 2], keys: L::Group<&Self>) -> L::Words {
                let strings = L::group::<&[u8]>(#[inline(always)] |lane| keys.as_ref()[lane].as_ref());
                <$hash>::strings(lanes, secret, &strings)
            }
        }
    )*};
}
pub(crate) use string_keys;

string_keys!(
    [H: TakesStrings] H: str,
    [H: TakesStrings] H: [u8],
    [H: TakesStrings, const N: usize] H: [u8; N]
);

/// Hashes the word that stands for each key.
#[inline(always)]
pub(crate) fn hash_words<H: HashFunction, L: Lanes, K: Copy>(
    lanes: L,
    secret: [u64; 2],
    keys: L::Group<&K>,
    word: impl Fn(K) -> u64,
) -> L::Words {
    let words = lanes.collect(
        #[inline(always)]
        |lane| word(*keys.as_ref()[lane]),
    );
    H::integers(lanes, secret, words)
}

/// Implements [`Key`] for integers that are widened by value, signed ones with their sign.
macro_rules! widened_keys {
    (@one [$($generics:tt)*] $hash:ty: $integer:ty) => {
        impl<$($generics)*> Key<$hash> for $integer {
            #[inline(always)]
            fn hash_lanes<L: Lanes>(lanes: L, secret: [u64; 2], keys: L::Group<&Self>) -> L::Words {
                $crate::key::hash_words::<$hash, L, _>(lanes, secret, keys, #[inline(always)] |key| key as u64)
            }
        }
    };
    ($generics:tt $hash:ty: $($integer:ty),*) => {$(
        widened_keys!(@one $generics $hash: $integer);
    )*};
}
pub(crate) use widened_keys;
