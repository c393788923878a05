//! Solves Chomp in the way that primes are sieved. Positions are taken in order. One that is not
//! marked yet is a loss, and every position that can bite to it is marked as a win.
//!
//! Losses are rare, and a win has few winning bites. So this makes about one mark for each
//! position, where a sweep tries every bite. It is bound by memory, and runs on one thread.

use foregone_core::{
    job::{Job, Layout, OVERHEAD_BYTES, Plan, Task},
    kit::subsets::binomial,
    methods::{
        Reader, SavedSection, Solver,
        numbered::{self, Numbered},
    },
    rules::{Error, Label, Notation, Result},
    table::Table,
};

use super::rules::{Chomp, Outline};

const CHECKPOINT_ENCODING: &str = "sieve-work/1";
/// The most positions, which make a table of 8 TiB.
const MOST_POSITIONS: u64 = 1 << 46;
/// How many words are sieved between two chances to report progress, save or stop.
const WORDS_PER_PAUSE: usize = 1 << 10;
const SECONDS_PER_POSITION: f64 = 15e-9;

/// The solver.
pub struct Sieve;

struct Marks {
    /// A bit for each position: whether it is known to be a win.
    wins: Vec<u32>,
    /// `terms[k][bit]` is what the outline's `k`th 1, counting from 0, adds to a position's number
    /// when it is at that bit. This is the combinatorial number system.
    terms: Vec<[u64; 128]>,
}

impl Marks {
    fn new(chomp: &Chomp, mut wins: Vec<u32>) -> Marks {
        // Position 0 is the finished game, in which the other player has eaten the poison.
        if !chomp.misere {
            wins[0] |= 1;
        }
        let terms_of = |one: usize| std::array::from_fn(|bit| binomial(bit, one + 1) as u64);
        Marks {
            wins,
            terms: (0..chomp.bar.rows).map(terms_of).collect(),
        }
    }

    /// Marks the parents of each loss among the positions of one word, out of `count` in all.
    #[inline]
    fn sieve_word(&mut self, chomp: &Chomp, word: usize, count: u64) {
        let mut unseen = u32::MAX;
        // The word is read again each time, since a loss may mark later positions in it.
        while let bit @ ..32 = (!self.wins[word] & unseen).trailing_zeros() {
            unseen &= !1 << bit;
            let number = 32 * word as u64 + u64::from(bit);
            if number < count {
                self.mark_parents(chomp.numbered(number), number, chomp.steps());
            }
        }
    }

    /// Marks each position that can bite to this one, whose number is given.
    ///
    /// A bite leaves a run of 1s and then a run of 0s. So the parents are the positions that differ
    /// from this one only in the order of the steps within two such runs.
    fn mark_parents(&mut self, Outline(outline): Outline, number: u64, steps: usize) {
        let mut start = outline.trailing_zeros() as usize;
        let mut ones_below = 0;
        while start < steps {
            let ones = (outline >> start).trailing_ones() as usize;
            let after_ones = outline.checked_shr((start + ones) as u32).unwrap_or(0);
            let end = steps.min(start + ones + after_ones.trailing_zeros() as usize);
            let own_terms: u64 = (0..ones)
                .map(|one| self.terms[ones_below + one][start + one])
                .sum();
            self.mark_orders(number - own_terms, ones_below, start, ones, end);
            start = end;
            ones_below += ones;
        }
        // The position's own order was among those marked.
        self.wins[(number / 32) as usize] &= !(1 << (number % 32));
    }

    /// Marks every way to put so many `ones` in the bits from `start` up to `end`. `base` is the
    /// sum of the terms of the other 1s, of which `below` lie lower down.
    fn mark_orders(&mut self, base: u64, below: usize, start: usize, ones: usize, end: usize) {
        for top in start + ones - 1..end {
            let number = base + self.terms[below + ones - 1][top];
            if ones == 1 {
                self.wins[(number / 32) as usize] |= 1 << (number % 32);
            } else {
                self.mark_orders(number, below, start, ones - 1, top);
            }
        }
    }
}

