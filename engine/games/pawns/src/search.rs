//! Keys for searching Pawns. On three ranks, a key is the board's independent regions in sorted
//! order.
//!
//! There, a pawn that leaves the middle rank ends the game, so a middle square that is taken stays
//! taken, and every capture is between a home square and the middle square of the next file. Two
//! files are *linked* if such a capture between them may ever be possible. Theorem: play in a run
//! of linked files does not depend on any other file, so the runs may be mirrored and put in any
//! order, and one in which no move can ever be made may be left out. That holds in every variant, since
//! whether a capture is forced, and whether the game is over, depend only on the runs' moves.

use arrayvec::ArrayVec;
use foregone_core::{
    methods::{
        search::{Bounds, Guide},
        sweep::{Key, Keyed},
    },
    rules::{Game, Side},
};

use super::{
    grid::{BLACK, Grid, Shift, Square, Strip, WHITE},
    rules::{Move, Pawns, Position},
};

/// The search guide for Pawns: transposition keys, bounds and move order.
#[derive(Clone)]
pub struct Regions;

/// A key. On three ranks it has four bits for each file, with a zero between regions.
type Words = [u64; 4];

const ENCODING: &str = "pawns-regions/1";

/// The key of a position on three ranks, if it fits. `home` and `middle` are the sets of files with
/// a pawn on that rank: first the mover's, and then the opponent's.
fn regions(home: [u64; 2], middle: [u64; 2]) -> Option<Words> {
    let beside = |files: u64| files << 1 | files >> 1;
    let free = !(middle[0] | middle[1]);
    // The middle squares that each side may ever hold: by standing there, by a step, or by
    // capturing there once the other side has done one of those.
    let stepped = [0, 1].map(|side| middle[side] | home[side] & free);
    let ever = [0, 1].map(|side| stepped[side] | stepped[1 - side] & beside(home[side]));
    // Bit f: files f and f + 1 are linked.
    let mut links = 0;
    for side in 0..2 {
        links |= home[side] & ever[1 - side] >> 1 | home[side] >> 1 & ever[1 - side];
    }
    // A file that is linked to no other sees no capture, so if it has no move now it never will.
    let can_step = (home[0] | home[1]) & free | middle[0] & !home[1] | middle[1] & !home[0];
    let mut live = links | links << 1 | can_step;

    let letter = |file: u32| {
        let [a, b, c, d] =
            [home[0], home[1], middle[0], middle[1]].map(|files| u128::from(files >> file & 1));
        1 + a + 2 * b + 4 * c + 8 * d
    };
    let mut words = ArrayVec::<u128, 64>::new();
    while live != 0 {
        let first = live.trailing_zeros();
        let files = first..=first + (links >> first).trailing_ones();
        if files.end() - first >= 32 {
            return None;
        }
        live &= (u64::MAX << files.end()) << 1;
        let append = |word: u128, file| word << 4 | letter(file);
        let forwards = files.clone().fold(0, append);
        let backwards = files.rev().fold(0, append);
        words.push(forwards.min(backwards));
    }
    words.sort_unstable();
    let mut key = Words::default();
    let mut used = 0;
    for mut word in words {
        while word != 0 {
            *key.get_mut(used / 16)? |= (word as u64 & 15) << (used % 16 * 4);
            word >>= 4;
            used += 1;
        }
        used += 1;
    }
    Some(key)
}

/// [`regions`], from a function that gives the files of a side's pawns on a rank.
#[inline]
fn three_rank_key(mover: Side, files_on: impl Fn(Side, usize) -> u64) -> Option<Words> {
    const HOME_RANKS: [usize; 2] = [0, 2];
    let sides = [mover, !mover];
    regions(
        sides.map(|side| files_on(side, HOME_RANKS[side])),
        sides.map(|side| files_on(side, 1)),
    )
}

impl<B: Key> Guide<Pawns<B>> for Regions {
    type Key = Words;

    const ENCODING: &'static str = ENCODING;

    fn key(&self, pawns: &Pawns<B>, at: &Position<B>) -> Option<Words> {
        let wide = |at: &Position<B>| at.pawns.map(|side| side.to_u128().unwrap_or_default());
        let mut sides = wide(at);
        if pawns.ranks == 3 {
            let all_files = (1 << pawns.files) - 1;
            return three_rank_key(at.mover, |side, rank| {
                (sides[side] >> (rank * pawns.files)) as u64 & all_files
            });
        }
        pawns.twins(at, |twin| sides = sides.min(wide(&twin)));
        // No black pawn has crossed, so Black's first square is free to hold the mover.
        let white = sides[WHITE];
        let black = sides[BLACK] | at.mover.index() as u128;
        Some([
            white as u64,
            (white >> 64) as u64,
            black as u64,
            (black >> 64) as u64,
        ])
    }

