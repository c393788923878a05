//! The first lines of a file, from which its layout is told, and the traits that tell text from the
//! game.

use std::borrow::Cow;

use super::{
    Content, Names, START, Syntax,
    cells::{delimiter, filled_cells},
    quotes::{is_gap, unquoted},
    words::split,
};

/// The most rows in a sample.
const MOST_ROWS: usize = 1000;
/// The most names that are kept of a row. No set has more.
const MOST_NAMES: usize = 128;
/// Words that speak of a game, and are seldom in one. They only add weight to what a line's
/// structure says.
const TITLE_WORDS: [&str; 28] = [
    "game",
    "games",
    "graph",
    "digraph",
    "dag",
    "poset",
    "order",
    "lattice",
    "hasse",
    "hypergraph",
    "example",
    "title",
    "list",
    "table",
    "map",
    "total",
    "moves",
    "edges",
    "arcs",
    "nodes",
    "vertices",
    "positions",
    "elements",
    "relations",
    "covers",
    "sets",
    "lines",
    "winning",
];

/// What a name looks like. The vertices of a file are mostly of one kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `12`
    Number,
    /// `a`
    Letter,
    /// `gate`
    Word,
    /// `Gate`
    Capitalised,
    /// `v12`, `1.5`, or anything else.
    Code,
}

impl Kind {
    pub fn of(name: &str) -> Kind {
        let mut letters = name.chars().filter(|c| c.is_alphabetic());
        match (letters.next(), letters.next()) {
            _ if name.bytes().all(|byte| byte.is_ascii_digit()) => Kind::Number,
            _ if name.contains(|c: char| c.is_ascii_digit()) => Kind::Code,
            (None, _) => Kind::Code,
            (Some(_), None) => Kind::Letter,
            (Some(first), Some(_)) if first.is_uppercase() => Kind::Capitalised,
            (Some(_), Some(_)) => Kind::Word,
        }
    }

    pub fn is_word(self) -> bool {
        matches!(self, Kind::Word | Kind::Capitalised)
    }
}

pub fn is_number(name: &str) -> bool {
    Kind::of(name) == Kind::Number
}

/// Whether it is a number with a point, a sign or an exponent.
pub fn is_decimal(name: &str) -> bool {
    Kind::of(name) == Kind::Code && name.parse::<f64>().is_ok()
}

pub fn is_title_word(name: &str) -> bool {
    let mut words = name.split(|c: char| !c.is_alphanumeric());
    words.any(|word| {
        TITLE_WORDS
            .iter()
            .any(|known| known.eq_ignore_ascii_case(word))
    })
}

/// A line that is not blank, a comment or a keyword's.
pub struct Row<'a> {
    pub number: usize,
    pub text: &'a str,
    /// Its names or, if it is not readable, its runs of letters and digits.
    pub names: Vec<Cow<'a, str>>,
    pub is_readable: bool,
    /// Whether a sign, brackets or an edge's data show that it is meant as part of the game.
    pub is_marked: bool,
    /// What separates its cells, if that is not spaces.
    pub delimiter: Option<char>,
    /// The last comment between it and the row above, and that comment's line.
    pub comment: Option<(usize, &'a str)>,
}

impl Row<'_> {
    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.names.iter().map(|name| &**name)
    }

    /// The names that could be words of a sentence.
    pub fn words(&self) -> impl Iterator<Item = &str> + Clone {
        self.names().filter(|name| Kind::of(name).is_word())
    }

    /// Whether it could be a line of the game that has these rows.
    pub fn fits(&self, content: Content, body: &[Row]) -> bool {
        let is_as_wide = body
            .last()
            .is_some_and(|last| last.names.len() == self.names.len());
        let has_fitting_width = match content {
            Content::Moves => self.names.len() == 2 || is_as_wide,
            Content::Relations => self.names.len() <= 2 || is_as_wide,
            Content::Sets => true,
        };
        self.is_readable && has_fitting_width
    }

    /// Whether nothing in it shows that it is meant as part of the game.
    pub fn may_be_text(&self, syntax: &Syntax) -> bool {
        let lacks_colon = self
            .names
            .first()
            .is_some_and(|first| syntax.keyword_like(first).is_some());
        !self.is_marked && !lacks_colon
    }

    pub fn starts_at_start(&self) -> bool {
        self.names
            .first()
            .is_some_and(|first| first.eq_ignore_ascii_case(START))
    }

    /// Whether it reads as a phrase: it speaks of a game, or has a capital and then a word without
    /// one.
    pub fn is_phrase(&self) -> bool {
        let mut kinds = self.names().map(Kind::of);
        let is_sentence =
            kinds.next() == Some(Kind::Capitalised) && kinds.any(|kind| kind == Kind::Word);
        !self.is_marked
            && !self.starts_at_start()
            && (is_sentence || self.words().any(is_title_word))
    }

    /// Whether it is several words in one cell, in a table with this delimiter.
    pub fn is_caption(&self, delimiter: Option<char>) -> bool {
        let cells = delimiter
            .map(|delimiter| filled_cells(self.text, delimiter))
            .unwrap_or_default();
        matches!(cells[..], [cell] if cell.contains(' '))
    }

    /// Whether it is only a line of dashes or the like, as under a title or a Markdown heading.
    pub fn is_rule(&self) -> bool {
        !self.is_readable && self.text.chars().all(|c| is_gap(c) || "-=:+".contains(c))
    }

    /// Whether it is one name with separators in it, as when a spreadsheet has a whole line in one
    /// cell.
    pub fn is_one_cell(&self) -> bool {
        !self.is_marked && matches!(&self.names[..], [name] if unquoted(name).contains(is_gap))
    }
}

