//! The writer against a plain one, and packed reads against the bytes.

use std::{fs, path::PathBuf};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

use super::{
    Header, Storage, Table, Writer,
    format::{self, BLOCK_BYTES, Directory, Extent, Fingerprint, PRELUDE_BYTES},
    stage::Stage,
};
use crate::rules::{Error, Label};

fn pool(threads: usize) -> rayon::ThreadPool {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap()
}

fn header() -> Header {
    Header::new(Label::default(), "1".into(), "test/1")
}

fn scratch(name: &str) -> PathBuf {
    std::env::temp_dir().join(format!("table-{name}-{}.fgt", std::process::id()))
}

fn contents(length: usize) -> Vec<u8> {
    (0..length).map(|at| (at * at / 1009) as u8).collect()
}

/// The file as `docs/table-format.md` describes it, a block at a time.
fn plain_file(sections: &[(Storage, Vec<u8>)]) -> Vec<u8> {
    let mut file = vec![0; PRELUDE_BYTES];
    let mut fingerprint = Fingerprint::new(&header());
    let mut extents = Vec::new();
    for (number, (storage, bytes)) in sections.iter().enumerate() {
        let offset = file.len();
        let mut list = Vec::new();
        for block in bytes.chunks(BLOCK_BYTES) {
            let stored = match storage {
                Storage::Raw => block.to_vec(),
                Storage::Zstd => zstd::bulk::compress(block, 1).unwrap(),
            };
            file.extend(&stored);
            list.extend(crc32fast::hash(&stored).to_le_bytes());
            if *storage == Storage::Zstd {
                list.extend(((file.len() - offset) as u64).to_le_bytes());
            }
        }
        let extent = Extent {
            name: number.to_string(),
            storage: *storage,
            offset: offset as u64,
            stored: (file.len() - offset) as u64,
            length: bytes.len() as u64,
        };
        file.extend(list);
        fingerprint.contents(bytes);
        fingerprint.end_section(&extent);
        extents.push(extent);
    }
    let directory = Directory {
        header: header(),
        sections: extents,
        sha256: fingerprint.finish(),
    };
    let directory = serde_json::to_vec(&directory).unwrap();
    file.extend(&directory);
    let prelude = format::prelude(&directory, file.len() as u64);
    file[..PRELUDE_BYTES].copy_from_slice(&prelude);
    file
}

#[test]
fn the_file_is_the_same_however_its_bytes_come() {
    let sections = [
        (Storage::Raw, contents(2_500_001)),
        (Storage::Zstd, contents(0)),
        (Storage::Zstd, contents(1_200_000)),
        (Storage::Raw, contents(2 * BLOCK_BYTES)),
        (Storage::Raw, contents(0)),
    ];
    let expected = plain_file(&sections);
    let path = scratch("pieces");
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for threads in [1, 2, 3] {
        let write = || {
            let mut out = Writer::create(&path.with_extension("draft"), header())?;
            for (number, (storage, bytes)) in sections.iter().enumerate() {
                out.section(&number.to_string(), *storage)?;
                let mut rest = &bytes[..];
                while !rest.is_empty() {
                    let most = [9, 5000, 1_200_000][random.random_range(0..3)];
                    let length = random.random_range(0..=most).min(rest.len());
                    let piece = rest.split_off(..length).unwrap();
                    if random.random() {
                        out.write(piece)?;
                    } else {
                        out.hand_over(piece.to_vec())?;
                    }
                }
            }
            out.publish(&path)
        };
        pool(threads).install(write).unwrap();
        assert!(fs::read(&path).unwrap() == expected, "{threads} threads");
    }
    fs::remove_file(path).unwrap();
}

#[test]
fn a_writer_that_is_dropped_leaves_no_file() {
    let draft = scratch("dropped");
    pool(2).install(|| {
        let mut out = Writer::create(&draft, header()).unwrap();
        out.section("0", Storage::Raw).unwrap();
        out.hand_over(vec![0; 1 << 20]).unwrap();
    });
    assert!(!draft.exists());
}

#[test]
fn a_step_that_fails_on_its_own_thread_fails_the_stage() {
    let full = || Error::Failed("the disk is full".into());
    let mut stage = Stage::new(());
    stage.detach();
    stage.run(move |()| Err(full())).unwrap();
    let _ = stage.run(|()| Ok(()));
    assert_eq!(stage.finish(), Err(full()));
}

#[test]
fn a_packed_read_checks_every_block_that_it_touches() {
    let bytes = contents(2 * BLOCK_BYTES + 5);
    let mut file = plain_file(&[(Storage::Raw, bytes.clone())]);
    let path = scratch("packed");
    fs::write(&path, &file).unwrap();
    let section = Table::open(&path).unwrap().section("0").unwrap();
    for offset in 0..bytes.len() {
        let expected = format::read_number(&bytes[offset..bytes.len().min(offset + 8)]);
        assert_eq!(section.u64_at(offset), Ok(expected));
    }
    assert!(section.u64_at(bytes.len()).is_err());
    assert!(section.u64_at(usize::MAX).is_err());
    drop(section);

    file[PRELUDE_BYTES + BLOCK_BYTES + 100] ^= 1;
    fs::write(&path, &file).unwrap();
    let section = Table::open(&path).unwrap().section("0").unwrap();
    for offset in 0..bytes.len() {
        let touches_damage = (BLOCK_BYTES - 7..2 * BLOCK_BYTES).contains(&offset);
        assert_eq!(section.u64_at(offset).is_err(), touches_damage);
    }
    drop(section);
    fs::remove_file(path).unwrap();
}
