//! How a game is put into words for people. None of this is read back, or stored.

use super::Shape;

/// A game's own words, as [`Insight::terms`](super::Insight::terms) gives them.
///
/// ```
/// use foregone_core::rules::Terms;
///
/// let terms = Terms::with_rules("Take one or two tokens. Whoever takes the last one wins.");
/// assert!(!terms.is_puzzle);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Terms {
    /// The rules at this size and in this variant, with who wins. If it is empty, the family's line
    /// in the catalog is shown.
    pub rules: String,
    /// Whether there is one player, for whom a win is a solution.
    pub is_puzzle: bool,
    /// What a score counts, as one and as several: `["trick", "tricks"]`.
    pub score_unit: Option<[&'static str; 2]>,
}

impl Terms {
    /// The terms of a game for two with these rules.
    pub fn with_rules(rules: impl Into<String>) -> Terms {
        Terms {
            rules: rules.into(),
            ..Terms::default()
        }
    }

    /// The same, where the rules end with what decides the game, such as "A player who cannot
    /// move". "loses" is added to that, or in misère play "wins".
    pub fn with_loser(rules: &str, misere: bool) -> Terms {
        Terms::with_rules(format!(
            "{rules} {}.",
            if misere { "wins" } else { "loses" }
        ))
    }

    /// The same, where "wins" is added, or in misère play "loses".
    pub fn with_winner(rules: &str, misere: bool) -> Terms {
        Terms::with_loser(rules, !misere)
    }
}

/// What can be told of a move besides its name, as [`Insight::tell`](super::Insight::tell) gives it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Telling {
    /// The move as a choice, such as `take 2 puppies`. It is empty if the name says enough.
    pub to_do: String,
    /// The move once it is made, such as `took 2 puppies`.
    pub done: String,
    /// The spots of the position's picture that the move clears.
    pub takes: Vec<String>,
    /// What the move leaves in view that later positions do not record, such as which two covered
    /// squares are one domino. A front end that knows the moves draws these over the picture.
    pub traces: Vec<Shape>,
}
