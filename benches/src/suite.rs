//! Chooses who runs each workload, and pairs our figures with the peers'.

use std::error::Error;

use regex_lite::Regex;
use sketchbuf::Backend;

use crate::allocator;
use crate::keys::KeyKind;
use crate::matrix::Twist;
use crate::protocol::{Against, Call, Figures, Message, Peer, Row, Settings};
use crate::sketch::{Side, Sketch};
use crate::timing::{Timer, Trial};
use crate::way::Way;
use crate::workload::{Backends, Workload};

type SetUp<Input> = dyn Fn(&Input, Way) -> Trial<'_>;

/// A sketch type in a family whose workloads take an `Input`.
pub struct Entrant<Input> {
    name: &'static str,
    side: Side,
    set_up: Box<SetUp<Input>>,
}

impl<Input> Entrant<Input> {
    pub fn new<S: Sketch>(set_up: impl Fn(&Input, Way) -> Trial<'_> + 'static) -> Self {
        Self::named(S::NAME, S::SIDE, set_up)
    }

    /// For a contender that is no [`Sketch`].
    pub fn named(
        name: &'static str,
        side: Side,
        set_up: impl Fn(&Input, Way) -> Trial<'_> + 'static,
    ) -> Self {
        let set_up = Box::new(set_up);
        Self { name, side, set_up }
    }

    fn is_rival_of(&self, ours: &Self) -> bool {
        matches!(self.side, Side::Peer { rival_of, .. } if rival_of.contains(&ours.name))
    }
}

/// A contender, once it is timed.
struct Timed<'a, Input> {
    entrant: &'a Entrant<Input>,
    way: Way,
    comparisons: &'static [Against],
    figures: Figures,
}

pub struct Suite {
    timer: Timer,
    quick: bool,
    filter: Regex,
    pinned: Option<Backend>,
}

impl Suite {
    pub fn new(settings: Settings) -> Result<Self, Box<dyn Error>> {
        let filter = Regex::new(&settings.filter.unwrap_or_default())
            .map_err(|error| format!("the filter is not a regular expression: {error}"))?;
        Ok(Self {
            timer: Timer::new(settings.quick),
            quick: settings.quick,
            filter,
            pinned: settings.backend.as_deref().map(find_backend).transpose()?,
        })
    }

    /// Prints the workload's rows. `input` is called only if the filter wants one of them.
    pub fn run<Input>(
        &mut self,
        workload: Workload,
        entrants: &[Entrant<Input>],
        input: &dyn Fn() -> Input,
    ) {
        let contenders = self.contenders(workload, entrants);
        if contenders.is_empty() {
            return;
        } else if workload.keys.is_some_and(KeyKind::is_missing) {
            let notice = "the rows on real keys, since ../shared/streams lacks their file";
            return send(&Message::Skipped(notice.into()));
        }
        let input = input();
        let timed = allocator::misaligning(workload.twist == Twist::Unaligned, || {
            let set_up = |&(entrant, way): &(&Entrant<Input>, Way)| (entrant.set_up)(&input, way);
            let mut trials = Vec::from_iter(contenders.iter().map(set_up));
            let figures = self.timer.measure(&mut trials, workload.base);
            let results = contenders.iter().zip(trials).zip(figures);
            Vec::from_iter(results.map(|((&(entrant, way), trial), figures)| Timed {
                entrant,
                way,
                comparisons: trial.comparisons,
                figures,
            }))
        });
        for row in timed.iter().flat_map(|ours| rows(workload, ours, &timed)) {
            send(&Message::Row(Box::new(row)));
        }
    }

    /// Says that a peer of `sketch` is absent, if the filter wants the row. In CI that is a failure.
    pub fn lack_peer(&self, sketch: &str, workload: Workload, notice: &str) {
        if !self.our_ways(sketch, workload).is_empty() {
            let in_ci = std::env::var("CI").is_ok_and(|value| value == "true");
            assert!(!in_ci, "CI=true, and cannot time {notice}");
            send(&Message::Skipped(notice.into()));
        }
    }

