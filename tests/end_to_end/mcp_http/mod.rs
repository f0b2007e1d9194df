//! `tools serve --mcp-http`: one server for many users.

pub(crate) mod client;
pub(crate) mod issuer;
mod tokens;
mod transport;
mod users;

use serde_json::{Value, json};
use synsema_test_support::Folder;

use crate::shop::Shop;
use crate::signed_calls::server::Server;
use client::{Request, Response};
use issuer::Issuer;

const URL: &str = "https://tools.shop.example/mcp";

const WHOAMI: &str = r#"intent: "Says who is asking."
require env("LAMPSON_CTX")
export task whoami(note = "")
    give {"ctx": json_decode(env("LAMPSON_CTX")), "note": note}
"#;

const POLICY: &str = "
[callers.customer]
users = ['c-*']
tools = ['whoami']

[callers.staff]
groups = ['support']
tools = ['whoami', 'takings']
";

fn shop() -> Shop {
    let files = [
        (".lampson/tools/whoami.syn", WHOAMI),
        (
            ".lampson/tools/takings.syn",
            "intent: \"Counts.\"\nexport task takings()\n    give 900\n",
        ),
        (".lampson/tools/policy.toml", POLICY),
        (".lampson/tools/README.md", "Be brief."),
    ];
    Shop::approved(Folder::holding(&files).unwrap())
}

/// The shop, served to the users of one issuer.
struct Site {
    server: Server,
    issuer: Issuer,
    shop: Shop,
}

impl Site {
    fn start(flags: &[&str]) -> Self {
        let issuer = Issuer::start();
        let shop = shop();
        let server = client::start(&shop, &[&["--issuer", issuer.url()], flags].concat());
        Self { server, issuer, shop }
    }

    fn whoami(&self, token: &str) -> Response {
        Request::call("whoami", json!({})).bearing(token).to(&self.server)
    }

    /// A token for this user, with these claims added or replaced.
    fn token_with(&self, user: &str, changes: Value) -> String {
        let mut claims = self.issuer.claims(user);
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        self.issuer.key.sign(&claims)
    }

    fn calls_started(&self) -> usize {
        self.shop.log().iter().filter(|entry| entry["event"] == "call").count()
    }
}

/// The `ctx.from` that `whoami` saw.
#[track_caller]
fn user_of(response: &Response) -> Value {
    serde_json::from_str::<Value>(response.output()).unwrap()["ctx"]["from"].take()
}
