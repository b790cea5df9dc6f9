//! The tables of rows, with one line a workload.

use std::collections::HashMap;

use super::protocol::{Against, Call, Row};
use super::suite::Build;
use super::table::{section, three_digits};

/// The rows of one sketch on one workload.
struct Line<'a>(Vec<&'a Row>);

/// Stands for the backend that the library picks.
const BEST: &str = "best";
/// Stands for that one too, or for the first that was run if it was not.
const MAIN: &str = "main";

impl Line<'_> {
    fn is_on(&self, row: &Row, backend: &str) -> bool {
        match backend {
            MAIN if self.0.iter().all(|row| !row.best_backend) => row.backend == self.0[0].backend,
            MAIN | BEST => row.best_backend,
            _ => row.backend == backend,
        }
    }

    fn find(&self, call: Call, backend: &str, against: Option<Against>) -> Option<&Row> {
        self.0.iter().copied().find(|row| {
            row.call == call
                && self.is_on(row, backend)
                && against.is_none_or(|against| row.against == against)
        })
    }

    fn against(&self, against: Against) -> Option<&Row> {
        self.0.iter().copied().find(|row| row.against == against)
    }

    /// The batch row, or the single-key row if a filter chose only that.
    fn main(&self, against: Against) -> Option<&Row> {
        let single = || self.find(Call::Single, MAIN, Some(Against::Foldhash));
        (self.find(Call::Batch, MAIN, Some(against)))
            .or_else(|| single().filter(|_| against == Against::Fastest))
    }

    fn is_compared(&self) -> bool {
        [Against::Fastest, Against::Foldhash, Against::OurHash]
            .into_iter()
            .any(|against| self.against(against).is_some())
    }
}

type Column = (String, Box<dyn Fn(&Line) -> Option<String>>);

fn column(title: impl Into<String>, cell: impl Fn(&Line) -> Option<String> + 'static) -> Column {
    (title.into(), Box::new(cell))
}

/// Losses are in bold.
fn ratio_cell(row: &Row) -> Option<String> {
    let ratio = row.ratio()?;
    let mark = if ratio < 1.0 { "**" } else { "" };
    Some(format!("{mark}{}{mark}", three_digits(ratio)))
}

fn ratio(title: impl Into<String>, call: Call, backend: &'static str, against: Against) -> Column {
    column(title, move |line| {
        ratio_cell(line.find(call, backend, Some(against))?)
    })
}

fn time(title: impl Into<String>, call: Call, backend: &'static str) -> Column {
    column(title, move |line| {
        Some(three_digits(line.find(call, backend, None)?.ours.ns))
    })
}

fn peer_time(title: &str, against: Against) -> Column {
    column(title, move |line| {
        Some(three_digits(line.main(against)?.peers[0].figures.ns))
    })
}

const SLOWER_BACKENDS: [(&str, &str); 2] = [("Portable", "portable"), ("Scalar", "scalar")];

/// The backends and builds that have a column beside the best backend's, by title and name.
fn beside_the_best() -> [(&'static str, &'static str); 4] {
    let [lto, no_lto, native] =
        [Build::Lto, Build::NoLto, Build::Native].map(|build| (build.name(), build.name()));
    [("AVX2", "avx2"), lto, no_lto, native]
}

fn compared(against: Against) -> Vec<Column> {
    let mut columns = vec![
        column("Peer", move |line| {
            Some(line.main(against)?.peers[0].name.clone())
        }),
        peer_time("Peer ns", against),
        column("Our ns", move |line| {
            Some(three_digits(line.main(against)?.ours.ns))
        }),
        ratio("Best", Call::Batch, BEST, against),
    ];
    columns.extend(
        beside_the_best().map(|(title, backend)| ratio(title, Call::Batch, backend, against)),
    );
    columns
}

fn keyed() -> Vec<Column> {
    let mut columns = compared(Against::Fastest);
    columns.push(ratio(
        "Single, our hash",
        Call::Single,
        MAIN,
        Against::OurHash,
    ));
    columns.push(ratio(
        "Single, foldhash",
        Call::Single,
        MAIN,
        Against::Foldhash,
    ));
    columns.push(ratio(
        "Single, foldhash, no LTO",
        Call::Single,
        Build::NoLto.name(),
        Against::Foldhash,
    ));
    columns
}

fn alone() -> Vec<Column> {
    let mut columns = vec![time("Best ns", Call::Batch, BEST)];
    columns.extend(
        beside_the_best()
            .into_iter()
            .chain(SLOWER_BACKENDS)
            .map(|(title, backend)| time(format!("{title} ns"), Call::Batch, backend)),
    );
    columns.push(time("Single ns", Call::Single, MAIN));
    columns
}

fn other_backends() -> Vec<Column> {
    let against = |line: &Line| {
        [Against::Fastest, Against::Scanning]
            .into_iter()
            .find(|&against| line.against(against).is_some())
    };
    let cell = move |backend| {
        move |line: &Line| ratio_cell(line.find(Call::Batch, backend, Some(against(line)?))?)
    };
    SLOWER_BACKENDS
        .map(|(title, backend)| column(title, cell(backend)))
        .into()
}

fn boost() -> Vec<Column> {
    let mut columns = compared(Against::Boost);
    columns.push(peer_time("Key stream ns", Against::KeyStream));
    columns.push(peer_time("Random read ns", Against::RandomReads));
    columns.push(column("Our ns over that", |line| {
        Some(three_digits(
            1.0 / line
                .find(Call::Batch, BEST, Some(Against::RandomReads))?
                .ratio()?,
        ))
    }));
    columns
}

