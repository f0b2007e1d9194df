//! Making a change on the stage instead of the disk.
//!
//! Invariant: a change fails here if what is in its way would make it fail on the disk, so a
//! supervised program gets the errors that it would get unsupervised.

use std::io;
use std::path::Path;
use std::rc::Rc;

use rustix::fs::FileType;
use rustix::io::Errno;

use super::change::{Change, Removal};
use super::place::{LastLink, Place};
use super::stage::State;
use super::walk;

/// The longest name, in bytes, that common disks take.
const MAX_NAME_BYTES: usize = 255;

pub(super) fn apply(place: &Place, change: Change) -> io::Result<()> {
    let mut new_names = place.missing.iter().chain([&place.name]);
    if new_names.any(|name| name.len() > MAX_NAME_BYTES) {
        return Err(Errno::NAMETOOLONG.into());
    }
    let seen = place.status()?;
    let state = match change {
        Change::Replace { content, .. } => State::Written(Rc::new(content.to_vec())),
        Change::Append(more) => {
            if let Some(status) = &seen {
                status.require_regular()?;
            }
            if place.stage.extend_file(&place.real, more) {
                return Ok(());
            }
            let added = Rc::new(more.to_vec());
            match seen {
                Some(status) => State::Appended { size_on_disk: status.size, added },
                None => State::Written(added),
            }
        }
        Change::MakeFolder => State::Folder,
        Change::RemoveFile => State::Removed,
        Change::RemoveFolder(contents) => {
            remove_contents(place, contents)?;
            State::Removed
        }
    };
    make_parents(place)?;
    place.stage.set(&place.real, seen.map(|status| status.kind), state);
    Ok(())
}

fn make_parents(place: &Place) -> io::Result<()> {
    let absent: Vec<&Path> = place.real.ancestors().skip(1).take(place.absent_folders()).collect();
    let Some(outermost) = absent.last().copied().or(place.real.parent()) else { return Ok(()) };
    // What is absent as a folder may be there as a file, or lie directly below one.
    for folder in outermost.ancestors().take(2) {
        let kind = Place::find(folder, LastLink::Itself, place.stage)?.kind()?;
        if kind.is_some_and(|kind| !kind.is_dir()) {
            return Err(Errno::NOTDIR.into());
        }
    }
    for folder in absent {
        place.stage.set(folder, None, State::Folder);
    }
    Ok(())
}

fn remove_contents(folder: &Place, contents: &[Removal]) -> io::Result<()> {
    // A delete that is not recursive lists no contents, and needs an empty folder.
    if contents.is_empty() && !walk::list(folder)?.is_empty() {
        return Err(Errno::NOTEMPTY.into());
    }
    let mut path = folder.real.clone();
    let mut depth = 0;
    for item in contents {
        // Climb from the item before to the folder that holds this one.
        for _ in item.depth..depth {
            path.pop();
        }
        path.push(&item.name);
        depth = item.depth + 1;
        let kind = if item.is_folder { FileType::Directory } else { FileType::RegularFile };
        folder.stage.set(&path, Some(kind), State::Removed);
    }
    Ok(())
}
