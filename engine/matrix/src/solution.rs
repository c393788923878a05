//! Solves a game: eliminates what is dominated, finds the equilibria of the rest, and compares
//! them.

use std::collections::HashMap;

use foregone_core::{
    entry::Folder,
    job::Job,
    rules::{Error, Result},
};
use num_rational::BigRational;
use rayon::prelude::*;

use super::{
    Dominance, Effort, Game, Mix,
    enumerate::{Found, Search},
    pareto::{self, Frontier},
};

/// An extreme Nash equilibrium: one that is not a convex combination of others.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Equilibrium {
    /// The mixed strategies of the row player and the column player.
    pub mixes: [Mix; 2],
    /// Each player's expected payoff.
    pub payoffs: [BigRational; 2],
    /// The row and column of a cell that gives one player more and the other no less, or of two
    /// cells between which a lottery does. If there are none, the equilibrium is Pareto-optimal.
    pub better_cells: Vec<[usize; 2]>,
    /// No other equilibrium, extreme or not, gives one player more and the other no less. Known if
    /// all were found.
    pub is_best_of_equilibria: Option<bool>,
    /// Which connected set of equilibria it is in, counting from 0. Known if all were found.
    pub component: Option<usize>,
}

/// All that is found out about a game. Unless the job was stopped, it does not depend on the number
/// of threads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The extreme equilibria, those that play the fewest strategies first.
    pub equilibria: Vec<Equilibrium>,
    /// Why there may be more: the job was stopped, or a zero-sum game's were too many to list.
    pub incomplete: Option<Error>,
    /// Whether [`Game::solve_in`] has saved the search that was stopped.
    pub is_saved: bool,
    /// The payoff that the row player can guarantee, if the game is constant-sum.
    pub value: Option<BigRational>,
    /// The dominated strategies.
    pub dominance: Dominance,
}

impl Game {
    /// Finds every extreme equilibrium, on the job's threads.
    ///
    /// ```
    /// use foregone_core::job::Job;
    /// use foregone_matrix::{Effort, Game};
    ///
    /// let game = Game::read("3 -1\n-2 1", None)?;
    /// let solution = game.solve(Effort::Limited, &Job::new(Some(1))?)?;
    /// let [row, column] = &solution.equilibria[0].mixes;
    /// assert_eq!(row.probability(0).to_string(), "3/7");
    /// assert_eq!(column.probability(0).to_string(), "2/7");
    /// assert_eq!(solution.value.unwrap().to_string(), "1/7");
    /// # Ok::<(), foregone_core::rules::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the game is too large for `effort` or for the job's memory, or the job is stopped before
    /// the enumeration starts. An enumeration that is cut short sets [`Solution::incomplete`]
    /// instead.
    pub fn solve(&self, effort: Effort, job: &Job) -> Result<Solution> {
        self.solve_with(effort, None, job)
    }

    /// [`Game::solve`], which saves a long enumeration in `folder` at the job's interval and when
    /// it is stopped, and resumes from what is saved there. It clears that once it is done.
    pub fn solve_in(&self, folder: &Folder, effort: Effort, job: &Job) -> Result<Solution> {
        self.solve_with(effort, Some(folder), job)
    }

    fn solve_with(&self, effort: Effort, folder: Option<&Folder>, job: &Job) -> Result<Solution> {
        // There must be room for the game, what is left of it after elimination, and a tableau.
        if 3 * (self.numerators[0].bytes() + self.numerators[1].bytes()) > job.usable_memory() {
            return Err(job.out_of_memory("the game"));
        }
        job.parallel(|| self.solve_in_pool(effort, folder, job))
    }

    fn solve_in_pool(
        &self,
        effort: Effort,
        folder: Option<&Folder>,
        job: &Job,
    ) -> Result<Solution> {
        let dominance = Dominance::find(&self.numerators, effort, job)?;
        let left = &dominance.surviving;
        let payoffs =
            [0, 1].map(|player| self.numerators[player].select(&left[player], &left[1 - player]));
        let search = Search::new(&payoffs, &self.denominators, effort, folder, job);
        let Found {
            equilibria: mut found,
            incomplete,
            is_saved,
        } = search.run()?;
        job.progress().advance("comparing the equilibria", 1.0);
        let played = |mixes: &[Mix; 2]| mixes[0].support().len() + mixes[1].support().len();
        found.sort_unstable_by(|a, b| (played(a), a).cmp(&(played(b), b)));

        // Every outcome of a constant-sum game is Pareto-optimal, so it needs no frontier.
        let is_constant_sum = self.constant_sum().is_some();
        let frontier = (!is_constant_sum).then(|| Frontier::new(self));
        let describe = |[row, column]: [Mix; 2]| {
            let mixes = [row.renamed(&left[0]), column.renamed(&left[1])];
            self.equilibrium(mixes, frontier.as_ref())
        };
        let mut equilibria: Vec<_> = found.into_par_iter().map(describe).collect();
        if incomplete.is_none() {
            compare(&mut equilibria);
        }
        let value = match equilibria.first() {
            Some(any) if is_constant_sum => Some(any.payoffs[0].clone()),
            _ => None,
        };
        Ok(Solution {
            equilibria,
            is_saved: is_saved && incomplete.is_some(),
            incomplete,
            value,
            dominance,
        })
    }

    fn equilibrium(&self, mixes: [Mix; 2], frontier: Option<&Frontier>) -> Equilibrium {
        // Every strategy that a player plays earns the same.
        let payoffs = [0, 1].map(|player| {
            mixes[1 - player].expect(
                self.numerators[player].row(mixes[player].support()[0]),
                &self.denominators[player],
            )
        });
        let better_cells = frontier.map_or(Vec::new(), |frontier| frontier.better_than(&payoffs));
        Equilibrium {
            mixes,
            payoffs,
            better_cells,
            is_best_of_equilibria: None,
            component: None,
        }
    }
}

/// Fills in what depends on the whole list.
///
/// The equilibria are a union of products of polytopes. In each, a player's payoff depends only on
/// the other's mix, so an extreme equilibrium is best for both at once, and it is enough to compare
/// with those.
fn compare(equilibria: &mut [Equilibrium]) {
    let payoffs = equilibria
        .iter()
        .map(|equilibrium| &equilibrium.payoffs)
        .collect();
    let best: Vec<_> = pareto::undominated(payoffs, |&payoffs| payoffs.each_ref())
        .into_iter()
        .rev()
        .cloned()
        .collect();
    let components = components(equilibria);
    for (equilibrium, component) in equilibria.iter_mut().zip(components) {
        equilibrium.is_best_of_equilibria = Some(best.binary_search(&equilibrium.payoffs).is_ok());
        equilibrium.component = Some(component);
    }
}

/// Two extreme equilibria are connected if a chain of them joins them, each sharing a player's mix
/// with the next.
fn components(equilibria: &[Equilibrium]) -> Vec<usize> {
    let mut sharing = HashMap::<_, Vec<_>>::new();
    for (place, equilibrium) in equilibria.iter().enumerate() {
        for mix in equilibrium.mixes.iter().enumerate() {
            sharing.entry(mix).or_default().push(place);
        }
    }
    let mut components = vec![usize::MAX; equilibria.len()];
    let mut count = 0;
    for start in 0..equilibria.len() {
        if components[start] == usize::MAX {
            let mut reached = vec![start];
            while let Some(place) = reached.pop() {
                components[place] = count;
                for mix in equilibria[place].mixes.iter().enumerate() {
                    if let Some(neighbours) = sharing.remove(&mix) {
                        reached.extend(neighbours);
                    }
                }
            }
            count += 1;
        }
    }
    components
}
