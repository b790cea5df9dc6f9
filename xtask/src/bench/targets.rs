//! The speed targets.

use super::protocol::{Against, Call, Row};

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    /// Every row must reach the ratio.
    Worst,
    /// The geometric mean must, with each sketch weighted equally.
    Mean,
}

/// A ratio that some rows must reach.
pub struct Target {
    pub name: &'static str,
    pub ratio: f64,
    pub measure: Measure,
    /// For a target on base rows alone: how many it covers in an unfiltered run.
    pub rows: Option<usize>,
    on_avx2: bool,
    selects: fn(&Row) -> bool,
}

impl Target {
    const fn worst(name: &'static str, ratio: f64, selects: fn(&Row) -> bool) -> Self {
        Self {
            name,
            ratio,
            measure: Measure::Worst,
            rows: None,
            on_avx2: false,
            selects,
        }
    }

    const fn mean(name: &'static str, ratio: f64, selects: fn(&Row) -> bool) -> Self {
        Self {
            measure: Measure::Mean,
            ..Self::worst(name, ratio, selects)
        }
    }

    /// In place of the best backend.
    const fn on_avx2(self) -> Self {
        Self {
            on_avx2: true,
            ..self
        }
    }

    const fn of_base_rows(self, rows: usize) -> Self {
        Self {
            rows: Some(rows),
            ..self
        }
    }

    pub fn covers(&self, row: &Row) -> bool {
        let on_backend = if self.on_avx2 {
            row.backend == "avx2"
        } else {
            row.best_backend
        };
        on_backend && (row.base || self.rows.is_none()) && (self.selects)(row)
    }
}

pub fn all() -> impl Iterator<Item = &'static Target> {
    [EVERY_ROW, BATCHES, OTHERS, THREADS].into_iter().flatten()
}

/// The targets across the whole matrix, by which the worst rows are ranked.
pub const EVERY_ROW: &[Target] = &[
    Target::mean(
        "batches of 256 or more, geometric mean",
        3.0,
        Row::is_long_batch,
    ),
    Target::mean(
        "batches of 256 or more on AVX2, geometric mean",
        2.0,
        Row::is_long_batch,
    )
    .on_avx2(),
    Target::worst("every batch of 256 or more", 1.0, Row::is_long_batch),
    Target::worst(
        "every batch of 256 or more on AVX2",
        1.0,
        Row::is_long_batch,
    )
    .on_avx2(),
    Target::worst("every such batch of short strings", 1.5, |row| {
        row.is_long_batch() && row.keys.starts_with("short")
    }),
    Target::worst(
        "every batch, within 1.1x of the same keys singly",
        1.0 / 1.1,
        |row| row.against == Against::Singly,
    ),
    Target::mean(
        "single keys, peers given our hash, geometric mean",
        1.2,
        |row| row.against == Against::OurHash && is_scored_single(row),
    ),
    Target::mean(
        "single keys, peers given foldhash, geometric mean",
        1.2,
        |row| row.against == Against::Foldhash && is_scored_single(row),
    ),
    Target::worst("every single-key row, peers given our hash", 0.9, |row| {
        row.against == Against::OurHash && is_scored_single(row)
    }),
    Target::worst("every single-key row, peers given foldhash", 0.65, |row| {
        row.against == Against::Foldhash && is_scored_single(row)
    }),
    Target::worst("Boost.Bloom in cache", 2.0, |row| {
        row.against == Against::Boost && !is_in_dram(row)
    })
    .of_base_rows(6),
    Target::worst("Boost.Bloom from DRAM", 1.0, |row| {
        row.against == Against::Boost && is_in_dram(row)
    })
    .of_base_rows(2),
    Target::worst("from DRAM, within 1.3x of random reads", 1.0 / 1.3, |row| {
        row.against == Against::RandomReads && is_in_dram(row)
    })
    .of_base_rows(2),
];

/// How much dearer than the first 100 million keys a later 100 million may be, and count as flat.
pub const MOST_RISE: f64 = 1.25;
pub const LARGE_FILTER_BITS: u64 = 1 << 33;

/// Batch inserts and queries of the main sketches.
const BATCHES: &[Target] = &[
    Target::worst("split-block batches of u64", 2.0, |row| {
        is_batch(row, "u64") && row.sketch == "split-block-bloom"
    })
    .of_base_rows(8),
    Target::worst("classic filter batches of u64", 2.0, |row| {
        is_batch(row, "u64") && row.sketch == "classic-bloom"
    })
    .of_base_rows(8),
    Target::worst(
        "HyperLogLog batch, 1 Mi u64 into a fresh sketch",
        2.5,
        |row| {
            is_batch(row, "u64")
                && row.kind() == "hyperloglog"
                && row.op == "insert"
                && row.size == "1Mi"
        },
    )
    .of_base_rows(2),
    Target::worst("Count-Min batches of u64", 5.0, |row| {
        is_batch(row, "u64") && row.sketch == "count-min"
    })
    .of_base_rows(2),
    Target::worst("batches of packed strings", 2.0, |row| {
        is_batch(row, "packed") && is_main(row)
    })
    .of_base_rows(8),
    Target::worst("batches of &str", 2.0, |row| {
        is_batch(row, "str") && is_main(row)
    })
    .of_base_rows(8),
    Target::mean("those batches on AVX2, geometric mean", 1.5, |row| {
        let is_warm_or_small =
            row.kind() == "hyperloglog" && (row.op != "insert" || row.size != "1Mi");
        row.is_long_batch() && is_main(row) && !is_warm_or_small
    })
    .on_avx2()
    .of_base_rows(36),
];

