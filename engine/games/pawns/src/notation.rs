//! Pawns in text: FEN such as `ppp/3/PPP w` or a pasted board, and moves such as `b1b2`, `b2` and `axb2`.

use std::borrow::Cow;

use foregone_core::{
    kit::{
        pasted::{self, Marks, Pasted, Size, words::is_decoration},
        sides,
        subsets::members,
    },
    methods::sweep::Key,
    rules::{Error, Game, Insight, Notation, Picture, Result, SetUps, Value, Verdict, text},
};

use super::{
    grid::{BLACK, Grid, MAX_FILES, Shift, Square, Strip, WHITE, pawn},
    rules::{Move, Pawns, Position},
};

const SIDES: [&str; 2] = ["white", "black"];
/// A digit counts empty squares.
const MARKS: Marks = Marks {
    filled: "p0123456789",
    empty: "._-·",
    sides: &[SIDES],
    counts_upwards: true,
    is_ragged: false,
};
/// The most ranks that a set-up is read for. No board has more.
const MOST_RANKS: usize = 128;

/// A form of Pawns whose positions and moves can be had as those of a [`Grid`].
pub trait Board: Game {
    /// The ranks, and the files unless a position tells them.
    fn size(&self) -> (usize, Option<usize>);
    fn grid<'a>(&self, at: &'a Self::Position) -> Cow<'a, Grid>;
    fn position_of(&self, grid: Grid) -> Self::Position;
    fn shift(&self, mv: Self::Move) -> Shift;
    fn move_of(&self, shift: Shift) -> Self::Move;
    fn side_to_move(&self, at: &Self::Position) -> usize;
}

impl Board for Strip {
    fn size(&self) -> (usize, Option<usize>) {
        (3, self.files)
    }

    fn grid<'a>(&self, at: &'a Grid) -> Cow<'a, Grid> {
        Cow::Borrowed(at)
    }

    fn position_of(&self, grid: Grid) -> Grid {
        grid
    }

    fn shift(&self, mv: Shift) -> Shift {
        mv
    }

    fn move_of(&self, shift: Shift) -> Shift {
        shift
    }

    fn side_to_move(&self, at: &Grid) -> usize {
        at.mover
    }
}

impl<B: Key> Board for Pawns<B> {
    fn size(&self) -> (usize, Option<usize>) {
        (self.ranks, Some(self.files))
    }

    fn grid<'a>(&self, at: &'a Position<B>) -> Cow<'a, Grid> {
        let mut squares = vec![None; self.ranks * self.files];
        [WHITE, BLACK].into_iter().for_each(|side| {
            members(at.pawns[side]).for_each(|square| squares[square] = pawn(side))
        });
        Cow::Owned(Grid {
            files: self.files,
            squares,
            mover: at.mover(),
        })
    }

    fn position_of(&self, grid: Grid) -> Position<B> {
        let bit = |side, &square: &Square| {
            if square == pawn(side) {
                B::one()
            } else {
                B::zero()
            }
        };
        let pawns = [WHITE, BLACK].map(|side| {
            grid.squares
                .iter()
                .rev()
                .fold(B::zero(), |bits, square| bits << 1 | bit(side, square))
        });
        Position {
            pawns,
            black_to_move: grid.mover == BLACK,
        }
    }

    fn shift(&self, Move { from, to }: Move) -> Shift {
        let [from, to] = [from, to]
            .map(usize::from)
            .map(|square| (square / self.files, square % self.files));
        Shift { from, to }
    }

    fn move_of(&self, Shift { from, to }: Shift) -> Move {
        let [from, to] = [from, to].map(|(rank, file)| (rank * self.files + file) as u8);
        Move { from, to }
    }

    fn side_to_move(&self, at: &Position<B>) -> usize {
        at.mover()
    }
}

fn read_rank(mut rest: &str) -> Result<Vec<Square>> {
    let mut squares = Vec::new();
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (square, count) = match first {
            'P' => (pawn(WHITE), 1),
            'p' => (pawn(BLACK), 1),
            '.' => (None, 1),
            '1'..='9' => (None, rest[..digits].parse().unwrap_or(usize::MAX)),
            other => {
                return Err(Error::Input(format!(
                    "a rank has {other:?}, which is not P, p, a dot or a count of empty squares"
                )));
            }
        };
        if count > MAX_FILES - squares.len() {
            return Err(Error::Input(format!(
                "a rank has more than {MAX_FILES} files, which is the most"
            )));
        }
        squares.resize(squares.len() + count, square);
        rest = &rest[digits.max(1)..];
    }
    Ok(squares)
}

/// The board that `position` starts with, if it does.
fn find_board(position: &str, size: Option<Size>) -> Result<Option<Pasted<'_>>> {
    let position = position.strip_prefix("[FEN ").unwrap_or(position);
    // Move numbers and the moves on file p look like ranks, but no player's name follows them.
    let starts_with_move = text::moves(position)
        .next()
        .is_some_and(|word| !word.contains(is_decoration) && text::read_square(word).is_some());
    match MARKS.read(position, size) {
        Ok(Some(board)) if MARKS.starts_with_mover(board.rest) => Ok(Some(board)),
        _ if starts_with_move => Ok(None),
        board => Ok(board?.filter(|board| board.rows.len() > 1)),
    }
}

