//! Reads the terms of a sum, asks each game for its values, and adds them up.

use std::collections::HashMap;

use parking_lot::RwLock;

use super::{
    evaluation::{Evaluation, TermValue, WinningMove, WinningMoves},
    refusals,
    terms::{self, TypedTerm},
};
use crate::{
    Answer, AnyGame, Catalog, Error, Job, Result,
    entry::Basis,
    partizan::{Form, Player, Valuation, Valued, Workspace},
    rules::{Place, check_text, text},
};

/// The most terms in a sum.
pub const MAX_TERMS: usize = 1_000;
/// The most games that are kept open.
const MOST_OPEN: usize = 256;

/// Finds the values of sums. Whatever one question finds serves the next, and any number of threads
/// may ask at once. It keeps to its job's memory, and stops with it.
pub struct Calculator {
    catalog: Catalog,
    job: Job,
    workspace: Workspace,
    /// By the name that was typed. `None` means that the game's size is left to the position.
    open_games: RwLock<HashMap<String, Option<AnyGame>>>,
}

/// A term with its value.
struct Term<'a> {
    /// Its value in the sum, with its sign.
    form: Form,
    is_negated: bool,
    source: Source<'a>,
}

enum Source<'a> {
    Typed(&'a str),
    Game(AnyGame, Valued),
}

/// A game and a position as one term.
fn show_term(game: &AnyGame, position: &str, is_negated: bool) -> String {
    let sign = if is_negated { "-" } else { "" };
    [sign, game.name(), " ", position].concat()
}

impl Calculator {
    /// A calculator for the games of a catalog.
    pub fn new(catalog: &Catalog, job: &Job) -> Calculator {
        Calculator {
            catalog: catalog.clone(),
            job: job.clone(),
            workspace: Workspace::new(job),
            open_games: RwLock::default(),
        }
    }

    /// The value of a sum, and if `with_moves` a winning move for each player who has one.
    ///
    /// A term is a game with an optional position, or a value in CGSuite's notation. A minus before
    /// a game exchanges its players. One text may hold several terms, between ` + ` and ` - `.
    pub fn sum(&self, terms: &[impl AsRef<str>], with_moves: bool) -> Result<Evaluation> {
        let texts: Vec<&str> = terms.iter().map(AsRef::as_ref).collect();
        self.job.parallel(|| {
            let terms = self.read_terms(&texts)?;
            self.evaluate(&terms, with_moves)
        })
    }

    /// The value of one position. The game's name may leave out a size that the position shows.
    pub fn position(&self, game: &str, position: &str, with_moves: bool) -> Result<Evaluation> {
        self.job.parallel(|| {
            let term = self.game_term(game, position, false)?;
            self.evaluate(&[term], with_moves)
        })
    }

    /// Fails unless the game with this name may have values.
    pub fn check_game(&self, name: &str) -> Result<()> {
        match self.open_by_name(name)? {
            Some(game) => self.valuation(&game)?.check(),
            None => refusals::of_family(self.catalog.family_of(name)?.name).map_or(Ok(()), Err),
        }
    }

    /// Fills in the Grundy values of an answer's position and of its moves, unless it has them. It
    /// refuses a game that has none.
    pub fn add_grundy(&self, answer: &mut Answer) -> Result<()> {
        let mut moves = answer.moves.iter().flatten();
        if answer.grundy.is_some() && moves.all(|mv| mv.grundy.is_some()) {
            return Ok(());
        }
        let game = self.open(&answer.game, &answer.position)?;
        let valuation = self.valuation(&game)?;
        self.job
            .parallel(|| valuation.add_grundy(answer, &self.workspace))
    }

