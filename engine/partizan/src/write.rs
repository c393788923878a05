//! Writes values in CGSuite's notation. The text depends on the value alone.

use foregone_core::rules::{MAX_POSITION_BYTES, Result};

use crate::{
    forms::{Form, Forms},
    number::Dyadic,
    player::Player,
    simple::Simple,
};

/// The longest text of a value that is written or read.
pub const MAX_TEXT_BYTES: usize = MAX_POSITION_BYTES;
/// The longest text that is kept for the next time.
const LONGEST_KEPT: usize = 1 << 10;
/// Past this many bars in a row, braces are easier to read.
const MOST_BARS: usize = 4;

/// A value's text. Options are listed in the order of this type.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Written {
    /// 0 for a simple value, so those come first.
    depth: u32,
    simple: Option<Simple>,
    text: String,
    /// If the text is a game in braces, the number of bars between its two sides.
    bars: Option<usize>,
}

struct Writer<'a> {
    forms: &'a Forms,
    /// The simple values written so far, each of which takes a byte or more. A form shares its
    /// parts, so its text can be exponentially longer than the form.
    leaves: usize,
}

impl Forms {
    /// A value in CGSuite's notation, or `None` if that is longer than [`MAX_TEXT_BYTES`].
    pub fn write(&self, form: Form) -> Result<Option<String>> {
        if let Some(text) = self.texts.get(&form) {
            return Ok(Some(text.into()));
        }
        let mut writer = Writer {
            forms: self,
            leaves: 0,
        };
        let text = writer.write(form)?.map(|written| written.text);
        if let Some(text) = text.as_deref().filter(|text| text.len() <= LONGEST_KEPT)
            && self.cache_budget.take(text.len()).is_ok()
        {
            self.texts.cache(form, text.into(), &self.cache_budget);
        }
        Ok(text)
    }
}

impl Writer<'_> {
    fn write(&mut self, form: Form) -> Result<Option<Written>> {
        let node = self.forms.node(form);
        let mut bars = None;
        let text = if let Some(simple) = node.simple() {
            self.leaves += 1;
            Some(simple.to_string())
        } else if let Some(tiny) = self.as_tiny(form)? {
            self.tiny(tiny)?
        } else if node.stops == node.stops.negative() && self.forms.negative(form)? == form {
            self.switch(form)?
        } else if let Some(left) = self.options(form, Player::Left)?
            && let Some(right) = self.options(form, Player::Right)?
        {
            let count = 1 + bars_within(&left).max(bars_within(&right));
            bars = Some(count);
            let between = "|".repeat(count);
            Some(["{", &side(&left), &between, &side(&right), "}"].concat())
        } else {
            None
        };
        let fits = |text: &String| text.len().max(self.leaves) <= MAX_TEXT_BYTES;
        Ok(text.filter(fits).map(|text| Written {
            depth: node.depth,
            simple: node.simple(),
            text,
            bars,
        }))
    }

    fn options(&mut self, form: Form, player: Player) -> Result<Option<Vec<Written>>> {
        self.forms.check_stopped()?;
        let mut options = Vec::new();
        for &option in self.forms.options(form, player)? {
            match self.write(option)? {
                Some(written) => options.push(written),
                None => return Ok(None),
            }
        }
        options.sort_unstable();
        Ok(Some(options))
    }

    /// A game that is its own negative, as `+-` and Left's options.
    fn switch(&mut self, form: Form) -> Result<Option<String>> {
        let options = self.options(form, Player::Left)?;
        Ok(options.map(|options| match &options[..] {
            [only] if only.simple.is_some() || only.bars.is_some() => format!("+-{}", only.text),
            _ => format!("+-{{{}}}", list(&options)),
        }))
    }

    fn tiny(&mut self, tiny: Tiny) -> Result<Option<String>> {
        let number = match tiny.number {
            Dyadic::ZERO => String::new(),
            number => number.to_string(),
        };
        let name = ["Tiny", "Miny"][tiny.owner as usize];
        let threat = self.write(tiny.threat)?;
        Ok(threat.map(|threat| format!("{number}{name}({})", threat.text)))
    }

    fn as_tiny(&self, form: Form) -> Result<Option<Tiny>> {
        let forms = self.forms;
        for owner in Player::BOTH {
            if let &[base] = forms.options(form, owner)?
                && let Some(number) = forms.as_number(base)
                && let &[next] = forms.options(form, !owner)?
                && forms.node(next).simple().is_none()
                && forms.options(next, owner)? == [base]
                && let &[last] = forms.options(next, !owner)?
                && forms.is_as_good(owner, base, last)?
                && forms.stop(last, owner) != number
            {
                let change = forms.add(last, forms.negative(base)?)?;
                let threat = forms.signed(change, owner == Player::Left)?;
                return Ok(Some(Tiny {
                    number,
                    owner,
                    threat,
                }));
            }
        }
        Ok(None)
    }
}

/// A number plus `{0||0|-threat}`, or the negative of that if Right owns it. Both stops of the
/// threat are positive.
struct Tiny {
    number: Dyadic,
    owner: Player,
    threat: Form,
}

/// The bars in a side whose one option can do without its braces, or else 0.
fn bars_within(options: &[Written]) -> usize {
    match options {
        [only] => only.bars.filter(|&bars| bars < MOST_BARS).unwrap_or(0),
        _ => 0,
    }
}

fn side(options: &[Written]) -> String {
    let text = list(options);
    match bars_within(options) {
        0 => text,
        _ => text[1..text.len() - 1].into(),
    }
}

fn list(options: &[Written]) -> String {
    let texts: Vec<_> = options.iter().map(|option| &*option.text).collect();
    texts.join(",")
}
