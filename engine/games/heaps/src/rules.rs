//! The moves of the heap games.

use std::sync::Arc;

use foregone_core::{
    kit::sides::stuck,
    methods::grundy::Code,
    rules::{Game, Step, Value},
};

/// A move is written as all the heaps that it leaves. Moves are listed while that comes to at most
/// this many heaps.
const MOST_LISTED: u64 = 200_000;
/// Past that, at most this many moves are given.
const FEW: usize = 16;

/// The moves that a heap game allows.
#[derive(Clone, PartialEq, Eq)]
pub enum Rule {
    /// Take any number from one heap.
    Nim,
    /// Of two heaps, take any number from one, as many from both, or one of these pairs of amounts.
    Pair(&'static [[u64; 2]]),
    /// Take from one heap, and maybe split it.
    Breaking(Arc<Code>),
}

/// How positions are described and drawn. It makes no difference to the play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Theme {
    Tokens,
    Animals,
    /// A piece on a board, whose squares have their names from chess.
    Queen,
    /// A piece on a board, whose squares are numbered as heaps.
    Maharaja,
}

/// A heap game.
#[derive(Clone)]
pub struct Heaps {
    pub rule: Rule,
    pub theme: Theme,
    /// The name up to its size, such as `octal:0.77`.
    pub title: Arc<str>,
    /// The largest heap. Only Nim does without.
    pub largest: Option<u64>,
    pub misere: bool,
}

/// The heaps in the order that they were typed. An empty one keeps its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    pub heaps: Vec<u64>,
}

impl Position {
    pub fn new(heaps: impl Into<Vec<u64>>) -> Position {
        Position {
            heaps: heaps.into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The heap in this place leaves a smaller part, or 0, and a larger.
    One(usize, [u64; 2]),
    /// The two heaps become these.
    Both([u64; 2]),
}

impl Heaps {
    /// The code of a take-and-break game.
    pub fn code(&self) -> Option<&Code> {
        if let Rule::Breaking(code) = &self.rule {
            Some(code)
        } else {
            None
        }
    }

    pub fn is_pair(&self) -> bool {
        matches!(self.rule, Rule::Pair(_))
    }

    pub fn splits(&self) -> bool {
        self.code().is_some_and(Code::splits)
    }

    /// Whether even a single heap's result takes a table of sums.
    pub fn needs_sweep(&self) -> bool {
        self.misere && self.splits()
    }

    /// Whether a heap has a move. One that has none makes no difference to the game.
    #[inline]
    pub fn is_live(&self, heap: u64) -> bool {
        self.code().map_or(heap > 0, |code| code.has_move(heap))
    }

    /// The heaps that have a move.
    #[inline]
    pub fn live(&self, at: &Position) -> impl Iterator<Item = u64> {
        at.heaps.iter().copied().filter(|&heap| self.is_live(heap))
    }

    pub fn count_moves(&self, heaps: &[u64]) -> u64 {
        let mut count = 0u64;
        if let (Rule::Pair(leaps), &[x, y]) = (&self.rule, heaps) {
            let leaps = leaps.iter().filter(|&&[a, b]| a <= x && b <= y).count();
            count = x.min(y) + leaps as u64;
        }
        for &heap in heaps {
            let moves = self.code().map_or(heap, |code| code.count_moves(heap));
            count = count.saturating_add(moves);
        }
        count
    }

    pub fn has_too_many_moves(&self, at: &Position) -> bool {
        self.count_moves(&at.heaps)
            .saturating_mul(at.heaps.len() as u64)
            > MOST_LISTED
    }

    /// How many moves are given for a position that has too many to list.
    pub fn move_limit(at: &Position) -> usize {
        (MOST_LISTED as usize / at.heaps.len().max(1)).clamp(1, FEW)
    }

    /// The moves, one at a time, since there may be more than could ever be listed.
    pub fn iter_moves<'a>(&'a self, at: &'a Position) -> Box<dyn Iterator<Item = Move> + 'a> {
        let heaps = at.heaps.iter().copied().enumerate();
        match &self.rule {
            Rule::Nim => {
                Box::new(heaps.flat_map(|(place, heap)| {
                    (0..heap).map(move |left| Move::One(place, [0, left]))
                }))
            }
            Rule::Pair(leaps) => {
                Box::new(pair_moves(leaps, [at.heaps[0], at.heaps[1]]).map(Move::Both))
            }
            Rule::Breaking(code) => Box::new(heaps.flat_map(|(place, heap)| {
                code.moves(heap, u64::MAX)
                    .map(move |left| Move::One(place, left))
            })),
        }
    }

    /// These moves, or else any one move, since every move of a lost position is a best one.
    pub fn or_any_move(&self, at: &Position, winning: Vec<Move>) -> Vec<Move> {
        if winning.is_empty() {
            self.iter_moves(at).take(1).collect()
        } else {
            winning
        }
    }

    /// The value of a position that is won or lost.
    pub fn result(wins: bool) -> Value {
        Value::of(if wins { 1 } else { -1 })
    }
}

/// The heaps that take the place of one: the larger part, after the smaller if there is one.
#[inline]
pub fn replacement(parts: &[u64; 2]) -> &[u64] {
    if parts[0] == 0 { &parts[1..] } else { parts }
}

/// What each move leaves of two heaps.
pub fn pair_moves(leaps: &[[u64; 2]], [x, y]: [u64; 2]) -> impl Iterator<Item = [u64; 2]> {
    let straight = (0..x)
        .map(move |left| [left, y])
        .chain((0..y).map(move |left| [x, left]));
    let diagonal = (1..x.min(y) + 1)
        .rev()
        .map(move |taken| [x - taken, y - taken]);
    straight.chain(diagonal).chain(
        leaps
            .iter()
            .filter_map(move |&[a, b]| Some([x.checked_sub(a)?, y.checked_sub(b)?])),
    )
}

impl Game for Heaps {
    type Position = Position;
    type Move = Move;

    fn start(&self) -> Option<Position> {
        None
    }

    #[inline]
    fn end(&self, at: &Position) -> Option<Value> {
        let is_over = self.live(at).next().is_none();
        is_over.then(|| stuck(self.misere))
    }

    fn moves(&self, at: &Position, mut each: impl FnMut(Move)) {
        for mv in self.iter_moves(at) {
            each(mv);
        }
    }

    #[inline]
    fn play(&self, at: &Position, mv: Move) -> Step<Position> {
        let heaps = match mv {
            Move::Both(heaps) => heaps.into(),
            Move::One(place, left) => [
                &at.heaps[..place],
                replacement(&left),
                &at.heaps[place + 1..],
            ]
            .concat(),
        };
        Step::turn(Position { heaps })
    }

    /// The order of a list of heaps is not counted as a symmetry: tables hold each list in one
    /// order.
    fn twins(&self, at: &Position, mut each: impl FnMut(Position)) {
        if self.is_pair() && at.heaps[0] != at.heaps[1] {
            each(Position::new([at.heaps[1], at.heaps[0]]));
        }
    }

    fn heap_bytes(&self, at: &Position) -> usize {
        size_of_val(&at.heaps[..])
    }

    fn legal_moves(&self, at: &Position) -> Vec<Move> {
        let limit = if self.has_too_many_moves(at) {
            Heaps::move_limit(at)
        } else {
            usize::MAX
        };
        self.iter_moves(at).take(limit).collect()
    }
}
