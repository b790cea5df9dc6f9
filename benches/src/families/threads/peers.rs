//! The peers' atomic sketches. None has a batch call that is more than a loop.

use std::sync::Arc;

use fastbloom::AtomicBloomFilter;
use hyperloglockless::AtomicHyperLogLog;
use sketchbuf::kind::{Classic, Counters, EightBit, Hll, SplitBlock};

use super::ours::Kind;
use super::{Distinct, Shared};
use crate::families::filter::RATE;
use crate::families::frequency::Frequencies;
use crate::keys::{Key, Layouts};
use crate::peers::pingora_limits::Pingora;
use crate::sketch::{Query, Side, Sketch};
use crate::way::Way;

/// Their default, SipHash, is slower than both.
const FAST_HASHES: &[Way] = &[Way::FOLDHASH, Way::OUR_HASH];

impl Sketch for Arc<AtomicBloomFilter> {
    const NAME: &str = "fastbloom (atomic)";
    const SIDE: Side = Side::Peer {
        rival_of: &[SplitBlock::ATOMIC, SplitBlock::PER_THREAD, Classic::ATOMIC],
        ways: FAST_HASHES,
    };
    const LAYOUTS: Layouts = Layouts::U64;

    fn bytes(&self) -> usize {
        self.num_bits() / 8
    }

    #[inline(always)]
    fn insert<K: Key + ?Sized>(&mut self, key: &K) {
        AtomicBloomFilter::insert(self, &key.plain());
    }

    #[inline(always)]
    fn insert_hash(&mut self, hash: u64) {
        AtomicBloomFilter::insert_hash(self, hash);
    }
}

impl Query for Arc<AtomicBloomFilter> {
    type Answer = bool;

    #[inline(always)]
    fn query<K: Key + ?Sized>(&self, key: &K) -> bool {
        self.contains(&key.plain())
    }

    #[inline(always)]
    fn query_hash(&self, hash: u64) -> bool {
        self.contains_hash(hash)
    }
}

impl Shared for Arc<AtomicBloomFilter> {
    fn new(capacity: usize) -> Self {
        let filter = AtomicBloomFilter::with_false_pos(RATE)
            .seed(&1)
            .expected_items(capacity);
        // Writes to every page.
        filter.clear();
        Arc::new(filter)
    }
}

impl Sketch for Arc<AtomicHyperLogLog> {
    const NAME: &str = "hyperloglockless (atomic)";
    const SIDE: Side = Side::Peer {
        rival_of: &[Hll::<EightBit>::ATOMIC, Hll::<EightBit>::PER_THREAD],
        ways: FAST_HASHES,
    };
    const LAYOUTS: Layouts = Layouts::U64;

    fn bytes(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn insert<K: Key + ?Sized>(&mut self, key: &K) {
        AtomicHyperLogLog::insert(self, &key.plain());
    }

    #[inline(always)]
    fn insert_hash(&mut self, hash: u64) {
        AtomicHyperLogLog::insert_hash(self, hash);
    }
}

impl Shared for Arc<AtomicHyperLogLog> {
    fn new(precision: usize) -> Self {
        Arc::new(AtomicHyperLogLog::seeded(precision as u8, 1))
    }
}

impl Distinct for Arc<AtomicHyperLogLog> {
    fn estimate(&self) -> f64 {
        self.raw_count()
    }
}

impl Sketch for Arc<Pingora> {
    const NAME: &str = Pingora::NAME;
    const SIDE: Side = Side::Peer {
        rival_of: &[Counters::<u32>::ATOMIC, Counters::<u32>::PER_THREAD],
        ways: &[Way::FIXED_HASH],
    };
    const LAYOUTS: Layouts = Layouts::U64;

    fn bytes(&self) -> usize {
        Pingora::bytes(self)
    }

    #[inline(always)]
    fn insert<K: Key + ?Sized>(&mut self, key: &K) {
        self.counts.incr(key.plain(), 1);
    }
}

impl Query for Arc<Pingora> {
    type Answer = u64;

    fn query<K: Key + ?Sized>(&self, key: &K) -> u64 {
        Pingora::query(self, key)
    }
}

impl Shared for Arc<Pingora> {
    fn new(width: usize) -> Self {
        Arc::new(Pingora::new(width))
    }
}
