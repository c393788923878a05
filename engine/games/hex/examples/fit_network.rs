//! Fits the network that orders the Hex prover's moves, and writes its weights to a file.
//!
//! ```text
//! cargo run --release -p foregone-hex --features training --example fit_network -- OUTPUT
//! ```
//!
//! It takes a few minutes, and starts from the built-in weights. Those are in
//! `src/prover/weights.txt` of this crate, so give that path to replace them. A second argument
//! sets how many expansions of the search supply the examples.

use std::{env, fs, path::Path, process::ExitCode};

const USAGE: &str = "usage: fit_network OUTPUT [EXPANSIONS]";
/// About the number of expansions that the built-in weights were fitted to.
const USUAL_EXPANSIONS: u64 = 3_000_000;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (output, expansions) = match &arguments[..] {
        [output] => (output, USUAL_EXPANSIONS),
        [output, count] => {
            let count = count.to_str().and_then(|count| count.parse().ok());
            (output, count.ok_or("EXPANSIONS must be a whole number")?)
        }
        _ => return Err(USAGE.into()),
    };
    if output.as_encoded_bytes().starts_with(b"-") {
        return Err(USAGE.into());
    }
    let output = Path::new(output);
    let cannot_write = |error| format!("cannot write {}: {error}", output.display());

    // Find a bad path before the work is done, and keep the old weights until it has succeeded.
    fs::File::options()
        .create(true)
        .append(true)
        .open(output)
        .map_err(cannot_write)?;
    let weights = foregone_hex::fit_weights(expansions).map_err(|error| error.to_string())?;
    fs::write(output, weights).map_err(cannot_write)
}
