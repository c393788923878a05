//! The solver. Every move leaves a smaller heap, so the heaps can be solved in ascending order,
//! each from the values of those before it.

use foregone::engine::{
    Outcome, Result, Table,
    job::{Job, Layout, Plan, Task},
    methods::{
        Reader, Solver,
        numbered::{self, Code, Numbered},
    },
    rules::{Game, Label, Value},
};

use crate::game::SubtractSquare;

/// How many heaps are solved between looks at the job: a small fraction of a second's work.
const BATCH: usize = 1024;
/// Roughly how long it takes to try one move.
const SECONDS_PER_MOVE: f64 = 4e-9;

/// The solver. It has no settings, so it has no fields.
pub struct Ascending;

impl Solver<SubtractSquare> for Ascending {
    /// The name for `--method`. It is also part of a table's file name.
    fn method(&self) -> &'static str {
        "ascending"
    }

    /// A label describes a table that the user has asked for. We build tables of the whole game,
    /// with or without distances, and leave any other to the next solver.
    fn offers(&self, _game: &SubtractSquare, label: &Label) -> bool {
        label.is_complete()
    }

    /// An estimate, which `plan` prints, and which decides whether a table is quick to build.
    fn plan(&self, game: &SubtractSquare, label: &Label, job: &Job) -> Result<Plan> {
        let heaps = game.count() as f64;
        let bytes = heaps * size_of::<Value>() as f64;
        let memory = job.overhead() as f64 + bytes;
        // A heap of n has about sqrt(n) moves, and their sum over all heaps is this integral.
        let moves = 2.0 / 3.0 * heaps.powf(1.5);
        Ok(Plan {
            memory,
            least_memory: memory,
            disk: if label.distance {
                heaps * 4.0
            } else {
                heaps / 8.0
            },
            seconds: moves * SECONDS_PER_MOVE,
            rough: false,
        })
    }

    /// The task holds the job, the table's label, and the files of this solve.
    fn solve(&self, game: &SubtractSquare, task: &Task) -> Result<()> {
        let job = task.job();
        let heaps = game.count() as usize;
        if heaps as u64 * size_of::<Value>() as u64 > job.usable_memory() {
            return Err(job.out_of_memory("the values"));
        }

        // A layout names the format of a checkpoint. Change its version whenever the saved state
        // changes its meaning, and older checkpoints are then refused instead of misread.
        let layout = Layout::new("ascending-work/1");
        let mut values = match task.resume(&layout, |file| load(file, heaps, job))? {
            Some(values) => values,
            None => job.allocate(heaps, "the values")?,
        };

        while values.len() < heaps {
            let batch = values.len()..heaps.min(values.len() + BATCH);
            // Work counts appear in the JSON of `solve`.
            job.progress().count("heaps", batch.len() as u64);
            for heap in batch {
                values.push(solve_heap(game, heap as u32, &values));
            }
            let share_of_heaps = values.len() as f64 / heaps as f64;
            job.progress()
                .advance("solving heaps", share_of_heaps.powf(1.5));

            // A time limit or Ctrl-C shows as an error here. Save before returning it.
            let running = job.check_stopped();
            if running.is_err() || task.checkpoint_is_due() {
                save(task, &layout, &values)?;
            }
            running?;
        }
        write_table(task, &values)
    }

    /// The reader of numbered tables serves `lookup`, `verify`, `stats`, `export` and the rest. A
    /// solver with a format of its own implements `Reader` instead.
    fn open(
        &self,
        game: &SubtractSquare,
        table: &Table,
    ) -> Result<Box<dyn Reader<SubtractSquare>>> {
        numbered::open(game, table)
    }
}

/// The value of a heap, given the values of all the smaller ones.
fn solve_heap(game: &SubtractSquare, heap: u32, smaller: &[Value]) -> Value {
    if let Some(value) = game.end(&heap) {
        return value;
    }
    // Values are ordered by how good they are for the mover, so the best move has the greatest.
    // Nothing is worse than to have lost already.
    let mut best = Value::after(-1, 0);
    game.moves(&heap, |square| {
        let step = game.play(&heap, square);
        best = best.max(step.worth(smaller[step.next as usize]));
    });
    best
}

/// A value as the 32-bit word that a numbered table holds.
fn encode(value: &Value) -> u32 {
    let plies = value.plies.expect("every value here has a distance");
    Code::new(value.margin, plies).0
}

/// Saves the values so far. A checkpoint is a file of named sections, like a table.
fn save(task: &Task, layout: &Layout, values: &[Value]) -> Result<()> {
    task.save(layout, |out| {
        out.json("solved", &values.len())?;
        numbered::write_words(out, values.iter().map(encode))
    })
}

/// Reads what [`save`] wrote, into a list with room for all the heaps.
///
/// The library checks the checksums. Whatever else cannot be right, report as damage: the task then
/// tries an older checkpoint, or starts again.
fn load(file: &Table, heaps: usize, job: &Job) -> Result<Vec<Value>> {
    let solved: usize = file.json("solved")?;
    if solved > heaps {
        return Err(file.damaged("it has more heaps than the game"));
    }
    let words = numbered::read_words(file, solved as u64)?;
    let mut values = job.allocate(heaps, "the values")?;
    for heap in 0..solved {
        match Code(words.word(heap)?).value() {
            Some(value) if !value.endless => values.push(value),
            _ => return Err(file.damaged(format!("heap {heap} has no result"))),
        }
    }
    file.check_unchanged()?;
    Ok(values)
}

/// Writes the finished table: a word for each heap if it has distances, and otherwise a bit.
fn write_table(task: &Task, values: &[Value]) -> Result<()> {
    let covered = values.len() as u64;
    if task.label().distance {
        numbered::write(task, covered, values.iter().map(encode))
    } else {
        numbered::write(task, covered, values.chunks(32).map(pack_wins))
    }
}

/// A bit for each of up to 32 values, lowest first, which is set for a win.
fn pack_wins(values: &[Value]) -> u32 {
    let mut word = 0;
    for (bit, value) in values.iter().enumerate() {
        if value.outcome() == Outcome::Win {
            word |= 1 << bit;
        }
    }
    word
}
