//! Top-k on a Zipf stream. In place of an error it gives the recall: the share of a sketch's top
//! 100 that is in the true one.

use std::collections::HashMap;
use std::hint::black_box;

use sketchbuf::{Bounded, StoredKey, TopK};

use super::subject::Subject;
use crate::keys::{KeyKind, KeySet, Keys, zipf};
use crate::matrix;
use crate::peers::heavykeeper;
use crate::protocol::Call;
use crate::sketch::{SEED, Side};
use crate::suite::{Entrant, Suite};
use crate::timing::{Trial, time};
use crate::way::Way;
use crate::workload::Workload;

pub const NAME: &str = "top-k";
/// How many keys are asked for.
pub const TOP: usize = 100;
/// No more than any of the peer's layouts takes.
const BYTES: usize = 76 << 10;
/// The length of the stream, and the number of keys that it draws from.
const STREAM: usize = 1 << 20;

/// Keys of one type, which a top-k sketch must name since it stores them.
pub trait Item: std::hash::Hash + Eq + 'static {
    fn each(keys: Keys<'_>) -> impl Iterator<Item = &Self>;
    fn to_bytes(&self) -> Vec<u8>;
}

impl Item for u64 {
    fn each(keys: Keys<'_>) -> impl Iterator<Item = &u64> {
        keys.integers().iter()
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.to_le_bytes().to_vec()
    }
}

impl Item for str {
    fn each(keys: Keys<'_>) -> impl Iterator<Item = &str> {
        keys.strings().iter().copied()
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.as_bytes().to_vec()
    }
}

pub trait Leaders<K: Item + ?Sized>: 'static {
    const NAME: &str;
    const SIDE: Side;

    fn new(way: Way) -> Self;
    fn bytes(&self) -> usize;
    fn insert(&mut self, key: &K);
    /// Its `TOP` keys, as `Item::to_bytes` gives them.
    fn top(&self) -> Vec<Vec<u8>>;

    fn insert_all(&mut self, _keys: Keys, _batch: usize) {
        unreachable!("{} has no batch insert", Self::NAME);
    }
}

pub fn run(suite: &mut Suite) {
    const SIZE: &str = "zipf-76KiB";
    let base = [KeyKind::U64, KeyKind::Str].map(|keys| Workload::base("insert", keys, SIZE));
    let varied = matrix::for_every_sketch().into_iter();
    let varied = varied.map(|variant| Workload::varied("insert", variant, SIZE));
    for workload in base.into_iter().chain(varied) {
        let keys = workload.variant().keys;
        let (ours, mut entrants) = match keys {
            KeyKind::U64 => (
                enter::<u64, TopK<u64, Vec<u8>>>(),
                heavykeeper::entrants::<u64>(),
            ),
            _ => (
                enter::<str, TopK<Bounded<40>, Vec<u8>>>(),
                heavykeeper::entrants::<str>(),
            ),
        };
        entrants.push(ours);
        suite.run(workload, &entrants, &|| Input::new(keys));
    }
}

pub struct Input {
    stream: KeySet,
    /// The true top keys, with any that tie for the last place.
    heaviest: KeySet,
}

impl Input {
    fn new(kind: KeyKind) -> Self {
        let numbers = Vec::from_iter(zipf(STREAM, STREAM));
        let mut counts = HashMap::<usize, u32>::new();
        for &number in &numbers {
            *counts.entry(number).or_default() += 1;
        }
        let mut sorted = Vec::from_iter(counts.values().copied());
        sorted.sort_unstable_by(|a, b| b.cmp(a));
        counts.retain(|_, count| *count >= sorted[TOP - 1]);
        Self {
            stream: KeySet::new(kind, numbers),
            heaviest: KeySet::new(kind, counts.into_keys()),
        }
    }
}

pub fn enter<K: Item + ?Sized, L: Leaders<K>>() -> Entrant<Input> {
    Entrant::named(L::NAME, L::SIDE, set_up::<K, L>)
}

fn set_up<K: Item + ?Sized, L: Leaders<K>>(input: &Input, way: Way) -> Trial<'_> {
    let mut leaders = L::new(way);
    insert(&mut leaders, way, input.stream.all());
    let top = leaders.top();
    assert_eq!(top.len(), TOP, "{} lists too few keys", L::NAME);
    let found = K::each(input.heaviest.all()).filter(|key| top.contains(&key.to_bytes()));
    let (bytes, recall) = (leaders.bytes(), found.count() as f64 / TOP as f64);
    let mut next_batch = input.stream.rotate(way.step());
    Trial {
        step: Box::new(move || {
            let batch = next_batch();
            time(|| insert(&mut leaders, way, batch))
        }),
        units: way.step(),
        bytes,
        error: recall,
        comparisons: way.comparisons(),
    }
}

#[inline(never)]
fn insert<K: Item + ?Sized>(leaders: &mut impl Leaders<K>, way: Way, keys: Keys) {
    match way.call {
        Call::Batch => leaders.insert_all(keys, way.batch),
        Call::Single => K::each(keys).for_each(|key| leaders.insert(key)),
    }
    black_box(leaders);
}

/// The largest of our sketches that fits in `BYTES`.
pub fn ours<T: StoredKey>() -> TopK<T, Vec<u8>> {
    let sizes = (1..).map(TopK::<T, _>::bytes_for_capacity);
    let bytes = sizes.take_while(|&bytes| bytes <= BYTES).last();
    TopK::<T, _>::new(vec![0; bytes.expect("room for a key")], SEED).expect("a valid size")
}

impl Leaders<u64> for TopK<u64, Vec<u8>> {
    const NAME: &str = NAME;
    const SIDE: Side = Side::Ours;

    fn new(way: Way) -> Self {
        ours().pinned(way)
    }

    fn bytes(&self) -> usize {
        self.as_bytes().len()
    }

    #[inline(always)]
    fn insert(&mut self, key: &u64) {
        self.insert(*key);
    }

    fn top(&self) -> Vec<Vec<u8>> {
        self.top::<TOP>()
            .map(|heavy| heavy.key.to_bytes())
            .collect()
    }

    fn insert_all(&mut self, keys: Keys, batch: usize) {
        for keys in keys.integers().chunks(batch) {
            self.insert_all(keys);
        }
    }
}

impl Leaders<str> for TopK<Bounded<40>, Vec<u8>> {
    const NAME: &str = NAME;
    const SIDE: Side = Side::Ours;

    fn new(way: Way) -> Self {
        ours().pinned(way)
    }

    fn bytes(&self) -> usize {
        self.as_bytes().len()
    }

    #[inline(always)]
    fn insert(&mut self, key: &str) {
        self.insert(key).expect("at most 40 bytes");
    }

    fn top(&self) -> Vec<Vec<u8>> {
        self.top::<TOP>().map(|heavy| heavy.key.to_vec()).collect()
    }

    fn insert_all(&mut self, keys: Keys, batch: usize) {
        for keys in keys.strings().chunks(batch) {
            self.insert_all(keys).expect("at most 40 bytes");
        }
    }
}
