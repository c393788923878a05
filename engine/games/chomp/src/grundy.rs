//! Grundy values. Nobody eats the poison by choice, so Chomp is the game in which that is no move,
//! and a player who is left with it cannot move and loses.

use foregone_core::{
    methods::sweep::Keyed,
    rules::{Game, Notation, Result},
};
use foregone_partizan::{Impartial, Moves, Parts, Piece, Player, Splitting, Workspace};

use super::rules::{Chomp, Outline};

/// Why the misère variant has no values.
pub const MISERE: &str = "in misère play, eating the poison wins outright, and values add up only \
     when the last player to move in the whole sum wins";

impl Chomp {
    /// A bar as a piece, unless its poison has been eaten.
    #[inline]
    fn piece(&self, at: &Outline) -> Option<Piece<Outline>> {
        let key = self.key(at).filter(|_| self.end(at).is_none())?;
        Some(Outline(key).into())
    }
}

impl Splitting for Chomp {
    type Part = Outline;

    fn list_moves(&self, at: Outline, _: Player, moves: &mut Moves<Outline>) {
        self.moves(&at, |bite| {
            if let Some(piece) = self.piece(&self.play(&at, bite).next) {
                moves.add(|pieces| pieces.push(piece));
            }
        });
    }
}

impl Impartial for Chomp {
    fn grundy(&self, at: &Outline, workspace: &Workspace) -> Result<Option<u64>> {
        let known = workspace.memory::<Parts<Outline>>(&self.name());
        let value = |piece| known.grundy(self, &[piece], workspace);
        self.piece(at).map(value).transpose()
    }
}
