//! Moving the sample store to another folder and another day.
//!
//! A store is named after its toolbox's path, holds absolute paths, and lets plans expire. So only
//! these are rewritten, with the hashes that cover them. The approval and the audit log are not.
//!
//! Invariant: no code of the product is used, so a change to its format cannot change this too.
#![expect(clippy::disallowed_types, reason = "it edits the store as a plain database")]

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::{Duration, SystemTime};

use data_encoding::HEXLOWER;
use rmpv::Value;
use rusqlite::{Connection, params};
use sha2::{Digest, Sha256};

/// The folder that held the toolbox when the sample was made.
const OLD_ROOT: &str = "/tmp/synsema-sample";

/// Puts a copy of the `sample` in the `state` folder, as the store of `toolbox`, written `age` ago.
pub(super) fn install(sample: &Path, state: &Path, toolbox: &Path, age: Duration) {
    let file = state.join(format!("{}.sqlite", sha256(toolbox.as_os_str().as_encoded_bytes())));
    fs::create_dir(state).unwrap();
    fs::write(&file, fs::read(sample).unwrap()).unwrap();

    let root = toolbox.parent().unwrap().to_str().unwrap();
    let store = Connection::open(file).unwrap();
    store.execute_batch("BEGIN").unwrap();
    // The read set of a plan that was committed describes files as they were before that.
    let pending = "kind = 'proposal' AND plan IN (SELECT id FROM plans WHERE state = 'pending')";
    rewrite(&store, "plan_parts", pending, |proposal| move_fingerprints(proposal, root));
    for table in ["journal", "plans", "plan_parts"] {
        rewrite(&store, table, "true", |record| move_paths(record, root));
    }
    let written = SystemTime::UNIX_EPOCH.elapsed().unwrap() - age;
    let written = written.as_secs().cast_signed();
    store.execute("UPDATE plans SET made = ?", [written]).unwrap();
    store.execute("UPDATE call_ids SET seen = ?", [written]).unwrap();
    store.execute_batch("COMMIT").unwrap();
}

/// Edits the rows that meet a `condition`. Each has a record in MessagePack, and the record's hash.
fn rewrite(store: &Connection, table: &str, condition: &str, edit: impl Fn(&mut Value)) {
    let select = format!("SELECT rowid, record FROM {table} WHERE {condition}");
    let mut select = store.prepare(&select).unwrap();
    let rows = select.query_map([], |row| <(i64, Vec<u8>)>::try_from(row)).unwrap();
    let rows: Vec<_> = rows.map(Result::unwrap).collect();

    for (id, stored) in rows {
        let mut record = rmpv::decode::read_value(&mut stored.as_slice()).unwrap();
        assert_eq!(encode(&record), stored, "decoding alone must change nothing");
        edit(&mut record);
        let moved = encode(&record);
        let update = format!("UPDATE {table} SET record = ?, hash = ? WHERE rowid = ?");
        store.execute(&update, params![moved, sha256(&moved), id]).unwrap();
    }
}

fn move_paths(value: &mut Value, root: &str) {
    match value {
        Value::String(text) => {
            if let Some(rest) = text.as_str().unwrap().strip_prefix(OLD_ROOT) {
                *value = format!("{root}{rest}").into();
            }
        }
        Value::Array(items) => {
            for item in items {
                move_paths(item, root);
            }
        }
        Value::Map(members) => {
            for (key, member) in members {
                move_paths(key, root);
                move_paths(member, root);
            }
        }
        _ => {}
    }
}

/// A proposal maps each thing that its call read, such as `{"Entry": PATH}`, to a fingerprint
/// that covers the path.
fn move_fingerprints(proposal: &mut Value, root: &str) {
    let Value::Map(fields) = proposal else { panic!("a proposal is a map") };
    let basis = fields.iter_mut().find(|(name, _)| name.as_str() == Some("basis"));
    let Some((_, Value::Map(reads))) = basis else { panic!("a proposal has a basis") };

    for (read, stored) in reads {
        let (kind, old_path) = &read.as_map().unwrap()[0];
        let old_path = old_path.as_str().unwrap();
        let new_path = format!("{root}{}", old_path.strip_prefix(OLD_ROOT).unwrap());

        // The stored fingerprint must come out first, or a new one would prove nothing about it.
        let found = describe(kind.as_str().unwrap(), Path::new(&new_path));
        assert!(*stored == fingerprint(old_path, &found), "{read} is not as the plan found it");
        *stored = fingerprint(&new_path, &found);
    }
}

fn fingerprint(path: &str, found: &[u8]) -> Value {
    // The target of a link would stand between the two zeros, and no pending plan rests on one.
    let hash = Sha256::digest([path.as_bytes(), b"\0\0", found].concat());
    hash.into_iter().map(Value::from).collect()
}

/// What a fingerprint holds of whatever is at `path`.
fn describe(kind: &str, path: &Path) -> Vec<u8> {
    let status = match fs::metadata(path) {
        Ok(status) => status,
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::NotFound);
            return error.raw_os_error().unwrap().to_le_bytes().to_vec();
        }
    };
    if kind == "Listing" {
        return describe_listing(path);
    }
    // The sample's database has no write-ahead log, so it is described as any other file is.
    let mut found = vec![u8::from(status.is_file()), u8::from(status.is_dir())];
    if status.is_file() {
        found.extend(fs::read(path).unwrap());
    }
    found
}

fn describe_listing(folder: &Path) -> Vec<u8> {
    let mut entries: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).collect();
    entries.sort_by_key(fs::DirEntry::file_name);

    let mut found = Vec::new();
    for entry in entries {
        let status = entry.metadata().unwrap();
        let size = if status.is_dir() { u64::MAX } else { status.len() };
        found.extend(entry.file_name().as_encoded_bytes());
        found.push(0);
        found.extend(size.to_le_bytes());
    }
    found
}

fn encode(value: &Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    rmpv::encode::write_value(&mut bytes, value).unwrap();
    bytes
}

fn sha256(bytes: &[u8]) -> String {
    HEXLOWER.encode(&Sha256::digest(bytes))
}