/// The files and the squares of these ranks, which are listed from the far one.
fn read_ranks(rows: &[String]) -> Result<(usize, Vec<Square>)> {
    if rows.len() > MOST_RANKS {
        return Err(Error::Input(format!(
            "a set-up has more than {MOST_RANKS} ranks, which is the most"
        )));
    }
    let ranks: Vec<_> = rows
        .iter()
        .rev()
        .map(|row| read_rank(row))
        .collect::<Result<_>>()?;
    match ranks.iter().position(|rank| rank.len() != ranks[0].len()) {
        Some(odd) => Err(Error::Input(format!(
            "rank {} has {} squares, but rank 1 has {}",
            odd + 1,
            ranks[odd].len(),
            ranks[0].len()
        ))),
        None if ranks[0].is_empty() => Err(Error::Input("a set-up has no squares".into())),
        None => Ok((ranks[0].len(), ranks.concat())),
    }
}

/// The size of the set-up that `position` starts with, if it starts with one.
pub(super) fn size_shown(position: &str) -> Result<Option<(usize, usize)>> {
    let Some(board) = find_board(position, None)? else {
        return Ok(None);
    };
    let (files, _) = read_ranks(&board.rows)?;
    Ok(Some((board.rows.len(), files)))
}

fn letter(square: Square) -> char {
    square.map_or('.', |black| if black { 'p' } else { 'P' })
}

impl Grid {
    /// Skips the fields that a full FEN has after the mover: castling, en passant and two counts of moves.
    fn after_chess_fields<'a>(&self, text: &'a str) -> Result<&'a str> {
        let (castling, after_castling) = text::first_word(text);
        if castling.is_empty() || !castling.chars().all(|right| "KQkq-".contains(right)) {
            return Ok(text);
        }
        let (passed, after_passed) = text::first_word(after_castling);
        let mut rest = match text::read_square(passed) {
            Some((square, "")) if self.attacks(square) => {
                return Err(Error::Input(format!(
                    "the FEN allows a capture en passant on {passed}, and Pawns has none; write - in its place"
                )));
            }
            Some((_, "")) => after_passed,
            _ if passed == "-" => after_passed,
            _ => after_castling,
        };
        for _ in 0..2 {
            let (count, after) = text::first_word(rest);
            if count.trim_end_matches(is_decoration).parse::<u32>().is_ok() {
                rest = after;
            }
        }
        Ok(rest)
    }

    /// Whether a pawn of the mover's is diagonally behind this square.
    fn attacks(&self, (rank, file): (usize, usize)) -> bool {
        let Some(rank) = self.rank_behind(rank).filter(|&rank| rank < self.ranks()) else {
            return false;
        };
        let files = [file.checked_sub(1), file.checked_add(1)]
            .into_iter()
            .flatten();
        files
            .filter(|&file| file < self.files)
            .any(|file| self.at((rank, file)) == pawn(self.mover))
    }

    /// The rank from which the mover's pawns reach this one.
    fn rank_behind(&self, rank: usize) -> Option<usize> {
        if self.mover == WHITE {
            rank.checked_sub(1)
        } else {
            rank.checked_add(1)
        }
    }

    /// The squares that a move's name gives. The short forms leave the rank that it starts from to the mover.
    fn read_shift(&self, word: &str) -> Option<Shift> {
        let whole = |text| {
            text::read_square(text).and_then(|(square, rest)| rest.is_empty().then_some(square))
        };
        match (text::read_square(word)?, word.as_bytes()) {
            ((_, ""), [file, b'x' | b'X', b'A'..=b'z', ..]) if self.files <= 26 => {
                let to = whole(&word[2..])?;
                Some(Shift {
                    from: (
                        self.rank_behind(to.0)?,
                        usize::from(file.to_ascii_lowercase() - b'a'),
                    ),
                    to,
                })
            }
            ((to, ""), _) => Some(Shift {
                from: (self.rank_behind(to.0)?, to.1),
                to,
            }),
            ((from, rest), _) => {
                let beside = |to: &(usize, usize)| to.1.abs_diff(from.1) <= 1;
                let unmarked = rest.strip_prefix(['-', 'x', 'X']).and_then(whole);
                Some(Shift {
                    from,
                    to: whole(rest).filter(beside).or(unmarked).or(whole(rest))?,
                })
            }
        }
    }
}

