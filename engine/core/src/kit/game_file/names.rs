//! Numbers names in the order of their first use. With millions of them the time is cache misses,
//! so it takes batches.

use std::{borrow::Cow, hash::BuildHasher};

use rustc_hash::FxBuildHasher;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::quotes;
use crate::rules::{Error, Result, text};

/// Names are looked up this many at a time.
const BATCH: usize = 256;

/// Strings one after another, each followed by a space. Together they are under 4 GiB.
struct Strings {
    text: String,
    /// Where each starts, and where the next would.
    starts: Vec<u32>,
}

impl Default for Strings {
    fn default() -> Strings {
        Strings {
            text: String::new(),
            starts: vec![0],
        }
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

/// Distinct names, and an open-addressed index of them. The two Unicode spellings of an accent are
/// one name, which is kept as it was first spelt, since a table is tied to that text.
///
/// ```text
/// slot   | 32 bits: hash, whose top bits pick the slot | 32 bits: number + 1 |      0 is empty
/// ```
#[derive(Default)]
pub struct Names {
    strings: Strings,
    slots: Vec<u64>,
}

/// A name with its accents composed, as in Unicode's form NFC.
#[inline]
fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) {
        name.into()
    } else {
        name.nfc().collect::<String>().into()
    }
}

/// What two names share if they differ only in letter case.
/// A name without what a slip would change: letter case, accents, punctuation and leading zeros.
fn skeleton(name: &str) -> String {
    let kept: String = name.nfd().filter(|c| c.is_alphanumeric()).collect();
    if kept.is_empty() {
        return name.into();
    }
    kept.trim_start_matches('0').to_lowercase()
}

fn folded(name: &str) -> String {
    composed(name).to_lowercase()
}

impl<'a> FromIterator<&'a str> for Names {
    fn from_iter<I: IntoIterator<Item = &'a str>>(all: I) -> Names {
        let mut names = Names::default();
        for name in all {
            names.add(name);
        }
        names
    }
}

#[inline]
fn hash(name: &str) -> u64 {
    FxBuildHasher
        .hash_one(composed(name).as_bytes())
        .wrapping_mul(0x9e37_79b9_7f4a_7c15)
        >> 32
}

impl Names {
    /// The number of names.
    pub fn len(&self) -> usize {
        self.strings.len()
    }

    /// Whether there are no names.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name with this number.
    #[inline]
    pub fn get(&self, number: usize) -> &str {
        self.strings.get(number)
    }

    /// The names in the order of their numbers.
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

    /// The number of a name as it was typed, with or without quotes. Its letter case may differ, as
    /// long as only one name fits.
    pub fn read(&self, word: &str) -> Result<u32> {
        self.read_among(word, 0..self.len() as u32)
    }

    /// The same, where only these names may fit in another letter case.
    pub fn read_among(&self, word: &str, numbers: impl Iterator<Item = u32>) -> Result<u32> {
        let typed = quotes::typed(word);
        if let Some(number) = self.find(&typed) {
            return Ok(number);
        }
        let lower = folded(&typed);
        let fits = |name: &str| {
            if name.is_ascii() {
                name.eq_ignore_ascii_case(&lower)
            } else {
                folded(name) == lower
            }
        };
        let mut alike = numbers.filter(|&number| fits(self.get(number as usize)));
        match [alike.next(), alike.next()] {
            [Some(only), None] => Ok(only),
            [Some(one), Some(other)] => {
                let [one, other] =
                    [one, other].map(|number| text::quote(self.get(number as usize)));
                Err(Error::Input(format!(
                    "{} may be {one} or {other}",
                    text::quote(word)
                )))
            }
            _ => {
                let cut = format!("\"{word}");
                let whole = self.iter().find(|name| name.starts_with(&cut));
                let advice = whole
                    .map(|name| format!("; a name such as {name} needs its quotes"))
                    .unwrap_or_default();
                Err(Error::Input(format!(
                    "there is no vertex {}{advice}",
                    text::quote(word)
                )))
            }
        }
    }

    /// A name from number `first` on, and one before that which differs from it only as a slip of
    /// the keyboard would.
    pub fn near_twins(&self, first: usize) -> Option<[u32; 2]> {
        if first == self.len() {
            return None;
        }
        let mut later = Names::default();
        let mut numbers = Vec::new();
        for number in first..self.len() {
            if later.add(&skeleton(self.get(number))) as usize == numbers.len() {
                numbers.push(number as u32);
            }
        }
        (0..first).find_map(|earlier| {
            Some([
                numbers[later.find(&skeleton(self.get(earlier)))? as usize],
                earlier as u32,
            ])
        })
    }

    /// Refuses both `7` and `7.0`, which a table has when only some of its columns were saved as
    /// decimals, and both `a` and `"a "`.
    pub fn check_spelling(&self) -> Result<()> {
        for name in self.iter() {
            let plain = match name.strip_suffix(".0") {
                Some(whole) if whole.parse::<i64>().is_ok() => whole,
                _ if name.starts_with('"') => name[1..name.len() - 1].trim(),
                _ => continue,
            };
            if self.find(plain).is_some() {
                return Err(Error::Input(format!(
                    "it has both '{plain}' and '{name}'; write a vertex one way"
                )));
            }
        }
        Ok(())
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
            let is_same = |known: &str| known == name || composed(known) == composed(name);
            if entry >> 32 == hash && is_same(self.get(entry as u32 as usize - 1)) {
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

    /// Keeps the index at most half full. Entries lie in the order of their hashes, so moving them
    /// is one pass.
    fn reserve(&mut self, more: usize) {
        let wanted = (2 * (self.len() + more)).next_power_of_two();
        if wanted > self.slots.len() {
            for entry in std::mem::replace(&mut self.slots, vec![0; wanted])
                .into_iter()
                .filter(|&entry| entry != 0)
            {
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
    /// Whether [`Interner::len`] is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many names it has been given.
    pub fn len(&self) -> usize {
        self.numbers.len() + self.waiting.len()
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.names.bytes() + 4 * self.numbers.len()
    }

    /// The length of the distinct names together, which the caller keeps under 4 GiB.
    pub fn text_bytes(&self) -> usize {
        self.names.text().len()
    }

    /// Adds one use of a name.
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
        let names = &mut self.names;
        let waiting = std::mem::take(&mut self.waiting);
        names.reserve(waiting.len());
        let hashes: Vec<u64> = (0..waiting.len())
            .map(|place| hash(waiting.get(place)))
            .collect();
        // Each of these passes loads what the next will need. Its loads do not wait for each other.
        std::hint::black_box(
            hashes
                .iter()
                .fold(0, |all, &hash| all ^ names.slots[names.home(hash)]),
        );
        let likely = |&hash: &u64| {
            names.slots[names.home(hash)..]
                .iter()
                .find(|&&entry| entry == 0 || entry >> 32 == hash)
        };
        let likely: Vec<u32> = hashes
            .iter()
            .filter_map(likely)
            .map(|&entry| entry as u32)
            .collect();
        let starts: Vec<u32> = likely
            .iter()
            .map(|number| names.strings.starts[number.saturating_sub(1) as usize])
            .collect();
        std::hint::black_box(
            starts
                .iter()
                .filter_map(|&start| names.text().as_bytes().get(start as usize))
                .fold(0, |all, byte| all ^ byte),
        );
        self.numbers.extend(
            hashes
                .iter()
                .enumerate()
                .map(|(place, &hash)| names.insert(waiting.get(place), hash)),
        );
    }
}
