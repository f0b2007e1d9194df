//! Two consoles on one store.

use synsema_test_support::Folder;

use super::Database;
use crate::console::Bakery;
use crate::console::office::{Office, lea, max};

#[test]
#[ignore = "needs PostgreSQL"]
fn a_plan_is_listed_at_two_consoles_and_committed_at_one() {
    let store = Database::new();
    let mut folder = Folder::new().unwrap();
    folder.set_variable("SYNSEMA_STORE", store.0.as_str());
    folder.set_variable("SYNSEMA_TOOLBOX", "shop");
    let bakery = Bakery::in_folder(folder);
    let ours = bakery.call("pay", "support", "c-ana", "a");
    let theirs = bakery.call("pay", "till", "c-ben", "b");
    let offices = [Office::open(&bakery.shop, &[]), Office::open(&bakery.shop, &[])];
    let leads = [offices[0].sign_in(lea()), offices[1].sign_in(max())];
    for lead in &leads {
        let inbox = lead.page("/?tool=pay");
        assert!(inbox.contains(&ours) && !inbox.contains(&theirs));
    }

    assert_eq!(leads.each_ref().map(|lead| lead.decide("commit", &ours).status), [303, 409]);
    assert_eq!(bakery.bank.count("POST"), 1);
    assert!(leads[1].page("/?state=decided").contains(&ours));
    let audit = leads[1].page("/audit");
    assert!(audit.contains("committed by lea@shop.example") && !audit.contains("c-ben"));
}
