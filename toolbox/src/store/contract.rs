//! What every kind of [`Store`] must do. These tests know no table and no file.

use std::collections::BTreeSet;
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::json;
use synsema_runtime::internal::disk::Attributes;
use synsema_runtime::{FileAction, FileChange, Read};

use super::{AuditLog, DAY, Store, TestStore};
use crate::model::{
    Actor, Approval, AuditFilter, Bytes, Content, Difference, Error, Event, HexDigest, Identity,
    PlanHeading, PlanId, PlanState, PlannedCall, Proposal, Revision, Subject, Verdict,
};

const USER: Actor = Actor::SystemUser(1000);
const SECOND: Duration = Duration::from_secs(1);

/// An empty store of each kind.
fn each_kind() -> Vec<TestStore> {
    vec![TestStore::new()]
}

pub(super) fn sample_approval() -> Approval {
    let ceiling = json!([{"cap": "net", "scope": "shop.example"}]);
    let tool = json!({"hash": "5f", "ceiling": ceiling, "broken": false});
    Approval {
        digest: HexDigest::from_hex("d1"),
        files: [("stock.syn".into(), HexDigest::from_hex("c3"))].into(),
        tools: [("stock".into(), serde_json::from_value(tool).unwrap())].into(),
    }
}

/// Adds an approval and two calls.
pub(super) fn fill(store: &dyn Store) {
    store.approve(&sample_approval(), &[("stock.syn", b"give 1")], &USER).unwrap();
    for (tool, from) in [("stock", json!({"id": "c-1"})), ("refund", json!({"id": 2}))] {
        let subject = Subject { tool: Some(tool.into()), from: Some(from), ..Subject::default() };
        store
            .record(&subject, &Event::Call { arguments: json!({}), no_kernel_wall: false })
            .unwrap();
    }
}

pub(super) fn last_hash(log: &AuditLog) -> String {
    let Verdict::Intact { hash, .. } = log.verify(None).unwrap() else { panic!("not intact") };
    hash
}

fn numbers(log: &AuditLog, filter: &AuditFilter) -> Vec<i64> {
    let mut found = Vec::new();
    let listed = log.list(filter, |entry| {
        found.extend(entry["seq"].as_i64());
        Ok::<_, Error>(())
    });
    listed.unwrap();
    found
}

fn subject_of(id: &PlanId) -> Subject {
    Subject { plan: Some(id.clone()), ..Subject::default() }
}

fn add_plan(store: &dyn Store, id: &str, proposal: Option<&Proposal>) -> PlanId {
    let id = PlanId::from(id);
    let call = PlannedCall { arguments: json!({"n": 1}), ctx: json!({}), step: None };
    let heading = PlanHeading { subject: subject_of(&id), call, paths: vec!["a".into()] };
    store.add_plan(&id, &heading, proposal).unwrap();
    id
}

fn state(store: &dyn Store, id: &PlanId) -> Option<PlanState> {
    store.plan(id).unwrap().map(|plan| plan.state)
}

fn sample_proposal() -> Proposal {
    let actions = [
        FileAction::Write(vec![0, 255]),
        FileAction::Append(vec![1]),
        FileAction::MakeFolder,
        FileAction::RemoveFile,
        FileAction::RemoveFolder,
    ];
    let reads = [Read::Entry, Read::Listing, Read::Database];
    Proposal {
        digest: HexDigest::of("toolbox"),
        read_set: reads.map(|read| (read("/a".into()), [7; 32])).into(),
        changes: actions.map(|action| FileChange { path: "/a".into(), action }).into(),
        arguments: "{\"n\": 1.10}".into(),
        ctx: "{}".into(),
        caller: Identity::Named("support".into()),
        withheld_variable: Some("SIGN".into()),
        spending_caps: Some("EUR:5".into()),
    }
}

