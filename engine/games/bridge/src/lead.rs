//! The leader's best first trick, from the values of the deals with one card fewer.
//!
//! A higher card never takes fewer tricks. So the follower either *covers*, winning the trick with
//! the lowest card that can, or *ducks*, playing their lowest card. Cards in sequence are
//! equivalent, so the leader need only try the highest card of all, and each card that is just
//! under one of the follower's. The table's audit checks the result without using either fact.

use std::hint::select_unpredictable;

use foregone_diagram::{Halt, Key, List, Manager, Operation, Triage};
use rustc_hash::FxHashMap;

use super::edge::{
    Combine, DUCK, Edge, FOLLOWER, LEAD, LEADER, Wanted, edges_are_answers, key, make,
};

/// Applies a total function to the deal without the follower's lowest card.
pub struct Duck;

impl Operation<3> for Duck {
    type Request = Edge;
    const WIDE: bool = true;
    const GRAIN: usize = 32;
    edges_are_answers!();

    #[inline(always)]
    fn triage(&self, f: Edge) -> Triage<Edge, Edge, i8> {
        if f.is_none() {
            Triage::Known(f)
        } else {
            Triage::Ask(f.plus(-f.offset()), f.offset())
        }
    }

    #[inline(always)]
    fn key(&self, f: Edge) -> Key {
        key(DUCK, Edge::NONE.node(), f)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, f: Edge) {
        manager.prefetch(f.node());
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Edge],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let children = List::of(requests.iter().map(|f| f.branches(manager)));
        let mut results = List::filled(2 * requests.len(), Edge::NONE);
        manager.apply(self, children.as_flattened(), &mut results)?;
        let ducked = |(place, &f): (usize, &Edge)| {
            let follower = if children[place][FOLLOWER].is_none() {
                f
            } else {
                results[2 * place + FOLLOWER]
            };
            Wanted {
                place,
                branches: [follower, results[2 * place + LEADER]],
                is_total: true,
            }
        };
        make(manager, requests.iter().enumerate().map(ducked), answers)
    }
}

/// The leader's tricks after winning the first, and after losing it, as functions of the cards that
/// are then left.
pub type Outcomes = [Edge; 2];

/// The best lead of a card just under one of the follower's.
pub struct Lead<'a> {
    /// The answers to all requests with one card fewer to come, if they are known.
    pub known: Option<&'a FxHashMap<Outcomes, Edge>>,
}

/// The requests after a card of the follower's, and after a card of the leader's.
#[inline(always)]
pub fn branches(manager: &Manager<3>, [won, lost]: Outcomes) -> [Outcomes; 2] {
    let won = won.branches(manager);
    let lost = lost.branches(manager);
    [[won[FOLLOWER], lost[FOLLOWER]], [won[LEADER], lost[LEADER]]]
}

/// A request without the offset that its two functions share.
#[inline(always)]
pub fn normal([won, lost]: Outcomes) -> Outcomes {
    [won.plus(-won.offset()), lost.plus(-won.offset())]
}

/// The follower's two replies to a lead, or neither if the lead cannot beat `lower_leads`.
#[inline(always)]
fn replies(covered: Edge, ducked: Edge, lower_leads: Edge) -> [Edge; 2] {
    let is_useless =
        lower_leads.is_above(covered) | (!ducked.is_none() & lower_leads.is_above(ducked));
    [covered, ducked].map(|reply| select_unpredictable(is_useless, Edge::NONE, reply))
}

impl Operation<3> for Lead<'_> {
    type Request = Outcomes;
    const WIDE: bool = true;
    const GRAIN: usize = 2;

    edges_are_answers!();

    #[inline(always)]
    fn triage(&self, request @ [won, _]: Outcomes) -> Triage<Edge, Outcomes, i8> {
        if won.is_none() {
            return Triage::Known(won);
        }
        match self.known.and_then(|answers| answers.get(&normal(request))) {
            Some(answer) => Triage::Known(answer.plus(won.offset())),
            None => Triage::Ask(normal(request), won.offset()),
        }
    }

    #[inline(always)]
    fn key(&self, [won, lost]: Outcomes) -> Key {
        key(LEAD, won.node(), lost)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, [won, lost]: Outcomes) {
        manager.prefetch(won.node());
        manager.prefetch(lost.node());
    }

    #[inline(always)]
    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Outcomes],
        answers: &mut [Edge],
    ) -> Result<(), Halt> {
        let children = List::of(requests.iter().map(|&request| branches(manager, request)));
        let mut later = List::filled(requests.len(), [Edge::NONE; 2]);
        manager.apply(self, children.as_flattened(), later.as_flattened_mut())?;
        for later in later.iter() {
            manager.prefetch(later[FOLLOWER].node());
        }
        let won = List::of(children.iter().map(|children| children[FOLLOWER][0]));
        let mut best = List::filled(requests.len(), Edge::NONE);
        manager.apply(&Duck, &won, &mut best)?;

        // After a follower's card and then a leader's, that card may be led: it is covered, or the
        // follower ducks.
        let mut under = List::of(later.iter().map(|later| later[FOLLOWER].branches(manager)));
        let replies = requests
            .iter()
            .zip(best.iter())
            .zip(under.iter())
            .map(|((&[_, lost], &ducked), under)| replies(lost, ducked, under[LEADER]));
        let mut pairs = List::of(replies);
        manager.apply(&Combine::<false>, &pairs, &mut best)?;
        for ((pair, under), &here) in pairs.iter_mut().zip(under.iter()).zip(best.iter()) {
            *pair = [under[LEADER], here];
        }
        manager.apply(&Combine::<true>, &pairs, &mut best)?;

        let mut changed = List::with_capacity(requests.len());
        for (place, (under, &best)) in under.iter_mut().zip(best.iter()).enumerate() {
            changed.push_if(under[LEADER] != best, place);
            under[LEADER] = best;
            answers[place] = later[place][FOLLOWER];
        }
        let wanted = changed.iter().map(|&place| {
            let branches @ [follower, leader] = under[place];
            Wanted {
                place,
                branches,
                is_total: (won[place].is_none() | follower.is_total()) & leader.is_total(),
            }
        });
        make(manager, wanted, answers)?;

        for (later, &under) in later.iter_mut().zip(&*answers) {
            later[FOLLOWER] = under;
        }
        let wanted = later.iter().enumerate().map(|(place, &branches)| Wanted {
            place,
            branches,
            is_total: branches[FOLLOWER].is_total() & branches[LEADER].is_total(),
        });
        make(manager, wanted, answers)
    }
}
