//! A tutorial: how to add a game to Foregone.
//!
//! The Zeckendorf game starts with n ones. A move takes two Fibonacci numbers, called *terms*, and
//! replaces them with other terms that have the same sum:
//!
//! - two neighbours become the next term: 1+2 = 3, 2+3 = 5, and so on;
//! - two equal terms are split: 1+1 = 2, 2+2 = 1+3, 3+3 = 1+5, 5+5 = 2+8, and so on.
//!
//! The last player to move wins. Play always ends at the Zeckendorf decomposition of n, the one sum
//! in which no terms are equal or neighbours.
//!
//! The game is added in four steps: its rules, its keys, its notation and its name. It then has
//! every command of the `foregone` program:
//!
//! ```text
//! cargo run --release -p zeckendorf -- solve zeckendorf:3..60
//! cargo run --release -p zeckendorf -- lookup zeckendorf:20 1+1 --best-line
//! ```

use std::process::ExitCode;

use foregone::engine::{
    AnyGame, Catalog, Error, Result,
    entry::{Entry, Family, Request},
    methods::sweep::{Keyed, Sweep},
    rules::{Game, Notation, Step, Value, text},
};

/// The Fibonacci numbers that can appear in a game of up to 255 ones.
const TERMS: [usize; 12] = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233];

/// The game. Its fields are whatever tells one size or variant from another.
#[derive(Clone)]
struct Zeckendorf {
    /// How many ones there are at the start.
    ones: u8,
}

/// A position: how many there are of each term. There are 16 counts, so that they fill a `u128`,
/// and those past the last term are always 0.
type Counts = [u8; 16];

/// A move, as the indexes in [`TERMS`] of the two terms that it takes.
#[derive(Clone, Copy)]
struct Move {
    low: usize,
    /// The same as `low`, or one more.
    high: usize,
}

// Step 1: the rules.
//
// Both players have the same moves, so a position need not say whose turn it is. Values are always
// from the point of view of the player to move.
impl Game for Zeckendorf {
    type Position = Counts;
    type Move = Move;

    fn start(&self) -> Option<Counts> {
        let mut counts = Counts::default();
        counts[0] = self.ones;
        Some(counts)
    }

    /// The value of a finished game, or `None` while there is a move.
    fn end(&self, counts: &Counts) -> Option<Value> {
        let has_move = counts.windows(2).any(|pair| pair[0] + pair[1] >= 2);
        if has_move {
            return None;
        }
        // The player to move has lost: the margin is -1, with 0 plies left to play.
        Some(Value::after(-1, 0))
    }

    /// Moves go to a callback, so that a solver can visit them without allocating a list.
    fn moves(&self, counts: &Counts, mut each: impl FnMut(Move)) {
        for low in 0..TERMS.len() {
            if counts[low] >= 2 {
                each(Move { low, high: low });
            }
            if counts[low] >= 1 && counts[low + 1] >= 1 {
                each(Move { low, high: low + 1 });
            }
        }
    }

    /// Only moves that `moves` gave arrive here, so there is nothing to check.
    fn play(&self, counts: &Counts, Move { low, high }: Move) -> Step<Counts> {
        let mut next = *counts;
        next[low] -= 1;
        next[high] -= 1;
        next[high + 1] += 1;
        // Every split but 1+1 also leaves a small term: the one two places down, or a 1 for 2+2.
        if low == high && low > 0 {
            next[low.saturating_sub(2)] += 1;
        }
        // The move scores no points, and passes the turn.
        Step::turn(next)
    }
}

// Step 2: keys.
//
// The *sweep* is retrograde analysis: it lists every reachable position, and then works back from
// the finished ones. It stores a position as an integer, its key.
impl Keyed for Zeckendorf {
    type Key = u128;

    fn key(&self, counts: &Counts) -> Option<u128> {
        Some(u128::from_le_bytes(*counts))
    }

