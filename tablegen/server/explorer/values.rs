//! What a position and its moves are worth, by a table or by a short search.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use foregone_engine::{Answer, AnyGame, Detail, Result};
use serde_json::{Value, json};

use super::{question::Question, view};
use crate::{
    search::TimedSearch,
    server::{state::Server, work_queue::Client},
    suggestion,
    table_cache::OpenTables,
};

/// The limits on following a best line.
const MAX_LINE_MOVES: usize = 200;
const LINE_TIME: Duration = Duration::from_millis(500);

/// A table's answer, with as much of a best line as is quick to find.
pub fn look_up(server: &Server, question: &Question) -> Result<Value> {
    let answer = server.look_up(&question.game, &question.position, Detail::Moves)?;
    let open = question.tables(server)?;
    let deadline = Instant::now() + LINE_TIME;
    let whole = open
        .book
        .lookup_until(&answer.position, Detail::Line, Some(deadline));
    let names = match whole.ok().and_then(|whole| whole.best_line) {
        Some(names) => names,
        None => start_of_line(&open, &answer)?,
    };
    let mut position = answer.position.clone();
    let mut line = Vec::new();
    for name in names.into_iter().take(MAX_LINE_MOVES) {
        let played = open.game.play(&position, &name)?;
        line.push(json!({"move": name, "label": view::label_of(&played)}));
        position = played.next;
    }
    Ok(json!({"answer": answer, "line": line}))
}

/// The first moves of a best line that is too long to finish, found one by one. There are
/// none if the table ends before the game does, as an opening book may.
fn start_of_line(open: &OpenTables, answer: &Answer) -> Result<Vec<String>> {
    let started = Instant::now();
    let mut position = answer.position.clone();
    let mut best = answer.best_moves().next().map(String::from);
    let mut line = Vec::new();
    let mut seen = HashSet::new();
    while let Some(name) = best {
        position = open.game.play(&position, &name)?.next;
        line.push(name);
        let is_enough = started.elapsed() > LINE_TIME || line.len() == MAX_LINE_MOVES;
        if is_enough || !seen.insert(position.clone()) {
            break;
        }
        let Ok(next) = open.book.lookup(&position, Detail::Moves) else {
            return Ok(Vec::new());
        };
        best = next.best_moves().next().map(String::from);
    }
    Ok(line)
}

/// What can be proved in the time, and the commands that would go further.
pub fn prove(
    server: &Server,
    question: &Question,
    search: &mut TimedSearch,
    _: &Client,
) -> Result<Value> {
    let game = question.game(server)?;
    let position = question.position.as_str();
    let open = server.tables.get(&game)?;
    let searched = search.prove(&open.book, position, true, Some(server.search_time));
    let suggestion = server.suggest(&game, position)?;
    let mut commands = Vec::from_iter(suggestion.as_ref().map(|table| table.command()));
    let mut note = None;
    match &searched {
        Ok(_) => commands.push(every_move_command(&game, position)),
        Err(error) => note = Some(server.games.paths.message(error)),
    }
    let folder = &server.folder_option;
    Ok(json!({
        "answer": searched.ok(),
        "note": note,
        "commands": Value::from_iter(commands.iter().map(|command| folder.add_to(command))),
        "build_seconds": suggestion.map(|table| table.seconds),
        "where": folder.remark,
    }))
}

/// The command that proves every move of a position.
fn every_move_command(game: &AnyGame, position: &str) -> String {
    let is_start = game.view("").is_ok_and(|start| start.position == position);
    suggestion::prove_command(game, if is_start { "" } else { position }) + " --all-moves"
}
