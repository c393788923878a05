//! A good move, quickly, where nothing can be proved: a shallow alpha-beta search over the network's opinion.

use foregone_core::methods::search::{Expansion, Provable};

use super::{
    Board, Cell, Position,
    connections::Goal,
    features::View,
    node::{Nodes, Scratch},
};

/// How many moves are tried at each ply. An even depth keeps the leaves' mover the same as the root's.
const WIDTHS: [usize; 4] = [8, 6, 4, 3];
/// Beyond any lead that the network gives.
const WON: f32 = 1e3;

/// A sound-looking move, winning if a few plies show a win. Once `stop` says yes, it goes by the moves that it
/// has looked at. `None` only if the game is over.
pub fn good_move<const W: usize>(
    board: &Board<W>,
    at: &Position<W>,
    stop: &dyn Fn() -> bool,
) -> Option<Cell> {
    if board.winner(at).is_some() {
        return None;
    }
    let (nodes, mut scratch) = (
        Nodes {
            board: board.clone(),
        },
        Scratch::default(),
    );
    let widths = if W <= 2 { &WIDTHS[..] } else { &WIDTHS[..2] };
    let (_, best) = look_ahead(
        &nodes,
        at,
        widths,
        [-f32::INFINITY, f32::INFINITY],
        stop,
        &mut scratch,
    );
    drop(scratch);
    best.or_else(|| busiest_cell(board, at))
}

/// For a game that is decided but not over: the key to a connection, or else the cell that carries most current.
fn busiest_cell<const W: usize>(board: &Board<W>, at: &Position<W>) -> Option<Cell> {
    let views = [at.mover, at.mover.other()].map(|colour| {
        let mut view = View::default();
        view.connections.search(board, at, colour, Goal::Threat);
        view.measure(board, board.empty(at));
        view
    });
    let current = |cell: Cell| {
        views
            .iter()
            .map(|view| view.circuit.flows[usize::from(cell)].through)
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

/// The mover's lead, within `[floor, ceiling]`, and the move that gives it.
fn look_ahead<const W: usize>(
    nodes: &Nodes<W>,
    at: &Position<W>,
    widths: &[usize],
    [floor, ceiling]: [f32; 2],
    stop: &dyn Fn() -> bool,
    scratch: &mut Scratch<W>,
) -> (f32, Option<Cell>) {
    let at = nodes.board.fill(at).position;
    let notes = match nodes.expand(&at, scratch) {
        // A result found with plies to spare is nearer, so the winner hurries and the loser delays.
        Expansion::Settled(proved) => {
            return (
                (WON + widths.len() as f32) * if proved.wins { 1.0 } else { -1.0 },
                proved.best,
            );
        }
        Expansion::Open(notes) => notes,
    };
    let Some((&width, deeper)) = widths.split_first() else {
        return (notes.lead, None);
    };
    let mut best = (-f32::INFINITY, None);
    for (cell, _) in notes.ranked().take(width) {
        let lead = -look_ahead(
            nodes,
            &at.after(cell),
            deeper,
            [-ceiling, -floor.max(best.0)],
            stop,
            scratch,
        )
        .0;
        // A move whose replies were cut short looks better than it is.
        if stop() {
            return if best.1.is_some() {
                best
            } else {
                (lead, Some(cell))
            };
        }
        if lead > best.0 {
            best = (lead, Some(cell));
        }
        if lead >= ceiling {
            break;
        }
    }
    best
}
