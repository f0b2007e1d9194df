//! Stock Lampson's own record of approved files.
//!
//! Invariant: no workspace is made here. A record that Lampson would not find approves nothing.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use synsema_compiler::Digest;
use tempfile::NamedTempFile;

use super::Refusal;
use crate::Toolbox;
use crate::policy::POLICY_FILE;

const RECORD: &str = "apptools_approved.json";

/// A record that is written out, and that Lampson does not see until it is published.
pub(super) struct Draft {
    file: NamedTempFile,
    place: PathBuf,
}

impl Draft {
    pub(super) fn new<'a>(
        workspace: &Path,
        hashes: impl IntoIterator<Item = (&'a str, Digest)>,
    ) -> Result<Self, Refusal> {
        let hashes = hashes.into_iter().filter(|(path, _)| *path != POLICY_FILE);
        let record: BTreeMap<_, _> = hashes.map(|(path, hash)| (path, hash.to_string())).collect();
        let folder = workspace.join(".lampson");
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut file = NamedTempFile::new_in(&folder)?;
            file.write_all(&serde_json::to_vec_pretty(&record)?)?;
            file.as_file().sync_all()?;
            io::Result::Ok(file)
        };
        let place = folder.join(RECORD);
        match write() {
            Ok(file) => Ok(Self { file, place }),
            Err(cause) => Err(Refusal::LampsonRecord { place, cause }),
        }
    }

    pub(super) fn publish(self) -> Result<(), Refusal> {
        let Self { file, place } = self;
        file.persist(&place)
            .map(drop)
            .map_err(|it| Refusal::LampsonRecord { place, cause: it.error })
    }
}

/// The folder in which Lampson keeps what it knows of this toolbox's project.
pub(super) fn workspace(toolbox: &Path) -> Result<PathBuf, Refusal> {
    let project = project_of(toolbox).ok_or_else(|| Refusal::NoProject(toolbox.to_owned()))?;
    let home = env::var_os("LAMPSON_HOME").filter(|it| !it.is_empty()).map(PathBuf::from);
    let home = home.unwrap_or_else(|| env::home_dir().unwrap_or_default().join("lampson"));
    let workspace = home.join(".lampson/ws").join(slug(&project.to_string_lossy()));
    if workspace.is_dir() { Ok(workspace) } else { Err(Refusal::NoWorkspace(workspace)) }
}

fn project_of(toolbox: &Path) -> Option<&Path> {
    let is_honoured = |folder: &String| {
        !(folder.is_empty() || folder.starts_with('/') || folder.contains(':'))
            && folder.split('/').all(|segment| segment != "..")
    };
    let chosen = env::var("LAMPSON_TOOLS_DIR").ok().filter(is_honoured);
    let folder = chosen.as_deref().unwrap_or(Toolbox::FOLDER);
    toolbox.ancestors().find(|project| project.join(folder) == toolbox)
}

/// Lampson's name for the project at this real path.
fn slug(project: &str) -> String {
    let mut path = project.to_lowercase().replace('\\', "/").trim_end_matches('/').to_owned();
    // Lampson reads `/c/shop` as a Windows drive, on every system.
    if let [b'/', drive @ b'a'..=b'z', b'/', ..] = *path.as_bytes() {
        path.replace_range(..2, &format!("{}:", char::from(drive)));
    }
    let last = path.rsplit('/').next().unwrap_or_default();
    let words = last.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    let hash = Digest::of(path.as_bytes()).to_string();
    format!("{}-{hash:.8}", if name.is_empty() { "project" } else { &name })
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn a_slug_is_the_last_segments_words_and_a_hash_of_the_path() {
        assert_eq!(slug("/srv/Corner Shop"), "corner-shop-472d81ab");
        assert_eq!(slug("/C/Shop/"), slug("c:/shop"));
        assert_ne!(slug("/cd/shop"), slug("/dc/shop"));
        assert!(slug("/srv/店").starts_with("project-"));
    }
}
