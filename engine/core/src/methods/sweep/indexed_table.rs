//! The table of a sweep over a perfect index, which stores values and no keys.
//!
//! ```text
//! groups     the values of each 4,096 numbers in turn
//! directory  for each group, 8 bytes: its end in `groups`
//! ```

use super::{
    codec::{self, Code},
    gather::{DIRECTORY_SECTION, Encoding, GROUPS_SECTION},
    tally::{self, Tally},
};
use crate::{
    rules::{Result, Value},
    table::{Section, Table},
};

pub const ENCODING: &str = "indexed-values/1";
const GROUP_KEYS: usize = 1 << 12;
const ENTRY_BYTES: usize = 8;

pub fn encoding() -> Encoding<u64> {
    Encoding {
        name: ENCODING,
        group_keys: GROUP_KEYS,
        spans_tiers: true,
        put_group: |_, codes, distance, out| codec::put_values(codes, distance, out),
        put_entry: |group, out| out.extend(group.end.to_le_bytes()),
    }
}

/// An open table.
pub struct IndexedTable {
    pub table: Table,
    pub tally: Tally,
    groups: Section,
    directory: Section,
}

impl IndexedTable {
    /// Opens a table in this encoding, whose index has `size` numbers.
    pub fn open(table: &Table, size: u64) -> Result<IndexedTable> {
        let groups = table.section(GROUPS_SECTION)?;
        let directory = table.section(DIRECTORY_SECTION)?;
        let tally: Tally = table.json(tally::SECTION)?;
        let directory_bytes = ENTRY_BYTES as u64 * size.div_ceil(GROUP_KEYS as u64);
        if tally.keys != size || directory.len() as u64 != directory_bytes {
            return Err(table.damaged("its length does not fit its index"));
        }
        Ok(IndexedTable {
            table: table.clone(),
            tally,
            groups,
            directory,
        })
    }

    fn end_of_group(&self, group: usize) -> Result<usize> {
        let low = self.directory.word(2 * group)?;
        let high = self.directory.word(2 * group + 1)?;
        Ok((u64::from(high) << 32 | u64::from(low)) as usize)
    }

    fn group(&self, group: usize) -> Result<Vec<Code>> {
        let start = match group {
            0 => 0,
            _ => self.end_of_group(group - 1)?,
        };
        let bytes = self.groups.read(start..self.end_of_group(group)?)?;
        let count = GROUP_KEYS.min(self.tally.keys as usize - group * GROUP_KEYS);
        codec::take_values(count, self.table.label().distance, &bytes)
            .ok_or_else(|| self.table.damaged(format!("group {group} is impossible")))
    }

    /// The value of each number that is given. They are visited in the table's order, so that each
    /// group is decoded once.
    pub fn values(&self, numbers: &[Option<u64>]) -> Result<Vec<Option<Value>>> {
        let mut wanted = Vec::with_capacity(numbers.len());
        for (index, &number) in numbers.iter().enumerate() {
            if let Some(number) = number {
                wanted.push((number as usize, index));
            }
        }
        wanted.sort_unstable();

        let distance = self.table.label().distance;
        let mut values = vec![None; numbers.len()];
        for same_group in wanted.chunk_by(|a, b| a.0 / GROUP_KEYS == b.0 / GROUP_KEYS) {
            let codes = self.group(same_group[0].0 / GROUP_KEYS)?;
            for &(number, index) in same_group {
                values[index] = Some(codes[number % GROUP_KEYS].value(distance));
            }
        }
        Ok(values)
    }

    /// Checks that every group decodes.
    pub fn check(&self) -> Result<()> {
        self.table.expect_scan();
        let groups = self.directory.len() / ENTRY_BYTES;
        crate::job::sum(groups, &|group| Ok(self.group(group)?.len() as u64))?;
        Ok(())
    }
}
