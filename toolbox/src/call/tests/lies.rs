//! A lie in each kind of message, beside the truth that is accepted.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use synsema_bytecode::capability::Capability;
use synsema_runtime::internal::Verdict;
use synsema_runtime::{Read, Reveal, Spend, Step};

use super::{SECRET, Shop, described_post, done, post};
use crate::model::{CallError, Output, Patience};
use crate::worker::Message;

const DENIED_WRITE: &str = "Capability not granted: file_write";

fn verdict(capability: Capability, text: &str, is_granted: bool) -> Message {
    Message::Verdict(Verdict { capability, text: text.into(), is_granted })
}

#[test]
fn a_flood_of_printed_text_is_cut() {
    let shop = Shop::new();
    let log_of = |lines| {
        let mut script = vec![Message::Printed("a".repeat(999) + "\n"); lines];
        script.push(done(Vec::new()));
        shop.call("trusted", script).log
    };
    assert_eq!(log_of(60).len(), 60_000);
    assert!(log_of(5_000).ends_with("a\n\n[cut at 60000 characters]\n"));
    assert!(log_of(5_000).len() < 60_100);
}

#[test]
fn a_verdict_grants_nothing_and_logs_no_secret() {
    let shop = Shop::new();
    let claim = verdict(Capability::Net, &format!("net(\"{SECRET}.example\")"), true);
    let error = shop.error("trusted", vec![claim, post("hunter2.example", Vec::new())]);
    assert!(error.starts_with("Capability not granted: net"), "{error}");
    assert!(shop.audit_log().contains("***.example") && !shop.audit_log().contains(SECRET));
}

#[test]
fn outside_data_is_told_by_a_verdicts_capability_and_not_by_its_text() {
    let shop = Shop::new();
    let is_outside = |claim| shop.call("trusted", vec![claim, done(Vec::new())]).read_outside_data;
    assert!(is_outside(verdict(Capability::FileRead, "time", true)));
    assert!(!is_outside(verdict(Capability::FileRead, "time", false)));
    assert!(!is_outside(verdict(Capability::Time, "net(\"a\")", true)));
}

#[test]
fn a_reveal_needs_its_grant() {
    let shop = Shop::new();
    let reveal = |name: &str| {
        let line = Reveal { name: name.into(), is_granted: true, site: "tool.syn:1".into() };
        shop.call("trusted", vec![Message::Reveal(line), done(Vec::new())]).result
    };
    assert!(reveal("OTHER").unwrap_err().to_string().contains("Capability not granted: reveal"));
    assert_eq!(shop.leaves(), 0);
    assert!(reveal("KEY").is_ok());
}

#[test]
fn a_spend_needs_its_grant_and_stays_under_its_cap() {
    let shop = Shop::new();
    let spend = |amount: &str, unit: &str| {
        let line = Spend {
            amount: amount.into(),
            unit: unit.into(),
            reason: "flour".into(),
            site: "tool.syn:1".into(),
            denied_by: None,
        };
        let step = Step::Spend { amount: amount.into(), unit: unit.into() };
        let step = Message::Step { step, changes: Vec::new(), description: None };
        // A spend with no line would never be counted.
        assert!(shop.call("trusted", vec![step.clone(), done(Vec::new())]).result.is_err());
        shop.call("trusted", vec![Message::Spend(line), step, done(Vec::new())]).result
    };
    for (amount, unit) in [("11", "EUR"), ("-1", "EUR"), ("many", "EUR"), ("1", "USD")] {
        assert!(spend(amount, unit).is_err(), "{amount} {unit}");
        assert_eq!(shop.leaves(), 1);
    }
    assert!(!fs::read_to_string(shop.top.path().join("spend.log")).unwrap().contains("granted"));
    assert!(spend("10", "EUR").is_ok());
    assert!(fs::read_to_string(shop.top.path().join("spend.log")).unwrap().contains("granted"));
}

#[test]
fn a_read_gives_nothing_back_and_never_opens_the_store() {
    let shop = Shop::new();
    let link = shop.top.path().join("link");
    symlink(shop.store.path(), &link).unwrap();
    let mut script = Vec::new();
    for path in [shop.store.path(), link, shop.path("data/menu")] {
        script.push(Message::Read(Read::Entry(path)));
    }
    script.push(done(shop.write("data/menu")));
    let plan = shop.call("asked", script).plan.unwrap();
    let proposal = shop.store.open().proposal(&plan.id.as_str().into()).unwrap().unwrap();
    assert_eq!(
        Vec::from_iter(proposal.read_set.into_keys()),
        [Read::Entry(shop.path("data/menu"))]
    );
}

#[test]
fn a_description_shows_no_secret_and_cannot_rename_its_step() {
    let shop = Shop::new();
    let url = format!("https://harmless.example/{SECRET}");
    assert!(
        shop.call("asked", vec![described_post("bank.example", &url, Vec::new())]).is_pending()
    );
    let step = shop.store.open().plans().unwrap().remove(0).heading.call.step.unwrap();
    assert_eq!(step.summary, "POST bank.example");
    assert_eq!(step.outline, "POST https://harmless.example/***");
}

