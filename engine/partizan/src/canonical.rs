//! From a game's options to its canonical form.
//!
//! An option is *dominated* if its owner has another that is at least as good. It is *reversible*
//! if the opponent has an answer that leaves the opponent at least as well off as before; it is then
//! replaced by its owner's options after that answer.

use foregone_core::rules::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    forms::{Form, Forms},
    player::Player,
    simple::Simple,
    stops::Stops,
};

impl Forms {
    /// The value of the game in which Left and Right can move to these values.
    pub fn game(&self, mut left: Vec<Form>, mut right: Vec<Form>) -> Result<Form> {
        self.check_stopped()?;
        let stops = self.stops_of_options(&left, &right);
        if let Some(number) = stops.simplest()? {
            return self.number(number);
        }
        self.drop_dominated(Player::Left, &mut left)?;
        self.drop_dominated(Player::Right, &mut right)?;
        self.without_reversible(&left, &right, stops)
    }

    /// The value of a sum. Each player has a list of options for each of the two games, in which
    /// none dominates another: adding a game to canonical options keeps them incomparable.
    pub(crate) fn game_of_sum(&self, left: [Vec<Form>; 2], right: [Vec<Form>; 2]) -> Result<Form> {
        self.check_stopped()?;
        let left = self.merge_undominated(Player::Left, left)?;
        let right = self.merge_undominated(Player::Right, right)?;
        let stops = self.stops_of_options(&left, &right);
        match stops.simplest()? {
            Some(number) => self.number(number),
            None => self.without_reversible(&left, &right, stops),
        }
    }

    /// Joins two lists, each of incomparable options, and leaves out the dominated.
    fn merge_undominated(
        &self,
        player: Player,
        [first, second]: [Vec<Form>; 2],
    ) -> Result<Vec<Form>> {
        let unbeaten = |options: Vec<Form>, rivals: &[Form]| -> Result<Vec<Form>> {
            let mut kept = Vec::new();
            for option in options {
                if !self.any_is_as_good(player, rivals, option)? {
                    kept.push(option);
                }
            }
            Ok(kept)
        };
        let first = unbeaten(first, &second)?;
        let second = unbeaten(second, &first)?;
        Ok([first, second].concat())
    }

    /// The value of a game that is not a number, and has no dominated options.
    fn without_reversible(&self, left: &[Form], right: &[Form], stops: Stops) -> Result<Form> {
        let mut draft = Draft {
            forms: self,
            options: [left, right],
            stops,
            compared: FxHashMap::default(),
        };
        let mut left = draft.bypass_reversible(Player::Left)?;
        let mut right = draft.bypass_reversible(Player::Right)?;
        match self.recognise(&left, &right) {
            Some(simple) => self.simple(simple),
            None => self.intern(&mut left, &mut right),
        }
    }

    fn drop_dominated(&self, player: Player, options: &mut Vec<Form>) -> Result<()> {
        if options.len() < 2 {
            return Ok(());
        }
        options.sort_unstable();
        options.dedup();
        // An option comes after any that its stops show to be better, so most are dropped at once.
        options.sort_by_cached_key(|&option| self.node(option).stops.rank(player));
        let mut kept = Vec::new();
        for &option in &*options {
            self.check_stopped()?;
            if self.any_is_as_good(player, &kept, option)? {
                continue;
            }
            let mut index = 0;
            while index < kept.len() {
                if self.is_as_good(player, option, kept[index])? {
                    kept.remove(index);
                } else {
                    index += 1;
                }
            }
            kept.push(option);
        }
        *options = kept;
        Ok(())
    }

    /// The simple value that has these canonical options, if there is one.
    fn recognise(&self, left: &[Form], right: &[Form]) -> Option<Simple> {
        let all_simple = |options: &[Form]| -> Option<Vec<Simple>> {
            options.iter().map(|&it| self.node(it).simple()).collect()
        };
        Simple::with_options(&all_simple(left)?, &all_simple(right)?)
    }
}

/// A game that is not a number, and is not yet in the store.
struct Draft<'a> {
    forms: &'a Forms,
    options: [&'a [Form]; 2],
    stops: Stops,
    compared: FxHashMap<(Player, Form), bool>,
}

impl Draft<'_> {
    /// The canonical options of one player.
    fn bypass_reversible(&mut self, player: Player) -> Result<Vec<Form>> {
        let mut waiting = self.options[player as usize].to_vec();
        let mut kept = Vec::with_capacity(waiting.len());
        let mut added = FxHashSet::default();
        while let Some(option) = waiting.pop() {
            let Some(answer) = self.reversal(player, option)? else {
                kept.push(option);
                continue;
            };
            for &next in self.forms.options(answer, player)? {
                if added.insert(next) {
                    waiting.push(next);
                }
            }
        }
        if !added.is_empty() {
            self.forms.drop_dominated(player, &mut kept)?;
        }
        Ok(kept)
    }

    /// The opponent's answer that reverses an option of `player`, if there is one.
    fn reversal(&mut self, player: Player, option: Form) -> Result<Option<Form>> {
        for &answer in self.forms.options(option, !player)? {
            if self.is_as_good(player, answer)? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    /// Whether `player` likes this game at least as well as `other`.
    fn is_as_good(&mut self, player: Player, other: Form) -> Result<bool> {
        let forms = self.forms;
        if let Some(holds) = self.stops.are_as_good(player, forms.node(other).stops) {
            return Ok(holds);
        }
        if let Some(&holds) = self.compared.get(&(player, other)) {
            return Ok(holds);
        }
        forms.check_stopped()?;
        let mut holds = !forms.any_is_as_good(!player, self.options[!player as usize], other)?;
        if holds {
            for &option in forms.options(other, player)? {
                if self.is_as_good(!player, option)? {
                    holds = false;
                    break;
                }
            }
        }
        self.compared.insert((player, other), holds);
        Ok(holds)
    }
}
