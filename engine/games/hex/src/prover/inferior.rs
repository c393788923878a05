//! Dead and captured cells, and the shrinking of carriers that follows from them.
//!
//! A cell is *dead* if its colour affects the winner of no completion, so it may be given to either
//! side. Two empty cells are *captured* by a player if a stone of theirs on either leaves the other
//! dead: they answer one with the other, so both may be given to them, whoever is to move. Both
//! facts survive any further stones.

use foregone_core::rules::Side;

use super::{
    board::{Board, Position},
    cell_set::Cell,
    ring::Rings,
};
use crate::bitboard::Bitboard;

/// Empty cells that one colour may be given without changing the winner.
#[derive(Clone, Copy)]
pub struct Gains<const W: usize> {
    /// Dead, at least once the captured cells found before them are filled.
    pub dead: Bitboard<W>,
    pub captured: Bitboard<W>,
}

impl<const W: usize> Gains<W> {
    pub const NONE: Self = Self {
        dead: Bitboard::EMPTY,
        captured: Bitboard::EMPTY,
    };

    pub fn all(&self) -> Bitboard<W> {
        self.dead | self.captured
    }

    /// `carrier` with the captures, from among `gains`, that make the cells `needed` as good as
    /// stones.
    #[inline(always)]
    pub fn secure(
        gains: &[Self],
        mut needed: Bitboard<W>,
        mut carrier: Bitboard<W>,
    ) -> Bitboard<W> {
        for gain in gains {
            if gain.all().meets(needed) {
                needed -= gain.all();
                carrier |= gain.captured;
            }
        }
        carrier
    }
}

/// A position with the same winner as the one that it came from, and no cell known to be dead or
/// captured.
///
/// Theorem: its carrier, with the cells that the winner captured, is a carrier of the original. The
/// dead cells and the loser's captures may go to the loser, as a carrier requires; the winner's
/// must stay empty to be defended.
pub struct Filled<const W: usize> {
    pub position: Position<W>,
    pub captured: [Bitboard<W>; 2],
}

impl<const W: usize> Board<W> {
    /// What `colour` may be given by the ring patterns, applied until they find no more.
    pub fn gains(&self, at: &Position<W>, colour: Side) -> Gains<W> {
        let mut gains = Gains::NONE;
        let other = self.ring(at.stones(!colour), !colour);
        loop {
            let empty = self.empty(at) - gains.all();
            let rings = Rings {
                own: self.ring(at.stones(colour) | gains.all(), colour),
                other,
            };
            let dead = rings.dead(empty).only_if(self.switches.dead_cells);
            if !dead.is_empty() {
                gains.dead |= dead;
                continue;
            }
            let killed = rings.killed(empty);
            let pairs = |d: usize| killed[d] & self.beside(killed[(d + 3) % 6])[d];
            // Pairs may overlap: once one is filled, the rest of the other is dead. So taking one
            // direction at a time leaves fewer cells to defend.
            let captured = (0..3)
                .map(|d| pairs(d) | pairs(d + 3))
                .find(|cells| !cells.is_empty())
                .unwrap_or_default()
                .only_if(self.switches.captured_cells);
            if captured.is_empty() {
                return gains;
            }
            gains.captured |= captured;
        }
    }

    /// The cells of `among`, empty or not, that the ring patterns show to be dead.
    fn dead(&self, at: &Position<W>, among: Bitboard<W>) -> Bitboard<W> {
        let [own, other] = Side::BOTH.map(|colour| self.ring(at.stones(colour), colour));
        Rings { own, other }
            .dead(among)
            .only_if(self.switches.dead_cells)
    }

    /// The position with `colour`'s dead stones given to the other colour, which changes the winner
    /// of no completion. They go one at a time, since each may be what makes another dead.
    pub fn without_dead_stones(&self, at: &Position<W>, colour: Side) -> Position<W> {
        let mut at = *at;
        loop {
            let stone = self.dead(&at, at.stones(colour)).lowest();
            if stone.is_empty() {
                return at;
            }
            at.stones[colour] -= stone;
            at.stones[!colour] |= stone;
        }
    }

