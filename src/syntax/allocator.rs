//! Gives tree-sitter, which allocates through C's `malloc`, the daemon's faster allocator.

use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};

/// # Safety
///
/// Call it before anything is parsed, and while the process has one thread.
pub unsafe fn parse_with_mimalloc() {
    let allocator =
        tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four functions are one family, and the caller vouches for the timing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}
