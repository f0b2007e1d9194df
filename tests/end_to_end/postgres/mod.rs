//! PostgreSQL. The ignored tests need the server that `scripts/with-postgres` starts, and `.ci/postgres`
//! runs them.
#![expect(clippy::disallowed_methods, reason = "these tests find their server, and wait for it")]

mod connecting;
mod console;
mod flow;
mod limits;
mod mocks;
mod plans;
mod read_only;
mod replicas;
mod statements;
mod values;

use std::env;
use std::sync::atomic::{AtomicUsize, Ordering};

use synsema_test_support::{Folder, Output};
use url::Url;

use crate::shop::Shop;

const WRITER: &str = "require db(\"postgres://127.0.0.1/*\")\nrequire secret(\"URL\")";
const READER: &str = "require db.read(\"postgres://127.0.0.1/*\")\nrequire secret(\"URL\")";
const OPEN: &str = r#"db_open(secret("URL"))"#;

/// Prints `ok`, or the error.
const ATTEMPT: &str = r#"task attempt(action)
    try
        action()
        print("ok")
    recover fault
        print(fault)"#;

const SCHEMA: &[&str] = &[
    "CREATE TABLE stock (item text PRIMARY KEY, count int2)",
    "CREATE TABLE orders (id serial PRIMARY KEY, item text)",
    "CREATE TABLE lines (order_id int REFERENCES orders DEFERRABLE INITIALLY DEFERRED)",
    "INSERT INTO stock VALUES ('rye', 40), ('tea', 50)",
    "CREATE FUNCTION sell_out() RETURNS int LANGUAGE sql AS 'UPDATE stock SET count = 0; SELECT 1'",
];

/// A new database on the server, with 90 things in stock.
struct Database(Url);

impl Database {
    fn new() -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let url = env::var("POSTGRES_URL").expect("run this under scripts/with-postgres");
        let mut database = Self(url.parse().unwrap());
        let name = format!("test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::SeqCst));
        database.execute(&[&format!("CREATE DATABASE {name}")]);
        database.0.set_path(&name);
        database.execute(SCHEMA);
        database
    }

    fn password(&self) -> &str {
        self.0.password().unwrap()
    }

    /// A folder whose `main.syn` has this header, and runs these lines on the database.
    fn folder(&self, header: &str, lines: &str) -> Folder {
        let source = format!("{header}\n{ATTEMPT}\n{OPEN}\n{lines}\n");
        let mut folder = Folder::holding(&[("main.syn", &source)]).unwrap();
        folder.set_variable("URL", self.0.as_str());
        folder
    }

    /// What a program prints, which must run to its end.
    #[track_caller]
    fn print(&self, header: &str, lines: &str) -> String {
        printed(self.folder(header, lines).run(&["run", "main.syn"]).unwrap())
    }

    #[track_caller]
    fn execute(&self, statements: &[&str]) {
        let lines = Vec::from_iter(statements.iter().map(|text| format!("sql_exec({text:?})")));
        self.print(WRITER, &lines.join("\n"));
    }

    /// The first cell of a query's answer.
    #[track_caller]
    fn cell(&self, query: &str) -> String {
        self.print(WRITER, &format!("print(values(sql({query:?})[0])[0])"))
    }

    #[track_caller]
    fn stock(&self) -> String {
        self.cell("SELECT sum(count) FROM stock")
    }

    /// A toolbox whose tool opens the database, and runs `body`.
    fn shop(&self, header: &str, parameters: &str, body: &[&str]) -> Shop {
        let mut shop = Shop::with(header, parameters, &[&[OPEN], body].concat());
        shop.0.set_variable("URL", self.0.as_str());
        shop
    }
}

#[track_caller]
fn printed(output: Output) -> String {
    assert_eq!(output.status, 0, "{output:?}");
    output.stdout.trim_end().to_owned()
}

/// Asserts that each line of a text holds the fragment that is in its place.
#[track_caller]
fn assert_lines(text: &str, fragments: &[&str]) {
    let is_match = text.lines().zip(fragments).all(|(line, fragment)| line.contains(fragment));
    assert!(is_match && text.lines().count() == fragments.len(), "{text}\nis not {fragments:#?}");
}
