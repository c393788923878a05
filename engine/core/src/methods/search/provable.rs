//! What the proof-number search asks of a game.

use std::hash::Hash;

use serde::{Serialize, de::DeserializeOwned};

/// A finite game without cycles, in which the mover either wins or loses.
///
/// A position is expanded once. What that found is kept in the table as [`Provable::Notes`], from
/// which the children are listed again, cheaply, at each later visit. Keys, notes and proofs hold
/// no heap memory, so the table can keep to its budget.
pub trait Provable: Sync + Sized {
    /// A node of the search.
    type Position: Sync;
    /// Exact: positions with one key must agree in their results, moves, notes and proofs.
    type Key: Copy + Eq + Hash + Send;
    /// A move, as seen from the position in which it is made.
    type Move: Copy + Send;
    /// Why a result holds, where that can refute other moves too. `()` otherwise.
    type Proof: Copy + Send;
    /// Which moves of an open position are left to try. The simplest is a mask of the moves refuted
    /// so far.
    type Notes: Copy + Send;
    /// Working memory, one for each thread.
    type Scratch: Default;
    /// The saved form of a key, its result, and the work that this cost.
    type Record: Serialize + DeserializeOwned;

    /// The position's key in the table.
    fn key(&self, at: &Self::Position) -> Self::Key;

    /// Settles the position, or prunes and orders its moves.
    fn expand(&self, at: &Self::Position, scratch: &mut Self::Scratch) -> Expansion<Self>;

    /// Appends the moves not yet refuted, best first. It may hold the later ones back until earlier
    /// ones are refuted, but appending none declares the position lost.
    fn children(&self, at: &Self::Position, notes: &Self::Notes, out: &mut Vec<Child<Self>>);

    /// Strikes out the move `mv`, which loses by `proof` (the child's own), and any other that the
    /// proof refutes.
    fn refute(
        &self,
        at: &Self::Position,
        notes: &mut Self::Notes,
        mv: Self::Move,
        proof: Self::Proof,
    );

    /// The proof that `at` is won, given the child's `proof` that `mv` wins.
    fn won(&self, at: &Self::Position, _mv: Self::Move, _proof: Self::Proof) -> Self::Proof {
        self.bare_proof(at)
    }

    /// The proof that `at` is lost, once no child is left.
    fn lost(&self, at: &Self::Position, _notes: &Self::Notes) -> Self::Proof {
        self.bare_proof(at)
    }

    /// A proof that claims nothing beyond the result, such as a solved table's answer gets.
    fn bare_proof(&self, at: &Self::Position) -> Self::Proof;

    /// Tells of a result that this thread has just found, in so many expansions. A game may keep it
    /// in `scratch`, to settle like positions.
    fn learn(
        &self,
        _at: &Self::Position,
        _proved: &Proved<Self>,
        _work: u64,
        _scratch: &mut Self::Scratch,
    ) {
    }

    /// The record of a result.
    fn record(key: Self::Key, proved: Proved<Self>, work: u32) -> Self::Record;

    /// The key, the result and the work. `None` means that the record is not of this game.
    fn from_record(record: Self::Record) -> Option<(Self::Key, Proved<Self>, u32)>;
}

/// What a first look at a position finds.
pub enum Expansion<G: Provable> {
    /// The result needs no search.
    Settled(Proved<G>),
    /// The children must be searched.
    Open(G::Notes),
}

/// A position's result.
pub struct Proved<G: Provable> {
    /// Whether the player to move wins.
    pub wins: bool,
    /// A winning move, or the losing move that was refuted last. `None` where the game settled it
    /// and named none.
    pub best: Option<G::Move>,
    /// Why the result holds.
    pub proof: G::Proof,
}

/// A move still to be tried.
pub struct Child<G: Provable> {
    /// The move.
    pub mv: G::Move,
    /// Where it leads.
    pub position: G::Position,
    /// Whether the same player moves there.
    pub again: bool,
    /// Stands for the child's numbers until it is expanded, from the side of the player who makes
    /// the move.
    pub guess: Numbers,
    /// At least 1: how many times cheaper than its siblings this move must look before it is tried.
    pub handicap: f32,
}

/// Proof and disproof numbers: positive estimates of the work left. They steer the search and
/// decide nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers {
    /// The work to prove a win.
    pub win: f32,
    /// The work to prove a loss.
    pub loss: f32,
}

impl Numbers {
    /// The guess of a game that knows nothing.
    pub const UNIT: Self = Self {
        win: 1.0,
        loss: 1.0,
    };

    /// The same numbers across a move, in either direction.
    pub(super) fn across(self, again: bool) -> Self {
        if again {
            self
        } else {
            Self {
                win: self.loss,
                loss: self.win,
            }
        }
    }
}

impl<G: Provable> Proved<G> {
    /// Whether this is a win that does not say how.
    pub(super) fn lacks_move(&self) -> bool {
        self.wins && self.best.is_none()
    }
}

impl<G: Provable> Clone for Proved<G> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<G: Provable> Copy for Proved<G> {}
