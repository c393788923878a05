//! Makes room in a full unique table: collects the garbage, and grows if the budget allows. The
//! caches keep every entry whose nodes are kept.

use foregone_core::{job::Job, rules::Result};

use super::{
    cache::OperationCache,
    live::LiveNodes,
    node_array::NodeArray,
    plan::Roots,
    sizing::{Budget, Sizes, room_to_work},
};

/// One garbage collection. Run its methods on the job's threads.
pub struct Collector<'a> {
    pub budget: &'a Budget,
    pub job: &'a Job,
    /// The steps that have been completed since the last collection.
    pub steps: usize,
}

impl Collector<'_> {
    /// Compacts `nodes`, in place or into a larger array, and renumbers `state` and the caches.
    /// Even if it fails, `state` and `nodes` still belong together.
    pub fn collect<const N: usize>(
        &self,
        nodes: &mut NodeArray<N>,
        caches: [OperationCache; 2],
        state: &mut impl Roots,
    ) -> Result<[OperationCache; 2]> {
        let [mut narrow, mut wide] = caches;
        narrow.retire();
        wide.retire();
        let needed = LiveNodes::of(nodes, self.budget.shape.branches, state)?;
        let sizes = self.larger_sizes(nodes, needed.count);
        let capacity = sizes.map_or(nodes.capacity(), |sizes| sizes.nodes);
        if room_to_work(needed.count) > capacity {
            return Err(self.job.out_of_memory("the diagram"));
        }

        // The answers in the wide cache cost the most, so their nodes stay if that leaves room.
        let mut live = needed;
        if sizes.is_some() || self.steps > 0 {
            let useful = self.with_answers(&live, nodes, &wide)?;
            let has_room = useful.count + useful.count / 3 <= capacity
                && nodes.bytes(nodes.capacity() + useful.count) <= self.budget.bytes;
            if has_room {
                live = useful;
            }
        }

        let Some(sizes) = sizes else {
            live.compact(nodes, nodes);
            live.renumber(state);
            narrow.renumber(None, &live, self.job)?;
            wide.renumber(None, &live, self.job)?;
            return Ok([narrow, wide]);
        };

        // The old caches are kept only if they fit beside all that is made meanwhile.
        let old_bytes = narrow.size.bytes() + wide.size.bytes();
        let meanwhile = nodes.bytes(nodes.capacity()).max(sizes.cache_bytes());
        let fits = old_bytes + meanwhile + nodes.bytes(sizes.nodes) <= self.budget.bytes;
        let old_caches = fits.then_some([narrow, wide]);

        // The system may refuse memory that the budget allows.
        let larger = NodeArray::new(sizes.nodes, nodes.numbering)?;
        live.compact(nodes, &larger);
        live.renumber(state);
        *nodes = larger;
        let caches = self.budget.caches(sizes)?;
        for (old, new) in old_caches.into_iter().flatten().zip(&caches) {
            old.renumber(Some(new), &live, self.job)?;
        }
        Ok(caches)
    }

    /// The needed nodes, and those that a retired entry of this cache reaches.
    fn with_answers<const N: usize>(
        &self,
        needed: &LiveNodes,
        nodes: &NodeArray<N>,
        cache: &OperationCache,
    ) -> Result<LiveNodes> {
        let mut live = needed.copy()?;
        cache.each_retired_id(self.job, &|ids| live.mark_from(nodes, ids))?;
        live.count_marks();
        Ok(live)
    }

    /// The sizes to grow to, if that is wanted and possible.
    fn larger_sizes<const N: usize>(&self, nodes: &NodeArray<N>, live: usize) -> Option<Sizes> {
        let capacity = nodes.capacity();
        // Where nearly all is garbage and many steps fit, collecting is enough.
        let is_large_enough = self.steps >= 8 && live < capacity / 16;
        let can_copy = nodes.bytes(capacity + live) <= self.budget.bytes;
        let sizes = self.budget.sizes(2.0 * capacity as f64, live)?;
        // A little more room is not worth the caches, unless there is no other way.
        let gain = if room_to_work(live) > capacity || self.steps == 0 {
            1
        } else {
            capacity / 4
        };
        (can_copy && !is_large_enough && sizes.nodes >= capacity + gain).then_some(sizes)
    }
}