macro_rules! notation {
([$($generics:tt)*] $game:ty) => {
impl<$($generics)*> Notation for $game {
    fn name(&self) -> String {
        match self.size() {
            (ranks, Some(files)) => format!("pawns:{ranks}x{files}"),
            (_, None) => super::ANY.into(),
        }
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(<Self as Game>::Position, &'a str)>> {
        if let Some(drawn) = pasted::read_drawn(self, position)? {
            return Ok(Some(drawn));
        }
        let size = self.size();
        let Some(board) = find_board(position, size.1.map(|files| (size.0, files)))? else { return Ok(None) };
        let (files, squares) = read_ranks(&board.rows)?;
        let (mover, rest) = sides::read_mover(board.rest, MARKS.sides)?;
        let grid = Grid { files, squares, mover };
        if grid.ranks() != size.0 || size.1.is_some_and(|wanted| wanted != files) {
            return Err(Error::Input(format!(
                "the set-up is {}x{files}, which is not a board of {}",
                grid.ranks(),
                self.name()
            )));
        }
        if grid.has_crossed(WHITE) && grid.has_crossed(BLACK) {
            return Err(Error::Input("both sides have a pawn on the far rank, and the game ends at the first".into()));
        }
        let rest = grid.after_chess_fields(rest)?;
        Ok(Some((self.position_of(grid), rest)))
    }

    fn read_move(&self, at: &<Self as Game>::Position, word: &str) -> Result<<Self as Game>::Move> {
        let grid = self.grid(at);
        let on_board = |(rank, file): (usize, usize)| rank < grid.ranks() && file < grid.files;
        let cause = match grid.read_shift(word) {
            None => "it is not a move, such as b1b2".into(),
            Some(Shift { from, to }) if !on_board(from) || !on_board(to) => {
                format!("it is off the board, which ends at {}", text::square(grid.ranks() - 1, grid.files - 1))
            }
            Some(Shift { from, .. }) if grid.at(from) != pawn(grid.mover) => {
                format!("{} has no pawn on {}", SIDES[grid.mover], text::square(from.0, from.1))
            }
            Some(shift) if grid.moves_from(shift.from).any(|legal| legal == shift) => return Ok(self.move_of(shift)),
            Some(_) => "it is not legal: a pawn steps forward to an empty square, or captures diagonally".into(),
        };
        Err(Error::Input(cause))
    }

    fn show(&self, at: &<Self as Game>::Position) -> String {
        let grid = self.grid(at);
        let stretch = |same: &[Square]| match same[0] {
            None => same.len().to_string(),
            pawn => letter(pawn).to_string().repeat(same.len()),
        };
        let ranks: Vec<String> =
            grid.squares.rchunks(grid.files).map(|rank| rank.chunk_by(|a, b| a == b).map(stretch).collect()).collect();
        format!("{} {}", ranks.join("/"), &SIDES[grid.mover][..1])
    }

    fn show_move(&self, _: &<Self as Game>::Position, mv: <Self as Game>::Move) -> String {
        let Shift { from, to } = self.shift(mv);
        text::square(from.0, from.1) + &text::square(to.0, to.1)
    }

    fn mover(&self, at: &<Self as Game>::Position) -> &'static str {
        SIDES[self.side_to_move(at)]
    }

    fn draw(&self, at: &<Self as Game>::Position) -> String {
        let grid = self.grid(at);
        let width = text::column(grid.files - 1).len() + 1;
        let line = |label: String, cell: &dyn Fn(usize) -> String| {
            format!("{label:>3} {}", (0..grid.files).map(|file| format!("{:>width$}", cell(file))).collect::<String>())
        };
        let ranks = (0..grid.ranks())
            .rev()
            .map(|rank| line((rank + 1).to_string(), &|file| letter(grid.at((rank, file))).into()));
        ranks.chain([line(String::new(), &text::column)]).collect::<Vec<_>>().join("\n")
    }

    fn picture(&self, at: &<Self as Game>::Position) -> Picture {
        self.grid(at).picture()
    }

    fn edit(&self, at: &<Self as Game>::Position, spots: &[&str]) -> Result<Option<<Self as Game>::Position>> {
        let edited = |spot: &&str| Ok(self.position_of(self.grid(at).into_owned().edited(spot)?));
        spots.first().map(edited).transpose()
    }

    fn verdict(&self, _: &<Self as Game>::Position, value: Value) -> Verdict {
        Verdict::scored(value)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl<$($generics)*> Insight<$game> for $game {
    /// On three ranks every move but the last takes a pawn from home. On more, a captured pawn takes its moves with it.
    fn ply(&self, at: &<Self as Game>::Position) -> Option<u32> {
        let grid = Some(self.grid(at)).filter(|grid| grid.ranks() == 3)?;
        let at_home = |side: usize| {
            (0..grid.files).filter(|&file| grid.at((grid.far_rank(1 - side), file)) == pawn(side)).count()
        };
        let last = grid.has_crossed(1 - grid.mover);
        let ply = 2 * grid.files - at_home(WHITE) - at_home(BLACK);
        // The last move takes a pawn from home only if it captures, which the side to move tells.
        Some((ply + usize::from(last && ply % 2 != grid.mover)) as u32)
    }
}

impl<$($generics)*> SetUps<$game> for $game {
    /// Only a board of any width has no start.
    fn deal(&self, seed: u64) -> Option<<Self as Game>::Position> {
        self.size().1.is_none().then(|| self.position_of(Grid::start(3, 4 + (seed % 9) as usize)))
    }
}
};
}

notation!([] Strip);
notation!([B: Key] Pawns<B>);
