//! Keeps a stopped search's results on disk, until every question that it left open has been answered.
//!
//! There is one checkpoint for each game, since a result serves any question. It is a file in the table format, so
//! damage is always seen, and it replaces the one before in one step, so searches that run at once do no harm.

use std::{collections::BTreeSet, fs, path::PathBuf};

use super::Folder;
use crate::{
    job::{Job, Task},
    methods::search::Proofs,
    rules::{Error, Notation, Result},
    table::{Header, Label, Storage, Table, Writer},
};

const FILE: &str = "proofs.fgc";
const QUESTIONS: &str = "questions";

pub struct Journal {
    folder: PathBuf,
    header: Header,
    /// The questions that were open when the work was saved, and still are.
    open: BTreeSet<String>,
    /// The SHA-256 of the checkpoint that was last read or written.
    last: Option<String>,
}

impl Journal {
    /// Gives `proofs` what was saved for this game, if anything was. A damaged checkpoint is noted, and gives nothing.
    pub fn resume<G: Notation>(folder: &Folder, game: &G, proofs: &dyn Proofs<G>, job: &Job) -> Journal {
        let label = Label { method: "search".into(), ..Label::of_game(game.name(), &game.revision()) };
        let folder = Task::folder_of(&folder.path_of(&label));
        let header = Header::new(label, game.revision(), proofs.encoding());
        let mut journal = Journal { folder, header, open: BTreeSet::new(), last: None };
        if journal.folder.join(FILE).exists() {
            job.watch().note(match journal.load(&|piece| proofs.restore(piece)) {
                Ok(()) => format!("{}: resuming from the results of a stopped search", game.name()),
                Err(error) => {
                    let _ = fs::remove_file(journal.folder.join(FILE));
                    format!("{}: the checkpoint {error}; starting again", game.name())
                }
            });
        }
        journal
    }

    fn load(&mut self, restore: &dyn Fn(&[u8]) -> Result<()>) -> Result<()> {
        let file = Table::open(self.folder.join(FILE))?;
        if *file.header() != self.header {
            return Err(file.damaged("it belongs to another search"));
        }
        file.verify()?;
        for (name, _) in file.sections().filter(|&(name, _)| name != QUESTIONS) {
            restore(&file.section(name)?.read_all()?).map_err(|cause| file.damaged(cause))?;
        }
        (self.open, self.last) = (file.json(QUESTIONS)?, Some(file.sha256().into()));
        Ok(())
    }

    /// Saves the results so far, and the open questions. If that fails, the earlier checkpoint is untouched.
    pub fn save<G: Notation>(&mut self, proofs: &dyn Proofs<G>) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(|cause| Error::io("create", &self.folder, &cause))?;
        let draft = self.folder.join(format!("{}-{:p}.draft", std::process::id(), self));
        let (mut writer, mut pieces) = (Writer::create(&draft, self.header.clone())?, 0);
        writer.json(QUESTIONS, &self.open)?;
        proofs.save(&mut |piece| {
            pieces += 1;
            writer.section(&format!("results-{pieces}"), Storage::Zstd)?;
            writer.write(&piece)
        })?;
        writer.publish(&self.folder.join(FILE))?;
        self.last = self.on_disk();
        Ok(())
    }

    fn on_disk(&self) -> Option<String> {
        Some(Table::open(self.folder.join(FILE)).ok()?.sha256().into())
    }

    /// Notes that a question is left without its answer.
    pub fn open(&mut self, question: &str) {
        self.open.insert(question.into());
    }

    /// Notes that a question has its answer.
    pub fn close(&mut self, question: &str) {
        self.open.remove(question);
    }
}

impl Drop for Journal {
    /// Work that no question needs only takes room. A checkpoint that another search has written since is left alone.
    fn drop(&mut self) {
        if self.open.is_empty() && self.last.is_some() && self.last == self.on_disk() {
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}
