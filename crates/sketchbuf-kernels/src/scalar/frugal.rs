//! Keeping firmware's stack frames small. None of this changes a result.
//!
//! On Cortex-M0 a single-key call is one frame that calls next to nothing. The steps inlined into it
//! share their stack, where a callee's would come on top of all of it.

use core::mem;

use super::narrow::NARROW;
use crate::HOSTED;

/// Runs a rare path out of line, except on Cortex-M0.
#[inline(always)]
pub(crate) fn rare<T>(path: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn out_of_line<T>(path: impl FnOnce() -> T) -> T {
        path()
    }
    if NARROW { path() } else { out_of_line(path) }
}

/// On firmware, keeps the loop around it from being unrolled or turned into a call, and the
/// branches around it from being merged. Each of those spills registers. It is no instruction.
#[inline(always)]
pub(crate) const fn keep_shape() {
    if !HOSTED {
        core::hint::black_box(());
    }
}

/// `*value`, which firmware reads from memory as if it could have changed. So nothing is worked out
/// from it ahead of a loop, to wait on the stack.
#[inline(always)]
pub fn afresh<T: Copy>(value: &T) -> T {
    if HOSTED {
        *value
    } else {
        // SAFETY: a reference is valid to read.
        unsafe { core::ptr::read_volatile(value) }
    }
}

/// `items.fill(value)`, without the stack of `memset` on Cortex-M0.
#[inline(always)]
pub(crate) fn fill<T: Copy>(items: &mut [T], value: T) {
    if !NARROW {
        return items.fill(value);
    }
    for item in items {
        *item = value;
        keep_shape();
    }
}

/// Copies to the front of `to` if that is long enough, without the 88 bytes of stack that `memcpy`
/// takes on Cortex-M0.
#[inline(always)]
pub(crate) fn copy(to: &mut [u8], from: &[u8]) {
    match to.get_mut(..from.len()) {
        Some(to) if NARROW => {
            for (to, from) in to.iter_mut().zip(from) {
                *to = *from;
                keep_shape();
            }
        }
        Some(to) => to.copy_from_slice(from),
        None => {}
    }
}

/// `mem::swap`, on Cortex-M0 without holding all the bytes at once.
#[inline(always)]
pub(crate) fn swap(one: &mut [u8; 8], other: &mut [u8; 8]) {
    if !NARROW {
        return mem::swap(one, other);
    }
    for (one, other) in one.iter_mut().zip(other) {
        mem::swap(one, other);
        keep_shape();
    }
}

/// `==`, without a call on Cortex-M0.
#[inline(always)]
pub(crate) fn same(one: &[u8], other: &[u8]) -> bool {
    if !NARROW {
        return one == other;
    }
    one.len() == other.len()
        && one
            .iter()
            .zip(other)
            .inspect(|_| keep_shape())
            .all(|(one, other)| one == other)
}
