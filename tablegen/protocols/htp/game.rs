//! The game that the commands act on: its board, the boards before it, and its swaps.

use foregone_engine::{
    Error, Result,
    games::hex::ScoreSheet,
    rules::{Place, Record, text},
};

/// The most moves in a game, passes included.
const MAX_MOVES: usize = 10_000;

/// The program that sends the commands. It matters only to swaps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Controller {
    /// From 0.10 on it sends no swap, but sets up the board again. Before that, its `swap-pieces`
    /// means `swap-sides`.
    HexGui,
    /// After its `swap-pieces`, the colour that moves next shows whether the stone was mirrored.
    Other,
}

pub struct Game {
    sheet: ScoreSheet,
    /// The board before each move.
    earlier: Vec<ScoreSheet>,
    /// The opening was swapped, though `earlier` has no move for that.
    has_unlisted_swap: bool,
}

impl Game {
    pub fn new(sheet: ScoreSheet) -> Game {
        Game {
            sheet,
            earlier: Vec::new(),
            has_unlisted_swap: false,
        }
    }

    /// A saved game, up to this many of its moves.
    pub fn of_record(record: &Record, max_moves: usize) -> Result<Game> {
        let moves = max_moves.min(record.turns().len());
        let earlier = record.turns()[..moves]
            .iter()
            .map(|turn| ScoreSheet::of(&turn.position))
            .collect::<Result<_>>()?;
        Ok(Game {
            earlier,
            ..Game::new(ScoreSheet::of(record.position(Some(moves))?)?)
        })
    }

    pub fn sheet(&self) -> &ScoreSheet {
        &self.sheet
    }

    /// Makes a move for a colour, whether it is that colour's turn or not.
    pub fn play(&mut self, colour: &str, name: &str, controller: Controller) -> Result<()> {
        if self.earlier.len() >= MAX_MOVES {
            return Err(Error::Refused(format!(
                "a game may have at most {MAX_MOVES} moves"
            )));
        }
        let board = self.sheet.game();
        let may_mirror = controller == Controller::Other && board.rows() == board.columns();
        let is_swap = name.eq_ignore_ascii_case("swap-pieces") || name.eq_ignore_ascii_case("swap");
        let meant = if is_swap && !may_mirror {
            "swap-sides"
        } else {
            name
        };
        let illegal =
            |cause: Error| cause.at(Place::Part(format!("illegal move {}", text::quote(name))));
        let next = self
            .sheet
            .for_player(colour)?
            .after(meant)
            .map_err(illegal)?;
        if self.earlier.is_empty() {
            self.has_unlisted_swap = false;
        }
        self.earlier.push(std::mem::replace(&mut self.sheet, next));
        Ok(())
    }

    /// Whether the swap rule would let this player swap: Black's first stone is the only move so
    /// far.
    pub fn may_swap(&self, mover: &ScoreSheet) -> bool {
        let is_second_move = self.earlier.len() == 1 && !self.has_unlisted_swap;
        is_second_move && mover.mover() == "white" && mover.can_swap()
    }

    /// Makes a move that the engine chose for a colour.
    pub fn play_own(&mut self, colour: &str, name: &str, controller: Controller) -> Result<()> {
        if controller == Controller::HexGui && name == controller.swap() {
            // HexGui sends no `undo` when it steps back over this move, so it must not count as
            // one.
            self.has_unlisted_swap = true;
            return Ok(());
        }
        self.play(colour, name, controller)
    }

    pub fn undo(&mut self) -> Result<()> {
        self.sheet = self
            .earlier
            .pop()
            .ok_or_else(|| Error::Input("cannot undo: no move has been made".into()))?;
        Ok(())
    }
}

impl Controller {
    /// The engine's word for a swap.
    ///
    /// Benzene's scripts know only `swap-pieces`. HexGui's versions disagree on what that does to
    /// the board, and none of them tells its version, so it gets the word that has one meaning.
    pub fn swap(self) -> &'static str {
        match self {
            Controller::HexGui => "swap-sides",
            Controller::Other => "swap-pieces",
        }
    }
}
