//! What the server refuses to other sites, hides from its clients, and does about slow ones.

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use serde_json::json;

use super::{Server, fails};
use crate::common::Sandbox;

const LOOKUP: &str = "GET /api/lookup?game=hex:2";

impl Server {
    pub fn port(&self) -> &str {
        self.url.trim_end_matches('/').rsplit(':').next().unwrap()
    }

    /// A connection on which this much has been sent.
    fn begin(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(format!("127.0.0.1:{}", self.port())).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    /// The status of a request with exactly these headers, which are separated by `|`.
    fn status(&self, request: &str, headers: &str) -> u16 {
        let headers = headers.replace('|', "\r\n");
        let mut reply = String::new();
        let mut stream = self.begin(&format!(
            "{request} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n"
        ));
        stream.read_to_string(&mut reply).unwrap();
        reply[9..12].parse().unwrap()
    }

    fn begin_post(&self, address: &str, body: &str) -> TcpStream {
        self.begin(&format!(
            "POST {address} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }
}

#[test]
fn other_sites_are_refused_and_build_nothing() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "");
    for headers in [
        "Host: other.example",
        "Host: localhost.other.example:8080",
        "Host: 192.0.2.1",
        "Host: localhost|Host: other.example",
        "Host: localhost:8080|Origin: http://other.example",
        "Host: localhost:8080|Origin: http://localhost:3000",
        "Host: localhost:8080|Origin: null",
        "Host: localhost:8080|Sec-Fetch-Site: cross-site",
        "Host: localhost:8080|Sec-Fetch-Site: same-site",
        "Host: localhost:8080|Referer: http://other.example/localhost:8080",
    ] {
        for request in [
            LOOKUP,
            "GET /api/games",
            "POST /api/lookup",
            "POST /explorer/search",
        ] {
            assert_eq!(server.status(request, headers), 403, "{request} {headers}");
        }
    }
    assert_eq!(server.status("GET /", "Host: other.example"), 403);
    let foreign = minreq::get(format!("{}api/games", server.url))
        .with_header("Origin", "https://other.example");
    fails(Server::send(foreign), 403, "--allow-host");
    assert!(sandbox.files("fgt").is_empty());

    for headers in [
        "Host: LocalHost:9000",
        "Host: [::1]:8080",
        "Host: 127.0.0.1:8080|Origin: http://127.0.0.1:8080|Sec-Fetch-Site: same-origin",
        "Host: localhost:8080|Referer: http://localhost:8080/?game=hex:2",
        "Host: localhost:8080|Sec-Fetch-Site: none",
    ] {
        assert_eq!(server.status(LOOKUP, headers), 200, "{headers}");
    }
    assert_eq!(
        server.status(
            "GET /?game=hex:2",
            "Host: localhost|Sec-Fetch-Site: cross-site"
        ),
        200
    );
    assert!(
        minreq::get(&server.url).send().unwrap().headers["content-security-policy"]
            .contains("frame-ancestors")
    );
}

#[test]
fn a_proxy_is_named_on_the_command_line() {
    let sandbox = Sandbox::new();
    let server = Server::start(
        &sandbox,
        "--allow-host https://Games.example/foregone/,second.example:8443",
    );
    // Such a request may come from any page, so it builds nothing.
    assert_eq!(
        server.status(LOOKUP, "Host: games.example|User-Agent: Mozilla/5.0"),
        404
    );
    for (headers, status) in [
        ("Host: games.example|Origin: https://games.example", 200),
        ("Host: games.example|User-Agent: Mozilla/5.0", 200),
        (
            "Host: 127.0.0.1:8080|Origin: https://second.example:8443",
            200,
        ),
        ("Host: games.example|Origin: https://other.example", 403),
        ("Host: other.games.example", 403),
    ] {
        assert_eq!(server.status(LOOKUP, headers), status, "{headers}");
    }
    sandbox
        .run("serve --allow-host *")
        .exits(2, "write one name");
}

#[test]
fn no_reply_shows_an_absolute_path() {
    let sandbox = Sandbox::new();
    let root = sandbox.path().to_str().unwrap();
    for (folder, moves) in [("it's \"secret\"", "a b\n"), ("other", "a b\nb c\n")] {
        fs::create_dir(sandbox.path().join(folder)).unwrap();
        fs::write(sandbox.path().join(folder).join("maze.txt"), moves).unwrap();
    }
    let mut command = sandbox.command("serve --port 0 --json");
    command.env("FOREGONE_DIR", sandbox.path().join("tables"));
    command.args(["--game", &format!("graph:{root}/it's \"secret\"/maze.txt")]);
    command.args(["--game", &format!("graph:{root}/other/maze.txt+misere")]);
    let server = Server::spawn(command);
    let games = server.get("api/games").1;
    let graph = games
        .as_array()
        .unwrap()
        .iter()
        .find(|family| family["name"] == "graph")
        .unwrap();
    assert_eq!(
        graph["served"],
        json!(["graph:maze.txt", "graph:2/maze.txt+misere"])
    );
    let ask_all = || {
        let mut replies = vec![server.get("api/games")];
        for game in graph["served"].as_array().unwrap() {
            replies.push(server.post(
                "api/lookup",
                json!({"game": game, "positions": ["", "nowhere"]}),
            ));
            for topic in ["view", "read", "values", "search", "choice", "statistics"] {
                replies.push(server.post(&format!("explorer/{topic}"), json!({"game": game})));
            }
        }
        let replies = json!(replies).to_string();
        assert!(
            !replies.contains(root) && !replies.contains("secret"),
            "{replies}"
        );
    };
    ask_all();
    assert_eq!(
        server.get("api/lookup?game=graph:maze.txt").1["game"],
        "graph:maze.txt"
    );
    fs::write(
        sandbox.path().join("it's \"secret\"/maze.txt"),
        [0xff, 0, 0, 1],
    )
    .unwrap();
    fs::remove_file(sandbox.path().join("other/maze.txt")).unwrap();
    ask_all();
    fs::remove_dir_all(sandbox.path().join("tables")).unwrap();
    fs::write(sandbox.path().join("tables"), "").unwrap();
    ask_all();
}

#[test]
#[cfg(unix)]
fn idle_and_half_sent_connections_block_nobody_and_are_closed() {
    let sandbox = Sandbox::new();
    let mut shell = std::process::Command::new("sh");
    shell.args([
        "-c",
        "ulimit -n 256 && exec \"$0\" \"$@\"",
        crate::common::PROGRAM,
    ]);
    let server = Server::spawn(sandbox.prepare(shell, "serve --port 0 --json"));
    let beginnings = [
        "",
        "GET /api/games HTTP/1.1\r\nHost: loc",
        "POST /api/lookup HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{",
        "GET /icon.svg HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ];
    let mut stalled: Vec<_> = beginnings
        .iter()
        .cycle()
        .take(300)
        .map(|text| server.begin(text))
        .collect();
    assert_eq!(server.status(LOOKUP, "Host: localhost"), 200);
    for stream in &mut stalled {
        let ended = stream.read_to_end(&mut Vec::new());
        assert!(ended.is_ok() || ended.unwrap_err().kind() == std::io::ErrorKind::ConnectionReset);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_batch_stops_when_its_client_hangs_up() {
    let sandbox = Sandbox::new();
    sandbox.run("solve pawns:any").ok();
    let server = Server::start(&sandbox, "");
    let ticks = || -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", server.child.id())).unwrap();
        stat.split(' ')
            .skip(13)
            .take(2)
            .map(|field| field.parse::<u64>().unwrap())
            .sum()
    };
    // Each position is slow to answer and short to ask, and its answer is short too.
    let position = "p64999/65000/P64999 w";
    let batch = json!({"game": "pawns:65000", "positions": vec![position; 10_000], "moves": false})
        .to_string();
    let before = ticks();
    let clients: Vec<_> = (0..8)
        .map(|_| server.begin_post("/api/lookup", &batch))
        .collect();
    while ticks() < before + 20 {
        std::thread::sleep(Duration::from_millis(10));
    }
    drop(clients);
    let at_hangup = ticks();
    std::thread::sleep(Duration::from_secs(3));
    assert!(
        ticks() < at_hangup + 50,
        "{} ticks after {at_hangup}",
        ticks()
    );
}

#[test]
fn a_crowd_of_searches_is_turned_away_and_holds_up_no_lookup() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "--search-time 1h --threads 1");
    let mut searches: Vec<_> = (0..30)
        .map(|_| server.begin_post("/explorer/search", r#"{"game":"hex:11"}"#))
        .collect();
    assert_eq!(server.status(LOOKUP, "Host: localhost"), 200);
    let is_refused = |stream: &mut TcpStream| {
        let mut head = [0; 12];
        stream
            .set_read_timeout(Some(Duration::from_millis(100)))
            .unwrap();
        stream.read_exact(&mut head).is_ok() && head.ends_with(b"503")
    };
    assert!(searches.iter_mut().rev().any(is_refused));
}
