//! A database that another program uses too. The test is that other program.
#![expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "these tests work on a database's files"
)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use rusqlite::Connection;
use synsema_test_support::{Folder, status_of};

use crate::shop::{Shop, assert_fails, assert_gives};

const DATABASE: &str = ".lampson/tools/data/shop.db";
const HEADER: &str = "require db(\"data/*\")\nrequire file(\"data/**\")";

fn path(folder: &Folder, ending: &str) -> PathBuf {
    folder.path().join(format!("{DATABASE}{ending}"))
}

/// Makes the database, with an empty table `stock`.
fn create(folder: &Folder, journal_mode: &str) -> Connection {
    folder.write(DATABASE, "").unwrap();
    let connection = Connection::open(path(folder, "")).unwrap();
    connection.pragma_update(None, "journal_mode", journal_mode).unwrap();
    connection.execute_batch("CREATE TABLE stock (n, padding)").unwrap();
    connection
}

/// Runs `before` in the toolbox's folder, then `meanwhile` here, then `after`. Gives what `after`
/// prints.
fn run_around(folder: &Folder, before: &str, meanwhile: impl FnOnce(), after: &str) -> String {
    let program = format!("{HEADER}\n{before}\nprint(\"waiting\")\nread_line()\n{after}\n");
    folder.write(".lampson/tools/main.syn", program).unwrap();
    let mut command = folder.command(&["run", "main.syn"]).unwrap();
    command.current_dir(folder.path().join(".lampson/tools"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().as_deref(), Some("waiting"), "{before}");
    meanwhile();
    drop(child.stdin.take());
    assert_eq!(status_of(&mut child).unwrap(), 0, "{after}");
    lines.collect()
}

/// Whether another program, as it closes the database, sees that it is still in use.
fn keeps_its_log(lines: &str) -> bool {
    let folder = Folder::new().unwrap();
    drop(create(&folder, "wal"));
    fs::hard_link(path(&folder, ""), path(&folder, ".link")).unwrap();
    let mut is_kept = false;
    let visit = || {
        let other = Connection::open(path(&folder, "")).unwrap();
        other.execute_batch("INSERT INTO stock VALUES (1, 0)").unwrap();
        drop(other);
        is_kept = path(&folder, "-wal").exists();
    };
    run_around(&folder, &format!("db_open(\"data/shop.db\")\n{lines}"), visit, "");
    is_kept
}

#[test]
fn using_the_file_of_an_open_database_keeps_its_locks() {
    assert!(!keeps_its_log("db_close()"));
    for lines in [
        r#"grep("data", "rye")"#,
        r#"read_file_bytes("data/shop.db")"#,
        r#"read_file_bytes("data/shop.db.link")"#,
        r#"append_file("data/shop.db", "")"#,
        r#"assert_eq(read_file_bytes("data/shop.db"), read_file_bytes("data/shop.db"))"#,
        "db_open(\"data/b.db\")\ngrep(\"data\", \"rye\")\ndb_close(\"data/b.db\")",
    ] {
        assert!(keeps_its_log(lines), "{lines}");
    }
}

#[test]
fn searching_the_index_of_a_log_keeps_the_write_lock() {
    let folder = Folder::new().unwrap();
    let other = create(&folder, "wal");
    other.busy_timeout(std::time::Duration::ZERO).unwrap();
    let before = "db_open(\"data/shop.db\")\ntask work()\n    grep(\"data\", \"rye\")\n    \
        print(\"waiting\")\n    read_line()\nsql_transaction(work)";
    let write = || other.execute_batch("INSERT INTO stock VALUES (1, 0)");
    run_around(&folder, before, || assert!(write().is_err()), "");
    write().unwrap();
}

#[test]
fn reading_an_open_database_again_and_again_takes_few_descriptors() {
    let folder = Folder::new().unwrap();
    let program = "require db\nrequire file\ndb_open(\"shop.db\")\n\
        each turn in range(200)\n    read_file_bytes(\"shop.db\")\nprint(\"done\")";
    folder.write("main.syn", program).unwrap();
    assert_gives(folder.shell("ulimit -n 64; synsema run main.syn").unwrap(), "done");
}

#[test]
fn the_companion_of_an_open_database_is_not_opened_as_a_database() {
    let run = |first: &str, second: &str| {
        let program = format!("require db\ndb_open({first:?})\nprint(db_open({second:?}))");
        Folder::holding(&[("main.syn", &program)]).unwrap().run(&["run", "main.syn"]).unwrap()
    };
    assert_fails(run("a.db", "a.db-shm"), 1, "with an open database");
    assert_fails(run("a.db-shm", "a.db"), 1, "with an open database");
    assert_gives(run("a.db", "b.db-shm"), "true");
}

/// Commits rows whose `n` add up to 0.
fn fill(connection: &Connection) {
    let rows = "WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c LIMIT 200)
        INSERT INTO stock SELECT 0, zeroblob(1000) FROM c";
    connection.execute_batch(rows).unwrap();
}

/// Leaves the files as a writer would that was killed with part of its changes written.
fn interrupt(folder: &Folder, connection: &Connection) {
    connection.execute_batch("PRAGMA cache_size = 1; BEGIN; UPDATE stock SET n = 1").unwrap();
    let files = ["", "-journal"].map(|ending| path(folder, ending));
    let contents = files.clone().map(|file| fs::read(file).unwrap());
    connection.execute_batch("ROLLBACK").unwrap();
    assert!(contents[0] != fs::read(&files[0]).unwrap());
    for (file, content) in files.iter().zip(contents) {
        fs::write(file, content).unwrap();
    }
}

/// A toolbox whose tool adds up `n` in a database, and whose test expects `total` in `shop.db`.
fn reading_shop(total: u32) -> Shop {
    let test = format!("\ntest \"adds\"\n    assert_eq(tool(\"data/shop.db\"), {total})");
    let sum = r#"give sql("SELECT sum(n) AS total FROM stock")[0].total"#;
    Shop::with(HEADER, "path", &[r#"db_open(path, "readonly")"#, sum, &test])
}

#[test]
fn a_killed_transaction_neither_blocks_a_reader_nor_shows_in_a_test() {
    let shop = reading_shop(0);
    let connection = create(&shop.0, "delete");
    fill(&connection);
    interrupt(&shop.0, &connection);
    let tested = shop.tools(&["test"]);
    assert_eq!(tested.status, 0, "{tested:?}");
    assert!(path(&shop.0, "-journal").exists());
    assert_gives(shop.call(r#"{"path": "data/shop.db"}"#), "0");
}

#[test]
fn a_reader_does_not_play_a_journal_into_a_protected_file() {
    let shop = reading_shop(0);
    let connection = create(&shop.0, "delete");
    fill(&connection);
    interrupt(&shop.0, &connection);
    let protected = path(&shop.0, "").with_file_name(".git");
    fs::rename(path(&shop.0, ""), &protected).unwrap();
    fs::rename(path(&shop.0, "-journal"), protected.with_file_name(".git-journal")).unwrap();
    let before = fs::read(&protected).unwrap();
    assert_fails(shop.call(r#"{"path": "data/.git"}"#), 1, "a transaction was interrupted");
    assert!(before == fs::read(&protected).unwrap());
}

#[test]
fn a_reader_that_is_already_open_outlasts_a_killed_transaction() {
    let sum = r#"sql("SELECT sum(n) AS total FROM stock")"#;
    let in_transaction = format!("sql_transaction(() => {sum})");
    for (query, expected) in
        [(sum, "[{total: 0}]"), (&in_transaction, "[{total: 0}]"), ("sql_tables()[0]", "stock")]
    {
        let folder = Folder::new().unwrap();
        let connection = create(&folder, "delete");
        fill(&connection);
        let open = r#"db_open("data/shop.db", "readonly")"#;
        let kill = || interrupt(&folder, &connection);
        assert_eq!(run_around(&folder, open, kill, &format!("print({query})")), expected);
    }
}

#[test]
fn a_test_sees_the_commits_in_a_write_ahead_log_and_no_more() {
    let shop = reading_shop(7);
    let connection = create(&shop.0, "wal");
    connection.execute_batch("INSERT INTO stock VALUES (7, 0); PRAGMA cache_size = 1").unwrap();
    connection.execute_batch("BEGIN; INSERT INTO stock VALUES (1, zeroblob(100000))").unwrap();
    let tested = shop.tools(&["test"]);
    assert_eq!(tested.status, 0, "{tested:?}");
}
