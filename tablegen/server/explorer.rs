//! What the explorer's page asks. The page and this file change together, so none of it is a public
//! API.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    body::Bytes,
    extract::{Path, State},
    response::Response,
};
use foregone_engine::{
    AnyGame, Detail, Error, Result,
    rules::{Record, text},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    reply::{self, encoded, reply},
    state::{Server, Shared},
    work_queue::Client,
};
use crate::{
    game_match::Match,
    move_chooser::{self, MoveChooser},
    search::TimedSearch,
    suggestion, svg,
    table_cache::{OpenTables, is_not_covered},
    wording,
};

/// The limits on playing through a game's moves.
const MAX_MOVES: usize = 1000;
const REPLAY_TIME: Duration = Duration::from_secs(2);
/// The limits on following a best line.
const MAX_LINE_MOVES: usize = 200;
const LINE_TIME: Duration = Duration::from_millis(250);
/// The limits on counting a table's positions, which takes several times its size in memory.
const MAX_COUNTED_BYTES: u64 = 128 << 20;
const COUNT_TIME: Duration = Duration::from_secs(15);

/// The body of every request. Each topic reads only the fields that it needs.
#[derive(Deserialize)]
struct Question {
    game: String,
    #[serde(default)]
    position: String,
    /// Moves from the position.
    #[serde(default)]
    moves: Vec<String>,
    /// Clicks in the editor.
    #[serde(default)]
    spots: Vec<String>,
    /// What was pasted.
    #[serde(default)]
    text: String,
    #[serde(default)]
    seed: u64,
    level: Option<u8>,
}

/// `POST /explorer/TOPIC`
pub async fn answer(State(server): Shared, topic: Option<Path<String>>, body: Bytes) -> Response {
    let topic = topic.as_ref().map_or("", |topic| topic.as_str());
    let answer = answer_topic(&server, topic, &body).await;
    reply(answer, &server.games.paths)
}

async fn answer_topic(server: &Arc<Server>, topic: &str, body: &[u8]) -> Result<Vec<u8>> {
    let question: Arc<Question> = Arc::new(reply::parse(body)?);
    let at_once = |work: fn(&Server, &Question) -> Result<Value>| {
        let question = Arc::clone(&question);
        server.at_once(move |server| encoded(&work(server, &question)?))
    };
    let as_replay = |work: fn(&Server, &Question, &Client) -> Result<Value>| {
        let question = Arc::clone(&question);
        server.in_turn(&server.replays, move |server, client| {
            encoded(&work(server, &question, client)?)
        })
    };
    let as_search = |work: fn(&Server, &Question, &mut TimedSearch, &Client) -> Result<Value>| {
        let question = Arc::clone(&question);
        server.with_search(move |server, search, client| {
            encoded(&work(server, &question, search, client)?)
        })
    };
    match topic {
        "view" => as_replay(view).await,
        "read" => as_replay(read).await,
        "edit" => at_once(edit).await,
        "values" => {
            let answer = at_once(values).await;
            let lacks_table = answer.as_ref().is_err_and(is_not_covered);
            if lacks_table
                && server
                    .build_if_quick(&question.game, &question.position)
                    .await?
            {
                return at_once(values).await;
            }
            answer
        }
        "search" => as_search(prove).await,
        "choice" => choice(server, question).await,
        "review" => as_search(review).await,
        "statistics" => statistics(server, question).await,
        _ => Err(Error::Input("the explorer has no such question".into())),
    }
}

impl Question {
    fn game(&self, server: &Server) -> Result<AnyGame> {
        server.games.game(&self.game, &self.position)
    }

    fn tables(&self, server: &Server) -> Result<Arc<OpenTables>> {
        server.open(&self.game, &self.position)
    }

