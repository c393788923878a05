//! The diagram manager, and the one loop that runs every operation: answer the trivial requests,
//! probe the cache, drop repeats, expand the rest, and remember their answers.

use std::hint::select_unpredictable;

use foregone_core::job::{Progress, vectorised};

use super::{
    cache::{Cache, OperationCache, with_cache},
    clock::Clock,
    list::List,
    node::NodeId,
    node_array::NodeArray,
    operation::{Halt, Operation},
    settings::LARGEST_BATCH,
    threads::Threads,
    unique::{Full, PREFETCHES, UniqueTable},
};

/// How many more requests are probed together than are expanded together. Most of them will not
/// need an expansion.
const PROBED_PER_EXPANDED: usize = 4;
const _: () = assert!(PROBED_PER_EXPANDED * LARGEST_BATCH < u16::MAX as usize);

/// A request that is not trivial.
#[derive(Clone, Copy)]
struct Asked<R, S> {
    request: R,
    /// Its place among the requests.
    place: u16,
    shift: S,
}

/// The diagram manager: a unique table and two operation caches.
///
/// Any number of threads may apply operations to it at once. The driver makes it, and lends it to
/// each step of a [`SolvePlan`](super::SolvePlan).
pub struct Manager<'a, const N: usize> {
    unique: UniqueTable<N>,
    /// The narrow one, and the wide.
    caches: [OperationCache; 2],
    /// The most requests that one expansion is given.
    batch: usize,
    progress: &'a Progress,
    threads: Threads<'a>,
    /// The number of nodes that it began with.
    old_nodes: usize,
}

