//! Sums and negatives.

use foregone_core::rules::Result;

use crate::{
    forms::{Form, Forms},
    player::Player,
    simple::{MAX_LISTED, too_large_to_list},
};

impl Forms {
    /// The same game with the players exchanged.
    pub fn negative(&self, form: Form) -> Result<Form> {
        let node = self.node(form);
        if let Some(&negative) = node.negative.get() {
            return Ok(negative);
        }
        let negative = match node.simple() {
            Some(simple) => self.simple(simple.negative())?,
            None => {
                let mut left = self.map_options(form, Player::Right, |it| self.negative(it))?;
                let mut right = self.map_options(form, Player::Left, |it| self.negative(it))?;
                self.intern(&mut left, &mut right)?
            }
        };
        self.node(negative).negative.get_or_init(|| form);
        Ok(*node.negative.get_or_init(|| negative))
    }

    /// A value, or its negative if `is_negated`.
    #[inline]
    pub fn signed(&self, form: Form, is_negated: bool) -> Result<Form> {
        if is_negated {
            self.negative(form)
        } else {
            Ok(form)
        }
    }

    /// The value of two games side by side, where a move is made in either one.
    pub fn add(&self, first: Form, second: Form) -> Result<Form> {
        let pair = [first.min(second), first.max(second)];
        if pair[0] == Form::ZERO {
            return Ok(pair[1]);
        }
        if let Some(first) = self.node(first).simple()
            && let Some(second) = self.node(second).simple()
        {
            return self.simple(first.plus(second));
        }
        if let Some(sum) = self.sums.get(&pair) {
            return Ok(sum);
        }
        let sum = if self.node(first).negative.get() == Some(&second) {
            Form::ZERO
        } else if self.as_number(first).is_some() {
            self.translate(second, first)?
        } else if self.as_number(second).is_some() {
            self.translate(first, second)?
        } else {
            self.add_by_options(first, second)?
        };
        self.sums.get_or_make(pair, &self.budget, || Ok(sum))
    }

    /// The translation theorem: to add a number to a game that is not one, add it to each option.
    /// That keeps the form canonical.
    fn translate(&self, form: Form, number: Form) -> Result<Form> {
        self.check_stopped()?;
        let mut left = self.map_options(form, Player::Left, |it| self.add(it, number))?;
        let mut right = self.map_options(form, Player::Right, |it| self.add(it, number))?;
        self.intern(&mut left, &mut right)
    }

    fn add_by_options(&self, first: Form, second: Form) -> Result<Form> {
        // Each up takes a level of recursion.
        for form in [first, second] {
            if let Some(simple) = self.node(form).simple()
                && simple.ups.unsigned_abs().max(simple.star) > MAX_LISTED
            {
                return Err(too_large_to_list(simple));
            }
        }
        let options = |player| -> Result<[Vec<Form>; 2]> {
            Ok([
                self.map_options(first, player, |it| self.add(it, second))?,
                self.map_options(second, player, |it| self.add(first, it))?,
            ])
        };
        self.game_of_sum(options(Player::Left)?, options(Player::Right)?)
    }

    /// A player's options, each changed by `change`.
    pub(crate) fn map_options(
        &self,
        form: Form,
        player: Player,
        change: impl Fn(Form) -> Result<Form>,
    ) -> Result<Vec<Form>> {
        let options = self.options(form, player)?;
        let mut changed = Vec::with_capacity(options.len());
        for &option in options {
            changed.push(change(option)?);
        }
        Ok(changed)
    }
}
