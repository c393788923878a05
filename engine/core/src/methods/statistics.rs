//! A table's population, counted by result.

use serde::{Serialize, Serializer};

use super::BigUint;
use crate::rules::Verdict;

/// A table's population, counted by result.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics {
    /// Which positions are counted, in words.
    pub population: String,
    /// The whole population: wins first, and then by falling score.
    pub counts: Vec<Count>,
    /// The part of the population in which the game is over, where the table knows it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub finished: Vec<Count>,
    /// The game's own facts.
    #[serde(flatten)]
    pub facts: serde_json::Map<String, serde_json::Value>,
}

impl Statistics {
    /// A census with these counts. Equal results are added up, and those with no positions left out.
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
}

/// How many positions have one result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Count {
    /// The result, for the player to move.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The number of positions. In JSON it is a string, because it outgrows a double.
    #[serde(serialize_with = "decimal")]
    pub positions: BigUint,
}

impl Count {
    pub fn list(counts: impl IntoIterator<Item = (Verdict, BigUint)>) -> Vec<Count> {
        let mut sums = std::collections::BTreeMap::<Verdict, BigUint>::new();
        for (verdict, positions) in counts
            .into_iter()
            .filter(|(_, positions)| *positions != BigUint::ZERO)
        {
            *sums.entry(verdict).or_default() += positions;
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
