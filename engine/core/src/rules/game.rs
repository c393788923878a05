//! The rules of a game. Keys, indexes and the like are separate traits, beside the method that needs them.

use super::Value;

/// What a move does.
#[derive(Clone, Debug)]
pub struct Step<P> {
    /// The position that it leaves.
    pub next: P,
    /// The points that it scores at once for its maker.
    pub gain: i16,
    /// Whether the same player moves next.
    pub again: bool,
}

impl<P> Step<P> {
    /// A move that scores nothing and passes the turn.
    #[inline]
    pub fn turn(next: P) -> Step<P> {
        Step {
            next,
            gain: 0,
            again: false,
        }
    }

    /// The worth of this move to its maker, given the value of the position that it leaves.
    #[inline]
    pub fn worth(&self, next: Value) -> Value {
        next.before(self.gain, self.again)
    }
}

/// A game of perfect information. It is a value: the board's size and the variant are its fields.
pub trait Game: Clone + Send + Sync + 'static {
    /// A valid position. It may be of any size, and may hold history.
    type Position: Clone + Send + Sync;
    /// A move, which has a meaning only in the position that it came from.
    type Move: Copy + Send + Sync;

    /// The first position, if the game has just one.
    fn start(&self) -> Option<Self::Position>;

    /// The value of a finished game, with 0 plies to go; `None` while the mover has a move.
    fn end(&self, at: &Self::Position) -> Option<Value>;

    /// Gives each move of an unfinished position, in a fixed order.
    fn moves(&self, at: &Self::Position, each: impl FnMut(Self::Move));

    /// Makes a move that [`Game::moves`] gave.
    fn play(&self, at: &Self::Position, mv: Self::Move) -> Step<Self::Position>;

    /// Gives, once each, the other positions that a symmetry of the rules makes of this one.
    fn twins(&self, _at: &Self::Position, _each: impl FnMut(Self::Position)) {}

    /// The bytes that a position owns on the heap, as in a `Vec`. A search counts them against its budget for each
    /// position that it holds, so a game whose positions can be large should say.
    fn heap_bytes(&self, _at: &Self::Position) -> usize {
        0
    }

    /// The moves as a list, which is empty once the game is over.
    fn legal_moves(&self, at: &Self::Position) -> Vec<Self::Move> {
        let mut moves = Vec::new();
        if self.end(at).is_none() {
            self.moves(at, |mv| moves.push(mv));
        }
        moves
    }
}
