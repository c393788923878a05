//! The settings that every diagram has.

use foregone_core::{
    job::{Job, Setting},
    rules::Result,
};

use super::node::Numbering;

/// The most requests that one expansion can be given.
pub const LARGEST_BATCH: usize = 4096;

fn id_bits() -> Setting {
    let about = "The width of a node's id; 40 gives a small job the ids of a huge one";
    Setting::one_of("id-bits", about, &["auto", "40"])
}

fn batch() -> Setting {
    let about = "The most requests that are expanded together";
    Setting::number("batch", about, 256, 1..=LARGEST_BATCH as u64, &[16, 1024])
}

fn cache() -> Setting {
    let about = "The size of the operation caches, in percent of the usual, memory allowing";
    Setting::number("cache", about, 100, 1..=1000, &[25, 200])
}

/// What can be set for any diagram. Return these from `Solver::settings`, with the game's own.
pub fn settings() -> Vec<Setting> {
    vec![id_bits(), batch(), cache()]
}

/// The values of [`settings`] for one job.
#[derive(Clone, Copy)]
pub struct Tuning {
    /// The ids that are skipped after the constants.
    pub gap: u64,
    pub batch: usize,
    /// The size of the caches, as a multiple of what their shapes ask for.
    pub cache: f64,
}

impl Tuning {
    pub fn of(job: &Job) -> Result<Tuning> {
        let chosen = job.settings();
        let is_widest = chosen.text(&id_bits())? == "40";
        Ok(Tuning {
            gap: if is_widest { Numbering::WIDEST_GAP } else { 0 },
            batch: chosen.number(&batch())? as usize,
            cache: chosen.number(&cache())? as f64 / 100.0,
        })
    }
}