    fn read_terms<'a>(&self, texts: &[&'a str]) -> Result<Vec<Term<'a>>> {
        let mut typed_terms = Vec::new();
        for text in texts {
            check_text(text)?;
            typed_terms.extend(terms::split(&self.catalog, text).take(MAX_TERMS + 1));
            if typed_terms.len() > MAX_TERMS {
                return Err(Error::Refused(format!(
                    "a sum may have at most {} terms",
                    text::grouped(MAX_TERMS)
                )));
            }
        }
        let locate = |error: Error, index: usize| match typed_terms.len() {
            1 => error,
            _ => {
                let term = text::quote(typed_terms[index].text);
                error.at(Place::Part(format!("term {}, {term}", index + 1)))
            }
        };
        // A game can take long, so every term is checked before the first is valued.
        if typed_terms.len() > 1 {
            for (index, typed) in typed_terms.iter().enumerate() {
                self.check_term(typed)
                    .map_err(|error| locate(error, index))?;
            }
        }
        let read = |(index, typed)| self.term(typed).map_err(|error| locate(error, index));
        typed_terms.iter().enumerate().map(read).collect()
    }

    fn check_term(&self, typed: &TypedTerm) -> Result<()> {
        if !typed.is_game {
            return self.workspace.forms().read(typed.text).map(drop);
        }
        let (name, position) = terms::name_and_position(&self.catalog, typed.text);
        self.valuation(&self.open(name, position)?)?
            .check_position(position)
    }

    fn term<'a>(&self, typed: &TypedTerm<'a>) -> Result<Term<'a>> {
        if typed.is_game {
            let (name, position) = terms::name_and_position(&self.catalog, typed.text);
            return self.game_term(name, position, typed.is_negated);
        }
        let forms = self.workspace.forms();
        Ok(Term {
            form: forms.signed(forms.read(typed.text)?, typed.is_negated)?,
            is_negated: typed.is_negated,
            source: Source::Typed(typed.text),
        })
    }

    fn game_term(&self, name: &str, position: &str, is_negated: bool) -> Result<Term<'static>> {
        let game = self.open(name, position)?;
        let valued = self.valuation(&game)?.value(position, &self.workspace)?;
        Ok(Term {
            form: self.workspace.forms().signed(valued.form, is_negated)?,
            is_negated,
            source: Source::Game(game, valued),
        })
    }

    fn open_by_name(&self, name: &str) -> Result<Option<AnyGame>> {
        if let Some(game) = self.open_games.read().get(name) {
            return Ok(game.clone());
        }
        let game = self.catalog.open_by_name(name)?;
        let mut open_games = self.open_games.write();
        if open_games.len() == MOST_OPEN {
            open_games.clear();
        }
        open_games.insert(name.into(), game.clone());
        Ok(game)
    }

    /// A family that has no values is refused as such, even if its name lacks a size.
    fn open(&self, name: &str, position: &str) -> Result<AnyGame> {
        if let Some(game) = self.open_by_name(name)? {
            return Ok(game);
        }
        let position = Some(position).filter(|it| !it.is_empty());
        self.catalog.open_for(name, position).or_else(|error| {
            let family = self.catalog.family_of(name)?;
            Err(refusals::of_family(family.name).unwrap_or(error))
        })
    }

    fn valuation<'a>(&self, game: &'a AnyGame) -> Result<&'a Valuation> {
        game.capability().ok_or_else(|| {
            let family = self.catalog.family_of(game.name());
            refusals::of_game(family.map_or("", |family| family.name), game.name())
        })
    }

    fn evaluate(&self, terms: &[Term], with_moves: bool) -> Result<Evaluation> {
        let forms = self.workspace.forms();
        let summands: Vec<_> = terms.iter().map(|term| term.form).collect();
        let total = forms.total(&summands)?;
        let value = forms.write(total)?;
        let mut described = Vec::with_capacity(terms.len());
        for term in terms {
            let own_value = if term.form == total {
                value.clone()
            } else {
                forms.write(term.form)?
            };
            described.push(self.describe(term, own_value)?);
        }
        let mut winning_moves = None;
        if with_moves {
            winning_moves = Some(WinningMoves {
                left: self.winning_move(terms, &summands, Player::Left)?,
                right: self.winning_move(terms, &summands, Player::Right)?,
            });
        }
        let thermograph = forms.thermograph(total)?;
        Ok(Evaluation {
            value,
            outcome_class: forms.outcome_class(total),
            mean: thermograph.mean(),
            temperature: thermograph.temperature(),
            left_stop: forms.stop(total, Player::Left),
            right_stop: forms.stop(total, Player::Right),
            terms: described,
            winning_moves,
            thermograph,
        })
    }

    fn describe(&self, term: &Term, value: Option<String>) -> Result<TermValue> {
        match &term.source {
            Source::Typed(typed) => Ok(TermValue {
                term: match &value {
                    Some(value) => value.clone(),
                    None if term.is_negated => format!("-({typed})"),
                    None => typed.to_string(),
                },
                value,
                basis: None,
                players: None,
            }),
            Source::Game(game, valued) => {
                let mut players = self.valuation(game)?.players();
                if let Some(players) = players.as_mut().filter(|_| term.is_negated) {
                    players.reverse();
                }
                let basis = if valued.is_by_theory {
                    Basis::Theory
                } else {
                    Basis::Search
                };
                Ok(TermValue {
                    term: show_term(game, &valued.position, term.is_negated),
                    value,
                    basis: Some(basis),
                    players,
                })
            }
        }
    }

    fn winning_move(
        &self,
        terms: &[Term],
        summands: &[Form],
        player: Player,
    ) -> Result<Option<WinningMove>> {
        let forms = self.workspace.forms();
        let Some((index, option)) = forms.winning_option(summands, player)? else {
            return Ok(None);
        };
        let term = &terms[index];
        let Source::Game(game, valued) = &term.source else {
            return Ok(Some(WinningMove {
                term: index + 1,
                name: None,
                leaves: forms.write(option)?,
            }));
        };
        let mover = if term.is_negated { !player } else { player };
        let option = forms.signed(option, term.is_negated)?;
        let valuation = self.valuation(game)?;
        let found = valuation.find_move(&valued.position, mover, option, &self.workspace)?;
        Ok(Some(WinningMove {
            term: index + 1,
            name: Some(found.name),
            leaves: Some(show_term(game, &found.position, term.is_negated)),
        }))
    }
}