    /// Plays the moves from the position.
    fn replay(&self, server: &Server, client: &Client) -> Result<Match> {
        let mut game_match = Match::new(self.game(server)?, &self.position, self.seed)?;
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

/// All that the page shows of a position, apart from its values.
fn view(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let game_match = question.replay(server, client)?;
    let game = &game_match.game;
    let view = game.view(game_match.position())?;
    let family = server.games.catalog.family_of(game.name())?;
    let picture = &view.picture;
    let mut turns = Vec::new();
    for mv in &game_match.moves {
        let turn = &mv.played.turn;
        turns.push(json!({"move": turn.name, "player": turn.player, "seat": mv.seat as u8}));
    }
    let mut gestures = Vec::new();
    for gesture in &picture.gestures {
        gestures.push(json!({"move": gesture.name, "spots": gesture.spots}));
    }
    Ok(json!({
        "game": game.name(),
        "about": family.about,
        "has_start": game.has_start(),
        "first": game_match.first,
        "turns": Value::Array(turns),
        "position": view.position,
        "to_move": view.to_move,
        "seat": game_match.seat() as u8,
        "end": view.end,
        "moves": view.moves,
        "crowded": view.crowded,
        "text": picture.text,
        "svg": (!picture.shapes.is_empty()).then(|| svg::unstyled(picture)),
        "gestures": Value::Array(gestures),
        "editing": picture.editing,
        "tools": picture.tools,
    }))
}

/// Turns pasted text into a game, a position and moves. The game may be of another size than the
/// one on the page.
fn read(server: &Server, question: &Question, client: &Client) -> Result<Value> {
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
        Result::Ok((game.record(position)?, game))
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
fn edit(server: &Server, question: &Question) -> Result<Value> {
    let spots: Vec<_> = question.spots.iter().map(String::as_str).collect();
    let position = question.game(server)?.edit(&question.position, &spots)?;
    Ok(json!({"position": position}))
}

/// A table's answer, with as much of a best line as is quick to find.
fn values(server: &Server, question: &Question) -> Result<Value> {
    let mut answer = server.look_up(&question.game, &question.position, Detail::Moves)?;
    let open = question.tables(server)?;
    let started = Instant::now();
    let mut position = answer.position.clone();
    let mut best = answer.best_moves().next().map(String::from);
    let mut line = Vec::new();
    let mut seen = HashSet::new();
    while let Some(name) = best
        && started.elapsed() < LINE_TIME
        && line.len() < MAX_LINE_MOVES
    {
        position = open.game.play(&position, &name)?.next;
        line.push(name);
        if !seen.insert(position.clone()) {
            break;
        }
        let Ok(next) = open.book.lookup(&position, Detail::Moves) else {
            break;
        };
        best = next.best_moves().next().map(String::from);
    }
    answer.best_line = Some(line);
    Ok(json!({"answer": answer}))
}

/// What can be proved in the time, and the commands that would go further.
fn prove(
    server: &Server,
    question: &Question,
    search: &mut TimedSearch,
    _: &Client,
) -> Result<Value> {
    let game = question.game(server)?;
    let position = question.position.as_str();
    let open = server.tables.get(&game)?;
    let searched = search.prove(&open.book, position, true, Some(server.search_time));
    let mut commands = Vec::new();
    if let Some(suggestion) = server.suggest(&game, position)? {
        commands.push(suggestion.command());
    }
    let mut note = None;
    match &searched {
        Ok(_) => {
            let is_start = game.view("").is_ok_and(|start| start.position == position);
            let typed = if is_start { "" } else { position };
            commands.push(suggestion::prove_command(&game, typed));
        }
        Err(error) => note = Some(server.games.paths.message(error)),
    }
    Ok(json!({"answer": searched.ok(), "note": note, "commands": commands}))
}

/// The program's move or, if there is no level, a hint.
async fn choice(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    server
        .build_if_quick(&question.game, &question.position)
        .await?;
    let level = question.level.unwrap_or(move_chooser::PERFECT);
    let mut chooser = MoveChooser::new(level, question.seed);

    // A move from a table does not wait for a turn to search.
    let asked = Arc::clone(&question);
    let read_table = move |server: &Server| {
        let open = asked.tables(server)?;
        let best = chooser.best_in_table(&open.book, &asked.position);
        Ok((best, open.game.clone(), chooser))
    };
    let (best, game, mut chooser) = server.at_once(read_table).await?;
    let best = match best {
        Some(best) => best,
        None => {
            let asked = Arc::clone(&question);
            let game = game.clone();
            let searched = server.with_search(move |server, search, _| {
                let open = server.tables.get(&game)?;
                move_chooser::best_by_search(
                    search,
                    &open.book,
                    &asked.position,
                    server.search_time,
                )
            });
            searched.await?
        }
    };
    let choose = move |_: &Server| encoded(&chooser.choose(best, &game, &question.position)?);
    server.at_once(choose).await
}

/// Where a finished game was lost.
fn review(
    server: &Server,
    question: &Question,
    search: &mut TimedSearch,
    client: &Client,
) -> Result<Value> {
    let game_match = question.replay(server, client)?;
    let open = server.tables.get(&game_match.game)?;
    let summary = game_match.summarise(search, &open.book, server.search_time)?;
    Ok(json!({"words": summary.words, "ply": summary.ply}))
}

/// The counts of a table's positions. They are kept for as long as the table is open.
async fn statistics(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    let open = server
        .at_once(move |server| question.tables(server))
        .await?;
    if let Some(counted) = open.statistics.get() {
        return Ok(counted.clone());
    }
    if open.largest_table_bytes() > MAX_COUNTED_BYTES {
        return Err(too_large_to_count(&open.game));
    }
    let counted = server.with_search(move |server, search, _| count(server, &open.game, search));
    counted.await
}

fn count(server: &Server, game: &AnyGame, search: &mut TimedSearch) -> Result<Vec<u8>> {
    // Counting needs the job's whole memory budget.
    search.clear();
    // Another request may have counted the table, or it may have changed, while this one waited.
    let open = server.tables.get(game)?;
    if let Some(counted) = open.statistics.get() {
        return Ok(counted.clone());
    }
    let statistics = match search.run_job(COUNT_TIME, |job| open.book.statistics(job)) {
        Ok((_, statistics)) => statistics,
        Err(error) if matches!(error.root(), Error::Stopped(_)) => {
            return Err(too_large_to_count(game));
        }
        Err(error) => return Err(error),
    };
    let counted = encoded(&json!({
        "population": statistics.population,
        "counts": statistics.counts,
    }))?;
    Ok(open.statistics.get_or_init(|| counted).clone())
}

fn too_large_to_count(game: &AnyGame) -> Error {
    wording::advised(
        Error::Refused("the table is too large to count here".into()),
        format!("run: foregone stats {}", text::shell_word(game.name())),
    )
}
