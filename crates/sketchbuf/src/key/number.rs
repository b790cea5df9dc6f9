//! Integers and addresses as keys.

use core::hint::select_unpredictable;
use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use sketchbuf_kernels::Lanes;

use super::{Direct, Form, Key, map, on_one_lane};
use crate::{HashFunction, Hashed, Mix64, Seed};

/// A key of one word or two.
pub trait Number: Copy {
    /// Its low word, and its high word if it needs one.
    fn words(&self) -> (u64, Option<u64>);

    /// The same, where one word or two cannot be predicted.
    #[inline(always)]
    fn words_without_branch(&self) -> (u64, Option<u64>) {
        self.words()
    }

    /// The numbers, if each is a word in memory.
    #[inline(always)]
    fn as_words(_: &[Self]) -> Option<&[u64]> {
        None
    }
}

macro_rules! one_word_numbers {
    ($($number:ty),*) => {$(
        impl Number for $number {
            #[inline(always)]
            fn words(&self) -> (u64, Option<u64>) {
                (*self as u64, None)
            }

            #[inline(always)]
            fn as_words(numbers: &[Self]) -> Option<&[u64]> {
                (size_of::<Self>() == 8).then(|| bytemuck::try_cast_slice(numbers).ok())?
            }
        }
    )*};
}
one_word_numbers!(
    u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, bool, char
);

impl Number for u128 {
    #[inline(always)]
    fn words(&self) -> (u64, Option<u64>) {
        (
            *self as u64,
            (*self > u64::MAX.into()).then_some((self >> 64) as u64),
        )
    }
}

impl Number for i128 {
    #[inline(always)]
    fn words(&self) -> (u64, Option<u64>) {
        i64::try_from(*self).map_or(self.cast_unsigned().words(), |small| small.words())
    }
}

impl Number for Ipv4Addr {
    #[inline(always)]
    fn words(&self) -> (u64, Option<u64>) {
        self.to_bits().words()
    }
}

impl Number for Ipv6Addr {
    #[inline(always)]
    fn words(&self) -> (u64, Option<u64>) {
        (self.to_bits() as u64, Some((self.to_bits() >> 64) as u64))
    }
}

impl Number for IpAddr {
    #[inline(always)]
    fn words(&self) -> (u64, Option<u64>) {
        match self {
            Self::V4(address) => address.words(),
            Self::V6(address) => address.words(),
        }
    }

    /// Each version is read from the key or from zeros.
    #[inline(always)]
    fn words_without_branch(&self) -> (u64, Option<u64>) {
        let (four, six) = match self {
            Self::V4(four) => (four, &Ipv6Addr::UNSPECIFIED),
            Self::V6(six) => (&Ipv4Addr::UNSPECIFIED, six),
        };
        let (low, high) = six.words();
        (low | four.words().0, high.filter(|_| self.is_ipv6()))
    }
}

/// `narrow` in the lanes of one-word numbers, and the hash of the two words in the others.
#[inline(always)]
fn or_wide_hash<L: Lanes, H: HashFunction, N: Number>(
    lanes: L,
    seed: Seed<H>,
    numbers: L::Group<&N>,
    narrow: impl Fn(L::Words) -> L::Words,
) -> L::Words {
    use sketchbuf_kernels::Vector;

    let words = map::<L, _, _>(
        numbers,
        #[inline(always)]
        |number| number.words(),
    );
    let words = words.as_ref();
    let low = lanes.collect(
        #[inline(always)]
        |lane| words[lane].0,
    );
    let wide_lanes = words.iter().filter(|(_, high)| high.is_some()).count();
    if wide_lanes == 0 {
        return narrow(low);
    }
    let high = lanes.collect(
        #[inline(always)]
        |lane| words[lane].1.unwrap_or(0),
    );
    let wide = H::pairs(lanes, seed.secret, [low, high]);
    if wide_lanes == words.len() {
        return wide;
    }
    lanes
        .collect(
            #[inline(always)]
            |lane| words[lane].1.map_or(0, |_| u64::MAX),
        )
        .select(wide, narrow(low))
}

impl<N: Number> Key for N {
    #[inline(always)]
    fn as_integers(keys: &[Self]) -> Option<&[u64]> {
        N::as_words(keys)
    }

    #[inline(always)]
    fn as_integer(&self) -> Option<u64> {
        let (low, high) = self.words();
        high.is_none().then_some(low)
    }

    #[inline(always)]
    fn form(&self, seed: Seed) -> Form<'_> {
        if size_of::<N>() <= 8 {
            return Form::Word;
        }
        let (low, high) = self.words_without_branch();
        let wide = Mix64::reduce_pairs(seed.secret, [low, high.unwrap_or(0)]);
        Form::Reduced(select_unpredictable(high.is_some(), wide, low))
    }

    #[inline(always)]
    fn hash_with<H: HashFunction>(&self, seed: Seed<H>) -> Hashed<H> {
        on_one_lane::<Self, Direct, H>(self, seed)
    }

    #[inline(always)]
    fn hash_lanes<L: Lanes, H: HashFunction>(
        lanes: L,
        seed: Seed<H>,
        keys: L::Group<&Self>,
    ) -> L::Words {
        or_wide_hash(
            lanes,
            seed,
            keys,
            #[inline(always)]
            |values| H::integers(lanes, seed.secret, values),
        )
    }

    #[inline(always)]
    fn part_lanes<L: Lanes, H: HashFunction>(
        lanes: L,
        seed: Seed<H>,
        keys: L::Group<&Self>,
    ) -> L::Words {
        or_wide_hash(
            lanes,
            seed,
            keys,
            #[inline(always)]
            |values| values,
        )
    }
}
