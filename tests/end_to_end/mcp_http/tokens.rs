//! Which tokens are accepted, and where their keys come from.
#![expect(clippy::disallowed_methods, reason = "a test waits for the server")]

use std::thread;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;
use sha2::Sha256;

use super::client::{self, Request};
use super::issuer::{Issuer, Key, OPENID, encode, key_set, now, unsigned};
use super::{Site, URL, shop, user_of};
use crate::shop::assert_fails;

const CHALLENGE: &str = r#"Bearer resource_metadata="https://tools.shop.example/.well-known/oauth-protected-resource/mcp""#;

#[test]
fn no_tool_runs_for_a_token_that_is_missing_forged_or_not_for_this_server_now() {
    let site = Site::start(&[]);
    let claims = site.issuer.claims("c-ana");
    let with = |changes| site.token_with("c-ana", changes);
    let shared_key = {
        let signed = unsigned(&json!({"alg": "HS256", "kid": "first"}), &claims);
        let key = Hmac::<Sha256>::new_from_slice(site.issuer.key.public_bytes()).unwrap();
        format!("{signed}.{}", encode(key.chain_update(&signed).finalize().into_bytes()))
    };
    let good = site.issuer.token("c-ana");
    let other = site.issuer.token("c-ben");
    let swapped =
        format!("{}.{}", other.rsplit_once('.').unwrap().0, good.rsplit_once('.').unwrap().1);

    for (token, cause) in [
        ("rye".to_owned(), "not a JWT"),
        (format!("{}.", unsigned(&json!({"alg": "none"}), &claims)), "not a JWT"),
        (shared_key, "not a JWT"),
        (swapped, "not a JWT"),
        (Key::ed25519("first").sign(&claims), "not a JWT"),
        (with(json!({"iss": "https://login.other.example"})), "another issuer"),
        (with(json!({"iss": null})), "another issuer"),
        (with(json!({"aud": format!("{URL}/")})), "not for this server"),
        (with(json!({"aud": ["https://other.example/mcp"]})), "not for this server"),
        (with(json!({"aud": null})), "not for this server"),
        (with(json!({"exp": now() - 1})), "expired"),
        (with(json!({"exp": "never"})), "expired"),
        (with(json!({"exp": null})), "expired"),
        (with(json!({"nbf": now() + 600})), "not valid yet"),
        (with(json!({"sub": ""})), "names its user"),
    ] {
        let response = site.whoami(&token);
        let challenge = response.header("www-authenticate").unwrap_or_default();
        assert_eq!(response.status, 401, "{cause}");
        assert!(
            challenge.starts_with(&format!(r#"{CHALLENGE}, error="invalid_token""#)),
            "{challenge}"
        );
        assert!(challenge.contains(cause), "{challenge}");
    }

    let call = Request::call("whoami", json!({}));
    let basic = call.clone().with("Authorization", &format!("Basic {good}"));
    for request in [call.clone(), basic, call.clone().bearing(&good).bearing(&good)] {
        let response = request.to(&site.server);
        assert_eq!((response.status, response.header("www-authenticate")), (401, Some(CHALLENGE)));
    }
    assert_eq!(site.calls_started(), 0);

    for token in [&good, &with(json!({"aud": ["https://other.example", URL], "nbf": now()}))] {
        let response =
            call.clone().with("Authorization", &format!("bearer {token}")).to(&site.server);
        assert_eq!(user_of(&response), json!({"id": "c-ana"}));
    }
    let signature = good.rsplit('.').next().unwrap();
    assert!(!site.shop.tools(&["audit", "--json"]).stdout.contains(signature));
}

#[test]
fn the_metadata_names_the_issuer_at_both_addresses() {
    let site = Site::start(&[]);
    for path in ["/mcp", ""] {
        let request = Request::bare(&format!("GET /.well-known/oauth-protected-resource{path}"));
        let metadata = request.to(&site.server).body;
        assert_eq!(metadata["resource"], URL);
        assert_eq!(metadata["authorization_servers"], json!([site.issuer.url()]));
    }
    assert_eq!(Request::bare("GET /other").to(&site.server).status, 404);
}

#[test]
fn calls_go_on_when_the_issuer_changes_its_key_and_the_old_key_then_fails() {
    let site = Site::start(&[]);
    let claims = site.issuer.claims("c-ana");
    assert_eq!(site.whoami(&site.issuer.token("c-ana")).status, 200);

    let keys = [Key::rsa("second"), Key::p256("third")];
    site.issuer.publish(&keys.each_ref());
    for key in keys {
        assert_eq!(site.whoami(&key.sign(&claims)).status, 200);
    }
    assert_eq!(site.whoami(&site.issuer.token("c-ana")).status, 401);
}

#[test]
fn tokens_with_unknown_keys_do_not_each_reach_the_issuer() {
    let site = Site::start(&[]);
    let claims = site.issuer.claims("c-ana");
    for number in 0..100 {
        assert_eq!(site.whoami(&Key::ed25519(&number.to_string()).sign(&claims)).status, 401);
    }
    assert!(site.issuer.service.count("GET /keys") < 50);

    // A real change is still noticed, once the pause is over.
    let key = Key::ed25519("second");
    site.issuer.publish(&[&key]);
    let is_accepted = |_: &u32| {
        thread::sleep(Duration::from_millis(100));
        site.whoami(&key.sign(&claims)).status == 200
    };
    assert!((0..600).find(is_accepted).is_some());
}

#[test]
fn an_issuer_is_found_by_either_standard_and_only_under_its_own_name() {
    let shop = shop();
    let issuer = Issuer::start();
    let tenant = format!("{}/tenant", issuer.url());
    let mut claims = issuer.claims("c-ana");
    claims["iss"] = json!(tenant);
    let call = Request::call("whoami", json!({})).bearing(&issuer.key.sign(&claims));

    issuer.describe_at(&format!("/tenant{OPENID}"), "https://login.other.example");
    let mut server = client::start(&shop, &["--issuer", &tenant]);
    assert_eq!(call.to(&server).status, 503);
    let warning = server.next_message();
    assert!(warning.contains("describes `https://login.other.example`"), "{warning}");

    issuer.describe_at("/.well-known/oauth-authorization-server/tenant", &tenant);
    assert_eq!(call.to(&client::start(&shop, &["--issuer", &tenant])).status, 200);
}

#[test]
fn keys_can_come_from_a_file_that_no_tool_can_write() {
    let shop = shop();
    let issuer = Issuer::start();
    let tool = "intent: \"Saves.\"\nrequire file.write(\"data/*\")\n\
                export task save(name)\n    write_file(\"data/\" + name, \"{}\")\n    give 1\n";
    let policy = "[callers.all]\nusers = ['*']\ntools = ['save']\nunattended = ['save']";
    shop.0.write(".lampson/tools/save.syn", tool).unwrap();
    shop.0.write(".lampson/tools/policy.toml", policy).unwrap();
    shop.approve();
    let keys = ".lampson/tools/data/keys.json";
    let flags = ["--issuer", issuer.url(), "--jwks", keys];
    let serve = [&["serve", "--mcp-http", "127.0.0.1:0", "--url", URL], &flags[..]].concat();
    assert_fails(shop.tools(&serve), 2, "keys.json cannot be read");

    shop.0.write(keys, format!("\u{feff}{}\r\n", key_set(&[&issuer.key]))).unwrap();
    let server = client::start(&shop, &flags);
    let save = |name: &str| {
        Request::call("save", json!({"name": name})).bearing(&issuer.token("c-ana")).to(&server)
    };
    assert_eq!(save("notes.json").output(), "1");
    assert!(save("keys.json").error().contains("keys.json"));
    assert!(shop.0.read(keys).unwrap().contains("Ed25519"));
    assert_eq!(issuer.service.count("GET"), 0);
}
