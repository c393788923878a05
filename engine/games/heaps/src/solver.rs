//! Builds a table of values: one for each single heap, or for each pair of heaps.
//!
//! ```text
//! shape   JSON: the bytes of each value, and the period if one is proved
//! values  Grundy values; in misère play, 0 for a loss and 1 for a win. With a period, those before the first repeat
//! plies   remoteness, in a table with distances
//! ```

use foregone_core::{
    job::{self, Job, OVERHEAD_BYTES, Plan, Task},
    methods::{
        Reader, Solver,
        grundy::{Code, Grid, MAX_HEAPS, MAX_SIDE, METHOD, Numbers, Period, Remoteness, Sequence},
    },
    rules::{Error, Notation, Result, text::grouped},
    table::{Label, Storage, Table, Writer},
};
use serde::{Deserialize, Serialize};

use super::{
    reader::ValueReader,
    rules::{Heaps, Rule},
};

pub const ENCODING: &str = "heap-values/1";
const WORK_ENCODING: &str = "heap-work/1";
/// The bytes of each remoteness, of a pair and of a single heap.
pub const PAIR_PLIES: usize = 2;
pub const HEAP_PLIES: usize = 4;

/// What a cell of a grid costs: its Grundy value, more for each row of the grid, and its remoteness.
const CELL_SECONDS: f64 = 30e-9;
const CELL_ROW_SECONDS: f64 = 2e-12;
const REMOTENESS_SECONDS: f64 = 10e-9;

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub value_bytes: usize,
    pub period: Option<Period>,
}

pub struct Values;

impl Solver<Heaps> for Values {
    fn method(&self) -> &'static str {
        METHOD
    }

    /// A split leaves a sum, and neither remoteness nor misère results follow from those of the parts.
    fn offers(&self, game: &Heaps, label: &Label) -> bool {
        let is_whole = label.from.is_none() && label.pieces.is_none();
        is_whole && game.rule != Rule::Nim && !(game.splits() && (game.misere || label.distance))
    }

    fn plan(&self, game: &Heaps, label: &Label, _: &Job) -> Result<Plan> {
        let (last, distance) = (
            game.largest.unwrap_or(0),
            f64::from(u8::from(label.distance)),
        );
        let refuse = |most: u64| {
            Error::Refused(format!(
                "this table of {} stops at heaps of {}",
                game.title,
                grouped(most)
            ))
        };
        let (bytes, disk, seconds, rough) = match &game.rule {
            Rule::Breaking(code) if last >= MAX_HEAPS && (code.unequal || label.distance) => {
                return Err(refuse(MAX_HEAPS - 1));
            }
            Rule::Breaking(code) => {
                let (values, plies) = (
                    Sequence::forecast(code, game.misere, last)?,
                    distance * last as f64,
                );
                let seconds =
                    values.seconds + plies * (REMOTENESS_SECONDS + code.take.len() as f64 * 1e-9);
                let more = plies * HEAP_PLIES as f64;
                (
                    values.bytes + more,
                    values.heaps + more,
                    seconds,
                    !values.certain,
                )
            }
            Rule::Pair(leaps) if last <= MAX_SIDE => {
                let (cells, grid) = (
                    Grid::index(last, last) as f64,
                    Grid {
                        last: last as usize,
                        leaps,
                    },
                );
                let (bytes, width, seconds) = match game.misere {
                    true => (0.0, 1.0, REMOTENESS_SECONDS),
                    false => (
                        grid.bytes(),
                        2.0,
                        CELL_SECONDS + last as f64 * CELL_ROW_SECONDS,
                    ),
                };
                let seconds = cells * (seconds + distance * REMOTENESS_SECONDS);
                (
                    bytes,
                    cells * (width + distance * PAIR_PLIES as f64),
                    seconds,
                    false,
                )
            }
            _ => return Err(refuse(MAX_SIDE)),
        };
        let overhead = OVERHEAD_BYTES as f64;
        Ok(Plan {
            memory: overhead / 2.0 + bytes,
            least_memory: overhead + bytes,
            disk: disk + 600.0,
            seconds,
            rough,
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
        game.relative(name).is_some()
    }

    fn open(&self, game: &Heaps, table: &Table) -> Result<Box<dyn Reader<Heaps>>> {
        Ok(Box::new(ValueReader::open(game, table)?))
    }
}

fn sequence(game: &Heaps, code: &Code, last: u64, task: &Task) -> Result<Sequence> {
    let (job, watch) = (task.job(), task.job().progress());
    let load = |file: &Table| {
        let mut sequence = Sequence::new(code, game.misere);
        let impossible = || file.damaged("its values are impossible");
        file.section("values")?
            .scan(|bytes| sequence.restore(bytes).ok_or_else(impossible))?;
        if sequence.computed() > last + 1 {
            Err(impossible())
        } else {
            Ok(sequence)
        }
    };
    let layout = job::Layout::new(WORK_ENCODING).with("bytes of a value", Sequence::SAVED_BYTES, 2);
    let mut sequence = task
        .resume(&layout, load)?
        .unwrap_or_else(|| Sequence::new(code, game.misere));
    let before = sequence.computed();
    while !sequence.advance(last)? {
        let done = sequence.computed();
        watch.advance(format!("heap {}", grouped(done)), done as f64 / last as f64);
        let has_room = sequence.bytes() <= job.usable_memory();
        let go_on = watch.check().and_then(|()| {
            if has_room {
                Ok(())
            } else {
                Err(job.out_of_memory("the values"))
            }
        });
        if go_on.is_err() || task.checkpoint_is_due() {
            task.save(&layout, |out| {
                out.section("values", Storage::Raw)?;
                sequence.pieces().try_for_each(|piece| out.write(&piece))
            })?;
        }
        go_on?;
    }
    sequence.look_for_period();
    watch.count("heaps", sequence.computed() - before);
    Ok(sequence)
}

fn solve_heaps(game: &Heaps, code: &Code, last: u64, task: &Task) -> Result<()> {
    let (job, sequence) = (task.job(), sequence(game, code, last, task)?);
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
            &Layout {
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
    let (job, cells) = (task.job(), Grid::index(0, grid.last as u64 + 1));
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
        let value_bytes = if game.misere { 1 } else { 2 };
        out.json(
            "shape",
            &Layout {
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
