//! The files that `synsema compile` writes, and reading them back.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde_json::Value;
use synsema_bytecode::Program;
use synsema_compiler::manifest::{Manifest, Permission};
use synsema_toolbox::{PolicyBaseline, Snapshot};

use crate::disk::open_regular;
use crate::failure::{Failure, cannot_read};
use crate::render;

const BYTECODE_EXTENSION: &str = "synb";

/// Only its name makes a file bytecode. What was reviewed as source never runs as anything else.
pub(crate) fn is_bytecode(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == BYTECODE_EXTENSION)
}

/// Reads and verifies a `.synb` file.
pub(crate) fn read_program(path: &Path) -> io::Result<Program> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Program::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Program::from_bytes(&bytes).map_err(io::Error::other)
}

/// The ceilings of the manifests directly in a folder, by the name of their tool or program.
pub(crate) fn read_baseline(folder: &Path) -> Result<BTreeMap<String, Vec<Permission>>, Failure> {
    let unlisted = |error| Failure::Usage(cannot_read(folder, error));
    let mut ceilings = BTreeMap::new();
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        let path = entry.map_err(unlisted)?.path();
        if !path.to_string_lossy().ends_with(Manifest::FILE_SUFFIX) {
            continue;
        }
        let Manifest { name, ceiling, .. } =
            read_manifest(&path).map_err(|error| Failure::Usage(cannot_read(&path, error)))?;
        if ceilings.insert(name.clone(), ceiling).is_some() {
            let folder = folder.display();
            return Err(Failure::Usage(format!("{folder} holds two manifests of `{name}`")));
        }
    }
    Ok(ceilings)
}

fn read_manifest(path: &Path) -> io::Result<Manifest> {
    Manifest::from_json(&read_regular(path)?).map_err(io::Error::other)
}

/// What the index in a folder says of the policy. A baseline need have no index.
pub(crate) fn read_policy_baseline(folder: &Path) -> Result<PolicyBaseline, Failure> {
    let path = folder.join(Snapshot::INDEX_FILE);
    let index = match read_regular(&path) {
        Ok(bytes) => Some(bytes),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(Failure::Usage(cannot_read(&path, error))),
    };
    PolicyBaseline::new(index.as_deref()).map_err(|cause| Failure::Usage(cannot_read(&path, cause)))
}

fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_regular(path)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Files that a compile gives, by name.
pub(crate) type Artifacts = BTreeMap<String, Vec<u8>>;

/// `NAME.synb` and `NAME.manifest.json`.
pub(crate) fn of_program(program: &Program, manifest: &Manifest) -> io::Result<Artifacts> {
    let name = &manifest.name;
    Ok(Artifacts::from([
        (format!("{name}.{BYTECODE_EXTENSION}"), program.to_bytes().map_err(io::Error::other)?),
        (format!("{name}{}", Manifest::FILE_SUFFIX), manifest.to_json()?.into_bytes()),
    ]))
}

/// `toolbox.json`.
pub(crate) fn of_toolbox(snapshot: &Snapshot) -> io::Result<Artifacts> {
    let mut json = Vec::new();
    render::json(&mut json, &snapshot.index())?;
    Ok(Artifacts::from([(Snapshot::INDEX_FILE.to_owned(), json)]))
}

/// Makes the folder if need be.
pub(crate) fn write(folder: &Path, artifacts: &Artifacts) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    artifacts.iter().try_for_each(|(name, content)| replace(folder, name, content))
}

/// Each file by which a folder differs from a fresh compile, with what is wrong with it.
pub(crate) fn differences(
    folder: &Path,
    fresh: &Artifacts,
) -> io::Result<Vec<(String, &'static str)>> {
    let mut stored = Artifacts::new();
    if folder.try_exists()? {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if is_bytecode(&path)
                || name.ends_with(Manifest::FILE_SUFFIX)
                || name == Snapshot::INDEX_FILE
            {
                stored.insert(name, read_regular(&path)?);
            }
        }
    }
    // A baseline is committed without its bytecode.
    let has_bytecode = stored.keys().any(|name| is_bytecode(name.as_ref()));

    let mut differences = Vec::new();
    for (name, content) in fresh {
        match stored.remove(name) {
            Some(found) if found == *content || is_same_json(&found, content) => {}
            Some(_) => differences.push((name.clone(), "is out of date")),
            None if is_bytecode(name.as_ref()) && !has_bytecode => {}
            None => differences.push((name.clone(), "is missing")),
        }
    }
    differences.extend(stored.into_keys().map(|name| (name, "is left over, and must be removed")));
    Ok(differences)
}

/// Values are compared, since a checkout may change line ends.
fn is_same_json(stored: &[u8], fresh: &[u8]) -> bool {
    let stored = stored.strip_prefix("\u{feff}".as_bytes()).unwrap_or(stored);
    match (serde_json::from_slice::<Value>(stored), serde_json::from_slice::<Value>(fresh)) {
        (Ok(stored), Ok(fresh)) => stored == fresh,
        _ => false,
    }
}

/// A reader finds the old content or the new, never a part, and a link of that name is not followed.
fn replace(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    // A temporary file is private by default, and these are for others to read.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(content)?;
    draft.persist(folder.join(name))?;
    Ok(())
}
