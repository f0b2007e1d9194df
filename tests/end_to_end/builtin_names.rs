//! Every builtin that the language publishes either runs or is reported as `unsupported`.

use std::collections::BTreeSet;

use synsema_bytecode::catalog::{Builtin, elsewhere};
use synsema_test_support::Folder;

fn published() -> BTreeSet<&'static str> {
    let lines = include_str!("builtin_names.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
}

#[test]
fn the_catalog_knows_the_published_names_and_no_others() {
    let running = Builtin::all().map(|builtin| builtin.entry().name);
    let known = BTreeSet::from_iter(running.chain(elsewhere::all().map(|builtin| builtin.name)));
    assert_eq!(Vec::from_iter(known.symmetric_difference(&published())), [&""; 0]);
}

#[test]
fn a_published_name_runs_or_check_calls_it_unsupported() {
    let folder = Folder::new().unwrap();
    let (running, absent): (Vec<_>, Vec<_>) =
        published().into_iter().partition(|name| Builtin::named(name).is_some());

    let program = running.iter().map(|name| format!("assert_eq(type_of({name}), \"task\")\n"));
    folder.write("running.syn", String::from_iter(program)).unwrap();
    let output = folder.run(&["run", "running.syn"]).unwrap();
    assert_eq!(output.status, 0, "{output:?}");

    let program = absent.iter().map(|name| format!("print({name}())\n"));
    folder.write("absent.syn", String::from_iter(program)).unwrap();
    let report = folder.run(&["check", "--format", "short", "absent.syn"]).unwrap().stdout;
    for name in absent {
        let finding = format!("[unsupported]: `{name}` is not supported");
        assert!(report.contains(&finding), "{name} is not reported in:\n{report}");
    }
}
