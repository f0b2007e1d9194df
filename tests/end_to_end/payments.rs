//! The bakery's payment service, run inside a test on a port of its own.

#[path = "../../examples/bakery/payments/service.rs"]
mod service;

use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::Value;
use service::Service;
use synsema_test_support::Folder;

/// Where the example expects the service.
pub(crate) const USUAL_ADDRESS: &str = "127.0.0.1:8750";

pub(crate) struct Payments {
    pub(crate) address: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Payments {
    /// Starts a service, and points a file's source at it.
    pub(crate) fn start_for(folder: &Folder, path: &str) -> Self {
        let service = Service::bind(0).unwrap();
        let address = service.address().unwrap().to_string();
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = Arc::clone(&requests);
        thread::spawn(move || service.run(move |request| log.lock().unwrap().push(request)));

        let source = folder.read(path).unwrap();
        assert!(source.contains(USUAL_ADDRESS), "{source}");
        folder.write(path, source.replace(USUAL_ADDRESS, &address)).unwrap();
        Self { address, requests }
    }

    /// Each request so far, as the service shows it.
    pub(crate) fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    /// The body of each POST so far.
    pub(crate) fn posted(&self) -> Vec<Value> {
        let posts = self.requests().into_iter().filter(|request| request.starts_with("POST"));
        posts.map(|post| serde_json::from_str(post.lines().last().unwrap()).unwrap()).collect()
    }
}

/// Runs a client of a new service. It has `URL`, and `pay(key, cents)`, which refunds the order `A`.
fn run_client(lines: &str) -> Payments {
    let program = format!(
        r#"require net("{USUAL_ADDRESS}")
let URL be "http://{USUAL_ADDRESS}/refunds"
task pay(key, cents)
    give http_post(URL, {{"order": "A", "cents": cents, "cause": "late"}}, {{"Idempotency-Key": key}})
{lines}
"#
    );
    let folder = Folder::holding(&[("client.syn", &program)]).unwrap();
    let payments = Payments::start_for(&folder, "client.syn");
    let output = folder.run(&["run", "client.syn"]).unwrap();
    assert_eq!(output.status, 0, "{output:#?}");
    payments
}

#[test]
fn the_service_pays_any_amount_and_once_for_each_key() {
    run_client(
        r#"
assert_eq(pay("one", 99000).json.id, "R-1")
assert_eq(pay("one", 99000).json.id, "R-1")
assert_eq(pay("one", 5).status, 409)
assert_eq(pay("two", 99000).json.id, "R-2")
assert_eq(collect(http_get(URL + "?order=A").json, "cents"), [99000, 99000])
assert_eq(http_get(URL + "?order=B").json, [])"#,
    );
}

#[test]
fn the_service_names_what_is_wrong_with_a_request_and_pays_nothing() {
    run_client(
        r#"
assert("Idempotency-Key" in http_post(URL, {"order": "A", "cents": 1, "cause": ""}).json.error)
assert("-1" in pay("one", -1).json.error)
assert("order" in http_get(URL).json.error)
assert_eq(http_get(URL + "/1").status, 404)
assert_eq(http_get(URL + "?order=A").json, [])"#,
    );
}

#[test]
fn the_service_shows_a_body_as_text() {
    let payments = run_client(r#"http_post(URL, json_decode("\"a\\u001b[2J\""))"#);
    assert_eq!(payments.requests(), ["POST /refunds\n  a\\u{1b}[2J"]);
}
