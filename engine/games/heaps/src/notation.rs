//! The text of the heap games. A position is its heaps, `3,4,5`, and a move is the heaps that it
//! leaves, `->3,2,5`.

use std::num::IntErrorKind;

use foregone_core::{
    kit::{misere_suffix, sides::EITHER},
    rules::{
        Error, Game, Insight, Notation, Picture, Result, SetUps, Telling, Terms, check_text,
        move_error, next_move, text,
    },
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::rules::{Heaps, Move, Position, Rule, Theme, replacement};

const ARROW: &str = "->";
/// The names of one and of several.
pub const ANIMALS: [[&str; 2]; 2] = [["puppy", "puppies"], ["kitten", "kittens"]];
/// A move may leave out the empty heaps, so the length of the text alone does not bound the work of
/// replaying it.
const MOST_REPLAYED_HEAPS: usize = 1 << 24;
const SEVERAL_POSITIONS: &str = "these heaps could be several positions; put them in brackets if \
    they are one, put -> before a move, or give a position a line on standard input";

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(text::is_separator)
        .filter(|word| !word.is_empty())
}

/// Drops the number of the next move, as in `2.` or `2)`, from the end of the text before its
/// arrow.
fn without_move_number(part: &str) -> &str {
    let (before, word) = text::trim(part)
        .rsplit_once(char::is_whitespace)
        .unwrap_or((part, ""));
    let closes_a_list = before.contains('(') && !before.contains(')');
    if text::moves(word).next().is_none() && !closes_a_list {
        before
    } else {
        part
    }
}

fn read_heap(word: &str) -> Result<u64> {
    match word.parse::<u64>() {
        Ok(_) if word.len() > 1 && word.starts_with('0') => Err(Error::Input(format!(
            "{} is not a heap: a comma parts heaps, so write a thousand as 1000",
            text::quote(word)
        ))),
        Ok(heap) => Ok(heap),
        Err(cause) if *cause.kind() == IntErrorKind::PosOverflow => Err(Error::Refused(format!(
            "{} is too large: a heap must be below 2^64",
            text::quote(word)
        ))),
        Err(_) if word == "-" => Err(Error::Input(
            "'-' is not a heap; a shell takes the '>' of '->' for itself, so use quotes".into(),
        )),
        Err(_) => Err(Error::Input(format!(
            "{} is not a heap: heaps are whole numbers, as in 3,4,5",
            text::quote(word)
        ))),
    }
}

/// Whether these could be several positions: `3,4,5 1,4,5`, or several heaps on each of several
/// lines.
fn has_two_lists(part: &str) -> bool {
    let mut lists = vec![1];
    for gap in part
        .split(|c: char| c.is_ascii_digit())
        .filter(|gap| !gap.is_empty())
    {
        let separates_lists = if part.contains(',') {
            !gap.contains([',', ';'])
        } else {
            gap.contains(['\n', '\r'])
        };
        match lists.last_mut() {
            Some(heaps) if !separates_lists => *heaps += 1,
            _ => lists.push(1),
        }
    }
    lists.iter().filter(|&&heaps| heaps > 1).nth(1).is_some()
}

/// A count of the first kind of animal or of the second, as in `1 puppy`.
pub fn animals(count: u64, kind: usize) -> String {
    let [one, several] = ANIMALS[kind];
    format!("{count} {}", if count == 1 { one } else { several })
}

fn read_animals(part: &str) -> Result<Vec<u64>> {
    let words: Vec<_> = words(part)
        .filter(|word| !word.eq_ignore_ascii_case("and"))
        .collect();
    let kind = |word: &str| {
        ANIMALS
            .iter()
            .position(|names| names.iter().any(|name| name.eq_ignore_ascii_case(word)))
    };
    match words[..] {
        [a, one, b, other] if (kind(one), kind(other)) == (Some(0), Some(1)) => {
            [a, b].into_iter().map(read_heap).collect()
        }
        [b, one, a, other] if (kind(one), kind(other)) == (Some(1), Some(0)) => {
            [a, b].into_iter().map(read_heap).collect()
        }
        _ => Err(Error::Input(format!(
            "{} does not count both kinds, as in 7 puppies, 10 kittens",
            text::quote(part)
        ))),
    }
}

fn read_square(word: &str) -> Result<Vec<u64>> {
    match text::read_square(word) {
        Some(((rank, file), "")) => Ok(vec![file as u64, rank as u64]),
        _ => Err(Error::Input(format!(
            "{} is not a square, such as e4",
            text::quote(word)
        ))),
    }
}

/// The numbers, separated by commas.
pub fn list(heaps: &[u64]) -> String {
    heaps
        .iter()
        .map(u64::to_string)
        .collect::<Vec<_>>()
        .join(",")
}

