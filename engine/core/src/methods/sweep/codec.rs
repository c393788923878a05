//! Keys and values as bytes. Sorted keys are stored as the gaps between them. Numbers are stored
//! as LEB128: seven bits in each byte, low bits first.

use std::hash::Hash;

use num_traits::{PrimInt, WrappingAdd};
use serde::{Serialize, de::DeserializeOwned};

use crate::rules::{Error, Result, Value};

/// An unsigned integer that can be a key.
pub trait Number:
    PrimInt + WrappingAdd + bytemuck::Pod + Default + Hash + Send + Sync + Serialize + DeserializeOwned
{
    /// The low bits of `number`.
    fn narrow(number: u128) -> Self;

    /// The same number as a `u128`.
    fn widen(self) -> u128;
}

impl Number for u64 {
    #[inline(always)]
    fn narrow(number: u128) -> u64 {
        number as u64
    }

    #[inline(always)]
    fn widen(self) -> u128 {
        self.into()
    }
}

impl Number for u128 {
    #[inline(always)]
    fn narrow(number: u128) -> u128 {
        number
    }

    #[inline(always)]
    fn widen(self) -> u128 {
        self
    }
}

/// A hash whose high bits depend on all of the key.
#[inline(always)]
pub fn hash<K: Number>(key: K) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let folded = key.widen() as u64 ^ ((key.widen() >> 64) as u64).wrapping_mul(ODD);
    let product = u128::from(folded) * u128::from(ODD);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(ODD)
}

/// The top bit of each byte, which says that another follows.
const MORE: u64 = 0x8080_8080_8080_8080;

/// Appends a number. One of up to 56 bits takes no branch on its length, which the processor could
/// not predict.
#[inline(always)]
fn put<K: Number>(number: K, out: &mut Vec<u8>) {
    let mut number = number.widen();
    while number >> 56 != 0 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    let bits = number as u64;
    let last = (bits | 1).ilog2() / 7;
    // Spread the bits into groups of 28, then 14, then 7.
    let bits = bits & 0x0fff_ffff | (bits & 0x00ff_ffff_f000_0000) << 4;
    let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x0fff_c000_0fff_c000) << 2;
    let bits = bits & 0x007f_007f_007f_007f | (bits & 0x3f80_3f80_3f80_3f80) << 1;
    let length = out.len() + last as usize + 1;
    out.extend_from_slice(&(bits | MORE & ((1 << (8 * last)) - 1)).to_le_bytes());
    out.truncate(length);
}

/// Removes a number from the front of `bytes`. One of up to 8 bytes takes no branch on its length.
#[inline(always)]
fn take<K: Number>(bytes: &mut &[u8]) -> Option<K> {
    let word = bytes.first_chunk().map(|word| u64::from_le_bytes(*word));
    let Some(word) = word.filter(|word| !word & MORE != 0) else {
        let (length, number) = take_slowly(bytes)?;
        *bytes = &bytes[length..];
        return Some(number);
    };
    let ends = !word & MORE;
    *bytes = &bytes[ends.trailing_zeros() as usize / 8 + 1..];
    let bits = word & (ends ^ (ends - 1));
    // Gather the bits into groups of 14, then 28, then 56.
    let bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
    let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
    let bits = bits & 0x0fff_ffff | (bits & 0x0fff_ffff_0000_0000) >> 4;
    Some(K::narrow(bits.into()))
}

/// The length and the value of the number that `bytes` starts with.
fn take_slowly<K: Number>(bytes: &[u8]) -> Option<(usize, K)> {
    let most_bytes = (8 * size_of::<K>()).div_ceil(7);
    let last = bytes
        .iter()
        .take(most_bytes)
        .position(|&byte| byte < 0x80)?;
    let mut number = K::zero();
    for &byte in bytes[..=last].iter().rev() {
        number = number << 7 | K::narrow((byte & 0x7f).into());
    }
    Some((last + 1, number))
}

