//! `serve`

use std::{net::TcpListener, time::Duration};

use clap::Args;
use foregone_engine::{Error, Result};
use serde_json::json;

use crate::{
    arguments,
    context::Context,
    output,
    server::{self, Shelf},
};

/// What the server's searches and quick builds may each hold, unless `--memory` says otherwise.
const MEMORY: u64 = 1 << 30;

/// Serve the web explorer and the HTTP API
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone serve
  foregone serve --port 9000 --game graph:maze.txt
  curl 'http://127.0.0.1:8080/api/lookup?game=hex:5&position=c3+b4'")]
pub struct Serve {
    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets in other machines
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// Also serve this game, which may be read from a file; no request can name one
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<String>,
    /// How long one request may search
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = arguments::duration)]
    search_time: Duration,
}

impl Serve {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let shelf = Shelf::new(context.catalog.clone(), context.folder.clone(), &self.games)?;
        // The two jobs have threads of their own, so that a quick build does not wait for a search.
        let memory = context.shared.memory.map_or(MEMORY.min(context.job()?.memory() / 2), |memory| memory / 2);
        let job = || Result::Ok(context.job_on(Some(context.job()?.threads()))?.with_memory(memory));
        let jobs = [job()?, job()?];
        let refused = |cause| Error::Failed(format!("cannot listen on {} port {}: {cause}", self.host, self.port));
        let listener = TcpListener::bind((self.host.as_str(), self.port)).map_err(refused)?;
        let url = format!("http://{}/", listener.local_addr().map_err(refused)?);
        match context.shared.json {
            true => output::json(&json!({"url": url}))?,
            false => output::line(format_args!("The explorer is at {url}"))?,
        }
        context.note(&format!("It reads the tables in {}. Ctrl-C stops it.", context.folder.path().display()));
        server::run(listener, shelf, jobs, self.search_time, context.shared.time_limit).map(|()| 0)
    }
}
