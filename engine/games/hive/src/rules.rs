//! The game: a board with its history, which matters only for the draw by repetition.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use foregone_core::{
    job::Job,
    rules::{Error, Game, Result, Step, Value, text},
};

use super::{
    atlas,
    board::{Board, Cell, Move},
    keys::Keys,
    moves::Moves,
    pieces::{Bug, Pieces, WHITE},
};

/// The most moves that a position's text may hold.
pub const MAX_MOVES: usize = 10_000;

/// Hive, with all its pieces or with a few.
#[derive(Clone, Copy, Debug)]
pub struct Hive {
    /// The pieces, unless each position says which.
    pub(super) reduced: Option<Pieces>,
    pub(super) repetition: bool,
    pub(super) queen_first: bool,
    pub(super) keys: Option<Keys>,
}

/// A board, and how play came to it. A position from a table has no history, and play from it keeps none.
#[derive(Clone)]
pub struct Position {
    pub(super) board: Board,
    pub(super) history: Option<Arc<Moment>>,
}

/// A board that has occurred.
pub(super) struct Moment {
    pub board: Board,
    /// The moment before, and the move that was made there.
    pub before: Option<(Arc<Moment>, Move)>,
    /// The moves since the first moment.
    pub ply: u32,
    /// How often its position has occurred, this time included. Without the rule, it is 1.
    pub times: u8,
}

impl Moment {
    /// This one and the earlier ones, latest first.
    pub fn back(&self) -> impl Iterator<Item = &Moment> {
        std::iter::successors(Some(self), |moment| {
            moment.before.as_ref().map(|(before, _)| &**before)
        })
    }

    /// The same, as far as the last placing. What came before that cannot come again.
    fn recent(&self) -> impl Iterator<Item = &Moment> {
        self.back()
            .take_while(|moment| moment.board.placed == self.board.placed)
    }
}

impl Drop for Moment {
    /// A long game would overflow the stack if each moment dropped the one before.
    fn drop(&mut self) {
        let mut before = self.before.take();
        while let Some(mut moment) = before.and_then(|(moment, _)| Arc::into_inner(moment)) {
            before = moment.before.take();
        }
    }
}

impl Position {
    pub(super) fn bare(board: Board) -> Position {
        Position {
            board,
            history: None,
        }
    }

    /// A board at which history begins.
    pub(super) fn first(board: Board) -> Position {
        Position {
            board,
            history: Some(Arc::new(Moment {
                board,
                before: None,
                ply: 0,
                times: 1,
            })),
        }
    }

    /// The position before the last move, unless this is the start or a set-up.
    pub fn undone(&self) -> Option<Position> {
        let (before, _) = self.history.as_ref()?.before.as_ref()?;
        Some(Position {
            board: before.board,
            history: Some(Arc::clone(before)),
        })
    }

    pub(super) fn times(&self) -> u8 {
        self.history.as_ref().map_or(1, |now| now.times)
    }

    /// The other positions that have occurred twice and can come again, so that a move to one is a draw.
    ///
    /// They are all that history does to a result. The quickest way to force a win never visits a position twice, so
    /// a game is won in n plies just when it would be with no history, but with these positions ending it as draws.
    pub(super) fn barred(&self) -> Vec<Board> {
        let earlier = self.history.iter().flat_map(|now| now.recent().skip(1));
        earlier
            .filter(|moment| moment.times == 2)
            .map(|moment| moment.board)
            .collect()
    }

    /// The number of lines of play with just so many moves, whether they repeat positions or not.
    /// `None`: `stop` said yes first.
    pub fn perft(&self, plies: u32, job: &Job, stop: &(dyn Fn() -> bool + Sync)) -> Option<u64> {
        let (board, stopped) = (&self.board, AtomicBool::new(false));
        if plies <= 2 || board.end().is_some() {
            return Some(board.perft(plies, &|| false));
        }
        let stop = || {
            if stop() {
                stopped.store(true, Relaxed);
            }
            stopped.load(Relaxed)
        };
        let children = board
            .moves()
            .into_iter()
            .map(|mv| board.after(mv))
            .filter(|child| child.end().is_none());
        let lines: Vec<_> = children
            .flat_map(|child| child.moves().into_iter().map(move |mv| child.after(mv)))
            .collect();
        let count = job.parallel(|| {
            foregone_core::job::sum(lines.len(), &|line| Ok(lines[line].perft(plies - 2, &stop)))
        });
        count.ok().filter(|_| !stopped.load(Relaxed))
    }
}

impl Board {
    /// The result, if a queen is surrounded.
    #[inline]
    pub(super) fn end(&self) -> Option<Value> {
        let surrounded = self.surrounded();
        let margin = i16::from(surrounded[1 - self.mover()]) - i16::from(surrounded[self.mover()]);
        (surrounded != [false; 2]).then_some(Value::after(margin, 0))
    }
}

