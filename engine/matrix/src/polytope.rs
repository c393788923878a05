//! A player's best-response polytope: the weights `x ≥ 0` against which none of the opponent's
//! replies earns more than 1.
//!
//! Scaled to sum to 1, a vertex is a mix, and its tight constraints are the best replies to it. Two
//! vertices, one of each player's, are an extreme equilibrium if each plays only best replies to
//! the other (Mangasarian).

use std::cmp::Ordering;

use foregone_core::{job::Job, rules::Result};
use num_bigint::BigInt;
use num_integer::Integer;

use super::{
    dictionary::Dictionary,
    grid::Grid,
    integers::Integers,
    mix::{Mix, common_factor},
};

pub(super) struct Polytope {
    /// The dictionary at the origin: a row for each reply, and a column for each strategy.
    origin: Integers,
}

/// A face of a polytope, or all of it.
pub(super) struct Face {
    pub root: Dictionary,
    /// For each variable, the strategy that it weighs, or `None` for the slack of a reply.
    strategies: Vec<Option<usize>>,
}

impl Face {
    /// The mix at a vertex other than the origin.
    pub fn mix(&self, vertex: &Dictionary) -> Mix {
        let weight = |(variable, row): (usize, usize)| {
            let strategy = self.strategies[variable]?;
            Some((strategy, vertex.weight(row)))
        };
        Mix::new(vertex.positive().filter_map(weight))
    }
}

impl Polytope {
    /// From the opponent's payoffs, which are over `denominator`.
    pub fn new(payoffs: &Grid, denominator: &BigInt) -> Polytope {
        // Positive payoffs make the polytope bounded. Shifting by an integer lets each row cancel
        // the factors of the denominator that only other rows need.
        let common = common_factor(&payoffs.cells);
        let shift = (1 - (payoffs.range().0 / &common).div_floor(denominator)) * denominator;
        let mut cells = vec![BigInt::from(1); payoffs.columns + 1];
        for reply in 0..payoffs.rows {
            let start = cells.len();
            cells.push(denominator.clone());
            cells.extend(
                payoffs
                    .row(reply)
                    .iter()
                    .map(|payoff| payoff / &common + &shift),
            );
            let spare = common_factor(&cells[start..]);
            for cell in cells[start..].iter_mut() {
                *cell /= &spare;
            }
        }
        Polytope {
            origin: Integers::new(&Grid {
                rows: payoffs.rows + 1,
                columns: payoffs.columns + 1,
                cells,
            }),
        }
    }

    fn replies(&self) -> usize {
        self.origin.rows - 1
    }

    pub fn strategies(&self) -> usize {
        self.origin.columns - 1
    }

    pub fn whole(&self) -> Face {
        let variables = 0..self.replies() + self.strategies();
        let strategies = variables
            .map(|variable| variable.checked_sub(self.replies()))
            .collect();
        Face {
            root: Dictionary::new(self.origin.clone()),
            strategies,
        }
    }

    /// The strategies that are played at a vertex of the whole polytope, and the best replies to
    /// it.
    pub fn labels(&self, vertex: &Dictionary) -> (Vec<usize>, Vec<usize>) {
        let mut played = Vec::with_capacity(self.origin.columns);
        let mut best = (0..self.replies()).collect::<Vec<_>>();
        for (variable, _) in vertex.positive() {
            match variable.checked_sub(self.replies()) {
                Some(strategy) => played.push(strategy),
                None => best[variable] = usize::MAX,
            }
        }
        best.retain(|&reply| reply != usize::MAX);
        (played, best)
    }

    /// The mixes of the `allowed` strategies to which all of `replies` are best, if there are any.
    pub fn face(&self, allowed: &[usize], replies: &[usize], job: &Job) -> Result<Option<Face>> {
        let columns: Vec<_> = [0]
            .into_iter()
            .chain(allowed.iter().map(|strategy| strategy + 1))
            .collect();
        let rows: Vec<_> = replies.iter().map(|reply| reply + 1).collect();
        if is_unsolvable(self.origin.select(&rows, &columns), job)? {
            return Ok(None);
        }
        let all_rows: Vec<_> = (0..self.origin.rows).collect();
        let origin = Dictionary::new(self.origin.select(&all_rows, &columns));
        let strategy = |variable: usize| {
            variable
                .checked_sub(self.replies())
                .map(|place| allowed[place])
        };
        let face = origin.face(replies, job)?;
        Ok(face.map(|(root, variables)| Face {
            root,
            strategies: variables.into_iter().map(strategy).collect(),
        }))
    }
}

/// Whether elimination alone shows that these equations, whose right sides come first, have no
/// solution without a negative weight. That is so for nearly every face, and several times quicker
/// to find than by the simplex method.
fn is_unsolvable(mut equations: Integers, job: &Job) -> Result<bool> {
    if equations.columns > equations.rows + 1 {
        return Ok(false);
    }
    let mut unused: Vec<_> = (0..equations.rows).collect();
    for column in (1..equations.columns).rev() {
        job.check_stopped()?;
        let Some(place) = unused
            .iter()
            .position(|&row| equations.sign((row, column)).is_ne())
        else {
            return Ok(false);
        };
        equations = equations.pivot((unused.swap_remove(place), column), column);
    }
    let negative = equations.sign(equations.divisor()).reverse();
    let is_inconsistent = unused
        .iter()
        .any(|&row| equations.sign((row, 0)) != Ordering::Equal);
    if is_inconsistent {
        return Ok(true);
    }
    Ok((0..equations.rows).any(|row| equations.sign((row, 0)) == negative))
}
