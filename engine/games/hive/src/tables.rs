//! What the sweep needs of Hive. A tier is a number of pieces in play, and moves inside one go round in cycles.

use foregone_core::{
    job::{Job, OVERHEAD_BYTES, Plan, Task},
    methods::{
        Reader, Solver,
        sweep::{Keyed, Sweep},
    },
    rules::{Error, Notation, Result},
    table::{Label, Table},
};

use super::{
    board::Move,
    moves::Moves,
    pieces::{Bug, Pieces},
    repetition::Mindful,
    rules::{Hive, Position},
};

/// The shapes of 0 to 10 cells, up to translation. They serve the plan alone.
const SHAPES: [f64; 11] = [
    1.0, 1.0, 3.0, 11.0, 44.0, 186.0, 814.0, 3_652.0, 16_689.0, 77_359.0, 362_671.0,
];

impl Keyed for Hive {
    type Key = u64;

    const HAS_ORIGINS: bool = true;

    #[inline]
    fn key(&self, at: &Position) -> Option<u64> {
        self.keys.as_ref()?.key(&at.board).map(|(key, _)| key)
    }

    #[inline]
    fn position(&self, key: u64) -> Option<Position> {
        self.keys.as_ref()?.board(key).map(Position::bare)
    }

    #[inline]
    fn tier(&self, at: &Position) -> u32 {
        at.board.placed.len() as u32
    }

    /// A way that is open is open in both directions, so moves are taken back by making them. But a mosquito's powers
    /// depend on where it starts, and with a pillbug it matters what rests, so those are tried forwards as well.
    fn origins(&self, at: &Position, mut each: impl FnMut(Position)) {
        let (now, mut moves) = (&at.board, Moves::new());
        let board = now.turned_to(1 - now.mover());
        let has_pillbug = !(board.placed & Bug::Pillbug.pieces()).is_empty();
        let mosquito = (board.tops() & Bug::Mosquito.pieces() & Pieces::of(board.mover())).first();
        board.list_moves(&mut moves);
        moves.retain(|mv| {
            mv.piece
                .is_none_or(|piece| board.placed.has(piece) && mv.piece != mosquito)
        });
        let mut take_back = |mv: Move| {
            let mut before = board.after(mv).turned_to(board.mover());
            if !has_pillbug && (mosquito.is_none() || mv.piece != mosquito) {
                return each(Position::bare(before));
            }
            let forwards = mv
                .piece
                .map_or(Move::PASS, |piece| Move::new(piece, now.cell(piece)));
            if before.after(forwards).without_idle_rest() != now.without_idle_rest() {
                return;
            }
            for resting in before.tops().map(Pieces::only).chain([Pieces::NONE]) {
                before.resting = resting;
                if (resting.is_empty() || before.rest_may_matter())
                    && before.moves().contains(&forwards)
                {
                    each(Position::bare(before));
                }
            }
        };
        moves
            .iter()
            .copied()
            .chain(has_pillbug.then_some(Move::PASS))
            .for_each(&mut take_back);
        if let Some(piece) = mosquito.filter(|&piece| !board.pinned().has(piece)) {
            let others = board.placed - Pieces::only(piece);
            let mut cells: Vec<_> = others
                .flat_map(|other| board.cell(other).neighbours())
                .collect();
            cells.sort_unstable();
            cells.dedup();
            cells
                .into_iter()
                .filter(|&cell| cell != board.cell(piece))
                .for_each(|to| take_back(Move::new(piece, to)));
        }
    }

    #[inline]
    fn count_twins(&self, at: &Position) -> u64 {
        self.keys
            .as_ref()
            .and_then(|keys| keys.key(&at.board))
            .map_or(0, |(_, ties)| u64::from(12 / ties) - 1)
    }

    /// Every way to lay out the pieces, all of them or all but a few, with either side to move. Play reaches most.
    fn estimate(&self, _from: Option<&Position>) -> Option<f64> {
        let set = self.reduced.filter(|_| self.keys.is_some())?;
        let factorial = |number: usize| (1..=number).product::<usize>() as f64;
        let alike: f64 = (0..16)
            .map(|kind| factorial((set & Pieces::of_kind(kind)).len()))
            .product();
        let climbers = (set & Pieces::CLIMBERS).len();
        let layouts = |count: usize| {
            let stacked = |raised: usize| {
                let ways = |of: usize| factorial(of) / factorial(raised) / factorial(of - raised);
                SHAPES[count - raised] * ways(count - 1) * ways(climbers) / ways(set.len())
            };
            let orders = factorial(set.len()) / factorial(set.len() - count) / alike;
            (0..=climbers.min(count - 1)).map(stacked).sum::<f64>() * orders
        };
        // Two of a kind are not two ways to leave one out, so the smaller tiers hold more than `alike` suggests.
        let flat: f64 = (1..=set.len())
            .map(|count| layouts(count) * if count < set.len() { 1.5 } else { 1.0 })
            .sum();
        let rests = if (set & Bug::Pillbug.pieces()).is_empty() {
            1.0
        } else {
            1.5
        };
        Some(2.0 * flat * rests / 12.0)
    }
}

/// The sweep, with Hive's own costs, and with a reader that minds what has been repeated.
pub struct Tables;

impl Solver<Hive> for Tables {
    fn method(&self) -> &'static str {
        Solver::<Hive>::method(&Sweep)
    }

    fn offers(&self, game: &Hive, label: &Label) -> bool {
        Sweep.offers(game, label)
    }

    fn plan(&self, game: &Hive, _: &Label, job: &Job) -> Result<Plan> {
        let too_many = || {
            Error::Refused(format!(
                "a table has at most five pieces a side, and {} has more",
                game.name()
            ))
        };
        let (set, keys) = game.reduced.zip(game.estimate(None)).ok_or_else(too_many)?;
        // Most of the time goes on the keys of moves, and most moves are an ant's.
        let ants = (set & (Bug::Ant.pieces() | Bug::Mosquito.pieces())).len() as f64 / 2.0;
        let seconds = 0.02 + keys * (3e-6 + 1.5e-6 * ants) / (job.threads() as f64).powf(0.9);
        let least_memory = 2.0 * OVERHEAD_BYTES as f64 + 36.0 * keys;
        let memory = OVERHEAD_BYTES as f64 + 20.0 * keys;
        Ok(Plan {
            memory,
            least_memory,
            disk: 4e3 + 0.8 * keys / (1.0 + ants),
            seconds,
            rough: false,
        })
    }

    fn solve(&self, game: &Hive, task: &Task) -> Result<()> {
        Sweep.solve(game, task)
    }

    /// Tables ignore history, so one serves the game with the draw by repetition and without it.
    fn serves(&self, game: &Hive, name: &str) -> bool {
        [true, false].into_iter().any(|repetition| {
            Hive {
                repetition,
                ..*game
            }
            .name()
                == name
        })
    }

    fn open(&self, game: &Hive, table: &Table) -> Result<Box<dyn Reader<Hive>>> {
        Ok(Box::new(Mindful::new(
            game,
            Sweep.open(game, table)?,
            table,
        )))
    }
}
