//! A write, an undo and `fmt` keep who owns a file and who may use it.

use crate::shop::{Shop, parsed};

/// Gives the paths away if this user may, sets their modes, and prints what `ls` says of them.
const GIVE_AWAY: &str = "chown -R 1234:1235 data 2>/dev/null || true
    chmod 2770 data/old; chmod 640 data/note data/old/menu data/untidy.txt";
const DESCRIBE: &str = "ls -ldn data/note data/old data/old/menu | cut -d ' ' -f 1,3,4";

fn shell(shop: &Shop, script: &str) -> String {
    let output = shop.0.shell(&format!("cd .lampson/tools\n{script}")).unwrap();
    assert_eq!(output.status, 0, "{output:?}");
    output.stdout
}

fn shop(body: &[&str]) -> Shop {
    let shop = Shop::with("require file(\"data/**\")", "", body);
    shell(&shop, "mkdir -p data/old; echo a > data/note; echo a > data/old/menu");
    shell(&shop, "echo 'print( 1 )' > data/untidy.txt");
    shell(&shop, GIVE_AWAY);
    shop
}

#[test]
fn a_call_and_its_undo_keep_owners_and_modes() {
    let shop = shop(&[
        r#"write_file("data/note", "b")"#,
        r#"delete_dir("data/old", {"recursive": true})"#,
        "give 1",
    ]);
    let before = shell(&shop, DESCRIBE);
    let answer = parsed(&shop.tools(&["call", "tool", "--json"]));
    let note = shell(&shop, "ls -ldn data/note | cut -d ' ' -f 1,3,4");
    assert_eq!(note.lines().next(), before.lines().next());
    assert_eq!(shop.data("note").unwrap(), "b");

    assert_eq!(shop.tools(&["undo", answer["plan"].as_str().unwrap(), "--yes"]).status, 0);
    assert_eq!(shell(&shop, DESCRIBE), before);
}

#[test]
fn run_and_fmt_keep_owners_and_modes() {
    let shop = shop(&["give 1"]);
    let describe = "ls -ldn data/note data/untidy.txt | cut -d ' ' -f 1,3,4";
    let before = shell(&shop, describe);
    let program = r#"printf 'require file("data/*")\nwrite_file("data/note", "b")\n'"#;
    shell(&shop, &format!("{program} | synsema run -; synsema fmt data/untidy.txt"));
    assert_eq!([shop.data("note").unwrap(), shop.data("untidy.txt").unwrap()], ["b", "print(1)\n"]);
    assert_eq!(shell(&shop, describe), before);
}

/// For a user other than root, no draft can be made in such a folder, as beside a file that is mounted
/// alone.
#[test]
fn a_file_in_a_read_only_folder_is_written_in_place() {
    let shop = shop(&[r#"write_file("data/note", "b")"#, "give 1"]);
    shell(&shop, "chmod 555 data");
    let answer = parsed(&shop.tools(&["call", "tool", "--json"]));
    assert_eq!(shop.data("note").unwrap(), "b");
    assert_eq!(shop.tools(&["undo", answer["plan"].as_str().unwrap(), "--yes"]).status, 0);
    assert_eq!(shop.data("note").unwrap(), "a\n");
    shell(&shop, "chmod 755 data");
}
