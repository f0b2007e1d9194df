//! A worker's description of a step, as the parts that a person reads and a commit compares.
//!
//! Invariant: two steps have matching parts only if they are the same, credentials and secrets apart.

use percent_encoding::percent_decode_str;
use synsema_runtime::Step;
use synsema_runtime::internal::{SqlStatement, StepDetail};

use crate::model::{HexDigest, StepPart, StepPartKind as Kind, json};
use crate::redact::Redactor;

/// The most of a step that a plan's heading holds, since every listing reads that.
const MAX_OUTLINE_CHARACTERS: usize = 1_000;

/// The target comes from the step that was judged, and only the rest from the description.
pub(super) fn parts(step: &Step, detail: StepDetail, redactor: &Redactor) -> Vec<StepPart> {
    let mut parts = Vec::new();
    let mut add = |kind, text: &str| parts.push(StepPart::new(kind, text));
    match detail {
        StepDetail::Request { url, headers, body, secrets } => {
            add(Kind::Request, &format!("{} {url}", step.action()));
            headers.iter().for_each(|(name, value)| add(Kind::Header, &format!("{name}: {value}")));
            secrets.iter().for_each(|name| add(Kind::Secret, name));
            let is_form = headers.iter().any(|(name, value)| {
                name == "content-type" && value.starts_with("application/x-www-form-urlencoded")
            });
            parts.extend(content(Kind::Body, body, is_form, redactor));
        }
        StepDetail::Sql { statements } => {
            add(Kind::Database, &step.target());
            statements.into_iter().for_each(|statement| add_statement(statement, &mut parts));
        }
        StepDetail::Command { arguments, folder, input, variables, inherits_variables } => {
            add(Kind::Command, &step.target());
            // Quoted, so that an empty argument shows, and so do spaces at its ends.
            arguments.iter().for_each(|argument| add(Kind::Argument, &format!("{argument:?}")));
            if !folder.is_empty() {
                add(Kind::Folder, &folder);
            }
            variables
                .iter()
                .for_each(|(name, value)| add(Kind::Variable, &format!("{name}={value}")));
            if !inherits_variables {
                add(Kind::Variable, "none is inherited");
            }
            parts.extend(content(Kind::Input, input, false, redactor));
        }
        StepDetail::Spend { reason } => {
            add(Kind::Amount, &format!("{} {}", step.action(), step.target()));
            add(Kind::Reason, &reason);
        }
    }
    // A tool that may reveal a secret can put its text anywhere.
    for part in &mut parts {
        part.text = redactor.text(&part.text);
    }
    parts
}

fn add_statement(statement: SqlStatement, parts: &mut Vec<StepPart>) {
    parts.push(StepPart::new(Kind::Sql, statement.text));
    for parameters in statement.parameters {
        for (number, parameter) in (1..).zip(parameters) {
            let text = format!("?{number} = {}", parameter.literal);
            parts.push(StepPart { origins: parameter.origins, ..StepPart::new(Kind::Value, text) });
        }
    }
    let rows = match statement.changed_rows {
        Some(1) => "1 row changes".to_owned(),
        Some(count) => format!("{count} rows change"),
        None => "not counted, since it cannot be tried".to_owned(),
    };
    parts.push(StepPart::new(Kind::Rows, rows));
}

/// A body or an input, laid out to be read. Its hash tells bodies apart that are laid out alike.
fn content(kind: Kind, bytes: Vec<u8>, is_form: bool, redactor: &Redactor) -> Option<StepPart> {
    if bytes.is_empty() {
        return None;
    }
    let (shown, exact) = match String::from_utf8(bytes) {
        Ok(text) => {
            let text = redactor.text(&text);
            let exact = HexDigest::of(&text);
            (if is_form { form_fields(&text) } else { json::indent(&text).unwrap_or(text) }, exact)
        }
        Err(not_text) => {
            let bytes = not_text.as_bytes();
            (format!("{} bytes: {}", bytes.len(), bytes.escape_ascii()), HexDigest::of(bytes))
        }
    };
    Some(StepPart { exact: Some(exact), ..StepPart::new(kind, shown) })
}

/// One field to a line. A line break inside one is escaped, so it cannot pose as another field.
fn form_fields(body: &str) -> String {
    let decode = |encoded: &str| {
        let spaced = encoded.replace('+', " ");
        percent_decode_str(&spaced).decode_utf8_lossy().replace('\n', "\\n")
    };
    let lines = body.split('&').map(|field| {
        let (name, value) = field.split_once('=').unwrap_or((field, ""));
        format!("{} = {}", decode(name), decode(value))
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// The start of a step, on one line.
pub(super) fn outline(parts: &[StepPart]) -> String {
    let telling = parts.iter().filter(|part| !matches!(part.kind, Kind::Header | Kind::Secret));
    let mut outline = String::new();
    for word in telling.flat_map(|part| part.text.split_whitespace()) {
        if !outline.is_empty() {
            outline.push(' ');
        }
        outline.push_str(word);
        if let Some((end, _)) = outline.char_indices().nth(MAX_OUTLINE_CHARACTERS) {
            outline.truncate(end);
            outline.push('…');
            break;
        }
    }
    outline
}
