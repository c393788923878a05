//! The public API: the games, and lookups one at a time or in a batch.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    body::Bytes,
    extract::{Extension, Query, State, rejection::QueryRejection},
    response::Response,
};
use foregone_engine::{Detail, Error, Result, Table, entry::Family, rules::Label};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    games::ServedGames,
    guard::MayBuild,
    reply::{self, reply},
    state::{Server, Shared},
    work_queue::Client,
};
use crate::{
    origin::Origin,
    output::{self, Subject},
    table_cache::is_not_covered,
};

/// The limits of a batch: its positions, the time to answer them, and the size of the reply.
const MAX_BATCH: usize = 10_000;
const MAX_BATCH_TIME: Duration = Duration::from_secs(10);
const MAX_BATCH_BYTES: usize = 32 << 20;

/// The query of one lookup. An unknown field is an error, or a misspelt `position` would be
/// answered with the start.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct One {
    game: String,
    #[serde(default)]
    position: String,
    moves: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    game: String,
    positions: Vec<String>,
    moves: Option<bool>,
}

fn detail(moves: Option<bool>) -> Detail {
    if moves == Some(false) {
        Detail::Result
    } else {
        Detail::Moves
    }
}

/// `GET /api/lookup`: the answer for one position.
pub async fn lookup(
    State(server): Shared,
    Extension(may_build): Extension<MayBuild>,
    query: std::result::Result<Query<One>, QueryRejection>,
) -> Response {
    let answer = match query {
        Ok(Query(one)) => answer_one(&server, Arc::new(one), may_build).await,
        Err(rejection) => Err(Error::Input(rejection.body_text())),
    };
    reply(answer, &server.games.paths)
}

async fn answer_one(
    server: &Arc<Server>,
    one: Arc<One>,
    MayBuild(may_build): MayBuild,
) -> Result<Vec<u8>> {
    let look_up = || {
        let one = Arc::clone(&one);
        server.at_once(move |server| {
            let answer = server.look_up(&one.game, &one.position, detail(one.moves))?;
            reply::encoded(&answer)
        })
    };
    let answer = look_up().await;
    let lacks_table = answer.as_ref().is_err_and(is_not_covered);
    if lacks_table && may_build && server.build_if_quick(&one.game, &one.position).await? {
        return look_up().await;
    }
    answer
}

/// `POST /api/lookup`: a list with an answer or an error for each position.
pub async fn batch(State(server): Shared, body: Bytes) -> Response {
    reply(answer_batch(&server, &body).await, &server.games.paths)
}

/// A quick table is built for the first position alone.
async fn answer_batch(server: &Arc<Server>, body: &[u8]) -> Result<Vec<u8>> {
    let batch: Arc<Batch> = Arc::new(reply::parse(body)?);
    if batch.positions.len() > MAX_BATCH {
        return Err(Error::Refused(format!(
            "a batch may have at most {MAX_BATCH} positions"
        )));
    }
    let asked = Arc::clone(&batch);
    let lacks_table = server.at_once(move |server| first_lacks_table(server, &asked));
    if lacks_table.await? {
        server
            .build_if_quick(&batch.game, &batch.positions[0])
            .await?;
    }
    let answers = server.in_turn(&server.batches, move |server, client| {
        answer_all(server, &batch, client)
    });
    answers.await
}

/// Whether no table covers a batch's first position. It fails if the game's name is wrong.
fn first_lacks_table(server: &Server, batch: &Batch) -> Result<bool> {
    server.games.check_name(&batch.game)?;
    let Some(first) = batch.positions.first() else {
        return Ok(false);
    };
    let answer = server.look_up(&batch.game, first, Detail::Result);
    Ok(answer.as_ref().is_err_and(is_not_covered))
}

fn answer_all(server: &Server, batch: &Batch, client: &Client) -> Result<Vec<u8>> {
    let started = Instant::now();
    let mut bytes = b"[".to_vec();
    for (index, position) in batch.positions.iter().enumerate() {
        client.check()?;
        if started.elapsed() > MAX_BATCH_TIME || bytes.len() > MAX_BATCH_BYTES {
            return Err(Error::Refused(format!(
                "the answers to a batch may take {MAX_BATCH_TIME:?} and {} MiB, \
                 which ran out at position {index}",
                MAX_BATCH_BYTES >> 20
            )));
        }
        if index > 0 {
            bytes.push(b',');
        }
        match server.look_up(&batch.game, position, detail(batch.moves)) {
            Ok(answer) => output::add_json(&answer, &mut bytes)?,
            Err(error) => {
                let subject = Subject::Question(Origin::of_line(index + 1));
                let failure = server.games.paths.failure(&error).about(subject);
                output::add_json(&failure, &mut bytes)?;
            }
        }
    }
    bytes.extend(b"]\n");
    Ok(bytes)
}

/// `GET /api/games`: each family of games, with its tables.
pub async fn games(State(server): Shared) -> Response {
    let list = server.at_once(|server| list_families(&server.games)).await;
    reply(list, &server.games.paths)
}

fn list_families(games: &ServedGames) -> Result<Vec<u8>> {
    let files = games.folder.files()?;
    let mut families = Vec::new();
    for family in games.catalog.families() {
        families.push(describe_family(games, family, &files));
    }
    reply::encoded(&Value::Array(families))
}

fn describe_family(
    games: &ServedGames,
    family: &Family,
    files: &[(PathBuf, Option<Label>)],
) -> Value {
    let is_member = |name: &str| {
        let found = games.catalog.family_of(name);
        found.is_ok_and(|found| found.name == family.name)
    };
    let served: Value = games
        .named
        .iter()
        .map(|named| named.public.as_str())
        .filter(|name| is_member(name))
        .collect();
    let mut tables = Vec::new();
    for (path, label) in files {
        // A table of a game from a file is listed only if that game is served.
        if let Some(label) = label
            && is_member(&label.game)
            && games.game(&label.game, "").is_ok()
        {
            tables.push(describe_table(games, path, label));
        }
    }
    json!({
        "name": family.name,
        "about": family.about,
        "example": {"game": family.example[0], "position": family.example[1]},
        "reads_files": family.reads_files(),
        "served": served,
        "tables": Value::Array(tables),
    })
}

fn describe_table(games: &ServedGames, path: &Path, label: &Label) -> Value {
    let mut object = json!(label);
    match Table::open(path) {
        Ok(table) => {
            object["bytes"] = table.bytes().into();
            object["sha256"] = table.sha256().into();
        }
        Err(error) => object["error"] = games.paths.message(&error).into(),
    }
    object
}
