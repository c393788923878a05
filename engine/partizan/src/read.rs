//! Reads values in CGSuite's notation.
//!
//! ```text
//! sum    = signed { ("+" | "-") signed | switch }
//! signed = { "+" | "-" } (switch | atom)
//! switch = "+-" (signed | "{" list "}" | "(" list ")")
//! atom   = "(" sum ")" | "{" list bars list { bars list } "}" | [number] [ups] [star] [tiny]
//! list   = [ sum { "," sum } ]
//! ```
//!
//! The longest run of bars between two braces divides Left's options from Right's. A minus that
//! starts a number belongs to that number alone, so `-1^` is -1 plus up.

use foregone_core::rules::{Error, Result, text};

use crate::{
    forms::{Form, Forms, MAX_DEPTH, too_deep},
    number::{self, Dyadic},
    player::Player,
    simple::{self, Simple},
    write::MAX_TEXT_BYTES,
};

/// CGSuite's names for games in which play can go on for ever.
const LOOPY: [&str; 7] = ["on", "off", "dud", "over", "under", "upon", "pass"];
/// In the order of [`Player::BOTH`].
const TINIES: [&str; 2] = ["tiny", "miny"];
/// The signs of print, and how they are typed.
const SIGNS: [(char, &str); 8] = [
    ('↑', "^"),
    ('↓', "v"),
    ('⇑', "^^"),
    ('⇓', "vv"),
    ('∗', "*"),
    ('±', "+-"),
    ('−', "-"),
    ('‖', "||"),
];

