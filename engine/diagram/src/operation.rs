//! What a recursion on nodes tells the manager.

use super::{
    key::{Cached, Key},
    manager::Manager,
};

/// Why an operation gave up. Nothing half done is left in the caches, so it can be tried again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The unique table has no room for another node.
    Full,
    /// The job was told to stop.
    Stopped,
}

/// What an operation makes of a request without reading a node.
pub enum Triage<A, R, S> {
    /// It is a terminal case of the recursion, and this is the answer.
    Known(A),
    /// Its answer is that of this request in normal form, adjusted by this shift.
    Ask(R, S),
    /// [`Triage::Known`] if the flag is set, and else [`Triage::Ask`]. To compute both is quicker
    /// than a branch that goes either way at random.
    Either(bool, A, R, S),
}

impl<A: Default, R, S: Default> Triage<A, R, S> {
    /// The fields of the same as a [`Triage::Either`], for this request.
    #[inline(always)]
    pub(super) fn flat(self, request: R) -> (bool, A, R, S) {
        match self {
            Triage::Known(known) => (true, known, request, S::default()),
            Triage::Ask(request, shift) => (false, A::default(), request, shift),
            Triage::Either(is_known, known, request, shift) => (is_known, known, request, shift),
        }
    }
}

/// A memoised recursion on nodes of `N` words. [`Relabel`](super::Relabel) is a short example.
pub trait Operation<const N: usize>: Sync {
    /// Its operands.
    type Request: Copy + Send + Sync;
    /// Its result. After a cache miss, one is made from arbitrary bits and not used.
    type Answer: Copy + Default + Send + From<Cached> + Into<Cached>;
    /// What triage takes out of a request so that more requests share a key, such as an offset.
    type Shift: Copy + Default;

    /// Whether its answers go in the wide cache, or in the narrow one that joins use.
    const WIDE: bool;
    /// The fewest expansions that are worth handing to an idle thread.
    const GRAIN: usize;

    /// Answers a trivial request, and puts any other in normal form.
    fn triage(&self, request: Self::Request) -> Triage<Self::Answer, Self::Request, Self::Shift>;

    /// A key that no other request in this cache has.
    fn key(&self, request: Self::Request) -> Key;

    /// Puts back what triage took out.
    #[inline(always)]
    fn adjust(&self, answer: Self::Answer, _shift: Self::Shift) -> Self::Answer {
        answer
    }

    /// Starts to load the nodes that expanding this request will read.
    fn prefetch(&self, manager: &Manager<N>, request: Self::Request);

    /// Computes the answers to a batch of requests, by applying operations to all their children
    /// together.
    fn expand(
        &self,
        manager: &Manager<N>,
        requests: &[Self::Request],
        answers: &mut [Self::Answer],
    ) -> Result<(), Halt>;
}
