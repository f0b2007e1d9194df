//! The file that keeps what is pruned, as lines of JSON.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{self, Path, PathBuf};

use serde::Serialize;

use crate::model::{Error, LogEntry, Result};
use crate::store::Archive;

/// With no file, nothing is kept.
pub(crate) struct ArchiveFile(Option<(PathBuf, BufWriter<File>)>);

impl ArchiveFile {
    /// A file that is there already is added to. Only its owner can read a new one.
    pub(crate) fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self(None)) };
        let open = || {
            let file = File::options().append(true).create(true).mode(0o600).open(path)?;
            // A new name must outlast a power cut too.
            File::open(path::absolute(path)?.with_file_name(""))?.sync_all()?;
            Ok(file)
        };
        let file = open().map_err(Error::cannot("write the archive", path))?;
        Ok(Self(Some((path.to_owned(), BufWriter::new(file)))))
    }

    pub(crate) fn write_line(&mut self, record: &impl Serialize) -> Result<()> {
        self.with_file(|file| {
            serde_json::to_writer(&mut *file, record)?;
            writeln!(file)
        })
    }

    fn with_file(
        &mut self,
        act: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let Some((path, file)) = &mut self.0 else { return Ok(()) };
        act(file).map_err(Error::cannot("write the archive", path))
    }
}

impl Archive for ArchiveFile {
    fn add(&mut self, entry: &LogEntry) -> Result<()> {
        self.write_line(entry)
    }

    fn sync(&mut self) -> Result<()> {
        self.with_file(|file| {
            file.flush()?;
            file.get_ref().sync_all()
        })
    }
}
