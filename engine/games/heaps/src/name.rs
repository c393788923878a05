//! From a name such as `octal:0.137:1000+misere` to the rules.

use std::num::IntErrorKind;

use foregone_core::{
    entry::Request,
    methods::grundy::Code,
    rules::{Error, Result, text},
};

use super::{
    notation::list,
    rules::{Heaps, Rule, Theme},
};

/// The largest size. Sums of a few heaps, and five times the square of one, then fit their types.
const MAX_LARGEST: u64 = 1_000_000_000_000_000_000;
const MAX_AMOUNT: u64 = 1_000_000_000;
/// The amounts or the code are part of a table's file name, which most systems hold to 255 bytes.
const MAX_RULES_BYTES: usize = 150;
/// The least size that is inferred from a position.
const LEAST_SHOWN: u64 = 100;

const KNIGHT: &[[u64; 2]] = &[[1, 2], [2, 1]];

/// A rule, with the part of a game's name that spells it out, in its standard form.
struct Ruleset {
    rule: Rule,
    /// Such as `0.77`. It is empty if the family has only one rule.
    text: String,
}

impl Ruleset {
    fn read(family: &str, typed: &str) -> Result<Ruleset> {
        let rule = match family {
            "subtraction" => return subtraction(typed),
            "octal" => return octal(typed),
            "nim" => Rule::Nim,
            "wythoff" | "puppies-kittens" | "queens-move" => Rule::Pair(&[]),
            "maharaja" => Rule::Pair(KNIGHT),
            "grundy" => {
                let code = Code {
                    split: vec![0],
                    unequal: true,
                    ..Code::default()
                };
                Rule::Breaking(code.into())
            }
            _ => {
                return Err(Error::Input(format!(
                    "{} is not a heap game",
                    text::quote(family)
                )));
            }
        };
        Ok(Ruleset {
            rule,
            text: String::new(),
        })
    }
}

impl Heaps {
    pub fn new(request: &Request) -> Result<Heaps> {
        let family = request.family.to_ascii_lowercase();
        let misere = request.has_variant(Some("misere"))?;
        let (rules, size) = match request.size {
            Some(both) if matches!(&*family, "octal" | "subtraction") => {
                both.split_once(':').map_or((both, None), |(rules, size)| {
                    (rules.trim(), Some(size.trim()))
                })
            }
            size => ("", size),
        };
        let Ruleset { rule, text: rules } = Ruleset::read(&family, rules)?;
        if rules.len() > MAX_RULES_BYTES {
            return Err(Error::Refused(format!(
                "the rules of {family} may be at most {MAX_RULES_BYTES} characters long"
            )));
        }
        let theme = match &*family {
            "puppies-kittens" => Theme::Animals,
            "queens-move" => Theme::Queen,
            "maharaja" => Theme::Maharaja,
            _ => Theme::Tokens,
        };
        let title = if rules.is_empty() {
            family
        } else {
            format!("{family}:{rules}")
        };
        let mut game = Heaps {
            rule,
            theme,
            title: title.into(),
            largest: None,
            misere,
        };
        game.largest = match (size, request.position) {
            (Some(size), _) => Some(game.read_size(size)?),
            _ if game.rule == Rule::Nim => None,
            (_, Some(position)) => Some(game.size_for(position)?),
            _ => return Err(request.needs_size(&format!("{}:1000", game.title))),
        };
        Ok(game)
    }

    /// The game with this name, if it is played as this one is. It may have another size and
    /// another theme.
    pub fn same_rules(&self, name: &str) -> Option<Heaps> {
        Heaps::new(&Request::new(name, None))
            .ok()
            .filter(|other| other.rule == self.rule && other.misere == self.misere)
    }

    fn too_large(&self) -> Error {
        Error::Refused(format!(
            "a heap of {} may have at most {} tokens",
            self.title,
            text::grouped(MAX_LARGEST)
        ))
    }