/// Appends the gaps between rising keys. The caller must store the first key.
pub fn put_keys<K: Number>(keys: &[K], out: &mut Vec<u8>) {
    /// The bits that say that another byte follows, in a number of one to four bytes.
    const MORE_BY_LAST_BYTE: [u32; 4] = [0, 0x80, 0x8080, 0x80_8080];
    const BUFFER_BYTES: usize = 1 << 10;

    let Some((&first, rest)) = keys.split_first() else {
        return;
    };
    out.reserve(2 * keys.len());
    let mut previous = first;
    // Gaps of up to 28 bits, which are nearly all, gather here without a check on its length.
    let mut buffer = [0; BUFFER_BYTES + 4];
    for keys in rest.chunks(BUFFER_BYTES / 4) {
        let mut length = 0;
        for &key in keys {
            let gap = key - previous;
            previous = key;
            if gap >> 28 != K::zero() {
                out.extend_from_slice(&buffer[..length]);
                length = 0;
                put(gap, out);
                continue;
            }
            let mut bits = gap.widen() as u32;
            let last = usize::from(bits >= 1 << 7)
                + usize::from(bits >= 1 << 14)
                + usize::from(bits >= 1 << 21);
            // Adding the high bits to themselves moves them up one place.
            bits += bits & !0x7f;
            bits += bits & !0x7fff;
            bits += bits & !0x7f_ffff;
            let bytes = (bits | MORE_BY_LAST_BYTE[last]).to_le_bytes();
            buffer[length % BUFFER_BYTES..][..4].copy_from_slice(&bytes);
            length += last + 1;
        }
        out.extend_from_slice(&buffer[..length]);
    }
}

/// Appends `count` keys, starting with `first`, to `keys`, and removes their gaps from `bytes`.
/// Returns `None` if the bytes do not hold that many rising keys.
///
/// It goes a byte at a time, so no read waits for the length of the gap before it.
pub fn take_keys<K: Number>(
    first: K,
    count: usize,
    bytes: &mut &[u8],
    keys: &mut Vec<K>,
) -> Option<()> {
    let start = keys.len();
    keys.resize(start + count, first);
    let keys = &mut keys[start..];
    let mut rest = bytes.iter();
    let mut index = 1;
    let mut key = first;
    let mut shift = 0;
    while let Some(next) = keys.get_mut(index) {
        let byte = *rest.next()?;
        let bits = K::narrow((byte & 0x7f).into()) << (shift % (8 * size_of::<K>()));
        key = key.wrapping_add(&bits);
        *next = key;
        // All ones if another byte follows.
        let more = (byte as i8 >> 7) as usize;
        shift = (shift + 7) & more;
        index = (index + 1).wrapping_add(more);
    }
    *bytes = rest.as_slice();
    keys.is_sorted_by(|a, b| a < b).then_some(())
}

/// A value in 32 bits, which sort in the same order as values do.
///
/// ```text
/// | 8 bits: margin + 128 | 24 bits: the plies if the mover loses, or else their complement |
/// ```
///
/// A draw has a margin of 0, and its low 24 bits are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code(pub u32);

/// The mask of the plies in a [`Code`]. Distances must be less than this.
const PLIES: u32 = (1 << 24) - 1;

impl Code {
    /// No value yet. It is less than any value.
    pub const NONE: Code = Code(0);
    pub const DRAW: Code = Code(128 << 24);

    /// Encodes a value. Without `distance`, its plies are taken to be 0.
    #[inline(always)]
    pub fn new(value: Value, distance: bool) -> Result<Code> {
        let plies = if distance {
            value.plies.unwrap_or(0)
        } else {
            0
        };
        if value.endless {
            return Ok(Code::DRAW);
        }
        if value.margin.unsigned_abs() > 127 || plies >= PLIES {
            return Err(too_large());
        }
        let low_bits = if value.margin < 0 {
            plies
        } else {
            PLIES - plies
        };
        Ok(Code(((value.margin + 128) as u32) << 24 | low_bits))
    }

    #[inline(always)]
    pub fn margin(self) -> i16 {
        (self.0 >> 24) as i16 - 128
    }

    #[inline(always)]
    pub fn plies(self) -> u32 {
        if self.margin() < 0 {
            self.0 & PLIES
        } else {
            PLIES - (self.0 & PLIES)
        }
    }

    /// The worth of a move to its maker, where `self` is the value of the position that it leads
    /// to. This is [`Value::before`] on codes.
    #[inline(always)]
    pub fn before(self, gain: i16, again: bool, distance: bool) -> Result<Code> {
        match self.before_a_plain_move(distance) {
            Some(worth) if gain == 0 && !again => Ok(worth),
            _ => Code::new(self.value(true).before(gain, again), distance),
        }
    }

    /// The fast path for a move that scores nothing and passes the turn, with no branch on who
    /// wins. Returns `None` if the margin is 0 or the plies are near their limit.
    #[inline(always)]
    fn before_a_plain_move(self, distance: bool) -> Option<Code> {
        // The complement gives the negated margin less one, and turns a winner's plies into a
        // loser's or back. One more ply then adds 1 for a loser, and subtracts 1 for a winner.
        let ply = if distance { (self.0 >> 31) * 2 } else { 1 };
        (self.margin() != 0 && self.plies() < PLIES - 1)
            .then(|| Code(!self.0 + (1 << 24) + ply - 1))
    }

