//! Where the console is, as a browser sees it: its origin, its path and its cookies.

use http::header::{COOKIE, HOST, ORIGIN};
use http::{HeaderMap, HeaderName};
use synsema_toolbox::HttpError;
use synsema_toolbox::internal::base_url;
use url::Position;

pub(crate) struct Site {
    /// As a browser writes it in `Origin`.
    origin: String,
    /// As a browser writes it in `Host`.
    host: String,
    /// What every page's path starts with. It has no final slash, and is usually empty.
    base: String,
    port: u16,
    is_secure: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Cookie {
    Session,
    /// It lasts while its browser is at the issuer.
    SignIn,
}

impl Site {
    pub(crate) fn at_url(text: &str) -> Result<Self, HttpError> {
        let url = base_url(text)?;
        Ok(Self {
            origin: url[..Position::BeforePath].to_owned(),
            host: url[Position::BeforeHost..Position::AfterPort].to_owned(),
            base: url.path().trim_end_matches('/').to_owned(),
            port: url.port_or_known_default().unwrap_or_default(),
            is_secure: url.scheme() == "https",
        })
    }

    pub(crate) fn base(&self) -> &str {
        &self.base
    }

    /// The whole URL of a page. Whatever follows the slash that `path` starts with, it stays on this site.
    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}{}{path}", self.origin, self.base)
    }

    /// The parts of a request's path below the base. There are none for the base itself.
    pub(crate) fn segments<'a>(&self, path: &'a str) -> Option<Vec<&'a str>> {
        match path.strip_prefix(&self.base)? {
            "" | "/" => Some(Vec::new()),
            rest => Some(rest.strip_prefix('/')?.split('/').collect()),
        }
    }

    /// Another name for this address is how a foreign page would come to read ours.
    pub(crate) fn is_host_of(&self, request: &HeaderMap) -> bool {
        only(request, HOST).is_some_and(|host| host.eq_ignore_ascii_case(&self.host))
    }

    pub(crate) fn is_origin_of(&self, request: &HeaderMap) -> bool {
        only(request, ORIGIN) == Some(&self.origin)
    }

    pub(crate) fn cookie<'a>(&self, request: &'a HeaderMap, cookie: Cookie) -> Option<&'a str> {
        let name = self.cookie_name(cookie);
        let headers = request.get_all(COOKIE).iter();
        // Another program on this host may have left a cookie that is not text.
        let pairs = headers.flat_map(|header| header.as_bytes().split(|&byte| byte == b';'));
        let mut pairs = pairs.filter_map(|pair| str::from_utf8(pair).ok()?.trim().split_once('='));
        pairs.find(|(found, _)| *found == name).map(|(_, value)| value)
    }

    /// A `Set-Cookie` header's value. An empty `value` removes the cookie.
    pub(crate) fn set_cookie(&self, cookie: Cookie, value: &str) -> String {
        let name = self.cookie_name(cookie);
        let secure = if self.is_secure { "; Secure" } else { "" };
        let lifetime = match cookie {
            _ if value.is_empty() => "; Max-Age=0",
            Cookie::SignIn => "; Max-Age=600",
            Cookie::Session => "",
        };
        // With `Strict`, neither the issuer's answer nor a link in a chat would carry it.
        format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}{lifetime}")
    }

    /// A host's cookies are shared by all its ports. The prefix keeps a sibling host from setting ours.
    fn cookie_name(&self, cookie: Cookie) -> String {
        let prefix = if self.is_secure { "__Host-" } else { "" };
        let purpose = match cookie {
            Cookie::Session => "session",
            Cookie::SignIn => "sign-in",
        };
        format!("{prefix}synsema-{purpose}-{}", self.port)
    }
}

/// Of two headers, a proxy and the console might each go by a different one.
fn only(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).iter();
    let first = values.next()?;
    if values.next().is_some() { None } else { first.to_str().ok() }
}
