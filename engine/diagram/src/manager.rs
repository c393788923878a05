//! The diagram manager, and the one loop that runs every operation: answer the trivial requests,
//! probe the cache, drop repeats, expand the rest, and remember their answers.

use std::{
    hint::select_unpredictable,
    sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
};

use foregone_core::{
    job::{Job, Progress},
    rules::Error,
};

use super::{
    cache::{OperationCache, Probe},
    node::NodeId,
    node_array::{NodeArray, PaddedCounter},
    pages::Pages,
    sizing::{Shape, Sizes, id_bits},
    unique::{Full, UniqueTable, empty_index},
};

/// The most requests that one expansion is given.
const MOST_EXPANDED: usize = 256;
/// The most requests that are probed together. Most of them will not need an expansion.
const MOST_PROBED: usize = 4 * MOST_EXPANDED;
const _: () = assert!(MOST_PROBED < u16::MAX as usize);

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

/// A memoised recursion on nodes of `N` words. [`Relabel`](super::Relabel) is a short example.
pub trait Operation<const N: usize>: Sync {
    /// Its operands.
    type Request: Copy + Send + Sync;
    /// Its result.
    type Answer: Copy + Default + Send;
    /// What triage takes out of a request so that more requests share a key, such as an offset.
    type Shift: Copy + Default;

    /// Whether its answers go in the wide cache, whose entries have two words, or in the narrow.
    const WIDE: bool;
    /// The fewest expansions that are worth handing to an idle thread.
    const GRAIN: usize;

    /// Answers a trivial request, and puts any other in normal form.
    fn triage(&self, request: Self::Request) -> Triage<Self::Answer, Self::Request, Self::Shift>;

    /// A key that no other request in this cache has, given ids of `id_bits` bits. Its low bits
    /// should be an id, so that keys spread evenly.
    fn key(&self, request: Self::Request, id_bits: u32) -> u128;

    /// An answer as the cache stores it.
    fn pack(&self, answer: Self::Answer, id_bits: u32) -> u64;

    /// The inverse of [`Operation::pack`]. After a cache miss it is given arbitrary bits, and its
    /// result is not used.
    fn unpack(&self, request: Self::Request, packed: u64, id_bits: u32) -> Self::Answer;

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

/// A request that is not trivial.
#[derive(Clone, Copy)]
struct Asked<R, S> {
    request: R,
    /// Its place among the requests.
    place: u16,
    shift: S,
}

/// A function that answers a batch of requests.
type BatchWork<'a, R, A> = dyn Fn(&[R], &mut [A]) -> Result<(), Halt> + Sync + 'a;

/// The memory that a manager needs beside its nodes.
pub(super) struct Workspace {
    index: Pages<AtomicU32>,
    narrow: OperationCache<1>,
    wide: OperationCache<2>,
}

impl Workspace {
    pub(super) fn new(shape: &Shape, sizes: Sizes) -> Result<Workspace, Error> {
        let id_bits = id_bits(sizes.nodes);
        let (_, narrow_answer_bits) = (shape.narrow.bits)(id_bits);
        let (_, wide_answer_bits) = (shape.wide.bits)(id_bits);
        Ok(Workspace {
            index: empty_index(sizes.nodes)?,
            narrow: OperationCache::new(sizes.narrow, narrow_answer_bits)?,
            wide: OperationCache::new(sizes.wide, wide_answer_bits)?,
        })
    }
}

/// The diagram manager: a unique table and two operation caches.
///
/// Any number of threads may apply operations to it at once. The driver makes it, and lends it to
/// each step of a [`SolvePlan`](super::SolvePlan).
pub struct Manager<'a, const N: usize> {
    unique: UniqueTable<N>,
    narrow: OperationCache<1>,
    wide: OperationCache<2>,
    /// Every id fits in this many bits.
    id_bits: u32,
    progress: &'a Progress,
    /// The number of requests that each thread has expanded.
    expanded: Vec<PaddedCounter>,
    /// About how many threads are at work.
    busy: PaddedCounter,
}

