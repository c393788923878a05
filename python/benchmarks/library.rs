//! The Rust library's side of `speed.py`: labels the positions in a file, on one thread, in the two
//! ways that the library has.
//!
//! Usage: `library TABLE CELLS`, where each position in `CELLS` is 36 cells and the player to move.
//! It prints the sum of the values, then the seconds for arrays, and for the game's own positions.

use std::{error::Error, hint::black_box, time::Duration};

use foregone::engine::{
    Table,
    entry::{Boards, Tensor},
    games::hex::Hex,
    rules::Side,
};

const CELLS: usize = 36;

/// The time for which this thread has run, where the system tells, and otherwise that on the clock.
fn now() -> Duration {
    let on_cpu = || {
        // The kernel brings the figure up to date when the thread gives way.
        std::thread::yield_now();
        let fields = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
        Some(Duration::from_nanos(
            fields.split(' ').next()?.parse().ok()?,
        ))
    };
    on_cpu().unwrap_or_else(|| std::time::UNIX_EPOCH.elapsed().unwrap_or_default())
}

/// Does the work twice, and times the second, when the table's pages are mapped and checked.
fn timed<T>(work: impl Fn() -> T) -> (T, f64) {
    black_box(work());
    let start = now();
    let result = work();
    (result, (now() - start).as_secs_f64())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().filter(|it| it != "--bench").collect();
    let [_, table, cells] = &arguments[..] else {
        return Err("give a table of hex:6 and a file of positions; speed.py does".into());
    };
    let hex = Hex::<1>::new(6, 6, false)?;
    let mut boards = Boards::default();
    let mut positions = Vec::new();
    for row in std::fs::read(cells)?.chunks_exact(CELLS + 1) {
        let row: Vec<_> = row.iter().map(|cell| cell.cast_signed()).collect();
        boards.cells.extend(&row[..CELLS]);
        boards.to_move.push(row[CELLS]);
        positions.push(hex.read_cells(&row[..CELLS], Side::after(row[CELLS] as usize + 1))?);
    }
    let entry = hex.entry();
    let book = entry.erase().book(vec![Table::open(table)?])?;
    let oracle = entry.oracle(book.tables())?;

    let (batched, array_seconds) = timed(|| book.values(&boards, None));
    let one_by_one =
        || -> Result<Vec<_>, _> { positions.iter().map(|at| oracle.value(at)).collect() };
    let (single, oracle_seconds) = timed(one_by_one);
    let margins = |values: Vec<foregone::engine::rules::Value>| -> Vec<i64> {
        values.iter().map(|value| value.margin.into()).collect()
    };
    let batched = margins(batched?);
    if batched != margins(single?) {
        return Err("the two ways disagree".into());
    }
    let sum: i64 = batched.iter().sum();
    println!("{sum} {array_seconds} {oracle_seconds}");
    Ok(())
}
