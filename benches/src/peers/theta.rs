//! Apache DataSketches' Theta sketch, on its fixed hash. Merges go into a separate type.

use datasketches::common::ResizeFactor;
use datasketches::theta::{ThetaSketch, ThetaSketchBuilder, ThetaUnion, ThetaUnionBuilder};

use crate::families::distinct::Counter;
use crate::families::min_value::{LOG_K, MinValue};
use crate::keys::{Key, Layouts};
use crate::sketch::{Side, Sketch};
use crate::way::Way;

#[derive(Clone)]
pub struct Theta {
    sketch: ThetaSketch,
    union: Option<Box<ThetaUnion>>,
}

impl Sketch for Theta {
    const NAME: &str = "datasketches theta";
    const SIDE: Side = Side::Peer {
        rival_of: &[MinValue::NAME],
        ways: Way::COSTLY_HASH,
    };
    const LAYOUTS: Layouts = Layouts::Packed;

    fn bytes(&self) -> usize {
        self.sketch.estimated_size()
    }

    #[inline(always)]
    fn insert<K: Key + ?Sized>(&mut self, key: &K) {
        self.sketch.update(key.plain());
    }
}

impl Counter for Theta {
    const RUNNING_SUM: bool = true;

    /// At its full size from the start, as ours is.
    fn new(log_k: u8) -> Self {
        let builder = ThetaSketchBuilder::default().resize_factor(ResizeFactor::X1);
        Self {
            sketch: builder.lg_k(log_k).build().expect("a valid k"),
            union: None,
        }
    }

    fn merge(&mut self, other: &Self) {
        let union = self.union.get_or_insert_with(|| {
            let builder = ThetaUnionBuilder::default().lg_k(LOG_K);
            let mut union = builder.build().expect("a valid k");
            union.update(&self.sketch).expect("equal seeds");
            Box::new(union)
        });
        union.update(&other.sketch).expect("equal seeds");
    }

    fn estimate(&self) -> f64 {
        match &self.union {
            Some(union) => union.to_sketch(false).estimate(),
            None => self.sketch.estimate(),
        }
    }
}
