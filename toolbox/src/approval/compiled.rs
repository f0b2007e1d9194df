//! What `synsema compile` writes for a toolbox, and comparing that with the folder.
//!
//! Invariant: a stored file is only ever compared with a fresh one. Nothing is taken from it.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};
use synsema_compiler::manifest::Manifest;

use super::Refusal;
use crate::{Snapshot, Tool};

const VERSION: u64 = 1;

impl Snapshot {
    /// The name of the file that holds [`Self::index`], beside the manifests.
    pub const INDEX_FILE: &str = "toolbox.json";

    /// The digest and the files that it stands for.
    pub fn index(&self) -> Value {
        let file = |(path, hash)| json!({"path": path, "sha256": format!("{hash}")});
        let files: Vec<_> = self.hashes().map(file).collect();
        json!({"toolbox_version": VERSION, "digest": self.digest().to_string(), "files": files})
    }
}

/// Refuses a folder that holds anything but what compiling these tools would write.
pub(super) fn verify(folder: &Path, snapshot: &Snapshot, tools: &[Tool]) -> Result<(), Refusal> {
    let refuse = |name: &str, cause| Refusal::Compiled { file: folder.join(name), cause };
    let compare = |name: &str, check: &dyn Fn(&Value) -> Option<String>| {
        let stored = read(&folder.join(name)).map_err(|it| format!("cannot be read: {it}"));
        stored.map_or_else(Some, |it| check(&it)).map_or(Ok(()), |cause| Err(refuse(name, cause)))
    };
    compare(Snapshot::INDEX_FILE, &|stored| index_fault(stored, &snapshot.index()))?;

    let offered = tools.iter().filter(|it| !it.is_broken()).filter_map(|it| it.manifest.as_ref());
    let fresh: BTreeMap<_, _> =
        offered.map(|it| (format!("{}{}", it.name, Manifest::FILE_SUFFIX), json!(it))).collect();
    for (name, fresh) in &fresh {
        compare(name, &|stored| difference(stored, fresh))?;
    }

    let unlisted = |error| refuse("", format!("cannot be read: {error}"));
    for entry in fs::read_dir(folder).map_err(unlisted)? {
        let name = entry.map_err(unlisted)?.file_name().to_string_lossy().into_owned();
        if name.ends_with(Manifest::FILE_SUFFIX) && !fresh.contains_key(&name) {
            return Err(refuse(&name, "is stale: its tool is removed or broken".to_owned()));
        }
    }
    Ok(())
}

fn read(path: &Path) -> io::Result<Value> {
    // A named pipe or a device may never end.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let json = fs::read_to_string(path)?;
    Ok(serde_json::from_str(json.trim_start_matches('\u{feff}'))?)
}

fn index_fault(stored: &Value, fresh: &Value) -> Option<String> {
    if let Some(version) = stored.get("toolbox_version").filter(|&it| *it != VERSION) {
        return Some(format!("has version {version}, and this toolchain reads version {VERSION}"));
    }
    let only_in = |one: &Value, other: &Value| {
        let (one, other) = (one.get("files")?.as_array()?, other.get("files")?.as_array()?);
        one.iter().find(|file| !other.contains(file))?.get("path")?.as_str().map(str::to_owned)
    };
    match only_in(fresh, stored).or_else(|| only_in(stored, fresh)) {
        Some(path) => Some(format!("is stale or edited: `{path}` is not as it says")),
        None => difference(stored, fresh),
    }
}

/// Values are compared, not bytes, since a checkout may change line ends.
fn difference(stored: &Value, fresh: &Value) -> Option<String> {
    let mut keys =
        [fresh, stored].into_iter().filter_map(Value::as_object).flat_map(|it| it.keys());
    let key = keys.find(|&key| stored.get(key) != fresh.get(key))?;
    Some(format!("is stale or edited: its `{key}` differs from a fresh compile"))
}
