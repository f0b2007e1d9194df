//! Databases on disk: under `run`, under a call, under a toolbox's tests, and in the workshop.
#![expect(clippy::disallowed_methods, reason = "these tests examine a database's files")]

use synsema_test_support::{Folder, Output, repository_text};

use crate::documentation::blocks;
use crate::shop::{Shop, assert_fails, assert_gives};

const DATABASE: &str = ".lampson/tools/data/shop.db";
const GRANTS: &str = "require db(\"**\")\nrequire file(\"data/*\")";

/// Runs lines of program with the database open.
fn run_on(folder: &Folder, flags: &[&str], lines: &str) -> Output {
    folder.write(".lampson/tools/data/keep", "").unwrap();
    let program = format!("require db({DATABASE:?})\ndb_open({DATABASE:?})\n{lines}\n");
    folder.write("main.syn", program).unwrap();
    folder.run(&[&["run"], flags, &["main.syn"]].concat()).unwrap()
}

fn fill(folder: &Folder) {
    let lines = r#"sql_exec("PRAGMA journal_mode = WAL")
sql_exec("CREATE TABLE stock AS SELECT 1 AS n")
print("made")"#;
    assert_gives(run_on(folder, &[], lines), "made");
}

#[track_caller]
fn assert_rows(folder: &Folder, count: &str) {
    assert_gives(run_on(folder, &[], r#"print(length(sql("SELECT n FROM stock")))"#), count);
}

fn bytes_of(folder: &Folder) -> Vec<u8> {
    std::fs::read(folder.path().join(DATABASE)).unwrap()
}

fn sql_changes(shop: &Shop) -> usize {
    shop.log().iter().filter(|entry| entry["action"] == "sql").count()
}

#[test]
fn a_write_ahead_log_works_behind_the_kernel_and_is_gone_at_the_end() {
    let folder = Folder::new().unwrap();
    fill(&folder);
    assert!(!folder.has(&format!("{DATABASE}-wal")));
    assert_rows(&folder, "1");
}

#[test]
fn exit_rolls_a_transaction_back() {
    let folder = Folder::new().unwrap();
    fill(&folder);
    for (ending, count) in [("exit(0)", "1"), ("0", "2")] {
        let lines =
            format!(r#"sql_transaction(() => [sql("INSERT INTO stock VALUES (2)"), {ending}])"#);
        assert_eq!(run_on(&folder, &[], &lines).status, 0);
        assert_rows(&folder, count);
    }
}

#[test]
fn the_memory_of_sqlite_counts_against_the_budget() {
    let sort = |rows: u32| {
        let lines = format!(
            r#"sql("WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT {rows}) SELECT count(DISTINCT randomblob(10000)) FROM c")
print("done")"#
        );
        run_on(&Folder::new().unwrap(), &["--max-memory", "16M"], &lines)
    };
    assert_gives(sort(100), "done");
    assert_fails(sort(5000), 3, "memory limit exceeded");
}

#[test]
fn a_file_that_is_no_sound_database_gives_an_error() {
    let folder = Folder::new().unwrap();
    fill(&folder);
    let mut bytes = bytes_of(&folder);
    let column = bytes.windows(3).position(|it| it == b"(n)").unwrap();
    bytes[column + 1] = 0xF1;
    for (content, error) in [(&*bytes, "not valid UTF-8"), (&[b'x'; 200], "not a database")] {
        folder.write(DATABASE, content).unwrap();
        assert_fails(run_on(&folder, &[], r#"sql("SELECT * FROM stock")"#), 1, error);
    }
}

#[test]
fn a_journal_cannot_be_a_link() {
    let folder = Folder::new().unwrap();
    fill(&folder);
    folder.link(&format!("{DATABASE}-journal"), "keep").unwrap();
    assert_fails(run_on(&folder, &[], ""), 1, "-journal file is not a regular file");
}

#[test]
fn an_sql_write_is_an_irreversible_step_and_a_query_is_not() {
    let body = [
        r#"write_file("data/note.txt", "x")"#,
        r#"db_open(path)"#,
        r#"sql(statement)"#,
        r#"raise "stopped""#,
    ];
    let shop = Shop::with(GRANTS, "path, statement", &body);
    shop.0.write(".lampson/tools/data/keep", "").unwrap();
    let call = |statement: &str| {
        let arguments = format!(r#"{{"path": "data/shop.db", "statement": "{statement}"}}"#);
        assert_fails(shop.call(&arguments), 1, "stopped");
        (shop.0.has(DATABASE), shop.data("note.txt").is_some(), sql_changes(&shop))
    };
    assert_eq!(call("SELECT 1"), (false, false, 0));
    assert_eq!(call("CREATE TABLE stock (n)"), (true, true, 1));
    assert_eq!(call("SELECT n FROM stock"), (true, true, 1));
    assert_eq!(call("INSERT INTO stock VALUES (1)"), (true, true, 2));
    assert_rows(&shop.0, "1");
}

#[test]
fn a_query_cannot_write_unannounced() {
    let body = [r#"db_open("data/shop.db")"#, "give sql(statement)"];
    let shop = Shop::with(GRANTS, "statement", &body);
    let lines = r#"sql("CREATE VIRTUAL TABLE notes USING fts4(body)")
sql_batch("INSERT INTO notes VALUES (?)", [["rye"], ["tea"]])"#;
    assert_eq!(run_on(&shop.0, &[], lines).status, 0);
    let before = bytes_of(&shop.0);
    assert_eq!(shop.call(r#"{"statement": "SELECT body FROM notes"}"#).status, 0);
    assert_eq!(
        shop.call(r#"{"statement": "SELECT optimize(notes) FROM notes LIMIT 1"}"#).status,
        1
    );
    assert!(before == bytes_of(&shop.0));
}

#[test]
fn no_grant_opens_a_protected_path_as_a_database() {
    let body = ["db_open(path, mode)", r#"give length(sql("SELECT 1"))"#];
    let shop = Shop::with("require db", "path, mode", &body);
    let state = shop.0.path().with_file_name("state");
    let store = (state.read_dir().unwrap().map(|entry| entry.unwrap().path()))
        .find(|path| path.extension().is_some_and(|it| it == "sqlite"))
        .unwrap();
    let store = store.to_str().unwrap();
    let call = |path, mode| shop.call(&format!(r#"{{"path": "{path}", "mode": "{mode}"}}"#));
    for path in [store, "new.syn", "policy.toml", ".env.db", "../other.db"] {
        assert_fails(call(path, "readwrite"), 1, "Capability not granted");
    }
    assert_fails(call(store, "readonly"), 1, "Capability not granted");
    assert_gives(call("shop.db", "readwrite"), "1");
}

#[test]
fn each_test_of_a_toolbox_gets_its_own_copy_of_a_database() {
    let folder = Folder::new().unwrap();
    fill(&folder);
    let test = r#"
test "writes"
    sql_exec("INSERT INTO stock VALUES (3)")
    db_close()
    db_open("data/shop.db", "readonly")
    assert_eq(tool(), 3)
    assert_error(() => sql_exec("DELETE FROM stock"))
    db_open("data/new.db")
    assert_error(() => db_open("../../outside.db"))
"#;
    let tool = r#"intent: "Counts."
require db
db_open("data/shop.db")
sql_exec("INSERT INTO stock VALUES (2)")
export task tool()
    give length(sql("SELECT n FROM stock"))
"#;
    folder.write(".lampson/tools/tool.syn", [tool, test, test].concat()).unwrap();
    let tested = folder.run(&["tools", "test"]).unwrap();
    assert_eq!((tested.status, tested.stdout.matches('✓').count()), (0, 2), "{tested:#?}");
    assert_eq!(folder.path().join(".lampson/tools/data").read_dir().unwrap().count(), 2);
    assert_rows(&folder, "1");
}

#[test]
fn local_time_is_the_same_in_a_run_a_call_and_a_test() {
    let query = r#"sql("SELECT time(0, 'unixepoch', 'localtime') AS t")[0].t"#;
    let test = "\ntest \"local\"\n    assert_eq(tool(), \"09:00:00\")";
    let body = [r#"db_open(":memory:")"#, &format!("give {query}"), test];
    let mut shop = Shop::with(r#"require db(":memory:")"#, "", &body);
    // A zone file as RFC 8536 lays it out: six counts, then its one offset and that offset's name.
    let counts = [0_u32, 0, 0, 0, 1, 4].map(u32::to_be_bytes).concat();
    let offset = (9_u32 * 3600).to_be_bytes();
    let zone = [&b"TZif"[..], &[0; 16], &counts, &offset, b"\0\0JST\0"].concat();
    shop.0.write("zones/Shop", zone).unwrap();
    let zone_file = shop.0.path().join("zones/Shop");
    shop.0.set_variable("TZ", &format!(":{}", zone_file.display()));
    assert_gives(run_on(&shop.0, &[], &format!("print({query})")), "09:00:00");
    assert_gives(shop.call("{}"), "09:00:00");
    assert_eq!(shop.tools(&["test"]).status, 0);
}

#[test]
fn the_workshop_runs_as_its_page_shows() {
    let folder = Folder::new().unwrap();
    folder.copy_from_repository("examples/workshop", ".").unwrap();
    let shop = Shop::approved(folder);
    let page = repository_text("examples/workshop/README.md").unwrap();
    let mut statuses = Vec::new();
    for block in blocks(&page) {
        let Some(shown) = block.shown_output.filter(|_| block.language == "sh") else { continue };
        let output = shop.0.shell(block.code).unwrap();
        assert_eq!(output.stdout + &output.stderr, shown, "{}", block.code);
        statuses.push(output.status);
    }
    assert_eq!(statuses, [0, 1, 0]);
    let checked = shop.0.run(&["check"]).unwrap();
    assert!(checked.status == 0 && !checked.stdout.contains("warning["), "{checked:#?}");
}