/// The heaps of `of` that `other` lacks, leaving out the empty ones.
fn surplus(of: &[u64], other: &[u64]) -> Vec<u64> {
    let [mut of, mut other] = [of, other].map(|heaps| {
        heaps
            .iter()
            .copied()
            .filter(|&heap| heap > 0)
            .collect::<Vec<_>>()
    });
    of.sort_unstable();
    other.sort_unstable();
    let mut other = other.into_iter().peekable();
    of.retain(|heap| {
        while other.next_if(|next| next < heap).is_some() {}
        other.next_if_eq(heap).is_none()
    });
    of
}

impl Heaps {
    fn names_squares(&self, part: &str) -> bool {
        self.theme == Theme::Queen && text::trim(part).starts_with(char::is_alphabetic)
    }

    /// The text of the set-up, and of each move.
    fn split_position<'a>(&self, position: &'a str) -> (&'a str, Vec<&'a str>) {
        let mut parts = Vec::new();
        let mut pieces = position
            .split(ARROW)
            .flat_map(|piece| piece.split('→'))
            .peekable();
        while let Some(mut piece) = pieces.next() {
            if pieces.peek().is_some() {
                piece = without_move_number(piece);
            }
            if self.names_squares(piece) {
                parts.extend(text::moves(piece));
            } else {
                parts.push(text::trim(piece));
            }
        }
        let set_up = if parts.is_empty() {
            ""
        } else {
            parts.remove(0)
        };
        (set_up, parts)
    }

    pub fn read_heaps(&self, part: &str) -> Result<Vec<u64>> {
        let part = text::trim(part).trim_end_matches([',', ';']);
        let inside = |[open, close]: [char; 2]| part.strip_prefix(open)?.strip_suffix(close);
        let bracketed = [['(', ')'], ['[', ']'], ['{', '}']]
            .into_iter()
            .find_map(inside);
        let part = bracketed.unwrap_or(part);
        let heaps = match self.theme {
            _ if self.names_squares(part) => read_square(part)?,
            Theme::Animals if part.contains(char::is_alphabetic) => read_animals(part)?,
            _ => words(part).map(read_heap).collect::<Result<_>>()?,
        };
        if heaps.is_empty() {
            return Err(Error::Input("there are no heaps; an empty one is 0".into()));
        }
        if heaps.len() >= 4 && bracketed.is_none() && has_two_lists(part) {
            return Err(Error::Input(SEVERAL_POSITIONS.into()));
        }
        if self.is_pair() && heaps.len() != 2 {
            return Err(Error::Input(format!(
                "{} has two heaps, as in 7,10, not {}",
                self.title,
                heaps.len()
            )));
        }
        Ok(heaps)
    }

    /// The largest heap of a position's set-up, if that can be read.
    pub fn largest_in(&self, position: &str) -> Option<u64> {
        self.read_heaps(self.split_position(position).0)
            .ok()?
            .into_iter()
            .max()
    }

    pub fn check_size(&self, heaps: &[u64]) -> Result<()> {
        let heap = heaps.iter().copied().max().unwrap_or(0);
        let title = &self.title;
        let Some(largest) = self.largest.filter(|&largest| heap > largest) else {
            return Ok(());
        };
        let limit = match self.theme {
            Theme::Queen => format!("the board ends at {}", self.show_heaps(&[largest; 2])),
            _ => format!("a heap has at most {largest}, not {heap}"),
        };
        Err(Error::Input(format!(
            "in {}, {limit}; give a larger size, or none: {title}",
            self.name()
        )))
    }

    pub fn show_heaps(&self, heaps: &[u64]) -> String {
        if self.theme == Theme::Queen {
            text::square(heaps[1] as usize, heaps[0] as usize)
        } else {
            list(heaps)
        }
    }

    /// The move that leaves these heaps, in any order, with or without the empty ones.
    fn move_to(&self, at: &Position, left: &[u64]) -> Result<Move> {
        let illegal = |cause: String| Err(Error::Input(cause));
        if let (Rule::Pair(leaps), &[x, y], &[a, b]) = (&self.rule, &at.heaps[..], left) {
            return match x.checked_sub(a).zip(y.checked_sub(b)) {
                Some((0, 0)) => illegal("it changes nothing".into()),
                Some((c, d)) if c == 0 || d == 0 || c == d || leaps.contains(&[c, d]) => {
                    Ok(Move::Both([a, b]))
                }
                _ => illegal(format!(
                    "no move leads there from {}; a move is written as what it leaves",
                    self.show(at)
                )),
            };
        }
        let (heap, parts) = match (&surplus(&at.heaps, left)[..], &surplus(left, &at.heaps)[..]) {
            ([], []) => return illegal("it changes nothing".into()),
            (&[heap], []) => (heap, [0, 0]),
            (&[heap], &[one]) => (heap, [0, one]),
            (&[heap], &[smaller, larger]) => (heap, [smaller, larger]),
            _ => {
                return illegal(
                    "a move changes one heap, and is written as all the heaps that it leaves"
                        .into(),
                );
            }
        };
        let is_legal = match self.code() {
            Some(code) => code.allows(heap, parts),
            None => parts[0] == 0 && parts[1] < heap,
        };
        if !is_legal {
            return illegal(format!(
                "no move turns a heap of {heap} into {}",
                list(replacement(&parts))
            ));
        }
        // Of equal heaps, it is the one that was typed as changed.
        let places = (0..at.heaps.len()).filter(|&place| at.heaps[place] == heap);
        let changed = places.min_by_key(|&place| left.get(place) == Some(&heap));
        Ok(Move::One(changed.unwrap_or(0), parts))
    }
}

