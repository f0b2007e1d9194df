//! `--store FILE` and `tools store copy`.

use std::fs;

use crate::shop::{Shop, assert_fails, assert_gives, parsed};

fn writing_shop() -> Shop {
    let body = [r#"write_file("data/a", read_file("data/a") + mark)"#, "give 1"];
    let shop = Shop::with(r#"require file("data/*")"#, r#"mark = "!""#, &body);
    shop.0.write(".lampson/tools/data/a", "rye").unwrap();
    shop
}

#[test]
fn plans_in_a_named_store_outlast_a_new_release_folder() {
    let shop = writing_shop();
    let applied = parsed(&shop.tools(&["call", "tool", "--json"]))["plan"].take();
    let pending = parsed(&shop.tools(&["call", "tool", "--preview", "--json"]))["plan"].take();
    let verdict = shop.tools(&["audit", "--verify", "--json"]).stdout;
    assert_eq!(shop.tools(&["store", "copy", "--to", "stores/shop.db", "--json"]).stdout, verdict);
    assert_fails(shop.tools(&["store", "copy", "--to", "stores/shop.db"]), 1, "is not empty");

    assert_eq!(shop.0.shell("cp -R .lampson/tools release-2").unwrap().status, 0);
    let in_release = |arguments: &[&str]| {
        let output = shop.tools(
            &[arguments, &["--dir", "release-2", "--store", "stores/shop.db", "--yes"]].concat(),
        );
        assert_eq!(output.status, 0, "{output:?}");
        shop.0.read("release-2/data/a").unwrap()
    };
    assert_eq!(in_release(&["commit", pending.as_str().unwrap()]), "rye!!");
    assert_eq!(in_release(&["undo", pending.as_str().unwrap()]), "rye!");
    assert_eq!(in_release(&["undo", applied.as_str().unwrap()]), "rye");
    assert_eq!(shop.data("a").unwrap(), "rye!");
}

#[test]
fn many_plans_that_hold_one_file_keep_it_once() {
    let mut shop = writing_shop();
    shop.0.set_variable("SYNSEMA_STORE", "shop.db");
    shop.approve();
    shop.0.write(".lampson/tools/data/a", "rye ".repeat(100_000)).unwrap();
    for _ in 0..20 {
        assert_gives(shop.call(r#"{"mark": ""}"#), "1");
    }
    // The journal's pages, which held both copies for a moment, are free and still in the file.
    assert!(fs::metadata(shop.0.path().join("shop.db")).unwrap().len() < 2_000_000);
}

#[test]
fn a_store_that_is_named_wrongly_is_refused_without_its_password() {
    let shop = writing_shop();
    for (store, status, cause) in [
        ("mysql://ana:hunter2@127.0.0.1/shop", 2, "starts with `postgres://`"),
        ("host=127.0.0.1 password=hunter2", 2, "starts with `postgres://`"),
        ("postgres://ana:hunter2@127.0.0.1/shop?dbname=other", 2, "may hold only"),
        ("postgres://ana:hunter2@127.0.0.1/shop", 2, "--toolbox NAME"),
        (".lampson/tools/store.db", 1, "inside the toolbox"),
    ] {
        let output = shop.tools(&["audit", "--store", store]);
        assert!(!output.stderr.contains("hunter2"), "{output:?}");
        assert_fails(output, status, cause);
    }
}
