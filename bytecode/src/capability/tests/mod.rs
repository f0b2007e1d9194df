//! Grants are written here as items of a host ceiling: `net=shop.example`.

mod addresses;
mod hosts;
mod lines;
mod paths;
mod properties;
mod requests;
mod servers;

use super::*;

fn anchors() -> Anchors {
    Anchors::new("/srv/shop", Some("/home/ana"))
}

fn grant(item: &str) -> Grant {
    parse_cap_set(item, &anchors()).unwrap().remove(0)
}

fn fault(list: &str) -> CapabilityError {
    parse_cap_set(list, &anchors()).unwrap_err()
}

fn read(path: &str) -> Use {
    Use::path(Capability::FileRead, &NormalPath::new(path, &anchors()), &anchors())
}

/// Asserts which uses a grant covers, and which it does not.
#[track_caller]
fn judge(item: &str, to_use: fn(&str) -> Use, covered: &[&str], denied: &[&str]) {
    for target in covered {
        assert!(grant(item).covers(&to_use(target)), "{item} should cover {target}");
    }
    for target in denied {
        assert!(!grant(item).covers(&to_use(target)), "{item} should not cover {target}");
    }
}

/// Asserts which grants a grant covers whole, and which it does not.
#[track_caller]
fn compare(item: &str, covered: &[&str], wider: &[&str]) {
    for other in covered {
        assert!(grant(item).covers_grant(&grant(other)), "{item} should cover {other}");
    }
    for other in wider {
        assert!(!grant(item).covers_grant(&grant(other)), "{item} should not cover {other}");
    }
}

#[test]
fn a_name_glob_has_two_wildcards_and_minds_case() {
    let env = |name: &str| Use::name(Capability::Env, name);
    judge("env=SHOP_*", env, &["SHOP_", "SHOP_KEY"], &["shop_key", "MY_SHOP_KEY", "SHOP"]);
    judge("env=A?[0]", env, &["AB[0]", "Añ[0]"], &["AB0", "A[0]"]);
    judge("env=A", env, &["A"], &["*", "?", "AB"]);
    judge("env=", env, &[], &["", "A"]);
    judge("secret=A", env, &[], &["A"]);
}

#[test]
fn a_glob_of_many_stars_does_not_backtrack_through_them() {
    let glob = "*a".repeat(50) + "b";
    assert!(!glob_matches(&glob, &"a".repeat(100_000)));
    assert!(glob_matches(&glob, &("a".repeat(100_000) + "b")));
}

#[test]
fn only_no_scope_covers_no_scope() {
    compare("env", &["env", "env=*"], &["secret"]);
    compare("env=*", &["env=A*", "env=?"], &["env"]);
    compare("env=A*", &["env=AB*", "env=A?", "env=A"], &["env=*", "env=?B"]);
    compare("env=A?", &["env=A?", "env=AB"], &["env=A*"]);
    assert!(grant("time").covers(&Use::unscoped(Capability::Time)));
    assert!(!grant("time=*").covers(&Use::unscoped(Capability::Time)));
}

#[test]
fn database_paths_and_urls_never_cover_each_other() {
    let db = |target: &str| Use::database(target, &anchors());
    let server = "Postgres://ana:pw@DB.example:5432/shop?ssl=1";
    judge("db=*", db, &["a/b.db", ":memory:", server], &[]);
    judge("db=**", db, &["a/b.db"], &[":memory:", server]);
    judge("db=:memory:", db, &[":memory:"], &["./:memory:"]);
    judge("db=postgres://*.example/*", db, &[server], &["./postgres://db.example/shop"]);
    assert_eq!(db(server).to_string(), r#"db("postgres://db.example:5432/shop")"#);
}

#[test]
fn a_bound_secret_covers_only_grants_bound_within_its_hosts() {
    compare("secret=K", &["secret=K", "secret=K@a.example"], &["secret=L"]);
    compare(
        "secret=K@*.shop.example|b.example",
        &["secret=K@api.shop.example|b.example:8443"],
        &["secret=K", "secret=K@shop.example", "secret=K@b.example|c.example"],
    );
}

#[test]
fn a_binding_may_not_be_so_wide_that_it_binds_nothing() {
    for host in ["*", "*.com", "*.com.", "a*.shop.example", "a.*.example", "*.*.example", ""] {
        assert!(
            matches!(fault(&format!("secret=K@{host}")), CapabilityError::Binding(_)),
            "{host}"
        );
    }
    assert_eq!(fault("secret=A|B"), CapabilityError::SecretName);
    assert_eq!(grant("env=K").bound_to("a.example"), Err(CapabilityError::NotBindable));
}

#[test]
fn the_narrowest_grant_is_the_most_specific() {
    let narrowest_first = ["net=10.0.0.1", "net=10.0.0.0/24", "net=10.0.0.*", "net=10.*", "net"];
    let wanted = Use::net(&Endpoint::new("10.0.0.1", None));
    let mut grants: Vec<_> = narrowest_first.iter().rev().map(|item| grant(item)).collect();
    while let Some(last) = grants.last() {
        assert_eq!(Grant::narrowest(&grants, &wanted), Some(last));
        grants.pop();
    }
    let secrets = [grant("secret=K"), grant("secret=K@a.example")];
    assert_eq!(Grant::narrowest(&secrets, &Use::name(Capability::Secret, "K")), Some(&secrets[1]));
}
