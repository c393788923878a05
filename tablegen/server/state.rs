//! What the handlers share, and the lookups and builds that both the API and the explorer need.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use foregone_engine::{Answer, AnyGame, Detail, Job, Result};

use super::{
    advice::FolderOption,
    games::ServedGames,
    work_queue::{self, Client, JobQueue, WorkQueue},
};
use crate::{
    search::TimedSearch,
    suggestion::{self, BuildSuggestion},
    table_cache::{OpenTables, Source, TableCache, is_not_covered},
};

/// How many tables the requests to one server may build.
const MAX_BUILDS: usize = 200;
/// How long a build may take, in case its estimate was wrong.
const BUILD_TIME: Duration = Duration::from_secs(5);
/// About the most memory that one batch or one replay of a game takes.
const BULK_BYTES: u64 = 32 << 20;
/// The most batches, and the most replays, that run at a time.
const MAX_BULK_REQUESTS: u64 = 4;

/// The extractor by which a handler gets the server.
pub type Shared = axum::extract::State<Arc<Server>>;

/// The state of a running server.
pub struct Server {
    pub games: ServedGames,
    pub folder_option: FolderOption,
    pub tables: TableCache,
    /// The job for builds, which their estimates are checked against.
    build_job: Job,
    builds: JobQueue,
    /// How many tables requests have begun to build.
    builds_begun: AtomicUsize,
    searches: JobQueue,
    pub search_time: Duration,
    pub batches: WorkQueue,
    /// For playing through a game's moves.
    pub replays: WorkQueue,
}

impl Server {
    /// `work_memory` is for the batches and the replays that are running.
    pub fn new(
        games: ServedGames,
        folder_option: FolderOption,
        build_job: Job,
        search_job: &Job,
        search_time: Duration,
        work_memory: u64,
    ) -> Server {
        let at_a_time = (work_memory / 2 / BULK_BYTES).clamp(1, MAX_BULK_REQUESTS) as usize;
        Server {
            tables: TableCache::new(Source::WatchedFolder(games.folder.clone())),
            games,
            folder_option,
            builds: JobQueue::new(&build_job),
            build_job,
            builds_begun: AtomicUsize::new(0),
            searches: JobQueue::new(search_job),
            search_time,
            batches: WorkQueue::new(at_a_time),
            replays: WorkQueue::new(at_a_time),
        }
    }

    /// Runs `work` at once, but off the threads that serve connections, since even a lookup may
    /// wait for the disk.
    pub async fn at_once<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Server) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let server = Arc::clone(self);
        work_queue::run_now(move |_| work(&server)).await
    }

    /// Runs work of many steps when its turn in `queue` comes.
    pub async fn in_turn<T: Send + 'static>(
        self: &Arc<Self>,
        queue: &WorkQueue,
        work: impl FnOnce(&Server, &Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let server = Arc::clone(self);
        queue.run(move |client| work(&server, client)).await
    }

    /// Runs `work` when its turn to search comes.
    pub async fn with_search<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Server, &mut TimedSearch, &Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let server = Arc::clone(self);
        let turn = self
            .searches
            .run(move |search, client| work(&server, search, client));
        turn.await
    }

    /// The game that a request names, and its tables as they are now.
    pub fn open(&self, name: &str, position: &str) -> Result<Arc<OpenTables>> {
        self.tables.get(&self.games.game(name, position)?)
    }

    /// Answers from the existing tables. If none covers the position, the error says what to run.
    pub fn look_up(&self, name: &str, position: &str, detail: Detail) -> Result<Answer> {
        let game = self.games.game(name, position)?;
        match self.tables.get(&game)?.book.lookup(position, detail) {
            Err(error) if is_not_covered(&error) => {
                let suggestion = self.suggest(&game, position)?;
                Err(suggestion::advise(
                    error,
                    suggestion.as_ref(),
                    &game,
                    position,
                ))
            }
            answer => answer,
        }
    }

    /// A table that could be built to answer a position.
    pub fn suggest(&self, game: &AnyGame, position: &str) -> Result<Option<BuildSuggestion>> {
        let tried = self.tables.get(game)?.book.tables();
        BuildSuggestion::find(
            &self.games.catalog,
            &self.games.folder,
            &tried,
            game,
            position,
            &self.build_job,
        )
    }

    /// Builds a complete table for a position that none covers, if that is quick. Returns whether
    /// it did.
    pub async fn build_if_quick(self: &Arc<Self>, name: &str, position: &str) -> Result<bool> {
        let name = name.to_owned();
        let position = position.to_owned();
        let suggest = move |server: &Server| {
            let game = server.games.game(&name, &position)?;
            Ok((server.suggest(&game, &position)?, game))
        };
        let (Some(suggestion), game) = self.at_once(suggest).await? else {
            return Ok(false);
        };
        if !suggestion.is_quick() || suggestion.label.from.is_some() {
            return Ok(false);
        }
        let server = Arc::clone(self);
        let turn = self
            .builds
            .run(move |search, _| server.build(&game, &suggestion, search));
        turn.await
    }

    fn build(
        &self,
        game: &AnyGame,
        suggestion: &BuildSuggestion,
        search: &TimedSearch,
    ) -> Result<bool> {
        let folder = &self.games.folder;
        let is_new = !folder.path_of(&suggestion.label).exists();
        if is_new && self.builds_begun.fetch_add(1, Ordering::Relaxed) >= MAX_BUILDS {
            return Ok(false);
        }
        let solved = search.run_job(BUILD_TIME, |job| {
            folder.solve(&suggestion.game, &suggestion.label, job)
        });
        self.tables.reopen(game)?;
        // A failure is not passed on: a folder that cannot be written is no fault of the request.
        Ok(solved.is_ok())
    }
}
