//! `synsema tools audit`

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, SystemTime};

use clap::Args;
use serde_json::{Value, json};
use synsema_bytecode::escape::visible;
use synsema_toolbox::{AuditFilter, AuditLog, LogEntry, LogPosition, Verdict};

use super::ToolsFlags;
use crate::failure::Failure;
use crate::render;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(after_help = "Examples:
  synsema tools audit --tool refund --since 2h
  synsema tools audit --verify")]
pub(super) struct Audit {
    #[command(flatten)]
    filters: Filters,
    /// Keep running, and print new entries as they come
    #[arg(long, conflicts_with = "verify")]
    follow: bool,
    /// Check that no entry was edited or removed, and print the last hash
    #[arg(long, conflicts_with = "Filters")]
    verify: bool,
    /// A hash from an earlier `--verify`, which the log must still hold
    #[arg(long, value_name = "HASH", requires = "verify", value_parser = hash)]
    expect: Option<String>,
}

#[derive(Args)]
struct Filters {
    /// Only entries about this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only entries of this kind
    #[arg(long, value_name = "KIND", value_parser = AuditLog::EVENTS.to_vec())]
    event: Option<String>,
    /// Only this caller's entries
    #[arg(long)]
    caller: Option<String>,
    /// Only calls whose ctx had this `from.id`
    #[arg(long, value_name = "ID")]
    from: Option<String>,
    /// Only entries from this time on: `2026-03-01` or `2026-03-01T09:30:00Z` in UTC, or an age such as `2h`
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<SystemTime>,
    /// Only the last N of those
    #[arg(long, value_name = "N")]
    last: Option<u32>,
}

impl Audit {
    pub(super) fn execute(self, flags: &ToolsFlags) -> Result<ExitCode, Failure> {
        let log = flags.toolbox()?.admin().audit_log()?;
        let mut out = BufWriter::new(io::stdout().lock());
        if self.verify {
            return verify(&mut out, &log, self.expect.as_deref(), flags.json);
        }

        let filter = self.filters.into();
        let write = if flags.json { render::json_line } else { write_entry };
        let mut position = LogPosition::default();
        let mut list = || -> Result<(), Failure> {
            let listed = log.list_from(&mut position, &filter, |entry| {
                write(&mut out, &entry).map_err(Failure::from)
            });
            out.flush()?;
            listed
        };
        list()?;
        if self.follow {
            follow(list)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Lists again and again. A store that is away is waited for, so that a log shipper outlasts a restart.
fn follow(mut list: impl FnMut() -> Result<(), Failure>) -> Result<(), Failure> {
    let mut has_warned = false;
    loop {
        thread::sleep(FOLLOW_INTERVAL);
        match list() {
            Ok(()) => has_warned = false,
            Err(Failure::Refused(_)) if has_warned => {}
            Err(Failure::Refused(cause)) => {
                writeln!(io::stderr(), "warning: {}; trying again", visible(&cause))?;
                has_warned = true;
            }
            Err(failure) => return Err(failure),
        }
    }
}

impl From<Filters> for AuditFilter {
    fn from(flags: Filters) -> Self {
        let mut filter = Self::default();
        Filters {
            tool: filter.tool,
            event: filter.event,
            caller: filter.caller,
            from: filter.from,
            since: filter.since,
            last: filter.last,
        } = flags;
        filter
    }
}

fn hash(text: &str) -> Result<String, &'static str> {
    let is_hash = text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    if is_hash { Ok(text.to_owned()) } else { Err("a hash is 64 hex digits") }
}

pub(super) fn moment(text: &str) -> Result<SystemTime, &'static str> {
    if let Ok(age) = humantime::parse_duration(text) {
        let epoch = SystemTime::UNIX_EPOCH;
        return Ok(SystemTime::now().checked_sub(age).map_or(epoch, |time| time.max(epoch)));
    }
    (humantime::parse_rfc3339_weak(text))
        .or_else(|_| humantime::parse_rfc3339(&format!("{text}T00:00:00Z")))
        .map_err(|_| "write a date, a time in UTC such as `2026-03-01T09:30:00Z`, or an age")
}

/// `7  2026-03-01T09:30:00.000Z  use  refund  caller=uid:1000 capability=…`
fn write_entry(out: &mut impl Write, entry: &LogEntry) -> io::Result<()> {
    const COLUMNS: [&str; 4] = ["seq", "time", "event", "tool"];
    const ONLY_IN_JSON: [&str; 3] = ["hash", "tool_hash", "tools"];
    let [seq, time, event, tool] = COLUMNS.map(|key| match entry.get(key) {
        None | Some(Value::Null) => "-".into(),
        Some(value) => shown(value),
    });
    write!(out, "{seq:>5}  {time}  {event:<10}  {tool} ")?;
    for (key, value) in entry {
        let key = key.as_str();
        if !(value.is_null() || COLUMNS.contains(&key) || ONLY_IN_JSON.contains(&key)) {
            write!(out, " {}={}", visible(key), shown(value))?;
        }
    }
    writeln!(out)
}

/// Text with a space in it stays quoted, so that it cannot pose as another field.
fn shown(value: &Value) -> String {
    match value.as_str().filter(|text| !text.contains(char::is_whitespace)) {
        Some(word) => visible(word).into_owned(),
        None => visible(&value.to_string()).into_owned(),
    }
}

/// Follows a log's chain, and says how it stands.
pub(super) fn verify(
    out: &mut impl Write,
    log: &AuditLog,
    expected: Option<&str>,
    as_json: bool,
) -> Result<ExitCode, Failure> {
    let verdict = log.verify(expected)?;
    write_verdict(out, &verdict, log.first_number()?, as_json)?;
    out.flush()?;
    Ok(if matches!(verdict, Verdict::Intact { .. }) {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// `first` is the number at which the log starts, and is told only if it has been pruned.
fn write_verdict(
    out: &mut impl Write,
    verdict: &Verdict,
    first: i64,
    as_json: bool,
) -> io::Result<()> {
    if let Verdict::Intact { entries, hash } = verdict {
        if as_json && first > 1 {
            let report = json!({"ok": true, "entries": entries, "hash": hash, "first": first});
            return render::json_line(out, &report);
        }
        if as_json {
            return render::json_line(out, &json!({"ok": true, "entries": entries, "hash": hash}));
        }
        if first > 1 {
            writeln!(out, "The log was pruned, and now starts at entry {first}.")?;
        }
        let noun = if *entries == 1 { "entry" } else { "entries" };
        return writeln!(out, "The log is intact: {entries} {noun}, last hash {hash}");
    }
    let problem = verdict.problem(first).unwrap_or_default();
    if as_json {
        render::json_line(out, &json!({"ok": false, "error": problem}))
    } else {
        writeln!(out, "The log does not verify: {problem}")
    }
}
