//! Repeats a comparison, and gives its typical figures with their spread.
//!
//! In a round each program runs once, so a drift in the machine's speed touches them all alike.

use std::{fmt, num::NonZeroUsize};

use super::Result;

/// The least and the greatest of five figures are a 94% interval for their median.
pub const USUAL: NonZeroUsize = NonZeroUsize::new(5).unwrap();

/// One figure from each round. It prints as its median, and its range in brackets.
#[derive(Default)]
pub struct Sample(Vec<f64>);

impl Sample {
    pub fn push(&mut self, figure: f64) {
        self.0.push(figure);
    }

    fn sorted(&self) -> Vec<f64> {
        let mut sorted = self.0.clone();
        sorted.sort_by(f64::total_cmp);
        sorted
    }

    pub fn median(&self) -> f64 {
        let sorted = self.sorted();
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    }

    /// The ratio in each round.
    pub fn over(&self, other: &Sample) -> Sample {
        Sample(self.0.iter().zip(&other.0).map(|(a, b)| a / b).collect())
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let digits = out.precision().unwrap_or(2);
        write!(out, "{:.digits$}", self.median())?;
        match self.sorted()[..] {
            [least, .., most] => write!(out, " ({least:.digits$} to {most:.digits$})"),
            _ => Ok(()),
        }
    }
}

/// A sample of each figure that `round` gives.
pub fn measure<const N: usize>(
    rounds: NonZeroUsize,
    mut round: impl FnMut() -> Result<[f64; N]>,
) -> Result<[Sample; N]> {
    let mut samples = [(); N].map(|()| Sample::default());
    for _ in 0..rounds.get() {
        for (sample, figure) in samples.iter_mut().zip(round()?) {
            sample.push(figure);
        }
    }
    Ok(samples)
}
