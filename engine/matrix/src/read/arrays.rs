//! Matrices as nested lists: as Python, NumPy, Nashpy and JSON print them.

use foregone_core::rules::{Error, Result, text};

use super::{
    CUT_SHORT, Comma, fault,
    layout::Block,
    lines::{Line, MAX_FIELDS, without_comment},
    number, payoffs, placed,
};
use crate::{Game, game::too_large};

const MAX_DEPTH: usize = 16;
const OPENERS: [char; 3] = ['[', '(', '{'];
const CLOSERS: [char; 3] = [']', ')', '}'];

struct Node {
    line: usize,
    value: Value,
}

enum Value {
    Number(String),
    /// Never empty. A tuple is in parentheses, and an array is what a call such as `array(...)`
    /// makes of one list.
    List(Vec<Node>, Kind),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    List,
    Tuple,
    Array,
}

struct Parser<'a> {
    rest: &'a str,
    line: usize,
    nodes: usize,
}

/// `None` if the text has no list of lists of numbers.
pub(super) fn read(text: &str) -> Option<Result<Game>> {
    if !text.contains(OPENERS) {
        return None;
    }
    let lines: Vec<_> = text
        .lines()
        .map(|line| without_comment(line).unwrap_or_default())
        .collect();
    let text = lines.join("\n");
    find_list(&text)?;
    Some(blocks(&text).and_then(|blocks| payoffs::game(&blocks, Comma::Pair)))
}

/// Where the first list of lists starts: at two or more opening brackets, or calls, that lead to a
/// number.
fn find_list(text: &str) -> Option<usize> {
    let mut start = None;
    let mut depth = 0;
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let (token, after) = token(rest);
        // R prints `[[1]]` above the first item of a list.
        let is_item_number = depth == 2 && token.len() == 1 && after.starts_with("]]\n");
        if depth > 1 && number::is_numeric(token) && !is_item_number {
            return start;
        }
        if token.starts_with(OPENERS) || is_call(token, after) {
            start = start.or(Some(text.len() - rest.len()));
            depth += usize::from(token.starts_with(OPENERS));
        } else {
            start = None;
            depth = 0;
        }
        rest = after.trim_start();
    }
    None
}

/// Splits off a bracket, a comma, an equals sign or a word.
fn token(text: &str) -> (&str, &str) {
    let is_mark = |c: char| OPENERS.contains(&c) || CLOSERS.contains(&c) || c == ',' || c == '=';
    let end = text
        .find(|c: char| is_mark(c) || c.is_whitespace())
        .unwrap_or(text.len());
    text.split_at(if text.starts_with(is_mark) { 1 } else { end })
}

fn is_call(word: &str, after: &str) -> bool {
    word.starts_with(char::is_alphabetic) && after.starts_with('(')
}

/// The matrices of a text, each with the text before it as its caption.
fn blocks(text: &str) -> Result<Vec<Block<'_>>> {
    let mut parser = Parser {
        rest: text,
        line: 1,
        nodes: 0,
    };
    let mut captions = Vec::new();
    let mut lists = Vec::new();
    while let Some(start) = find_list(parser.rest) {
        let caption = &parser.rest[..start];
        check_for_code(caption, !lists.is_empty(), parser.line)?;
        parser.skip(start);
        captions.push(caption.trim_end().rsplit('\n').next().unwrap_or_default());
        lists.push(parser.node(0)?);
    }
    let rest = parser.rest.trim_start_matches(|c: char| {
        c.is_whitespace() || CLOSERS.contains(&c) || ",;".contains(c)
    });
    if !rest.is_empty() {
        parser.skip(parser.rest.len() - rest.len());
        return Err(not_code(
            parser.line,
            rest.lines().next().unwrap_or_default(),
        ));
    }

    let are_named = captions[1..]
        .iter()
        .any(|caption| caption.contains(char::is_alphabetic));
    let whole = match lists.len() {
        1 => lists.remove(0),
        _ => Node {
            line: lists[0].line,
            value: Value::List(lists, Kind::Tuple),
        },
    };
    let matrices = if are_named || holds_matrices(&whole)? {
        whole.into_items()?
    } else {
        vec![whole]
    };
    let mut blocks = Vec::new();
    for (place, matrix) in matrices.into_iter().enumerate() {
        let text = captions.get(place).copied().unwrap_or_default();
        let above = vec![Line {
            number: matrix.line,
            text,
            is_caption: true,
            ..Line::default()
        }];
        let rows = matrix
            .into_items()?
            .into_iter()
            .map(Node::into_row)
            .collect::<Result<_>>()?;
        blocks.push(Block {
            above,
            rows,
            columns: Vec::new(),
        });
    }
    Ok(blocks)
}

