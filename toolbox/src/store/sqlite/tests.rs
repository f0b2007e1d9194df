//! What is particular to a store in a file. The contract has the rest.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use crate::model::{
    Actor, Approval, Error, HexDigest, ListFilter, Order, Patience, PlanState, Selection, Verdict,
};
use crate::store::contract::{fill, sample_approval};
use crate::store::{Revocation, StorePlace, TestStore};

const USER: Actor = Actor::SystemUser(1000);

/// A closed store with an approval and two calls.
fn used() -> TestStore {
    let place = TestStore::new();
    fill(&*place.open());
    place
}

#[test]
fn another_toolbox_shares_nothing() {
    let place = used();
    let other = StorePlace::usual(place.state.path(), Path::new("/srv/other"));
    assert_eq!(
        other.open(&place.clock()).unwrap().store(&Patience::default()).approval().unwrap(),
        None
    );
}

#[test]
fn a_store_inside_its_toolbox_is_refused() {
    let place = TestStore::new();
    let top = place.state.path().canonicalize().unwrap();
    let open = |state| StorePlace::usual(&top.join(state), &top.join("tools")).open(&place.clock());
    assert!(matches!(open("tools/state"), Err(Error::StateInsideToolbox(_))));
    assert!(open("tools-state").is_ok());
}

#[test]
fn only_the_user_can_read_the_files() {
    let place = used();
    let _with_side_files = place.open();
    let files = fs::read_dir(place.state.path()).unwrap();
    let modes = files.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o600; 3]);
}

#[test]
fn a_damaged_store_approves_nothing_and_says_so() {
    let place = used();
    let is_damaged = || {
        let approval =
            place.try_open().and_then(|open| open.store(&Patience::default()).approval());
        matches!(approval, Err(Error::DamagedStore { .. }))
    };
    let whole = fs::read(place.path()).unwrap();
    let mut edited = whole.clone();
    let files = whole.windows(12).rposition(|bytes| bytes == b"\"files\":{\"st").unwrap();
    edited[files + 10] = b'S';
    for content in [&b""[..], b"not a database", &whole[..whole.len() / 2], &edited] {
        fs::write(place.path(), content).unwrap();
        assert!(is_damaged(), "{} bytes", content.len());
    }
    fs::write(place.path(), whole).unwrap();
    assert!(!is_damaged());
    place.tamper("DROP TABLE approval");
    assert!(is_damaged());
}

#[test]
fn a_store_that_was_removed_leaves_no_approval_in_its_side_files() {
    let place = used();
    let side_file = place.path().with_extension("sqlite-wal");
    let store = place.open();
    let approval = Approval { digest: HexDigest::from_hex("d2"), ..sample_approval() };
    store.approve(&approval, &[], &USER).unwrap();
    let left_by_a_kill = fs::read(&side_file).unwrap();
    drop(store);
    fs::write(side_file, left_by_a_kill).unwrap();
    fs::remove_file(place.path()).unwrap();
    assert_eq!(place.open().approval().unwrap(), None);
}

#[test]
fn an_open_store_knows_when_its_file_is_replaced() {
    let place = used();
    let old = place.try_open().unwrap();
    assert!(old.is_still_at(&place.place()));
    fs::remove_file(place.path()).unwrap();
    let new = place.open();
    new.approve(&sample_approval(), &[], &USER).unwrap();
    assert!(!old.is_still_at(&place.place()));

    // Closing the old one must not take the new one's write-ahead log with it.
    drop(old);
    assert!(place.path().with_extension("sqlite-wal").exists());
    assert_eq!(place.open().approval().unwrap(), Some(sample_approval().into()));
}

#[test]
fn a_newer_store_is_refused_by_its_version() {
    let place = used();
    let open = place.try_open().unwrap();
    place.tamper("PRAGMA user_version = 99");
    assert!(!open.is_still_at(&place.place()));
    assert!(matches!(place.try_open(), Err(Error::NewerStore { found: 99, .. })));
}

