//! Three servers that share one store.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::thread;

use serde_json::json;
use synsema_test_support::{Folder, repository_text};

use super::{Database, WRITER};
use crate::operating::probes::get;
use crate::operating::{
    POLICY, answer, eventually, pay_as, paying_folder, plan_from_the_command_line,
};
use crate::plans::service::Service;
use crate::shop::{Shop, assert_fails, assert_gives, parsed};
use crate::signed_calls::server::{SECRET, Server, reply, signed};
use crate::stored_store;

/// Replicas in folders of their own, as on three machines.
struct Fleet {
    database: Database,
    service: Service,
    shops: [Shop; 3],
    servers: [Server; 3],
}

impl Fleet {
    fn start(more_policy: &str) -> Self {
        let database = Database::new();
        let service = Service::start();
        let shops = [(); 3].map(|()| {
            let folder = paying_folder(&service);
            folder.write(".lampson/tools/policy.toml", format!("{POLICY}{more_policy}")).unwrap();
            on(&database, folder)
        });
        // They start together, so each may be the one that makes the tables.
        let servers = at_once(|replica| Server::start(&shops[replica], &[]));
        shops[0].approve();
        Self { database, service, shops, servers }
    }

    /// Ends every session of the replicas, as a restart of the database does.
    fn cut_connections(&self) {
        self.database.cell(
            "SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity
             WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename = current_user",
        );
    }
}

fn on(database: &Database, mut folder: Folder) -> Shop {
    folder.set_variable("SYNSEMA_STORE", database.0.as_str());
    folder.set_variable("SYNSEMA_TOOLBOX", "shop");
    Shop(folder)
}

