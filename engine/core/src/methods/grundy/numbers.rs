//! Reads and writes arrays of small numbers in a table.

use crate::{
    rules::Result,
    table::{Section, Table, Writer},
};

/// Numbers that are converted at a time.
const PIECE: usize = 1 << 16;

/// A raw section that is an array of little-endian numbers, each of 1, 2 or 4 bytes.
pub struct Numbers {
    section: Section,
    count: u64,
    width: usize,
}

impl Numbers {
    /// Adds numbers to the current section, in `width` bytes each.
    pub fn write<T: Copy + Into<u32>>(numbers: &[T], width: usize, out: &mut Writer) -> Result<()> {
        for piece in numbers.chunks(PIECE) {
            let numbers = piece.iter().map(|&number| number.into());
            let bytes: Vec<u8> = match width {
                1 => numbers.map(|number| number as u8).collect(),
                2 => numbers
                    .flat_map(|number| (number as u16).to_le_bytes())
                    .collect(),
                _ => numbers.flat_map(u32::to_le_bytes).collect(),
            };
            out.write(&bytes)?;
        }
        Ok(())
    }

    /// Ends a section of so many numbers with zeros, so that it can be read in whole words.
    pub fn pad(count: u64, width: usize, out: &mut Writer) -> Result<()> {
        let bytes = count as usize * width;
        let padding = bytes.next_multiple_of(4) - bytes;
        out.write(&[0; 3][..padding])
    }

    /// Opens the section `name`, which must hold `count` numbers of `width` bytes.
    pub fn open(table: &Table, name: &str, count: u64, width: usize) -> Result<Numbers> {
        let section = table.section(name)?;
        let fits = count
            .checked_mul(width as u64)
            .and_then(|bytes| bytes.checked_next_multiple_of(4));
        if !matches!(width, 1 | 2 | 4) || fits != Some(section.len() as u64) {
            return Err(table.damaged(format!("section '{name}' has the wrong length")));
        }
        Ok(Numbers {
            section,
            count,
            width,
        })
    }

    /// How many numbers there are.
    #[inline]
    pub fn len(&self) -> u64 {
        self.count
    }

    /// Whether there are no numbers.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number in this place, which must be below [`Numbers::len`].
    #[inline]
    pub fn get(&self, place: u64) -> Result<u32> {
        let offset = place as usize * self.width;
        let word = self.section.word(offset / 4)?;
        let mask = u32::MAX >> (32 - 8 * self.width);
        Ok((word >> (offset % 4 * 8)) & mask)
    }
}
