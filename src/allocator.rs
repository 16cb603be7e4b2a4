//! mimalloc for small blocks, and the system's allocator for large ones.
//!
//! A batch is allocated on one thread and freed on the other, which the system's allocator does slowly. mimalloc is
//! quick, but lets about 100 blocks freed in that way wait before it reuses them, however large they are.
#![allow(unsafe_code, reason = "GlobalAlloc is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

/// This keeps the blocks that wait to about 13 MB a thread.
const MAX_SMALL_BYTES: usize = 128 << 10;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

struct BySize;

fn is_small(size: usize) -> bool {
    size <= MAX_SMALL_BYTES
}

// SAFETY: the caller gives a block's size with every call about it, so a block always goes back to its own allocator.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { if is_small(layout.size()) { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe {
            if is_small(layout.size()) {
                MiMalloc.dealloc(block, layout)
            } else {
                System.dealloc(block, layout)
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        match (is_small(layout.size()), is_small(new_size)) {
            (true, true) => unsafe { MiMalloc.realloc(block, layout, new_size) },
            (false, false) => unsafe { System.realloc(block, layout, new_size) },
            // SAFETY: the caller vouches for the new size at this alignment, and the two blocks are distinct.
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, layout.size().min(new_size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::MAX_SMALL_BYTES;

    #[test]
    fn a_block_keeps_its_bytes_as_it_moves_between_the_allocators() {
        let pattern = |length| (0..length).map(|at| (at % 251) as u8);
        let mut bytes: Vec<u8> = pattern(MAX_SMALL_BYTES).collect();
        for size in [MAX_SMALL_BYTES + 1, 4 * MAX_SMALL_BYTES, MAX_SMALL_BYTES, 100] {
            bytes.truncate(size);
            bytes.reserve_exact(size - bytes.len());
            bytes.shrink_to(size);
            assert_eq!(bytes.capacity(), size);
            assert!(bytes.iter().copied().eq(pattern(size.min(MAX_SMALL_BYTES))));
        }
    }
}
