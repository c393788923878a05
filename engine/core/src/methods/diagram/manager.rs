//! The one loop that runs every operation: triage, probe the cache, drop repeats, expand, remember.

use std::{
    hint::select_unpredictable,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{
    Halt, NodeId,
    cache::{OperationCache, Probe},
    unique::{PaddedCounter, UniqueTable},
};
use crate::job::Progress;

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
    /// [`Triage::Known`] if the flag is set, and else [`Triage::Ask`]. To work out both is quicker than a branch that
    /// goes either way at random.
    Either(bool, A, R, S),
}

/// A memoised recursion on nodes of `N` words.
pub trait Operation<const N: usize>: Sync {
    type Request: Copy + Send + Sync;
    type Answer: Copy + Default + Send;
    /// What triage takes out of a request, so that more requests share a key.
    type Shift: Copy + Default;

    /// Whether its answers go in the two-word cache.
    const WIDE: bool;
    /// The fewest expansions that are worth handing to an idle thread.
    const GRAIN: usize;

    fn triage(&self, request: Self::Request) -> Triage<Self::Answer, Self::Request, Self::Shift>;

    /// A key that no other request in this cache has, given ids of `bits` bits. Its low bits should be an id.
    fn key(&self, request: Self::Request, bits: u32) -> u128;

    fn pack(&self, answer: Self::Answer, bits: u32) -> u64;

    /// It is given the nonsense of a miss too, and then its result is not used.
    fn unpack(&self, request: Self::Request, packed: u64, bits: u32) -> Self::Answer;

    #[inline(always)]
    fn adjust(&self, answer: Self::Answer, _shift: Self::Shift) -> Self::Answer {
        answer
    }

    /// Starts to load the nodes that expanding this request will read.
    fn prefetch(&self, manager: &Manager<N>, request: Self::Request);

    /// Works out the answers to a batch of requests, by applying operations to all their children together.
    fn expand(
        &self,
        manager: &Manager<N>,
        requests: &[Self::Request],
        answers: &mut [Self::Answer],
    ) -> Result<(), Halt>;
}

/// A request that is not trivial.
#[derive(Clone, Copy)]
struct Asked<R, S> {
    request: R,
    /// Its place among the requests.
    place: u16,
    shift: S,
}

const _: () = assert!(4 * BATCH < u16::MAX as usize);

/// A store and its caches. Any number of threads may apply operations to it at once.
pub struct Manager<'a, const N: usize> {
    pub(super) store: UniqueTable<N>,
    pub(super) narrow: OperationCache<1>,
    pub(super) wide: OperationCache<2>,
    /// Every id fits in this many bits.
    pub(super) bits: u32,
    pub(super) watch: &'a Progress,
    /// Requests expanded, by thread.
    pub(super) expanded: Vec<PaddedCounter>,
    /// About how many threads are at work.
    pub(super) busy: PaddedCounter,
}

