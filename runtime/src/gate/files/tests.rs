//! The path guards that a program cannot test for itself, on folders that each test makes.

use std::fs;
use std::ops::ControlFlow;
use std::os::unix::fs::{PermissionsExt, symlink};
#[cfg(not(target_vendor = "apple"))]
use std::os::unix::net::UnixListener;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;

use super::access::{Access, Files};
use super::change::Change;
use super::open::OpenFile;
use super::place::LastLink;
use super::refusals::MAX_PATH_DEPTH;
use super::stage::{Stage, State};
use crate::error::Result;
use crate::gate::tests::start;
use crate::gate::{Gate, Host};

/// A working directory with `data/menu.txt` and `outside/menu.txt`, and a gate on it.
struct Shop {
    folder: TempDir,
    gate: Gate,
}

impl Shop {
    /// Takes the grants as a cap-set list.
    fn granting(grants: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let grants: Vec<_> = grants.split(',').collect();
        let gate = start(Host::new(folder.path()), &grants);
        let shop = Self { folder, gate };
        shop.put("data/menu.txt", "bread");
        shop.put("outside/menu.txt", "FORBIDDEN");
        shop
    }

    fn files(&self) -> Files<'_> {
        Files::new(&self.gate, "test").unwrap()
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn put(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn link(&self, path: &str, target: &str) {
        symlink(target, self.path(path)).unwrap();
    }

    fn on_disk(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn read(&self, path: &str) -> Result<String> {
        self.files().open(path)?.text()
    }

    fn walk(&self, path: &str) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        let note = |file: OpenFile| {
            paths.push(file.path().to_owned());
            Ok(ControlFlow::Continue(()))
        };
        self.files().each_file(path, |_| true, note)?;
        Ok(paths)
    }
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, fragment: &str) {
    let message = result.err().expect("it went through").to_string();
    assert!(message.contains(fragment), "{message}");
}

const DENIED: &str = "Capability not granted";

/// It reads the imports. A method that a later module adds to `Files` needs none, and is not seen.
#[test]
fn a_module_imports_only_those_listed_above_it() {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src/gate/files");
    let listed = regex::Regex::new(r"(?m)^//! - `(\w+)`").unwrap();
    let imported = regex::Regex::new(r"(?m)^use super::(?:(\w+)|\{([^}]*)\})").unwrap();
    let mut above = Vec::new();
    for item in listed.captures_iter(include_str!("mod.rs")) {
        let module = item[1].to_owned();
        let source = fs::read_to_string(folder.join(format!("{module}.rs"))).unwrap();
        for import in imported.captures_iter(&source) {
            let names = import.get(1).or(import.get(2)).unwrap().as_str();
            for name in names.split(", ") {
                assert!(above.contains(&name.to_owned()), "{module} imports {name}");
            }
        }
        above.push(module);
    }
    // Only `mod.rs` and this file are not listed.
    assert_eq!(above.len() + 2, fs::read_dir(folder).unwrap().count());
}

#[test]
fn a_folder_swapped_for_a_link_never_lets_a_read_or_write_outside() {
    const TURNS: usize = 100_000;
    let shop = Shop::granting("file=data/**");
    shop.put("data/week/menu.txt", "bread");
    shop.link("data/door", "../outside");
    let week = shop.path("data/week");
    let door = shop.path("data/door");
    let done = AtomicBool::new(false);
    let mut allowed = 0;
    let mut stopped = 0;
    let mut leaked = false;
    std::thread::scope(|scope| {
        let swapper = scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                renameat_with(CWD, &week, CWD, &door, RenameFlags::EXCHANGE).unwrap();
            }
        });
        // However the threads are scheduled, it goes on until both states have been met.
        while !swapper.is_finished() && (allowed + stopped < TURNS || allowed.min(stopped) == 0) {
            let outcome = match (allowed + stopped) % 16 {
                0 => shop.files().write("data/week/new/note.txt", b"x"),
                1 => shop.files().delete_folder("data/week/new", true),
                2 => shop.files().append("data/week/menu.txt", b"x"),
                3 => shop.files().delete_file("data/week/menu.txt"),
                4 => shop.files().write("data/week/menu.txt", b"bread"),
                _ => shop.read("data/week/menu.txt").map(|text| leaked |= text == "FORBIDDEN"),
            };
            if outcome.is_ok() {
                allowed += 1;
            } else {
                stopped += 1;
            }
        }
        done.store(true, Ordering::Relaxed);
    });
    assert!(!leaked);
    assert_eq!(shop.names("outside"), ["menu.txt"]);
    assert_eq!(shop.on_disk("outside/menu.txt"), "FORBIDDEN");
}

