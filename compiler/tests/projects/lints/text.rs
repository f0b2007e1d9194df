//! `deceptive-text`

use insta::assert_snapshot;

use super::{check, lines_with};

const RULE: &str = "deceptive-text";

#[test]
fn a_hidden_character_is_found_in_comments_and_texts() {
    for hidden in "\u{202e}\u{200b}\u{200d}\u{feff}\u{3164}\u{e0041}\u{1b}".chars() {
        let source = format!("-- a{hidden}b\nprint(1)\nprint(`a{hidden}b`)\n");
        assert_eq!(lines_with(RULE, &source), [1, 3], "{hidden:?}");
    }
}

#[test]
fn accents_emoji_escapes_and_windows_files_are_fine() {
    assert_eq!(check("\u{feff}-- señal\r\nprint(\"👩\u{200d}🍳\t\\u202e\")\r\n"), "");
}

#[test]
fn a_hundred_blanks_push_code_off_the_screen() {
    let padded = |blanks, rest| format!("print(1){}{rest}\n", " ".repeat(blanks));
    assert_eq!(lines_with(RULE, &padded(100, "|> print")), [1]);
    for harmless in [padded(99, "|> print"), padded(200, "-- a note"), padded(200, "")] {
        assert_eq!(check(&harmless), "");
    }
    let false_comment = format!("print(\"{}--\", 2)\n", " ".repeat(100));
    assert_eq!(lines_with(RULE, &false_comment), [1]);
}

#[test]
fn a_look_alike_host_is_shown_as_it_really_is() {
    assert_snapshot!(check("require net(\"\u{430}pi.example\")\nhttp_get(self_path())\n"), @r#"
    warning[deceptive-text]: this host is not ASCII, and may pass for another: it is `xn--pi-6kc.example`
      main.syn:1 | require net("аpi.example")
                               ^^^^^^^^^^^^^
      help: retype it; if it is the host that you mean, write it in its `xn--` form
      fix (Guess): write `"xn--pi-6kc.example"`: line 1 "\"аpi.example\"" -> "\"xn--pi-6kc.example\""
    "#);
}

#[test]
fn accents_in_the_path_of_a_scope_are_fine() {
    assert_eq!(lines_with(RULE, "require net(\"https://api.example/señal\")\n"), [0; 0]);
}

#[test]
fn a_lone_carriage_return_is_reported_only_where_code_could_pass_for_a_comment() {
    assert_eq!(lines_with(RULE, "print(1)\n-- a note\rprint(2)\n"), [2]);
    for plain in
        ["-- a note\rprint(2)\r", "-- a note\r\r\nprint(2)\n", "print(1)\rprint(2)\nprint(3)"]
    {
        assert_eq!(check(plain), "", "{plain:?}");
    }
}
