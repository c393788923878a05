//! The capability by which a game gives its positions values.

use foregone_core::{
    entry::Answer,
    rules::{Error, Notation, Result, text},
};

use crate::{forms::Form, player::Player, workspace::Workspace};

/// Why a misère game has no value.
pub const MISERE: &str =
    "in misère play the last player to move loses, and values add up only when that player wins";

/// The refusal of a game, or of a position, that has no value.
#[cold]
pub fn no_value(subject: &str, reason: &str) -> Error {
    Error::Refused(format!("{subject} has no value: {reason}"))
}

/// A short game in which the two players have different moves, and one who cannot move loses.
pub trait Partizan: Notation {
    /// The names of Left and Right, as they are written after a set-up.
    const PLAYERS: [&'static str; 2];

    /// The value of a position, which does not depend on who is to move.
    fn form(&self, at: &Self::Position, workspace: &Workspace) -> Result<Form>;

    /// The same position with this player to move.
    fn with_player(&self, at: &Self::Position, player: Player) -> Self::Position;

    /// A set-up without the player to move.
    fn show_board(&self, at: &Self::Position) -> String;

    /// Quickly reads exactly what [`Partizan::show_board`] writes, which may come by the million.
    /// What it does not read is left to [`Notation::read`].
    fn read_board(&self, _text: &str) -> Option<Self::Position> {
        None
    }
}

/// A short game in which both players have the same moves, and one who cannot move loses.
pub trait Impartial: Notation {
    /// The Grundy value of a position. It is `None` if the game is over and the mover has won, so
    /// that a move to this position does not count as one.
    fn grundy(&self, at: &Self::Position, workspace: &Workspace) -> Result<Option<u64>>;

    /// A move that leaves the Grundy value `target`, which is below the position's own.
    fn move_to(
        &self,
        at: &Self::Position,
        target: u64,
        workspace: &Workspace,
    ) -> Result<Option<Self::Move>> {
        for mv in self.legal_moves(at) {
            if self.grundy(&self.play(at, mv).next, workspace)? == Some(target) {
                return Ok(Some(mv));
            }
        }
        Ok(None)
    }

    /// Whether the values come from a theorem, and not from the moves.
    fn is_by_theory(&self) -> bool {
        false
    }
}

/// A position and its value.
#[derive(Clone, Debug)]
pub struct Valued {
    /// The position, as a set-up.
    pub position: String,
    /// Its value.
    pub form: Form,
    /// Whether that came from a theorem.
    pub is_by_theory: bool,
}

/// A move, and what it leaves.
#[derive(Clone, Debug)]
pub struct FoundMove {
    /// The move, as it is written.
    pub name: String,
    /// The position after it, as a set-up.
    pub position: String,
}

/// A game's values, with the game's types hidden. A game hands one to
/// [`Entry::supplying`](foregone_core::entry::Entry::supplying).
pub struct Valuation(Result<Box<dyn Valuer>>);

impl Valuation {
    /// The values of a partizan game.
    pub fn partizan(game: impl Partizan) -> Valuation {
        Valuation(Ok(Box::new(OfPartizan(game))))
    }

    /// The values of an impartial game, which are nimbers.
    pub fn impartial(game: impl Impartial) -> Valuation {
        Valuation(Ok(Box::new(OfImpartial(game))))
    }

    /// The same, or a refusal for this reason if `is_refused`, as for a [misère](MISERE) variant.
    #[must_use]
    pub fn unless(self, is_refused: bool, reason: &str) -> Valuation {
        match &self.0 {
            Ok(valuer) if is_refused => Valuation(Err(no_value(&valuer.name(), reason))),
            _ => self,
        }
    }

    fn valuer(&self) -> Result<&dyn Valuer> {
        self.0.as_deref().map_err(Error::clone)
    }

    /// Fails if the game is refused as a whole.
    pub fn check(&self) -> Result<()> {
        self.valuer().map(drop)
    }

    /// Fails if the game is refused, or if the position cannot be read.
    pub fn check_position(&self, position: &str) -> Result<()> {
        self.valuer()?.check_position(position)
    }

    /// The names of Left and Right, unless the game is impartial.
    pub fn players(&self) -> Option<[&'static str; 2]> {
        self.valuer().ok()?.players()
    }

    /// The value of a position. It need not say who is to move.
    pub fn value(&self, position: &str, workspace: &Workspace) -> Result<Valued> {
        self.valuer()?.value(position, workspace)
    }

    /// A move that is at least as good for `player` as `option`, which must be one of that player's
    /// options in the position's canonical form.
    pub fn find_move(
        &self,
        position: &str,
        player: Player,
        option: Form,
        workspace: &Workspace,
    ) -> Result<FoundMove> {
        let valuer = self.valuer()?;
        let found = valuer.find_move(position, player, option, workspace)?;
        found.ok_or_else(|| {
            let name = valuer.name();
            Error::Failed(format!("the moves of {name} disagree with its values"))
        })
    }

