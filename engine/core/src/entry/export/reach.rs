//! Which of a table's positions play can reach from the position that the table starts from.

use rustc_hash::FxHashSet;

use crate::{
    entry::{
        dynamic::{DynPopulation, DynRules, Position, PositionRef},
        known::set_up,
    },
    job::Job,
    rules::{Advice, Error, Label, Result, text},
};

/// About the memory that the walk takes for each position, besides its text and itself.
const ENTRY_BYTES: usize = 120;
/// Positions that one thread expands at a time.
const BATCH: usize = 256;

/// A test of whether a position can be reached, by the cheapest exact means.
pub(super) enum Reach {
    /// The table lists only such positions, or the game has no start, so play may begin anywhere.
    Everywhere,
    /// The game can tell what follows from this position.
    From(Position),
    /// The text of each, as found by playing every move.
    Listed(FxHashSet<String>),
}

impl Reach {
    pub fn new(
        rules: &dyn DynRules,
        label: &Label,
        population: &dyn DynPopulation,
        job: &Job,
    ) -> Result<Reach> {
        let first = match &label.from {
            Some(from) => Some(rules.read(from)?),
            None => rules.start(),
        };
        let Some(first) = first else {
            return Ok(Reach::Everywhere);
        };
        // The twin of a reachable position is reachable if the first position is its own twin.
        if population.is_closure() && rules.twins(first.as_ref()).count() == 0 {
            return Ok(Reach::Everywhere);
        }
        if rules.leads_to(first.as_ref(), first.as_ref()).is_some() {
            return Ok(Reach::From(first));
        }
        walk(rules, first, job).map(Reach::Listed)
    }

    pub fn includes(&self, rules: &dyn DynRules, at: PositionRef) -> bool {
        match self {
            Reach::Everywhere => true,
            Reach::From(first) => rules.leads_to(first.as_ref(), at) == Some(true),
            Reach::Listed(reached) => reached.contains(&set_up(rules, at)),
        }
    }
}

/// Breadth-first search.
fn walk(rules: &dyn DynRules, first: Position, job: &Job) -> Result<FxHashSet<String>> {
    let mut reached = FxHashSet::from_iter([set_up(rules, first.as_ref())]);
    let mut bytes = 0;
    let mut frontier = vec![first];
    while !frontier.is_empty() {
        let mut next_frontier = Vec::new();
        for round in frontier.chunks(BATCH * job.threads()) {
            job.check_stopped()?;
            let activity = format!("{} reachable positions", text::grouped(reached.len()));
            job.progress().advance(activity, 0.0);
            let expand = |batch| new_children(rules, batch, &reached);
            for (shown, child) in job.map(round.chunks(BATCH), expand)?.into_iter().flatten() {
                let size = shown.capacity() + rules.heap_bytes(child.as_ref());
                if reached.insert(shown) {
                    bytes += (ENTRY_BYTES + rules.position_bytes() + size) as u64;
                    next_frontier.push(child);
                }
            }
            if bytes > job.usable_memory() {
                let error = job.out_of_memory("the reachable positions");
                return Err(error.advised(Advice::give("method", &["sweep"])));
            }
        }
        frontier = next_frontier;
    }
    Ok(reached)
}

/// The positions after each move that are not among those reached, each with its text.
fn new_children(
    rules: &dyn DynRules,
    parents: &[Position],
    reached: &FxHashSet<String>,
) -> Result<Vec<(String, Position)>> {
    let mut children = Vec::new();
    for at in parents.iter().map(Position::as_ref) {
        if rules.is_crowded(at) {
            let error = Error::Refused(format!(
                "finding reachable positions plays every move, and {} has too many to list",
                text::quote(&rules.show(at))
            ));
            return Err(error.advised(Advice::Omit(vec!["reachable".into()])));
        }
        let moves = rules.legal_moves(at);
        for index in 0..moves.len() {
            let child = rules.play(at, &moves, index).next;
            let shown = set_up(rules, child.as_ref());
            if !reached.contains(&shown) {
                children.push((shown, child));
            }
        }
    }
    Ok(children)
}