/// Text between lists is skipped, so it must not be arithmetic on them, as in `-array(...)` or
/// `array(...).T`.
fn check_for_code(between: &str, follows_list: bool, line: usize) -> Result<()> {
    let is_operator = |c: char| "-+*/@".contains(c);
    let before = between
        .trim_end_matches(|c: char| c.is_alphanumeric() || "._(".contains(c))
        .trim_end_matches(' ');
    let after = between.trim_start_matches(' ');
    if follows_list && after.starts_with(|c| is_operator(c) || ".'[".contains(c)) {
        return Err(not_code(line, after.lines().next().unwrap_or_default()));
    }
    if before.ends_with(is_operator) && !before.ends_with("<-") {
        return Err(not_code(
            line + before.matches('\n').count(),
            between.lines().last().unwrap_or_default(),
        ));
    }
    Ok(())
}

fn not_code(line: usize, code: &str) -> Error {
    fault(
        line,
        format!(
            "{} is not part of a list, and code is not run; write out the matrices alone",
            text::quote(code)
        ),
    )
}

/// Whether a list holds a matrix for each player. If not, it is itself a matrix, of payoffs or of
/// pairs.
fn holds_matrices(whole: &Node) -> Result<bool> {
    let middle = whole.items().first();
    let inner = middle.and_then(|middle| middle.items().first());
    let Some((middle, inner)) = middle
        .zip(inner)
        .filter(|(_, inner)| !inner.items().is_empty())
    else {
        return Ok(false);
    };
    if whole.items().len() != 2 || inner.items().len() != 2 {
        return Ok(inner.items().len() != 2);
    }
    // Both readings fit, so the kinds of brackets must tell.
    let [outer, middle, inner] = [whole, middle, inner].map(Node::kind);
    let has_pairs = inner == Kind::Tuple && middle == Kind::List;
    let has_matrices = middle == Kind::Array || (outer == Kind::Tuple && middle == Kind::List);
    if has_pairs == has_matrices {
        let cause = "this could be two matrices or one matrix of pairs; \
            write A = [[3, 0], ...] and B = [[3, 5], ...], or [[(3, 3), (0, 5)], ...]";
        return Err(fault(whole.line, cause));
    }
    Ok(has_matrices)
}

impl Node {
    fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items, _) => items,
            Value::Number(_) => &[],
        }
    }

    fn kind(&self) -> Kind {
        match self.value {
            Value::List(_, kind) => kind,
            Value::Number(_) => Kind::List,
        }
    }

    fn into_items(self) -> Result<Vec<Node>> {
        match self.value {
            Value::List(items, _) => Ok(items),
            Value::Number(word) => Err(fault(
                self.line,
                format!("expected a list, but found {}", text::quote(&word)),
            )),
        }
    }

    fn into_number(self) -> Result<String> {
        match self.value {
            Value::Number(word) => Ok(word),
            Value::List(..) => Err(fault(
                self.line,
                "the lists are nested too deeply for a game of two players",
            )),
        }
    }

    fn into_row(self) -> Result<Line<'static>> {
        let cell = |node: Node| match node.value {
            Value::Number(word) => Ok(word),
            Value::List(items, _) => Ok(items
                .into_iter()
                .map(Node::into_number)
                .collect::<Result<Vec<_>>>()?
                .join(";")),
        };
        let number = self.line;
        let cells = self
            .into_items()?
            .into_iter()
            .map(cell)
            .collect::<Result<_>>()?;
        Ok(Line {
            number,
            cells,
            ..Line::default()
        })
    }
}

