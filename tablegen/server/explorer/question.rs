//! A request from the explorer's page, and the game and the moves that it names.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use foregone_engine::{AnyGame, Error, Result};
use serde::Deserialize;

use crate::{
    game_match::Match,
    server::{reply, state::Server, work_queue::Client},
    table_cache::OpenTables,
    wording,
};

/// The limits on playing through a game's moves.
pub const MAX_MOVES: usize = 1000;
const REPLAY_TIME: Duration = Duration::from_secs(2);

/// The body of every request. Each topic reads only the fields that it needs.
#[derive(Deserialize)]
pub struct Question {
    pub game: String,
    #[serde(default)]
    pub position: String,
    /// Moves from the position.
    #[serde(default)]
    pub moves: Vec<String>,
    /// Moves after those, which have been taken back.
    #[serde(default)]
    pub undone: Vec<String>,
    /// Clicks in the editor.
    #[serde(default)]
    pub spots: Vec<String>,
    /// What was pasted.
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub seed: u64,
    pub level: Option<u8>,
    /// What a review calls the players, by seat.
    #[serde(default)]
    pub players: [String; 2],
    /// The number of the first move.
    pub first_number: Option<u32>,
}

impl Question {
    pub fn game(&self, server: &Server) -> Result<AnyGame> {
        server.games.game(&self.game, &self.position)
    }

    pub fn tables(&self, server: &Server) -> Result<Arc<OpenTables>> {
        server.open(&self.game, &self.position)
    }

    /// Plays the moves from the position.
    pub fn replay(&self, server: &Server, client: &Client) -> Result<Match> {
        let game = self.game(server)?;
        let [example_game, example] = server.games.catalog.family_of(game.name())?.example;
        let mut game_match = match Match::new(game.clone(), &self.position, self.seed) {
            // A game with neither a start nor a deal opens at its example.
            Err(_) if self.position.is_empty() && self.game == example_game => {
                Match::new(game, example, self.seed)?
            }
            opened => opened?,
        };
        let started = Instant::now();
        for (index, name) in self.moves.iter().enumerate() {
            client.check()?;
            if index == MAX_MOVES || started.elapsed() > REPLAY_TIME {
                return Err(Error::Refused(format!(
                    "the explorer follows this game for at most {index} moves"
                )));
            }
            if let Err(cause) = game_match.play(name) {
                let cause = wording::error(&cause);
                return Err(Error::Input(format!("move {}, {cause}", index + 1)));
            }
            reply::check_length("a position", game_match.position())?;
        }
        Ok(game_match)
    }
}
