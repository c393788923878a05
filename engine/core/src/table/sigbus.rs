//! Keeps the process alive when a mapped file is cut short, or can no longer be read.
//!
//! Reading such a page raises SIGBUS. The handler replaces the whole map with zeros, so the read
//! goes on, and the map's owner then sees that its ends have changed. Any other SIGBUS goes to the
//! handler that was there before.
#![allow(unsafe_code)]

use std::{
    ops::Range,
    ptr,
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
};

use libc::{c_int, c_void, siginfo_t};

/// The addresses of the guarded maps. The handler may take this lock, since no thread reads a map
/// while it holds it. It is the standard library's, because parking_lot's may allocate.
static MAPS: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());
static EARLIER_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

fn maps() -> MutexGuard<'static, Vec<Range<usize>>> {
    MAPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Guards a map for as long as it lives. It must be dropped before the map is.
#[derive(Debug)]
pub struct Guard(Range<usize>);

impl Guard {
    pub fn new(map: &memmap2::Mmap) -> Guard {
        EARLIER_HANDLER.get_or_init(install);
        let start = map.as_ptr() as usize;
        let addresses = start..start + map.len();
        maps().push(addresses.clone());
        Guard(addresses)
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        maps().retain(|addresses| *addresses != self.0);
    }
}

/// Installs the handler, and returns the one that it replaces.
fn install() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and `handle` has the signature that SA_SIGINFO asks
    // for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        let mut earlier: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, &mut earlier);
        earlier
    }
}

extern "C" fn handle(_: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // SAFETY: the system passes a valid `siginfo_t`. Only a fault, whose code is positive, has an
    // address.
    let address = unsafe { ((*info).si_code > 0).then(|| (*info).si_addr() as usize) };
    if address.is_some_and(replace_with_zeros) {
        return;
    }
    // SAFETY: it puts back the earlier handler, or the default, which is all zeros. A fault then
    // happens again.
    unsafe {
        match EARLIER_HANDLER.get() {
            Some(earlier) => libc::sigaction(libc::SIGBUS, earlier, ptr::null_mut()),
            None => libc::sigaction(libc::SIGBUS, &std::mem::zeroed(), ptr::null_mut()),
        };
    }
}

/// Says whether `address` was in a guarded map, which is all zeros now.
fn replace_with_zeros(address: usize) -> bool {
    let maps = maps();
    let Some(map) = maps.iter().find(|map| map.contains(&address)) else {
        return false;
    };
    let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the range is exactly a live read-only map, which stays mapped while its guard is in
    // the locked list.
    let zeros = unsafe {
        libc::mmap(
            map.start as *mut c_void,
            map.len(),
            libc::PROT_READ,
            flags,
            -1,
            0,
        )
    };
    zeros != libc::MAP_FAILED
}
