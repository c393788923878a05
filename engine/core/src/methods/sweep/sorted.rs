//! The table of a forward sweep: keys with their values, sorted by tier and key, in groups that a directory finds.
//!
//! ```text
//! groups     for each group: the gaps between its keys, then its values
//! directory  for each group, 32 bytes:   | tier: 4 | keys: 4 | end in `groups`: 8 | first key: 16 |
//! ```

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    Key, Keyed,
    codec::{self, Code, sealed::Number},
    gather::{self, Encoder},
    tally::Tally,
    work::Work,
};
use crate::{
    job::{Job, Task},
    methods::{Audit, Listing, Population, Reader, Statistics, audit::Auditor},
    rules::{Error, Notation, Result, Value},
    table::{Section, Table},
};

const ENCODING: &str = "sorted-keys/1";
const GROUP_KEYS: usize = 1 << 10;
const ENTRY_WORDS: usize = 8;
/// The most positions that may share a key.
const MOST_TWINS: u64 = 1 << 16;

pub fn write<K: Key>(work: &mut Work<K>, task: &Task) -> Result<()> {
    gather::write(
        work,
        Groups {
            distance: task.label().distance,
            ..Groups::default()
        },
        task,
    )
}

#[derive(Default)]
struct Groups<K> {
    distance: bool,
    tier: u32,
    keys: Vec<K>,
    codes: Vec<Code>,
    length: u64,
    directory: Vec<u8>,
}

impl<K: Key> Groups<K> {
    /// Encodes the first `count` entries that are waiting.
    fn flush(&mut self, count: usize, out: &mut Vec<u8>) {
        for (keys, codes) in self.keys[..count]
            .chunks(GROUP_KEYS)
            .zip(self.codes[..count].chunks(GROUP_KEYS))
        {
            let start = out.len();
            codec::put_keys(keys, out);
            codec::put_values(codes, self.distance, out);
            self.length += (out.len() - start) as u64;
            self.directory.extend(
                self.tier
                    .to_le_bytes()
                    .into_iter()
                    .chain((keys.len() as u32).to_le_bytes()),
            );
            self.directory.extend(
                self.length
                    .to_le_bytes()
                    .into_iter()
                    .chain(keys[0].widen().to_le_bytes()),
            );
        }
        self.keys.drain(..count);
        self.codes.drain(..count);
    }
}

impl<K: Key> Encoder<K> for Groups<K> {
    const ENCODING: &'static str = ENCODING;

    fn add(&mut self, tier: u32, keys: &[K], codes: &[Code], out: &mut Vec<u8>) {
        if tier != self.tier {
            self.flush(self.keys.len(), out);
            self.tier = tier;
        }
        self.keys.extend(keys);
        self.codes.extend(codes);
        self.flush(self.keys.len() / GROUP_KEYS * GROUP_KEYS, out);
    }

    fn end(mut self, out: &mut Vec<u8>) -> Vec<u8> {
        self.flush(self.keys.len(), out);
        self.directory
    }
}

pub struct SortedReader<G> {
    game: G,
    table: Table,
    groups: Section,
    directory: Section,
    tally: Tally,
}

struct Group<K> {
    tier: u32,
    keys: Vec<K>,
    codes: Vec<Code>,
}

impl<G: Notation + Keyed> SortedReader<G> {
    pub fn open(game: &G, table: &Table) -> Result<SortedReader<G>> {
        table.require_encoding(ENCODING)?;
        let (groups, directory, tally) = (
            table.section("groups")?,
            table.section("directory")?,
            table.json::<Tally>("census")?,
        );
        if !directory.len().is_multiple_of(4 * ENTRY_WORDS) || tally.most_twins > MOST_TWINS {
            return Err(table.damaged("its directory is impossible"));
        }
        Ok(SortedReader {
            game: game.clone(),
            table: table.clone(),
            groups,
            directory,
            tally,
        })
    }

    fn population(&self) -> Option<(String, impl Fn(&G::Position) -> bool)> {
        self.game
            .population()
            .filter(|_| self.table.label().from.is_none())
    }

    fn len(&self) -> usize {
        self.directory.len() / (4 * ENTRY_WORDS)
    }

    /// The number in these words of a group's entry in the directory.
    fn field(&self, group: usize, words: std::ops::Range<usize>) -> Result<u128> {
        words.rev().try_fold(0, |number, word| {
            Ok(number << 32 | u128::from(self.directory.word(group * ENTRY_WORDS + word)?))
        })
    }

    /// The tier and the key that a group starts with.
    fn start(&self, group: usize) -> Result<(u32, G::Key)> {
        Ok((
            self.field(group, 0..1)? as u32,
            G::Key::narrow(self.field(group, 4..8)?),
        ))
    }