const OTHERS: &[Target] = &[
    Target::worst("byte-register merge", 2.0, |row| {
        row.sketch == "hyperloglog-byte" && row.op == "merge"
    })
    .of_base_rows(1),
    Target::worst("estimate, against peers that scan", 10.0, |row| {
        row.against == Against::Scanning && is_main(row)
    })
    .of_base_rows(2),
    Target::worst(
        "main sketches' single keys, peers given our hash",
        0.9,
        |row| row.against == Against::OurHash && is_main(row),
    )
    .of_base_rows(34),
    Target::worst(
        "main sketches' single keys, peers given foldhash",
        0.65,
        |row| row.against == Against::Foldhash && is_main(row),
    )
    .of_base_rows(34),
    Target::worst(
        "ExaLogLog batch, 1 Mi u64 into a fresh sketch",
        4.0,
        |row| is_batch(row, "u64") && row.sketch == "exaloglog" && row.size == "1Mi",
    )
    .of_base_rows(1),
    Target::worst("ExaLogLog estimate and merge", 2.0, |row| {
        row.sketch == "exaloglog" && (row.op == "merge" || row.against == Against::Scanning)
    })
    .of_base_rows(2),
    Target::worst(
        "Min-Value batch, 1 Mi u64 into a fresh sketch",
        4.0,
        |row| is_batch(row, "u64") && row.sketch == "min-value" && row.size == "1Mi",
    )
    .of_base_rows(1),
    Target::worst("top-k batches of u64 on a Zipf stream", 2.0, |row| {
        is_batch(row, "u64") && row.sketch == "top-k"
    })
    .of_base_rows(1),
    Target::worst("Linear Counting batches of u64", 3.0, |row| {
        is_batch(row, "u64") && row.sketch == "linear-counting"
    })
    .of_base_rows(3),
    Target::worst("scalable filter, batch inserts of u64", 2.0, |row| {
        is_batch(row, "u64") && row.sketch == "scalable-bloom" && row.op == "insert"
    })
    .of_base_rows(2),
    Target::worst("DataSketches-compatible batches", 1.5, |row| {
        row.sketch.starts_with("interop-datasketches") && row.is_long_batch()
    })
    .of_base_rows(6),
    Target::worst("DataSketches-compatible single keys", 1.5, |row| {
        row.sketch.starts_with("interop-datasketches")
            && row.call == Call::Single
            && row.against == Against::Fastest
    })
    .of_base_rows(4),
];

/// Each covers one thread and two.
const THREADS: &[Target] = &[
    Target::worst("atomic split-block batches, new keys", 1.7, |row| {
        is_atomic_batch(row, "split-block-bloom") && row.op == "insert-new"
    })
    .of_base_rows(2),
    Target::worst(
        "atomic split-block batches, repeats and queries",
        3.0,
        |row| is_atomic_batch(row, "split-block-bloom") && row.op != "insert-new",
    )
    .of_base_rows(4),
    Target::worst("atomic HyperLogLog batches", 3.0, |row| {
        is_atomic_batch(row, "hyperloglog")
    })
    .of_base_rows(2),
    Target::worst("atomic Count-Min batches, uniform keys", 1.0, |row| {
        is_atomic_batch(row, "count-min") && row.op == "add-uniform"
    })
    .of_base_rows(2),
    Target::worst("atomic Count-Min single adds, uniform keys", 1.0, |row| {
        row.sketch == "atomic-count-min"
            && row.against == Against::Foldhash
            && row.op == "add-uniform"
    })
    .of_base_rows(2),
    Target::worst(
        "atomic Count-Min batches, Zipf keys, 2719 x 5",
        2.0,
        |row| {
            is_atomic_batch(row, "count-min")
                && row.op == "add-zipf"
                && row.size.starts_with("2719")
        },
    )
    .of_base_rows(2),
];

fn is_atomic_batch(row: &Row, sketch: &str) -> bool {
    row.is_long_batch() && row.sketch.strip_prefix("atomic-") == Some(sketch)
}

/// Bytes per nanosecond, in each of this many rows.
pub const IMAGE_SPEED: (f64, usize) = (5.0, 6);

/// Single calls beside batches of a set length only repeat the central row.
fn is_scored_single(row: &Row) -> bool {
    row.batch.is_none() && row.is_scored()
}

fn is_in_dram(row: &Row) -> bool {
    row.size == "100M"
}

fn is_batch(row: &Row, keys: &str) -> bool {
    row.is_long_batch() && row.keys == keys
}

/// Whether the targets for strings and single keys apply to the row's sketch.
fn is_main(row: &Row) -> bool {
    [
        "split-block-bloom",
        "classic-bloom",
        "hyperloglog",
        "count-min",
    ]
    .contains(&row.kind().as_str())
}
