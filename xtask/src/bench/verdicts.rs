//! How a run stands against the targets, and where it falls furthest short.

use std::collections::BTreeSet;

use super::protocol::{Against, Call, Growth, Row};
use super::report::{Report, geometric_mean, ratios_by_sketch};
use super::table::{section, three_digits};
use super::targets::{self, IMAGE_SPEED, LARGE_FILTER_BITS, MOST_RISE, Measure, Target};

const WORST_ROWS: usize = 10;

struct Verdict {
    target: String,
    wanted: String,
    /// The figure, and whether it meets the target.
    measured: Option<(String, bool)>,
    /// Says so if the run left some of the target's rows out.
    caveat: String,
    worst: String,
}

impl Verdict {
    fn cells(self) -> Vec<String> {
        let (measured, verdict) = match self.measured {
            None => (String::new(), "not run".into()),
            Some((measured, true)) => (measured, format!("met{}", self.caveat)),
            Some((measured, false)) => (measured, format!("**missed**{}", self.caveat)),
        };
        vec![self.target, self.wanted, measured, verdict, self.worst]
    }
}

pub fn summary(report: &Report) -> String {
    let mut verdicts = Vec::from_iter(targets::all().map(|target| judge(target, report)));
    verdicts.push(slowest_image(&report.rows));
    let growths = &report.growths;
    verdicts.extend([
        steepest_rise(
            "cost per key up to 1 billion, over that of the first 100 million",
            growths,
            Growth::rise,
        ),
        steepest_rise(
            "cost per key in a filter for 1 billion, over one for 100 million",
            growths,
            |growth| growth.rise_with_size(growths),
        ),
        large_filters(growths),
    ]);
    // A run that set out to time only some things need not list all the others.
    if report.filtered || report.rows.is_empty() {
        verdicts.retain(|verdict| verdict.measured.is_some());
    }
    let header = ["Target", "Wanted", "Measured", "Verdict", "Worst row"];
    section(
        "Targets",
        &header,
        verdicts.into_iter().map(Verdict::cells).collect(),
    )
}

fn times(ratio: f64) -> String {
    format!("{}x", three_digits(ratio))
}

fn rows_run(rows: usize, all_rows: usize) -> String {
    if rows == all_rows {
        String::new()
    } else {
        format!(" ({rows} of {all_rows} rows run)")
    }
}

