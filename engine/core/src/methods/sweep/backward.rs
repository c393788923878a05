//! The backward pass: gives each tier its values, last tier first, by asking a window on the tiers that it leads to.
//!
//! Where those do not fit in the window at once, a slice of the tier is asked against each part of them in turn.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::{
    Key,
    blob::Blob,
    codec::{self, Code},
    cycles,
    draft::{self, Node},
    retreat::{self, Retreat},
    space::{Backward, Link, Questions, Scope},
    window::{self, View, Window},
    work::{Budget, PIECE_KEYS, Work},
};
use crate::{
    job::{Job, Task},
    rules::{Error, Result, text::grouped},
};

/// Positions whose moves are made and asked about together, so that the questions stay in the processor's cache.
const BATCH_KEYS: usize = 512;

/// A piece on its way to its values.
#[derive(Default)]
pub struct Sheet<K> {
    place: usize,
    /// The best move so far from each position.
    pub best: Vec<Code>,
    open: bool,
    /// Moves asked about in one pass, and answered in all: they must come out equal.
    asked: usize,
    answered: usize,
    /// Moves that stay inside the tier.
    pub inside: Vec<(Link, K)>,
}

impl<K> Sheet<K> {
    fn take(
        &mut self,
        links: &[Link],
        answers: impl Iterator<Item = Code>,
        distance: bool,
    ) -> Result<()> {
        for (link, next) in links
            .iter()
            .zip(answers)
            .filter(|&(_, next)| next != Code::NONE)
        {
            let best = &mut self.best[link.parent as usize];
            *best = link.worth(next, distance)?.max(*best);
            self.answered += 1;
        }
        Ok(())
    }
}

/// `share` is the part of the whole progress that this pass stands for. With `origins`, a tier's moves to later
/// tiers are asked first, and its cycles are then solved by [`retreat`].
pub fn run<K: Key>(
    space: &dyn Backward<K>,
    origins: Option<&dyn Retreat<K>>,
    work: &mut Work<K>,
    share: Range<f64>,
    task: &Task,
) -> Result<()> {
    let (job, total) = (task.job(), work.keys(|_| true));
    let mut next: BTreeMap<u32, BTreeSet<u32>> = BTreeMap::new();
    for (tier, more) in job
        .share(
            work.tiers
                .iter()
                .map(|(&number, tier)| (number, tier.next.clone()))
                .collect::<Vec<_>>(),
        )?
        .concat()
    {
        next.entry(tier).or_default().extend(more);
    }
    let last_user: BTreeMap<u32, u32> = next
        .iter()
        .rev()
        .flat_map(|(&tier, next)| next.iter().map(move |&next| (next, tier)))
        .collect();
    let (mut window, limit) = (Window::default(), Budget::of(job).window);
    let advance = |activity: String, keys: f64| {
        job.progress().advance(
            activity,
            share.start + (share.end - share.start) * keys / total.max(1) as f64,
        );
    };
    for (&tier, asked) in next.iter().rev() {
        let scope = origins.map_or(Scope::All, |_| {
            if asked.is_empty() {
                Scope::Ends
            } else {
                Scope::Exits
            }
        });
        let stores_moves = !space.tiers_rise() && origins.is_none();
        let parts = window::parts(work, asked, limit);
        let passes = work.pause(parts.len().max(1), task)?;
        // A group's questions for other ranks are all held at once. One thread needs no spare pieces to even its load.
        let group = if job.ranks() == 1 {
            16 * job.threads()
        } else {
            4 * job.threads() - 3
        };
        let slice = match (stores_moves, passes) {
            (true, _) => usize::MAX,
            (false, 1) => group,
            (false, _) => {
                group.max(Budget::of(job).scratch as usize / 2 / (PIECE_KEYS * size_of::<Code>()))
            }
        };
        loop {
            let unsolved = work.tiers[&tier].pieces.iter().enumerate();
            let unsolved =
                unsolved.filter(|(_, piece)| piece.values.is_none() && piece.draft.is_none());
            let mut sheets: Vec<Sheet<K>> = unsolved
                .take(slice)
                .map(|(place, _)| Sheet {
                    place,
                    ..Sheet::default()
                })
                .collect();
            let groups = work.pause(sheets.len().div_ceil(group), task)?;
            if groups == 0 {
                break;
            }
            for pass in 0..passes {
                let view = View {
                    asked,
                    wanted: parts.get(pass).map_or(&[], Vec::as_slice),
                    limit,
                    distance: space.distance(),
                };
                window.load(
                    work,
                    &view,
                    |held| last_user.get(&held).is_some_and(|&user| user < tier),
                    job,
                )?;
                for number in 0..groups {
                    let some = sheets.chunks_mut(group).nth(number).unwrap_or_default();
                    Round {
                        space,
                        work,
                        window: &window,
                        tier,
                        scope,
                        job,
                    }
                    .ask(some)?;
                    if stores_moves {
                        let count = |size: fn(&Sheet<K>) -> usize| sheets.iter().map(size).sum();
                        cycles::check_room(
                            count(|sheet| sheet.best.len()),
                            count(|sheet| sheet.inside.len()),
                            job,
                        )?;
                    }
                    if groups * passes > 1 {
                        work.pause(0, task)?;
                    }
                }
            }
            finish(space, scope, work, tier, sheets, job)?;
            advance(
                format!(
                    "{} positions solved",
                    grouped(work.tally.keys * job.ranks() as u64)
                ),
                work.tally.keys as f64,
            );
        }
        if let Some(origins) = origins {
            window = Window::default();
            solve_drafts(space, origins, work, tier, task, advance)?;
        }
    }
    Ok(())
}

