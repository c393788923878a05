//! Shortest solutions by iterative deepening, with the best estimates that there are or that may be built.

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
    descent::{Layout, Tree},
    grid::Grid,
    patterns::{self, Pattern},
    repeats::Repeats,
    rules::{Cell, Position, Slide},
};

/// On a board of up to so many cells, every search is over at once, so no table is built for it.
const SMALL_CELLS: usize = 9;
/// On one of more, a table takes several seconds, so it is not built until a search lasts past [`GLANCE`].
const QUICK_CELLS: usize = 16;
/// The length of that first try, in calls to ask whether to stop. It is some tens of milliseconds.
const GLANCE: u32 = 200;
/// A group that is solved in memory for one search has at most so many entries.
const PASSING_ENTRIES: usize = 1 << 16;

pub struct SlideProver;

impl Prover<Slide> for SlideProver {
    fn open(&self, game: &Slide, _: usize, _: usize) -> Box<dyn Proofs<Slide>> {
        let (estimates, repeats) = (Estimates::by_steps(game.grid.upright()), OnceLock::new());
        Box::new(Solutions {
            game: game.clone(),
            estimates,
            prepared: false,
            repeats,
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

    /// Each tile's steps from its home.
    fn by_steps(grid: Grid) -> Estimates {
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
    fn in_passing(grid: Grid, job: &Job) -> Result<Estimates> {
        let groups = patterns::groups(grid, patterns::largest_group(grid, PASSING_ENTRIES));
        let entries = Entries::Held(layers::distances(
            &Pattern::of(grid, &groups),
            "preparing",
            job,
            None,
        )?);
        Ok(Estimates {
            layout: Layout::new(grid, &groups),
            entries,
        })
    }

    /// A table, unless it is damaged or past the budget, which the user is told.
    fn mapped(grid: Grid, table: &Table, job: &Job) -> Option<Estimates> {
        let open = || {
            if table.bytes() > job.usable_memory() {
                return Err(job.out_of_memory(&table.path().display().to_string()));
            }
            let database = Database::open(grid, table)?;
            database.check()?;
            Ok(Estimates {
                layout: Layout::new(grid, &database.groups),
                entries: Entries::Mapped(database),
            })
        };
        open()
            .inspect_err(|error: &Error| {
                job.progress()
                    .note(format!("passing over a table: {error}"))
            })
            .ok()
    }

    /// The strongest on the shelf. If that is weaker than the usual table, the usual one is built where it may be.
    fn from_shelf(grid: Grid, shelf: &dyn TableSource<Slide>) -> Result<Option<Estimates>> {
        let (job, mut tables) = (shelf.job(), shelf.tables());
        let size = |table: &Table| database::group_size(grid, table.label().pieces);
        tables.retain(|table| table.label().method == database::METHOD);
        tables.sort_by_key(|table| Reverse(size(table)));
        let (strong, weak) = tables.split_at(
            tables.partition_point(|table| size(table) >= database::group_size(grid, None)),
        );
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
            shelf.build(Arc::new(Patterns))?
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
        let (layout, homes) = (&self.estimates.layout, &self.game.standard(at));
        let repeats = self
            .repeats
            .get_or_init(|| Repeats::new(self.game.grid.upright()));
        let entries = match &self.estimates.entries {
            Entries::Held(entries) => entries,
            Entries::Mapped(database) => database.entries()?,
        };
        let table = self.estimates.table();
        match self.game.grid.rows == self.game.grid.columns {
            true => self.searches.shortest(
                &Tree::<2> {
                    layout,
                    entries,
                    table,
                    repeats,
                    homes,
                },
                most,
                controls,
            ),
            false => self.searches.shortest(
                &Tree::<1> {
                    layout,
                    entries,
                    table,
                    repeats,
                    homes,
                },
                most,
                controls,
            ),
        }
    }

    /// A shortest solution within the depth, in the game's own moves. The rules have the last word on it.
    fn line(&self, at: &Position, controls: &Controls<Position>) -> Result<Option<Vec<Cell>>> {
        let Reach::Solved(ways) =
            self.shortest(at, controls.depth.unwrap_or(u32::MAX), controls)?
        else {
            return Ok(None);
        };
        let (game, mut at) = (&self.game, *at);
        let make = |way: u8| {
            let cell = (*game
                .grid
                .upright()
                .beside(game.standard_cell(at.blank))
                .get(usize::from(way))?)?;
            at = game.play(&at, game.cell_of_standard(cell)).next;
            Some(Cell(at.blank))
        };
        let line = ways
            .into_iter()
            .map(make)
            .collect::<Option<Vec<_>>>()
            .filter(|_| at == game.goal());
        line.map(Some)
            .ok_or_else(|| Error::Failed("the search's solution does not reach the goal".into()))
    }

    /// The distance of some board that is one move from this one, if it is known.
    fn known_beside(&self, at: &Position) -> Option<u32> {
        let known = |mv| {
            self.searches
                .known(&self.game.standard(&self.game.play(at, mv).next)[..self.game.grid.cells()])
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

    fn prepare(&mut self, at: &Position, shelf: &dyn TableSource<Slide>) -> Result<()> {
        let (grid, asked) = (self.game.grid.upright(), AtomicU32::new(0));
        if self
            .estimates
            .table()
            .is_some_and(|table| table.check_unwritten().is_err())
        {
            self.estimates = Estimates::by_steps(grid);
            self.prepared = false;
        }
        let glance = Controls {
            stop: &|| asked.fetch_add(1, Relaxed) >= GLANCE,
            ..Controls::default()
        };
        if self.prepared || (grid.cells() > QUICK_CELLS && self.line(at, &glance)?.is_some()) {
            return Ok(());
        }
        match Estimates::from_shelf(grid, shelf)? {
            Some(estimates) => self.estimates = estimates,
            None if grid.cells() <= patterns::MOST_CELLS => {
                self.estimates = Estimates::in_passing(grid, shelf.job())?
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

    /// A move changes the distance by exactly 1. So beside a solved board, only the shorter needs a search.
    fn values(
        &self,
        positions: &[Position],
        controls: &Controls<Position>,
    ) -> Result<Vec<Option<Value>>> {
        let depth = controls.depth.unwrap_or(u32::MAX);
        let value = |at: &Position| {
            let beside = self
                .known_beside(at)
                .filter(|&beside| beside.saturating_sub(1) <= depth);
            let distance = match self.shortest(
                at,
                beside.map_or(depth, |beside| beside.saturating_sub(1)),
                controls,
            )? {
                Reach::Solved(ways) => Some(ways.len() as u32),
                Reach::Beyond => beside.map(|beside| beside + 1),
                Reach::Stopped => None,
            };
            Ok(distance.map(|distance| Value::after(1, distance)))
        };
        positions.iter().map(value).collect()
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
