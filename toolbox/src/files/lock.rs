//! Locks on files.
//!
//! Invariant: a lock belongs to an open file, so it keeps out other threads as well as other processes,
//! and the system releases it when its holder dies.

use std::fs::{File, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::mpsc;
use std::{io, thread};

use crate::model::{Error, Patience, Result, WAIT_SLICE};

#[derive(Clone, Copy)]
pub(super) enum Sharing {
    Shared,
    Exclusive,
}

/// Opens a file to lock, and makes it if need be.
pub(super) fn open(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path)
}

/// Takes the lock if nobody is in the way, and tells whether it did.
pub(super) fn try_lock(file: &File, sharing: Sharing) -> io::Result<bool> {
    let attempt = match sharing {
        Sharing::Shared => file.try_lock_shared(),
        Sharing::Exclusive => file.try_lock(),
    };
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(cause),
    }
}

/// Waits for the lock of the open file at `path`, and gives the file back.
pub(super) fn wait(file: File, path: &Path, sharing: Sharing, patience: &Patience) -> Result<File> {
    let failed = Error::cannot("lock", path);
    if !patience.is_limited() {
        return block(file, sharing).map_err(failed);
    }
    if try_lock(&file, sharing).map_err(&failed)? {
        return Ok(file);
    }
    // The system has no wait with a limit, so a thread does the waiting. If it gets the lock too late,
    // the file is dropped with the channel, which releases the lock again.
    let (sender, locked) = mpsc::channel();
    thread::Builder::new().spawn(move || _ = sender.send(block(file, sharing))).map_err(&failed)?;
    patience.wait_for("its turn", || {
        patience.check_not_cancelled()?;
        locked.recv_timeout(WAIT_SLICE).ok().transpose().map_err(&failed)
    })
}

fn block(file: File, sharing: Sharing) -> io::Result<File> {
    loop {
        let attempt = match sharing {
            Sharing::Shared => file.lock_shared(),
            Sharing::Exclusive => file.lock(),
        };
        match attempt {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            result => return result.map(|()| file),
        }
    }
}
