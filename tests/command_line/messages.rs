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