fn at_once<T: Send>(act: impl Fn(usize) -> T + Sync) -> [T; 3] {
    let act = &act;
    thread::scope(|scope| {
        [0, 1, 2].map(|replica| scope.spawn(move || act(replica))).map(|it| it.join().unwrap())
    })
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_call_that_is_sent_to_all_and_a_plan_that_is_committed_on_all_each_run_once() {
    let Fleet { service, shops, servers, .. } = Fleet::start("");
    let mut statuses = at_once(|replica| servers[replica].post(&pay_as("till-1", "1")).0);
    statuses.sort_unstable();
    assert_eq!((statuses, service.count("POST")), ([200, 409, 409], 1));

    let plan = answer(&servers[0], &pay_as("c-ana", "2"))["plan"]["id"].take();
    let statuses = at_once(|replica| {
        shops[replica].tools(&["commit", plan.as_str().unwrap(), "--yes"]).status
    });
    assert_eq!(
        (statuses.iter().filter(|&&status| status == 0).count(), service.count("POST")),
        (1, 2)
    );
    assert_eq!(shops[2].tools(&["audit", "--verify"]).status, 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_rate_and_a_customers_turn_hold_across_replicas() {
    let Fleet { service, servers, shops: _shops, .. } = Fleet::start("rate = '20/hour'");
    let refusals = at_once(|replica| {
        let answers = (0..10)
            .map(|call| answer(&servers[replica], &pay_as("till-1", &format!("{replica} {call}"))));
        answers
            .filter(|answer| answer["error"].as_str().is_some_and(|it| it.contains("20/hour")))
            .count()
    });
    assert_eq!(refusals.iter().sum::<usize>(), 10);
    // Each call pays what it read, so two that ran together would pay the same.
    let paid: Vec<_> = service.received("POST").into_iter().map(|request| request.body).collect();
    assert_eq!(paid, Vec::from_iter((0..20).map(|before: u32| before.to_string())));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_revocation_stops_the_next_call_on_each_and_another_toolbox_has_its_own_approval() {
    let Fleet { shops, servers, .. } = Fleet::start("");
    let errors = |round| {
        at_once(|replica| {
            answer(&servers[replica], &pay_as("till-1", &format!("{round} {replica}")))["error"]
                .take()
        })
    };
    assert!(errors("before").iter().all(|error| error.is_null()));
    assert_eq!(shops[1].tools(&["status", "--toolbox", "Shop"]).status, 1);
    assert_eq!(shops[1].tools(&["revoke"]).status, 0);
    assert!(
        errors("after").iter().all(|error| error.as_str().unwrap().starts_with("not approved"))
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_that_dies_frees_its_turn_and_its_commit_fails_for_good() {
    let Fleet { service, shops, servers, .. } = Fleet::start("");
    let plan = plan_from_the_command_line(&shops[0], "one");
    let state = || parsed(&shops[1].tools(&["plans", "--json"]))["plans"][0]["state"].take();
    service.hold("POST");
    let mut commit = shops[0].0.command(&["tools", "commit", &plan, "--yes"]).unwrap();
    let mut commit = commit.stdout(std::process::Stdio::null()).spawn().unwrap();
    service.wait_for("POST", 1);
    assert_eq!(state(), "committing");

    commit.kill().unwrap();
    commit.wait().unwrap();
    service.release();
    eventually(|| (state() == "failed").then_some(()));
    assert_ne!(shops[2].tools(&["commit", &plan, "--yes"]).status, 0);
    assert_eq!(answer(&servers[2], &pay_as("c-ana", "1"))["plan"]["state"], "pending");
    assert_eq!(service.count("POST"), 1);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_call_that_has_lost_its_connection_takes_no_step_and_the_next_call_works() {
    let fleet = Fleet::start("");
    fleet.service.hold("GET");
    let waiting = fleet.servers[0].send(&signed(&pay_as("till-1", "1"), SECRET, 0));
    fleet.service.wait_for("GET", 1);
    fleet.cut_connections();
    fleet.service.release();
    let (_, lost) = reply(waiting);
    assert!(lost.contains("lost its connection, and so its turn"), "{lost}");
    assert_eq!(fleet.service.count("POST"), 0);
    assert_eq!(answer(&fleet.servers[0], &pay_as("till-1", "2"))["output"]["before"], 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn while_the_database_refuses_connections_nothing_is_done_and_then_calls_work_again() {
    let fleet = Fleet::start("");
    let mut server = Server::start(&fleet.shops[0], &["--ops", "127.0.0.1:0"]);
    let ops = server.next_address("answering probes on ");
    let mut follow = fleet.shops[1].0.command(&["tools", "audit", "--follow", "--json"]).unwrap();
    let mut follower = follow.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut followed = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    let mut warnings = BufReader::new(follower.stderr.take().unwrap()).lines();
    assert!(followed.next().unwrap().contains("approval"));
    let other = Database::new();
    let name = fleet.database.0.path().trim_start_matches('/');
    other.execute(&[&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS false")]);
    other.cell(&format!("SELECT count(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity WHERE datname = '{name}' AND usename = current_user"));

    assert_eq!(
        (server.post(&pay_as("till-1", "1")).0, get(&ops, "/readyz").0, get(&ops, "/healthz").0),
        (503, 503, 200)
    );
    let told = server.next_message();
    assert!(told.contains(name) && !told.contains(fleet.database.password()), "{told}");
    assert_eq!(fleet.service.count(""), 0);

    assert!(warnings.next().unwrap().unwrap().ends_with("trying again"));

    other.execute(&[&format!("ALTER DATABASE {name} ALLOW_CONNECTIONS true")]);
    assert_eq!((server.post(&pay_as("till-1", "1")).0, get(&ops, "/readyz").0), (200, 200));
    assert!(followed.next().unwrap().contains(r#""event":"call""#));
    follower.kill().unwrap();
    follower.wait().unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_tool_that_can_write_to_the_disk_is_refused_and_one_that_reads_it_is_not() {
    let database = Database::new();
    for (header, line, is_refused) in [
        (r#"require file.write("data/*")"#, r#"write_file("data/a", "")"#, true),
        (
            r#"require db("data/a.db")"#,
            "db_open(\"data/a.db\")\n    sql_exec(\"CREATE TABLE a (b)\")",
            true,
        ),
        (
            r#"require db(":memory:")"#,
            "db_open(\":memory:\")\n    sql_exec(\"CREATE TABLE a (b)\")",
            false,
        ),
        (r#"require file.read("data/*")"#, r#"file_exists("data/a")"#, false),
    ] {
        let shop = on(&database, Shop::with(header, "", &[line, "give 1"]).0);
        shop.approve();
        let status = parsed(&shop.tools(&["status", "--json"]));
        assert_eq!(status["tools"][0]["refused"].is_string(), is_refused, "{header}");
        if is_refused {
            assert_fails(shop.call("{}"), 4, "on one machine's disk");
        } else {
            assert_gives(shop.call("{}"), "1");
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_tool_connects_to_the_database_of_the_store() {
    let [store, other] = [Database::new(), Database::new()];
    let mut shop = on(&store, other.shop(WRITER, "", &["give length(sql_tables())"]).0);
    shop.approve();
    assert_gives(shop.call("{}"), "3");
    shop.0.set_variable("URL", store.0.as_str());
    assert_fails(shop.call("{}"), 1, "holds a toolbox's store");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_store_of_the_first_release_is_copied_and_its_plans_with_a_step_commit() {
    let database = Database::new();
    let original = stored_store::sample();
    let copied =
        original.tools(&["store", "copy", "--to", database.0.as_str(), "--toolbox", "shop"]);
    assert_eq!(copied.status, 0, "{copied:?}");

    // The toolbox has moved too.
    let shop = on(&database, stored_store::sample().0);
    let last_hash = repository_text("tests/stored/store/last_hash").unwrap();
    assert_eq!(shop.tools(&["audit", "--verify", "--expect", last_hash.trim()]).status, 0);
    for tool in ["notify", "pay"] {
        let plans = parsed(&shop.tools(&["plans", "--json", "--tool", tool]));
        let commit =
            shop.tools(&["commit", plans["plans"][0]["id"].as_str().unwrap(), "--yes", "--json"]);
        assert_eq!((commit.status, &parsed(&commit)["status"]), (0, &json!("done")), "{commit:?}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_wrong_password_is_told_and_not_quoted() {
    let mut database = Database::new();
    database.0.set_password(Some("hunter2")).unwrap();
    let output = on(&database, Shop::with("", "", &["give 1"]).0).tools(&["status"]);
    assert!(!output.stderr.contains("hunter2"), "{output:?}");
    assert_fails(output, 1, "password authentication failed");
}
