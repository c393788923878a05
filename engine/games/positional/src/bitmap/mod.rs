//! Solves a positional game by listing its positions, two bits for each and 64 to an instruction.
//!
//! Where winning sets cross every cut of the board, as on `mnk:5x5:4`, few prefixes leave the same game, and a diagram
//! has a node for every few hundred positions. Bits are then smaller and quicker, and can fold the board's symmetries.
//!
//! Each ply is a section. A checkpoint is the table as far as it has come, and the last one becomes the table.

mod layout;
mod ply;
mod reader;

use std::path::{Path, PathBuf};

use foregone_core::{
    job::{self, Job, OVERHEAD_BYTES, Plan, Task},
    kit::subsets::{Alternations, binomial},
    methods::{Reader, Solver},
    rules::{Error, Notation, Result},
    table::{Label, Storage, Table, Writer},
};

use super::rules::{Position, Positional};
use layout::Layout;
use ply::Word;

const ENCODING: &str = "bitmaps/1";
/// Both sides' stones fill a word.
pub const MOST_CELLS: usize = 32;
/// For each position that is stored, on one thread, as measured on `mnk:5x5:4`.
const SECONDS: f64 = 5e-9;
const TABLE_BYTES: f64 = 0.11;
/// For each side's winning set and each column of each block, as measured on 12,870 sets of 16 cells.
const SET_SECONDS: f64 = 1.2e-9;

/// The solver.
pub struct Bitmap;

fn values_section(ply: usize) -> String {
    format!("ply-{ply}")
}

/// The section with the numbers of a ply's unfinished losses, ties and wins.
fn counts_section(ply: usize) -> String {
    format!("counts-{ply}")
}

fn within_limit(game: &Positional) -> Result<()> {
    let too_many = || {
        Error::Refused(format!(
            "a bitmap covers at most {MOST_CELLS} cells, and {} has {}",
            game.name(),
            game.size
        ))
    };
    (game.size <= MOST_CELLS).then_some(()).ok_or_else(too_many)
}

/// About how many positions of a ply are stored.
fn stored(game: &Positional, ply: usize) -> f64 {
    (binomial(game.size, ply) * binomial(ply, ply / 2)) as f64
        / game.images(&Position::EMPTY).len() as f64
}

/// About how many colourings the head has, and as many the tail.
fn half_colourings(game: &Positional) -> f64 {
    3f64.powf(game.size as f64 / 2.0)
}

/// The memory of a solve: two plies, the lists of heads and tails, and a row of bits for each side's sets. The widest
/// block has about a tenth of the heads.
fn bytes(game: &Positional) -> f64 {
    let two_plies = |ply| (stored(game, ply) + stored(game, ply + 1)) / 4.0;
    let sets = 2.0 * game.board.sets.len() as f64 * (64.0 + half_colourings(game) / 80.0);
    1.1 * (0..game.size).map(two_plies).fold(0.0, f64::max) + 24.0 * half_colourings(game) + sets
}

/// The last ply that is solved, and its values.
struct Solved {
    ply: usize,
    words: Vec<Word>,
}

/// Checks a checkpoint, and reads its last ply. The file is not kept open, so that its map leaves the budget.
fn load(layout: &Layout, file: &Table, job: &Job) -> Result<(PathBuf, Solved)> {
    file.verify()?;
    if file.json::<u32>("head")? != layout.head_cells() {
        return Err(job::Layout::mismatch("cells of the head"));
    }
    let plies = file.sections().count().saturating_sub(1) / 2;
    let ply = (layout.game.size + 1)
        .checked_sub(plies)
        .filter(|_| plies > 0);
    let ply = ply.ok_or_else(|| job::Layout::mismatch("plies"))?;
    let section = file.section(&values_section(ply))?;
    if section.len() != size_of::<Word>() * layout.words(ply) {
        return Err(job::Layout::mismatch("blocks of positions"));
    }
    let mut words = job.allocate(layout.words(ply), "a ply and its checkpoint")?;
    section.scan(|bytes| {
        words.extend(bytes.as_chunks().0.iter().map(ply::from_bytes));
        Ok(())
    })?;
    Ok((file.path().into(), Solved { ply, words }))
}

