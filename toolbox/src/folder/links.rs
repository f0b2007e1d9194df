//! Where a toolbox's links lead, and the names that they give its sources.
//!
//! Invariant: a source has one name. If a link leads to it or to a folder above it, that is the name
//! through the link. A Kubernetes ConfigMap, whose files are all links, then reads like a plain folder.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::names::is_entered_only_through_links;

/// As many as Linux follows in one path.
const MAX_LINKS_FOLLOWED: usize = 40;

/// A link that stays inside its toolbox. Paths start at the toolbox.
pub(super) struct Link {
    /// Where it ends. Nothing need be there.
    pub(super) target: PathBuf,
    pub(super) leads_to: Target,
    /// The links inside the toolbox that lead there, this one first.
    pub(super) hops: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Folder,
    File,
    /// It dangles, as an editor's lock does, or it loops.
    Nothing,
}

/// Follows the link at this path from a toolbox, whose own path is real. `None` if it leads outside.
pub(super) fn follow(toolbox: &Path, link: &Path) -> io::Result<Option<Link>> {
    let mut place = toolbox.to_owned();
    let mut names_left = names_backwards(link);
    let mut hops = Vec::new();
    let mut leads_to = Target::Folder;
    while let Some(name) = names_left.pop() {
        if name == ".." {
            place.pop();
            continue;
        }
        // Pushing `/` starts again from the root.
        place.push(name);
        if leads_to == Target::Nothing {
            continue;
        }
        leads_to = match fs::symlink_metadata(&place) {
            Ok(found) if found.is_dir() => Target::Folder,
            Ok(found) if !found.is_symlink() => Target::File,
            Ok(_) if hops.len() == MAX_LINKS_FOLLOWED => Target::Nothing,
            Ok(_) => {
                names_left.extend(names_backwards(&fs::read_link(&place)?));
                hops.push(place.clone());
                place.pop();
                Target::Folder
            }
            Err(cause) if is_absence(&cause) => Target::Nothing,
            Err(cause) => return Err(cause),
        };
    }
    let inside = |path: &PathBuf| Some(path.strip_prefix(toolbox).ok()?.to_owned());
    let Some(target) = inside(&place) else { return Ok(None) };
    Ok(Some(Link { target, leads_to, hops: hops.iter().filter_map(inside).collect() }))
}

fn names_backwards(path: &Path) -> Vec<OsString> {
    path.iter().rev().filter(|name| *name != ".").map(ToOwned::to_owned).collect()
}

fn is_absence(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// The name under which something is covered.
pub(super) struct Name {
    pub(super) path: PathBuf,
    /// The links that give it this name.
    pub(super) hops: Vec<PathBuf>,
}

/// The links to folders that rename what is in them, by the folder that each leads to.
#[derive(Default)]
pub(super) struct FolderLinks<'a>(BTreeMap<&'a Path, (&'a Path, &'a Link)>);

impl<'a> FolderLinks<'a> {
    /// Of several links to one folder, the first by path names it.
    pub(super) fn among(links: &'a BTreeMap<PathBuf, Link>) -> Self {
        let mut folder_links = Self::default();
        for (path, link) in links.iter().filter(|(path, link)| is_entered(path, link)) {
            folder_links.0.entry(&link.target).or_insert((path, link));
        }
        folder_links
    }

    /// The name of the file or link at this real path. It has none if only a `..` folder holds it.
    pub(super) fn name_of(&self, real: &Path) -> Option<Name> {
        self.name_through_links(real, MAX_LINKS_FOLLOWED)
    }

    fn name_through_links(&self, real: &Path, links_left: usize) -> Option<Name> {
        for folder in real.ancestors().skip(1) {
            if let Some((path, link)) = self.0.get(folder)
                && links_left > 0
            {
                // The link may itself lie in a folder that a link leads to.
                let mut name = self.name_through_links(path, links_left - 1)?;
                name.path.push(real.strip_prefix(folder).ok()?);
                name.hops.extend_from_slice(&link.hops);
                return Some(name);
            }
            if folder.file_name().is_some_and(is_entered_only_through_links) {
                return None;
            }
        }
        Some(Name { path: real.to_owned(), hops: Vec::new() })
    }
}

/// Whether the walk goes through this link into a folder.
pub(super) fn is_entered(path: &Path, link: &Link) -> bool {
    let is_hidden = path.file_name().is_some_and(is_entered_only_through_links);
    // A link to a folder above itself shows nothing new, and would give its sources endless names.
    let leads_up = path.starts_with(&link.target);
    link.leads_to == Target::Folder && !is_hidden && !leads_up
}
