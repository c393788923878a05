//! The values of games whose positions fall into independent parts.
//!
//! Each part is valued once, by a depth-first search, and a position is the sum of its parts. Every
//! thread searches from the same root. A thread leaves until last the parts that another has begun,
//! and then joins in below them, so no thread ever waits.

use std::{
    hash::Hash,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use foregone_core::rules::{Result, text::grouped};

use crate::{
    forms::{Form, Forms},
    memo::Memo,
    player::Player,
    workspace::Workspace,
};

/// Stands for the value of a part that has been begun. It is no form's id and no Grundy value.
const BEGUN: u32 = u32::MAX;
/// One thread values this many parts before the others are called in.
const PARTS_ALONE: u64 = 2_000;
const REPORT_EVERY: u64 = 1 << 12;

/// The rules of a game, for one part of a position at a time. Play must end.
pub trait Splitting: Sync {
    /// A part in a standard form, so that parts with the same play are mostly equal.
    type Part: Copy + Eq + Hash + Send + Sync;

    /// Lists the moves of one player in a part. An impartial game is asked only for Left's.
    fn list_moves(&self, part: Self::Part, player: Player, moves: &mut Moves<Self::Part>);
}

/// A part of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<P> {
    /// Its standard form.
    pub part: P,
    /// Whether the standard form has the players exchanged.
    pub is_negated: bool,
}

impl<P> From<P> for Piece<P> {
    fn from(part: P) -> Piece<P> {
        Piece {
            part,
            is_negated: false,
        }
    }
}

/// A list of moves, each given by the pieces that it leaves.
pub struct Moves<P> {
    pieces: Vec<Piece<P>>,
    /// Where each move's pieces end.
    ends: Vec<usize>,
}

impl<P> Moves<P> {
    /// Adds a move. `leave` adds its pieces to the end of the list that it is given.
    #[inline]
    pub fn add(&mut self, leave: impl FnOnce(&mut Vec<Piece<P>>)) {
        leave(&mut self.pieces);
        self.ends.push(self.pieces.len());
    }
}

/// The values of the parts that have been met so far. One serves either [`Parts::form`] or
/// [`Parts::grundy`], for one set of rules in one workspace.
pub struct Parts<P> {
    values: Memo<P, u32>,
    count: AtomicU64,
}

impl<P> Default for Parts<P> {
    fn default() -> Self {
        Parts {
            values: Memo::default(),
            count: AtomicU64::new(0),
        }
    }
}

impl<P: Copy + Eq + Hash + Send + Sync> Parts<P> {
    /// The value of a position that is made of these pieces.
    pub fn form(
        &self,
        rules: &dyn Splitting<Part = P>,
        pieces: &[Piece<P>],
        workspace: &Workspace,
    ) -> Result<Form> {
        let values = self.values_of(rules, pieces, Algebra::Forms, workspace)?;
        Ok(Form(Algebra::Forms.sum(&values, workspace.forms())?))
    }

    /// The Grundy value of a position of an impartial game that is made of these pieces.
    pub fn grundy(
        &self,
        rules: &dyn Splitting<Part = P>,
        pieces: &[Piece<P>],
        workspace: &Workspace,
    ) -> Result<u64> {
        let values = self.values_of(rules, pieces, Algebra::Nimbers, workspace)?;
        Ok(Algebra::Nimbers.sum(&values, workspace.forms())?.into())
    }

    fn values_of(
        &self,
        rules: &dyn Splitting<Part = P>,
        pieces: &[Piece<P>],
        algebra: Algebra,
        workspace: &Workspace,
    ) -> Result<Vec<u32>> {
        let search = |most_parts| {
            let mut search = Search {
                parts: self,
                rules,
                algebra,
                workspace,
                begun: 0,
                most_parts,
            };
            search.values(pieces)
        };
        if let Some(job) = workspace.job().filter(|job| job.threads() > 1) {
            if let Some(values) = search(PARTS_ALONE)? {
                return Ok(values);
            }
            job.each(job.threads(), &|_| search(u64::MAX).map(drop))?;
        }
        Ok(search(u64::MAX)?.expect("a search with no limit finishes"))
    }
}

/// What the stored values are.
#[derive(Clone, Copy)]
enum Algebra {
    /// The ids of canonical forms.
    Forms,
    /// Grundy values.
    Nimbers,
}

