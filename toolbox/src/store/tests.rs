use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread;

use serde_json::json;
use tempfile::TempDir;

use super::{Approval, AuditFilter, AuditLog, Event, Store, Subject, Verdict};
use crate::error::{Error, Result};

const TOOLBOX: &str = "/srv/bakery/.lampson/tools";

fn open(state: &TempDir) -> Result<Store> {
    Store::open_in(state.path(), Path::new(TOOLBOX))
}

fn approval() -> Approval {
    let ceiling = json!([{"cap": "net", "scope": "shop.example"}]);
    let tools = json!({"stock": {"hash": "5f", "ceiling": ceiling, "broken": false}});
    serde_json::from_value(json!({"digest": "d1", "files": {"stock.syn": "c3"}, "tools": tools}))
        .unwrap()
}

/// A closed store with an approval and two calls, and its file.
fn used() -> (TempDir, PathBuf) {
    let state = TempDir::new().unwrap();
    let store = open(&state).unwrap();
    store.approve(&approval(), [("stock.syn", &b"give 1"[..])]).unwrap();
    for (tool, from) in [("stock", json!({"id": "c-1"})), ("refund", json!({"id": 2}))] {
        let subject = Subject { tool: Some(tool.into()), from: Some(from), ..Subject::default() };
        store.record(&subject, &Event::Call { arguments: &json!({}) }).unwrap();
    }
    (state, store.path.clone())
}

fn tampered(sql: &str) -> TempDir {
    let (state, _) = used();
    open(&state).unwrap().connection.execute_batch(sql).unwrap();
    state
}

fn log(state: &TempDir) -> AuditLog {
    AuditLog { store: open(state).unwrap() }
}

fn last_hash(state: &TempDir) -> String {
    let Verdict::Intact { hash, .. } = log(state).verify(None).unwrap() else { panic!() };
    hash
}

#[test]
fn an_approval_lasts_until_it_is_revoked() {
    let (state, _) = used();
    let store = open(&state).unwrap();
    assert_eq!(store.approval().unwrap(), Some(approval()));
    assert_eq!(store.approved_sources().unwrap()["stock.syn"], b"give 1");
    assert!(store.revoke().unwrap());
    assert!(!store.revoke().unwrap());
    assert_eq!(store.approval().unwrap(), None);
    assert!(store.approved_sources().unwrap().is_empty());
}

#[test]
fn another_toolbox_shares_nothing() {
    let (state, _) = used();
    let other = Store::open_in(state.path(), Path::new("/srv/other")).unwrap();
    assert_eq!(other.approval().unwrap(), None);
}

#[test]
fn a_store_inside_its_toolbox_is_refused() {
    let toolbox = TempDir::new().unwrap();
    let root = toolbox.path().canonicalize().unwrap();
    let opened = Store::open_in(&root.join("state"), &root);
    assert!(matches!(opened, Err(Error::StateInsideToolbox(_))));
}

#[test]
fn only_the_user_can_read_the_files() {
    let (state, _) = used();
    let _with_side_files = open(&state).unwrap();
    let files = fs::read_dir(state.path()).unwrap();
    let modes = files.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o600; 4]);
}

#[test]
fn a_damaged_store_approves_nothing_and_says_so() {
    let is_damaged = |state: &TempDir| {
        matches!(open(state).and_then(|store| store.approval()), Err(Error::DamagedStore { .. }))
    };
    let (state, file) = used();
    let whole = fs::read(&file).unwrap();
    let mut edited = whole.clone();
    let files = whole.windows(12).rposition(|bytes| bytes == b"\"files\":{\"st").unwrap();
    edited[files + 10] = b'S';
    for content in [&b""[..], b"not a database", &whole[..whole.len() / 2], &edited] {
        fs::write(&file, content).unwrap();
        assert!(is_damaged(&state), "{} bytes", content.len());
    }
    fs::write(&file, whole).unwrap();
    assert!(!is_damaged(&state));
    assert!(is_damaged(&tampered("DROP TABLE approval")));
}

#[test]
fn a_store_that_was_removed_leaves_no_approval_in_its_side_files() {
    let (state, file) = used();
    let side_file = file.with_extension("sqlite-wal");
    let store = open(&state).unwrap();
    store.approve(&Approval { digest: "d2".into(), ..approval() }, []).unwrap();
    let left_by_a_kill = fs::read(&side_file).unwrap();
    drop(store);
    fs::write(side_file, left_by_a_kill).unwrap();
    fs::remove_file(file).unwrap();
    assert_eq!(open(&state).unwrap().approval().unwrap(), None);
}