fn copy(saved: &Path, out: &mut Writer, job: &Job) -> Result<()> {
    job.progress().advance("reading the checkpoint", 0.0);
    let sections: Vec<_> = Table::open(saved)?
        .sections()
        .map(|(name, storage)| (name.to_owned(), storage))
        .collect();
    for (name, storage) in sections {
        out.section(&name, storage)?;
        // Opened afresh, so that the pages that were read leave the budget.
        Table::open(saved)?
            .section(&name)?
            .scan(|bytes| job.check_stopped().and_then(|()| out.write(bytes)))?;
    }
    Ok(())
}

/// Solves and writes the ply before this one, unless the job is told to stop.
fn step(layout: &Layout, solved: &mut Solved, out: &mut Writer, job: &Job) -> Result<()> {
    let (game, ply) = (&layout.game, solved.ply - 1);
    let from = |ply| (ply..=game.size).map(|ply| stored(game, ply)).sum::<f64>();
    let report = |share: f64| {
        job.progress().advance(
            format!("ply {ply}"),
            (from(ply + 1) + share * stored(game, ply)) / from(0),
        )
    };
    let (words, counts) = ply::solve(layout, ply, &solved.words, &|share| {
        job.check_stopped().map(|()| report(share / 2.0))
    })?;
    *solved = Solved { ply, words };
    out.section(&values_section(ply), Storage::Zstd)?;
    for words in solved.words.chunks(1 << 12) {
        out.write(
            words
                .iter()
                .map(ply::to_bytes)
                .collect::<Vec<_>>()
                .as_flattened(),
        )?;
    }
    out.json(&counts_section(ply), &counts)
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
        let positions = Alternations::new(game.size, |_| true).count() as f64
            / game.images(&Position::EMPTY).len() as f64;
        // A head is in a block for each number of stones in the tail.
        let tests =
            (2 * game.board.sets.len() * (game.size / 2 + 1)) as f64 * half_colourings(game);
        let seconds = positions * SECONDS / (job.threads() as f64).powf(0.8) + tests * SET_SECONDS;
        let memory = OVERHEAD_BYTES as f64 + bytes(game);
        Ok(Plan {
            memory,
            least_memory: memory,
            disk: positions * TABLE_BYTES,
            seconds,
            rough: false,
        })
    }

    fn solve(&self, game: &Positional, task: &Task) -> Result<()> {
        let job = task.job();
        within_limit(game)?;
        if bytes(game) > job.usable_memory() as f64 {
            return Err(job.out_of_memory("two plies"));
        }
        let layout = Layout::choose(game);
        // A checkpoint becomes the table, so it records its one choice as the table does, in `head`.
        let encoding = job::Layout::new(ENCODING);
        loop {
            let (saved, mut solved) =
                match task.resume(&encoding, |file| load(&layout, file, job))? {
                    Some((saved, solved)) => (Some(saved), solved),
                    None => (
                        None,
                        Solved {
                            ply: game.size + 1,
                            words: Vec::new(),
                        },
                    ),
                };
            let first = solved.ply;
            task.save(&encoding, |out| {
                match &saved {
                    Some(saved) => job.parallel(|| copy(saved, out, job))?,
                    None => job.parallel(|| out.json("head", &layout.head_cells()))?,
                }
                while solved.ply > 0 && (solved.ply == first || !task.checkpoint_is_due()) {
                    match job.parallel(|| step(&layout, &mut solved, out, job)) {
                        Err(Error::Stopped(_)) if solved.ply < first => break,
                        done => done?,
                    }
                }
                Ok(())
            })?;
            if solved.ply == 0 {
                return task.publish_checkpoint();
            }
            job.check_stopped()?;
        }
    }

    fn open(&self, game: &Positional, table: &Table) -> Result<Box<dyn Reader<Positional>>> {
        table.require_encoding(ENCODING)?;
        let layout = within_limit(game)
            .ok()
            .and_then(|()| Layout::new(game, table.json("head").ok()?));
        Ok(Box::new(reader::BitmapReader::open(
            layout.ok_or_else(|| table.damaged("its head does not fit its board"))?,
            table,
        )?))
    }
}
