//! The notices that a store keeps with its changes.

use serde_json::Value;

use super::*;
use crate::model::{DueNotice, Output, Readiness};
use crate::store::{TIME_TO_COMMIT, TIME_TO_DELIVER};

const LEASE: Duration = Duration::from_secs(12);

/// Takes the notices that are due, as if they had been delivered.
fn deliver(store: &dyn Store) -> Vec<Value> {
    let due = store.take_due_notices(100, LEASE).unwrap();
    due.iter().for_each(|notice| store.forget_notice(notice).unwrap());
    due.iter().map(|notice| serde_json::from_str(&notice.body).unwrap()).collect()
}

fn types(notices: &[Value]) -> Vec<&str> {
    notices.iter().map(|notice| notice["type"].as_str().unwrap()).collect()
}

#[test]
fn each_change_of_a_plan_has_one_notice() {
    for place in each_kind() {
        let store = &*place.open();
        let id = propose(store, "a", true);
        store.record(&subject_of(&id), &Event::Commit { actor: USER }).unwrap();
        store
            .finish_commit(&id, &PlanResult::done(Some(Output::Json("1.10".into()))), None)
            .unwrap();
        assert!(store.record(&subject_of(&id), &Event::Commit { actor: USER }).is_err());
        let notices = deliver(store);
        assert_eq!(types(&notices), ["plan.pending", "plan.committing", "plan.committed"]);
        assert_eq!(notices[2]["timestamp"], "2027-01-15T08:00:00.000Z");
        assert_eq!(notices[2]["data"]["thread"], "t-1");
        assert_eq!(notices[2]["data"]["result"]["output"], 1.1);

        store.mark_stale(&propose(store, "b", true), "its body had `4111`").unwrap();
        assert!(!Value::from(deliver(store)).to_string().contains("4111"));

        let id = propose(store, "c", true);
        store.expire_plans().unwrap();
        assert_eq!(store.count_pending_plans().unwrap(), 1);
        assert_eq!(types(&deliver(store)), ["plan.pending"]);
        place.advance_clock(TIME_TO_COMMIT);
        for _ in 0..2 {
            store.expire_plans().unwrap();
        }
        assert_eq!(types(&deliver(store)), ["plan.expired"]);
        assert_eq!(
            (state(store, &id), store.count_pending_plans().unwrap()),
            (Some(PlanState::Expired), 0)
        );
    }
}

#[test]
fn what_several_replicas_see_of_the_toolbox_is_one_notice() {
    for place in each_kind() {
        let store = &*place.open();
        let stopped =
            |changed_to| Readiness::Stopped { changed_to, reasons: vec!["a reason".into()] };
        fill(store);
        store.note_readiness(&Readiness::Ready { digest: sample_approval().digest }).unwrap();
        for _ in 0..2 {
            store.note_readiness(&stopped(Some(HexDigest::of("edited")))).unwrap();
        }
        store.revoke(Revocation::All, &USER).unwrap();
        store.note_readiness(&stopped(None)).unwrap();
        assert_eq!(types(&deliver(store)), ["toolbox.ready", "toolbox.stopped", "toolbox.stopped"]);
    }
}

#[test]
fn a_notice_goes_to_one_sender_at_a_time_until_it_is_a_day_old() {
    for place in each_kind() {
        fill(&*place.open());
        let take = || place.open().take_due_notices(100, LEASE).unwrap();
        let first = take().remove(0);
        assert_eq!(take(), []);

        // Its sender has died.
        place.advance_clock(LEASE);
        assert_eq!(take(), std::slice::from_ref(&first));
        let failed = DueNotice { failures: 1, ..first };
        place.open().postpone_notice(&failed, SECOND).unwrap();
        place.advance_clock(SECOND);
        assert_eq!(take(), [failed]);

        place.advance_clock(TIME_TO_DELIVER);
        assert_eq!(take(), []);
    }
}
