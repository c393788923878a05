//! What a game of placing stones tells the solver and the reader.

use foregone_core::{
    job::{Job, Layout},
    methods::Statistics,
    rules::{Error, Side, Value, Verdict},
};

use super::{
    branch::{Branch, Pair},
    builder::Builder,
    gravity::Columns,
    region::{Region, StoneBoard},
    rules::Placing,
    table::StoneTable,
};
use crate::{node::NodeId, operation::Halt};

/// A forecast of a solve without a mirror. It sizes the first unique table, and no result depends on it.
#[derive(Clone, Copy)]
pub struct Estimate {
    /// The nodes that the table keeps.
    pub kept_nodes: f64,
    /// The nodes that are made on the way, garbage included.
    pub made_nodes: f64,
    /// The time on one thread, with memory to spare.
    pub seconds: f64,
    /// Whether these are guesses, and not fitted to measurements.
    pub rough: bool,
}

impl Estimate {
    /// The forecast if there is a mirror, by the savings measured on Hex.
    pub(super) fn with_mirror(self, is_mirrored: bool) -> Estimate {
        if !is_mirrored {
            return self;
        }
        Estimate {
            kept_nodes: 0.56 * self.kept_nodes,
            made_nodes: 0.47 * self.made_nodes,
            seconds: 0.45 * self.seconds,
            ..self
        }
    }
}

/// A game of placing stones that [`StoneSolver`](super::StoneSolver) can solve. Any empty cell, or
/// with gravity the lowest of any column, must be a legal move until the game is over.
///
/// A game that Black either wins or loses needs only [`StoneGame::ends`] and
/// [`StoneGame::is_monotone`]. Its constants are then 0, where White wins, and 1, where Black does.
/// The other items serve ties, distances and large boards.
pub trait StoneGame: StoneBoard {
    /// Whether it has tables with distances. Then it must give [`StoneGame::constants`],
    /// [`StoneGame::steps`] and [`StoneGame::value`] for them.
    const HAS_DISTANCE: bool = false;

    /// Whether its tables hold a list of questions. Then it may give [`StoneGame::askers`].
    const HAS_QUESTION_LIST: bool = false;

    /// Whether its functions give the results of finished games. If not, they may give anything
    /// there, and a lookup asks the rules. [`StoneGame::ends`] must then give each side the value of
    /// any move that ends the game.
    const STORES_FINISHED: bool = true;

    /// The name of [`StoneGame::cell_order`], for the setting `order`.
    const ORDER: &str = "usual";

    /// What Black, and then White, has without a move. Where the game is over, each function gives
    /// the result. Elsewhere it gives no more than that side gets by any move, so its worst value
    /// will do.
    ///
    /// The solver goes on filling cells after the game is over, so that must not change the result.
    fn ends(question: &Question<Self>, builder: &Builder) -> Result<Pair, Halt>;

    /// Whether an extra stone never harms its owner, and values do not depend on the number of
    /// moves left. Then dead cells and dominated moves are skipped. `false` is always safe.
    fn is_monotone(region: &Region<Self>) -> bool;

    /// The region's cells in the order that the diagram should read them. This matters more than
    /// anything else: keep the border between the cells read and the rest short. With gravity, it
    /// must go up each column in turn.
    fn cell_order(region: &Region<Self>) -> Vec<usize> {
        region.cells.clone()
    }

    /// Other orders that a user may choose by name.
    fn other_orders(_region: &Region<Self>) -> Vec<(&'static str, Vec<usize>)> {
        Vec::new()
    }

    /// The order of the checkpoints that do not record theirs, if there are any. It must stay as it
    /// is when [`StoneGame::cell_order`] changes.
    fn unrecorded_order(_region: &Region<Self>) -> Option<Vec<usize>> {
        None
    }

    /// The image of a cell under a reflection that, with the colours swapped, gives the same game.
    /// If the order has every cell next to its twin, the solve takes half the time and memory. No
    /// result depends on it.
    fn twin_cell(_region: &Region<Self>, _cell: usize) -> Option<usize> {
        None
    }

    /// The number of values.
    fn constants(_region: &Region<Self>) -> u32 {
        2
    }

    /// What a move by Black, and by White, makes of each constant. `None` if moves change no value.
    fn steps(_region: &Region<Self>) -> Option<[Vec<NodeId>; 2]> {
        None
    }

    /// The value for `mover` that a constant stands for. `None`: the next question must tell.
    #[inline]
    fn value(question: &Question<Self>, constant: u32, mover: Side) -> Option<Value> {
        let winner = if constant > 0 {
            question.asker
        } else {
            !question.asker
        };
        Some(Value::of(if winner == mover { 1 } else { -1 }))
    }

    /// The value of a position that no question tells.
    fn undecided(_region: &Region<Self>, _at: &Self::Position) -> Value {
        Value::of(0)
    }

