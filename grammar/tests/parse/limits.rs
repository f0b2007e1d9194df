//! Deep and long sources, on a stack far smaller than any thread's default.

use synsema_grammar::parse;

/// The messages for `source`.
fn errors(source: String) -> Vec<String> {
    let messages = move || parse(&source).errors.into_iter().map(|error| error.message).collect();
    let thread = std::thread::Builder::new().stack_size(512 * 1024).spawn(messages);
    thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| vec!["panicked".into()])
}

#[track_caller]
fn assert_limit(source: impl Fn(usize) -> String, allowed: usize, refused: usize) {
    assert_eq!(errors(source(allowed)), [""; 0]);
    let refusal = errors(source(refused));
    assert!(matches!(&refusal[..], [only] if only.contains("nests deeper")), "{refusal:?}");
}

fn nest(open: &str, close: &str, levels: usize) -> String {
    format!("{}1{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn brackets_and_holes_nest_1024_deep_and_no_deeper() {
    for (open, close) in [("(", ")"), ("f(-", ")"), ("{1: ", "}"), ("`a{", "}`")] {
        assert_limit(|levels| nest(open, close, levels), 1024, 1025);
    }
}

#[test]
fn patterns_nest_1024_deep_and_no_deeper() {
    for (open, close) in [("[", "]"), ("{a: ", "}")] {
        assert_limit(|n| format!("match x\n is {}\n  1", nest(open, close, n)), 1024, 1025);
    }
}

#[test]
fn blocks_nest_1024_deep_and_no_deeper() {
    let blocks = |levels: usize| {
        let headers = (0..levels).map(|level| " ".repeat(level) + "let a be when b\n");
        headers.collect::<String>() + &" ".repeat(levels) + &nest("[", "]", 1024)
    };
    assert_limit(blocks, 1024, 1025);
}

#[test]
fn a_chain_may_be_long_but_not_endless() {
    for link in
        ["1 + ", "- ", "not ", "2 ** ", "a of ", "f |> ", "() => ", "when a then 1 otherwise "]
    {
        assert_limit(|length| format!("give {}x", link.repeat(length)), 5000, 9000);
    }
    assert_limit(|length| format!("set x{} to 1", ".a".repeat(length)), 5000, 9000);
}

#[test]
fn what_does_not_nest_has_any_length() {
    for (start, item, end) in [
        ("[", "1, ", "]"),
        ("`", "{a}\\n", "`"),
        ("a", " < a", ""),
        ("when a\n 1\n", "otherwise when a\n 1\n", ""),
        ("'", "é\\t", "'"),
        ("1", "_1", ".5"),
        ("0x", "fF_1", ""),
        ("a", "é1b_", ""),
        ("--", "é -", ""),
        ("", " \t\r", "\n\n"),
    ] {
        assert_eq!(errors(format!("{start}{}{end}", item.repeat(20_000))), [""; 0], "{item}");
    }
}

#[test]
fn only_the_first_hundred_errors_are_given() {
    assert_eq!(errors("a = 1\n".repeat(99)).len(), 99);
    assert_eq!(errors("a = 1\n".repeat(5000)).len(), 100);
}
