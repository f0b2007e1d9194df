//! OpenSSH's `allowed_signers` file, as `ssh-keygen(1)` describes it.
//!
//! Invariant: nothing is skipped. An option that was passed over might be the one that limits a key.

use std::time::SystemTime;

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use ssh_key::PublicKey;
use ssh_key::public::KeyData;
use synsema_bytecode::capability::glob_matches;

use super::signature::{NAMESPACE, fingerprint, is_supported};

pub(super) struct Signers(Vec<Line>);

struct Line {
    /// Patterns for the names of the key's holder.
    principals: Vec<String>,
    key: KeyData,
    /// A list of patterns.
    namespaces: Option<String>,
    valid_after: Option<SystemTime>,
    valid_before: Option<SystemTime>,
}

/// The holder of a key that may sign now.
pub(super) struct Signer {
    /// What to call them.
    pub(super) name: String,
    /// Every name that the file gives their key, in lower case.
    aliases: Vec<String>,
}

impl Signers {
    /// An error is the number of a line, and what is wrong with it.
    pub(super) fn parse(text: &str) -> Result<Self, (usize, String)> {
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let line = line.trim();
            if !line.is_empty() && !line.starts_with('#') {
                lines.push(Line::parse(line).map_err(|cause| (number, cause))?);
            }
        }
        Ok(Self(lines))
    }

    /// An error is worded to follow the name of a signature's file.
    pub(super) fn holder_of(&self, key: &KeyData, now: SystemTime) -> Result<Signer, String> {
        let lines: Vec<_> = self.0.iter().filter(|line| line.key == *key).collect();
        let principals = lines.iter().flat_map(|line| &line.principals);
        let aliases = principals.map(|principal| principal.to_lowercase()).collect();

        let mut refusal = None;
        for line in &lines {
            let name = line.principals.join(",");
            match line.objection(now) {
                None => return Ok(Signer { name, aliases }),
                Some(objection) => {
                    refusal = Some(format!("is by a key of {name} that {objection}"))
                }
            }
        }
        Err(refusal.unwrap_or_else(|| {
            format!("is by the key {}, which is not among the signers", fingerprint(key))
        }))
    }
}

/// How many different people these are. Keys that share a name are one person's, so neither a second key
/// nor a second name counts twice.
pub(super) fn count_people(signers: &[Signer]) -> usize {
    let is_same =
        |one: &String, other: &String| glob_matches(one, other) || glob_matches(other, one);

    let mut people: Vec<Vec<String>> = Vec::new();
    for signer in signers {
        let shares_a_name = |person: &mut Vec<String>| {
            person.iter().any(|known| signer.aliases.iter().any(|alias| is_same(known, alias)))
        };
        let mut person: Vec<_> = people.extract_if(.., shares_a_name).flatten().collect();
        person.extend_from_slice(&signer.aliases);
        people.push(person);
    }
    people.len()
}

impl Line {
    /// `PRINCIPALS [OPTIONS] TYPE KEY [COMMENT]`
    fn parse(text: &str) -> Result<Self, String> {
        let fields = split_outside_quotes(text, char::is_whitespace);
        let (principals, options, kind, encoded) = match fields[..] {
            [principals, kind, encoded, ..] if is_key_type(kind) => (principals, "", kind, encoded),
            [principals, options, kind, encoded, ..] => (principals, options, kind, encoded),
            _ => return Err("write a name, a key's type and the key".to_owned()),
        };
        // A `.pub` file that was pasted whole has a type in this place.
        if is_key_type(principals) {
            return Err("write the signer's name before the key".to_owned());
        }

        let key = PublicKey::from_openssh(&format!("{kind} {encoded}"))
            .map_err(|fault| format!("the key cannot be read ({fault})"))?;
        if !is_supported(key.key_data()) {
            return Err(format!("keys of the type {kind} are not supported"));
        }
        let mut line = Self {
            principals: principals.trim_matches('"').split(',').map(str::to_owned).collect(),
            key: key.key_data().clone(),
            namespaces: None,
            valid_after: None,
            valid_before: None,
        };
        for option in split_outside_quotes(options, |character| character == ',') {
            line.set_option(option)?;
        }
        Ok(line)
    }

    fn set_option(&mut self, option: &str) -> Result<(), String> {
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        let unquoted = value.strip_prefix('"').and_then(|value| value.strip_suffix('"'));
        let value =
            || unquoted.ok_or_else(|| format!("the value of `{name}` must be in double quotes"));

        let is_repeated = match name.to_ascii_lowercase().as_str() {
            "namespaces" => self.namespaces.replace(value()?.to_owned()).is_some(),
            "valid-after" => self.valid_after.replace(parse_time(value()?)?).is_some(),
            "valid-before" => self.valid_before.replace(parse_time(value()?)?).is_some(),
            _ => return Err(format!("the option `{name}` is not supported")),
        };
        if is_repeated {
            return Err(format!("the option `{name}` is given twice"));
        }
        Ok(())
    }

    /// Why this line lets its key approve nothing now.
    fn objection(&self, now: SystemTime) -> Option<&'static str> {
        if self.namespaces.as_ref().is_some_and(|patterns| !is_in_pattern_list(NAMESPACE, patterns))
        {
            Some("may not sign in this namespace")
        } else if self.valid_after.is_some_and(|start| now < start) {
            Some("is not valid yet")
        } else if self.valid_before.is_some_and(|end| now > end) {
            Some("has expired")
        } else {
            None
        }
    }
}

fn is_key_type(field: &str) -> bool {
    let is_address = field.contains('@') && !field.ends_with("@openssh.com");
    ["ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-"].iter().any(|prefix| field.starts_with(prefix))
        && !is_address
}

/// The pieces that are not empty.
fn split_outside_quotes(text: &str, is_separator: fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let pieces = text.split(|character| {
        is_quoted ^= character == '"';
        !is_quoted && is_separator(character)
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}

/// One pattern must match, and none that starts with `!` may.
fn is_in_pattern_list(text: &str, patterns: &str) -> bool {
    let mut negated = patterns.split(',').filter_map(|pattern| pattern.strip_prefix('!'));
    patterns.split(',').any(|pattern| glob_matches(pattern, text))
        && !negated.any(|pattern| glob_matches(pattern, text))
}

/// `YYYYMMDD[HHMM[SS]]`, in the system's time zone unless a `Z` follows.
fn parse_time(written: &str) -> Result<SystemTime, String> {
    let malformed = || format!("`{written}` is not a time such as 20270301 or 202703010930Z");
    let (digits, zone) = match written.strip_suffix(['Z', 'z']) {
        Some(digits) => (digits, TimeZone::UTC),
        None => (written, TimeZone::system()),
    };
    if !matches!(digits.len(), 8 | 12 | 14) || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return Err(malformed());
    }
    let (date, time) = digits.split_at(8);
    let civil: DateTime = format!("{date}T{time:0<6}").parse().map_err(|_| malformed())?;
    // The library's timestamps end a day before its calendar does, and 99991231 is a usual way to say "never".
    let timestamp = zone.to_timestamp(civil).unwrap_or(jiff::Timestamp::MAX);
    timestamp.try_into().map_err(|_| malformed())
}
