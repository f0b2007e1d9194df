use std::fs;

use synsema_runtime::FileAction;

use super::*;

#[test]
fn a_write_is_undone_only_while_the_file_holds_what_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("menu.txt");
    let write = |text: &str| {
        let change = FileChange { path: path.clone(), action: FileAction::Write(text.into()) };
        let revision = prepare(vec![change]).unwrap();
        assert!(make(&revision).unwrap().is_empty());
        revision
    };
    let first = write("bread");
    let second = write("cake");

    let refusal = reverse(vec![first]).unwrap_err();
    assert_eq!(refusal.to_string(), format!("{} has been changed since", path.display()));

    make(&reverse(vec![second]).unwrap()).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "bread");
}

#[test]
fn a_failure_names_its_path_and_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    let change = FileChange { path: path.clone(), action: FileAction::Write(Vec::new()) };
    let error = prepare(vec![change]).unwrap_err();
    assert_eq!(error.to_string(), format!("Cannot change {}: it is a directory", path.display()));
}
