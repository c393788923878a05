//! `serve`: the public API, its limits, and what it does when tables change under it. The pages
//! have their own tests.

mod strangers;

use std::{
    fs,
    io::{BufRead, BufReader},
    process::{Child, Command},
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{common::Sandbox, shapes::shape};

pub struct Server {
    child: Child,
    url: String,
}

impl Server {
    pub fn start(sandbox: &Sandbox, options: &str) -> Server {
        Server::spawn(sandbox.command(&format!("serve --port 0 --json {options}")))
    }

    fn spawn(mut command: Command) -> Server {
        let mut child = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        Server {
            child,
            url: serde_json::from_str::<Value>(&line).unwrap()["url"]
                .as_str()
                .unwrap()
                .into(),
        }
    }

    fn send(request: minreq::Request) -> (i32, Value) {
        let response = request.send().unwrap();
        assert_eq!(response.headers["content-type"], "application/json");
        (
            response.status_code,
            serde_json::from_slice(response.as_bytes()).unwrap(),
        )
    }

    fn get(&self, address: &str) -> (i32, Value) {
        Server::send(minreq::get(format!("{}{address}", self.url)))
    }

    fn post(&self, address: &str, body: impl ToString) -> (i32, Value) {
        Server::send(minreq::post(format!("{}{address}", self.url)).with_body(body.to_string()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[track_caller]
fn fails((status, body): (i32, Value), expected: i32, says: &str) {
    assert!(
        status == expected
            && body["error"].as_str().unwrap().contains(says)
            && body["code"].is_u64(),
        "{status} {body}"
    );
}

#[test]
fn lookups_are_those_of_the_command() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "");
    assert!(server.url.starts_with("http://127.0.0.1:"));
    for (query, line) in [
        ("game=hex:4&position=b3+c2", "lookup hex:4 b3 c2"),
        ("game=hex:3%2Bmisere", "lookup hex:3+misere"),
        ("game=hex:3+misere", "lookup hex:3+misere"),
        (
            "game=pawns&position=ppp/3/PPP%20w&moves=false",
            "lookup pawns ppp/3/PPP w --no-moves",
        ),
        (
            "game=bridge:4&position=KJ+AQ+w+K",
            "lookup bridge:4 KJ AQ w K",
        ),
    ] {
        assert_eq!(
            server.get(&format!("api/lookup?{query}")),
            (200, sandbox.json(line))
        );
    }
    let (status, batch) = server.post(
        "api/lookup",
        json!({"game": "hex:2", "positions": ["a1", "z9", ""]}),
    );
    assert_eq!(
        (status, &batch[0], &batch[2]),
        (
            200,
            &sandbox.json("lookup hex:2 a1"),
            &sandbox.json("lookup hex:2")
        )
    );
    assert_eq!(
        (&batch[1]["input_line"], &batch[1]["code"]),
        (&json!(2), &json!(2))
    );
    let hex = &server.get("api/games").1[0];
    assert_eq!(
        (&hex["name"], &hex["tables"][0]["game"]),
        (&json!("hex"), &json!("hex:2x2"))
    );
    assert_eq!(
        hex["tables"][0]["sha256"],
        sandbox.json("verify hex:2")["sha256"]
    );
    assert_eq!(
        shape(std::slice::from_ref(hex)),
        "about:string example.game:string example.position:string name:string reads_files:bool tables[].bytes:number \
         tables[].distance:bool tables[].from:null tables[].game:string tables[].method:string tables[].pieces:null \
         tables[].sha256:string"
    );
}

#[test]
fn errors_are_json() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "");
    fails(server.get("api/lookup"), 400, "game");
    fails(server.get("api/lookup?game=hex:3&pos=a1"), 400, "`pos`");
    fails(
        server.post(
            "api/lookup",
            json!({"game": "hex:3", "positions": [], "move": false}),
        ),
        400,
        "`move`",
    );
    fails(server.get("api/lookup?game=chess"), 400, "no game");
    fails(
        server.get("api/lookup?game=hex:3&position=a1+a1"),
        400,
        "occupied",
    );
    fails(
        server.get("api/lookup?game=hex:3&position=%FF"),
        400,
        "move 1",
    );
    fails(
        server.get("api/lookup?game=hex:3&position=%FF%00"),
        400,
        "not a cell",
    );
    fails(
        server.get("api/lookup?game=hex:6"),
        404,
        "foregone solve hex:6x6",
    );
    fails(
        server.get("api/lookup?game=hex:11"),
        404,
        "foregone prove hex:11x11",
    );
    fails(
        server.get(&format!(
            "api/lookup?game=hex:3&position={}",
            "a".repeat(20_000)
        )),
        413,
        "at most",
    );
    fails(server.get("api/tables"), 404, "/api/games");
    fails(server.get("../Cargo.toml"), 404, "no such address");
    fails(server.post("api/games", ""), 405, "method");
    fails(server.post("api/lookup", "{"), 400, "JSON");
    fails(server.post("api/lookup", "[".repeat(100_000)), 400, "JSON");
    fails(
        server.post("api/lookup", json!({"game": "hex:0", "positions": []})),
        400,
        "size",
    );
    fails(
        server.post(
            "api/lookup",
            json!({"game": "hex:3", "positions": vec![""; 10_001]}),
        ),
        413,
        "10000",
    );
    fails(
        server.post("api/lookup", " ".repeat((1 << 20) + 1)),
        413,
        "bytes",
    );
    fails(
        server.post(
            "explorer/view",
            json!({"game": "hex:3", "moves": ["a1", "a1"]}),
        ),
        400,
        "move 2",
    );
    fails(
        server.post("explorer/review", json!({"game": "hex:3"})),
        400,
        "not over",
    );
    assert!(sandbox.files("fgt").is_empty());
}

#[test]
fn a_damaged_table_fails_its_own_game_alone() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "");
    fails(server.get("api/lookup?game=pawns:4x7"), 404, "no table");
    sandbox.run("solve hex:5").ok();
    let path = sandbox.files("fgt").remove(0);
    let asked = "api/lookup?game=hex:5&position=c3";
    let whole = fs::read(&path).unwrap();
    let right = server.get(asked);
    let scrambled: Vec<_> = whole
        .iter()
        .enumerate()
        .map(|(at, byte)| byte ^ u8::from((999..whole.len() - 999).contains(&at)))
        .collect();
    // Each is written over the file that the server has mapped.
    for damaged in [&scrambled[..], &whole[..1000], &[]] {
        fs::write(&path, damaged).unwrap();
        let answer = server.get(asked);
        assert!(
            !answer
                .1
                .to_string()
                .contains(sandbox.path().to_str().unwrap())
        );
        fails(answer, 500, "hex_5x5.diagram.fgt");
        assert_eq!(
            (
                server.get("api/lookup?game=pawns:3").0,
                server.get("api/games").0
            ),
            (200, 200)
        );
    }
    sandbox.run("solve hex:5").ok();
    assert_eq!(server.get(asked), right);
}

