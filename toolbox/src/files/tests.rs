use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::json;
use synsema_runtime::{FileAction, FileChange};
use tempfile::TempDir;

use super::{Journal, Queue, Writer, revision};
use crate::folder::Folder;
use crate::model::{AuditFilter, Error, LogEntry, Patience, Result, Subject};
use crate::redact::Redactor;
use crate::store::{Locks, TestStore};

/// A toolbox with one of each thing that a change can meet.
struct Shop {
    _top: TempDir,
    root: PathBuf,
    store: TestStore,
}

impl Shop {
    fn new() -> Self {
        let top = TempDir::new().unwrap();
        let root = top.path().canonicalize().unwrap().join("tools");
        fs::create_dir_all(root.join("old")).unwrap();
        for name in ["orders", "log", "note", "old/menu"] {
            fs::write(root.join(name), "one\n").unwrap();
        }
        fs::set_permissions(root.join("orders"), Permissions::from_mode(0o640)).unwrap();
        symlink("orders", root.join("link")).unwrap();
        Self { _top: top, root, store: TestStore::new() }
    }

    /// As each command starts.
    fn open(&self) -> Journal {
        let journal = Journal::new(
            self.store.open(),
            &Locks::Beside(&self.store.path()),
            &Folder::at_root(&self.root),
            Patience::default(),
        );
        journal.recover_if_idle().unwrap();
        journal
    }

    fn changes(&self) -> Vec<FileChange> {
        let write = || FileAction::Write(b"two\n".into());
        let changes = [
            ("old/menu", FileAction::RemoveFile),
            ("old", FileAction::RemoveFolder),
            ("note", FileAction::RemoveFile),
            ("link", write()),
            ("log", FileAction::Append(b"two\n".into())),
            ("new/deep/menu", write()),
            ("note", FileAction::MakeFolder),
            ("note/first", write()),
            ("old", write()),
            ("orders", write()),
        ];
        changes.map(|(path, action)| FileChange { path: self.root.join(path), action }).into()
    }

    fn apply(&self, changes: Vec<FileChange>) -> Result<()> {
        let writer = Writer {
            _ticket: &Queue::new(&Locks::Beside(&self.store.path()), Patience::default())
                .join(&[])?,
            subject: &Subject::default(),
            redactor: &Redactor::default(),
            decision: None,
            step: None,
        };
        self.open().apply(writer, changes)
    }

    /// As a call leaves things that was killed after so many of its changes.
    fn kill_after(&self, made: usize) {
        let whole = revision::prepare(self.changes(), None).unwrap();
        self.store.open().begin_writes(&Subject::default(), &whole, &[]).unwrap();
        let first = self.changes().into_iter().take(made).collect();
        revision::make(&revision::prepare(first, None).unwrap(), &*self.store.open()).unwrap();
    }

    fn last_entry(&self) -> LogEntry {
        let mut last = LogEntry::new();
        self.open();
        let listed = self.store.log().list(&AuditFilter::default(), |entry| {
            last = entry;
            Ok::<_, Error>(())
        });
        listed.map(|()| last).unwrap()
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap()
    }
}

/// Everything below a folder, with its kind, permissions and content.
fn tree(folder: &Path) -> String {
    let describe = |path: PathBuf| {
        let status = path.symlink_metadata().unwrap();
        let content =
            if status.is_dir() { tree(&path) } else { fs::read_to_string(&path).unwrap() };
        (path.file_name().unwrap().to_owned(), (status.permissions(), content))
    };
    let entries = fs::read_dir(folder).unwrap().map(|entry| describe(entry.unwrap().path()));
    format!("{:?}", entries.collect::<BTreeMap<_, _>>())
}

#[test]
fn changes_are_made_and_logged() {
    let shop = Shop::new();
    shop.apply(shop.changes()).unwrap();
    for name in ["link", "new/deep/menu", "note/first", "old", "orders"] {
        assert_eq!(shop.read(name), "two\n", "{name}");
    }
    assert_eq!(shop.read("log"), "one\ntwo\n");
    assert_eq!(shop.root.join("orders").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(shop.last_entry()["target"], json!(shop.root.join("orders")));
}

#[test]
fn a_change_that_fails_takes_back_those_before_it() {
    let shop = Shop::new();
    let before = tree(&shop.root);
    let mut changes = shop.changes();
    let path = shop.root.join("zoo").join("n".repeat(300));
    changes.push(FileChange { path, action: FileAction::Write(Vec::new()) });
    assert!(matches!(shop.apply(changes), Err(Error::NotWritten(_))));
    assert!(shop.last_entry()["error"].is_string());
    assert_eq!(tree(&shop.root), before);
}

#[test]
fn nothing_changes_if_the_log_cannot_be_written() {
    let shop = Shop::new();
    let before = tree(&shop.root);
    shop.open();
    shop.store.tamper("DROP TABLE audit");
    assert!(matches!(shop.apply(shop.changes()), Err(Error::DamagedStore { .. })));
    assert_eq!(tree(&shop.root), before);
}

#[test]
fn the_next_command_finishes_from_wherever_a_call_was_killed() {
    let whole = Shop::new();
    whole.apply(whole.changes()).unwrap();
    for made in 0..=whole.changes().len() {
        let shop = Shop::new();
        shop.kill_after(made);
        assert_eq!(shop.last_entry()["skipped"], json!([]), "after {made}");
        assert_eq!(tree(&shop.root), tree(&whole.root), "after {made}");
    }
}

#[test]
fn finishing_completes_half_an_append_and_keeps_a_later_edit() {
    let shop = Shop::new();
    shop.kill_after(0);
    fs::write(shop.root.join("log"), "one\ntw").unwrap();
    fs::write(shop.root.join("orders"), "by hand").unwrap();
    assert_eq!(shop.last_entry()["skipped"], json!([shop.root.join("orders")]));
    assert_eq!([shop.read("log"), shop.read("orders")], ["one\ntwo\n", "by hand"]);
}

#[test]
fn finishing_follows_no_link_that_was_put_in_the_way() {
    let shop = Shop::new();
    let outside = TempDir::new().unwrap();
    shop.kill_after(0);
    symlink(outside.path(), shop.root.join("new")).unwrap();
    assert!(shop.last_entry()["error"].is_string());
    assert_eq!([tree(outside.path()), shop.read("log")], ["{}", "one\n"]);
}

#[test]
fn the_changes_of_a_living_call_are_left_to_it() {
    let shop = Shop::new();
    let lock = shop.open().pause_writes().unwrap();
    shop.kill_after(0);
    let waiting = shop.open();
    assert_eq!(shop.read("orders"), "one\n");
    drop(lock);
    waiting.recover().unwrap();
    assert_eq!(shop.read("orders"), "two\n");
}

#[test]
fn writes_that_were_made_are_a_success_even_if_the_store_then_fails() {
    let shop = Shop::new();
    shop.open();
    let failure = "BEFORE DELETE ON journal BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    shop.store.tamper(&format!("CREATE TRIGGER full {failure}"));
    shop.apply(shop.changes()).unwrap();
    assert_eq!(shop.read("log"), "one\ntwo\n");

    shop.store.tamper("DROP TRIGGER full");
    assert_eq!(shop.last_entry()["event"], "recovery");
    assert_eq!(shop.read("log"), "one\ntwo\n");
}
