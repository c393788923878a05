//! The web server: the public API under `/api`, the explorer's pages, and what those pages ask for under `/explorer`.
//!
//! Lookups run at once, on any number of threads. Whatever is slow takes its turn in a [`Lane`], against a clock.

mod api;
mod connections;
mod explorer;
mod lane;
mod origin;
mod pages;
mod paths;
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
    middleware,
    routing::{get, post},
};
use foregone_engine::{Error, Job, Result};

use lane::{Client, Lane, Queue};

pub use origin::{Hosts, host_name};
pub use shelf::Shelf;

/// Threads that wait on tables and searches.
const BLOCKING_THREADS: usize = 32;
/// About the most memory that a batch or a game's replay takes, and the most of each that run at a time.
const BULKY_BYTES: u64 = 32 << 20;
const MOST_BULKY: u64 = 4;

pub struct Settings {
    pub hosts: Hosts,
    /// The memory for requests and replies: half for making them, and half for those in transit.
    pub request_memory: u64,
    pub search_time: Duration,
    /// How long to serve.
    pub time_limit: Option<Duration>,
}

/// What the handlers share.
struct Server {
    shelf: Shelf,
    /// What plans are weighed against.
    job: Job,
    building: Lane,
    searching: Lane,
    batches: Queue,
    /// For playing through a game's moves.
    replays: Queue,
    search_time: Duration,
    /// How many tables requests have begun to build.
    builds: AtomicUsize,
}

type Shared = axum::extract::State<Arc<Server>>;

/// Serves until the process is ended, or the time limit. The jobs are for builds and for searches.
pub fn run(listener: TcpListener, shelf: Shelf, jobs: [Job; 2], settings: Settings) -> Result<()> {
    let [building, searching] = jobs.each_ref().map(Lane::new);
    let [job, _] = jobs;
    let at_a_time = (settings.request_memory / 4 / BULKY_BYTES).clamp(1, MOST_BULKY) as usize;
    let server = Server {
        shelf,
        job,
        building,
        searching,
        batches: Queue::new(at_a_time),
        replays: Queue::new(at_a_time),
        search_time: settings.search_time,
        builds: AtomicUsize::new(0),
    };
    let threads = server.job.threads();
    let routes = Router::new()
        .route("/api/games", get(api::games))
        .route("/api/lookup", get(api::lookup).post(api::batch))
        .route("/explorer/{question}", post(explorer::answer))
        .fallback(pages::page)
        .method_not_allowed_fallback(async || reply::wrong_method())
        .layer(middleware::from_fn_with_state(
            Arc::new(settings.hosts),
            origin::guard,
        ))
        .layer(middleware::from_fn(connections::receive))
        .layer(DefaultBodyLimit::max(reply::MAX_BODY_BYTES))
        .with_state(Arc::new(server));
    let serve = || {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .max_blocking_threads(BLOCKING_THREADS)
            .enable_all()
            .build()?;
        listener.set_nonblocking(true)?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            let serving = connections::serve(listener, routes, settings.request_memory / 2);
            let _ =
                tokio::time::timeout(settings.time_limit.unwrap_or(Duration::MAX), serving).await;
            std::io::Result::Ok(())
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
        lane::blocking(move |_| work(&server)).await
    }

    /// Runs work of many steps when its turn in `queue` comes.
    async fn in_turn<T: Send + 'static>(
        self: &Arc<Self>,
        queue: &Queue,
        work: impl FnOnce(&Server, &Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let server = Arc::clone(self);
        queue.run(move |client| work(&server, client)).await
    }
}
