//! Solves a positional game by listing its positions, two bits for each and 64 to an instruction.
//!
//! Where winning sets cross every cut of the board, as on `mnk:5x5:4`, few prefixes leave the same
//! game, and a diagram has a node for every few hundred positions. Bits are then smaller and
//! quicker, and can fold the board's symmetries.
//!
//! Each ply is a section. A checkpoint is the table as far as it has come, and the last one becomes
//! the table.

mod layout;
mod ply;
mod reader;

use std::path::{Path, PathBuf};

use foregone_core::{
    job::{Job, Layout, OVERHEAD_BYTES, Plan, Task},
    kit::subsets::{Alternations, binomial},
    methods::{Reader, SavedSection, Solver},
    rules::{Error, Label, Notation, Result},
    table::{Storage, Table, Writer},
};

use super::rules::{Position, Positional};
use layout::{BitLayout, counts_section, values_section};
use ply::Word;

const ENCODING: &str = "bitmaps/1";
/// Both sides' stones fill a word.
pub const MOST_CELLS: usize = 32;
/// The time on one thread, and the space, for each stored position, as measured on `mnk:5x5:4`.
const POSITION_SECONDS: f64 = 5e-9;
const POSITION_BYTES: f64 = 0.11;
/// The time for each side's winning set and each column of each block, as measured on 12,870 sets
/// of 16 cells.
const SET_SECONDS: f64 = 1.2e-9;

/// The solver for bitmaps.
pub struct Bitmap;

fn within_limit(game: &Positional) -> Result<()> {
    if game.size > MOST_CELLS {
        return Err(Error::Refused(format!(
            "a bitmap covers at most {MOST_CELLS} cells, and {} has {}",
            game.name(),
            game.size
        )));
    }
    Ok(())
}

fn symmetries(game: &Positional) -> f64 {
    game.images(&Position::EMPTY).len() as f64
}

/// About how many positions of a ply are stored.
fn stored(game: &Positional, ply: usize) -> f64 {
    (binomial(game.size, ply) * binomial(ply, ply / 2)) as f64 / symmetries(game)
}

/// About how many colourings the head has. The tail has as many.
fn half_colourings(game: &Positional) -> f64 {
    3f64.powf(game.size as f64 / 2.0)
}

/// The memory of a solve: two plies, the lists of heads and tails, and a row of bits for each
/// side's sets. The widest block has about a tenth of the heads.
fn memory_needed(game: &Positional) -> f64 {
    let two_plies = |ply| (stored(game, ply) + stored(game, ply + 1)) / 4.0;
    let plies = 1.1 * (0..game.size).map(two_plies).fold(0.0, f64::max);
    let lists = 24.0 * half_colourings(game);
    let sets = 2.0 * game.board.sets.len() as f64 * (64.0 + half_colourings(game) / 80.0);
    plies + lists + sets
}

/// The last ply that is solved, and its values.
struct Solved {
    ply: usize,
    words: Vec<Word>,
}

/// Checks a checkpoint, and reads its last ply. The file is not kept open, so that its map leaves
/// the budget.
fn load(layout: &BitLayout, file: &Table, job: &Job) -> Result<(PathBuf, Solved)> {
    for (name, _) in file.sections() {
        SavedSection::check(file, name)?;
    }
    if file.json::<u32>("head")? != layout.head_cells() {
        return Err(Layout::mismatch("cells of the head"));
    }
    // After the head, there are two sections for each ply.
    let plies = file.sections().count().saturating_sub(1) / 2;
    if !(1..=layout.game.size + 1).contains(&plies) {
        return Err(Layout::mismatch("plies"));
    }
    let ply = layout.game.size + 1 - plies;
    let section = file.section(&values_section(ply))?;
    if section.len() != size_of::<Word>() * layout.words(ply) {
        return Err(Layout::mismatch("blocks of positions"));
    }
    let mut words = job.allocate(layout.words(ply), "a ply and its checkpoint")?;
    SavedSection::check(file, &values_section(ply))?.scan(&mut |bytes| {
        words.extend(bytes.as_chunks().0.iter().map(ply::from_bytes));
    })?;
    Ok((file.path().into(), Solved { ply, words }))
}

/// Copies every section of a checkpoint.
fn copy(saved: &Path, out: &mut Writer, job: &Job) -> Result<()> {
    job.progress().advance("reading the checkpoint", 0.0);
    let sections: Vec<_> = Table::open(saved)?
        .sections()
        .map(|(name, storage)| (name.to_owned(), storage))
        .collect();
    for (name, storage) in sections {
        out.section(&name, storage)?;
        // It is opened afresh, so that the pages that were read leave the budget.
        Table::open(saved)?.section(&name)?.scan(|bytes| {
            job.check_stopped()?;
            out.write(bytes)
        })?;
    }
    Ok(())
}

