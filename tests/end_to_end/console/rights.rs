//! What a signed-in person may see and decide.

use std::thread;

use serde_json::json;
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use super::Bakery;
use super::browser::{Browser, LinkedConsole, field};
use super::office::{Office, lea, max};
use crate::shop::parsed;

fn sees(browser: &Browser, plan: &str) -> bool {
    let is_listed = browser.page("/").contains(plan);
    assert_eq!(browser.get(&format!("/plans/{plan}")).status, if is_listed { 200 } else { 404 });
    is_listed
}

#[test]
fn a_lead_sees_and_decides_only_the_plans_of_their_callers() {
    let bakery = Bakery::new();
    let ours = bakery.call("pay", "support", "c-ana", "a");
    let theirs = bakery.call("pay", "till", "c-ben", "b");
    let office = Office::open(&bakery.shop, &[]);
    let lea = office.sign_in(lea());
    assert!(sees(&lea, &ours) && !sees(&lea, &theirs));
    assert!(sees(&office.sign_in(max()), &ours));
    assert!(sees(&office.sign_in(json!({"sub": "tim"})), &theirs));

    for path in ["/audit", "/audit/export"] {
        assert!(lea.page(path).contains("c-ana") && !lea.page(path).contains("c-ben"), "{path}");
        assert!(!lea.page(&format!("{path}?caller=till")).contains("c-ben"), "{path}");
    }
    for entry in bakery.shop.log() {
        let status = if entry["caller"] == "support" { 200 } else { 404 };
        assert_eq!(lea.get(&format!("/audit/{}", entry["seq"])).status, status, "{entry}");
    }

    for verb in ["commit", "reject", "undo"] {
        assert_eq!(lea.decide(verb, &theirs).status, 404);
    }
    assert_eq!(lea.decide("commit", &ours).status, 303);
    assert_eq!(bakery.bank.count("POST"), 1);
    let commit = bakery.shop.log().into_iter().find(|entry| entry["event"] == "commit").unwrap();
    assert_eq!(commit["actor"], "lea@shop.example");
}

#[test]
fn a_stranger_sees_nothing_and_an_unverified_address_is_a_strangers() {
    let bakery = Bakery::new();
    let id = bakery.call("pay", "support", "c-ana", "a");
    let office = Office::open(&bakery.shop, &[]);
    let lea = office.sign_in(lea());
    for claims in [
        json!({"sub": "eve", "email": "lea@shop.example", "email_verified": false}),
        json!({"sub": "eve", "email": "lea@shop.example"}),
        json!({"sub": "group:leads"}),
        json!({"sub": "c-ana"}),
    ] {
        let stranger = office.sign_in(claims);
        assert!(!sees(&stranger, &id));
        assert_eq!(stranger.decide("commit", &id).status, 404);
        for path in ["/tools", "/tools/pay", "/reach", "/audit", "/audit/2", "/audit/export"] {
            assert_eq!([stranger.get(path).status, lea.get(path).status], [403, 200], "{path}");
        }
    }
}

#[test]
fn the_last_approved_policy_decides_and_never_an_edited_one() {
    let bakery = Bakery::new();
    let id = bakery.call("pay", "support", "c-ana", "a");
    let office = Office::open(&bakery.shop, &[]);
    let people = [office.sign_in(lea()), office.sign_in(json!({"sub": "eve"}))];
    let who_sees = || people.each_ref().map(|browser| sees(browser, &id));

    bakery.edit_policy("lea@shop.example", "eve");
    assert_eq!(who_sees(), [true, false]);
    bakery.shop.approve();
    assert_eq!(who_sees(), [false, true]);
    assert_eq!(bakery.plan(&id)["state"], "pending");
    bakery.shop.tools(&["revoke"]);
    assert_eq!(who_sees(), [false, false]);
}

#[test]
fn nobody_approves_tools_by_signing_in() {
    let bakery = Bakery::new();
    bakery.edit_policy("['tim']", "['tom']");
    let office = Office::open(&bakery.shop, &[]);
    let lea = office.sign_in(lea());
    let review = lea.page("/tools");
    assert!(review.contains("gains the approvers tom") && review.contains("approve --sign"));
    let digest = parsed(&bakery.shop.tools(&["status", "--json"]))["digest"].take();
    let form = format!("digest={}", digest.as_str().unwrap());
    assert_eq!(lea.submit("/", "/tools/approve", &form).status, 403);
    assert_eq!(bakery.shop.tools(&["status"]).status, 1);
}

#[test]
fn with_signers_the_statement_decides_and_the_console_approves_nothing() {
    let mut bakery = Bakery::new();
    let id = bakery.call("pay", "support", "c-ana", "a");
    let key = PrivateKey::from(Ed25519Keypair::from_seed(&[1; 32]));
    let folder = &mut bakery.shop.0;
    folder.write("signers", format!("ana {}", key.public_key().to_openssh().unwrap())).unwrap();
    let statement = json!({
        "approval_version": 1,
        "toolbox": "shop",
        "serial": 1000,
        "time": "1970-01-01T00:00:01Z",
        "digest": folder.approve().unwrap(),
        "callers": {"support": {"approvers": ["lea@shop.example"]}},
    })
    .to_string();
    folder.write(".lampson/tools/.approval/statement.json", &statement).unwrap();
    folder.set_variable("SYNSEMA_SIGNERS", "signers");
    folder.set_variable("SYNSEMA_TOOLBOX", "shop");

    let office = Office::open(&bakery.shop, &[]);
    let people = [office.sign_in(lea()), office.sign_in(json!({"sub": "eve"}))];
    let who_sees = || people.each_ref().map(|browser| sees(browser, &id));
    assert_eq!(who_sees(), [false, false]);
    let signature = key.sign("synsema-approval", HashAlg::Sha512, statement.as_bytes()).unwrap();
    let pem = signature.to_pem(LineEnding::LF).unwrap();
    bakery.shop.0.write(".lampson/tools/.approval/ana.sig", pem).unwrap();
    assert_eq!(who_sees(), [true, false]);
    bakery.edit_policy("lea@shop.example", "eve");
    assert_eq!(who_sees(), [true, false]);

    let console = LinkedConsole::start(&bakery.shop.0);
    let owner = console.enter();
    let review = owner.page("/tools");
    assert!(review.contains("--sign KEY --toolbox shop") && !review.contains(">Approve<"));
    let token = field(&owner.page(&format!("/plans/{id}")), "token");
    assert_eq!(owner.send("POST", "/tools/approve", &format!("token={token}")).status, 403);
}

