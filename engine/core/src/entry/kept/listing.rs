//! Lists or samples positions that are held as text.

use std::sync::Arc;

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use crate::{
    entry::dynamic::{BatchFn, DynListing, DynRules, Position, PositionRef, Positions, downcast},
    job::Job,
    methods::BigUint,
    rules::Result,
};

/// The positions that one thread reads at a time.
const BATCH: usize = 256;

pub struct TextListing<'a> {
    pub rules: &'a dyn DynRules,
    pub texts: Vec<String>,
}

/// Positions whose type is hidden one by one.
struct Batch(Vec<Arc<Position>>);

impl Positions for Batch {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn at(&self, index: usize) -> PositionRef<'_> {
        Position::as_ref(&self.0[index])
    }

    fn select(&self, indexes: &[usize]) -> Box<dyn Positions> {
        let selected = indexes.iter().map(|&index| Arc::clone(&self.0[index]));
        Box::new(Batch(selected.collect()))
    }

    fn append(&mut self, other: &dyn Positions) {
        self.0.extend_from_slice(&downcast::<Batch>(other).0);
    }
}

impl TextListing<'_> {
    fn read(&self, texts: &[impl AsRef<str>]) -> Result<Box<dyn Positions>> {
        let mut positions = Vec::with_capacity(texts.len());
        for text in texts {
            positions.push(Arc::new(self.rules.read(text.as_ref())?));
        }
        Ok(Box::new(Batch(positions)))
    }
}

impl DynListing for TextListing<'_> {
    fn slots(&self) -> BigUint {
        self.texts.len().into()
    }

    fn most_moves(&self) -> u64 {
        1
    }

    fn most_slots_at_once(&self) -> usize {
        BATCH
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Box<dyn Positions>> {
        let rest = usize::try_from(first)
            .ok()
            .and_then(|first| self.texts.get(first..))
            .unwrap_or_default();
        self.read(&rest[..count.min(rest.len())])
    }

    fn sample(
        &self,
        filter: &BatchFn<Box<dyn Positions>>,
        wanted: usize,
        seed: u64,
        job: &Job,
    ) -> Result<Box<dyn Positions>> {
        let mut shuffled: Vec<_> = self.texts.iter().collect();
        shuffled.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let mut chosen = Vec::new();
        for texts in shuffled.chunks(BATCH) {
            job.check_stopped()?;
            let passed = filter(self.read(texts)?)?;
            chosen.extend((0..passed.count()).map(|index| self.rules.show(passed.at(index))));
            if chosen.len() >= wanted {
                break;
            }
        }
        chosen.truncate(wanted);
        self.read(&chosen)
    }
}
