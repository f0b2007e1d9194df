//! Comparing what `synsema compile` wrote for a toolbox with the folder.
//!
//! Invariant: a stored file is only ever compared with a fresh one. Nothing is taken from it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};
use synsema_compiler::manifest::Manifest;

use super::index::{INDEX_VERSION, POLICY_KEYS};
use super::{Refusal, line_ends};
use crate::folder::{Snapshot, Tool};
use crate::model::HexDigest;

/// What an approval rests on. The other keys describe the same files, and an older toolchain may
/// have described them differently.
const BINDING_KEYS: [&str; 3] = ["ceiling", "files", "hash"];

/// What is wrong with a compiled file, worded to follow its name.
type Mismatch = String;

/// Refuses a folder that holds anything but the manifests of these tools.
pub(super) fn verify(folder: &Path, snapshot: &Snapshot, tools: &[Tool]) -> Result<(), Refusal> {
    let refuse = |name: &str, cause| Refusal::Compiled { file: folder.join(name), cause };

    let index = Snapshot::INDEX_FILE;
    compare_index(&folder.join(index), snapshot).map_err(|cause| refuse(index, cause))?;

    let manifests = fresh_manifests(tools);
    for (name, fresh) in &manifests {
        let stored = read(&folder.join(name)).map_err(|cause| refuse(name, cause))?;
        compare_manifest(&stored, fresh).map_err(|cause| refuse(name, cause))?;
    }

    let unlisted = |cause| refuse("", unreadable(cause));
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        let name = entry.map_err(unlisted)?.file_name().to_string_lossy().into_owned();
        if name.ends_with(Manifest::FILE_SUFFIX) && !manifests.contains_key(&name) {
            return Err(refuse(&name, "is stale: its tool is removed or broken".to_owned()));
        }
    }
    Ok(())
}

/// The manifests that a compile would write, by their files' names.
fn fresh_manifests(tools: &[Tool]) -> BTreeMap<String, Value> {
    let mut manifests = BTreeMap::new();
    for tool in tools.iter().filter(|tool| !tool.is_broken()) {
        if let Some(manifest) = &tool.manifest {
            let name = format!("{}{}", manifest.name, Manifest::FILE_SUFFIX);
            manifests.insert(name, json!(manifest));
        }
    }
    manifests
}

fn read(path: &Path) -> Result<Value, Mismatch> {
    // A named pipe or a device may never end.
    if !fs::metadata(path).map_err(unreadable)?.is_file() {
        return Err(unreadable(io::Error::other("it is not a regular file")));
    }
    let json = fs::read_to_string(path).map_err(unreadable)?;
    serde_json::from_str(json.trim_start_matches('\u{feff}'))
        .map_err(|cause| unreadable(cause.into()))
}

fn unreadable(cause: io::Error) -> Mismatch {
    format!("cannot be read: {cause}")
}

fn compare_index(path: &Path, snapshot: &Snapshot) -> Result<(), Mismatch> {
    let fresh = &snapshot.index();
    let stored = read(path)?;
    if let Some(version) = stored.get("toolbox_version")
        && *version != INDEX_VERSION
    {
        return Err(format!(
            "has version {version}, and this toolchain reads version {INDEX_VERSION}"
        ));
    }
    // Naming a file says more than naming the digest, which would differ too.
    if let Some(path) = file_only_in(fresh, &stored).or_else(|| file_only_in(&stored, fresh)) {
        let mut mismatch = format!("is stale or edited: `{path}` is not as it says");
        if let (Some(bytes), Some(listed)) = (snapshot.file(path), listed_hash(&stored, path))
            && line_ends::explain_difference(bytes, &listed)
        {
            mismatch.push_str(&format!(" ({})", line_ends::ADVICE));
        }
        return Err(mismatch);
    }
    compare(&stored, fresh)
}

fn listed_hash(index: &Value, path: &str) -> Option<HexDigest> {
    let mut files = index.get("files")?.as_array()?.iter();
    let file = files.find(|file| file.get("path").is_some_and(|listed| listed == path))?;
    Some(HexDigest::from_hex(file.get("sha256")?.as_str()?))
}

/// The path of a file that one index lists, and that the other lacks or gives another hash.
fn file_only_in<'a>(index: &'a Value, other: &Value) -> Option<&'a str> {
    let files = index.get("files")?.as_array()?;
    let other_files = other.get("files")?.as_array()?;
    let file = files.iter().find(|file| !other_files.contains(file))?;
    file.get("path")?.as_str()
}

fn compare_manifest(stored: &Value, fresh: &Value) -> Result<(), Mismatch> {
    let known = Manifest::VERSION;
    if let Some(version) = stored.get("manifest_version").and_then(Value::as_u64)
        && version > known
    {
        return Err(format!("has version {version}, and this toolchain reads version {known}"));
    }
    // No older toolchain wrote a key that this one lacks, so such a key is an edit.
    let stored_keys = stored.as_object().into_iter().flat_map(|object| object.keys());
    let unknown_keys = stored_keys.map(String::as_str).filter(|key| fresh.get(key).is_none());
    compare_keys(stored, fresh, BINDING_KEYS.into_iter().chain(unknown_keys))
}

/// Values are compared, not bytes, since a checkout may change line ends.
fn compare(stored: &Value, fresh: &Value) -> Result<(), Mismatch> {
    let objects = [fresh, stored].into_iter().filter_map(Value::as_object);
    let keys = objects.flat_map(|object| object.keys()).map(String::as_str);
    // An index of 0.1.0 does not describe the policy, whose bytes its `files` cover all the same.
    compare_keys(
        stored,
        fresh,
        keys.filter(|key| !POLICY_KEYS.contains(key) || stored.get(key).is_some()),
    )
}

fn compare_keys<'a>(
    stored: &Value,
    fresh: &Value,
    keys: impl Iterator<Item = &'a str>,
) -> Result<(), Mismatch> {
    for key in keys {
        if stored.get(key) != fresh.get(key) {
            return Err(format!("is stale or edited: its `{key}` differs from a fresh compile"));
        }
    }
    Ok(())
}
