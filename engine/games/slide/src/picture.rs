//! Sliding tiles on a screen: numbered squares in a tray. A spot is named by its tile, and the
//! blank's is 0.

use foregone_core::rules::{Error, Game, Notation, Paint, Picture, Result, Shape, text};

use super::rules::{Position, Slide};

const SHUFFLE: &str = "Shuffle";
const ORDER: &str = "Put in order";

impl Slide {
    pub(super) fn board(&self, at: &Position) -> Picture {
        let mut picture = Picture::default();
        let columns = self.grid.columns;
        let width = columns as f32;
        let height = self.grid.rows as f32;
        let middle = [(width - 1.0) / 2.0, (height - 1.0) / 2.0];
        picture.add(Shape::rectangle(
            middle,
            width + 0.16,
            height + 0.16,
            Paint::Dark,
        ));
        for (cell, &tile) in at.tiles[..self.grid.cells()].iter().enumerate() {
            let centre = [(cell % columns) as f32, (cell / columns) as f32];
            let square = |paint| Shape::rectangle(centre, 0.92, 0.92, paint);
            picture.add(match tile {
                0 => square(Paint::Dark).spot(0, "the blank"),
                _ if self.home(tile) == cell => square(Paint::Light)
                    .labelled(tile)
                    .spot(tile, "tile, in its place"),
                _ => square(Paint::Token).labelled(tile).spot(tile, "tile"),
            });
        }
        for mv in self.legal_moves(at) {
            picture.gesture(self.show_move(at, mv), [self.show_move(at, mv)]);
        }
        if !at.solvable {
            picture.caption = "Unsolvable by parity".into();
        }
        picture.editing = "Click two cells to swap what is on them.".into();
        picture.tools = vec![SHUFFLE, ORDER];
        picture
    }

    pub(super) fn edited(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        let cell = |spot: &str| {
            let found = at.tiles[..self.grid.cells()]
                .iter()
                .position(|tile| tile.to_string() == spot);
            found.ok_or_else(|| {
                Error::Input(format!(
                    "{} is not a tile of {}",
                    text::quote(spot),
                    self.full_name()
                ))
            })
        };
        match *spots {
            [.., ORDER] => Ok(Some(self.goal())),
            // The board is the seed, so that each press gives another.
            [.., SHUFFLE] => Ok(Some(self.shuffled(crc32fast::hash(&at.tiles).into()))),
            [] => Ok(None),
            [first] => {
                cell(first)?;
                Ok(None)
            }
            [first, second] => {
                let mut tiles = at.tiles;
                tiles.swap(cell(first)?, cell(second)?);
                Ok(Some(self.arranged(tiles)))
            }
            _ => Err(Error::Input("a swap takes two clicks".into())),
        }
    }
}
