//! One-time codes (RFC 6238).
//!
//! Invariant: every code in the window is compared, so the time taken does not tell which matched.

use hmac::Hmac;
use sha1::Sha1;
use sha2::Sha256;

use super::{time, verifying_key};
use crate::builtins::hashes::{self, Signer};
use crate::builtins::{Args, Options};
use crate::error::Result;
use crate::gate::Gate;

const DEFAULT_PERIOD_SECONDS: u64 = 30;
const MAX_WINDOW: u64 = 10_000;

pub(super) fn code(args: &Args, gate: &Gate) -> Result<String> {
    let options = Options::read(args, 1, &["at", "digits", "period", "algo"])?;
    let codes = Codes::read(hashes::opened(args, 0)?, args, &options, gate)?;
    codes.of_period(codes.current)
}

pub(super) fn verify(args: &Args, gate: &Gate) -> Result<bool> {
    let given = args.text(1)?;
    let options = Options::read(args, 2, &["at", "digits", "period", "algo", "window"])?;
    let window = options.count("window")?.unwrap_or(1);
    if window > MAX_WINDOW {
        fail!("totp_verify: 'window' must be at most {MAX_WINDOW}");
    }
    let codes = Codes::read(verifying_key(args, 0)?, args, &options, gate)?;
    let mut is_right = false;
    for period in codes.current.saturating_sub(window)..=codes.current.saturating_add(window) {
        is_right |= hashes::same(codes.of_period(period)?.as_bytes(), given.as_bytes());
    }
    Ok(is_right)
}

/// The codes of one key.
struct Codes<'a> {
    key: &'a [u8],
    sign: Signer,
    digits: u32,
    /// The number of the period that the call asks about.
    current: u64,
}

impl<'a> Codes<'a> {
    fn read(key: &'a [u8], args: &Args, options: &Options, gate: &Gate) -> Result<Self> {
        let builtin = args.name();
        let algorithm = options.get("algo");
        let sign = match if algorithm.is_nothing() { Some("sha1") } else { algorithm.as_str() } {
            Some("sha1") => hashes::sign::<Hmac<Sha1>>,
            Some("sha256") => hashes::sign::<Hmac<Sha256>>,
            _ => fail!("{builtin}: 'algo' must be \"sha1\" or \"sha256\""),
        };
        let Ok(digits @ 6..=8) = u32::try_from(options.count("digits")?.unwrap_or(6)) else {
            fail!("{builtin}: 'digits' must be from 6 to 8");
        };
        let period = options.count("period")?.unwrap_or(DEFAULT_PERIOD_SECONDS);
        if period == 0 {
            fail!("{builtin}: 'period' must be at least 1");
        }
        match time(args, options, "at", gate)? {
            at @ 0.0.. => Ok(Self { key, sign, digits, current: at as u64 / period }),
            _ => fail!("{builtin}: 'at' must not be negative"),
        }
    }

    /// RFC 4226's truncation: the last four bits of the MAC say where to read 31 bits of it.
    fn of_period(&self, period: u64) -> Result<String> {
        let mac = (self.sign)(&period.to_be_bytes(), self.key)?;
        let offset = mac.last().map_or(0, |last| usize::from(last & 0xf));
        let word = mac.iter().skip(offset).take(4).fold(0, |word, &it| word << 8 | u32::from(it));
        let code = (word & 0x7fff_ffff) % 10_u32.pow(self.digits);
        Ok(format!("{code:0width$}", width = self.digits as usize))
    }
}
