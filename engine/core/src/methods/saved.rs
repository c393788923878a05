//! Reads a large section of a checkpoint without holding the file in memory.

use std::path::PathBuf;

use crate::{job::Job, rules::Result, table::Table};

/// How many bytes are read through one map of the file.
const SLICE_BYTES: usize = 1 << 20;

/// A section of a checkpoint that has passed its checksums, and can now be loaded.
///
/// A page that is read through a map stays resident until the map is dropped, and a solver may
/// need the whole memory budget for the state that it is loading. So this reads each slice of the
/// section through a new map.
///
/// Call [`SavedSection::check`] inside [`Task::resume`](crate::job::Task::resume), where an older
/// checkpoint can still replace a damaged one. Load the section once that has returned.
pub struct SavedSection {
    path: PathBuf,
    name: String,
}

impl SavedSection {
    /// Reads the section with this name, to check that it is whole.
    pub fn check(file: &Table, name: &str) -> Result<SavedSection> {
        let section = SavedSection {
            path: file.path().into(),
            name: name.into(),
        };
        section.scan(&mut |_| {})?;
        Ok(section)
    }

    /// An empty list with room for so many items. Under a limit on address space, it fails as
    /// [`Job::allocate`] does unless there is also room to map the file.
    pub fn allocate<T>(&self, capacity: usize, what: &str, job: &Job) -> Result<Vec<T>> {
        let _map = Table::open(&self.path)?;
        job.allocate(capacity, what)
    }

    /// Gives the section's bytes in order. Every slice but the last has 2^20 bytes.
    pub fn scan(&self, each: &mut dyn FnMut(&[u8])) -> Result<()> {
        let mut start = 0;
        loop {
            let section = Table::open(&self.path)?.section(&self.name)?;
            let end = section.len().min(start + SLICE_BYTES);
            each(&section.read(start..end)?);
            if end == section.len() {
                return Ok(());
            }
            start = end;
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::{fs, path::Path};

    use super::*;
    use crate::{
        rules::Label,
        table::{Header, Storage, Writer},
    };

    /// The bytes that are resident in this process's maps of a file.
    fn resident_bytes(path: &Path) -> usize {
        let mut is_of_file = false;
        let mut bytes = 0;
        for line in fs::read_to_string("/proc/self/smaps").unwrap().lines() {
            if line.ends_with(path.to_str().unwrap()) {
                is_of_file = true;
            } else if is_of_file && let Some(size) = line.strip_prefix("Rss:") {
                let kilobytes: usize = size.trim_end_matches("kB").trim().parse().unwrap();
                bytes += kilobytes << 10;
                is_of_file = false;
            }
        }
        bytes
    }

    #[test]
    fn a_section_is_read_whole_but_is_never_resident_whole() {
        let length = 12 * SLICE_BYTES + 5;
        let mut contents = Vec::new();
        for slice in 0..=12 {
            contents.extend_from_slice(&vec![slice; SLICE_BYTES]);
        }
        contents.truncate(length);

        let folder = std::env::temp_dir().canonicalize().unwrap();
        let path = folder.join(format!("foregone-saved-{}.fgc", std::process::id()));
        let header = Header::new(Label::default(), "1".into(), "test/1");
        let mut out = Writer::create(&path.with_extension("draft"), header).unwrap();
        out.section("state", Storage::Raw).unwrap();
        out.write(&contents).unwrap();
        out.publish(&path).unwrap();

        // The file stays open, as it does while a task resumes.
        let file = Table::open(&path).unwrap();
        let section = SavedSection::check(&file, "state").unwrap();
        let mut read = Vec::new();
        let mut most_resident = 0;
        let scanned = section.scan(&mut |bytes| {
            read.extend_from_slice(bytes);
            most_resident = most_resident.max(resident_bytes(&path));
        });
        fs::remove_file(&path).unwrap();
        scanned.unwrap();
        assert!(read == contents);
        assert!(
            (1..length * 2 / 3).contains(&most_resident),
            "{most_resident}"
        );
    }
}
