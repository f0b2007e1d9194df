//! Who waits for whom.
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

use serde::{Deserialize, Serialize};
use synsema_bytecode::capability::{Footprint, Grant, NormalPath};

use super::lock::{self, Sharing};
use super::read_set::real_path;
use crate::model::{Error, HexDigest, Patience, PlanId, Result};

/// Something that a call needs others to keep away from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Claim {
    Read(Footprint),
    Write(Footprint),
    /// Something that is not on this disk, such as a customer's account. Its name is hashed, since it may
    /// be private.
    Turn(HexDigest),
}

impl Claim {
    /// The files that a grant covers, where they really are.
    pub(crate) fn footprint(grant: &Grant) -> Option<Footprint> {
        grant.footprint(|fixed| {
            Some(NormalPath::real(&real_path(Path::new(fixed.as_str())).to_string_lossy()))
        })
    }

    pub(crate) fn to_read(path: &Path) -> Self {
        Self::Read(Footprint::of_path(&real_path(path).to_string_lossy()))
    }

    /// `path` has no link among its folders.
    pub(crate) fn to_write(path: &Path) -> Self {
        Self::Write(Footprint::of_path(&path.to_string_lossy()))
    }

    /// Held by whoever is committing, rejecting or undoing the plan.
    pub(crate) fn of_plan(id: &PlanId) -> Self {
        Self::Turn(HexDigest::of(format!("plan {id}")))
    }

    fn conflicts_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Write(written), Self::Read(touched) | Self::Write(touched))
            | (Self::Read(touched), Self::Write(written)) => written.overlaps(touched),
            (Self::Turn(own), Self::Turn(others)) => own == others,
            _ => false,
        }
    }
}

/// The queue of one toolbox.
pub(crate) struct Queue {
    folder: PathBuf,
    patience: Patience,
}

/// A place at the head of the queue, for some claims. It is given up when it is dropped.
#[must_use]
pub(crate) struct Ticket {
    path: PathBuf,
    _locked: File,
}

impl Queue {
    pub(crate) fn new(store_file: &Path, patience: Patience) -> Self {
        Self { folder: store_file.with_extension("queue"), patience }
    }

    /// Waits until nobody who came earlier has a claim that conflicts with these.
    pub(crate) fn join(&self, claims: &[Claim]) -> Result<Ticket> {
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
    pub(crate) fn is_claimed(&self, claim: Claim) -> Result<bool> {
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

    fn issue_ticket(&self, claims: &[Claim]) -> io::Result<Ticket> {
        let name = format!("{:016x}", getrandom::u64().map_err(io::Error::other)?);
        let path = self.folder.join(name);
        let mut file = lock::open(&path)?;
        file.lock()?;
        file.write_all(&rmp_serde::to_vec(claims).map_err(io::Error::other)?)?;
        Ok(Ticket { path, _locked: file })
    }

    fn failed(&self) -> impl Fn(io::Error) -> Error {
        Error::cannot("lock", &self.folder)
    }
}

impl Drop for Ticket {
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

    use tempfile::TempDir;

    use super::*;

    fn queue(state: &TempDir) -> Queue {
        Queue::new(&state.path().join("store"), Patience::of(Duration::ZERO))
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
