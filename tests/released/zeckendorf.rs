//! The Zeckendorf game. It starts with n ones, and a move turns two Fibonacci numbers into others with the same sum:
//! two neighbours into the next, or two alike into 1+1=2, 2+2=1+3, 3+3=1+5, 5+5=2+8 and so on. The last to move wins.

use foregone::engine::{
    AnyGame, Catalog, Error, Result,
    entry::{Entry, Family, Request},
    methods::sweep::{Keyed, Sweep},
    rules::{Game, Notation, Step, Value, text},
};

const TERMS: [usize; 12] = [1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233];
/// How many there are of each term.
type Counts = [u8; 16];

#[derive(Clone)]
struct Zeckendorf(u8);

impl Game for Zeckendorf {
    type Position = Counts;
    /// The places of the two terms that are taken.
    type Move = [usize; 2];

    fn start(&self) -> Option<Counts> {
        Some(u128::from(self.0).to_le_bytes())
    }
    fn end(&self, at: &Counts) -> Option<Value> {
        at.windows(2).all(|pair| pair[0] + pair[1] < 2).then_some(Value::after(-1, 0))
    }
    fn moves(&self, at: &Counts, each: impl FnMut([usize; 2])) {
        let pairs = (0..TERMS.len()).flat_map(|low| [[low, low], [low, low + 1]]);
        pairs.filter(|&[low, high]| at[low] > 0 && at[high] > u8::from(low == high)).for_each(each);
    }
    fn play(&self, at: &Counts, [low, high]: [usize; 2]) -> Step<Counts> {
        let mut next = *at;
        [low, high].into_iter().for_each(|taken| next[taken] -= 1);
        next[high + 1] += 1;
        next[low.saturating_sub(2)] += u8::from(low == high && low > 0);
        Step::turn(next)
    }
}

impl Keyed for Zeckendorf {
    type Key = u128;

    fn key(&self, at: &Counts) -> Option<u128> {
        Some(u128::from_le_bytes(*at))
    }
    fn position(&self, key: u128) -> Option<Counts> {
        let sum: usize = key.to_le_bytes().iter().zip(TERMS).map(|(&count, term)| usize::from(count) * term).sum();
        (key >> (8 * TERMS.len()) == 0 && sum == usize::from(self.0)).then_some(key.to_le_bytes())
    }
    /// No move adds to the number of terms, so the sweep can solve the positions with the fewest first.
    fn tier(&self, at: &Counts) -> u32 {
        u32::from(self.0 - at.iter().sum::<u8>())
    }
    /// Roughly, so that `lookup` knows which tables are quick to build.
    fn estimate(&self, _: Option<&Counts>) -> Option<f64> {
        Some((f64::from(self.0) / 9.0 + 1.0).powf(4.7))
    }
}

impl Notation for Zeckendorf {
    fn name(&self) -> String {
        format!("zeckendorf:{}", self.0)
    }
    /// A set-up is the counts from the ones up: `3/0/1` is 1+1+1+3.
    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Counts, &'a str)>> {
        let (word, rest) = text::first_word(position);
        let add = |key: u128, count: &str| key.checked_mul(256)?.checked_add(count.parse::<u8>().ok()?.into());
        let at = word.rsplit('/').try_fold(0, add).and_then(|key| self.position(key));
        let wrong = || Error::Input(format!("{} is not a count of each term, worth {}", text::quote(word), self.0));
        word.contains('/').then(|| Ok((at.ok_or_else(wrong)?, rest))).transpose()
    }
    fn show(&self, at: &Counts) -> String {
        let terms = TERMS.partition_point(|&term| term <= usize::from(self.0)).max(2);
        at[..terms].iter().map(u8::to_string).collect::<Vec<_>>().join("/")
    }
    fn show_move(&self, _: &Counts, [low, high]: [usize; 2]) -> String {
        format!("{}+{}", TERMS[low], TERMS[high])
    }
    fn mover(&self, _: &Counts) -> &'static str {
        "player"
    }
}

fn open(request: &Request) -> Result<AnyGame> {
    request.has_variant(None)?;
    let ones = request.size.and_then(|size| size.parse().ok());
    let ones = ones.ok_or_else(|| Error::Input("zeckendorf needs a number up to 255, as in zeckendorf:20".into()))?;
    Ok(Entry::new(Zeckendorf(ones)).with(Sweep).erase())
}

fn main() -> std::process::ExitCode {
    let about = "Combine and split Fibonacci numbers, from n ones; the last to move wins. zeckendorf:20.";
    foregone::run(Catalog::standard().register(Family::new("zeckendorf", about, ["zeckendorf:20", "1+1"], open)))
}
