//! The one loop that runs every operation: triage, probe the cache, drop repeats, expand, remember.

use std::sync::atomic::Ordering::Relaxed;

use arrayvec::ArrayVec;

use super::{
    Flow, Halt, NodeId,
    cache::{Cache, Probe},
    store::{Alone, Store},
};
use crate::job::Watch;

/// The most requests that one expansion is given.
pub const BATCH: usize = 256;
/// The most requests that are probed together. Most are trivial or known, so it is a few batches.
const CHUNK: usize = 4 * BATCH;

/// Something for each request of an expansion, kept on the stack.
pub type Batch<T> = ArrayVec<T, BATCH>;

/// What an operation makes of a request without reading a node.
pub enum Triage<A, R, S> {
    /// It is trivial, and this is the answer.
    Known(A),
    /// Its answer is that of this request in normal form, adjusted by this shift.
    Ask(R, S),
}

/// A memoised recursion on nodes of `N` words.
pub trait Operation<const N: usize>: Sync {
    type Request: Copy + Send + Sync;
    type Answer: Copy + Default + Send;
    /// What triage takes out of a request, so that more requests share a key.
    type Shift: Copy;

    /// Whether its answers go in the two-word cache.
    const WIDE: bool;
    /// The fewest expansions that are worth handing to an idle thread.
    const GRAIN: usize;

    fn triage(&self, request: Self::Request) -> Triage<Self::Answer, Self::Request, Self::Shift>;

    /// A key that no other request in this cache has, given ids of `bits` bits. Its low bits should be an id.
    fn key(&self, request: Self::Request, bits: u32) -> u128;

    fn pack(&self, answer: Self::Answer, bits: u32) -> u64;

    fn unpack(&self, request: Self::Request, packed: u64, bits: u32) -> Self::Answer;

    #[inline(always)]
    fn adjust(&self, answer: Self::Answer, _shift: Self::Shift) -> Self::Answer {
        answer
    }

    /// Starts to load the nodes that expanding this request will read.
    fn prefetch(&self, core: &Core<N>, request: Self::Request);

    /// Works out the answers to at most [`BATCH`] requests, by applying operations to all their children together.
    fn expand(&self, core: &Core<N>, requests: &[Self::Request], answers: &mut [Self::Answer]) -> Flow<()>;
}

/// A store and its caches. Any number of threads may apply operations to it at once.
pub struct Core<'a, const N: usize> {
    pub(super) store: Store<N>,
    pub(super) narrow: Cache<1>,
    pub(super) wide: Cache<2>,
    /// Every id fits in this many bits.
    pub(super) bits: u32,
    pub(super) watch: &'a Watch,
    /// Requests expanded, by thread.
    pub(super) expanded: Vec<Alone>,
}

