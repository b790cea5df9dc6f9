//! One sketch that one or two threads share. Times are wall-clock, over the keys of all threads.
//! Each error is that of the plain sketch's family, measured after the threads have filled it.

pub mod ours;
mod peers;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use fastbloom::AtomicBloomFilter;
use hyperloglockless::AtomicHyperLogLog;
use sketchbuf::kind::{Classic, Counters, EightBit, Hll, SplitBlock};

use self::ours::{Atomic, PerThread};
use super::answers;
use super::distinct::PRECISION;
use super::filter::RATE;
use super::frequency::WIDTH;
use crate::feed;
use crate::keys::{BATCH, KeyKind, KeySet, Keys, POOL, draw, half_hits, zipf};
use crate::peers::pingora_limits::Pingora;
use crate::sketch::{Query, Sketch};
use crate::suite::{Entrant, Suite};
use crate::timing::Trial;
use crate::way::Way;
use crate::workload::{Backends, Workload};

/// The keys that a filter holds.
const CAPACITY: usize = 1 << 17;
/// The keys in a step, where the workload does not say.
const STEP: usize = 1 << 16;

/// One thread's way into a sketch. A clone is another thread's way into the same one.
trait Shared: Sketch + Clone + Send {
    /// `size` is a filter's capacity, HyperLogLog's precision or Count-Min's width.
    fn new(size: usize) -> Self;

    /// Publishes what this thread has kept to itself.
    fn finish(&mut self) {}
}

trait Distinct: Shared {
    fn estimate(&self) -> f64;
}

pub fn run(suite: &mut Suite) {
    let filters = || {
        [
            filter::<Atomic<SplitBlock>>(),
            filter::<Atomic<Classic>>(),
            filter::<Arc<AtomicBloomFilter>>(),
        ]
    };
    let fillers = Vec::from_iter(
        filters()
            .into_iter()
            .chain([filter::<PerThread<SplitBlock>>()]),
    );
    let counters = [
        distinct::<Atomic<Hll<EightBit>>>(),
        distinct::<PerThread<Hll<EightBit>>>(),
        distinct::<Arc<AtomicHyperLogLog>>(),
    ];
    let tables = [
        frequencies::<Atomic<Counters<u32>>>(),
        frequencies::<Arc<Pingora>>(),
        frequencies::<PerThread<Counters<u32>>>(),
    ];
    let cases = [
        (&fillers[..], Op::New, CAPACITY, ["128Ki-1t", "128Ki-2t"]),
        (&filters(), Op::Repeat, CAPACITY, ["128Ki-1t", "128Ki-2t"]),
        (&filters(), Op::Query, CAPACITY, ["128Ki-1t", "128Ki-2t"]),
        (
            &counters,
            Op::Distinct,
            PRECISION.into(),
            ["1Mi-1t", "1Mi-2t"],
        ),
        (&tables[..2], Op::Uniform, WIDTH, ["2719x5-1t", "2719x5-2t"]),
        (&tables, Op::Zipf, WIDTH, ["2719x5-1t", "2719x5-2t"]),
        (
            &tables[..2],
            Op::Zipf,
            1 << 16,
            ["65536x5-1t", "65536x5-2t"],
        ),
    ];
    for (entrants, op, size, names) in cases {
        for (threads, name) in (1..).zip(names) {
            let workload = Workload::base(op.name(), KeyKind::U64, name).on(Backends::BestAndAvx2);
            suite.run(workload, entrants, &|| Input {
                op,
                size,
                threads,
                stream: op.stream(),
            });
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Op {
    New,
    Repeat,
    Query,
    Distinct,
    Uniform,
    Zipf,
}

impl Op {
    fn name(self) -> &'static str {
        match self {
            Self::New => "insert-new",
            Self::Repeat => "insert-repeat",
            Self::Query => "query",
            Self::Distinct => "insert",
            Self::Uniform => "add-uniform",
            Self::Zipf => "add-zipf",
        }
    }

    fn stream(self) -> KeySet {
        match self {
            Self::New | Self::Uniform => keys(0..POOL),
            Self::Repeat => keys((0..POOL).map(|position| draw(position) % CAPACITY)),
            Self::Query => keys(half_hits(CAPACITY, POOL)),
            Self::Distinct => keys(0..1 << 20),
            Self::Zipf => keys(zipf(1 << 20, POOL)),
        }
    }
}

fn keys(numbers: impl Iterator<Item = usize>) -> KeySet {
    KeySet::new(KeyKind::U64, numbers)
}

struct Input {
    op: Op,
    size: usize,
    threads: usize,
    stream: KeySet,
}

impl Input {
    /// Deals the batches of `range` out to the threads, and times them from the first one's start
    /// to the last one's end. Each makes its `work` before the clock starts.
    fn race<S: Shared, W: FnMut(&mut S, Keys)>(
        &self,
        sketch: &S,
        (keys, range): (&KeySet, Range<usize>),
        work: impl Fn() -> W + Sync,
    ) -> Duration {
        let ready = AtomicUsize::new(0);
        let run = |number: usize, mut sketch: S| {
            let mut work = work();
            ready.fetch_add(1, Ordering::SeqCst);
            // Waking from a `Barrier` would take a good part of the shortest steps.
            while ready.load(Ordering::SeqCst) < self.threads {
                thread::yield_now();
            }
            let start = Instant::now();
            for first in range
                .clone()
                .step_by(BATCH)
                .skip(number)
                .step_by(self.threads)
            {
                work(&mut sketch, keys.slice(first..first + BATCH));
            }
            sketch.finish();
            start..Instant::now()
        };
        thread::scope(|scope| {
            let spawn = |number| {
                let sketch = sketch.clone();
                scope.spawn(move || run(number, sketch))
            };
            let others = Vec::from_iter((1..self.threads).map(spawn));
            let own = run(0, sketch.clone());
            let spans = others
                .into_iter()
                .map(|other| other.join().expect("no panic"));
            let span = spans.fold(own, |a, b| a.start.min(b.start)..a.end.max(b.end));
            span.end - span.start
        })
    }

    fn insert<S: Shared>(&self, sketch: &S, way: Way, keys: (&KeySet, Range<usize>)) -> Duration {
        self.race(sketch, keys, || {
            move |sketch: &mut S, batch: Keys| feed::insert(sketch, way, batch)
        })
    }

    fn filled<S: Shared>(&self, way: Way, keys: &KeySet) -> S {
        let sketch = S::new(self.size).prepared(way);
        self.insert(&sketch, way, (keys, 0..keys.len()));
        sketch
    }

    /// A trial whose every step takes the next `units` keys of the stream.
    fn trial<'a>(
        &'a self,
        way: Way,
        (bytes, error): (usize, f64),
        units: usize,
        step: impl Fn((&KeySet, Range<usize>)) -> Duration + 'a,
    ) -> Trial<'a> {
        let mut start = 0;
        Trial {
            step: Box::new(move || {
                start = (start + units) % self.stream.len();
                step((&self.stream, start..start + units))
            }),
            units,
            bytes,
            error,
            comparisons: way.comparisons(),
        }
    }
}