#[test]
fn a_permit_acts_on_the_folder_that_was_judged_even_after_a_swap() {
    let shop = Shop::granting("file=data/**");
    shop.put("data/week/menu.txt", "bread");
    let permit = shop.files().permit(Access::Write, "data/week/menu.txt", LastLink::Target);
    fs::rename(shop.path("data/week"), shop.path("data/old")).unwrap();
    shop.link("data/week", "../outside");
    permit.unwrap().apply(Change::Append(b" roll")).unwrap();
    assert_eq!(shop.on_disk("data/old/menu.txt"), "bread roll");
    assert_eq!(shop.on_disk("outside/menu.txt"), "FORBIDDEN");
}

/// Only the judge is asked, so nothing in those folders is opened even if the guard fails.
#[test]
fn system_folders_get_no_permit_under_any_grant_nor_through_a_link() {
    let shop = Shop::granting("file");
    shop.link("data/kernel", "/proc");
    shop.link("data/detour", "/dev/../");
    shop.link("data/door", "../outside");
    for access in [Access::Read, Access::Write] {
        let permit = |path| shop.files().permit(access, path, LastLink::Target);
        for path in ["/proc/none", "/sys", "/none/../dev/none"] {
            assert_fails(permit(path), "no grant opens /proc, /sys or /dev");
        }
        assert_fails(permit("data/kernel/none"), DENIED);
        assert_fails(permit("data/detour/none"), DENIED);
        assert!(permit("data/door/menu.txt").is_ok() && permit("data/proc/none").is_ok());
    }
}

#[test]
fn a_denial_through_a_link_is_the_same_whatever_lies_beyond() {
    let shop = Shop::granting("file=data/**");
    shop.link("data/door", "../outside");
    shop.link("outside/loop", "loop");
    let denial = |name: &str| {
        let fault = shop.read(&format!("data/door/{name}")).unwrap_err();
        fault.to_string().replace(name, "NAME")
    };
    let expected = denial("menu.txt");
    assert!(expected.contains(DENIED) && !expected.contains("/outside"), "{expected}");
    for name in ["none", "none/below", "menu.txt/below", "loop", &"n".repeat(300)] {
        assert_eq!(denial(name), expected);
    }
    assert_fails(shop.read("data/none"), "File not found");
}

#[test]
fn a_name_on_disk_that_looks_like_a_path_is_only_a_name() {
    let shop = Shop::granting("file=data/**");
    shop.put(r"outside/..\data\a", "FORBIDDEN");
    shop.put(r"data/..\outside\a", "cake");
    shop.link("data/out", r"../outside/..\data\a");
    shop.link("data/in", r"..\outside\a");
    assert_fails(shop.read("data/out"), DENIED);
    assert_eq!(shop.read("data/in").unwrap(), "cake");
}

#[test]
#[cfg(not(target_vendor = "apple"))] // It has no `mkfifoat`.
fn only_regular_files_are_read_and_written() {
    let shop = Shop::granting("file=data/**");
    let _socket = UnixListener::bind(shop.path("data/socket")).unwrap();
    rustix::fs::mkfifoat(CWD, shop.path("data/pipe"), rustix::fs::Mode::RWXU).unwrap();
    for path in ["data/socket", "data/pipe", "data"] {
        assert_fails(shop.read(path), "Cannot read file");
        assert_fails(shop.files().write(path, b"x"), "Cannot write file");
        assert_fails(shop.files().append(path, b"x"), "Cannot write file");
    }
    assert_eq!(shop.walk("data").unwrap(), ["data/menu.txt"]);
    assert_eq!(shop.names("data"), ["menu.txt", "pipe", "socket"]);
}

