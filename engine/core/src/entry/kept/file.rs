//! The results in a table of kept proofs or in an opening book: the encoding `proved/1`.
//!
//! ```text
//! section `results`   pages, each a list of (key, entry), with the keys rising throughout
//! section `index`     a list with the first key of each page, and the offset at which it ends
//! ```
//!
//! Lists are in the format of `postcard`.

use serde::{Deserialize, Serialize};

use crate::{
    entry::dynamic::Known,
    job::encode,
    rules::{Error, Result, Value},
    table::{Section, Storage, Table, Writer},
};

pub const ENCODING: &str = "proved/1";
const RESULTS: &str = "results";
const INDEX: &str = "index";
/// A page ends once its keys have this many bytes.
const PAGE_BYTES: usize = 2048;

/// The stored form of what is known of a position.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    margin: i16,
    plies: Option<u32>,
    endless: bool,
    has_line: bool,
}

impl From<Known> for Entry {
    fn from(Known { value, has_line }: Known) -> Entry {
        Entry {
            margin: value.margin,
            plies: value.plies,
            endless: value.endless,
            has_line,
        }
    }
}

impl From<Entry> for Known {
    fn from(entry: Entry) -> Known {
        Known {
            value: Value {
                margin: entry.margin,
                plies: entry.plies,
                endless: entry.endless,
            },
            has_line: entry.has_line,
        }
    }
}

/// Writes results, whose keys must rise.
pub fn write(
    writer: &mut Writer,
    results: &mut dyn Iterator<Item = Result<(String, Known)>>,
) -> Result<()> {
    writer.section(RESULTS, Storage::Zstd)?;
    let mut index = Vec::new();
    let mut end = 0;
    loop {
        let mut page = Vec::new();
        let mut key_bytes = 0;
        while key_bytes < PAGE_BYTES
            && let Some((key, known)) = results.next().transpose()?
        {
            key_bytes += 1 + key.len();
            page.push((key, Entry::from(known)));
        }
        if page.is_empty() {
            break;
        }
        let bytes = encode(&page)?;
        writer.write(&bytes)?;
        end += bytes.len();
        index.push((page.swap_remove(0).0, end));
    }
    writer.section(INDEX, Storage::Zstd)?;
    writer.write(&encode(&index)?)
}

/// The results of an open table.
pub struct Results {
    section: Section,
    index: Vec<(String, usize)>,
}

impl Results {
    pub fn open(table: &Table) -> Result<Results> {
        table.require_encoding(ENCODING)?;
        let section = table.section(RESULTS)?;
        let bytes = table.section(INDEX)?.read_all()?;
        let index = postcard::from_bytes::<Vec<(String, usize)>>(&bytes).ok();
        let is_sound = |index: &Vec<(String, usize)>| {
            index.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1)
                && index.last().map_or(0, |(_, end)| *end) == section.len()
        };
        match index.filter(is_sound) {
            Some(index) => Ok(Results { section, index }),
            None => Err(table.damaged("its index makes no sense")),
        }
    }

    pub fn table(&self) -> &Table {
        self.section.table()
    }

    /// What is kept under a key.
    pub fn get(&self, key: &str) -> Result<Option<Known>> {
        let later = self.index.partition_point(|(first, _)| **first <= *key);
        let Some(page) = later.checked_sub(1) else {
            return Ok(None);
        };
        self.with_page(page, |page| {
            let place = page.binary_search_by_key(&key, |(key, _)| key).ok()?;
            Some(page[place].1.into())
        })
    }

    /// Every result, in order of key.
    pub fn iter(&self) -> impl Iterator<Item = Result<(String, Known)>> {
        let owned = |page: &[(&str, Entry)]| {
            let results = page
                .iter()
                .map(|&(key, entry)| Ok((key.into(), entry.into())));
            results.collect::<Vec<_>>()
        };
        (0..self.index.len()).flat_map(move |page| {
            let results = self.with_page(page, owned);
            results.unwrap_or_else(|error| vec![Err(error)])
        })
    }

    fn with_page<T>(&self, number: usize, read: impl FnOnce(&[(&str, Entry)]) -> T) -> Result<T> {
        let start = number.checked_sub(1).map_or(0, |last| self.index[last].1);
        let (first, end) = &self.index[number];
        let bytes = self.section.read(start..*end)?;
        let page: Vec<(&str, Entry)> =
            postcard::from_bytes(&bytes).map_err(|_| self.bad_page(number))?;
        let next_first = self.index.get(number + 1).map(|(key, _)| &**key);
        let has_distances = self.table().label().distance;
        let is_possible = |(key, entry): &(&str, Entry)| {
            next_first.is_none_or(|next| *key < next)
                && (entry.plies.is_none() || (has_distances && !entry.endless))
                && (entry.margin == 0 || !entry.endless)
        };
        let is_sound = page.first().is_some_and(|(key, _)| key == first)
            && page.is_sorted_by(|a, b| a.0 < b.0)
            && page.iter().all(is_possible);
        if is_sound {
            Ok(read(&page))
        } else {
            Err(self.bad_page(number))
        }
    }

    fn bad_page(&self, number: usize) -> Error {
        let cause = format!("page {number} of its results makes no sense");
        self.table().damaged(cause)
    }
}
