//! The values of positions. Animals that can never move again divide a strip into *stretches*, and
//! a position is the sum of those. The toads are Left.

use foregone_core::rules::Result;
use foregone_partizan::{Form, Moves, Partizan, Parts, Piece, Player, Splitting, Workspace};

use super::{
    notation::{SIDES, mark},
    rules::{FROGS, Position, Strip, TOADS, Toads, first},
};

impl Strip {
    /// The animals that will never move. It is the largest set in which each animal is blocked by
    /// others of the set or by an end: directly, and also where it would land after a jump.
    fn frozen(self) -> u64 {
        let [toads, frogs] = self.animals;
        let outside = !first(self.squares.into());
        let mut frozen = toads | frogs;
        loop {
            let solid = frozen | outside;
            let last = 1 << 63;
            let right = solid >> 1 | last;
            let left = solid << 1 | 1;
            let stuck_toads = toads & right & (!(frogs >> 1) | right >> 1 | last);
            let stuck_frogs = frogs & left & (!(toads << 1) | left << 1 | 1);
            let still_frozen = frozen & (stuck_toads | stuck_frogs);
            if still_frozen == frozen {
                return frozen;
            }
            frozen = still_frozen;
        }
    }

    /// Adds its stretches, each as the lesser of itself and its mirror image.
    ///
    /// No animal jumps a frozen one. A frozen frog has a frozen animal or the end at its left, so no
    /// toad is there to jump it; and likewise for a toad.
    fn split(self, stretches: &mut Vec<Piece<Strip>>) {
        let mut rest = first(self.squares.into()) & !self.frozen();
        while rest != 0 {
            let start = rest.trailing_zeros();
            let squares = (rest >> start).trailing_ones() as usize;
            rest &= !(first(squares) << start);
            let stretch = Strip {
                animals: self.animals.map(|set| set >> start & first(squares)),
                squares: squares as u8,
            };
            if stretch.mobile(TOADS) | stretch.mobile(FROGS) != 0 {
                let part = stretch.min(stretch.mirrored());
                let is_negated = part != stretch;
                stretches.push(Piece { part, is_negated });
            }
        }
    }
}

/// The rules within one stretch. They are the same on every strip.
struct StretchRules;

impl Splitting for StretchRules {
    type Part = Strip;

    fn list_moves(&self, strip: Strip, player: Player, moves: &mut Moves<Strip>) {
        let side = player as usize;
        for hop in strip.hops(side) {
            moves.add(|stretches| strip.after(hop, side).split(stretches));
        }
    }
}

impl Partizan for Toads {
    const PLAYERS: [&'static str; 2] = SIDES[0];

    fn form(&self, at: &Position, workspace: &Workspace) -> Result<Form> {
        let mut stretches = Vec::new();
        at.strip.split(&mut stretches);
        let known = workspace.memory::<Parts<Strip>>("");
        known.form(&StretchRules, &stretches, workspace)
    }

    fn with_player(&self, at: &Position, player: Player) -> Position {
        Position {
            mover: player as usize,
            ..*at
        }
    }

    fn show_board(&self, at: &Position) -> String {
        let marks = (0..self.squares).map(|square| mark(at.strip.occupant(square)));
        marks.collect()
    }
}
