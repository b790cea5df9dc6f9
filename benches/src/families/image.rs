//! Writing and opening a stored image: its checksum, and its kind's checks on the state.

use std::hint::black_box;

use sketchbuf::image::{Image, ImageMut};
use sketchbuf::kind::{Insert, Stored};
use sketchbuf::{
    CountMin, CountMinShape, ExaLogLog, HyperLogLog, MinValue, RunningHyperLogLog, Sketch,
    SplitBlockBloom,
};

use crate::protocol::Against;
use crate::sketch::{SEED, Side};
use crate::suite::{Entrant, Suite};
use crate::timing::{Trial, repeat};
use crate::way::Way;
use crate::workload::{Backends, Workload};

const NAME: &str = "image";
const KEYS: u64 = 1 << 20;

type Write = dyn Fn(&mut [u8]);

struct Input {
    image: Vec<u8>,
    open: fn(&[u8]),
    reseal: fn(&mut [u8]),
    write: Box<Write>,
}

pub fn run(suite: &mut Suite) {
    let copier = Side::Peer {
        rival_of: &[NAME],
        ways: &[Way::FIXED_HASH],
    };
    let copy = Entrant::named("a plain copy, with no checks", copier, copy);
    let ours = |set_up: fn(&Input, Way) -> Trial<'_>| Entrant::named(NAME, Side::Ours, set_up);
    let ops = [
        ("open", vec![ours(open), copy]),
        ("write", vec![ours(write)]),
        ("open-mut-and-seal", vec![ours(reseal)]),
    ];
    let shape = CountMinShape::new(2719, 5).unwrap();
    let zeros = |len| vec![0; len];
    let sizes: [(&str, &dyn Fn() -> Input); 6] = [
        ("split-block", &|| {
            stored(SplitBlockBloom::new(zeros(1 << 20), SEED).unwrap())
        }),
        ("count-min", &|| {
            stored(CountMin::new(zeros(CountMin::bytes_for(shape).unwrap()), shape, SEED).unwrap())
        }),
        ("hyperloglog", &|| {
            stored(HyperLogLog::new(zeros(HyperLogLog::bytes_for_precision(14)), SEED).unwrap())
        }),
        ("exaloglog", &|| {
            stored(ExaLogLog::new(zeros(ExaLogLog::bytes_for_precision(12)), SEED).unwrap())
        }),
        ("running-hyperloglog", &|| {
            stored(
                RunningHyperLogLog::new(zeros(RunningHyperLogLog::bytes_for_precision(14)), SEED)
                    .unwrap(),
            )
        }),
        ("min-value", &|| {
            stored(MinValue::new(zeros(MinValue::bytes_for_k(4096)), SEED).unwrap())
        }),
    ];
    for (size, input) in sizes {
        for (op, entrants) in &ops {
            let workload = Workload::whole(op, size).on(Backends::BestOnly);
            suite.run(workload, entrants, input);
        }
    }
}

fn stored<K: Stored + Insert + 'static>(mut sketch: Sketch<K, Vec<u8>>) -> Input {
    (0..KEYS).for_each(|key| _ = sketch.insert(key));
    let mut image = vec![0; sketch.image_len()];
    sketch.write_image(&mut image).unwrap();
    assert_eq!(
        Sketch::<K, Image<_>>::open(&image[..], SEED).unwrap(),
        sketch
    );
    Input {
        image,
        open: |image| _ = black_box(Sketch::<K, Image<_>>::open(image, SEED).unwrap()),
        reseal: |image| {
            _ = black_box(
                Sketch::<K, ImageMut<_>>::open_mut(image, SEED)
                    .unwrap()
                    .seal(),
            )
        },
        write: Box::new(move |buffer| _ = black_box(sketch.write_image(buffer).unwrap())),
    }
}

fn write(input: &Input, _: Way) -> Trial<'_> {
    let mut buffer = input.image.clone();
    trial(input, move |_| (input.write)(&mut buffer))
}

fn reseal(input: &Input, _: Way) -> Trial<'_> {
    let mut image = input.image.clone();
    trial(input, move |_| (input.reseal)(&mut image))
}

fn open(input: &Input, _: Way) -> Trial<'_> {
    trial(input, input.open)
}

fn copy(input: &Input, _: Way) -> Trial<'_> {
    let mut buffer = input.image.clone();
    trial(input, move |image| {
        black_box(&mut buffer).copy_from_slice(image)
    })
}

fn trial<'a>(input: &'a Input, mut call: impl FnMut(&[u8]) + 'a) -> Trial<'a> {
    let (step, units) = repeat(move || call(black_box(&input.image)));
    Trial {
        step,
        units,
        bytes: input.image.len(),
        error: 0.0,
        comparisons: &[Against::Fastest],
    }
}
