//! Measures the program against the project's speed and memory targets, beside plain one-thread
//! solvers in the same run.
//!
//! `cargo bench --bench targets -- [--yardsticks FOLDER] [--only TEXT]`, where the folder holds the
//! programs `hex`, `bridge` and `pawns`. With `--features mpi` it measures ranks too. It needs GNU
//! time.

use std::{
    fs::File,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use clap::Parser;
use foregone::engine::{Options, Table, games::hex::Hex, rules::Notation};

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

    /// The median of three runs of each solve. They take turns, since a shared machine's speed
    /// drifts.
    fn solves<const N: usize>(&self, solves: [Solve; N]) -> [Cost; N] {
        let rounds = [(); 3].map(|()| solves.map(|solve| self.solve_once(solve)));
        std::array::from_fn(|solve| {
            let mut costs = rounds.map(|round| round[solve]);
            costs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
            costs[1]
        })
    }

    fn solve(&self, arguments: &str, threads: usize) -> Cost {
        self.solves([Solve::new(arguments, threads)])[0]
    }

    fn yardsticks(&self, folder: &Path) {
        for (game, yardstick, target) in [
            ("hex:6", "hex 6 6", 7),
            ("bridge:26", "bridge 26", 10),
            ("pawns:32", "pawns 32", 2),
            ("connect4:5x6", "connect4 5 6 </dev/null", 7),
        ] {
            let theirs = self
                .run(&format!("'{}'/{yardstick}", folder.display()))
                .wall;
            let ours = self.solve(game, 2);
            println!(
                "{game}: {:.2} s, {:.0} MiB; yardstick {theirs:.1} s; {:.1}x (target {target}x)",
                ours.wall,
                ours.megabytes,
                theirs / ours.wall
            );
        }
    }

    fn threads(&self) {
        for game in ["hex:6", "bridge:30"] {
            self.efficiency("two threads", Solve::new(game, 2));
        }
    }

    fn sweep(&self) {
        let cpu = self.solve("hex:4 --method sweep --distance", 2).cpu;
        println!("hex:4 by sweep, with distance: {cpu:.2} CPU s (target 2)");
        let Cost {
            wall, megabytes, ..
        } = self.solve("pawns:4x7", 2);
        println!("pawns:4x7: {wall:.2} s (target 15), {megabytes:.0} MiB (target 1024)");
    }

    fn lookups(&self) {
        self.run("$F solve hex:6 --quiet");
        let export = self.run("$F export hex:6 --sample 1000000 --moves --quiet > sample.csv");
        println!(
            "a million sampled positions of hex:6 with their moves: {:.1} s (target 30)",
            export.wall
        );
        self.run(
            "$F export hex:6 --sample 300000 --unfinished --quiet \
             | tail -n +2 | cut -d, -f2 > positions",
        );
        let count = self.library_lookups();
        for threads in [1, 2] {
            let line = format!("$F lookup hex:6 - --json --threads {threads} < positions");
            let rate = count as f64 / self.run(&line).wall;
            println!(
                "through lookup -, with all moves: {rate:.0} lines a second \
                 on {threads} threads (target 50000)"
            );
        }
        let hundred = self.run("sh -c 'for i in $(seq 100); do $F lookup hex:6 c3 d4; done'");
        println!(
            "a whole lookup process: {:.1} ms (target 10)",
            10.0 * hundred.wall
        );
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
        let started = Instant::now();
        let oracle = entry.oracle(vec![Table::open(path).unwrap()]).unwrap();
        let wins = positions
            .iter()
            .filter(|at| oracle.value(at).unwrap().margin > 0)
            .count();
        let rate = positions.len() as f64 / started.elapsed().as_secs_f64();
        println!(
            "through the library: {:.2} million a second on one thread (target 1); {wins} wins",
            rate / 1e6
        );
        positions.len()
    }

    /// These solves end before the default interval, so the cost of checkpoints is measured at a
    /// short one.
    fn checkpoints(&self) {
        for game in ["hex:6", "pawns:4x7"] {
            let seldom = format!("{game} --checkpoint-every 10m");
            let often = format!("{game} --checkpoint-every 1s");
            let costs = self.solves([Solve::new(&seldom, 2), Solve::new(&often, 2)]);
            let [plain, saving] = costs.map(|cost| cost.wall);
            println!(
                "{game}: {plain:.2} s, and {saving:.2} s with a checkpoint every second; {:+.0}%",
                100.0 * (saving / plain - 1.0)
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
        let mut runs = [(); 3].map(|()| [self.run(&pair), self.solve_once(split)]);
        let efficiency = |[apart, together]: &[Cost; 2]| apart.wall / (2.0 * together.wall);
        runs.sort_by(|a, b| efficiency(a).total_cmp(&efficiency(b)));
        let [least, median, most] = runs.map(|run| 100.0 * efficiency(&run));
        let [apart, together] = runs[1];
        println!(
            "{game}: {:.2} s for two separate solves, {:.2} s for one on {cores}; \
             {median:.0}% ({least:.0} to {most:.0}; target 90%)",
            apart.wall, together.wall
        );
        println!(
            "  {:.0} MiB a process, against {:.0} MiB",
            together.megabytes, apart.megabytes
        );
    }
}

fn main() {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench {
        scratch: scratch.path(),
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
