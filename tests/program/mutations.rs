//! Every parser, fed seeded mutations of well-formed input. The same code serves the fuzzer in
//! `fuzz/`.

#[path = "../../fuzz/inputs.rs"]
mod inputs;
#[path = "../../fuzz/parsers.rs"]
mod parsers;
#[path = "../../fuzz/requests.rs"]
mod requests;
#[path = "../../fuzz/stored.rs"]
mod stored;

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use crate::{
    common::{Run, Sandbox},
    server::Server,
};

const PIECES: [&str; 22] = [
    "",
    " ",
    "\n",
    "\r",
    "\0",
    "é",
    "\u{feff}",
    "0",
    "9",
    "-1",
    "99999",
    "18446744073709551616",
    "/",
    ",",
    ".",
    ":",
    ";",
    "+",
    "[",
    "(",
    "\"",
    "x",
];

/// So many inputs, each a seed with up to three changes.
fn mutations(parser: &str, count: usize) -> Vec<Vec<u8>> {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let mutate = |mut bytes: Vec<u8>| {
        for _ in 0..random.random_range(0..4) {
            let start = random.random_range(0..=bytes.len());
            let other = random.random_range(0..=bytes.len());
            let piece = match random.random_range(0..4) {
                0 => vec![random.random()],
                1 => bytes[other..].iter().copied().take(6).collect(),
                _ => PIECES.choose(&mut random).unwrap().as_bytes().into(),
            };
            bytes.splice(
                start..bytes.len().min(start + random.random_range(0..3)),
                piece,
            );
        }
        bytes
    };
    inputs::seeds(parser)
        .into_iter()
        .cycle()
        .take(count)
        .map(mutate)
        .collect()
}

#[test]
fn no_text_makes_a_parser_panic() {
    for (parser, count) in [
        ("names", 1000),
        ("positions", 6000),
        ("records", 2000),
        ("game-files", 1500),
        ("matrices", 1500),
        ("values", 600),
        ("folds", 300),
        ("arrays", 1500),
    ] {
        for seed in inputs::seeds(parser) {
            let fed = parsers::feed(parser, &seed);
            assert!(
                parser == "names" || fed.is_ok(),
                "{}: {fed:?}",
                String::from_utf8_lossy(&seed)
            );
        }
        let accepted = mutations(parser, count)
            .iter()
            .filter(|input| parsers::feed(parser, input).is_ok())
            .count();
        assert!(
            (count / 10..count * 9 / 10).contains(&accepted),
            "{parser}: {accepted}"
        );
    }
}

#[test]
fn no_nonsense_behind_valid_checksums_makes_a_reader_panic() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for (parser, count) in [("tables", 400), ("checkpoints", 100)] {
        let refused = (0..count)
            .filter(|_| parsers::feed(parser, &random.random::<[u8; 6]>()).is_err())
            .count();
        assert!(refused > 0, "{parser}");
    }
}

#[test]
fn a_batch_answers_or_refuses_every_line() {
    let sandbox = Sandbox::new();
    for input in mutations("batches", 60) {
        let run = sandbox.feed("lookup hex:2 - --json --threads 1", &input);
        assert!(
            [0, 2].contains(&run.code)
                && run.lines().iter().all(|line| line["input_line"].is_u64()),
            "{run:?}"
        );
    }
}

#[test]
fn a_job_file_is_planned_or_refused() {
    let sandbox = Sandbox::new();
    for input in mutations("jobs", 40) {
        let run = sandbox.feed("plan --jobs - --json --threads 1", &input);
        assert!(
            [0, 2, 6].contains(&run.code) && !run.lines().is_empty(),
            "{run:?}"
        );
    }
}

#[test]
fn a_suite_is_read_or_refused() {
    let sandbox = Sandbox::new();
    let mut read = 0;
    for input in mutations("suites", 40) {
        std::fs::write(sandbox.path().join("suite.txt"), input).unwrap();
        let mut bench = sandbox.command("bench --suite suite.txt --only");
        let run = Run::from(bench.arg(inputs::NO_CASE).output().unwrap()).exits(2, "");
        read += usize::from(run.err.contains("no case has that in its name"));
    }
    assert!((4..40).contains(&read), "{read}");
}

#[test]
fn saved_timings_are_compared_or_refused() {
    let sandbox = Sandbox::new();
    let mut compared = 0;
    for input in mutations("timings", 30) {
        let line = "bench hex:2 --compare - --runs 1 --threads 1 --json";
        let run = sandbox.feed(line, &input);
        assert!([0, 1, 2].contains(&run.code), "{run:?}");
        compared += usize::from(run.lines()[0]["cases"][0]["change"].is_object());
    }
    assert!((3..30).contains(&compared), "{compared}");
}

#[test]
fn the_server_answers_or_refuses_every_request() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, requests::SERVER_OPTIONS);
    let port = server.port().parse().unwrap();
    let mut answered = 0;
    for input in mutations("requests", 600) {
        let status = requests::send(port, &input);
        assert_ne!(status, 500, "{}", String::from_utf8_lossy(&input));
        answered += usize::from(status == 200);
    }
    assert!((60..540).contains(&answered), "{answered}");
}

#[test]
fn a_protocol_answers_to_the_end_of_any_input() {
    for (protocol, last, reply) in [
        ("htp", "7 protocol_version", "=7 2\n\n"),
        ("uhp", "newgame Base", "White[1]\nok\n"),
    ] {
        assert!(inputs::PROTOCOLS.contains(&protocol));
        let lines = [
            mutations(protocol, 40).concat(),
            format!("\n{last}\n").into_bytes(),
        ]
        .concat();
        let run = Sandbox::new()
            .feed(&format!("{protocol} {}", inputs::PROTOCOL_OPTIONS), &lines)
            .ok();
        assert!(run.out.ends_with(reply), "{}", run.out);
    }
}
