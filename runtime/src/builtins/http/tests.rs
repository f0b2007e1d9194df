//! How a request is described. The supervisor refuses each one, so none is sent.

use std::rc::Rc;

use data_encoding::BASE64;
use synsema_bytecode::catalog::Builtin;

use super::*;
use crate::gate::StepDetail;
use crate::gate::tests::first_step::{PREVIEW, StepLog};
use crate::value::{Piece, Secret, Source};

const URL: &str = "http://127.0.0.1/refunds";

/// Content that JSON, a form and a URL each encode in their own way.
const CONTENT: &str = "hid\"den &ñ";

/// The arguments of `http` that follow the method.
#[derive(Default)]
struct Post {
    url: Option<Value>,
    headers: Option<Value>,
    query: Option<Value>,
    body: Option<Value>,
    form: Option<Value>,
}

struct Described {
    url: String,
    /// As `name: value`.
    headers: Vec<String>,
    body: String,
    secrets: Vec<String>,
}

fn describe(Post { url, headers, query, body, form }: Post) -> Described {
    let url = url.or(Some(URL.into()));
    let mut given = [Some("post".into()), url, headers, query, body, None, form]
        .map(|argument| argument.unwrap_or(Value::Nothing));
    let args = Args::new(Builtin::Http(HttpBuiltin::Http), &mut given, &[]);
    let log = StepLog::new(PREVIEW);
    let mut gate = log.gate();
    let request = request(&http_parts(&args).unwrap(), args.name(), &mut gate).unwrap();
    let refusal = gate.send(args.name(), &request).err().unwrap();
    assert_eq!(refusal.to_string(), "stopped");
    let StepDetail::Request { url, headers, body, secrets } = log.description().detail else {
        panic!("the step is not a request");
    };
    let headers = headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
    Described { url, headers, body: String::from_utf8(body).unwrap(), secrets }
}

fn map<const N: usize>(entries: [(&str, Value); N]) -> Option<Value> {
    Some(Map::from_iter(entries).into())
}

fn bound(name: &str) -> Secret {
    let source = Source { is_variable: true, is_bound: true };
    Secret::new(name.into(), CONTENT.as_bytes(), source, None)
}

fn joined(before: &str, secret: Secret, after: &str) -> Secret {
    let sealed = Piece::Sealed(Rc::new(secret));
    Secret::join(&[Piece::Plain(before.into()), sealed, Piece::Plain(after.into())]).unwrap()
}

#[test]
fn a_request_is_described_as_it_is_sent() {
    let described = describe(Post {
        url: Some("http://127.0.0.1/a b?shop=1#top".into()),
        headers: map([("Idempotency-Key", "k1".into())]),
        query: map([("note", "a&b".into())]),
        body: map([("cents", Value::Int(5000))]),
        ..Post::default()
    });
    assert_eq!(described.url, "http://127.0.0.1/a%20b?shop=1&note=a%26b");
    assert_eq!(described.headers, ["content-type: application/json", "idempotency-key: k1"]);
    assert_eq!(described.body, r#"{"cents": 5000}"#);
    assert!(described.secrets.is_empty());
}

#[test]
fn credentials_are_described_by_name_and_other_headers_in_full() {
    let names = ["Authorization", "COOKIE", "X-Shop"];
    let headers = map(names.map(|name| (name, "t1".into())));
    let described = describe(Post { headers, ..Post::default() });
    assert_eq!(described.headers, ["authorization: ", "cookie: ", "x-shop: t1"]);

    let url = Some("http://ana:hidden@127.0.0.1/refunds".into());
    let described = describe(Post { url, ..Post::default() });
    assert_eq!(described.url, URL);
    assert_eq!(described.headers, ["authorization: "]);
}

#[test]
fn a_secret_stands_as_its_name_and_the_text_around_it_is_kept() {
    let value = || Value::from(joined("a ", bound("KEY"), "&5"));
    let described = describe(Post {
        url: Some(joined("http://127.0.0.1/", bound("BOT"), "/pay?cents=5").into()),
        headers: map([("X-Key", value())]),
        query: map([("key", value())]),
        body: map([("inner", map([("key", value())]).unwrap())]),
        ..Post::default()
    });
    assert_eq!(described.url, "http://127.0.0.1/secret(BOT)/pay?cents=5&key=a+secret(KEY)%265");
    assert_eq!(described.headers[1], "x-key: a secret(KEY)&5");
    assert_eq!(described.body, r#"{"inner": {"key": "a secret(KEY)&5"}}"#);
    assert_eq!(described.secrets, ["BOT", "KEY"]);

    let form = map([("key", value()), ("note", "(5)".into())]);
    let described = describe(Post { form, ..Post::default() });
    assert_eq!(described.body, "key=a+secret(KEY)%265&note=%285%29");
    assert_eq!(describe(Post { body: Some(value()), ..Post::default() }).body, "a secret(KEY)&5");
}

#[test]
fn whatever_is_made_from_a_secret_stands_as_its_name() {
    for (secret, expected) in [
        (bound("KEY").derived(&[0xff, 0]), "secret(KEY)"),
        (joined("ana:", bound("KEY"), "").encoded(|pair| BASE64.encode(pair)), "secret(KEY)"),
        (joined(" a ", bound("KEY"), "\n").trimmed(), "a secret(KEY)"),
        (joined("a", joined("b", bound("KEY"), "c"), "d"), "absecret(KEY)cd"),
    ] {
        let body = map([("key", secret.into())]);
        let described = describe(Post { body, ..Post::default() });
        assert_eq!(described.body, format!(r#"{{"key": "{expected}"}}"#));
    }
}

#[test]
fn a_secrets_name_cannot_hide_what_follows_it() {
    let described = describe(Post {
        url: Some(joined("http://127.0.0.1/", bound("A#"), "?cents=5").into()),
        headers: map([("X-Key", Secret::seal("my\ntoken".into(), b"hidden", true).into())]),
        ..Post::default()
    });
    assert_eq!(described.url, "http://127.0.0.1/secret(A_)?cents=5");
    assert_eq!(described.headers, ["x-key: secret(my_token)"]);
}