#[test]
fn a_table_that_is_overwritten_under_the_server_gives_no_wrong_answer() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:4 hex:4+misere").ok();
    let [misere, path] = <[_; 2]>::try_from(sandbox.files("fgt")).unwrap();
    let contents = [
        fs::read(misere).unwrap(),
        Vec::new(),
        fs::read(&path).unwrap(),
    ];
    let server = Server::start(&sandbox, "");
    let ask = || {
        server
            .post(
                "api/lookup",
                json!({"game": "Hex 4x4", "positions": vec!["b3"; 200]}),
            )
            .1
    };
    let right = ask();
    assert_eq!(right[0]["outcome"], "loss");
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for bytes in contents.iter().cycle().take(60) {
                fs::write(&path, bytes).unwrap();
                std::thread::sleep(Duration::from_millis(10));
            }
        });
        while !writer.is_finished() {
            let answers = ask();
            for answer in answers.as_array().unwrap_or(&vec![answers.clone()]) {
                assert!(
                    answer["code"] == 4 || answer["moves"] == right[0]["moves"],
                    "{answer}"
                );
            }
        }
    });
    assert_eq!(ask(), right);
}

#[test]
fn a_search_holds_up_no_lookup_and_ends_with_its_request() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "--search-time 1h");
    let endless = minreq::post(format!("{}explorer/search", server.url))
        .with_body(r#"{"game":"hex:11"}"#)
        .with_timeout(2);
    std::thread::scope(|scope| {
        let search = scope.spawn(|| endless.send());
        let started = Instant::now();
        while !search.is_finished() || started.elapsed() < Duration::from_millis(100) {
            assert_eq!(server.get("api/lookup?game=hex:3").0, 200);
            std::thread::sleep(Duration::from_millis(50));
        }
        assert!(search.join().unwrap().is_err());
    });
    let (_, found) = server.post("explorer/search", json!({"game": "pawns:4x4"}));
    assert_eq!(found["answer"]["moves_complete"], true);
}

#[test]
fn a_search_keeps_its_time_and_names_the_command() {
    let sandbox = Sandbox::new();
    let (_, found) = Server::start(&sandbox, "--search-time 50ms")
        .post("explorer/search", json!({"game": "hex:11"}));
    assert_eq!(
        (&found["answer"]["outcome"], &found["commands"]),
        (
            &json!("unknown"),
            &json!(["foregone prove hex:11x11 start --all-moves"])
        )
    );
    assert_eq!(fs::read_dir(sandbox.path()).unwrap().count(), 0);
}

#[test]
fn only_the_command_line_names_a_file() {
    let sandbox = Sandbox::new();
    let [mine, other] = ["mine.txt", "other.txt"].map(|name| sandbox.path().join(name));
    for path in [&mine, &other] {
        fs::write(path, "a b\n").unwrap();
    }
    let server = Server::start(&sandbox, "--game graph:mine.txt");
    for name in [
        "graph:other.txt",
        "poset:mine.txt",
        "graph:./mine.txt",
        "graph:absent",
        &format!("positional:{}", other.display()),
    ] {
        fails(
            server.get(&format!("api/lookup?game={name}")),
            400,
            "files cannot be named",
        );
        fails(
            server.post("explorer/view", json!({"game": name})),
            400,
            "files cannot be named",
        );
    }
    assert_eq!(
        server.get("api/lookup?game=graph:mine.txt").1["outcome"],
        "win"
    );
    fs::write(mine, "a b\nb c\n").unwrap();
    assert_eq!(
        server.get("api/lookup?game=graph:mine.txt").1["outcome"],
        "loss"
    );
}
