use std::fs::File;
use std::io::Read;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixListener;

use super::*;

const EMPTY_SUMMARY: &str = "{\"summary\":{\"granted\":0,\"denied\":0,\"exit\":0}}\n";

#[test]
fn each_check_is_one_line_and_the_summary_counts_them() {
    let tape = Tape::default();
    let audit = Audit::to(tape.clone());
    let kept = audit.keep_entries();
    let mut host = Host { audit: audit.clone(), ..host() };
    host.limit_to("stdout,env").unwrap();
    let mut gate = start(host, &["env=A*"]);
    gate.set_site(&"lib.syn".into(), 4);
    gate.variable("A").unwrap();
    gate.now("now").unwrap_err();
    audit.finish(1).unwrap();

    let timestamp = regex::Regex::new(r#""ts":"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z","#).unwrap();
    assert_eq!(timestamp.replace_all(&tape.text(), ""), include_str!("audit.jsonl"));
    let kept = kept.iter().map(|entry| serde_json::to_string(entry).unwrap());
    assert_eq!(kept.collect::<Vec<_>>(), tape.text().lines().take(4).collect::<Vec<_>>());
}

#[test]
fn a_use_that_cannot_be_recorded_ends_the_run() {
    let mut gate = start(host(), &[]);
    assert!(gate.now("now").is_ok());
    gate.host.audit = Audit::to(full_stream());
    assert!(matches!(gate.now("now").unwrap_err().cause(), Cause::Fatal(_)));
}

#[test]
fn a_file_is_emptied_first() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "stale\n".repeat(100)).unwrap();
    Audit::open(file.path().to_str().unwrap()).unwrap().finish(0).unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), EMPTY_SUMMARY);
}

#[test]
fn a_descriptor_must_be_open_for_writing_and_stays_open() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    Audit::open(&format!("fd:{}", file.as_raw_fd())).unwrap().finish(0).unwrap();
    file.write_all(b"mine").unwrap();
    assert_eq!(std::fs::read_to_string(&file).unwrap(), format!("{EMPTY_SUMMARY}mine"));

    let read_only = File::open(&file).unwrap();
    for number in [&read_only.as_raw_fd().to_string(), "2000000000", "-1", "x"] {
        assert!(Audit::open(&format!("fd:{number}")).is_err(), "{number}");
    }
}

#[test]
fn a_socket_gets_the_stream() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit");
    let target = format!("unix:{}", path.display());
    assert!(Audit::open(&target).is_err());
    let listener = UnixListener::bind(&path).unwrap();
    Audit::open(&target).unwrap().finish(0).unwrap();
    let mut received = String::new();
    listener.accept().unwrap().0.read_to_string(&mut received).unwrap();
    assert_eq!(received, EMPTY_SUMMARY);
}
