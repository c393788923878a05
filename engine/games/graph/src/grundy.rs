//! Grundy values, by a depth-first search that keeps its own stack, since a path may be very long.
//!
//! A vertex has one if play from it must end, and can end only with the mover losing.

use foregone_core::rules::{Error, Notation, Result, text::quote};
use foregone_partizan::{Impartial, Workspace, mex, no_value};
use parking_lot::Mutex;

use super::rules::Graph;

const UNSEEN: u32 = u32::MAX;
const ON_PATH: u32 = u32::MAX - 1;

/// A vertex on the search's path, and how many of its moves have been followed.
struct Frame {
    vertex: u32,
    followed: u32,
}

/// The values so far of one graph's vertices. The list is empty until it is first needed.
#[derive(Default)]
struct Values(Mutex<Vec<u32>>);

impl Graph {
    /// Finds the values of all that follows from the path's one vertex. After a failure, `path` has
    /// the vertices that are still marked as on it.
    fn search(
        &self,
        path: &mut Vec<Frame>,
        values: &mut [u32],
        workspace: &Workspace,
    ) -> Result<()> {
        let root = path[0].vertex;
        let mut options = Vec::new();
        while let Some(frame) = path.last_mut() {
            workspace.check_stopped()?;
            let vertex = frame.vertex;
            values[vertex as usize] = ON_PATH;
            let moves = self.network.moves.of(vertex);
            if let Some(&next) = moves.get(frame.followed as usize) {
                frame.followed += 1;
                match values[next as usize] {
                    ON_PATH => return Err(self.loopy(root, next)),
                    UNSEEN => path.push(Frame {
                        vertex: next,
                        followed: 0,
                    }),
                    _ => {}
                }
                continue;
            }
            if moves.is_empty() && self.margin(vertex) >= 0 {
                return Err(self.not_normal(root, vertex));
            }
            options.clear();
            options.extend(moves.iter().map(|&next| values[next as usize]));
            values[vertex as usize] = mex(&options);
            path.pop();
        }
        Ok(())
    }

    fn loopy(&self, root: u32, repeated: u32) -> Error {
        let reason = format!(
            "it is loopy, since play can go round for ever through {}",
            quote(self.vertex(repeated))
        );
        no_value(&quote(self.vertex(root)), &reason)
    }

    fn not_normal(&self, root: u32, end: u32) -> Error {
        let result = if self.margin(end) == 0 { "tie" } else { "win" };
        let reason = format!(
            "play can end at {} in a {result} for the player who cannot move, and values add up \
             only when that player loses",
            quote(self.vertex(end))
        );
        no_value(&quote(self.vertex(root)), &reason)
    }
}

impl Impartial for Graph {
    fn grundy(&self, &vertex: &u32, workspace: &Workspace) -> Result<Option<u64>> {
        let known = workspace.memory::<Values>(&self.revision());
        let mut values = known.0.lock();
        if values.is_empty() {
            let count = self.network.names.len();
            let own_bytes = count * (size_of::<u32>() + size_of::<Frame>());
            workspace.reserve(self.network_bytes() + own_bytes)?;
            *values = vec![UNSEEN; count];
        }
        if values[vertex as usize] == UNSEEN {
            let mut path = vec![Frame {
                vertex,
                followed: 0,
            }];
            let searched = self.search(&mut path, &mut values, workspace);
            for frame in path {
                values[frame.vertex as usize] = UNSEEN;
            }
            searched?;
        }
        Ok(Some(values[vertex as usize].into()))
    }
}
