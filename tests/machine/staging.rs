//! Staged writes, held against the disk itself: a program cannot tell them apart.
#![expect(clippy::disallowed_methods, reason = "the test sets up and examines the disk")]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use proptest::prelude::*;
use synsema_runtime::{Budgets, FileAction, FileChange, Gate, Host, call};
use tempfile::TempDir;

use crate::compiled;
use crate::supervision::Recorder;

const PROGRAM: &str = r#"
require file

task perform(act, path, content)
    match act
        is "write"
            give write_file(path, content)
        is "append"
            give append_file(path, content)
        is "edit"
            give edit_file(path, "line", content, true)
        is "make"
            give make_dir(path)
        is "delete"
            give delete_file(path)
        is "delete empty"
            give delete_dir(path)
        is "delete tree"
            give delete_dir(path, {"recursive": true})
        is "read"
            give [read_file(path), text(read_file_bytes(path, {"offset": 2, "length": 9}))]
        is "list"
            give list_dir(path)
        is "size"
            give [file_exists(path), file_info(path)["size"]]
        is "grep"
            give grep(path, "line")

export task tool(steps)
    let results be []
    each step in steps
        try
            set results to append(results, perform(step[0], step[1], "line " + text(length(results))))
        recover error
            set results to append(results, "failed")
    give [results, grep(".", "line"), list_dir(".")]
"#;

const ACTS: &[&str] = &[
    "write",
    "append",
    "edit",
    "make",
    "delete",
    "delete empty",
    "delete tree",
    "read",
    "list",
    "size",
    "grep",
];
const PATHS: &[&str] = &[
    "a", "a/a", "a/b", "a/b/a", "a/b/c", "b", "b/a", "b/a/a", "c", "c/a", "c/a/a", "link", "link/a",
];

#[cfg(test)]
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::create_dir_all(folder.path().join("a/b")).unwrap();
    for file in ["a/a", "a/b/a", "b"] {
        fs::write(folder.path().join(file), "old line\n").unwrap();
    }
    symlink("a/b", folder.path().join("link")).unwrap();
    folder
}

#[cfg(test)]
fn contents(folder: &Path) -> Vec<String> {
    let describe = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().display();
        match fs::read_link(&path) {
            Ok(target) => format!("{name} -> {target:?}"),
            Err(_) if path.is_dir() => format!("{name} {:?}", contents(&path)),
            Err(_) => format!("{name} = {}", fs::read_to_string(&path).unwrap()),
        }
    };
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(describe).collect();
    entries.sort();
    entries
}

#[cfg(test)]
fn apply(FileChange { path, action }: FileChange) {
    match action {
        FileAction::Write(content) => {
            if path.is_symlink() {
                fs::remove_file(&path).unwrap();
            }
            fs::write(path, content)
        }
        FileAction::Append(more) => fs::write(&path, [fs::read(&path).unwrap(), more].concat()),
        FileAction::MakeFolder => fs::create_dir(path),
        FileAction::RemoveFile => fs::remove_file(path),
        FileAction::RemoveFolder => fs::remove_dir(path),
    }
    .unwrap();
}

#[test]
fn staged_writes_read_back_and_apply_as_direct_ones_do() {
    let program = compiled(PROGRAM);
    let step = (prop::sample::select(ACTS), prop::sample::select(PATHS));
    proptest!(ProptestConfig::with_cases(128), |(steps in prop::collection::vec(step, 0..24))| {
        let arguments = serde_json::json!({"steps": steps}).to_string();
        let run = |host| call(&program, &mut Gate::new(host), Budgets::default(), "tool", &arguments);
        let direct = folder();
        let staged = folder();
        let before = contents(staged.path());
        let wanted = run(Host::new(direct.path())).unwrap();
        let got = run(Recorder::default().host(staged.path())).unwrap();
        prop_assert_eq!(got.output, wanted.output);
        prop_assert_eq!(contents(staged.path()), before);
        got.changes.into_iter().for_each(apply);
        prop_assert_eq!(contents(staged.path()), contents(direct.path()));
    });
}
