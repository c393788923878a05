//! The repetition-aware reader: it reads a table, which ignores history, for a game in which some
//! positions have occurred twice.
//!
//! Those positions are [barred](Position::barred): a move to one is a draw. That can only delay or
//! spoil wins. The effect is propagated backwards from the barred positions, in order of distance,
//! for as long as it changes any value.
//!
//! The work is always counted from the barred positions, however much of it an earlier lookup has
//! done. So whether a lookup is refused does not depend on what was asked before, or on the
//! machine.

use std::collections::BTreeMap;

use foregone_core::{
    job::Job,
    methods::{Audit, Population, Reader, Shortcuts, sweep::Keyed},
    rules::{Advice, Error, Game, Result, Value},
    table::Table,
};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    board::{Board, Move},
    rules::{Hive, Position},
};

/// The most moves that the boards of one correction may have in all. Each costs about two reads of
/// the table.
const MOST_MOVES: usize = 50_000;
/// Two queens can be surrounded at once only with this many pieces.
const PIECES_FOR_A_TIE: usize = 10;

/// Corrects the values of a table for the positions that a game has repeated.
pub struct RepetitionAwareReader {
    game: Hive,
    /// The table's own reader, which ignores history.
    inner: Box<dyn Reader<Hive>>,
    table: Table,
    /// The work for the last list of barred positions. The moves of a position, and a line, ask for
    /// the same one.
    last: Mutex<Option<Correction>>,
}

/// Values that have been read from the table, by key.
type Stored = FxHashMap<Option<u64>, Option<Value>>;

/// The changes to a table's values that one list of barred positions causes, as far as they have
/// been worked out. Its boards are [identities](Board::identity).
struct Correction {
    /// The barred positions as they were played, which is quicker to compare.
    history: Vec<Board>,
    barred: FxHashSet<Board>,
    /// The work so far: the number of moves of the boards that have been examined.
    moves: usize,
    /// The values that differ from the table's. One is a draw until a longer win is confirmed.
    changed: FxHashMap<Board, Value>,
    /// The boards that may be won or lost in exactly so many plies, and must be checked. Shorter
    /// results are final.
    agenda: BTreeMap<u32, FxHashSet<Board>>,
    /// What has been read from the table, by key. Reading is most of the work.
    stored: Stored,
}

fn children(board: &Board) -> Vec<Board> {
    board
        .moves()
        .iter()
        .map(|&mv| board.after(mv).identity())
        .collect()
}

impl Correction {
    fn new(
        history: Vec<Board>,
        stored: Stored,
        reader: &RepetitionAwareReader,
    ) -> Result<Correction> {
        let barred: FxHashSet<_> = history.iter().map(Board::identity).collect();
        let boards = barred.iter().copied().collect();
        let changed = barred.iter().map(|&board| (board, Value::DRAW)).collect();
        let mut correction = Correction {
            history,
            barred,
            moves: 0,
            changed,
            agenda: BTreeMap::new(),
            stored,
        };
        for (board, value) in correction.look_up(boards, reader)? {
            if let Some(plies) = value.and_then(|value| value.plies) {
                correction.charge(&[board])?;
                correction.schedule_origins(&board, plies, reader)?;
            }
        }
        Ok(correction)
    }

    /// Counts the work on these boards before it is done.
    fn charge(&mut self, boards: &[Board]) -> Result<()> {
        self.moves += boards
            .iter()
            .map(|board| board.count_choices().max(1) as usize)
            .sum::<usize>();
        if self.moves > MOST_MOVES {
            let cause = "this game's repeated positions change more of the table's values than a \
                         lookup may follow, though a set-up is looked up without them";
            return Err(Error::Refused(cause.into()).advised(Advice::Search));
        }
        Ok(())
    }

    /// Pairs each board with its value in the table. Those not yet read are read in one batch.
    fn look_up(
        &mut self,
        boards: Vec<Board>,
        reader: &RepetitionAwareReader,
    ) -> Result<Vec<(Board, Option<Value>)>> {
        let positions = boards.iter().copied().map(Position::bare);
        let keys: Vec<_> = positions.clone().map(|at| reader.game.key(&at)).collect();
        let (missing, positions): (Vec<_>, Vec<_>) = keys
            .iter()
            .copied()
            .zip(positions)
            .filter(|(key, _)| !self.stored.contains_key(key))
            .unzip();
        let values = reader.inner.values(&positions)?;
        self.stored.extend(missing.into_iter().zip(values));
        Ok(boards
            .into_iter()
            .zip(keys.iter().map(|key| self.stored[key]))
            .collect())
    }

    /// Schedules a check of the board's predecessors. Its result in so many plies no longer holds,
    /// so the longer results that rest on it may not hold either.
    fn schedule_origins(
        &mut self,
        board: &Board,
        plies: u32,
        reader: &RepetitionAwareReader,
    ) -> Result<()> {
        for (origin, value) in self.look_up(reader.origins(board), reader)? {
            let Some(Value {
                margin,
                plies: Some(theirs),
                ..
            }) = value
            else {
                continue;
            };
            if theirs == plies + 1 || (theirs > plies && margin < 0) {
                self.agenda.entry(theirs).or_default().insert(origin);
            }
        }
        Ok(())
    }

