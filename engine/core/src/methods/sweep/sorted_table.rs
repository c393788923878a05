//! The table of a sweep of reachable positions: keys and their values, sorted by tier and key, in
//! groups that are found through a directory.
//!
//! ```text
//! groups     for each group: the gaps between its keys, and then its values
//! directory  for each group, 32 bytes: | tier: 4 | keys: 4 | end in `groups`: 8 | first key: 16 |
//! ```

use std::ops::Range;

use super::{
    codec::{self, Code, Number},
    gather::{DIRECTORY_SECTION, Encoding, GROUPS_SECTION},
    space::Location,
    tally::{self, Tally},
};
use crate::{
    methods::Statistics,
    rules::{Error, Result, Value},
    table::{Section, Table},
};

const ENCODING: &str = "sorted-keys/1";
/// The most keys in a group.
pub const GROUP_KEYS: usize = 1 << 10;
/// The most positions that may share a key.
const MOST_TWINS: u64 = 1 << 16;

// The size of an entry of the directory, and where its fields are, in words of 32 bits.
const ENTRY_WORDS: usize = 8;
const TIER_FIELD: Range<usize> = 0..1;
const COUNT_FIELD: Range<usize> = 1..2;
const END_FIELD: Range<usize> = 2..4;
const FIRST_KEY_FIELD: Range<usize> = 4..8;

pub fn encoding<K: Number>() -> Encoding<K> {
    Encoding {
        name: ENCODING,
        group_keys: GROUP_KEYS,
        spans_tiers: false,
        put_group: |keys, codes, distance, out| {
            codec::put_keys(keys, out);
            codec::put_values(codes, distance, out);
        },
        put_entry: |group, out| {
            out.extend(group.tier.to_le_bytes());
            out.extend(group.count.to_le_bytes());
            out.extend(group.end.to_le_bytes());
            out.extend(group.first.widen().to_le_bytes());
        },
    }
}

/// A decoded group.
pub struct Group<K> {
    pub tier: u32,
    pub keys: Vec<K>,
    codes: Vec<Code>,
}

/// An open table. Its methods that are generic over the key are called through the kernel.
pub struct SortedTable {
    pub table: Table,
    pub tally: Tally,
    groups: Section,
    directory: Section,
}

impl SortedTable {
    pub fn open(table: &Table) -> Result<SortedTable> {
        table.require_encoding(ENCODING)?;
        let groups = table.section(GROUPS_SECTION)?;
        let directory = table.section(DIRECTORY_SECTION)?;
        let tally: Tally = table.json(tally::SECTION)?;
        if !directory.len().is_multiple_of(4 * ENTRY_WORDS) || tally.most_twins > MOST_TWINS {
            return Err(table.damaged("its directory is impossible"));
        }
        Ok(SortedTable {
            table: table.clone(),
            tally,
            groups,
            directory,
        })
    }

    pub fn count_groups(&self) -> usize {
        self.directory.len() / (4 * ENTRY_WORDS)
    }

    /// The table's statistics. `population` describes what was counted, if that was not every
    /// reachable position.
    pub fn statistics(&self, population: Option<String>) -> Statistics {
        let population = population.unwrap_or_else(|| {
            let from = match &self.table.label().from {
                Some(from) => format!("'{from}'"),
                None => "the start".into(),
            };
            format!(
                "the positions reachable from {from}, finished games included and symmetries \
                 unfolded"
            )
        });
        self.tally.statistics(population)
    }

    /// The error for a group whose contents cannot be right.
    pub fn impossible(&self, group: usize) -> Error {
        self.table.damaged(format!("group {group} is impossible"))
    }

    /// A field of a group's entry in the directory.
    #[inline]
    fn field(&self, group: usize, words: Range<usize>) -> Result<u128> {
        let mut number = 0;
        for word in words.rev() {
            number = number << 32 | u128::from(self.directory.word(group * ENTRY_WORDS + word)?);
        }
        Ok(number)
    }

    fn first_location<K: Number>(&self, group: usize) -> Result<Location<K>> {
        let tier = self.field(group, TIER_FIELD)? as u32;
        let key = K::narrow(self.field(group, FIRST_KEY_FIELD)?);
        Ok((tier, key))
    }

    /// Decodes the last group that does not start after this location.
    fn find_group<K: Number>(&self, wanted: Location<K>) -> Result<Option<Group<K>>> {
        let mut low = 0;
        let mut high = self.count_groups();
        while low < high {
            let middle = usize::midpoint(low, high);
            if self.first_location(middle)? <= wanted {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        match low {
            0 => Ok(None),
            _ => self.group(low - 1).map(Some),
        }
    }

    pub fn group<K: Number>(&self, number: usize) -> Result<Group<K>> {
        let (tier, first) = self.first_location(number)?;
        let count = self.field(number, COUNT_FIELD)? as usize;
        let start = match number {
            0 => 0,
            _ => self.field(number - 1, END_FIELD)? as usize,
        };
        let end = self.field(number, END_FIELD)? as usize;
        let bytes = self.groups.read(start..end)?;
        if !(1..=GROUP_KEYS).contains(&count) {
            return Err(self.impossible(number));
        }
        let mut rest = &bytes[..];
        let mut keys = Vec::new();
        codec::take_keys(first, count, &mut rest, &mut keys)
            .ok_or_else(|| self.impossible(number))?;
        let codes = codec::take_values(count, self.table.label().distance, rest)
            .ok_or_else(|| self.impossible(number))?;
        Ok(Group { tier, keys, codes })
    }

    /// The value at each location. They are visited in the table's order, so that each group is
    /// decoded once.
    pub fn values<K: Number>(
        &self,
        locations: &[Option<Location<K>>],
    ) -> Result<Vec<Option<Value>>> {
        let mut wanted = Vec::with_capacity(locations.len());
        for (index, &location) in locations.iter().enumerate() {
            if let Some(location) = location {
                wanted.push((location, index));
            }
        }
        wanted.sort_unstable();

        let mut values = vec![None; locations.len()];
        let mut current: Option<Group<K>> = None;
        for ((tier, key), index) in wanted {
            let is_past = |group: &Group<K>| group.tier != tier || group.keys.last() < Some(&key);
            if current.as_ref().is_none_or(is_past) {
                current = self.find_group((tier, key))?;
            }
            if let Some(group) = &current
                && group.tier == tier
                && let Ok(found) = group.keys.binary_search(&key)
            {
                values[index] = Some(group.codes[found].value(self.table.label().distance));
            }
        }
        Ok(values)
    }

    /// Checks that every group decodes, that they are in order, and that they hold all the keys.
    pub fn check<K: Number>(&self) -> Result<()> {
        self.table.expect_scan();
        let groups = self.count_groups();
        let count_keys = |number: usize| {
            let group = self.group::<K>(number)?;
            let last = group.keys.last().map(|&key| (group.tier, key));
            if number + 1 < groups && Some(self.first_location(number + 1)?) <= last {
                return Err(self.impossible(number));
            }
            Ok(group.keys.len() as u64)
        };
        if crate::job::sum(groups, &count_keys)? != self.tally.keys {
            return Err(self.table.damaged("its census does not fit its keys"));
        }
        Ok(())
    }
}
