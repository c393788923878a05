//! The settings of the searches in this module. None can change a result.

use crate::{
    job::{Setting, Settings},
    rules::Result,
};

/// The setting that limits a [`TranspositionTable`](super::TranspositionTable). A search that has
/// one declares this.
pub fn cache_setting() -> Setting {
    Setting::one_of(
        "cache-mib",
        "The most MiB for the transposition table, within the memory budget",
        &["auto", "1", "64"],
    )
    .or("a whole number from 1")
}

/// The bytes that were chosen for a transposition table, if any were.
pub(super) fn cache_bytes(settings: &Settings) -> Result<Option<usize>> {
    let setting = cache_setting();
    let value = settings.text(&setting)?;
    if value == setting.default {
        return Ok(None);
    }
    match value.parse::<usize>() {
        Ok(mib @ 1..) => Ok(Some(mib.saturating_mul(1 << 20))),
        _ => Err(setting.refusal(value)),
    }
}

/// The rules of alpha-beta that are in use.
#[derive(Clone, Copy)]
pub(super) struct AlphaBetaRules {
    /// It tries the guide's moves, and not every legal move in the order of the rules.
    pub guided_moves: bool,
    pub guided_bounds: bool,
    /// It looks up every move's position before it searches any.
    pub early_cutoffs: bool,
    pub defers: bool,
}

impl AlphaBetaRules {
    pub const ALL: AlphaBetaRules = AlphaBetaRules {
        guided_moves: true,
        guided_bounds: true,
        early_cutoffs: true,
        defers: true,
    };

    pub fn settings() -> [Setting; 4] {
        [
            Setting::one_of(
                "move-order",
                "Whether moves are chosen and ordered by the game's guide, or all tried as the \
                 rules list them",
                &["guide", "rules"],
            ),
            Setting::switch(
                "static-bounds",
                "Settle positions by the bounds that the game's guide gives without a search",
            ),
            Setting::switch(
                "early-cutoffs",
                "Look up every move in the transposition table before searching any",
            ),
            Setting::switch(
                "defer-moves",
                "Put off a move that another thread is searching",
            ),
        ]
    }

    pub fn chosen(settings: &Settings) -> Result<AlphaBetaRules> {
        let [move_order, static_bounds, early_cutoffs, defer_moves] = Self::settings();
        Ok(AlphaBetaRules {
            guided_moves: settings.text(&move_order)? == "guide",
            guided_bounds: settings.is_on(&static_bounds)?,
            early_cutoffs: settings.is_on(&early_cutoffs)?,
            defers: settings.is_on(&defer_moves)?,
        })
    }
}

/// The numbers that steer proof-number search.
#[derive(Clone, Copy)]
pub(super) struct Steering {
    /// A child is searched until it looks this many times costlier than the second-best child,
    /// which saves switching back and forth.
    pub widening: f32,
    /// How much costlier a child usually looks for each thread below it.
    pub busy_penalty: f32,
}

impl Steering {
    const WIDENING_PERCENT: u16 = 130;
    const BUSY_PENALTY: u16 = 3;

    pub const USUAL: Steering = Steering {
        widening: Self::WIDENING_PERCENT as f32 / 100.0,
        busy_penalty: Self::BUSY_PENALTY as f32,
    };

    pub fn settings() -> [Setting; 2] {
        [
            Setting::number(
                "widening",
                "A move is searched until it looks this costly, in percent of the second best",
                Self::WIDENING_PERCENT.into(),
                100..=1000,
                &[100, 200],
            ),
            Setting::number(
                "busy-penalty",
                "How many times its cost is added to a move for each thread that is searching it",
                Self::BUSY_PENALTY.into(),
                0..=1000,
                &[0, 10],
            ),
        ]
    }

    pub fn chosen(settings: &Settings) -> Result<Steering> {
        let [widening, busy_penalty] = Self::settings();
        Ok(Steering {
            widening: settings.number(&widening)? as f32 / 100.0,
            busy_penalty: settings.number(&busy_penalty)? as f32,
        })
    }
}
