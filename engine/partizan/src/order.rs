//! The partial order of values, and who wins.

use foregone_core::rules::Result;

use crate::{
    forms::{Form, Forms},
    player::{OutcomeClass, Player},
};

impl Forms {
    /// Who wins a game of this value.
    pub fn outcome_class(&self, form: Form) -> OutcomeClass {
        let stops = self.node(form).stops;
        let zero = self.node(Form::ZERO).stops;
        match Player::BOTH.map(|player| stops.are_as_good(player, zero) == Some(true)) {
            [true, true] => OutcomeClass::Previous,
            [true, false] => OutcomeClass::Left,
            [false, true] => OutcomeClass::Right,
            [false, false] => OutcomeClass::Next,
        }
    }

    /// Whether `player` likes `form` at least as well as `other` in every sum.
    #[inline]
    pub fn is_as_good(&self, player: Player, form: Form, other: Form) -> Result<bool> {
        match player {
            Player::Left => self.is_at_most(other, form),
            Player::Right => self.is_at_most(form, other),
        }
    }

    /// Whether `low <= high`: Left wins `high - low` as the second player.
    #[inline]
    pub fn is_at_most(&self, low: Form, high: Form) -> Result<bool> {
        if low == high {
            return Ok(true);
        }
        let stops = self.node(high).stops;
        match stops.are_as_good(Player::Left, self.node(low).stops) {
            Some(holds) => Ok(holds),
            None => self.is_at_most_when_close(low, high),
        }
    }

    /// The same, for two values that their stops do not order.
    fn is_at_most_when_close(&self, low: Form, high: Form) -> Result<bool> {
        if let Some(low) = self.node(low).simple()
            && let Some(high) = self.node(high).simple()
        {
            return Ok(high.plus(low.negative()).favours(Player::Left));
        }
        if let Some(holds) = self.comparisons.get(&[low, high]) {
            return Ok(holds);
        }
        self.check_stopped()?;
        let holds = !self.has_move_to(low, Player::Left, high)?
            && !self.has_move_to(high, Player::Right, low)?;
        self.comparisons
            .cache([low, high], holds, &self.cache_budget);
        Ok(holds)
    }

    /// Whether `player` has an option in `form` that is at least as good as `target`.
    fn has_move_to(&self, form: Form, player: Player, target: Form) -> Result<bool> {
        self.any_is_as_good(player, self.options(form, player)?, target)
    }

    #[inline]
    pub(crate) fn any_is_as_good(
        &self,
        player: Player,
        options: &[Form],
        target: Form,
    ) -> Result<bool> {
        // This spares comparing the target with all that come before it, as in a large nimber.
        if options.contains(&target) {
            return Ok(true);
        }
        for &option in options {
            if self.is_as_good(player, option, target)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