/// The number that rows of these lengths have in a checkpoint that does not record its numbering.
fn original_number(lengths: &[usize]) -> u128 {
    let rows = lengths.iter().rev().enumerate();
    rows.map(|(below, length)| binomial(length + below, below + 1))
        .sum()
}

/// The marks depend on how positions are numbered, so a checkpoint records a sample of numbers.
fn layout(chomp: &Chomp) -> Layout {
    let mut samples = Vec::new();
    let mut is_original = true;
    for sixteenth in 0..=16 {
        let number = (chomp.count() - 1) * sixteenth / 16;
        let lengths = chomp.lengths(&chomp.numbered(number));
        is_original &= original_number(&lengths) == u128::from(number);
        samples.push((number, lengths));
    }
    let original = is_original.then_some(&samples);
    Layout::new(CHECKPOINT_ENCODING).with("numbering of positions", &samples, original)
}

/// Saved marks that are whole, but have not been loaded yet.
struct Checkpoint {
    wins: SavedSection,
    /// How many of their words are sieved.
    done: usize,
}

impl Checkpoint {
    fn check(file: &Table, words: usize) -> Result<Checkpoint> {
        let mismatch = || Layout::mismatch("number of positions");
        numbered::read_words(file, words as u64).map_err(|_| mismatch())?;
        let done = file.json("done")?;
        if done > words {
            return Err(mismatch());
        }
        Ok(Checkpoint {
            wins: SavedSection::check(file, numbered::SECTION)?,
            done,
        })
    }

    fn load(&self, words: usize, job: &Job) -> Result<Vec<u32>> {
        let mut wins = self
            .wins
            .allocate(words, "the sieve and its checkpoint", job)?;
        self.wins.scan(&mut |bytes| {
            let (chunks, _) = bytes.as_chunks();
            wins.extend(chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)));
        })?;
        Ok(wins)
    }
}

fn save(marks: &Marks, done: usize, layout: &Layout, task: &Task) -> Result<()> {
    let job = task.job();
    task.save(layout, |out| {
        job.parallel(|| {
            numbered::write_words(out, marks.wins.iter().copied())?;
            out.json("done", &done)
        })
    })
}

/// The number of positions, unless they are too many.
fn count_positions(chomp: &Chomp) -> Result<u64> {
    let count = chomp.count();
    if count > MOST_POSITIONS {
        return Err(Error::Refused(format!(
            "the sieve takes at most 2^46 positions, and {} has more",
            chomp.name()
        )));
    }
    Ok(count)
}

impl Solver<Chomp> for Sieve {
    fn method(&self) -> &'static str {
        "sieve"
    }

    fn offers(&self, _: &Chomp, label: &Label) -> bool {
        !label.distance && label.from.is_none() && label.pieces.is_none()
    }

    fn plan(&self, chomp: &Chomp, _: &Label, _: &Job) -> Result<Plan> {
        let count = count_positions(chomp)? as f64;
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
        let job = task.job();
        let count = count_positions(chomp)?;
        let words = count.div_ceil(32) as usize;
        if 4 * words as u64 > job.usable_memory() {
            return Err(job.out_of_memory("the sieve"));
        }
        let layout = layout(chomp);
        let (wins, first) = match task.resume(&layout, |file| Checkpoint::check(file, words))? {
            Some(checkpoint) => (checkpoint.load(words, job)?, checkpoint.done),
            None => (vec![0; words], 0),
        };
        let mut marks = Marks::new(chomp, wins);
        for word in first..words {
            if word.is_multiple_of(WORDS_PER_PAUSE) {
                let running = job.check_stopped();
                if word > first && (running.is_err() || task.checkpoint_is_due()) {
                    save(&marks, word, &layout, task)?;
                }
                running?;
                job.progress()
                    .advance("sieving", word as f64 / words as f64);
            }
            marks.sieve_word(chomp, word, count);
        }
        numbered::write(task, count, marks.wins.into_iter())
    }

    fn open(&self, chomp: &Chomp, table: &Table) -> Result<Box<dyn Reader<Chomp>>> {
        numbered::open(chomp, table)
    }
}
