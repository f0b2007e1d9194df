//! The paths that were written lately, by which a reader tells whether it saw half of a call's writes.
//!
//! The file is also a lock: it is held exclusively while writes are being made, and only then.
//! It starts with the position of its first path, and each path ends with a NUL.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::model::Revision;

/// Past this size the old paths are dropped. A reader that began before that is run again.
const MAX_BYTES: u64 = 1 << 20;

const HEADER_BYTES: u64 = size_of::<u64>() as u64;

/// How many bytes of paths have ever been logged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Position(u64);

/// The log, while its lock is held.
pub(crate) struct WriteLog(pub(super) File);

impl WriteLog {
    pub(crate) fn end(&self) -> io::Result<Position> {
        Ok(Position(self.start()? + self.length()?))
    }

    /// Notes a revision's paths, before any of them is written.
    pub(super) fn append(&self, revision: &Revision) -> io::Result<()> {
        if self.length()? > MAX_BYTES {
            self.0.write_all_at(&self.end()?.0.to_le_bytes(), 0)?;
            self.0.set_len(HEADER_BYTES)?;
        }
        let mut paths = Vec::new();
        for difference in &revision.differences {
            paths.extend_from_slice(difference.path.as_os_str().as_bytes());
            paths.push(0);
        }
        // In a new file this leaves a header of zeros.
        self.0.write_all_at(&paths, HEADER_BYTES + self.length()?)
    }

    /// The paths that were logged from a position on, unless they have been dropped.
    pub(crate) fn paths_since(&self, position: Position) -> io::Result<Option<BTreeSet<PathBuf>>> {
        let Some(skipped) = position.0.checked_sub(self.start()?) else { return Ok(None) };
        let mut bytes = vec![0; self.length()?.saturating_sub(skipped) as usize];
        self.0.read_exact_at(&mut bytes, HEADER_BYTES + skipped)?;
        let paths = bytes.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        Ok(Some(paths.map(|path| OsStr::from_bytes(path).into()).collect()))
    }

    fn start(&self) -> io::Result<u64> {
        let mut header = [0; HEADER_BYTES as usize];
        // A file that nobody has written yet has no header.
        self.0.read_at(&mut header, 0)?;
        Ok(u64::from_le_bytes(header))
    }

    fn length(&self) -> io::Result<u64> {
        Ok(self.0.metadata()?.len().saturating_sub(HEADER_BYTES))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Content, Difference};

    #[test]
    fn a_reader_learns_of_later_paths_or_that_they_are_forgotten() {
        let log = WriteLog(tempfile::tempfile().unwrap());
        let append = |path: &str| {
            let step = Difference { path: path.into(), old: Content::Absent, new: Content::Absent };
            let revision =
                Revision { draft: String::new(), differences: vec![step], is_reversal: false };
            log.append(&revision).unwrap();
            log.end().unwrap()
        };
        let early = append("/a");
        append("/b");
        assert_eq!(log.paths_since(early).unwrap(), Some(["/b".into()].into()));
        let late = append(&"c".repeat(MAX_BYTES as usize));
        append("/d");
        assert_eq!(log.paths_since(early).unwrap(), None);
        assert_eq!(log.paths_since(late).unwrap(), Some(["/d".into()].into()));
    }
}
