//! Reads a table, which ignores history, for a game in which some positions have occurred twice.
//!
//! Those are [barred](Position::barred): a move to one is a draw. That can only delay or spoil wins. The harm is
//! followed backwards from the barred positions, in order of distance, for as long as it changes any value.
//!
//! The work is counted from the barred positions, however much of it an earlier question has done. So whether a
//! question is refused does not depend on what was asked before, or on the machine.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
};

use foregone_core::{
    job::Job,
    methods::{Audit, Reader, Shortcuts, sweep::Keyed},
    rules::{Error, Game, Result, Value},
    table::Table,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    board::{Board, Move},
    rules::{Hive, Position},
};

/// The most moves that the boards of one recount may have in all. Each costs about two reads of the table.
const MOST_MOVES: usize = 50_000;
/// Two queens can be surrounded at once only with this many pieces.
const PIECES_FOR_A_TIE: usize = 10;

pub struct Mindful {
    game: Hive,
    forgetful: Box<dyn Reader<Hive>>,
    table: Table,
    /// The work for the last list of barred positions. The moves of a position, and a line, ask for the same one.
    last: Mutex<Option<Recount>>,
}

type Stored = FxHashMap<Option<u64>, Option<Value>>;

/// Its boards are [identities](Board::identity).
struct Recount {
    /// The barred positions as they were played, which is quicker to compare.
    history: Vec<Board>,
    barred: FxHashSet<Board>,
    /// The moves of the boards that have been taken up.
    moves: usize,
    /// The values that differ from the table's. One is a draw until a longer win is confirmed.
    changed: FxHashMap<Board, Value>,
    /// The boards that may be won or lost in just so many plies, and must be checked. Shorter results are final.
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

impl Recount {
    fn new(history: Vec<Board>, stored: Stored, reader: &Mindful) -> Result<Recount> {
        let barred: FxHashSet<_> = history.iter().map(Board::identity).collect();
        let (boards, changed) = (
            barred.iter().copied().collect(),
            barred.iter().map(|&it| (it, Value::DRAW)).collect(),
        );
        let mut recount = Recount {
            history,
            barred,
            moves: 0,
            changed,
            agenda: BTreeMap::new(),
            stored,
        };
        for (board, value) in recount.look_up(boards, reader)? {
            if let Some(plies) = value.and_then(|value| value.plies) {
                recount.take_up(&[board])?;
                recount.doubt_origins(&board, plies, reader)?;
            }
        }
        Ok(recount)
    }

    /// Counts the work on these boards before it is done.
    fn take_up(&mut self, boards: &[Board]) -> Result<()> {
        self.moves += boards
            .iter()
            .map(|board| board.count_choices().max(1) as usize)
            .sum::<usize>();
        if self.moves > MOST_MOVES {
            return Err(Error::Refused(
                "this game's repeated positions change more of the table's values than a lookup may follow; prove \
                 searches with them, and a set-up is looked up without them"
                    .into(),
            ));
        }
        Ok(())
    }

    fn look_up(
        &mut self,
        boards: Vec<Board>,
        reader: &Mindful,
    ) -> Result<Vec<(Board, Option<Value>)>> {
        let positions = boards.iter().copied().map(Position::bare);
        let keys: Vec<_> = positions.clone().map(|at| reader.game.key(&at)).collect();
        let (missing, positions): (Vec<_>, Vec<_>) = keys
            .iter()
            .copied()
            .zip(positions)
            .filter(|(key, _)| !self.stored.contains_key(key))
            .unzip();
        self.stored.extend(
            missing
                .into_iter()
                .zip(reader.forgetful.values(&positions)?),
        );
        Ok(boards
            .into_iter()
            .zip(keys.iter().map(|key| self.stored[key]))
            .collect())
    }

