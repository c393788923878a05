//! Builds a table of values: one for each single heap, or for each pair of heaps.

use foregone_core::{
    job::{Job, Layout, OVERHEAD_BYTES, Plan, Task},
    methods::{
        Reader, Solver,
        grundy::{Code, Grid, MAX_HEAPS, MAX_SIDE, METHOD, Numbers, Remoteness, Sequence},
    },
    rules::{Error, Label, Notation, Result, text::grouped},
    table::{Storage, Table, Writer},
};

use super::{
    format::{ENCODING, HEAP_PLIES, PAIR_PLIES, Shape},
    rules::{Heaps, Rule},
    value_table::ValueTable,
};

const WORK_ENCODING: &str = "heap-work/1";

/// What a cell of a grid costs: its Grundy value, more for each row of the grid, and its
/// remoteness.
const CELL_SECONDS: f64 = 30e-9;
const CELL_ROW_SECONDS: f64 = 2e-12;
const REMOTENESS_SECONDS: f64 = 10e-9;

/// The Sprague-Grundy method.
pub struct ValueSolver;

impl Solver<Heaps> for ValueSolver {
    fn method(&self) -> &'static str {
        METHOD
    }

    /// A split leaves a sum, and neither remoteness nor misère results follow from those of the
    /// parts.
    fn offers(&self, game: &Heaps, label: &Label) -> bool {
        let is_whole = label.is_complete();
        is_whole && game.rule != Rule::Nim && !(game.splits() && (game.misere || label.distance))
    }

    fn plan(&self, game: &Heaps, label: &Label, _: &Job) -> Result<Plan> {
        let last = game.largest.unwrap_or(0);
        let refuse = |most: u64| {
            Error::Refused(format!(
                "this table of {} stops at heaps of {}",
                game.title,
                grouped(most)
            ))
        };
        let cost = match &game.rule {
            Rule::Breaking(code) if last >= MAX_HEAPS && (code.unequal || label.distance) => {
                return Err(refuse(MAX_HEAPS - 1));
            }
            Rule::Breaking(code) => Cost::of_heaps(code, game.misere, last, label.distance)?,
            Rule::Pair(leaps) if last <= MAX_SIDE => {
                let grid = Grid {
                    last: last as usize,
                    leaps,
                };
                Cost::of_pairs(grid, game.misere, label.distance)
            }
            _ => return Err(refuse(MAX_SIDE)),
        };
        let overhead = OVERHEAD_BYTES as f64;
        Ok(Plan {
            memory: overhead / 2.0 + cost.memory,
            least_memory: overhead + cost.memory,
            disk: cost.disk + 600.0,
            seconds: cost.seconds,
            rough: cost.rough,
        })
    }

    fn solve(&self, game: &Heaps, task: &Task) -> Result<()> {
        let last = game.largest.unwrap_or(0);
        match &game.rule {
            Rule::Breaking(code) => solve_heaps(game, code, last, task),
            Rule::Pair(leaps) => solve_pairs(
                game,
                Grid {
                    last: last as usize,
                    leaps,
                },
                task,
            ),
            Rule::Nim => Err(Error::Input(format!(
                "{} has no table of Grundy values",
                game.name()
            ))),
        }
    }

    /// A table of any size serves as far as it goes, and with a period it goes on for ever.
    fn serves(&self, game: &Heaps, name: &str) -> bool {
        game.same_rules(name).is_some()
    }

    fn open(&self, game: &Heaps, table: &Table) -> Result<Box<dyn Reader<Heaps>>> {
        Ok(Box::new(ValueTable::open(game, table)?))
    }
}

/// What the values themselves cost, apart from the program and the file's header.
struct Cost {
    memory: f64,
    disk: f64,
    seconds: f64,
    rough: bool,
}

impl Cost {
    fn of_heaps(code: &Code, misere: bool, last: u64, distance: bool) -> Result<Cost> {
        let forecast = Sequence::forecast(code, misere, last)?;
        let distances = if distance { last as f64 } else { 0.0 };
        let distance_bytes = distances * HEAP_PLIES as f64;
        let seconds_each = REMOTENESS_SECONDS + code.take.len() as f64 * 1e-9;
        Ok(Cost {
            memory: forecast.bytes + distance_bytes,
            disk: forecast.heaps + distance_bytes,
            seconds: forecast.seconds + distances * seconds_each,
            rough: !forecast.certain,
        })
    }

    fn of_pairs(grid: Grid, misere: bool, distance: bool) -> Cost {
        let cells = Grid::index(grid.last as u64, grid.last as u64) as f64;
        let mut bytes_each = pair_value_bytes(misere);
        let mut seconds_each = if misere {
            REMOTENESS_SECONDS
        } else {
            CELL_SECONDS + grid.last as f64 * CELL_ROW_SECONDS
        };
        if distance {
            bytes_each += PAIR_PLIES;
            seconds_each += REMOTENESS_SECONDS;
        }
        Cost {
            memory: if misere { 0.0 } else { grid.bytes() },
            disk: cells * bytes_each as f64,
            seconds: cells * seconds_each,
            rough: false,
        }
    }
}