fn sample_revision(is_reversal: bool) -> Revision {
    let contents = [
        Content::Folder(Some(Attributes { mode: 0o750, owner: Some((1, 2)) })),
        Content::File(Bytes::Inline(vec![0, 255]), None),
        Content::Link("b".into()),
        Content::Tail(3, Bytes::Chunked { size: 1, chunks: vec![HexDigest::of("a")] }),
    ];
    let differences =
        contents.map(|new| Difference { path: "/a".into(), old: Content::Absent, new });
    Revision { draft: "draft".into(), differences: differences.into(), is_reversal }
}

#[test]
fn an_approval_lasts_until_it_is_revoked() {
    for place in each_kind() {
        fill(&*place.open());
        let store = place.open();
        assert_eq!(store.approval().unwrap(), Some(sample_approval()));
        assert_eq!(store.approved_sources().unwrap()["stock.syn"], b"give 1");
        assert!(place.open().revoke(&USER).unwrap());
        assert!(!store.revoke(&USER).unwrap());
        assert_eq!(store.approval().unwrap(), None);
        assert!(store.approved_sources().unwrap().is_empty());
        let revocations = AuditFilter { event: Some("revocation".into()), ..Default::default() };
        assert_eq!(numbers(&place.log(), &revocations), [4]);
    }
}

#[test]
fn a_call_id_is_new_once_and_is_forgotten_only_when_it_is_old() {
    for place in each_kind() {
        let lifetime = Duration::from_secs(600);
        let claim = |id| place.open().claim_call_id(id, lifetime).unwrap();
        assert!(claim("a") && claim("b") && !claim("a"));
        place.advance_clock(lifetime);
        assert!(!claim("a") && claim("c"));
        place.advance_clock(SECOND);
        assert!(claim("a") && !claim("c"));
    }
}

#[test]
fn writers_that_start_together_make_one_store_and_one_chain() {
    for place in each_kind() {
        let append_ten = || {
            let store = place.open();
            for _ in 0..10 {
                store.record(&Subject::default(), &Event::Revocation).unwrap();
            }
        };
        thread::scope(|scope| {
            for _ in 0..16 {
                scope.spawn(append_ten);
            }
        });
        assert!(matches!(place.log().verify(None).unwrap(), Verdict::Intact { entries: 160, .. }));
    }
}

#[test]
fn filters_combine() {
    for place in each_kind() {
        fill(&*place.open());
        let numbers = |set: &dyn Fn(&mut AuditFilter)| {
            let mut filter = AuditFilter::default();
            set(&mut filter);
            numbers(&place.log(), &filter)
        };
        assert_eq!(numbers(&|_| {}), [1, 2, 3]);
        assert_eq!(numbers(&|filter| filter.event = Some("call".into())), [2, 3]);
        assert_eq!(numbers(&|filter| filter.caller = Some("uid:1000".into())), [1]);
        assert_eq!(numbers(&|filter| filter.from = Some("2".into())), [3]);
        assert_eq!(numbers(&|filter| filter.last = Some(2)), [2, 3]);
        assert_eq!(numbers(&|filter| filter.last = Some(9)), [1, 2, 3]);
        let last_of_stock = |filter: &mut AuditFilter| {
            filter.tool = Some("stock".into());
            filter.last = Some(1);
        };
        assert_eq!(numbers(&last_of_stock), [2]);
        assert_eq!(numbers(&|filter| filter.since = Some(SystemTime::UNIX_EPOCH)), [1, 2, 3]);
        let far_ahead = humantime::parse_rfc3339("9000-01-01T00:00:00Z").ok();
        assert!(numbers(&|filter| filter.since = far_ahead).is_empty());
    }
}

#[test]
fn a_log_of_several_pages_is_listed_and_verified_whole() {
    for place in each_kind() {
        let store = place.open();
        for _ in 0..5 {
            let event = Event::Refusal { reason: "a".repeat(150_000) };
            store.record(&Subject::default(), &event).unwrap();
        }
        assert_eq!(numbers(&place.log(), &AuditFilter::default()), [1, 2, 3, 4, 5]);
        assert!(matches!(place.log().verify(None).unwrap(), Verdict::Intact { entries: 5, .. }));
    }
}

