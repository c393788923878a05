//! Runs a game's loops with the instructions that this processor has, beyond those that every
//! processor of its kind has.

/// Runs `work`, compiled to count and scan bits in one instruction each where the processor can.
/// Only code that is inlined into `work` gains, so mark the closure `#[inline(always)]`.
#[cfg(all(target_arch = "x86_64", not(target_feature = "bmi2")))]
#[allow(unsafe_code)]
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    #[target_feature(enable = "popcnt,lzcnt,bmi1,bmi2")]
    fn run<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    if is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
    {
        // SAFETY: the processor has every feature that `run` is compiled for.
        unsafe { run(work) }
    } else {
        work()
    }
}

/// Runs `work`, for which the build's own target has the instructions.
#[cfg(not(all(target_arch = "x86_64", not(target_feature = "bmi2"))))]
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    work()
}
