//! Large zeroed arrays of atomics on huge pages, and prefetching.
//!
//! `docs/performance.md` has what each of the two is worth.
#![allow(unsafe_code)]

use std::{
    marker::PhantomData,
    ops::Deref,
    ptr::NonNull,
    sync::atomic::{AtomicU16, AtomicU32, AtomicU64},
};

use foregone_core::rules::{Error, Result};
use memmap2::MmapMut;

/// A type for which zero bytes are a valid value, which needs no drop, and which is only changed
/// atomically.
///
/// # Safety
/// An implementation promises all three.
pub unsafe trait Word: Sync {}
// SAFETY: atomics have the layout of their integers, and arrays of them add nothing.
unsafe impl Word for AtomicU16 {}
// SAFETY: as above.
unsafe impl Word for AtomicU32 {}
// SAFETY: as above.
unsafe impl Word for AtomicU64 {}
// SAFETY: as above.
unsafe impl<T: Word, const N: usize> Word for [T; N] {}

/// An array that starts as zeros. A page takes memory only once it is touched.
pub struct Pages<T> {
    start: NonNull<T>,
    length: usize,
    _map: MmapMut,
    _items: PhantomData<T>,
}

// SAFETY: it owns its map, and gives out only shared references to items, which are `Sync`.
unsafe impl<T: Word> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Word> Sync for Pages<T> {}

impl<T: Word> Pages<T> {
    /// An array of so many zeros, unless the system refuses the memory.
    pub fn new(length: usize) -> Result<Pages<T>> {
        let bytes = length.max(1).saturating_mul(size_of::<T>());
        let refused = |cause| {
            Error::Exhausted(format!(
                "out of memory: the system refused {bytes} bytes: {cause}"
            ))
        };
        let mut map = MmapMut::map_anon(bytes).map_err(refused)?;
        // Huge pages only make it faster, so a refusal does not matter.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Pages {
            start: NonNull::from(&mut map[..]).cast(),
            length,
            _map: map,
            _items: PhantomData,
        })
    }

    /// Starts to load the item at `index` into the processor's cache. Any index is harmless.
    #[inline(always)]
    pub fn prefetch(&self, index: usize) {
        let address = self.start.as_ptr().wrapping_add(index);
        // SAFETY: a prefetch changes nothing and never faults, and every x86-64 processor has SSE.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
        }
        // SAFETY: a prefetch changes nothing and never faults.
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!(
                "prfm pldl1keep, [{0}]",
                in(reg) address,
                options(nostack, readonly, preserves_flags),
            );
        }
        // Other processors get no prefetch.
        let _ = address;
    }
}

impl<T: Word> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the map is page-aligned, holds `length` items that `Word` makes valid, and lives
        // as long as `self`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr(), self.length) }
    }
}
