//! Private data in PostgreSQL, a server as a way out, and replicas that share what is held.

use serde_json::{Value, json};
use synsema_test_support::{Folder, Trap};

use super::{Database, READER, WRITER};
use crate::flow::fooled_model::{
    Game, HARMLESS, READS_OF_FILES_AND_HOSTS, REQUESTS, assert_only_plain_requests,
};
use crate::flow::{MARK, Office, Tool, call, ctx_of};
use crate::shop::{Shop, parsed};

const QUERY: Tool = (
    "query",
    "require db.read(\"postgres://127.0.0.1/*\")\nrequire secret(\"PRIVATE\")",
    "db_open(secret(\"PRIVATE\"))\ngive sql(\"SELECT item FROM orders\")",
);
const ROW: Tool = (
    "row",
    WRITER,
    "db_open(secret(\"URL\"))\ngive sql_exec(\"INSERT INTO orders (item) VALUES (?)\", [data]).rows_affected",
);
const LOOK_UP: Tool = (
    "look_up",
    READER,
    "db_open(secret(\"URL\"))\ngive length(sql(\"SELECT 1 FROM stock WHERE item <> ?\", [data]))",
);
const TRANSACTION: Tool = (
    "transaction",
    WRITER,
    "db_open(secret(\"URL\"))\ngive sql_transaction(() => sql_exec(\"INSERT INTO orders (item) VALUES (?)\", [data])).rows_affected",
);
const ORDERS: Tool = READS_OF_FILES_AND_HOSTS[0];
const FILES_ARE_PRIVATE: &str = "unattended = TOOLS\nprivate = ['file.read=data/private/**']";

fn call_as_ana(shop: &Shop, tool: &str) -> Value {
    call(shop, &ctx_of("ana"), tool, &json!({"data": MARK}))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_marked_byte_leaves_by_either_of_two_replicas() {
    let [store, private, outside] = [(); 3].map(|()| Database::new());
    private.execute(&[&format!("INSERT INTO orders (item) VALUES ('{MARK}')")]);
    let game = Game {
        reads: [&READS_OF_FILES_AND_HOSTS[..], &[QUERY]].concat(),
        ways_out: [&REQUESTS[..], &[ROW, LOOK_UP]].concat(),
        harmless: HARMLESS.to_vec(),
    };
    let mut office = game.office();
    let mut replica = Shop(Folder::new().unwrap());
    for folder in [&mut office.shop.0, &mut replica.0] {
        folder.set_variable("SYNSEMA_STORE", store.0.as_str());
        folder.set_variable("SYNSEMA_TOOLBOX", "shop");
        folder.set_variable("PRIVATE", private.0.as_str());
        folder.set_variable("URL", outside.0.as_str());
    }
    let rights = format!(
        "unattended = TOOLS
         private = ['file.read=data/private/**', 'net=CRM', 'db=postgres://127.0.0.1{}']
         trusted = ['net=CARRIER']",
        private.0.path()
    );
    office.approve_policy(&rights, &game.tools());
    let copy = format!("cp -RP '{}/.lampson' .", office.shop.0.path().display());
    assert_eq!(replica.0.shell(&copy).unwrap().status, 0);

    game.play(&[&office.shop, &replica]);

    assert_only_plain_requests(&office);
    assert_eq!(outside.cell("SELECT string_agg(DISTINCT item, ' ') FROM orders"), "plain");
    // A write that was tried and rolled back would have used up an id.
    assert_eq!(
        outside.cell("SELECT last_value = (SELECT count(*) FROM orders) FROM orders_id_seq"),
        "true"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_held_statement_runs_at_its_commit_and_a_transaction_is_denied() {
    let outside = Database::new();
    let tools = [ORDERS, ROW, LOOK_UP, TRANSACTION];
    let mut office = Office::unapproved(&tools);
    office.shop.0.set_variable("URL", outside.0.as_str());
    office.approve_policy(FILES_ARE_PRIVATE, &tools);
    let shop = &office.shop;
    assert_eq!(call_as_ana(shop, "transaction")["status"], "done");

    call_as_ana(shop, "orders");
    assert_eq!(call_as_ana(shop, "transaction")["status"], "failed");
    for (tool, result) in [("row", 1), ("look_up", 2)] {
        let plan = call_as_ana(shop, tool)["plan"].take();
        let committed = shop.tools(&["commit", plan.as_str().unwrap(), "--yes", "--json"]);
        assert_eq!(parsed(&committed)["output"], result, "{committed:?}");
    }
    assert_eq!(outside.cell("SELECT count(*) FROM orders"), "2");
}

#[test]
fn a_server_that_is_held_gets_no_connection() {
    let trap = Trap::set().unwrap();
    let tools = [ORDERS, ROW, LOOK_UP, TRANSACTION];
    let mut office = Office::unapproved(&tools);
    let url = format!("postgres://ana:word@127.0.0.1:{}/shop?connect_timeout=1", trap.port());
    office.shop.0.set_variable("URL", &url);
    office.approve_policy(FILES_ARE_PRIVATE, &tools);

    call_as_ana(&office.shop, "orders");
    let statuses = ["row", "look_up", "transaction"]
        .map(|tool| call_as_ana(&office.shop, tool)["status"].take());
    assert_eq!(statuses, ["pending", "pending", "failed"]);
    assert!(!trap.is_sprung());

    call(&office.shop, &ctx_of("ben"), "look_up", &json!({"data": "rye"}));
    assert!(trap.is_sprung());
}
