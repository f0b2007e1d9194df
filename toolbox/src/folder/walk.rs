//! Reading the covered files of a folder.
//!
//! Invariant: nothing outside the folder is read, nothing is waited for, and the work is bounded by
//! the limits of [`Obstacle`].

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use super::links::{self, FolderLinks, Link, Target};
use super::listing::Listing;
use super::names::{is_apple_double, is_covered, is_entered_only_through_links, is_source};
use super::obstacle::{MAX_FILE_BYTES, MAX_SOURCES, MAX_TOTAL_BYTES, Obstacle};

/// What one reading of a toolbox found. Paths start at the toolbox.
#[derive(Default)]
pub(super) struct Walk {
    /// The covered files, by the names under which they are covered.
    pub(super) files: BTreeMap<String, Vec<u8>>,
    pub(super) obstacles: Vec<Obstacle>,
    pub(super) layout: Layout,
    bytes: usize,
    sources: usize,
}

/// What is known of a toolbox's folder besides its covered files.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layout {
    /// How many files, folders and links it holds.
    pub(crate) entries: usize,
    pub(crate) has_links: bool,
    /// The targets of linked covered files, and the links on the way. No tool may write them.
    pub(crate) linked: BTreeSet<PathBuf>,
    /// These stop the toolbox only if they hide an approved file.
    pub(crate) unreadable_folders: Vec<Obstacle>,
}

pub(super) fn read(folder: &Path) -> Walk {
    let mut walk = Walk::default();
    if folder.is_symlink() {
        walk.obstacles.push(Obstacle::LinkedFolder);
    }
    match folder.canonicalize() {
        Ok(toolbox) => {
            let result = walk.read_all(&toolbox);
            walk.obstacles.extend(result.err());
        }
        Err(cause) => walk.unreadable(".", &cause),
    }
    walk.obstacles.sort();
    walk
}

impl Walk {
    /// Only a limit on the whole ends the walk early. Any other obstacle is noted and passed.
    fn read_all(&mut self, toolbox: &Path) -> Result<(), Obstacle> {
        let mut listing = Listing::default();
        let links = self.list_through_links(toolbox, &mut listing);
        self.layout.entries = listing.entries;
        let links = links?;
        self.layout.has_links = !listing.links.is_empty();
        self.layout.unreadable_folders = listing.unreadable_folders;

        let folder_links = FolderLinks::among(&links);
        let mut linked_sources = BTreeSet::new();
        for (path, link) in links.iter().filter(|(_, link)| link.leads_to != Target::Folder) {
            let Some(name) = self.covered_name(&folder_links, path) else { continue };
            // A missing target is protected too, or a tool could make a new covered file.
            self.layout.linked.extend(link.hops.iter().chain([&link.target]).cloned());
            if link.leads_to == Target::File {
                self.read_file(&toolbox.join(&link.target), &name)?;
            }
            // A link never takes the policy's or the README's place from it.
            if is_source(&link.target.to_string_lossy()) {
                linked_sources.insert(&link.target);
            }
        }
        for path in listing.files.iter().filter(|path| !linked_sources.contains(path)) {
            if let Some(name) = self.covered_name(&folder_links, path) {
                self.read_file(&toolbox.join(path), &name)?;
            }
        }
        Ok(())
    }

    /// Lists the toolbox, and each `..` folder that a link leads into. Gives the links that stay inside.
    fn list_through_links(
        &mut self,
        toolbox: &Path,
        listing: &mut Listing,
    ) -> Result<BTreeMap<PathBuf, Link>, Obstacle> {
        let mut links = BTreeMap::new();
        let mut seen_links = BTreeSet::new();
        let mut listed = BTreeSet::from([PathBuf::new()]);
        let mut unlisted = vec![PathBuf::new()];
        while !unlisted.is_empty() {
            for start in unlisted.drain(..) {
                listing.add_tree(toolbox, &start)?;
            }
            for path in listing.links.iter().filter(|path| seen_links.insert((*path).clone())) {
                let Some(link) = self.follow(toolbox, path) else { continue };
                let is_hidden = link.target.iter().any(is_entered_only_through_links);
                if links::is_entered(path, &link) && is_hidden && listed.insert(link.target.clone())
                {
                    unlisted.push(link.target.clone());
                }
                links.insert(path.clone(), link);
            }
        }
        Ok(links)
    }

    fn follow(&mut self, toolbox: &Path, path: &Path) -> Option<Link> {
        match links::follow(toolbox, path) {
            Ok(Some(link)) => return Some(link),
            Ok(None) => self.obstacles.push(Obstacle::Link(path.display().to_string())),
            // It was removed while it was being followed.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) => self.unreadable(&path.to_string_lossy(), &cause),
        }
        None
    }

    /// The name under which the file or link at this real path is covered, if it is.
    fn covered_name(&mut self, folder_links: &FolderLinks, real: &Path) -> Option<PathBuf> {
        let name = folder_links.name_of(real)?;
        if !is_covered(&name.path.to_string_lossy()) {
            return None;
        }
        self.layout.linked.extend(name.hops);
        Some(name.path)
    }

    fn read_file(&mut self, place: &Path, name: &Path) -> Result<(), Obstacle> {
        // Two names that are not UTF-8 could stand under one path, and one would go unseen.
        let Some(name) = name.to_str() else {
            self.unreadable(&name.to_string_lossy(), &io::Error::other("its name is not UTF-8"));
            return Ok(());
        };
        let read = read_regular_file(place);
        if read.as_ref().is_ok_and(|bytes| is_apple_double(name, bytes)) {
            return Ok(());
        }
        if is_source(name) {
            self.sources += 1;
        }
        if self.sources > MAX_SOURCES {
            return Err(Obstacle::TooManySources);
        }
        match read {
            Ok(bytes) => {
                self.bytes += bytes.len();
                if self.bytes > MAX_TOTAL_BYTES {
                    return Err(Obstacle::TooManyBytes);
                }
                self.files.insert(name.to_owned(), bytes);
            }
            // It has been removed since it was listed, so it is simply not there.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            Err(cause) if cause.kind() == io::ErrorKind::FileTooLarge => {
                self.obstacles.push(Obstacle::FileTooBig(name.to_owned()));
            }
            Err(cause) => self.unreadable(name, &cause),
        }
        Ok(())
    }

    fn unreadable(&mut self, path: &str, cause: &io::Error) {
        self.obstacles.push(Obstacle::Unreadable { path: path.into(), cause: cause.to_string() });
    }
}

pub(super) fn read_regular_file(place: &Path) -> io::Result<Vec<u8>> {
    // Opening a named pipe would otherwise wait for a writer.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(place, flags, Mode::empty())?);
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES as u64 {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    file.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}
