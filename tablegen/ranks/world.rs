//! The ranks of an MPI job: how they exchange messages, and how they end.
//!
//! Every exchange starts with the lengths of its messages. A rank that leaves sends a mark in their
//! place, so the others always learn of it. If all leave together, rank 0 reports any failure.
//! Otherwise the rank that left reports its own, and aborts the job.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Once, OnceLock},
    thread,
    time::{Duration, Instant},
};

use foregone_engine::{
    Error, Result,
    job::{Peers, decode, encode},
};
use mpi::{Threading, environment::Universe, topology::SimpleCommunicator, traits::*};
use serde::{Serialize, de::DeserializeOwned};

use super::{Group, Reporter};

/// MPI counts elements in an `i32`.
const MAX_MESSAGE_BYTES: usize = 1 << 30;
/// In place of a length: the rank has finished its command, or has failed in it.
const FINISHED: u64 = u64::MAX - 1;
const FAILED: u64 = u64::MAX;

/// How long a rank whose command has failed waits for the others, which may be failing alike.
const LEAVING_PATIENCE: Duration = Duration::from_secs(2);
/// How long a rank whose solve has failed waits for the others to hear of it. If they do, the job
/// can go on to its next solve.
const SOLVING_PATIENCE: Duration = Duration::from_secs(5);
/// Higher ranks wait up to this much longer, so that only one reports.
const STAGGER: Duration = Duration::from_secs(1);
/// How long a rank waits to be ended by another, before it ends the job itself.
const ABORT_PATIENCE: Duration = Duration::from_secs(5);
/// A rank that has waited this long for the others starts to sleep between its looks.
const SPIN: Duration = Duration::from_millis(1);
const LONGEST_SLEEP: Duration = Duration::from_millis(2);

pub struct World {
    rank: usize,
    /// The machine of each rank.
    hosts: Vec<String>,
    report: OnceLock<Reporter>,
    reported: Once,
}

/// A failure of this rank, and how long it may wait for the others.
#[derive(Clone, Copy)]
struct Urgency<'a> {
    failure: &'a Error,
    patience: Duration,
}

impl World {
    pub fn start() -> Result<(Universe, World)> {
        let started = mpi::initialize_with_threading(Threading::Funneled)
            .filter(|(_, level)| *level >= Threading::Funneled);
        let (universe, _) =
            started.ok_or_else(|| Error::Failed("cannot start MPI with threads".into()))?;
        let mut world = World {
            rank: universe.world().rank() as usize,
            hosts: vec![String::new(); universe.world().size() as usize],
            report: OnceLock::new(),
            reported: Once::new(),
        };
        world.hosts = world.share(&mpi::environment::processor_name().unwrap_or_default())?;
        Ok((universe, world))
    }

    fn share<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<T>> {
        let messages = self.exchange(vec![encode(value)?; self.ranks()]);
        messages.iter().map(|message| decode(message)).collect()
    }

    /// Tells every rank `value`, and returns what the ranks on this machine said.
    pub fn share_on_this_machine<T>(&self, value: &T) -> Result<Vec<T>>
    where
        T: Serialize + DeserializeOwned + Clone,
    {
        let machine = SimpleCommunicator::world().split_shared(0);
        let mut neighbours = vec![0u64; machine.size() as usize];
        machine.all_gather_into(&(self.rank as u64), &mut neighbours[..]);
        let all = self.share(value)?;
        let value_of = |&rank: &u64| all[rank as usize].clone();
        Ok(neighbours.iter().map(value_of).collect())
    }

    /// Sends each rank a number, and returns the number that each sent here. MPI's own waits keep
    /// a core busy, which a rank that is waiting for hours should leave to the others.
    fn swap_numbers(&self, sending: &[u64], urgency: Option<Urgency>) -> Vec<u64> {
        let world = SimpleCommunicator::world();
        let stagger = STAGGER.mul_f64(self.rank as f64 / self.ranks() as f64);
        let started = Instant::now();
        let mut received = vec![0u64; self.ranks()];
        mpi::request::scope(|scope| {
            let mut request = world.immediate_all_to_all_into(scope, sending, &mut received[..]);
            while let Err(unfinished) = request.test() {
                request = unfinished;
                let waited = started.elapsed();
                if let Some(Urgency { failure, patience }) = urgency
                    && waited > patience + stagger
                {
                    self.abort(failure);
                }
                if waited < SPIN {
                    thread::yield_now();
                } else {
                    thread::sleep((waited / 32).min(LONGEST_SLEEP));
                }
            }
        });
        received
    }

