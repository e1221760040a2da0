//! The vector instructions that the search runs on.

use fearless_simd::Level;

/// A set of vector instructions that this CPU has.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    /// As the benchmark prints it, such as `avx2`.
    pub name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// Every set that this CPU can run, the widest first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let sets = [
            ("avx512", best.as_avx512().map(Level::Avx512)),
            ("avx2", best.as_avx2().map(Level::Avx2)),
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            ("baseline", Some(Level::baseline())),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let sets = [(if cfg!(target_arch = "aarch64") { "neon" } else { "baseline" }, Some(best))];
        sets.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// The set that is used unless another is asked for.
    pub fn widest() -> Self {
        Self::available()[0]
    }
}
