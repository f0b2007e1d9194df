//! A connection's URL, read once.
//!
//! Invariant: the query cannot change the host, port, database or user, and no error quotes the URL.

use std::time::Duration;

use percent_encoding::percent_decode_str;
use synsema_bytecode::capability::{POSTGRES_PORT, is_localhost, is_postgres_url};
use url::{Host, Url};

const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The server cuts a longer name short, which would open another database than the URL names.
const MAX_NAME_BYTES: usize = 63;

/// Where and how to connect. It has no `Debug`, since it holds the password.
#[derive(Clone, PartialEq, Eq)]
pub struct Config {
    pub(crate) host: Host,
    pub(crate) written_port: Option<u16>,
    pub(crate) database: String,
    pub(crate) user: String,
    pub(crate) password: Vec<u8>,
    /// The path of the certificates to trust in place of the system's.
    pub(crate) root_certificates: Option<String>,
    pub(crate) connect_timeout: Duration,
    pub(super) application_name: String,
    written_ssl_mode: Option<SslMode>,
}

/// As libpq means them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SslMode {
    Disable,
    Require,
    VerifyFull,
}

/// Why a URL cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// It has another scheme, or does not parse.
    #[error(
        "the URL is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE; in a password, \
         percent-encode / ? # and @"
    )]
    Malformed,
    /// It has no path.
    #[error("the URL must name a database")]
    NoDatabase,
    /// A grant could not name its database.
    #[error(
        "a database's name is at most {MAX_NAME_BYTES} bytes, without / \\ ? # % @ or control characters"
    )]
    DatabaseName,
    /// Its query has another key than the four.
    #[error(
        "the URL's query may hold only sslmode, sslrootcert, application_name and connect_timeout, \
         not {0}"
    )]
    UnknownKey(String),
    /// Its `sslmode` is unknown, or could fall back to plain text.
    #[error("sslmode must be disable, require or verify-full")]
    SslMode,
    /// Its `connect_timeout` is no number of seconds.
    #[error("connect_timeout must be a whole number of seconds, from 1 to 65535")]
    ConnectTimeout,
}

impl Config {
    /// Reads a `postgres://` or `postgresql://` URL.
    pub fn parse(url: &str) -> Result<Self, ConfigError> {
        if !is_postgres_url(url) {
            return Err(ConfigError::Malformed);
        }
        let parsed = Url::parse(url).map_err(|_| ConfigError::Malformed)?;
        // A `/`, `?` or `#` in a password ends the authority early, and the rest would be shown.
        let has_stray_at = url.contains('@') && !parsed.authority().contains('@');
        if has_stray_at || parsed.fragment().is_some() || parsed.port() == Some(0) {
            return Err(ConfigError::Malformed);
        }
        // This scheme's host is left as it was written, so it is read again as an HTTP one is.
        let host = Host::parse(parsed.host_str().unwrap_or_default());
        let mut config = Self {
            host: host.map_err(|_| ConfigError::Malformed)?,
            written_port: parsed.port(),
            database: database_name(parsed.path())?,
            user: decode(parsed.username())?,
            password: percent_decode_str(parsed.password().unwrap_or_default()).collect(),
            root_certificates: None,
            connect_timeout: DEFAULT_CONNECT_TIMEOUT,
            application_name: "synsema".to_owned(),
            written_ssl_mode: None,
        };
        // This is no form's encoding: to libpq, a `+` is itself.
        for pair in parsed.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            config.set(&decode(key)?, decode(value)?)?;
        }
        Ok(config)
    }

    fn set(&mut self, key: &str, value: String) -> Result<(), ConfigError> {
        match (key, value.as_str()) {
            ("sslmode", "disable") => self.written_ssl_mode = Some(SslMode::Disable),
            ("sslmode", "require") => self.written_ssl_mode = Some(SslMode::Require),
            ("sslmode", "verify-full") => self.written_ssl_mode = Some(SslMode::VerifyFull),
            ("sslmode", _) => return Err(ConfigError::SslMode),
            ("sslrootcert", _) => self.root_certificates = Some(value),
            ("application_name", _) => self.application_name = value,
            ("connect_timeout", seconds) => match seconds.parse::<u16>() {
                Ok(seconds @ 1..) => self.connect_timeout = Duration::from_secs(seconds.into()),
                _ => return Err(ConfigError::ConnectTimeout),
            },
            // What does not look like a key may be a piece of the password.
            _ if key.chars().all(|it| it.is_ascii_alphabetic() || it == '_') => {
                return Err(ConfigError::UnknownKey(format!("'{key}'")));
            }
            _ => return Err(ConfigError::UnknownKey("any other key".to_owned())),
        }
        Ok(())
    }

    pub(crate) fn port(&self) -> u16 {
        self.written_port.unwrap_or(POSTGRES_PORT)
    }

    /// The URL without its user, password and query.
    pub fn reduced_url(&self) -> String {
        format!("postgres://{}:{}/{}", self.host, self.port(), self.database)
    }

    /// A server that was sent the password could quote it.
    pub(crate) fn without_password(&self, message: String) -> String {
        if self.password.is_empty() {
            return message;
        }
        message.replace(&*String::from_utf8_lossy(&self.password), "***")
    }

    pub(crate) fn differs_only_in_password(&self, other: &Self) -> bool {
        *self == Self { password: self.password.clone(), ..other.clone() }
    }

    pub(super) fn ssl_mode(&self) -> SslMode {
        match self.written_ssl_mode {
            Some(mode) => mode,
            None if self.is_loopback() && self.root_certificates.is_none() => SslMode::Disable,
            None => SslMode::VerifyFull,
        }
    }

    fn is_loopback(&self) -> bool {
        match &self.host {
            Host::Domain(name) => is_localhost(name),
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.to_canonical().is_loopback(),
        }
    }
}

