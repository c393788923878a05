//! Dominated strategies, and their repeated elimination.

use std::{
    cmp::Ordering,
    sync::atomic::{self, AtomicBool},
};

use foregone_core::{job::Job, rules::Result};
use num_bigint::BigInt;
use num_traits::{Signed, Zero};

use super::{Effort, Mix, grid::Grid, linear};

/// The most work, in entries pivoted, that one player's tests against mixtures may be expected to
/// take.
const MAX_MIXTURE_COST: usize = 1 << 28;
/// The rounds of fictitious play spent looking for a belief that justifies a strategy.
const FICTITIOUS_ROUNDS: usize = 16;

/// A strategy that another, or a mixture of others, always matches and sometimes beats.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dominated {
    /// The player who has it: 0 for the row player, and 1 for the column player.
    pub player: usize,
    /// Its index among that player's strategies, from 0.
    pub strategy: usize,
    /// It is beaten whatever the opponent does. Otherwise it is only weakly dominated.
    pub is_strict: bool,
    /// What dominates it: a single strategy, if one does.
    pub by: Mix,
}

/// The dominated strategies of a game, and the result of eliminating them repeatedly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dominance {
    /// The strategies that are dominated in the whole game.
    pub dominated: Vec<Dominated>,
    /// Round by round, the strategies that are strictly dominated once those of the rounds before
    /// are gone.
    pub rounds: Vec<Vec<Dominated>>,
    /// Each player's strategies that are left after the last round. No equilibrium plays any other.
    pub surviving: [Vec<usize>; 2],
    /// False if the game was too large to test every strategy against mixtures, so that more may be
    /// dominated.
    pub is_complete: bool,
}

impl Dominance {
    pub(super) fn find(payoffs: &[Grid; 2], effort: Effort, job: &Job) -> Result<Dominance> {
        let surviving = [0, 1].map(|player| (0..payoffs[player].rows).collect());
        let mut found = Dominance {
            surviving,
            ..Dominance::default()
        };
        let skipped = AtomicBool::new(false);
        loop {
            let is_first = found.rounds.is_empty();
            let mut round = Vec::new();
            let number = found.rounds.len() + 1;
            let activity = format!("looking for dominated strategies, round {number}");
            job.progress().advance(activity, 0.0);
            for (player, payoffs) in payoffs.iter().enumerate() {
                let own = &found.surviving[player];
                let replies = &found.surviving[1 - player];
                let view = PlayerView::new(payoffs, own, replies, effort, &skipped);
                let verdicts = job.map(own, |&strategy| view.test(strategy, is_first, job))?;
                for (&strategy, verdict) in own.iter().zip(verdicts) {
                    if let Some(Dominator { is_strict, by }) = verdict {
                        round.push(Dominated {
                            player,
                            strategy,
                            is_strict,
                            by,
                        });
                    }
                }
            }
            if is_first {
                found.dominated.clone_from(&round);
            }
            round.retain(|dominated| dominated.is_strict);
            if round.is_empty() {
                return Ok(Dominance {
                    is_complete: !skipped.into_inner(),
                    ..found
                });
            }
            for gone in round.iter() {
                found.surviving[gone.player].retain(|&strategy| strategy != gone.strategy);
            }
            found.rounds.push(round);
        }
    }
}

/// A mix that dominates a strategy.
struct Dominator {
    is_strict: bool,
    by: Mix,
}

impl Dominator {
    fn strict(by: Mix) -> Dominator {
        Dominator {
            is_strict: true,
            by,
        }
    }

    fn weak(by: Mix) -> Dominator {
        Dominator {
            is_strict: false,
            by,
        }
    }
}

/// One player's view of what is left of the game.
struct PlayerView<'a> {
    payoffs: &'a Grid,
    own: &'a [usize],
    replies: &'a [usize],
    /// For each reply, the two highest payoffs against it.
    highest: Vec<[Option<&'a BigInt>; 2]>,
    /// Whether tests against mixtures are affordable.
    can_mix: bool,
    /// Set when such a test is needed but not affordable.
    skipped: &'a AtomicBool,
}

impl<'a> PlayerView<'a> {
    fn new(
        payoffs: &'a Grid,
        own: &'a [usize],
        replies: &'a [usize],
        effort: Effort,
        skipped: &'a AtomicBool,
    ) -> Self {
        let mut highest = vec![[None; 2]; replies.len()];
        for &strategy in own {
            for (&reply, [first, second]) in replies.iter().zip(&mut highest) {
                let payoff = Some(payoffs.at(strategy, reply));
                if payoff > *second {
                    *second = payoff.min(*first);
                    *first = payoff.max(*first);
                }
            }
        }
        let entries = own.len() * replies.len();
        let pivots = own.len() * (16 + own.len().min(replies.len()));
        let cost = entries.saturating_mul(pivots);
        let can_mix = effort == Effort::Unlimited || cost <= MAX_MIXTURE_COST;
        PlayerView {
            payoffs,
            own,
            replies,
            highest,
            can_mix,
            skipped,
        }
    }

    fn row(&self, strategy: usize) -> impl Iterator<Item = &BigInt> {
        self.replies
            .iter()
            .map(move |&reply| self.payoffs.at(strategy, reply))
    }

