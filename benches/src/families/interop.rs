//! Sketches in other systems' formats, beside those systems' own code. Both sides must end with the
//! same registers, so the error is that of one estimate.

use std::hint::black_box;
use std::time::Duration;

use datasketches::hash::value::raw_bytes;
use datasketches::hll::{Coupon, HllSketch, HllType};
use sketchbuf::Backend;
use sketchbuf::kind::{EightBit, Registers, SixBit};
use sketchbuf_interop::datasketches::hll::{self, Width};
use sketchbuf_interop::redis;

use super::distinct::PRECISION;
use crate::keys::{KeyKind, KeySet, Keys};
use crate::matrix;
use crate::protocol::{Against, Call};
use crate::redis_server::Server;
use crate::sketch::Side;
use crate::suite::{Entrant, Suite};
use crate::timing::{Trial, time};
use crate::way::Way;
use crate::workload::{Backends, Workload};

const STREAM: usize = 1 << 20;
/// How many merges or counts are timed at once.
const CALLS: usize = 64;

const BYTE_HLL: &str = "interop-datasketches-byte";
const PACKED_HLL: &str = "interop-datasketches-6bit";
const REDIS: &str = "interop-redis";

pub fn run(suite: &mut Suite) {
    let library = Side::Peer {
        rival_of: &[BYTE_HLL, PACKED_HLL],
        ways: &[Way::FIXED_HASH, Way::BULK],
    };
    let entrants = [
        Entrant::named(BYTE_HLL, Side::Ours, our_insert::<EightBit>),
        Entrant::named(PACKED_HLL, Side::Ours, our_insert::<SixBit>),
        Entrant::named("datasketches HLL_8", library, |keys, way| {
            library_insert(HllType::Hll8, keys, way)
        }),
        Entrant::named("datasketches HLL_6", library, |keys, way| {
            library_insert(HllType::Hll6, keys, way)
        }),
    ];
    let base = KeyKind::BASE.map(|keys| Workload::base("insert", keys, "1Mi"));
    let varied = matrix::for_every_sketch().into_iter();
    let varied = varied.map(|variant| Workload::varied("insert", variant, "1Mi"));
    for workload in base.into_iter().chain(varied) {
        suite.run(workload, &entrants, &|| workload.variant().inserted(STREAM));
    }

    let version = std::process::Command::new("redis-server")
        .arg("--version")
        .output();
    let server = Side::Peer {
        rival_of: &[REDIS],
        ways: &[Way::FIXED_HASH],
    };
    let entrants = [
        Entrant::named(REDIS, Side::Ours, our_command),
        Entrant::named("redis-server", server, server_command),
    ];
    for (op, command) in [("merge", Command::Merge), ("count", Command::Count)] {
        let workload = Workload::whole(op, "dense").on(Backends::BestOnly);
        if version.is_ok() {
            suite.run(workload, &entrants, &|| Values::new(command));
        } else {
            suite.lack_peer(
                REDIS,
                workload,
                "the Redis rows, since redis-server is not installed",
            );
        }
    }
}

fn trial<'a>(
    way: Way,
    step: impl FnMut() -> Duration + 'a,
    units: usize,
    bytes: usize,
    ratio: f64,
) -> Trial<'a> {
    Trial {
        step: Box::new(step),
        units,
        bytes,
        error: (ratio - 1.0).abs(),
        comparisons: match way.call {
            // The target for our single calls is against the library's bulk call too.
            Call::Single => &[Against::Fastest, Against::OurHash, Against::Foldhash],
            Call::Batch => way.comparisons(),
        },
    }
}

fn empty<R: Registers>(backend: Backend) -> hll::WithRegisters<R, Vec<u8>> {
    let bytes = hll::WithRegisters::<R, [u8]>::bytes_for_precision(PRECISION);
    let mut sketch = hll::WithRegisters::<R, _>::new(vec![0; bytes]).expect("a valid precision");
    sketch.set_backend(backend);
    sketch
}

#[inline(never)]
fn insert_batches<R: Registers>(
    sketch: &mut hll::WithRegisters<R, Vec<u8>>,
    keys: Keys,
    len: usize,
) {
    match keys {
        Keys::U64(keys) => keys.chunks(len).for_each(|batch| sketch.insert_all(batch)),
        Keys::Packed(column) => sketch.insert_all(column.packed),
        _ => (keys.strings().chunks(len)).for_each(|batch| sketch.insert_all(batch)),
    }
}

#[inline(never)]
fn insert_singly<R: Registers>(sketch: &mut hll::WithRegisters<R, Vec<u8>>, keys: Keys) {
    match keys {
        Keys::U64(keys) => keys.iter().for_each(|key| sketch.insert(key)),
        _ => keys.strings().iter().for_each(|key| sketch.insert(key)),
    }
}

/// Refuses to time a sketch whose serialized registers are not those of `keys`.
fn check_registers(serialized: &[u8], keys: Keys) {
    let mut expected = empty::<EightBit>(Backend::SCALAR);
    let mut found = expected.clone();
    insert_batches(&mut expected, keys, usize::MAX);
    let parsed = hll::Serialized::parse(serialized).expect("a valid sketch");
    found.merge_serialized(&parsed).expect("equal precisions");
    assert!(found == expected, "the two sides leave different registers");
}

