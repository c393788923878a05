//! The numbers among short games: fractions whose denominators are powers of two.

use std::{
    fmt,
    ops::{Add, Neg, Sub},
};

use foregone_core::rules::{Error, Result};
use serde::{Serialize, Serializer};

pub(crate) const FRACTION_BITS: u32 = 64;
const ONE: i128 = 1 << FRACTION_BITS;
/// The largest number in a form. The sum of any four then fits in a [`Dyadic`].
const LARGEST: i128 = 1_000_000_000_000_000_000;

/// A dyadic rational, held exactly as a count of *units* of 1/2^64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dyadic(i128);

#[cold]
pub(crate) fn too_large() -> Error {
    Error::Refused("a number in a value may be at most 10^18".into())
}

#[cold]
pub(crate) fn too_fine() -> Error {
    Error::Refused("a denominator in a value may be at most 2^64".into())
}

impl Dyadic {
    /// The number 0.
    pub const ZERO: Dyadic = Dyadic(0);

    /// A whole number.
    pub const fn integer(number: i32) -> Dyadic {
        Dyadic(number as i128 * ONE)
    }

    /// A fraction, or `None` if its denominator in lowest terms is not a power of two.
    pub(crate) fn ratio(numerator: u128, denominator: u128) -> Result<Option<Dyadic>> {
        let twos = denominator.trailing_zeros();
        let odd = denominator >> twos;
        if !numerator.is_multiple_of(odd) {
            return Ok(None);
        }
        let shared = twos.min(numerator.trailing_zeros());
        let shift = FRACTION_BITS.checked_sub(twos - shared);
        let units = ((numerator / odd) >> shared)
            .checked_mul(1 << shift.ok_or_else(too_fine)?)
            .and_then(|units| i128::try_from(units).ok());
        Dyadic(units.ok_or_else(too_large)?).checked().map(Some)
    }

    pub(crate) const fn from_units(units: i128) -> Dyadic {
        Dyadic(units)
    }

    pub(crate) const fn units(self) -> i128 {
        self.0
    }

    /// The same number, unless it is too large for a form.
    pub(crate) fn checked(self) -> Result<Dyadic> {
        if self.0.abs() > LARGEST * ONE {
            return Err(too_large());
        }
        Ok(self)
    }

    /// The power of two that is its denominator in lowest terms.
    fn exponent(self) -> u32 {
        FRACTION_BITS.saturating_sub(self.0.trailing_zeros())
    }

    pub(crate) fn is_integer(self) -> bool {
        self.exponent() == 0
    }

    /// One over its denominator.
    pub(crate) fn step(self) -> Dyadic {
        Dyadic(ONE >> self.exponent())
    }

    /// The simplest number from `low` to `high`, both included: the integer nearest to 0, or else
    /// the fraction with the least denominator.
    pub(crate) fn simplest(low: Dyadic, high: Dyadic) -> Result<Dyadic> {
        if high.0 < 0 {
            return Ok(-Dyadic::simplest(-high, -low)?);
        }
        let low = low.0.max(0);
        for shift in (0..=FRACTION_BITS).rev() {
            let rounded_up = -(-low >> shift << shift);
            if rounded_up <= high.0 {
                return Dyadic(rounded_up).checked();
            }
        }
        Err(too_fine())
    }
}

impl Add for Dyadic {
    type Output = Dyadic;

    fn add(self, other: Dyadic) -> Dyadic {
        Dyadic(self.0 + other.0)
    }
}

impl Sub for Dyadic {
    type Output = Dyadic;

    fn sub(self, other: Dyadic) -> Dyadic {
        Dyadic(self.0 - other.0)
    }
}

impl Neg for Dyadic {
    type Output = Dyadic;

    fn neg(self) -> Dyadic {
        Dyadic(-self.0)
    }
}

impl fmt::Display for Dyadic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let exponent = self.exponent();
        write!(f, "{}", self.0 >> (FRACTION_BITS - exponent))?;
        if exponent > 0 {
            write!(f, "/{}", 1u128 << exponent)?;
        }
        Ok(())
    }
}

impl Serialize for Dyadic {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
