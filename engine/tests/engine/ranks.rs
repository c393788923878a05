//! A table's bytes do not depend on the ranks that build it, which here are threads of one process.

use std::{
    collections::BTreeSet,
    fs,
    sync::{
        Arc, Barrier, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use foregone_engine::{
    Error, Folder, Job, Result, Table,
    job::{Peers, Progress, Settings},
    rules::Interruption,
};
use rand::RngExt;

use crate::common::{Scratch, open, options, random};

/// What the ranks of one job share.
struct Network {
    barrier: Barrier,
    /// What each rank has sent, by the rank that it is for.
    outboxes: Vec<Mutex<Vec<Vec<u8>>>>,
}

struct Rank {
    rank: usize,
    network: Arc<Network>,
    progress: Arc<Progress>,
    /// The last rank is told to stop after so many exchanges.
    exchanges_left: AtomicUsize,
}

impl Peers for Rank {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.network.outboxes.len()
    }

    fn exchange(&self, messages: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        if self.rank == self.ranks() - 1 && self.exchanges_left.fetch_sub(1, Ordering::Relaxed) == 0
        {
            self.progress.stop(Interruption::Interrupt);
        }
        let Network { barrier, outboxes } = &*self.network;
        *outboxes[self.rank].lock().unwrap() = messages;
        barrier.wait();
        let received = outboxes
            .iter()
            .map(|sent| std::mem::take(&mut sent.lock().unwrap()[self.rank]))
            .collect();
        barrier.wait();
        received
    }
}

/// Runs `work` on so many ranks, of which the last is stopped after so many exchanges.
fn on_ranks_until<T: Send>(
    ranks: usize,
    exchanges: usize,
    work: impl Fn(Job) -> T + Sync,
) -> Vec<T> {
    let network = Arc::new(Network {
        barrier: Barrier::new(ranks),
        outboxes: (0..ranks).map(|_| Mutex::default()).collect(),
    });
    let work = &work;
    std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for rank in 0..ranks {
            let job = Job::new(Some(1 + rank % 2)).unwrap();
            let peers = Rank {
                rank,
                network: Arc::clone(&network),
                progress: Arc::clone(job.progress()),
                exchanges_left: exchanges.into(),
            };
            let job = job.with_peers(Some(Arc::new(peers)));
            threads.push(scope.spawn(move || work(job)));
        }
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

pub fn on_ranks<T: Send>(ranks: usize, work: impl Fn(Job) -> T + Sync) -> Vec<T> {
    on_ranks_until(ranks, usize::MAX, work)
}

fn solve(folder: &Folder, (name, words): (&str, &str), job: &Job) -> Result<Table> {
    let game = open(name);
    let label = game.label(&options(words))?;
    Ok(folder.solve(&game, &label, job)?.table)
}

/// Makes every tier take many rounds, as the tiers of a large game do.
fn in_small_steps(job: Job) -> Job {
    let settings = Settings::default().with("merge-batch", "1024");
    job.with_settings(settings.with("round", "1"))
}

fn bytes(table: &Table) -> Vec<u8> {
    fs::read(table.path()).unwrap()
}

fn unbroken((name, words): (&str, &str)) -> Vec<u8> {
    bytes(&Scratch::new().solve(name, words))
}

#[test]
fn every_rank_writes_its_part_of_the_same_bytes() {
    for (table, ranks) in [
        (("pawns:4x5", ""), 3),
        (("pawns:3", "sweep distance"), 5),
        (("hex:3x4", "sweep"), 2),
        (("pawns:6x5", "pieces=4"), 3),
        (("bridge:6", "sweep"), 4),
    ] {
        let scratch = Scratch::new();
        let tables = on_ranks(ranks, |job| {
            solve(&scratch.folder, table, &job.with_memory(53 << 20)).unwrap()
        });
        assert!(bytes(&tables[0]) == unbroken(table), "{table:?}");
    }
}

/// The numbers of ranks that have files in the folder of work.
fn ranks_with_files(scratch: &Scratch) -> BTreeSet<String> {
    let mut ranks = BTreeSet::new();
    for work in scratch.folder.unfinished().unwrap() {
        for file in fs::read_dir(work.path).unwrap() {
            let name = file.unwrap().file_name().into_string().unwrap();
            if let Some((_, rest)) = name.split_once("-of-") {
                ranks.insert(rest.split('.').next().unwrap().into());
            }
        }
    }
    ranks
}

#[test]
fn work_that_is_stopped_anywhere_resumes_on_any_ranks() {
    let mut random = random(20);
    for (table, step) in [
        (("pawns:4x5", "distance"), 300),
        (("pawns:6x5", "pieces=4"), 100),
    ] {
        let scratch = Scratch::new();
        let mut changes = 0;
        let mut exchanges = step;
        let mut activities = BTreeSet::new();
        let finished = loop {
            let ranks = random.random_range(1..=4);
            let mut runs = on_ranks_until(ranks, exchanges + random.random_range(0..step), |job| {
                let job = in_small_steps(job);
                let solved = solve(&scratch.folder, table, &job);
                (
                    solved,
                    job.progress().take_notes(),
                    job.progress().take_work(),
                )
            });
            let (solved, notes, work) = runs.swap_remove(0);
            assert!(
                !notes.iter().any(|note| note.contains("again")),
                "{notes:?}"
            );
            changes += usize::from(notes.iter().any(|note| note.contains("saved")));
            assert!(ranks_with_files(&scratch).len() <= 2);
            match solved {
                Ok(table) => break table,
                Err(error) => assert_eq!(error, Error::Stopped(Interruption::Interrupt)),
            }
            // Dealing takes exchanges too, and more of them as the work grows.
            if work.is_empty() {
                exchanges += step;
            }
            activities.extend(work.into_keys());
        };
        assert!(changes >= 3 && activities.contains("probes"), "{table:?}");
        assert!(bytes(&finished) == unbroken(table), "{table:?}");
        assert_eq!(fs::read_dir(scratch.folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn damage_to_the_newest_work_falls_back_on_that_of_other_ranks() {
    let scratch = Scratch::new();
    let table = ("pawns:4x5", "");
    for (ranks, exchanges) in [(3, 100), (2, 500)] {
        let runs = on_ranks_until(ranks, exchanges, |job| solve(&scratch.folder, table, &job));
        assert!(runs.iter().all(Result::is_err));
    }
    let work = scratch.folder.unfinished().unwrap().remove(0).path;
    fs::write(work.join("rank-1-of-2.2.fgc"), "cut").unwrap();
    assert!(bytes(&scratch.solve(table.0, table.1)) == unbroken(table));
    let notes = scratch.job.progress().take_notes();
    assert!(
        notes[0].contains("rank-1-of-2.2.fgc is damaged"),
        "{notes:?}"
    );
    assert!(
        notes[1].ends_with("checkpoint 1, which 3 ranks saved"),
        "{notes:?}"
    );
}

#[test]
fn when_one_rank_fails_all_do_and_say_why() {
    let table = ("pawns:4x4", "");
    let scratch = Scratch::new();
    let elsewhere = Scratch::new();
    let failure = |on_last_rank: &(dyn Fn(Job) -> Result<Table> + Sync)| {
        let mut runs = on_ranks(3, |job| match job.rank() {
            2 => on_last_rank(job),
            _ => solve(&scratch.folder, table, &job),
        });
        assert!(runs.iter().all(Result::is_err));
        runs.swap_remove(0).unwrap_err().to_string()
    };
    let starved = failure(&|job| solve(&scratch.folder, table, &job.with_memory(1)));
    assert!(starved.starts_with("rank 2: out of memory"), "{starved}");
    let apart = failure(&|job| solve(&elsewhere.folder, table, &job));
    assert!(apart.contains("on rank 2 is not the folder"), "{apart}");
    let other_game = failure(&|job| solve(&scratch.folder, ("pawns:4x3", ""), &job));
    assert!(other_game.contains("not solving the same"), "{other_game}");

    let small = elsewhere.solve("pawns:4x3", "");
    let label = open(table.0).label(&options("")).unwrap();
    fs::rename(small.path(), elsewhere.folder.path_of(&label)).unwrap();
    let misnamed = failure(&|job| solve(&elsewhere.folder, table, &job));
    assert!(misnamed.contains("is misnamed"), "{misnamed}");
}