fn accuracy() -> Vec<Column> {
    let percent = |row: &Row, error: f64| {
        let recall = if row.sketch == "top-k" { " recall" } else { "" };
        format!("{}%{recall}", three_digits(100.0 * error))
    };
    let of = |title, cell: Box<dyn Fn(&Row) -> String>| {
        column(title, move |line| Some(cell(line.main(Against::Fastest)?)))
    };
    vec![
        of("Our bytes", Box::new(|row| row.ours.bytes.to_string())),
        of(
            "Peer bytes",
            Box::new(|row| row.peers[0].figures.bytes.to_string()),
        ),
        of(
            "Our error",
            Box::new(move |row| percent(row, row.ours.error)),
        ),
        of(
            "Peer error",
            Box::new(move |row| percent(row, row.peers[0].figures.error)),
        ),
    ]
}

/// A column for each length, over lines that hold every length.
fn batch_lengths(rows: &[Row]) -> Vec<Column> {
    let mut lengths = Vec::from_iter(rows.iter().filter_map(|row| row.batch));
    lengths.sort_unstable();
    lengths.dedup();
    let of_length = |len: usize| {
        column(len.to_string(), move |line| {
            let is_wanted = |row: &&Row| {
                row.batch == Some(len) && line.is_on(row, MAIN) && row.against == Against::Singly
            };
            ratio_cell(line.0.iter().copied().find(is_wanted)?)
        })
    };
    let single = time("Single ns", Call::Single, MAIN);
    [single]
        .into_iter()
        .chain(lengths.into_iter().map(of_length))
        .collect()
}

/// Groups the rows by workload. Sketches and workloads keep the order in which they were run.
fn lines(rows: &[Row]) -> Vec<Line<'_>> {
    let (mut lines, mut places, mut sketches) = (Vec::new(), HashMap::new(), HashMap::new());
    for (at, row) in rows.iter().enumerate() {
        sketches.entry(&row.sketch).or_insert(at);
        let place = *places.entry(row.case()).or_insert_with(|| {
            lines.push(Line(Vec::new()));
            lines.len() - 1
        });
        lines[place].0.push(row);
    }
    lines.sort_by_key(|line| sketches[&line.0[0].sketch]);
    lines
}

/// Leaves out the lines for which no column has a cell, and names a sketch only once.
fn table(
    title: &str,
    lines: &[Line],
    keep: impl Fn(&Line, &Row) -> bool,
    columns: &[Column],
) -> String {
    let mut header = vec!["Sketch".into(), "Row".into()];
    header.extend(columns.iter().map(|(title, _)| title.clone()));
    let (mut body, mut last_sketch) = (Vec::new(), "");
    for line in lines.iter().filter(|line| keep(line, line.0[0])) {
        let Row {
            sketch,
            op,
            keys,
            size,
            ..
        } = line.0[0];
        let cells = Vec::from_iter(
            columns
                .iter()
                .map(|(_, cell)| cell(line).unwrap_or_default()),
        );
        if cells.iter().all(String::is_empty) {
            continue;
        }
        let named = if sketch == last_sketch { "" } else { sketch };
        let name = format!("{op} {keys} {size}").replace(" none ", " ");
        body.push([vec![named.into(), name], cells].concat());
        last_sketch = sketch;
    }
    section(title, &header, body)
}

pub fn all(rows: &[Row]) -> String {
    let by_length = Vec::from_iter(
        rows.iter()
            .filter(|row| row.batch.is_some())
            .map(|row| Row {
                size: row.size.split(',').next().unwrap_or_default().into(),
                ..row.clone()
            }),
    );
    let (by_length, lines) = (lines(&by_length), lines(rows));
    let against = |title, against| {
        let keep = |line: &Line, row: &Row| !row.has_keys() && line.against(against).is_some();
        table(title, &lines, keep, &compared(against))
    };
    let is_alone =
        |line: &Line, row: &Row| line.against(Against::Nothing).is_some() && row.batch.is_none();
    let is_typical =
        |row: &Row| row.base && row.keys == "u64" && ["insert", "add"].contains(&row.op.as_str());
    let has_limits = |line: &Line, _: &Row| line.against(Against::RandomReads).is_some();
    [
        table(
            "Base rows",
            &lines,
            |line, row| row.has_keys() && row.base && line.is_compared(),
            &keyed(),
        ),
        table(
            "One thing varied",
            &lines,
            |line, row| !row.base && line.is_compared(),
            &keyed(),
        ),
        table(
            "Batches of each length, against the same keys singly",
            &by_length,
            |_, _| true,
            &batch_lengths(rows),
        ),
        table(
            "Boost.Bloom and the machine's limits",
            &lines,
            has_limits,
            &boost(),
        ),
        table(
            "Calls on keys, timed alone",
            &lines,
            |line, row| row.has_keys() && is_alone(line, row),
            &alone(),
        ),
        against("Calls on whole sketches", Against::Fastest),
        against("Estimates, against peers that scan", Against::Scanning),
        against(
            "Estimates, against peers with a running sum",
            Against::RunningSum,
        ),
        table(
            "Calls on whole sketches, timed alone",
            &lines,
            |line, row| !row.has_keys() && is_alone(line, row),
            &alone(),
        ),
        table("Other backends", &lines, |_, _| true, &other_backends()),
        table(
            "Memory and accuracy",
            &lines,
            |_, row| is_typical(row),
            &accuracy(),
        ),
    ]
    .concat()
}
