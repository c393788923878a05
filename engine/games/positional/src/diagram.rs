//! A positional game for the diagram method.
//!
//! A diagram answers one question: can this side force a win by a completed set? A game with ties
//! asks it of each side, and on an empty board the two are one diagram with the colours swapped.
//! That is far smaller than a diagram of all three results.
//!
//! The constant 0 is no, and the top one is yes. With distance, yes is the top constant minus the
//! number of stones that the side who will complete a set has yet to place. Any other game goes on
//! until the board is full.

use foregone_core::{
    job::{Job, Layout},
    methods::Statistics,
    rules::{Error, Side, Value},
};
use foregone_diagram::{
    Halt, NodeId,
    placing::{AnySet, Builder, Estimate, Pair, Question, Region, StoneGame, StoneTable},
};

use super::{
    order,
    rules::{BLACK, Cells, Position, Positional, WHITE},
    statistics,
};

impl StoneGame for Positional {
    const HAS_DISTANCE: bool = true;
    const HAS_QUESTION_LIST: bool = true;

    /// Where both sides hold a set, the mover is taken to have won. Then no later move changes the
    /// value of a finished game.
    fn ends(question: &Question<Self>, builder: &Builder) -> Result<Pair, Halt> {
        let region = question.region;
        let top = top(region);
        let test = |side, with_empty, values: [u32; 2]| {
            let test = AnySet {
                stone: question.branch(side),
                with_empty,
                values: values.map(NodeId::constant),
            };
            builder.any_set(test, &order::needed_places(region, side))
        };
        let holds = |side, values| test(side, false, values);
        let could_hold = |side, values| test(side, true, values);

        // The asker wins when this side completes a set.
        let completer = region.game.winner(question.asker);
        let is_possible = could_hold(completer, [0, top])?;
        let is_not_too_late = holds(!completer, [top, 0])?;
        let mut at_most = builder.min(is_possible, is_not_too_late)?;
        if region.distance && region.game.misere {
            // `steps` leaves the top alone, so the stone that completes a set is counted here.
            at_most = builder.min(at_most, holds(completer, [top - 1, top])?)?;
        }
        let at_least = holds(completer, [0, top])?;
        Ok([at_least, at_most])
    }

    /// A distance counts only the winner's stones, so neither another stone nor having the move
    /// ever makes a win slower.
    fn is_monotone(region: &Region<Self>) -> bool {
        !region.game.misere
    }

    fn cell_order(region: &Region<Self>) -> Vec<usize> {
        order::of_region(region)
    }

    fn other_orders(region: &Region<Self>) -> Vec<(&'static str, Vec<usize>)> {
        vec![("listed", region.cells.clone())]
    }

    fn unrecorded_order(region: &Region<Self>) -> Option<Vec<usize>> {
        order::is_original().then(|| order::of_region(region))
    }

    fn constants(region: &Region<Self>) -> u32 {
        top(region) + 1
    }

    fn steps(region: &Region<Self>) -> Option<[Vec<NodeId>; 2]> {
        if !region.distance {
            return None;
        }
        let top = top(region);
        let misere = region.game.misere;
        let one_stone_later = |constant: u32| {
            let is_fixed = constant <= 1 || (misere && constant == top);
            if is_fixed { constant } else { constant - 1 }
        };
        let counted = (0..=top)
            .map(one_stone_later)
            .map(NodeId::constant)
            .collect();
        let free = (0..=top).map(NodeId::constant).collect();
        Some(if misere {
            [free, counted]
        } else {
            [counted, free]
        })
    }

    #[inline]
    fn value(question: &Question<Self>, constant: u32, mover: Side) -> Option<Value> {
        if constant == 0 {
            return None;
        }
        let region = question.region;
        let stones = top(region) - constant;
        let mover_completes = region.game.winner(question.asker) == mover;
        let plies = if mover_completes {
            (2 * stones).saturating_sub(1)
        } else {
            2 * stones
        };
        let margin = if question.asker == mover { 1 } else { -1 };
        Some(Value::after(margin, plies).keeping(region.distance))
    }

    fn undecided(region: &Region<Self>, at: &Position) -> Value {
        let empty = region.game.empty_cells(at).count_ones() as usize;
        region
            .game
            .value_when_filled(at.mover, empty)
            .keeping(region.distance)
    }

    /// The sides that may win by a completed set.
    fn askers(region: &Region<Self>) -> Vec<Side> {
        let game = &region.game;
        if game.breaker {
            vec![game.winner(BLACK)]
        } else {
            vec![game.winner(BLACK), game.winner(WHITE)]
        }
    }

    fn is_symmetric(region: &Region<Self>) -> bool {
        region.base.filled() == 0
    }

    /// For anything but a whole grid it is a guess, and a modest one.
    fn estimate(region: &Region<Self>) -> Estimate {
        let guess = dense_nodes(region.cells.len()).min(1e6);
        let nodes = match grid_nodes(&region.game) {
            Some(whole) if region.base.filled() == 0 => whole,
            Some(whole) => whole.min(guess),
            None => guess,
        };
        let for_distance = if region.distance { 1.4 } else { 1.0 };
        let kept_nodes = nodes * for_distance + 50.0;
        Estimate {
            kept_nodes,
            made_nodes: 5.0 * kept_nodes,
            seconds: 3.5e-6 * kept_nodes,
            rough: false,
        }
    }

    fn layout(region: &Region<Self>, layout: Layout) -> Layout {
        let questions = Question::to_solve(region);
        let sides: Vec<usize> = questions
            .iter()
            .map(|question| question.asker.index())
            .collect();
        let original_sides = [BLACK, WHITE].map(|side| region.game.winner(side).index());
        layout.with("order of sides", &sides, original_sides.get(..sides.len()))
    }

    fn audit_draws(slots: usize) -> usize {
        slots.min(50_000)
    }

    fn statistics(
        region: &Region<Self>,
        table: &StoneTable,
        job: &Job,
    ) -> Result<Statistics, Error> {
        statistics::of_diagram(region, table, job)
    }
}

/// The greatest constant.
#[inline]
fn top(region: &Region<Positional>) -> u32 {
    if region.distance {
        region.cells.len() as u32 + 1
    } else {
        1
    }
}

/// The nodes for so many cells that sets cross from end to end.
fn dense_nodes(cells: usize) -> f64 {
    (0.87 * cells as f64 - 2.7).exp()
}

/// About how many nodes the diagram of a whole grid keeps, fitted to boards of up to 24 cells. They
/// multiply with each cell until the board is about two lines long, and from there only add up.
pub fn grid_nodes(game: &Positional) -> Option<f64> {
    let Cells::Grid(squares) = game.board.cells else {
        return None;
    };
    let length = game
        .board
        .sets
        .first()
        .map_or(usize::MAX, |set| set.count_ones() as usize);
    let narrow = squares.rows.min(squares.columns);
    let for_misere = |factor: f64| if game.misere { factor } else { 1.0 };
    if narrow < length {
        // Every line then runs the long way, and the rows are nearly separate games.
        return Some(100.0 * game.size as f64 * for_misere(3f64.powi(narrow as i32)));
    }
    let multiplying = game.size.min(narrow * (2 * length - 2));
    let for_the_rest = 1.0 + 1.2 * (game.size - multiplying) as f64;
    if length > 3 {
        Some(dense_nodes(multiplying) * for_the_rest * for_misere(2.5))
    } else {
        Some((0.53 * multiplying as f64 + 2.0).exp() * for_the_rest * for_misere(7.0))
    }
}
