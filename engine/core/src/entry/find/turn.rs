//! A position with the other player to move, and its value where the table lacks it.

use crate::{
    entry::{
        any_game::AnyGame,
        dynamic::{DynControls, DynProofs, DynRules, Position, PositionRef},
        open_table::OpenTable,
    },
    job::Job,
    rules::{Result, Value},
};

/// The most memory that the search takes. Its positions are close to those of the table.
const SEARCH_BYTES: u64 = 256 << 20;

/// An unfinished position with the other player to move, if the game has such a position.
pub fn passed(rules: &dyn DynRules, at: PositionRef) -> Option<Position> {
    let moves = rules.legal_moves(at);
    let mut steps = (0..moves.len()).map(|index| rules.play(at, &moves, index));
    let next = steps.find(|step| !step.again)?.next;
    let mover = rules.mover(at);
    let other = rules.mover(next.as_ref());
    if other == mover {
        // The game is impartial: a position does not say whose turn it is.
        return rules.read(&rules.show(at)).ok();
    }
    if let Ok(passed) = rules.with_mover(at, other) {
        return Some(passed);
    }
    // Most set-ups end in the mover's name or its initial.
    let set_up = rules.show(at);
    let (board, name) = set_up.rsplit_once(' ')?;
    let passed = rules.read(&format!("{board} {other}")).ok()?;
    (mover.starts_with(name) && rules.mover(passed.as_ref()) == other).then_some(passed)
}

/// Finds by search the values of positions that a table lacks, as one of the positions that play
/// reaches may lack those with the turn passed.
pub struct FallbackSearch<'a> {
    game: &'a AnyGame,
    open: &'a OpenTable,
    job: &'a Job,
    /// It is opened on first use.
    proofs: Option<Box<dyn DynProofs>>,
}

impl<'a> FallbackSearch<'a> {
    pub fn new(game: &'a AnyGame, open: &'a OpenTable, job: &'a Job) -> FallbackSearch<'a> {
        FallbackSearch {
            game,
            open,
            job,
            proofs: None,
        }
    }

    /// The value of an unfinished position, or `None` if the game's search might never end.
    pub fn value(&mut self, at: PositionRef) -> Result<Option<Value>> {
        let FallbackSearch {
            game, open, job, ..
        } = *self;
        let bytes = (job.usable_memory() / 2).min(SEARCH_BYTES) as usize;
        let proofs = self
            .proofs
            .get_or_insert_with(|| game.parts().prover.open(bytes, 1));
        if proofs.abilities().depth {
            return Ok(None);
        }
        let probe = |at: PositionRef| {
            let value = open.value(game.rules(), at).ok()??;
            (!value.endless).then_some(value)
        };
        let controls = DynControls {
            threads: 1,
            stop: &|| job.check_stopped().is_err(),
            tables: Some(&probe),
            depth: None,
        };
        // The job's threads have the stacks that a deep search needs.
        let best = job.parallel(|| proofs.prove(at, &controls))?;
        job.check_stopped()?;
        Ok(best.map(|best| best.value))
    }
}
