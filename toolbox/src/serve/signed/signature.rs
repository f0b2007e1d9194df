//! Lampson's one profile of RFC 9421.
//!
//! Invariant: the headers are matched against that profile's exact text, so a sender chooses
//! neither the algorithm nor what is covered. The target is the configured URL, never the request's.

use data_encoding::BASE64;
use hmac::{Hmac, KeyInit, Mac};
use hyper::{HeaderMap, Method};
use sha2::{Digest, Sha256};

/// How far a signature's date may be from now, either way.
pub(super) const MAX_SKEW_SECONDS: i64 = 300;

const COMPONENTS: &str = r#"("@method" "@target-uri" "content-digest")"#;

/// Why a request is not taken to be Lampson's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Unsigned {
    #[error("a signed call is a POST")]
    Method,
    #[error("the header `{0}` is missing, repeated or not of Lampson's form")]
    Header(&'static str),
    #[error("the signature's date is more than {MAX_SKEW_SECONDS} seconds from now")]
    Date,
    #[error("the body does not match its `content-digest`")]
    Digest,
    #[error("the signature does not match this server's secret and URL")]
    Signature,
}

/// When a signature was made, in seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Created(i64);

impl Created {
    pub(super) fn check(self, now: i64) -> Result<(), Unsigned> {
        let is_near = self.0.abs_diff(now) <= MAX_SKEW_SECONDS.unsigned_abs();
        if is_near { Ok(()) } else { Err(Unsigned::Date) }
    }
}

pub(super) struct Verifier<'a> {
    url: &'a str,
    keys: Vec<Hmac<Sha256>>,
}

impl<'a> Verifier<'a> {
    /// While a secret is being rotated there are several, one to a line. Anyone could sign with an empty one,
    /// so with none there is no verifier.
    pub(super) fn new(url: &'a str, secrets: &str) -> Option<Self> {
        let mut candidates: Vec<_> = secrets.lines().map(str::trim).collect();
        // One secret may also have a space or a line end of its own.
        candidates.push(secrets);
        candidates.retain(|secret| !secret.trim().is_empty());
        candidates.dedup();
        let keys: Vec<_> =
            candidates.iter().flat_map(|secret| Hmac::new_from_slice(secret.as_bytes())).collect();
        if keys.is_empty() { None } else { Some(Self { url, keys }) }
    }

    pub(super) fn verify(
        &self,
        method: &Method,
        headers: &HeaderMap,
        body: &[u8],
        now: i64,
    ) -> Result<Created, Unsigned> {
        if method != Method::POST {
            return Err(Unsigned::Method);
        }
        let (parameters, created) = header(headers, "signature-input", signature_input)?;
        let signature = header(headers, "signature", signature)?;
        let digest = header(headers, "content-digest", Some)?;
        created.check(now)?;
        if digest != format!("sha-256=:{}:", BASE64.encode(&Sha256::digest(body))) {
            return Err(Unsigned::Digest);
        }
        let base = format!(
            "\"@method\": POST\n\"@target-uri\": {}\n\"content-digest\": {digest}\n\
             \"@signature-params\": {parameters}",
            self.url
        );
        let is_by =
            |key: &Hmac<Sha256>| key.clone().chain_update(&base).verify_slice(&signature).is_ok();
        if !self.keys.iter().any(is_by) {
            return Err(Unsigned::Signature);
        }
        Ok(created)
    }
}

fn header<'a, T>(
    headers: &'a HeaderMap,
    name: &'static str,
    parse: fn(&'a str) -> Option<T>,
) -> Result<T, Unsigned> {
    let mut values = headers.get_all(name).iter();
    // Of two, a proxy and this server might each go by a different one.
    let (Some(only), None) = (values.next(), values.next()) else {
        return Err(Unsigned::Header(name));
    };
    only.to_str().ok().and_then(parse).ok_or(Unsigned::Header(name))
}

/// The parameters as they were signed, and the date among them.
fn signature_input(value: &str) -> Option<(&str, Created)> {
    let parameters = value.strip_prefix("sig1=")?;
    let rest = parameters.strip_prefix(COMPONENTS)?.strip_prefix(";created=")?;
    let (created, rest) = rest.split_once(";keyid=\"")?;
    let (_key_id, rest) = rest.split_once('"')?;
    if rest != r#";alg="hmac-sha256""# {
        return None;
    }
    // The parser of integers would also take a sign.
    if !created.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some((parameters, Created(created.parse().ok()?)))
}

