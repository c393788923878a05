//! A game in normal form, and the games that are known by name.

use foregone_core::rules::{Error, Result, text};
use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Zero};

use super::{grid::Grid, mix::common_factor};
use crate::note::Note;

const MAX_STRATEGIES: usize = 10_000;
pub(super) const MAX_CELLS: usize = 1 << 20;
/// The limit on the length of a player's common denominator.
const MAX_DENOMINATOR_BITS: u64 = 1 << 15;
/// The limit on the total length of a player's numerators over that denominator.
const MAX_PAYOFF_BITS: u64 = 1 << 30;

const NAMED: [(&str, &str); 5] = [
    (
        "prisoners-dilemma",
        "Prisoner's dilemma\nCooperate Defect\nCooperate 3,3 0,5\nDefect 5,0 1,1",
    ),
    (
        "chicken",
        "Chicken\nSwerve Straight\nSwerve 0,0 -1,1\nStraight 1,-1 -10,-10",
    ),
    (
        "stag-hunt",
        "Stag hunt\nStag Hare\nStag 4,4 0,3\nHare 3,0 3,3",
    ),
    (
        "matching-pennies",
        "Matching pennies\nHeads Tails\nHeads 1 -1\nTails -1 1",
    ),
    (
        "rock-paper-scissors",
        "Rock, paper, scissors\nRock Paper Scissors\nRock 0 -1 1\nPaper 1 0 -1\nScissors -1 1 0",
    ),
];

/// A game of two players, each of whom picks one strategy without seeing the other's.
#[derive(Clone, Debug)]
pub struct Game {
    pub(super) title: String,
    pub(super) players: [String; 2],
    pub(super) strategies: [Vec<String>; 2],
    /// Each player's payoffs over that player's denominator, with a row for each of that player's
    /// own strategies.
    pub(super) numerators: [Grid; 2],
    pub(super) denominators: [BigInt; 2],
    pub(super) notes: Vec<Note>,
}

impl Game {
    /// The game with these cells, row by row. Their fractions need not be in lowest terms.
    pub(super) fn new([rows, columns]: [usize; 2], cells: &[[BigRational; 2]]) -> Result<Game> {
        let denominators = [common_denominator(cells, 0)?, common_denominator(cells, 1)?];
        let numerator = |player: usize, row: usize, column: usize| {
            let payoff = &cells[row * columns + column][player];
            payoff.numer() * (&denominators[player] / payoff.denom())
        };
        let numerators = [
            Grid::new(rows, columns, |row, column| numerator(0, row, column)),
            Grid::new(columns, rows, |column, row| numerator(1, row, column)),
        ];
        let strategies =
            [rows, columns].map(|count| (1..=count).map(|number| number.to_string()).collect());
        let players = ["Row".into(), "Column".into()];
        let mut game = Game {
            title: String::new(),
            players,
            strategies,
            numerators,
            denominators,
            notes: Vec::new(),
        };
        for (grid, denominator) in game.numerators.iter_mut().zip(&mut game.denominators) {
            let common = common_factor(std::iter::once(&*denominator).chain(&grid.cells));
            if !common.is_one() {
                for number in grid.cells.iter_mut().chain([denominator]) {
                    *number /= &common;
                }
            }
        }
        Ok(game)
    }

    /// Refuses a game of this many strategies, if it is past the limits.
    pub(super) fn admit([rows, columns]: [usize; 2]) -> Result<()> {
        if rows.max(columns) <= MAX_STRATEGIES && rows * columns <= MAX_CELLS {
            Ok(())
        } else {
            Err(too_large())
        }
    }

    /// Names a player's strategies. One with an empty label keeps its number.
    pub(super) fn label(&mut self, player: usize, labels: &[String]) {
        let named = self.strategies[player]
            .iter_mut()
            .zip(labels)
            .filter(|(_, label)| !label.trim().is_empty());
        for (strategy, label) in named {
            strategy.clone_from(label);
        }
    }

    /// The names that [`Game::named`] knows.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|&(name, _)| name)
    }

    /// A classic game by its name. Letter case, spaces, hyphens, underscores, commas and
    /// apostrophes are ignored.
    pub fn named(name: &str) -> Option<Game> {
        let letters = |name: &str| {
            name.replace(['-', '_', ' ', ',', '\'', '’'], "")
                .to_lowercase()
        };
        let (_, matrix) = NAMED
            .iter()
            .find(|(known, _)| letters(known) == letters(name))?;
        Game::read(matrix, None).ok()
    }

    /// Its title, which may be empty.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The names of the row player and the column player.
    pub fn players(&self) -> &[String; 2] {
        &self.players
    }

    /// The labels of each player's strategies. Where the text gave none, they count from 1.
    pub fn strategies(&self) -> &[Vec<String>; 2] {
        &self.strategies
    }

    /// Both payoffs of a cell.
    ///
    /// # Panics
    /// If the game has no such row or column.
    pub fn payoffs(&self, row: usize, column: usize) -> [BigRational; 2] {
        let payoff = |player: usize, own: usize, other: usize| {
            let numerator = self.numerators[player].at(own, other).clone();
            BigRational::new(numerator, self.denominators[player].clone())
        };
        [payoff(0, row, column), payoff(1, column, row)]
    }

    /// The sum of the two payoffs, if it is the same in every cell.
    pub fn constant_sum(&self) -> Option<BigRational> {
        let [first, second] = &self.numerators;
        let [first_denominator, second_denominator] = &self.denominators;
        let sum = |row, column| {
            first.at(row, column) * second_denominator + second.at(column, row) * first_denominator
        };
        let corner = sum(0, 0);
        let is_constant =
            (0..first.rows).all(|row| (0..first.columns).all(|column| sum(row, column) == corner));
        is_constant.then(|| BigRational::new(corner, first_denominator * second_denominator))
    }

    /// What the reader assumed where the text could have meant something else.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }
}

pub(super) fn too_large() -> Error {
    let [strategies, cells] = [MAX_STRATEGIES, MAX_CELLS].map(text::grouped);
    Error::Refused(format!(
        "a game may have at most {strategies} strategies a player and {cells} cells"
    ))
}

fn common_denominator(cells: &[[BigRational; 2]], player: usize) -> Result<BigInt> {
    let longest = cells
        .iter()
        .map(|cell| cell[player].numer().bits())
        .max()
        .unwrap_or(0);
    let mut common = BigInt::one();
    for denominator in cells.iter().map(|cell| cell[player].denom()) {
        let rest = &common % denominator;
        if !rest.is_zero() {
            common *= denominator / denominator.gcd(&rest);
        }
        let total_bits = (common.bits() + longest) * cells.len() as u64;
        if common.bits() > MAX_DENOMINATOR_BITS || total_bits > MAX_PAYOFF_BITS {
            return Err(Error::Refused(format!(
                "the payoffs are too long: a player's common denominator may have {} bits, \
                 and the payoffs over it {} in all",
                text::grouped(MAX_DENOMINATOR_BITS),
                text::size(MAX_PAYOFF_BITS as f64 / 8.0)
            )));
        }
    }
    Ok(common)
}