    /// The player who is Black in each question, in the order that a lookup asks them. There is at
    /// least one. A game with ties can ask "can this player force a win?" of each player, which
    /// takes far fewer nodes than one function with three values.
    fn askers(_region: &Region<Self>) -> Vec<Side> {
        vec![Side::First]
    }

    /// Whether the questions differ only by a swap of the colours, so that one solution serves all.
    fn is_symmetric(_region: &Region<Self>) -> bool {
        false
    }

    /// A forecast of the solve.
    fn estimate(region: &Region<Self>) -> Estimate {
        let kept_nodes = 50.0 + 1.8f64.powi(region.cells.len() as i32);
        Estimate {
            kept_nodes,
            made_nodes: (5.0 * kept_nodes).min(1e6),
            seconds: 1e-5 * kept_nodes,
            rough: true,
        }
    }

    /// Adds to the layout of a checkpoint any choice of the game's own that the solve depends on.
    fn layout(_region: &Region<Self>, layout: Layout) -> Layout {
        layout
    }

    /// How many of the `slots` of its listing an audit checks against the rules, beside its proof.
    fn audit_draws(slots: usize) -> usize {
        slots.min(200_000)
    }

    /// The positions of a table, counted by result. By default they are all the colourings of
    /// alternate play, and the first question must tell every value. A game with gravity has no
    /// default, and counts with [`Reachable`](super::Reachable).
    fn statistics(
        region: &Region<Self>,
        table: &StoneTable,
        job: &Job,
    ) -> Result<Statistics, Error> {
        let refusal =
            || Error::Refused(format!("{} cannot count its positions", region.game.name()));
        if Self::HAS_GRAVITY {
            return Err(refusal());
        }
        let question = Question::new(region, Self::askers(region)[0]);
        let mut counts = Vec::new();
        for mover in Side::BOTH {
            let colourings = region.colourings(question.asker, mover);
            for leaf in table.count(colourings, table.root(0, question.colour(mover)), job)? {
                let value = Self::value(&question, table.constant(leaf.node)?, mover);
                let value = value.ok_or_else(refusal)?;
                counts.push((Verdict::of(value), leaf.count.into()));
            }
        }
        let from = match &table.table().label().from {
            Some(from) => format!(" from '{from}'"),
            None => String::new(),
        };
        let population = format!("the colourings of alternate play{from}, finished games included");
        Ok(Statistics::new(population, counts))
    }
}

/// One function on a region. Its asker is Black in the diagram, whichever player it is in the game.
pub struct Question<'a, G: StoneGame> {
    /// The positions that it is about.
    pub region: &'a Region<G>,
    /// The player who maximises.
    pub asker: Side,
    /// Whether it is asked by the proof of a table. A game that can state its rules in two ways
    /// should give the proof the way that the solver does not use.
    pub is_for_proof: bool,
}

impl<'a, G: StoneGame> Question<'a, G> {
    /// Whether a table holds a list of solutions, even if there is only one.
    pub(super) const IS_LISTED: bool = G::HAS_QUESTION_LIST || G::HAS_GRAVITY;

    /// The question of this asker.
    #[inline]
    pub fn new(region: &'a Region<G>, asker: Side) -> Question<'a, G> {
        Question {
            region,
            asker,
            is_for_proof: false,
        }
    }

    /// The questions that a table holds the solutions of.
    pub fn to_solve(region: &'a Region<G>) -> Vec<Question<'a, G>> {
        let mut askers = G::askers(region);
        if G::is_symmetric(region) {
            askers.truncate(1);
        }
        askers
            .into_iter()
            .map(|asker| Question::new(region, asker))
            .collect()
    }

    /// A player's colour in the diagram. It is its own inverse.
    #[inline]
    pub fn colour(&self, side: Side) -> Side {
        if side == self.asker {
            Side::First
        } else {
            Side::Second
        }
    }

    /// The branch of a player's stones.
    pub fn branch(&self, side: Side) -> Branch {
        Branch::of(Some(self.colour(side)))
    }
}

impl<G: StoneGame> Placing for Question<'_, G> {
    fn cells(&self) -> usize {
        self.region.cells.len()
    }

    fn columns(&self) -> Option<Columns> {
        self.region.columns()
    }

    fn constants(&self) -> u32 {
        G::constants(self.region)
    }

    fn ends(&self, builder: &Builder) -> Result<Pair, Halt> {
        G::ends(self, builder)
    }

    fn steps(&self) -> Option<[Vec<NodeId>; 2]> {
        G::steps(self.region)
    }

    fn is_monotone(&self) -> bool {
        G::is_monotone(self.region)
    }

    fn expected_nodes(&self, is_mirrored: bool) -> f64 {
        G::estimate(self.region).with_mirror(is_mirrored).made_nodes
    }
}