impl Algebra {
    fn signed(self, value: u32, is_negated: bool, forms: &Forms) -> Result<u32> {
        match self {
            Algebra::Forms => Ok(forms.signed(Form(value), is_negated)?.0),
            Algebra::Nimbers => Ok(value),
        }
    }

    fn sum(self, values: &[u32], forms: &Forms) -> Result<u32> {
        let mut sum = 0;
        for &value in values {
            sum = match self {
                Algebra::Forms => forms.add(Form(sum), Form(value))?.0,
                Algebra::Nimbers => sum ^ value,
            };
        }
        Ok(sum)
    }

    /// The value of a part, from those of its moves' pieces. The first `lefts` moves are Left's.
    fn value(self, pieces: &[u32], ends: &[usize], lefts: usize, forms: &Forms) -> Result<u32> {
        let mut options = Vec::with_capacity(ends.len());
        let mut start = 0;
        for &end in ends {
            options.push(self.sum(&pieces[start..end], forms)?);
            start = end;
        }
        match self {
            Algebra::Forms => {
                let side = |ids: &[u32]| ids.iter().map(|&id| Form(id)).collect();
                let (left, right) = options.split_at(lefts);
                Ok(forms.game(side(left), side(right))?.0)
            }
            Algebra::Nimbers => Ok(mex(&options)),
        }
    }
}

/// The least whole number that is not among these, in time that is linear in their count.
pub fn mex(values: &[u32]) -> u32 {
    let mut is_taken = vec![false; values.len()];
    for &value in values {
        if let Some(is_taken) = is_taken.get_mut(value as usize) {
            *is_taken = true;
        }
    }
    is_taken.iter().take_while(|&&is_taken| is_taken).count() as u32
}

/// One thread's search. Its methods give `None` once it has begun `most_parts` parts.
struct Search<'a, P> {
    parts: &'a Parts<P>,
    rules: &'a dyn Splitting<Part = P>,
    algebra: Algebra,
    workspace: &'a Workspace,
    begun: u64,
    most_parts: u64,
}

impl<P: Copy + Eq + Hash + Send + Sync> Search<'_, P> {
    fn values(&mut self, pieces: &[Piece<P>]) -> Result<Option<Vec<u32>>> {
        let known = &self.parts.values;
        let forms = self.workspace.forms();
        let mut values = Vec::with_capacity(pieces.len());
        for piece in pieces {
            let mut is_new = false;
            let mut value = known.get_or_make(piece.part, &forms.budget, || {
                is_new = true;
                Ok(BEGUN)
            })?;
            if is_new {
                let Some(found) = self.expand(piece.part)? else {
                    return Ok(None);
                };
                value = found;
            }
            values.push(value);
        }
        for (piece, value) in pieces.iter().zip(&mut values) {
            if *value == BEGUN {
                *value = known.get(&piece.part).unwrap_or(BEGUN);
            }
            if *value == BEGUN {
                let Some(found) = self.expand(piece.part)? else {
                    return Ok(None);
                };
                *value = found;
            }
            *value = self.algebra.signed(*value, piece.is_negated, forms)?;
        }
        Ok(Some(values))
    }

    fn expand(&mut self, part: P) -> Result<Option<u32>> {
        self.workspace.check_stopped()?;
        if self.begun == self.most_parts {
            return Ok(None);
        }
        self.begun += 1;
        if self.begun.is_multiple_of(REPORT_EVERY) {
            self.report();
        }
        let mut moves = Moves {
            pieces: Vec::with_capacity(32),
            ends: Vec::with_capacity(32),
        };
        self.rules.list_moves(part, Player::Left, &mut moves);
        let lefts = moves.ends.len();
        if let Algebra::Forms = self.algebra {
            self.rules.list_moves(part, Player::Right, &mut moves);
        }
        let Some(pieces) = self.values(&moves.pieces)? else {
            return Ok(None);
        };
        let forms = self.workspace.forms();
        let value = self.algebra.value(&pieces, &moves.ends, lefts, forms)?;
        self.parts.values.replace(&part, value);
        Ok(Some(value))
    }

    fn report(&self) {
        let count = self.parts.count.fetch_add(REPORT_EVERY, Relaxed) + REPORT_EVERY;
        if let Some(job) = self.workspace.job() {
            let status = format!("{} positions valued", grouped(count));
            job.progress().advance(status, 0.0);
        }
    }
}
