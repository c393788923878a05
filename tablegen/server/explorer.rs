//! What the explorer's page asks. The page and this file change together, so none of it is a public API.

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
    Answer, AnyGame, Detail, Error, Result,
    rules::{Record, text},
};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Server, Shared,
    lane::Client,
    reply::{self, encoded, reply},
};
use crate::{opponent, remedy, sitting::Sitting, svg};

const MAX_MOVES: usize = 1000;
/// The time for playing through a game's moves, and for following a best line.
const REPLAY_TIME: Duration = Duration::from_secs(2);
const LINE_TIME: Duration = Duration::from_millis(250);
/// Counting a table's positions takes several times its size in memory.
const MOST_COUNTED_BYTES: u64 = 128 << 20;
const COUNT_TIME: Duration = Duration::from_secs(15);

/// Every question has this one form, and reads the fields that it needs.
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

pub async fn answer(State(server): Shared, topic: Option<Path<String>>, body: Bytes) -> Response {
    let answer = async {
        let question: Arc<Question> = Arc::new(reply::parse(&body)?);
        let at_once = |work: fn(&Server, &Question) -> Result<Value>| {
            let question = Arc::clone(&question);
            server.at_once(move |server| encoded(&work(server, &question)?))
        };
        let replay = |work: fn(&Server, &Question, &Client) -> Result<Value>| {
            let question = Arc::clone(&question);
            server.in_turn(&server.replays, move |server, client| {
                encoded(&work(server, &question, client)?)
            })
        };
        match topic.as_ref().map_or("", |topic| topic.as_str()) {
            "view" => replay(view).await,
            "read" => replay(read).await,
            "edit" => at_once(edit).await,
            "values" => match at_once(values).await {
                Err(error)
                    if matches!(error.root(), Error::NotCovered { .. })
                        && server.build(&question.game, &question.position).await? =>
                {
                    at_once(values).await
                }
                answer => answer,
            },
            "search" => search(&server, question).await,
            "choice" => choice(&server, question).await,
            "review" => review(&server, question).await,
            "statistics" => statistics(&server, question).await,
            _ => Err(Error::Input("the explorer has no such question".into())),
        }
    };
    reply(answer.await, &server.shelf.paths)
}

impl Question {
    fn game(&self, server: &Server) -> Result<AnyGame> {
        server.shelf.game(&self.game, &self.position)
    }

    fn sitting(&self, server: &Server, client: &Client) -> Result<Sitting> {
        let (mut sitting, started) = (
            Sitting::new(self.game(server)?, &self.position, self.seed)?,
            Instant::now(),
        );
        for (before, name) in self.moves.iter().enumerate() {
            client.check()?;
            if before == MAX_MOVES || started.elapsed() > REPLAY_TIME {
                return Err(Error::Refused(format!(
                    "the explorer follows this game for at most {before} moves"
                )));
            }
            sitting
                .play(name)
                .map_err(|cause| Error::Input(format!("move {}, {cause}", before + 1)))?;
            reply::within_limit("a position", sitting.position())?;
        }
        Ok(sitting)
    }
}

/// All that the page shows of a position but its values.
fn view(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let sitting = question.sitting(server, client)?;
    let (name, view) = (sitting.game.name(), sitting.game.view(sitting.position())?);
    let (family, picture) = (server.shelf.catalog.family_of(name)?, &view.picture);
    let turns = sitting
        .moves
        .iter()
        .map(|(seat, it)| json!({"move": it.turn.name, "player": it.turn.player, "seat": seat}));
    let gestures = picture
        .gestures
        .iter()
        .map(|gesture| json!({"move": gesture.name, "spots": gesture.spots}));
    Ok(json!({
        "game": name, "about": family.about, "has_start": sitting.game.has_start(),
        "first": sitting.first, "turns": turns.collect::<Value>(),
        "position": view.position, "to_move": view.to_move, "seat": sitting.seat(), "end": view.end,
        "moves": view.moves, "crowded": view.crowded,
        "text": picture.text, "svg": (!picture.shapes.is_empty()).then(|| svg::unstyled(picture)),
        "gestures": gestures.collect::<Value>(), "editing": picture.editing, "tools": picture.tools,
    }))
}

/// Turns what was pasted into a game, a position and moves. It may be of another size than the game on the page.
fn read(server: &Server, question: &Question, client: &Client) -> Result<Value> {
    let (name, pasted) = (&question.game, text::trim(&question.text));
    let family = server.shelf.catalog.family_of(name)?;
    let saved = family.read_record(pasted).transpose()?;
    let position = saved
        .as_ref()
        .map_or(Ok(pasted), |record| record.position(None))?;
    let open = |name: &str| {
        let game = server.shelf.game(name, position)?;
        Result::Ok((game.record(position)?, game))
    };
    let variants = name
        .find('+')
        .filter(|_| !family.reads_files())
        .map_or("", |first| &name[first..]);
    let sizeless = format!("{}{variants}", family.name);
    let (typed, game) = open(name).or_else(|first| open(&sizeless).map_err(|_| first))?;
    let record = saved.as_ref().unwrap_or(&typed);
    let kept = playable_from(&game, record, client)?;
    let moves: Vec<_> = record.turns()[kept..]
        .iter()
        .map(|turn| &turn.name)
        .collect();
    Ok(json!({"game": game.name(), "position": record.position(Some(kept))?, "moves": moves}))
}

