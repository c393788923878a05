//! The processes that `mpirun` started. This is the only code that knows of MPI.

use std::sync::Arc;

use foregone_engine::{Result, job::Peers};

/// This process's membership of a group of ranks. Dropping it leaves the group.
pub struct Ranks {
    peers: Arc<dyn Peers>,
    on_this_machine: usize,
    #[cfg(feature = "mpi")]
    _universe: mpi::environment::Universe,
}

impl Ranks {
    /// Joins the group, if a launcher started this process as one of several.
    pub fn join() -> Result<Option<Ranks>> {
        // Starting MPI takes a good part of a second, so a process on its own does not.
        let number = |name| std::env::var(name).ok()?.parse::<usize>().ok();
        let size = number("OMPI_COMM_WORLD_SIZE").or_else(|| number("PMI_SIZE"));
        let is_one_of_several = match size {
            Some(size) => size > 1,
            None => cfg!(feature = "mpi") && number("PMIX_RANK").is_some(),
        };
        if is_one_of_several {
            Ok(Some(transport::start()?))
        } else {
            Ok(None)
        }
    }

    pub fn peers(&self) -> Arc<dyn Peers> {
        Arc::clone(&self.peers)
    }

    pub fn is_first(&self) -> bool {
        self.peers.rank() == 0
    }

    /// How many ranks run on this machine.
    pub fn on_this_machine(&self) -> usize {
        self.on_this_machine
    }
}

#[cfg(not(feature = "mpi"))]
mod transport {
    use foregone_engine::{Error, Result};

    pub fn start() -> Result<super::Ranks> {
        Err(Error::Input(
            "this foregone was built without MPI; build it with --features mpi".into(),
        ))
    }
}

#[cfg(feature = "mpi")]
mod transport {
    use foregone_engine::{Error, Result, job::Peers};
    use mpi::{Threading, topology::SimpleCommunicator, traits::*};

    /// MPI counts elements in an `i32`.
    const MAX_MESSAGE_BYTES: usize = 1 << 30;

    struct World {
        rank: usize,
        ranks: usize,
    }

    pub fn start() -> Result<super::Ranks> {
        let started = mpi::initialize_with_threading(Threading::Funneled)
            .filter(|(_, level)| *level >= Threading::Funneled);
        let (universe, _) =
            started.ok_or_else(|| Error::Failed("cannot start MPI with threads".into()))?;
        let world = universe.world();
        let peers = std::sync::Arc::new(World {
            rank: world.rank() as usize,
            ranks: world.size() as usize,
        });
        Ok(super::Ranks {
            peers,
            on_this_machine: world.split_shared(0).size() as usize,
            _universe: universe,
        })
    }

    impl Peers for World {
        fn rank(&self) -> usize {
            self.rank
        }

        fn ranks(&self) -> usize {
            self.ranks
        }

        fn exchange(&self, mut messages: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
            let world = SimpleCommunicator::world();
            let own = std::mem::take(&mut messages[self.rank]);
            let sending: Vec<u64> = messages
                .iter()
                .map(|message| message.len() as u64)
                .collect();
            let mut receiving = vec![0u64; self.ranks];
            world.all_to_all_into(&sending[..], &mut receiving[..]);
            let mut received: Vec<Vec<u8>> = receiving
                .iter()
                .map(|&length| vec![0; length as usize])
                .collect();
            mpi::request::scope(|scope| {
                let mut requests = Vec::new();
                for (rank, (incoming, outgoing)) in (0..).zip(received.iter_mut().zip(&messages)) {
                    let peer = world.process_at_rank(rank);
                    for part in incoming.chunks_mut(MAX_MESSAGE_BYTES) {
                        requests.push(peer.immediate_receive_into(scope, part));
                    }
                    for part in outgoing.chunks(MAX_MESSAGE_BYTES) {
                        requests.push(peer.immediate_send(scope, part));
                    }
                }
                for request in requests {
                    request.wait_without_status();
                }
            });
            received[self.rank] = own;
            received
        }
    }
}
