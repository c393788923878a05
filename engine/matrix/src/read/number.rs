//! A payoff as people write it, read exactly: `3`, `-0.25`, `1/3`, `2.5e-3`, `40%`, `$5`.

use foregone_core::rules::{Error, Result, text};
use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Signed, Zero};

/// Room for any double, written out or with an exponent.
const MAX_LENGTH: usize = 400;
const MAX_EXPONENT: u32 = 400;

const MINUS: [char; 3] = ['-', '−', '–'];
const CURRENCY: [char; 4] = ['$', '€', '£', '¥'];

/// Whether a word is made of what numbers are, so that it is a number, or a mistake for one, and
/// not a label.
pub(super) fn is_numeric(word: &str) -> bool {
    let fits = |c: char| {
        c.is_ascii_digit() || "+./eE%".contains(c) || MINUS.contains(&c) || CURRENCY.contains(&c)
    };
    word.contains(|c: char| c.is_ascii_digit())
        && word.chars().all(fits)
        && !word.starts_with(['e', 'E'])
}

/// The fraction is not in lowest terms, but its denominator is positive.
pub(super) fn read(word: &str) -> Result<BigRational> {
    if let Ok(whole) = word.parse::<i64>() {
        return Ok(BigInt::from(whole).into());
    }
    let (bare, hundredths) = word.strip_suffix('%').map_or((word, 1), |bare| (bare, 100));
    let (above, below) = bare.split_once('/').unwrap_or((bare, "1"));
    let (above, under_above) = decimal(above, word)?;
    let (below, under_below) = decimal(below, word)?;
    if below.is_zero() {
        return Err(Error::Input(format!(
            "{} divides by zero",
            text::quote(word)
        )));
    }
    Ok(BigRational::new_raw(
        above * under_below * below.signum(),
        below.abs() * under_above * hundredths,
    ))
}

/// The numerator and denominator of a part of `word`.
fn decimal(part: &str, word: &str) -> Result<(BigInt, BigInt)> {
    let bad = || Error::Input(format!("{} is not a number", text::quote(word)));
    let part = part.trim_matches(CURRENCY);
    let is_negative = part.starts_with(MINUS);
    let unsigned = part.strip_prefix(MINUS).or(part.strip_prefix('+'));
    let unsigned = unsigned.unwrap_or(part).trim_start_matches(CURRENCY);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let exponent = exponent.parse::<i64>().map_err(|_| bad())?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(bad());
    }
    if digits.len() > MAX_LENGTH || exponent.unsigned_abs() > MAX_EXPONENT.into() {
        return Err(Error::Refused(format!(
            "{} is too long: a number may have {MAX_LENGTH} digits and an \
             exponent of {MAX_EXPONENT}",
            text::quote(word)
        )));
    }
    let size: BigInt = digits.parse().map_err(|_| bad())?;
    let places = exponent - fraction.len() as i64;
    let power = |places: i64| BigInt::from(10).pow(places.max(0) as u32);
    let signed = if is_negative { -size } else { size };
    Ok((signed * power(places), power(-places)))
}