/// Solves the cycles of a tier, and turns its drafts into values.
fn solve_drafts<K: Key>(
    space: &dyn Backward<K>,
    origins: &dyn Retreat<K>,
    work: &mut Work<K>,
    tier: u32,
    task: &Task,
    advance: impl Fn(String, f64),
) -> Result<()> {
    let (job, pieces) = (task.job(), &work.tiers[&tier].pieces);
    let drafts: Vec<usize> = (0..pieces.len())
        .filter(|&place| pieces[place].draft.is_some())
        .collect();
    let keys: f64 = drafts
        .iter()
        .map(|&place| f64::from(pieces[place].run.count))
        .sum();
    let before = work.tally.keys as f64;
    if drafts.len() == pieces.len() {
        retreat::solve(origins, work, tier, task, |activity, share| {
            advance(activity, before + share * keys)
        })?;
    }
    for places in drafts.chunks(4 * job.threads()) {
        work.pause(0, task)?;
        let sheet = |&place: &usize| {
            let piece = &work.tiers[&tier].pieces[place];
            let best = draft::read(piece, &work.packs)?
                .into_iter()
                .map(Node::best)
                .collect();
            Ok(Sheet {
                place,
                best,
                open: piece.open,
                ..Sheet::default()
            })
        };
        let sheets = job.map(places, sheet)?;
        store(space, work, tier, &sheets, job)?;
        places
            .iter()
            .for_each(|&place| work.set_draft((tier, place), None));
        advance(
            format!("{} positions solved", grouped(work.tally.keys)),
            before + keys,
        );
    }
    Ok(())
}

/// One group of pieces against one window.
struct Round<'a, K> {
    space: &'a dyn Backward<K>,
    work: &'a Work<K>,
    window: &'a Window<K>,
    tier: u32,
    scope: Scope,
    job: &'a Job,
}