    /// Fills in the Grundy values of an answer's position and of its moves.
    pub fn add_grundy(&self, answer: &mut Answer, workspace: &Workspace) -> Result<()> {
        self.valuer()?.add_grundy(answer, workspace)
    }
}

trait Valuer: Send + Sync {
    fn name(&self) -> String;
    fn players(&self) -> Option<[&'static str; 2]>;
    fn check_position(&self, position: &str) -> Result<()>;
    fn value(&self, position: &str, workspace: &Workspace) -> Result<Valued>;
    fn find_move(
        &self,
        position: &str,
        player: Player,
        option: Form,
        workspace: &Workspace,
    ) -> Result<Option<FoundMove>>;
    fn add_grundy(&self, answer: &mut Answer, workspace: &Workspace) -> Result<()>;
}

struct OfPartizan<G>(G);

impl<G: Partizan> OfPartizan<G> {
    /// A set-up may leave out the player to move. Adding one then completes it.
    fn read(&self, position: &str) -> Result<G::Position> {
        if let Some(at) = self.0.read_board(position) {
            return Ok(at);
        }
        self.0.read(position).or_else(|error| {
            let completed = [position, G::PLAYERS[0]].join("\n");
            self.0.read(&completed).map_err(|_| error)
        })
    }
}

impl<G: Partizan> Valuer for OfPartizan<G> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn players(&self) -> Option<[&'static str; 2]> {
        Some(G::PLAYERS)
    }

    fn check_position(&self, position: &str) -> Result<()> {
        self.read(position).map(drop)
    }

    fn value(&self, position: &str, workspace: &Workspace) -> Result<Valued> {
        let at = self.read(position)?;
        Ok(Valued {
            position: self.0.show_board(&at),
            form: self.0.form(&at, workspace)?,
            is_by_theory: false,
        })
    }

    fn find_move(
        &self,
        position: &str,
        player: Player,
        option: Form,
        workspace: &Workspace,
    ) -> Result<Option<FoundMove>> {
        let game = &self.0;
        let at = game.with_player(&self.read(position)?, player);
        for mv in game.legal_moves(&at) {
            let next = game.play(&at, mv).next;
            let form = game.form(&next, workspace)?;
            if workspace.forms().is_as_good(player, form, option)? {
                return Ok(Some(FoundMove {
                    name: game.show_move(&at, mv),
                    position: game.show_board(&next),
                }));
            }
        }
        Ok(None)
    }

    fn add_grundy(&self, _: &mut Answer, _: &Workspace) -> Result<()> {
        Err(Error::Refused(format!(
            "{} has no Grundy values: the two players have different moves",
            self.name()
        )))
    }
}

struct OfImpartial<G>(G);

impl<G: Impartial> Valuer for OfImpartial<G> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn players(&self) -> Option<[&'static str; 2]> {
        None
    }

    fn check_position(&self, position: &str) -> Result<()> {
        self.0.read(position).map(drop)
    }

    fn value(&self, position: &str, workspace: &Workspace) -> Result<Valued> {
        let at = self.0.read(position)?;
        let position = self.0.show(&at);
        let Some(grundy) = self.0.grundy(&at, workspace)? else {
            let reason = "the game is over, and the player who cannot move has won";
            return Err(no_value(&text::quote(&position), reason));
        };
        Ok(Valued {
            position,
            form: workspace.forms().nimber(grundy)?,
            is_by_theory: self.0.is_by_theory(),
        })
    }

    fn find_move(
        &self,
        position: &str,
        _: Player,
        option: Form,
        workspace: &Workspace,
    ) -> Result<Option<FoundMove>> {
        let game = &self.0;
        let at = game.read(position)?;
        if let Some(target) = workspace.forms().as_nimber(option)
            && let Some(mv) = game.move_to(&at, target, workspace)?
        {
            return Ok(Some(FoundMove {
                name: game.show_move(&at, mv),
                position: game.show(&game.play(&at, mv).next),
            }));
        }
        Ok(None)
    }

    fn add_grundy(&self, answer: &mut Answer, workspace: &Workspace) -> Result<()> {
        let game = &self.0;
        let at = game.read(&answer.position)?;
        answer.grundy = game.grundy(&at, workspace)?;
        for mv in answer.moves.iter_mut().flatten() {
            let next = game.play(&at, game.read_move(&at, &mv.name)?).next;
            mv.grundy = game.grundy(&next, workspace)?;
        }
        Ok(())
    }
}
