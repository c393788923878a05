//! A game of Hex as players and their programs keep it: either side may move at any time, and there
//! are swaps.

use foregone_core::rules::{Error, Game, Notation, Result, Side, text};

use super::{
    bitboard::Bitboard,
    pasted::SetUp,
    rules::{BLACK, Hex, Position, WHITE},
    spelling::{SIDES, read_side},
};

/// The stones of a game in progress, on a board of any size.
///
/// `swap-sides` changes nothing on the board, and its maker's colour moves again. `swap-pieces`
/// mirrors the stones in the long diagonal and changes their colours, and the other colour moves.
/// Benzene and HexGui before 0.10 write the second and mean the first, so the colour that moves
/// next decides which it was.
///
/// ```
/// use foregone_core::rules::Notation;
/// use foregone_hex::ScoreSheet;
///
/// let sheet = ScoreSheet::new(3, 3)?.after("b1")?.after("swap-pieces")?;
/// assert_eq!(sheet.game().show(&sheet.position()), ".../w../... b");
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScoreSheet {
    hex: Hex<6>,
    stones: [Bitboard<6>; 2],
    mover: Side,
    /// The side whose `swap-pieces` was the last move. The stones are still as they were before it.
    swapper: Option<Side>,
}

impl ScoreSheet {
    /// An empty board, with Black to move.
    pub fn new(rows: usize, columns: usize) -> Result<ScoreSheet> {
        Ok(ScoreSheet {
            hex: Hex::new(rows, columns, false)?,
            stones: [Bitboard::EMPTY; 2],
            mover: BLACK,
            swapper: None,
        })
    }

    /// The board that a set-up shows.
    pub fn of(set_up: &str) -> Result<ScoreSheet> {
        let Ok(Some(found)) = SetUp::find(set_up) else {
            return Err(Error::Input(format!(
                "{} is not a set-up",
                text::quote(set_up)
            )));
        };
        let (rows, columns) = found.size();
        let empty = ScoreSheet::new(rows, columns)?;
        let at = empty.hex.read(set_up)?;
        Ok(ScoreSheet {
            stones: at.stones,
            mover: at.mover(),
            ..empty
        })
    }

    /// The same board with no stones.
    #[must_use]
    pub fn cleared(&self) -> ScoreSheet {
        ScoreSheet {
            hex: self.hex.clone(),
            stones: [Bitboard::EMPTY; 2],
            mover: BLACK,
            swapper: None,
        }
    }

    /// The rules, which know the board's size.
    pub fn game(&self) -> &Hex<6> {
        &self.hex
    }

    /// The position, as the rules hold it.
    pub fn position(&self) -> Position<6> {
        Position::new(self.settled_stones(), self.mover)
    }

    /// The player to move: `black` or `white`.
    pub fn mover(&self) -> &'static str {
        SIDES[self.mover]
    }

    /// Whether the board has one stone, which is not the mover's.
    pub fn can_swap(&self) -> bool {
        let at = self.position();
        at.filled().count() == 1 && at.stones[self.mover].count() == 0
    }

    /// The player whose sides are joined.
    pub fn winner(&self) -> Option<&'static str> {
        let end = self.hex.end(&self.position())?;
        let winner = if end.margin > 0 {
            self.mover
        } else {
            !self.mover
        };
        Some(SIDES[winner])
    }

    /// The same stones, with the player of this name or initial to move.
    pub fn for_player(&self, name: &str) -> Result<ScoreSheet> {
        Ok(ScoreSheet {
            mover: read_side(name)?,
            ..self.clone()
        })
    }

    /// Makes a move for the player to move: a cell, `swap-sides`, `swap-pieces` (or `swap`),
    /// `pass`, `resign` or `forfeit`. The last three only pass the turn.
    pub fn after(&self, word: &str) -> Result<ScoreSheet> {
        let at = self.position();
        let is_square = self.hex.rows() == self.hex.columns();
        let passed = ScoreSheet {
            stones: at.stones,
            mover: !self.mover,
            swapper: None,
            hex: self.hex.clone(),
        };
        let wrong = |cause: &str| Err(Error::Input(cause.into()));
        match &*word.to_ascii_lowercase() {
            "pass" | "resign" | "forfeit" => Ok(passed),
            "swap" | "swap-pieces" | "swap-sides" if !self.can_swap() => {
                wrong("a swap must answer the first stone")
            }
            "swap-sides" => Ok(ScoreSheet {
                mover: self.mover,
                ..passed
            }),
            "swap" | "swap-pieces" if !is_square => {
                wrong("pieces can be swapped only on a square board")
            }
            "swap" | "swap-pieces" => Ok(ScoreSheet {
                swapper: Some(self.mover),
                ..passed
            }),
            _ => {
                let cell = self.hex.read_move(&at, word)?;
                let stones = self.hex.play(&at, cell).next.stones;
                Ok(ScoreSheet { stones, ..passed })
            }
        }
    }

    /// Puts a side's stone on each of these cells, or nothing, whatever was there.
    pub(super) fn set(&mut self, cells: Bitboard<6>, side: Option<Side>) {
        self.stones = self.settled_stones().map(|stones| stones & !cells);
        self.swapper = None;
        if let Some(side) = side {
            self.stones[side] |= cells;
        }
    }

    /// The stones, once a pending `swap-pieces` is resolved by who moves next.
    fn settled_stones(&self) -> [Bitboard<6>; 2] {
        if self.swapper.is_none_or(|swapper| swapper == self.mover) {
            return self.stones;
        }
        let side = self.hex.columns();
        [WHITE, BLACK].map(|other| {
            self.stones[other]
                .cells()
                .map(|cell| cell % side * side + cell / side)
                .collect()
        })
    }
}
