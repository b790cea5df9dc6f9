//! Calls on keys that are timed with no peer.

mod hashing;
mod rows;

use sketchbuf::kind::{Classic, Counters, SplitBlock};
use sketchbuf::{SipHash13, SplitBlockBloom};

use self::rows::Rows;
use super::filter::CENTRAL;
use super::frequency::{SIZE, WIDTH};
use super::samples::{self, Set};
use crate::ours;
use crate::sketch::{Outcome, SEED};
use crate::suite::Suite;

/// `insert` and `insert_all`. A closure cannot be generic over the sketch and the key.
macro_rules! inserts {
    ($rows:expr) => {
        $rows.time(
            "insert",
            |sketch, key, _| _ = sketch.insert(key),
            |sketch, keys, _, _| sketch.insert_all(keys),
        )
    };
}

/// A call that answers, as `$one` and as `$each`.
macro_rules! answers {
    ($rows:expr, $op:literal, $one:ident, $each:ident) => {
        $rows.time(
            $op,
            |sketch, key, _| sketch.$one(key),
            |sketch, keys, _, answers| sketch.$each(keys, answers).expect("an answer a key"),
        )
    };
}

/// Inserts, and queries if they are named, on integers and then on short strings.
macro_rules! on_both_keys {
    ($rows:expr $(, $one:ident, $each:ident)?) => {
        let rows = inserts!($rows);
        $(let rows = answers!(rows, "query", $one, $each);)?
        let _rows = inserts!(rows.short());
        $(answers!(_rows, "query", $one, $each);)?
    };
}

pub fn run(suite: &mut Suite) {
    hashing::run(suite);
    on_both_keys!(
        Rows::new(suite, "siphash-split-block-bloom", CENTRAL.0, keyed_filter),
        contains,
        contains_each
    );
    other_inserts(suite);
    windows(suite);
    atomics(suite);
    other_systems(suite);
}

fn keyed_filter(set: Set) -> SplitBlockBloom<Vec<u8>, SipHash13> {
    let memory = vec![0; ours::split_block_bytes(CENTRAL.1)];
    let mut filter = SplitBlockBloom::new(memory, SEED.with_hash()).expect("whole blocks");
    filter.insert_all(&set.keys()[..]);
    filter
}

fn other_inserts(suite: &mut Suite) {
    Rows::new(suite, "scalable-bloom", "7-stages", samples::scalable).time(
        "insert-each",
        |filter, key, _| filter.try_insert(key).expect("memory enough"),
        |filter, keys, _, is_new| filter.try_insert_each(keys, is_new).check(),
    );
    Rows::new(
        suite,
        "count-min",
        SIZE,
        samples::count_min::<ours::CountMin>,
    )
    .time(
        "add-weighted-each",
        |counts, key, weight| counts.add(key, weight),
        |counts, keys, weights, so_far| counts.add_each(keys, weights, so_far).check(),
    );
    Rows::new(suite, "top-k", "uniform-76KiB", samples::top_k).time(
        "add-weighted",
        |top, &key, weight| top.add(key, weight),
        |top, keys, weights, _| top.add_all(keys, weights).check(),
    );
}

fn windows(suite: &mut Suite) {
    let rows = Rows::new(
        suite,
        "window-split-block-bloom",
        "4x128Ki",
        samples::filter_window,
    );
    on_both_keys!(
        answers!(rows, "insert-each", insert, insert_each),
        contains,
        contains_each
    );
    let rows = Rows::new(
        suite,
        "window-count-min",
        "4x2719x5",
        samples::count_min_window,
    );
    on_both_keys!(
        answers!(rows, "insert-each", insert, insert_each),
        frequency,
        frequency_each
    );
    on_both_keys!(Rows::new(
        suite,
        "window-hyperloglog",
        "4xp14",
        samples::hyperloglog_window
    ));
}

/// What the rows on threads leave out, on one thread.
fn atomics(suite: &mut Suite) {
    const KEYS: usize = CENTRAL.1;
    let rows = Rows::new(
        suite,
        "atomic-split-block-bloom",
        CENTRAL.0,
        samples::atomic::<SplitBlock, KEYS>,
    );
    inserts!(answers!(rows, "insert-each", insert, insert_each).short());
    let rows = Rows::new(
        suite,
        "atomic-classic-bloom",
        CENTRAL.0,
        samples::atomic::<Classic, KEYS>,
    );
    inserts!(answers!(rows, "insert-each", insert, insert_each).short());
    let rows = Rows::new(
        suite,
        "atomic-count-min",
        SIZE,
        samples::atomic::<Counters<u32>, WIDTH>,
    )
    .time(
        "add-weighted",
        |counts, key, weight| _ = counts.add(key, weight),
        |counts, keys, weights, _| counts.add_all(keys, weights).check(),
    );
    let rows = answers!(rows, "insert-each", insert, insert_each);
    inserts!(answers!(rows, "query", frequency, frequency_each).short());
    inserts!(
        Rows::new(
            suite,
            "atomic-hyperloglog",
            "p14",
            samples::atomic_hyperloglog
        )
        .short()
    );
}

fn other_systems(suite: &mut Suite) {
    let rows = inserts!(Rows::new(
        suite,
        "interop-parquet",
        CENTRAL.0,
        samples::parquet
    ));
    answers!(rows, "query", contains, contains_each);
    on_both_keys!(Rows::new(suite, "interop-redis", "dense", samples::redis));
    on_both_keys!(Rows::new(suite, "interop-theta", "k4096", samples::theta));
}
