//! Reads a table, which ignores history, for a game in which some positions have occurred twice.
//!
//! Those are [barred](Position::barred): a move to one is a draw. That can only spoil wins, and only where the loser
//! can steer best play into one. Such positions are searched out and solved again; all others keep the table's value.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::{
    board::Board,
    rules::{Hive, Position},
};
use crate::{
    job::Job,
    methods::{Audit, BigUint, Census, Listing, Reader},
    rules::{Error, Result, Value},
    table::Table,
};

/// The most positions that one question may have looked at again.
const MOST_POSITIONS: usize = 200_000;
/// Two queens can be surrounded at once only with this many pieces.
const PIECES_FOR_A_TIE: usize = 10;

pub struct Mindful {
    forgetful: Box<dyn Reader<Hive>>,
    table: Table,
}

struct Recount<'a> {
    reader: &'a Mindful,
    /// The boards that are barred and not drawn anyway, and the least of their distances.
    barred: Vec<Board>,
    nearest: u32,
    /// Whether the table's value stands, by identity.
    stands: FxHashMap<Board, bool>,
}

impl Recount<'_> {
    /// Each position one move on, with the table's value, or a draw if it is barred.
    fn children(&self, board: &Board) -> Result<Vec<(Board, Value)>> {
        let next: Vec<_> = board.moves().iter().map(|&mv| Position::bare(board.after(mv).identity())).collect();
        let child = |(next, value): (&Position, Option<Value>)| match self.barred.contains(&next.board) {
            true => Ok((next.board, Value::DRAW)),
            false => Ok((next.board, value.ok_or_else(|| self.reader.table.damaged("a move leads out of it"))?)),
        };
        next.iter().zip(self.reader.forgetful.values(&next)?).map(child).collect()
    }

    /// Whether the winner has a way to win as quickly as the table says that meets no barred position.
    fn stands(&mut self, board: &Board, value: Value) -> Result<bool> {
        if value.plies.is_none_or(|plies| plies <= self.nearest) || board.placed != self.barred[0].placed {
            return Ok(true);
        }
        if let Some(&known) = self.stands.get(board) {
            return Ok(known);
        }
        if self.stands.len() >= MOST_POSITIONS {
            return Err(Error::Refused(format!("the game's repetitions touch more than {MOST_POSITIONS} positions")));
        }
        let is_winning = value.margin > 0;
        let mut stands = !is_winning;
        for (child, next) in self.children(board)? {
            let worth = next.before(0, false);
            let keeps = if is_winning { worth == value } else { worth <= value && worth.margin < 0 };
            if (keeps && self.stands(&child, next)?) == is_winning {
                stands = is_winning;
                break;
            }
        }
        self.stands.insert(*board, stands);
        Ok(stands)
    }

    /// Finds the positions whose values do not stand, and backs values up among them, from draws, until none changes.
    fn solve(&mut self, root: Board) -> Result<Value> {
        let (mut boards, mut places) = (vec![root], FxHashMap::from_iter([(root, 0)]));
        // For each: the best of the moves whose worth stands, and the places that the others lead to.
        let mut options: Vec<(Option<Value>, Vec<usize>)> = Vec::new();
        while let Some(&board) = boards.get(options.len()) {
            let (mut best, mut open) = (None, Vec::new());
            for (child, next) in self.children(&board)? {
                if self.stands(&child, next)? {
                    best = best.max(Some(next.before(0, false)));
                } else {
                    open.push(*places.entry(child).or_insert_with(|| {
                        boards.push(child);
                        boards.len() - 1
                    }));
                }
            }
            options.push((best, open));
        }
        let mut values = vec![Value::DRAW; boards.len()];
        loop {
            let back_up = |(best, open): &(Option<Value>, Vec<usize>)| {
                open.iter().map(|&child| values[child].before(0, false)).chain(*best).max().unwrap_or(Value::DRAW)
            };
            let next: Vec<_> = options.iter().map(back_up).collect();
            if next == values {
                return Ok(values[0]);
            }
            values = next;
        }
    }
}

impl Mindful {
    pub fn new(forgetful: Box<dyn Reader<Hive>>, table: &Table) -> Mindful {
        Mindful { forgetful, table: table.clone() }
    }

    fn confirmed(&self, at: &Position, value: Value) -> Result<Value> {
        let barred: Vec<_> = at.barred().iter().map(|board| Position::bare(board.identity())).collect();
        if value.endless || barred.is_empty() {
            return Ok(value);
        }
        let distances = self.forgetful.values(&barred)?.into_iter().map(|value| value?.plies);
        let (barred, distances): (Vec<_>, Vec<_>) =
            barred.iter().zip(distances).filter_map(|(barred, plies)| Some((barred.board, plies?))).unzip();
        let Some(nearest) = distances.into_iter().min() else { return Ok(value) };
        let (mut recount, root) =
            (Recount { reader: self, barred, nearest, stands: FxHashMap::default() }, at.board.identity());
        if recount.stands(&root, value)? { Ok(value) } else { recount.solve(root) }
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