fn lowest<'a>(rows: &[&'a Row], figure: impl Fn(&Row) -> Option<f64>) -> Option<(f64, &'a Row)> {
    let figures = rows.iter().filter_map(|&row| Some((figure(row)?, row)));
    figures.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn judge(target: &Target, report: &Report) -> Verdict {
    let rows = Vec::from_iter(report.rows.iter().filter(|row| target.covers(row)));
    let (ratio, worst) = match target.measure {
        Measure::Worst => lowest(&rows, Row::ratio)
            .map(|(ratio, row)| (ratio, row.case()))
            .unzip(),
        Measure::Mean => {
            let by_sketch = ratios_by_sketch(rows.iter().copied());
            let means =
                Vec::from_iter(by_sketch.values().flat_map(|ratios| geometric_mean(ratios)));
            (geometric_mean(&means), None)
        }
    };
    Verdict {
        target: target.name.into(),
        wanted: format!("{}x", (100.0 * target.ratio).round() / 100.0),
        measured: ratio.map(|ratio| (times(ratio), ratio >= target.ratio)),
        caveat: match target.rows {
            Some(all_rows) => rows_run(rows.len(), all_rows),
            None if report.filtered => format!(" (rows run: {})", rows.len()),
            None => String::new(),
        },
        worst: worst.unwrap_or_default(),
    }
}

fn slowest_image(rows: &[Row]) -> Verdict {
    let is_opening = |row: &&Row| row.sketch == "image" && row.op == "open" && row.best_backend;
    let images = Vec::from_iter(rows.iter().filter(is_opening));
    let worst = lowest(&images, |row| Some(row.ours.bytes as f64 / row.ours.ns));
    let (wanted, all_rows) = IMAGE_SPEED;
    Verdict {
        target: "opening an image, checksum included".into(),
        wanted: format!("{wanted} GB/s"),
        measured: worst
            .map(|(speed, _)| (format!("{} GB/s", three_digits(speed)), speed >= wanted)),
        caveat: rows_run(images.len(), all_rows),
        worst: worst.map(|(_, row)| row.case()).unwrap_or_default(),
    }
}

fn steepest_rise(
    target: &str,
    growths: &[Growth],
    rise: impl Fn(&Growth) -> Option<f64>,
) -> Verdict {
    let rises = growths
        .iter()
        .filter_map(|growth| Some((rise(growth)?, growth)));
    let worst = rises.max_by(|a, b| a.0.total_cmp(&b.0));
    Verdict {
        target: target.into(),
        wanted: format!("at most {MOST_RISE}x"),
        measured: worst.map(|(rise, _)| (times(rise), rise <= MOST_RISE)),
        caveat: String::new(),
        worst: worst
            .map(|(_, growth)| growth.sketch.clone())
            .unwrap_or_default(),
    }
}

fn large_filters(growths: &[Growth]) -> Verdict {
    let large = growths
        .iter()
        .filter(|growth| growth.bits > LARGE_FILTER_BITS);
    let rates = large.filter_map(|growth| Some((growth.rate?, growth)));
    let worst = rates.max_by(|a, b| a.0.measured.total_cmp(&b.0.measured));
    Verdict {
        target: "false positives of full filters of over 2^33 bits".into(),
        wanted: worst
            .map(|(rate, _)| format!("{}%", 100.0 * rate.promised))
            .unwrap_or_default(),
        measured: worst.map(|(rate, _)| (format!("{:.3}%", 100.0 * rate.measured), rate.is_kept())),
        caveat: String::new(),
        worst: worst
            .map(|(_, growth)| growth.sketch.clone())
            .unwrap_or_default(),
    }
}

/// The workloads with a row that reaches the smallest share of what is wanted of it.
pub fn worst_rows(rows: &[Row]) -> String {
    let wanted_of = |row: &Row| {
        let floors = targets::EVERY_ROW
            .iter()
            .filter(|target| target.measure == Measure::Worst && target.covers(row));
        // A copy of an image is a limit, and no peer.
        let is_whole_call = !row.has_keys() && row.best_backend && row.sketch != "image";
        let is_like_for_like = matches!(row.against, Against::Fastest | Against::Scanning);
        let parity = (is_whole_call && is_like_for_like).then_some(1.0);
        floors
            .map(|target| target.ratio)
            .chain(parity)
            .reduce(f64::max)
    };
    let mut judged = Vec::from_iter(
        rows.iter()
            .filter_map(|row| Some((row.ratio()?, wanted_of(row)?, row))),
    );
    judged.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let mut seen = BTreeSet::new();
    judged.retain(|(_, _, row)| seen.insert(row.case()));
    let line = |&(ratio, wanted, row): &(f64, f64, &Row)| {
        let call = if row.call == Call::Batch {
            &row.backend
        } else {
            row.call.name()
        };
        let peer = &row.peers[0];
        let figures = [peer.figures.ns, row.ours.ns, ratio, wanted].map(three_digits);
        [
            vec![row.case(), call.into(), peer.name.clone()],
            figures.into(),
        ]
        .concat()
    };
    let header = [
        "Row", "Call", "Against", "Peer ns", "Our ns", "Ratio", "Wanted",
    ];
    section(
        "The worst rows",
        &header,
        judged.iter().take(WORST_ROWS).map(line).collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::super::report::tests::row;
    use super::*;

    fn cells(name: &str, rows: &[Row]) -> Vec<String> {
        let target = targets::all().find(|target| target.name == name).unwrap();
        judge(
            target,
            &Report {
                rows: rows.to_vec(),
                ..Report::default()
            },
        )
        .cells()
    }

    #[test]
    fn the_worst_row_on_the_best_backend_decides() {
        let name = "batches of packed strings";
        let rows = [
            row("count-min", "scalar", 0.5),
            row("count-min", "avx512", 9.0),
            row("classic-bloom", "avx512", 1.9),
        ];
        assert_eq!(
            cells(name, &rows)[2..4],
            ["1.90x", "**missed** (2 of 8 rows run)"]
        );
        assert_eq!(cells(name, &rows[..2])[3], "met (1 of 8 rows run)");
        assert_eq!(cells(name, &rows[..1])[3], "not run");
    }

    #[test]
    fn a_mean_weighs_each_sketch_equally_and_takes_only_long_batches() {
        let rows = [
            row("hyperloglog-byte", "avx2", 0.5),
            Row {
                base: false,
                batch: Some(256),
                ..row("hyperloglog-6bit", "avx2", 2.0)
            },
            row("count-min", "avx2", 9.0),
            row("count-min", "avx512", 100.0),
            Row {
                batch: Some(32),
                ..row("count-min", "avx2", 100.0)
            },
            Row {
                against: Against::Boost,
                ..row("count-min", "avx2", 100.0)
            },
        ];
        assert_eq!(
            cells("batches of 256 or more on AVX2, geometric mean", &rows)[2],
            "3.00x"
        );
    }

    #[test]
    fn rows_are_ranked_by_their_own_targets_and_listed_once() {
        let short = Row {
            keys: "short".into(),
            ..row("b", "avx512", 1.2)
        };
        let listed = worst_rows(&[row("a", "avx512", 0.95), row("a", "avx2", 0.9), short]);
        let cases = listed
            .lines()
            .filter_map(|line| line.split(" | ").next()?.strip_prefix("| "));
        assert!(cases.eq(["Row", "b//short/", "a//packed/"]), "{listed}");
    }
}