#[test]
fn a_plan_waits_for_a_day_and_is_kept_for_thirty() {
    for place in each_kind() {
        let store = &*place.open();
        let id = add_plan(store, "a", Some(&sample_proposal()));
        assert_eq!(store.proposal(&id).unwrap(), Some(sample_proposal()));
        place.advance_clock(DAY - SECOND);
        assert_eq!(state(store, &id), Some(PlanState::Pending));
        place.advance_clock(SECOND);
        assert_eq!(state(store, &id), Some(PlanState::Expired));

        place.advance_clock(DAY * 29);
        add_plan(store, "b", Some(&sample_proposal()));
        assert_eq!(store.plans().unwrap().len(), 2);
        place.advance_clock(SECOND);
        add_plan(store, "c", Some(&sample_proposal()));
        assert_eq!(state(store, &id), None);
        assert_eq!(store.proposal(&id).unwrap(), None);
    }
}

#[test]
fn a_claimed_plan_is_committed_and_logged() {
    for place in each_kind() {
        let store = &*place.open();
        let id = add_plan(store, "a", Some(&sample_proposal()));
        store.claim_plan(&id, &subject_of(&id)).unwrap();
        assert_eq!(state(store, &id), Some(PlanState::Committed));
        let commits = AuditFilter { event: Some("commit".into()), ..Default::default() };
        assert_eq!(numbers(&place.log(), &commits), [1]);
    }
}

#[test]
fn writes_stay_in_the_journal_until_they_end_and_then_move_their_plan_on() {
    for place in each_kind() {
        let store = &*place.open();
        let draft = add_plan(store, "a", None);
        let pending = add_plan(store, "b", Some(&sample_proposal()));
        let revision = sample_revision(false);
        for (id, before, after) in [
            (draft, None, PlanState::Applied),
            (pending, Some(PlanState::Pending), PlanState::Committed),
        ] {
            let subject = subject_of(&id);
            store.begin_writes(&subject, &revision, &[]).unwrap();
            assert!(store.has_unfinished_writes().unwrap());
            let unfinished = place.open().unfinished_writes().unwrap();
            assert_eq!(unfinished, Some((subject.clone(), revision.clone())));

            // Writes that were taken back leave the plan as it was.
            store.end_writes(&subject, None, None).unwrap();
            assert!(!store.has_unfinished_writes().unwrap());
            assert_eq!(state(store, &id), before);

            store.end_writes(&subject, Some(&revision), None).unwrap();
            assert_eq!(state(store, &id), Some(after));
            store.end_writes(&subject, Some(&sample_revision(true)), None).unwrap();
            assert_eq!(state(store, &id), Some(PlanState::Undone));
            assert_eq!(store.revisions(&id).unwrap(), std::slice::from_ref(&revision));
        }
    }
}

#[test]
fn paths_containing_secrets_stay_with_their_plan() {
    for place in each_kind() {
        let store = &*place.open();
        let id = add_plan(store, "a", None);
        store.add_paths_containing_secrets(&id, &BTreeSet::from(["/key".to_owned()])).unwrap();
        assert_eq!(store.paths_containing_secrets(&id).unwrap(), ["/key"]);
        assert!(store.paths_containing_secrets(&"b".into()).unwrap().is_empty());
    }
}

#[test]
fn a_chunk_is_kept_for_thirty_days_from_its_last_use() {
    for place in each_kind() {
        let store = &*place.open();
        let used_once = store.add_chunk(b"rye").unwrap();
        let used_twice = store.add_chunk(b"spelt").unwrap();
        place.advance_clock(DAY);
        assert_eq!(store.add_chunk(b"spelt").unwrap(), used_twice);
        place.advance_clock(DAY * 30);
        add_plan(store, "a", None);
        assert_eq!(store.chunk(&used_twice).unwrap(), b"spelt");
        assert!(matches!(store.chunk(&used_once), Err(Error::DamagedStore { .. })));
    }
}
