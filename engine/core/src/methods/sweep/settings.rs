//! The sizes of a sweep's batches, which change its speed and never its table.

use crate::{
    job::{Job, Setting},
    rules::Result,
};

/// The settings of a sweep that finds its keys by sorting.
pub fn with_keys() -> Vec<Setting> {
    vec![sort_batch(), merge_batch(), probe_batch(), round()]
}

/// The settings of any other sweep.
pub fn for_values() -> Vec<Setting> {
    vec![merge_batch(), probe_batch(), round()]
}

pub fn sort_batch() -> Setting {
    let about = "The most new keys that a thread sorts together, if memory allows";
    Setting::number(
        "sort-batch",
        about,
        1 << 16,
        1..=1 << 30,
        &[1 << 12, 1 << 20],
    )
}

pub fn merge_batch() -> Setting {
    let about = "The most stored keys that a thread merges together, if memory allows";
    Setting::number(
        "merge-batch",
        about,
        1 << 24,
        1 << 10..=1 << 30,
        &[1 << 10, 1 << 16],
    )
}

/// The default is small enough for the probes to stay in the processor's cache.
pub fn probe_batch() -> Setting {
    let about = "How many positions have their moves looked up together";
    Setting::number("probe-batch", about, 512, 1..=1 << 15, &[32, 4096])
}

pub fn round() -> Setting {
    let about = "The most blocks of positions that a thread takes between pauses";
    Setting::number("round", about, 16, 1..=1024, &[1, 64])
}

/// The value of one of these settings.
pub fn value(setting: &Setting, job: &Job) -> Result<usize> {
    Ok(job.settings().number(setting)? as usize)
}
