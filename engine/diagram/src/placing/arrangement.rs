//! The choices in a solve of a game of stones that change no value: the order of the cells, the
//! mirror and the strides.
//!
//! Each is the user's, or else that of the saved work, or else the game's.

use std::collections::BTreeMap;

use foregone_core::{
    job::{Layout, Setting, Settings, Task},
    rules::{Error, Result},
};

use super::{
    game::{Question, StoneGame},
    mirror::Mirror,
    region::Region,
    rules::allows_mirror,
    stride,
};
use crate::driver;

/// How a word is read and cut up.
#[derive(Clone, PartialEq)]
pub struct Arrangement {
    /// The cells in the order that the diagram reads them.
    pub cells: Vec<usize>,
    pub mirror: Option<Mirror>,
    /// The number of cells in each stride. There is at least one stride.
    pub strides: Vec<usize>,
}

const ORDER_OF_CELLS: &str = "order of cells";
const MIRROR: &str = "mirror";
const FIRST_STRIDE: &str = "first stride";

fn order_setting<G: StoneGame>(region: &Region<G>) -> Setting {
    let mut names = vec![G::ORDER];
    names.extend(G::other_orders(region).iter().map(|(name, _)| name));
    Setting::one_of("order", "The order in which the cells are read", &names)
        .or("a list of every empty cell, separated by slashes or spaces")
}

fn mirror_setting() -> Setting {
    let about =
        "Whether the two sides share their work, where the order keeps mirror images together";
    Setting::switch(MIRROR, about)
}

fn strides_setting() -> Setting {
    let about = "How many cells are solved as a unit, from the first on";
    Setting::one_of("strides", about, &["auto", "1", "3/2/2"]).or(format!(
        "a list of numbers from 1 to {}, separated by slashes or spaces",
        stride::MOST_CELLS - 1
    ))
}

/// What can be set for the solve of a region, beside the settings of every diagram.
pub fn settings<G: StoneGame>(region: &Region<G>) -> Vec<Setting> {
    let mut settings = vec![order_setting(region)];
    if !G::HAS_GRAVITY {
        settings.push(strides_setting());
    }
    if mirror_of(region, &G::cell_order(region)).is_some() {
        settings.push(mirror_setting());
    }
    settings
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(['/', ' ', ',', ';'])
        .filter(|item| !item.is_empty())
}

/// Whether these are the cells of a region whose own are in rising order.
pub fn is_order_of(cells: &[usize], sorted: &[usize]) -> bool {
    let mut cells = cells.to_vec();
    cells.sort_unstable();
    cells == sorted
}

fn mirror_of<G: StoneGame>(region: &Region<G>, cells: &[usize]) -> Option<Mirror> {
    let mirror = Mirror::of(cells, |cell| G::twin_cell(region, cell))?;
    (!G::HAS_GRAVITY && allows_mirror(&Question::to_solve(region)[0])).then_some(mirror)
}

/// The order with this name, or in this list. A list may also name cells that are not empty.
fn read_order<G: StoneGame>(region: &Region<G>, text: &str) -> Result<Vec<usize>> {
    if text == G::ORDER {
        return Ok(G::cell_order(region));
    }
    let mut others = G::other_orders(region).into_iter();
    if let Some((_, cells)) = others.find(|(name, _)| *name == text) {
        return Ok(cells);
    }
    let game = &region.game;
    let cell = |name| (0..game.cell_count()).find(|&c| game.cell_name(c).to_lowercase() == name);
    let refusal = || order_setting(region).refusal(text);
    let cells: Option<Vec<usize>> = items(text).map(cell).collect();
    let mut cells = cells.ok_or_else(refusal)?;
    cells.retain(|cell| region.cells.contains(cell));
    for &cell in &region.cells {
        let times = cells.iter().filter(|&&listed| listed == cell).count();
        if times != 1 {
            let name = game.cell_name(cell);
            return Err(Error::Input(format!(
                "an order has every empty cell once, but this one has {name} {times} times"
            )));
        }
    }
    Ok(cells)
}

