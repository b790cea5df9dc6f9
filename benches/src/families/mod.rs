//! The workloads. Sketches that answer the same question form a family and run the same ones.

pub mod alone;
pub mod bitmap;
pub mod distinct;
pub mod exaloglog;
pub mod filter;
pub mod frequency;
pub mod image;
pub mod interop;
mod limits;
pub mod min_value;
mod samples;
pub mod scalable;
mod subject;
pub mod threads;
pub mod top_k;
pub mod whole;

use crate::feed;
use crate::keys::{KeySet, draw};
use crate::sketch::{Query, Sketch};
use crate::timing::{Step, time};
use crate::way::Way;

/// The answer for each of `keys`.
fn answers<S: Query>(sketch: &S, way: Way, keys: &KeySet) -> Vec<S::Answer> {
    let mut answers = vec![S::Answer::default(); keys.len()];
    feed::query(sketch, way, keys.all(), &mut answers);
    answers
}

/// A step that asks about the next `way.step()` of `keys`.
fn query_step<S: Query>(sketch: S, way: Way, keys: &KeySet) -> Step<'_> {
    let mut next_batch = keys.rotate(way.step());
    let mut answers = vec![S::Answer::default(); way.step()];
    Box::new(move || {
        let batch = next_batch();
        time(|| feed::query(&sketch, way, batch, &mut answers))
    })
}

/// A step that inserts the next `way.step()` of `keys`.
fn insert_step<S: Sketch>(mut sketch: S, way: Way, keys: &KeySet) -> Step<'_> {
    let mut next_batch = keys.rotate(way.step());
    Box::new(move || {
        let batch = next_batch();
        time(|| feed::insert(&mut sketch, way, batch))
    })
}

/// A random weight from 1 to 16 for each of `count` keys.
fn weights(count: usize) -> Vec<u64> {
    (0..count).map(|at| 1 + draw(at) as u64 / 2 % 16).collect()
}
