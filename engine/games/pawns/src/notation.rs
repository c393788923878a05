//! [`Notation`] for both forms of the game. Each method converts to a [`Grid`], where the work is
//! done, so that little code is compiled for each form.

use foregone_core::{
    kit::{pasted, sides},
    methods::sweep::Key,
    rules::{Insight, Notation, Picture, Result, SetUps, Side, Terms, Value, Verdict},
};

use super::{
    board::Board,
    fen::{self, SIDES},
    grid::{Grid, Shift, Strip},
    reach,
    rules::{Move, Pawns, Position},
};

fn read_set_up<'a, G: Board + Notation>(
    game: &G,
    text: &'a str,
) -> Result<Option<(G::Position, &'a str)>> {
    if let Some(drawn) = pasted::read_drawn(game, text)? {
        return Ok(Some(drawn));
    }
    let set_up = fen::read_grid(game.size(), text)?;
    Ok(set_up.map(|(grid, rest)| (game.position_of(grid), rest)))
}

fn edit<G: Board>(game: &G, at: &G::Position, spots: &[&str]) -> Result<Option<G::Position>> {
    let Some(spot) = spots.first() else {
        return Ok(None);
    };
    let edited = game
        .grid(at)
        .into_owned()
        .edited(spot, game.size().variant)?;
    Ok(Some(game.position_of(edited)))
}

fn with_mover<G: Board>(game: &G, at: &G::Position, name: &str) -> Result<G::Position> {
    let mut grid = game.grid(at).into_owned();
    let mover = Side::BOTH[sides::read_player(name, &[SIDES])?];
    if mover != grid.mover {
        grid.mover = mover;
        grid.passed = None;
    }
    Ok(game.position_of(grid))
}

impl Notation for Strip {
    fn name(&self) -> String {
        self.size().name()
    }

    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Grid, &'a str)>> {
        read_set_up(self, text)
    }

    fn read_move(&self, at: &Grid, word: &str) -> Result<Shift> {
        at.read_move(word, self.variant)
    }

    fn show(&self, at: &Grid) -> String {
        at.to_fen()
    }

    fn show_move(&self, _: &Grid, mv: Shift) -> String {
        mv.name()
    }

    fn mover(&self, at: &Grid) -> &'static str {
        SIDES[at.mover]
    }

    fn draw(&self, at: &Grid) -> String {
        at.draw()
    }

    fn picture(&self, at: &Grid) -> Picture {
        at.picture(self.variant)
    }

    fn edit(&self, at: &Grid, spots: &[&str]) -> Result<Option<Grid>> {
        edit(self, at, spots)
    }

    fn verdict(&self, _: &Grid, value: Value) -> Verdict {
        Verdict::scored(value)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Strip> for Strip {
    fn terms(&self) -> Terms {
        self.variant.terms()
    }

    fn pieces(&self, at: &Grid) -> Option<u64> {
        Some(at.squares.iter().flatten().count() as u64)
    }

    fn ply(&self, at: &Grid) -> Option<u32> {
        at.ply()
    }

    fn leads_to(&self, from: &Grid, to: &Grid) -> Option<bool> {
        reach::leads_to(from, to, self.variant)
    }
}

impl SetUps<Strip> for Strip {
    fn with_mover(&self, at: &Grid, name: &str) -> Result<Grid> {
        with_mover(self, at, name)
    }

    /// Only the game of every width needs a deal, since it has no start.
    fn deal(&self, seed: u64) -> Option<Grid> {
        self.files
            .is_none()
            .then(|| Grid::start(3, 4 + (seed % 9) as usize))
    }
}

impl<B: Key> Notation for Pawns<B> {
    fn name(&self) -> String {
        self.size().name()
    }

    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Position<B>, &'a str)>> {
        read_set_up(self, text)
    }

    fn read_move(&self, at: &Position<B>, word: &str) -> Result<Move> {
        Ok(self.move_of(self.grid(at).read_move(word, self.variant)?))
    }

    fn show(&self, at: &Position<B>) -> String {
        self.grid(at).to_fen()
    }

    fn show_move(&self, _: &Position<B>, mv: Move) -> String {
        self.shift(mv).name()
    }

    fn mover(&self, at: &Position<B>) -> &'static str {
        SIDES[at.mover]
    }

    fn draw(&self, at: &Position<B>) -> String {
        self.grid(at).draw()
    }

    fn picture(&self, at: &Position<B>) -> Picture {
        self.grid(at).picture(self.variant)
    }

    fn edit(&self, at: &Position<B>, spots: &[&str]) -> Result<Option<Position<B>>> {
        edit(self, at, spots)
    }

    fn verdict(&self, _: &Position<B>, value: Value) -> Verdict {
        Verdict::scored(value)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl<B: Key> SetUps<Pawns<B>> for Pawns<B> {
    fn with_mover(&self, at: &Position<B>, name: &str) -> Result<Position<B>> {
        with_mover(self, at, name)
    }
}

impl<B: Key> Insight<Pawns<B>> for Pawns<B> {
    fn terms(&self) -> Terms {
        self.variant.terms()
    }

    fn pieces(&self, at: &Position<B>) -> Option<u64> {
        let [white, black] = at.pawns;
        Some((white | black).count_ones().into())
    }

    fn ply(&self, at: &Position<B>) -> Option<u32> {
        self.grid(at).ply()
    }

    fn leads_to(&self, from: &Position<B>, to: &Position<B>) -> Option<bool> {
        reach::leads_to(&self.grid(from), &self.grid(to), self.variant)
    }
}