/// The letters that a text starts with.
fn first_letters(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

/// Whether a text starts as a value does, and not as the name of a game.
pub fn starts_as_value(text: &str) -> bool {
    let word = first_letters(text.trim_start_matches(['-', '+', ' ']));
    let is_word = |known: &&str| known.eq_ignore_ascii_case(word);
    word.trim_start_matches(['v', 'V']).is_empty() || TINIES.iter().chain(&LOOPY).any(is_word)
}

impl Forms {
    /// Reads a value, or a sum of values, in CGSuite's notation. It need not be in canonical form.
    pub fn read(&self, typed: &str) -> Result<Form> {
        if typed.len() > MAX_TEXT_BYTES {
            return Err(Error::Refused(format!(
                "a value may be at most {MAX_TEXT_BYTES} bytes long"
            )));
        }
        let mut plain = text::trim(typed).to_ascii_lowercase();
        if !plain.is_ascii() {
            for (sign, spelling) in SIGNS {
                plain = plain.replace(sign, spelling);
            }
        }
        check_nesting(&plain)?;
        let mut reader = Reader {
            forms: self,
            rest: &plain,
            depth: 0,
        };
        let form = reader.sum()?;
        match reader.peek() {
            None => Ok(form),
            Some('|') => Err(Error::Input(
                "options must be in braces, as in {1|0}".into(),
            )),
            Some(_) => Err(reader.expected("+, - or the end")),
        }
    }
}

/// Refuses deep brackets before any work is done on what they hold.
fn check_nesting(text: &str) -> Result<()> {
    let mut depth = 0usize;
    for byte in text.bytes() {
        match byte {
            b'{' | b'(' if depth == MAX_DEPTH => return Err(too_deep()),
            b'{' | b'(' => depth += 1,
            b'}' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// What stands between two braces: lists of options, and the number of bars after all but the last.
struct Braced {
    lists: Vec<Vec<Form>>,
    bars: Vec<usize>,
}

struct Reader<'a> {
    forms: &'a Forms,
    rest: &'a str,
    /// How many switches are open. They are the one way to nest without brackets.
    depth: usize,
}

impl<'a> Reader<'a> {
    /// Passes over white space, and gives the next character.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        self.rest.chars().next()
    }

    /// Takes `sign` if it comes next, with no space before it.
    fn take_joined(&mut self, sign: &str) -> bool {
        let rest = self.rest.strip_prefix(sign);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn take(&mut self, sign: &str) -> bool {
        self.peek();
        self.take_joined(sign)
    }

    fn require(&mut self, sign: &str) -> Result<()> {
        if self.take(sign) {
            Ok(())
        } else {
            Err(self.expected(sign))
        }
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a str {
        let length = self.rest.bytes().take_while(|&it| is_wanted(it)).count();
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn digits(&mut self) -> &'a str {
        self.take_while(|byte| byte.is_ascii_digit())
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        let word = first_letters(self.rest);
        Error::Input(if LOOPY.contains(&word) {
            format!(
                "{word} is a loopy game, which can go on for ever; only short games have values"
            )
        } else if self.rest.is_empty() {
            format!("expected {what} at the end")
        } else {
            format!("expected {what} at {}", text::quote(self.rest))
        })
    }

    fn sum(&mut self) -> Result<Form> {
        let mut terms = vec![self.signed()?];
        while let Some(sign @ ('+' | '-')) = self.peek() {
            if !self.rest.starts_with("+-") {
                self.rest = &self.rest[1..];
            }
            let term = self.signed()?;
            terms.push(self.forms.signed(term, sign == '-')?);
        }
        self.forms.total(&terms)
    }

    fn signed(&mut self) -> Result<Form> {
        let mut is_negated = false;
        let form = loop {
            if self.take("+-") {
                break self.switch()?;
            } else if self.take("-") {
                if self.peek().is_some_and(|next| next.is_ascii_digit()) {
                    let number = -self.number()?;
                    break self.after_number(number)?;
                }
                is_negated = !is_negated;
            } else if !self.take("+") {
                break self.atom()?;
            }
        };
        self.forms.signed(form, is_negated)
    }

    /// What follows `+-`.
    fn switch(&mut self) -> Result<Form> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let left = if self.take("{") {
            let mut braced = self.braced()?;
            self.divide(&mut braced.lists, &braced.bars, 0)?
        } else if self.take("(") {
            let list = self.list()?;
            self.require(")")?;
            list
        } else {
            vec![self.signed()?]
        };
        self.depth -= 1;
        let right: Result<_> = left.iter().map(|&it| self.forms.negative(it)).collect();
        self.forms.game(left, right?)
    }

    fn atom(&mut self) -> Result<Form> {
        if self.take("(") {
            let form = self.sum()?;
            self.require(")")?;
            return Ok(form);
        }
        if self.take("{") {
            let mut braced = self.braced()?;
            if braced.bars.is_empty() {
                return Err(Error::Input(
                    "braces need a bar between Left's options and Right's, as in {1|0}".into(),
                ));
            }
            return Ok(self.divide(&mut braced.lists, &braced.bars, 0)?[0]);
        }
        let start = self.rest;
        let mut number = Dyadic::ZERO;
        if start.starts_with(|next: char| next.is_ascii_digit()) {
            number = self.number()?;
        }
        let form = self.after_number(number)?;
        if self.rest.len() == start.len() {
            return Err(self.expected("a value"));
        }
        Ok(form)
    }

    fn list(&mut self) -> Result<Vec<Form>> {
        let mut list = Vec::new();
        if matches!(self.peek(), Some('|' | '}')) {
            return Ok(list);
        }
        loop {
            list.push(self.sum()?);
            if !self.take(",") {
                return Ok(list);
            }
        }
    }

    /// What follows an opening brace, up to its closing one.
    fn braced(&mut self) -> Result<Braced> {
        let mut braced = Braced {
            lists: vec![self.list()?],
            bars: Vec::new(),
        };
        while self.peek() == Some('|') {
            braced.bars.push(self.take_while(|byte| byte == b'|').len());
            braced.lists.push(self.list()?);
        }
        if !self.take("}") {
            return Err(self.expected("a comma, a bar or }"));
        }
        Ok(braced)
    }

    /// The one list, if there are no bars, and otherwise a list of the game that the bars make.
    fn divide(&self, lists: &mut [Vec<Form>], bars: &[usize], depth: usize) -> Result<Vec<Form>> {
        let Some(middle) = (0..bars.len()).max_by_key(|&index| bars[index]) else {
            return Ok(std::mem::take(&mut lists[0]));
        };
        if depth == MAX_DEPTH {
            return Err(too_deep());
        }
        if bars[..middle].contains(&bars[middle]) {
            return Err(Error::Input(
                "two runs of bars are equally long, so the value has two readings; write \
                 {2||1|0} or {2|1||0}, not {2|1|0}"
                    .into(),
            ));
        }
        let (before, after) = lists.split_at_mut(middle + 1);
        let left = self.divide(before, &bars[..middle], depth + 1)?;
        let right = self.divide(after, &bars[middle + 1..], depth + 1)?;
        Ok(vec![self.forms.game(left, right)?])
    }

    /// An integer, a fraction or a decimal.
    fn number(&mut self) -> Result<Dyadic> {
        let start = self.rest;
        let whole = self.digits();
        let mut numerator: u128 = whole.parse().map_err(|_| number::too_large())?;
        let mut denominator = 1;
        if self.take_joined("/") {
            let digits = self.digits();
            if digits.trim_start_matches('0').is_empty() {
                return Err(Error::Input(
                    "a fraction needs a denominator above 0".into(),
                ));
            }
            denominator = digits.parse().map_err(|_| number::too_fine())?;
        } else if self.take_joined(".") {
            let decimals = self.digits().trim_end_matches('0');
            let too_long = || Error::Refused("a decimal may have at most 38 digits".into());
            let digits = [whole, decimals].concat();
            numerator = digits.parse().map_err(|_| too_long())?;
            let power = 10u128.checked_pow(decimals.len() as u32);
            denominator = power.ok_or_else(too_long)?;
        }
        Dyadic::ratio(numerator, denominator)?.ok_or_else(|| {
            let typed = text::quote(&start[..start.len() - self.rest.len()]);
            Error::Input(format!(
                "{typed} is not a short game, since its denominator is not a power of two"
            ))
        })
    }

    /// A number, with whatever ups, nimber and tiny are written after it.
    fn after_number(&mut self, number: Dyadic) -> Result<Form> {
        let forms = self.forms;
        let mut simple = Simple::number(number);
        let mut rest = Form::ZERO;
        if let Some(arrow @ (b'^' | b'v')) = self.rest.bytes().next() {
            let arrows = self.take_while(|byte| byte == arrow).len();
            if arrows == 1 && self.rest.starts_with(['<', '[']) {
                rest = forms.signed(self.power_of_up()?, arrow == b'v')?;
            } else {
                let count = self.count_of_ups(arrows)?;
                simple.ups = if arrow == b'^' { count } else { -count };
            }
        }
        if self.take_joined("*") {
            let too_large = |_| Error::Refused("a nimber must be below 2^64".into());
            simple.star = match self.digits() {
                "" => 1,
                digits => digits.parse().map_err(too_large)?,
            };
        }
        for owner in Player::BOTH {
            if self.take_joined(TINIES[owner as usize]) {
                rest = forms.add(rest, self.tiny(owner)?)?;
            }
        }
        forms.add(forms.simple(simple)?, rest)
    }

    /// The count after one arrow, if there is one, or else the number of arrows.
    fn count_of_ups(&mut self, arrows: usize) -> Result<i64> {
        let digits = if arrows == 1 { self.digits() } else { "" };
        if digits.is_empty() {
            return Ok(arrows as i64);
        }
        digits.parse().map_err(|_| simple::too_many_ups())
    }

    /// The nth power of up, as `<n>`, or the sum of the first n powers, as `[n]`.
    fn power_of_up(&mut self) -> Result<Form> {
        let forms = self.forms;
        let is_sum = self.rest.starts_with('[');
        self.rest = &self.rest[1..];
        let digits = self.digits();
        if digits.trim_start_matches('0').is_empty() {
            return Err(Error::Input("a power of up counts from 1".into()));
        }
        let power = digits.parse().ok().filter(|&power| power <= MAX_DEPTH);
        self.require(if is_sum { "]" } else { ">" })?;
        let star = forms.nimber(1)?;
        let mut lower_powers = Form::ZERO;
        for _ in 1..power.ok_or_else(too_deep)? {
            lower_powers = forms.game(vec![lower_powers], vec![star])?;
        }
        if is_sum {
            return forms.game(vec![lower_powers], vec![star]);
        }
        let answer = forms.add(star, forms.negative(lower_powers)?)?;
        forms.game(vec![Form::ZERO], vec![answer])
    }

    /// What follows `Tiny` or `Miny`.
    fn tiny(&mut self, owner: Player) -> Result<Form> {
        let forms = self.forms;
        self.require("(")?;
        let threat = self.sum()?;
        self.require(")")?;
        let next = forms.game(vec![Form::ZERO], vec![forms.negative(threat)?])?;
        let tiny = forms.game(vec![Form::ZERO], vec![next])?;
        forms.signed(tiny, owner == Player::Right)
    }
}