impl<'a, const N: usize> Manager<'a, N> {
    pub(super) fn new(nodes: NodeArray<N>, workspace: Workspace, job: &'a Job) -> Manager<'a, N> {
        let Workspace {
            index,
            narrow,
            wide,
        } = workspace;
        Manager {
            id_bits: id_bits(nodes.capacity()),
            unique: job.parallel(|| UniqueTable::new(nodes, index)),
            narrow,
            wide,
            progress: job.progress(),
            expanded: (0..job.threads())
                .map(|_| PaddedCounter::default())
                .collect(),
            busy: PaddedCounter(1.into()),
        }
    }

    pub(super) fn nodes(&self) -> &NodeArray<N> {
        &self.unique.nodes
    }

    /// Frees the index and the caches.
    pub(super) fn into_nodes(self) -> NodeArray<N> {
        self.unique.nodes
    }

    /// The number of requests that have been expanded.
    pub(super) fn expansions(&self) -> u64 {
        let by_thread = self.expanded.iter();
        by_thread.map(|count| count.0.load(Relaxed) as u64).sum()
    }

    /// The job's progress, by which long work inside a step can notice a stop.
    pub fn progress(&self) -> &Progress {
        self.progress
    }

    /// The children of a node whose words are all branches.
    #[inline(always)]
    pub fn node(&self, id: NodeId) -> [NodeId; N] {
        self.words(id).map(NodeId::new)
    }

    /// The words of a node: the ids of its children, and then what the game keeps on its edges.
    #[inline(always)]
    pub fn words(&self, id: NodeId) -> [u32; N] {
        self.unique.nodes.get(id)
    }

    /// Starts to load a node into the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        self.unique.nodes.prefetch(id);
    }

    /// Finds or adds each node, and gives `each` its place in the slice and its id. A node is given
    /// as ids, or as plain words if it has data on its edges.
    #[inline]
    pub fn make<W: Copy + Into<u32>>(
        &self,
        nodes: &[[W; N]],
        each: impl FnMut(usize, NodeId),
    ) -> Result<(), Halt> {
        self.unique.make(nodes, each).map_err(|Full| Halt::Full)
    }

    /// The ids of these nodes, adding those that are new.
    pub fn make_all(&self, nodes: &[[NodeId; N]]) -> Result<Vec<NodeId>, Halt> {
        let mut ids = vec![NodeId::default(); nodes.len()];
        self.make(nodes, |place, id| ids[place] = id)?;
        Ok(ids)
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
        self.apply(op, requests, &mut answers)?;
        Ok(answers)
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
        if requests.len() > MOST_PROBED {
            self.split(requests, answers, &|requests, answers| {
                self.apply(op, requests, answers)
            })
        } else if requests.is_empty() {
            Ok(())
        } else if O::WIDE {
            self.apply_batch(&self.wide, op, requests, answers)
        } else {
            self.apply_batch(&self.narrow, op, requests, answers)
        }
    }

