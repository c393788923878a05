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
    board::{Board, Cell, Move},
    keys::Keys,
    moves::Moves,
    pieces::{Bug, Pieces, WHITE},
    shape_index,
};

/// The most moves that a position's text may hold.
pub const MAX_MOVES: usize = 10_000;

/// The rules of Hive, with all its pieces or with a few.
///
/// ```
/// use foregone_core::rules::Notation;
/// use foregone_hive::Hive;
///
/// let small = Hive::new(Some("QAG"), true)?.with_queen_first(true);
/// assert_eq!(small.name(), "hive:QAG+queen-first");
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Hive {
    /// The pieces, unless each position says which.
    pub(super) reduced: Option<Pieces>,
    /// Whether a position's third occurrence is a draw.
    pub(super) repetition: bool,
    pub(super) queen_first: bool,
    /// The keys for tables, if there are few enough pieces.
    pub(super) keys: Option<Keys>,
}

/// A board, and how play came to it. A position from a table has no history, and play from it keeps
/// none.
#[derive(Clone)]
pub struct Position {
    pub(super) board: Board,
    pub(super) history: Option<Arc<HistoryEntry>>,
}

/// A board that has occurred: one link in the list that is a game's history.
pub(super) struct HistoryEntry {
    pub board: Board,
    /// The entry before, and the move that was made there.
    pub before: Option<(Arc<HistoryEntry>, Move)>,
    /// The moves since the first entry.
    pub ply: u32,
    /// How often its position has occurred, this time included. Without the rule, it is 1.
    pub times: u8,
}

impl HistoryEntry {
    /// This one and the earlier ones, latest first.
    pub fn back(&self) -> impl Iterator<Item = &HistoryEntry> {
        std::iter::successors(Some(self), |entry| {
            entry.before.as_ref().map(|(before, _)| &**before)
        })
    }

    /// The same, as far as the last placing. What came before that cannot come again.
    fn recent(&self) -> impl Iterator<Item = &HistoryEntry> {
        self.back()
            .take_while(|entry| entry.board.placed == self.board.placed)
    }
}

impl Drop for HistoryEntry {
    /// A long game would overflow the stack if each entry dropped the one before.
    fn drop(&mut self) {
        let mut before = self.before.take();
        while let Some(mut entry) = before.and_then(|(entry, _)| Arc::into_inner(entry)) {
            before = entry.before.take();
        }
    }
}

impl Position {
    /// A board with no history.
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
            history: Some(Arc::new(HistoryEntry {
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

    /// How often this position has occurred, this time included.
    pub(super) fn times(&self) -> u8 {
        self.history.as_ref().map_or(1, |now| now.times)
    }

    /// The other positions that have occurred twice and can come again, so that a move to one is a
    /// draw.
    ///
    /// They are all that history does to a result. The quickest way to force a win never visits a
    /// position twice, so a game is won in n plies exactly if it would be with no history, but with
    /// these positions ending it as draws.
    pub(super) fn barred(&self) -> Vec<Board> {
        let earlier = self.history.iter().flat_map(|now| now.recent().skip(1));
        earlier
            .filter(|entry| entry.times == 2)
            .map(|entry| entry.board)
            .collect()
    }

    /// The number of lines of play with exactly so many moves, whether they repeat positions or
    /// not. Returns `None` if `stop` returned true before the count was finished.
    pub fn perft(&self, plies: u32, job: &Job, stop: &(dyn Fn() -> bool + Sync)) -> Option<u64> {
        let board = &self.board;
        let stopped = AtomicBool::new(false);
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
        let margin = match (surrounded[self.mover()], surrounded[!self.mover()]) {
            (false, false) => return None,
            (false, true) => 1,
            (true, false) => -1,
            (true, true) => 0,
        };
        Some(Value::after(margin, 0))
    }
}

impl Hive {
    /// The game with these pieces for each side, a letter for each, as in `QAAG`. With none given,
    /// a position's GameString says which expansions are in play. With `repetition`, a position's
    /// third occurrence is a draw.
    pub fn new(pieces: Option<&str>, repetition: bool) -> Result<Hive> {
        let reduced = pieces.map(read_set).transpose()?;
        let game = Hive {
            reduced,
            repetition,
            queen_first: false,
            keys: None,
        };
        Ok(game.with_queen_first(false))
    }

    /// Sets whether the queen may be a player's first piece. The boxed game allows that, and
    /// tournaments do not.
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
        let game = Hive::new(Some("QAAG"), self.repetition).ok()?;
        Some(game.with_queen_first(self.queen_first))
    }
}

/// The pieces of both sides, from a letter for each piece of one side.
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
        let more = (bug.pieces() - set).first_of_each_kind();
        if more.is_empty() {
            return Err(wrong(format!(
                "a side has only {} {}",
                bug.pieces().len() / 2,
                bug.letter()
            )));
        }
        set = set | more;
    }
    if (set & Bug::Queen.pieces()).is_empty() || set.len() < 4 {
        return Err(wrong("it needs the queen, Q, and another piece".into()));
    }
    Ok(set)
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
    fn moves(&self, at: &Position, mut each: impl FnMut(Move)) {
        let mut moves = Moves::new();
        at.board.list_moves(&mut moves);
        for &mv in &moves {
            each(mv);
        }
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
        let board = at.board.without_idle_rest().normalised();
        let mut seen = Vec::new();
        for symmetry in 0..12 {
            let twin = board.rearranged(|cell| {
                Cell::ORIGIN.plus(shape_index::turned(cell.minus(Cell::ORIGIN), symmetry))
            });
            let twin = twin.normalised();
            if !seen.contains(&twin) {
                seen.push(twin);
            }
        }
        for &twin in &seen[1..] {
            each(Position::bare(twin));
        }
    }
}

impl Hive {
    /// The history after a move. It is kept out of line, since the sweep plays with no history.
    #[inline(never)]
    fn remember(&self, now: &Arc<HistoryEntry>, mv: Move) -> Arc<HistoryEntry> {
        let board = now.board.after(mv);
        let last_time = if self.repetition {
            now.recent().find(|entry| entry.board.is_same(&board))
        } else {
            None
        };
        let times = last_time.map_or(1, |entry| entry.times.saturating_add(1));
        Arc::new(HistoryEntry {
            board,
            before: Some((Arc::clone(now), mv)),
            ply: now.ply + 1,
            times,
        })
    }
}
