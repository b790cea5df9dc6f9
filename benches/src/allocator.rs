//! Puts every sketch's memory on a page boundary, whichever crate allocates it, or just past one.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

const PAGE: usize = 4096;
/// Under the smallest dense sketch timed, and over the sparse forms that grow while timed.
const SMALLEST_ALIGNED: usize = 2 * PAGE;

static MISALIGNING: AtomicBool = AtomicBool::new(false);

/// While `work` runs with `misaligned` set, a large block is only as aligned as its type demands.
pub fn misaligning<T>(misaligned: bool, work: impl FnOnce() -> T) -> T {
    let before = MISALIGNING.swap(misaligned, Ordering::Relaxed);
    let result = work();
    MISALIGNING.store(before, Ordering::Relaxed);
    result
}

struct PageAligned;

#[global_allocator]
static ALLOCATOR: PageAligned = PageAligned;

/// For a large block: the pages that hold it, with room to shift it by its alignment.
fn pages(layout: Layout) -> Option<Layout> {
    let is_placed = layout.size() >= SMALLEST_ALIGNED && layout.align() < PAGE;
    let pages = Layout::from_size_align(layout.size() + layout.align(), PAGE);
    pages.ok().filter(|_| is_placed)
}

// SAFETY: `System` does the work. A placed block starts at a page boundary or one alignment past
// it, so it is aligned and lies inside its pages. `pages` is a pure function, so a block is freed
// with the layout that allocated it.
unsafe impl GlobalAlloc for PageAligned {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let pages = pages(layout);
        // SAFETY: the caller promises a non-zero size.
        let start = unsafe { System.alloc(pages.unwrap_or(layout)) };
        if pages.is_some() && !start.is_null() && MISALIGNING.load(Ordering::Relaxed) {
            start.wrapping_add(layout.align())
        } else {
            start
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let (start, layout) = match pages(layout) {
            Some(pages) => (block.wrapping_sub(block.addr() % PAGE), pages),
            None => (block, layout),
        };
        // SAFETY: the caller promises that `alloc` returned this block for this layout, and `alloc`
        // shifted it by less than a page.
        unsafe { System.dealloc(start, layout) }
    }
}