/// The bytes of a pair's value: a result in misère play, and otherwise a Grundy value.
fn pair_value_bytes(misere: bool) -> usize {
    if misere { 1 } else { 2 }
}

fn load_sequence(file: &Table, code: &Code, misere: bool, last: u64) -> Result<Sequence> {
    let mut sequence = Sequence::new(code, misere);
    let impossible = || file.damaged("its values are impossible");
    file.section("values")?
        .scan(|bytes| sequence.restore(bytes).ok_or_else(impossible))?;
    if sequence.computed() > last + 1 {
        return Err(impossible());
    }
    Ok(sequence)
}

fn save_sequence(sequence: &Sequence, out: &mut Writer) -> Result<()> {
    out.section("values", Storage::Raw)?;
    for piece in sequence.pieces() {
        out.write(&piece)?;
    }
    Ok(())
}

/// Computes the values of the heaps up to `last`, with checkpoints.
fn compute_sequence(game: &Heaps, code: &Code, last: u64, task: &Task) -> Result<Sequence> {
    let job = task.job();
    let progress = job.progress();
    let layout = Layout::new(WORK_ENCODING).with("bytes of a value", Sequence::SAVED_BYTES, 2);
    let resumed = task.resume(&layout, |file| load_sequence(file, code, game.misere, last))?;
    let mut sequence = resumed.unwrap_or_else(|| Sequence::new(code, game.misere));
    let before = sequence.computed();
    while !sequence.advance(last)? {
        let done = sequence.computed();
        progress.advance(format!("heap {}", grouped(done)), done as f64 / last as f64);
        let mut running = progress.check();
        if running.is_ok() && sequence.bytes() > job.usable_memory() {
            running = Err(job.out_of_memory("the values"));
        }
        if running.is_err() || task.checkpoint_is_due() {
            task.save(&layout, |out| save_sequence(&sequence, out))?;
        }
        running?;
    }
    sequence.look_for_period();
    progress.count("heaps", sequence.computed() - before);
    Ok(sequence)
}

fn solve_heaps(game: &Heaps, code: &Code, last: u64, task: &Task) -> Result<()> {
    let job = task.job();
    let sequence = compute_sequence(game, code, last, task)?;
    let count = if task.label().distance {
        last as usize + 1
    } else {
        0
    };
    if sequence.bytes() + (count * HEAP_PLIES) as u64 > job.usable_memory() {
        return Err(job.out_of_memory("the table"));
    }
    let mut plies = Vec::with_capacity(count);
    for heap in 0..count {
        if heap % (1 << 16) == 0 {
            job.check_stopped()?;
            job.progress()
                .advance("remoteness", heap as f64 / count as f64);
        }
        plies.push(code.remoteness(&plies, game.misere));
    }
    task.write_table(ENCODING, |out| {
        let value_bytes = if sequence.values().iter().all(|&value| value < 256) {
            1
        } else {
            2
        };
        out.json(
            "shape",
            &Shape {
                value_bytes,
                period: sequence.period(),
            },
        )?;
        out.section("values", Storage::Raw)?;
        Numbers::write(sequence.values(), value_bytes, out)?;
        Numbers::pad(sequence.values().len() as u64, value_bytes, out)?;
        if task.label().distance {
            out.section("plies", Storage::Raw)?;
            Numbers::write(&plies, HEAP_PLIES, out)?;
        }
        Ok(())
    })
}

/// Rows are written as they come. The largest grid takes seconds, so there are no checkpoints.
fn solve_pairs(game: &Heaps, grid: Grid, task: &Task) -> Result<()> {
    let job = task.job();
    let cells = Grid::index(0, grid.last as u64 + 1);
    if !game.misere && grid.bytes() > job.usable_memory() as f64 {
        return Err(job.out_of_memory("the values on each line"));
    }
    let write = |activity: &str, row: &[u16], width: usize, out: &mut Writer| {
        job.check_stopped()?;
        job.progress().advance(
            activity,
            Grid::index(0, row.len() as u64) as f64 / cells as f64,
        );
        Numbers::write(row, width, out)
    };
    task.write_table(ENCODING, |out| {
        let value_bytes = pair_value_bytes(game.misere);
        out.json(
            "shape",
            &Shape {
                value_bytes,
                period: None,
            },
        )?;
        out.section("values", Storage::Raw)?;
        if game.misere {
            let wins = |&plies: &u16| u16::from(!Remoteness::is_lost(plies.into(), true));
            grid.remoteness(true, &mut |row| {
                write("results", &row.iter().map(wins).collect::<Vec<_>>(), 1, out)
            })?;
        } else {
            grid.grundy(&mut |row| write("Grundy values", row, value_bytes, out))?;
        }
        Numbers::pad(cells, value_bytes, out)?;
        if task.label().distance {
            out.section("plies", Storage::Raw)?;
            grid.remoteness(game.misere, &mut |row| {
                write("remoteness", row, PAIR_PLIES, out)
            })?;
            Numbers::pad(cells, PAIR_PLIES, out)?;
        }
        job.progress().count("pairs", cells);
        Ok(())
    })
}
