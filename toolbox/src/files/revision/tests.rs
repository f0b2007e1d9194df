use std::fs;

use synsema_runtime::FileAction;

use super::*;
use crate::store::TestStore;

#[test]
fn a_write_is_undone_only_while_the_file_holds_what_was_written() {
    let place = TestStore::new();
    let store = &*place.open();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("menu.txt");
    let write = |text: &str| {
        let change = FileChange { path: path.clone(), action: FileAction::Write(text.into()) };
        let revision = prepare(vec![change], None).unwrap();
        assert!(make(&revision, store).unwrap().is_empty());
        revision
    };
    let first = write("bread");
    let second = write("cake");

    let refusal = reverse(vec![first], store).unwrap_err();
    assert_eq!(refusal.to_string(), format!("{} has been changed since", path.display()));

    make(&reverse(vec![second], store).unwrap(), store).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "bread");
}

#[test]
fn a_failure_names_its_path_and_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    let change = FileChange { path: path.clone(), action: FileAction::Write(Vec::new()) };
    let error = prepare(vec![change], None).unwrap_err();
    assert_eq!(error.to_string(), format!("Cannot change {}: it is a directory", path.display()));
}

#[test]
fn a_large_file_is_kept_in_the_store_and_comes_back_whole() {
    let place = TestStore::new();
    let store = &*place.open();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("large");
    let content = b"rye and spelt".repeat(700_000);
    fs::write(&path, &content).unwrap();

    let change = FileChange { path: path.clone(), action: FileAction::RemoveFile };
    let revision = prepare(vec![change], Some(store)).unwrap();
    assert!(matches!(revision.differences[0].old.bytes(), crate::model::Bytes::Chunked { .. }));
    assert!(make(&revision, store).unwrap().is_empty() && !path.exists());
    make(&reverse(vec![revision], store).unwrap(), store).unwrap();
    assert!(fs::read(&path).unwrap() == content);
}

#[test]
fn a_write_in_place_that_stopped_short_is_resumed_and_an_edit_is_not() {
    let place = TestStore::new();
    let store = &*place.open();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("menu");
    for (left, after_resuming) in [("ca", "cake"), ("", "cake"), ("car", "car")] {
        fs::write(&path, "bread").unwrap();
        let change = FileChange { path: path.clone(), action: FileAction::Write("cake".into()) };
        let revision = prepare(vec![change], None).unwrap();
        fs::write(&path, left).unwrap();
        assert_eq!(make(&revision, store).unwrap().len(), 1);
        resume(&revision, store).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), after_resuming);
    }
}
