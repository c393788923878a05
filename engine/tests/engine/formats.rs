//! Tables of every format version and encoding must open, whole, in every later release. Add to
//! `tests/formats`, and never replace a file there.

use std::{collections::BTreeSet, fs};

use foregone_engine::{Folder, Job, Table, entry::Entry, games::pawns::Pawns};

use crate::common::open;

#[test]
fn stored_tables_still_open_and_pass_their_audit() {
    let folder = Folder::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats"));
    let job = Job::new(Some(1)).unwrap();
    let mut encodings = BTreeSet::new();
    for (path, label) in folder.files().unwrap() {
        let table = Table::open(path).unwrap();
        let label = label.unwrap();
        assert_eq!(label.contents, table.label().contents);
        assert!(label.contents.is_some() || label.game == table.label().game);
        let book = open(&table.label().game).book(vec![table.clone()]).unwrap();
        assert!(book.audit(&job).unwrap().exhaustive);
        encodings.insert(table.header().encoding.clone());
    }
    let known = "automaton/1 bitmaps/1 diagram/1 diagram/2 distances/1 heap-values/1 indexed-values/1 \
        numbered-values/1 proved/1 slide-patterns/1 sorted-keys/1";
    assert_eq!(Vec::from_iter(encodings).join(" "), known);
}

/// Only users' own games are searched by their text, so no command of ours resumes this one.
#[test]
fn a_stored_search_by_text_still_resumes() {
    let scratch = tempfile::tempdir().unwrap();
    let job = Job::new(Some(1)).unwrap();
    let work = scratch.path().join("pawns_4x4.search.work");
    fs::create_dir(&work).unwrap();
    let stored = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/formats/bounds-by-text.fgc"
    );
    fs::write(work.join("proofs.fgc"), fs::read(stored).unwrap()).unwrap();
    let book = Entry::new(Pawns::<u64>::new(4, 4).unwrap())
        .erase()
        .book(Vec::new())
        .unwrap();
    let [fresh, resumed] = [None, Some(&Folder::new(scratch.path()))].map(|folder| {
        book.searcher(folder, &job)
            .unwrap()
            .prove("", false, &job)
            .unwrap()
    });
    assert_eq!(resumed.verdict, fresh.verdict);
    assert!(2 * resumed.work.unwrap().expanded < fresh.work.unwrap().expanded);
}
