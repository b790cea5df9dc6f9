//! Calls on whole sketches, other than those in the distinct counters' own families. Times are per call.

mod compared;
mod rows;

use sketchbuf::Confidence;
use sketchbuf::kind::{Classic, Counters, Distinct, Filter, Generation, SplitBlock};
use sketchbuf_interop::datasketches::hll::{self, Width};
use sketchbuf_interop::datasketches::theta;
use sketchbuf_interop::parquet;

use self::rows::Rows;
use super::bitmap::{Bitmap, LinearCounting};
use super::distinct::PRECISION;
use super::exaloglog::{self, ExaLogLog, LogLog};
use super::filter::CENTRAL;
use super::frequency::{SIZE, WIDTH};
use super::min_value::{LOG_K, MinValue};
use super::samples::{self, GENERATIONS, Set, counter};
use super::threads::ours::{Kind as AtomicKind, Owned};
use super::top_k::TOP;
use crate::keys::scramble;
use crate::ours::{self, Named, Ours};
use crate::sketch::{Outcome, Sketch};
use crate::suite::Suite;

pub fn run(suite: &mut Suite) {
    compared::run(suite);
    filter(suite, samples::filter::<ours::SplitBlock>);
    filter(suite, samples::filter::<ours::Classic>);
    Rows::new(suite, "scalable-bloom", "7-stages", samples::scalable)
        .repeated("key-count", |filter, _| filter.key_count())
        .repeated("false-positive-rate", |filter, _| {
            filter.false_positive_rate()
        })
        .writing("copy-to", |filter, memory| {
            filter.copy_to(memory).map(drop).check()
        })
        .afresh("clear", |filter, _| filter.clear());
    distinct_counters(suite);
    frequencies(suite);
    windows(suite);
    atomic(
        suite,
        CENTRAL.0,
        samples::atomic::<SplitBlock, { CENTRAL.1 }>,
    );
    atomic(suite, CENTRAL.0, samples::atomic::<Classic, { CENTRAL.1 }>);
    atomic(suite, SIZE, samples::atomic::<Counters<u32>, WIDTH>);
    atomic(suite, "p14", samples::atomic_hyperloglog)
        .repeated("estimate", |sketch, _| sketch.estimate());
    other_systems(suite);
}

fn filter<F: Filter + Named>(suite: &mut Suite, sample: fn(Set) -> Ours<F>) {
    Rows::new(suite, F::NAME, CENTRAL.0, sample)
        .repeated("key-count", |filter, _| filter.key_count())
        .repeated("false-positive-rate", |filter, _| {
            filter.false_positive_rate()
        });
}

/// The rows that every distinct counter has.
fn distinct<'a, K: Distinct + Named>(
    suite: &'a mut Suite,
    size: &'static str,
    sample: fn(Set) -> Ours<K>,
) -> Rows<'a, Ours<K>> {
    Rows::new(suite, K::NAME, size, sample)
        .repeated("clear", |sketch, _| sketch.clear())
        .after(Ours::clear, "is-empty", |sketch, _| sketch.is_empty())
}

fn distinct_counters(suite: &mut Suite) {
    distinct(suite, "p14", counter::<ours::ByteHll, PRECISION>)
        .repeated("integer-estimate", |sketch, _| sketch.integer_estimate())
        .repeated("union-estimate", |ours, theirs| {
            ours.union_estimate(theirs).expect("one seed")
        });
    distinct(suite, "p14", counter::<ours::PackedHll, PRECISION>)
        .repeated("integer-estimate", |sketch, _| sketch.integer_estimate())
        .repeated("union-estimate", |ours, theirs| {
            ours.union_estimate(theirs).expect("one seed")
        });
    Rows::new(
        suite,
        ours::PackedHll::NAME,
        "p14-into-p12",
        |set| match set {
            Set::First => counter::<ours::PackedHll, 12>(set),
            Set::Second => counter::<ours::PackedHll, PRECISION>(set),
        },
    )
    .repeated("fold", |ours, theirs| ours.merge(theirs).check());
    distinct(suite, "p12", counter::<ExaLogLog, { exaloglog::PRECISION }>)
        .repeated("union-estimate", |ours, theirs| {
            ours.union_estimate(theirs).expect("one seed")
        });
    distinct(suite, "p14", counter::<LogLog, PRECISION>)
        .repeated("merge", |ours, theirs| ours.merge(theirs).check());
    distinct(suite, "16KiB", |set| {
        samples::fed(LinearCounting::empty(16 << 10), set)
    })
    .repeated("estimate", |bitmap, _| bitmap.estimate())
    .repeated("merge", |ours, theirs| ours.merge(theirs).check());
    distinct(suite, "k4096", counter::<MinValue, LOG_K>)
        .repeated("estimate", |sketch, _| sketch.estimate())
        .repeated("estimate-bounds", |sketch, _| {
            sketch
                .estimate()
                .bounds(Confidence::new(0.95).expect("a level"))
        })
        .repeated("overlap", |ours, theirs| {
            ours.overlap(theirs).expect("one seed")
        })
        .repeated("hashes", |sketch, _| {
            sketch.hashes().fold(0, u64::wrapping_add)
        })
        .afresh("merge-new", |ours, theirs| ours.merge(theirs).check())
        .afresh("intersect", |ours, theirs| ours.intersect(theirs).check())
        .afresh("subtract", |ours, theirs| ours.subtract(theirs).check())
        .afresh("trim", |sketch, _| sketch.trim());
}

