//! Files of saved games: their text, which game they are of, and the games that they hold.

use std::{num::NonZeroUsize, path::Path};

use foregone_engine::{
    Catalog, Error, Result,
    entry::Family,
    rules::{MAX_RECORD_BYTES, Record, SavedGame, text},
};

use super::whole;
use crate::{origin::Origin, wording};

/// What a text holds.
pub enum Games<'a> {
    /// A position as it would be typed, which only the game itself can read.
    Typed,
    One(SavedGame<'a>),
    Several(Vec<(Origin, SavedGame<'a>)>),
}

impl<'a> Games<'a> {
    /// The games in `text`, or only the one with this number.
    pub fn find(family: &Family, text: &'a str, number: Option<NonZeroUsize>) -> Result<Games<'a>> {
        let mut games = family.saved_games(text)?;
        let count = games.len().max(1);
        match number.map(NonZeroUsize::get) {
            Some(number) if number > count => Err(Error::Input(format!(
                "there is no game {number}: the last that can be found is game {count}"
            ))),
            _ if games.is_empty() => Ok(Games::Typed),
            Some(number) => Ok(Games::One(games.swap_remove(number - 1))),
            None if count == 1 => Ok(Games::One(games.remove(0))),
            None => Ok(Games::Several(with_origins(games))),
        }
    }
}

fn with_origins(games: Vec<SavedGame<'_>>) -> Vec<(Origin, SavedGame<'_>)> {
    let mut numbered = Vec::new();
    for (index, game) in games.into_iter().enumerate() {
        let origin = Origin {
            input_line: game.line,
            game_number: Some(index + 1),
            title: game.title.clone(),
        };
        numbered.push((origin, game));
    }
    numbered
}

/// The name of the family whose games the text holds, if its format shows that.
pub fn detect_family(catalog: &Catalog, text: &str) -> Result<&'static str> {
    let mut cause = Error::Input("it does not tell which game it is".into());
    for family in catalog.families() {
        let games = family.saved_games(text)?;
        if games.iter().any(|game| !game.is_foreign) {
            return Ok(family.name);
        }
        if let Some(Err(error)) = games.first().map(SavedGame::read) {
            cause = error;
        }
    }
    Err(wording::advised(cause, "name its game with --game".into()))
}

/// The moves of a position that is written as it would be typed.
pub fn typed_record(catalog: &Catalog, game: &str, typed: &str) -> Result<Record> {
    catalog.open_for(game, Some(typed))?.record(typed)
}

/// The text of a file. Malformed bytes do no harm in a comment or a name, and the game's reader
/// rejects them anywhere else.
pub fn read_file(path: &Path) -> Result<String> {
    let saved = whole::read_file(path, "a saved game", MAX_RECORD_BYTES)?;
    if text::trim(&saved).is_empty() {
        return Err(Error::Input("it is empty".into()).in_file(path));
    }
    Ok(saved)
}
