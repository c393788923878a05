//! Pareto optimality: whether one player could get more while the other gets no less.

use num_bigint::BigInt;
use num_rational::BigRational;

use super::Game;

/// The Pareto frontier of the payoffs that the players can reach together.
pub(super) struct Frontier {
    /// The cells that no other improves on, from the row player's best to the column player's best.
    cells: Vec<Cell>,
    /// Their convex hull: those that no lottery between two others improves on or equals.
    hull: Vec<Cell>,
}

#[derive(Clone)]
struct Cell {
    place: [usize; 2],
    payoffs: [BigRational; 2],
}

impl Frontier {
    pub fn new(game: &Game) -> Frontier {
        let [first, second] = &game.numerators;
        let point = |&[row, column]: &[usize; 2]| -> [&BigInt; 2] {
            [first.at(row, column), second.at(column, row)]
        };
        let places =
            (0..first.rows).flat_map(|row| (0..first.columns).map(move |column| [row, column]));
        let cells: Vec<_> = undominated(places.collect(), point)
            .into_iter()
            .map(|place| Cell {
                place,
                payoffs: game.payoffs(place[0], place[1]),
            })
            .collect();
        let mut hull: Vec<Cell> = Vec::new();
        for cell in &cells {
            while let [.., before, last] = &hull[..]
                && !is_beyond(&last.payoffs, &before.payoffs, &cell.payoffs)
            {
                hull.pop();
            }
            hull.push(cell.clone());
        }
        Frontier { cells, hull }
    }

    /// A cell that improves on these payoffs, or else two between which a lottery does, or else
    /// none.
    pub fn better_than(&self, payoffs: &[BigRational; 2]) -> Vec<[usize; 2]> {
        let no_worse_for_row =
            |cells: &[Cell]| cells.partition_point(|cell| cell.payoffs[0] >= payoffs[0]);
        let best_for_column = self.cells[..no_worse_for_row(&self.cells)].last();
        if let Some(cell) = best_for_column
            && cell.payoffs[1] >= payoffs[1]
            && cell.payoffs != *payoffs
        {
            return vec![cell.place];
        }
        match self.hull[no_worse_for_row(&self.hull).saturating_sub(1)..] {
            [ref right, ref left, ..] if is_beyond(payoffs, &left.payoffs, &right.payoffs) => {
                vec![right.place, left.place]
            }
            _ => Vec::new(),
        }
    }
}

/// Whether a point is strictly on the right of the line from `start` to `end`.
fn is_beyond(point: &[BigRational; 2], start: &[BigRational; 2], end: &[BigRational; 2]) -> bool {
    (&point[0] - &start[0]) * (&end[1] - &start[1])
        > (&point[1] - &start[1]) * (&end[0] - &start[0])
}

/// The first item at each point that no other point improves on, from the highest first coordinate
/// down.
pub(super) fn undominated<T, P: Ord>(mut items: Vec<T>, point: impl Fn(&T) -> [P; 2]) -> Vec<T> {
    items.sort_by_key(|item| std::cmp::Reverse(point(item)));
    items.dedup_by(|item, kept| point(item)[1] <= point(kept)[1]);
    items
}