    /// The board's result in so many plies does not hold, so the longer ones that rest on it may not.
    fn doubt_origins(&mut self, board: &Board, plies: u32, reader: &Mindful) -> Result<()> {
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

    fn check(&mut self, board: Board, plies: u32, reader: &Mindful) -> Result<()> {
        let known = self.changed.get(&board).copied();
        if known.is_some_and(|value| !value.endless) || self.barred.contains(&board) {
            return Ok(());
        }
        let mut best = None;
        for (child, value) in self.look_up(children(&board), reader)? {
            let value = self.changed.get(&child).copied().or(value);
            best = best.max(Some(
                value
                    .ok_or_else(|| reader.table.damaged("a move leads out of it"))?
                    .before(0, false),
            ));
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
            self.doubt_origins(&board, plies, reader)
        } else {
            Ok(())
        }
    }

    /// The value of a board that has this one in the table.
    fn value(&mut self, board: &Board, stored: Value, reader: &Mindful) -> Result<Value> {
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
            self.take_up(&boards)?;
            // Neighbours lie together in the table, so many are read for the price of a few.
            let near = boards
                .iter()
                .flat_map(|board| [children(board), reader.origins(board)].concat());
            self.look_up(near.collect(), reader)?;
            boards
                .into_iter()
                .try_for_each(|board| self.check(board, plies, reader))?;
        }
    }
}

impl Mindful {
    pub fn new(game: &Hive, forgetful: Box<dyn Reader<Hive>>, table: &Table) -> Mindful {
        Mindful {
            game: *game,
            forgetful,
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

    /// Corrects the table's values of these positions. The last recount is taken for the whole list, so that no other
    /// thread waits for this one, or makes it start again.
    fn confirm(&self, positions: &[Position], values: &mut [Option<Value>]) -> Result<()> {
        let (last, mut held) = (
            || self.last.lock().unwrap_or_else(PoisonError::into_inner),
            None::<Recount>,
        );
        for (at, value) in positions.iter().zip(values) {
            let barred = at.barred();
            // A spoilt win may be a tie or a draw, and to tell which could take a second sweep.
            *value = value.filter(|_| barred.is_empty() || at.board.set.len() < PIECES_FOR_A_TIE);
            let Some(stored) = value.filter(|stored| !stored.endless && !barred.is_empty()) else {
                continue;
            };
            let recount = held.take().or_else(|| last().take());
            let recount = held.insert(match recount {
                Some(kept) if kept.history == barred => kept,
                Some(kept) if kept.stored.len() < 2 * MOST_MOVES => {
                    Recount::new(barred, kept.stored, self)?
                }
                _ => Recount::new(barred, Stored::default(), self)?,
            });
            *value = Some(recount.value(&at.board.identity(), stored, self)?);
        }
        if held.is_some() {
            *last() = held;
        }
        Ok(())
    }
}

impl Reader<Hive> for Mindful {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        // Its moves would have it barred, and so could not be answered.
        if at.board.set.len() >= PIECES_FOR_A_TIE && at.times() > 1 {
            return Ok(None);
        }
        Ok(self.values(std::slice::from_ref(at))?[0])
    }

    fn values(&self, positions: &[Position]) -> Result<Vec<Option<Value>>> {
        let mut values = self.forgetful.values(positions)?;
        self.confirm(positions, &mut values).map(|()| values)
    }

    fn as_population(&self) -> Option<&dyn foregone_core::methods::Population<Hive>> {
        self.forgetful.as_population()
    }

    fn check(&self) -> Result<()> {
        self.forgetful.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.forgetful.audit(job)
    }

    fn shortcuts(&self) -> &dyn Shortcuts<Hive> {
        self
    }
}

impl Shortcuts<Hive> for Mindful {
    /// A best line may bar positions as it goes. That harms only longer results than its own, so most of the work
    /// would be for moves that it does not make.
    fn best_moves(&self, at: &Position) -> Result<Vec<Move>> {
        if at.times() == 1 && at.barred().is_empty() {
            return Ok(Vec::new());
        }
        let (value, mut moves) = (self.value(at)?, self.game.legal_moves(at));
        for reader in [&*self.forgetful, self] {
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
