//! The bans of `clippy.toml`, which keep every way to the system inside the gate.

use synsema_test_support::{repository_files, repository_text};

#[test]
fn every_ban_has_a_reason_and_a_sample() {
    let settings = repository_text("clippy.toml").unwrap();
    let samples = repository_text("runtime/src/lint_samples.rs").unwrap();
    let bans: Vec<_> = settings.lines().filter(|line| line.contains("::")).collect();
    assert!(!bans.is_empty());
    for ban in bans {
        let parts: Vec<_> = ban.trim().split('"').collect();
        let ["{ path = ", path, ", reason = ", reason, " },"] = parts[..] else {
            panic!("this is not one path with its reason: {ban}")
        };
        assert!(!reason.is_empty(), "{path} has no reason");
        let uses = [format!(" {path}("), format!(" {path}!("), format!("<{path}>")];
        assert!(uses.iter().any(|used| samples.contains(used)), "{path} has no sample");
    }
}

/// Clippy bans items one by one, and these crates have too many to list them all.
#[test]
fn only_the_gate_and_the_process_set_up_name_a_crate_that_reaches_the_system() {
    let mut found = Vec::new();
    for file in repository_files("runtime/src", ".rs").unwrap() {
        for name in [
            "getrandom",
            "landlock",
            "libc",
            "rusqlite",
            "rustix",
            "seccompiler",
            "socket2",
            "ureq",
        ] {
            if file.text.contains(&format!("{name}::"))
                || file.text.contains(&format!("use {name}"))
            {
                found.push(file.path.split('/').next().unwrap().to_owned());
            }
        }
    }
    found.dedup();
    assert_eq!(found, ["gate", "lint_samples.rs", "warm", "watch"]);
}
