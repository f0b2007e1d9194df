use std::fs;

use synsema_runtime::FileAction;

use super::*;

/// A revision with every kind of content, as 0.1.0 stores it.
const STORED: &[u8] = b"\x83\xa5draft\xa1d\xa5steps\x93\
    \x83\xa4path\xa2/a\xa3old\xa6Absent\xa3new\x81\xa6Folder\xc0\
    \x83\xa4path\xa2/b\xa3old\x81\xa4Link\x81\xa4Unix\x91t\xa3new\x81\xa4File\x92\xc4\x02hi\xcd\x01\xa4\
    \x83\xa4path\xa2/c\xa3old\x81\xa4Tail\x92\x07\xc4\x00\xa3new\x81\xa4Tail\x92\x07\xc4\x01!\
    \xabis_reversal\xc3";

#[test]
fn the_stored_form_keeps_its_bytes() {
    let step = |path: &str, old, new| Difference { path: path.into(), old, new };
    let steps = vec![
        step("/a", Content::Absent, Content::Folder(None)),
        step("/b", Content::Link("t".into()), Content::File(b"hi".into(), Some(0o644))),
        step("/c", Content::Tail(7, Vec::new()), Content::Tail(7, b"!".into())),
    ];
    let revision = Revision { draft: "d".into(), steps, is_reversal: true };
    assert_eq!(rmp_serde::to_vec_named(&revision).unwrap(), STORED);

    let read: Revision = rmp_serde::from_slice(STORED).unwrap();
    assert_eq!(format!("{read:?}"), format!("{revision:?}"));
}

#[test]
fn a_write_is_undone_only_while_the_file_holds_what_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap().join("menu.txt");
    let write = |text: &str| {
        let change = FileChange { path: path.clone(), action: FileAction::Write(text.into()) };
        let revision = Revision::prepare(vec![change]).unwrap();
        assert!(revision.make().unwrap().is_empty());
        revision
    };
    let first = write("bread");
    let second = write("cake");

    let refusal = Revision::reversing(vec![first]).unwrap_err();
    assert_eq!(refusal.to_string(), format!("{} has been changed since", path.display()));

    Revision::reversing(vec![second]).unwrap().make().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "bread");
}

#[test]
fn a_failure_names_its_path_and_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().canonicalize().unwrap();
    let change = FileChange { path: path.clone(), action: FileAction::Write(Vec::new()) };
    let error = Revision::prepare(vec![change]).unwrap_err();
    assert_eq!(error.to_string(), format!("Cannot change {}: it is a directory", path.display()));
}
