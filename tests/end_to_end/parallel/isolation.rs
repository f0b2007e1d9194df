//! What an item has to itself: its variables, its sandboxes and its connections.

use synsema_test_support::Folder;

use super::server::Server;
use super::{run, run_with};
use crate::shop::assert_gives;

#[test]
fn each_item_keeps_its_own_variables_across_a_wait() {
    for limit in [1, 3] {
        let body = format!(
            r#"
let global be 100
task outer()
    let local be [0]
    task visit(n)
        set global to global + n
        set local to append(local, n)
        ask("a?together={limit}")
        give [global, local]
    give [parallel_map(visit, [1, 2, 3], {limit}), local]
print(outer(), global)"#
        );
        assert_gives(run(&body), "[[[101, [0, 1]], [102, [0, 2]], [103, [0, 3]]], [0]] 100");
    }
}

#[test]
fn a_nested_item_starts_from_the_variables_of_the_item_that_called_it() {
    let body = r#"
let total be 0
task inner(n)
    set total to total + n
    ask("a?together=4")
    give total
task outer(n)
    set total to n
    give [parallel_map(inner, [1, 2]), total]
print(parallel_map(outer, [10, 20]), total)"#;
    assert_gives(run(body), "[[[11, 12], 10], [[21, 22], 20]] 0");
}

#[test]
fn one_items_sandbox_neither_binds_another_nor_is_lifted_by_it() {
    let body = r#"
task may_read()
    try
        file_exists("note")
    recover fault
        give false
    give true
task visit(is_boxed)
    when is_boxed
        sandbox under {"net": "127.0.0.1"}
            ask("a?together=3")
            give may_read()
    ask("a?together=3")
    give may_read()
print(parallel_map(visit, [true, false, true]), may_read())"#;
    let output = run_with(&Server::start(), &[], r#"require file.read("note")"#, body);
    assert_gives(output, "[false, true, false] true");
}

#[test]
fn an_item_has_no_connection_but_those_that_it_opens() {
    let body = r#"
db_open(":memory:")
sql_exec("CREATE TABLE callers (n)")
task visit(n)
    try
        sql_tables()
    recover fault
        assert(contains(fault, "No database connection"))
        db_open(":memory:")
        sql_exec("CREATE TABLE t" + text(n) + " (n)")
        ask("a?together=2")
        give sql_tables()[0]
print(join(parallel_map(visit, range(4), 2), " "), sql_tables()[0])"#;
    let output = run_with(&Server::start(), &[], r#"require db(":memory:")"#, body);
    assert_gives(output, "t0 t1 t2 t3 callers");
}

#[test]
fn items_that_wait_inside_transactions_do_not_lock_each_other_out() {
    let body = r#"
db_open("shop.db")
sql_exec("CREATE TABLE seen (name)")
task visit(name)
    db_open("shop.db")
    sql_transaction(() => sql_batch("INSERT INTO seen VALUES (?)", parallel_map((n) => [ask(n)], [name, name])))
parallel_map(visit, ["a?together=2", "b?together=2"])
print(length(sql("SELECT * FROM seen")))"#;
    assert_gives(run_with(&Server::start(), &[], r#"require db("shop.db")"#, body), "4");
}

#[test]
fn a_test_answers_the_statements_on_an_items_own_connection() {
    let source = r#"require db("postgres://127.0.0.1/shop")
task total(id)
    db_open("postgres://127.0.0.1/shop")
    give sql("SELECT cents FROM orders WHERE id = ?", [id])[0].cents
test "totals"
    test_sql("FROM orders", [{"cents": 5}])
    assert_eq(parallel_map(total, [1, 2]), [5, 5])
    assert_eq(length(test_statements()), 2)
"#;
    let folder = Folder::holding(&[("main.syn", source)]).unwrap();
    let output = folder.run(&["test", "main.syn"]).unwrap();
    assert!(output.status == 0 && output.stdout.contains("1 passed"), "{output:?}");
}
