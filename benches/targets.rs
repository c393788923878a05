//! Measures the program against the project's speed and memory targets, beside plain one-thread
//! solvers in the same run.
//!
//! `cargo bench --bench targets -- [--yardsticks FOLDER] [--only TEXT]`, where the folder holds the
//! programs `hex`, `bridge` and `pawns`. With `--features mpi` it measures ranks too. It needs GNU
//! time.

mod common;

use std::{
    fs::File,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use clap::Parser;
use foregone::engine::{Options, Table, games::hex::Hex, rules::Notation};

use common::rounds::{self, Sample};

const PROGRAM: &str = env!("CARGO_BIN_EXE_foregone");

#[derive(Parser)]
struct Arguments {
    /// The folder of the yardstick programs
    #[arg(long)]
    yardsticks: Option<PathBuf>,
    /// Only the parts whose names contain this: yardsticks, threads, sweep, lookups, checkpoints,
    /// ranks
    #[arg(long, default_value = "")]
    only: String,
    /// How often to run each program
    #[arg(long, default_value_t = rounds::USUAL)]
    rounds: NonZeroUsize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// Two ranks that talk through shared memory, and look for no network.
const MPIRUN: &str = "mpirun -n 2 --bind-to none --oversubscribe --allow-run-as-root \
    --host localhost:2 --mca pml ob1 --mca btl self,vader";

/// What a command took.
#[derive(Clone, Copy)]
struct Cost {
    /// Seconds on the clock.
    wall: f64,
    /// CPU seconds, of all its processes together.
    cpu: f64,
    /// The peak resident memory of its largest process.
    megabytes: f64,
}

/// A solve to time.
#[derive(Clone, Copy)]
struct Solve<'a> {
    /// The command that starts the ranks, or nothing.
    launcher: &'a str,
    arguments: &'a str,
    threads: usize,
}

impl<'a> Solve<'a> {
    fn new(arguments: &'a str, threads: usize) -> Solve<'a> {
        Solve {
            launcher: "",
            arguments,
            threads,
        }
    }
}

struct Bench<'a> {
    scratch: &'a Path,
    rounds: NonZeroUsize,
}

impl Bench<'_> {
    /// Runs a shell command under GNU time, with the program as `$F`.
    fn run(&self, line: &str) -> Cost {
        self.launch("", line)
    }

    /// The same, with `launcher` before `time`.
    fn launch(&self, launcher: &str, line: &str) -> Cost {
        let log = self.scratch.join("time");
        let started = Instant::now();
        File::create(&log).unwrap();
        let script = format!("{launcher} /usr/bin/time -a -o time -f '%U %S %M' {line}");
        let status = Command::new("sh")
            .args(["-c", &script])
            .env("F", PROGRAM)
            .env("FOREGONE_DIR", self.scratch)
            .current_dir(self.scratch)
            .stdout(Stdio::null())
            .status()
            .unwrap();
        assert!(status.success(), "{script}");
        let mut cost = Cost {
            wall: started.elapsed().as_secs_f64(),
            cpu: 0.0,
            megabytes: 0.0,
        };
        let log = std::fs::read_to_string(log).unwrap();
        let numbers: Vec<f64> = log
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        for &[user, system, kibibytes] in numbers.as_chunks().0 {
            cost.cpu += user + system;
            cost.megabytes = cost.megabytes.max(kibibytes / 1024.0);
        }
        cost
    }

    /// Times a solve, whose table must be the published one.
    fn solve_once(
        &self,
        Solve {
            launcher,
            arguments,
            threads,
        }: Solve,
    ) -> Cost {
        let line = format!("$F solve {arguments} --force --quiet --threads {threads}");
        let cost = self.launch(launcher, &line);
        let table = arguments.split(" --checkpoint").next().unwrap();
        self.run(&format!(
            "$F verify {table} --json | grep -q '\"published\":true'"
        ));
        cost
    }

    fn measure<const N: usize>(&self, mut round: impl FnMut() -> [f64; N]) -> [Sample; N] {
        rounds::measure(self.rounds, || Ok(round())).unwrap()
    }

    fn yardsticks(&self, folder: &Path) {
        for (game, yardstick, target) in [
            ("hex:6", "hex 6 6", 7),
            ("bridge:26", "bridge 26", 10),
            ("pawns:32", "pawns 32", 2),
            ("connect4:5x6", "connect4 5 6 </dev/null", 7),
        ] {
            let [theirs, ours, megabytes] = self.measure(|| {
                let theirs = self.run(&format!("'{}'/{yardstick}", folder.display()));
                let ours = self.solve_once(Solve::new(game, 2));
                [theirs.wall, ours.wall, ours.megabytes]
            });
            println!(
                "{game}: {ours} s, {:.0} MiB; yardstick {theirs:.1} s; {:.1} times as fast \
                 (target {target})",
                megabytes.median(),
                theirs.over(&ours)
            );
        }
    }

    fn threads(&self) {
        for game in ["hex:6", "bridge:30"] {
            self.efficiency("two threads", Solve::new(game, 2));
        }
    }

    fn sweep(&self) {
        let [hex, pawns, megabytes] = self.measure(|| {
            let hex = self.solve_once(Solve::new("hex:4 --method sweep --distance", 2));
            let pawns = self.solve_once(Solve::new("pawns:4x7", 2));
            [hex.cpu, pawns.wall, pawns.megabytes]
        });
        println!("hex:4 by sweep, with distance: {hex} CPU s (target 2)");
        println!("pawns:4x7: {pawns} s (target 15), {megabytes:.0} MiB (target 1024)");
    }

    fn lookups(&self) {
        self.run("$F solve hex:6 --quiet");
        let export = "$F export hex:6 --sample 1000000 --moves --quiet > sample.csv";
        let [export] = self.measure(|| [self.run(export).wall]);
        println!(
            "a million sampled positions of hex:6 with their moves: {export:.1} s (target 30)"
        );
        self.run(
            "$F export hex:6 --sample 300000 --unfinished --quiet \
             | tail -n +2 | cut -d, -f2 > positions",
        );
        let count = self.library_lookups();
        for threads in [1, 2] {
            let line = format!("$F lookup hex:6 - --json --threads {threads} < positions");
            let [rate] = self.measure(|| [count as f64 / self.run(&line).wall]);
            println!(
                "through lookup -, with all moves: {rate:.0} lines a second \
                 on {threads} threads (target 50000)"
            );
        }
        let hundred = "sh -c 'for i in $(seq 100); do $F lookup hex:6 c3 d4; done'";
        let [each] = self.measure(|| [10.0 * self.run(hundred).wall]);
        println!("a whole lookup process: {each:.1} ms (target 10)");
    }

    /// Times the sampled positions through the library, and returns their number.
    fn library_lookups(&self) -> usize {
        let entry = Hex::<1>::new(6, 6, false).unwrap().entry();
        let text = std::fs::read_to_string(self.scratch.join("positions")).unwrap();
        let positions: Vec<_> = text
            .lines()
            .map(|line| entry.game().read(line).unwrap())
            .collect();
        let label = entry.erase().label(&Options::default()).unwrap();
        let path = self.scratch.join(label.file_name());
        let [millions, wins] = self.measure(|| {
            let started = Instant::now();
            let oracle = entry.oracle(vec![Table::open(&path).unwrap()]).unwrap();
            let wins = positions
                .iter()
                .filter(|at| oracle.value(at).unwrap().margin > 0)
                .count();
            let rate = positions.len() as f64 / started.elapsed().as_secs_f64();
            [rate / 1e6, wins as f64]
        });
        println!(
            "through the library: {millions} million a second on one thread (target 1); {} wins",
            wins.median()
        );
        positions.len()
    }

    /// These solves end before the default interval, so the cost of checkpoints is measured at a
    /// short one.
    fn checkpoints(&self) {
        for game in ["hex:6", "pawns:4x7"] {
            let seldom = format!("{game} --checkpoint-every 10m");
            let often = format!("{game} --checkpoint-every 1s");
            let [plain, saving] = self.measure(|| {
                [&seldom, &often].map(|solve| self.solve_once(Solve::new(solve, 2)).wall)
            });
            println!(
                "{game}: {plain} s, and {saving} s with a checkpoint every second; {} times as long",
                saving.over(&plain)
            );
        }
    }

    fn ranks(&self) {
        for game in ["pawns:4x7", "pawns:5x6"] {
            let split = Solve {
                launcher: MPIRUN,
                ..Solve::new(game, 1)
            };
            self.efficiency("two ranks", split);
        }
    }

    /// A solve on two cores against two separate solves at once, which show what the machine can give.
    fn efficiency(&self, cores: &str, split: Solve) {
        let game = split.arguments;
        let solve = format!("$F solve {game} --force --quiet --threads 1 --dir");
        let pair = format!("sh -c '{solve} a & {solve} b && wait $!'");
        let [apart, together, percent, whole, share] = self.measure(|| {
            let apart = self.run(&pair);
            let together = self.solve_once(split);
            let percent = 100.0 * apart.wall / (2.0 * together.wall);
            [
                apart.wall,
                together.wall,
                percent,
                apart.megabytes,
                together.megabytes,
            ]
        });
        println!(
            "{game}: {apart} s for two separate solves, {together} s for one on {cores}; \
             {percent:.0} per cent (target 90)"
        );
        println!(
            "  {:.0} MiB a process, against {:.0} MiB",
            share.median(),
            whole.median()
        );
    }
}

fn main() {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench {
        scratch: scratch.path(),
        rounds: arguments.rounds,
    };
    let is_wanted = |part: &str| part.contains(&arguments.only);
    if is_wanted("yardsticks")
        && let Some(folder) = &arguments.yardsticks
    {
        bench.yardsticks(&folder.canonicalize().unwrap());
    }
    if is_wanted("threads") {
        bench.threads();
    }
    if is_wanted("sweep") {
        bench.sweep();
    }
    if is_wanted("lookups") {
        bench.lookups();
    }
    if is_wanted("checkpoints") {
        bench.checkpoints();
    }
    if is_wanted("ranks") && cfg!(feature = "mpi") {
        bench.ranks();
    }
}
