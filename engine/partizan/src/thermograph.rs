//! Thermographs, and the mean and temperature that they give.
//!
//! To *cool* a game by t is to tax each move t points. Its thermograph plots the two stops of the
//! cooled game against t. They meet at the game's *temperature*, and from there up they stay at its
//! *mean*.

use std::sync::Arc;

use foregone_core::rules::Result;

use crate::{
    forms::{Form, Forms},
    fraction::Fraction,
    number::Dyadic,
    player::Player,
};

/// The start of a straight stretch of a [`Wall`].
#[derive(Clone, Debug)]
struct Stretch {
    tax: Fraction,
    loss: Fraction,
    /// Whether the loss grows with the tax, one for one. Otherwise it stays as it is.
    rises: bool,
}

impl Stretch {
    /// The same line, from a later start.
    fn from(&self, tax: &Fraction) -> Stretch {
        let loss = if self.rises && *tax != self.tax {
            &self.loss + &(tax - &self.tax)
        } else {
            self.loss.clone()
        };
        Stretch {
            tax: tax.clone(),
            loss,
            rises: self.rises,
        }
    }
}

/// What a player loses by starting in the cooled game, for every tax from 0 up. That is the right
/// stop, or the negative of the left stop, so one type serves both sides.
#[derive(Clone, Debug, Default)]
struct Wall(Vec<Stretch>);

/// A range of taxes over which two walls are both straight.
struct Span<'a> {
    stretches: [Stretch; 2],
    /// The last has no end.
    end: Option<&'a Fraction>,
}

impl Span<'_> {
    fn holds(&self, tax: &Fraction) -> bool {
        self.end.is_none_or(|end| tax < end)
    }
}

impl Wall {
    fn push(&mut self, stretch: Stretch) {
        if self.0.last().is_none_or(|last| last.rises != stretch.rises) {
            self.0.push(stretch);
        }
    }

    fn at(&self, tax: &Fraction) -> Stretch {
        self.0[self.0.partition_point(|stretch| stretch.tax <= *tax) - 1].from(tax)
    }

    fn spans<'a>(&'a self, other: &'a Wall) -> impl Iterator<Item = Span<'a>> {
        let mut taxes: Vec<_> = self.0.iter().chain(&other.0).map(|it| &it.tax).collect();
        taxes.sort();
        taxes.dedup();
        (0..taxes.len()).map(move |index| Span {
            stretches: [self.at(taxes[index]), other.at(taxes[index])],
            end: taxes.get(index + 1).copied(),
        })
    }

    /// The greater of two walls at each tax.
    fn max(&self, other: &Wall) -> Wall {
        let mut wall = Wall::default();
        for span in self.spans(other) {
            let [mut low, mut high] = span.stretches.each_ref();
            if (&low.loss, low.rises) > (&high.loss, high.rises) {
                std::mem::swap(&mut low, &mut high);
            }
            wall.push(high.clone());
            if low.rises && !high.rises {
                let crossing = &low.tax + &(&high.loss - &low.loss);
                if span.holds(&crossing) {
                    wall.push(low.from(&crossing));
                }
            }
        }
        wall
    }

    /// Given the opponent's loss after the best move, the loss of the player who pays to make it.
    fn before_move(mut self) -> Wall {
        for stretch in &mut self.0 {
            stretch.loss = &stretch.tax - &stretch.loss;
            stretch.rises = !stretch.rises;
        }
        self
    }

    /// The least tax at which the two players' stops meet.
    fn meeting(&self, other: &Wall) -> Fraction {
        let meeting = |span: Span| {
            let [first, second] = &span.stretches;
            let gap = -(&first.loss + &second.loss);
            let climb = match (first.rises, second.rises) {
                (true, true) => gap.half(),
                (false, false) if gap > Fraction::ZERO => return None,
                _ => gap,
            };
            Some(&first.tax + &climb).filter(|tax| span.holds(tax))
        };
        let found = self.spans(other).find_map(meeting);
        found.expect("both walls rise for ever")
    }

    /// The same wall up to this tax, and a mast from there.
    fn frozen_at(mut self, tax: &Fraction) -> Wall {
        let mut mast = self.at(tax);
        mast.rises = false;
        self.0.retain(|stretch| stretch.tax < *tax);
        self.push(mast);
        self.0.shrink_to_fit();
        self
    }

