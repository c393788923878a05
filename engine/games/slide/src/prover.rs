//! Shortest solutions by IDA*, with the best heuristic that is stored or that may be built.

use std::{
    cmp::Reverse,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use foregone_core::{
    job::Job,
    methods::{
        Reader,
        search::{
            Abilities, Archive, Controls, Deepening, Proofs, Prover, Reach, TableSource, Work,
        },
        sweep::layers,
    },
    rules::{Error, Game, Result, Value},
    table::Table,
};

use super::{
    database::{self, Database, Patterns},
    grid::Grid,
    ida_state::{Layout, Tree},
    patterns::{self, Pattern},
    repeats::Repeats,
    rules::{Cell, Position, Slide},
};

/// On a board of up to so many cells, every search is over at once, so no table is built for it.
const SMALL_CELLS: usize = 9;
/// On a board of more cells than this, a table takes several seconds to build, so it is not built
/// until a search has lasted past [`TRIAL_POLLS`].
const QUICK_CELLS: usize = 16;
/// The length of that trial search, in checks of whether to stop. It is some tens of milliseconds.
const TRIAL_POLLS: u32 = 200;
/// A group that is solved in memory for one search has at most so many entries.
const IN_MEMORY_ENTRIES: usize = 1 << 16;

pub struct SlideProver;

impl Prover<Slide> for SlideProver {
    fn open(&self, game: &Slide, _: usize, _: usize) -> Box<dyn Proofs<Slide>> {
        Box::new(Solutions {
            game: game.clone(),
            estimates: Estimates::manhattan(game.grid.upright()),
            prepared: false,
            repeats: OnceLock::new(),
            searches: Deepening::default(),
        })
    }
}

/// Lower bounds on the distance. Weaker ones make a search longer, and never change its result.
struct Estimates {
    layout: Layout,
    entries: Entries,
}

enum Entries {
    Held(Vec<u8>),
    Mapped(Database),
}

impl Estimates {
    fn table(&self) -> Option<&Table> {
        match &self.entries {
            Entries::Held(_) => None,
            Entries::Mapped(database) => Some(database.table()),
        }
    }

    /// The Manhattan distance, as a database with one tile in each group.
    fn manhattan(grid: Grid) -> Estimates {
        let groups = patterns::groups(grid, 1);
        let steps =
            |&home: &u8| (0..grid.cells()).map(move |cell| grid.steps(cell, home.into()) as u8);
        let entries = Entries::Held(groups.iter().flatten().flat_map(steps).collect());
        Estimates {
            layout: Layout::new(grid, &groups),
            entries,
        }
    }

    /// Small groups, solved in memory in a few milliseconds.
    fn in_memory(grid: Grid, job: &Job) -> Result<Estimates> {
        let groups = patterns::groups(grid, patterns::largest_group(grid, IN_MEMORY_ENTRIES));
        let distances = layers::distances(&Pattern::of(grid, &groups), "preparing", job, None)?;
        let entries = Entries::Held(distances);
        Ok(Estimates {
            layout: Layout::new(grid, &groups),
            entries,
        })
    }

    /// The databases in a table. If it is damaged or over the memory budget, the user gets a note
    /// and the result is `None`.
    fn mapped(grid: Grid, table: &Table, job: &Job) -> Option<Estimates> {
        match Estimates::open(grid, table, job) {
            Ok(estimates) => Some(estimates),
            Err(error) => {
                job.progress()
                    .note(format!("passing over a table: {error}"));
                None
            }
        }
    }

    fn open(grid: Grid, table: &Table, job: &Job) -> Result<Estimates> {
        if table.bytes() > job.usable_memory() {
            return Err(job.out_of_memory(&table.path().display().to_string()));
        }
        let database = Database::open(grid, table)?;
        database.check()?;
        Ok(Estimates {
            layout: Layout::new(grid, &database.groups),
            entries: Entries::Mapped(database),
        })
    }

    /// The strongest stored table. If that is weaker than the default table, the default one is
    /// built where that is allowed.
    fn from_tables(grid: Grid, source: &dyn TableSource<Slide>) -> Result<Option<Estimates>> {
        let job = source.job();
        let mut tables = source.tables();
        let size = |table: &Table| database::group_size(grid, table.label().pieces);
        tables.retain(|table| table.label().method == database::METHOD);
        tables.sort_by_key(|table| Reverse(size(table)));
        let default_size = database::group_size(grid, None);
        let (strong, weak) =
            tables.split_at(tables.partition_point(|table| size(table) >= default_size));
        let first = |tables: &[Table]| {
            tables
                .iter()
                .find_map(|table| Estimates::mapped(grid, table, job))
        };
        if let Some(estimates) = first(strong) {
            return Ok(Some(estimates));
        }
        let is_wanted = (SMALL_CELLS + 1..=database::MOST_CELLS).contains(&grid.cells());
        let built = if is_wanted {
            source.build(Arc::new(Patterns))?
        } else {
            None
        };
        Ok(first(built.as_slice()).or_else(|| first(weak)))
    }
}

/// The shortest solutions of one puzzle's boards.
struct Solutions {
    game: Slide,
    estimates: Estimates,
    /// The estimates are as good as they will get.
    prepared: bool,
    repeats: OnceLock<Repeats>,
    searches: Deepening,
}

impl Solutions {
    fn shortest(&self, at: &Position, most: u32, controls: &Controls<Position>) -> Result<Reach> {
        if self.game.grid.rows == self.game.grid.columns {
            self.search::<2>(at, most, controls)
        } else {
            self.search::<1>(at, most, controls)
        }
    }

    fn search<const VIEWS: usize>(
        &self,
        at: &Position,
        most: u32,
        controls: &Controls<Position>,
    ) -> Result<Reach> {
        let entries = match &self.estimates.entries {
            Entries::Held(entries) => entries,
            Entries::Mapped(database) => database.entries()?,
        };
        let tree = Tree::<VIEWS> {
            layout: &self.estimates.layout,
            entries,
            table: self.estimates.table(),
            repeats: self
                .repeats
                .get_or_init(|| Repeats::new(self.game.grid.upright())),
            homes: &self.game.standard(at),
        };
        self.searches.shortest(&tree, most, controls)
    }

    /// A shortest solution within the depth, in the game's own moves. It is replayed by the rules,
    /// as a check on the search.
    fn line(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<Vec<Cell>>> {
        let depth = controls.depth.unwrap_or(u32::MAX);
        let Reach::Solved(directions) = self.shortest(at, depth, controls)? else {
            return Ok(None);
        };
        match self.replay(*at, &directions) {
            Some(line) => Ok(Some(line)),
            None => Err(Error::Failed(
                "the search's solution does not reach the goal".into(),
            )),
        }
    }

    /// The moves that take the blank in these directions of the standard form, if they lead to the
    /// goal.
    fn replay(&self, mut at: Position, directions: &[u8]) -> Option<Vec<Cell>> {
        let game = &self.game;
        let mut line = Vec::new();
        for &direction in directions {
            let neighbours = game.grid.upright().beside(game.standard_cell(at.blank));
            let cell = neighbours.get(usize::from(direction)).copied().flatten()?;
            let mv = game.cell_of_standard(cell);
            at = game.play(&at, mv).next;
            line.push(mv);
        }
        (at == game.goal()).then_some(line)
    }

    /// The value of one board, or `None` if the search stops or reaches its depth.
    fn value(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<Value>> {
        let depth = controls.depth.unwrap_or(u32::MAX);
        let beside = self
            .known_beside(at)
            .filter(|&beside| beside.saturating_sub(1) <= depth);
        let most = beside.map_or(depth, |beside| beside.saturating_sub(1));
        let distance = match self.shortest(at, most, controls)? {
            Reach::Solved(directions) => Some(directions.len() as u32),
            Reach::Beyond => beside.map(|beside| beside + 1),
            Reach::Stopped => None,
        };
        Ok(distance.map(|distance| Value::after(1, distance)))
    }

    /// The distance of some board that is one move from this one, if it is known.
    fn known_beside(&self, at: &Position) -> Option<u32> {
        let known = |mv| {
            let homes = self.game.standard(&self.game.play(at, mv).next);
            self.searches.known(&homes[..self.game.grid.cells()])
        };
        self.game.legal_moves(at).into_iter().find_map(known)
    }
}

impl Proofs<Slide> for Solutions {
    fn abilities(&self) -> Abilities {
        Abilities {
            distances: true,
            lines: true,
            depth: true,
        }
    }

    fn prepare(&mut self, at: &Position, source: &dyn TableSource<Slide>) -> Result<()> {
        let grid = self.game.grid.upright();
        if self
            .estimates
            .table()
            .is_some_and(|table| table.check_unwritten().is_err())
        {
            self.estimates = Estimates::manhattan(grid);
            self.prepared = false;
        }
        let polls = AtomicU32::new(0);
        let trial = Controls {
            stop: &|| polls.fetch_add(1, Relaxed) >= TRIAL_POLLS,
            ..Controls::default()
        };
        if self.prepared || (grid.cells() > QUICK_CELLS && self.line(at, &trial)?.is_some()) {
            return Ok(());
        }
        match Estimates::from_tables(grid, source)? {
            Some(estimates) => self.estimates = estimates,
            None if grid.cells() <= patterns::MOST_CELLS => {
                self.estimates = Estimates::in_memory(grid, source.job())?
            }
            None => {}
        }
        self.prepared = true;
        Ok(())
    }

    fn prove(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<(Value, Cell)>> {
        Ok(self
            .line(at, controls)?
            .and_then(|line| Some((Value::after(1, line.len() as u32), *line.first()?))))
    }

    fn best_line(
        &self,
        at: &Position,
        _: (Value, Cell),
        controls: &Controls<Position>,
    ) -> Result<Option<Vec<Cell>>> {
        self.line(at, controls)
    }

    /// A move changes the distance by exactly 1. So next to a board of known distance, only the
    /// shorter of the two possibilities needs a search.
    fn values(
        &self,
        positions: &[Position],
        controls: &Controls<Position>,
    ) -> Result<Vec<Option<Value>>> {
        positions
            .iter()
            .map(|at| self.value(at, controls))
            .collect()
    }

    fn work(&self) -> Work {
        self.searches.work()
    }

    fn encoding(&self) -> &'static str {
        Deepening::ENCODING
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.searches.save(each)
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        self.searches.restore(piece)
    }

    fn archive(&self) -> Option<&dyn Archive> {
        Some(&self.searches)
    }
}