impl<const N: usize> Core<'_, N> {
    pub fn watch(&self) -> &Watch {
        self.watch
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> [u32; N] {
        self.store.nodes.get(id)
    }

    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        self.store.nodes.prefetch(id);
    }

    /// Finds or adds each node, and gives `each` its place in the slice and its id.
    #[inline]
    pub fn make(&self, nodes: &[[u32; N]], each: impl FnMut(usize, NodeId)) -> Flow<()> {
        self.store.make(nodes, each)
    }

    /// The ids of these nodes, adding those that are new.
    pub fn make_all(&self, nodes: &[[u32; N]]) -> Flow<Vec<NodeId>> {
        let mut ids = vec![0; nodes.len()];
        self.make(nodes, |place, id| ids[place] = id).map(|()| ids)
    }

    /// The answer to one request.
    pub fn one<O: Operation<N>>(&self, op: &O, request: O::Request) -> Flow<O::Answer> {
        Ok(self.all(op, &[request])?[0])
    }

    /// The answers to these requests.
    pub fn all<O: Operation<N>>(&self, op: &O, requests: &[O::Request]) -> Flow<Vec<O::Answer>> {
        let mut answers = vec![O::Answer::default(); requests.len()];
        self.apply(op, requests, &mut answers).map(|()| answers)
    }

    /// Writes the answer to each request in the same place of `answers`.
    #[inline]
    pub fn apply<O: Operation<N>>(&self, op: &O, requests: &[O::Request], answers: &mut [O::Answer]) -> Flow<()> {
        if requests.len() > CHUNK {
            halve(requests, answers, |requests, answers| self.apply(op, requests, answers))
        } else if requests.is_empty() {
            Ok(())
        } else if O::WIDE {
            self.through(&self.wide, op, requests, answers)
        } else {
            self.through(&self.narrow, op, requests, answers)
        }
    }

    #[inline(never)]
    fn through<O: Operation<N>, const W: usize>(
        &self,
        cache: &Cache<W>,
        op: &O,
        requests: &[O::Request],
        answers: &mut [O::Answer],
    ) -> Flow<()> {
        let mut asked = ArrayVec::<(Probe, O::Request, u16, O::Shift), CHUNK>::new();
        for (place, (&request, answer)) in requests.iter().zip(answers.iter_mut()).enumerate() {
            match op.triage(request) {
                Triage::Known(known) => *answer = known,
                Triage::Ask(request, shift) => {
                    asked.push((cache.probe(op.key(request, self.bits)), request, place as u16, shift));
                }
            }
        }
        if asked.is_empty() {
            return Ok(());
        }

        // `recent` finds most repeats: it holds, by slot, the number of the last distinct miss.
        let mut recent = ArrayVec::<u16, { 2 * CHUNK }>::new();
        recent.extend(std::iter::repeat_n(u16::MAX, (2 * asked.len()).next_power_of_two()));
        let mask = recent.len() - 1;
        let (mut misses, mut probes) = (ArrayVec::<O::Request, CHUNK>::new(), ArrayVec::<Probe, CHUNK>::new());
        let mut waiting = ArrayVec::<(u16, u16, O::Shift), CHUNK>::new();
        for &(probe, request, place, shift) in &asked {
            if let Some(packed) = cache.get(probe) {
                answers[usize::from(place)] = op.adjust(op.unpack(request, packed, self.bits), shift);
                continue;
            }
            let miss = &mut recent[probe.slot & mask];
            if probes.get(usize::from(*miss)) != Some(&probe) {
                *miss = probes.len() as u16;
                op.prefetch(self, request);
                probes.push(probe);
                misses.push(request);
            }
            waiting.push((place, *miss, shift));
        }
        if misses.is_empty() {
            return Ok(());
        }

        let mut found = ArrayVec::<O::Answer, CHUNK>::new();
        found.extend(std::iter::repeat_n(O::Answer::default(), misses.len()));
        self.expand(op, &misses, &mut found)?;
        probes.iter().zip(&found).for_each(|(&probe, &answer)| cache.put(probe, op.pack(answer, self.bits)));
        for &(place, miss, shift) in &waiting {
            answers[usize::from(place)] = op.adjust(found[usize::from(miss)], shift);
        }
        Ok(())
    }

    fn expand<O: Operation<N>>(&self, op: &O, requests: &[O::Request], answers: &mut [O::Answer]) -> Flow<()> {
        // An empty queue means that a thread has taken, or is about to want, the last piece offered.
        let hungry = || self.expanded.len() > 1 && rayon_core::current_thread_has_pending_tasks() == Some(false);
        if requests.len() > BATCH || (requests.len() >= 2 * O::GRAIN && hungry()) {
            return halve(requests, answers, |requests, answers| self.expand(op, requests, answers));
        }
        self.watch.check().map_err(|_| Halt::Stopped)?;
        if let Some(Alone(count)) = self.expanded.get(rayon::current_thread_index().unwrap_or(0)) {
            count.store(count.load(Relaxed) + requests.len(), Relaxed);
        }
        op.expand(self, requests, answers)
    }
}

fn halve<R: Sync, A: Send>(
    requests: &[R],
    answers: &mut [A],
    work: impl Fn(&[R], &mut [A]) -> Flow<()> + Sync,
) -> Flow<()> {
    let (first, second) = requests.split_at(requests.len() / 2);
    let (first_answers, second_answers) = answers.split_at_mut(first.len());
    let (first, second) = rayon::join(|| work(first, first_answers), || work(second, second_answers));
    first.and(second)
}
