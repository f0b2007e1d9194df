//! The files that `synsema compile` writes, and reading them back.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use synsema_bytecode::Program;
use synsema_compiler::manifest::{Manifest, Permission};
use synsema_toolbox::Snapshot;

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
    let mut json = Vec::new();
    open_regular(path)?.read_to_end(&mut json)?;
    Manifest::from_json(&json).map_err(io::Error::other)
}

/// Writes `NAME.synb` and `NAME.manifest.json`, making the folder if need be.
pub(crate) fn write(folder: &Path, program: &Program, manifest: &Manifest) -> io::Result<()> {
    let bytecode = program.to_bytes().map_err(io::Error::other)?;
    let json = manifest.to_json()?;
    let name = &manifest.name;
    fs::create_dir_all(folder)?;
    replace(folder, &format!("{name}.{BYTECODE_EXTENSION}"), &bytecode)?;
    replace(folder, &format!("{name}{}", Manifest::FILE_SUFFIX), json.as_bytes())
}

/// Writes `toolbox.json`, making the folder if need be.
pub(crate) fn write_index(folder: &Path, snapshot: &Snapshot) -> io::Result<()> {
    let mut json = Vec::new();
    render::json(&mut json, &snapshot.index())?;
    fs::create_dir_all(folder)?;
    replace(folder, Snapshot::INDEX_FILE, &json)
}

/// A reader finds the old content or the new, never a part, and a link of that name is not followed.
fn replace(folder: &Path, name: &str, content: &[u8]) -> io::Result<()> {
    // A temporary file is private by default, and these are for others to read.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(content)?;
    draft.persist(folder.join(name))?;
    Ok(())
}
