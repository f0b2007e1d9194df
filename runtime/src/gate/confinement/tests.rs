//! The wall with the gate taken out: each test confines a process of its own, and then asks the
//! system directly, as a faulty runtime would.

use std::io::{self, ErrorKind};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixDatagram;
use std::process::Command;
use std::{env, fs, thread};

use landlock::{ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr};

use super::*;
use crate::gate::tests::{Tape, start};
use crate::gate::{Audit, Host, Variables};

const IS_CHILD: &str = "SYNSEMA_TEST_CHILD";

/// Runs the calling test again in a new process and folder, where it gets as far as `body`.
fn in_own_process(body: impl FnOnce()) {
    if env::var_os(IS_CHILD).is_some() {
        return body();
    }
    let folder = tempfile::tempdir().unwrap();
    for name in ["data", "out", "private"] {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("menu.txt"), "bread").unwrap();
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]);
    let output = child.env(IS_CHILD, "1").current_dir(&folder).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

/// Confines this process, and gives what the audit stream says of it.
fn confine(host: Host, grants: &[&str]) -> String {
    let tape = Tape::default();
    start(Host { audit: Audit::to(tape.clone()), ..host }, grants).confine(false).unwrap();
    let entry: serde_json::Value =
        serde_json::from_str(tape.text().lines().last().unwrap()).unwrap();
    entry["reason"].as_str().unwrap().to_owned()
}

fn host() -> Host {
    Host { confinement: Confinement::Ceiling, ..Host::new(env::current_dir().unwrap()) }
}

fn is_stopped<T>(result: io::Result<T>) -> bool {
    result.is_err_and(|fault| fault.kind() == ErrorKind::PermissionDenied)
}

/// A kernel without Landlock lets every file through.
#[track_caller]
fn assert_walled_off<T>(result: io::Result<T>) {
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    assert_eq!(is_stopped(result), required.handle_access(AccessFs::from_all(ABI::V1)).is_ok());
}

#[test]
fn the_kernel_alone_stops_a_read_outside_the_ceiling() {
    in_own_process(|| {
        symlink("../private/menu.txt", "data/link.txt").unwrap();
        assert_ne!(confine(host(), &["file.read=data/*.txt", "file.write=out/**"]), "absent");
        assert_eq!(fs::read_to_string("data/menu.txt").unwrap(), "bread");
        for path in ["private/menu.txt", "data/link.txt", "out/menu.txt", "/proc/self/environ"] {
            assert_walled_off(fs::read(path));
        }
    });
}

#[test]
fn the_kernel_alone_stops_a_write_outside_the_ceiling() {
    in_own_process(|| {
        confine(host(), &["file.read=data/**", "file.write=out/**"]);
        fs::write("out/menu.txt", "rye").unwrap();
        assert_walled_off(fs::write("data/menu.txt", "rye"));
        assert_walled_off(fs::write("new.txt", "rye"));
        assert_walled_off(fs::remove_file("private/menu.txt"));
    });
}

#[test]
fn the_kernel_alone_stops_a_connection_with_no_grant() {
    in_own_process(|| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        confine(host(), &["file", "db=data/shop.db"]);
        assert!(is_stopped(TcpStream::connect(server.local_addr().unwrap())));
        assert!(is_stopped(UnixDatagram::pair()));
    });
}

#[test]
fn a_net_grant_lets_a_name_be_looked_up_and_reached() {
    in_own_process(|| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        confine(host(), &["net=localhost"]);
        let address = ("localhost", server.local_addr().unwrap().port());
        TcpStream::connect(address.to_socket_addrs().unwrap().find(|it| it.is_ipv4()).unwrap())
            .unwrap();
        assert!(is_stopped(TcpListener::bind("127.0.0.1:0")));
        assert_walled_off(fs::read("private/menu.txt"));
    });
}

#[test]
fn the_grant_of_a_database_server_opens_sockets_and_no_folder() {
    in_own_process(|| {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        confine(host(), &["db=postgres://127.0.0.1/shop"]);
        TcpStream::connect(server.local_addr().unwrap()).unwrap();
        assert_walled_off(fs::read("data/menu.txt"));
        assert_walled_off(fs::write("new.txt", "rye"));
    });
}

#[test]
fn a_grant_that_the_host_dropped_opens_nothing() {
    in_own_process(|| {
        let mut host = host();
        host.limit_to("file.read=data/**").unwrap();
        confine(host, &["file.read=data/*", "file.read=private/*", "exec"]);
        fs::read("data/menu.txt").unwrap();
        assert_walled_off(fs::read("private/menu.txt"));
    });
}

#[test]
fn the_pure_profile_opens_no_file() {
    in_own_process(|| {
        confine(Host { profile: Profile::Pure, ..host() }, &["file", "exec"]);
        assert_walled_off(fs::read("data/menu.txt"));
    });
}

#[test]
fn without_writes_only_the_folder_of_a_database_can_change() {
    in_own_process(|| {
        let host = Host { confinement: Confinement::CeilingWithoutWrites, ..host() };
        confine(host, &["file=out/**", "db=data/shop.db", "db=:memory:"]);
        fs::read("out/menu.txt").unwrap();
        fs::write("data/shop.db-journal", "").unwrap();
        assert_walled_off(fs::write("out/menu.txt", "rye"));
    });
}

#[test]
fn a_scope_under_home_opens_its_own_folder() {
    in_own_process(|| {
        let home = env::current_dir().unwrap().join("data").display().to_string();
        let variables = Variables::Given([("HOME".to_owned(), home)].into());
        confine(Host { variables, ..host() }, &["file.read=~/menu.txt"]);
        fs::read("data/menu.txt").unwrap();
        assert_walled_off(fs::read("private/menu.txt"));
    });
}

fn start_a_command() -> io::Result<std::process::Output> {
    Command::new(env::current_exe()?).arg("--list").output()
}

#[test]
fn no_command_starts_without_a_grant() {
    in_own_process(|| {
        confine(host(), &["file", "net"]);
        assert!(is_stopped(start_a_command()));
    });
}

#[test]
fn a_program_that_may_start_commands_is_not_confined() {
    in_own_process(|| {
        assert_eq!(confine(host(), &["exec=git"]), "absent");
        assert!(start_a_command().unwrap().status.success());
    });
}

#[test]
fn a_db_grant_leaves_sqlite_its_source_of_randomness() {
    in_own_process(|| {
        confine(host(), &["db=:memory:"]);
        fs::File::open("/dev/urandom").unwrap();
        assert_walled_off(fs::read("private/menu.txt"));
    });
}

#[test]
fn the_folder_of_each_rule_stays_open() {
    in_own_process(|| {
        confine(host(), &["file.read=data/*"]);
        let is_open = |name: &str| {
            let folder = env::current_dir().unwrap().join(name);
            let mut targets = (0..64).flat_map(|fd| fs::read_link(format!("/proc/self/fd/{fd}")));
            targets.any(|target| target == folder)
        };
        assert!(is_open("data"));
        assert!(!is_open("private"));
    });
}

#[test]
fn a_wall_that_the_host_waived_stops_nothing() {
    in_own_process(|| {
        let host = Host { confinement: Confinement::Waived, ..host() };
        assert_eq!(confine(host, &["file.read=data/*"]), "absent");
        fs::read("private/menu.txt").unwrap();
    });
}