#[test]
fn the_stored_sample_of_version_1_opens() {
    let place = used();
    fs::write(place.path(), include_bytes!("version_1.sqlite")).unwrap();
    let store = place.open();
    assert_eq!(store.approval().unwrap(), Some(sample_approval().into()));
    assert_eq!(store.approved_sources().unwrap()["stock.syn"], b"give 1");
    assert!(!store.claim_call_id("c-0001", Duration::from_secs(600)).unwrap());
    assert_eq!(store.plans().unwrap()[0].heading.paths, ["data/a"]);
    assert_eq!(store.proposal(&"259e21f1db5b".into()).unwrap().unwrap().changes.len(), 1);
    assert!(store.unfinished_writes().unwrap().is_some());
    assert!(matches!(place.log().verify(None).unwrap(), Verdict::Intact { entries: 4, .. }));
}

#[test]
fn the_stored_sample_of_version_2_opens() {
    let place = used();
    fs::write(place.path(), include_bytes!("version_2.sqlite")).unwrap();
    let store = place.open();

    let [committed, rejected, pending] = <[_; 3]>::try_from(store.plans().unwrap()).unwrap();
    assert_eq!(committed.progress.steps, ["spend 1 EUR"]);
    assert_eq!(committed.progress.result.unwrap().output.unwrap().text(), "paid");
    assert_eq!(store.revisions(&committed.id).unwrap().len(), 1);
    assert_eq!(rejected.progress.reason.unwrap(), "too much");
    let proposal = store.proposal(&pending.id).unwrap().unwrap();
    assert_eq!(proposal.step[0].text, "spend 3 EUR");
    assert_eq!(proposal.replay.unwrap().clock.len(), 1);
    assert!(store.revoked_serial().unwrap().is_some());
    assert!(matches!(place.log().verify(None).unwrap(), Verdict::Intact { .. }));
}

#[test]
fn the_plans_and_calls_of_each_stored_sample_are_found_by_their_keys() {
    for sample in [&include_bytes!("version_1.sqlite")[..], include_bytes!("version_2.sqlite")] {
        let place = used();
        fs::write(place.path(), sample).unwrap();
        let store = place.open();
        let everything = Selection { size: 99, ..Selection::default() };
        let plans = store.page_of_plans(&everything, PlanState::ALL, Order::OldestFirst, None);
        assert_eq!(plans.unwrap().items.len(), store.plans().unwrap().len());

        let calls = place.log().calls(&everything, None).unwrap().items;
        let listed: usize = calls.iter().map(|call| 1 + call.rest.len()).sum();
        let Verdict::Intact { entries, .. } = place.log().verify(None).unwrap() else { panic!() };
        assert_eq!(listed as i64, entries);
        let call = calls.iter().find(|call| call.text("tool").is_some()).unwrap();
        let tool = call.text("tool").map(str::to_owned);
        let filter = ListFilter { caller: None, tool, user: call.user() };
        let found = store.heads(&Selection { filter, ..everything }, None).unwrap();
        assert!(found.items.contains(&call.number));
    }
}

#[test]
fn approving_and_revoking_wait_for_the_disk_and_a_call_does_not() {
    let place = TestStore::new();
    let store = place.open();
    // Each entry notes the setting under which it was written. FULL is 2, and NORMAL is 1.
    place.tamper(
        "CREATE TABLE seen (synchronous);
        CREATE TRIGGER note AFTER INSERT ON audit
        BEGIN INSERT INTO seen SELECT synchronous FROM pragma_synchronous; END",
    );
    fill(&*store);
    store.revoke(Revocation::All, &USER).unwrap();
    let query = "SELECT group_concat(synchronous) FROM seen";
    let seen = Connection::open(place.path()).unwrap().query_row(query, [], |row| row.get(0));
    assert_eq!(seen, Ok("2,1,1,2".to_owned()));
}

#[test]
fn a_call_waits_for_a_locked_store_only_within_its_limit() {
    let place = used();
    let store = place.try_open().unwrap().store(&Patience::of(Duration::from_millis(100)));
    let other = Connection::open(place.path()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(matches!(store.revoke(Revocation::All, &USER), Err(Error::Busy("the store"))));
    assert!(store.approval().unwrap().is_some());
    drop(other);
    assert!(store.revoke(Revocation::All, &USER).unwrap());
}
