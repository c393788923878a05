//! `serve`: starts the web server.

use std::{
    net::{IpAddr, TcpListener},
    time::Duration,
};

use clap::Args;
use foregone_engine::{Error, Result};
use serde_json::json;

use crate::{
    arguments,
    context::Context,
    output,
    server::{self, FolderOption, Hosts, ServedGames, Settings},
};

/// The server's memory, unless `--memory` says otherwise.
const MEMORY: u64 = 5 << 29;
/// The most memory that is set aside for requests and replies. Searches and quick builds each get
/// half of the rest.
const MAX_REQUEST_MEMORY: u64 = 512 << 20;

/// Serve the web explorer and the HTTP API
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone serve
  foregone serve --port 9000 --game graph:maze.txt
  curl 'http://127.0.0.1:8080/api/lookup?game=hex:5&position=c3+b4'")]
pub struct Serve {
    /// The port; 0 takes any free port
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets in other machines
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// Also answer requests for this host name, such as a proxy's or this machine's
    #[arg(long = "allow-host", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = server::host_name)]
    allowed_hosts: Vec<String>,
    /// Also serve this game, which may be read from a file; requests themselves cannot name files
    #[arg(long = "game", value_name = "GAME")]
    games: Vec<String>,
    /// How long one request may search
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = arguments::duration)]
    search_time: Duration,
}

impl Serve {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let games = ServedGames::new(context.catalog.clone(), context.folder.clone(), &self.games)?;
        // The two jobs have threads of their own, so that a quick build does not wait for a search.
        let building = context.job()?.clone();
        let searching = context.job_on(Some(building.threads()))?;
        let memory = if context.shared.memory.is_some() {
            building.memory()
        } else {
            building.memory().min(MEMORY)
        };
        let request_memory = MAX_REQUEST_MEMORY.min(memory / 5);
        let job_memory = (memory - request_memory) / 2;
        let refused = |cause| {
            Error::Failed(format!(
                "cannot listen on {} port {}: {cause}",
                self.host, self.port
            ))
        };
        let listener = TcpListener::bind((self.host.as_str(), self.port)).map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        let mut hosts = Hosts {
            is_public: !address.ip().is_loopback(),
            names: self.allowed_hosts.clone(),
        };
        // A name in `--host` is the server's own. An address is not added: it is allowed already,
        // and as a name it would also admit pages from its other ports, which are other sites.
        if self.host.parse::<IpAddr>().is_err() && !self.host.eq_ignore_ascii_case("localhost") {
            hosts.names.extend(server::host_name(&self.host));
        }
        let url = format!("http://{address}/");
        if context.shared.json {
            output::json(&json!({"url": url}))?;
        } else {
            output::line(format!("The explorer is at {url}"))?;
        }
        context.note(&format!(
            "It reads the tables in {}. Ctrl-C stops it.",
            context.folder.path().display()
        ));
        let is_private = !hosts.is_public && hosts.names.is_empty();
        let settings = Settings {
            folder_option: FolderOption::new(context.shared.dir.as_deref(), is_private),
            hosts,
            build_job: building.with_memory(job_memory),
            search_job: searching.with_memory(job_memory),
            request_memory,
            search_time: self.search_time,
            time_limit: context.shared.time_limit,
        };
        server::run(listener, games, settings)?;
        Ok(0)
    }
}
