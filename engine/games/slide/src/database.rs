//! The pattern databases as a table: built, listed and verified like any other, but read only by
//! the search.

use foregone_core::{
    job::{Job, Plan, Task},
    methods::{
        Audit, Reader, Solver,
        sweep::layers::{self, Graph},
    },
    rules::{Error, Label, Result, Value, text},
    table::{Section, Storage, Table},
};

use super::{
    grid::Grid,
    patterns::{self, Groups, MOST_TILES, Pattern},
    rules::{Position, Slide},
};

pub const METHOD: &str = "patterns";
const ENCODING: &str = "slide-patterns/1";
/// The most cells of a board that has a table. On larger boards, the groups that fit are too small
/// to be worth storing.
pub const MOST_CELLS: usize = 36;
/// The most entries of a group in the default table, so that it is built in seconds.
const USUAL_ENTRIES: usize = 1 << 24;
/// The most entries of all groups together, so that an entry's index fits in 32 bits.
const MOST_ENTRIES: u64 = 1 << 31;
/// The time to solve one placement of a group's tiles, as measured on 4x4.
const NANOSECONDS: f64 = 480.0;
const ACTIVITY: &str = "building pattern databases";

/// The solver that builds pattern databases. A label's `pieces` is the size of the groups.
pub struct Patterns;

/// The size of the groups that a label asks for.
pub fn group_size(grid: Grid, pieces: Option<u32>) -> usize {
    pieces.map_or(patterns::largest_group(grid, USUAL_ENTRIES), |pieces| {
        pieces as usize
    })
}

fn entries(grid: Grid, groups: &Groups) -> u64 {
    groups
        .iter()
        .map(|group| (grid.cells() as u64).pow(group.len() as u32))
        .sum()
}

fn groups_for(game: &Slide, label: &Label) -> Result<Groups> {
    let grid = game.grid.upright();
    let size = group_size(game.grid, label.pieces);
    if (1..=MOST_TILES).contains(&size) && grid.cells() <= MOST_CELLS {
        let groups = patterns::groups(grid, size);
        if entries(grid, &groups) <= MOST_ENTRIES {
            return Ok(groups);
        }
    }
    Err(Error::Refused(format!(
        "pattern databases have 1 to {MOST_TILES} tiles a group, at most {MOST_CELLS} cells, and \
         at most {} in all",
        text::size(MOST_ENTRIES as f64)
    )))
}

impl Solver<Slide> for Patterns {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn offers(&self, _: &Slide, label: &Label) -> bool {
        label.distance && label.from.is_none()
    }

    fn plan(&self, game: &Slide, label: &Label, job: &Job) -> Result<Plan> {
        let groups = groups_for(game, label)?;
        let patterns = Pattern::of(game.grid.upright(), &groups);
        Ok(layers::plan(&patterns, NANOSECONDS, job))
    }

    fn solve(&self, game: &Slide, task: &Task) -> Result<()> {
        let groups = groups_for(game, task.label())?;
        let patterns = Pattern::of(game.grid.upright(), &groups);
        let distances = layers::distances(&patterns, ACTIVITY, task.job(), Some(task))?;
        task.write_table(ENCODING, |writer| {
            writer.json("groups", &groups)?;
            writer.section("distances", Storage::Raw)?;
            task.job().parallel(|| writer.write(&distances))
        })
    }

    fn serves(&self, game: &Slide, name: &str) -> bool {
        game.has_form_of(name)
    }

    fn open(&self, game: &Slide, table: &Table) -> Result<Box<dyn Reader<Slide>>> {
        Ok(Box::new(Database::open(game.grid.upright(), table)?))
    }
}

/// An open table of pattern databases.
pub struct Database {
    grid: Grid,
    pub groups: Groups,
    distances: Section,
}

impl Database {
    pub fn open(grid: Grid, table: &Table) -> Result<Database> {
        table.require_encoding(ENCODING)?;
        let groups: Groups = table.json("groups")?;
        let distances = table.section("distances")?;
        let mut tiles: Vec<_> = groups
            .iter()
            .flatten()
            .map(|&home| usize::from(home))
            .collect();
        tiles.sort_unstable();
        if grid.cells() > MOST_CELLS
            || !tiles.into_iter().eq(0..grid.cells() - 1)
            || groups
                .iter()
                .any(|group| !(1..=MOST_TILES).contains(&group.len()))
            || entries(grid, &groups) != distances.len() as u64
            || distances.len() as u64 > MOST_ENTRIES
        {
            return Err(table.damaged("its groups are not those of its game"));
        }
        Ok(Database {
            grid,
            groups,
            distances,
        })
    }

    pub fn table(&self) -> &Table {
        self.distances.table()
    }

    /// All the entries, once every block has passed its checksum. The search then reads them with
    /// no more checks.
    pub fn entries(&self) -> Result<&[u8]> {
        self.distances.raw(0..self.distances.len())
    }
}

impl Reader<Slide> for Database {
    fn value(&self, _: &Position) -> Result<Option<Value>> {
        Ok(None)
    }

    fn check(&self) -> Result<()> {
        self.table().expect_scan();
        let entries = self.entries()?;
        let mut first = 0;
        for pattern in Pattern::of(self.grid, &self.groups) {
            if entries[first + (pattern.goal() >> Pattern::LANE_BITS)] != 0 {
                return Err(self.table().damaged("its distance for the goal is not 0"));
            }
            first += pattern.entries();
        }
        Ok(())
    }

    /// An entry is the minimum over the blank's cells, so it cannot be checked against its
    /// neighbours alone. The audit solves every group again.
    fn audit(&self, job: &Job) -> Result<Audit> {
        let patterns = Pattern::of(self.grid, &self.groups);
        let distances = layers::distances(&patterns, "checking values", job, None)?;
        if distances != self.entries()? {
            return Err(self
                .table()
                .damaged("its distances are not those that the rules give"));
        }
        Ok(Audit::exhaustive(
            "every group was solved again, with the same distances",
        ))
    }
}
