//! What stops a toolbox, and that undoing it lets the tools run again.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use synsema_test_support::Result;

use super::{HELLO, Shop, WIDE};

#[test]
fn an_edit_of_the_same_size_and_time_stops_every_tool_until_it_is_undone() -> Result {
    let shop = Shop::approved()?;
    for (path, from, to, reason) in [
        ("price.syn", "+", "-", "`price.syn` is changed, and it can touch: file.read(data/*)"),
        ("lib/tax.syn", "1", "9", "`lib/tax.syn` is changed, and it can touch: file.read(data/*)"),
        ("README.md", "kind", "rude", "`README.md` is changed"),
    ] {
        let file = shop.path(path);
        let text = fs::read_to_string(&file)?;
        let time = fs::metadata(&file)?.modified()?;
        shop.write(path, text.replace(from, to))?;
        File::open(&file)?.set_modified(time)?;
        shop.assert_stopped(reason)?;
        shop.write(path, text)?;
        shop.assert_runs()?;
    }
    Ok(())
}

#[test]
fn the_notice_says_what_a_rewritten_tool_could_touch() -> Result {
    let shop = Shop::approved()?;
    shop.write("hello.syn", WIDE)?;
    shop.assert_stopped("`hello.syn` is changed, and it can touch: net")?;
    shop.write("hello.syn", HELLO)?;
    shop.assert_runs()
}

#[test]
fn a_new_file_stops_every_tool_until_it_is_removed() -> Result {
    let shop = Shop::approved()?;
    for path in ["more.syn", "_unused.syn", "data/.deep/x.syn", "policy.toml", "a\x1b[2J.syn"] {
        shop.write(path, "")?;
        shop.assert_stopped(&format!("`{}` is new", path.escape_default()))?;
        fs::remove_file(shop.path(path))?;
        shop.assert_runs()?;
    }
    Ok(())
}

#[test]
fn a_removed_file_stops_every_tool_until_it_is_back() -> Result {
    let shop = Shop::approved()?;
    fs::remove_file(shop.path("README.md"))?;
    shop.assert_stopped("`README.md` is removed")?;
    shop.write("README.md", "Be kind.\n")?;
    shop.assert_runs()
}

#[test]
fn an_unreadable_file_stops_every_tool_and_cannot_be_approved() -> Result {
    let shop = Shop::approved()?;
    let pipe = shop.path("pipe.syn");
    let latin = shop.path("").join(OsStr::from_bytes(b"\xf1.syn"));
    shop.folder.shell("mkfifo .lampson/tools/pipe.syn")?;
    shop.assert_stopped("`pipe.syn` is unreadable: it is not a regular file")?;
    assert!(shop.approve("")?.stderr.contains("nothing was approved: `pipe.syn` is unreadable"));
    fs::remove_file(pipe)?;
    fs::write(&latin, "")?;
    shop.assert_stopped("is unreadable: its name is not UTF-8")?;
    fs::remove_file(latin)?;

    for path in ["price.syn", "lib/"] {
        fs::set_permissions(shop.path(path), Permissions::from_mode(0o000))?;
        // Root reads a file of any mode.
        match File::open(shop.path(path)) {
            Ok(_) => shop.assert_runs()?,
            Err(_) => shop.assert_stopped(&format!("`{path}` is unreadable"))?,
        }
        fs::set_permissions(shop.path(path), Permissions::from_mode(0o700))?;
    }
    shop.assert_runs()
}

#[test]
fn a_link_that_leads_outside_stops_every_tool_until_it_is_removed() -> Result {
    let shop = Shop::approved()?;
    for (path, target) in [("hi.syn", "../hi.syn"), ("data/up", "../.."), ("data/x", "/nowhere")] {
        symlink(target, shop.path(path))?;
        shop.assert_stopped(&format!(
            "`{path}` is a link that leads outside the toolbox; remove it"
        ))?;
        shop.assert_stopped("stopped until a person puts the folder right")?;
        assert_eq!(shop.approve("")?.status, 1);
        fs::remove_file(shop.path(path))?;
        shop.assert_runs()?;
    }
    shop.folder.link("alias", ".lampson/tools")?;
    for name in ["alias", "alias/", "alias/."] {
        let output = shop.run(&format!("tools status --dir {name}"))?;
        assert!(output.status == 1 && output.stdout.contains("folder is a link"), "{output:?}");
    }
    Ok(())
}

#[test]
fn editing_data_stops_nothing() -> Result {
    let shop = Shop::approved()?;
    shop.write("data/price.txt", "4")?;
    shop.write("data/README.md", "x".repeat(1_000_001))?;
    shop.assert_runs()
}

#[test]
fn a_toolbox_at_a_limit_is_approved_and_one_past_it_is_not() -> Result {
    let full = " ".repeat(1_000_000);
    // The shop itself has 3 sources, and `lib/` takes the rest.
    for (count, extension, content, reason) in
        [(4, "syn", &*full, "over 5000000 bytes"), (497, "syn", "", "over 500 `.syn` files")]
    {
        let shop = Shop::new()?;
        (0..count).try_for_each(|n| shop.write(&format!("lib/{n}.{extension}"), content))?;
        shop.approve("")?;
        shop.assert_runs()?;
        shop.write(&format!("lib/last.{extension}"), content)?;
        shop.assert_stopped(reason)?;
        assert_eq!(shop.approve("")?.status, 1);
    }
    let shop = Shop::approved()?;
    shop.write("README.md", full + " ")?;
    shop.assert_stopped("`README.md` is too big")
}