    /// Answers from 1 to [`MOST_PROBED`] requests.
    ///
    /// Whether a request is trivial, hits or repeats is as good as random, so no loop here branches
    /// on that. Each writes to the end of its list regardless, and adds 0 or 1 to the list's
    /// length.
    #[inline(never)]
    fn apply_batch<O: Operation<N>, const W: usize>(
        &self,
        cache: &OperationCache<W>,
        op: &O,
        requests: &[O::Request],
        answers: &mut [O::Answer],
    ) -> Result<(), Halt> {
        // Answer the trivial requests, and list the others.
        let blank = Asked {
            request: requests[0],
            place: 0,
            shift: O::Shift::default(),
        };
        let mut asked = vec![blank; requests.len()];
        let mut asked_count = 0;
        for (place, (&request, answer)) in requests.iter().zip(answers.iter_mut()).enumerate() {
            let (is_known, known, request, shift) = match op.triage(request) {
                Triage::Known(known) => (true, known, request, blank.shift),
                Triage::Ask(request, shift) => (false, O::Answer::default(), request, shift),
                Triage::Either(is_known, known, request, shift) => {
                    (is_known, known, request, shift)
                }
            };
            *answer = known;
            asked[asked_count] = Asked {
                request,
                place: place as u16,
                shift,
            };
            asked_count += usize::from(!is_known);
        }
        if asked_count == 0 {
            return Ok(());
        }
        let asked = &asked[..asked_count];

        // Start to load all their cache entries before reading any.
        let probes: Vec<Probe> = asked
            .iter()
            .map(|one| cache.probe(op.key(one.request, self.id_bits)))
            .collect();

        // Three lists share one allocation. `missed` has the places in `asked` of the cache misses.
        // `expansion` has, for each of those, the place of its expansion. `recent` is a small hash
        // table with one more than the place of the last miss in each slot, and finds most repeats.
        let mask = 2 * asked_count.next_power_of_two() - 1;
        let mut lists = vec![0u16; 2 * asked_count + mask + 1];
        let (missed, rest) = lists.split_at_mut(asked_count);
        let (expansion, recent) = rest.split_at_mut(asked_count);

        let mut missed_count = 0;
        for (place, (one, &probe)) in asked.iter().zip(&probes).enumerate() {
            let (is_hit, packed) = cache.get(probe);
            let answer = op.unpack(one.request, packed, self.id_bits);
            answers[usize::from(one.place)] = op.adjust(answer, one.shift);
            missed[missed_count] = place as u16;
            missed_count += usize::from(!is_hit);
        }
        if missed_count == 0 {
            return Ok(());
        }
        let missed = &missed[..missed_count];

        // Drop the repeats.
        let mut distinct = vec![blank.request; missed_count];
        let mut distinct_count = 0;
        for place in missed.iter().copied().map(usize::from) {
            let last = std::mem::replace(&mut recent[probes[place].slot & mask], place as u16 + 1);
            let earlier = usize::from(last.saturating_sub(1));
            let repeats = (last != 0) & probes[earlier].has_key_of(probes[place]);
            expansion[place] =
                select_unpredictable(repeats, expansion[earlier], distinct_count as u16);
            op.prefetch(self, asked[place].request);
            distinct[distinct_count] = asked[place].request;
            distinct_count += usize::from(!repeats);
        }

        // Expand what is left, and remember the answers.
        let mut found = vec![O::Answer::default(); distinct_count];
        self.expand(op, &distinct[..distinct_count], &mut found)?;
        for place in missed.iter().copied().map(usize::from) {
            let one = &asked[place];
            let answer = found[usize::from(expansion[place])];
            cache.put(probes[place], op.pack(answer, self.id_bits));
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
        // Small batches wait on memory, so they are split only for a thread that needs work.
        let count = requests.len();
        if count > MOST_EXPANDED || (count >= 2 * O::GRAIN && self.a_thread_needs_work()) {
            return self.split(requests, answers, &|requests, answers| {
                self.expand(op, requests, answers)
            });
        }
        self.progress.check().map_err(|_| Halt::Stopped)?;
        let thread = rayon::current_thread_index().unwrap_or(0);
        if let Some(PaddedCounter(expanded)) = self.expanded.get(thread) {
            // No other thread writes this counter, so it needs no atomic addition.
            expanded.store(expanded.load(Relaxed) + count, Relaxed);
        }
        op.expand(self, requests, answers)
    }

    /// Whether some thread is idle, and this one has no work on offer.
    #[inline]
    fn a_thread_needs_work(&self) -> bool {
        self.busy.0.load(Relaxed) < self.expanded.len()
            && rayon_core::current_thread_has_pending_tasks() == Some(false)
    }

    /// Offers half of the work to another thread, and keeps count of the threads that are at work.
    fn split<R: Sync, A: Send>(
        &self,
        requests: &[R],
        answers: &mut [A],
        work: &BatchWork<R, A>,
    ) -> Result<(), Halt> {
        let (first, second) = requests.split_at(requests.len() / 2);
        let (first_answers, second_answers) = answers.split_at_mut(first.len());
        let busy = &self.busy.0;
        let is_stolen = AtomicBool::new(false);
        let mut waits = false;
        let do_first = |_| {
            let result = work(first, first_answers);
            // If another thread has the second half, this one is idle until that is done.
            waits = is_stolen.load(Relaxed);
            if waits {
                busy.fetch_sub(1, Relaxed);
            }
            result
        };
        let do_second = |context: rayon::FnContext| {
            if !context.migrated() {
                return work(second, second_answers);
            }
            is_stolen.store(true, Relaxed);
            busy.fetch_add(1, Relaxed);
            let result = work(second, second_answers);
            busy.fetch_sub(1, Relaxed);
            result
        };
        let (first_result, second_result) = rayon::join_context(do_first, do_second);
        if waits {
            busy.fetch_add(1, Relaxed);
        }
        first_result.and(second_result)
    }
}
