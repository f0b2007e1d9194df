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
