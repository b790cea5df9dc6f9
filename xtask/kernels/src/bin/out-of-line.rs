//! A kernel with the fault that `cargo xtask inlining` looks for, which must find it here.

use std::hint::black_box;

use sketchbuf::{Backend, foreign};
use sketchbuf_kernels::{Kernel, Lanes, Words};

struct Double<'a>(&'a mut [u64]);

impl Kernel for Double<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) {
        forgotten_helper(lanes.words(self.0[0])).store(self.0);
    }
}

#[inline(never)]
fn forgotten_helper<W: Words>(words: W) -> W {
    words.add(words)
}

fn main() {
    foreign::run(Backend::best(), Double(black_box(&mut [0; 8])));
}
