//! Which files a search of a folder finds, among what editors, Macs and Kubernetes leave there.

use synsema_test_support::{Folder, Result};

const TESTED: &str = "test \"adds\"\n    assert_eq(1 + 1, 2)\n";
const SEARCHES: [&str; 7] = [
    "check",
    "fmt --check",
    "test .",
    "test *.syn",
    "compile . -o build",
    "code check",
    "code caps",
];

fn status(folder: &Folder, command: &str) -> Result<i32> {
    Ok(folder.run(&command.split(' ').collect::<Vec<_>>())?.status)
}

#[test]
fn lock_links_and_apple_double_files_are_passed_over() -> Result {
    let folder = Folder::holding(&[("a.syn", TESTED)])?;
    folder.link(".#a.syn", "ana@bakery.123:456")?;
    folder.write("._a.syn", b"\x00\x05\x16\x07\x00\x02")?;
    for command in SEARCHES {
        assert_eq!(status(&folder, command)?, 0, "{command}");
    }
    Ok(())
}

#[test]
fn a_name_alone_hides_no_file() -> Result {
    for name in ["._b.syn", ".#b.syn"] {
        let folder = Folder::holding(&[("a.syn", TESTED), (name, "a = 1\n")])?;
        assert_eq!(status(&folder, "check")?, 1, "{name}");
    }
    let folder = Folder::holding(&[("a.syn", TESTED)])?;
    folder.link("b.syn", "gone.syn")?;
    assert_eq!(status(&folder, "check")?, 1);
    Ok(())
}

#[test]
fn each_source_of_a_config_map_is_found_once_under_the_name_of_its_link() -> Result {
    let tool = "use \"./_hours.syn\" as hours\nexport task opens()\n    give hours.OPENS\n";
    let module = "use \"./lib/clock.syn\" as clock\nexport let OPENS be clock.SEVEN\n";
    let inner = format!("export let SEVEN be 7\n{TESTED}");
    let folder = Folder::holding(&[
        (".lampson/tools/..2026_01/opens.syn", tool),
        (".lampson/tools/..2026_01/_hours.syn", module),
        (".lampson/tools/..2026_01/lib/clock.syn", &inner),
    ])?;
    folder.link(".lampson/tools/..data", "..2026_01")?;
    for name in ["opens.syn", "_hours.syn", "lib"] {
        folder.link(&format!(".lampson/tools/{name}"), &format!("..data/{name}"))?;
    }
    // A link to any other folder is not entered.
    folder.link(".lampson/tools/again", ".")?;

    let found = folder.run(&["check", "--format", "short"])?.stdout;
    assert_eq!(
        found,
        ".lampson/tools/opens.syn:1:1: error[tool-shape]: the tool has no `intent:`\n"
    );
    assert!(folder.run(&["check"])?.stdout.contains("Checked 3 files"));
    let tested = folder.run(&["test", "."])?.stdout;
    assert!(tested.contains(".lampson/tools/lib/clock.syn:\n"), "{tested}");
    assert!(tested.ends_with("1 passed, 0 failed (1 total)\n"), "{tested}");
    Ok(())
}