    /// The last group that does not start after this tier and key.
    fn find(&self, wanted: (u32, G::Key)) -> Result<Option<usize>> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            if self.start(middle)? <= wanted {
                low = middle + 1
            } else {
                high = middle
            }
        }
        Ok(low.checked_sub(1))
    }

    fn group(&self, group: usize) -> Result<Group<G::Key>> {
        let ((tier, first), count) = (self.start(group)?, self.field(group, 1..2)? as usize);
        let start = group
            .checked_sub(1)
            .map_or(Ok(0), |before| self.field(before, 2..4))?;
        let bytes = self
            .groups
            .read(start as usize..self.field(group, 2..4)? as usize)?;
        let (mut rest, mut keys) = (&bytes[..], Vec::new());
        let decoded = (1..=GROUP_KEYS)
            .contains(&count)
            .then(|| codec::take_keys(first, count, &mut rest, &mut keys))
            .flatten();
        let codes =
            decoded.and_then(|()| codec::take_values(count, self.table.label().distance, rest));
        Ok(Group {
            tier,
            keys,
            codes: codes.ok_or_else(|| self.impossible(group))?,
        })
    }

    fn impossible(&self, group: usize) -> Error {
        self.table.damaged(format!("group {group} is impossible"))
    }

    /// A position for each key of a group, in these places of it.
    fn positions_of(
        &self,
        number: usize,
        places: std::ops::Range<usize>,
    ) -> Result<Vec<G::Position>> {
        let group = self.group(number)?;
        let position = |&key| {
            self.game
                .position(key)
                .filter(|at| (self.game.tier(at), self.game.key(at)) == (group.tier, Some(key)))
        };
        let keys = group.keys.iter().take(places.end).skip(places.start);
        keys.map(position)
            .collect::<Option<_>>()
            .ok_or_else(|| self.impossible(number))
    }
}

impl<G: Notation + Keyed> Reader<G> for SortedReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        Ok(self.values(std::slice::from_ref(at))?[0])
    }

    /// Takes the positions in the table's order, so that each group is decoded once.
    fn values(&self, positions: &[G::Position]) -> Result<Vec<Option<Value>>> {
        let locate = |(place, at)| Some(((self.game.tier(at), self.game.key(at)?), place));
        let mut wanted: Vec<_> = positions.iter().enumerate().filter_map(locate).collect();
        wanted.sort_unstable();
        let (mut values, mut held) = (vec![None; positions.len()], None::<Group<G::Key>>);
        for ((tier, key), place) in wanted {
            if held
                .as_ref()
                .is_none_or(|group| group.tier != tier || group.keys.last() < Some(&key))
            {
                held = self
                    .find((tier, key))?
                    .map(|group| self.group(group))
                    .transpose()?;
            }
            let found = held
                .iter()
                .filter(|group| group.tier == tier)
                .find_map(|group| Some(group.codes[group.keys.binary_search(&key).ok()?]));
            values[place] = found.map(|code| code.value(self.table.label().distance));
        }
        Ok(values)
    }

    fn check(&self) -> Result<()> {
        self.table.expect_scan();
        let count = |number: usize| {
            let group = self.group(number)?;
            let last = group.keys.last().map(|&key| (group.tier, key));
            if number + 1 < self.len() && Some(self.start(number + 1)?) <= last {
                return Err(self.impossible(number));
            }
            Ok(group.keys.len() as u64)
        };
        let keys = crate::job::sum(self.len(), &count)?;
        if keys == self.tally.keys {
            Ok(())
        } else {
            Err(self.table.damaged("its census does not fit its keys"))
        }
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: &self.table,
        };
        auditor.check_all(self.len().div_ceil(32), job, |batch| {
            let groups = (32 * batch..self.len().min(32 * batch + 32))
                .map(|group| self.positions_of(group, 0..GROUP_KEYS));
            Ok(groups.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Notation + Keyed> Population<G> for SortedReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.tally.covered.into()))
    }

    fn statistics(&self, _: &Job) -> Result<Statistics> {
        let from = self
            .table
            .label()
            .from
            .as_ref()
            .map_or("the start".into(), |from| format!("'{from}'"));
        let reachable = || {
            format!(
                "the positions reachable from {from}, finished games included and symmetries unfolded"
            )
        };
        Ok(self
            .tally
            .statistics(self.population().map_or_else(reachable, |(words, _)| words)))
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }
}

/// A slot for each twin that each place of each group may have.
impl<G: Notation + Keyed> Listing<G> for &SortedReader<G> {
    fn slots(&self) -> BigUint {
        BigUint::from(self.len() * GROUP_KEYS) * self.tally.most_twins
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        let (twins, first) = (
            self.tally.most_twins as usize,
            first.to_usize().unwrap_or(usize::MAX - count),
        );
        let (slots, population) = (first..first + count, self.population());
        let places = slots.start / twins..slots.end.div_ceil(twins);
        let mut positions = Vec::new();
        for group in places.start / GROUP_KEYS..places.end.div_ceil(GROUP_KEYS) {
            let start = places.start.max(group * GROUP_KEYS);
            for (place, at) in (start..)
                .zip(self.positions_of(group, start % GROUP_KEYS..places.end - group * GROUP_KEYS)?)
            {
                let mut all = vec![at.clone()];
                self.game.twins(&at, |twin| all.push(twin));
                let counted =
                    |at: &G::Position| population.as_ref().is_none_or(|(_, holds)| holds(at));
                let all = (place * twins..)
                    .zip(all)
                    .filter(|(slot, at)| slots.contains(slot) && counted(at));
                positions.extend(all.map(|(_, at)| at));
            }
        }
        Ok(positions)
    }
}
