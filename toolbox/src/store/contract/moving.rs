//! A toolbox that moves to another folder, and a store that moves to another place.

use std::path::Path;

use super::*;
use crate::model::Patience;
use crate::store::test_store::TOOLBOX;

/// A pending plan that writes one large file in the toolbox.
fn propose_write(store: &dyn Store, id: &str, content: &[u8]) -> PlanId {
    let id = PlanId::from(id);
    let path = Path::new(TOOLBOX).join("data/a");
    let proposal = Proposal {
        read_set: [
            (Read::Listing(TOOLBOX.into()), [7; 32]),
            (Read::Entry("/elsewhere".into()), [7; 32]),
        ]
        .into(),
        changes: vec![FileChange { path, action: FileAction::Write(content.to_vec()) }],
        ..sample_proposal()
    };
    let twin = Twin { request: HexDigest::of(id.as_str()), change: HexDigest::of("") };
    store.propose(&id, &heading(&id, false), &proposal, &twin).unwrap()
}

#[test]
fn a_plan_names_its_paths_from_the_toolbox() {
    for place in each_kind() {
        let id = propose_write(&*place.open(), "a", b"rye");
        let moved = place.place_for(Path::new("/srv/2")).open(&place.clock()).unwrap();
        let proposal = moved.store(&Patience::default()).proposal(&id).unwrap().unwrap();
        assert_eq!(proposal.changes[0].path, Path::new("/srv/2/data/a"));
        let reads: Vec<_> = proposal.read_set.into_keys().collect();
        assert_eq!(reads, [Read::Entry("/elsewhere".into()), Read::Listing("/srv/2".into())]);
    }
}

#[test]
fn a_file_is_kept_once_and_until_its_last_plan_is_removed() {
    for place in each_kind() {
        let store = &*place.open();
        let content = vec![7; 1000];
        let first = propose_write(store, "a", &content);
        place.advance_clock(SECOND);
        let second = propose_write(store, "b", &content);
        place.advance_clock(SECOND);

        store.remove_plans(&[first], place.clock().now()).unwrap();
        assert_eq!(store.chunk(&HexDigest::of(&content)).unwrap(), content);
        assert_eq!(
            store.proposal(&second).unwrap().unwrap().changes[0].action,
            FileAction::Write(content.clone())
        );
        store.remove_plans(&[second], place.clock().now()).unwrap();
        assert!(store.chunk(&HexDigest::of(&content)).is_err());
    }
}

#[test]
fn a_store_is_copied_whole_and_only_into_an_empty_one() {
    for original in each_kind() {
        let store = &*original.open();
        for _ in 0..70 {
            fill(store);
        }
        let id = propose_write(store, "a", &[7; 1000]);
        store.claim_call_id("c-1", SECOND).unwrap();
        store.revoke(Revocation::Before(5), &USER).unwrap();

        for target in each_kind() {
            let copy = || original.try_open().unwrap().copy_into(&target.try_open().unwrap());
            copy().unwrap();
            let copied = target.open();
            assert_eq!(target.log().verify(None).unwrap(), original.log().verify(None).unwrap());
            assert_eq!(copied.approval().unwrap(), store.approval().unwrap());
            assert_eq!(copied.proposal(&id).unwrap(), store.proposal(&id).unwrap());
            assert_eq!(copied.revoked_serial().unwrap(), Some(4));
            assert!(!copied.claim_call_id("c-1", SECOND).unwrap());
            assert_eq!(copied.take_due_notices(9, SECOND).unwrap().len(), 2);
            assert!(matches!(copy(), Err(Error::StoreNotEmpty(_))));
        }
    }
}
