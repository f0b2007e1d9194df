//! What a person reads about each mistake.

use std::fmt::Write;

use insta::assert_snapshot;
use synsema_grammar::{LineIndex, parse};

/// Each source with its errors drawn under the lines that they point at.
fn explained(sources: &[&str]) -> String {
    let mut drawn = String::new();
    for source in sources {
        let errors = parse(source).errors;
        let lines = LineIndex::new(source);
        assert_eq!(errors.len(), 1, "{source}: {errors:#?}");
        for (number, line) in (1..).zip(source.lines()) {
            drawn += &format!("│ {}\n", line.replace('\0', "␀"));
            for error in errors.iter().filter(|e| lines.position(e.span.start).line == number) {
                let start = lines.position(error.span.start);
                let end = lines.position(error.span.end);
                let margin = " ".repeat(start.column as usize + 1);
                let carets = "^".repeat(end.column.saturating_sub(start.column).max(1) as usize);
                let help = error.help.as_ref().map(|help| format!("  help: {help}\n"));
                _ = write!(
                    drawn,
                    "{margin}{carets} {}\n{}",
                    error.message,
                    help.unwrap_or_default()
                );
            }
        }
        drawn.push('\n');
    }
    drawn
}

#[test]
fn statements_of_other_languages_get_a_hint() {
    assert_snapshot!(explained(&[
        "x = 1",
        "x.a += 1",
        "let x = 1",
        "set x = 1",
        "return v",
        "def f():\n  1",
        "if c\n  1",
        "if (c)\n  1",
        "elif c\n  1",
        "else",
        "for x in xs\n  1",
        "import m",
        "class A\n  1",
        "try\n  1\nexcept\n  2",
        "try\n  1\nrecover\n  2\nfinally\n  3",
        "pass",
        "break",
        "continue",
        "# note",
        "// note",
        "print \"a\"",
        "a; b",
        "while a:\n  1",
    ]));
}

#[test]
fn expressions_of_other_languages_get_a_hint() {
    assert_snapshot!(explained(&[
        "f(a if c else b)",
        "c ? a : b",
        "a && b",
        "a || b",
        "!a",
        "when x is nothing\n  1",
        "when x = 1\n  1",
        "f(a.b = 1)",
        "f\"{a}\"",
        "xs[1:2]",
        "xs[:2]",
        "f(lambda x: x)",
        "f(x => x)",
        "(x = 1) => x",
        "type(x)",
        "f(type(x))",
        "[x for x in xs]",
        "a // note here",
    ]));
}

#[test]
fn a_keyword_used_as_a_name_is_called_reserved() {
    assert_snapshot!(explained(&[
        "let to be 1",
        "f(reason)",
        "f(to = 1)",
        "f(when = 1)",
        "f(true = 1)",
        "set reason to 1",
        "(a, in) => a",
        "type A\n  type: text",
        "enum A\n  stop",
        "use \"a\" as with",
        "task.id",
        "f({type: 1})",
        "intent = 1",
        "enum match\n  a",
        "agent task\n  1",
    ]));
}

#[test]
fn wrong_characters_and_layout_are_named() {
    assert_snapshot!(explained(&[
        "a\u{200b}",
        "“a”",
        "'a\0'",
        "'a",
        "`a{b`",
        "`{ }`",
        "1__0",
        "5--1",
        "f(1,\n  2",
        "(1]",
        "1)",
        " a",
        "when a\n    1\n  2",
        "task f()",
        "a +\n  1",
        "a\n  |> f",
        "otherwise\n  1",
    ]));
}

#[test]
fn other_mistakes_say_what_could_stand_there() {
    assert_snapshot!(explained(&[
        "let a 1",
        "f(1 2)",
        "{a 1}",
        "`{a b}`",
        "each x of xs\n  1",
        "f(when a)",
        "match a\n  is\n    1",
        "require net.",
        "serve on 1\n  docs on",
        "serve on 1\n  tls",
        "serve on 1\n  describe\n    a: 1",
    ]));
}

/// Each refused source beside the nearest one that is allowed.
const STRICT_RULES: &[(&str, &str)] = &[
    ("when a then b", "(when a then b)"),
    ("set f().a to 1", "set a of f[g()].b to 1"),
    ("task f(a: int)\n  1", "task f(a: number)\n  1"),
    ("task f(a: text = -1)\n  1", "task f(a: text = nothing, b: text = g())\n  1"),
    ("match a\n  is [..., ...]\n    1", "match a\n  is [..., [...]]\n    1"),
    ("match a\n  otherwise\n    1\n  is 1\n    1", "match a\n  otherwise\n    1"),
    ("try\n  1\ncatch", "try\n  1\nrecover\n  catch"),
    ("require memory", "require memory(\"notes\")"),
    ("require env(\"A\") for net(\"a\")", "require secret(\"A\") for net(\"a\")"),
    ("require secret(\"A\") for file(\"a\")", "require secret \"A\" for net(\"a\"), net(\"b\")"),
    ("ask \"a\" within 2w", "ask \"a\" within 2 d"),
    ("judge a\n  q: whether b\n  q: whether c", "judge a\n  q: whether b\n  r: whether c"),
    ("serve on 1\n  bind a\n  bind b", "serve on 1\n  cors a\n  cors b"),
    ("serve on 1\n  static a cache b cache c", "serve on 1\n  static a cache b fallback c"),
    ("serve on 1\n  route \"/\"\n    1", "serve on 1\n  route \"get  /\"\n    1"),
    ("serve on 1\n  route \"GET /*\"\n    1", "serve on 1\n  route \"GET /*a\"\n    1"),
    (
        "serve on 1\n  route \"GET /\"\n    private\n    private",
        "serve on 1\n  private\n  route \"GET /\"\n    private",
    ),
    (
        "serve on 1\n  route \"POST /\"\n    socket\n      1",
        "serve on 1\n  route \"get /\"\n    socket\n      1",
    ),
    (
        "serve on 1\n  route \"GET /\"\n    stream\n      1\n    socket\n      1",
        "serve on 1\n  route \"GET /\"\n    stream\n      1",
    ),
    (
        "serve on 1\n  route \"GET /\" requires auth\n    1",
        "serve on 1\n  host a\n    route \"GET /\" requires auth\n      1",
    ),
    ("export routes a\n  private", "export routes a\n  route \"GET /\"\n    1"),
];

#[test]
fn the_strict_rules_explain_themselves_and_allow_their_twins() {
    let (refused, allowed): (Vec<_>, Vec<_>) = STRICT_RULES.iter().copied().unzip();
    assert_snapshot!(explained(&refused));
    for source in allowed {
        assert_eq!(crate::tree(source).body.len(), 1);
    }
}
