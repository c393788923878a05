//! The program's allocator: mimalloc for small blocks, and the system's for the rest.
//!
//! The diagram method makes millions of short-lived batches, and is about a tenth faster with
//! mimalloc. But mimalloc holds on to large blocks after they are freed, which would take a search
//! or a sweep past its memory budget.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const MAX_SMALL_BYTES: usize = 8 << 10;

/// Chooses the allocator of each block by its size.
pub struct BySize;

/// mimalloc reserves 1 GiB at its first allocation, and all of that counts against `ulimit -v` and
/// `ulimit -d`. Under either, this has it reserve as little at a time as it can. Rust allocates
/// before `main`, so the loader calls it.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static RESERVE_LITTLE: extern "C" fn() = {
    use std::ffi::{c_int, c_long};

    /// `mi_option_arena_reserve` in `mimalloc.h`, whose value is in KiB. The crate has no name for
    /// it.
    const ARENA_RESERVE: c_int = 23;
    /// The least that it reserves is 64 MiB. Below this limit even that is too much, and it maps
    /// each page singly.
    const TIGHT_BYTES: u64 = 256 << 20;

    unsafe extern "C" {
        fn mi_option_set(option: c_int, value: c_long);
    }

    extern "C" fn reserve_little() {
        if let Some(limit) = foregone::engine::job::address_space_limit() {
            let kibibytes = if limit < TIGHT_BYTES { 0 } else { 64 << 10 };
            // SAFETY: it stores a number, and there is no other thread yet.
            unsafe { mi_option_set(ARENA_RESERVE, kibibytes) };
        }
    }
    reserve_little
};

/// Evaluates `call` with `owner` as the allocator of blocks of this layout.
macro_rules! with_owner {
    ($layout:expr, $owner:ident => $call:expr) => {
        if $layout.size() <= MAX_SMALL_BYTES {
            let $owner = MiMalloc;
            $call
        } else {
            let $owner = System;
            $call
        }
    };
}

// SAFETY: each method passes its caller's promises on to the block's owner. A block is freed or
// resized with the layout that it was made with, so that is always the allocator that made it.
unsafe impl GlobalAlloc for BySize {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        with_owner!(layout, owner => unsafe { owner.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        with_owner!(layout, owner => unsafe { owner.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        with_owner!(layout, owner => unsafe { owner.dealloc(block, layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if (layout.size() <= MAX_SMALL_BYTES) == (size <= MAX_SMALL_BYTES) {
            // SAFETY: as above, and the block keeps its owner.
            return with_owner!(layout, owner => unsafe { owner.realloc(block, layout, size) });
        }
        // SAFETY: the caller promises that the size suits the alignment. The new block is apart
        // from the old one, and both hold the bytes that are copied.
        unsafe {
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
