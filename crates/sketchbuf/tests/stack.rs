//! The largest kernels fit a small thread. CI also runs this without optimisation, where inlined
//! code takes the most stack.

use std::thread;

use sketchbuf::{Backend, Bloom, BloomShape, CountMin, CountMinShape, HyperLogLog, Seed};

/// Half of what a spawned thread gets by default.
const STACK_BYTES: usize = 1 << 20;

#[test]
fn batches_fit_half_a_threads_stack() {
    let batches = || {
        let seed = Seed::new(1);
        let texts = Vec::from_iter((0..100).map(|len| "x".repeat(len)));
        let tuples = Vec::from_iter(texts.iter().map(|text| (text, text, [7; 16], text)));
        for backend in Backend::available() {
            let shape = BloomShape::for_rate(100, 0.01).unwrap();
            let mut seen = Bloom::new(vec![0; shape.bytes()], shape, seed).unwrap();
            let mut found = [false; 100];
            seen.set_backend(backend);
            seen.insert_all(&tuples);
            seen.contains_each(&tuples, &mut found).unwrap();
            assert_eq!(found, [true; 100]);

            let shape = CountMinShape::new(1000, 4).unwrap();
            let memory = vec![0; CountMin::bytes_for(shape).unwrap()];
            let mut counts = CountMin::new(memory, shape, seed).unwrap();
            counts.set_backend(backend);
            counts.add_all(&[7u64; 100], &[2; 100]).unwrap();
            assert_eq!(counts.frequency(7), 200);

            let memory = vec![0; HyperLogLog::bytes_for_precision(14)];
            let mut distinct = HyperLogLog::new(memory, seed).unwrap();
            distinct.set_backend(backend);
            distinct.insert_all(&texts);
            assert!((distinct.estimate().value() - 100.0).abs() < 3.0);
        }
    };
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(batches).unwrap().join().unwrap();
}
