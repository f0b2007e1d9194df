//! Pages of plans and of calls.

use super::*;
use crate::model::{ListFilter, Order, Scope, Selection};

/// Each is a caller, a tool and a user.
const CALLS: [[&str; 3]; 5] = [
    ["support", "refund", "Ana"],
    ["till", "refund", "ben"],
    ["support", "note", "ben"],
    ["support", "refund", "ben"],
    ["till", "note", "ana"],
];

/// Logs each of [`CALLS`] in two entries, and makes its plan, whose id is its index.
fn fill_with_calls(store: &dyn Store) {
    for (index, [caller, tool, user]) in CALLS.into_iter().enumerate() {
        let mut subject = Subject {
            caller: caller.into(),
            tool: Some(tool.into()),
            from: Some(json!({"id": user})),
            ..Subject::default()
        };
        let call = Event::Call { arguments: json!({}), no_kernel_wall: false };
        subject.call = Some(store.record(&subject, &call).unwrap());
        store.record(&subject, &Event::Use { capability: "time".into() }).unwrap();

        let id = PlanId::from(index.to_string());
        let mut heading = PlanHeading { subject, ..heading(&id, false) };
        heading.call.ctx = json!({"from": {"id": user}});
        let twin = Twin { request: HexDigest::of(id.as_str()), change: HexDigest::of("") };
        store.propose(&id, &heading, &sample_proposal(), &twin).unwrap();
    }
}

fn select(scopes: Option<&[(&str, Option<&str>)]>, filter: [Option<&str>; 3]) -> Selection {
    let scope = |&(caller, user): &(&str, Option<&str>)| Scope {
        caller: caller.into(),
        user: user.map(str::to_owned),
    };
    let [caller, tool, user] = filter.map(|wanted| wanted.map(str::to_owned));
    Selection {
        scopes: scopes.map(|scopes| scopes.iter().map(scope).collect()),
        filter: ListFilter { caller, tool, user },
        size: 2,
    }
}

/// The ids on all pages, run together.
fn plan_ids(store: &dyn Store, selection: &Selection, state: PlanState, order: Order) -> String {
    let mut ids = String::new();
    let mut beyond = None;
    loop {
        let page = store.page_of_plans(selection, &[state], order, beyond).unwrap();
        assert!(page.items.len() <= selection.size);
        ids.extend(page.items.iter().map(|plan| plan.id.as_str()));
        beyond = page.next;
        if beyond.is_none() {
            return ids;
        }
    }
}

/// The indexes of the calls on all pages, run together.
fn call_indexes(log: &AuditLog, selection: &Selection) -> String {
    let mut indexes = String::new();
    let mut before = None;
    loop {
        let page = log.calls(selection, before).unwrap();
        assert!(page.items.iter().all(|call| call.rest.len() == 1));
        indexes.extend(page.items.iter().map(|call| (call.number / 2).to_string()));
        before = page.next;
        if before.is_none() {
            return indexes;
        }
    }
}

#[test]
fn pages_hold_what_was_selected_once_and_in_order_also_in_a_copy() {
    let cases = [
        (select(None, [None; 3]), "01234"),
        (select(None, [Some("till"), None, None]), "14"),
        (select(None, [None, Some("refund"), Some("ben")]), "13"),
        (select(None, [None, None, Some("ANA")]), "04"),
        (select(None, [None, Some("no\0tool"), None]), ""),
        (select(Some(&[]), [None; 3]), ""),
        (select(Some(&[("support", None)]), [None; 3]), "023"),
        (select(Some(&[("support", None)]), [Some("till"), None, None]), ""),
        (select(Some(&[("till", None), ("till", Some("ana"))]), [None; 3]), "14"),
        (select(Some(&[("support", Some("ben"))]), [None; 3]), "23"),
        (select(Some(&[("support", Some("ben"))]), [None, None, Some("ana")]), ""),
    ];
    for (original, copy) in each_kind().into_iter().zip(each_kind().into_iter().rev()) {
        fill_with_calls(&*original.open());
        original.try_open().unwrap().copy_into(&copy.try_open().unwrap()).unwrap();
        for place in [original, copy] {
            let store = &*place.open();
            let log = place.log();
            for (selection, wanted) in &cases {
                let reversed = String::from_iter(wanted.chars().rev());
                let pending = |order| plan_ids(store, selection, PlanState::Pending, order);
                assert_eq!(pending(Order::OldestFirst), *wanted, "{selection:?}");
                assert_eq!(pending(Order::NewestFirst), reversed, "{selection:?}");
                assert_eq!(call_indexes(&log, selection), reversed, "{selection:?}");
            }
        }
    }
}

#[test]
fn a_plan_is_listed_under_the_state_that_it_has_now() {
    for place in each_kind() {
        let store = &*place.open();
        fill_with_calls(store);
        let ids = |state| plan_ids(store, &select(None, [None; 3]), state, Order::OldestFirst);
        let rejection = Event::Rejection { actor: USER, reason: None };
        store.record(&subject_of(&"1".into()), &rejection).unwrap();
        assert_eq!([PlanState::Pending, PlanState::Rejected].map(ids), ["0234", "1"]);
        let both = [PlanState::Pending, PlanState::Rejected];
        let page = store.page_of_plans(&select(None, [None; 3]), &both, Order::OldestFirst, None);
        let actors = page.unwrap().items.into_iter().map(|plan| plan.progress.actor);
        assert_eq!(Vec::from_iter(actors), [None, Some(USER.to_string())]);

        place.advance_clock(DAY);
        assert_eq!([PlanState::Pending, PlanState::Expired].map(ids), ["", "0234"]);
        store.expire_plans().unwrap();
        assert_eq!(ids(PlanState::Expired), "0234");
    }
}

#[test]
fn a_name_of_any_length_and_with_any_character_is_logged_and_found() {
    let name =
        String::from_iter((1..3000).map(|n| HexDigest::of(n.to_string()).to_string())) + "\0";
    for place in each_kind() {
        let from = Some(json!({"id": "a\u{0}b"}));
        let subject = Subject { tool: Some(name.clone()), from, ..Subject::default() };
        place.open().record(&subject, &Event::Refusal { reason: String::new() }).unwrap();
        let page = place.log().calls(&select(None, [None, Some(&name), None]), None).unwrap();
        assert_eq!(page.items[0].text("tool"), Some(name.as_str()));
    }
}
