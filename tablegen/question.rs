//! The position that a command is asked about: typed, or taken from a saved game.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use clap::Args;
use foregone_engine::{
    Catalog, Error, Result,
    rules::{Record, SavedGame},
};

use crate::{
    answers::Origin,
    saved::{self, Games},
};

#[derive(Args)]
pub struct Question {
    /// The game, as in hex:5; the size may be left out where the position shows it
    pub game: String,
    /// A set-up, moves from the start, or both; - reads a position from each line of standard input
    position: Vec<String>,
    /// Read saved games: Hex in SGF or as links, or a position as it would be typed
    #[arg(long, conflicts_with = "position")]
    pub file: Option<PathBuf>,
    /// Of a file's several games, take only this one, counting from 1
    #[arg(long, value_name = "N", requires = "file")]
    game_number: Option<NonZeroUsize>,
    /// Take the position after this many of the moves [default: all]
    #[arg(long, value_name = "N")]
    ply: Option<usize>,
    /// Give the turn to this player, as in black or white
    #[arg(long, value_name = "PLAYER")]
    to_move: Option<String>,
}

/// What is asked, where it is not on standard input.
pub enum Positions {
    One(String),
    /// A position for each of a file's games, or why that game has none.
    Several(Vec<(Origin, Result<String>)>),
}

impl Question {
    /// Whether the positions come from standard input.
    pub fn is_batch(&self) -> Result<bool> {
        let is_batch = self.position == ["-"];
        if is_batch && (self.ply.is_some() || self.to_move.is_some()) {
            return Err(Error::Input(
                "--ply and --to-move are for one position, not for standard input".into(),
            ));
        }
        Ok(is_batch)
    }

    /// The position, or that of each of a file's games, as it could have been typed.
    pub fn positions(&self, catalog: &Catalog) -> Result<Positions> {
        let family = catalog.family_of(&self.game)?;
        let text = match &self.file {
            Some(path) => saved::read_file(path)?,
            None => self.position.join(" "),
        };
        let position = match Games::find(family, &text, self.game_number)
            .map_err(|error| self.placed(error))?
        {
            Games::Typed => self.typed_position(catalog, &text),
            Games::One(game) => self.saved_position(catalog, &game),
            Games::Several(games) => {
                let positions = games
                    .into_iter()
                    .map(|(origin, game)| (origin, self.saved_position(catalog, &game)));
                return Ok(Positions::Several(positions.collect()));
            }
        };
        position
            .map(Positions::One)
            .map_err(|error| self.placed(error))
    }

    /// The same, for a command that takes only one.
    pub fn position(&self, catalog: &Catalog) -> Result<String> {
        match self.positions(catalog)? {
            Positions::One(position) => Ok(position),
            Positions::Several(games) => Err(self.placed(Error::Input(format!(
                "it holds {} games; choose one with --game-number, counting from 1",
                games.len()
            )))),
        }
    }

    fn typed_position(&self, catalog: &Catalog, typed: &str) -> Result<String> {
        if self.ply.is_none() {
            return self.with_mover(catalog, typed);
        }
        self.with_mover(
            catalog,
            saved::typed_record(catalog, &self.game, typed)?.position(self.ply)?,
        )
    }

    fn saved_position(&self, catalog: &Catalog, game: &SavedGame) -> Result<String> {
        self.with_mover(catalog, game.read()?.position(self.ply)?)
    }

    /// Gives the turn to the player of `--to-move`.
    fn with_mover(&self, catalog: &Catalog, position: &str) -> Result<String> {
        let Some(player) = &self.to_move else {
            return Ok(position.into());
        };
        let give_turn = |position: &str| {
            catalog
                .open_for(&self.game, Some(position))?
                .with_mover(position, player)
        };
        // A pasted board may not say who is to move, and then the player completes it.
        give_turn(position)
            .or_else(|error| give_turn(&format!("{position}\n{player}")).map_err(|_| error))
    }

    /// Names the file, if there is one, in a complaint about the position.
    pub fn placed(&self, error: Error) -> Error {
        self.file
            .iter()
            .fold(error, |error, path| error.in_file(path))
    }
}

/// Reads a file of one game, and tells the game's name: `game` if that is given, and else the one that the file tells.
pub fn read_record(catalog: &Catalog, game: Option<&str>, path: &Path) -> Result<(String, Record)> {
    let text = saved::read_file(path)?;
    let read = || {
        let name = match game {
            Some(name) => name,
            None => saved::family_told(catalog, &text)?,
        };
        let record = catalog.family_of(name)?.read_record(&text);
        Ok((
            name.into(),
            record.unwrap_or_else(|| saved::typed_record(catalog, name, &text))?,
        ))
    };
    read().map_err(|error: Error| error.in_file(path))
}
