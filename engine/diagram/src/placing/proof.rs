//! Proves a solved pair on the diagram itself: at every colouring, each value must equal its
//! one-move back-up, the best of the values one move later.
//!
//! Every move fills a cell, so only the true values have that property. The back-up is built in one
//! pass over the finished functions. It uses no subgames, no strides, no symmetry and none of
//! the facts about monotone games.

use foregone_core::{
    job::Job,
    rules::{Error, Side},
};
use serde::{Deserialize, Serialize};

use super::{
    branch::{Branch, Pair},
    builder::Builder,
    gravity::Columns,
    mirror::Mirror,
    rules::{Moves, Placing},
};
use crate::{
    cache::CacheShape,
    driver,
    join::{Join, Operands},
    key::{Key, Opcode},
    manager::Manager,
    node::NodeId,
    operation::{Halt, Operation, Triage},
    plan::{Next, Roots, SolvePlan},
    sizing::Shape,
    stored::StoredDiagram,
};

const BEST_MOVE: Opcode = Opcode::new(3);

/// A position whose value is not its back-up.
pub struct Fault {
    pub mover: Side,
    /// What each cell holds.
    pub word: Vec<Branch>,
}

/// Proves that `roots` solve the game, or finds a position at which they do not.
pub fn find_fault(
    game: &dyn Placing,
    stored: StoredDiagram<3>,
    roots: Pair,
    mirror: Option<Mirror>,
    job: &Job,
) -> Result<Option<Fault>, Error> {
    let proof = Proof {
        game,
        columns: game.columns(),
        moves: Moves::new(game),
        roots,
        mirror,
        nodes: stored.len(),
        table_bytes: stored.table().bytes(),
    };
    job.progress().advance("proving", 0.0);
    let state = driver::run(&proof, stored, job)?;
    let mover = state.mover();
    Ok(state.faulty_word.map(|word| Fault { mover, word }))
}

/// The solve plan, with a step for each side to move. Its manager starts with the table's nodes.
struct Proof<'a> {
    game: &'a dyn Placing,
    columns: Option<Columns>,
    moves: Moves,
    roots: Pair,
    mirror: Option<Mirror>,
    /// The number of nodes in the table.
    nodes: usize,
    table_bytes: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct ProofState {
    roots: Pair,
    /// The mirror, until both roots are in the plain view.
    mirror: Option<Mirror>,
    proved_sides: usize,
    faulty_word: Option<Vec<Branch>>,
}

impl ProofState {
    /// The first side to move whose values are not proved.
    fn mover(&self) -> Side {
        Side::after(self.proved_sides)
    }
}

impl Roots for ProofState {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.iter_mut()
    }
}

impl Proof<'_> {
    /// The values with `side` to move, from the values with the other side to move.
    fn back_up(&self, manager: &Manager<3>, side: Side, mut after: NodeId) -> Result<NodeId, Halt> {
        let join = &self.moves.join;
        if let Some(steps) = &self.moves.steps {
            after = manager.apply_one(&steps[side], after)?;
        }
        let builder = Builder::new(manager, join.constants).with_gravity(self.columns.as_ref());
        let by_a_move = if self.columns.is_some() {
            builder.after_best_drop(side, after)?
        } else {
            let cells = self.game.cells() as u32;
            manager.apply_one(&BestMove { join, side, cells }, after)?
        };
        let ends = self.game.ends(&builder)?;
        manager.apply_one(join, Operands::best(side, ends[side], by_a_move))
    }

    /// A word at which two different functions differ.
    fn difference(&self, manager: &Manager<3>, mut f: NodeId, mut g: NodeId) -> Vec<Branch> {
        let mut word = Vec::new();
        while word.len() < self.game.cells() {
            let f_children = manager.node(f);
            let g_children = manager.node(g);
            let differs = |&branch: &Branch| f_children[branch] != g_children[branch];
            let branch = Branch::ALL
                .into_iter()
                .find(differs)
                .unwrap_or(Branch::Empty);
            f = f_children[branch];
            g = g_children[branch];
            let place = word.len();
            let next = self
                .columns
                .as_ref()
                .map_or(place + 1, |columns| columns.next(place, branch));
            word.resize(next, branch);
        }
        word
    }
}

impl SolvePlan<3> for Proof<'_> {
    type State = ProofState;

    fn shape(&self) -> Shape {
        Shape {
            branches: 3,
            constants: self.moves.join.constants,
            expected_nodes: if self.mirror.is_some() { 5.0 } else { 3.0 } * self.nodes as f64,
            // The table's own pages are resident too.
            state_bytes: self.table_bytes,
            narrow: CacheShape::for_joins(4.0),
            wide: CacheShape::UNUSED,
        }
    }

    fn begin(&self) -> ProofState {
        ProofState {
            roots: self.roots,
            mirror: self.mirror,
            proved_sides: 0,
            faulty_word: None,
        }
    }

    fn accepts(&self, _: &ProofState) -> bool {
        false
    }

    fn step(&self, manager: &Manager<3>, state: &mut ProofState, _: usize) -> Result<Next, Halt> {
        if let Some(mirror) = state.mirror {
            let root = &mut state.roots[Side::First];
            *root = mirror.reflect(manager, self.moves.join.constants, *root)?;
            state.mirror = None;
            return Ok(Next::Step("proving".into(), 0.05));
        }
        let side = state.mover();
        let expected = self.back_up(manager, side, state.roots[!side])?;
        if expected != state.roots[side] {
            state.faulty_word = Some(self.difference(manager, expected, state.roots[side]));
            return Ok(Next::Done);
        }
        state.proved_sides += 1;
        match side {
            Side::First => Ok(Next::Step("proving".into(), 0.5)),
            Side::Second => Ok(Next::Done),
        }
    }
}

/// The best that `side` gets by filling one of the last `cells` cells, given the function after the
/// move.
struct BestMove<'a> {
    join: &'a Join,
    side: Side,
    cells: u32,
}

impl Operation<3> for BestMove<'_> {
    type Request = NodeId;
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 2;

    #[inline(always)]
    fn triage(&self, f: NodeId) -> Triage<NodeId, NodeId, ()> {
        let worst = self.join.worst(self.side);
        if self.cells == 0 || f == worst {
            Triage::Known(worst)
        } else {
            Triage::Ask(f, ())
        }
    }

    #[inline(always)]
    fn key(&self, f: NodeId) -> Key {
        Key::unary(BEST_MOVE, 2 * self.cells + self.side.index() as u32, f)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, f: NodeId) {
        manager.prefetch(f);
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[NodeId],
        answers: &mut [NodeId],
    ) -> Result<(), Halt> {
        // Whatever the first cell holds, the move may be in a later one.
        let nodes: Vec<[NodeId; 3]> = requests.iter().map(|&f| manager.node(f)).collect();
        let in_later_cells = BestMove {
            cells: self.cells - 1,
            ..*self
        };
        let mut best = nodes.clone();
        manager.apply(
            &in_later_cells,
            nodes.as_flattened(),
            best.as_flattened_mut(),
        )?;

        // If it is empty, the move may also be there.
        let stone = Branch::of(Some(self.side));
        let mut choices = Vec::with_capacity(nodes.len());
        for (node, later) in nodes.iter().zip(&best) {
            choices.push(Operands::best(self.side, node[stone], later[Branch::Empty]));
        }
        for (node, chosen) in best.iter_mut().zip(manager.apply_all(self.join, &choices)?) {
            node[Branch::Empty] = chosen;
        }
        manager.make(&best, |place, id| answers[place] = id)
    }
}
