//! What every kind of [`Store`] must do. These tests know no table and no file.

mod holdings;
mod listing;
mod moving;
mod notices;
mod pruning;

use std::collections::BTreeSet;
use std::thread;
use std::time::{Duration, SystemTime};

use serde_json::json;
use synsema_runtime::internal::disk::Attributes;
use synsema_runtime::{FileAction, FileChange, Read};

use super::{AuditLog, DAY, Revocation, Store, TestStore};
use crate::model::{
    Actor, Approval, AuditFilter, Bytes, ChangeAction, Content, Counter, Difference, Error, Event,
    HexDigest, Identity, PlanHeading, PlanId, PlanProgress, PlanResult, PlanState, PlannedCall,
    PlannedStep, Proposal, Replay, Revision, SignedApproval, StepPart, StepPartKind, Subject, Twin,
    Verdict,
};

const USER: Actor = Actor::SystemUser(1000);
const SECOND: Duration = Duration::from_secs(1);

/// An empty store of each kind.
fn each_kind() -> Vec<TestStore> {
    TestStore::of_each_kind()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgresql_is_among_the_kinds() {
    assert!(each_kind().iter().any(|place| place.place().is_shared()));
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

fn heading(id: &PlanId, has_step: bool) -> PlanHeading {
    let step = PlannedStep {
        summary: "POST bank.example".into(),
        outline: String::new(),
        possible_changes: Vec::new(),
        is_exact: true,
    };
    let step = if has_step { Some(step) } else { None };
    let call =
        PlannedCall { arguments: json!({"n": 1}), ctx: json!({}), step, private_reads: Vec::new() };
    PlanHeading {
        subject: subject_of(id),
        call,
        thread: Some(json!("t-1")),
        conversation: None,
        paths: vec!["a".into()],
        terms: None,
        result: None,
    }
}

fn add_draft(store: &dyn Store, id: &str) -> PlanId {
    let id = PlanId::from(id);
    store.add_draft(&id, &heading(&id, false)).unwrap();
    id
}

fn propose_twin(
    store: &dyn Store,
    id: &str,
    request: &str,
    change: &str,
    has_step: bool,
) -> PlanId {
    let id = PlanId::from(id);
    let twin = Twin { request: HexDigest::of(request), change: HexDigest::of(change) };
    store.propose(&id, &heading(&id, has_step), &sample_proposal(), &twin).unwrap()
}

fn propose(store: &dyn Store, id: &str, has_step: bool) -> PlanId {
    propose_twin(store, id, id, id, has_step)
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
        withheld_variables: vec!["SIGN".into()],
        free_ways_out: 2,
        spending_caps: Some("EUR:5".into()),
        step: StepPartKind::ALL
            .map(|kind| StepPart { origins: vec![1], ..StepPart::new(kind, "a") })
            .into(),
        replay: Some(Replay { seed: [7; 32], clock: vec![0.1] }),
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
        assert_eq!(store.approval().unwrap(), Some(sample_approval().into()));
        assert_eq!(store.approved_sources().unwrap()["stock.syn"], b"give 1");
        assert!(place.open().revoke(Revocation::All, &USER).unwrap());
        assert!(!store.revoke(Revocation::All, &USER).unwrap());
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
        place.open().release_call_id("c").unwrap();
        assert!(claim("c") && !claim("a"));
    }
}

#[test]
fn writers_that_start_together_make_one_store_and_one_chain() {
    for place in each_kind() {
        let append_ten = || {
            let store = place.open();
            for _ in 0..10 {
                store
                    .record(&Subject::default(), &Event::Use { capability: "time".into() })
                    .unwrap();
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
fn threads_of_one_process_each_learn_the_number_of_their_own_entry() {
    for place in each_kind() {
        let store = place.open();
        let append_fifty = |thread: usize| {
            let subject = Subject { tool: Some(thread.to_string()), ..Subject::default() };
            let event = Event::Use { capability: "time".into() };
            let given: Vec<_> = (0..50).map(|_| store.record(&subject, &event).unwrap()).collect();
            let own = AuditFilter { tool: subject.tool, ..AuditFilter::default() };
            assert_eq!(numbers(&place.log(), &own), given);
        };
        thread::scope(|scope| {
            for thread in 0..16 {
                scope.spawn(move || append_fifty(thread));
            }
        });
        assert!(matches!(place.log().verify(None).unwrap(), Verdict::Intact { entries: 800, .. }));
    }
}

#[test]
fn a_call_is_counted_under_all_of_its_rates_or_under_none() {
    for place in each_kind() {
        let counter = |name: &str, rate: &str| Counter {
            id: HexDigest::of(name),
            rate: rate.to_owned().try_into().unwrap(),
        };
        let wait = |counters: &[Counter]| {
            place.open().count_call(counters).unwrap().map(|exceeded| exceeded.wait.as_secs())
        };
        let both = [counter("caller", "3/hour"), counter("tool", "2/min")];
        assert_eq!(wait(&both), None);
        place.advance_clock(SECOND * 20);
        assert_eq!(wait(&both), None);
        assert_eq!(wait(&both), Some(40));
        assert_eq!(wait(&[counter("another user", "1/min")]), None);

        // The window slides, and the refused call has used up nothing.
        place.advance_clock(SECOND * 40);
        assert_eq!(wait(&both), None);
        assert_eq!(wait(&[counter("tool", "2/min")]), Some(20));
        assert_eq!(wait(&both), Some(3540));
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
        let id = propose(store, "a", false);
        assert_eq!(store.proposal(&id).unwrap(), Some(sample_proposal()));
        place.advance_clock(DAY - SECOND);
        assert_eq!(state(store, &id), Some(PlanState::Pending));
        place.advance_clock(SECOND);
        assert_eq!(state(store, &id), Some(PlanState::Expired));

        place.advance_clock(DAY * 29);
        propose(store, "b", false);
        assert_eq!(store.plans().unwrap().len(), 2);
        place.advance_clock(SECOND);
        propose(store, "c", false);
        assert_eq!(state(store, &id), None);
        assert_eq!(store.proposal(&id).unwrap(), None);
    }
}

#[test]
fn one_plan_is_pending_for_a_request() {
    for place in each_kind() {
        let store = &*place.open();
        let first = propose_twin(store, "a", "refund", "5", true);
        assert_eq!(propose_twin(store, "b", "refund", "5", true), first);
        let other = propose_twin(store, "c", "other", "6", true);
        let second = propose_twin(store, "d", "refund", "6", true);
        let states = [&first, &other, &second].map(|id| state(store, id).unwrap());
        assert_eq!(states, [PlanState::Stale, PlanState::Pending, PlanState::Pending]);

        place.advance_clock(DAY);
        assert_eq!(propose_twin(store, "e", "refund", "6", true).as_str(), "e");
    }
}

#[test]
fn a_plan_is_decided_once_and_keeps_who_did_it_and_how_it_ended() {
    for place in each_kind() {
        let store = &*place.open();
        let commit = Event::Commit { actor: USER };
        let rejection = Event::Rejection { actor: USER, reason: Some("too much".into()) };
        let paid = propose(store, "a", true);
        let declined = propose(store, "b", true);
        for (id, first, second) in [(&paid, &commit, &rejection), (&declined, &rejection, &commit)]
        {
            store.record(&subject_of(id), first).unwrap();
            assert!(matches!(store.record(&subject_of(id), second), Err(Error::PlanNotPending)));
        }
        assert_eq!(numbers(&place.log(), &AuditFilter::default()), [1, 2]);
        assert_eq!(state(store, &paid), Some(PlanState::Committing));

        let step = Event::Change { action: ChangeAction::Step("POST".into()), target: "a".into() };
        let failure = PlanResult::failed("no".into());
        for id in [&paid, &declined] {
            store.record(&subject_of(id), &step).unwrap();
            store.finish_commit(id, &failure, None).unwrap();
            store.mark_stale(id, "late").unwrap();
        }
        let decided = PlanProgress { actor: Some("uid:1000".into()), ..PlanProgress::default() };
        let failed =
            PlanProgress { steps: vec!["POST a".into()], result: Some(failure), ..decided.clone() };
        let rejected = PlanProgress { reason: Some("too much".into()), ..decided };
        let plans = store.plans().unwrap().into_iter().map(|plan| (plan.state, plan.progress));
        assert_eq!(
            Vec::from_iter(plans),
            [(PlanState::Failed, failed), (PlanState::Rejected, rejected)]
        );
    }
}

#[test]
fn writes_stay_in_the_journal_until_they_end_and_then_move_their_plan_on() {
    for place in each_kind() {
        let store = &*place.open();
        let revision = sample_revision(false);
        for (id, entries, before, after) in [
            (add_draft(store, "a"), vec![], None, PlanState::Applied),
            (
                propose(store, "b", false),
                vec![Event::Commit { actor: USER }],
                Some(PlanState::Pending),
                PlanState::Committed,
            ),
        ] {
            let subject = subject_of(&id);
            store.begin_writes(&subject, &revision, &entries).unwrap();
            assert!(store.has_unfinished_writes().unwrap());
            let unfinished = place.open().unfinished_writes().unwrap();
            assert_eq!(unfinished, Some((subject.clone(), revision.clone())));

            // Writes that were taken back leave the plan as it was.
            store.end_writes(&subject, None, None).unwrap();
            assert!(!store.has_unfinished_writes().unwrap());
            assert_eq!(state(store, &id), before);

            store.begin_writes(&subject, &revision, &entries).unwrap();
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
        let id = add_draft(store, "a");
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
        add_draft(store, "a");
        assert_eq!(store.chunk(&used_twice).unwrap(), b"spelt");
        assert!(matches!(store.chunk(&used_once), Err(Error::DamagedStore { .. })));
    }
}

#[test]
fn a_statement_is_logged_once_and_serials_are_only_ever_revoked_upward() {
    for place in each_kind() {
        let store = &*place.open();
        let see = |serial, signers: &[&str]| {
            let signed = SignedApproval {
                toolbox: "shop".into(),
                serial,
                time: String::new(),
                expires: None,
                signers: signers.iter().map(|&name| name.to_owned()).collect(),
            };
            store.note_statement(&HexDigest::of("toolbox"), &signed, &USER).unwrap();
        };
        see(20, &["ana"]);
        see(20, &["ana"]);
        see(20, &["ana", "ben"]);
        assert_eq!(numbers(&place.log(), &AuditFilter::default()), [1, 2]);
        assert_eq!(store.revoked_serial().unwrap(), None);

        for (revocation, is_news, revoked) in [
            (Revocation::Before(10), true, 9),
            (Revocation::UpTo(10), true, 10),
            (Revocation::UpTo(5), false, 10),
            (Revocation::All, true, 20),
        ] {
            assert_eq!(store.revoke(revocation, &USER).unwrap(), is_news);
            assert_eq!(place.open().revoked_serial().unwrap(), Some(revoked));
        }
    }
}
