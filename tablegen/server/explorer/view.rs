//! What the explorer's page shows of a position, apart from its values.

use foregone_engine::{
    AnyGame, Detail, Error, Outcome, Result,
    entry::{Family, Played, View},
    rules::{Form, Paint, Picture, Shape},
};
use serde_json::{Value, json};

use super::question::Question;
use crate::{
    game_match::Match,
    server::{state::Server, work_queue::Client},
    svg,
};

/// At most this many of a position's moves are put into words.
const MAX_TOLD_MOVES: usize = 1000;
/// The editor's tool by which a game offers to rewrite a position as its players would name it.
const USUAL_NAMES: &str = "Use the usual names";

/// The position that a game's tool of that name makes, if it offers one here.
pub fn with_usual_names(game: &AnyGame, position: &str) -> Option<String> {
    let tools = game.view(position).ok()?.picture.tools;
    if !tools.contains(&USUAL_NAMES) {
        return None;
    }
    game.edit(position, &[USUAL_NAMES]).ok()?
}

/// A move as the page offers it: in words if the game has them, and else by its name.
pub fn label_of(played: &Played) -> &str {
    match played.telling.to_do.as_str() {
        "" => &played.turn.name,
        words => words,
    }
}

/// The same, for the move of this name in a position.
pub fn label(game: &AnyGame, position: &str, name: &str) -> String {
    match game.play(position, name) {
        Ok(played) => label_of(&played).into(),
        Err(_) => name.into(),
    }
}

/// All that the page shows of a position, apart from its values.
pub fn show(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let mut game_match = question.replay(server, client)?;
    // Moves that have been made already use the names as they are.
    if game_match.moves.is_empty()
        && let Some(renamed) = with_usual_names(&game_match.game, &game_match.first)
    {
        game_match.first = renamed;
    }
    let family = server.games.catalog.family_of(game_match.game.name())?;
    let mut shown = describe(&game_match, family)?;
    shown["undone_words"] = words_of_line(&game_match, &question.undone).into();
    Ok(shown)
}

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

/// What the moves that would follow a match do, in a game that has words for them.
fn words_of_line(game_match: &Match, line: &[String]) -> Vec<String> {
    let mut position = game_match.position().to_owned();
    let mut words = Vec::new();
    for name in line.iter().take(MAX_TOLD_MOVES) {
        match game_match.game.play(&position, name) {
            Ok(played) if !played.telling.done.is_empty() => {
                words.push(played.telling.done);
                position = played.next;
            }
            _ => break,
        }
    }
    words
}

/// Where a move was made: the last of its spots that it has changed, and that `after` still has.
fn changed_spot(game: &AnyGame, played: &Played, after: &Picture) -> Result<Option<String>> {
    let before = game.view(&played.turn.position)?.picture;
    let name = &played.turn.name;
    let spots: Vec<&str> = match before.gestures.iter().find(|gesture| gesture.name == *name) {
        Some(gesture) => gesture.spots.iter().map(String::as_str).collect(),
        // A move that is spelled in another way than its gesture may still start with a spot.
        None => name.split(' ').take(1).collect(),
    };
    let has_changed = |spot: &&str| {
        let [old, new] =
            [&before, after].map(|picture| picture.shapes.iter().find(|shape| shape.spot == *spot));
        old.zip(new).is_some_and(|(old, new)| differ(old, new))
    };
    Ok(spots.into_iter().rfind(has_changed).map(String::from))
}

/// Whether a spot holds something else or, like a tile, has moved.
fn differ(old: &Shape, new: &Shape) -> bool {
    match (&old.form, &new.form) {
        (Form::Polygon(from), Form::Polygon(to)) if from != to => true,
        _ => old.holds != new.holds,
    }
}

/// The last position of a match, and the moves that led to it.
fn describe(game_match: &Match, family: &Family) -> Result<Value> {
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
    let last_spot = match game_match.moves.last() {
        Some(last) => changed_spot(game, &last.played, picture)?,
        None => None,
    };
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
        "last_spot": last_spot,
        "editing": picture.editing,
        "tools": picture.tools,
    }))
}

/// The game's map of the positions around this one, with the lost ones marked.
pub fn overview(server: &Server, question: &Question) -> Result<Value> {
    let open = question.tables(server)?;
    let Some(mut picture) = open.game.view(&question.position)?.overview else {
        return Err(Error::Input("this position has no map".into()));
    };
    for shape in &mut picture.shapes {
        if shape.spot.is_empty() {
            continue;
        }
        let outcome = open
            .book
            .lookup(&shape.spot, Detail::Result)?
            .verdict
            .outcome;
        shape.holds = outcome.to_string();
        if outcome == Outcome::Loss {
            shape.paint = Paint::Marked;
            shape.label = "L".into();
        }
    }
    Ok(json!({"svg": svg::unstyled(&picture)}))
}
