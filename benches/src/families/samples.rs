//! Our sketches at their central sizes, each already given some keys.

use sketchbuf::kind::{Counters, EightBit, Generation, Hll, SixBit, SplitBlock};
use sketchbuf::{Error, Sketch, TopK, Window, WindowShape};
use sketchbuf_interop::datasketches::{hll, theta::Theta};
use sketchbuf_interop::{parquet, redis};

use super::distinct::{Counter, PRECISION};
use super::filter::{CENTRAL, Filter, RATE};
use super::frequency::{Frequencies, WIDTH};
use super::min_value::LOG_K;
use super::scalable::{Growing, ScalableBloom};
use super::{threads, top_k};
use crate::keys::{KeyKind, KeySet, Keys, scramble, zipf};
use crate::sketch::{self, SEED};
use crate::way::Way;
use crate::{feed, ours};

/// How many keys a sample is given: half of a filter's capacity.
pub const HELD: usize = CENTRAL.1 / 2;
pub const GENERATIONS: u8 = 4;

/// Which keys a sample is given. The two sets have half of their keys in common.
#[derive(Clone, Copy)]
pub enum Set {
    First,
    Second,
}

impl Set {
    pub fn keys(self) -> Vec<u64> {
        let start = self as usize * HELD / 2;
        (start..start + HELD).map(scramble).collect()
    }
}

/// Any contender, given the keys in its first way.
pub fn fed<S: sketch::Sketch>(mut sketch: S, set: Set) -> S {
    feed::insert(&mut sketch, first_way::<S>(), Keys::U64(&set.keys()));
    sketch
}

pub fn first_way<S: sketch::Sketch>() -> Way {
    match S::SIDE {
        sketch::Side::Ours => Way::BULK,
        sketch::Side::Peer { ways, .. } => ways[0],
    }
}

pub fn filter<F: Filter>(set: Set) -> F {
    fed(F::empty(CENTRAL.1), set)
}

pub fn counter<C: Counter, const P: u8>(set: Set) -> C {
    fed(C::new(P), set)
}

pub fn count_min<F: Frequencies>(set: Set) -> F {
    fed(F::new(WIDTH), set)
}

/// In its seventh stage, with room for more.
pub fn scalable(set: Set) -> ScalableBloom {
    fed(ScalableBloom::empty(1000), set)
}

/// Given a Zipf stream, whose heavy keys are the same in both sets.
pub fn top_k(set: Set) -> TopK<u64, Vec<u8>> {
    let stream = KeySet::new(
        KeyKind::U64,
        zipf(HELD, 2 * HELD).skip(set as usize * HELD).take(HELD),
    );
    let mut sketch = top_k::ours();
    sketch.insert_all(stream.all().integers());
    sketch
}

pub fn atomic<K: threads::ours::Kind, const SIZE: usize>(set: Set) -> threads::ours::Owned<K> {
    let sketch = K::build(SIZE);
    sketch.insert_all(&set.keys()[..]);
    sketch
}

pub fn atomic_hyperloglog(set: Set) -> threads::ours::Owned<Hll<EightBit>> {
    atomic::<_, { PRECISION as usize }>(set)
}

/// A window whose every live generation has a share of the keys. Its clock ticks once a generation.
fn window<K: Generation>(
    set: Set,
    bytes: usize,
    generation: impl FnOnce(&mut [u8]) -> Result<Sketch<K, &mut [u8]>, Error>,
) -> Window<K, Vec<u8>> {
    let shape = WindowShape::new(GENERATIONS.into(), GENERATIONS).expect("a valid shape");
    let memory = vec![0; shape.bytes_for(bytes).expect("a small window")];
    let mut window = Window::new(memory, shape, generation).expect("its own size");
    for (now, keys) in (0..).zip(
        set.keys()
            .chunks(HELD.div_ceil(usize::from(GENERATIONS) + 1)),
    ) {
        window.advance(now);
        window.insert_all(keys);
    }
    window
}

pub fn filter_window(set: Set) -> Window<SplitBlock, Vec<u8>> {
    window(set, ours::split_block_bytes(CENTRAL.1), |memory| {
        sketchbuf::SplitBlockBloom::new(memory, SEED)
    })
}

pub fn hyperloglog_window(set: Set) -> Window<Hll<SixBit>, Vec<u8>> {
    window(
        set,
        sketchbuf::HyperLogLog::bytes_for_precision(PRECISION),
        |memory| sketchbuf::HyperLogLog::new(memory, SEED),
    )
}

pub fn count_min_window(set: Set) -> Window<Counters<u32>, Vec<u8>> {
    let like: ours::CountMin = Frequencies::new(WIDTH);
    window(set, like.as_bytes().len(), |memory| {
        sketchbuf::CountMin::new(memory, like.shape(), SEED)
    })
}

pub fn parquet(set: Set) -> parquet::BloomFilter<Vec<u8>, parquet::Int64> {
    let bytes = parquet::bytes_for_rate(CENTRAL.1 as u64, RATE).expect("a reachable rate");
    let mut filter = parquet::BloomFilter::new(vec![0; bytes]).expect("its own size");
    filter.insert_all(&set.keys()[..]);
    filter
}

pub fn redis(set: Set) -> redis::HyperLogLog<Vec<u8>> {
    let mut sketch = redis::HyperLogLog::new(vec![0; redis::STATE_BYTES]).expect("its own size");
    sketch.insert_all(&set.keys()[..]);
    sketch
}

pub fn datasketches_hll(set: Set) -> hll::HyperLogLog<Vec<u8>> {
    let bytes = hll::HyperLogLog::bytes_for_precision(PRECISION);
    let mut sketch = hll::HyperLogLog::new(vec![0; bytes]).expect("its own size");
    sketch.insert_all(&set.keys()[..]);
    sketch
}

pub fn theta(set: Set) -> Theta<Vec<u8>> {
    let mut sketch = Theta::new(vec![0; Theta::bytes_for_k(1 << LOG_K)]).expect("its own size");
    sketch.insert_all(&set.keys()[..]);
    sketch
}
