//! The web server. It has the public API under `/api`, the explorer's pages, and what those pages
//! ask for under `/explorer`.
//!
//! Lookups run at once, on any number of threads. Slow work waits for its turn in a work queue,
//! and has a time limit.

mod advice;
mod api;
mod connections;
mod explorer;
mod games;
mod guard;
mod pages;
mod paths;
mod reply;
mod state;
mod work_queue;

use std::{io, net::TcpListener, sync::Arc, time::Duration};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    middleware,
    routing::{get, post},
};
use foregone_engine::{Error, Job, Result};

use state::Server;

pub use advice::FolderOption;
pub use games::ServedGames;
pub use guard::{Hosts, host_name};

/// The most threads that wait on tables and searches.
const BLOCKING_THREADS: usize = 32;

/// A server's names and limits.
pub struct Settings {
    pub hosts: Hosts,
    pub folder_option: FolderOption,
    /// The job for building quick tables.
    pub build_job: Job,
    pub search_job: Job,
    /// The memory for requests and replies: half for making them, and half for those in transit.
    pub request_memory: u64,
    /// How long one request may search.
    pub search_time: Duration,
    /// How long to serve.
    pub time_limit: Option<Duration>,
}

/// Serves until the time limit, or until the process is ended.
pub fn run(listener: TcpListener, games: ServedGames, settings: Settings) -> Result<()> {
    serve(listener, games, settings)
        .map_err(|cause| Error::Failed(format!("the server has failed: {cause}")))
}

fn serve(listener: TcpListener, games: ServedGames, settings: Settings) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(settings.build_job.threads())
        .max_blocking_threads(BLOCKING_THREADS)
        .enable_all()
        .build()?;
    let half_memory = settings.request_memory / 2;
    let server = Server::new(
        games,
        settings.folder_option,
        settings.build_job,
        &settings.search_job,
        settings.search_time,
        half_memory,
    );
    let routes = routes(server, settings.hosts);
    let time_limit = settings.time_limit.unwrap_or(Duration::MAX);
    listener.set_nonblocking(true)?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let serving = connections::serve(listener, routes, half_memory);
        // Reaching the time limit is the normal way to end.
        let _ = tokio::time::timeout(time_limit, serving).await;
        Ok(())
    })
}

fn routes(server: Server, hosts: Hosts) -> Router {
    Router::new()
        .route("/api/games", get(api::games))
        .route("/api/lookup", get(api::lookup).post(api::batch))
        .route("/explorer/{question}", post(explorer::answer))
        .fallback(pages::page)
        .method_not_allowed_fallback(async || reply::wrong_method())
        .layer(middleware::from_fn_with_state(
            Arc::new(hosts),
            guard::guard,
        ))
        .layer(middleware::from_fn(connections::receive))
        .layer(DefaultBodyLimit::max(reply::MAX_BODY_BYTES))
        .with_state(Arc::new(server))
}
