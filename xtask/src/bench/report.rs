//! What a run measured, and the arithmetic on its rows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::protocol::{Against, Call, Growth, LONG_BATCH, Peer, Row};
use super::suite::Build;

/// What `--json` writes.
#[derive(Default, Serialize, Deserialize)]
pub struct Report {
    pub build: Build,
    /// Whether a filter chose the rows.
    pub filtered: bool,
    pub skipped: BTreeSet<String>,
    pub rows: Vec<Row>,
    pub growths: Vec<Growth>,
}

impl Report {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_str(&std::fs::read_to_string(path)?)?);
        read().with_context(|| format!("cannot read a run from {}", path.display()))
    }

    /// The first run with rows is the main one. Another build's rows join it as if that build
    /// were a backend. Each batch also gets a row against the same keys one at a time.
    pub fn combine(reports: Vec<Self>) -> Result<Self> {
        let (mut all, mut builds) = (Self::default(), Vec::new());
        for mut report in reports {
            all.skipped.append(&mut report.skipped);
            all.growths.append(&mut report.growths);
            if report.rows.is_empty() {
                continue;
            }
            let build = report.build;
            ensure!(
                !builds.contains(&build),
                "two files hold rows of one build: {}",
                build.name()
            );
            if builds.is_empty() {
                (all.build, all.filtered) = (build, report.filtered);
                all.rows = [report.rows.clone(), against_singles(&report.rows)].concat();
            } else {
                let best = report.rows.into_iter().filter(|row| row.best_backend);
                all.rows.extend(best.map(|row| Row {
                    backend: build.name().into(),
                    best_backend: false,
                    ..row
                }));
            }
            builds.push(build);
        }
        Ok(all)
    }
}

fn against_singles(rows: &[Row]) -> Vec<Row> {
    let singles = rows.iter().filter(|row| row.call == Call::Single);
    let singles = BTreeMap::from_iter(singles.map(|row| (row.case(), row.ours)));
    let mut seen = BTreeSet::new();
    let batches = rows
        .iter()
        .filter(|row| row.call == Call::Batch && seen.insert((row.case(), &row.backend)));
    let compared = batches.filter_map(|row| {
        let single = Peer {
            name: "our single calls".into(),
            figures: *singles.get(&row.case())?,
        };
        Some(Row {
            against: Against::Singly,
            peers: vec![single],
            ..row.clone()
        })
    });
    compared.collect()
}

impl Row {
    pub fn case(&self) -> String {
        format!("{}/{}/{}/{}", self.sketch, self.op, self.keys, self.size)
    }

    /// Against the fastest peer, and above 1 when we are the faster.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.peers.first()?.figures.ns / self.ours.ns)
    }

    pub fn has_keys(&self) -> bool {
        self.keys != "none"
    }

    /// An insert or a query that counts towards the means. A `per-thread-` row does not, since its
    /// peer shares one sketch and could do as we do.
    pub fn is_scored(&self) -> bool {
        self.has_keys() && !self.sketch.starts_with("per-thread-")
    }

    /// A batch insert or query of 256 keys or more, against the fastest Rust peer.
    pub fn is_long_batch(&self) -> bool {
        self.call == Call::Batch
            && self.against == Against::Fastest
            && self.is_scored()
            && self.batch.is_none_or(|len| len >= LONG_BATCH)
    }

    /// The row's sketch as the means count it: the widths of a sketch are one sketch.
    pub fn kind(&self) -> String {
        let mut widths = ["-byte", "-6bit", "-8bit", "-16bit", "-64bit"].into_iter();
        let name = widths.find_map(|width| self.sketch.strip_suffix(width));
        name.unwrap_or(&self.sketch).to_owned()
    }
}

pub fn ratios_by_sketch<'a>(rows: impl IntoIterator<Item = &'a Row>) -> BTreeMap<String, Vec<f64>> {
    let mut ratios = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        ratios.entry(row.kind()).or_default().extend(row.ratio());
    }
    ratios
}

pub fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    let logs: f64 = ratios.iter().map(|ratio| ratio.ln()).sum();
    (!ratios.is_empty()).then(|| (logs / ratios.len() as f64).exp())
}

#[cfg(test)]
pub mod tests {
    use super::super::protocol::Figures;
    use super::*;

    /// A base row of batches, which take 1 ns a key.
    pub fn row(sketch: &str, backend: &str, ratio: f64) -> Row {
        let figures = |ns| Figures {
            ns,
            ..Figures::default()
        };
        Row {
            sketch: sketch.into(),
            keys: "packed".into(),
            base: true,
            backend: backend.into(),
            best_backend: backend == "avx512",
            ours: figures(1.0),
            peers: vec![Peer {
                name: "peer".into(),
                figures: figures(ratio),
            }],
            ..Row::default()
        }
    }

    fn report(build: Build, rows: &[Row]) -> Report {
        Report {
            build,
            rows: rows.to_vec(),
            ..Report::default()
        }
    }

    #[test]
    fn a_batch_is_compared_once_with_its_own_single_calls() {
        let batch = row("a", "avx512", 9.0);
        let boost = Row {
            against: Against::Boost,
            ..batch.clone()
        };
        let mut single = Row {
            call: Call::Single,
            ..batch.clone()
        };
        single.ours.ns = 0.5;
        let derived = against_singles(&[batch, boost, single, row("b", "avx512", 9.0)]);
        assert_eq!(Vec::from_iter(derived.iter().map(Row::ratio)), [Some(0.5)]);
    }

    #[test]
    fn another_build_counts_as_neither_the_best_backend_nor_avx2() {
        let rows = [row("a", "avx512", 2.0), row("a", "avx2", 2.0)];
        let all =
            Report::combine(vec![report(Build::Lto, &rows), report(Build::NoLto, &rows)]).unwrap();
        let backends = all
            .rows
            .iter()
            .map(|row| (row.backend.as_str(), row.best_backend));
        assert!(backends.eq([("avx512", true), ("avx2", false), ("No LTO", false)]));
        assert!(
            Report::combine(vec![report(Build::Lto, &rows), report(Build::Lto, &rows)]).is_err()
        );
    }
}
