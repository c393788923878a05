//! Chooses a move quickly where nothing is proved, by a shallow alpha-beta search that the network
//! evaluates.

use foregone_core::methods::search::{Expansion, Provable};

use super::{
    board::{Board, Position},
    cell_set::Cell,
    connections::Goal,
    features::View,
    node::{Nodes, Scratch},
};

/// How many moves are tried at each ply. An even depth keeps the leaves' mover the same as the
/// root's.
const WIDTHS: [usize; 4] = [8, 6, 4, 3];
/// The score of a win. It is beyond any lead that the network gives.
const WON: f32 = 1e3;

/// How well the mover stands, and the move that achieves it.
struct Choice {
    lead: f32,
    best: Option<Cell>,
}

/// A plausible move, which wins if a few plies show a win. Once `stop` returns true, it chooses
/// among the moves that it has looked at. Returns `None` only if the game is over.
pub fn good_move<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    stop: &dyn Fn() -> bool,
) -> Option<Cell> {
    if board.winner(at).is_some() {
        return None;
    }
    let nodes = Nodes::new(board.clone());
    let mut scratch = Scratch::default();
    let widths = if W <= 2 { &WIDTHS[..] } else { &WIDTHS[..2] };
    let window = [-f32::INFINITY, f32::INFINITY];
    let best = look_ahead(&nodes, at, widths, window, stop, &mut scratch).best;
    drop(scratch);
    best.or_else(|| busiest_cell(board, at))
}

/// For a game that is decided but not over: the key to a connection, or else the cell that carries
/// most current.
fn busiest_cell<const W: usize>(board: &Board<W>, at: &Position<W>) -> Option<Cell> {
    let views = [at.mover, !at.mover].map(|colour| {
        let mut view = View::default();
        view.connections.search(board, at, colour, Goal::Threat);
        view.measure(board, board.empty(at));
        view
    });
    let current = |cell: Cell| {
        views
            .iter()
            .map(|view| view.circuit.flow(cell.into()).through)
            .sum::<f32>()
    };
    let key = views[0]
        .connections
        .threats
        .first()
        .and_then(|threat| threat.key);
    key.or_else(|| {
        board
            .empty(at)
            .members()
            .max_by(|&a, &b| current(a).total_cmp(&current(b)))
    })
}

/// Searches one ply for each of `widths`. The lead is exact within `[floor, ceiling]`.
fn look_ahead<const W: usize>(
    nodes: &Nodes<W>,
    at: &Position<W>,
    widths: &[usize],
    [floor, ceiling]: [f32; 2],
    stop: &dyn Fn() -> bool,
    scratch: &mut Scratch<W>,
) -> Choice {
    let at = nodes.board.fill(at).position;
    let notes = match nodes.expand(&at, scratch) {
        Expansion::Settled(proved) => {
            // A result found with plies to spare is nearer, so the winner hurries and the loser
            // delays.
            let score = WON + widths.len() as f32;
            return Choice {
                lead: if proved.wins { score } else { -score },
                best: proved.best,
            };
        }
        Expansion::Open(notes) => notes,
    };
    let Some((&width, deeper)) = widths.split_first() else {
        return Choice {
            lead: notes.lead,
            best: None,
        };
    };
    let mut choice = Choice {
        lead: -f32::INFINITY,
        best: None,
    };
    for (cell, _) in notes.ranked().take(width) {
        let window = [-ceiling, -floor.max(choice.lead)];
        let lead = -look_ahead(nodes, &at.after(cell), deeper, window, stop, scratch).lead;
        let this = Choice {
            lead,
            best: Some(cell),
        };
        // A move whose replies were cut short looks better than it is.
        if stop() {
            return if choice.best.is_some() { choice } else { this };
        }
        if lead > choice.lead {
            choice = this;
        }
        if lead >= ceiling {
            break;
        }
    }
    choice
}