impl Notation for Heaps {
    fn name(&self) -> String {
        let size = self
            .largest
            .map(|largest| format!(":{largest}"))
            .unwrap_or_default();
        format!("{}{size}{}", self.title, misere_suffix(self.misere))
    }

    /// All of `text` is the set-up: [`Notation::replay`] has separated it from the moves.
    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Position, &'a str)>> {
        if text.is_empty() || text.eq_ignore_ascii_case("start") {
            return Ok(None);
        }
        let heaps = self.read_heaps(text)?;
        self.check_size(&heaps)?;
        Ok(Some((Position::new(heaps), "")))
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<Move> {
        let word = text::trim(word);
        let word = word.strip_prefix(ARROW).unwrap_or(word);
        let left = self.left_by_words(at, word);
        self.move_to(at, &left.unwrap_or_else(|| self.read_heaps(word))?)
    }

    /// Commas and spaces separate the heaps here, so arrows separate the moves.
    fn replay(
        &self,
        position: &str,
        mut each: impl FnMut(&Position, Move) -> Result<()>,
    ) -> Result<Position> {
        check_text(position)?;
        let (set_up, moves) = self.split_position(position);
        let Some((mut at, _)) = self.read_set_up(set_up)? else {
            let example = self.deal(0).map(|at| self.show(&at)).unwrap_or_default();
            return Err(Error::Input(format!(
                "{} has no start position, so give one, as in {example}",
                self.name()
            )));
        };
        let mut replayed = 0;
        for (number, word) in (1..).zip(moves) {
            replayed += at.heaps.len();
            if replayed > MOST_REPLAYED_HEAPS {
                let most = text::grouped(MOST_REPLAYED_HEAPS);
                return Err(Error::Refused(format!(
                    "the moves may leave at most {most} heaps in all"
                )));
            }
            let mv =
                next_move(self, &at, word).map_err(|cause| move_error(number, word, &cause))?;
            each(&at, mv)?;
            at = self.play(&at, mv).next;
        }
        Ok(at)
    }

    fn show(&self, at: &Position) -> String {
        match self.theme {
            Theme::Animals => format!("{}, {}", animals(at.heaps[0], 0), animals(at.heaps[1], 1)),
            _ => self.show_heaps(&at.heaps),
        }
    }

    fn show_move(&self, at: &Position, mv: Move) -> String {
        format!("{ARROW}{}", self.show_heaps(&self.play(at, mv).next.heaps))
    }

    fn mover(&self, _: &Position) -> &'static str {
        EITHER
    }

    fn draw(&self, at: &Position) -> String {
        self.drawing(at)
    }

    fn picture(&self, at: &Position) -> Picture {
        self.shapes(at)
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        spots.first().map(|spot| self.edited(at, spot)).transpose()
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Heaps> for Heaps {
    fn terms(&self) -> Terms {
        self.own_terms()
    }

    fn tell(&self, at: &Position, mv: Move) -> Telling {
        self.telling(at, mv, &self.play(at, mv).next)
    }

    fn overview(&self, at: &Position) -> Option<Picture> {
        self.map(at)
    }

    fn pieces(&self, at: &Position) -> Option<u64> {
        Some(at.heaps.iter().copied().fold(0, u64::saturating_add))
    }

    fn has_grundy(&self) -> bool {
        !self.misere
    }

    fn is_crowded(&self, at: &Position) -> bool {
        self.has_too_many_moves(at)
    }
}

impl SetUps<Heaps> for Heaps {
    /// A small position that the game's complete table covers, and unfinished if that can be.
    fn deal(&self, seed: u64) -> Option<Position> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let largest = self.largest.unwrap_or(u64::MAX);
        let (count, most) = match &self.rule {
            Rule::Nim => (random.random_range(3..=4), 9),
            Rule::Pair(_) => (2, 15),
            Rule::Breaking(code) if self.misere => (1, 2 * code.reach() + 20),
            Rule::Breaking(code) => (random.random_range(2..=3), code.reach() + 12),
        };
        let most = largest.min(most);
        let mut deal = || {
            let heaps = (0..count).map(|_| random.random_range(most.div_ceil(4)..=most));
            Position::new(heaps.collect::<Vec<_>>())
        };
        for _ in 0..100 {
            let at = deal();
            if self.end(&at).is_none() {
                return Some(at);
            }
        }
        Some(deal())
    }
}