    fn bounds(&self, pawns: &Pawns<B>, at: &Position<B>) -> Bounds {
        pawns
            .settled(at)
            .map_or(Bounds::within(2), |value| Bounds::exactly(value.margin))
    }

    /// Captures come first, and among each kind the pawns that are furthest on.
    fn moves(&self, pawns: &Pawns<B>, at: &Position<B>, mut each: impl FnMut(Move)) {
        let mut moves = ArrayVec::<Move, 256>::new();
        pawns.moves(at, |mv| moves.push(mv));
        moves.sort_unstable_by_key(|mv| {
            let length = usize::from(mv.from.abs_diff(mv.to));
            let is_step = length == pawns.files || length == 2 * pawns.files;
            let still_to_go = if at.mover == BLACK { mv.from } else { !mv.from };
            (is_step, still_to_go, mv.to)
        });
        for mv in moves {
            each(mv);
        }
    }
}

impl Guide<Strip> for Regions {
    type Key = Words;

    const ENCODING: &'static str = ENCODING;

    fn key(&self, _: &Strip, at: &Grid) -> Option<Words> {
        if at.files > 64 {
            return None;
        }
        three_rank_key(at.mover, |side, rank| {
            let mut files = 0;
            for (file, &occupant) in at.rank(rank).iter().enumerate() {
                files |= u64::from(occupant == Some(side)) << file;
            }
            files
        })
    }

    fn bounds(&self, strip: &Strip, at: &Grid) -> Bounds {
        if winning_crossing(strip, at).is_some() {
            Bounds::exactly(2)
        } else {
            Bounds::within(2)
        }
    }

    fn moves(&self, strip: &Strip, at: &Grid, mut each: impl FnMut(Shift)) {
        match winning_crossing(strip, at) {
            Some(mv) => each(mv),
            None => strip.moves(at, each),
        }
    }
}

/// A legal move that reaches the far rank, unless the game is misère. No move is better.
fn winning_crossing(strip: &Strip, at: &Grid) -> Option<Shift> {
    let variant = strip.variant;
    if variant.misere {
        return None;
    }
    let must_capture = variant.forced_capture && at.can_capture();
    (0..at.files)
        .flat_map(|file| at.moves_from(Square { rank: 1, file }, variant))
        .find(|mv| mv.is_capture() || !must_capture)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    use super::*;
    use foregone_core::{
        methods::search::{AlphaBeta, Controls, Prover},
        rules::Game,
    };

    #[test]
    fn the_smallest_table_changes_no_answer() {
        let pawns = Pawns::<u64>::new(4, 6).unwrap();
        let start = pawns.start().unwrap();
        let openings: Vec<_> = pawns
            .legal_moves(&start)
            .into_iter()
            .map(|mv| pawns.play(&start, mv).next)
            .collect();
        let [roomy, cramped] = [1 << 24, 0].map(|bytes| {
            let proofs = AlphaBeta(Regions).open(&pawns, bytes, 1);
            (
                proofs.values(&openings, &Controls::default()).unwrap(),
                proofs.work().expanded,
            )
        });
        assert!(roomy.0 == cramped.0 && roomy.1 < cramped.1);
    }

    #[test]
    fn a_search_that_is_stopped_again_and_again_still_ends() {
        let pawns = Pawns::<u64>::new(4, 5).unwrap();
        let calls = AtomicU32::new(0);
        let start = pawns.start().unwrap();
        let open = || AlphaBeta(Regions).open(&pawns, 1 << 22, 1);
        let expected = open().prove(&start, &Controls::default()).unwrap().unwrap();
        let stop = || calls.fetch_add(1, Relaxed) % 3 == 2;
        let proofs = open();
        let controls = Controls {
            stop: &stop,
            ..Controls::default()
        };
        let found = (0..1000).find_map(|_| proofs.prove(&start, &controls).unwrap());
        assert!(found.is_some_and(|found| found.0 == expected.0) && calls.into_inner() > 3);
    }
}