#[test]
fn a_newer_store_is_refused_by_its_version() {
    let opened = open(&tampered("PRAGMA user_version = 99"));
    assert!(matches!(opened, Err(Error::NewerStore { found: 99, .. })));
}

#[test]
fn the_stored_sample_of_version_1_opens() {
    let (state, file) = used();
    fs::write(file, include_bytes!("version_1.sqlite")).unwrap();
    let store = open(&state).unwrap();
    assert_eq!(store.approval().unwrap(), Some(approval()));
    assert_eq!(store.approved_sources().unwrap()["stock.syn"], b"give 1");
    assert!(!store.claim_call_id("c-0001", 1_800_000_000, 600).unwrap());
    assert_eq!(store.plans().unwrap()[0].heading.paths, ["data/a"]);
    assert_eq!(store.proposal("259e21f1db5b").unwrap().unwrap().changes.len(), 1);
    // It holds four entries and an unfinished change, whose recovery is the fifth.
    assert!(matches!(log(&state).verify(None).unwrap(), Verdict::Intact { entries: 5, .. }));
}

#[test]
fn a_call_id_is_new_once_and_is_forgotten_only_when_it_is_old() {
    let state = TempDir::new().unwrap();
    let claim = |id, now| open(&state).unwrap().claim_call_id(id, now, 600).unwrap();
    assert!(claim("a", 1000) && claim("b", 1000) && claim("c", 1001));
    assert!(!claim("a", 1000) && !claim("a", 1600) && !claim("a", 0));
    assert!(claim("a", 1601) && !claim("c", 1601));
    let (store, count) = (open(&state).unwrap(), "SELECT count(*) FROM call_ids");
    assert_eq!(store.connection.query_row(count, [], |row| row.get(0)), Ok(2));
}

#[test]
fn writers_that_start_together_make_one_store_and_one_chain() {
    let state = TempDir::new().unwrap();
    let append = || open(&state).unwrap().record(&Subject::default(), &Event::Revocation).unwrap();
    thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| [(); 10].map(|()| append()));
        }
    });
    assert!(matches!(log(&state).verify(None).unwrap(), Verdict::Intact { entries: 160, .. }));
}

#[test]
fn an_edited_or_missing_entry_is_found() {
    for (sql, verdict) in [
        ("UPDATE audit SET entry = replace(entry, 'c-1', 'c-9')", Verdict::Edited(2)),
        ("UPDATE audit SET hash = 'ab' WHERE seq = 3", Verdict::Edited(3)),
        ("DELETE FROM audit WHERE seq = 1", Verdict::Missing(1)),
        ("DELETE FROM audit WHERE seq = 2", Verdict::Missing(2)),
        (
            "DELETE FROM audit WHERE seq = 2; UPDATE audit SET seq = 2 WHERE seq = 3",
            Verdict::Edited(2),
        ),
    ] {
        assert_eq!(log(&tampered(sql)).verify(None).unwrap(), verdict, "{sql}");
    }
}

#[test]
fn an_earlier_hash_tells_a_longer_log_from_a_cut_one() {
    let (state, _) = used();
    let earlier = last_hash(&state);
    let store = open(&state).unwrap();
    store.revoke().unwrap();
    assert!(matches!(log(&state).verify(Some(&earlier)).unwrap(), Verdict::Intact { .. }));
    store.connection.execute_batch("DELETE FROM audit WHERE seq > 2").unwrap();
    assert_eq!(log(&state).verify(Some(&earlier)).unwrap(), Verdict::CutOrRewritten);
}

#[test]
fn filters_combine() {
    let (state, _) = used();
    let numbers = |set: fn(&mut AuditFilter)| {
        let (mut filter, mut found) = (AuditFilter::default(), Vec::new());
        set(&mut filter);
        let listed = log(&state).list(&filter, |entry| {
            found.extend(entry["seq"].as_i64());
            Ok::<_, Error>(())
        });
        listed.map(|()| found).unwrap()
    };
    assert_eq!(numbers(|_| {}), [1, 2, 3]);
    assert_eq!(numbers(|it| it.event = Some("call".into())), [2, 3]);
    assert_eq!(numbers(|it| it.caller = Some(Subject::system_user().caller)), [1]);
    assert_eq!(numbers(|it| it.from = Some("2".into())), [3]);
    assert_eq!(numbers(|it| it.last = Some(2)), [2, 3]);
    assert_eq!(numbers(|it| (it.tool, it.last) = (Some("stock".into()), Some(1))), [2]);
    assert_eq!(numbers(|it| it.since = Some(std::time::UNIX_EPOCH)), [1, 2, 3]);
    assert!(
        numbers(|it| it.since = humantime::parse_rfc3339("9000-01-01T00:00:00Z").ok()).is_empty()
    );
}
