//! The private data that conversations hold.

use super::*;
use crate::model::Conversation;

const MINUTE: Duration = Duration::from_secs(60);

fn conversation(user: &str) -> Conversation {
    Conversation::new("support", &json!({"from": {"id": user}}))
}

fn held(store: &dyn Store, user: &str) -> Vec<String> {
    let reads = store.holdings(&conversation(user)).unwrap();
    reads.iter().map(|read| format!("{} {}", read.tool, read.what)).collect()
}

#[test]
fn a_read_is_held_once_by_its_own_conversation_and_the_latest_comes_first() {
    for place in each_kind() {
        for what in ["orders", "orders", "notes"] {
            place.open().add_holding(&conversation("ana"), what, "look").unwrap();
            place.advance_clock(SECOND);
        }
        assert_eq!(held(&*place.open(), "ana"), ["look notes", "look orders"]);
        assert!(held(&*place.open(), "ben").is_empty());
    }
}

#[test]
fn pruning_keeps_what_was_read_again_or_received_since() {
    for place in each_kind() {
        let store = &*place.open();
        for user in ["ana", "ben"] {
            store.add_holding(&conversation(user), "orders", "look").unwrap();
        }
        place.advance_clock(MINUTE);
        store.add_holding(&conversation("ana"), "orders", "look").unwrap();
        store.share_holdings(&conversation("ben"), &conversation("eva")).unwrap();

        assert_eq!(store.remove_holdings(place.clock().now()).unwrap(), 1);
        assert_eq!(["ana", "ben", "eva"].map(|user| held(store, user).len()), [1, 0, 1]);
    }
}

#[test]
fn a_plan_keeps_its_reads_and_a_copy_of_the_store_keeps_the_holdings() {
    for original in each_kind() {
        let store = &*original.open();
        fill(store);
        let ana = conversation("ana");
        store.add_holding(&ana, "orders", "look").unwrap();
        let reads = store.holdings(&ana).unwrap();
        let id = PlanId::from("a");
        let mut heading = PlanHeading { conversation: Some(ana.clone()), ..heading(&id, true) };
        heading.call.private_reads.clone_from(&reads);
        let twin = Twin { request: HexDigest::of("a"), change: HexDigest::of("") };
        store.propose(&id, &heading, &sample_proposal(), &twin).unwrap();

        for target in each_kind() {
            original.try_open().unwrap().copy_into(&target.try_open().unwrap()).unwrap();
            assert_eq!(target.open().holdings(&ana).unwrap(), reads);
            let copied = target.open().plan(&id).unwrap().unwrap().heading;
            assert_eq!(copied.call.private_reads, reads);
            assert_eq!(copied.conversation.as_ref(), Some(&ana));
        }
    }
}
