//! The methods that solve and search each form of the game.

use foregone_core::{
    entry::Entry,
    methods::{
        search::AlphaBeta,
        sweep::{IndexedSweep, Key, Sweep},
    },
};

use super::{
    board::{Board, Size},
    chess_search::Races,
    diagram::Diagram,
    grid::Strip,
    rules::Pawns,
    search::Regions,
};

/// The name of the next smaller board, if there is one. The chess teachers' game keeps its ranks.
fn smaller(mut size: Size) -> Option<String> {
    let files = size.files?;
    if files >= size.ranks || size.ranks == 3 || size.variant.chess {
        size.files = Some(files - 1);
    } else {
        size.ranks -= 1;
    }
    (size.files > Some(0)).then(|| size.name())
}

/// The game of every width, if its table answers for this one. None is known for misère play.
fn served_by(size: Size) -> Option<String> {
    let is_served = size.ranks == 3 && size.files.is_some() && !size.variant.misere;
    is_served.then(|| size.every_width())
}

impl<B: Key> Pawns<B> {
    /// The game with its methods: search, retrograde analysis and, on three ranks, decision
    /// diagrams.
    pub fn entry(self) -> Entry<Self> {
        let size = self.size();
        let mut entry = if Races::suits(&self) {
            Entry::with_prover(self, AlphaBeta(Races))
        } else {
            Entry::with_prover(self, AlphaBeta(Regions))
        };
        if size.ranks == 3 {
            entry = entry.with(Diagram);
        }
        entry
            .with(Sweep)
            .with(IndexedSweep)
            .with_arrays()
            .smaller(smaller(size))
            .served_by(served_by(size))
    }
}

impl Strip {
    /// The game with its methods: search and decision diagrams.
    pub fn entry(self) -> Entry<Self> {
        let size = self.size();
        Entry::with_prover(self, AlphaBeta(Regions))
            .with(Diagram)
            .with_arrays()
            .smaller(smaller(size))
            .served_by(served_by(size))
    }
}
