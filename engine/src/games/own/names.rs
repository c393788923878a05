//! Numbers names in the order of their first use. With millions of them the time is cache misses, so it takes batches.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::rules::{Error, Result, text};

/// Names are looked up this many at a time.
const BATCH: usize = 256;

/// Strings one after another, each followed by a space. They come from a file of under 4 GiB.
struct Strings {
    text: String,
    /// Where each starts, and where the next would.
    starts: Vec<u32>,
}

impl Default for Strings {
    fn default() -> Strings {
        Strings { text: String::new(), starts: vec![0] }
    }
}

impl Strings {
    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn get(&self, place: usize) -> &str {
        &self.text[self.starts[place] as usize..self.starts[place + 1] as usize - 1]
    }

    #[inline]
    fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.text.push(' ');
        self.starts.push(self.text.len() as u32);
    }
}

/// Distinct names, and an open-addressed index of them.
///
/// ```text
/// slot   | 32 bits: hash, whose top bits pick the slot | 32 bits: number + 1 |      0 is empty
/// ```
#[derive(Default)]
pub struct Names {
    strings: Strings,
    slots: Vec<u64>,
}

#[inline]
fn hash(name: &str) -> u64 {
    FxBuildHasher.hash_one(name.as_bytes()).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32
}

impl Names {
    pub fn len(&self) -> usize {
        self.strings.len()
    }

    pub fn get(&self, number: usize) -> &str {
        self.strings.get(number)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|number| self.get(number))
    }

    /// All of them in order, each followed by a space.
    pub fn text(&self) -> &str {
        &self.strings.text
    }

    /// The memory that they take.
    pub fn bytes(&self) -> usize {
        self.strings.text.len() + 4 * self.len() + 8 * self.slots.len()
    }

    /// The number of exactly this name.
    pub fn find(&self, name: &str) -> Option<u32> {
        self.probe(name, hash(name)).ok()
    }

    /// The number of a name as it was typed. Its letter case may differ, as long as only one name fits.
    pub fn read(&self, word: &str) -> Result<u32> {
        self.find(word).map_or_else(|| self.read_among(word, 0..self.len() as u32), Ok)
    }

    /// The one of these names that `word` is in some letter case.
    pub fn read_among(&self, word: &str, numbers: impl Iterator<Item = u32>) -> Result<u32> {
        let lower = word.to_lowercase();
        let fits =
            |name: &str| if name.is_ascii() { name.eq_ignore_ascii_case(word) } else { name.to_lowercase() == lower };
        let mut alike = numbers.filter(|&number| fits(self.get(number as usize)));
        match [alike.next(), alike.next()] {
            [Some(only), None] => Ok(only),
            [Some(one), Some(other)] => {
                let [one, other] = [one, other].map(|number| text::quote(self.get(number as usize)));
                Err(Error::Input(format!("{} may be {one} or {other}", text::quote(word))))
            }
            _ => Err(Error::Input(format!("there is no vertex {}", text::quote(word)))),
        }
    }

    /// Refuses both `7` and `7.0`, which a table has when only some of its columns were saved as decimals.
    pub fn check_spelling(&self) -> Result<()> {
        let is_twice = |whole: &&str| whole.parse::<i64>().is_ok() && self.find(whole).is_some();
        match self.iter().filter_map(|name| name.strip_suffix(".0")).find(is_twice) {
            Some(whole) => Err(Error::Input(format!("it has both '{whole}' and '{whole}.0'; write a vertex one way"))),
            None => Ok(()),
        }
    }

    /// The number of a name, which is added if it is new.
    pub fn add(&mut self, name: &str) -> u32 {
        self.reserve(1);
        self.insert(name, hash(name))
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((hash * self.slots.len() as u64) >> 32) as usize
    }

    /// The number of a name, or else the empty slot where it belongs.
    #[inline]
    fn probe(&self, name: &str, hash: u64) -> std::result::Result<u32, usize> {
        let mut slot = self.home(hash);
        while let Some(&entry @ 1..) = self.slots.get(slot) {
            if entry >> 32 == hash && self.get(entry as u32 as usize - 1) == name {
                return Ok(entry as u32 - 1);
            }
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        Err(slot)
    }

    #[inline]
    fn insert(&mut self, name: &str, hash: u64) -> u32 {
        self.probe(name, hash).unwrap_or_else(|slot| {
            self.strings.push(name);
            self.slots[slot] = hash << 32 | self.len() as u64;
            self.len() as u32 - 1
        })
    }

    /// Keeps the index at most half full. Entries lie in the order of their hashes, so moving them is one pass.
    fn reserve(&mut self, more: usize) {
        let wanted = (2 * (self.len() + more)).next_power_of_two();
        if wanted > self.slots.len() {
            for entry in std::mem::replace(&mut self.slots, vec![0; wanted]).into_iter().filter(|&entry| entry != 0) {
                let mut slot = self.home(entry >> 32);
                while self.slots[slot] != 0 {
                    slot = (slot + 1) & (wanted - 1);
                }
                self.slots[slot] = entry;
            }
        }
    }
}

/// Turns a long run of names into their numbers.
#[derive(Default)]
pub struct Interner {
    names: Names,
    waiting: Strings,
    numbers: Vec<u32>,
}

impl Interner {
    /// How many names it has been given.
    pub fn len(&self) -> usize {
        self.numbers.len() + self.waiting.len()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.names.bytes() + 4 * self.numbers.len()
    }

    #[inline]
    pub fn push(&mut self, name: &str) {
        self.waiting.push(name);
        if self.waiting.len() == BATCH {
            self.flush();
        }
    }

    /// The distinct names, and the number of each that was given.
    pub fn finish(mut self) -> (Names, Vec<u32>) {
        self.flush();
        (self.names, self.numbers)
    }

    fn flush(&mut self) {
        let (names, waiting) = (&mut self.names, std::mem::take(&mut self.waiting));
        names.reserve(waiting.len());
        let hashes: Vec<u64> = (0..waiting.len()).map(|place| hash(waiting.get(place))).collect();
        // Each of these passes loads what the next will need. Its loads do not wait for each other.
        std::hint::black_box(hashes.iter().fold(0, |all, &hash| all ^ names.slots[names.home(hash)]));
        let likely =
            |&hash: &u64| names.slots[names.home(hash)..].iter().find(|&&entry| entry == 0 || entry >> 32 == hash);
        let likely: Vec<u32> = hashes.iter().filter_map(likely).map(|&entry| entry as u32).collect();
        let starts: Vec<u32> =
            likely.iter().map(|number| names.strings.starts[number.saturating_sub(1) as usize]).collect();
        std::hint::black_box(
            starts
                .iter()
                .filter_map(|&start| names.text().as_bytes().get(start as usize))
                .fold(0, |all, byte| all ^ byte),
        );
        self.numbers.extend(hashes.iter().enumerate().map(|(place, &hash)| names.insert(waiting.get(place), hash)));
    }
}
