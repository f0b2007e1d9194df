//! Notices to the application.

use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;

use super::{answer, eventually, pay_as, paying_folder, plan_from_the_command_line};
use crate::plans::service::{Request, Service};
use crate::shop::{Shop, assert_fails};
use crate::signed_calls::server::{Server, URL};

const KEY: &[u8] = b"twenty-four random bytes";

struct Setup {
    shop: Shop,
    payments: Service,
    application: Service,
}

impl Setup {
    fn new() -> Self {
        let payments = Service::start();
        let mut shop = Shop::approved(paying_folder(&payments));
        shop.0.set_variable("NOTICE_SECRET", &format!("whsec_{}", BASE64.encode(KEY)));
        Self { shop, payments, application: Service::start() }
    }

    fn serve(&self) -> Server {
        let url = format!("{}/notices", self.application.url);
        Server::start(&self.shop, &["--notify", &url, "--notify-secret-env", "NOTICE_SECRET"])
    }

    fn attempts(&self, kind: &str) -> Vec<Request> {
        let mut all = self.application.received("POST /notices");
        all.retain(|request| request.body.starts_with(&format!(r#"{{"type":"{kind}""#)));
        all
    }

    /// Waits for a notice, and checks its signature.
    fn data_of(&self, kind: &str) -> Value {
        let request = eventually(|| self.attempts(kind).pop());
        let signed = format!(
            "{}.{}.{}",
            header(&request, "webhook-id"),
            header(&request, "webhook-timestamp"),
            request.body
        );
        let digest = Hmac::<Sha256>::new_from_slice(KEY).unwrap().chain_update(signed).finalize();
        assert_eq!(
            header(&request, "webhook-signature"),
            format!("v1,{}", BASE64.encode(&digest.into_bytes()))
        );
        serde_json::from_str::<Value>(&request.body).unwrap()["data"].take()
    }
}

fn header<'a>(request: &'a Request, name: &str) -> &'a str {
    request.headers.iter().find_map(|header| header.strip_prefix(name)?.strip_prefix(": ")).unwrap()
}

#[test]
fn decisions_made_with_no_server_running_are_told_with_their_masked_results() {
    let setup = Setup::new();
    let [committed, rejected] =
        ["one", "two"].map(|note| plan_from_the_command_line(&setup.shop, note));
    assert_eq!(setup.shop.tools(&["commit", &committed, "--yes"]).status, 0);
    assert_eq!(setup.shop.tools(&["reject", &rejected, "--reason", "twice"]).status, 0);

    let _server = setup.serve();
    let result = json!({"status": "done", "output": {"before": 0, "card": "***"}, "error": null});
    assert_eq!(
        setup.data_of("plan.committed"),
        json!({
            "id": committed, "state": "committed", "tool": "pay", "caller": "support",
            "from": {"id": "c-ana"}, "thread": "t-1", "result": result,
        })
    );
    assert_eq!(setup.data_of("plan.rejected")["reason"], "twice");
}

#[test]
fn a_notice_is_sent_again_under_its_id_until_it_is_taken() {
    let setup = Setup::new();
    setup.application.fail_next(2);
    let _server = setup.serve();
    setup.application.wait_for("POST", 3);
    let attempts = setup.attempts("toolbox.ready");
    assert_eq!(attempts.len(), 3);
    assert!(
        attempts.iter().all(|it| header(it, "webhook-id") == header(&attempts[0], "webhook-id"))
    );
}

#[test]
fn a_receiver_that_hangs_delays_no_call() {
    let setup = Setup::new();
    setup.application.hold("POST");
    let server = setup.serve();
    setup.application.wait_for("POST", 1);
    let plan = answer(&server, &pay_as("c-ana", "1"))["plan"]["id"].take();
    setup.application.release();
    assert_eq!(setup.data_of("plan.pending")["id"], plan);
}

#[test]
fn a_stopped_toolbox_is_explained_to_the_application_and_not_to_the_caller() {
    let setup = Setup::new();
    let server = setup.serve();
    let source = setup.shop.0.read(".lampson/tools/pay.syn").unwrap();
    setup
        .shop
        .0
        .write(".lampson/tools/pay.syn", source.replace("127.0.0.1\")", "other.example\")"))
        .unwrap();

    let refusal = answer(&server, &pay_as("c-ana", "1"))["error"].take().to_string();
    assert!(refusal.contains("stopped") && !refusal.contains("pay.syn"), "{refusal}");
    let reasons = setup.data_of("toolbox.stopped")["reasons"].to_string();
    assert!(
        reasons.contains("`pay.syn` is changed") && reasons.contains("other.example"),
        "{reasons}"
    );

    setup.shop.0.write(".lampson/tools/pay.syn", source).unwrap();
    eventually(|| setup.attempts("toolbox.ready").get(1).cloned());
}

#[test]
fn a_commit_that_is_killed_is_told_as_failed_with_nobody_asking() {
    let setup = Setup::new();
    let _server = setup.serve();
    let plan = plan_from_the_command_line(&setup.shop, "one");
    setup.payments.hold("POST");
    let mut commit = setup.shop.0.command(&["tools", "commit", &plan, "--yes"]).unwrap();
    let mut commit = commit.stdout(std::process::Stdio::null()).spawn().unwrap();
    setup.payments.wait_for("POST", 1);
    commit.kill().unwrap();
    commit.wait().unwrap();
    assert!(setup.data_of("plan.failed")["result"]["error"].as_str().unwrap().contains("killed"));
}

#[test]
fn a_server_does_not_start_without_a_secret_of_the_right_form() {
    let mut setup = Setup::new();
    setup.shop.0.set_variable("NOTICE_SECRET", "whsec_not base64!");
    let serve = ["serve", "--http", "127.0.0.1:0", "--url", URL, "--secret-env", "NOTICE_SECRET"];
    let notify = ["--notify", &setup.application.url, "--notify-secret-env", "NOTICE_SECRET"];
    assert_fails(
        setup.shop.tools(&[&serve[..], &notify].concat()),
        2,
        "must hold a secret for notices",
    );
}
