//! A raw section that is an array of little-endian numbers, each of 1, 2 or 4 bytes.

use crate::{
    rules::Result,
    table::{Section, Table, Writer},
};

/// Numbers that are converted at a time.
const PIECE: usize = 1 << 16;

pub struct Numbers {
    section: Section,
    count: u64,
    width: usize,
}

impl Numbers {
    /// Adds numbers to the current section, in `width` bytes each.
    pub fn write<T: Copy + Into<u32>>(numbers: &[T], width: usize, out: &mut Writer) -> Result<()> {
        numbers.chunks(PIECE).try_for_each(|piece| {
            let numbers = piece.iter().map(|&number| number.into());
            out.write(&match width {
                1 => numbers.map(|number| number as u8).collect::<Vec<_>>(),
                2 => numbers
                    .flat_map(|number| (number as u16).to_le_bytes())
                    .collect(),
                _ => numbers.flat_map(u32::to_le_bytes).collect(),
            })
        })
    }

    /// Ends a section of so many numbers with zeros, so that it can be read in whole words.
    pub fn pad(count: u64, width: usize, out: &mut Writer) -> Result<()> {
        out.write(&[0; 3][..(count as usize * width).wrapping_neg() % 4])
    }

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

    pub fn len(&self) -> u64 {
        self.count
    }

    /// The number in this place, which must be below [`Numbers::len`].
    #[inline]
    pub fn get(&self, place: u64) -> Result<u32> {
        let offset = place as usize * self.width;
        Ok(self.section.word(offset / 4)? >> (offset % 4 * 8) & u32::MAX >> (32 - 8 * self.width))
    }
}
