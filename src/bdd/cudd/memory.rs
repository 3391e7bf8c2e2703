//! Where CUDD's nodes and tables live.
//!
//! CUDD hashes the low 32 bits of node addresses. Nodes are therefore laid out from an address
//! whose low bits are zero, which makes every run repeat exactly, down to its count of work.
//! Large blocks ask for huge pages, since nearly every access to them is a random one.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::manager::with_active;

const HUGE_PAGE: usize = 2 << 20;
const LARGEST_SLAB: usize = 64 << 20;
/// Arenas take turns among the places from 2^45 to 2^46, which Linux leaves empty.
const FIRST_PLACE: u64 = 1 << 45;
const PLACE_SIZE: u64 = 1 << 36;

pub struct Arena {
    slabs: RefCell<Vec<(*mut c_void, usize)>>,
    /// Where the next slab should go. The system may choose otherwise, which costs only repeatability.
    wanted: Cell<usize>,
    used_of_last: Cell<usize>,
}

impl Arena {
    pub fn new() -> Self {
        static ARENAS: AtomicUsize = AtomicUsize::new(0);
        let place = ARENAS.fetch_add(1, Ordering::Relaxed) as u64 % (FIRST_PLACE / PLACE_SIZE);
        let wanted = Cell::new((FIRST_PLACE + place * PLACE_SIZE) as usize);
        Self {
            slabs: RefCell::default(),
            wanted,
            used_of_last: Cell::new(0),
        }
    }

    fn allocate(&self, bytes: usize) -> *mut c_void {
        let mut slabs = self.slabs.borrow_mut();
        let used = self.used_of_last.get();
        if let Some(&(start, size)) = slabs.last()
            && used + bytes <= size
        {
            self.used_of_last.set(used + bytes);
            return start.wrapping_byte_add(used);
        }
        let size = slabs
            .last()
            .map_or(HUGE_PAGE, |&(_, size)| (2 * size).min(LARGEST_SLAB));
        let wanted = ptr::without_provenance_mut(self.wanted.replace(self.wanted.get() + size));
        let (access, private) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS,
        );
        // SAFETY: without MAP_FIXED the address is a hint, and no other mapping is disturbed.
        let start = unsafe { libc::mmap(wanted, size, access, private, -1, 0) };
        if start == libc::MAP_FAILED {
            return ptr::null_mut();
        }
        // A small model touches only a few pages of the first slab.
        if !slabs.is_empty() {
            ask_for_huge_pages(start, size);
        }
        slabs.push((start, size));
        self.used_of_last.set(bytes);
        start
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for &(start, size) in self.slabs.get_mut().iter() {
            // SAFETY: `allocate` mapped this, and the manager whose nodes it held is gone.
            unsafe { libc::munmap(start, size) };
        }
    }
}

#[cfg(target_os = "linux")]
fn ask_for_huge_pages(start: *mut c_void, size: usize) {
    let skipped = start.addr().next_multiple_of(HUGE_PAGE) - start.addr();
    if size >= skipped + HUGE_PAGE {
        // SAFETY: the range lies within one live allocation, and advice changes no content.
        unsafe {
            libc::madvise(
                start.wrapping_byte_add(skipped),
                size - skipped,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages(_: *mut c_void, _: usize) {}

#[unsafe(no_mangle)]
extern "C" fn rusmv_allocate_nodes(bytes: usize) -> *mut c_void {
    with_active(|manager| manager.arena.allocate(bytes))
}

#[unsafe(no_mangle)]
extern "C" fn rusmv_allocate_table(bytes: usize) -> *mut c_void {
    // SAFETY: any size may be asked for; CUDD checks for null and calls `free`.
    let start = unsafe { libc::malloc(bytes.max(1)) };
    if !start.is_null() {
        ask_for_huge_pages(start, bytes);
    }
    start
}