impl<const N: usize> Manager<'_, N> {
    pub fn progress(&self) -> &Progress {
        self.watch
    }

    #[inline(always)]
    pub fn node(&self, id: NodeId) -> [NodeId; N] {
        self.words(id).map(NodeId::new)
    }

    #[inline(always)]
    pub fn words(&self, id: NodeId) -> [u32; N] {
        self.store.nodes.get(id)
    }

    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        self.store.nodes.prefetch(id);
    }

    /// Finds or adds each node, and gives `each` its place in the slice and its id.
    #[inline]
    pub fn make<W: Copy + Into<u32>>(
        &self,
        nodes: &[[W; N]],
        each: impl FnMut(usize, NodeId),
    ) -> Result<(), Halt> {
        self.store.make(nodes, each)
    }

    /// The ids of these nodes, adding those that are new.
    pub fn make_all(&self, nodes: &[[NodeId; N]]) -> Result<Vec<NodeId>, Halt> {
        let mut ids = vec![NodeId::default(); nodes.len()];
        self.make(nodes, |place, id| ids[place] = id).map(|()| ids)
    }

    /// The answer to one request.
    pub fn apply_one<O: Operation<N>>(
        &self,
        op: &O,
        request: O::Request,
    ) -> Result<O::Answer, Halt> {
        Ok(self.apply_all(op, &[request])?[0])
    }

    /// The answers to these requests.
    pub fn apply_all<O: Operation<N>>(
        &self,
        op: &O,
        requests: &[O::Request],
    ) -> Result<Vec<O::Answer>, Halt> {
        let mut answers = vec![O::Answer::default(); requests.len()];
        self.apply(op, requests, &mut answers).map(|()| answers)
    }

    /// Applies `op` to every branch of every row, and makes a node of each row's answers.
    pub fn rebuild<O>(
        &self,
        op: &O,
        rows: &[[O::Request; N]],
        answers: &mut [NodeId],
    ) -> Result<(), Halt>
    where
        O: Operation<N, Answer = NodeId>,
    {
        let results = self.apply_all(op, rows.as_flattened())?;
        self.make(results.as_chunks().0, |place, id| answers[place] = id)
    }

    /// Writes the answer to each request in the same place of `answers`.
    #[inline]
    pub fn apply<O: Operation<N>>(
        &self,
        op: &O,
        requests: &[O::Request],
        answers: &mut [O::Answer],
    ) -> Result<(), Halt> {
        if requests.len() > 4 * BATCH {
            self.halve(requests, answers, &|requests, answers| {
                self.apply(op, requests, answers)
            })
        } else if requests.is_empty() {
            Ok(())
        } else if O::WIDE {
            self.through(&self.wide, op, requests, answers)
        } else {
            self.through(&self.narrow, op, requests, answers)
        }
    }

    /// Whether a request is trivial, hits or repeats is as good as random. So no loop here branches on that: each
    /// writes to the end of its list regardless, and then adds 0 or 1 to the list's length.
    #[inline(never)]
    fn through<O: Operation<N>, const W: usize>(
        &self,
        cache: &OperationCache<W>,
        op: &O,
        requests: &[O::Request],
        answers: &mut [O::Answer],
    ) -> Result<(), Halt> {
        let blank = Asked {
            request: requests[0],
            place: 0,
            shift: O::Shift::default(),
        };
        let (mut asked, mut count) = (vec![blank; requests.len()], 0);
        for (place, (&request, answer)) in requests.iter().zip(answers.iter_mut()).enumerate() {
            let (is_known, known, request, shift) = match op.triage(request) {
                Triage::Known(known) => (true, known, request, blank.shift),
                Triage::Ask(request, shift) => (false, O::Answer::default(), request, shift),
                Triage::Either(is_known, known, request, shift) => {
                    (is_known, known, request, shift)
                }
            };
            (*answer, asked[count]) = (
                known,
                Asked {
                    request,
                    place: place as u16,
                    shift,
                },
            );
            count += usize::from(!is_known);
        }
        if count == 0 {
            return Ok(());
        }
        let asked = &asked[..count];
        let probes: Vec<Probe> = asked
            .iter()
            .map(|one| cache.probe(op.key(one.request, self.bits)))
            .collect();

        // Three lists of places: those in `asked` that wait for an expansion; that of each one's expansion; and by
        // slot, one more than that of the last to wait, which finds most repeats.
        let mask = 2 * count.next_power_of_two() - 1;
        let mut places = vec![0u16; 2 * count + mask + 1];
        let (waiting, rest) = places.split_at_mut(count);
        let ((expansion, recent), mut count) = (rest.split_at_mut(count), 0);
        for (place, (one, &probe)) in asked.iter().zip(&probes).enumerate() {
            let (is_hit, packed) = cache.get(probe);
            answers[usize::from(one.place)] =
                op.adjust(op.unpack(one.request, packed, self.bits), one.shift);
            waiting[count] = place as u16;
            count += usize::from(!is_hit);
        }
        if count == 0 {
            return Ok(());
        }

        let (waiting, mut misses, mut count) = (&waiting[..count], vec![blank.request; count], 0);
        for place in waiting.iter().copied().map(usize::from) {
            let last = std::mem::replace(&mut recent[probes[place].slot & mask], place as u16 + 1);
            let earlier = usize::from(last.saturating_sub(1));
            let repeats = (last != 0) & probes[earlier].is(probes[place]);
            expansion[place] = select_unpredictable(repeats, expansion[earlier], count as u16);
            op.prefetch(self, asked[place].request);
            misses[count] = asked[place].request;
            count += usize::from(!repeats);
        }

        let mut found = vec![O::Answer::default(); count];
        self.expand(op, &misses[..count], &mut found)?;
        for place in waiting.iter().copied().map(usize::from) {
            let (one, answer) = (&asked[place], found[usize::from(expansion[place])]);
            cache.put(probes[place], op.pack(answer, self.bits));
            answers[usize::from(one.place)] = op.adjust(answer, one.shift);
        }
        Ok(())
    }

    fn expand<O: Operation<N>>(
        &self,
        op: &O,
        requests: &[O::Request],
        answers: &mut [O::Answer],
    ) -> Result<(), Halt> {
        // Small batches wait on memory, so they are split only for a thread that is idle and has nothing on offer.
        let hungry = || {
            self.busy.0.load(Relaxed) < self.expanded.len()
                && rayon_core::current_thread_has_pending_tasks() == Some(false)
        };
        if requests.len() > BATCH || (requests.len() >= 2 * O::GRAIN && hungry()) {
            return self.halve(requests, answers, &|requests, answers| {
                self.expand(op, requests, answers)
            });
        }
        self.watch.check().map_err(|_| Halt::Stopped)?;
        if let Some(PaddedCounter(count)) = self
            .expanded
            .get(rayon::current_thread_index().unwrap_or(0))
        {
            count.store(count.load(Relaxed) + requests.len(), Relaxed);
        }
        op.expand(self, requests, answers)
    }

    /// Offers half of the work to another thread, and keeps count of the threads that are at work.
    fn halve<R: Sync, A: Send>(
        &self,
        requests: &[R],
        answers: &mut [A],
        work: &Work<R, A>,
    ) -> Result<(), Halt> {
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

type Work<'a, R, A> = dyn Fn(&[R], &mut [A]) -> Result<(), Halt> + Sync + 'a;
