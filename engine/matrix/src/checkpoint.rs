//! Saves and resumes the walk that enumerates equilibria. The manual's page on the table format
//! describes the file.

use foregone_core::{
    job::{Layout, Task, decode, encode},
    rules::Result,
    table::{Storage, Table, Writer},
};
use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::FxHashSet;

use super::{Mix, dictionary::Pivot, grid::Grid, polytope::Polytope, vertices::Branch};

/// A path names bases by their rows and columns. So any change to the layout of a dictionary, or to
/// the tree of the reverse search, needs a new version.
const ENCODING: &str = "equilibria-work/1";
/// The equilibria in one section, which is held in memory while it is written or read.
const SECTION_EQUILIBRIA: usize = 1 << 14;

/// How far a walk has come.
pub(super) struct Frontier {
    /// Whose polytope is walked.
    pub player: usize,
    /// The bases that have been searched.
    pub bases: u64,
    /// About how many there are in all.
    pub estimated_bases: f64,
    pub branches: Vec<Branch>,
}

/// The section `walk`: the fields of a [`Frontier`], and the number of sections of equilibria.
type SavedWalk = (usize, u64, f64, Vec<Vec<Pivot>>, usize);
/// Each strategy that is played, with the bytes of its weight.
type SavedMix = Vec<(usize, Vec<u8>)>;

/// The bytes that identify a game. Labels and dominated strategies do not affect the walk.
pub(super) fn identity(payoffs: &[Grid; 2], denominators: &[BigInt; 2]) -> Vec<u8> {
    let mut bytes = format!("{}x{}", payoffs[0].rows, payoffs[1].rows).into_bytes();
    for (grid, denominator) in payoffs.iter().zip(denominators) {
        for number in grid.cells.iter().chain([denominator]) {
            bytes.extend(format!(" {number:x}").bytes());
        }
    }
    bytes
}

pub(super) fn save(task: &Task, frontier: &Frontier, found: &FxHashSet<[Mix; 2]>) -> Result<()> {
    let found: Vec<_> = found.iter().collect();
    let parts = found.chunks(SECTION_EQUILIBRIA);
    let paths = frontier.branches.iter().map(Branch::path).collect();
    let walk: SavedWalk = (
        frontier.player,
        frontier.bases,
        frontier.estimated_bases,
        paths,
        parts.len(),
    );
    task.save(&Layout::new(ENCODING), |out| {
        write_section(out, "walk", &encode(&walk)?)?;
        for (number, part) in parts.enumerate() {
            let saved = |mixes: &&[Mix; 2]| mixes.each_ref().map(saved_mix);
            let part: Vec<_> = part.iter().map(saved).collect();
            write_section(out, &format!("equilibria-{number}"), &encode(&part)?)?;
        }
        Ok(())
    })
}

fn write_section(out: &mut Writer, name: &str, bytes: &[u8]) -> Result<()> {
    out.section(name, Storage::Zstd)?;
    out.write(bytes)
}

fn saved_mix(mix: &Mix) -> SavedMix {
    let saved = |(strategy, weight): (usize, &BigInt)| (strategy, weight.to_signed_bytes_le());
    mix.weights().map(saved).collect()
}

/// Loads the newest whole checkpoint. `add` is given each equilibrium that it holds.
pub(super) fn resume(
    task: &Task,
    polytopes: &[Polytope; 2],
    add: &dyn Fn([Mix; 2]) -> Result<()>,
) -> Result<Option<Frontier>> {
    task.resume(&Layout::new(ENCODING), |file| load(file, polytopes, add))
}

fn load(
    file: &Table,
    polytopes: &[Polytope; 2],
    add: &dyn Fn([Mix; 2]) -> Result<()>,
) -> Result<Frontier> {
    let impossible = || file.damaged("it holds a walk that this game cannot have");
    let walk = file.section("walk")?.read_all()?;
    let (player, bases, estimated_bases, paths, parts): SavedWalk =
        decode(&walk).map_err(|_| impossible())?;
    let root = polytopes.get(player).ok_or_else(impossible)?.whole().root;
    let branches: Option<_> = paths.iter().map(|path| Branch::at(&root, path)).collect();
    let branches = branches.ok_or_else(impossible)?;
    for number in 0..parts {
        let part = file.section(&format!("equilibria-{number}"))?.read_all()?;
        for [row, column] in decode::<Vec<[SavedMix; 2]>>(&part).map_err(|_| impossible())? {
            let row = loaded_mix(row, &polytopes[0]).ok_or_else(impossible)?;
            let column = loaded_mix(column, &polytopes[1]).ok_or_else(impossible)?;
            add([row, column])?;
        }
    }
    Ok(Frontier {
        player,
        bases,
        estimated_bases,
        branches,
    })
}

fn loaded_mix(saved: SavedMix, polytope: &Polytope) -> Option<Mix> {
    let is_sorted = saved.is_sorted_by(|a, b| a.0 < b.0);
    if !is_sorted || saved.last()?.0 >= polytope.strategies() {
        return None;
    }
    let mut weights = Vec::new();
    for (strategy, bytes) in saved {
        let weight = Some(BigInt::from_signed_bytes_le(&bytes)).filter(BigInt::is_positive)?;
        weights.push((strategy, weight));
    }
    Some(Mix::new(weights))
}