    /// Our ways that pass the filter, then the peers that those are compared with.
    fn contenders<'a, Input>(
        &self,
        workload: Workload,
        entrants: &'a [Entrant<Input>],
    ) -> Vec<(&'a Entrant<Input>, Way)> {
        let mut ours = Vec::new();
        for entrant in entrants.iter().filter(|e| matches!(e.side, Side::Ours)) {
            let ways = self.our_ways(entrant.name, workload);
            ours.extend(ways.into_iter().map(|way| (entrant, way)));
        }
        let mut peers = Vec::new();
        for peer in entrants {
            if let Side::Peer { ways, .. } = peer.side
                && ours.iter().any(|(entrant, _)| peer.is_rival_of(entrant))
            {
                peers.extend(workload.peer_ways(ways).into_iter().map(|way| (peer, way)));
            }
        }
        let mut all = [ours, peers].concat();
        if let Some(len) = workload.twist.batch() {
            all.iter_mut().for_each(|(_, way)| way.batch = len);
        }
        all
    }

    fn our_ways(&self, sketch: &str, workload: Workload) -> Vec<Way> {
        let main = self.pinned.unwrap_or_else(Backend::best);
        let wanted = |&backend: &Backend| match (workload.backends, self.pinned) {
            (Backends::BestOnly, _) => backend == main && backend == Backend::best(),
            (_, Some(pinned)) => backend == pinned,
            (Backends::All, None) if !self.quick => true,
            _ => backend == main || Some(backend) == Backend::avx2(),
        };
        let batches = Backend::available()
            .filter(wanted)
            .map(|backend| (Call::Batch, backend));
        let single = workload.has_single_row().then_some((Call::Single, main));
        let (op, keys, size) = (workload.op, workload.keys_name(), workload.size_name());
        batches
            .chain(single)
            .filter(|(call, backend)| {
                let (call, backend) = (call.name(), backend.name());
                let id = format!("{sketch}/{op}/{keys}/{size}/{call}/{backend}");
                self.filter.is_match(&id)
            })
            .map(|(call, backend)| Way::ours(call, backend))
            .collect()
    }
}

pub fn send(message: &Message) {
    println!("{}", serde_json::to_string(message).expect("plain data"));
}

/// If `ours` is on our side: a row for each comparison that has a peer, or else one row alone.
fn rows<Input>(workload: Workload, ours: &Timed<Input>, all: &[Timed<Input>]) -> Vec<Row> {
    let Some(backend) = ours.way.backend else {
        return Vec::new();
    };
    let row = |against: Against| {
        let rivals = all.iter().filter(|peer| {
            peer.entrant.is_rival_of(ours.entrant) && peer.comparisons.contains(&against)
        });
        let mut peers = Vec::from_iter(rivals.map(|peer| {
            let suffix = workload.keys.map_or("", |_| peer.way.suffix());
            Peer {
                name: format!("{}{suffix}", peer.entrant.name),
                figures: peer.figures,
            }
        }));
        peers.sort_by(|a, b| a.figures.ns.total_cmp(&b.figures.ns));
        Row {
            sketch: ours.entrant.name.into(),
            op: workload.op.into(),
            keys: workload.keys_name().into(),
            size: workload.size_name(),
            base: workload.base,
            batch: workload.twist.batch(),
            call: ours.way.call,
            backend: backend.name().into(),
            best_backend: backend == Backend::best(),
            against,
            ours: ours.figures,
            peers,
        }
    };
    let mut rows = Vec::from_iter(ours.comparisons.iter().copied().map(row));
    rows.retain(|row| !row.peers.is_empty());
    if rows.is_empty() {
        rows.push(row(Against::Nothing));
    }
    rows
}

fn find_backend(name: &str) -> Result<Backend, String> {
    Backend::available()
        .find(|backend| backend.name() == name)
        .ok_or_else(|| {
            let names: Vec<_> = Backend::available().map(Backend::name).collect();
            format!("no backend {name} here; choose from {}", names.join(", "))
        })
}