    /// The inverse of `key`. Keys are also read from files, so one that is not a position of this
    /// game must give `None`.
    fn position(&self, key: u128) -> Option<Counts> {
        let counts = key.to_le_bytes();
        let (used, unused) = counts.split_at(TERMS.len());
        if unused.iter().any(|&count| count > 0) {
            return None;
        }
        let mut sum = 0;
        for (&count, term) in used.iter().zip(TERMS) {
            sum += usize::from(count) * term;
        }
        (sum == usize::from(self.ones)).then_some(counts)
    }

    /// Optional: a number that no move lowers. The sweep solves one tier at a time, which saves
    /// memory. No move adds to the number of terms, so the tier is how many have gone.
    fn tier(&self, counts: &Counts) -> u32 {
        let terms: u8 = counts.iter().sum();
        u32::from(self.ones - terms)
    }

    /// Optional: roughly how many positions there are, so that `plan` can estimate a solve, and
    /// `lookup` knows which tables are quick to build.
    fn estimate(&self, _from: Option<&Counts>) -> Option<f64> {
        Some((f64::from(self.ones) / 9.0 + 1.0).powf(4.7))
    }
}

// Step 3: notation.
//
// A user types a position as a set-up, as moves from the start, or as a set-up and then moves. A
// game reads only the set-up. The library reads each move by comparing it with what `show_move`
// writes for the legal ones.
impl Notation for Zeckendorf {
    /// The full name, with the size. It also names the game's tables.
    fn name(&self) -> String {
        format!("zeckendorf:{}", self.ones)
    }

    /// A set-up is the counts from the ones up: `3/0/1` is 1+1+1+3. Returns the position and the
    /// rest of the text, or `None` if the text starts with a move.
    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Counts, &'a str)>> {
        let (word, rest) = text::first_word(position);
        if !word.contains('/') {
            return Ok(None);
        }
        match self.read_counts(word) {
            Some(counts) => Ok(Some((counts, rest))),
            None => Err(Error::Input(format!(
                "{} is not a count of each term, worth {}",
                text::quote(word),
                self.ones
            ))),
        }
    }

    /// Whatever this writes, `read_set_up` must read back. So there are at least two counts, with
    /// a slash between them.
    fn show(&self, counts: &Counts) -> String {
        let possible = TERMS.partition_point(|&term| term <= usize::from(self.ones));
        let shown = &counts[..possible.max(2)];
        let words: Vec<String> = shown.iter().map(u8::to_string).collect();
        words.join("/")
    }

    fn show_move(&self, _counts: &Counts, mv: Move) -> String {
        format!("{}+{}", TERMS[mv.low], TERMS[mv.high])
    }

    fn mover(&self, _counts: &Counts) -> &'static str {
        "player"
    }
}

impl Zeckendorf {
    /// Reads counts such as `3/0/1`, if they are a position of this game.
    fn read_counts(&self, word: &str) -> Option<Counts> {
        // Building a key lets `position` do the checking.
        let mut key: u128 = 0;
        for count in word.rsplit('/') {
            let count: u8 = count.parse().ok()?;
            key = key.checked_mul(256)? + u128::from(count);
        }
        self.position(key)
    }
}

// Step 4: the name.
//
// A *family* is a game in all its sizes. Its `open` function turns a name such as `zeckendorf:20`
// into an `Entry`, which is one game with the methods that solve it.
fn open(request: &Request) -> Result<AnyGame> {
    // This refuses any variant, such as `+misere`.
    request.has_variant(None)?;
    let Some(ones) = request.size.and_then(|size| size.parse().ok()) else {
        let message = "zeckendorf needs a number up to 255, as in zeckendorf:20";
        return Err(Error::Input(message.into()));
    };
    let entry = Entry::new(Zeckendorf { ones }).with(Sweep);
    // `erase` hides the game's types behind an interface of text, which the commands use.
    Ok(entry.erase())
}

fn main() -> ExitCode {
    let about =
        "Combine and split Fibonacci numbers, from n ones; the last to move wins. zeckendorf:20.";
    // A game of the family and a position in it, which the program shows as an example.
    let example = ["zeckendorf:20", "1+1"];
    let family = Family::new("zeckendorf", about, example, open);
    foregone::run(Catalog::standard().register(family))
}
