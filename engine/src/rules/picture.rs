//! Pictures as data, so that a game describes one once and any front end can draw it.

use serde::Serialize;

/// A figure, as text for a terminal and as shapes for a screen.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Picture {
    /// What it shows.
    pub caption: String,
    /// The figure in characters.
    pub text: String,
    /// The figure in polygons, back to front.
    #[serde(skip)]
    pub shapes: Vec<Shape>,
}

/// A labelled polygon. One unit is about the width of a cell, and y runs down.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shape {
    /// Its corners. A single point carries a label alone.
    pub outline: Vec<[f32; 2]>,
    /// What it stands for, which decides its colour: `win`, `loss`, `black`, `white` or `label`.
    pub class: &'static str,
    /// The text at its centre.
    pub label: String,
}
