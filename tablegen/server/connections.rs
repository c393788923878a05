//! Accepts connections, and keeps clients that send or read too slowly from using up the server's
//! sockets or memory.
//!
//! At any time either the server is working for a connection, or it is waiting for the client: to
//! send a request, or to take a reply. Every wait has a deadline. When room runs out before that,
//! the longest wait is ended first.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    Router,
    body::{Body, Bytes, HttpBody},
    extract::{Extension, FromRequest, Request},
    middleware::Next,
    response::Response,
};
use hyper::{
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use parking_lot::{Mutex, MutexGuard};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{Notify, OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use super::reply;

const MAX_CONNECTIONS: usize = 512;
/// How long a client may take to send a request's head. For a body or a reply it gets this and time
/// for the bytes.
const CLIENT_TIMEOUT: Duration = Duration::from_secs(10);
const SLOWEST_BYTES_PER_SECOND: u64 = 100_000;
/// The longest head of a request. It has room for a name and a position with every byte escaped.
const MAX_HEAD_BYTES: usize = 128 << 10;
/// A body or a reply up to this size is not counted against the memory.
const SMALL_BYTES: u64 = 64 << 10;
const TICK: Duration = Duration::from_millis(250);

/// A wait for a client.
struct Wait {
    since: Instant,
    deadline: Instant,
    /// The body or the reply that is held meanwhile, if it is large.
    bytes: u64,
    close: Arc<Notify>,
}

/// All the waits, and the limit on the bytes that they hold.
struct Waits {
    by_connection: Mutex<HashMap<u64, Wait>>,
    max_bytes: u64,
}

impl Waits {
    fn lock(&self) -> MutexGuard<'_, HashMap<u64, Wait>> {
        self.by_connection.lock()
    }

    fn end_overdue(&self) {
        let now = Instant::now();
        for (_, wait) in self.lock().extract_if(|_, wait| wait.deadline <= now) {
            wait.close.notify_one();
        }
    }

    /// Ends the longest of the waits that hold at least this many bytes.
    fn end_longest(&self, least_bytes: u64) {
        let mut waits = self.lock();
        let longest = waits
            .iter()
            .filter(|(_, wait)| wait.bytes >= least_bytes)
            .min_by_key(|(_, wait)| wait.since);
        if let Some((&id, _)) = longest
            && let Some(wait) = waits.remove(&id)
        {
            wait.close.notify_one();
        }
    }

    fn bytes(&self) -> u64 {
        self.lock().values().map(|wait| wait.bytes).sum()
    }
}

/// One client's connection.
#[derive(Clone)]
pub struct Connection {
    id: u64,
    waits: Arc<Waits>,
    close: Arc<Notify>,
}

impl Connection {
    /// Starts to wait for the client, who has this many bytes to send or to take.
    fn begin_wait(&self, bytes: u64) {
        let since = Instant::now();
        let deadline =
            since + CLIENT_TIMEOUT + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND);
        // One reply always fits, however large.
        let bytes = if bytes > SMALL_BYTES {
            bytes.min(self.waits.max_bytes)
        } else {
            0
        };
        self.waits.lock().insert(
            self.id,
            Wait {
                since,
                deadline,
                bytes,
                close: Arc::clone(&self.close),
            },
        );
        while bytes > 0 && self.waits.bytes() > self.waits.max_bytes {
            self.waits.end_longest(1);
        }
    }

    fn end_wait(&self) {
        self.waits.lock().remove(&self.id);
    }

    /// Serves the connection. When it closes, the handler of any pending request is dropped, which
    /// stops its work.
    async fn serve(self, stream: TcpStream, routes: Router, _place: OwnedSemaphorePermit) {
        let _ = stream.set_nodelay(true);
        let routes = TowerToHyperService::new(routes);
        let service = service_fn(|mut request: Request<_>| {
            request.extensions_mut().insert(self.clone());
            routes.call(request)
        });
        let serving = http1::Builder::new()
            .max_buf_size(MAX_HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        tokio::select! {
            _ = serving => {}
            () = self.close.notified() => {}
        }
        self.end_wait();
    }
}

/// Reads a request's whole body before its handler runs, so that a handler never waits for a
/// client.
pub async fn receive(
    Extension(connection): Extension<Connection>,
    request: Request,
    next: Next,
) -> Response {
    let (head, mut body) = request.into_parts();
    if !body.is_end_stream() {
        let limit = reply::MAX_BODY_BYTES as u64;
        connection.begin_wait(body.size_hint().upper().unwrap_or(limit).min(limit));
        match Bytes::from_request(Request::from_parts(head.clone(), body), &()).await {
            Ok(bytes) => body = Body::from(bytes),
            Err(rejection) => return reply::unreadable(&rejection),
        }
    }
    connection.end_wait();
    let response = next.run(Request::from_parts(head, body)).await;
    connection.begin_wait(response.body().size_hint().lower());
    response
}

/// Serves for ever. `routes` must have [`receive`] as a layer. `max_bytes` bounds the bodies and
/// replies in transit.
pub async fn serve(listener: TcpListener, routes: Router, max_bytes: u64) {
    let waits = Arc::new(Waits {
        by_connection: Mutex::default(),
        max_bytes,
    });
    // Half of the files that the process may open are left for tables.
    let limit = crate::system::max_open_files().map_or(MAX_CONNECTIONS, |files| {
        (files / 2).clamp(1, MAX_CONNECTIONS)
    });
    let places = Arc::new(Semaphore::new(limit));
    for id in 0.. {
        waits.end_overdue();
        let stream = match timeout(TICK, listener.accept()).await {
            Ok(Ok((stream, _))) => stream,
            Ok(Err(_)) => {
                // The system may be out of sockets, and would then fail again at once.
                tokio::time::sleep(TICK / 10).await;
                continue;
            }
            Err(_) => continue,
        };
        let place = loop {
            if places.available_permits() == 0 {
                waits.end_longest(0);
            }
            if let Ok(Ok(place)) = timeout(TICK, Arc::clone(&places).acquire_owned()).await {
                break place;
            }
        };
        let connection = Connection {
            id,
            waits: Arc::clone(&waits),
            close: Arc::default(),
        };
        connection.begin_wait(0);
        tokio::spawn(connection.serve(stream, routes.clone(), place));
    }
}
