//! Keys and values as bytes. Sorted keys are stored as gaps, and numbers as LEB128: seven bits a byte, low bits first.

use std::hash::Hash;

use serde::{Serialize, de::DeserializeOwned};

use crate::rules::{Error, Result, Value};

pub(super) mod sealed {
    use super::*;

    pub trait Number:
        num_traits::PrimInt
        + bytemuck::Pod
        + Default
        + Hash
        + Send
        + Sync
        + Serialize
        + DeserializeOwned
    {
        fn narrow(number: u128) -> Self;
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
}

/// The type of a position's key: `u64` or `u128`.
pub trait Key: sealed::Number {}
impl Key for u64 {}
impl Key for u128 {}

/// A hash whose high bits depend on all of the key.
#[inline(always)]
pub fn hash<K: Key>(key: K) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let folded = key.widen() as u64 ^ ((key.widen() >> 64) as u64).wrapping_mul(ODD);
    let product = u128::from(folded) * u128::from(ODD);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(ODD)
}

/// The top bit of each byte, which says that another follows.
const MORE: u64 = 0x8080_8080_8080_8080;

/// A number of up to 56 bits takes no branch on its length, which no processor could predict.
#[inline(always)]
fn put<K: Key>(number: K, out: &mut Vec<u8>) {
    let mut number = number.widen();
    while number >> 56 != 0 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    let bits = number as u64;
    let last = (bits | 1).ilog2() / 7;
    let bits = bits & 0x0fff_ffff | (bits & 0x00ff_ffff_f000_0000) << 4;
    let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x0fff_c000_0fff_c000) << 2;
    let bits = bits & 0x007f_007f_007f_007f | (bits & 0x3f80_3f80_3f80_3f80) << 1;
    let length = out.len() + last as usize + 1;
    out.extend_from_slice(&(bits | MORE & ((1 << (8 * last)) - 1)).to_le_bytes());
    out.truncate(length);
}

#[inline(always)]
fn take<K: Key>(bytes: &mut &[u8]) -> Option<K> {
    let Some(word) = bytes
        .first_chunk()
        .map(|word| u64::from_le_bytes(*word))
        .filter(|word| !word & MORE != 0)
    else {
        let (length, number) = take_slowly(bytes)?;
        *bytes = &bytes[length..];
        return Some(number);
    };
    let ends = !word & MORE;
    *bytes = &bytes[ends.trailing_zeros() as usize / 8 + 1..];
    let bits = word & (ends ^ (ends - 1));
    let bits = bits & 0x007f_007f_007f_007f | (bits & 0x7f00_7f00_7f00_7f00) >> 1;
    let bits = bits & 0x0000_3fff_0000_3fff | (bits & 0x3fff_0000_3fff_0000) >> 2;
    Some(K::narrow(
        (bits & 0x0fff_ffff | (bits & 0x0fff_ffff_0000_0000) >> 4).into(),
    ))
}

/// The length and the value of the number that `bytes` starts with.
fn take_slowly<K: Key>(bytes: &[u8]) -> Option<(usize, K)> {
    let length = bytes
        .iter()
        .take((8 * size_of::<K>()).div_ceil(7))
        .position(|&byte| byte < 0x80)?
        + 1;
    Some((
        length,
        bytes[..length]
            .iter()
            .rev()
            .fold(K::zero(), |number, byte| {
                number << 7 | K::narrow((byte & 0x7f).into())
            }),
    ))
}

/// Writes the gaps between rising keys. The first key is the caller's to keep.
pub fn put_keys<K: Key>(keys: &[K], out: &mut Vec<u8>) {
    out.reserve(2 * keys.len());
    keys.windows(2).for_each(|pair| put(pair[1] - pair[0], out));
}

