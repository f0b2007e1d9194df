//! The trip to the issuer and back.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::Bakery;
use super::office::{Office, URL, lea};
use crate::mcp_http::issuer::{encode, now};
use crate::shop::assert_fails;

#[test]
fn a_person_signs_in_with_pkce_and_comes_back_to_the_page_that_they_asked_for() {
    let mut bakery = Bakery::new();
    bakery.shop.0.set_variable("CLIENT_SECRET", "a b");
    let office = Office::open(&bakery.shop, &["--client-secret-env", "CLIENT_SECRET"]);
    let mut browser = office.stranger();
    let asked = office.begin(&mut browser, "/audit?tool=pay");
    assert_eq!(asked["redirect_uri"], format!("{URL}/callback"));

    let back = office.finish(&mut browser, &asked, lea());
    assert_eq!(back.header("location").unwrap(), format!("{URL}/audit?tool=pay"));
    let cookie = back.header("set-cookie").unwrap();
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("HttpOnly; SameSite=Lax; Secure"));
    let sent = &office.issuer.service.received("POST /token")[0];
    let (_, verifier) = sent.body.split_once("code_verifier=").unwrap();
    assert_eq!(encode(Sha256::digest(verifier)), asked["code_challenge"]);
    assert!(sent.headers.contains(&"authorization: Basic Y29uc29sZTphK2I=".to_owned()));

    assert!(browser.page("/").contains(r#"href="/console/audit""#));
    assert_eq!(browser.submit("/", "/sign-out", "").status, 303);
    assert!(browser.get("/").header("location").unwrap().starts_with(office.issuer.url()));
}

#[test]
fn an_id_token_must_be_for_this_client_and_this_attempt() {
    let bakery = Bakery::new();
    let office = Office::open(&bakery.shop, &[]);
    for (claims, status) in [
        (json!({"sub": "tim", "nonce": "other"}), 401),
        (json!({"sub": "tim", "nonce": null}), 401),
        (json!({"sub": "tim", "aud": "agent"}), 401),
        (json!({"sub": "tim", "aud": ["console", "agent"], "azp": "agent"}), 401),
        (json!({"sub": "tim", "iss": "https://other.example"}), 401),
        (json!({"sub": "tim", "exp": now() - 1}), 401),
        (json!({}), 401),
        (json!({"sub": "tim"}), 303),
    ] {
        let mut browser = office.stranger();
        let asked = office.begin(&mut browser, "/");
        assert_eq!(office.finish(&mut browser, &asked, claims.clone()).status, status, "{claims}");
        assert_eq!(browser.get("/").status == 200, status == 303);
    }
}

#[test]
fn a_code_is_taken_only_from_the_browser_that_asked_for_it() {
    let bakery = Bakery::new();
    let office = Office::open(&bakery.shop, &[]);
    let mut asker = office.stranger();
    let asked = office.begin(&mut asker, "/");
    let mut victim = office.stranger();
    assert_eq!(office.finish(&mut victim, &asked, lea()).status, 401);
    office.begin(&mut victim, "/");
    assert_eq!(office.finish(&mut victim, &asked, lea()).status, 401);
    assert_eq!(office.issuer.service.count("POST"), 0);
    assert_eq!(office.finish(&mut asker, &asked, lea()).status, 303);
}

#[test]
fn no_tool_is_given_the_clients_secret_in_a_commit() {
    let mut bakery = Bakery::new();
    let source = bakery.shop.0.read(".lampson/tools/pay.syn").unwrap();
    let grants = "require env(\"CLIENT_SECRET\")\nrequire env(\"TOWN\")\nexport";
    let source = source.replace("export", grants);
    let source = source.replace("\"done\"", r#"env("CLIENT_SECRET", "none") + env("TOWN")"#);
    bakery.shop.0.write(".lampson/tools/pay.syn", source).unwrap();
    bakery.shop.approve();
    bakery.shop.0.set_variable("CLIENT_SECRET", "hunter2");
    bakery.shop.0.set_variable("TOWN", " in Ghent");
    let id = bakery.call("pay", "support", "c-ana", "a");

    let office = Office::open(&bakery.shop, &["--client-secret-env", "CLIENT_SECRET"]);
    assert_eq!(office.sign_in(lea()).decide("commit", &id).status, 303);
    assert_eq!(bakery.plan(&id)["result"]["output"], "none in Ghent");
}

#[test]
fn settings_that_could_not_work_are_refused_at_the_start() {
    let bakery = Bakery::new();
    for (flags, error) in [
        ("--url shop.example --issuer https://login.example", "is not a console's URL"),
        ("--url https://shop.example --issuer http://login.example", "must be an `https` URL"),
        (
            "--url https://a.example --issuer https://b.example --client-secret-env X",
            "no client secret",
        ),
        ("--url https://shop.example", "--issuer"),
    ] {
        let command = format!("console --listen 127.0.0.1:0 --client-id console {flags}");
        assert_fails(bakery.shop.tools(&Vec::from_iter(command.split(' '))), 2, error);
    }
}
