//! The position that a command is asked about: typed, or taken from a saved game.

use std::{num::NonZeroUsize, path::PathBuf};

use clap::Args;
use foregone_engine::{AnyGame, Catalog, Error, Result, rules::SavedGame};

use super::saved::{self, Games};
use crate::origin::Origin;

#[derive(Args, Clone)]
pub struct Question {
    /// The game, as in hex:5; the size may be left out if the position shows it
    pub game: String,
    /// A set-up, moves from the start, or both; - reads one position per line of standard input
    position: Vec<String>,
    /// Read saved games from this file: Hex in SGF or as links, or a position as it would be typed
    #[arg(long, conflicts_with = "position")]
    pub file: Option<PathBuf>,
    /// If the file holds several games, take only this one, counting from 1
    #[arg(long, value_name = "N", requires = "file")]
    game_number: Option<NonZeroUsize>,
    /// Take the position after this many of the moves [default: all]
    #[arg(long, value_name = "N")]
    ply: Option<usize>,
    /// Give the turn to this player, as in black or white
    #[arg(long, value_name = "PLAYER")]
    to_move: Option<String>,
}

/// The positions that are asked about, unless they come from standard input.
pub enum Positions {
    One(String),
    /// For each of a file's games, its position or the reason why it has none.
    Several(Vec<(Origin, Result<String>)>),
}

impl Question {
    /// The same question, about the game that `find` gives if the words do not tell one. It is
    /// given the family, if that was named. Otherwise the first word is part of the position.
    pub fn or_about(
        &self,
        catalog: &Catalog,
        find: impl FnOnce(Option<&str>) -> Result<AnyGame>,
    ) -> Result<Question> {
        let mut question = self.clone();
        if catalog.family_of(&self.game).is_ok() {
            let typed = self.position.join(" ");
            let shows_game = self.is_batch()?
                || self.file.is_some()
                || catalog.open_for(&self.game, Some(&typed)).is_ok();
            if !shows_game {
                question.game = find(Some(&self.game))?.name().into();
            }
            return Ok(question);
        }
        if !self.game.is_empty() {
            if self.file.is_some() {
                catalog.family_of(&self.game)?;
            }
            question.position.insert(0, self.game.clone());
        }
        question.game = find(None)?.name().into();
        Ok(question)
    }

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
        Games::find(family, &text, self.game_number)
            .and_then(|games| self.positions_of(catalog, games, &text))
            .map_err(|error| self.locate(error))
    }

    fn positions_of(&self, catalog: &Catalog, games: Games, text: &str) -> Result<Positions> {
        match games {
            Games::Typed => Ok(Positions::One(self.typed_position(catalog, text)?)),
            Games::One(game) => Ok(Positions::One(self.saved_position(catalog, &game)?)),
            Games::Several(games) => {
                let mut positions = Vec::new();
                for (origin, game) in games {
                    positions.push((origin, self.saved_position(catalog, &game)));
                }
                Ok(Positions::Several(positions))
            }
        }
    }

    /// The position, for a command that takes only one.
    pub fn position(&self, catalog: &Catalog) -> Result<String> {
        match self.positions(catalog)? {
            Positions::One(position) => Ok(position),
            Positions::Several(games) => Err(self.locate(Error::Input(format!(
                "it holds {} games; choose one with --game-number, counting from 1",
                games.len()
            )))),
        }
    }

    fn typed_position(&self, catalog: &Catalog, typed: &str) -> Result<String> {
        if self.ply.is_none() {
            return self.with_mover(catalog, typed);
        }
        let record = saved::typed_record(catalog, &self.game, typed)?;
        self.with_mover(catalog, record.position(self.ply)?)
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
            let game = catalog.open_for(&self.game, Some(position))?;
            game.with_mover(position, player)
        };
        match give_turn(position) {
            Ok(position) => Ok(position),
            // A pasted board may not say who is to move. Adding the player then completes it.
            Err(error) => give_turn(&format!("{position}\n{player}")).map_err(|_| error),
        }
    }

    /// Adds the file, if there is one, to an error about the position.
    pub fn locate(&self, error: Error) -> Error {
        match &self.file {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}
