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
    advice,
    reply::{self, encoded, reply},
    state::{Server, Shared},
    view,
    work_queue::Client,
};
use crate::{
    game_match::{Match, Names},
    move_chooser::{self, MoveChooser},
    search::TimedSearch,
    table_cache::{OpenTables, is_not_covered},
    wording,
};

/// The limits on playing through a game's moves.
const MAX_MOVES: usize = 1000;
const REPLAY_TIME: Duration = Duration::from_secs(2);
/// The limits on following a best line.
const MAX_LINE_MOVES: usize = 200;
const LINE_TIME: Duration = Duration::from_millis(500);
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
    /// What a review calls the players, by seat.
    #[serde(default)]
    players: [String; 2],
    /// The number of the first move.
    first_number: Option<u32>,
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
        "view" => as_replay(show).await,
        "read" => as_replay(read).await,
        "edit" => as_replay(edit).await,
        "values" | "overview" => {
            let work = if topic == "values" { values } else { overview };
            let answer = at_once(work).await;
            let lacks_table = answer.as_ref().is_err_and(is_not_covered);
            if lacks_table
                && server
                    .build_if_quick(&question.game, &question.position)
                    .await?
            {
                return at_once(work).await;
            }
            answer
        }
        "search" => as_search(prove).await,
        "choice" => choice(server, question).await,
        "review" => as_search(review).await,
        "mistakes" => {
            server
                .build_if_quick(&question.game, &question.position)
                .await?;
            as_search(mistakes).await
        }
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

/// All that the page shows of a position, apart from its values.
fn show(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let game_match = question.replay(server, client)?;
    let family = server.games.catalog.family_of(game_match.game.name())?;
    view::describe(&game_match, family)
}

/// A map of many positions and their results.
fn overview(server: &Server, question: &Question) -> Result<Value> {
    let open = question.tables(server)?;
    view::overview(&open.game, &open.book, &question.position)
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
fn edit(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let spots: Vec<_> = question.spots.iter().map(String::as_str).collect();
    let game_match = question.replay(server, client)?;
    let before = game_match.position();
    let position = game_match.game.edit(before, &spots)?;
    Ok(json!({"is_changed": position.as_deref() != Some(before), "position": position}))
}

/// A table's answer, with as much of a best line as is quick to find.
fn values(server: &Server, question: &Question) -> Result<Value> {
    let mut answer = server.look_up(&question.game, &question.position, Detail::Moves)?;
    let open = question.tables(server)?;
    let deadline = Instant::now() + LINE_TIME;
    let whole = open
        .book
        .lookup_until(&answer.position, Detail::Line, Some(deadline));
    if let Some(mut line) = whole.ok().and_then(|whole| whole.best_line) {
        line.truncate(MAX_LINE_MOVES);
        answer.best_line = Some(line);
        return Ok(json!({"answer": answer}));
    }
    // The line is too long to finish, so its first moves are found one by one.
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
    let suggestion = server.suggest(&game, position)?;
    let mut commands = Vec::from_iter(suggestion.as_ref().map(|table| table.command()));
    let mut note = None;
    match &searched {
        Ok(_) => commands.push(advice::prove_command(&game, position)),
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
    let names = Names {
        players: question.players.each_ref().map(String::as_str),
        first_number: question.first_number.unwrap_or(1) as usize,
    };
    let summary = game_match.summarise(search, &open.book, server.search_time, &names)?;
    Ok(json!({"words": summary.words, "ply": summary.ply}))
}

/// Every move of a game that changed its outcome, as far back as there is time to judge.
fn mistakes(
    server: &Server,
    question: &Question,
    search: &mut TimedSearch,
    client: &Client,
) -> Result<Value> {
    let game_match = question.replay(server, client)?;
    let open = server.tables.get(&game_match.game)?;
    let review = search.review(&open.book, &game_match.record()?, server.search_time)?;
    Ok(json!({"mistakes": review.mistakes, "reviewed_from": review.reviewed_from}))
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
