//! The leader's tricks in every deal up to some size, read out of a table once, for questions that
//! go through them all.

use foregone_core::{
    entry::{Folder, Options},
    job::Job,
    kit::subsets::{self, members},
    rules::{Notation, Result},
};

use super::rules::{Bridge, Deal, Naming, WEST};

pub struct Survey {
    bridge: Bridge,
    /// By size, and then by the leader's cards.
    tricks: Vec<Vec<u8>>,
}

impl Survey {
    pub fn new(cards: usize, folder: &Folder, job: &Job) -> Result<Survey> {
        let bridge = Bridge::new(cards, false)?;
        let oracle = folder.oracle(&bridge.clone().entry(), &Options::default(), job)?;
        let size = |cards: usize| {
            let mut tricks = vec![0; 1 << (2 * cards)];
            for deal in Survey::deals(cards) {
                job.check_stopped()?;
                let margin = oracle.value(&deal.position(WEST, Naming::Owners))?.margin;
                tricks[deal.leaders as usize] = (cards as i16 + margin) as u8 / 2;
            }
            Ok(tricks)
        };
        Ok(Survey {
            tricks: job.map(0..=cards, size)?,
            bridge,
        })
    }

    pub fn game(&self) -> String {
        self.bridge.name()
    }

    pub fn deals(cards: usize) -> impl Iterator<Item = Deal> {
        subsets::all(2 * cards, cards).map(move |leaders| Deal {
            leaders: leaders.into(),
            cards,
        })
    }

    /// The deal in numbers, with its leader as West.
    pub fn show(&self, deal: Deal) -> String {
        self.bridge.show(&deal.position(WEST, Naming::Numbers))
    }

    /// The leader's tricks.
    pub fn on_lead(&self, deal: Deal) -> usize {
        self.tricks[deal.cards][deal.leaders as usize].into()
    }

    /// The same hand's tricks if the other leads.
    pub fn off_lead(&self, deal: Deal) -> usize {
        deal.cards - self.on_lead(deal.swapped())
    }

    /// Each reply to this lead, from the lowest, with the tricks that the leader then takes.
    pub fn replies(&self, deal: Deal, lead: usize) -> impl Iterator<Item = (usize, usize)> {
        members(deal.swapped().leaders).map(move |reply| {
            let rest = deal.without(lead, reply);
            let tricks = if lead > reply {
                1 + self.on_lead(rest)
            } else {
                self.off_lead(rest)
            };
            (reply, tricks)
        })
    }
}