#[test]
fn nobody_decides_their_own_plan_without_self_or_ever_undoes_it() {
    let bakery = Bakery::new();
    let own = ["u-1", "Lea@shop.example"].map(|user| bakery.call("note", "support", user, user));
    let office = Office::open(&bakery.shop, &[]);
    let lea = office.sign_in(lea());
    for id in &own {
        assert!(sees(&lea, id) && !lea.page(&format!("/plans/{id}")).contains(">Commit<"));
        assert_eq!(["commit", "reject"].map(|verb| lea.decide(verb, id).status), [403, 403]);
    }

    bakery.allow_self();
    assert_eq!(lea.decide("reject", &own[1]).status, 303);
    assert_eq!(["commit", "undo"].map(|verb| lea.decide(verb, &own[0]).status), [303, 403]);
    assert_eq!(office.sign_in(max()).decide("undo", &own[0]).status, 303);
    assert_eq!(bakery.plan(&own[0])["undone_by"], "max");
}

#[test]
fn a_user_sees_their_own_plan_under_the_mask_and_no_diff_source_or_entry() {
    let bakery = Bakery::new();
    bakery.allow_self();
    let plans = [
        bakery.call("pay", "support", "c-ana", "rye"),
        bakery.call("note", "support", "c-ana", "a"),
    ];
    let of_another = bakery.call("pay", "support", "c-ben", "rye");
    let office = Office::open(&bakery.shop, &["--api-client", "helpdesk"]);
    let all_shown_to = |claims: serde_json::Value| {
        let browser = office.sign_in(claims.clone());
        let application = office.application(claims);
        let pages = plans.iter().map(|id| {
            browser.page(&format!("/plans/{id}")) + &application.page(&format!("/api/plans/{id}"))
        });
        String::from_iter(pages) + &browser.page("/") + &application.page("/api/plans")
    };

    let to_user = all_shown_to(json!({"sub": "c-ana"}));
    let to_lead = all_shown_to(lea());
    for hidden in ["555-0100", "555-0142", "on the quiet", "pay.syn", "back office"] {
        assert!(to_lead.contains(hidden) && !to_user.contains(hidden), "{hidden}");
    }
    assert!(["rye", "/pay?phone=***", "data/a"].iter().all(|shown| to_user.contains(shown)));

    let ana = office.sign_in(json!({"sub": "c-ana"}));
    assert!(!sees(&ana, &of_another));
    assert_eq!(["/tools/pay", "/audit"].map(|path| ana.get(path).status), [403, 403]);
    assert_eq!(ana.decide("commit", &plans[0]).status, 303);
    assert!(bakery.bank.received("POST")[0].body.contains("555-0142"));
}

#[test]
fn of_two_who_decide_at_once_one_wins_and_the_other_is_told() {
    let bakery = Bakery::new();
    let office = Office::open(&bakery.shop, &[]);
    let leads = [office.sign_in(lea()), office.sign_in(max())];
    for tool in ["pay", "note"] {
        let id = bakery.call(tool, "support", "c-ana", "a");
        let mut replies = thread::scope(|scope| {
            let racing = leads.each_ref().map(|lead| scope.spawn(|| lead.decide("commit", &id)));
            racing.map(|thread| thread.join().unwrap())
        });
        replies.sort_by_key(|reply| reply.status);
        assert_eq!(replies.each_ref().map(|reply| reply.status), [303, 409]);
        let winner = bakery.plan(&id)["actor"].take();
        let told = format!("{} has already committed", winner.as_str().unwrap());
        assert!(replies[1].body.contains(&told), "{}", replies[1].body);
    }
    assert_eq!(bakery.bank.count("POST"), 1);
}

#[test]
fn an_approver_that_looks_like_a_pattern_draws_a_warning() {
    let bakery = Bakery::new();
    assert_eq!(bakery.shop.tools(&["status"]).stderr, "");
    bakery.edit_policy("'tim'", "'*@shop.example'");
    assert!(bakery.shop.tools(&["status"]).stderr.contains("is taken to the letter"));
}

#[test]
fn a_fault_of_the_store_is_explained_to_the_system_user_and_not_to_whoever_signs_in() {
    let mut bakery = Bakery::new();
    bakery.shop.0.set_variable("SYNSEMA_STORE", "store.sqlite");
    let office = Office::open(&bakery.shop, &[]);
    let console = LinkedConsole::start(&bakery.shop.0);
    let browsers = [console.enter(), office.sign_in(lea())];
    assert_eq!(
        bakery
            .shop
            .0
            .shell("echo junk >junk; rm -f store.sqlite*-wal; mv junk store.sqlite")
            .unwrap()
            .status,
        0
    );
    let replies = browsers.map(|browser| browser.get("/"));
    let told = replies.map(|reply| (reply.status, reply.body.contains("store.sqlite")));
    assert_eq!(told, [(503, true), (503, false)]);
}
