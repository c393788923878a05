//! Reads a table, which ignores history, for a game in which some positions have occurred twice.
//!
//! Those are [barred](Position::barred): a move to one is a draw. That can only delay or spoil wins. The harm is
//! followed backwards from the barred positions, in order of distance, for as long as it changes any value.

use std::{
    collections::BTreeMap,
    ops::RangeInclusive,
    sync::{Mutex, PoisonError},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    board::Board,
    rules::{Hive, Position},
};
use crate::{
    job::Job,
    methods::{Audit, BigUint, Census, Listing, Reader, sweep::Keyed},
    rules::{Error, Result, Value, text::grouped},
    table::Table,
};

/// The most values that one game's repetitions may change.
const MOST_CHANGES: usize = 200_000;
/// Boards whose neighbours are read at once.
const BATCH: usize = 1 << 12;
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
    barred: Vec<Board>,
    /// The values that differ from the table's. One is a draw until a longer win is confirmed.
    changed: FxHashMap<Board, Value>,
    /// The boards that may be won or lost in just so many plies, and must be checked. Shorter results are final.
    agenda: BTreeMap<u32, FxHashSet<Board>>,
    /// What has been read from the table, by key. Reading is most of the work.
    stored: Stored,
}

fn children(board: &Board) -> Vec<Board> {
    board.moves().iter().map(|&mv| board.after(mv).identity()).collect()
}

impl Recount {
    fn new(barred: Vec<Board>, stored: Stored, reader: &Mindful) -> Result<Recount> {
        let changed = barred.iter().map(|&board| (board, Value::DRAW)).collect();
        let mut recount = Recount { barred: barred.clone(), changed, agenda: BTreeMap::new(), stored };
        for (board, value) in recount.look_up(barred, reader)? {
            value.and_then(|value| value.plies).map_or(Ok(()), |plies| recount.doubt_origins(&board, plies, reader))?;
        }
        Ok(recount)
    }

    fn look_up(&mut self, boards: Vec<Board>, reader: &Mindful) -> Result<Vec<(Board, Option<Value>)>> {
        let positions = boards.iter().copied().map(Position::bare);
        let keys: Vec<_> = positions.clone().map(|at| reader.game.key(&at)).collect();
        let (missing, positions): (Vec<_>, Vec<_>) =
            keys.iter().copied().zip(positions).filter(|(key, _)| !self.stored.contains_key(key)).unzip();
        self.stored.extend(missing.into_iter().zip(reader.forgetful.values(&positions)?));
        Ok(boards.into_iter().zip(keys.iter().map(|key| self.stored[key])).collect())
    }

    /// The board's result in so many plies does not hold, so the longer ones that rest on it may not.
    fn doubt_origins(&mut self, board: &Board, plies: u32, reader: &Mindful) -> Result<()> {
        for (origin, value) in self.look_up(reader.origins(board), reader)? {
            let Some(Value { margin, plies: Some(theirs), .. }) = value else { continue };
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
            best =
                best.max(Some(value.ok_or_else(|| reader.table.damaged("a move leads out of it"))?.before(0, false)));
        }
        let best = best.unwrap_or(Value::DRAW);
        if best.plies.is_some_and(|found| found <= plies) {
            if known.is_some() {
                self.changed.insert(board, best);
                let waiting = reader.origins(&board).into_iter().filter(|origin| self.changed.contains_key(origin));
                self.agenda.entry(plies + 1).or_default().extend(waiting);
            }
            return Ok(());
        }
        if let Some(later) = best.plies {
            self.agenda.entry(later).or_default().insert(board);
        }
        self.changed.insert(board, Value::DRAW);
        if known.is_none() { self.doubt_origins(&board, plies, reader) } else { Ok(()) }
    }

    /// The value of a board that has this one in the table.
    fn value(&mut self, board: &Board, stored: Value, reader: &Mindful) -> Result<Value> {
        loop {
            let value = self.changed.get(board).copied().unwrap_or(stored);
            let may_change = |plies: u32| value.plies.is_none_or(|needed| plies <= needed);
            let Some(next) = self.agenda.first_entry().filter(|next| may_change(*next.key())) else { return Ok(value) };
            if self.changed.len() > MOST_CHANGES {
                let most = grouped(MOST_CHANGES);
                return Err(Error::Refused(format!(
                    "this game's repetitions change more than {most} of the table's values"
                )));
            }
            let (plies, boards) = next.remove_entry();
            for boards in Vec::from_iter(boards).chunks(BATCH) {
                // Neighbours lie together in the table, so many are read for the price of a few.
                let near = boards.iter().flat_map(|board| [children(board), reader.origins(board)].concat());
                self.look_up(near.collect(), reader)?;
                boards.iter().try_for_each(|&board| self.check(board, plies, reader))?;
            }
        }
    }
}

impl Mindful {
    pub fn new(game: &Hive, forgetful: Box<dyn Reader<Hive>>, table: &Table) -> Mindful {
        Mindful { game: *game, forgetful, table: table.clone(), last: Mutex::default() }
    }

    fn origins(&self, board: &Board) -> Vec<Board> {
        let mut origins = Vec::new();
        self.game.origins(&Position::bare(*board), |origin| origins.push(origin.board.identity()));
        origins
    }

    fn confirmed(&self, at: &Position, stored: Value) -> Result<Value> {
        let barred: Vec<_> = at.barred().iter().map(Board::identity).collect();
        if stored.endless || barred.is_empty() {
            return Ok(stored);
        }
        let last = || self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = last().take();
        let mut recount = match kept {
            Some(kept) if kept.barred == barred => kept,
            Some(kept) if kept.stored.len() < 4 * MOST_CHANGES => Recount::new(barred, kept.stored, self)?,
            _ => Recount::new(barred, Stored::default(), self)?,
        };
        let value = recount.value(&at.board.identity(), stored, self)?;
        *last() = Some(recount);
        Ok(value)
    }
}

impl Reader<Hive> for Mindful {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        // A spoilt win may be a tie or a draw, and to tell which could take a second sweep.
        if at.board.set.len() >= PIECES_FOR_A_TIE && (at.times() > 1 || !at.barred().is_empty()) {
            return Ok(None);
        }
        self.forgetful.value(at)?.map(|value| self.confirmed(at, value)).transpose()
    }

    fn values(&self, positions: &[Position]) -> Result<Vec<Option<Value>>> {
        let mut values = self.forgetful.values(positions)?;
        for (value, at) in values.iter_mut().zip(positions).filter(|(_, at)| !at.barred().is_empty()) {
            *value = self.value(at)?;
        }
        Ok(values)
    }

    fn covered(&self) -> Result<Option<BigUint>> {
        self.forgetful.covered()
    }

    fn census(&self, job: &Job) -> Result<Census> {
        self.forgetful.census(job)
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Hive> + '_>> {
        self.forgetful.listing(plies)
    }

    fn check(&self) -> Result<()> {
        self.forgetful.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.forgetful.audit(job)
    }
}