fn filter<F: Shared + Query<Answer = bool>>() -> Entrant<Input> {
    Entrant::new::<F>(|input: &Input, way| {
        let members = keys(0..CAPACITY);
        let filter: F = input.filled(way, &members);
        assert!(
            !answers(&filter, way, &members).contains(&false),
            "{} lost a key",
            F::NAME
        );
        let found = answers(&filter, way, &keys(CAPACITY..CAPACITY + POOL));
        let rate = found.iter().filter(|&&found| found).count() as f64 / POOL as f64;
        assert!(
            (0.8..1.2).contains(&(rate / RATE)),
            "{} has a rate of {rate}",
            F::NAME
        );

        let units = if input.op == Op::New { CAPACITY } else { STEP };
        input.trial(
            way,
            (filter.bytes(), rate),
            units,
            move |keys| match input.op {
                Op::New => input.insert(&F::new(input.size).prepared(way), way, keys),
                Op::Repeat => input.insert(&filter, way, keys),
                _ => input.race(&filter, keys, || {
                    let mut found = vec![true; BATCH];
                    move |filter: &mut F, batch: Keys| feed::query(filter, way, batch, &mut found)
                }),
            },
        )
    })
}

fn distinct<D: Distinct>() -> Entrant<Input> {
    Entrant::new::<D>(|input: &Input, way| {
        let (counter, count) = (input.filled::<D>(way, &input.stream), input.stream.len());
        let error = (counter.estimate() / count as f64 - 1.0).abs();
        assert!(error < 0.03, "{} is out by {error}", D::NAME);
        input.trial(way, (counter.bytes(), error), count, move |keys| {
            input.insert(&D::new(input.size).prepared(way), way, keys)
        })
    })
}

fn frequencies<F: Shared + Query<Answer = u64>>() -> Entrant<Input> {
    Entrant::new::<F>(|input: &Input, way| {
        let counts: F = input.filled(way, &input.stream);
        let stream = input.stream.all().integers();
        let mut exact = HashMap::<u64, u64>::new();
        for &key in stream {
            *exact.entry(key).or_default() += 1;
        }
        let overcounts = (answers(&counts, way, &input.stream).into_iter().zip(stream))
            .map(|(count, key)| count.checked_sub(exact[key]).expect("no undercount"));
        let error = overcounts.sum::<u64>() as f64 / (stream.len() as f64).powi(2);
        assert!(
            error < 1.0 / input.size as f64,
            "{} is out by {error}",
            F::NAME
        );
        input.trial(way, (counts.bytes(), error), STEP, move |keys| {
            input.insert(&counts, way, keys)
        })
    })
}