impl<'a, const N: usize> Manager<'a, N> {
    pub(super) fn new(
        unique: UniqueTable<N>,
        caches: [OperationCache; 2],
        batch: usize,
        clock: &'a Clock<'a>,
    ) -> Manager<'a, N> {
        Manager {
            old_nodes: unique.nodes.len(),
            unique,
            caches,
            batch,
            progress: clock.job.progress(),
            threads: Threads::new(clock),
        }
    }

    pub(super) fn nodes(&self) -> &NodeArray<N> {
        &self.unique.nodes
    }

    /// Reports the work that it has done, and frees the index.
    pub(super) fn finish(self) -> (NodeArray<N>, [OperationCache; 2]) {
        let Manager {
            progress, threads, ..
        } = &self;
        progress.count("nodes made", (self.nodes().len() - self.old_nodes) as u64);
        progress.count("expansions", threads.total(|counts| &counts.expansions));
        let path = threads.total(|counts| &counts.dependent_batches);
        progress.count("dependent batches", path);
        for (which, cache) in self.caches.iter().enumerate() {
            let probes = threads.total(|counts| &counts.probes[which]);
            let hits = threads.total(|counts| &counts.hits[which]);
            if probes > 0 {
                progress.count_probes(cache.shape.name, probes, hits);
            }
        }
        (self.unique.nodes, self.caches)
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
    pub fn words(&self, id: NodeId) -> [u64; N] {
        self.unique.nodes.get(id)
    }

    /// Starts to load a node into the processor's cache.
    #[inline(always)]
    pub fn prefetch(&self, id: NodeId) {
        self.unique.nodes.prefetch(id);
    }

    /// Finds or adds each node, and gives `each` its place in the slice and its id. A node is given
    /// as ids, or as plain words if it has data on its edges. A word of data has 32 bits.
    #[inline]
    pub fn make<W: Copy + Into<u64>>(
        &self,
        nodes: &[[W; N]],
        mut each: impl FnMut(usize, NodeId),
    ) -> Result<(), Halt> {
        for (batch, nodes) in nodes.chunks(PREFETCHES).enumerate() {
            let ids = self.unique.make(nodes).map_err(|Full| Halt::Full)?;
            for (place, id) in ids.iter().copied().enumerate() {
                each(batch * PREFETCHES + place, id);
            }
        }
        Ok(())
    }

    /// The ids of these nodes, adding those that are new.
    pub fn make_all(&self, nodes: &[[NodeId; N]]) -> Result<Vec<NodeId>, Halt> {
        let mut ids = vec![NodeId::default(); nodes.len()];
        self.share(nodes, &mut ids, 16 * PREFETCHES, &|nodes, ids| {
            self.make(nodes, |place, id| ids[place] = id)
        })?;
        Ok(ids)
    }

    /// Shares work on a list among the threads, in pieces of at most `most` items. `work` writes a
    /// result for each item of its piece.
    pub fn share<R: Sync, A: Send>(
        &self,
        items: &[R],
        results: &mut [A],
        most: usize,
        work: &(impl Fn(&[R], &mut [A]) -> Result<(), Halt> + Sync),
    ) -> Result<(), Halt> {
        if items.len() <= most.max(1) {
            return work(items, results);
        }
        self.threads.split(items, results, &|items, results| {
            self.share(items, results, most, work)
        })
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
        if requests.len() > PROBED_PER_EXPANDED * self.batch {
            self.threads.split(requests, answers, &|requests, answers| {
                self.apply(op, requests, answers)
            })
        } else if requests.is_empty() {
            Ok(())
        } else {
            let entries = &self.caches[usize::from(O::WIDE)].entries;
            with_cache!(entries, cache => self.apply_in(cache, op, requests, answers))
        }
    }

    #[inline(never)]
    fn apply_in<O: Operation<N>, C: Cache>(
        &self,
        cache: &C,
        op: &O,
        requests: &[O::Request],
        answers: &mut [O::Answer],
    ) -> Result<(), Halt> {
        vectorised(
            #[inline(always)]
            || self.apply_batch(cache, op, requests, answers),
        )
    }

    /// Answers a batch that is not empty, and is small enough to probe together.
    ///
    /// Whether a request is trivial, hits or repeats is as good as random, so no loop here branches
    /// on that.
    #[inline(always)]
    fn apply_batch<O: Operation<N>, C: Cache>(
        &self,
        cache: &C,
        op: &O,
        requests: &[O::Request],
        answers: &mut [O::Answer],
    ) -> Result<(), Halt> {
        // Answer the trivial requests, and list the others.
        let mut asked = List::with_capacity(requests.len());
        for (place, (&request, answer)) in requests.iter().zip(answers.iter_mut()).enumerate() {
            let (is_known, known, request, shift) = op.triage(request).flat(request);
            *answer = known;
            let one = Asked {
                request,
                place: place as u16,
                shift,
            };
            asked.push_if(!is_known, one);
        }
        if asked.is_empty() {
            return Ok(());
        }

        // Start to load all their cache entries before reading any.
        let mut probes = List::with_capacity(asked.len());
        for one in asked.iter() {
            let probe = cache.probe(op.key(one.request));
            cache.prefetch(C::slot(probe));
            probes.push(probe);
        }

        // Answer those that the cache knows, and list the places in `asked` of the others.
        let mut missed = List::with_capacity(asked.len());
        for (place, (one, &probe)) in asked.iter().zip(probes.iter()).enumerate() {
            let (is_hit, cached) = cache.get(probe);
            answers[usize::from(one.place)] = op.adjust(cached.into(), one.shift);
            missed.push_if(!is_hit, place as u16);
        }
        let counts = self.threads.own_counts();
        counts.probes[usize::from(O::WIDE)].add(asked.len());
        counts.hits[usize::from(O::WIDE)].add(asked.len() - missed.len());
        counts.dependent_batches.add(1);
        if missed.is_empty() {
            return Ok(());
        }

        // Drop the repeats. `expansion` has, for each place that missed, the place of its
        // expansion. `recent` is a small hash table with one more than the place of the last miss
        // in each slot, and finds most repeats.
        let mask = 4 * missed.len().next_power_of_two() - 1;
        let mut lists = List::filled(asked.len() + mask + 1, 0u16);
        let (expansion, recent) = lists.split_at_mut(asked.len());
        let mut distinct = List::with_capacity(missed.len());
        for place in missed.iter().copied().map(usize::from) {
            let request = asked[place].request;
            op.prefetch(self, request);
            let probe = probes[place];
            let last = std::mem::replace(&mut recent[C::slot(probe) & mask], place as u16 + 1);
            let earlier = usize::from(last.saturating_sub(1));
            let repeats = (last != 0) & C::is_same(probes[earlier], probe);
            expansion[place] =
                select_unpredictable(repeats, expansion[earlier], distinct.len() as u16);
            distinct.push_if(!repeats, request);
        }
        counts.expansions.add(distinct.len());

        // Expand what is left, and remember the answers.
        let mut found = List::filled(distinct.len(), O::Answer::default());
        self.expand(op, &distinct, &mut found)?;
        // By now their entries have left the processor's cache.
        for &place in missed.iter() {
            cache.prefetch(C::slot(probes[usize::from(place)]));
        }
        for place in missed.iter().copied().map(usize::from) {
            let answer = found[usize::from(expansion[place])];
            cache.put(probes[place], answer.into());
            let one = &asked[place];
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
        if count > self.batch || (count >= 2 * O::GRAIN && self.threads.one_needs_work()) {
            return self.threads.split(requests, answers, &|requests, answers| {
                self.expand(op, requests, answers)
            });
        }
        self.progress.check().map_err(|_| Halt::Stopped)?;
        vectorised(
            #[inline(always)]
            || op.expand(self, requests, answers),
        )
    }
}