/// Adds `count` keys from `first` to `keys`. `None`: the bytes are not that many rising keys.
pub fn take_keys<K: Key>(
    first: K,
    count: usize,
    bytes: &mut &[u8],
    keys: &mut Vec<K>,
) -> Option<()> {
    keys.reserve(count);
    keys.push(first);
    let (mut key, mut rest, start) = (first, *bytes, keys.len());
    keys.resize(start + count - 1, first);
    for next in &mut keys[start..] {
        key = key
            .checked_add(&take(&mut rest)?)
            .filter(|&next| next > key)?;
        *next = key;
    }
    *bytes = rest;
    Some(())
}

/// A value in 32 bits, ordered as values are.
///
/// ```text
/// | 8 bits: margin + 128 | 24 bits: plies if losing, else their complement |     a draw has margin 0 and 0 below
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Code(pub u32);

const PLIES: u32 = (1 << 24) - 1;

impl Code {
    /// No value yet: less than any.
    pub const NONE: Code = Code(0);
    pub const DRAW: Code = Code(128 << 24);

    /// Without `distance`, the plies are 0.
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
        Ok(Code(
            ((value.margin + 128) as u32) << 24
                | if value.margin < 0 {
                    plies
                } else {
                    PLIES - plies
                },
        ))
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

    /// The worth of a move that scores nothing and passes the turn, without a branch on who wins.
    /// `None` where the margin is 0 or the plies are near their limit.
    #[inline(always)]
    pub fn before_a_plain_move(self, distance: bool) -> Option<Code> {
        // The complement negates the margin, less one, and turns a winner's plies into a loser's or back.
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

/// Writes each value as a byte, which is 0 for a draw and else the margin plus 128, and then any plies.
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
        codes
            .iter()
            .filter(|&&code| code != Code::DRAW)
            .for_each(|code| put(u64::from(code.plies()), out));
    }
}

/// The `count` values that `bytes` holds. `None`: it holds something else.
pub fn take_values(count: usize, distance: bool, bytes: &[u8]) -> Option<Vec<Code>> {
    let (margins, mut rest) = bytes.split_at_checked(count)?;
    let at_once = |&margin: &u8| match margin {
        0 => Code::DRAW,
        1..128 => Code(u32::from(margin) << 24),
        _ => Code(u32::from(margin) << 24 | PLIES),
    };
    let mut codes: Vec<Code> = margins.iter().map(at_once).collect();
    for code in codes
        .iter_mut()
        .filter(|code| distance && **code != Code::DRAW)
    {
        code.0 ^= take::<u64>(&mut rest).filter(|&plies| plies < PLIES.into())? as u32;
    }
    rest.is_empty().then_some(codes)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn value() -> impl Strategy<Value = Value> {
        prop_oneof![1 => Just(Value::DRAW), 9 => (-127..=127i16, 0..PLIES).prop_map(|(margin, plies)| Value::after(margin / 40, plies))]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn values_keep_their_order_and_read_back(values in prop::collection::vec(value(), 2..50), distance: bool) {
            let codes: Vec<_> = values.iter().map(|&value| Code::new(value, distance).unwrap()).collect();
            prop_assert_eq!(codes[0].cmp(&codes[1]), values[0].keeping(distance).cmp(&values[1].keeping(distance)));
            prop_assert_eq!(codes[0].value(distance), values[0].keeping(distance));
            if let Some(worth) = codes[0].before_a_plain_move(distance) {
                prop_assert_eq!(worth.value(distance), values[0].before(0, false).keeping(distance));
            }
            let mut bytes = Vec::new();
            put_values(&codes, distance, &mut bytes);
            prop_assert_eq!(take_values(codes.len(), distance, &bytes), Some(codes));
        }

        #[test]
        fn keys_read_back(keys in prop::collection::btree_set((any::<u128>(), 0..128u32).prop_map(|(key, shift)| key >> shift), 1..50)) {
            let (keys, mut bytes, mut read) = (Vec::from_iter(keys), Vec::new(), Vec::new());
            put_keys(&keys, &mut bytes);
            take_keys(keys[0], keys.len(), &mut &bytes[..], &mut read).unwrap();
            prop_assert_eq!(read, keys);
        }
    }
}
