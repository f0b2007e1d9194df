//! One tool as it stands, whatever has changed.

use serde_json::Value;

use crate::approval::{Change, DiffLine, Report, Section, Tone, ToolReview, hunks};
use crate::folder::Snapshot;

/// What a tool can touch, its schemas and its sources, if the snapshot has it.
pub(crate) fn tool_report(snapshot: &Snapshot, name: &str) -> Option<Report> {
    let tool = snapshot.tool(name)?;
    let review = ToolReview {
        name: name.to_owned(),
        change: Change::Unchanged,
        tool: Some(&tool),
        widened: Vec::new(),
        narrowed: Vec::new(),
    };
    let facts = super::tool::section(&review);
    let heading =
        if tool.is_broken() { "It is broken, so it will not run" } else { "What it does" };
    let mut sections = vec![Section { items: facts.items, ..Section::new(facts.tone, heading) }];

    let mut paths = vec![format!("{name}.syn")];
    if let Some(manifest) = &tool.manifest {
        let mut schemas = Section::new(Tone::Plain, "Its schema, as a model is given it");
        schemas.add_field(Tone::Plain, "arguments", &json_lines(manifest.input_schema.as_ref()));
        schemas.add_field(Tone::Plain, "result", &json_lines(manifest.output_schema.as_ref()));
        sections.push(schemas);
        paths = manifest.files.iter().map(|file| file.path.clone()).collect();
    }
    for path in paths {
        sections.extend(snapshot.file(&path).map(|bytes| source_section(&path, bytes)));
    }
    Some(Report { sections })
}

fn json_lines(schema: Option<&Value>) -> Vec<String> {
    let Some(schema) = schema else { return Vec::new() };
    format!("{schema:#}").lines().map(str::to_owned).collect()
}

fn source_section(path: &str, bytes: &[u8]) -> Section {
    let lines = hunks(&[], bytes).into_iter().flatten().map(|line| DiffLine { sign: ' ', ..line });
    Section::of_file(path, &[lines.collect()], false)
}
