//! A console behind a proxy, at which people sign in with a mock issuer.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use url::Url;

use super::browser::{Browser, Reply};
use crate::mcp_http::issuer::{Issuer, OPENID, now};
use crate::shop::Shop;
use crate::signed_calls::server::Server;

pub(super) const URL: &str = "https://shop.example/console";

pub(crate) struct Office {
    server: Server,
    pub(super) issuer: Issuer,
}

pub(crate) fn lea() -> Value {
    json!({"sub": "u-1", "email": "lea@shop.example", "email_verified": true})
}

pub(crate) fn max() -> Value {
    json!({"sub": "max", "groups": ["leads"]})
}

impl Office {
    pub(crate) fn open(shop: &Shop, flags: &[&str]) -> Self {
        let issuer = Issuer::start();
        let url = issuer.url();
        let metadata = json!({
            "issuer": url,
            "jwks_uri": format!("{url}/keys"),
            "authorization_endpoint": format!("{url}/authorize"),
            "token_endpoint": format!("{url}/token"),
        });
        issuer.service.set_reply(OPENID, &metadata.to_string());
        let mut command = shop.0.command(&["tools", "console", "--listen", "127.0.0.1:0"]).unwrap();
        command.args(["--url", URL, "--issuer", url, "--client-id", "console"]).args(flags);
        Self { server: Server::of(command), issuer }
    }

    pub(super) fn stranger(&self) -> Browser {
        Browser::new(&self.server.address, &URL.parse().unwrap())
    }

    /// Asks for a page, and gives the query with which the browser is sent to the issuer.
    pub(super) fn begin(&self, browser: &mut Browser, path: &str) -> BTreeMap<String, String> {
        let reply = browser.follow(path);
        let location: Url = reply.header("location").unwrap().parse().unwrap();
        location.query_pairs().into_owned().collect()
    }

    /// Comes back with a code, for which the issuer gives an ID token with these claims added or replaced.
    pub(super) fn finish(
        &self,
        browser: &mut Browser,
        asked: &BTreeMap<String, String>,
        claims: Value,
    ) -> Reply {
        let usual = json!({"aud": "console", "nonce": asked["nonce"]});
        let tokens = json!({"id_token": self.token(usual, claims)});
        self.issuer.service.set_post_reply("/token", &tokens.to_string());
        browser.follow(&format!("/callback?code=c-1&state={}", asked["state"]))
    }

    pub(crate) fn sign_in(&self, claims: Value) -> Browser {
        let mut browser = self.stranger();
        let asked = self.begin(&mut browser, "/");
        assert_eq!(self.finish(&mut browser, &asked, claims).status, 303);
        browser
    }

    /// An application that holds an access token with these claims added or replaced.
    pub(super) fn application(&self, claims: Value) -> Browser {
        let token = self.token(json!({"aud": URL, "azp": "helpdesk"}), claims);
        self.stranger().with("Origin", "").with("Authorization", &format!("Bearer {token}"))
    }

    fn token(&self, usual: Value, changes: Value) -> String {
        let mut claims = json!({"iss": self.issuer.url(), "exp": now() + 600});
        let members = claims.as_object_mut().unwrap();
        for more in [usual, changes] {
            members.extend(more.as_object().unwrap().clone());
        }
        members.retain(|_, value| !value.is_null());
        self.issuer.key.sign(&claims)
    }
}

impl Browser {
    /// Posts a signed-in person's decision.
    pub(crate) fn decide(&self, verb: &str, plan: &str) -> Reply {
        self.submit("/", &format!("/plans/{plan}/{verb}"), "")
    }
}
