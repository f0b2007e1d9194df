//! `synsema code`

use insta::assert_snapshot;
use serde_json::{Value, json};
use synsema_test_support::{Folder, Result};

use crate::session;

const SHOP: &str = r#"require serve(8080)
serve on 8080
    auth with signed_in
    static "public"
    route "get /stock" requires auth
        give render("stock.html", count())
    host "admin.shop.example"
        route "POST /orders"
            proxy to "http://orders.example"
"#;

#[test]
fn an_outline_for_people_has_a_line_for_each_declaration() -> Result {
    assert_snapshot!(session("code outline", &[("shop.syn", SHOP)])?, @r#"
    shop.syn
        1  require serve("8080")
        2  serve 8080
        5  route GET /stock
        8  route POST /orders
    (status 0)
    "#);
    Ok(())
}

#[test]
fn a_server_is_outlined_with_its_routes() -> Result {
    let folder = Folder::new()?;
    folder.write("shop.syn", SHOP)?;
    let outline: Value = serde_json::from_str(&folder.run(&["code", "outline", "--json"])?.stdout)?;
    let expected = json!([
        {"kind": "serve", "name": "serve 8080", "line": 2, "end_line": 9, "routes": 2, "mounts": 0,
         "hosts": ["admin.shop.example"], "static": ["public"], "auth_with": "signed_in"},
        {"kind": "route", "name": "GET /stock", "line": 5, "end_line": 6, "auth": true,
         "stream": false, "socket": false, "proxy": false, "host": null,
         "calls": ["render", "count"], "templates": ["stock.html"]},
        {"kind": "route", "name": "POST /orders", "line": 8, "end_line": 9, "auth": false,
         "stream": false, "socket": false, "proxy": true, "host": "admin.shop.example",
         "calls": [], "templates": []},
    ]);
    assert_eq!(outline["files"][0]["symbols"], expected);
    Ok(())
}

#[test]
fn a_program_that_does_not_load_has_no_hash() -> Result {
    assert_snapshot!(session("code sha main.syn", &[("main.syn", "use \"gone.syn\" as gone")])?, @r"
    Parse error: main.syn:1:5: module not found: `gone.syn` (the path starts at the folder of the file that holds the `use`)
    (status 1)
    ");
    Ok(())
}