impl<K: Key> Round<'_, K> {
    fn ask(&self, sheets: &mut [Sheet<K>]) -> Result<()> {
        let (job, distance) = (self.job, self.space.distance());
        let (rank, ranks) = (job.rank(), job.ranks());
        let here = |sheet: &mut Sheet<K>| self.ask_here(sheet, rank, ranks);
        let abroad = job.map(sheets.iter_mut(), here)?;
        if ranks == 1 {
            return Ok(());
        }
        let message = |rank: usize| {
            let mut bytes = Vec::with_capacity(
                abroad
                    .iter()
                    .map(|all| all[rank].links.len() * (4 + size_of::<K>()))
                    .sum(),
            );
            for (tier, key) in abroad
                .iter()
                .flat_map(|all: &Vec<Questions<K>>| &all[rank].targets)
            {
                bytes.extend_from_slice(&tier.to_ne_bytes());
                bytes.extend_from_slice(bytemuck::bytes_of(key));
            }
            bytes
        };
        let size = 4 + size_of::<K>();
        let answer_share = |share: &[u8]| {
            let target = |bytes: &[u8]| {
                (
                    bytemuck::pod_read_unaligned(&bytes[..4]),
                    bytemuck::pod_read_unaligned(&bytes[4..]),
                )
            };
            let mut answers = Vec::new();
            self.window.answer(
                &share.chunks_exact(size).map(target).collect::<Vec<_>>(),
                &mut answers,
            );
            Ok(answers
                .into_iter()
                .map(|code| code.0.to_ne_bytes())
                .collect::<Vec<_>>()
                .into_flattened())
        };
        let answer_all = |questions: Vec<u8>| {
            Ok(job
                .map(questions.chunks(PIECE_KEYS * size), answer_share)?
                .concat())
        };
        let questions = job.exchange((0..ranks).map(message).collect())?;
        for (rank, answers) in job
            .exchange(
                questions
                    .into_iter()
                    .map(answer_all)
                    .collect::<Result<_>>()?,
            )?
            .iter()
            .enumerate()
        {
            let mut answers = answers
                .as_chunks()
                .0
                .iter()
                .map(|&bytes| Code(u32::from_ne_bytes(bytes)));
            for (sheet, questions) in sheets.iter_mut().zip(&abroad) {
                sheet.take(&questions[rank].links, &mut answers, distance)?;
            }
        }
        Ok(())
    }

    /// Answers the questions that this rank can, and returns the others by rank.
    fn ask_here(
        &self,
        sheet: &mut Sheet<K>,
        rank: usize,
        ranks: usize,
    ) -> Result<Vec<Questions<K>>> {
        let keys = self.work.tiers[&self.tier].pieces[sheet.place]
            .run
            .keys(&self.work.packs)?;
        let mut by_rank: Vec<Questions<K>> = std::iter::repeat_with(Questions::default)
            .take(ranks)
            .collect();
        sheet.best.resize(keys.len(), Code::NONE);
        sheet.inside.clear();
        sheet.asked = 0;
        let mut answers = Vec::new();
        for (first, keys) in (0..).step_by(BATCH_KEYS).zip(keys.chunks(BATCH_KEYS)) {
            sheet.open |= self.space.ask(
                keys,
                first,
                self.scope,
                &mut sheet.best[first..],
                &mut by_rank,
            )?;
            let Questions { links, targets } = &mut by_rank[rank];
            if !self.space.tiers_rise() {
                let inside = links
                    .iter()
                    .zip(&*targets)
                    .filter(|(_, target)| target.0 == self.tier);
                sheet
                    .inside
                    .extend(inside.map(|(&link, target)| (link, target.1)));
            }
            sheet.asked += links.len();
            self.window.answer(targets, &mut answers);
            targets.clear();
            sheet.take(links, answers.drain(..), self.space.distance())?;
            links.clear();
        }
        sheet.asked += by_rank
            .iter()
            .map(|questions| questions.links.len())
            .sum::<usize>();
        Ok(by_rank)
    }
}

/// Keeps what the asking has found of these pieces: their values, or drafts if some moves were left out.
fn finish<K: Key>(
    space: &dyn Backward<K>,
    scope: Scope,
    work: &mut Work<K>,
    tier: u32,
    mut sheets: Vec<Sheet<K>>,
    job: &Job,
) -> Result<()> {
    if sheets
        .iter()
        .any(|sheet| sheet.asked != sheet.answered + sheet.inside.len())
    {
        return Err(Error::Failed(format!(
            "the game's keys are wrong: a move from tier {tier} leads to no known position"
        )));
    }
    job.progress().count(
        "probes",
        sheets.iter().map(|sheet| sheet.asked as u64).sum(),
    );
    if scope != Scope::All {
        let drafts = job.map(&sheets, |sheet| {
            draft::pack(sheet.best.iter().copied().map(Node::fresh))
        })?;
        for (sheet, draft) in sheets.iter().zip(drafts) {
            work.tiers.entry(tier).or_default().pieces[sheet.place].open = sheet.open;
            work.set_draft((tier, sheet.place), Some(draft));
        }
        return Ok(());
    }
    if !space.tiers_rise() {
        let mut keys = Vec::new();
        work.tiers[&tier]
            .pieces
            .iter()
            .try_for_each(|piece| piece.run.add_to(&mut keys, &work.packs))?;
        cycles::solve(&keys, &mut sheets, job)?;
    }
    store(space, work, tier, &sheets, job)
}

/// Stores the values of these pieces, and counts them.
fn store<K: Key>(
    space: &dyn Backward<K>,
    work: &mut Work<K>,
    tier: u32,
    sheets: &[Sheet<K>],
    job: &Job,
) -> Result<()> {
    let (pieces, packs) = (&work.tiers[&tier].pieces, &work.packs);
    let digest = |sheet: &Sheet<K>| {
        if sheet.best.contains(&Code::NONE) {
            return Err(Error::Failed(
                "the game's rules are wrong: an unfinished position has no move".into(),
            ));
        }
        let mut bytes = Vec::new();
        codec::put_values(&sheet.best, space.distance(), &mut bytes);
        Ok((
            Blob::Held(bytes[..].into()),
            space.tally(&pieces[sheet.place].run.keys(packs)?, &sheet.best)?,
        ))
    };
    let digests = job.map(sheets, digest)?;
    let pieces = &mut work.tiers.entry(tier).or_default().pieces;
    for (sheet, (values, tally)) in sheets.iter().zip(digests) {
        work.resident += values.resident();
        work.tally.add(&tally);
        (pieces[sheet.place].values, pieces[sheet.place].open) = (Some(values), sheet.open);
        work.unsaved = true;
    }
    Ok(())
}
