//! The public API: the games, and lookups one at a time or in a batch.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use axum::{
    body::Bytes,
    extract::{Extension, Query, State, rejection::QueryRejection},
    response::Response,
};
use foregone_engine::{Answer, AnyGame, Detail, Error, Result, Table, entry::Family};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Server, Shared,
    lane::Client,
    origin::MayBuild,
    reply::{self, reply},
};
use crate::{
    answers, output,
    remedy::{self, Remedy},
};

const MAX_BATCH: usize = 10_000;
const MAX_BATCH_TIME: Duration = Duration::from_secs(10);
const MAX_BATCH_BYTES: usize = 32 << 20;
/// How many tables the requests to one server may build, and how long one may take if its plan was wrong.
const MOST_BUILDS: usize = 200;
const BUILD_TIME: Duration = Duration::from_secs(5);

/// A misspelt `position` must not be answered with the start.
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

impl Server {
    /// Answers from the tables that there are.
    pub(super) fn look_up(&self, name: &str, position: &str, detail: Detail) -> Result<Answer> {
        let game = self.shelf.game(name, position)?;
        match self.shelf.tables(&game)?.book.lookup(position, detail) {
            Err(uncovered @ Error::NotCovered { .. }) => Err(remedy::advice(
                uncovered,
                self.remedy(&game, position)?.as_ref(),
                &game,
                position,
            )),
            answer => answer,
        }
    }

    pub(super) fn remedy(&self, game: &AnyGame, position: &str) -> Result<Option<Remedy>> {
        let tried = self.shelf.tables(game)?.book.tables();
        Remedy::find(
            &self.shelf.catalog,
            &self.shelf.folder,
            &tried,
            game,
            position,
            &self.job,
        )
    }

    /// Builds a table for a position that none covers, if a complete one is quick. Says whether it did.
    pub(super) async fn build(self: &Arc<Self>, name: &str, position: &str) -> Result<bool> {
        let (name, position) = (name.to_owned(), position.to_owned());
        let find = move |server: &Server| {
            let game = server.shelf.game(&name, &position)?;
            Ok((server.remedy(&game, &position)?, game))
        };
        let (remedy, game) = self.at_once(find).await?;
        let Some(remedy) = remedy.filter(|remedy| remedy.is_quick() && remedy.label.from.is_none())
        else {
            return Ok(false);
        };
        let server = Arc::clone(self);
        let build = self.building.run(move |thinker, _| {
            let folder = &server.shelf.folder;
            if !folder.path_of(&remedy.label).exists()
                && server.builds.fetch_add(1, Ordering::Relaxed) >= MOST_BUILDS
            {
                return Ok(false);
            }
            // A folder that cannot be written to is no fault of the request's.
            let built = thinker
                .timed(Some(BUILD_TIME), |job| {
                    folder.solve(&remedy.game, &remedy.label, job)
                })
                .is_ok();
            server.shelf.reopen(&game).map(|_| built)
        });
        build.await
    }
}

pub async fn lookup(
    State(server): Shared,
    Extension(MayBuild(may_build)): Extension<MayBuild>,
    query: std::result::Result<Query<One>, QueryRejection>,
) -> Response {
    let answer = async {
        let one = Arc::new(
            query
                .map_err(|rejection| Error::Input(rejection.body_text()))?
                .0,
        );
        let attempt = || {
            let one = Arc::clone(&one);
            server.at_once(move |server| {
                reply::encoded(&server.look_up(&one.game, &one.position, detail(one.moves))?)
            })
        };
        match attempt().await {
            Err(error)
                if matches!(error.root(), Error::NotCovered { .. })
                    && may_build
                    && server.build(&one.game, &one.position).await? =>
            {
                attempt().await
            }
            answer => answer,
        }
    };
    reply(answer.await, &server.shelf.paths)
}

/// A list with an answer or an error for each position. A quick table is built for the first position alone.
pub async fn batch(State(server): Shared, body: Bytes) -> Response {
    let answers = async {
        let batch: Arc<Batch> = Arc::new(reply::parse(&body)?);
        if batch.positions.len() > MAX_BATCH {
            return Err(Error::Refused(format!(
                "a batch may have at most {MAX_BATCH} positions"
            )));
        }
        let asked = Arc::clone(&batch);
        let lacks_table = move |server: &Server| {
            server.shelf.check_name(&asked.game)?;
            let first = asked
                .positions
                .first()
                .map(|first| server.look_up(&asked.game, first, Detail::Result));
            Ok(
                matches!(first, Some(Err(error)) if matches!(error.root(), Error::NotCovered { .. })),
            )
        };
        if server.at_once(lacks_table).await? {
            server.build(&batch.game, &batch.positions[0]).await?;
        }
        server
            .in_turn(&server.batches, move |server, client| {
                answer_all(server, &batch, client)
            })
            .await
    };
    reply(answers.await, &server.shelf.paths)
}

fn answer_all(server: &Server, batch: &Batch, client: &Client) -> Result<Vec<u8>> {
    let (mut bytes, started) = (b"[".to_vec(), Instant::now());
    for (before, position) in batch.positions.iter().enumerate() {
        client.check()?;
        if started.elapsed() > MAX_BATCH_TIME || bytes.len() > MAX_BATCH_BYTES {
            return Err(Error::Refused(format!(
                "the answers to a batch may take {MAX_BATCH_TIME:?} and {} MiB, which ran out at position {before}",
                MAX_BATCH_BYTES >> 20
            )));
        }
        bytes.extend((before > 0).then_some(b','));
        match server.look_up(&batch.game, position, detail(batch.moves)) {
            Ok(answer) => output::add_json(&answer, &mut bytes)?,
            Err(error) => {
                let message = server.shelf.paths.message(&error);
                output::add_json(
                    &answers::failure(before + 1, error.code(), &message),
                    &mut bytes,
                )?;
            }
        }
    }
    bytes.extend(b"]\n");
    Ok(bytes)
}

pub async fn games(State(server): Shared) -> Response {
    let list = |server: &Server| {
        let (shelf, files) = (&server.shelf, server.shelf.folder.files()?);
        let family = |family: &Family| {
            let is_member = |name: &str| {
                shelf
                    .catalog
                    .family_of(name)
                    .is_ok_and(|of| of.name == family.name)
            };
            let table = |(path, label): &(_, Option<foregone_engine::table::Label>)| {
                let label = label.as_ref().filter(|label| is_member(&label.game))?;
                let mut table = json!(label);
                match Table::open(path) {
                    Ok(open) => {
                        (table["bytes"], table["sha256"]) =
                            (open.bytes().into(), open.sha256().into())
                    }
                    Err(error) => table["error"] = shelf.paths.message(&error).into(),
                }
                shelf.game(&label.game, "").is_ok().then_some(table)
            };
            let example = json!({"game": family.example[0], "position": family.example[1]});
            let named: Vec<_> = shelf
                .named
                .iter()
                .map(|named| &named.public)
                .filter(|name| is_member(name))
                .collect();
            let tables: Vec<Value> = files.iter().filter_map(table).collect();
            json!({
                "name": family.name, "about": family.about, "example": example,
                "reads_files": family.reads_files(), "served": named, "tables": tables,
            })
        };
        reply::encoded(
            &shelf
                .catalog
                .families()
                .iter()
                .map(family)
                .collect::<Vec<_>>(),
        )
    };
    reply(server.at_once(list).await, &server.shelf.paths)
}
