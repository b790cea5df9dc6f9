//! Times a call of ours on whole sketches, with no peer.

use std::hint::black_box;

use crate::families::samples::Set;
use crate::families::subject::Subject;
use crate::sketch::Side;
use crate::suite::{Entrant, Suite};
use crate::timing::{Step, Trial, repeat, time};
use crate::workload::{Backends, Workload};

/// The rows of one sketch.
pub struct Rows<'a, S> {
    suite: &'a mut Suite,
    sketch: &'static str,
    size: &'static str,
    sample: fn(Set) -> S,
}

impl<'a, S: Subject> Rows<'a, S> {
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
            sample,
        }
    }

    /// A call on two samples that does the same work each time it is repeated.
    pub fn repeated<R>(
        self,
        op: &'static str,
        call: impl Fn(&mut S, &S) -> R + Copy + 'static,
    ) -> Self {
        self.after(|_| (), op, call)
    }

    /// The same, once `prepare` has changed the first sample.
    pub fn after<R>(
        self,
        prepare: fn(&mut S),
        op: &'static str,
        call: impl Fn(&mut S, &S) -> R + Copy + 'static,
    ) -> Self {
        self.time(op, move |mut ours, theirs| {
            prepare(&mut ours);
            repeat(move || _ = black_box(call(black_box(&mut ours), black_box(&theirs))))
        })
    }

    /// A call that reads a sample and writes to a buffer.
    pub fn writing<R>(
        self,
        op: &'static str,
        call: impl Fn(&S, &mut [u8]) -> R + Copy + 'static,
    ) -> Self {
        self.time(op, move |ours, _| {
            let mut buffer = vec![0; 2 * ours.state_bytes() + 4096];
            repeat(move || _ = black_box(call(black_box(&ours), black_box(&mut buffer))))
        })
    }

    /// A call that reads the bytes which `write` makes of the second sample.
    pub fn reading<R>(
        self,
        op: &'static str,
        write: fn(&S, &mut [u8]) -> usize,
        call: impl Fn(&mut S, &[u8]) -> R + Copy + 'static,
    ) -> Self {
        self.time(op, move |mut ours, theirs| {
            let mut bytes = vec![0; 2 * theirs.state_bytes() + 4096];
            let len = write(&theirs, &mut bytes);
            repeat(move || _ = black_box(call(black_box(&mut ours), black_box(&bytes[..len]))))
        })
    }

    /// A call that would leave itself less to do, so each is on a copy made off the clock.
    pub fn afresh<R>(
        self,
        op: &'static str,
        call: impl Fn(&mut S, &S) -> R + Copy + 'static,
    ) -> Self
    where
        S: Clone,
    {
        self.time(op, move |ours, theirs| {
            let step = move || {
                let mut ours = ours.clone();
                time(|| _ = black_box(call(black_box(&mut ours), &theirs)))
            };
            (Box::new(step), 1)
        })
    }

    fn time(
        self,
        op: &'static str,
        step: impl Fn(S, S) -> (Step<'static>, usize) + 'static,
    ) -> Self {
        self.run(op, Box::new(step))
    }

    /// Not generic over the call, to spare the build.
    fn run(self, op: &'static str, step: MakeStep<S>) -> Self {
        let sample = self.sample;
        let entrant = Entrant::named(self.sketch, Side::Ours, move |(), way| {
            let [ours, theirs] = [Set::First, Set::Second].map(|set| sample(set).pinned(way));
            let bytes = ours.state_bytes();
            let (step, units) = step(ours, theirs);
            Trial {
                step,
                units,
                bytes,
                error: 0.0,
                comparisons: &[],
            }
        });
        let workload = Workload::whole(op, self.size).on(Backends::BestAndAvx2);
        self.suite.run(workload, &[entrant], &|| ());
        self
    }
}

/// Makes a step, and the number of calls in it, from two samples.
type MakeStep<S> = Box<dyn Fn(S, S) -> (Step<'static>, usize)>;
