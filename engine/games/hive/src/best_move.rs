//! Chooses a move to play: a proved win if the search finds one in time, and else the lookahead's
//! choice.

use std::time::{Duration, Instant};

use foregone_core::{
    job::Job,
    methods::search::{Controls, Proofs},
    rules::Game,
};

use super::{
    board::Move,
    lookahead::{MAX_PLIES, likely_move},
    rules::{Hive, Position},
    search::Search,
};

/// The most memory that the search for one move uses. More would take too long to free when the
/// time is up.
const MOST_BYTES: u64 = 256 << 20;

impl Hive {
    /// The move to play, after looking at most `plies` ahead and for at most `time`, or until
    /// `stop` returns true. It is the shortest forced win if there is one within the depth that was
    /// reached. Returns `None` if the game is over.
    pub fn best_move(
        &self,
        at: &Position,
        plies: Option<u32>,
        time: Option<Duration>,
        job: &Job,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Option<Move> {
        let started = Instant::now();
        let moves = self.legal_moves(at);
        if moves.len() <= 1 {
            return moves.first().copied();
        }
        let is_past = |share: f64| {
            stop() || time.is_some_and(|time| started.elapsed().div_f64(share) >= time)
        };
        let plies = plies.map_or(MAX_PLIES, |plies| plies.clamp(1, MAX_PLIES.into()) as u8);

        // A proof sees further than the lookahead does in the same time, so it runs first.
        let search = Search::new(self, job.usable_memory().min(MOST_BYTES) as usize);
        let proved = job.parallel(|| {
            let controls = Controls {
                threads: job.threads(),
                stop: &|| is_past(0.4),
                tables: None,
                depth: Some(plies.into()),
            };
            search.prove(at, &controls)
        });
        drop(search);
        match proved {
            Ok(Some((_, mv))) => Some(mv),
            _ => Some(likely_move(at, plies, &|| is_past(0.95))),
        }
    }
}
