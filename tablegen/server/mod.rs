//! The web server: the public API under `/api`, the explorer's pages, and what those pages ask for under `/explorer`.
//!
//! Lookups run at once, on any number of threads. Whatever is slow takes its turn in a [`Lane`], against a clock.

mod api;
mod explorer;
mod lane;
mod pages;
mod reply;
mod shelf;

use std::{
    net::TcpListener,
    sync::{Arc, atomic::AtomicUsize},
    time::Duration,
};

use axum::{
    Router,
    extract::DefaultBodyLimit,
    routing::{get, post},
    serve::ListenerExt,
};
use foregone_engine::{Error, Job, Result};
use lane::Lane;
pub use shelf::Shelf;

/// Threads that wait on tables and searches.
const BLOCKING_THREADS: usize = 32;

/// What the handlers share.
struct Server {
    shelf: Shelf,
    /// What plans are weighed against.
    job: Job,
    building: Lane,
    searching: Lane,
    search_time: Duration,
    /// How many tables requests have begun to build.
    builds: AtomicUsize,
}

type Shared = axum::extract::State<Arc<Server>>;

/// Serves until the process is ended, or for as long as `limit`.
pub fn run(
    listener: TcpListener,
    shelf: Shelf,
    jobs: [Job; 2],
    search_time: Duration,
    limit: Option<Duration>,
) -> Result<()> {
    let [building, searching] = jobs.each_ref().map(Lane::new);
    let [job, _] = jobs;
    let server = Server { shelf, job, building, searching, search_time, builds: AtomicUsize::new(0) };
    let routes = Router::new()
        .route("/api/games", get(api::games))
        .route("/api/lookup", get(api::lookup).post(api::batch))
        .route("/explorer/{question}", post(explorer::answer))
        .fallback(pages::page)
        .method_not_allowed_fallback(async || reply::wrong_method())
        .layer(DefaultBodyLimit::max(reply::MAX_BODY_BYTES))
        .with_state(Arc::new(server));
    let serve = || {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().max_blocking_threads(BLOCKING_THREADS).enable_all().build()?;
        listener.set_nonblocking(true)?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)));
            let serving = axum::serve(listener, routes).into_future();
            tokio::time::timeout(limit.unwrap_or(Duration::MAX), serving).await.unwrap_or(Ok(()))
        })
    };
    serve().map_err(|cause| Error::Failed(format!("the server has failed: {cause}")))
}

impl Server {
    /// Runs `work` off the threads that serve connections, since even a lookup may wait for the disk.
    async fn at_once<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Server) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let server = Arc::clone(self);
        lane::blocking(move || work(&server)).await
    }
}
