use synsema_bytecode::capability::{Endpoint, NormalPath};

use super::*;
use crate::value::{Map, Value};

fn limited(cap_set: &str, items: &[&str]) -> Gate {
    let mut host = host();
    host.limit_to(cap_set).unwrap();
    start(host, items)
}

fn under(name: &str, scope: &str) -> Value {
    Map::from_iter([(name, scope.into())]).into()
}

/// What follows the refusal when `env("A")` is denied.
fn advice(gate: &Gate) -> String {
    let message = gate.permit("env", &env("A")).unwrap_err().to_string();
    message.strip_prefix(r#"Capability not granted: env("A") — "#).unwrap().to_owned()
}

#[test]
fn a_require_line_is_suggested_only_if_the_host_would_let_it_through() {
    let suggestion = r#"`require env("A")`"#;
    assert!(advice(&start(host(), &[])).contains(suggestion));
    assert!(advice(&limited("env=A", &[])).contains(suggestion));
    assert!(advice(&limited("env=A", &["env=A*"])).contains(suggestion));
    assert!(!advice(&limited("env=B", &[])).contains("require"));
    let dropped = advice(&limited("env=B", &["env=A"]));
    assert!(dropped.contains("host ceiling") && !dropped.contains("require"));
}

#[test]
fn a_denial_names_the_layer_that_must_change() {
    let mut gate = start(host(), &["env"]);
    gate.enter_tool(&[]).unwrap();
    assert!(advice(&gate).contains("`call_tool`"));
    gate.enter_sandbox_under(&under("env", "B")).unwrap();
    assert!(advice(&gate).contains("`sandbox under`"));
    gate.enter_sandbox();
    assert!(advice(&gate).contains("`sandbox`"));
    gate.leave_to(0);
    assert!(gate.permit("env", &env("A")).is_ok());
}

#[test]
fn a_map_that_is_refused_opens_no_layer() {
    let mut gate = start(host(), &[]);
    let numbered = Map::from_iter([("env", 1_i64.into())]).into();
    for map in [Value::Nothing, under("nett", "a"), under("net", "a:*"), numbered] {
        assert!(gate.enter_sandbox_under(&map).is_err());
    }
    assert_eq!(gate.depth(), 0);
}

#[test]
fn a_private_address_must_be_named_in_each_layer() {
    let is_named = |[host, program, tool, block]: [&str; 4]| {
        let mut gate = limited(&format!("net=*,net={host}"), &["net=*", &format!("net={program}")]);
        gate.enter_tool(&[line(&format!("net={tool}"))]).unwrap();
        gate.enter_sandbox_under(&under("net", block)).unwrap();
        gate.net_grants().name_private(&Endpoint::new("db.example", None), [10, 0, 0, 1].into())
    };
    assert!(is_named(["db.example"; 4]));
    for layer in 0..4 {
        let mut scopes = ["db.example"; 4];
        scopes[layer] = "*.example";
        assert!(!is_named(scopes), "{scopes:?}");
    }
}

#[test]
fn a_link_in_a_fixed_prefix_does_not_lead_past_the_host_ceiling() {
    let resolve = |prefix: &NormalPath| match prefix.as_str() {
        "/srv/shop/data/link" => Some(NormalPath::real("/mnt")),
        _ => Some(prefix.clone()),
    };
    let arrives = |gate: Gate| {
        let destination =
            Use::path(Capability::FileRead, &NormalPath::real("/mnt/a"), gate.anchors());
        gate.allows_destination(&destination, resolve)
    };
    assert!(arrives(limited("file=data/link/**", &["file=data/link/*"])));
    assert!(!arrives(limited("file=data/**", &["file=data/link/*"])));
}
