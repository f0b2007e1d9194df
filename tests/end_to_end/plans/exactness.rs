//! Whatever changes after a preview, its commit sends what was shown, or nothing.
#![expect(clippy::disallowed_types, reason = "these tests change the rows that a tool reads")]

use serde_json::{Value, json};

use super::fixtures::{AGENT, approve_policy, payer, samples, shop_calling, show};
use super::service::{Request, Service};
use crate::shop::Shop;

const HEADER: &str = r#"require file.read("data/*")
require db("data/shop.db")
require env("BRANCH")
require secret("TOKEN")
require random
require time"#;

/// The body is plain text, which a preview shows byte for byte.
const BODY: &[&str] = &[
    r#"db_open("data/shop.db", "readonly")"#,
    r#"let row be sql("SELECT cents FROM orders WHERE id = 1")[0].cents"#,
    r#"let fee be http_get(api + "/fee").json.cents"#,
    r#"let note be read_file("data/note")"#,
    r#"let body be "note " + note + ", fee " + text(fee) + ", at " + text(now())"#,
    r#"let headers be {"Idempotency-Key": token(), "Branch": env("BRANCH")}"#,
    r#"set headers["Authorization"] to bearer(secret("TOKEN"))"#,
    r#"give http_post(api + "/pay/" + text(row), body, headers).status"#,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Input {
    File,
    Row,
    Reply,
    Variable,
    Credential,
    OtherFile,
    OtherRow,
}

const SHOWN_INPUTS: [Input; 4] = [Input::File, Input::Row, Input::Reply, Input::Variable];
const OTHER_INPUTS: [Input; 3] = [Input::Credential, Input::OtherFile, Input::OtherRow];

struct World {
    shop: Shop,
    service: Service,
    database: rusqlite::Connection,
    token: String,
}

impl World {
    fn new() -> Self {
        let service = Service::start();
        let shop = shop_calling(&service, HEADER, "", BODY);
        shop.put("shop.db", "");
        let path = shop.0.path().join(".lampson/tools/data/shop.db");
        let database = rusqlite::Connection::open(path).unwrap();
        database.execute_batch("CREATE TABLE orders (id INTEGER PRIMARY KEY, cents)").unwrap();
        let mut world = Self { shop, service, database, token: String::new() };
        for input in SHOWN_INPUTS.into_iter().chain(OTHER_INPUTS) {
            world.set(input, 0);
        }
        world
    }

    fn set(&mut self, input: Input, value: u32) {
        match input {
            Input::File => self.shop.put("note", value.to_string()),
            Input::OtherFile => self.shop.put("other", value.to_string()),
            Input::Row => self.set_row(1, value),
            Input::OtherRow => self.set_row(2, value),
            Input::Reply => self.service.set_reply("/fee", &json!({"cents": value}).to_string()),
            Input::Variable => self.shop.0.set_variable("BRANCH", &value.to_string()),
            Input::Credential => {
                self.token = format!("velvet-{value}-jam");
                self.shop.0.set_variable("TOKEN", &self.token);
            }
        }
    }

    fn set_row(&self, id: u32, cents: u32) {
        self.database.execute("REPLACE INTO orders VALUES (?, ?)", [id, cents]).unwrap();
    }

    #[track_caller]
    fn assert_sent_as_shown(&self, sent: &Request, preview: &Value) {
        let line = sent.line.replacen(' ', &format!(" {}", self.service.url), 1);
        assert_eq!(parts(preview, "request"), [line.as_str()]);
        assert_eq!(parts(preview, "body"), [sent.body.as_str()]);

        let shown = parts(preview, "header");
        assert!(shown.iter().any(|header| header.starts_with("idempotency-key: ")), "{shown:?}");
        for header in shown.iter().filter(|header| !header.starts_with("authorization: ")) {
            assert!(sent.headers.iter().any(|it| it == header), "{header} is not in {sent:?}");
        }
        assert!(sent.headers.contains(&format!("authorization: Bearer {}", self.token)));
        assert!(!preview.to_string().contains("velvet"), "{preview}");
    }
}

fn parts<'a>(preview: &'a Value, kind: &str) -> Vec<&'a str> {
    let parts = preview["step_parts"].as_array().unwrap().iter();
    parts.filter(|part| part["kind"] == kind).map(|part| part["text"].as_str().unwrap()).collect()
}

#[test]
fn a_commit_sends_the_bytes_that_were_shown_or_nothing() {
    let mut world = World::new();
    let inputs = SHOWN_INPUTS.into_iter().chain(OTHER_INPUTS);
    // Each input is left as it was once, and changed twice.
    let cases = inputs.flat_map(|input| [(input, false), (input, true), (input, true)]);
    let values = samples(&(0..1_000_000_u32, 1..1_000_u32), 21);
    for ((input, is_changed), (value, increase)) in cases.zip(values) {
        world.set(input, value);
        let earlier = world.service.count("POST");
        let plan = world.shop.pending_plan();
        let preview = show(&world.shop, &plan);
        world.set(input, if is_changed { value + increase } else { value });

        let commit = world.shop.decide("commit", &plan);
        let sent = world.service.received("POST").split_off(earlier);
        if is_changed && SHOWN_INPUTS.contains(&input) {
            assert_eq!((commit.status, sent.len()), (4, 0), "{input:?}: {commit:?}");
            assert!(commit.stderr.contains(&(value + increase).to_string()), "{commit:?}");
            assert_eq!(show(&world.shop, &plan)["state"], "stale");
        } else {
            assert_eq!((commit.status, sent.len()), (0, 1), "{input:?}: {commit:?}");
            world.assert_sent_as_shown(&sent[0], &preview);
        }
    }
    assert_eq!(world.service.count("POST"), 13);
}

#[test]
fn only_a_tool_that_commits_afresh_sends_what_was_not_shown_and_its_preview_says_so() {
    for (rule, promise, status, payments) in
        [("exact", "this very step or none", 4, 0), ("afresh", "the commit may differ", 0, 1)]
    {
        let service = Service::start();
        let shop = payer(&service);
        approve_policy(&shop, &format!("{AGENT}[tools.tool]\ncommit = \"{rule}\"\n"));
        let plan = shop.plan_of("call tool --as agent", 5);
        let shown = shop.tools(&["plans", &plan]).stdout;
        assert!(shown.contains(promise), "{shown}");

        service.set_reply("/quote", r#"{"cents": 9900}"#);
        assert_eq!(shop.decide("commit", &plan).status, status);
        let sent = service.received("POST");
        assert_eq!(sent.len(), payments);
        assert!(sent.iter().all(|payment| payment.body.contains("9900")), "{sent:?}");
    }
}
