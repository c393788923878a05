//! Measures `serve`: lookups in `hex:6` with all moves, over 64 connections on loopback, alone and
//! beside a search.
//!
//! `cargo bench --bench server`. The load comes from this process, which shares the machine with
//! the server.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

const PROGRAM: &str = env!("CARGO_BIN_EXE_foregone");
const CONNECTIONS: usize = 64;
const ROUND: Duration = Duration::from_secs(4);

/// A request, and text that its reply must contain.
struct Case {
    request: String,
    expected: String,
}

impl Case {
    /// The lookup of a row of `export`.
    fn of_row(row: &str) -> Case {
        let cells: Vec<_> = row.split(',').collect();
        let position = cells[1].replace(' ', "+");
        Case {
            request: format!(
                "GET /api/lookup?game=hex:6&position={position} HTTP/1.1\r\nHost: localhost\r\n\r\n"
            ),
            expected: format!(r#""outcome":"{}","basis""#, cells[3]),
        }
    }

    /// Sends the request, and checks the reply.
    fn ask(&self, stream: &mut BufReader<TcpStream>) {
        stream.get_mut().write_all(self.request.as_bytes()).unwrap();
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(stream.read_line(&mut head).unwrap() > 0);
        }
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .unwrap();
        let mut body = String::new();
        stream
            .take(length.parse().unwrap())
            .read_to_string(&mut body)
            .unwrap();
        assert!(
            head.starts_with("HTTP/1.1 200") && body.contains(&self.expected),
            "{body}"
        );
    }
}

/// Asks each case in turn until the round is over, and returns how long each reply took.
fn client(address: &str, cases: &[Case]) -> Vec<Duration> {
    let mut stream = BufReader::new(TcpStream::connect(address).unwrap());
    let started = Instant::now();
    let mut times = Vec::new();
    for case in cases.iter().cycle() {
        if started.elapsed() >= ROUND {
            break;
        }
        let asked = Instant::now();
        case.ask(&mut stream);
        times.push(asked.elapsed());
    }
    times
}

/// Loads the server from all the connections, and prints its speed and its memory.
fn round(name: &str, address: &str, server_id: u32, cases: &[Case]) {
    let mut times = Vec::new();
    std::thread::scope(|scope| {
        let mut clients = Vec::new();
        for cases in cases.chunks(cases.len() / CONNECTIONS) {
            clients.push(scope.spawn(|| client(address, cases)));
        }
        for client in clients {
            times.extend(client.join().unwrap());
        }
    });
    times.sort();
    let status = std::fs::read_to_string(format!("/proc/{server_id}/status")).unwrap_or_default();
    let resident = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .unwrap_or("unknown")
        .trim();
    let rate = times.len() as f64 / ROUND.as_secs_f64();
    let slow = times[times.len() * 99 / 100];
    println!(
        "{name}: {rate:.0} a second (target 10000); 99% within {slow:.1?}; resident {resident}"
    );
}

fn program(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.args(arguments.split(' '));
    command.arg("--quiet");
    command.env("FOREGONE_DIR", folder);
    command
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let solve = program(folder, "solve hex:6").output().unwrap();
    assert!(solve.status.success());
    let export = program(folder, "export hex:6 --sample 64000 --unfinished")
        .output()
        .unwrap();
    let sample = String::from_utf8(export.stdout).unwrap();
    let cases: Vec<_> = sample.lines().skip(1).map(Case::of_row).collect();

    let mut server = program(folder, "serve --port 0 --search-time 1m")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut greeting = String::new();
    BufReader::new(server.stdout.take().unwrap())
        .read_line(&mut greeting)
        .unwrap();
    let address = greeting.split('/').nth(2).unwrap();
    for name in ["first round", "second round", "third round"] {
        round(name, address, server.id(), &cases);
    }

    let mut searcher = TcpStream::connect(address).unwrap();
    let body = r#"{"game":"hex:11"}"#;
    write!(
        searcher,
        "POST /explorer/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    round("beside a search", address, server.id(), &cases);
    server.kill().unwrap();
    server.wait().unwrap();
}