    /// What dominates a strategy, if anything does. Weak dominance is looked for only if
    /// `or_weakly`.
    fn test(&self, strategy: usize, or_weakly: bool, job: &Job) -> Result<Option<Dominator>> {
        job.check_stopped()?;
        let ranked = || self.row(strategy).map(Some).zip(&self.highest);
        let is_ever_best = ranked().any(|(payoff, [first, _])| payoff == *first);
        let is_ever_only_best = || ranked().any(|(payoff, [_, second])| payoff > *second);
        if (is_ever_best && !or_weakly) || is_ever_only_best() {
            return Ok(None);
        }
        let rivals: Vec<_> = self
            .own
            .iter()
            .copied()
            .filter(|&rival| rival != strategy)
            .collect();
        let orders = |rival: usize| {
            self.row(rival)
                .zip(self.row(strategy))
                .map(|(theirs, ours)| theirs.cmp(ours))
        };
        let is_strictly_better = |rival: usize| orders(rival).all(Ordering::is_gt);
        if !is_ever_best
            && let Some(&rival) = rivals.iter().find(|&&rival| is_strictly_better(rival))
        {
            return Ok(Some(Dominator::strict(Mix::pure(rival))));
        }
        let is_weakly_better =
            |rival: usize| orders(rival).all(Ordering::is_ge) && orders(rival).any(Ordering::is_gt);
        let weakly = rivals
            .iter()
            .find(|&&rival| or_weakly && is_weakly_better(rival))
            .map(|&rival| Dominator::weak(Mix::pure(rival)));
        let is_settled = if weakly.is_some() {
            is_ever_best
        } else {
            self.is_justified(strategy, &rivals)
        };
        if is_settled {
            return Ok(weakly);
        }
        if !self.can_mix {
            self.skipped.store(true, atomic::Ordering::Relaxed);
            return Ok(weakly);
        }

        let gain = |rival: usize, reply: usize| {
            self.payoffs.at(rival, reply) - self.payoffs.at(strategy, reply)
        };
        let gains = Grid::new(rivals.len(), self.replies.len(), |row, column| {
            gain(rivals[row], self.replies[column])
        });
        if !is_ever_best {
            match linear::minimax(&gains, false, job)? {
                (Ordering::Greater, [mix, _]) => {
                    return Ok(Some(Dominator::strict(mix.renamed(&rivals))));
                }
                (Ordering::Less, _) => return Ok(None),
                (Ordering::Equal, _) => {}
            }
        }
        if weakly.is_some() || !or_weakly {
            return Ok(weakly);
        }
        let mix = never_losing(&gains, job)?;
        Ok(mix.map(|mix| Dominator::weak(mix.renamed(&rivals))))
    }

    /// Looks, by fictitious play, for a belief about the opponent to which the strategy is the only
    /// best reply. If there is one, nothing dominates it, and no linear program is needed.
    fn is_justified(&self, strategy: usize, rivals: &[usize]) -> bool {
        let largest = |sums: &[BigInt]| {
            (0..sums.len())
                .max_by_key(|&place| &sums[place])
                .unwrap_or(0)
        };
        let lead = |(payoff, [first, _]): (&BigInt, &[Option<&BigInt>; 2])| {
            payoff - first.unwrap_or(payoff)
        };
        let mut leads: Vec<_> = self.row(strategy).zip(&self.highest).map(lead).collect();
        let mut threats = vec![BigInt::ZERO; rivals.len()];
        for _ in 0..FICTITIOUS_ROUNDS {
            let reply = self.replies[largest(&leads)];
            for (threat, &rival) in threats.iter_mut().zip(rivals) {
                *threat += self.payoffs.at(rival, reply);
                *threat -= self.payoffs.at(strategy, reply);
            }
            let worst = largest(&threats);
            let payoffs = self.row(strategy).zip(self.row(rivals[worst]));
            for (lead, (ours, theirs)) in leads.iter_mut().zip(payoffs) {
                *lead += ours;
                *lead -= theirs;
            }
            if threats[worst].is_negative() {
                return true;
            }
        }
        false
    }
}

/// A mix of these rows that is nowhere negative and somewhere positive: the one with the greatest
/// total.
fn never_losing(gains: &Grid, job: &Job) -> Result<Option<Mix>> {
    let totals: Vec<BigInt> = (0..gains.rows)
        .map(|row| gains.row(row).iter().sum())
        .collect();
    let tableau = Grid::new(gains.columns + 2, gains.rows + 1, |row, column| {
        match (row, column) {
            (1, _) => BigInt::from(1),
            (_, 0) => BigInt::ZERO,
            (0, _) => -&totals[column - 1],
            _ => -gains.at(column - 1, row - 2),
        }
    });
    let weights = linear::maximise(&tableau, false, job)?.primal;
    let total: BigInt = weights
        .iter()
        .zip(&totals)
        .map(|(weight, total)| weight * total)
        .sum();
    if total.is_zero() {
        return Ok(None);
    }
    Ok(Some(Mix::new(weights.into_iter().enumerate())))
}
