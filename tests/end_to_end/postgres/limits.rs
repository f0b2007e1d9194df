//! Budgets and kills.

#[cfg(target_os = "linux")]
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use super::{Database, WRITER};
use crate::shop::assert_fails;

const SLEEP: &str = r#"sql("SELECT pg_sleep(600)")"#;

impl Database {
    /// Waits until this many statements are asleep on the server.
    #[track_caller]
    fn await_sleepers(&self, count: usize) {
        let sleepers = "SELECT count(*) FROM pg_stat_activity \
            WHERE datname = current_database() AND wait_event = 'PgSleep'";
        for _ in 0..100 {
            if self.cell(sleepers) == count.to_string() {
                return;
            }
            thread::sleep(Duration::from_millis(100));
        }
        panic!("the server never had {count} sleeping statements");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_timeout_leaves_no_statement_running() {
    let database = Database::new();
    // With this setting off, only the request to cancel can end the statement.
    let lines = format!("sql_exec(\"SET client_connection_check_interval = 0\")\n{SLEEP}");
    let run = database.folder(WRITER, &lines).run(&["run", "--timeout", "3", "main.syn"]);
    assert_fails(run.unwrap(), 3, "time limit exceeded");
    database.await_sleepers(0);
}

#[test]
#[ignore = "needs PostgreSQL"]
#[cfg(target_os = "linux")]
fn a_killed_worker_leaves_no_statement_running() {
    let database = Database::new();
    let shop = database.shop(WRITER, "", &[&format!("give {SLEEP}")]);
    let mut command = shop.0.command(&["tools", "call", "tool"]).unwrap();
    let mut call = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    database.await_sleepers(1);
    // The kernel then kills its worker.
    call.kill().unwrap();
    call.wait().unwrap();
    database.await_sleepers(0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn rows_count_toward_memory_as_they_arrive() {
    let database = Database::new();
    let read = |count: u64| {
        let lines =
            format!(r#"sql("SELECT generate_series(1, {count}) AS n, repeat('x', 1000) AS text")"#);
        database.folder(WRITER, &lines).run(&["run", "--max-memory", "32M", "main.syn"]).unwrap()
    };
    assert_eq!(read(1_000).status, 0);
    assert_fails(read(1_000_000_000_000), 3, "memory limit exceeded");
}