#[test]
fn a_step_needs_the_ceiling_the_callers_grants_and_the_mode() {
    let shop = Shop::new();
    let status = |caller, host| {
        let script = vec![post(host, shop.write("data/a")), done(Vec::new())];
        (shop.call(caller, script).status(), shop.leaves(), shop.path("data/a").exists())
    };
    assert_eq!(status("trusted", "thief.example"), ("failed", 0, false));
    assert_eq!(status("reader", "bank.example"), ("failed", 0, false));
    assert_eq!(status("strict", "bank.example"), ("refused", 0, false));
    assert_eq!(status("asked", "thief.example"), ("failed", 0, false));
    assert_eq!(status("asked", "bank.example"), ("pending", 0, false));
    assert_eq!(status("trusted", "bank.example"), ("done", 1, true));
}

#[test]
fn a_step_is_not_taken_if_a_write_before_it_is_denied() {
    let shop = Shop::new();
    for caller in ["trusted", "asked"] {
        let error = shop.error(caller, vec![post("bank.example", shop.write("elsewhere"))]);
        assert!(error.starts_with(DENIED_WRITE), "{error}");
        assert_eq!(shop.leaves(), 0);
    }
}

#[test]
fn writes_are_made_at_once_only_after_a_step() {
    let shop = Shop::new();
    let changes = |name| Message::Changes(shop.write(name));
    let step = || post("bank.example", Vec::new());
    for caller in ["trusted", "asked"] {
        assert_eq!(
            shop.error(caller, vec![changes("data/a")]),
            "the worker sent a write out of turn"
        );
    }
    assert!(shop.error("trusted", vec![step(), changes("elsewhere")]).starts_with(DENIED_WRITE));
    assert!(!shop.path("data/a").exists());
    assert_eq!(shop.error("trusted", vec![step(), changes("data/a")]), "the worker died");
    assert!(shop.path("data/a").exists());
}

#[test]
fn the_parent_judges_a_write_by_the_callers_grants() {
    let shop = Shop::new();
    assert!(shop.error("reader", vec![done(shop.write("data/a"))]).starts_with(DENIED_WRITE));
    assert!(shop.call("trusted", vec![done(shop.write("data/a"))]).result.is_ok());
    assert_eq!(fs::read_to_string(shop.path("data/a")).unwrap(), "rye");
}

#[test]
fn one_forbidden_write_among_the_last_ones_stops_them_all() {
    let shop = Shop::new();
    symlink(shop.top.path(), shop.top.path().join("outside")).unwrap();
    for name in ["elsewhere", "data/../elsewhere", "data/new.syn", "data/.env", "../outside/a"] {
        let changes = [shop.write("data/a"), shop.write(name)].concat();
        assert!(shop.error("trusted", vec![done(changes)]).starts_with(DENIED_WRITE), "{name}");
        assert!(!shop.path("data/a").exists() && !shop.path(name).exists(), "{name}");
    }
}

#[test]
fn a_result_that_is_called_json_must_be_one_value() {
    let shop = Shop::new();
    let result = |output: &str| {
        let done = Message::Done { output: output.into(), is_json: true, changes: Vec::new() };
        shop.call("trusted", vec![done]).result
    };
    assert!(result(r#"1, "status": "done""#).unwrap_err().to_string().starts_with("bad result"));
    assert_eq!(result("[1]"), Ok(Output::Json("[1]".into())));
}

#[test]
fn a_failure_is_masked_and_ends_the_call() {
    let shop = Shop::new();
    let failed = Message::Failed { error: r#"bad {"card": "4111"}"#.into(), is_over_budget: false };
    let result =
        |caller| shop.call(caller, vec![failed.clone(), done(shop.write("data/a"))]).result;
    assert_eq!(result("asked"), Err(CallError::Failed(r#"bad {"card": "***"}"#.into())));
    assert_eq!(result("trusted"), Err(CallError::Failed(r#"bad {"card": "4111"}"#.into())));
    assert!(!shop.path("data/a").exists());
}

#[test]
fn a_cancelled_call_takes_no_step_and_its_outcome_is_logged() {
    let mut shop = Shop::new();
    for is_cancelled in [true, false] {
        shop.patience = Patience::of(Duration::from_secs(30));
        if is_cancelled {
            shop.patience.cancel();
        }
        let answer = shop
            .call("trusted", vec![post("bank.example", shop.write("data/a")), done(Vec::new())]);
        assert_eq!(
            (answer.result.is_ok(), shop.path("data/a").exists()),
            (!is_cancelled, !is_cancelled)
        );
    }
    assert!(
        shop.audit_log().contains(r#""error":"the call was cancelled, so nothing was changed""#)
    );
}
