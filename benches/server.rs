//! Measures `serve`: lookups in `hex:6` with all moves, over 64 connections on loopback, alone and beside a search.
//!
//! `cargo bench --bench server`. The load comes from this process, which shares the machine with the server.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

const PROGRAM: &str = env!("CARGO_BIN_EXE_foregone");
const CONNECTIONS: usize = 64;
const ROUND: Duration = Duration::from_secs(4);

/// Asks for each position in turn until the round is over, checks its outcome, and returns how long each took.
fn client(address: &str, cases: &[(String, String)]) -> Vec<Duration> {
    let (mut stream, started) = (
        BufReader::new(TcpStream::connect(address).unwrap()),
        Instant::now(),
    );
    let ask = |(request, outcome): &(String, String)| {
        let (asked, mut head) = (Instant::now(), String::new());
        stream.get_mut().write_all(request.as_bytes()).unwrap();
        while !head.ends_with("\r\n\r\n") {
            assert!(stream.read_line(&mut head).unwrap() > 0);
        }
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .unwrap();
        let mut body = String::new();
        stream
            .by_ref()
            .take(length.parse().unwrap())
            .read_to_string(&mut body)
            .unwrap();
        assert!(
            head.starts_with("HTTP/1.1 200") && body.contains(outcome),
            "{body}"
        );
        asked.elapsed()
    };
    cases
        .iter()
        .cycle()
        .take_while(|_| started.elapsed() < ROUND)
        .map(ask)
        .collect()
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let program = |line: &str| {
        let mut command = Command::new(PROGRAM);
        command
            .args(line.split(' '))
            .arg("--quiet")
            .env("FOREGONE_DIR", folder.path());
        command
    };
    assert!(program("solve hex:6").output().unwrap().status.success());
    let sample = program("export hex:6 --sample 64000 --unfinished")
        .output()
        .unwrap()
        .stdout;
    let case = |row: &str| {
        let cells: Vec<_> = row.split(',').collect();
        let request = format!(
            "GET /api/lookup?game=hex:6&position={} HTTP/1.1\r\nHost: localhost\r\n\r\n",
            cells[1].replace(' ', "+")
        );
        (request, format!(r#""outcome":"{}","basis""#, cells[3]))
    };
    let cases: Vec<_> = String::from_utf8(sample)
        .unwrap()
        .lines()
        .skip(1)
        .map(case)
        .collect();

    let (mut server, mut line) = (
        program("serve --port 0 --search-time 1m")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
        String::new(),
    );
    BufReader::new(server.stdout.take().unwrap())
        .read_line(&mut line)
        .unwrap();
    let address = line.split('/').nth(2).unwrap();
    let round = |name: &str| {
        let mut times: Vec<_> = std::thread::scope(|scope| {
            let clients: Vec<_> = cases
                .chunks(cases.len() / CONNECTIONS)
                .map(|cases| scope.spawn(|| client(address, cases)))
                .collect();
            clients
                .into_iter()
                .flat_map(|client| client.join().unwrap())
                .collect()
        });
        times.sort();
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap_or_default();
        let resident = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))
            .unwrap_or("unknown")
            .trim();
        let (rate, slow) = (
            times.len() as f64 / ROUND.as_secs_f64(),
            times[times.len() * 99 / 100],
        );
        println!(
            "{name}: {rate:.0} a second (target 10000); 99% within {slow:.1?}; resident {resident}"
        );
    };
    ["first round", "second round", "third round"]
        .into_iter()
        .for_each(round);
    let (mut searcher, body) = (TcpStream::connect(address).unwrap(), r#"{"game":"hex:11"}"#);
    write!(
        searcher,
        "POST /explorer/search HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
    .unwrap();
    round("beside a search");
    server.kill().and_then(|()| server.wait()).unwrap();
}
