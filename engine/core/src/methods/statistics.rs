//! The positions of a table, counted by result.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use super::BigUint;
use crate::rules::Verdict;

/// The positions of a table, counted by result.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics {
    /// A description of the positions that are counted.
    pub population: String,
    /// The whole population: wins first, and then by falling score.
    pub counts: Vec<Count>,
    /// The part of the population in which the game is over, where the table knows it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub finished: Vec<Count>,
    /// The population split by the number of moves made, in rising order, where the table counts it
    /// so. [`Book::statistics_by_ply`](crate::entry::Book::statistics_by_ply) fills it for others.
    #[serde(skip)]
    pub by_ply: Vec<PlyCounts>,
    /// For a diagram: the number of nodes that read the first letter, the second, and so on.
    #[serde(skip)]
    pub nodes_by_level: Vec<u64>,
    /// Further facts that the game or the method supplies, by name.
    #[serde(flatten)]
    pub facts: serde_json::Map<String, serde_json::Value>,
}

impl Statistics {
    /// Statistics with these counts, which are tidied as by [`Count::list`].
    pub fn new(
        population: String,
        counts: impl IntoIterator<Item = (Verdict, BigUint)>,
    ) -> Statistics {
        Statistics {
            population,
            counts: Count::list(counts),
            ..Statistics::default()
        }
    }

    /// The statistics of a population that was counted a ply at a time.
    pub fn of_plies(population: String, by_ply: Vec<PlyCounts>) -> Statistics {
        let sum = |part: fn(&PlyCounts) -> &Vec<Count>| {
            let counts = by_ply.iter().flat_map(part);
            Count::list(counts.map(|count| (count.verdict, count.positions.clone())))
        };
        Statistics {
            population,
            counts: sum(|ply| &ply.counts),
            finished: sum(|ply| &ply.finished),
            by_ply,
            ..Statistics::default()
        }
    }
}

/// The positions after one number of moves, counted by result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PlyCounts {
    /// The number of moves.
    pub ply: u32,
    /// The number of positions.
    #[serde(serialize_with = "decimal")]
    pub positions: BigUint,
    /// All of them, as in [`Statistics::counts`].
    pub counts: Vec<Count>,
    /// Those in which the game is over.
    pub finished: Vec<Count>,
}

impl PlyCounts {
    /// The counts of a ply, from those of its unfinished games and of its finished ones.
    pub fn new(
        ply: u32,
        unfinished: Vec<(Verdict, BigUint)>,
        finished: Vec<(Verdict, BigUint)>,
    ) -> PlyCounts {
        let counts = Count::list(unfinished.into_iter().chain(finished.clone()));
        PlyCounts {
            ply,
            positions: counts.iter().map(|count| &count.positions).sum(),
            counts,
            finished: Count::list(finished),
        }
    }
}

/// How many positions have one result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// The result, for the player to move.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The number of positions. In JSON it is a string, since a double cannot hold it exactly.
    #[serde(serialize_with = "decimal")]
    pub positions: BigUint,
}

impl Count {
    /// Adds up the counts of equal results, leaves out those with no positions, and sorts the rest
    /// with the best result first.
    pub fn list(counts: impl IntoIterator<Item = (Verdict, BigUint)>) -> Vec<Count> {
        Count::sum_by_verdict(&mut counts.into_iter())
    }

    /// The body of [`Count::list`]. It is not generic, so it is compiled only once.
    fn sum_by_verdict(counts: &mut dyn Iterator<Item = (Verdict, BigUint)>) -> Vec<Count> {
        let mut sums = BTreeMap::<Verdict, BigUint>::new();
        for (verdict, positions) in counts {
            if positions != BigUint::ZERO {
                *sums.entry(verdict).or_default() += positions;
            }
        }
        sums.into_iter()
            .rev()
            .map(|(verdict, positions)| Count { verdict, positions })
            .collect()
    }
}

fn decimal<S: Serializer>(number: &BigUint, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}
