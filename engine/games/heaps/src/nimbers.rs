//! Grundy values with no table, for sums with other games.

use foregone_core::{
    methods::grundy::{Code, Grid, MAX_HEAPS, MAX_SIDE, Sequence},
    rules::{Error, Result, text::grouped},
};
use foregone_partizan::{Impartial, Workspace};
use parking_lot::Mutex;

use super::{
    rules::{Heaps, Move, Position, Rule},
    sums::HeapValues,
};

/// The values of the single heaps so far, and the memory that has been reserved for them.
#[derive(Default)]
struct Singles {
    sequence: Option<Sequence>,
    reserved: u64,
}

/// The values of the pairs so far, in the order of a [`Grid`].
#[derive(Default)]
struct Pairs {
    values: Vec<u16>,
    reserved: usize,
}

impl Heaps {
    fn too_large_to_value(&self, most: u64) -> Error {
        Error::Refused(format!(
            "the Grundy values of {} are found for heaps of up to {}",
            self.title,
            grouped(most)
        ))
    }

    /// Asks about the values of single heaps, which cover all of this position's.
    fn with_singles<T>(
        &self,
        code: &Code,
        at: &Position,
        workspace: &Workspace,
        ask: impl FnOnce(HeapValues) -> Result<T>,
    ) -> Result<T> {
        let last = self.live(at).max().unwrap_or(0);
        if code.unequal && last >= MAX_HEAPS {
            return Err(self.too_large_to_value(MAX_HEAPS - 1));
        }
        let memory = workspace.memory::<Mutex<Singles>>(&self.title);
        let Singles { sequence, reserved } = &mut *memory.lock();
        let sequence = sequence.get_or_insert_with(|| Sequence::new(code, false));
        while sequence.get(last).is_none() {
            workspace.check_stopped()?;
            workspace.reserve(sequence.bytes().saturating_sub(*reserved) as usize)?;
            *reserved = sequence.bytes().max(*reserved);
            sequence.advance(last)?;
        }
        ask(HeapValues {
            game: self,
            code,
            value: &|heap| Ok(sequence.get(heap).map(u64::from)),
            span: sequence.values().len() as u64,
        })
    }

    fn pair_value(&self, leaps: &[[u64; 2]], at: &Position, workspace: &Workspace) -> Result<u64> {
        let last = at.heaps[0].max(at.heaps[1]);
        if last > MAX_SIDE {
            return Err(self.too_large_to_value(MAX_SIDE));
        }
        let index = Grid::index(at.heaps[0], at.heaps[1]) as usize;
        let memory = workspace.memory::<Mutex<Pairs>>(&self.title);
        let mut pairs = memory.lock();
        if index >= pairs.values.len() {
            // The grid is computed from the start each time, so it grows by half at least.
            let [_, rows] = Grid::cell(pairs.values.len() as u64);
            let grid = Grid {
                last: (rows + rows / 2).clamp(last, MAX_SIDE) as usize,
                leaps,
            };
            let count = Grid::index(0, grid.last as u64 + 1) as usize;
            let bytes = count * size_of::<u16>() + grid.bytes() as usize;
            workspace.reserve(bytes.saturating_sub(pairs.reserved))?;
            pairs.reserved = bytes.max(pairs.reserved);
            pairs.values = Vec::new();
            pairs.values.reserve_exact(count);
            grid.grundy(&mut |row| {
                pairs.values.extend_from_slice(row);
                workspace.check_stopped()
            })?;
        }
        Ok(pairs.values[index].into())
    }
}

fn nim_sum(at: &Position) -> u64 {
    at.heaps.iter().fold(0, |sum, heap| sum ^ heap)
}

impl Impartial for Heaps {
    fn grundy(&self, at: &Position, workspace: &Workspace) -> Result<Option<u64>> {
        match &self.rule {
            Rule::Nim => Ok(Some(nim_sum(at))),
            Rule::Pair(leaps) => self.pair_value(leaps, at, workspace).map(Some),
            Rule::Breaking(code) => self.with_singles(code, at, workspace, |heaps| heaps.sum(at)),
        }
    }

    /// There may be too many moves to list, so the heap to move in is found from the values.
    fn move_to(&self, at: &Position, target: u64, workspace: &Workspace) -> Result<Option<Move>> {
        match &self.rule {
            Rule::Nim => {
                let change = nim_sum(at) ^ target;
                let place = at.heaps.iter().position(|&heap| heap ^ change < heap);
                Ok(place.map(|place| Move::One(place, [0, at.heaps[place] ^ change])))
            }
            Rule::Pair(leaps) => {
                for mv in self.iter_moves(at) {
                    if let Move::Both(heaps) = mv
                        && self.pair_value(leaps, &Position::new(heaps), workspace)? == target
                    {
                        return Ok(Some(mv));
                    }
                }
                Ok(None)
            }
            Rule::Breaking(code) => self.with_singles(code, at, workspace, |heaps| {
                Ok(heaps.moves_to(at, target, 1)?.pop())
            }),
        }
    }

    fn is_by_theory(&self) -> bool {
        self.rule == Rule::Nim
    }
}
