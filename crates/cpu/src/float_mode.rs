//! The thread's floating-point control register.

/// While it lives, this thread rounds to nearest and masks every exception, as OpenCL requires. The
/// application's mode and flags come back afterwards.
pub struct FloatMode(u64);

impl FloatMode {
    pub fn new(flushes_subnormals: bool) -> Self {
        let modes = if cfg!(target_arch = "x86_64") { [0x1f80, 0x9fc0] } else { [0, 1 << 24] };
        Self(swap_float_mode(modes[usize::from(flushes_subnormals)]))
    }
}

impl Drop for FloatMode {
    fn drop(&mut self) {
        swap_float_mode(self.0);
    }
}

#[allow(unsafe_code)]
fn swap_float_mode(new: u64) -> u64 {
    let mut old = 0_u64;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: both addresses are of live variables, and the mode is a valid one or one read here before.
    unsafe {
        std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &raw mut old, in(reg) &raw const new, options(nostack));
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the mode is a valid one or one read here before.
    unsafe {
        std::arch::asm!("mrs {}, fpcr", "msr fpcr, {}", out(reg) old, in(reg) new, options(nostack));
    }
    old
}