    fn heap_bytes(&self) -> usize {
        let numbers = self.0.iter().flat_map(|it| [&it.tax, &it.loss]);
        size_of_val(&self.0[..]) + numbers.map(Fraction::heap_bytes).sum::<usize>()
    }
}

/// The stops of a game as it is cooled, from a tax of 0 up.
#[derive(Clone, Debug)]
pub struct Thermograph {
    walls: [Wall; 2],
    temperature: Fraction,
}

impl Thermograph {
    /// That of a number, or of a game that is infinitely close to one.
    fn mast(number: Dyadic, temperature: Dyadic) -> Thermograph {
        let wall = |loss: Dyadic| {
            Wall(vec![Stretch {
                tax: Fraction::ZERO,
                loss: loss.into(),
                rises: false,
            }])
        };
        Thermograph {
            walls: [wall(-number), wall(number)],
            temperature: temperature.into(),
        }
    }

    /// How urgent it is to move. A number's is negative: -1 over its denominator.
    pub fn temperature(&self) -> Fraction {
        self.temperature.clone()
    }

    /// The number that many copies of the game are worth, on average.
    pub fn mean(&self) -> Fraction {
        let mast = self.walls[Player::Right as usize].0.last();
        mast.expect("a wall ends in the mast").loss.clone()
    }

    /// The stop when `player` starts, in the game cooled by `tax`. A negative tax counts as 0.
    pub fn stop(&self, player: Player, tax: &Fraction) -> Fraction {
        let stretch = self.walls[player as usize].at(tax.max(&Fraction::ZERO));
        match player {
            Player::Left => -stretch.loss,
            Player::Right => stretch.loss,
        }
    }

    /// The taxes at which a player's wall starts, bends or meets the mast, from 0 up.
    pub fn corners(&self, player: Player) -> Vec<Fraction> {
        let wall = &self.walls[player as usize];
        let mut taxes: Vec<_> = wall.0.iter().map(|it| it.tax.clone()).collect();
        taxes.push(self.temperature().max(Fraction::ZERO));
        taxes.dedup();
        taxes
    }
}

impl Forms {
    /// A value's [mean](Thermograph::mean).
    pub fn mean(&self, form: Form) -> Result<Fraction> {
        Ok(self.thermograph(form)?.mean())
    }

    /// A value's [temperature](Thermograph::temperature).
    pub fn temperature(&self, form: Form) -> Result<Fraction> {
        Ok(self.thermograph(form)?.temperature())
    }

    /// A value's thermograph.
    pub fn thermograph(&self, form: Form) -> Result<Arc<Thermograph>> {
        if let Some(known) = self.thermographs.get(&form) {
            return Ok(known);
        }
        self.check_stopped()?;
        let [left_stop, right_stop] = Player::BOTH.map(|player| self.stop(form, player));
        let thermograph = if let Some(number) = self.as_number(form) {
            Thermograph::mast(number, -number.step())
        } else if left_stop == right_stop {
            Thermograph::mast(left_stop, Dyadic::ZERO)
        } else {
            let left = self.scaffold(form, Player::Left)?;
            let right = self.scaffold(form, Player::Right)?;
            let temperature = left.meeting(&right);
            Thermograph {
                walls: [left, right].map(|wall| wall.frozen_at(&temperature)),
                temperature,
            }
        };
        let walls: usize = thermograph.walls.iter().map(Wall::heap_bytes).sum();
        let temperature = thermograph.temperature.heap_bytes();
        self.budget
            .take(size_of::<Thermograph>() + walls + temperature)?;
        let make = || Ok(Arc::new(thermograph));
        self.thermographs.get_or_make(form, &self.budget, make)
    }

    /// A player's wall, if that player had to move however high the tax.
    fn scaffold(&self, form: Form, player: Player) -> Result<Wall> {
        let mut best: Option<Wall> = None;
        for &option in self.options(form, player)? {
            let wall = &self.thermograph(option)?.walls[!player as usize];
            best = Some(best.map_or_else(|| wall.clone(), |best| best.max(wall)));
        }
        let best = best.expect("both players can move in a game that is not a number");
        Ok(best.before_move())
    }
}
