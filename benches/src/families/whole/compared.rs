//! Merges and other sweeps of filters and Count-Min that peers also have.

use std::hint::black_box;

use datasketches::bloom::BloomFilter as DataSketchesBloom;
use fastbloom::BloomFilter as FastBloom;

use crate::families::answers;
use crate::families::filter::{CENTRAL, Filter};
use crate::families::frequency::SIZE;
use crate::families::samples::{self, HELD, Set, first_way};
use crate::keys::{KeyKind, KeySet};
use crate::ours::{Classic, CountMin, SplitBlock};
use crate::peers::datasketches::CountMin as DataSketchesCountMin;
use crate::protocol::Against;
use crate::sketch::{Outcome, Query};
use crate::suite::{Entrant, Suite};
use crate::timing::{Trial, repeat, time};
use crate::workload::Workload;

/// Judges the mean answer about the keys in the first set alone, in both, and in the second alone.
type Check = fn([f64; 3]) -> bool;

pub fn run(suite: &mut Suite) {
    use samples::{count_min, filter};
    let mut run = |op, size, check: Check, entrants: &[Entrant<Check>]| {
        suite.run(Workload::whole(op, size), entrants, &|| check);
    };
    run(
        "merge",
        CENTRAL.0,
        |found| found == [1.0; 3],
        &[
            repeated::<SplitBlock>(filter, |ours, theirs| ours.merge(theirs).check()),
            repeated::<Classic>(filter, |ours, theirs| ours.merge(theirs).check()),
            repeated(filter, FastBloom::union),
            repeated::<DataSketchesBloom>(filter, |ours, theirs| {
                ours.union(theirs).expect("one shape")
            }),
        ],
    );
    run(
        "intersect",
        CENTRAL.0,
        |[first, both, second]| both == 1.0 && first + second < 0.01,
        &[
            repeated::<SplitBlock>(filter, |ours, theirs| ours.intersect(theirs).check()),
            repeated::<Classic>(filter, |ours, theirs| ours.intersect(theirs).check()),
            repeated(filter, FastBloom::intersect),
            repeated::<DataSketchesBloom>(filter, |ours, theirs| {
                ours.intersect(theirs).expect("one shape")
            }),
        ],
    );
    run(
        "clear",
        CENTRAL.0,
        |found| found == [0.0; 3],
        &[
            clear::<SplitBlock>(),
            clear::<Classic>(),
            clear::<FastBloom>(),
            clear::<DataSketchesBloom>(),
        ],
    );
    // A sample has 24 keys to a cell, and the least of five such cells has about 18.5.
    run(
        "merge",
        SIZE,
        |counts| counts.iter().all(|count| (36.0..44.0).contains(count)),
        &[
            afresh::<CountMin>(count_min, |ours, theirs| ours.merge(theirs).check()),
            afresh::<DataSketchesCountMin>(count_min, |ours, theirs| {
                ours.merge(theirs).expect("one shape")
            }),
        ],
    );
    run(
        "halve",
        SIZE,
        |counts| counts.iter().all(|count| (8.0..11.0).contains(count)),
        &[
            afresh::<CountMin>(count_min, |ours, _| ours.halve()),
            afresh::<DataSketchesCountMin>(count_min, |ours, _| ours.halve()),
        ],
    );
}

fn clear<F: Filter>() -> Entrant<Check> {
    repeated::<F>(samples::filter, |filter, _| filter.clear())
}

/// For a call that does the same work each time it is repeated.
fn repeated<S: Query<Answer: Into<u64>>>(
    sample: fn(Set) -> S,
    call: fn(&mut S, &S),
) -> Entrant<Check> {
    Entrant::new::<S>(move |&check, way| {
        let (mut ours, theirs) = (sample(Set::First).prepared(way), sample(Set::Second));
        call(&mut ours, &theirs);
        let bytes = checked_bytes(&ours, check);
        let (step, units) = repeat(move || call(black_box(&mut ours), black_box(&theirs)));
        Trial {
            step,
            units,
            bytes,
            error: 0.0,
            comparisons: &[Against::Fastest],
        }
    })
}

/// For a call whose repeats would overflow or empty the counters.
fn afresh<S: Query<Answer: Into<u64>> + Clone>(
    sample: fn(Set) -> S,
    call: fn(&mut S, &S),
) -> Entrant<Check> {
    Entrant::new::<S>(move |&check, way| {
        let (start, theirs) = (sample(Set::First).prepared(way), sample(Set::Second));
        let run = move || {
            let mut ours = start.clone();
            (time(|| call(black_box(&mut ours), &theirs)), ours)
        };
        Trial {
            bytes: checked_bytes(&run().1, check),
            step: Box::new(move || run().0),
            units: 1,
            error: 0.0,
            comparisons: &[Against::Fastest],
        }
    })
}

fn checked_bytes<S: Query<Answer: Into<u64>>>(sketch: &S, check: Check) -> usize {
    const PART: usize = HELD / 2;
    let means = [0, 1, 2].map(|part| {
        let keys = KeySet::new(KeyKind::U64, part * PART..(part + 1) * PART);
        let answers = answers(sketch, first_way::<S>(), &keys).into_iter();
        answers.map(Into::into).sum::<u64>() as f64 / PART as f64
    });
    assert!(check(means), "{} answers {means:?} on average", S::NAME);
    sketch.bytes()
}
