//! Which files a project reads, and which it refuses.

use std::thread;

use crate::memory::{Memory, check};

#[test]
fn a_long_chain_of_diamonds_loads_each_file_once() {
    const LENGTH: usize = 5000;
    let mut memory = Memory::default().with(&format!("{LENGTH}.syn"), "");
    for link in 0..LENGTH {
        let source = format!("use \"./{0}.syn\" as a\nuse \"x/../{0}.syn\" as b\n", link + 1);
        memory = memory.with(&format!("{link}.syn"), source);
    }
    assert!(memory.project("0.syn").load_errors().is_empty());
    assert_eq!(memory.loads.get(), LENGTH);
}

#[test]
fn checking_a_folder_walks_a_chain_of_modules_once_whichever_way_it_runs() {
    const LENGTH: usize = 100;
    let mut memory = Memory::default().with("0.syn", "export let x be nope");
    for link in 1..=LENGTH {
        let source = format!("use \"./{}.syn\" as m\nexport let x be m.x\n", link - 1);
        memory = memory.with(&format!("{link}.syn"), source);
    }
    let names: Vec<_> = (0..=LENGTH).map(|link| format!("{link}.syn")).collect();
    let mut paths: Vec<_> = names.iter().map(String::as_str).collect();
    let expected = memory.check(&paths);
    assert_eq!(expected.len(), 1);
    for _ in 0..2 {
        memory.loads.set(0);
        assert_eq!(memory.check_folder(&paths), expected);
        assert_eq!(memory.loads.get(), LENGTH);
        paths.reverse();
    }
}

#[test]
fn checking_a_folder_finds_what_checking_a_project_of_each_file_does() {
    let memory = Memory::default()
        .with(
            "a_program.syn",
            "use \"./shared.syn\" as s\nuse \"./tool.syn\" as t\nprint(s, t, now())",
        )
        .with("plain.syn", "print(random())")
        .with("shared.syn", "use \"./plain.syn\" as p\nexport let x be [p, nope, \"\u{202e}\"]")
        .with(
            "tool.syn",
            "intent: \"x\"\nuse \"./shared.syn\" as s\nexport task tool()\n    give s.y",
        )
        .with("unused.syn", "export let y be other");
    let paths = ["a_program.syn", "plain.syn", "shared.syn", "tool.syn", "unused.syn"];
    assert!(memory.check(&paths).len() >= 4);
    assert_eq!(memory.check_folder(&paths), memory.check(&paths));
}

#[test]
fn a_project_can_be_hashed_on_another_thread() {
    let project = Memory::default().with("main.syn", "print(1)").project("main.syn");
    let here = project.program_sha().unwrap();
    assert_eq!(thread::spawn(move || project.program_sha().unwrap()).join().unwrap(), here);
}

#[test]
fn a_file_outside_the_root_is_not_read() {
    let memory = Memory::default().with("app/main.syn", "use \"../x.syn\" as x").with("x.syn", "");
    assert_eq!(
        memory.check(&["app/main.syn"]),
        ["app/main.syn:1 module: `../x.syn` escapes the project root"]
    );
    assert_eq!(memory.loads.get(), 0);
    assert!(memory.with("synsema.json", "{}").check(&["app/main.syn"]).is_empty());
}

#[test]
fn an_imported_file_is_judged_under_its_importers_root() {
    let memory = Memory::default()
        .with("main.syn", "use \"./lib/a.syn\" as a")
        .with("lib/a.syn", "use \"../b.syn\" as b")
        .with("b.syn", "");
    assert!(memory.check(&["b.syn", "lib/a.syn", "main.syn"]).is_empty());
}

#[test]
fn a_cycle_that_nothing_leads_to_is_reported_once() {
    let memory =
        Memory::default().with("a.syn", "use \"b.syn\" as b").with("b.syn", "use \"a.syn\" as a");
    assert_eq!(
        memory.check(&["a.syn", "b.syn"]),
        ["b.syn:1 module: circular import: `a.syn` leads back to this file"]
    );
}

#[test]
fn a_fault_in_a_shared_module_is_reported_once() {
    let memory = Memory::default()
        .with("a.syn", "use \"lib.syn\" as lib")
        .with("b.syn", "use \"lib.syn\" as lib")
        .with("lib.syn", "require random");
    assert_eq!(
        memory.check(&["a.syn", "b.syn", "lib.syn"]),
        ["lib.syn:1 module: a module cannot have a top-level 'require'"]
    );
}

#[test]
fn packages_load_and_other_texts_do_not() {
    let packages =
        Memory::default().with("a.syn", "use \"left-pad\" as a\nuse \"trusted:mail\" as b");
    assert!(packages.project("a.syn").load_errors().is_empty());
    for text in ["Left", "", "lib/x", "https://shop.example/x.syn", "C:/x.syn"] {
        let found = check(format!("use \"{text}\" as a"));
        assert!(found[0].starts_with("main.syn:1 module: a module"), "{found:?}");
    }
}

#[test]
fn other_encodings_are_refused_by_name() {
    let utf16: Vec<u8> = "print(1)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        check(utf16),
        ["main.syn:1 syntax: the file's encoding is UTF-16 or UTF-32, not UTF-8"]
    );
    assert_eq!(check(*b"\n-- a\xf1o"), ["main.syn:2 syntax: the file's encoding is not UTF-8"]);
    assert_eq!(check("print(1)\n-- \0"), ["main.syn:2 syntax: the file holds a NUL byte"]);
    assert!(check("\u{feff}print(1)\r\n-- año\r\n").is_empty());
}
