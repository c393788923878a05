//! Fuzzes the parser that the variable PARSER names. `fuzz/run` builds and starts it.
#![no_main]

mod inputs;
mod parsers;
mod requests;
mod stored;

use std::{
    fs,
    io::{self, Seek, Write},
    net::{Ipv4Addr, TcpListener, TcpStream},
    path::Path,
    sync::LazyLock,
    thread,
};

use foregone::engine::Catalog;

static PARSER: LazyLock<String> =
    LazyLock::new(|| std::env::var("PARSER").expect("PARSER names no parser"));

/// The port of a server in this process, which starts when it is first needed.
static PORT: LazyLock<u16> = LazyLock::new(|| {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap();
    drop(listener);
    let line = format!(
        "foregone serve --dir corpus/served --port {} {}",
        address.port(),
        requests::SERVER_OPTIONS
    );
    let server = thread::spawn(move || foregone::run_with(Catalog::standard(), line.split(' ')));
    while TcpStream::connect(address).is_err() {
        assert!(!server.is_finished(), "the server has not started");
        thread::yield_now();
    }
    address.port()
});

fn plant_seeds() {
    let corpus = Path::new("corpus").join(&*PARSER);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in inputs::seeds(&PARSER).iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

/// Runs a command in this process, with `lines` as its standard input.
fn converse(command: &[&str], lines: &[u8]) {
    let mut input = tempfile::tempfile().unwrap();
    let folder = tempfile::tempdir().unwrap();
    input
        .write_all(lines)
        .and_then(|()| input.rewind())
        .unwrap();
    nix::unistd::dup2_stdin(input).unwrap();
    let words = [
        &["foregone"],
        command,
        &["--dir", folder.path().to_str().unwrap()],
    ]
    .concat();
    foregone::run_with(
        Catalog::standard(),
        words.into_iter().chain(inputs::PROTOCOL_OPTIONS.split(' ')),
    );
    io::copy(&mut io::stdin(), &mut io::sink()).unwrap();
}

libfuzzer_sys::fuzz_target!(init: plant_seeds(), |bytes: &[u8]| {
    match PARSER.as_str() {
        "batches" => converse(&["lookup", "hex:2", "-"], bytes),
        "jobs" => converse(&["plan", "--jobs", "-"], bytes),
        // No case has this in its name, so none is run.
        "suites" => converse(&["bench", "--suite", "-", "--only", inputs::NO_CASE], bytes),
        // No seed has this case, so nothing is timed.
        "timings" => converse(&["bench", "solve hex:3x1+misere", "--compare", "-"], bytes),
        "requests" => assert_ne!(requests::send(*PORT, bytes), 500),
        protocol if inputs::PROTOCOLS.contains(&protocol) => converse(&[protocol], bytes),
        parser => drop(parsers::feed(parser, bytes)),
    }
});