fn frequencies(suite: &mut Suite) {
    Rows::new(
        suite,
        "count-min",
        SIZE,
        samples::count_min::<ours::CountMin>,
    )
    .repeated("frequency-bounds", |counts, _| {
        counts.frequency_bounds(scramble(0))
    })
    .repeated("is-saturated", |counts, _| counts.is_saturated())
    .repeated("clear", |counts, _| counts.clear());
    narrow_or_wide(suite, samples::count_min::<ours::CountMin<u8>>);
    narrow_or_wide(suite, samples::count_min::<ours::CountMin<u16>>);
    narrow_or_wide(suite, samples::count_min::<ours::CountMin<u64>>);
    Rows::new(suite, "top-k", "zipf-76KiB", samples::top_k)
        .repeated("top-10", |sketch, _| sketch.top::<10>().last())
        .repeated("top-100", |sketch, _| sketch.top::<TOP>().last())
        .repeated("iter", |sketch, _| {
            sketch
                .iter()
                .fold(0, |sum, heavy| sum ^ heavy.key ^ heavy.bounds.upper)
        })
        .repeated("frequency-bounds", |sketch, _| {
            sketch.frequency_bounds(scramble(0))
        })
        .afresh("merge", |ours, theirs| ours.merge(theirs).check())
        .repeated("clear", |sketch, _| sketch.clear());
}

fn narrow_or_wide<C: sketchbuf::kind::Counter>(
    suite: &mut Suite,
    sample: fn(Set) -> ours::CountMin<C>,
) where
    Counters<C>: Named,
{
    Rows::new(suite, Counters::<C>::NAME, SIZE, sample)
        .afresh("merge", |ours, theirs| ours.merge(theirs).check())
        .afresh("halve", |counts, _| counts.halve());
}

fn windows(suite: &mut Suite) {
    window(
        suite,
        "window-split-block-bloom",
        "4x128Ki",
        samples::filter_window,
    );
    window(
        suite,
        "window-count-min",
        "4x2719x5",
        samples::count_min_window,
    );
    window(
        suite,
        "window-hyperloglog",
        "4xp14",
        samples::hyperloglog_window,
    )
    .repeated("estimate", |window, _| window.estimate());
}

fn window<'a, K: Generation + 'static>(
    suite: &'a mut Suite,
    sketch: &'static str,
    size: &'static str,
    sample: fn(Set) -> sketchbuf::Window<K, Vec<u8>>,
) -> Rows<'a, sketchbuf::Window<K, Vec<u8>>> {
    Rows::new(suite, sketch, size, sample)
        .repeated("advance-within", |window, _| {
            window.advance(GENERATIONS.into())
        })
        .repeated("advance-and-sweep", |window, _| {
            window.advance(window.generation_start().expect("a started clock") + 1);
            window.sweep(usize::MAX)
        })
        .repeated("merge-into", |ours, theirs| {
            ours.with_current(|total| theirs.merge_into(total).check())
        })
}

fn atomic<'a, K: AtomicKind>(
    suite: &'a mut Suite,
    size: &'static str,
    sample: fn(Set) -> Owned<K>,
) -> Rows<'a, Owned<K>> {
    Rows::new(suite, K::ATOMIC, size, sample)
        .writing("snapshot", |sketch, memory| {
            sketch
                .snapshot(&mut memory[..sketch.bytes()])
                .map(drop)
                .check()
        })
        .repeated("clear", |sketch, _| sketch.clear())
}

fn other_systems(suite: &mut Suite) {
    const ROOM: &str = "room enough";
    const VALID: &str = "our own bytes";
    let write =
        |filter: &parquet::BloomFilter<_, _>, out: &mut [u8]| filter.write(out).expect(ROOM).len();
    Rows::new(suite, "interop-parquet", CENTRAL.0, samples::parquet)
        .writing("write", write)
        .reading("read", write, |_, bytes| {
            parquet::BloomFilter::<_, parquet::Int64>::parse(bytes)
                .expect(VALID)
                .as_bytes()
                .len()
        });
    Rows::new(suite, "interop-redis", "dense", samples::redis)
        .writing("write", |sketch, out| sketch.write(out).expect(ROOM).len());
    let write = |sketch: &hll::HyperLogLog<_>, out: &mut [u8]| {
        sketch.write(Width::Hll6, out).expect(ROOM).len()
    };
    Rows::new(
        suite,
        "interop-datasketches-6bit",
        "p14",
        samples::datasketches_hll,
    )
    .writing("write", write)
    .reading("merge-serialized", write, |sketch, bytes| {
        sketch
            .merge_serialized(&hll::Serialized::parse(bytes).expect(VALID))
            .expect(VALID);
    });
    let write = |sketch: &theta::Theta<_>, out: &mut [u8]| sketch.write(out).expect(ROOM).len();
    Rows::new(suite, "interop-theta", "k4096", samples::theta)
        .writing("write", write)
        .reading("merge-serialized", write, |sketch, bytes| {
            sketch
                .merge_serialized(&theta::Serialized::parse(bytes).expect(VALID))
                .expect(VALID);
        });
}
