//! Finds the shortest forced win, by asking for each depth in turn whether either side has one.
//!
//! History enters only as the [barred](Position::barred) positions, which are the same all through
//! a search until a piece is placed. So what is proved of a board does not depend on the line that
//! led to it, and the table of results stays exact if its keys also say which positions were
//! barred.

use std::{
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    time::Instant,
};

use foregone_core::{
    job::{CacheUse, Setting, Settings},
    methods::search::{
        Abilities, Archive, Controls, Knowledge, Proofs, Prover, TranspositionTable, Work,
        cache_setting,
    },
    rules::{Game, Result, Side, Value},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{
    board::{Board, Move},
    lookahead::{MAX_PLIES, likely_move},
    moves::Moves,
    queen_threats::Aim,
    rules::{Hive, Position},
};

/// A shallower result is quicker to find again than to look up.
const LEAST_STORED_PLIES: u8 = 3;
/// Every board is compared with each barred position. With more than so many, one expansion takes
/// long enough that `stop` is polled at each.
const FEW_BARRED: usize = 16;

/// The key of the transposition table. Checkpoints store it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Key {
    board: Board,
    /// The attacker's [index](Side::index).
    attacker: u8,
    /// The number of the list of barred positions: 0 if there are none.
    barred: u32,
}

/// The attacker cannot force a win in `safe` plies, and can in `won`.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct WinBounds {
    safe: u8,
    won: u8,
}

impl Knowledge<Key> for WinBounds {
    type Record = (Key, WinBounds, u32);

    const LEAST_SAVED_WORK: u32 = 64;

    fn learn(&mut self, new: WinBounds) {
        *self = WinBounds {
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

    fn from_record(record: Self::Record) -> Option<(Key, WinBounds, u32)> {
        Some(record)
    }
}

/// Opens a [`Search`] for the catalog.
pub struct HiveProver;

impl Prover<Hive> for HiveProver {
    fn open(&self, game: &Hive, bytes: usize, _: usize) -> Box<dyn Proofs<Hive>> {
        Box::new(Search::new(game, bytes))
    }

    fn settings(&self, _: &Hive) -> Vec<Setting> {
        vec![cache_setting()]
    }
}

/// An iterative-deepening search for forced wins, with a transposition table that its threads
/// share.
pub struct Search {
    game: Hive,
    table: TranspositionTable<Key, WinBounds>,
    /// The last list of barred positions, and its number.
    barred: Mutex<(Vec<Board>, u32)>,
    expanded: AtomicU64,
    table_hits: AtomicU64,
}

/// A search was stopped before it had its answer.
struct Stopped;

/// The answer of a search that may be stopped.
type Searched<T> = std::result::Result<T, Stopped>;

/// One thread's part in the question whether a side can force a win.
struct Attack<'a> {
    search: &'a Search,
    controls: &'a Controls<'a, Position>,
    attacker: Side,
    barred: &'a [Board],
    /// The number of the list `barred`.
    list: u32,
    /// The move that last settled a position with so many plies left.
    killers: [Move; MAX_PLIES as usize + 1],
    expanded: u64,
}

impl Attack<'_> {
    /// Whether the attacker can force a win within so many plies of moving to this board.
    fn wins(&mut self, board: &Board, plies: u8) -> Searched<bool> {
        let surrounded = board.surrounded();
        if surrounded != [false; 2] {
            return Ok(!surrounded[self.attacker]);
        }
        if plies == 0 || (plies == 1 && !board.is_in_danger(!self.attacker)) {
            return Ok(false);
        }
        if self.barred.iter().any(|barred| barred.is_same(board)) {
            return Ok(false);
        }
        if plies < LEAST_STORED_PLIES {
            return self.expand(board, plies);
        }

        // Once another piece is placed, no barred position can occur again.
        let has_history = self
            .barred
            .first()
            .is_some_and(|barred| barred.placed == board.placed);
        let key = Key {
            board: board.identity(),
            attacker: self.attacker.index() as u8,
            barred: if has_history { self.list } else { 0 },
        };
        if let Some(known) = self.search.table.get(&key)
            && (plies <= known.safe || plies >= known.won)
        {
            return Ok(plies >= known.won);
        }
        if !has_history
            && let Some(probe) = self.controls.tables
            && let Some(value) = probe(&Position::bare(*board))
        {
            self.search.table_hits.fetch_add(1, Relaxed);
            let margin = if board.mover() == self.attacker {
                value.margin
            } else {
                -value.margin
            };
            return Ok(margin > 0 && value.plies <= Some(plies.into()));
        }

        let before = self.expanded;
        let wins = self.expand(board, plies)?;
        let bounds = if wins {
            WinBounds {
                safe: 0,
                won: plies,
            }
        } else {
            WinBounds {
                safe: plies,
                won: u8::MAX,
            }
        };
        self.search.table.put(key, bounds, self.expanded - before);
        Ok(wins)
    }