/// The first ply after which a record is just moves, with no swap and no stones added.
fn playable_from(game: &AnyGame, record: &Record, client: &Client) -> Result<usize> {
    let turns = record.turns();
    for (ply, turn) in turns.iter().enumerate().rev() {
        client.check()?;
        let next = record.position(Some(ply + 1))?;
        if turns.len() - ply > MAX_MOVES
            || !game
                .play(&turn.position, &turn.name)
                .is_ok_and(|it| it.next == next)
        {
            return Ok(ply + 1);
        }
    }
    Ok(0)
}

fn edit(server: &Server, question: &Question) -> Result<Value> {
    let spots: Vec<_> = question.spots.iter().map(String::as_str).collect();
    Ok(json!({"position": question.game(server)?.edit(&question.position, &spots)?}))
}

/// A table's answer, with as much of a best line as is quick to find.
fn values(server: &Server, question: &Question) -> Result<Value> {
    let mut answer = server.look_up(&question.game, &question.position, Detail::Moves)?;
    let (open, started) = (
        server.shelf.tables(&question.game(server)?)?,
        Instant::now(),
    );
    let best = |answer: &Answer| answer.best_moves().next().map(String::from);
    let (mut at, mut next, mut line, mut seen) = (
        answer.position.clone(),
        best(&answer),
        Vec::new(),
        HashSet::new(),
    );
    while let Some(name) =
        next.filter(|_| started.elapsed() < LINE_TIME && line.len() < MAX_MOVES / 5)
    {
        at = open.game.play(&at, &name)?.next;
        line.push(name);
        next = open
            .book
            .lookup(&at, Detail::Moves)
            .ok()
            .and_then(|it| best(&it))
            .filter(|_| seen.insert(at.clone()));
    }
    answer.best_line = Some(line);
    Ok(json!({"answer": answer}))
}

/// What can be proved in the time, and the commands that would go further.
async fn search(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    let shared = Arc::clone(server);
    let work = server.searching.run(move |thinker, _| {
        let (game, position) = (question.game(&shared)?, &question.position);
        let book = &shared.shelf.tables(&game)?.book;
        let searched = thinker.within(book, Some(shared.search_time), |searcher, job| {
            searcher.prove(position, true, job)
        });
        let typed = if game.view("").is_ok_and(|start| start.position == *position) {
            ""
        } else {
            position
        };
        let solve = shared
            .remedy(&game, position)?
            .map(|remedy| remedy.command());
        let commands: Vec<_> = solve
            .into_iter()
            .chain(
                searched
                    .is_ok()
                    .then(|| remedy::prove_command(&game, typed)),
            )
            .collect();
        let note = searched
            .as_ref()
            .err()
            .map(|error| shared.shelf.paths.message(error));
        encoded(&json!({"answer": searched.ok(), "note": note, "commands": commands}))
    });
    work.await
}

/// The program's move, or with no level a hint.
async fn choice(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    server.build(&question.game, &question.position).await?;
    let (asked, mut random) = (
        Arc::clone(&question),
        ChaCha8Rng::seed_from_u64(question.seed),
    );
    let listed = move |server: &Server| {
        let open = server.shelf.tables(&asked.game(server)?)?;
        Ok((
            opponent::from_table(&open.book, &asked.position, &mut random),
            open,
            random,
        ))
    };
    let (listed, open, mut random) = server.at_once(listed).await?;
    let (shared, asked, game) = (Arc::clone(server), Arc::clone(&question), open.game.clone());
    let best = match listed {
        Some(best) => best,
        None => {
            let think = move |thinker: &mut _, _: &_| {
                opponent::from_search(
                    thinker,
                    &shared.shelf.tables(&open.game)?.book,
                    &asked.position,
                    shared.search_time,
                )
            };
            server.searching.run(think).await?
        }
    };
    let level = question.level.unwrap_or(opponent::PERFECT);
    server
        .at_once(move |_| {
            encoded(&opponent::graded(
                best,
                level,
                &game,
                &question.position,
                &mut random,
            )?)
        })
        .await
}

/// Where a finished game was lost.
async fn review(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    let shared = Arc::clone(server);
    let work = server.searching.run(move |thinker, client| {
        let sitting = question.sitting(&shared, client)?;
        let book = &shared.shelf.tables(&sitting.game)?.book;
        let (words, ply) = sitting.look_back(thinker, book, shared.search_time)?;
        encoded(&json!({"words": words, "ply": ply}))
    });
    work.await
}

async fn statistics(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    let open = server
        .at_once(move |server| server.shelf.tables(&question.game(server)?))
        .await?;
    if let Some(counted) = open.statistics.get() {
        return Ok(counted.clone());
    }
    let command = format!("foregone stats {}", text::shell_word(open.game.name()));
    let too_large = Error::Refused(format!(
        "the table is too large to count here; run: {command}"
    ));
    if open.largest_table_bytes() > MOST_COUNTED_BYTES {
        return Err(too_large);
    }
    let shared = Arc::clone(server);
    let work = server.searching.run_afresh(move |thinker| {
        let open = shared.shelf.tables(&open.game)?;
        if let Some(counted) = open.statistics.get() {
            return Ok(counted.clone());
        }
        let census = match thinker.timed(Some(COUNT_TIME), |job| open.book.statistics(job)) {
            Err(Error::Stopped(_)) => return Err(too_large),
            census => census?.1,
        };
        let counted = encoded(&json!({"population": census.population, "counts": census.counts}))?;
        Ok(open.statistics.get_or_init(|| counted).clone())
    });
    work.await
}