    #[inline(always)]
    pub fn value(self, distance: bool) -> Value {
        if self == Code::DRAW {
            Value::DRAW
        } else {
            Value::after(self.margin(), self.plies()).keeping(distance)
        }
    }
}

#[cold]
fn too_large() -> Error {
    Error::Refused(format!(
        "the sweep holds margins from -127 to 127, and distances below {PLIES}"
    ))
}

/// Appends a byte for each value, which is 0 for a draw and otherwise the margin plus 128. With
/// `distance`, the plies of each value that is not a draw follow all those bytes.
pub fn put_values(codes: &[Code], distance: bool, out: &mut Vec<u8>) {
    let margin = |code: &Code| {
        if *code == Code::DRAW {
            0
        } else {
            (code.0 >> 24) as u8
        }
    };
    out.extend(codes.iter().map(margin));
    if distance {
        for &code in codes {
            if code != Code::DRAW {
                put(u64::from(code.plies()), out);
            }
        }
    }
}

/// Decodes `count` values. Returns `None` unless `bytes` holds exactly that.
pub fn take_values(count: usize, distance: bool, bytes: &[u8]) -> Option<Vec<Code>> {
    let (margins, mut rest) = bytes.split_at_checked(count)?;
    let with_no_plies = |&margin: &u8| match margin {
        0 => Code::DRAW,
        1..128 => Code(u32::from(margin) << 24),
        _ => Code(u32::from(margin) << 24 | PLIES),
    };
    let mut codes: Vec<Code> = margins.iter().map(with_no_plies).collect();
    if distance {
        for code in &mut codes {
            if *code != Code::DRAW {
                code.0 ^= take::<u64>(&mut rest).filter(|&plies| plies < PLIES.into())? as u32;
            }
        }
    }
    rest.is_empty().then_some(codes)
}

#[cfg(test)]
mod tests {
    use proptest::{collection, prelude::*, test_runner::RngSeed};

    use super::*;

    fn any_value() -> impl Strategy<Value = Value> {
        let finite =
            (-127..=127i16, 0..PLIES).prop_map(|(margin, plies)| Value::after(margin / 40, plies));
        prop_oneof![1 => Just(Value::DRAW), 9 => finite]
    }

    /// Keys of every length.
    fn any_key() -> impl Strategy<Value = u128> {
        (any::<u128>(), 0..128u32).prop_map(|(key, shift)| key >> shift)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(2),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn values_keep_their_order_and_read_back(
            values in collection::vec(any_value(), 2..50),
            distance: bool,
        ) {
            let encode = |&value| Code::new(value, distance).unwrap();
            let codes: Vec<_> = values.iter().map(encode).collect();
            let first = values[0].keeping(distance);
            let second = values[1].keeping(distance);
            prop_assert_eq!(codes[0].cmp(&codes[1]), first.cmp(&second));
            prop_assert_eq!(codes[0].value(distance), first);
            if let Some(worth) = codes[0].before_a_plain_move(distance) {
                let expected = values[0].before(0, false).keeping(distance);
                prop_assert_eq!(worth.value(distance), expected);
            }
            let mut bytes = Vec::new();
            put_values(&codes, distance, &mut bytes);
            prop_assert_eq!(take_values(codes.len(), distance, &bytes), Some(codes));
        }

        #[test]
        fn gaps_are_stored_as_any_other_numbers(
            gaps in collection::vec((any::<u64>(), 24..64u32), 0..600),
        ) {
            let mut keys = vec![0];
            let mut expected = Vec::new();
            for (bits, shift) in gaps {
                let gap = (bits >> shift).max(1);
                keys.push(keys[keys.len() - 1] + gap);
                put(gap, &mut expected);
            }
            let mut bytes = Vec::new();
            put_keys(&keys, &mut bytes);
            prop_assert_eq!(bytes, expected);
        }

        #[test]
        fn keys_read_back(keys in collection::btree_set(any_key(), 1..50)) {
            let keys = Vec::from_iter(keys);
            let mut bytes = Vec::new();
            put_keys(&keys, &mut bytes);
            let mut read = Vec::new();
            take_keys(keys[0], keys.len(), &mut &bytes[..], &mut read).unwrap();
            prop_assert_eq!(read, keys);
        }
    }
}
