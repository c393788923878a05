//! Finds the shortest forced win, by asking for each depth in turn whether either side has one.
//!
//! History enters only as the [barred](Position::barred) positions, which are the same all through a search until a
//! piece is placed. So what is proved of a board does not depend on the line that led to it, and the table of
//! results stays exact if its keys also say which positions were barred.

use std::{
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

use foregone_core::{
    methods::search::{Abilities, Archive, Controls, Knowledge, Proofs, Prover, Table, Work},
    rules::{Game, Result, Value},
};
use serde::{Deserialize, Serialize};

use super::{
    advice,
    board::{Board, Move},
    moves::Moves,
    rules::{Hive, Position},
};

/// The deepest search.
pub const MAX_PLIES: u8 = 100;
/// A shallower result is quicker to find again than to look up.
const LEAST_KEPT: u8 = 3;
/// Every board is compared with each barred position. With more than these, one expansion is a long stretch of work.
const FEW_BARRED: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Key {
    board: Board,
    attacker: u8,
    /// The number of the list of barred positions: 0 if there are none.
    barred: u32,
}

/// The attacker cannot force a win in `safe` plies, and can in `won`.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Span {
    safe: u8,
    won: u8,
}

impl Knowledge<Key> for Span {
    type Record = (Key, Span, u32);

    const LEAST_SAVED_WORK: u32 = 64;

    fn learn(&mut self, new: Span) {
        *self = Span {
            safe: self.safe.max(new.safe),
            won: self.won.min(new.won),
        };
    }

    /// The numbers of the lists of barred positions mean nothing to another run.
    fn is_lasting(&self, key: &Key) -> bool {
        key.barred == 0
    }

    fn into_record(self, key: Key, work: u32) -> Option<Self::Record> {
        Some((key, self, work))
    }

    fn from_record(record: Self::Record) -> Option<(Key, Span, u32)> {
        Some(record)
    }
}

pub struct HiveProver;

impl Prover<Hive> for HiveProver {
    fn open(&self, game: &Hive, bytes: usize, _: usize) -> Box<dyn Proofs<Hive>> {
        Box::new(Search::new(game, bytes))
    }
}

pub struct Search {
    game: Hive,
    table: Table<Key, Span>,
    /// The last list of barred positions, and its number.
    barred: Mutex<(Vec<Board>, u32)>,
    expanded: AtomicU64,
    table_hits: AtomicU64,
}

/// One thread's part in the question whether a side can force a win.
struct Attack<'a> {
    search: &'a Search,
    controls: &'a Controls<'a, Position>,
    attacker: usize,
    barred: &'a [Board],
    list: u32,
    /// The move that last settled a position with so many plies left.
    killers: [Move; MAX_PLIES as usize + 1],
    expanded: u64,
}

impl Attack<'_> {
    /// Whether the attacker can force a win within so many plies of moving to this board. `None`: it was stopped.
    fn wins(&mut self, board: &Board, plies: u8) -> Option<bool> {
        let (surrounded, defender) = (board.surrounded(), 1 - self.attacker);
        if surrounded != [false; 2] {
            return Some(!surrounded[self.attacker]);
        }
        if plies == 0 || (plies == 1 && !board.is_in_danger(defender)) {
            return Some(false);
        }
        if self.barred.iter().any(|barred| barred.is_same(board)) {
            return Some(false);
        }
        if plies < LEAST_KEPT {
            return self.expand(board, plies);
        }
        let has_history = self
            .barred
            .first()
            .is_some_and(|barred| barred.placed == board.placed);
        let key = Key {
            board: board.identity(),
            attacker: self.attacker as u8,
            barred: self.list * has_history as u32,
        };
        if let Some(known) = self
            .search
            .table
            .get(&key)
            .filter(|known| plies <= known.safe || plies >= known.won)
        {
            return Some(plies >= known.won);
        }
        if let Some(value) = self
            .controls
            .tables
            .filter(|_| !has_history)
            .and_then(|it| it(&Position::bare(*board)))
        {
            self.search.table_hits.fetch_add(1, Relaxed);
            let margin = if board.mover() == self.attacker {
                value.margin
            } else {
                -value.margin
            };
            return Some(margin > 0 && value.plies <= Some(plies.into()));
        }
        let before = self.expanded;
        let wins = self.expand(board, plies)?;
        let span = if wins {
            Span {
                safe: 0,
                won: plies,
            }
        } else {
            Span {
                safe: plies,
                won: u8::MAX,
            }
        };
        self.search.table.put(key, span, self.expanded - before);
        Some(wins)
    }

    fn expand(&mut self, board: &Board, plies: u8) -> Option<bool> {
        self.expanded += 1;
        let is_due = self.expanded.is_multiple_of(256);
        if is_due {
            self.search.expanded.fetch_add(256, Relaxed);
        }
        if (is_due || self.barred.len() > FEW_BARRED) && (self.controls.stop)() {
            return None;
        }
        let (attacks, mut moves) = (board.mover() == self.attacker, Moves::new());
        board.list_moves(&mut moves);
        board.order(
            &mut moves,
            self.killers[usize::from(plies)],
            1 - self.attacker,
            !attacks,
        );
        for &mv in &moves {
            if self.wins(&board.after(mv), plies - 1)? == attacks {
                self.killers[usize::from(plies)] = mv;
                return Some(attacks);
            }
        }
        Some(!attacks)
    }
}

impl Search {
    pub fn new(game: &Hive, bytes: usize) -> Search {
        let (barred, expanded, table_hits) = Default::default();
        Search {
            game: *game,
            table: Table::new(bytes),
            barred,
            expanded,
            table_hits,
        }
    }

