//! The rules and the move ordering that a user can switch, to measure what each is worth. None can
//! change a result.

/// How moves are ordered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ordering {
    Network,
    /// By the current through each cell.
    Circuit,
    /// Row by row.
    Cells,
}

/// What the search uses. Each field has the setting of the same name.
#[derive(Clone, Copy, Debug)]
pub struct Switches {
    pub dead_cells: bool,
    pub captured_cells: bool,
    pub cut_off_cells: bool,
    pub dominated_moves: bool,
    pub vulnerable_moves: bool,
    pub connections: bool,
    pub detours: bool,
    pub must_play: bool,
    pub shrinking: bool,
    pub lessons: bool,
    pub half_turns: bool,
    pub ordering: Ordering,
    /// The percentage of the open moves that the search sees at once (focused proof-number search).
    pub focus: usize,
}

impl Switches {
    pub const DEFAULT: Self = Self {
        dead_cells: true,
        captured_cells: true,
        cut_off_cells: true,
        dominated_moves: true,
        vulnerable_moves: true,
        connections: true,
        detours: true,
        must_play: true,
        shrinking: true,
        lessons: true,
        half_turns: true,
        ordering: Ordering::Network,
        focus: 25,
    };
}
