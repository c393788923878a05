//! The search guide for the chess teachers' game on boards of up to 8x8.

use std::num::NonZeroU64;

use arrayvec::ArrayVec;
use foregone_core::{
    methods::{
        search::{Bounds, Guide},
        sweep::Key,
    },
    rules::Game,
};

use super::{
    chessboard::{Chessboard, SIDE},
    evaluation, races,
    rules::{Move, Pawns, Position},
    search::Regions,
};

/// Short keys for every variant with `+chess`, and races and move order where that is the only one.
#[derive(Clone)]
pub struct Races;

impl Races {
    /// Whether it can guide the search of this game.
    pub fn suits<B>(pawns: &Pawns<B>) -> bool {
        pawns.variant.chess && pawns.ranks <= SIDE && pawns.files <= SIDE
    }

    /// Whether a player is free to run a pawn to the far rank, and gains by it.
    fn are_run<B>(pawns: &Pawns<B>) -> bool {
        !pawns.variant.forced_capture && !pawns.variant.misere
    }
}

impl<B: Key> Guide<Pawns<B>> for Races {
    /// The mover's pawns and the opponent's, as the mover sees them, in the lesser of the two mirror
    /// images. A pawn that may be captured en passant is in both sets. The first square, on which
    /// no pawn stands, is set so that an empty slot of the table needs no flag.
    type Key = (NonZeroU64, u64);

    const ENCODING: &'static str = "pawns-chess/1";

    fn key(&self, pawns: &Pawns<B>, at: &Position<B>) -> Option<Self::Key> {
        let board = Chessboard::new(pawns, at);
        let sides = [board.own | board.exposed, board.enemy];
        let mirror = |squares: u64| squares.reverse_bits().swap_bytes() >> (SIDE - pawns.files);
        let [own, enemy] = sides.min(sides.map(mirror));
        Some((NonZeroU64::MIN | own, enemy))
    }

    fn bounds(&self, pawns: &Pawns<B>, at: &Position<B>) -> Bounds {
        let bounds = Regions.bounds(pawns, at);
        if bounds.low == bounds.high || !Races::are_run(pawns) {
            return bounds;
        }
        races::bounds(Chessboard::new(pawns, at))
    }

    /// The moves that leave the opponent the worst position come first.
    fn moves(&self, pawns: &Pawns<B>, at: &Position<B>, mut each: impl FnMut(Move)) {
        if !Races::are_run(pawns) {
            return Regions.moves(pawns, at, each);
        }
        // No square can be reached by more than two moves.
        let mut moves = ArrayVec::<(i32, Move), { 2 * SIDE * SIDE }>::new();
        pawns.moves(at, |mv| {
            let next = pawns.play(at, mv).next;
            moves.push((evaluation::guess(Chessboard::new(pawns, &next)), mv));
        });
        moves.sort_by_key(|&(guess, _)| guess);
        for (_, mv) in moves {
            each(mv);
        }
    }
}

#[cfg(test)]
mod tests {
    use foregone_core::rules::Notation;
    use rustc_hash::FxHashMap;

    use super::*;
    use crate::Variant;

    type Scores = FxHashMap<Position<u64>, i16>;

    fn minimax(pawns: &Pawns<u64>, at: Position<u64>, scores: &mut Scores) -> i16 {
        if let Some(end) = pawns.end(&at) {
            return end.margin;
        }
        if let Some(&score) = scores.get(&at) {
            return score;
        }
        let mut best = i16::MIN;
        for mv in pawns.legal_moves(&at) {
            best = best.max(-minimax(pawns, pawns.play(&at, mv).next, scores));
        }
        scores.insert(at, best);
        best
    }

    #[test]
    fn bounds_and_keys_agree_with_minimax() {
        let mut decided = [0; 2];
        for (ranks, files, from) in [
            (4, 5, "start"),
            (5, 4, "start"),
            (6, 3, "start"),
            (8, 3, "start"),
            (7, 5, "5/p3p/1p3/3P1/5/P1P1P/5 b"),
            (8, 8, "8/p6p/8/2p1p3/2PPP3/8/6P1/8 b"),
            (8, 5, "5/4p/5/p1p2/PPP2/5/3PP/5 w"),
        ] {
            let chess = Variant::read("chess").unwrap();
            let pawns = Pawns::<u64>::with_variant(ranks, files, chess).unwrap();
            let mut scores = Scores::default();
            minimax(&pawns, pawns.read(from).unwrap(), &mut scores);
            let mut by_key = FxHashMap::default();
            for (at, &score) in &scores {
                let Bounds { low, high } = Races.bounds(&pawns, at);
                assert!((low..=high).contains(&score), "{}", pawns.show(at));
                let twin = by_key.entry(Races.key(&pawns, at)).or_insert(score);
                assert_eq!(*twin, score, "{}", pawns.show(at));
                decided[usize::from(low > 0 || high < 0)] += 1;
            }
        }
        assert!(decided[1] > decided[0], "{decided:?}");
    }
}