    /// A number that no other list has had.
    fn number(&self, barred: &[Board]) -> u32 {
        let mut last = self.barred.lock().unwrap_or_else(PoisonError::into_inner);
        if !barred.is_empty() && last.0 != barred {
            *last = (barred.to_vec(), last.1 + 1);
        }
        last.1
    }

    /// The first move after which the attacker's win within `plies`, this move included, is certain if it is the
    /// attacker's move, and is not if it is the defender's. `None`: it was stopped.
    fn first_telling_move(
        &self,
        at: &Position,
        attacker: usize,
        plies: u8,
        controls: &Controls<Position>,
    ) -> Option<Option<Move>> {
        let (board, barred, mut moves) = (&at.board, at.barred(), at.board.moves());
        let (attacks, list) = (board.mover() == attacker, self.number(&barred));
        board.order(&mut moves, Move::PASS, 1 - attacker, !attacks);
        let (next, first, stopped) = (
            AtomicUsize::new(0),
            AtomicUsize::new(usize::MAX),
            AtomicUsize::new(usize::MAX),
        );
        let work = || {
            let killers = [Move::PASS; MAX_PLIES as usize + 1];
            let mut attack = Attack {
                search: self,
                controls,
                attacker,
                barred: &barred,
                list,
                killers,
                expanded: 0,
            };
            let mut places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            while let Some(place) = places
                .next()
                .filter(|&place| place < first.load(Relaxed).min(moves.len()))
            {
                match attack.wins(&board.after(moves[place]), plies - 1) {
                    Some(wins) if wins == attacks => drop(first.fetch_min(place, Relaxed)),
                    Some(_) => {}
                    None => {
                        stopped.fetch_min(place, Relaxed);
                        break;
                    }
                }
            }
            self.expanded.fetch_add(attack.expanded % 256, Relaxed);
        };
        if plies > LEAST_KEPT {
            controls.on_each_thread(&work)
        } else {
            work()
        }
        let found = moves.get(first.into_inner()).copied();
        (found.is_some() || stopped.into_inner() == usize::MAX).then_some(found)
    }

    /// The result, if it comes in just so many plies; none may come sooner. `None`: it was stopped.
    fn result_in(
        &self,
        at: &Position,
        plies: u8,
        controls: &Controls<Position>,
    ) -> Option<Option<(Value, Move)>> {
        let mover = at.board.mover();
        if (controls.stop)() {
            return None;
        }
        if let Some(mv) = self.first_telling_move(at, mover, plies, controls)? {
            return Some(Some((Value::after(1, plies.into()), mv)));
        }
        if self
            .first_telling_move(at, 1 - mover, plies, controls)?
            .is_some()
        {
            return Some(None);
        }
        let longest = if plies > 1 {
            self.first_telling_move(at, 1 - mover, plies - 1, controls)?
        } else {
            None
        };
        Some(Some((
            Value::after(-1, plies.into()),
            longest.unwrap_or_else(|| at.board.moves()[0]),
        )))
    }
}

fn depths(controls: &Controls<Position>) -> std::ops::RangeInclusive<u8> {
    1..=controls
        .depth
        .map_or(MAX_PLIES, |plies| plies.min(MAX_PLIES.into()) as u8)
}

impl Proofs<Hive> for Search {
    fn abilities(&self) -> Abilities {
        Abilities {
            distances: true,
            lines: true,
            depth: true,
        }
    }

    fn prove(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<(Value, Move)>> {
        Ok(depths(controls)
            .map_while(|plies| self.result_in(at, plies, controls))
            .flatten()
            .next())
    }

    /// All go deeper together, since some may never be settled.
    fn values(
        &self,
        positions: &[Position],
        controls: &Controls<Position>,
    ) -> Result<Vec<Option<Value>>> {
        let mut values = vec![None; positions.len()];
        for plies in depths(controls) {
            for (value, at) in values
                .iter_mut()
                .zip(positions)
                .filter(|(value, _)| value.is_none())
            {
                let Some(result) = self.result_in(at, plies, controls) else {
                    return Ok(values);
                };
                *value = result.map(|(value, _)| value);
            }
        }
        Ok(values)
    }

    fn best_line(
        &self,
        at: &Position,
        proved: (Value, Move),
        controls: &Controls<Position>,
    ) -> Result<Option<Vec<Move>>> {
        let (mut at, mut line) = (self.game.play(at, proved.1).next, vec![proved.1]);
        for plies in (1..proved.0.plies.unwrap_or(0)).rev() {
            let Some((_, mv)) = self.result_in(&at, plies as u8, controls).flatten() else {
                return Ok(None);
            };
            at = self.game.play(&at, mv).next;
            line.push(mv);
        }
        Ok(Some(line))
    }

    fn advise(
        &self,
        at: &Position,
        proved: Option<(Value, Move)>,
        deadline: Instant,
    ) -> Option<Move> {
        Some(proved.map_or_else(
            || advice::likely_move(at, MAX_PLIES, &|| Instant::now() >= deadline),
            |(_, mv)| mv,
        ))
    }

    fn work(&self) -> Work {
        Work {
            expanded: self.expanded.load(Relaxed),
            table_hits: self.table_hits.load(Relaxed),
        }
    }

    fn encoding(&self) -> &'static str {
        "hive-spans/1"
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.table.save(each)
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        self.table.restore(piece)
    }

    fn archive(&self) -> Option<&dyn Archive> {
        Some(&self.table)
    }
}
