//! Stock Lampson's own record of approved files.
//!
//! Invariant: no workspace is made here. A record that Lampson would not find approves nothing.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, slice};

use synsema_compiler::{CheckOptions, Digest, check};
use tempfile::NamedTempFile;

use super::{Contents, Refusal};
use crate::folder::{Layout, POLICY_FILE, Tool, USUAL_FOLDER};
use crate::model::Environment;

const RECORD: &str = "apptools_approved.json";
/// Lampson stops every tool of a toolbox that holds more files and folders than this.
const MAX_ENTRIES: usize = 5_000;

/// Why Lampson would stop every tool of a toolbox that runs here.
pub(super) fn refused_layouts(layout: &Layout) -> Vec<String> {
    let mut reasons = Vec::new();
    if layout.has_links {
        reasons.push("Lampson runs no tool of a toolbox that holds a link".to_owned());
    }
    if layout.entries > MAX_ENTRIES {
        reasons.push(format!(
            "Lampson runs no tool of a toolbox with over {MAX_ENTRIES} entries, and this has {}",
            layout.entries
        ));
    }
    reasons
}

/// How Lampson is set up on this machine.
pub(crate) struct Lampson {
    /// The folder that it is installed in.
    home: PathBuf,
    /// Where it looks for tools, from a project.
    tools_folder: String,
}

impl Lampson {
    pub(crate) fn new(variables: &Environment, user_home: &Path) -> Self {
        let home = match variables.get("LAMPSON_HOME") {
            Some(named) if !named.is_empty() => named.into(),
            _ => user_home.join("lampson"),
        };
        Self { home, tools_folder: lampson_tools_folder(variables).to_owned() }
    }

    /// Empties the record, so that Lampson runs none of this toolbox's tools.
    pub(crate) fn revoke(&self, toolbox: &Path) -> Result<(), Refusal> {
        Draft::new(&self.workspace(toolbox)?, [])?.publish()
    }

    /// Lets Lampson run exactly these files.
    pub(crate) fn approve(&self, contents: &Contents) -> Result<(), Refusal> {
        Draft::new(&self.workspace_for(contents)?, contents.snapshot.hashes())?.publish()
    }

    /// Where the record of these files goes. It cannot mark a tool as broken, and Lampson would run some
    /// that are, so none may be.
    pub(super) fn workspace_for(&self, contents: &Contents) -> Result<PathBuf, Refusal> {
        if let Some(tool) = contents.tools.iter().find(|tool| tool.is_broken()) {
            return Err(Refusal::BrokenForLampson(tool.name().to_owned()));
        }
        self.workspace(contents.snapshot.root())
    }

    /// The folder in which Lampson keeps what it knows of this toolbox's project.
    fn workspace(&self, toolbox: &Path) -> Result<PathBuf, Refusal> {
        let project = toolbox.ancestors().find(|above| above.join(&self.tools_folder) == toolbox);
        let project = project.ok_or_else(|| Refusal::NoProject(toolbox.to_owned()))?;
        let workspace = self.home.join(".lampson/ws").join(slug(&project.to_string_lossy()));
        if !workspace.is_dir() {
            return Err(Refusal::NoWorkspace(workspace));
        }
        Ok(workspace)
    }
}

/// Where Lampson looks for tools, from a project.
pub fn lampson_tools_folder(variables: &Environment) -> &str {
    let chosen = variables.text("LAMPSON_TOOLS_DIR").filter(|folder| is_honoured(folder));
    chosen.unwrap_or(USUAL_FOLDER)
}

/// Lampson ignores a tools folder that could lie outside the project.
fn is_honoured(folder: &str) -> bool {
    let is_absolute = folder.starts_with('/') || folder.contains(':');
    let climbs = folder.split('/').any(|segment| segment == "..");
    !folder.is_empty() && !is_absolute && !climbs
}

/// A line for each thing that Lampson misreads in a tool's signature.
pub(super) fn misread_signatures(tool: &Tool) -> Vec<String> {
    let mut options = CheckOptions::default();
    options.as_tools = true;
    options.lampson = true;
    let mut lines = Vec::new();
    for finding in check(slice::from_ref(&tool.project), &options) {
        let rule = finding.rule.name;
        if rule == "lampson-signature" {
            let place = &finding.primary.place;
            let line = place.start().line;
            lines.push(format!("{}:{line}: {} [{rule}]", place.path, finding.message));
        }
    }
    lines
}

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
        // Lampson does not know the policy's file, and would take its entry for a removed file.
        let hashes = hashes.into_iter().filter(|(path, _)| *path != POLICY_FILE);
        let record = hashes.map(|(path, hash)| (path, hash.to_string())).collect();
        let folder = workspace.join(".lampson");
        let place = folder.join(RECORD);
        match write_temporary(&folder, &record) {
            Ok(file) => Ok(Self { file, place }),
            Err(cause) => Err(Refusal::LampsonRecord { place, cause }),
        }
    }

    pub(super) fn publish(self) -> Result<(), Refusal> {
        let Self { file, place } = self;
        rename_durably(file, &place).map_err(|cause| Refusal::LampsonRecord { place, cause })
    }
}

/// A name lives in its folder, so the folder must reach the disk too.
fn rename_durably(file: NamedTempFile, place: &Path) -> io::Result<()> {
    file.persist(place)?;
    fs::File::open(place.with_file_name(""))?.sync_all()
}

fn write_temporary(folder: &Path, record: &BTreeMap<&str, String>) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(&serde_json::to_vec_pretty(record)?)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Lampson's name for the project at this real path.
fn slug(project: &str) -> String {
    let mut path = project.to_lowercase().replace('\\', "/").trim_end_matches('/').to_owned();
    // Lampson reads `/c/shop` as a Windows drive, on every system.
    if let [b'/', drive @ b'a'..=b'z', b'/', ..] = *path.as_bytes() {
        path.replace_range(..2, &format!("{}:", char::from(drive)));
    }
    let last_segment = path.rsplit('/').next().unwrap_or_default();
    let words = last_segment.split(|character: char| !character.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let name = if words.is_empty() { "project".to_owned() } else { words.join("-") };
    let hash = Digest::of(path.as_bytes()).to_string();
    format!("{name}-{hash:.8}")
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
