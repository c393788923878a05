//! Checkpoints of every encoding must resume in every later release. Add to `tests/checkpoints`, and never replace a
//! file there: each folder is the unfinished work of the command beside its name in `jobs.tsv`.

use std::{fs, path::Path};

use foregone::engine::{Table, table::Writer};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::common::{Sandbox, data};

/// A folder with this stored work in it.
fn with_work(name: &str) -> Sandbox {
    let (sandbox, stored) =
        (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checkpoints").join(name));
    fs::create_dir(sandbox.path().join(name)).unwrap();
    for file in fs::read_dir(stored).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), sandbox.path().join(name).join(file.file_name())).unwrap();
    }
    sandbox
}

fn jobs() -> Vec<[String; 3]> {
    data("../tests/checkpoints/jobs.tsv").into_iter().map(|row| row.try_into().unwrap()).collect()
}

#[test]
fn stored_checkpoints_still_resume() {
    for [folder, command, expected] in jobs() {
        let run = with_work(&folder).run(&format!("{command} --json")).exits(0, "resuming");
        let printed = &run.lines()[0];
        let score = printed.get("score").map_or(String::new(), |score| format!(":{score}"));
        let result = printed.get("sha256").unwrap_or(&printed["outcome"]).as_str().unwrap().to_owned() + &score;
        assert!(result == expected && !run.err.contains("again"), "{command}: {run:?}");
    }
}

/// Checksums cannot tell such a file from a true one, so the result may be wrong, but the program must end in order.
#[test]
fn nonsense_behind_valid_checksums_never_panics() {
    let (trials, mut random) =
        (std::env::var("TRIALS").map_or(8, |it| it.parse().unwrap()), ChaCha8Rng::seed_from_u64(7));
    let mut faults = Vec::new();
    for ([folder, command, _], trial) in jobs().iter().flat_map(|job| (0..trials).map(move |trial| (job, trial))) {
        let sandbox = with_work(folder);
        let path = sandbox.files("fgc").remove(0);
        let (file, draft) = (Table::open(&path).unwrap(), sandbox.path().join("draft"));
        let (sections, mut writer) =
            (file.sections().collect::<Vec<_>>(), Writer::create(&draft, file.header().clone()).unwrap());
        let victim = sections.choose(&mut random).unwrap().0;
        for &(name, storage) in &sections {
            let mut bytes = file.section(name).unwrap().read_all().unwrap();
            if name == victim && !bytes.is_empty() {
                let place = random.random_range(0..bytes.len());
                match trial % 8 {
                    0 => bytes.truncate(place),
                    1 => bytes[place..].iter_mut().take(8).for_each(|byte| *byte = 0xff),
                    2 | 3 => bytes[place] ^= 1 << random.random_range(0..8),
                    _ => bytes[place] = random.random(),
                }
            }
            writer.section(name, storage).and_then(|()| writer.write(&bytes)).unwrap();
        }
        writer.publish(&path).unwrap();
        let run = sandbox.run(&format!("{command} --time-limit 2s --memory 200M --threads 1"));
        faults.extend((!(0..=5).contains(&run.code)).then(|| format!("{command}, trial {trial}: {:.300}", run.err)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
