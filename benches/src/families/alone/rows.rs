//! Times a batch call of ours beside its single-key form, having checked that the two agree.

use std::hint::black_box;
use std::marker::PhantomData;

use crate::families::samples::{HELD, Set};
use crate::families::subject::Subject;
use crate::families::weights;
use crate::keys::{KeyKind, KeySet, Keys, POOL};
use crate::matrix::Variant;
use crate::protocol::Call;
use crate::sketch::Side;
use crate::suite::{Entrant, Suite};
use crate::timing::{Trial, time};
use crate::way::Way;
use crate::workload::{Backends, Workload};

/// A type of key that has rows here.
pub trait Item: 'static {
    const KIND: KeyKind;
    type Key<'a>;

    fn slice(keys: Keys<'_>) -> &[Self::Key<'_>];
}

impl Item for u64 {
    const KIND: KeyKind = KeyKind::U64;
    type Key<'a> = u64;

    fn slice(keys: Keys<'_>) -> &[u64] {
        keys.integers()
    }
}

/// Short strings.
pub enum Short {}

impl Item for Short {
    const KIND: KeyKind = KeyKind::Short;
    type Key<'a> = &'a str;

    fn slice(keys: Keys<'_>) -> &[&str] {
        keys.strings()
    }
}

/// The rows of one sketch on one type of key.
pub struct Rows<'a, S, I> {
    suite: &'a mut Suite,
    sketch: &'static str,
    size: &'static str,
    backends: Backends,
    sample: fn(Set) -> S,
    item: PhantomData<I>,
}

impl<'a, S: Subject> Rows<'a, S, u64> {
    pub fn new(
        suite: &'a mut Suite,
        sketch: &'static str,
        size: &'static str,
        sample: fn(Set) -> S,
    ) -> Self {
        Self {
            suite,
            sketch,
            size,
            backends: Backends::BestAndAvx2,
            sample,
            item: PhantomData,
        }
    }

    pub fn on(self, backends: Backends) -> Self {
        Self { backends, ..self }
    }

    /// Goes on with short strings, of which the sample holds none.
    pub fn short(self) -> Rows<'a, S, Short> {
        let Self {
            suite,
            sketch,
            size,
            backends,
            sample,
            ..
        } = self;
        Rows {
            suite,
            sketch,
            size,
            backends,
            sample,
            item: PhantomData,
        }
    }
}

impl<S: Subject, I: Item> Rows<'_, S, I> {
    /// `one` takes a key and a weight. `all` takes keys, their weights and room for the answers.
    pub fn time<A: Copy + Default + PartialEq + 'static>(
        self,
        op: &'static str,
        one: impl Fn(&mut S, &I::Key<'_>, u64) -> A + Copy + 'static,
        all: impl Fn(&mut S, &[I::Key<'_>], &[u64], &mut [A]) + Copy + 'static,
    ) -> Self {
        let feed =
            move |sketch: &mut S, call: Call, keys: Keys, weights: &[u64], answers: &mut [A]| {
                match call {
                    Call::Batch => all(sketch, I::slice(keys), weights, answers),
                    Call::Single => singly(sketch, one, I::slice(keys), weights, answers),
                }
            };
        let sample = self.sample;
        let entrant = Entrant::named(self.sketch, Side::Ours, move |pool: &KeySet, way| {
            set_up(pool, way, sample, Box::new(feed))
        });
        let workload = Workload::varied(op, I::KIND, self.size).on(self.backends);
        let pool = || Variant::from(I::KIND).asked(HELD, POOL);
        self.suite.run(workload, &[entrant], &pool);
        self
    }
}

#[inline(never)]
fn singly<S, K, A>(
    sketch: &mut S,
    one: impl Fn(&mut S, &K, u64) -> A,
    keys: &[K],
    weights: &[u64],
    answers: &mut [A],
) {
    for ((key, &weight), answer) in keys.iter().zip(weights).zip(answers) {
        *answer = one(sketch, key, weight);
    }
}

type Feed<S, A> = Box<dyn Fn(&mut S, Call, Keys, &[u64], &mut [A])>;

/// A step gives `HELD` keys to a new sample.
fn set_up<S: Subject, A: Copy + Default + PartialEq + 'static>(
    pool: &KeySet,
    way: Way,
    sample: fn(Set) -> S,
    feed: Feed<S, A>,
) -> Trial<'_> {
    let weights = weights(HELD);
    let run = move |call: Call, keys: Keys| {
        let (mut sketch, mut answers) = (sample(Set::First).pinned(way), vec![A::default(); HELD]);
        let elapsed = time(|| {
            feed(
                black_box(&mut sketch),
                call,
                keys,
                &weights,
                black_box(&mut answers),
            )
        });
        (sketch, answers, elapsed)
    };
    let [batch, single] = [Call::Batch, Call::Single].map(|call| run(call, pool.slice(0..HELD)));
    assert!(
        batch.0.same_state(&single.0) && batch.1 == single.1,
        "a batch differs from single calls"
    );
    let mut next_batch = pool.rotate(HELD);
    Trial {
        step: Box::new(move || run(way.call, next_batch()).2),
        units: HELD,
        bytes: batch.0.state_bytes(),
        error: 0.0,
        comparisons: &[],
    }
}
