//! Makes a position from pasted text, or from clicks in the editor.

use foregone_engine::{
    AnyGame, Result,
    rules::{Record, text},
};
use serde_json::{Value, json};

use super::{
    question::{MAX_MOVES, Question},
    view,
};
use crate::server::{state::Server, work_queue::Client};

/// Turns pasted text into a game, a position and moves. The game may be of another size than the
/// one on the page.
pub fn read(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let name = &question.game;
    let pasted = text::trim(&question.text);
    let family = server.games.catalog.family_of(name)?;
    let saved = family.read_record(pasted).transpose()?;
    let position = match &saved {
        Some(record) => record.position(None)?,
        None => pasted,
    };
    let open = |name: &str| {
        let game = server.games.game(name, position)?;
        let renamed = view::with_usual_names(&game, position);
        Result::Ok((game.record(renamed.as_deref().unwrap_or(position))?, game))
    };
    let variants = match name.find('+') {
        Some(first) if !family.reads_files() => &name[first..],
        _ => "",
    };
    let sizeless = format!("{}{variants}", family.name);
    let (typed, game) = open(name).or_else(|error| open(&sizeless).map_err(|_| error))?;
    let record = saved.as_ref().unwrap_or(&typed);
    let first_ply = playable_from(&game, record, client)?;
    let turns = &record.turns()[first_ply..];
    let moves: Value = turns.iter().map(|turn| turn.name.as_str()).collect();
    Ok(json!({
        "game": game.name(),
        "position": record.position(Some(first_ply))?,
        "after": first_ply,
        "moves": moves,
    }))
}

/// The first ply after which a record has only ordinary moves, with no swap and no stones added.
fn playable_from(game: &AnyGame, record: &Record, client: &Client) -> Result<usize> {
    let turns = record.turns();
    for (ply, turn) in turns.iter().enumerate().rev() {
        client.check()?;
        let next = record.position(Some(ply + 1))?;
        if turns.len() - ply > MAX_MOVES {
            return Ok(ply + 1);
        }
        let played = game.play(&turn.position, &turn.name);
        if !played.is_ok_and(|played| played.next == next) {
            return Ok(ply + 1);
        }
    }
    Ok(0)
}

/// The position after some clicks in the editor.
pub fn edit(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let spots: Vec<_> = question.spots.iter().map(String::as_str).collect();
    let game_match = question.replay(server, client)?;
    let before = game_match.position();
    let position = game_match.game.edit(before, &spots)?;
    Ok(json!({"is_changed": position.as_deref() != Some(before), "position": position}))
}