fn database_name(path: &str) -> Result<String, ConfigError> {
    let name = decode(path.trim_start_matches('/').trim_end_matches('/'))?;
    // The server would choose one by the user's name, which no grant has judged.
    if name.is_empty() {
        return Err(ConfigError::NoDatabase);
    }
    let is_reserved = |character: char| character.is_control() || "/\\?#%@".contains(character);
    if name.len() > MAX_NAME_BYTES || name.contains(is_reserved) {
        return Err(ConfigError::DatabaseName);
    }
    Ok(name)
}

fn decode(encoded: &str) -> Result<String, ConfigError> {
    let decoded = percent_decode_str(encoded).decode_utf8().map_err(|_| ConfigError::Malformed)?;
    // In the message that starts a session, a NUL would end this field and begin another.
    if decoded.contains('\0') {
        return Err(ConfigError::Malformed);
    }
    Ok(decoded.into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(url: &str) -> ConfigError {
        Config::parse(url).err().expect(url)
    }

    #[test]
    fn each_field_is_decoded_once() {
        let url =
            "PostgreSQL://an%61:p%40ss%2541@DB.example:6432/My%20shop?application_name=a+b%20c";
        let config = Config::parse(url).unwrap();
        assert_eq!(config.host, Host::Domain("db.example"));
        assert_eq!(config.port(), 6432);
        assert_eq!(config.database, "My shop");
        assert_eq!(config.user, "ana");
        assert_eq!(config.password, b"p@ss%41");
        assert_eq!(config.application_name, "a+b c");
    }

    #[test]
    fn tls_is_verified_by_default_except_to_loopback() {
        for (rest, mode) in [
            ("db.example/a", SslMode::VerifyFull),
            ("10.0.0.1/a", SslMode::VerifyFull),
            ("localhost.example/a", SslMode::VerifyFull),
            ("localhost/a?sslrootcert=ca.pem", SslMode::VerifyFull),
            ("localhost/a", SslMode::Disable),
            ("0x7f.1/a", SslMode::Disable),
            ("[::1]/a", SslMode::Disable),
            ("db.example/a?sslmode=disable", SslMode::Disable),
            ("localhost/a?sslmode=require", SslMode::Require),
        ] {
            assert_eq!(
                Config::parse(&format!("postgres://{rest}")).unwrap().ssl_mode(),
                mode,
                "{rest}"
            );
        }
    }

    #[test]
    fn the_query_cannot_choose_another_server_or_a_fallback() {
        for key in ["dbname", "host", "hostaddr", "port", "user", "options", "%64bname"] {
            let refusal = refusal(&format!("postgres://db.example/a?{key}=b"));
            assert!(matches!(refusal, ConfigError::UnknownKey(_)), "{key}");
        }
        assert_eq!(refusal("postgres://db.example/a?sslmode=prefer"), ConfigError::SslMode);
        assert_eq!(refusal("postgres://u%00database%00b@db.example/a"), ConfigError::Malformed);
        assert_eq!(refusal("postgres://%2Frun%2Fpostgresql/a"), ConfigError::Malformed);
        assert_eq!(refusal("postgres://ana@db.example"), ConfigError::NoDatabase);
        assert_eq!(
            refusal(&format!("postgres://db.example/{:a<64}", "")),
            ConfigError::DatabaseName
        );
        assert!(Config::parse(&format!("postgres://db.example/{:a<63}", "")).is_ok());
    }

    #[test]
    fn a_password_that_breaks_the_url_is_not_quoted() {
        for password in
            ["hunter/2", "12/hunter", "12/a?hunter", "12#hunter", "a@b/hunter", "a@b/c?hunter"]
        {
            let message = refusal(&format!("postgres://ana:{password}@db.example/a")).to_string();
            assert!(!message.contains("hunter"), "{message}");
        }
    }
}