    fn swap_messages(&self, mut messages: Vec<Vec<u8>>, urgency: Option<Urgency>) -> Vec<Vec<u8>> {
        let world = SimpleCommunicator::world();
        let own = std::mem::take(&mut messages[self.rank]);
        let sending: Vec<u64> = messages.iter().map(|bytes| bytes.len() as u64).collect();
        let lengths = self.swap_numbers(&sending, urgency);
        if lengths.iter().any(|&length| length >= FINISHED) {
            self.await_abort();
        }
        let room = |&length: &u64| vec![0; length as usize];
        let mut received: Vec<Vec<u8>> = lengths.iter().map(room).collect();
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
            // Every rank is here by now, and the bytes move only while MPI is asked about them.
            for mut request in requests {
                while let Err(unfinished) = request.test() {
                    request = unfinished;
                    thread::yield_now();
                }
            }
        });
        received[self.rank] = own;
        received
    }

    /// Waits for the other ranks to finish their commands too.
    fn leave(&self, outcome: Result<u8>) -> Result<u8> {
        let failure = outcome.as_ref().err();
        let urgency = failure.map(|failure| Urgency {
            failure,
            patience: LEAVING_PATIENCE,
        });
        let mark = if failure.is_some() { FAILED } else { FINISHED };
        let marks = self.swap_numbers(&vec![mark; self.ranks()], urgency);
        if marks.iter().any(|&mark| mark < FINISHED) {
            let first_with = |wanted| marks.iter().position(|&mark| mark == wanted);
            if first_with(FAILED).or(first_with(FINISHED)) != Some(self.rank) {
                self.await_abort();
            }
            self.abort(
                failure.unwrap_or(&Error::Input(
                    "it has finished while other ranks have not; give every rank the same command \
                 and the same files"
                        .into(),
                )),
            );
        }
        let failures = self.share(&failure.cloned())?;
        if self.rank > 0 {
            return Ok(0);
        }
        let code = outcome?;
        for (rank, failure) in failures.into_iter().enumerate() {
            if let Some(failure) = failure {
                return Err(failure.on_peer(self.name(rank)));
            }
        }
        Ok(code)
    }

    /// Prints the first failure of this rank.
    fn report(&self, failure: &Error) {
        if let Some(report) = self.report.get() {
            let failure = failure.clone().on_peer(self.name(self.rank));
            self.reported.call_once(|| report(&failure));
        }
    }

    /// Ends every process of the job.
    fn abort(&self, failure: &Error) -> ! {
        self.report(failure);
        SimpleCommunicator::world().abort(failure.code().into())
    }

    fn await_abort(&self) -> ! {
        thread::sleep(ABORT_PATIENCE);
        self.abort(&Error::Failed("another rank has left the job".into()))
    }

    /// Reports a panic on any thread. Only the main thread may call MPI, so if the panic does not
    /// soon reach it, the process exits, and the launcher ends the others.
    fn end_at_any_panic(self: Arc<World>) {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            print(panic);
            let cause = panic.payload_as_str().unwrap_or("no cause was given");
            self.report(&Error::Failed(format!("it panicked: {cause}")));
            let _ = thread::Builder::new().spawn(|| {
                thread::sleep(LEAVING_PATIENCE);
                std::process::exit(1);
            });
        }));
    }
}

impl Group for World {
    fn supervise(
        self: Arc<World>,
        report: Reporter,
        command: &mut dyn FnMut() -> Result<u8>,
    ) -> Result<u8> {
        let _ = self.report.set(report);
        Arc::clone(&self).end_at_any_panic();
        match panic::catch_unwind(AssertUnwindSafe(command)) {
            Ok(outcome) => self.leave(outcome),
            Err(_) => self.abort(&Error::Failed("it panicked".into())),
        }
    }
}

impl Peers for World {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.hosts.len()
    }

    fn exchange(&self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        self.swap_messages(messages, None)
    }

    fn announce(&self, failure: &Error, messages: Vec<Vec<u8>>) {
        // After a stop, the others may take long to save their work.
        let is_stop = matches!(failure.root(), Error::Stopped(_));
        let urgency = (!is_stop).then_some(Urgency {
            failure,
            patience: SOLVING_PATIENCE,
        });
        self.swap_messages(messages, urgency);
    }

    fn name(&self, rank: usize) -> String {
        format!("rank {rank} on {}", self.hosts[rank])
    }
}
