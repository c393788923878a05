//! The table of a sweep over a perfect index, which stores values and no keys.
//!
//! ```text
//! groups     the values of each 4,096 numbers in turn
//! directory  for each group, 8 bytes: its end in `groups`
//! ```

use super::{
    codec::{self, Code},
    gather::{DIRECTORY_SECTION, Encoder, GROUPS_SECTION},
    tally::{self, Tally},
};
use crate::{
    rules::{Result, Value},
    table::{Section, Table},
};

pub const ENCODING: &str = "indexed-values/1";
const GROUP_KEYS: usize = 1 << 12;
const ENTRY_BYTES: usize = 8;

#[derive(Default)]
pub struct IndexedEncoder {
    distance: bool,
    /// The values that are waiting to fill a group.
    codes: Vec<Code>,
    /// The bytes of all the groups so far.
    length: u64,
    directory: Vec<u8>,
}

impl IndexedEncoder {
    pub fn new(distance: bool) -> IndexedEncoder {
        IndexedEncoder {
            distance,
            ..IndexedEncoder::default()
        }
    }

    /// Encodes the first `count` values that are waiting.
    fn flush(&mut self, count: usize, out: &mut Vec<u8>) {
        for codes in self.codes[..count].chunks(GROUP_KEYS) {
            let start = out.len();
            codec::put_values(codes, self.distance, out);
            self.length += (out.len() - start) as u64;
            self.directory.extend(self.length.to_le_bytes());
        }
        self.codes.drain(..count);
    }
}

impl Encoder<u64> for IndexedEncoder {
    fn encoding(&self) -> &'static str {
        ENCODING
    }

    fn add(&mut self, _tier: u32, _keys: &[u64], codes: &[Code], out: &mut Vec<u8>) {
        self.codes.extend(codes);
        self.flush(self.codes.len() / GROUP_KEYS * GROUP_KEYS, out);
    }

    fn finish(&mut self, out: &mut Vec<u8>) -> Vec<u8> {
        self.flush(self.codes.len(), out);
        std::mem::take(&mut self.directory)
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