    fn read_size(&self, size: &str) -> Result<u64> {
        match size.parse::<u64>() {
            Ok(largest @ 1..=MAX_LARGEST) => Ok(largest),
            Ok(1..) => Err(self.too_large()),
            Err(cause) if *cause.kind() == IntErrorKind::PosOverflow => Err(self.too_large()),
            _ => Err(Error::Input(format!(
                "{} is not a size of {}: give the largest heap, a whole number from 1",
                text::quote(size),
                self.title
            ))),
        }
    }

    /// A round size that holds the position, so that a batch needs few tables. A mistake in it is
    /// reported on reading.
    fn size_for(&self, position: &str) -> Result<u64> {
        let heap = self.largest_in(position).unwrap_or(LEAST_SHOWN);
        if self.needs_sweep() && heap <= MAX_LARGEST {
            return Ok(heap.max(1));
        }
        let mut round = (0..=18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
        round
            .find(|size| (heap.max(LEAST_SHOWN)..=MAX_LARGEST).contains(size))
            .ok_or_else(|| self.too_large())
    }
}

fn read_amount(word: &str) -> Result<u64> {
    match word.parse::<u64>().map_err(|cause| *cause.kind()) {
        Ok(amount @ 1..=MAX_AMOUNT) => Ok(amount),
        Ok(1..) | Err(IntErrorKind::PosOverflow) => Err(Error::Refused(format!(
            "an amount to subtract may be at most {}",
            text::grouped(MAX_AMOUNT)
        ))),
        _ => Err(Error::Input(format!(
            "{} is not an amount to subtract: a whole number from 1",
            text::quote(word)
        ))),
    }
}

fn subtraction(typed: &str) -> Result<Ruleset> {
    let words = typed
        .split([',', ' ', '{', '}'])
        .filter(|word| !word.is_empty());
    let mut amounts = words.map(read_amount).collect::<Result<Vec<_>>>()?;
    if amounts.is_empty() {
        return Err(Error::Input(
            "subtraction needs its amounts, as in subtraction:2,3,7:1000".into(),
        ));
    }
    amounts.sort_unstable();
    amounts.dedup();
    let text = list(&amounts);
    let code = Code {
        whole: amounts.clone(),
        take: amounts,
        ..Code::default()
    };
    Ok(Ruleset {
        rule: Rule::Breaking(code.into()),
        text,
    })
}

fn octal(typed: &str) -> Result<Ruleset> {
    if typed.is_empty() {
        return Err(Error::Input(
            "octal needs its code, as in octal:0.137:1000".into(),
        ));
    }
    let wrong = |cause: &str| {
        Err(Error::Input(format!(
            "{} is not an octal code: {cause}",
            text::quote(typed)
        )))
    };
    let (first, digits) = typed.split_once(['.', '·']).unwrap_or((typed, ""));
    if !matches!(first, "" | "0" | "4") {
        return wrong(
            "it starts with 0 and a point, as in 0.137, or with 4 if a heap may be split with \
             nothing taken",
        );
    }
    if !digits.bytes().all(|digit| matches!(digit, b'0'..=b'7')) {
        return wrong("its digits are 0 to 7");
    }
    let first = if first == "4" { "4" } else { "0" };
    let digits = digits.trim_end_matches('0');
    if first == "0" && digits.is_empty() {
        return wrong("it allows no move");
    }
    let mut code = Code::default();
    for (taken, digit) in (0..).zip(first.bytes().chain(digits.bytes())) {
        let bits = digit - b'0';
        if bits & 1 != 0 {
            code.whole.push(taken);
        }
        if bits & 2 != 0 {
            code.take.push(taken);
        }
        if bits & 4 != 0 {
            code.split.push(taken);
        }
    }
    let text = format!("{first}.{}", if digits.is_empty() { "0" } else { digits });
    Ok(Ruleset {
        rule: Rule::Breaking(code.into()),
        text,
    })
}