fn signature(value: &str) -> Option<Vec<u8>> {
    let encoded = value.strip_prefix("sig1=:")?.strip_suffix(':')?;
    BASE64.decode(encoded.as_bytes()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    // The worked example of Lampson's protocol.
    const URL: &str = "https://shop.example/lampson/tools";
    const SECRET: &str = "whsec_example";
    const CREATED: i64 = 1_800_000_000;
    const BODY: &[u8] = br#"{"call_id": "c-0001", "name": "opening_hours", "args": {"day": "monday"}, "ctx": {"from": {"id": "u-7"}}}"#;
    const HEADERS: &str = r#"Content-Digest: sha-256=:Jt05uisAVXGnQFgmFq5urjnk1XSmwAABBuR4mIDs0cg=:
Signature-Input: sig1=("@method" "@target-uri" "content-digest");created=1800000000;keyid="k1234abcd";alg="hmac-sha256"
Signature: sig1=:kAb7jRBc+7oG94FhGFWbOE+j2YzGyrKwpVbsv5P1N7o=:"#;

    fn headers(text: &str) -> HeaderMap {
        let pairs = text.lines().map(|line| line.split_once(": ").unwrap());
        pairs.map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect()
    }

    fn verify(text: &str, body: &[u8], now: i64) -> Result<Created, Unsigned> {
        Verifier::new(URL, SECRET).unwrap().verify(&Method::POST, &headers(text), body, now)
    }

    #[test]
    fn the_worked_example_holds_for_five_minutes_either_way() {
        for skew in [-300, 0, 300] {
            assert_eq!(verify(HEADERS, BODY, CREATED + skew), Ok(Created(CREATED)));
        }
        for skew in [-301, 301] {
            assert_eq!(verify(HEADERS, BODY, CREATED + skew), Err(Unsigned::Date));
        }
    }

    #[test]
    fn a_signature_binds_the_body_the_method_the_url_and_the_secret() {
        assert_eq!(verify(HEADERS, &[BODY, b" "].concat(), CREATED), Err(Unsigned::Digest));
        for (method, url, secret, fault) in [
            (Method::PUT, URL, SECRET, Unsigned::Method),
            (Method::POST, "https://shop.example/lampson/tools/", SECRET, Unsigned::Signature),
            (Method::POST, URL, "example", Unsigned::Signature),
        ] {
            let verifier = Verifier::new(url, secret).unwrap();
            assert_eq!(verifier.verify(&method, &headers(HEADERS), BODY, CREATED), Err(fault));
        }
    }

    #[test]
    fn only_the_exact_form_of_each_header_is_read() {
        let input = Unsigned::Header("signature-input");
        for (old, new, fault) in [
            ("sig1=(", "sig2=(", input),
            (r#""@method" "@target-uri""#, r#""@target-uri" "@method""#, input),
            (r#" "content-digest""#, "", input),
            ("created=", "created=+", input),
            ("created=", "created=99999999999", input),
            (";alg", r#";nonce="1";alg"#, input),
            ("hmac-sha256\"", "hmac-sha256\";expires=1", input),
            ("hmac-sha256", "ed25519", input),
            ("sig1=:", "sig2=:", Unsigned::Header("signature")),
            ("7o=:", "7o:", Unsigned::Header("signature")),
            ("7o=:", "7o=:\nSignature: sig1=::", Unsigned::Header("signature")),
            ("Content-Digest", "Digest", Unsigned::Header("content-digest")),
            ("sha-256", "sha-512", Unsigned::Digest),
            ("k1234abcd", "another", Unsigned::Signature),
            ("kAb7jRBc+7oG94FhGFWbOE+j2YzGyrKwpVbsv5P1N7o=", "kAb7", Unsigned::Signature),
        ] {
            assert_eq!(verify(&HEADERS.replace(old, new), BODY, CREATED), Err(fault), "{new}");
        }
    }
}
