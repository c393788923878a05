//! Games as bare trees, with no theory: all that is known of them comes from playing them out.

use std::collections::HashMap;

use foregone_partizan::{Form, Forms, Player};
use rand::{RngExt, rngs::ChaCha8Rng};

/// A list of games. A game is an index here, and its options come before it.
#[derive(Default)]
pub struct Trees {
    options: Vec<[Vec<usize>; 2]>,
    negatives: Vec<usize>,
    wins: HashMap<(Vec<usize>, Player), bool>,
}

impl Trees {
    /// Adds a game, and its negative after it.
    fn add(&mut self, options: [Vec<usize>; 2]) -> usize {
        let game = self.options.len();
        let negated = |side: &[usize]| side.iter().map(|&it| self.negatives[it]).collect();
        let mirrored = [negated(&options[1]), negated(&options[0])];
        self.options.extend([options, mirrored]);
        self.negatives.extend([game + 1, game]);
        game
    }

    /// A game of at most this height. Most are infinitesimal if `is_dicot`, which gives either both
    /// players a move or neither.
    pub fn random(&mut self, height: u32, is_dicot: bool, random: &mut ChaCha8Rng) -> usize {
        if height == 0 || random.random_range(0..8) == 0 {
            return self.add(Default::default());
        }
        let options = [(); 2].map(|()| {
            let count = random.random_range(usize::from(is_dicot)..=2);
            (0..count)
                .map(|_| self.random(height - 1, is_dicot, random))
                .collect()
        });
        self.add(options)
    }

    pub fn negative(&self, game: usize) -> usize {
        self.negatives[game]
    }

    pub fn form(&self, game: usize, forms: &Forms) -> Form {
        let side = |side: usize| {
            let options = self.options[game][side].iter();
            options.map(|&option| self.form(option, forms)).collect()
        };
        forms.game(side(0), side(1)).unwrap()
    }

    /// The tree of a canonical form.
    pub fn of_form(&mut self, form: Form, forms: &Forms) -> usize {
        let options = Player::BOTH.map(|player| {
            let options = forms.options(form, player).unwrap().iter();
            options.map(|&it| self.of_form(it, forms)).collect()
        });
        self.add(options)
    }

    /// Whether a player wins a sum by moving first.
    pub fn wins_first(&mut self, sum: &[usize], player: Player) -> bool {
        if let Some(&wins) = self.wins.get(&(sum.to_vec(), player)) {
            return wins;
        }
        let mut wins = false;
        for (index, &game) in sum.iter().enumerate() {
            for option in self.options[game][player as usize].clone() {
                let mut next = sum.to_vec();
                next[index] = option;
                wins = wins || !self.wins_first(&next, !player);
            }
        }
        self.wins.insert((sum.to_vec(), player), wins);
        wins
    }

    pub fn is_zero(&mut self, sum: &[usize]) -> bool {
        !self.wins_first(sum, Player::Left) && !self.wins_first(sum, Player::Right)
    }
}
