//! How much work a solve may take on.

/// Whether to take on work that looks hopeless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// Refuses what would take more than some minutes, or list more than a million equilibria.
    Limited,
    /// Goes on until the job is stopped or its memory is full.
    Unlimited,
}
