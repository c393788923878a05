//! The heap games in words: their rules, what a move does, and moves that are typed that way.

use foregone_core::rules::{Error, Result, Telling, Terms, text};

use super::{
    notation::{ANIMALS, animals},
    picture::tokens,
    rules::{Heaps, Move, Position, Rule, Theme},
};

/// The rules list at most this many amounts.
const MOST_AMOUNTS: usize = 12;

/// Amounts as a choice: `2, 3 or 7`.
fn choice(amounts: &[u64]) -> String {
    let names: Vec<String> = amounts.iter().map(u64::to_string).collect();
    match names.split_last() {
        _ if names.len() > MOST_AMOUNTS => "one of the amounts in the game's name".into(),
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    }
}

impl Heaps {
    /// What a move is, in a sentence.
    fn move_rule(&self) -> String {
        let code = match (&self.rule, self.theme) {
            (Rule::Nim, _) => return "Take any number of tokens from one heap.".into(),
            (Rule::Pair(_), Theme::Tokens) => {
                return "Take any number of tokens from one of the two heaps, or as many from both."
                    .into();
            }
            (Rule::Pair(_), Theme::Animals) => {
                return "Take any number of puppies, or of kittens, or as many of both.".into();
            }
            (Rule::Pair(_), Theme::Queen) => {
                return "Move the queen any distance to the left, down, or diagonally both ways at \
                        once, towards a1."
                    .into();
            }
            (Rule::Pair(_), Theme::Maharaja) => {
                return "Move the piece towards the corner 0,0: as a queen, to the left, down or \
                        diagonally, or as a knight, one square one way and two the other."
                    .into();
            }
            (Rule::Breaking(code), _) => code,
        };
        if code.unequal {
            return "Split a heap into two of different sizes.".into();
        }
        if code.whole == code.take && code.split.is_empty() {
            return format!("Take tokens from one heap: {}.", choice(&code.take));
        }
        let kinds = [
            (&code.whole, "take a whole heap of", ""),
            (&code.take, "take", " from a larger heap"),
            (
                &code.split,
                "take",
                " from a heap and split the rest in two",
            ),
        ];
        let mut ways = Vec::new();
        for (amounts, before, after) in kinds {
            if !amounts.is_empty() {
                ways.push(format!("{before} {}{after}", choice(amounts)));
            }
        }
        if ways.is_empty() {
            return "The code allows no move.".into();
        }
        format!("A move is one of these: {}.", ways.join("; "))
    }

    pub(super) fn own_terms(&self) -> Terms {
        let rules = format!("{} Whoever makes the last move", self.move_rule());
        Terms::with_winner(&rules, self.misere)
    }

    /// What a move of a game of two heaps takes.
    fn taken_from_pair(&self, taken: [u64; 2]) -> String {
        match (self.theme, taken) {
            (Theme::Animals, [count, 0]) => animals(count, 0),
            (Theme::Animals, [0, count]) => animals(count, 1),
            (Theme::Animals, [first, second]) => {
                format!("{} and {}", animals(first, 0), animals(second, 1))
            }
            (_, [count, 0]) => format!("{count} from heap 1"),
            (_, [0, count]) => format!("{count} from heap 2"),
            (_, [count, _]) => format!("{count} from both heaps"),
        }
    }

    pub(super) fn telling(&self, at: &Position, mv: Move, next: &Position) -> Telling {
        let mut telling = Telling::default();
        let (verbs, object) = match mv {
            _ if self.is_on_a_board() => (
                ["move", "moved"],
                format!("to {}", self.show_heaps(&next.heaps)),
            ),
            Move::One(place, [smaller, larger]) if !self.is_pair() => {
                let taken = at.heaps[place] - smaller - larger;
                let heap = place + 1;
                if smaller == 0 {
                    telling.takes = tokens(place, larger, at.heaps[place]);
                    (["take", "took"], format!("{taken} from heap {heap}"))
                } else if taken == 0 {
                    (
                        ["split"; 2],
                        format!("heap {heap} into {smaller} and {larger}"),
                    )
                } else {
                    let left = format!("leaving {smaller} and {larger}");
                    (
                        ["take", "took"],
                        format!("{taken} from heap {heap}, {left}"),
                    )
                }
            }
            _ => {
                for place in 0..2 {
                    telling
                        .takes
                        .extend(tokens(place, next.heaps[place], at.heaps[place]));
                }
                let taken = [0, 1].map(|place| at.heaps[place] - next.heaps[place]);
                (["take", "took"], self.taken_from_pair(taken))
            }
        };
        [telling.to_do, telling.done] = verbs.map(|verb| format!("{verb} {object}"));
        telling
    }

    /// The heaps that are left by a move in words, such as `take 2 kittens`. `None` means that the
    /// text is not in words.
    pub(super) fn left_by_words(&self, at: &Position, typed: &str) -> Option<Result<Vec<u64>>> {
        let lower = typed.to_lowercase();
        let fillers = [
            "and", "from", "heap", "heaps", "of", "the", "into", "leaving", "token", "tokens",
        ];
        let words: Vec<&str> = lower
            .split(text::is_separator)
            .filter(|word| !word.is_empty() && !fillers.contains(word))
            .collect();
        let left = match words.split_first()? {
            (&("take" | "took" | "adopt"), rest) => self.left_by_taking(at, rest),
            (&"split", &[heap, one, other]) => self.left_by_taking(at, &["0", heap, one, other]),
            (&"split", _) => None,
            (&("move" | "moved"), ["to", square @ ..]) => {
                return Some(self.read_heaps(&square.join(",")));
            }
            _ => return None,
        };
        let example = match self.theme {
            Theme::Animals => "take 2 kittens",
            _ => "take 2 from heap 1",
        };
        Some(left.ok_or_else(|| {
            Error::Input(format!(
                "it does not take what is there; say how many and from where, as in {example}"
            ))
        }))
    }

    /// The same, given the words after `take`.
    fn left_by_taking(&self, at: &Position, words: &[&str]) -> Option<Vec<u64>> {
        let number = |word: &str| match word {
            "a" | "one" => Some(1),
            _ => word.parse::<u64>().ok(),
        };
        let place = |word: &str| {
            let kind = ANIMALS.iter().position(|names| names.contains(&word));
            let place = kind.filter(|_| self.theme == Theme::Animals);
            place.or_else(|| usize::try_from(number(word)?.checked_sub(1)?).ok())
        };
        let mut heaps = at.heaps.clone();
        let mut take = |count: &str, place: usize| {
            let heap = heaps.get_mut(place)?;
            *heap = heap.checked_sub(number(count)?)?;
            Some(*heap)
        };
        match *words {
            [count] if at.heaps.len() == 1 => take(count, 0)?,
            [count, "both" | "each"] if self.is_pair() => take(count, 0).and(take(count, 1))?,
            [count, from] => take(count, place(from)?)?,
            [count, from, other_count, other] if self.is_pair() => {
                take(count, place(from)?).and(take(other_count, place(other)?))?
            }
            [count, from, one, other] => {
                let place = place(from)?;
                let parts = [number(one)?, number(other)?];
                if take(count, place)? != parts[0].checked_add(parts[1])? {
                    return None;
                }
                heaps.splice(place..=place, parts);
                return Some(heaps);
            }
            _ => return None,
        };
        Some(heaps)
    }
}