#[test]
fn a_write_keeps_permissions_and_leaves_an_open_reader_the_old_content() {
    let shop = Shop::granting("file=data/**");
    let menu = shop.path("data/menu.txt");
    fs::set_permissions(&menu, fs::Permissions::from_mode(0o4662)).unwrap();
    let reader = shop.files().open("data/menu.txt").unwrap();
    shop.files().write("data/menu.txt", b"cake").unwrap();
    assert_eq!([reader.text().unwrap(), shop.on_disk("data/menu.txt")], ["bread", "cake"]);
    assert_eq!(fs::metadata(menu).unwrap().permissions().mode() & 0o7777, 0o662);
    assert_eq!(shop.names("data"), ["menu.txt"]);
}

#[test]
fn a_write_replaces_a_link_only_where_both_it_and_its_target_are_granted() {
    let shop = Shop::granting("file=data/**");
    shop.link("data/today", "menu.txt");
    shop.link("data/door", "../outside");
    shop.link("outside/back", "../data/menu.txt");
    assert_fails(shop.files().write("data/door/back", b"x"), DENIED);
    assert_fails(shop.files().write("data/door", b"x"), DENIED);
    shop.files().write("data/today", b"cake").unwrap();
    assert_eq!([shop.on_disk("data/today"), shop.on_disk("data/menu.txt")], ["cake", "bread"]);
}

#[test]
fn a_walk_goes_in_the_order_of_whole_paths_and_follows_only_links_to_its_own_files() {
    let shop = Shop::granting("file.read");
    for path in ["data/a/b", "data/a.txt", "data/a0"] {
        shop.put(path, "");
    }
    shop.link("data/file-inside", "menu.txt");
    shop.link("data/file-outside", "../outside/menu.txt");
    shop.link("data/folder-inside", "a");
    shop.link("data/loop", "loop");
    assert_eq!(
        shop.walk("./data/").unwrap(),
        ["data/a.txt", "data/a/b", "data/a0", "data/file-inside", "data/menu.txt"]
    );
}

#[test]
fn a_walk_needs_the_whole_tree_where_the_folder_really_is() {
    for (grant, allowed) in [("file=outside/*", false), ("file=outside/**", true)] {
        let shop = Shop::granting(&format!("file=data/**,file=outside,{grant}"));
        shop.link("data/door", "../outside");
        assert_eq!(shop.walk("data/door").is_ok(), allowed, "{grant}");
    }
}

#[test]
fn a_recursive_delete_removes_links_and_not_what_they_lead_to() {
    let shop = Shop::granting("file=data/**");
    shop.put(&format!("data/{}menu.txt", "deep/".repeat(100)), "");
    shop.put("data/empty/later/a", "");
    shop.link("data/deep/door", "../../outside");
    assert_fails(shop.files().delete_folder("data/deep/door", true), DENIED);
    shop.files().delete_folder("data", true).unwrap();
    assert_eq!(shop.names("."), ["outside"]);
    assert_eq!(shop.names("outside"), ["menu.txt"]);
}

#[test]
fn a_listed_link_shows_as_a_folder_only_if_its_target_may_be_read() {
    let shop = Shop::granting("file=data/**");
    shop.link("data/here", ".");
    shop.link("data/there", "../outside");
    let entries = shop.files().list("data").unwrap();
    let folders: Vec<_> = entries.iter().map(|(name, info)| (&**name, info.is_folder)).collect();
    assert_eq!(folders, [("here", true), ("menu.txt", false), ("there", false)]);
}

#[test]
fn a_path_may_reach_the_greatest_depth_and_not_pass_it() {
    let shop = Shop::granting("file");
    let deepest = format!("{}a", "a/".repeat(MAX_PATH_DEPTH - 1));
    shop.files().write(&format!("./b/../{deepest}"), b"rye").unwrap();
    assert_eq!(shop.on_disk(&deepest), "rye");
    let refusal = shop.files().write(&format!("b/{deepest}"), b"rye").unwrap_err();
    assert_eq!(refusal.to_string(), "test: the path is more than 256 names deep");
    assert!(!shop.path("b").exists());
}

#[test]
fn the_stage_lists_each_child_of_a_folder_and_nothing_deeper() {
    let stage = Stage::default();
    for path in ["/d", "/d/a", "/d/a/x", "/d/a b", "/d/a.txt", "/d/b/x", "/d/c", "/d2", "/e/a"] {
        stage.set(path.as_ref(), None, State::Folder);
    }
    let names: Vec<_> = stage.children("/d".as_ref()).into_keys().collect();
    assert_eq!(names, ["a", "a b", "a.txt", "c"]);
}
