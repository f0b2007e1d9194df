//! SARIF 2.1.0, the format that code scanning services read.

use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use synsema_compiler::{Diagnostic, Edit, Fix, Label, Place, Rule};

use super::excerpt::{sentence, with_help};

/// All but `/` and what RFC 3986 leaves unreserved.
const ESCAPED_IN_URI: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A log of one run.
pub(crate) fn sarif(out: &mut impl Write, found: &[Diagnostic]) -> io::Result<()> {
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "synsema",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Rule::all().map(descriptor).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": found.iter().map(result).collect::<Value>(),
        }],
    });
    super::json(out, &log)
}

fn descriptor(rule: &Rule) -> Value {
    let explanation = rule.explanation();
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.summary()},
        "help": {"text": explanation, "markdown": explanation},
        "defaultConfiguration": {"level": rule.level(rule.in_tool)},
    })
}

fn result(diagnostic: &Diagnostic) -> Value {
    let related = |(id, label): (usize, &Label)| {
        let remark = message(label.remark.unwrap_or("here"));
        json!({"id": id, "physicalLocation": location(&label.place), "message": remark})
    };
    json!({
        "ruleId": diagnostic.rule.name,
        "level": diagnostic.rule.level(diagnostic.severity),
        "message": message(&with_help(diagnostic)),
        "locations": [{"physicalLocation": location(&diagnostic.primary.place)}],
        "relatedLocations": diagnostic.secondary.iter().enumerate().map(related).collect::<Value>(),
        // SARIF cannot mark a fix as one that widens the ceiling, so those are not offered.
        "fixes": diagnostic.safe_fix().into_iter().map(fix).collect::<Value>(),
    })
}

/// A viewer takes `[text](target)` for a link, which a source must not be able to plant.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", r"]\(")})
}

fn fix(fix: &Fix) -> Value {
    let replacement = |Edit { place, text, .. }: &Edit| {
        let inserted = json!({"text": text});
        json!({"deletedRegion": region(place), "insertedContent": inserted})
    };
    let change = |edits: &[Edit]| {
        json!({
            "artifactLocation": edits.first().map(|edit| artifact(&edit.place)),
            "replacements": edits.iter().map(replacement).collect::<Value>(),
        })
    };
    let by_file = fix.edits.chunk_by(|one, next| one.place.path == next.place.path);
    json!({
        "description": message(&sentence(&fix.title)),
        "artifactChanges": by_file.map(change).collect::<Value>(),
    })
}

fn location(place: &Place) -> Value {
    json!({"artifactLocation": artifact(place), "region": region(place)})
}

fn artifact(place: &Place) -> Value {
    let path = super::from_working_directory(&place.path);
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    json!({"uri": format!("{scheme}{}", utf8_percent_encode(path, ESCAPED_IN_URI))})
}

fn region(place: &Place) -> Value {
    let start = place.start();
    let end = place.end();
    json!({
        "startLine": start.line, "startColumn": start.column,
        "endLine": end.line, "endColumn": end.column,
    })
}
