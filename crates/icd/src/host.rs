//! What the driver asks of the operating system and the C library.
#![allow(unsafe_code)]

use std::{
    ffi::{c_int, c_void},
    fs::{self, File},
    io::{BufRead, BufReader},
    mem::MaybeUninit,
    ptr,
    sync::LazyLock,
};

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn fegetenv(environment: *mut c_void) -> c_int;
    fn fesetenv(environment: *const c_void) -> c_int;
}

/// Nanoseconds on the monotonic clock, which is the device's timer and the host's.
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `time` is there to be written.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &raw mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Writes through C's `stdout`, so that a kernel's `printf` keeps its place among the application's.
pub fn print(text: &[u8]) {
    // SAFETY: the pointer and length are those of a slice, and C's streams lock themselves.
    unsafe {
        libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
        libc::fflush(stdout);
    }
}

/// Runs `work` in the default floating-point mode, whatever the application has set, and leaves no flag raised.
pub fn with_default_float_mode<T>(work: impl FnOnce() -> T) -> T {
    /// Room for any platform's `fenv_t`.
    struct Saved(MaybeUninit<[u64; 16]>);

    impl Drop for Saved {
        fn drop(&mut self) {
            // SAFETY: `fegetenv` filled it.
            unsafe { fesetenv(self.0.as_ptr().cast()) };
        }
    }

    let mut saved = Saved(MaybeUninit::uninit());
    // SAFETY: there is room to write, and the address -1 is `FE_DFL_ENV` in both glibc and musl.
    unsafe {
        fegetenv(saved.0.as_mut_ptr().cast());
        fesetenv(ptr::without_provenance(usize::MAX));
    }
    work()
}

fn configuration(name: c_int) -> u64 {
    // SAFETY: it takes any number.
    unsafe { libc::sysconf(name) }.try_into().unwrap_or(0)
}

/// The machine's memory in bytes, or the container's if that is less.
pub fn memory() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        let physical = configuration(libc::_SC_PHYS_PAGES) * configuration(libc::_SC_PAGESIZE);
        let limit = fs::read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|text| text.trim().parse().ok());
        physical.min(limit.unwrap_or(u64::MAX))
    });
    *BYTES
}

/// The size of the last level of cache in bytes, or 0 if it is not known.
pub fn cache() -> u64 {
    let size = |level| {
        let text = fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{level}/size")).ok()?;
        text.trim().strip_suffix('K')?.parse::<u64>().ok()
    };
    (0..4).filter_map(size).max().unwrap_or(0) << 10
}

/// The limit on the process's address space in bytes.
pub fn address_space() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `limit` is there to be written.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) };
    limit.rlim_cur.try_into().unwrap_or(usize::MAX)
}

pub struct Processor {
    pub name: String,
    pub megahertz: u32,
}

pub fn processor() -> &'static Processor {
    static PROCESSOR: LazyLock<Processor> = LazyLock::new(|| {
        // Only the first core's paragraph is read: the whole file takes milliseconds on a large machine.
        let lines =
            File::open("/proc/cpuinfo").into_iter().flat_map(|file| BufReader::with_capacity(512, file).lines());
        let lines: Vec<String> = lines.map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let field = |name: &str| lines.iter().find_map(|line| Some(line.strip_prefix(name)?.split_once(':')?.1.trim()));
        let megahertz = field("cpu MHz").and_then(|text| text.parse::<f64>().ok()).unwrap_or(0.0);
        Processor { name: field("model name").unwrap_or("CPU").to_owned(), megahertz: megahertz as u32 }
    });
    &PROCESSOR
}
