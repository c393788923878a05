//! The variants of Pawns, which combine freely.

use std::fmt;

use foregone_core::{
    entry::Request,
    rules::{Error, Result, Terms, Value, text},
};

/// Which changes are made to the rules. The default is the plain game.
///
/// ```
/// use foregone_pawns::Variant;
///
/// let dawson = Variant::read("Misère+forced-capture")?;
/// assert_eq!(dawson.to_string(), "+forced-capture+misere");
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    /// Pawns start on their second rank, may step twice from there, and capture en passant.
    pub chess: bool,
    /// A player who can capture must.
    pub forced_capture: bool,
    /// Every score is negated.
    pub misere: bool,
}

impl Variant {
    /// The game with no changes.
    pub const PLAIN: Variant = Variant {
        chess: false,
        forced_capture: false,
        misere: false,
    };

    /// Reads names that are separated by plus signs, in any order.
    pub fn read(names: &str) -> Result<Variant> {
        let mut variant = Variant::PLAIN;
        for name in names.split('+') {
            let letters = name.to_lowercase().replace(['-', '_', ' '], "");
            match letters.as_str() {
                "chess" => variant.chess = true,
                "forcedcapture" | "forcedcaptures" => variant.forced_capture = true,
                "misere" | "misère" => variant.misere = true,
                _ => {
                    return Err(Error::Input(format!(
                        "pawns has no variant {}; it has +chess, +forced-capture and +misere",
                        text::quote(name.trim())
                    )));
                }
            }
        }
        Ok(variant)
    }

    /// The variant in a game's name.
    pub(super) fn of(request: &Request) -> Result<Variant> {
        request.variant.map_or(Ok(Variant::PLAIN), Variant::read)
    }

    /// Refuses a board on which both sides would start on the same rank.
    pub(super) fn check_ranks(self, ranks: usize) -> Result<()> {
        if self.chess && ranks < 4 {
            return Err(Error::Input(
                "+chess needs at least 4 ranks; give the ranks and the files, as in pawns:8x8+chess"
                    .into(),
            ));
        }
        Ok(())
    }

    /// The rules, for people.
    pub(super) fn terms(self) -> Terms {
        let mut rules = String::from(
            "White starts. A pawn steps forward to an empty square, or captures diagonally forward.",
        );
        if self.chess {
            rules += " From the rank that it starts on it may step twice, and it may then be captured \
                      en passant.";
        }
        if self.forced_capture {
            rules += " A player who can capture must.";
        }
        let result = if self.misere { "loses" } else { "wins" };
        Terms::with_rules(format!(
            "{rules} A player who reaches the far rank {result}, by 2 points. A player who leaves the \
             other no move {result}, by 1 point."
        ))
    }

    /// The score for reaching the far rank.
    #[inline(always)]
    pub(super) fn crossing(self) -> i8 {
        if self.misere { -2 } else { 2 }
    }

    /// The score of a player who has no move.
    #[inline(always)]
    pub(super) fn stalemated(self) -> i8 {
        if self.misere { 1 } else { -1 }
    }

    /// The rank that a side's pawns start on, counted from that side and from 0.
    pub(super) fn start_rank(self) -> usize {
        usize::from(self.chess)
    }
}

/// The value of a finished game in which the player to move has this score.
#[inline(always)]
pub(super) fn finished(score: i8) -> Value {
    Value::after(score.into(), 0)
}

/// The end of a game's name, such as `+chess+misere`.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = [
            (self.chess, "+chess"),
            (self.forced_capture, "+forced-capture"),
            (self.misere, "+misere"),
        ];
        for (is_on, name) in names {
            if is_on {
                f.write_str(name)?;
            }
        }
        Ok(())
    }
}
