//! The processes that `mpirun` or `srun` started. Only `world` knows of MPI.

#[cfg(any(feature = "mpi", test))]
mod cores;
#[cfg(feature = "mpi")]
mod world;

use std::sync::Arc;

use foregone_engine::{Error, Result, job::Peers};

/// Prints a failure that ends the program.
pub type Reporter = Box<dyn Fn(&Error) + Send + Sync>;

/// Ranks that can end their job together.
trait Group: Peers {
    fn supervise(
        self: Arc<Self>,
        report: Reporter,
        command: &mut dyn FnMut() -> Result<u8>,
    ) -> Result<u8>;
}

/// This process's membership of a group of ranks. Dropping it leaves the group.
pub struct Ranks {
    group: Arc<dyn Group>,
    on_this_machine: usize,
    cores: usize,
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
        is_one_of_several.then(Ranks::start).transpose()
    }

    #[cfg(feature = "mpi")]
    fn start() -> Result<Ranks> {
        let (universe, world) = world::World::start()?;
        let neighbours = world.share_on_this_machine(&cores::allowed())?;
        let available = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Ranks {
            group: Arc::new(world),
            on_this_machine: neighbours.len(),
            cores: cores::share(&cores::allowed(), &neighbours, available),
            _universe: universe,
        })
    }

    #[cfg(not(feature = "mpi"))]
    fn start() -> Result<Ranks> {
        Err(Error::Input(
            "this foregone was built without MPI; build it with --features mpi".into(),
        ))
    }

    pub fn peers(&self) -> Arc<dyn Peers> {
        self.group.clone()
    }

    pub fn is_first(&self) -> bool {
        self.group.rank() == 0
    }

    /// How many ranks run on this machine.
    pub fn on_this_machine(&self) -> usize {
        self.on_this_machine
    }

    /// This rank's share of the cores that it may run on.
    pub fn cores(&self) -> usize {
        self.cores
    }

    /// Runs a command, and waits for every rank to finish it. Rank 0 returns the outcome of the
    /// whole job. A rank that fails or panics while others work on gives the cause to `report`, and
    /// ends every process.
    pub fn supervise(
        &self,
        report: Reporter,
        mut command: impl FnMut() -> Result<u8>,
    ) -> Result<u8> {
        Arc::clone(&self.group).supervise(report, &mut command)
    }
}
