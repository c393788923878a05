//! Sums of many terms, and how to win them.

use foregone_core::rules::Result;

use crate::{
    forms::{Form, Forms},
    player::Player,
    simple::{MAX_LISTED, Simple, too_large_to_list},
};

impl Forms {
    /// The sum of any number of values.
    pub fn total(&self, terms: &[Form]) -> Result<Form> {
        if let &[only] = terms {
            return Ok(only);
        }
        let mut total = Form::ZERO;
        for &term in terms.iter().filter(|&&term| !self.is_simple(term)) {
            total = self.add(total, term)?;
        }
        self.add(total, self.simple_total(terms)?)
    }

    fn is_simple(&self, form: Form) -> bool {
        self.node(form).simple().is_some()
    }

    /// The sum of the simple terms. They are added apart, because large nimbers may cancel.
    fn simple_total(&self, terms: &[Form]) -> Result<Form> {
        let mut total = Simple::default();
        for simple in terms.iter().filter_map(|&term| self.node(term).simple()) {
            total = total.plus(simple).checked()?;
        }
        self.simple(total)
    }

    /// A winning first move for `player` in a sum, unless there is none: the index of a term, and
    /// an option of its canonical form. Any game of that term's value has a move that is as good.
    pub fn winning_option(&self, terms: &[Form], player: Player) -> Result<Option<(usize, Form)>> {
        let total = self.total(terms)?;
        if !self.outcome_class(total).wins_first(player) {
            return Ok(None);
        }
        // Numbers come last, since it never pays to move in one while there is anything else.
        let mut order: Vec<_> = (0..terms.len()).collect();
        order.sort_by_key(|&index| self.as_number(terms[index]).is_some());
        for index in order {
            let term = terms[index];
            let debt = self.debt_to_rest(terms, index, total)?;
            for option in self.candidates(term, player, total)? {
                let wins = match debt {
                    Some(debt) => self.is_as_good(player, option, debt)?,
                    None => {
                        let cost = self.add(term, self.negative(option)?)?;
                        self.is_as_good(player, total, cost)?
                    }
                };
                if wins {
                    return Ok(Some((index, option)));
                }
            }
        }
        // Only a move in a nimber that is too large to list can have been missed.
        let simples = terms.iter().filter_map(|&term| self.node(term).simple());
        let largest = simples.max_by_key(|simple| simple.star);
        Err(too_large_to_list(largest.unwrap_or_default()))
    }

    /// The negative of all the terms but one, which a winning move in that one must reach. It is
    /// `None` for a simple term, where the cost of a move is quicker to find.
    fn debt_to_rest(&self, terms: &[Form], index: usize, total: Form) -> Result<Option<Form>> {
        if self.is_simple(terms[index]) {
            return Ok(None);
        }
        if terms[index] == total {
            return Ok(Some(Form::ZERO));
        }
        let rest = [&terms[..index], &terms[index + 1..]].concat();
        self.negative(self.total(&rest)?).map(Some)
    }

    /// The options of a term that are worth trying, in an order that depends on the values alone.
    fn candidates(&self, term: Form, player: Player, total: Form) -> Result<Vec<Form>> {
        let simple_total = self.node(total).simple();
        if let Some(term) = self.node(term).simple()
            && term.ups == 0
            && term.star > 0
            && (simple_total.is_some() || term.star > MAX_LISTED)
        {
            // In a simple sum, all that can matter is whether the nimber that is left is 0 or 1.
            let balancing = term.star ^ simple_total.map_or(0, |total| total.star);
            let stars = [balancing, 0, 1].into_iter().filter(|&it| it < term.star);
            return stars
                .map(|star| self.simple(Simple { star, ..term }))
                .collect();
        }
        let mut options = self.options(term, player)?.to_vec();
        options.sort_by_key(|&option| {
            let node = self.node(option);
            (node.depth, node.simple(), node.fingerprint)
        });
        Ok(options)
    }
}