/// Solves and writes the ply before the solved one, unless the job is told to stop.
fn step(layout: &BitLayout, solved: &mut Solved, out: &mut Writer, job: &Job) -> Result<()> {
    let game = &layout.game;
    let ply = solved.ply - 1;
    let stored_from = |first| {
        (first..=game.size)
            .map(|ply| stored(game, ply))
            .sum::<f64>()
    };
    let report = |share: f64| {
        job.check_stopped()?;
        // Solving a ply is half of its work, and writing it is the rest.
        let done = stored_from(ply + 1) + share / 2.0 * stored(game, ply);
        job.progress()
            .advance(format!("ply {ply}"), done / stored_from(0));
        Ok(())
    };
    let (words, results) = ply::solve(layout, ply, &solved.words, &report)?;
    *solved = Solved { ply, words };
    out.section(&values_section(ply), Storage::Zstd)?;
    for words in solved.words.chunks(1 << 12) {
        let bytes: Vec<_> = words.iter().map(ply::to_bytes).collect();
        out.write(bytes.as_flattened())?;
    }
    out.json(&counts_section(ply), &results)
}

/// Solves and writes plies until none is left, a checkpoint is due or the job is told to stop. A
/// stop is an error only if no ply was solved, so that those that were are kept.
fn solve_plies(
    layout: &BitLayout,
    solved: &mut Solved,
    out: &mut Writer,
    task: &Task,
) -> Result<()> {
    let job = task.job();
    let first = solved.ply;
    while solved.ply > 0 && (solved.ply == first || !task.checkpoint_is_due()) {
        match job.parallel(|| step(layout, solved, out, job)) {
            Err(error) if matches!(error.root(), Error::Stopped(_)) && solved.ply < first => break,
            result => result?,
        }
    }
    Ok(())
}

impl Solver<Positional> for Bitmap {
    fn method(&self) -> &'static str {
        "bitmap"
    }

    fn offers(&self, _: &Positional, label: &Label) -> bool {
        !label.distance && label.from.is_none() && label.pieces.is_none()
    }

    fn plan(&self, game: &Positional, _: &Label, job: &Job) -> Result<Plan> {
        within_limit(game)?;
        let positions = Alternations::new(game.size, |_| true).count() as f64 / symmetries(game);
        // A head is in a block for each number of stones in the tail.
        let tests =
            (2 * game.board.sets.len() * (game.size / 2 + 1)) as f64 * half_colourings(game);
        let seconds =
            positions * POSITION_SECONDS / (job.threads() as f64).powf(0.8) + tests * SET_SECONDS;
        let memory = OVERHEAD_BYTES as f64 + memory_needed(game);
        Ok(Plan {
            memory,
            least_memory: memory,
            disk: positions * POSITION_BYTES,
            seconds,
            rough: false,
        })
    }

    fn solve(&self, game: &Positional, task: &Task) -> Result<()> {
        let job = task.job();
        within_limit(game)?;
        if memory_needed(game) > job.usable_memory() as f64 {
            return Err(job.out_of_memory("two plies"));
        }
        let layout = BitLayout::choose(game);
        // A checkpoint becomes the table, so it records its one choice as the table does, in
        // `head`.
        let encoding = Layout::new(ENCODING);
        loop {
            let nothing = Solved {
                ply: game.size + 1,
                words: Vec::new(),
            };
            let (saved, mut solved) =
                match task.resume(&encoding, |file| load(&layout, file, job))? {
                    Some((saved, solved)) => (Some(saved), solved),
                    None => (None, nothing),
                };
            task.save(&encoding, |out| {
                match &saved {
                    Some(saved) => job.parallel(|| copy(saved, out, job))?,
                    None => job.parallel(|| out.json("head", &layout.head_cells()))?,
                }
                solve_plies(&layout, &mut solved, out, task)
            })?;
            if solved.ply == 0 {
                return task.publish_checkpoint();
            }
            job.check_stopped()?;
        }
    }

    fn open(&self, game: &Positional, table: &Table) -> Result<Box<dyn Reader<Positional>>> {
        table.require_encoding(ENCODING)?;
        let wrong_head = || table.damaged("its head does not fit its board");
        if game.size > MOST_CELLS {
            return Err(wrong_head());
        }
        let head = table.json("head").map_err(|_| wrong_head())?;
        let layout = BitLayout::new(game, head).ok_or_else(wrong_head)?;
        Ok(Box::new(reader::BitmapReader::open(layout, table)?))
    }
}