impl<'a> Parser<'a> {
    fn skip(&mut self, bytes: usize) {
        self.line += self.rest[..bytes].matches('\n').count();
        self.rest = &self.rest[bytes..];
    }

    /// The next token. It is empty at the end of the text.
    fn peek(&mut self) -> &'a str {
        self.skip(self.rest.len() - self.rest.trim_start().len());
        token(self.rest).0
    }

    fn take(&mut self) -> &'a str {
        let token = self.peek();
        self.skip(token.len());
        token
    }

    /// A number, a list, or a call such as `array([1, 2])`, `np.float64(1.5)` or `Fraction(1, 2)`.
    fn node(&mut self, depth: usize) -> Result<Node> {
        let mut word = self.take();
        let line = self.line;
        let mut function = "";
        self.nodes += 1;
        if self.nodes > MAX_FIELDS {
            return Err(placed(line, too_large()));
        }
        if depth > MAX_DEPTH {
            return Err(placed(
                line,
                Error::Refused(format!("lists may be nested at most {MAX_DEPTH} deep")),
            ));
        }
        if is_call(word, self.rest) {
            function = word.rsplit('.').next().unwrap_or(word);
            if !is_constructor(function) {
                return Err(not_code(line, word));
            }
            word = self.take();
        }
        let Some(bracket) = OPENERS.iter().position(|&opener| word.starts_with(opener)) else {
            let word = word.trim_matches(['\'', '"']);
            return match word {
                "" => Err(fault(line, "a bracket is opened and never closed")),
                "..." => Err(fault(line, CUT_SHORT)),
                _ if number::is_numeric(word) => Ok(Node {
                    line,
                    value: Value::Number(word.into()),
                }),
                _ => Err(fault(
                    line,
                    format!("{} is not a number", text::quote(word)),
                )),
            };
        };

        let (mut items, has_comma) = self.items(CLOSERS[bracket], depth)?;
        let value = match (word, items.len()) {
            (_, 0) => return Err(fault(line, "a list is empty")),
            ("(", 2) if ["Fraction", "Rational"].contains(&function) => {
                let terms: Vec<_> = items
                    .into_iter()
                    .map(Node::into_number)
                    .collect::<Result<_>>()?;
                Value::Number(terms.join("/"))
            }
            ("(", 1) if !has_comma => match items.remove(0).value {
                Value::List(items, kind) => Value::List(
                    items,
                    if kind == Kind::List {
                        Kind::Array
                    } else {
                        kind
                    },
                ),
                number => number,
            },
            ("(", _) => Value::List(items, Kind::Tuple),
            _ => Value::List(items, Kind::List),
        };
        Ok(Node { line, value })
    }

    /// The items up to a closing bracket, and whether a comma follows the last, as in the tuple
    /// `(1,)`.
    fn items(&mut self, closer: char, depth: usize) -> Result<(Vec<Node>, bool)> {
        let mut items = Vec::new();
        let mut has_comma = false;
        while !self.peek().starts_with(closer) {
            if self.peek() == "dtype" {
                // NumPy ends an array with the three tokens of `dtype=float32`.
                for _ in 0..3 {
                    self.take();
                }
                has_comma = false;
                continue;
            }
            items.push(self.node(depth + 1)?);
            has_comma = self.peek() == ",";
            if has_comma {
                self.take();
            }
        }
        self.take();
        Ok((items, has_comma))
    }
}

/// Whether a function only wraps its arguments, as `array` and `float64` do.
fn is_constructor(function: &str) -> bool {
    let name = function.trim_end_matches(|c: char| c.is_ascii_digit());
    let known =
        "array asarray matrix tensor game dataframe list int uint float decimal fraction rational";
    known
        .split(' ')
        .any(|known| name.eq_ignore_ascii_case(known))
}
