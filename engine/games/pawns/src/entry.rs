//! The methods that solve and search each form of the game.

use foregone_core::{
    entry::Entry,
    methods::{
        search::AlphaBeta,
        sweep::{IndexedSweep, Key, Sweep},
    },
};

use super::{board::ANY, diagram::Diagram, grid::Strip, rules::Pawns, search::Regions};

/// The name of the next smaller board, if there is one.
fn smaller(mut ranks: usize, mut files: usize) -> Option<String> {
    if files >= ranks || ranks == 3 {
        files -= 1;
    } else {
        ranks -= 1;
    }
    (files > 0).then(|| format!("pawns:{ranks}x{files}"))
}

impl<B: Key> Pawns<B> {
    /// The game with its methods: search, retrograde analysis and, on three ranks, decision
    /// diagrams.
    pub fn entry(self) -> Entry<Self> {
        let Pawns { ranks, files, .. } = self;
        let mut entry = Entry::with_prover(self, AlphaBeta(Regions)).smaller(smaller(ranks, files));
        if ranks == 3 {
            entry = entry.with(Diagram).served_by(Some(ANY.into()));
        }
        entry.with(Sweep).with(IndexedSweep)
    }
}

impl Strip {
    /// The game with its methods: search and decision diagrams.
    pub fn entry(self) -> Entry<Self> {
        let files = self.files;
        Entry::with_prover(self, AlphaBeta(Regions))
            .with(Diagram)
            .smaller(files.and_then(|files| smaller(3, files)))
            .served_by(files.map(|_| ANY.into()))
    }
}