/// The widths that the user wants for the first strides, if any.
fn read_strides(chosen: &Settings) -> Result<Option<Vec<usize>>> {
    let setting = strides_setting();
    let text = chosen.text(&setting)?;
    if text == setting.default {
        return Ok(None);
    }
    let is_possible = |width: &usize| (1..stride::MOST_CELLS).contains(width);
    let widths: Option<Vec<usize>> = items(text)
        .map(|item| item.parse().ok().filter(is_possible))
        .collect();
    let widths = widths.filter(|widths| !widths.is_empty());
    widths.map(Some).ok_or_else(|| setting.refusal(text))
}

impl Arrangement {
    /// The game's own arrangement of a region, but for what the user has chosen.
    pub fn new<G: StoneGame>(region: &Region<G>, chosen: &Settings) -> Result<Arrangement> {
        let cells = read_order(region, chosen.text(&order_setting(region))?)?;
        if !is_order_of(&cells, &region.cells) {
            let name = region.game.name();
            return Err(Error::Failed(format!(
                "the order of {name} does not have each empty cell once"
            )));
        }
        if !region.keeps_columns(&cells) {
            return Err(Error::Input(
                "with gravity, an order goes up each column in turn, from the bottom".into(),
            ));
        }
        let is_mirrored = chosen.is_on(&mirror_setting())?;
        let mirror = mirror_of(region, &cells).filter(|_| is_mirrored);
        let widths = read_strides(chosen)?.unwrap_or_else(|| stride::usual_widths(cells.len()));
        Ok(Arrangement {
            strides: stride::cut(cells.len(), &widths, mirror),
            cells,
            mirror,
        })
    }

    /// Takes from the task's saved work every choice that the user has not made, so that the work
    /// can be resumed. What cannot be taken stays different, and the checkpoint is then refused.
    pub fn follow<G: StoneGame>(&mut self, region: &Region<G>, task: &Task) -> Result<()> {
        let chosen = task.job().settings();
        let layout = self.layout(region);
        if let Some(cells) = task.saved_choice::<Vec<usize>>(&layout, ORDER_OF_CELLS)
            && chosen.get("order").is_none()
            && is_order_of(&cells, &region.cells)
            && region.keeps_columns(&cells)
        {
            self.mirror = self.mirror.and(mirror_of(region, &cells));
            self.cells = cells;
        }
        if let Some(mirror) = task.saved_choice(&layout, MIRROR)
            && chosen.get(MIRROR).is_none()
            && [None, mirror_of(region, &self.cells)].contains(&mirror)
        {
            self.mirror = mirror;
        }
        let widths = read_strides(chosen)?.unwrap_or_else(|| {
            let mut widths = stride::usual_widths(self.cells.len());
            let saved = task.saved_choice(&layout, FIRST_STRIDE);
            if let Some(first @ ..=stride::MOST_CELLS) = saved {
                widths[0] = first;
            }
            widths
        });
        self.strides = stride::cut(self.cells.len(), &widths, self.mirror);
        Ok(())
    }

    /// The region with its cells in this order.
    pub fn apply<G: StoneGame>(&self, region: &Region<G>) -> Region<G> {
        Region {
            cells: self.cells.clone(),
            ..region.clone()
        }
    }

    /// The choices that a checkpoint depends on. The inner strides leave no trace in it.
    pub fn layout<G: StoneGame>(&self, region: &Region<G>) -> Layout {
        let original_stride = (self.cells.len() / 3).min(13);
        let layout = driver::layout()
            .with(ORDER_OF_CELLS, &self.cells, G::unrecorded_order(region))
            .with(MIRROR, self.mirror, ())
            .with(FIRST_STRIDE, self.strides[0], original_stride);
        G::layout(&self.apply(region), layout)
    }

    /// The settings by which its table's bytes differ from those of the game's own arrangement.
    pub fn differences<G: StoneGame>(&self, region: &Region<G>) -> BTreeMap<&'static str, String> {
        let mut settings = BTreeMap::new();
        if self.cells != G::cell_order(region) {
            let names = self.cells.iter().map(|&cell| region.game.cell_name(cell));
            settings.insert("order", names.collect::<Vec<_>>().join("/"));
        }
        if self.mirror != mirror_of(region, &self.cells) {
            settings.insert(MIRROR, "off".into());
        }
        settings
    }
}