impl Hive {
    /// The game with these pieces for each side, a letter for each, as in `QAAG`. With none given, a position's
    /// GameString says which expansions are in play. `repetition` makes a position's third time a draw.
    pub fn new(pieces: Option<&str>, repetition: bool) -> Result<Hive> {
        let reduced = pieces.map(read_set).transpose()?;
        Ok(Hive {
            reduced,
            repetition,
            queen_first: false,
            keys: None,
        }
        .with_queen_first(false))
    }

    /// Sets whether the queen may be a player's first piece. The boxed game allows that, and tournaments do not.
    #[must_use]
    pub fn with_queen_first(self, queen_first: bool) -> Hive {
        Hive {
            queen_first,
            keys: self.reduced.and_then(|set| Keys::new(set, queen_first)),
            ..self
        }
    }

    /// A set of four pieces, which is what a table can be built for, in place of a larger one.
    pub(super) fn smaller(&self) -> Option<Hive> {
        if self.reduced.is_some_and(|set| set.len() <= 8) {
            return None;
        }
        Some(
            Hive::new(Some("QAAG"), self.repetition)
                .ok()?
                .with_queen_first(self.queen_first),
        )
    }
}

fn read_set(letters: &str) -> Result<Pieces> {
    let wrong = |cause: String| {
        Error::Input(format!(
            "{} is not a set of Hive pieces: {cause}",
            text::quote(letters)
        ))
    };
    let mut set = Pieces::NONE;
    for letter in letters
        .chars()
        .filter(|&letter| !letter.is_whitespace() && letter != ',')
    {
        let bug = Bug::of_letter(letter);
        let bug = bug.ok_or_else(|| {
            wrong("it takes a letter of QABGLMPS for each piece, as in hive:QAAG".into())
        })?;
        let more = (bug.pieces() - set).leaders();
        if more.is_empty() {
            return Err(wrong(format!(
                "a side has only {} {}",
                bug.pieces().len() / 2,
                bug.letter()
            )));
        }
        set = set | more;
    }
    match (set & Bug::Queen.pieces()).is_empty() || set.len() < 4 {
        true => Err(wrong("it needs the queen, Q, and another piece".into())),
        false => Ok(set),
    }
}

/// The letters of a set: the queen's, and then the others in alphabetical order.
pub(super) fn show_set(set: Pieces) -> String {
    let mut letters: Vec<_> = (set & Pieces::of(WHITE))
        .map(|piece| piece.bug().letter())
        .collect();
    letters[1..].sort_unstable();
    letters.into_iter().collect()
}

impl Game for Hive {
    type Position = Position;
    type Move = Move;

    fn start(&self) -> Option<Position> {
        Some(Position::first(Board::empty(
            self.reduced.unwrap_or(Pieces::ALL),
            self.queen_first,
        )))
    }

    #[inline]
    fn end(&self, at: &Position) -> Option<Value> {
        at.board.end().or((at.times() >= 3).then_some(Value::DRAW))
    }

    #[inline]
    fn moves(&self, at: &Position, each: impl FnMut(Move)) {
        let mut moves = Moves::new();
        at.board.list_moves(&mut moves);
        moves.iter().copied().for_each(each);
    }

    #[inline(always)]
    fn play(&self, at: &Position, mv: Move) -> Step<Position> {
        let board = at.board.after(mv);
        Step::turn(Position {
            board,
            history: at.history.as_ref().map(|now| self.remember(now, mv)),
        })
    }

    fn twins(&self, at: &Position, mut each: impl FnMut(Position)) {
        let (board, mut seen) = (at.board.without_idle_rest().tidied(), Vec::new());
        for symmetry in 0..12 {
            let twin = board.rearranged(|cell| {
                Cell::ORIGIN.plus(atlas::turned(cell.minus(Cell::ORIGIN), symmetry))
            });
            let twin = twin.tidied();
            if !seen.contains(&twin) {
                seen.push(twin);
            }
        }
        seen[1..]
            .iter()
            .for_each(|&twin| each(Position::bare(twin)));
    }
}

impl Hive {
    #[inline(never)]
    fn remember(&self, now: &Arc<Moment>, mv: Move) -> Arc<Moment> {
        let board = now.board.after(mv);
        let last_time = self
            .repetition
            .then(|| now.recent().find(|moment| moment.board.is_same(&board)))
            .flatten();
        let times = last_time.map_or(1, |moment| moment.times.saturating_add(1));
        Arc::new(Moment {
            board,
            before: Some((Arc::clone(now), mv)),
            ply: now.ply + 1,
            times,
        })
    }
}