    /// Answers [`Attack::wins`] by trying the board's moves.
    fn expand(&mut self, board: &Board, plies: u8) -> Searched<bool> {
        self.expanded += 1;
        let is_due = self.expanded.is_multiple_of(256);
        if is_due {
            self.search.expanded.fetch_add(256, Relaxed);
        }
        if (is_due || self.barred.len() > FEW_BARRED) && (self.controls.stop)() {
            return Err(Stopped);
        }
        let attacks = board.mover() == self.attacker;
        let mut moves = Moves::new();
        board.list_moves(&mut moves);
        let killer = self.killers[usize::from(plies)];
        let aim = if attacks { Aim::Surround } else { Aim::Relieve };
        board.order(&mut moves, killer, !self.attacker, aim);
        for &mv in &moves {
            if self.wins(&board.after(mv), plies - 1)? == attacks {
                self.killers[usize::from(plies)] = mv;
                return Ok(attacks);
            }
        }
        Ok(!attacks)
    }
}

impl Search {
    pub fn new(game: &Hive, bytes: usize) -> Search {
        Search {
            game: *game,
            table: TranspositionTable::new(bytes),
            barred: Mutex::default(),
            expanded: AtomicU64::new(0),
            table_hits: AtomicU64::new(0),
        }
    }

    /// The number of a list of barred positions. No other list has had the same one.
    fn number(&self, barred: &[Board]) -> u32 {
        let mut last = self.barred.lock();
        if !barred.is_empty() && last.0 != barred {
            *last = (barred.to_vec(), last.1 + 1);
        }
        last.1
    }

    /// On the attacker's turn, the first move that forces a win within `plies`, this move included.
    /// On the defender's turn, the first move that prevents such a win.
    fn first_decisive_move(
        &self,
        at: &Position,
        attacker: Side,
        plies: u8,
        controls: &Controls<Position>,
    ) -> Searched<Option<Move>> {
        let board = &at.board;
        let barred = at.barred();
        let list = self.number(&barred);
        let attacks = board.mover() == attacker;
        let aim = if attacks { Aim::Surround } else { Aim::Relieve };
        let mut moves = board.moves();
        board.order(&mut moves, Move::PASS, !attacker, aim);

        // Places in `moves`: the next to try, the first that is decisive, and the first whose
        // search was stopped.
        let next = AtomicUsize::new(0);
        let first = AtomicUsize::new(usize::MAX);
        let stopped = AtomicUsize::new(usize::MAX);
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
            loop {
                let place = next.fetch_add(1, Relaxed);
                if place >= first.load(Relaxed).min(moves.len()) {
                    break;
                }
                match attack.wins(&board.after(moves[place]), plies - 1) {
                    Ok(wins) if wins == attacks => {
                        first.fetch_min(place, Relaxed);
                    }
                    Ok(_) => {}
                    Err(Stopped) => {
                        stopped.fetch_min(place, Relaxed);
                        break;
                    }
                }
            }
            self.expanded.fetch_add(attack.expanded % 256, Relaxed);
        };
        if plies > LEAST_STORED_PLIES {
            controls.on_each_thread(&work)
        } else {
            work()
        }
        let found = moves.get(first.into_inner()).copied();
        if found.is_none() && stopped.into_inner() != usize::MAX {
            return Err(Stopped);
        }
        Ok(found)
    }

    /// The result and a best move, if the game is decided in exactly so many plies. The caller has
    /// ruled out any shorter result.
    fn result_in(
        &self,
        at: &Position,
        plies: u8,
        controls: &Controls<Position>,
    ) -> Searched<Option<(Value, Move)>> {
        let mover = at.board.mover();
        if (controls.stop)() {
            return Err(Stopped);
        }
        if let Some(mv) = self.first_decisive_move(at, mover, plies, controls)? {
            return Ok(Some((Value::after(1, plies.into()), mv)));
        }
        let defence = self.first_decisive_move(at, !mover, plies, controls)?;
        if defence.is_some() {
            return Ok(None);
        }
        // The mover loses. The best move is one that does not lose sooner.
        let longest = if plies > 1 {
            self.first_decisive_move(at, !mover, plies - 1, controls)?
        } else {
            None
        };
        let mv = longest.unwrap_or_else(|| at.board.moves()[0]);
        Ok(Some((Value::after(-1, plies.into()), mv)))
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

    fn configure(&mut self, settings: &Settings) -> Result<()> {
        self.table.configure(settings)
    }

    fn prove(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<(Value, Move)>> {
        for plies in depths(controls) {
            match self.result_in(at, plies, controls) {
                Ok(None) => {}
                Ok(Some(proved)) => return Ok(Some(proved)),
                Err(Stopped) => break,
            }
        }
        Ok(None)
    }

    /// All positions are deepened together, since some may never be settled.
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
                let Ok(result) = self.result_in(at, plies, controls) else {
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
        let mut at = self.game.play(at, proved.1).next;
        let mut line = vec![proved.1];
        for plies in (1..proved.0.plies.unwrap_or(0)).rev() {
            let Ok(Some((_, mv))) = self.result_in(&at, plies as u8, controls) else {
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
        match proved {
            Some((_, mv)) => Some(mv),
            None => Some(likely_move(at, MAX_PLIES, &|| Instant::now() >= deadline)),
        }
    }

    fn work(&self) -> Work {
        Work {
            expanded: self.expanded.load(Relaxed),
            table_hits: self.table_hits.load(Relaxed),
        }
    }

    fn caches(&self) -> Vec<CacheUse> {
        vec![self.table.cache_use()]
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