    /// Recomputes a board's value from its children, once all results shorter than `plies` are
    /// final.
    fn check(&mut self, board: Board, plies: u32, reader: &RepetitionAwareReader) -> Result<()> {
        let known = self.changed.get(&board).copied();
        if known.is_some_and(|value| !value.endless) || self.barred.contains(&board) {
            return Ok(());
        }
        let mut best = None;
        for (child, value) in self.look_up(children(&board), reader)? {
            let value = self.changed.get(&child).copied().or(value);
            let value = value.ok_or_else(|| reader.table.damaged("a move leads out of it"))?;
            best = best.max(Some(value.before(0, false)));
        }
        let best = best.unwrap_or(Value::DRAW);
        if best.plies.is_some_and(|found| found <= plies) {
            if known.is_some() {
                self.changed.insert(board, best);
                let waiting = reader
                    .origins(&board)
                    .into_iter()
                    .filter(|origin| self.changed.contains_key(origin));
                self.agenda.entry(plies + 1).or_default().extend(waiting);
            }
            return Ok(());
        }
        if let Some(later) = best.plies {
            self.agenda.entry(later).or_default().insert(board);
        }
        self.changed.insert(board, Value::DRAW);
        if known.is_none() {
            self.schedule_origins(&board, plies, reader)?;
        }
        Ok(())
    }

    /// The corrected value of a board whose value in the table is `stored`.
    fn value(
        &mut self,
        board: &Board,
        stored: Value,
        reader: &RepetitionAwareReader,
    ) -> Result<Value> {
        loop {
            let value = self.changed.get(board).copied().unwrap_or(stored);
            let may_change = |plies: u32| value.plies.is_none_or(|needed| plies <= needed);
            let Some(next) = self
                .agenda
                .first_entry()
                .filter(|next| may_change(*next.key()))
            else {
                return Ok(value);
            };
            let (plies, boards) = next.remove_entry();
            let boards = Vec::from_iter(boards);
            self.charge(&boards)?;
            // Neighbours lie together in the table, so many are read for the price of a few.
            let near = boards
                .iter()
                .flat_map(|board| [children(board), reader.origins(board)].concat());
            self.look_up(near.collect(), reader)?;
            for board in boards {
                self.check(board, plies, reader)?;
            }
        }
    }
}

impl RepetitionAwareReader {
    pub fn new(game: &Hive, inner: Box<dyn Reader<Hive>>, table: &Table) -> RepetitionAwareReader {
        RepetitionAwareReader {
            game: *game,
            inner,
            table: table.clone(),
            last: Mutex::default(),
        }
    }

    fn origins(&self, board: &Board) -> Vec<Board> {
        let mut origins = Vec::new();
        self.game.origins(&Position::bare(*board), |origin| {
            origins.push(origin.board.identity())
        });
        origins
    }

    /// Corrects the table's values of these positions. The last correction is taken for the whole
    /// list, so that no other thread waits for this one, or makes it start again.
    fn confirm(&self, positions: &[Position], values: &mut [Option<Value>]) -> Result<()> {
        let last = || self.last.lock();
        let mut held: Option<Correction> = None;
        for (at, value) in positions.iter().zip(values) {
            let barred = at.barred();
            // A spoilt win may be a tie or a draw, and to tell which could take a second sweep.
            if !barred.is_empty() && at.board.set.len() >= PIECES_FOR_A_TIE {
                *value = None;
            }
            let Some(stored) = value.filter(|stored| !stored.endless && !barred.is_empty()) else {
                continue;
            };
            let correction = held.take().or_else(|| last().take());
            let correction = held.insert(match correction {
                Some(kept) if kept.history == barred => kept,
                Some(kept) if kept.stored.len() < 2 * MOST_MOVES => {
                    Correction::new(barred, kept.stored, self)?
                }
                _ => Correction::new(barred, Stored::default(), self)?,
            });
            *value = Some(correction.value(&at.board.identity(), stored, self)?);
        }
        if held.is_some() {
            *last() = held;
        }
        Ok(())
    }
}

impl Reader<Hive> for RepetitionAwareReader {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        // After any move this position is barred, so the values of its moves would be unknown.
        if at.board.set.len() >= PIECES_FOR_A_TIE && at.times() > 1 {
            return Ok(None);
        }
        Ok(self.values(std::slice::from_ref(at))?[0])
    }

    fn values(&self, positions: &[Position]) -> Result<Vec<Option<Value>>> {
        let mut values = self.inner.values(positions)?;
        self.confirm(positions, &mut values)?;
        Ok(values)
    }

    fn as_population(&self) -> Option<&dyn Population<Hive>> {
        self.inner.as_population()
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.inner.audit(job)
    }

    fn shortcuts(&self) -> &dyn Shortcuts<Hive> {
        self
    }
}

impl Shortcuts<Hive> for RepetitionAwareReader {
    /// A best line may bar positions as it goes. That harms only longer results than its own, so
    /// most of the work would be for moves that it does not make.
    fn best_moves(&self, at: &Position) -> Result<Vec<Move>> {
        if at.times() == 1 && at.barred().is_empty() {
            return Ok(Vec::new());
        }
        let value = self.value(at)?;
        let mut moves = self.game.legal_moves(at);
        for reader in [&*self.inner, self] {
            let mut worths = reader.move_values(&self.game, at, &moves)?.into_iter();
            moves.retain(|_| {
                worths
                    .next()
                    .flatten()
                    .is_some_and(|worth| Some(worth) == value)
            });
        }
        Ok(moves)
    }
}
