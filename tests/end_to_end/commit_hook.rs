//! The hook that `docs/ci.md` gives, run by git.

use synsema_test_support::{Folder, repository_text};

use crate::documentation::blocks;

const GOOD: &str = "print(1)\n";
const BAD: &str = "print(missing)\n";

fn repository() -> Folder {
    let page = repository_text("docs/ci.md").unwrap();
    let hook = blocks(&page).into_iter().find(|it| it.code.starts_with("#!/bin/sh")).unwrap();
    let folder = Folder::holding(&[("hook", hook.code)]).unwrap();
    let set_up = "git init -q; git config user.name Ana; git config user.email ana@bakery.example
        mkdir -p .git/hooks; mv hook .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit";
    assert_eq!(folder.shell(set_up).unwrap().status, 0);
    folder
}

fn commits(folder: &Folder, staging: &str) -> bool {
    assert_eq!(folder.shell(staging).unwrap().status, 0);
    folder.shell("git commit -qm Change").unwrap().status == 0
}

#[test]
fn a_commit_with_no_source_passes() {
    let folder = repository();
    folder.write("README.md", "Bread.\n").unwrap();
    folder.write("a.syn", BAD).unwrap();
    assert!(commits(&folder, "git add README.md"));
    folder.write("a.syn", GOOD).unwrap();
    assert!(commits(&folder, "git add a.syn"));
    assert!(commits(&folder, "git rm a.syn"));
}

#[test]
fn the_staged_text_decides_even_if_git_ignores_the_file() {
    let folder = repository();
    folder.write(".gitignore", "*.syn\n").unwrap();
    folder.write("good", GOOD).unwrap();
    folder.write("bad", BAD).unwrap();
    let stage = |staged, left| format!("cp {staged} 'a b.syn'; git add -f .; cp {left} 'a b.syn'");
    assert!(!commits(&folder, &stage("bad", "good")));
    assert!(commits(&folder, &stage("good", "bad")));
}

#[test]
fn removing_a_module_that_is_used_fails() {
    let folder = repository();
    folder.write("a.syn", "use \"./_b.syn\" as b\nprint(b.PRICE)\n").unwrap();
    folder.write("_b.syn", "export let PRICE be 3\n").unwrap();
    assert!(commits(&folder, "git add ."));
    assert!(!commits(&folder, "git rm _b.syn"));
}
