//! The rules of Hive and a solver, written the obvious way. They share no code with the engine.

use arrayvec::ArrayVec;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

type Cell = (i8, i8);
const WAYS: [Cell; 6] = [(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Tile {
    cell: Cell,
    /// How many are under it.
    floor: u8,
    /// A capital for White.
    letter: u8,
    rests: bool,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State {
    tiles: Vec<Tile>,
    black: bool,
}

fn next_to(cell: Cell, way: usize) -> Cell {
    (cell.0 + WAYS[way % 6].0, cell.1 + WAYS[way % 6].1)
}

fn ring(cell: Cell) -> impl Iterator<Item = Cell> {
    (0..6).map(move |way| next_to(cell, way))
}

impl State {
    /// These pieces in a straight line.
    pub fn line(letters: &str, way: usize) -> State {
        let cells = std::iter::successors(Some((0, 0)), |&cell| Some(next_to(cell, way)));
        let tiles = letters.bytes().zip(cells).map(|(letter, cell)| Tile {
            cell,
            floor: 0,
            letter,
            rests: false,
        });
        State {
            tiles: tiles.collect(),
            black: false,
        }
    }

    fn height(&self, cell: Cell) -> u8 {
        self.tiles.iter().filter(|tile| tile.cell == cell).count() as u8
    }

    fn top(&self, cell: Cell) -> Option<Tile> {
        self.tiles
            .iter()
            .filter(|tile| tile.cell == cell)
            .max_by_key(|tile| tile.floor)
            .copied()
    }

    fn is_own(&self, tile: Tile) -> bool {
        tile.letter.is_ascii_lowercase() == self.black
    }

    fn is_one_hive(&self) -> bool {
        let mut reached = ArrayVec::<Cell, 28>::from_iter(self.tiles.first().map(|tile| tile.cell));
        let mut done = 0;
        while let Some(&cell) = reached.get(done) {
            for tile in &self.tiles {
                if WAYS.contains(&(tile.cell.0 - cell.0, tile.cell.1 - cell.1))
                    && !reached.contains(&tile.cell)
                {
                    reached.push(tile.cell);
                }
            }
            done += 1;
        }
        self.tiles.iter().all(|tile| reached.contains(&tile.cell))
    }

    /// The cells one step from a piece that has been lifted off: those that are `occupied`, or
    /// those that are not.
    fn steps(&self, from: Cell, occupied: bool) -> Vec<Cell> {
        let is_open = |&way: &usize| {
            let [left, to, right] =
                [way + 5, way, way + 1].map(|way| self.height(next_to(from, way)));
            let level = to.max(self.height(from));
            (to > 0) == occupied && left.min(right) <= level && left.max(right).max(level) > 0
        };
        (0..6)
            .filter(is_open)
            .map(|way| next_to(from, way))
            .collect()
    }

    /// Where a piece that has been lifted off can go as this bug.
    fn ends(&self, from: Cell, bug: u8) -> Vec<Cell> {
        let onwards = |cells: Vec<Cell>, occupied| {
            cells
                .iter()
                .flat_map(|&cell| self.steps(cell, occupied))
                .collect()
        };
        match bug.to_ascii_uppercase() {
            b'Q' | b'P' => self.steps(from, false),
            b'B' => [self.steps(from, false), self.steps(from, true)].concat(),
            b'L' => onwards(onwards(self.steps(from, true), true), false),
            b'G' => (0..6)
                .filter(|&way| self.height(next_to(from, way)) > 0)
                .flat_map(|way| {
                    let line = std::iter::successors(Some(from), |&cell| Some(next_to(cell, way)));
                    line.skip(1).find(|&cell| self.height(cell) == 0)
                })
                .collect(),
            b'S' => {
                let longer = |path: Vec<Cell>| {
                    let new = self
                        .steps(path[path.len() - 1], false)
                        .into_iter()
                        .filter(|cell| !path.contains(cell));
                    new.map(|cell| [&path[..], &[cell]].concat())
                        .collect::<Vec<_>>()
                };
                longer(vec![from])
                    .into_iter()
                    .flat_map(longer)
                    .flat_map(longer)
                    .map(|path| path[3])
                    .collect()
            }
            b'A' => {
                let mut reached = vec![from];
                let mut done = 0;
                while let Some(&cell) = reached.get(done) {
                    let new: Vec<_> = self
                        .steps(cell, false)
                        .into_iter()
                        .filter(|it| !reached.contains(it))
                        .collect();
                    reached.extend(new);
                    done += 1;
                }
                reached
            }
            _ => Vec::new(),
        }
    }

    /// The bugs as which a top piece acts.
    fn powers(&self, tile: Tile) -> Vec<u8> {
        match tile.letter.to_ascii_uppercase() {
            b'M' if tile.floor > 0 => vec![b'B'],
            b'M' => ring(tile.cell)
                .filter_map(|cell| Some(self.top(cell)?.letter.to_ascii_uppercase()))
                .collect(),
            bug => vec![bug],
        }
    }

    fn with(&self, letter: u8, cell: Cell) -> State {
        let mut next = self.passed();
        next.tiles.push(Tile {
            cell,
            floor: self.height(cell),
            letter,
            rests: true,
        });
        next
    }

    fn passed(&self) -> State {
        let mut tiles = Vec::with_capacity(self.tiles.len() + 1);
        tiles.extend(self.tiles.iter().map(|&tile| Tile {
            rests: false,
            ..tile
        }));
        State {
            tiles,
            black: !self.black,
        }
    }

    /// What each move but a pass leads to, where each side has the pieces of `set`.
    fn choices(&self, set: &str) -> Vec<State> {
        let own: Vec<u8> = self
            .tiles
            .iter()
            .filter(|&&tile| self.is_own(tile))
            .map(|tile| tile.letter.to_ascii_uppercase())
            .collect();
        let queen_first = set.ends_with(super::QUEEN_FIRST);
        let set = set.trim_end_matches(super::QUEEN_FIRST);
        let mut choices = Vec::new();
        let has_queen = own.contains(&b'Q');
        for bug in *b"QSBGAMLP" {
            let in_play = own.iter().filter(|&&letter| letter == bug).count();
            let is_held = set.matches(char::from(bug)).count() > in_play;
            let is_allowed = if bug == b'Q' {
                queen_first || !own.is_empty()
            } else {
                has_queen || own.len() < 3
            };
            if is_held && is_allowed {
                let mut cells: Vec<_> =
                    self.tiles.iter().flat_map(|tile| ring(tile.cell)).collect();
                if self.tiles.is_empty() {
                    cells.push((0, 0));
                }
                cells.sort_unstable();
                cells.dedup();
                let is_friendly = |cell| {
                    ring(cell)
                        .flat_map(|it| self.top(it))
                        .all(|top| self.is_own(top))
                };
                cells.retain(|&cell| {
                    self.height(cell) == 0 && (own.is_empty() || is_friendly(cell))
                });
                let letter = if self.black {
                    bug.to_ascii_lowercase()
                } else {
                    bug
                };
                choices.extend(cells.into_iter().map(|cell| self.with(letter, cell)));
            }
        }
        let is_awake =
            |tile: &Tile| has_queen && !tile.rests && tile.floor + 1 == self.height(tile.cell);
        let can_throw = |&tile: &Tile| {
            self.is_own(tile) && is_awake(&tile) && self.powers(tile).contains(&b'P')
        };
        let throwers: Vec<_> = self.tiles.iter().copied().filter(can_throw).collect();
        for &tile in &self.tiles {
            let may_move = self.is_own(tile) || !throwers.is_empty();
            if !may_move || !is_awake(&tile) {
                continue;
            }
            let rest = State {
                tiles: self
                    .tiles
                    .iter()
                    .copied()
                    .filter(|&it| it != tile)
                    .collect(),
                ..*self
            };
            if !rest.is_one_hive() {
                continue;
            }
            let powers = self.powers(tile).into_iter().filter(|_| self.is_own(tile));
            let mut ends: Vec<_> = powers.flat_map(|bug| rest.ends(tile.cell, bug)).collect();
            for thrower in &throwers {
                if tile.floor == 0 && rest.steps(tile.cell, true).contains(&thrower.cell) {
                    ends.extend(rest.steps(thrower.cell, false));
                }
            }
            ends.sort_unstable();
            ends.dedup();
            choices.extend(
                ends.into_iter()
                    .filter(|&end| end != tile.cell)
                    .map(|end| rest.with(tile.letter, end)),
            );
        }
        choices
    }

    /// The mover's margin, if a queen is surrounded.
    pub fn end(&self) -> Option<i16> {
        let is_surrounded = |tile: &&Tile| ring(tile.cell).all(|cell| self.height(cell) > 0);
        let queens = self
            .tiles
            .iter()
            .filter(|tile| b"Qq".contains(&tile.letter))
            .filter(is_surrounded);
        queens
            .map(|&queen| if self.is_own(queen) { -1 } else { 1 })
            .reduce(|a, b| a + b)
    }

    pub fn children(&self, set: &str) -> Vec<State> {
        if self.end().is_some() {
            return Vec::new();
        }
        let choices = self.choices(set);
        if choices.is_empty() {
            vec![self.passed()]
        } else {
            choices
        }
    }

    /// The same, with a piece resting only if that takes a move away.
    pub fn plain(&self, set: &str) -> State {
        let free = State {
            black: self.black,
            ..self.passed()
        };
        if set.contains('P') && self.choices(set).len() != free.choices(set).len() {
            self.clone()
        } else {
            free
        }
    }

    /// Gives the twelve rotations and reflections, each against the origin and in order.
    fn images(&self, mut each: impl FnMut(&State)) {
        let mut image = self.clone();
        for turn in 0..12 {
            for Tile { cell, .. } in &mut image.tiles {
                *cell = if turn == 6 {
                    (cell.1, cell.0)
                } else {
                    (-cell.1, cell.0 + cell.1)
                };
            }
            image
                .tiles
                .sort_unstable_by_key(|tile| (tile.cell, tile.floor));
            let first = image.tiles.first().map_or((0, 0), |tile| tile.cell);
            for tile in &mut image.tiles {
                tile.cell = (tile.cell.0 - first.0, tile.cell.1 - first.1);
            }
            each(&image);
        }
    }

    fn least_image(&self) -> State {
        let mut least: Option<State> = None;
        self.images(|image| {
            if least.as_ref().is_none_or(|least| image < least) {
                least = Some(image.clone());
            }
        });
        least.unwrap()
    }

    pub fn count_images(&self) -> u64 {
        let mut same = 0;
        self.images(|image| {
            if image == self {
                same += 1;
            }
        });
        12 / same
    }

    pub fn set_up(&self) -> String {
        let span = |axis: fn(&Tile) -> i8| {
            self.tiles.iter().map(axis).min().unwrap_or(0)
                ..=self.tiles.iter().map(axis).max().unwrap_or(0)
        };
        let mut text = String::new();
        for row in span(|tile| tile.cell.1) {
            for cell in span(|tile| tile.cell.0).map(|column| (column, row)) {
                let mut stack: Vec<_> =
                    self.tiles.iter().filter(|tile| tile.cell == cell).collect();
                stack.sort_unstable();
                let [open, close] = [[".", ""], ["", ""], ["(", ")"]][stack.len().min(2)];
                text += open;
                for tile in stack {
                    text.push(tile.letter.into());
                    if tile.rests {
                        text.push('*');
                    }
                }
                text += close;
            }
            text.push('/');
        }
        text.pop();
        text + if self.black { " b" } else { " w" }
    }
}

/// One of each set of symmetric states that play reaches, with its margin and plies; `None` is a
/// draw.
pub fn solve(set: &str) -> Vec<(State, Option<(i16, u32)>)> {
    let mut states = vec![State::default()];
    let mut links = Vec::<Vec<u32>>::new();
    let mut numbers = FxHashMap::from_iter([(State::default(), 0)]);
    while links.len() < states.len() {
        let children = |state: &State| {
            Vec::from_iter(
                state
                    .children(set)
                    .iter()
                    .map(|it| it.plain(set).least_image()),
            )
        };
        let batch = states[links.len()..].par_iter().take(1 << 12);
        let batch: Vec<_> = batch.map(children).collect();
        for children in batch {
            let number = |child| {
                *numbers.entry(child).or_insert_with_key(|child| {
                    states.push(child.clone());
                    states.len() as u32 - 1
                })
            };
            links.push(children.into_iter().map(number).collect());
        }
    }
    // Each round decides the states that are one ply further from the end. With eight pieces there
    // are no ties.
    let mut margins = Vec::from_iter(states.iter().map(|it| it.end().unwrap_or(0)));
    let mut plies = vec![0; states.len()];
    for round in 1.. {
        let decide = |at: usize| {
            if margins[at] != 0 {
                return None;
            }
            let best = links[at]
                .iter()
                .map(|&child| -margins[child as usize])
                .max()?;
            (best != 0).then_some((at, best))
        };
        let decided: Vec<_> = (0..states.len())
            .into_par_iter()
            .filter_map(decide)
            .collect();
        if decided.is_empty() {
            break;
        }
        for (at, margin) in decided {
            margins[at] = margin;
            plies[at] = round;
        }
    }
    let values = margins
        .into_iter()
        .zip(plies)
        .map(|(margin, plies)| (margin != 0).then_some((margin, plies)));
    states.into_iter().zip(values).collect()
}
