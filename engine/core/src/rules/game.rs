//! The rules of a game. What only one method needs, such as keys, is a separate trait beside that
//! method.

use super::Value;

/// What a move does: the position after it, the points that it scores, and who moves next.
///
/// ```
/// use foregone_core::rules::{Step, Value};
///
/// // A move that leaves the opponent lost in 2 plies wins in 3.
/// let step = Step::turn("the next position");
/// assert_eq!(step.worth(Value::after(-1, 2)), Value::after(1, 3));
///
/// // A move that scores a point and keeps the turn adds to the mover's margin.
/// let step = Step { gain: 1, again: true, ..step };
/// assert_eq!(step.worth(Value::of(2)), Value::of(3));
/// ```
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

/// The rules of a game of perfect information. The board's size and the variant are fields of the
/// type that implements it.
///
/// In this game, the players take one or two tokens from a heap, and whoever takes the last wins:
///
/// ```
/// use foregone_core::rules::{Game, Step, Value};
///
/// #[derive(Clone)]
/// struct Countdown;
///
/// impl Game for Countdown {
///     type Position = u32;
///     type Move = u32;
///
///     fn start(&self) -> Option<u32> {
///         Some(10)
///     }
///
///     fn end(&self, &heap: &u32) -> Option<Value> {
///         (heap == 0).then_some(Value::after(-1, 0))
///     }
///
///     fn moves(&self, &heap: &u32, mut each: impl FnMut(u32)) {
///         for taken in 1..=heap.min(2) {
///             each(taken);
///         }
///     }
///
///     fn play(&self, &heap: &u32, taken: u32) -> Step<u32> {
///         Step::turn(heap - taken)
///     }
/// }
///
/// assert_eq!(Countdown.legal_moves(&10), [1, 2]);
/// assert_eq!(Countdown.play(&10, 2).next, 8);
/// ```
pub trait Game: Clone + Send + Sync + 'static {
    /// A valid position. It may be of any size, and may hold history.
    type Position: Clone + Send + Sync;
    /// A move, which has a meaning only in the position that it came from.
    type Move: Copy + Send + Sync;

    /// The first position, if the game has just one.
    fn start(&self) -> Option<Self::Position>;

    /// The value of a finished game, with 0 plies to go; `None` while the mover has a move.
    fn end(&self, at: &Self::Position) -> Option<Value>;

    /// Calls `each` with every move of an unfinished position, in a fixed order.
    fn moves(&self, at: &Self::Position, each: impl FnMut(Self::Move));

    /// Makes a move that [`Game::moves`] gave.
    fn play(&self, at: &Self::Position, mv: Self::Move) -> Step<Self::Position>;

    /// Calls `each` once with every *twin* of this position: another position that a symmetry of
    /// the rules maps it to.
    fn twins(&self, _at: &Self::Position, _each: impl FnMut(Self::Position)) {}

    /// The bytes that a position owns on the heap, as in a `Vec`. A search counts them against its
    /// budget for each position that it holds, so a game whose positions can be large should say.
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
