//! The values that are a number, plus a multiple of up, plus a nimber.
//!
//! Their canonical forms, sums and order are known in closed form, so they are stored as three
//! integers however large those are.

use std::fmt;

use foregone_core::rules::{Error, Result, text::grouped};

use crate::{number::Dyadic, player::Player, stops::Stops};

const MAX_UPS: u64 = 1_000_000_000;
/// The largest nimber, and the most ups, that are followed option by option.
pub const MAX_LISTED: u64 = 1_000;

/// The value `number + ups * ^ + *star`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Simple {
    pub number: Dyadic,
    pub ups: i64,
    pub star: u64,
}

#[cold]
pub fn too_many_ups() -> Error {
    Error::Refused(format!(
        "a value may have at most {} ups or downs",
        grouped(MAX_UPS)
    ))
}

#[cold]
pub fn too_large_to_list(simple: Simple) -> Error {
    Error::Refused(format!(
        "{simple} can only be added to numbers, ups and nimbers; beside any other value, a nimber \
         or a multiple of up may be at most {}",
        grouped(MAX_LISTED)
    ))
}

impl Simple {
    pub fn number(number: Dyadic) -> Simple {
        Simple {
            number,
            ..Simple::default()
        }
    }

    pub fn nimber(star: u64) -> Simple {
        Simple {
            star,
            ..Simple::default()
        }
    }

    pub fn is_number(self) -> bool {
        self.ups == 0 && self.star == 0
    }

    /// The same value, unless it is past the limits.
    pub fn checked(self) -> Result<Simple> {
        self.number.checked()?;
        if self.ups.unsigned_abs() > MAX_UPS {
            return Err(too_many_ups());
        }
        Ok(self)
    }

    pub fn plus(self, other: Simple) -> Simple {
        Simple {
            number: self.number + other.number,
            ups: self.ups + other.ups,
            star: self.star ^ other.star,
        }
    }

    pub fn negative(self) -> Simple {
        Simple {
            number: -self.number,
            ups: -self.ups,
            star: self.star,
        }
    }

    /// The value for Left, or its negative for Right. It lets a rule be stated for Left alone.
    fn seen_by(self, player: Player) -> Simple {
        match player {
            Player::Left => self,
            Player::Right => self.negative(),
        }
    }

    /// Whether `player` wins it as the second player.
    pub fn favours(self, player: Player) -> bool {
        let Simple { number, ups, star } = self.seen_by(player);
        if number != Dyadic::ZERO {
            return number > Dyadic::ZERO;
        }
        match ups {
            ..0 => false,
            0 => star == 0,
            1 => star != 1,
            2.. => true,
        }
    }

    pub fn stops(self) -> Stops {
        let rest = self.plus(Simple::number(-self.number));
        let is_at_most = rest.favours(Player::Right);
        Stops::near(self.number, is_at_most, rest.favours(Player::Left))
    }

    /// A player's options in its canonical form.
    pub fn options(self, player: Player) -> Result<Vec<Simple>> {
        let mut options = self.seen_by(player).left_options()?;
        for option in &mut options {
            *option = option.seen_by(player);
        }
        Ok(options)
    }

    fn left_options(self) -> Result<Vec<Simple>> {
        let Simple { number, ups, star } = self;
        let with = |ups, star| Simple { number, ups, star };
        Ok(match (ups, star) {
            (0, 0) if number.is_integer() && number <= Dyadic::ZERO => Vec::new(),
            (0, 0) => vec![Simple::number(number - number.step())],
            (0, _) if star > MAX_LISTED => return Err(too_large_to_list(Simple::nimber(star))),
            (0, _) => (0..star).map(|less| with(0, less)).collect(),
            (1, 1) => vec![with(0, 0), with(0, 1)],
            (1.., _) | (-1, 1) => vec![with(0, 0)],
            (..0, _) => vec![with(ups + 1, star ^ 1)],
        })
    }

    /// The value with these options, if it is simple. They must be those of a canonical form that
    /// is not a number.
    pub fn with_options(left: &[Simple], right: &[Simple]) -> Option<Simple> {
        let number = left[0].number;
        let is_near = |option: &Simple| option.number == number;
        if !left.iter().chain(right).all(is_near) {
            return None;
        }
        // Whether distinct options are the nimbers below some nimber.
        let are_first_nimbers = |options: &[Simple]| {
            let count = options.len() as u64;
            options.iter().all(|it| it.ups == 0 && it.star < count)
        };
        let with = |ups, star| Some(Simple { number, ups, star });
        if are_first_nimbers(left) && are_first_nimbers(right) {
            return match (left.len(), right.len()) {
                (2, 1) => with(1, 1),
                (1, 2) => with(-1, 1),
                (lefts, rights) if lefts == rights => with(0, lefts as u64),
                _ => None,
            };
        }
        match (left, right) {
            ([base], [next]) if base.is_number() && next.ups >= 0 => {
                with(next.ups + 1, next.star ^ 1)
            }
            ([next], [base]) if base.is_number() && next.ups <= 0 => {
                with(next.ups - 1, next.star ^ 1)
            }
            _ => None,
        }
    }
}

impl fmt::Display for Simple {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.number != Dyadic::ZERO || self.is_number() {
            write!(f, "{}", self.number)?;
        }
        let arrow = if self.ups > 0 { '^' } else { 'v' };
        match self.ups.unsigned_abs() {
            0 => {}
            1 => write!(f, "{arrow}")?,
            2 => write!(f, "{arrow}{arrow}")?,
            count => write!(f, "{arrow}{count}")?,
        }
        match self.star {
            0 => Ok(()),
            1 => f.write_str("*"),
            star => write!(f, "*{star}"),
        }
    }
}
