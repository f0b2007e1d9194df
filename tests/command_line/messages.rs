//! Errors say enough, and their advice works when it is followed.

use synsema_test_support::{Folder, Result};

use super::session;

fn run(source: &str) -> Result<String> {
    session("run a.syn", &[("a.syn", source)])
}

#[test]
fn a_number_parameter_takes_a_decimal_and_no_text() -> Result {
    let task = "task charge(price: number)\n    give type_of(price)\n";
    assert_eq!(
        run(&format!("{task}print(call(charge, {{'price': 2.40d}}))"))?,
        "decimal\n(status 0)"
    );
    assert!(run(&format!("{task}call(charge, {{'price': '2.40'}})"))?.contains("must be number"));
    Ok(())
}

#[test]
fn bytes_are_decoded_to_join_a_text() -> Result {
    for sum in ["'reply: ' + bytes('ok')", "bytes('ok') + '!'"] {
        assert!(run(sum)?.contains("with decode(x) first"), "{sum}");
    }
    assert_eq!(run("print('reply: ' + decode(bytes('ok')))")?, "reply: ok\n(status 0)");
    assert!(run("'reply: ' + [1]")?.contains("with text(x) first"));
    Ok(())
}

#[test]
fn odd_hex_takes_a_leading_zero() -> Result {
    assert!(run("bytes(hex(2748), 'hex')")?.contains("put a 0 before its first digit"));
    assert_eq!(run("print(hex(bytes('0x0abc', 'hex')))")?, "0x0abc\n(status 0)");
    assert!(run(r"bytes('0xab\n', 'hex')")?.contains("index 4 is not a hex digit"));
    Ok(())
}

/// The `require` lines that a message quotes.
fn advised_lines(message: &str) -> Vec<&str> {
    message.split('`').filter(|piece| piece.starts_with("require ")).collect()
}

#[test]
fn the_first_line_that_is_advised_lets_a_walk_finish() -> Result {
    for (header, call) in [
        ("require file.read('data/*')", "grep('data', 'rye')"),
        ("", "grep('.', 'rye')"),
        ("", "grep('data/old/a.txt', 'rye')"),
        ("", "delete_dir('data', {'recursive': true})"),
    ] {
        for command in ["run", "check"] {
            let source = format!("{header}\n{call}\n");
            let folder = Folder::holding(&[("a.syn", &source), ("data/old/a.txt", "rye")])?;
            let denied = folder.run(&[command, "a.syn"])?;
            let message = denied.stdout + &denied.stderr;
            let line = advised_lines(&message).into_iter().next().ok_or(message.clone())?;
            folder.write("a.syn", format!("{line}\n{source}"))?;
            assert_eq!(folder.run(&["run", "a.syn"])?.status, 0, "{message}");
        }
    }
    Ok(())
}

#[test]
fn a_single_star_that_falls_short_is_named() -> Result {
    let read = "print(read_file('data/old/a.txt'))";
    let with = |command, header: &str| {
        session(command, &[("a.syn", &format!("{header}\n{read}")), ("data/old/a.txt", "rye")])
    };
    for header in ["require file.read('data/*')", "require file.read('*.txt')"] {
        assert!(with("check", header)?.contains("`**` any depth"));
        let message = with("run a.syn", header)?;
        let lines = advised_lines(&message);
        assert_eq!(lines.len(), 2, "{message}");
        for line in lines {
            assert_eq!(with("run a.syn", line)?, "rye\n(status 0)");
        }
    }
    assert!(!with("run a.syn", "require file.read('other/*')")?.contains("any depth"));
    Ok(())
}

#[test]
fn a_require_in_a_test_is_said_to_grant_nothing() -> Result {
    let source = "test 'rolls'\n    require random\n    random()\n";
    let message = session("test a.syn", &[("a.syn", source)])?;
    assert!(message.contains("a `require` inside a test grants nothing"), "{message}");
    let followed = format!("{}\n{source}", advised_lines(&message).concat());
    assert!(session("test a.syn", &[("a.syn", &followed)])?.ends_with("(status 0)"));
    assert!(!run("random()")?.contains("inside a test"));
    Ok(())
}

#[test]
fn a_failure_in_a_helper_shows_the_line_of_the_test_too() -> Result {
    let helpers = "export task fresh(age)\n    assert(age < 2, 'stale')\n";
    let tests = "use './helpers.syn' as expect\n\
        task all_fresh(ages)\n    apply(ages, expect.fresh)\n\
        test 'one'\n    expect.fresh(1)\n    expect.fresh(2)\n\
        test 'many'\n    all_fresh([1, 2])\n\
        test 'own'\n    assert(false, 'stale')\n";
    let shown = session("test a.syn", &[("a.syn", tests), ("helpers.syn", helpers)])?;
    for ending in [
        "stale (helpers.syn:2), called from a.syn:6\n",
        "stale (helpers.syn:2), called from a.syn:8\n",
        "stale (a.syn:10)\n",
    ] {
        assert!(shown.contains(ending), "{shown}");
    }
    Ok(())
}

#[test]
fn options_by_position_are_fixed_into_a_call_that_works() -> Result {
    let program = |call: &str| {
        format!(
            "require net('a.example')\ntest 'asks'\n    let url be 'https://a.example/'\n    \
             test_response(url, {{'status': 201}})\n    assert_eq(({call}).status, 201)\n"
        )
    };
    for (old, new) in [
        ("http_get(url, {}, {}, 5)", "http_get(url, {}, {}, timeout = 5)"),
        ("url |> http_get({}, ({}), (2) + 3)", "url |> http_get({}, ({}), timeout = (2) + 3)"),
        (
            "http('PUT', url, {}, {}, -- a, b\n 'rye', 5)",
            "http('PUT', url, {}, {}, -- a, b\n body = 'rye', timeout = 5)",
        ),
        ("fetch(url, 'POST')", r#"fetch(url, {"method": 'POST'})"#),
        (
            "fetch(url, 'POST', {}, timeout = 5)",
            r#"fetch(url, {"method": 'POST', "headers": {}, "timeout": 5})"#,
        ),
    ] {
        let folder = Folder::holding(&[("a.syn", &program(old))])?;
        let output = folder.shell("synsema check --fix --deny-warnings; synsema test a.syn")?;
        assert_eq!(folder.read("a.syn")?, program(new));
        assert_eq!(output.status, 0, "{output:?}");
    }
    Ok(())
}

#[test]
fn only_a_run_of_a_file_mentions_an_old_name() -> Result {
    let source = "print(replace_text('rye', 'r', 'b'))";
    assert!(run(source)?.contains("deprecated"));
    let piped = Folder::new()?.run_with_input(&["run", "-"], source)?;
    assert_eq!(piped.stdout, "bye\n");
    assert_eq!(piped.stderr, "");
    Ok(())
}
