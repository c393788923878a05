//! Which words a diagram of three ranks covers. Each choice is a set that no move leaves, and is
//! read a letter at a time. A smaller set makes a smaller diagram.

use super::{
    automaton::Automaton,
    dawson,
    flows::{AT_THE_SIDE, Borders},
    variant::Variant,
};

/// Up to this width a diagram covers every placement, reachable or not.
pub const EVERY_PLACEMENT: usize = 8;

/// All that a [`Coverage`] needs to know of the letters read so far.
pub type Prefix = u16;

/// The prefix that no letters complete to a covered word.
pub const HOPELESS: Prefix = 0;

pub enum Coverage {
    /// The words that flows fit.
    Flows(Box<Borders>),
    /// The words that play reaches where captures are forced, and a few more.
    Exchanges(Automaton),
}

impl Coverage {
    /// The coverage of the table of this many files, or of every width.
    pub fn new(files: Option<usize>, variant: Variant) -> Coverage {
        let is_all = files.is_some_and(|files| files <= EVERY_PLACEMENT);
        if variant.forced_capture && !is_all {
            Coverage::Exchanges(dawson::reachable())
        } else {
            Coverage::Flows(Box::new(Borders::new(is_all)))
        }
    }

    pub fn start(&self) -> Prefix {
        match self {
            Coverage::Flows(_) => AT_THE_SIDE,
            Coverage::Exchanges(automaton) => automaton.start as Prefix,
        }
    }

    #[inline]
    pub fn after(&self, prefix: Prefix, letter: usize) -> Prefix {
        match self {
            Coverage::Flows(borders) => borders.after(prefix, letter),
            Coverage::Exchanges(automaton) => automaton.step(prefix.into(), letter) as Prefix,
        }
    }

    /// Whether a word that ends here is covered.
    #[inline]
    pub fn holds(&self, word: Prefix) -> bool {
        match self {
            Coverage::Flows(_) => word & AT_THE_SIDE != 0,
            Coverage::Exchanges(automaton) => automaton.score(word.into()).is_some(),
        }
    }
}
