//! What the explorer's page shows of a position, apart from its values.

use foregone_engine::{
    AnyGame, Book, Detail, Error, Outcome, Result,
    entry::{Family, View},
    rules::Paint,
};
use serde_json::{Value, json};

use crate::{game_match::Match, svg};

/// At most this many of a position's moves are put into words.
const MAX_TOLD_MOVES: usize = 1000;

/// The game's own rules or else its family's, which describe normal play.
fn rules(game: &AnyGame, view: &View, family: &Family) -> String {
    if !view.terms.rules.is_empty() {
        return view.terms.rules.clone();
    }
    if game.name().contains("+misere") {
        return format!(
            "This is misère play: whoever would win by the following rules loses. {}",
            family.about
        );
    }
    family.about.into()
}

/// The moves in words, in a game that has words for them.
fn tellings(game: &AnyGame, view: &View) -> Result<Vec<Value>> {
    let mut tellings = Vec::new();
    for name in view.moves.iter().take(MAX_TOLD_MOVES) {
        let telling = game.play(&view.position, name)?.telling;
        if telling.to_do.is_empty() {
            break;
        }
        tellings.push(json!({"move": name, "words": telling.to_do, "takes": telling.takes}));
    }
    Ok(tellings)
}

/// The last position of a match, and the moves that led to it.
pub fn describe(game_match: &Match, family: &Family) -> Result<Value> {
    let game = &game_match.game;
    let mut view = game.view(game_match.position())?;
    let mut turns = Vec::new();
    for mv in &game_match.moves {
        let turn = &mv.played.turn;
        let telling = &mv.played.telling;
        turns.push(json!({
            "move": turn.name,
            "player": turn.player,
            "seat": mv.seat as u8,
            "words": telling.done,
        }));
        view.picture.shapes.extend_from_slice(&telling.traces);
    }
    let picture = &view.picture;
    let mut gestures = Vec::new();
    for gesture in &picture.gestures {
        gestures.push(json!({"move": gesture.name, "spots": gesture.spots}));
    }
    Ok(json!({
        "game": game.name(),
        "terms": {
            "rules": rules(game, &view, family),
            "is_puzzle": view.terms.is_puzzle,
            "score_unit": view.terms.score_unit,
        },
        "has_start": game.has_start(),
        "has_overview": view.overview.is_some(),
        "first": game_match.first,
        "turns": Value::Array(turns),
        "position": view.position,
        "to_move": view.to_move,
        "seat": game_match.seat() as u8,
        "end": view.end,
        "points": view.points,
        "moves": view.moves,
        "tellings": Value::Array(tellings(game, &view)?),
        "crowded": view.crowded,
        "text": picture.text,
        "svg": (!picture.shapes.is_empty()).then(|| svg::unstyled(picture)),
        "gestures": Value::Array(gestures),
        "editing": picture.editing,
        "tools": picture.tools,
    }))
}

/// The game's map of the positions around this one, with the lost ones marked.
pub fn overview(game: &AnyGame, book: &Book, position: &str) -> Result<Value> {
    let Some(mut picture) = game.view(position)?.overview else {
        return Err(Error::Input("this position has no map".into()));
    };
    for shape in &mut picture.shapes {
        if shape.spot.is_empty() {
            continue;
        }
        let outcome = book.lookup(&shape.spot, Detail::Result)?.verdict.outcome;
        shape.holds = outcome.to_string();
        if outcome == Outcome::Loss {
            shape.paint = Paint::Marked;
            shape.label = "L".into();
        }
    }
    Ok(json!({"svg": svg::unstyled(&picture)}))
}
