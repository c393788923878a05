//! Folds: a fixed division of a game's positions into parts, for training and testing.

use std::{ops::RangeInclusive, str::FromStr};

use sha2::{Digest, Sha256};

use crate::{
    entry::{
        any_game::AnyGame,
        dynamic::{DynRules, PositionRef},
        known::set_up,
    },
    rules::{Error, Result, text},
};

/// The most folds.
pub const MAX_FOLDS: u32 = 1_000_000;

/// Some of a number of folds, which count from 1.
///
/// A position's fold depends only on the number of folds and on the position, and is shared by its
/// symmetric twins. It never changes from release to release. Of the texts of the position and its
/// twins, take the least in the order of bytes. Read the first eight bytes of its SHA-256 as a
/// big-endian number. The fold is 1 more than that number modulo the number of folds.
///
/// ```
/// use foregone_core::entry::Folds;
///
/// let training: Folds = "2..5/5".parse()?;
/// assert!(training.contains(2) && !training.contains(1));
/// assert!("6/5".parse::<Folds>().is_err());
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folds {
    chosen: Vec<RangeInclusive<u32>>,
    count: u32,
}

impl Folds {
    /// Whether this fold is among those chosen.
    pub fn contains(&self, fold: u32) -> bool {
        self.chosen.iter().any(|range| range.contains(&fold))
    }

    pub(super) fn holds(&self, rules: &dyn DynRules, at: PositionRef) -> bool {
        self.contains(fold_of(rules, at, self.count))
    }
}

/// Reads folds and ranges of them, a slash, and the number of folds: `1/5`, `2..5/5`, `1,3..5/5`.
impl FromStr for Folds {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Folds> {
        let refusal = |cause: &str| {
            Error::Input(format!(
                "{} is not a choice of folds: {cause}",
                text::quote(typed)
            ))
        };
        let form = || refusal("write one of five as 1/5, and the other four as 2..5/5");
        let number = |digits: &str| text::trim(digits).parse::<u32>().map_err(|_| form());
        let (list, count) = typed.split_once('/').ok_or_else(form)?;
        let count = number(count)?;
        check_fold_count(count)?;
        let mut chosen = Vec::new();
        for part in list.split(',') {
            let (first, last) = part.split_once("..").unwrap_or((part, part));
            let range = number(first)?..=number(last)?;
            if range.is_empty() {
                return Err(refusal("a range must rise"));
            }
            if *range.start() == 0 || *range.end() > count {
                return Err(refusal(&format!("they count from 1 to {count}")));
            }
            chosen.push(range);
        }
        Ok(Folds { chosen, count })
    }
}

impl AnyGame {
    /// Which of so many [`Folds`] a position is in.
    pub fn fold_of(&self, position: &str, count: u32) -> Result<u32> {
        check_fold_count(count)?;
        let at = self.rules().read(position)?;
        Ok(fold_of(self.rules(), at.as_ref(), count))
    }
}

pub fn check_fold_count(count: u32) -> Result<()> {
    if (1..=MAX_FOLDS).contains(&count) {
        return Ok(());
    }
    Err(Error::Input(format!(
        "the number of folds must be from 1 to {}",
        text::grouped(MAX_FOLDS)
    )))
}

pub fn fold_of(rules: &dyn DynRules, at: PositionRef, count: u32) -> u32 {
    let twins = rules.twins(at);
    let mut least = set_up(rules, at);
    for index in 0..twins.count() {
        least = least.min(set_up(rules, twins.at(index)));
    }
    1 + (digest(Sha256::new().chain_update(least)) % u64::from(count)) as u32
}

/// The first eight bytes of a hash, as a number.
pub(super) fn digest(hash: Sha256) -> u64 {
    let bytes = hash.finalize();
    u64::from_be_bytes(std::array::from_fn(|index| bytes[index]))
}
