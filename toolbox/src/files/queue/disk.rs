//! The queue of one machine, in a folder beside the store.
//!
//! Each call that can change something joins one queue with all of its claims at once, and waits for
//! those before it whose claims conflict with its own. Nobody waits for a later one, so there is no
//! deadlock, and nobody is passed over.
//!
//! Invariant: a place in the queue is a file that its holder has locked, so the system gives it up when
//! that process dies.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use super::Claim;
use crate::files::beside::beside;
use crate::files::lock::{self, Sharing};
use crate::model::{Error, Patience, Result};

/// The queue of one toolbox.
pub(crate) struct DiskQueue {
    folder: PathBuf,
    patience: Patience,
}

/// A place at the head of the queue, for some claims. It is given up when it is dropped.
#[must_use]
pub(crate) struct Place {
    path: PathBuf,
    _locked: File,
}

impl DiskQueue {
    pub(super) fn new(store_file: &Path, patience: Patience) -> Self {
        Self { folder: beside(store_file, "queue"), patience }
    }

    /// Waits until nobody who came earlier has a claim that conflicts with these.
    pub(super) fn join(&self, claims: &[Claim]) -> Result<Place> {
        let entrance = self.lock_entrance()?;
        let ahead = self.conflicting_tickets(claims).map_err(self.failed())?;
        let ticket = self.issue_ticket(claims).map_err(self.failed())?;
        drop(entrance);

        for path in ahead {
            // Its holder may have left since.
            if let Some(file) = open_if_there(&path).map_err(self.failed())? {
                lock::wait(file, &path, Sharing::Shared, &self.patience)?;
            }
        }
        Ok(ticket)
    }

    /// Whether a living process holds this claim, or waits for it.
    pub(super) fn is_claimed(&self, claim: Claim) -> Result<bool> {
        let _entrance = self.lock_entrance()?;
        Ok(!self.conflicting_tickets(&[claim]).map_err(self.failed())?.is_empty())
    }

    /// Only one at a time looks at the queue or joins it, so each sees all who came before.
    fn lock_entrance(&self) -> Result<File> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)
            .map_err(self.failed())?;
        let folder = File::open(&self.folder).map_err(self.failed())?;
        lock::wait(folder, &self.folder, Sharing::Exclusive, &self.patience)
    }

    fn conflicting_tickets(&self, claims: &[Claim]) -> io::Result<Vec<PathBuf>> {
        let mut conflicting = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            let Some(file) = open_if_there(&path)? else { continue };
            if lock::try_lock(&file, Sharing::Shared)? {
                // Its holder has died, or is removing it just now.
                _ = fs::remove_file(&path);
                continue;
            }
            // Claims that another release wrote may not be readable, and may then conflict with any.
            let held = rmp_serde::from_read::<_, Vec<Claim>>(BufReader::new(file));
            let conflicts = |held: &Claim| claims.iter().any(|claim| claim.conflicts_with(held));
            if !held.is_ok_and(|held| !held.iter().any(conflicts)) {
                conflicting.push(path);
            }
        }
        Ok(conflicting)
    }

    fn issue_ticket(&self, claims: &[Claim]) -> io::Result<Place> {
        let name = format!("{:016x}", getrandom::u64().map_err(io::Error::other)?);
        let path = self.folder.join(name);
        let mut file = lock::open(&path)?;
        file.lock()?;
        file.write_all(&rmp_serde::to_vec(claims).map_err(io::Error::other)?)?;
        Ok(Place { path, _locked: file })
    }

    fn failed(&self) -> impl Fn(io::Error) -> Error {
        Error::cannot("lock", &self.folder)
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        // If this fails, the next to join finds the file unlocked and removes it.
        _ = fs::remove_file(&self.path);
    }
}

fn open_if_there(path: &Path) -> io::Result<Option<File>> {
    match File::open(path) {
        Ok(file) => Ok(Some(file)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use synsema_bytecode::capability::Footprint;
    use tempfile::TempDir;

    use super::*;

    fn queue(state: &TempDir) -> DiskQueue {
        DiskQueue::new(&state.path().join("store"), Patience::of(Duration::ZERO))
    }

    #[test]
    fn only_claims_that_conflict_wait() {
        let state = TempDir::new().unwrap();
        let read = |path| Claim::Read(Footprint::of_path(path));
        let write = |path| Claim::Write(Footprint::of_path(path));
        let plan = |id: &str| Claim::of_plan(&id.into());
        for (held, waits, passes) in [
            (write("/data/a"), write("/data"), write("/data/b")),
            (write("/data/a"), read("/data/a"), plan("a")),
            (read("/data/a"), write("/data/a"), read("/data/a")),
            (plan("a"), plan("a"), plan("b")),
        ] {
            let waits = [waits];
            let ticket = queue(&state).join(&[held]).unwrap();
            assert!(matches!(queue(&state).join(&waits), Err(Error::Busy(_))), "{waits:?}");
            assert!(queue(&state).join(&[passes]).is_ok());
            drop(ticket);
            assert!(queue(&state).join(&waits).is_ok());
        }
    }

    #[test]
    fn the_ticket_of_a_dead_process_holds_nothing() {
        let state = TempDir::new().unwrap();
        let claim = || Claim::of_plan(&"a".into());
        let ticket = queue(&state).join(&[claim()]).unwrap();
        assert!(queue(&state).is_claimed(claim()).unwrap());
        fs::copy(&ticket.path, ticket.path.with_file_name("unlocked")).unwrap();
        drop(ticket);
        assert!(!queue(&state).is_claimed(claim()).unwrap());
        assert_eq!(fs::read_dir(queue(&state).folder).unwrap().count(), 0);
    }
}