fn our_insert<R: Registers>(keys: &KeySet, way: Way) -> Trial<'_> {
    let (keys, empty) = (keys.all(), empty::<R>(way.backend.expect("our side")));
    let fill = move |sketch: &mut hll::WithRegisters<R, Vec<u8>>| match way.call {
        Call::Batch => insert_batches(sketch, keys, way.batch),
        Call::Single => insert_singly(sketch, keys),
    };
    let (mut full, mut buffer) = (
        empty.clone(),
        vec![0; Width::Hll8.serialized_len(PRECISION)],
    );
    fill(&mut full);
    check_registers(
        full.write(Width::Hll8, &mut buffer).expect("room enough"),
        keys,
    );
    trial(
        way,
        refill(empty, fill),
        STREAM,
        full.as_bytes().len(),
        full.estimate().value() / STREAM as f64,
    )
}

fn library_insert(registers: HllType, keys: &KeySet, way: Way) -> Trial<'_> {
    #[inline(never)]
    fn insert<K: std::hash::Hash>(
        sketch: &mut HllSketch,
        call: Call,
        keys: impl Iterator<Item = K>,
    ) {
        match call {
            Call::Batch => sketch.update_with_coupons(keys.map(Coupon::from_value)),
            Call::Single => keys.for_each(|key| sketch.update(key)),
        }
    }
    let (keys, empty) = (
        keys.all(),
        HllSketch::new(PRECISION, registers).expect("a valid precision"),
    );
    // A plain `&str` would get a terminator, which the other languages' libraries don't hash.
    let fill = move |sketch: &mut HllSketch| match keys {
        Keys::U64(keys) => insert(sketch, way.call, keys.iter().map(|key| key.cast_signed())),
        Keys::Packed(column) => insert(sketch, way.call, column.iter().map(raw_bytes::from_str)),
        _ => insert(
            sketch,
            way.call,
            keys.strings().iter().map(|key| raw_bytes::from_str(key)),
        ),
    };
    let mut full = empty.clone();
    fill(&mut full);
    check_registers(&full.serialize(), keys);
    trial(
        way,
        refill(empty, fill),
        STREAM,
        full.estimated_size(),
        full.estimate() / STREAM as f64,
    )
}

fn refill<S: Clone>(empty: S, fill: impl Fn(&mut S)) -> impl FnMut() -> Duration {
    move || {
        let mut sketch = empty.clone();
        time(|| fill(black_box(&mut sketch)))
    }
}

#[derive(Clone, Copy)]
enum Command {
    Merge,
    Count,
}

/// Two dense values of `STREAM` keys each, and the count of their union.
struct Values {
    command: Command,
    values: [Vec<u8>; 2],
    count: u64,
}

impl Values {
    fn new(command: Command) -> Self {
        let mut union = redis::HyperLogLog::<[u8; redis::STATE_BYTES]>::inline();
        let values = [0, STREAM].map(|start| {
            let mut sketch = redis::HyperLogLog::<[u8; redis::STATE_BYTES]>::inline();
            (start..start + STREAM).for_each(|key| sketch.insert(key));
            union.merge(&sketch).expect("one shape");
            sketch
                .write(&mut [0; redis::MAX_SERIALIZED_BYTES])
                .expect("room enough")
                .to_vec()
        });
        Self {
            command,
            values,
            count: union.count(),
        }
    }

    fn trial<'a>(&self, count: u64, step: impl FnMut() -> Duration + 'a) -> Trial<'a> {
        assert_eq!(count, self.count, "the two sides count differently");
        trial(
            Way::BULK,
            step,
            CALLS,
            self.values[0].len(),
            count as f64 / (2 * STREAM) as f64,
        )
    }
}

/// Each call starts from a value's bytes, and checks them.
fn our_command(input: &Values, _: Way) -> Trial<'_> {
    let parse = |value| redis::Serialized::parse(black_box(value)).expect("a valid value");
    let mut union = redis::HyperLogLog::new(vec![0; redis::STATE_BYTES]).expect("the right size");
    input
        .values
        .iter()
        .for_each(|value| union.merge_serialized(&parse(value)));
    let count = union.count();
    let mut call = move || match input.command {
        Command::Merge => black_box(&mut union).merge_serialized(&parse(&input.values[1])),
        Command::Count => _ = black_box(parse(&input.values[1]).count()),
    };
    input.trial(count, move || time(|| (0..CALLS).for_each(|_| call())))
}

/// The time is the server's own figure for the command, without its client or socket.
fn server_command(input: &Values, _: Way) -> Trial<'_> {
    let server = Server::start().unwrap_or_else(|error| panic!("{error:#}"));
    let ready = (server.set("union", &input.values[0]))
        .and_then(|()| server.set("other", &input.values[1]))
        .and_then(|()| server.script("PFMERGE union other"))
        .and_then(|_| server.count("union"));
    let (statistic, lines) = match input.command {
        Command::Merge => ("cmdstat_pfmerge", "PFMERGE union other\n"),
        // Without the stale bit, the server would answer from its cache.
        Command::Count => (
            "cmdstat_pfcount",
            "SETRANGE other 15 \"\\x80\"\nPFCOUNT other\n",
        ),
    };
    let script = format!("CONFIG RESETSTAT\n{}", lines.repeat(CALLS));
    input.trial(ready.expect("a working server"), move || {
        let figures = server
            .script(&script)
            .and_then(|_| server.info("commandstats", statistic));
        let figures = figures.expect("a working server");
        let micros = figures
            .split(',')
            .find_map(|figure| figure.strip_prefix("usec=")?.parse().ok());
        Duration::from_micros(micros.expect("the command's time"))
    })
}
