//! Measures how a sweep's work divides among ranks, and how much of it a change of ranks repeats.
//! The ranks are threads, and it counts CPU time and moves, so it needs no MPI and no spare cores.
//!
//! `cargo bench --bench ranks -- [GAME]`

use std::sync::{Arc, Barrier, Mutex};

use foregone::engine::{Catalog, Folder, Job, Options, job::Peers, rules::Interruption};

/// Between two exchanges, a rank works alone if all the others do less than this share of its work.
const ALONE: f64 = 0.25;

/// The CPU seconds of the calling thread.
#[allow(unsafe_code)]
fn thread_seconds() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the call only writes to `time`.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    time.tv_sec as f64 + 1e-9 * time.tv_nsec as f64
}

struct Network {
    barrier: Barrier,
    outboxes: Vec<Mutex<Vec<Vec<u8>>>>,
}

/// What one rank did.
#[derive(Clone, Default)]
struct Log {
    /// Its CPU seconds before each exchange, since the one before.
    spells: Vec<f64>,
    clock: f64,
    bytes_sent: usize,
}

struct Rank {
    rank: usize,
    network: Arc<Network>,
    /// A job of one thread.
    job: Job,
    /// The progress at which it stops.
    until: f64,
    log: Mutex<Log>,
}

impl Peers for Rank {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.network.outboxes.len()
    }

    fn exchange(&self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        let clock = || self.job.parallel(thread_seconds) + thread_seconds();
        let mut log = self.log.lock().unwrap();
        let spell = clock() - log.clock;
        log.spells.push(spell);
        log.bytes_sent += messages.iter().map(Vec::len).sum::<usize>() - messages[self.rank].len();
        if self.job.progress().status().fraction > self.until {
            self.job.progress().stop(Interruption::Interrupt);
        }

        let Network { barrier, outboxes } = &*self.network;
        *outboxes[self.rank].lock().unwrap() = messages;
        barrier.wait();
        let take = |sent: &Mutex<Vec<_>>| std::mem::take(&mut sent.lock().unwrap()[self.rank]);
        let received = outboxes.iter().map(take).collect();
        barrier.wait();
        log.clock = clock();
        received
    }
}

/// A solve, or the part of one before a stop.
#[derive(Default)]
struct Run {
    logs: Vec<Log>,
    /// The moves made forwards, and those looked up backwards.
    moves: u64,
    keys: u64,
    table: Option<Vec<u8>>,
}

impl Run {
    fn new(game: &str, folder: &Folder, ranks: usize, until: f64) -> Run {
        let game = Catalog::standard().open(game).unwrap();
        let mut options = Options::default();
        options.method = Some("sweep".into());
        let label = game.label(&options).unwrap();
        let network = Arc::new(Network {
            barrier: Barrier::new(ranks),
            outboxes: (0..ranks).map(|_| Mutex::default()).collect(),
        });
        let start = |rank| {
            Arc::new(Rank {
                rank,
                network: Arc::clone(&network),
                job: Job::new(Some(1)).unwrap(),
                until,
                log: Mutex::default(),
            })
        };
        let group: Vec<_> = (0..ranks).map(start).collect();
        std::thread::scope(|scope| {
            for rank in &group {
                let job = rank.job.clone().with_peers(Some(rank.clone()));
                let solve = |job: Job| drop(folder.solve(&game, &label, &job));
                scope.spawn(move || solve(job));
            }
        });
        let mut run = Run {
            table: std::fs::read(folder.path_of(&label)).ok(),
            ..Run::default()
        };
        for rank in group {
            let work = rank.job.progress().take_work();
            let count = |what| work.get(what).copied().unwrap_or(0);
            run.moves += count("moves") + count("probes");
            run.keys += count("keys");
            run.logs.push(rank.log.lock().unwrap().clone());
        }
        run
    }

    fn seconds(&self) -> f64 {
        self.logs.iter().flat_map(|log| &log.spells).sum()
    }

    fn describe(&self) -> String {
        let exchanges = self.logs[0].spells.len();
        let mut critical_path = 0.0;
        let mut alone = 0.0;
        for exchange in 0..exchanges {
            let spells = self.logs.iter().map(|log| log.spells[exchange]);
            let longest = spells.clone().fold(0.0, f64::max);
            critical_path += longest;
            if spells.sum::<f64>() - longest < ALONE * longest {
                alone += longest;
            }
        }
        let sent: usize = self.logs.iter().map(|log| log.bytes_sent).sum();
        format!(
            "{:.2} CPU s, {:.0} ns a key; {critical_path:.2} s on the critical path; {:.1}% on one \
             rank alone; {exchanges} exchanges, {:.1} bytes a key",
            self.seconds(),
            1e9 * self.seconds() / self.keys as f64,
            100.0 * alone / self.seconds(),
            sent as f64 / self.keys as f64
        )
    }
}

fn main() {
    let game = std::env::args().skip(1).find(|word| word != "--bench");
    let game = game.as_deref().unwrap_or("pawns:4x7");
    let scratch = tempfile::tempdir().unwrap();
    let folder = |name: &str| Folder::new(scratch.path().join(name));

    let one = Run::new(game, &folder("one"), 1, f64::MAX);
    println!("{game} on one rank: {:.2} CPU s", one.seconds());
    let two = Run::new(game, &folder("two"), 2, f64::MAX);
    println!("on two: {}", two.describe());
    assert!(one.table.is_some() && two.table == one.table);

    let legs = [(3, 0.3), (2, 0.7), (1, f64::MAX)];
    let legs = legs.map(|(ranks, until)| Run::new(game, &folder("legs"), ranks, until));
    assert!(legs[1].table.is_none() && legs[2].table == one.table);
    let moves: u64 = legs.iter().map(|leg| leg.moves).sum();
    let seconds: f64 = legs.iter().map(Run::seconds).sum();
    println!(
        "on three, then two, then one: {:.2}% of the moves repeated; {seconds:.2} CPU s",
        100.0 * (moves as f64 / one.moves as f64 - 1.0)
    );
}
