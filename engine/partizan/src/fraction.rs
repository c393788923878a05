//! Dyadic rationals of any precision.
//!
//! Each level of a game's nesting can halve its mean, so a thermograph needs finer numbers than any
//! in the game itself.

use std::{
    cmp::Ordering,
    fmt,
    ops::{Add, Neg, Sub},
};

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use serde::{Serialize, Serializer};

use crate::number::{Dyadic, FRACTION_BITS};

/// A fraction whose denominator is any power of two.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fraction {
    /// It is odd unless `exponent` is 0.
    numerator: BigInt,
    exponent: u64,
}

impl Fraction {
    /// The number 0.
    pub const ZERO: Fraction = Fraction {
        numerator: BigInt::ZERO,
        exponent: 0,
    };

    fn new(numerator: BigInt, exponent: u64) -> Fraction {
        let shared = numerator.trailing_zeros().unwrap_or(exponent).min(exponent);
        Fraction {
            numerator: numerator >> shared,
            exponent: exponent - shared,
        }
    }

    /// The greatest whole number of `1 / 2^exponent` that is not above it.
    fn scaled(&self, exponent: u64) -> BigInt {
        match exponent.checked_sub(self.exponent) {
            Some(finer) => &self.numerator << finer,
            None => &self.numerator >> (self.exponent - exponent),
        }
    }

    pub(crate) fn half(self) -> Fraction {
        Fraction::new(self.numerator, self.exponent + 1)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        32 + self.numerator.bits() as usize / 8
    }

    /// The greatest whole number of `1 / 2^exponent` that is not above it, if that fits the type.
    pub fn floor_in(&self, exponent: u32) -> Option<i32> {
        self.scaled(exponent.into()).to_i32()
    }

    /// Its value to within 1/2^128 and the precision of the type.
    pub fn to_f64(&self) -> f64 {
        self.scaled(128).to_f64().unwrap_or(f64::NAN) / 128f64.exp2()
    }
}

impl From<Dyadic> for Fraction {
    fn from(number: Dyadic) -> Fraction {
        Fraction::new(number.units().into(), FRACTION_BITS.into())
    }
}

impl Add for &Fraction {
    type Output = Fraction;

    fn add(self, other: &Fraction) -> Fraction {
        let exponent = self.exponent.max(other.exponent);
        Fraction::new(self.scaled(exponent) + other.scaled(exponent), exponent)
    }
}

impl Sub for &Fraction {
    type Output = Fraction;

    fn sub(self, other: &Fraction) -> Fraction {
        let exponent = self.exponent.max(other.exponent);
        Fraction::new(self.scaled(exponent) - other.scaled(exponent), exponent)
    }
}

impl Neg for Fraction {
    type Output = Fraction;

    fn neg(self) -> Fraction {
        Fraction {
            numerator: -self.numerator,
            ..self
        }
    }
}

impl Ord for Fraction {
    fn cmp(&self, other: &Fraction) -> Ordering {
        match self.exponent.cmp(&other.exponent) {
            Ordering::Less => self.scaled(other.exponent).cmp(&other.numerator),
            Ordering::Equal => self.numerator.cmp(&other.numerator),
            Ordering::Greater => self.numerator.cmp(&other.scaled(self.exponent)),
        }
    }
}

impl PartialOrd for Fraction {
    fn partial_cmp(&self, other: &Fraction) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Nearly all fit in machine words, which are much quicker to write.
        match (self.numerator.to_i64(), self.exponent) {
            (Some(numerator), 0) => write!(f, "{numerator}"),
            (Some(numerator), ..64) => write!(f, "{numerator}/{}", 1u64 << self.exponent),
            (_, 0) => write!(f, "{}", self.numerator),
            _ => write!(f, "{}/{}", self.numerator, BigInt::from(1) << self.exponent),
        }
    }
}

impl Serialize for Fraction {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