/// The first rows of a file.
pub struct Sample<'a> {
    pub rows: Vec<Row<'a>>,
    /// Whether the file has no more.
    pub is_whole: bool,
}

impl<'a> Sample<'a> {
    /// `is_whole` says whether these numbered lines run to the end of the file.
    pub fn new(
        syntax: &Syntax,
        lines: impl Iterator<Item = (&'a str, usize)>,
        is_whole: bool,
    ) -> Sample<'a> {
        let mut rows = Vec::new();
        let mut comment = None;
        for (text, number) in lines {
            if rows.len() == MOST_ROWS {
                return Sample {
                    rows,
                    is_whole: false,
                };
            }
            let mut names = Vec::new();
            let marks = split(syntax, text, &mut names);
            let is_marked = match &marks {
                Ok(marks) if marks.keyword.is_some() => {
                    comment = None;
                    continue;
                }
                Ok(_) if names.is_empty() => {
                    if text.contains(['#', '%', '/']) {
                        comment = Some((number, text.trim_matches(|c: char| !c.is_alphanumeric())));
                    }
                    continue;
                }
                // One word in square brackets is how many formats name a section.
                Ok(marks) if marks.bracket == Some(']') && names.len() == 1 => false,
                Ok(marks) => marks.sign.is_some() || marks.bracket.is_some() || marks.has_data,
                Err(_) => {
                    let runs = text
                        .split(|c: char| !c.is_alphanumeric())
                        .filter(|run| !run.is_empty());
                    names = runs.take(MOST_NAMES).map(Cow::from).collect();
                    text.contains(['<', '>', '≤', '≥', '→', '←', '{'])
                }
            };
            names.truncate(MOST_NAMES);
            rows.push(Row {
                number,
                text,
                names,
                is_readable: marks.is_ok(),
                is_marked,
                delimiter: delimiter(text),
                comment: comment.take(),
            });
        }
        Sample { rows, is_whole }
    }
}

/// The names in some rows.
#[derive(Default)]
pub struct Usage {
    names: Names,
    /// How often each is used.
    uses: Vec<usize>,
    kinds: Vec<Kind>,
}

impl Usage {
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Usage {
        let mut usage = Usage::default();
        for name in names {
            let number = usage.names.add(name) as usize;
            usage.uses.resize(usage.names.len(), 0);
            usage.uses[number] += 1;
            if !usage.kinds.contains(&Kind::of(name)) {
                usage.kinds.push(Kind::of(name));
            }
        }
        usage
    }

    pub fn in_rows(rows: &[Row]) -> Usage {
        Usage::of(rows.iter().flat_map(Row::names))
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn uses(&self, name: &str) -> usize {
        self.names
            .find(name)
            .map_or(0, |number| self.uses[number as usize])
    }

    pub fn has(&self, name: &str) -> bool {
        self.uses(name) > 0
    }

    pub fn has_repeats(&self) -> bool {
        self.uses.iter().any(|&uses| uses > 1)
    }

    pub fn has_kind(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    pub fn is_all_numbers(&self) -> bool {
        self.kinds == [Kind::Number]
    }

    /// Whether a name stands out from all of these. A letter does so only among numbers.
    pub fn is_unlike(&self, name: &str) -> bool {
        match Kind::of(name) {
            Kind::Letter => self.is_all_numbers(),
            kind => !self.has_kind(kind),
        }
    }
}
