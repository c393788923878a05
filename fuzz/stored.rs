//! Tables and checkpoints as inputs. Checksums would turn nearly all bytes away at the door, so the
//! bytes are read as changes to one of the stored files of the tests, which is then written again
//! with checksums to match:
//!
//! ```text
//! input    | which file | change | change ...
//! change   | which section | where: 2 bytes | how | a byte |
//! ```

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    time::Duration,
};

use foregone::engine::{
    Catalog, Detail, Error, Folder, Job, Result, Table, entry::Filter, rules::Interruption,
    table::Writer,
};

/// Runs `work` on a job that is soon told to stop. To stop is not to refuse the input.
pub fn briefly(job: &Job, work: impl FnOnce(&Job) -> Result<()>) -> Result<()> {
    let job = &job.clone().with_progress(Arc::default());
    let (done, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let _ = waiting.recv_timeout(Duration::from_millis(50));
            job.progress().stop(Interruption::TimeLimit);
        });
        let _done = done;
        work(job).or_else(|error| {
            if matches!(error, Error::Stopped(_)) {
                Ok(())
            } else {
                Err(error)
            }
        })
    })
}

fn listed(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect();
    paths.sort();
    paths
}

/// The one of the repository's files that the input picks.
fn picked(folder: &str, extension: &str, input: &[u8]) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .find(|root| root.join(folder).exists())
        .unwrap();
    let mut paths = listed(&root.join(folder), extension);
    paths.swap_remove(usize::from(input.first().copied().unwrap_or(0)) % paths.len())
}

fn forge(file: &Table, input: &[u8], path: &Path) -> Result<()> {
    let mut sections = Vec::new();
    for (name, storage) in file.sections() {
        sections.push((name, storage, file.section(name)?.read_all()?));
    }
    for &[section, high, low, how, byte] in input.get(1..).unwrap_or_default().as_chunks().0 {
        let count = sections.len();
        let bytes = &mut sections[usize::from(section) % count].2;
        let Some(place) = usize::from(u16::from_be_bytes([high, low])).checked_rem(bytes.len())
        else {
            continue;
        };
        match how % 8 {
            0 => bytes.truncate(place),
            1 => bytes[place] ^= byte,
            2 => bytes[place..]
                .iter_mut()
                .take(8)
                .for_each(|old| *old = byte),
            3 => bytes.insert(place, b'0' + byte % 10),
            4 => bytes[place] = b'0' + byte % 10,
            _ => bytes[place] = byte,
        }
    }
    let mut writer = Writer::create(&path.with_extension("draft"), file.header().clone())?;
    for (name, storage, bytes) in sections {
        writer
            .section(name, storage)
            .and_then(|()| writer.write(&bytes))?;
    }
    writer.publish(path)
}

pub fn table(catalog: &Catalog, input: &[u8], job: &Job) -> Result<()> {
    let scratch = tempfile::tempdir().unwrap();
    let stored = Table::open(picked("engine/tests/formats", "fgt", input)).unwrap();
    let path = scratch.path().join("forged.fgt");
    let game = catalog.open(&stored.label().game).unwrap();
    // The bytes as they are try the container itself.
    fs::write(&path, input).unwrap();
    let _ = Table::open(&path).and_then(|table| table.verify());
    forge(&stored, input, &path)?;
    let book = game.book(vec![Table::open(&path)?])?;
    let mut filter = Filter::default();
    filter.sample = Some(5);
    filter.moves = true;
    briefly(job, |job| {
        let _ = book.lookup(&game.deal(0).unwrap_or_default(), Detail::Line);
        let _ = (
            book.covered(),
            book.statistics(job),
            book.export(&filter, job, |_| Ok(Vec::new()), |_| Ok(())),
        );
        book.check(job)
    })
}

/// Checksums cannot tell such a checkpoint from a true one, so the result may be wrong, but the run
/// must end in order.
pub fn checkpoint(catalog: &Catalog, input: &[u8], job: &Job) -> Result<()> {
    let scratch = tempfile::tempdir().unwrap();
    let is_in_parts = input.first().is_some_and(|&file| file >= 224);
    let stored = picked(
        if is_in_parts {
            "tests/checkpoints/in_parts"
        } else {
            "tests/checkpoints"
        },
        "work",
        input,
    );
    let folder = Folder::new(scratch.path());
    let work = scratch.path().join(stored.file_name().unwrap());
    fs::create_dir(&work).unwrap();
    for spilled in listed(&stored, "pack") {
        fs::copy(&spilled, work.join(spilled.file_name().unwrap())).unwrap();
    }
    let file = Table::open(&listed(&stored, "fgc")[0]).unwrap();
    forge(&file, input, &work.join(file.path().file_name().unwrap()))?;
    let game = catalog.open(&file.label().game).unwrap();
    let mut notes = Vec::new();
    briefly(job, |job| {
        let ended = match file.json::<Vec<String>>("questions") {
            Ok(open) => game
                .book(Vec::new())?
                .searcher(Some(&folder), job)?
                .prove(&open[0], false, job)
                .map(drop),
            Err(_) => folder.solve(&game, file.label(), job).map(drop),
        };
        notes = job.progress().take_notes();
        ended
    })?;
    // A checkpoint is refused with a note, and the run goes on without it.
    notes
        .into_iter()
        .find(|note| note.contains("starting again"))
        .map_or(Ok(()), |note| Err(Error::Input(note)))
}
