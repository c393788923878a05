//! Measures the program against the project's speed and memory targets, beside plain one-thread solvers in the same run.
//!
//! `cargo bench --bench targets -- [--yardsticks FOLDER] [--only TEXT]`, where the folder holds the programs `hex`,
//! `bridge` and `pawns`. With `--features mpi` it measures ranks too. It needs GNU time.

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
    /// Only the parts whose names hold this: yardsticks, threads, sweep, lookups, checkpoints, ranks
    #[arg(long, default_value = "")]
    only: String,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
    megabytes: f64,
}

struct Bench<'a>(&'a Path);

impl Bench<'_> {
    /// Runs a shell command under GNU time, with the program as `$F`. `launcher` goes before `time`.
    fn cost(&self, launcher: &str, line: &str) -> Cost {
        let (log, started) = (self.0.join("time"), Instant::now());
        File::create(&log).unwrap();
        let script = format!("{launcher} /usr/bin/time -a -o time -f '%U %S %M' {line}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .env("F", PROGRAM)
            .env("FOREGONE_DIR", self.0)
            .current_dir(self.0);
        assert!(
            shell.stdout(Stdio::null()).status().unwrap().success(),
            "{script}"
        );
        let wall = started.elapsed().as_secs_f64();
        let numbers: Vec<f64> = std::fs::read_to_string(log)
            .unwrap()
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        let cpu = numbers
            .chunks(3)
            .map(|process| process[0] + process[1])
            .sum();
        Cost {
            wall,
            cpu,
            megabytes: numbers
                .chunks(3)
                .map(|process| process[2] / 1024.0)
                .fold(0.0, f64::max),
        }
    }

    /// The quickest of three runs of each launcher, solve and number of threads. They take turns, since a shared
    /// machine's speed drifts. Each table must be the published one.
    fn solves<const N: usize>(&self, jobs: [(&str, &str, usize); N]) -> [Cost; N] {
        let run = |(launcher, solve, threads): (&str, &str, usize)| {
            let cost = self.cost(
                launcher,
                &format!("$F solve {solve} --force --quiet --threads {threads}"),
            );
            let table = solve.split(" --checkpoint").next().unwrap();
            self.cost(
                "",
                &format!("$F verify {table} --json | grep -q '\"published\":true'"),
            );
            cost
        };
        let rounds = [(); 3].map(|()| jobs.map(run));
        std::array::from_fn(|job| {
            rounds
                .iter()
                .map(|round| round[job])
                .min_by(|a, b| a.wall.total_cmp(&b.wall))
                .unwrap()
        })
    }

    fn solve(&self, solve: &str, threads: usize) -> Cost {
        self.solves([("", solve, threads)])[0]
    }

    fn yardsticks(&self, folder: &Path) {
        for (game, yardstick, target) in [
            ("hex:6", "hex 6 6", 7),
            ("bridge:26", "bridge 26", 10),
            ("pawns:32", "pawns 32", 2),
        ] {
            let (theirs, ours) = (
                self.cost("", &format!("'{}'/{yardstick}", folder.display()))
                    .wall,
                self.solve(game, 2),
            );
            println!(
                "{game}: {:.2} s, {:.0} MiB; yardstick {theirs:.1} s; {:.1}x (target {target}x)",
                ours.wall,
                ours.megabytes,
                theirs / ours.wall
            );
        }
    }

    fn threads(&self) {
        for game in ["hex:6", "bridge:28"] {
            let [one, two] = self
                .solves([("", game, 1), ("", game, 2)])
                .map(|cost| cost.wall);
            println!(
                "{game}: {one:.2} s on 1 thread, {two:.2} s on 2; {:.2}x (target 1.6x)",
                one / two
            );
        }
    }

    fn sweep(&self) {
        println!(
            "hex:4 by sweep, with distance: {:.2} CPU s (target 2)",
            self.solve("hex:4 --method sweep --distance", 2).cpu
        );
        let Cost {
            wall, megabytes, ..
        } = self.solve("pawns:4x7", 2);
        println!("pawns:4x7: {wall:.2} s (target 15), {megabytes:.0} MiB (target 1024)");
    }

    fn lookups(&self) {
        self.cost("", "$F solve hex:6 --quiet");
        let export = self
            .cost(
                "",
                "$F export hex:6 --sample 1000000 --moves --quiet > sample.csv",
            )
            .wall;
        println!(
            "a million sampled positions of hex:6 with their moves: {export:.1} s (target 30)"
        );
        self.cost("", "$F export hex:6 --sample 300000 --unfinished --quiet | tail -n +2 | cut -d, -f2 > positions");

        let entry = Hex::<1>::new(6, 6, false).unwrap().entry();
        let text = std::fs::read_to_string(self.0.join("positions")).unwrap();
        let positions: Vec<_> = text
            .lines()
            .map(|line| entry.game().read(line).unwrap())
            .collect();
        let (path, started) = (
            self.0.join(
                entry
                    .erase()
                    .label(&Options::default())
                    .unwrap()
                    .file_name(),
            ),
            Instant::now(),
        );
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
        for threads in [1, 2] {
            let rate = positions.len() as f64
                / self
                    .cost(
                        "",
                        &format!("$F lookup hex:6 - --json --threads {threads} < positions"),
                    )
                    .wall;
            println!(
                "through lookup -, with all moves: {rate:.0} lines a second on {threads} threads (target 50000)"
            );
        }
        let hundred = self
            .cost(
                "",
                "sh -c 'for i in $(seq 100); do $F lookup hex:6 c3 d4; done'",
            )
            .wall;
        println!(
            "a whole lookup process: {:.1} ms (target 10)",
            10.0 * hundred
        );
    }

    /// A run is shorter than the default interval, so the cost of one checkpoint is found at a short one.
    fn checkpoints(&self) {
        for game in ["hex:6", "pawns:4x7"] {
            let [plain, saving] =
                ["10m", "1s"].map(|every| format!("{game} --checkpoint-every {every}"));
            let [plain, saving] = self
                .solves([("", &plain, 2), ("", &saving, 2)])
                .map(|cost| cost.wall);
            println!(
                "{game}: {plain:.2} s, and {saving:.2} s with a checkpoint every second; {:+.0}%",
                100.0 * (saving / plain - 1.0)
            );
        }
    }

    fn ranks(&self) {
        let mpirun = "mpirun -n 2 --bind-to none --oversubscribe --allow-run-as-root --host localhost:2 --mca btl self,vader";
        let [one, two] = self.solves([("", "pawns:4x7", 1), (mpirun, "pawns:4x7", 1)]);
        println!(
            "pawns:4x7: {:.2} s on one rank, {:.2} s on two; {:.2}x (target 1.5x)",
            one.wall,
            two.wall,
            one.wall / two.wall
        );
        println!(
            "  {:.0} MiB, and {:.0} MiB a rank; {:.2} (target 0.67)",
            one.megabytes,
            two.megabytes,
            two.megabytes / one.megabytes
        );
    }
}

fn main() {
    let (
        Arguments {
            yardsticks, only, ..
        },
        scratch,
    ) = (Arguments::parse(), tempfile::tempdir().unwrap());
    let bench = Bench(scratch.path());
    if let Some(folder) = yardsticks.filter(|_| "yardsticks".contains(&only)) {
        bench.yardsticks(&folder.canonicalize().unwrap());
    }
    let parts: [(&str, &dyn Fn()); 5] = [
        ("threads", &|| bench.threads()),
        ("sweep", &|| bench.sweep()),
        ("lookups", &|| bench.lookups()),
        ("checkpoints", &|| bench.checkpoints()),
        ("ranks", &|| bench.ranks()),
    ];
    let wanted = |name: &str| name.contains(&only) && (name != "ranks" || cfg!(feature = "mpi"));
    parts
        .into_iter()
        .filter(|(name, _)| wanted(name))
        .for_each(|(_, part)| part());
}
