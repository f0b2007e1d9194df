//! `synsema fmt`
#![expect(clippy::disallowed_methods, reason = "these tests set the permissions of files")]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use synsema_test_support::{Folder, Result};

use crate::session;

const UNTIDY: &str = "when true\n\tprint( 1+2 )";
const TIDY: &str = "when true\n    print(1 + 2)\n";

#[test]
fn check_lists_the_files_that_would_change_and_passes_once_they_have() -> Result {
    let folder = Folder::new()?;
    folder.write(".lampson/tools/a.syn", UNTIDY)?;
    folder.write("b.syn", TIDY)?;
    let run = |arguments: &[&str]| folder.run(arguments).map(|it| (it.status, it.stdout));
    assert_eq!(run(&["fmt", "--check"])?, (1, "Would format .lampson/tools/a.syn\n".into()));
    assert_eq!(folder.read(".lampson/tools/a.syn")?, UNTIDY);
    assert_eq!(run(&["fmt"])?, (0, "Formatted .lampson/tools/a.syn\n".into()));
    assert_eq!(folder.read(".lampson/tools/a.syn")?, TIDY);
    assert_eq!(run(&["fmt", "--check"])?, (0, String::new()));
    Ok(())
}

#[test]
fn standard_input_goes_to_standard_output_if_it_parses() -> Result {
    let folder = Folder::new()?;
    let run = |arguments: &[&str], input| {
        folder.run_with_input(arguments, input).map(|it| (it.status, it.stdout))
    };
    assert_eq!(run(&["fmt", "-"], UNTIDY)?, (0, TIDY.into()));
    assert_eq!(run(&["fmt", "-"], "print(")?, (1, String::new()));
    assert_eq!(run(&["fmt", "--check", "-"], UNTIDY)?, (1, "Would format <stdin>\n".into()));
    assert_eq!(run(&["fmt", "--check", "-"], TIDY)?, (0, String::new()));
    Ok(())
}

#[test]
fn a_file_that_cannot_be_formatted_is_left_alone_and_stops_no_other() -> Result {
    let folder = Folder::new()?;
    let left: [(_, &[u8]); 3] =
        [("broken.syn", b"let a  = 1"), ("latin.syn", b"f( '\xe9' )"), ("locked.syn", b"f( )")];
    left.iter().try_for_each(|(path, bytes)| folder.write(path, bytes))?;
    fs::set_permissions(folder.path().join("locked.syn"), Permissions::from_mode(0o444))?;
    folder.write("user.syn", "use  \"./broken.syn\" as broken")?;

    let output = folder.run(&["fmt"])?;
    assert_eq!((output.status, &*output.stdout), (1, "Formatted user.syn\n"));
    for cause in ["broken.syn:1:8: ", "not UTF-8", "locked.syn: it is read-only"] {
        assert!(output.stderr.contains(cause), "{output:?}");
    }
    for (path, bytes) in left {
        assert_eq!(fs::read(folder.path().join(path))?, bytes);
    }
    Ok(())
}

#[test]
fn links_and_permissions_outlive_a_rewrite() -> Result {
    let folder = Folder::new()?;
    let target = folder.path().join("target.syn");
    folder.write("target.syn", UNTIDY)?;
    fs::set_permissions(&target, Permissions::from_mode(0o750))?;
    folder.link("link.syn", "target.syn")?;
    let output = folder.run(&["fmt"])?;
    assert_eq!((output.status, &*output.stdout), (0, "Formatted link.syn\n"));
    assert_eq!(folder.read("target.syn")?, TIDY);
    assert!(folder.path().join("link.syn").is_symlink());
    assert_eq!(fs::metadata(target)?.permissions().mode() & 0o777, 0o750);
    Ok(())
}

#[test]
fn wrong_usage_is_named() -> Result {
    assert_snapshot!(session("fmt", &[])?, @"
    error: found no `.syn` file to format
    (status 2)
    ");
    assert_snapshot!(session("fmt - a.syn", &[("a.syn", TIDY)])?, @"
    error: `-` cannot be given with other paths
    (status 2)
    ");
    Ok(())
}
