//! Pawns in text: FEN such as `ppp/3/PPP w` or a pasted board, and moves such as `b1b2`, `b2` and
//! `axb2`.

use foregone_core::{
    kit::{
        pasted::{self, Marks, Pasted, words::is_decoration},
        sides,
    },
    rules::{Error, Result, Side, text},
};

use super::{
    board::Size,
    grid::{BLACK, Grid, MAX_FILES, Occupant, Shift, Square, WHITE},
    variant::Variant,
};

pub const SIDES: [&str; 2] = ["white", "black"];
/// The characters of a pasted board. A digit counts empty squares.
const MARKS: Marks = Marks {
    filled: "p0123456789",
    empty: "._-·",
    sides: &[SIDES],
    counts_upwards: true,
    is_ragged: false,
};
/// The most ranks that a set-up is read for. No board has more.
const MOST_RANKS: usize = 128;

fn read_rank(mut rest: &str) -> Result<Vec<Occupant>> {
    let mut squares = Vec::new();
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (square, count) = match first {
            'P' => (Some(WHITE), 1),
            'p' => (Some(BLACK), 1),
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
fn find_board(position: &str, size: Option<pasted::Size>) -> Result<Option<Pasted<'_>>> {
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
fn read_ranks(rows: &[String]) -> Result<(usize, Vec<Occupant>)> {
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

/// Reads the set-up that `position` starts with, if any, and returns it with the rest of the text.
pub fn read_grid(size: Size, position: &str) -> Result<Option<(Grid, &str)>> {
    let expected = size.files.map(|files| (size.ranks, files));
    let Some(board) = find_board(position, expected)? else {
        return Ok(None);
    };
    let (files, squares) = read_ranks(&board.rows)?;
    let (mover, rest) = sides::read_mover(board.rest, MARKS.sides)?;
    let mut grid = Grid {
        files,
        squares,
        mover: Side::BOTH[mover],
        passed: None,
    };
    if grid.ranks() != size.ranks || size.files.is_some_and(|wanted| wanted != files) {
        return Err(Error::Input(format!(
            "the set-up is {}x{files}, which is not a board of {}",
            grid.ranks(),
            size.name()
        )));
    }
    grid.check_pawns(size.variant)?;
    let rest = grid.read_chess_fields(rest, size.variant)?;
    Ok(Some((grid, rest)))
}

fn letter(occupant: Occupant) -> char {
    match occupant {
        Some(WHITE) => 'P',
        Some(BLACK) => 'p',
        None => '.',
    }
}

/// A move without what chess players write after it, as in `exd6e.p.`, `e8=Q` and `b4!`.
fn without_chess_marks(word: &str) -> &str {
    let (squares, marks) =
        word.split_at(word.trim_end_matches(|c: char| !c.is_ascii_digit()).len());
    let letters = marks.replace(['.', '=', '!', '?', '+', '#'], "");
    if ["", "ep", "q"].contains(&letters.to_lowercase().as_str()) {
        squares
    } else {
        word
    }
}

impl Square {
    /// Reads the square that `text` starts with, and returns it with the rest.
    fn read_prefix(text: &str) -> Option<(Square, &str)> {
        let ((rank, file), rest) = text::read_square(text)?;
        Some((Square { rank, file }, rest))
    }

    /// Reads a square's name, with nothing after it.
    pub(super) fn read(text: &str) -> Option<Square> {
        let (square, rest) = Square::read_prefix(text)?;
        rest.is_empty().then_some(square)
    }

    pub(super) fn name(self) -> String {
        text::square(self.rank, self.file)
    }
}

impl Shift {
    pub(super) fn name(self) -> String {
        self.from.name() + &self.to.name()
    }
}

impl Grid {
    /// Refuses pawns that stand where the rules cannot have them.
    pub(super) fn check_pawns(&self, variant: Variant) -> Result<()> {
        self.check_crossings()?;
        if variant.chess {
            self.check_first_ranks()?;
        }
        Ok(())
    }

    fn check_crossings(&self) -> Result<()> {
        if self.has_crossed(WHITE) && self.has_crossed(BLACK) {
            return Err(Error::Input(
                "both sides have a pawn on the far rank, and the game ends at the first".into(),
            ));
        }
        Ok(())
    }

    /// Refuses a pawn that is behind the rank on which those of `+chess` start.
    fn check_first_ranks(&self) -> Result<()> {
        for side in Side::BOTH {
            let rank = self.far_rank(!side);
            if let Some(file) = self.rank(rank).iter().position(|&it| it == Some(side)) {
                return Err(Error::Input(format!(
                    "{} has a pawn on {}, and with +chess pawns start on their second rank",
                    SIDES[side],
                    Square { rank, file }.name()
                )));
            }
        }
        Ok(())
    }

    /// Whether the last move may have been a double step over this square.
    fn may_have_passed(&self, square: Square) -> bool {
        let holds =
            |square: Option<Square>, occupant| square.is_some_and(|it| self.at(it) == occupant);
        self.contains(square)
            && square.rank.abs_diff(self.far_rank(self.mover)) == 2
            && self.at(square).is_none()
            && holds(self.ahead(self.mover, square), None)
            && holds(self.ahead(!self.mover, square), Some(!self.mover))
    }

    /// Takes a FEN's en passant square. One on which no pawn can capture makes no difference to play,
    /// so it is dropped.
    pub(super) fn set_passed(&mut self, square: Square, variant: Variant) -> Result<()> {
        let name = square.name();
        if variant.chess && !self.may_have_passed(square) {
            return Err(Error::Input(format!(
                "the en passant square is {name}, but no {} pawn has just stepped over it",
                SIDES[!self.mover]
            )));
        }
        if !self.contains(square) || !self.attacks(square) {
            return Ok(());
        }
        if !variant.chess {
            return Err(Error::Input(format!(
                "the FEN allows a capture en passant on {name}, and Pawns has none without +chess; \
                 write - in its place"
            )));
        }
        if !self.has_crossed(WHITE) && !self.has_crossed(BLACK) {
            self.passed = Some(square);
        }
        Ok(())
    }

    /// Reads the fields that a full FEN has after the mover: castling, en passant and two counts of
    /// moves. Returns the rest of the text.
    fn read_chess_fields<'a>(&mut self, text: &'a str, variant: Variant) -> Result<&'a str> {
        let (castling, after_castling) = text::first_word(text);
        // The en passant square may stand alone. As a move it would be illegal, since the pawn that
        // passed it is in the way.
        if let Some(square) = Square::read(castling)
            && variant.chess
            && self.may_have_passed(square)
        {
            self.set_passed(square, variant)?;
            return Ok(after_castling);
        }
        if castling.is_empty() || !castling.chars().all(|right| "KQkq-".contains(right)) {
            return Ok(text);
        }
        let (passed, after_passed) = text::first_word(after_castling);
        let mut rest = match Square::read(passed.trim_end_matches(is_decoration)) {
            Some(square) => {
                self.set_passed(square, variant)?;
                after_passed
            }
            None if passed == "-" => after_passed,
            None => after_castling,
        };
        for _ in 0..2 {
            let (count, after) = text::first_word(rest);
            if count.trim_end_matches(is_decoration).parse::<u32>().is_ok() {
                rest = after;
            }
        }
        Ok(rest)
    }

    /// The rank from which the mover's pawns reach this one.
    fn rank_behind(&self, rank: usize) -> Option<usize> {
        if self.mover == WHITE {
            rank.checked_sub(1)
        } else {
            rank.checked_add(1)
        }
    }

    /// The squares in a move's name, which need not be a legal move. The short forms do not name
    /// the starting rank, which follows from the side to move.
    fn read_shift(&self, word: &str, variant: Variant) -> Option<Shift> {
        let (first, rest) = Square::read_prefix(word)?;
        if !rest.is_empty() {
            // On a wide board, an x may be the mark of a capture or part of a file's name.
            let direct = Square::read(rest);
            let adjacent = direct.filter(|to| to.file.abs_diff(first.file) <= 1);
            let after_mark = rest.strip_prefix(['-', 'x', 'X']).and_then(Square::read);
            let to = adjacent.or(after_mark).or(direct)?;
            return Some(Shift { from: first, to });
        }
        let mut to = first;
        let mut file = first.file;
        if let [from_file, b'x' | b'X', b'A'..=b'z', ..] = word.as_bytes()
            && self.files <= 26
        {
            to = Square::read(&word[2..])?;
            file = usize::from(from_file.to_ascii_lowercase() - b'a');
        }
        let rank = self.rank_behind(to.rank)?;
        let from = Square { rank, file };
        let twice = self.rank_behind(rank).map(|rank| Square { rank, file });
        let is_own = |square| self.contains(square) && self.at(square) == Some(self.mover);
        let is_step = variant.chess && file == to.file && !is_own(from);
        Some(Shift {
            from: twice
                .filter(|&from| is_step && is_own(from))
                .unwrap_or(from),
            to,
        })
    }

    /// Reads a legal move.
    pub(super) fn read_move(&self, word: &str, variant: Variant) -> Result<Shift> {
        let Some(mv) = self.read_shift(without_chess_marks(word), variant) else {
            return Err(Error::Input("it is not a move, such as b1b2".into()));
        };
        if !self.contains(mv.from) || !self.contains(mv.to) {
            let corner = text::square(self.ranks() - 1, self.files - 1);
            return Err(Error::Input(format!(
                "it is off the board, which ends at {corner}"
            )));
        }
        if self.at(mv.from) != Some(self.mover) {
            return Err(Error::Input(format!(
                "{} has no pawn on {}",
                SIDES[self.mover],
                mv.from.name()
            )));
        }
        if !self.moves_from(mv.from, variant).any(|legal| legal == mv) {
            let twice = if variant.chess {
                ", or twice from its start"
            } else {
                ""
            };
            return Err(Error::Input(format!(
                "it is not legal: a pawn steps forward to an empty square{twice}, or captures \
                 diagonally"
            )));
        }
        if variant.forced_capture && !mv.is_capture() && self.can_capture() {
            let capture = self
                .moves(variant)
                .next()
                .map_or(String::new(), Shift::name);
            return Err(Error::Input(format!(
                "{} can capture, as by {capture}, and so must",
                SIDES[self.mover]
            )));
        }
        Ok(mv)
    }

    pub(super) fn to_fen(&self) -> String {
        let mut ranks = Vec::new();
        for rank in self.squares.rchunks(self.files) {
            let mut text = String::new();
            for run in rank.chunk_by(|a, b| a == b) {
                match run[0] {
                    None => text += &run.len().to_string(),
                    pawn => text.extend(std::iter::repeat_n(letter(pawn), run.len())),
                }
            }
            ranks.push(text);
        }
        let fen = format!("{} {}", ranks.join("/"), &SIDES[self.mover][..1]);
        match self.passed {
            Some(square) => format!("{fen} - {}", square.name()),
            None => fen,
        }
    }

    /// Draws the board for a terminal, with White at the bottom.
    pub(super) fn draw(&self) -> String {
        let width = text::column(self.files - 1).len() + 1;
        let mut drawing = String::new();
        for rank in (0..self.ranks()).rev() {
            drawing += &format!("{:>3} ", rank + 1);
            for &occupant in self.rank(rank) {
                drawing += &format!("{:>width$}", letter(occupant));
            }
            drawing.push('\n');
        }
        drawing += "    ";
        for file in 0..self.files {
            drawing += &format!("{:>width$}", text::column(file));
        }
        drawing
    }
}
