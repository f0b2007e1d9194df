//! Holds the toolbox's modules to their order: each uses only those that `lib.rs` declares before it.
#![expect(clippy::disallowed_methods, reason = "it reads the crate's sources")]
#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 13] = [
    "model",
    "redact",
    "folder",
    "policy",
    "store",
    "files",
    "approval",
    "worker",
    "call",
    "plan",
    "toolbox",
    "serve",
    "shortcuts",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// Each Rust file below a folder, with its code. Comments may name any layer.
fn code_below(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(code_below(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            files.push((path, lines.collect::<Vec<_>>().join("\n")));
        }
    }
    files
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|character: char| !character.is_alphanumeric() && character != '_')
}

/// What follows each `crate::` that does not name this layer or an earlier one. A re-export or a
/// `crate::{…}` is among them, since it hides which layer is meant.
fn wrong_uses<'a>(layer: &str, code: &'a str) -> Vec<&'a str> {
    let position = LAYERS.iter().position(|name| *name == layer).unwrap();
    let used = code.split("crate::").skip(1).map(|path| words(path).next().unwrap());
    used.filter(|name| !LAYERS[..=position].contains(name)).collect()
}

#[test]
fn lib_declares_these_layers_in_this_order() {
    let lib = fs::read_to_string(source_folder().join("lib.rs")).unwrap();
    let declared = lib.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    assert_eq!(declared.collect::<Vec<_>>(), LAYERS);
}

#[test]
fn each_layer_uses_only_those_before_it() {
    for layer in LAYERS {
        for (path, code) in code_below(&source_folder().join(layer)) {
            assert_eq!(wrong_uses(layer, &code), [""; 0], "{}", path.display());
            // These are the other ways to reach the crate's root.
            assert!(!code.contains("super::super"), "{}", path.display());
            let is_layer_root = path == source_folder().join(layer).join("mod.rs");
            assert!(!(is_layer_root && code.contains("\nuse super::")), "{}", path.display());
        }
    }
}

#[test]
fn a_later_layer_or_a_re_export_is_a_wrong_use() {
    let code = "use crate::model::A; use crate::call::B; use crate::Toolbox; use crate::{C, D};";
    assert_eq!(wrong_uses("store", code), ["call", "Toolbox", ""]);
}

#[test]
fn a_server_names_nothing_that_could_approve_or_commit() {
    for (path, code) in code_below(&source_folder().join("serve")) {
        let forbidden = ["Admin", "Desk", "Toolbox", "Context", "Store", "Candidate"];
        let imports = code.lines().filter(|line| line.contains("crate::"));
        for word in imports.flat_map(words) {
            assert!(!forbidden.contains(&word), "{} names {word}", path.display());
        }
    }
}
