//! The flags of `synsema check` that change its verdict, or the files.

#![expect(clippy::disallowed_methods, reason = "it sets and reads the modes of files")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use synsema_test_support::{Folder, Result};

use crate::session;

const UNUSED_GRANT: &str = "require random\nprint(1)\n";

fn folder_with(source: &str) -> Result<Folder> {
    let folder = Folder::new()?;
    folder.write("main.syn", source)?;
    Ok(folder)
}

#[test]
fn a_warning_fails_only_when_it_is_denied_and_not_allowed() -> Result {
    for (flags, status) in [
        ("", 0),
        (" --deny-warnings", 1),
        (" --deny-warnings --allow deprecated", 1),
        (" --deny-warnings --allow deprecated,unused-grant", 0),
        (" --allow unused", 2),
    ] {
        let shown = session(&format!("check --format json{flags}"), &[("main.syn", UNUSED_GRANT)])?;
        assert!(shown.ends_with(&format!("(status {status})")), "{flags}: {shown}");
        assert_eq!(shown.contains("\"ok\": true"), status == 0, "{flags}: {shown}");
    }
    Ok(())
}

#[test]
fn a_file_that_is_named_twice_counts_once() -> Result {
    let shown = session("check . main.syn ./main.syn", &[("main.syn", "print(1)\n")])?;
    assert_eq!(shown, "Checked 1 file: 0 errors, 0 warnings\n(status 0)");
    Ok(())
}

#[test]
fn a_fix_keeps_the_other_bytes_the_mode_and_a_link() -> Result {
    let folder = folder_with("\u{feff}-- año\r\nrequire random\r\nrequire env(\"A\")\r\nprint(1)")?;
    let file = folder.path().join("main.syn");
    fs::set_permissions(&file, Permissions::from_mode(0o750))?;
    folder.link("link.syn", "main.syn")?;
    let output = folder.run(&["check", "--fix", "link.syn"])?;
    assert_eq!(output.stdout, "Checked 1 file: 0 errors, 0 warnings; fixed 2\n");
    assert_eq!(folder.read("main.syn")?, "\u{feff}-- año\r\nprint(1)");
    assert_eq!(fs::metadata(file)?.permissions().mode() & 0o777, 0o750);
    Ok(())
}

#[test]
fn a_fix_neither_widens_a_ceiling_nor_touches_a_broken_file() -> Result {
    for source in ["print(read_file(\"a.txt\"))\n", "require random\nlet be be\n"] {
        let folder = folder_with(source)?;
        assert_eq!(folder.run(&["check", "--fix"])?.status, 1);
        assert_eq!(folder.read("main.syn")?, source);
    }
    Ok(())
}

#[test]
fn a_fix_leaves_a_read_only_file_alone() -> Result {
    let folder = folder_with(UNUSED_GRANT)?;
    fs::set_permissions(folder.path().join("main.syn"), Permissions::from_mode(0o444))?;
    let output = folder.run(&["check", "--fix"])?;
    assert!(
        output.status == 1 && output.stderr.contains("main.syn: it is read-only"),
        "{output:?}"
    );
    assert_eq!(folder.read("main.syn")?, UNUSED_GRANT);
    Ok(())
}
