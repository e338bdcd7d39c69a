//! Huge pages for the heap of a large compilation, a third of whose time would otherwise go to page faults.

/// Has all threads allocate from one stretch of address space, and asks for huge pages past its first megabyte, so that
/// a small compilation never pays to clear one. Every step is advice: if one fails, allocation works as before.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn tune() {
    const STRETCH: libc::c_int = 128 << 20;
    /// The most that glibc allows.
    const LARGEST_BLOCK: libc::c_int = 32 << 20;
    const SMALL_PAGES: usize = 1 << 20;
    const HUGE_PAGE: usize = 2 << 20;

    // SAFETY: these calls set parameters of the allocator and advise the kernel. They change no memory's contents, and
    // the one block is freed unused.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGEST_BLOCK);
        libc::mallopt(libc::M_TRIM_THRESHOLD, libc::c_int::MAX);
        libc::mallopt(libc::M_TOP_PAD, STRETCH);
        let start = (libc::sbrk(0).addr() + SMALL_PAGES).next_multiple_of(HUGE_PAGE);
        // More than the heap has yet, so that it grows by the padding.
        libc::free(std::hint::black_box(libc::malloc(256 << 10)));
        let end = libc::sbrk(0);
        libc::madvise(end.with_addr(start), end.addr().saturating_sub(start), libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn tune() {}
