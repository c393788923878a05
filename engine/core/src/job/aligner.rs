//! Cuts a sequence that all the ranks make together at multiples of a unit.
//!
//! In each round, every rank adds a stretch, and the stretches follow one another in the order of
//! the ranks. A rank then passes on the few items after its last whole unit.

use super::Job;
use crate::rules::Result;

/// Consecutive items of a sequence.
pub(crate) trait Stretch: Default {
    fn len(&self) -> usize;

    /// Removes and returns the items from this index on.
    fn split_off(&mut self, at: usize) -> Self;

    fn append(&mut self, other: Self);

    fn into_message(self) -> Result<Vec<u8>>;

    fn from_message(message: Vec<u8>) -> Result<Self>;
}

impl Stretch for Vec<u8> {
    fn len(&self) -> usize {
        Vec::len(self)
    }

    fn split_off(&mut self, at: usize) -> Vec<u8> {
        Vec::split_off(self, at)
    }

    fn append(&mut self, other: Vec<u8>) {
        if self.is_empty() {
            *self = other;
        } else {
            self.extend(other);
        }
    }

    fn into_message(self) -> Result<Vec<u8>> {
        Ok(self)
    }

    fn from_message(message: Vec<u8>) -> Result<Vec<u8>> {
        Ok(message)
    }
}

pub(crate) struct Aligner<T> {
    unit: u64,
    /// The number of items that rounds have given out.
    given_out: u64,
    /// The number of items that have been added.
    position: u64,
    /// On rank 0, the items of the unit that is not whole yet.
    carry: T,
}

/// What one rank gets from a round.
pub(crate) struct Aligned<T> {
    /// Whole units, except at the end.
    pub part: T,
    /// Where `part` starts in the sequence.
    pub start: u64,
    /// Where the stretch that this rank added starts in the sequence.
    pub added_at: u64,
    /// The ranks whose parts are not empty.
    pub holders: Vec<usize>,
}

impl<T: Stretch> Aligner<T> {
    pub fn new(unit: usize) -> Aligner<T> {
        Aligner {
            unit: unit as u64,
            given_out: 0,
            position: 0,
            carry: T::default(),
        }
    }

    /// The length of the sequence so far.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// The items that no round has given out, on rank 0, and where they start.
    pub fn into_rest(self) -> (u64, T) {
        (self.given_out, self.carry)
    }

    /// Adds a stretch. With `ends_unit`, a last short unit is given out too, and the next round
    /// starts a new one. Every rank must call it.
    pub fn align(&mut self, stretch: T, ends_unit: bool, job: &Job) -> Result<Aligned<T>> {
        let rank = job.rank();
        let added = stretch.len() as u64;
        let mut own = std::mem::take(&mut self.carry);
        own.append(stretch);

        // Where each rank's items start, before and after the move, counted from `given_out`. Each
        // list has one more entry, for the end.
        let mut starts = vec![0];
        for length in job.share(own.len() as u64)? {
            starts.push(starts[starts.len() - 1] + length);
        }
        let total = starts[job.ranks()];
        let cut = |&start: &u64| match start {
            _ if ends_unit && start == total => total,
            _ => start / self.unit * self.unit,
        };
        let cuts: Vec<u64> = starts.iter().map(cut).collect();
        let holders: Vec<usize> = (0..job.ranks())
            .filter(|&holder| cuts[holder] < cuts[holder + 1])
            .collect();

        let tail = own.split_off(cuts[rank + 1].saturating_sub(starts[rank]) as usize);
        let heir = holders.iter().copied().find(|&holder| holder > rank);
        let mut part = pass_on(tail, heir.unwrap_or(0), job)?;
        if rank == 0 {
            self.carry = std::mem::take(&mut part);
        }
        part.append(own);

        let aligned = Aligned {
            part,
            start: self.given_out + cuts[rank],
            added_at: self.given_out + starts[rank + 1] - added,
            holders,
        };
        self.position = self.given_out + total;
        self.given_out += cuts[job.ranks()];
        Ok(aligned)
    }
}

/// Sends `tail` to the rank `heir`, and returns the tails that were sent here, joined in order.
fn pass_on<T: Stretch>(tail: T, heir: usize, job: &Job) -> Result<T> {
    if job.ranks() == 1 {
        return Ok(tail);
    }
    let mut messages = vec![Vec::new(); job.ranks()];
    messages[heir] = tail.into_message()?;
    let mut received = T::default();
    for message in job.exchange(messages)? {
        if !message.is_empty() {
            received.append(T::from_message(message)?);
        }
    }
    Ok(received)
}