    /// Which of the mover's `moves` the opponent's `reply` would leave dead, given its `gains`.
    ///
    /// A cell that the reply captures may be dead too, if other captures surround it. To find out,
    /// the move and the reply are both played, and the cells then gained are filled in. That keeps
    /// the winner, and so does changing the colour of a stone that is then dead.
    pub fn kill(
        &self,
        at: &Position<W>,
        reply: Cell,
        gains: &Gains<W>,
        moves: Bitboard<W>,
    ) -> Gains<W> {
        let mut kill = Gains {
            dead: gains.dead & moves,
            captured: gains.captured.only_if(gains.dead.meets(moves)),
        };
        // It takes another pair to surround a cell.
        if gains.all().len() > 2 {
            for cell in (gains.captured & moves).members() {
                let played = at.after(cell).after(reply);
                let gains = self.gains(&played, !at.mover);
                let dead = self.dead(&played.with(!at.mover, gains.all()), Bitboard::of(cell));
                kill.dead |= dead;
                kill.captured |= gains.captured.only_if(!dead.is_empty());
            }
        }
        kill
    }

    /// Empty cells that are dead because no minimal chain of `colour` can use them: such a chain
    /// leaves the stones joined to one side once, and runs to those joined to the other without
    /// touching either again.
    pub fn cut_off(&self, at: &Position<W>, colour: Side) -> Bitboard<W> {
        if !self.switches.cut_off_cells {
            return Bitboard::EMPTY;
        }
        let own = at.stones(colour);
        let empty = self.empty(at);
        let sides = self.sides[colour];
        let [near, far] = sides.map(|side| self.flood(side, own));
        let between = (own | empty) - near - far;
        let from_near = self.flood(sides[0] | self.around(near), between);
        empty - self.flood(sides[1] | self.around(far), from_near)
    }

    /// Fills in dead and captured cells, serving the player who has just moved first.
    pub fn fill(&self, at: &Position<W>) -> Filled<W> {
        let mut filled = Filled {
            position: *at,
            captured: [Bitboard::EMPTY; 2],
        };
        let mut colour = !at.mover;
        let mut quiet_turns = 0;
        while quiet_turns < 2 {
            let gains = self.gains(&filled.position, colour);
            filled.captured[colour] |= gains.captured;
            filled.position = filled.position.with(colour, gains.all());
            let cut_off = self.cut_off(&filled.position, !colour);
            filled.position = filled.position.with(colour, cut_off);
            // It is finished when neither colour has anything more to gain.
            quiet_turns = if !cut_off.is_empty() {
                0
            } else if !gains.all().is_empty() {
                1
            } else {
                quiet_turns + 1
            };
            colour = !colour;
        }
        filled
    }

    /// A smaller carrier of `winner`'s win. Theorem: once the loser has every cell outside a
    /// carrier, giving them what is then dead or captured by them changes nothing, so those cells
    /// may leave it too.
    pub fn shrink(&self, at: &Position<W>, winner: Side, mut carrier: Bitboard<W>) -> Bitboard<W> {
        if !self.switches.shrinking {
            return carrier;
        }
        let loser = !winner;
        loop {
            let conceded = at.with(loser, self.empty(at) - carrier);
            let gains = self.gains(&conceded, loser).all();
            let cut_off = self.cut_off(&conceded.with(loser, gains), winner);
            carrier -= gains | cut_off;
            if cut_off.is_empty() {
                return carrier;
            }
        }
    }

    /// What a stone of `colour` on each empty cell would gain it, indexed by cell.
    pub fn gains_by_cell(&self, at: &Position<W>, colour: Side, out: &mut Vec<Gains<W>>) {
        out.clear();
        out.resize(self.cells, Gains::NONE);
        for cell in self.empty(at).members() {
            out[usize::from(cell)] = self.gains(&at.with(colour, Bitboard::of(cell)), colour);
        }
    }
}
