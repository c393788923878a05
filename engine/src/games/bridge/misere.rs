//! The first trick with every lead and every reply, resting on no theorem. The misère game needs it, and its diagrams
//! are so small that plain recursion will do.

use rustc_hash::FxHashMap;

use super::{
    edge::{Combine, Edge, FOLLOWER, LEADER, make_one},
    lead::{Outcomes, branches},
};
use crate::methods::diagram::{Core, Flow};

/// One size's recursion. The leader wants few tricks, and the follower wants the leader to take many.
pub struct FirstTrick<'a, 'b> {
    core: &'a Core<'b, 3>,
    leads: FxHashMap<[Edge; 3], Edge>,
    ducks: FxHashMap<Edge, Edge>,
}

impl FirstTrick<'_, '_> {
    /// The leader's tricks in the deals of `cards` a hand.
    pub fn solve(core: &Core<3>, outcomes: Outcomes, cards: u8) -> Flow<Edge> {
        FirstTrick { core, leads: FxHashMap::default(), ducks: FxHashMap::default() }.lead(
            outcomes,
            Edge::NONE,
            [cards; 2],
        )
    }

    /// The best lead among the cards still to come. `covered` is the best for the follower by a card already read.
    fn lead(&mut self, [won, lost]: Outcomes, covered: Edge, left: [u8; 2]) -> Flow<Edge> {
        let shift = if won.is_none() { covered.offset() } else { won.offset() };
        let key @ [won, lost, covered] = [won, lost, covered].map(|f| f.plus(-shift));
        if left[LEADER] == 0 || (won.is_none() && covered.is_none()) {
            return Ok(Edge::NONE);
        }
        if let Some(known) = self.leads.get(&key) {
            return Ok(known.plus(shift));
        }
        let (core, outcomes, after) = (self.core, branches(self.core, [won, lost]), covered.branches(self.core));
        let mut next = [Edge::NONE; 2];
        if left[FOLLOWER] > 0 {
            let covered = core.one(&Combine::<true>, [after[FOLLOWER], lost])?;
            next[FOLLOWER] = self.lead(outcomes[FOLLOWER], covered, [left[FOLLOWER] - 1, left[LEADER]])?;
        }
        let later = self.lead(outcomes[LEADER], after[LEADER], [left[FOLLOWER], left[LEADER] - 1])?;
        let here = core.one(&Combine::<true>, [covered, self.duck(won)?])?;
        next[LEADER] = core.one(&Combine::<false>, [later, here])?;
        let best = make_one(core, next, left)?;
        self.leads.insert(key, best);
        Ok(best.plus(shift))
    }

    /// The most that the follower can make of `f` by giving up any one of the cards still to come.
    fn duck(&mut self, f: Edge) -> Flow<Edge> {
        let (shift, f) = (f.offset(), f.plus(-f.offset()));
        if let Some(known) = self.ducks.get(&f).or(f.is_none().then_some(&f)) {
            return Ok(known.plus(shift));
        }
        let [follower, leader] = f.branches(self.core);
        let next = [self.core.one(&Combine::<true>, [f, self.duck(follower)?])?, self.duck(leader)?];
        let best = make_one(self.core, next, [f.left()[FOLLOWER] + 1, f.left()[LEADER]])?;
        self.ducks.insert(f, best);
        Ok(best.plus(shift))
    }
}
