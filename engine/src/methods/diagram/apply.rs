//! The one loop that runs every operation: triage, probe the cache, drop repeats, expand, remember.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{
    Flow, Halt, NodeId,
    cache::{Cache, Probe},
    store::{Alone, Store},
};
use crate::job::Watch;

/// The most requests that one expansion is given. Four times as many are probed together, since most will not need one.
const BATCH: usize = 256;
/// Loads that are prefetched together. More would be evicted before their use.
pub const PREFETCHES: usize = 512;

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

    /// Works out the answers to a batch of requests, by applying operations to all their children together.
    fn expand(&self, core: &Core<N>, requests: &[Self::Request], answers: &mut [Self::Answer]) -> Flow<()>;
}

/// A request that is not trivial.
#[derive(Clone, Copy)]
struct Asked<R, S> {
    probe: Probe,
    request: R,
    /// Its place among the requests, and if it misses, among the expansions.
    place: u32,
    miss: u32,
    shift: S,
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
    /// About how many threads are at work.
    pub(super) busy: Alone,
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
        if requests.len() > 4 * BATCH {
            self.halve(requests, answers, &|requests, answers| self.apply(op, requests, answers))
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
        let mut asked = Vec::with_capacity(requests.len());
        for (place, (&request, answer)) in requests.iter().zip(answers.iter_mut()).enumerate() {
            match op.triage(request) {
                Triage::Known(known) => *answer = known,
                Triage::Ask(request, shift) => {
                    asked.push(Asked {
                        probe: cache.probe(op.key(request, self.bits)),
                        request,
                        place: place as u32,
                        miss: 0,
                        shift,
                    });
                }
            }
        }
        if asked.is_empty() {
            return Ok(());
        }

        // The requests that must wait move to the front. `recent` finds most repeats among them: it holds, by slot, the
        // place of the last that was new.
        let mut recent = vec![u32::MAX; asked.len().next_power_of_two()];
        let (mask, mut misses, mut waiting) = (recent.len() - 1, Vec::with_capacity(asked.len()), 0);
        for next in 0..asked.len() {
            let mut one = asked[next];
            if let Some(packed) = cache.get(one.probe) {
                answers[one.place as usize] = op.adjust(op.unpack(one.request, packed, self.bits), one.shift);
                continue;
            }
            let last = &mut recent[one.probe.slot & mask];
            match asked.get(*last as usize).filter(|earlier| earlier.probe == one.probe) {
                Some(earlier) => one.miss = earlier.miss,
                None => {
                    (*last, one.miss) = (waiting as u32, misses.len() as u32);
                    op.prefetch(self, one.request);
                    misses.push(one.request);
                }
            }
            asked[waiting] = one;
            waiting += 1;
        }
        if waiting == 0 {
            return Ok(());
        }
        drop(recent);

        let mut found = vec![O::Answer::default(); misses.len()];
        self.expand(op, &misses, &mut found)?;
        for one in &asked[..waiting] {
            let answer = found[one.miss as usize];
            cache.put(one.probe, op.pack(answer, self.bits));
            answers[one.place as usize] = op.adjust(answer, one.shift);
        }
        Ok(())
    }

    fn expand<O: Operation<N>>(&self, op: &O, requests: &[O::Request], answers: &mut [O::Answer]) -> Flow<()> {
        // Small batches wait on memory, so they are split only for a thread that is idle and has nothing on offer.
        let hungry = || {
            self.busy.0.load(Relaxed) < self.expanded.len()
                && rayon_core::current_thread_has_pending_tasks() == Some(false)
        };
        if requests.len() > BATCH || (requests.len() >= 2 * O::GRAIN && hungry()) {
            return self.halve(requests, answers, &|requests, answers| self.expand(op, requests, answers));
        }
        self.watch.check().map_err(|_| Halt::Stopped)?;
        if let Some(Alone(count)) = self.expanded.get(rayon::current_thread_index().unwrap_or(0)) {
            count.store(count.load(Relaxed) + requests.len(), Relaxed);
        }
        op.expand(self, requests, answers)
    }

    /// Offers half of the work to another thread, and keeps count of the threads that are at work.
    fn halve<R: Sync, A: Send>(&self, requests: &[R], answers: &mut [A], work: &Work<R, A>) -> Flow<()> {
        let (first, second) = requests.split_at(requests.len() / 2);
        let (first_answers, second_answers) = answers.split_at_mut(first.len());
        let (stolen, busy) = (AtomicBool::new(false), &self.busy.0);
        let ((first, waits), second) = rayon::join_context(
            |_| {
                let (done, waits) = (work(first, first_answers), stolen.load(Relaxed));
                if waits {
                    busy.fetch_sub(1, Relaxed);
                }
                (done, waits)
            },
            |context| {
                if !context.migrated() {
                    return work(second, second_answers);
                }
                stolen.store(true, Relaxed);
                busy.fetch_add(1, Relaxed);
                let done = work(second, second_answers);
                busy.fetch_sub(1, Relaxed);
                done
            },
        );
        if waits {
            busy.fetch_add(1, Relaxed);
        }
        first.and(second)
    }
}

type Work<'a, R, A> = dyn Fn(&[R], &mut [A]) -> Flow<()> + Sync + 'a;
