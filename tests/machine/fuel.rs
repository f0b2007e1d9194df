//! The budgets that the library enforces by itself.
#![cfg(test)]
#![expect(clippy::disallowed_methods, reason = "the test is the host, which sets deadlines")]

use std::time::{Duration, Instant};

use synsema_runtime::{Budgets, Cause, Limit};

use crate::{compiled, outcome};

fn with_fuel(fuel: u64) -> Budgets {
    let mut budgets = Budgets::default();
    budgets.fuel = Some(fuel);
    budgets
}

#[test]
fn a_program_runs_on_exactly_the_fuel_it_spends_and_no_less() {
    let program = compiled("task f(x)\n  give x\neach i in range(5000)\n  apply([i], f)");
    let steps = outcome(&program, Budgets::default()).steps;
    assert!(outcome(&program, with_fuel(steps)).result.is_ok());
    let short = outcome(&program, with_fuel(steps - 1)).result.unwrap_err();
    assert_eq!(short.cause(), &Cause::Limit(Limit::Fuel));
}

#[test]
fn the_deadline_interrupts_a_statement() {
    let program = compiled(
        r#"require db(":memory:")
db_open(":memory:")
sql("WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c")"#,
    );
    let mut soon = Budgets::default();
    soon.deadline = Some(Instant::now() + Duration::from_millis(200));
    assert_eq!(outcome(&program, soon).result.unwrap_err().cause(), &Cause::Limit(Limit::Time));
}

#[test]
fn no_recover_catches_a_spent_budget() {
    let program = compiled("try\n  while true\n    1\nrecover\n  exit(0)");
    let mut late = Budgets::default();
    late.deadline = Some(Instant::now());
    for (budgets, limit) in [(with_fuel(10_000), Limit::Fuel), (late, Limit::Time)] {
        assert_eq!(outcome(&program, budgets).result.unwrap_err().cause(), &Cause::Limit(limit));
    }
}
