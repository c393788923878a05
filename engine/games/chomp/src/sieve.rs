//! Solves Chomp as primes are sieved. Positions are taken in order; one that is not marked yet is a loss, and all that
//! can bite to it are marked as wins.
//!
//! Losses are rare, and a win has few winning bites, so this makes about one mark for each position where a sweep tries
//! every bite. It is bound by memory, and runs on one thread.

use foregone_core::{
    job::{Job, Layout, OVERHEAD_BYTES, Plan, Task},
    kit::subsets::binomial,
    methods::{
        Reader, Solver,
        numbered::{self, Numbered},
    },
    rules::{Error, Notation, Result},
    table::{Label, Table},
};

use super::rules::{Chomp, Outline};

const CHECKPOINT_ENCODING: &str = "sieve-work/1";
/// A table of 8 TiB.
const MOST_POSITIONS: u64 = 1 << 46;
/// The words that are sieved between two looks at the watch.
const STRETCH: usize = 1 << 10;
const SECONDS_PER_POSITION: f64 = 15e-9;

/// The solver.
pub struct Sieve;

struct Marks {
    /// A bit for each position: whether it is known to be a win.
    wins: Vec<u32>,
    /// What the outline's `k`th 1, from 0, adds to a position's number at each place.
    worth: Vec<[u64; 128]>,
}

impl Marks {
    /// Marks each position that can bite to this one, whose number is given.
    ///
    /// A bite leaves a run of 1s and then a run of 0s, so those are the positions that differ from this one only in
    /// the order of the steps in two such runs.
    fn mark_parents(&mut self, Outline(outline): Outline, number: u64, steps: usize) {
        let (mut place, mut below) = (outline.trailing_zeros() as usize, 0);
        while place < steps {
            let ones = (outline >> place).trailing_ones() as usize;
            let zeros = outline
                .checked_shr((place + ones) as u32)
                .unwrap_or(0)
                .trailing_zeros() as usize;
            let end = steps.min(place + ones + zeros);
            let own: u64 = (0..ones)
                .map(|one| self.worth[below + one][place + one])
                .sum();
            self.mark_orders(number - own, below, place, ones, end);
            (place, below) = (end, below + ones);
        }
        // Its own order was among them.
        self.wins[(number / 32) as usize] &= !(1 << (number % 32));
    }

    /// Marks every way to put so many `ones` in the places from `first` up to `end`, where `below` lie lower down.
    fn mark_orders(&mut self, number: u64, below: usize, first: usize, ones: usize, end: usize) {
        for top in first + ones - 1..end {
            let number = number + self.worth[below + ones - 1][top];
            match ones {
                1 => self.wins[(number / 32) as usize] |= 1 << (number % 32),
                _ => self.mark_orders(number, below, first, ones - 1, top),
            }
        }
    }
}

/// The marks depend on how positions are numbered, which a sample of them shows.
fn layout(chomp: &Chomp) -> Layout {
    let sample = |sixteenth: u64| {
        let number = (chomp.count() - 1) * sixteenth / 16;
        (number, chomp.lengths(&chomp.numbered(number)))
    };
    let samples: Vec<_> = (0..=16).map(sample).collect();
    let is_original = samples.iter().all(|(number, lengths)| {
        let rows = lengths.iter().rev().enumerate();
        rows.map(|(below, length)| binomial(length + below, below + 1))
            .sum::<u128>()
            == u128::from(*number)
    });
    Layout::new(CHECKPOINT_ENCODING).with(
        "numbering of positions",
        &samples,
        is_original.then_some(&samples),
    )
}

/// The marks in a checkpoint, and how many of their words are sieved.
fn load(file: &Table, words: usize, job: &Job) -> Result<(Vec<u32>, usize)> {
    let section = numbered::read_words(file, words as u64)
        .map_err(|_| Layout::mismatch("number of positions"))?;
    let done = file.json("done")?;
    if done > words {
        return Err(Layout::mismatch("number of positions"));
    }
    let mut wins = job.allocate(words, "the sieve and its checkpoint")?;
    for place in 0..words {
        wins.push(section.word(place)?);
    }
    Ok((wins, done))
}

fn within_limit(chomp: &Chomp) -> Result<u64> {
    let too_many = || {
        Error::Refused(format!(
            "the sieve takes at most 2^46 positions, and {} has more",
            chomp.name()
        ))
    };
    Some(chomp.count())
        .filter(|&count| count <= MOST_POSITIONS)
        .ok_or_else(too_many)
}

impl Solver<Chomp> for Sieve {
    fn method(&self) -> &'static str {
        "sieve"
    }

    fn offers(&self, _: &Chomp, label: &Label) -> bool {
        !label.distance && label.from.is_none() && label.pieces.is_none()
    }

    fn plan(&self, chomp: &Chomp, _: &Label, _: &Job) -> Result<Plan> {
        let count = within_limit(chomp)? as f64;
        let memory = OVERHEAD_BYTES as f64 + count / 8.0;
        Ok(Plan {
            memory,
            least_memory: memory,
            disk: count / 8.0,
            seconds: count * SECONDS_PER_POSITION,
            rough: false,
        })
    }

    fn solve(&self, chomp: &Chomp, task: &Task) -> Result<()> {
        let (count, job) = (within_limit(chomp)?, task.job());
        let words = count.div_ceil(32) as usize;
        if 4 * words as u64 > job.usable_memory() {
            return Err(job.out_of_memory("the sieve"));
        }
        let layout = layout(chomp);
        let (mut wins, first) = task
            .resume(&layout, |file| load(file, words, job))?
            .unwrap_or_else(|| (vec![0; words], 0));
        // Position 0 is the finished game.
        wins[0] |= u32::from(!chomp.misere);
        let worth = |one: usize| std::array::from_fn(|place| binomial(place, one + 1) as u64);
        let mut marks = Marks {
            wins,
            worth: (0..chomp.bar.rows).map(worth).collect(),
        };
        for word in first..words {
            if word.is_multiple_of(STRETCH) {
                let stop = job.check_stopped();
                if word > first && (stop.is_err() || task.checkpoint_is_due()) {
                    task.save(&layout, |out| {
                        job.parallel(|| {
                            numbered::write_words(out, marks.wins.iter().copied())
                                .and_then(|()| out.json("done", &word))
                        })
                    })?;
                }
                stop?;
                job.progress()
                    .advance("sieving", word as f64 / words as f64);
            }
            let mut unseen = u32::MAX;
            while let bit @ ..32 = (!marks.wins[word] & unseen).trailing_zeros() {
                unseen &= !1 << bit;
                let number = 32 * word as u64 + u64::from(bit);
                if number < count {
                    marks.mark_parents(chomp.numbered(number), number, chomp.steps());
                }
            }
        }
        numbered::write(task, count, marks.wins.into_iter())
    }

    fn open(&self, chomp: &Chomp, table: &Table) -> Result<Box<dyn Reader<Chomp>>> {
        numbered::open(chomp, table)
    }
}
